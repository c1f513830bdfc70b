"""Training the paper's network in the reader's browser."""
