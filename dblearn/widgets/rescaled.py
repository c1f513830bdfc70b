"""The figure of one network, trained at several rescalings of its layers."""

from collections.abc import Mapping
from typing import Any

from dblearn import compare
from dblearn.compare.scoring import CELL
from dblearn.results import Results
from dblearn.widgets.controls import Slider
from dblearn.widgets.figure import Figure
from dblearn.widgets.grids import named


class RescaledRuns(Figure):
    """Each cell's score against the rescaling c, and its learning curves at one c."""

    def __init__(self, runs: Mapping[int, Results], rule: str = "late") -> None:
        """`runs` has a sweep of the same few cells for each c."""
        scales = [{"c": c, "cells": _cells(runs[c], rule)} for c in sorted(runs)]
        marks = {str(c): c for c in sorted(runs)}
        super().__init__(
            "experiment/rescaled.js",
            {"scales": scales},
            c=Slider("Rescaling c", min(runs), 1, max(2, *runs), 0.01, True, marks=marks, play=6),
        )


def _cells(results: Results, rule: str) -> list[dict[str, Any]]:
    score = compare.cells(compare.scores(results, rule)).score
    percent = 100 * results.test_correct.astype(float) / len(results.test_labels)
    return [
        named(cell) | {"score": score[cell], "curves": percent[rows.index].round(2)}
        for cell, rows in reversed(list(results.runs.groupby(CELL)))
    ]
