"""Finds the runs that the book shows: those in `results/`, or a reader's own in their place."""

import os
import re
from functools import cache
from pathlib import Path

import numpy as np

from dblearn.book.prose import note, say
from dblearn.data import load_images
from dblearn.errors import InputError
from dblearn.presets import PRESETS
from dblearn.protocol import Protocol
from dblearn.results import Results
from dblearn.results.folder import load
from dblearn.results.manifest import MANIFEST


def checkout() -> Path:
    """The folder with `results/` and `benchmarks/`: at or above this one, or the package's."""
    here = Path(__file__).resolve().parent
    for folder in Path.cwd(), *Path.cwd().parents, here.parents[1]:
        if (folder / "results" / "paper").is_dir() and (folder / "benchmarks").is_dir():
            return folder
    return here / "shipped"  # where the wheel has them


def overrides() -> dict[str, Path]:
    """A reader's runs, from $DBLEARN_RESULTS: one sweep, or a folder of sweeps."""
    if not (setting := os.environ.get("DBLEARN_RESULTS")):
        return {}
    root = Path(setting)
    own = [root] if (root / MANIFEST).is_file() else [p.parent for p in root.glob(f"*/{MANIFEST}")]
    if not own:
        raise InputError(f"{root} holds no sweep, nor do the folders in it")
    found: dict[str, Path] = {}
    for folder in sorted(own):
        name = folder.name if folder != root and folder.name in PRESETS else _preset_of(folder)
        if name in ("quick", "check"):  # small forms of the paper's grid
            name = "paper"
        if found.setdefault(name, folder) != folder:
            raise InputError(f"{found[name]} and {folder} both stand for {name}; give one of them")
    return found


def _preset_of(folder: Path) -> str:
    """The preset that began a sweep. Any other sweep stands for the paper's grid."""
    first = _load(folder).requests[0].protocol
    return next((name for name, preset in PRESETS.items() if preset == first), "paper")


_load = cache(load)


def study(name: str) -> Results:
    """If the run is a reader's own, a box on the page says so."""
    if not (own := overrides().get(name)):
        return _load(checkout() / "results" / name)
    about = f"In place of the book's `{name}`, this page shows yours: {describe(_load(own))}."
    say(note("Your run", f"{about} The text was written for ours, and says where yours differs."))
    return _load(own)


def pixels_of(results: Results) -> np.ndarray | None:
    """The test images of these results, if they are among those that come with the book."""
    if results.protocol.data == "mnist-mini":
        mini = load_images("mnist-mini")
        return mini.pixels[mini.train :, 0]
    if results.protocol.data == "mnist":
        with np.load(checkout() / "results" / "mnist-test-images.npz") as file:
            return file["pixels"]
    return None


def is_whole(results: Results) -> bool:
    """Whether these are all the paper's trainings under its settings, with any seed."""
    paper = Protocol(seed=results.protocol.seed)
    trained = set(results.runs[["fraction", "fold", "lr", "momentum"]].itertuples(False, None))
    return results.protocol.settings() == paper.settings() and trained >= set(paper.runs())


def text(name: str) -> str:
    """A user's name for something, escaped so that Markdown shows it as it is."""
    return re.sub(r"[^\w\s.,-]|_", lambda mark: f"&#{ord(mark[0])};", " ".join(name.split()))


def folds_per_cell(results: Results) -> str:
    counts = results.runs.groupby(["fraction", "lr", "momentum"]).size()
    return " to ".join(map(str, dict.fromkeys([counts.min(), counts.max()])))


def describe(results: Results) -> str:
    """A run's size and maker, as a phrase in Markdown."""
    p, folds = results.protocol, folds_per_cell(results)
    makers = dict.fromkeys(
        f"the {r['engine']} engine ({r['device']}, {r['precision']})" for r in results.provenance
    )
    unfinished = f"; {results.missing:,} more are not finished" if results.missing else ""
    return (
        f"{len(results.runs):,} trainings on {text(results.data['name'])} "
        f"(cells: {len(p.cells)}; folds per cell: {folds}; epochs: {p.epochs}), "
        f"made by {' and '.join(makers)}{unfinished}"
    )
