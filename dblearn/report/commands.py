"""The commands that repeat a run or go on with it, safe to paste into the system's shell."""

import os
import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from dblearn.compare import ROPE
from dblearn.data import NAMES
from dblearn.presets import PRESETS
from dblearn.protocol import EXTENT, Protocol
from dblearn.request import resolve
from dblearn.results import Results

WINDOWS = os.name == "nt"


def quoted(word: str) -> str:
    if not WINDOWS:
        return shlex.quote(word)
    return word if re.fullmatch(r"[\w.:\\/-]+", word) else f'"{word}"'  # no path holds a quote


def _text(value: Any) -> str:
    """As it is typed: lists with commas, and cells with colons."""
    if not isinstance(value, tuple):
        return str(value)
    return ",".join(":".join(map(str, x)) if isinstance(x, tuple) else str(x) for x in value)


def _shortened(path: str) -> str:
    """Relative to the working folder, if it lies within that."""
    if not Path(path).is_relative_to(Path.cwd()):
        return path
    relative = str(Path(path).relative_to(Path.cwd()))
    return f"./{relative}" if relative in NAMES else relative  # or it would mean the data set


def command(name: str, options: Mapping[str, Any], folders: Iterable[object] = ()) -> str:
    words = ["dblearn", name]
    for folder in map(str, folders):
        words.append(quoted(f"./{folder}" if folder.startswith("-") else folder))
    for option, value in options.items():
        text = _shortened(_text(value)) if option in ("data", "model") else _text(value)
        joint = "=" if text.startswith("-") else " "
        words.append(f"--{option.replace('_', '-')}{joint}{quoted(text)}")
    return " ".join(words)


def judging(name: str, folders: Iterable[object], rule: str, rope: float) -> str:
    """`compare` or `report`, by the same rule and margin."""
    options: dict[str, Any] = {} if rule == "last" else {"rule": rule}
    return command(name, options if rope == ROPE else options | {"rope": f"{rope:g}"}, folders)


def beside(results: Results, suffix: str) -> Path:
    """A folder next to the run's own."""
    if results.folder is None:
        return Path("runs", f"run-{suffix}")
    home = results.folder.parent if results.folder.name else Path("runs")
    return home / f"{results.folder.resolve().name}-{suffix}"


def _reaching(p: Protocol, options: dict[str, Any]) -> dict[str, Any]:
    """`options`, with each setting that would otherwise not be `p`'s."""
    settings = asdict(p)
    settings["first_folds"] = settings.pop("first_folds")  # last, since it follows from others
    for name, value in settings.items():
        if getattr(resolve(options)[0], name) != value:
            options = options | {name: value}
    return options


def anew(results: Results, p: Protocol, out: Path) -> str:
    """Trains `p`, with the run's data and model, in a new folder.

    Data or a model that came as a Python object stands under its name, for the reader to replace.
    """
    starts: list[dict[str, Any]] = [{"cells": p.cells}]
    for name, preset in PRESETS.items():
        if (preset.cells, preset.confirm, preset.unit) == (p.cells, p.confirm, p.unit):
            starts.append({"preset": name})
    options = min((_reaching(p, start) for start in starts), key=lambda found: len(str(found)))
    if "@" in p.model:
        options["model"] = f"FILE.py:{p.model.partition('@')[0]}"
    return command("sweep", options | results.source | {"out": out})


def repeating(results: Results) -> tuple[str, ...]:
    """Makes the run again in a new folder, with a command for each that it came from."""
    out = beside(results, "again")
    if len(results.requests) < 2:
        return (anew(results, results.protocol, out),)
    first, *later = (request.protocol for request in results.requests)
    extents = [{name: getattr(p, name) for name in EXTENT if getattr(p, name)} for p in later]
    return anew(results, first, out), *(command("sweep", {"out": out} | each) for each in extents)


def extending(results: Results, **extent: Any) -> str:
    """Adds cells or repeats to the run's own folder, which supplies all else."""
    return command("sweep", {"out": results.folder} | extent)
