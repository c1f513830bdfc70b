"""One cell minus another, with the luck of the trainings and of the test images allowed for."""

from dataclasses import dataclass, replace
from math import sqrt

import numpy as np
import pandas as pd

from dblearn.compare.scoring import BY_IMAGE
from dblearn.compare.ttest import Difference, correlated_t
from dblearn.errors import InputError

# A kind of image that is 3 in N goes unseen in one test set of N in twenty. So no 95 % interval,
# which reaches two standard errors each way, may be narrower than three images.
FLOOR_IMAGES = 1.5


@dataclass(frozen=True)
class Trainings:
    """One cell's rows of a table of scores, as arrays."""

    folds: np.ndarray
    scores: np.ndarray
    ratio: float
    grain: float
    test_set: str | None = None  # the data's hash, if the scores are on its test images
    test_images: int = 0
    by_image: np.ndarray | None = None  # [fold, test image]: the score on that image alone

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "Trainings":
        plain = cls(
            rows.fold.to_numpy(), rows.score.to_numpy(), rows.ratio.mean(), rows.grain.max()
        )
        if not (source := rows.attrs.get(BY_IMAGE)):
            return plain
        by_image = source.of(rows.model)
        return replace(plain, test_set=source.sha256, test_images=source.count, by_image=by_image)


def minus(a: Trainings, b: Trainings, rope: float) -> Difference:
    """On the folds that both have."""
    _, in_a, in_b = np.intersect1d(a.folds, b.folds, return_indices=True)
    if not in_a.size:
        raise InputError("the two cells have no fold in common")
    d = correlated_t(a.scores[in_a] - b.scores[in_b], a.ratio, rope, grain=a.grain)
    if d.folds == 1 or a.test_set is None:
        return d
    if a.by_image is None or b.by_image is None or a.test_set != b.test_set:
        d = replace(d, blind=True)
    else:
        d = _with_images(d, a.by_image[in_a] - b.by_image[in_b])
    return replace(d, floor=FLOOR_IMAGES * 100 / a.test_images).floored()


def _with_images(d: Difference, table: np.ndarray) -> Difference:
    """Add the luck of the test set, given the differences by [fold, test image].

    Folds and images are crossed random effects. The images' means vary for two reasons: some
    images favour one cell whatever the seed, and each training errs in its own way. The second is
    in `d` already, and is taken out.
    """
    folds, images = table.shape
    if images == 1:
        return d
    leanings = table.mean(axis=0, dtype=float) - table.mean(dtype=float)
    within_images = table.var(axis=0, dtype=float).mean() - table.mean(axis=1, dtype=float).var()
    own_errors = within_images * folds * images / ((folds - 1) * (images - 1))
    from_images = max(leanings.var(ddof=1) - own_errors / folds, 0) / images
    if not from_images:
        return d

    # A variance is shaky where few images make it, and then has few degrees of freedom.
    shakiness = np.var(leanings**2) / images**3
    degrees = 2 * (leanings.var() / images) ** 2 / shakiness if shakiness else images - 1
    scale = sqrt(d.scale**2 + from_images)
    return replace(d, scale=scale, images=sqrt(from_images), image_degrees=min(degrees, images - 1))
