"""The figure in which a reader's own training meets the stored ones."""

from math import sqrt
from typing import Any

import numpy as np
from scipy.stats import t

from dblearn import paper
from dblearn.errors import InputError
from dblearn.results import Results
from dblearn.widgets.figure import Figure
from dblearn.widgets.grids import cell_menu, named

MOST_RUNS = 4  # one for each of the script's colours


def _wrong(results: Results, rows: Any) -> np.ndarray:
    return len(results.test_labels) - results.test_correct[rows].astype(int)


def reach(scores: np.ndarray) -> float:
    """How far from these scores' mean one more would land, 19 times in 20."""
    folds = len(scores)
    return float(t.ppf(0.975, folds - 1) * scores.std(ddof=1) * sqrt(1 + 1 / folds))


class Training(Figure):
    """The learning curves of new trainings, over those of our folds of one cell."""

    def __init__(self, ours: Results, yours: Results) -> None:
        """`ours` is the paper's grid on all of MNIST, and `yours` has up to four trainings.

        Example:
            yours = dblearn.sweep("mnist", cells=[(0.016, 0.874)], first_folds=1)
            Training(dblearn.load("results/paper"), yours)
        """
        if len(yours.runs) > MOST_RUNS:
            raise InputError(
                f"this figure draws up to {MOST_RUNS} trainings, not {len(yours.runs)}; "
                "use fewer cells, and first_folds=1"
            )
        full = ours.runs[ours.runs.fraction == 1]
        groups = dict(iter(full.groupby(["lr", "momentum"])))
        if (
            ours.protocol.data != "mnist"
            or not groups
            or not groups.keys() <= paper.FIGURE_3.keys()
        ):
            raise InputError("ours must hold cells of the paper's grid, trained on all of MNIST")
        tests, cells = len(ours.test_labels), []
        for cell, rows in groups.items():
            wrong = _wrong(ours, rows.index)
            folds = {"wrong": wrong, "reach": reach(100 * wrong[:, -1] / tests)}
            cells.append(named(cell) | folds | {"paper": paper.FIGURE_3[cell]})

        luck = {"seed": None, "unit": None}  # another seed, or a repeat, is as good as a fold
        alike = ours.protocol.settings() | luck == yours.protocol.settings() | luck
        runs = [
            named((run.lr, run.momentum))
            | {
                "data": yours.protocol.data,
                "unlike": not alike or run.fraction != 1,
                "images": run.n_train,
                "tests": len(yours.test_labels),
                "wrong": _wrong(yours, run.Index),
                "seconds": yours.seconds,
            }
            for run in yours.runs.itertuples()
        ]
        data = {
            "cells": cells,
            "runs": runs,
            "pair": named(paper.PAIR),
            "epochs": ours.protocol.epochs,
            "images": full.n_train.max(),
            "tests": tests,
        }
        first = runs[0]["lr"], runs[0]["momentum"]
        super().__init__("experiment/training.js", data, cell=cell_menu("Cell", groups, first))
