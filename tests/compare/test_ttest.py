import math

import numpy as np
import pytest
from scipy import stats

from dblearn import InputError
from dblearn.compare import Difference, correlated_t


def sample(mean, sd, n):
    z = np.random.default_rng(0).normal(size=n)
    return mean + sd * (z - z.mean()) / z.std(ddof=1)


def test_matches_the_values_published_by_scikit_learn():
    """Its example "Statistical comparison of models using grid search"."""
    d = correlated_t(sample(0.01, 0.03829708431, 100), ratio=1 / 9, rope=0.01)
    found = (d.t, d.p, d.worse, d.equivalent, d.better)
    assert found == pytest.approx((0.750, 0.227, 0.068, 0.432, 0.500), abs=5e-4)


def test_ten_folds_by_hand():
    d = correlated_t(sample(0.05, 0.09, 10), ratio=1 / 9)
    assert d.scale == pytest.approx(0.09 * math.sqrt(19 / 90))
    assert d.high - d.mean == pytest.approx(2.262 * d.scale, rel=1e-4)  # t table, 9 degrees
    assert d.mean - d.low == pytest.approx(d.high - d.mean)


def test_without_overlap_it_is_students_paired_test():
    x = sample(0.3, 1.0, 7)
    expected = stats.ttest_1samp(x, 0, alternative="greater")
    d = correlated_t(x, ratio=0)
    assert (d.t, d.p) == pytest.approx((expected.statistic, expected.pvalue))


def test_one_fold_has_a_mean_and_nothing_else():
    d = correlated_t([0.4], ratio=1 / 9)
    assert d.mean == 0.4
    assert np.isnan([d.low, d.high, d.t, d.p, d.worse, d.equivalent, d.better]).all()


@pytest.mark.parametrize(("value", "odds"), [(0, (0, 1, 0)), (0.5, (0, 0, 1)), (-0.5, (1, 0, 0))])
def test_zero_variance_is_a_point(value, odds):
    d = correlated_t([value] * 4, ratio=1 / 9)
    assert (d.worse, d.equivalent, d.better) == odds
    assert d.low == d.high == value
    assert np.sign(d.t) == np.sign(value)


def test_folds_that_agree_on_a_coarse_test_set_prove_little():
    assert correlated_t([1.0, 1.0], ratio=1 / 9, grain=1.0).low < 0


@pytest.mark.parametrize(
    "arguments", [([], 0.1), ([1, np.nan], 0.1), ([[1, 2]], 0.1), ([1, 2], -1), ([1, 2], 0.1, -1)]
)
def test_bad_input_is_refused(arguments):
    with pytest.raises(InputError):
        correlated_t(*arguments)


@pytest.mark.parametrize(
    ("low", "high", "words", "mirrored", "verdict"),
    [
        (0.11, 0.5, "ahead, by enough to matter", "behind, by enough to matter", "better"),
        (0.01, 0.09, "ahead, by less than matters", "behind, by less than matters", "equivalent"),
        (0.04, 0.2, "ahead, by 0.04 to 0.20", "behind, by 0.04 to 0.20", "undecided"),
        (-0.09, 0.05, "equivalent", "equivalent", "equivalent"),
        (-0.3, 0.09, "no gain that matters", "no loss that matters", "undecided"),
        (-0.11, 0.11, "undecided", "undecided", "undecided"),
    ],
)
def test_the_words_and_the_verdict_follow_from_the_interval(low, high, words, mirrored, verdict):
    scale = (high - low) / 2 / Difference(0, 1, 3).margin
    d = Difference((low + high) / 2, scale, 3)
    assert (d.words, d.verdict, d.decided) == (words, verdict, words != "undecided")
    assert Difference(-d.mean, scale, 3).words == mirrored
