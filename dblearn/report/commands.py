"""The commands that repeat a run or go on with it, safe to paste into a POSIX shell."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Any

from dblearn.presets import PLAIN, PRESETS
from dblearn.protocol import Protocol
from dblearn.request import resolve
from dblearn.results import Results


def _text(value: Any) -> str:
    if not isinstance(value, tuple):
        return str(value)
    return ",".join(":".join(map(str, x)) if isinstance(x, tuple) else str(x) for x in value)


def _command(options: dict[str, Any]) -> str:
    words = ["dblearn sweep"]
    for name, value in options.items():
        text = _text(value)
        if name in ("data", "model") and Path(text).is_relative_to(Path.cwd()):
            text = str(Path(text).relative_to(Path.cwd()))
        joint = "=" if text.startswith("-") else " "
        words.append(f"--{name.replace('_', '-')}{joint}{shlex.quote(text)}")
    return " ".join(words)


def _reaching(p: Protocol, options: dict[str, Any]) -> dict[str, Any]:
    """`options`, with each setting that would otherwise not be `p`'s."""
    settings = asdict(p)
    settings["first_folds"] = settings.pop("first_folds")  # last, since it follows from others
    for name, value in settings.items():
        if getattr(resolve(options)[0], name) != value:
            options = options | {name: value}
    return options


def repeating(results: Results, suffix: str = "again", **changes: Any) -> str:
    """Trains the run anew, with any changes, in a folder beside its own.

    Data or a model that came as a Python object stands under its name, for the reader to replace.
    """
    p = results.protocol
    alike = [
        k for k, known in PRESETS.items() if (known.cells, known.confirm) == (p.cells, p.confirm)
    ]
    starts: list[dict[str, Any]] = [{"cells": p.cells}, *({"preset": name} for name in alike)]
    options = min((_reaching(p, start) for start in starts), key=lambda found: len(_command(found)))
    if "@" in p.model:
        options["model"] = f"FILE.py:{p.model.partition('@')[0]}"
    out = f"{results.folder.resolve().name if results.folder else 'run'}-{suffix}"
    home = results.folder.parent if results.folder and results.folder.name else Path("runs")
    return _command(options | results.source | changes | {"out": home / out})


def extending(results: Results, **extent: Any) -> str:
    """Adds cells or folds to the run's own folder."""
    p = results.protocol
    asked: dict[str, Any] = {"cells": p.cells}
    asked |= {} if p.fraction == PLAIN.fraction else {"fraction": p.fraction}
    asked |= {} if p.first_folds == p.folds else {"first_folds": p.first_folds}
    if results.folder is None:
        cells = tuple(dict.fromkeys([*p.cells, *extent.pop("cells")]))
        return repeating(results, cells=cells, **extent)
    return _command({"out": results.folder} | asked | extent)
