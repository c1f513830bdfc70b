"""A sweep's verdict, as plain text and as one self-contained page."""

import base64
import io
import os
from collections.abc import Iterator, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dblearn import compare, paper
from dblearn.compare.grid import has_pair
from dblearn.protocol import Cell, Protocol
from dblearn.report import plots, verdict
from dblearn.results import Results
from dblearn.results.files import atomically
from dblearn.words import name

CURVES, INTERVALS = 4, 12  # how many of the highest-scoring cells each figure shows

Location = str | os.PathLike[str]


def report(runs: Results | Location | Sequence[Results | Location], path: Location) -> str:
    """Write the page to `path`, and return the verdict. A run is `Results`, or their folder.

    Several runs are also compared with each other, so they must share their data and folds.
    """
    named = verdict.named(runs if isinstance(runs, list | tuple) else [runs])
    comparison = verdict.comparison(named) if len(named) > 1 else []
    verdicts = {label: verdict.of(results) for label, results in named.items()}
    templates = Environment(
        loader=PackageLoader("dblearn.report", ""), autoescape=True, undefined=StrictUndefined
    )
    page = templates.get_template("page.html.jinja").render(
        comparison=comparison,
        runs=[
            {
                "label": label,
                "verdict": verdicts[label],
                "sections": [_section(results, size) for size in verdict.sizes(results)],
                "data": results.data,
                "settings": list(_settings(results.protocol)),
                "provenance": results.provenance,
            }
            for label, results in named.items()
        ],
    )
    with atomically(Path(path)) as file:
        file.write(page.encode(errors="backslashreplace"))
    if not comparison:
        return str(*verdicts.values())
    return "\n\n".join([*comparison, *(f"{label}: {v}" for label, v in verdicts.items())])


def _section(results: Results, fraction: float) -> dict[str, Any]:
    """Everything about one size of the training data."""
    scores = compare.scores(results, fraction=fraction)
    table = compare.cells(scores).sort_values("score", ascending=False, kind="stable")
    adam, paired = results.protocol.adaptive, has_pair(results, fraction)
    anchor = paper.PAIR if paired else compare.choose(scores)
    sound = table.index[table.failed == 0]
    heat_map = plots.heat_map(table.score, ranked=sound)
    frame = results.to_frame()
    shown = list(dict.fromkeys([anchor, *table.index[:CURVES]]))
    curves = plots.curves(frame[frame.fraction == fraction], shown)
    for label in curves.get_legend().get_texts() if adam else ():  # type: ignore[union-attr]
        label.set_text(label.get_text().removesuffix(" the paper's"))
    versus = compare.against(scores, anchor)
    rivals = versus.loc[[cell for cell in table.index if cell in versus.index][:INTERVALS]]
    return {
        "title": verdict.sizes(results)[fraction],
        "anchor": f"{'the paper’s pair' if paired else 'the best on validation,'} {name(anchor)}",
        "learnt": not sound.empty,
        "heat_map": _url(heat_map),
        "curves": _url(curves),
        "differences": None if rivals.empty else _url(_differences(rivals, anchor)),
        "intervals": table.low.notna().any(),
        "adam": adam,
        "cells": table.assign(pair=[paired and cell == anchor for cell in table.index])
        .reset_index()
        .to_dict("records"),
    }


def _differences(rivals: pd.DataFrame, anchor: Cell) -> Axes:
    """`rivals` holds the anchor minus each cell; the figure shows each cell minus the anchor."""
    ax = Figure(figsize=(6, 1.1 + 0.28 * len(rivals)), layout="constrained").subplots()
    rows = np.arange(len(rivals))
    ax.axvline(0, color="black", lw=1)
    ax.hlines(rows, -rivals.high, -rivals.low, color=plots.BLUE)
    ax.plot(-rivals.difference, rows, "o", color=plots.BLUE, ms=5)
    ax.set_yticks(rows, [name(cell) for cell in rivals.index])
    ax.set_ylim(len(rivals) - 0.4, -0.6)
    label = f"points above {name(anchor)}"
    if rivals.difference.abs().max() > 5:  # one failed cell would squeeze the rest into a dot
        ax.set_xscale("symlog", linthresh=1)
        left, right = ax.get_xlim()
        ticks = [x for x in (-100, -30, -10, -3, -1, 0, 1, 3, 10, 30, 100) if left <= x <= right]
        ax.set_xticks(ticks, [str(x).replace("-", "−") for x in ticks])
        label += ", logarithmic beyond ±1"
    ax.set_xlabel(label)
    ax.grid(axis="x", alpha=0.25)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _url(ax: Axes) -> str:
    file = io.BytesIO()
    ax.figure.savefig(file, format="png", dpi=160)  # type: ignore[union-attr]
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


def _settings(protocol: Protocol) -> Iterator[dict[str, Any]]:
    """Each setting beside the paper's."""
    for field in (f for f in fields(protocol) if f.metadata):
        ours, theirs = (_shown(getattr(p, field.name)) for p in (protocol, Protocol()))
        if field.name in ("gain", "dropout") and protocol.model != Protocol.model:
            ours = "the model’s own"
        assumed = field.metadata["source"] == "assumed"
        yield {"name": field.name, "ours": ours, "paper": theirs, "assumed": assumed}


def _shown(value: Any) -> str:
    if isinstance(value, tuple):
        return f"{len(value):,}" if isinstance(value[0], tuple) else ", ".join(map(_shown, value))
    return f"{value:.4g}" if isinstance(value, float) else str(value)
