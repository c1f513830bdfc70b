"""Where the stored runs are: in a checkout, or beside the installed package."""

from pathlib import Path


def checkout() -> Path:
    """The folder with `results/` and `benchmarks/`: at or above this one, or the package's."""
    package = Path(__file__).resolve().parents[1]
    for folder in Path.cwd(), *Path.cwd().parents, package.parent:
        if (folder / "results" / "paper").is_dir() and (folder / "benchmarks").is_dir():
            return folder
    return package / "book" / "shipped"  # where the wheel has them
