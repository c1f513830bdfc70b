"""Where the paper's pair stands, in plain text."""

import pandas as pd

from dblearn import paper
from dblearn.compare.grid import against, cells, choose, regret
from dblearn.compare.scoring import scores
from dblearn.compare.ttest import Difference
from dblearn.protocol import Cell, Protocol
from dblearn.results import Results
from dblearn.words import count, name, signed

OPTIMIZERS = {"sgd": "SGD", "nesterov": "Nesterov's momentum", "adam": "Adam", "adamw": "AdamW"}
VERDICTS = {"equivalent": "shown to be equivalent", "undecided": "too noisy to tell"}


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the rest as it is, such as "SGD"."""
    return text[0].upper() + text[1:]


def ends(d: Difference) -> str:
    """An end that would print as 0.00 gets a third decimal, to show which side of zero it is on."""
    return " to ".join(
        signed(x, 2 if round(x, 2) or not round(x, 3) else 3) for x in (d.low, d.high)
    )


def interval(d: Difference) -> str:
    if d.folds == 1:
        return "one fold, so no interval"
    return f"95 % interval {ends(d)}"


def gap(d: Difference) -> str:
    """Completes "a scores ... b", given a minus b."""
    if not round(d.mean, 2):
        return "the same as"
    return f"{abs(d.mean):.2f} points {'above' if d.mean > 0 else 'below'}"


def places(scores: pd.Series) -> pd.Series:
    """Each cell's rank. As in the paper, cells that print alike, to two decimals, share a place."""
    return scores.map(lambda value: float(f"{value:.2f}")).rank(ascending=False, method="min")


def rank(table: pd.DataFrame, cell: Cell) -> int:
    """A cell with a failed fold comes after all those with none."""
    return int(places(table.score - 1000 * (table.failed > 0))[cell])


def standing(results: Results, rule: str = "last", *, fraction: float | None = None) -> str:
    """A few sentences on where the paper's pair stands on one data size, by default the largest."""
    if results.runs.empty:
        return "No training has finished."
    by_model, p = scores(results, rule, fraction=fraction), results.protocol
    if p.adaptive and (cells(by_model).failed == 0).any():
        best = choose(by_model)
        return (
            f"These trainings use {OPTIMIZERS[p.optimizer]}, so they do not test the paper's pair, "
            f"which is for SGD. The best cell on validation is {name(best)}, which scores "
            f"{cells(by_model).score[best]:.2f} %."
        )
    return describe(by_model) + (
        f" The paper derives its pair for plain SGD, and these runs used {recipe(p)}."
        if recipe(p) != recipe(Protocol())
        else ""
    )


def recipe(p: Protocol) -> str:
    extras = [f"weight decay {p.weight_decay:g}"] * bool(p.weight_decay)
    extras += ["cosine decay"] * (p.schedule == "cosine")
    return " with ".join(filter(None, [OPTIMIZERS[p.optimizer], " and ".join(extras)]))


def describe(by_model: pd.DataFrame) -> str:
    table, pair = cells(by_model), f"The paper's pair {name(paper.PAIR)}"
    if by_model.failed.all():
        return "Every training diverged or stayed at chance, so no cell is best."
    if (table.failed > 0).all():
        return "Every cell diverged or stayed at chance in some fold, so no cell is best."
    if paper.PAIR not in table.index:
        top = table.score[table.failed == 0].idxmax()
        return (
            f"{pair} is not among these results. The highest score is "
            f"{table.score[top]:.2f} %, at {name(top)}."
        )

    folds, failed = table.folds[paper.PAIR], table.failed[paper.PAIR]
    first = f"{pair} scores {table.score[paper.PAIR]:.2f} %"
    if failed:
        first += f" (it diverged or stayed at chance in {failed} of {count(folds, 'fold')})"
    rivals = against(by_model)
    if rivals.empty:
        return f"{first}, with no other cell to compare it with."
    if (table.failed.drop([paper.PAIR]) > 0).all():
        return f"{first}. Every other cell diverged or stayed at chance in some fold."
    tuned, lost = regret(by_model)
    behind = Difference(-lost.mean, lost.scale, lost.folds)
    text = (
        f"{first} and ranks {rank(table, paper.PAIR)} of {len(table)}. It scores {gap(behind)} "
        f"{name(tuned)}, the best other cell on validation ({interval(behind)})."
    )
    if rivals.folds.max() == 1 or failed:
        return text
    others = int(table.tied.sum()) - 1
    if not table.tied[paper.PAIR]:
        return f"{text} At least one cell is better by more than chance explains."
    if not others:
        tested = "cell" if rivals.folds.min() > 1 else "cell with more than one fold"
        return f"{text} Every other {tested} can be told from the best; the pair cannot."
    return (
        f"{text} Allowing for the number of cells, {count(folds, 'fold')} cannot tell it, or "
        f"{count(others, 'other cell')}, from the best."
    )
