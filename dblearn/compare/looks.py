"""Looking again: what each look may risk, and how many repeats the next should have."""

from collections.abc import Iterable
from dataclasses import replace
from math import hypot, sqrt

from scipy.special import ndtr

from dblearn.compare.ttest import Difference
from dblearn.results import Results

LADDER = (10, 15, 20, 30, 40, 60, 80, 120, 160, 240, 320, 500, 700, 1000)  # of repeats to advise
PROBABLY = 0.8  # the chance of a decision that advice aims for


def number_of(d: Difference, runs: Iterable[Results]) -> int:
    """Which look this is: the first, and one more for each smaller number of repeats asked for."""
    asked = {request.protocol.repeats for run in runs for request in run.requests}
    return 1 + sum(1 < (repeats or 0) < d.folds for repeats in asked)  # one gives no interval


def spent(d: Difference, runs: Iterable[Results]) -> Difference:
    """Each look takes half of the risk that is left, so all of them stay within the whole."""
    return replace(d, risk=d.risk / 2 ** number_of(d, runs))


def repeats_needed(d: Difference, fresh: bool) -> int | None:
    """How many repeats would probably decide `d`, or None if no number of the ladder would.

    They are `fresh`, or else they include those of `d` and are looked at with half its risk.
    """
    if d.folds == 1:
        return LADDER[0]  # enough to measure the noise
    least = d.folds if fresh else 2 * d.folds  # a look costs too much for a small step
    return next((n for n in LADDER if n >= least and _chance(d, n, fresh) >= PROBABLY), None)


def _chance(d: Difference, repeats: int, fresh: bool) -> float:
    scale = hypot(d.spread / sqrt(repeats), d.images)
    risk = d.risk if fresh else d.risk / 2
    margin = replace(d, scale=scale, folds=repeats, risk=risk).floored().margin
    # An interval decides unless it covers the whole rope, as it does if its mean is this near zero.
    near = margin - d.rope
    if near < 0:
        return 1.0
    # The test images stay the same, so only the trainings' luck can move the mean.
    drift = d.spread * sqrt(1 / d.folds + (1 if fresh else -1) / repeats)
    return float(ndtr((d.mean - near) / drift) + ndtr((-d.mean - near) / drift))
