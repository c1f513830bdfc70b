"""What the chapters find in the runs: checked against their text, and printed in one way."""

import os
from collections.abc import Mapping

from dblearn.book.prose import note, say, table
from dblearn.compare import Difference
from dblearn.words import ends, interval, signed

STRICT = "DBLEARN_STRICT"  # set by a build from the stored runs


def claim(holds: bool, text: str) -> None:
    """Check what the prose says. If it is false, fail the build, or tell a reader so."""
    if holds:
        return
    if os.environ.get(STRICT):
        raise AssertionError(f"the book says that {text}, and the stored runs do not")
    differs = f"The text says that {text}. With your run or your parameters, that is not so."
    say(note("Your run differs here", differs, kind="warning"))


def points(d: Difference) -> str:
    return f"{signed(d.mean)} points ({interval(d.low, d.high, d.risk)})"


def show_verdicts(headings: list[str], differences: Mapping[str, Difference]) -> None:
    """A row for each, under the headings of its label, its difference and its words."""
    label, difference, words = headings
    rows = [
        (name, signed(d.mean), ends(d.low, d.high) if d.folds > 1 else "none", d.words)
        for name, d in differences.items()
    ]
    table([label, difference, "Interval", words], rows)
