"""Cells compared with each other, from the table that `scores` makes. No fold is ever dropped."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import stdtr

from dblearn import paper
from dblearn.compare.scoring import CELL, models
from dblearn.compare.ttest import LEVEL, ROPE, Difference, correlated_t, variance_of_mean
from dblearn.errors import InputError
from dblearn.protocol import Cell
from dblearn.results import Results


def rows_of(table: pd.DataFrame, cell: Cell) -> pd.DataFrame:
    rows = table[(table.lr == cell[0]) & (table.momentum == cell[1])]
    if rows.empty:  # 0.8 may be stored as 0.7999999999999999
        rows = table[np.isclose(table[CELL], cell, 1e-9, 0).all(axis=1)]
    if rows.empty:
        raise InputError(f"these results have no cell with lr {cell[0]} and momentum {cell[1]}")
    return _of_one_run(rows)


def _of_one_run(scores: pd.DataFrame) -> pd.DataFrame:
    if scores.duplicated([*CELL, "fold"]).any():
        raise InputError(
            "these scores hold a cell's fold twice, so they are of several runs; "
            "compare runs with compare.between, or give one as `other`"
        )
    return scores


def has_pair(results: Results, fraction: float | None = None) -> bool:
    """Whether the run tests the paper's pair. With Adam, the same two numbers do not."""
    trained = models(results, fraction)[CELL].itertuples(index=False, name=None)
    return paper.PAIR in trained and not results.protocol.adaptive


def cells(scores: pd.DataFrame) -> pd.DataFrame:
    """A row per cell, indexed by (lr, momentum), with a 95 % interval from `low` to `high`.

    `failed` counts diverged and collapsed folds, `step` is lr / (1 − momentum), and `tied` marks
    the cells of `tied_with_best`. One fold gives no interval (NaN).
    """
    table = (
        _of_one_run(scores)
        .groupby(CELL)
        .agg(
            score=("score", "mean"),
            val=("val", "mean"),
            folds=("fold", "size"),
            failed=("failed", "sum"),
        )
    )
    ratio, grain = scores.ratio.mean(), scores.grain.max()
    fits = [correlated_t(rows, ratio, grain=grain) for _, rows in scores.groupby(CELL).score]
    table.insert(1, "low", np.clip([fit.low for fit in fits], 0, 100))
    table.insert(2, "high", np.clip([fit.high for fit in fits], 0, 100))
    lr, momentum = (table.index.get_level_values(name) for name in CELL)
    judged = (table.folds > 1) & (table.failed < table.folds)
    by_fold = scores.pivot(index=CELL, columns="fold", values="score").loc[table.index]
    return table.assign(
        step=lr / (1 - momentum), tied=judged & ~beaten(by_fold.to_numpy(), ratio, grain)
    )


def beaten(by_fold: np.ndarray, ratio: float, grain: float = 0.0) -> np.ndarray:
    """Which rows of [cell, fold] some other row beats. NaN marks a fold that was not trained.

    Each of a row's k − 1 rivals gets a one-sided test at 5 % / (k − 1), so a cell that is truly
    best is beaten at most 5 % of the time. Every test has its own variance: pooling would let
    one collapsed fold blur the whole grid.
    """
    d = by_fold[None] - by_fold[:, None]  # [cell, rival, fold]
    n = np.isfinite(d).sum(axis=2).astype(float)
    n[n < 2] = np.nan
    mean = np.nansum(d, axis=2) / n
    variance = np.nansum((d - mean[..., None]) ** 2, axis=2) / (n - 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        p = stdtr(n - 1, -mean / np.sqrt(variance_of_mean(variance, n, ratio, grain)))
    return (p < (1 - LEVEL) / max(len(by_fold) - 1, 1)).any(axis=1)


def tied_with_best(scores: pd.DataFrame) -> list[Cell]:
    """The cells that no other is shown to beat. A truly best cell is kept 95 % of the time.

    A cell with one fold cannot be tested, and one whose folds all failed has learnt nothing:
    neither is listed.
    """
    table = cells(scores)
    return [(float(lr), float(momentum)) for lr, momentum in table.index[table.tied]]


def difference(
    scores: pd.DataFrame, a: Cell, b: Cell, rope: float = ROPE, *, other: pd.DataFrame | None = None
) -> Difference:
    """Cell a minus cell b, on the folds that both have. Take b from `other` if that is given."""
    first, second = rows_of(scores, a), rows_of(scores if other is None else other, b)
    d = (first.set_index("fold").score - second.set_index("fold").score).dropna()
    if d.empty:
        raise InputError(f"cells {a} and {b} have no fold in common")
    return correlated_t(d, first.ratio.mean(), rope, grain=first.grain.max())


def against(scores: pd.DataFrame, cell: Cell = paper.PAIR, rope: float = ROPE) -> pd.DataFrame:
    """`cell` minus each cell that shares a fold with it, with no allowance for their number."""
    fields = ["mean", "low", "high", "scale", "folds", "worse", "equivalent", "better", "verdict"]
    shared = scores[scores.fold.isin(rows_of(scores, cell).fold)]
    rivals = shared.groupby(CELL).size().index.drop([tuple(cell)])
    fits = [difference(scores, cell, rival, rope) for rival in rivals]
    table = pd.DataFrame([[getattr(f, name) for name in fields] for f in fits], rivals, fields)
    return table.rename(columns={"mean": "difference"})


def choose(scores: pd.DataFrame, among: Iterable[Cell] | None = None) -> Cell:
    """The cell with the best mean validation accuracy, on the folds that all candidates have.

    One that failed in any of those folds is chosen only if all did.
    """
    val = _of_one_run(scores).pivot(index=CELL, columns="fold", values="val")
    if among is not None:
        val = val[val.index.isin([tuple(cell) for cell in among])]
    if val.empty:
        raise InputError("there is no cell to choose from")
    shared = val.dropna(axis="columns")
    val = val if shared.empty else shared
    failed = scores[scores.fold.isin(val.columns)].groupby(CELL).failed.any()[val.index]
    lr, momentum = (val if failed.all() else val[~failed]).mean(axis="columns").idxmax()
    return float(lr), float(momentum)


def regret(
    scores: pd.DataFrame,
    cell: Cell = paper.PAIR,
    among: Iterable[Cell] | None = None,
    *,
    other: pd.DataFrame | None = None,
) -> tuple[Cell, Difference]:
    """The rival that validation chooses, and the points by which its score exceeds `cell`'s.

    The rivals are `among`, by default all other cells. The regret is negative if `cell` wins.
    Take `cell` from the run `other` if that is given; any cell of `scores` may then be the rival.
    """
    if among is None and other is None:
        among = against(scores, cell).index
    tuned = choose(scores, among)
    return tuned, difference(scores, tuned, cell, other=other)
