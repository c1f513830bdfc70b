"""Verdicts on many differences at once, with allowance for their number."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import TypeVar

import pandas as pd

from dblearn.compare.ttest import Difference

Key = TypeVar("Key", bound=Hashable)


def together(differences: Mapping[Key, Difference]) -> dict[Key, Difference]:
    """The same differences, widened so that all their intervals hold at once (Bonferroni).

    Example:
        leads = together({cell: difference(scores, pair, cell) for cell in rivals})
    """
    return {key: replace(d, risk=d.risk / len(differences)) for key, d in differences.items()}


def verdicts(differences: Mapping[Key, Difference]) -> pd.DataFrame:
    """A row for each difference, from the intervals of `together`.

    The columns are `difference`, `low`, `high`, `folds`, `verdict` and `words`, as in `Difference`,
    and `p`: the least risk, for the whole table, at which the row would have a verdict.

    Example:
        verdicts({cell: difference(scores, pair, cell) for cell in rivals}).words
    """
    rows = [
        (d.mean, d.low, d.high, d.folds, min(len(differences) * _p(d), 1), d.verdict, d.words)
        for d in together(differences).values()
    ]
    columns = ["difference", "low", "high", "folds", "p", "verdict", "words"]
    return pd.DataFrame(rows, pd.Index(list(differences)), columns)


def _p(d: Difference) -> float:
    if d.folds == 1:
        return 1.0
    against_equivalence = max(d.better, d.worse)
    return 2 * min(1 - d.better, 1 - d.worse, against_equivalence)
