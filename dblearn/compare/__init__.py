"""Statistics for a sweep. Accuracies are in percent, and their differences in points.

`scores` turns results into a table with a row per model, which most other calls take.
The methods and their limits are in docs/statistics.md.
"""

from dblearn.compare.bootstrap import resample_images
from dblearn.compare.doubts import beyond, still_learning
from dblearn.compare.grid import against, cells, choose, difference, leads, regret, tied_with_best
from dblearn.compare.many import together, verdicts
from dblearn.compare.pair import standing
from dblearn.compare.runs import between
from dblearn.compare.scoring import RULES, epochs_to, scores
from dblearn.compare.ttest import ROPE, Difference, correlated_t

__all__ = [
    "ROPE",
    "RULES",
    "Difference",
    "against",
    "between",
    "beyond",
    "cells",
    "choose",
    "correlated_t",
    "difference",
    "epochs_to",
    "leads",
    "regret",
    "resample_images",
    "scores",
    "standing",
    "still_learning",
    "tied_with_best",
    "together",
    "verdicts",
]
