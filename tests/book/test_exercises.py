"""An exercise's check takes every form of the right answer, and nothing else."""

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from dblearn import InputError
from dblearn.book import exercises, prose
from dblearn.book.answers import agree
from dblearn.theory.symbols import Log, alpha, b, g, x

OWN_X = sp.Symbol("x")


@pytest.mark.parametrize(
    ("right", "forms"),
    [
        (g, [1 / sp.GoldenRatio, 2 * sp.sin(sp.pi / 10), "2/(1+sqrt(5))", 0.618, [g], 0.61803]),
        (sp.Rational(1, 3), [1 / 3, 0.333, np.float32(1 / 3), "1/3"]),
        (sp.log(x) ** -2, [Log(sp.E, x) ** 2, sp.Eq(b, 4 / sp.log(OWN_X**2) ** 2), "1/ln(x)^2"]),
        ((1 + sp.sqrt(alpha)) ** -2, [(1 - sp.sqrt(alpha)) ** 2 / (1 - alpha) ** 2]),
        (sp.Min(b, 1 - b), [sp.Rational(1, 2) - abs(b - sp.Rational(1, 2))]),
        ({2, 4}, [[4, 2], (2.0, 4.0), sp.FiniteSet(2, 4), np.array([2, 4])]),
        (set(), [[], sp.EmptySet, {}]),
        (False, [False, np.False_, sp.false, "No"]),
        ("faces", ["The faces", "faces "]),
    ],
)
def test_any_equal_form_is_right(right, forms):
    assert [form for form in forms if not agree(form, right)] == []


@pytest.mark.parametrize(
    ("right", "forms"),
    [
        (g, [0.62, 0.617, -g, sp.Rational(618, 1000), g + sp.I, [g, 1], [], None, "so (", ...]),
        (g, [sp.nan, sp.oo, sp.zoo, float("nan"), x, sp.Function("f")(1), sp.sin, object()]),
        (1, [True, sp.true, "one", sp.Reals, 1.01]),
        (sp.log(x) ** -2, [2 / sp.log(x) ** 2, 1 / sp.log(x**2), sp.log(b) ** -2, 2.08]),
        (sp.Min(b, 1 - b), [b, 1 - b, b * (1 - b)]),
        ({2, 4}, [2, [2], [2, 2], [2, 3, 4], sp.Naturals]),
        ([1, 2], [[2, 1], [1], [1, 2, 3]]),
        (set(), [["C1"], 0]),
        (False, [True, None, "", []]),
        ("faces", ["vase", 1]),
    ],
)
def test_anything_else_is_wrong(right, forms):
    assert [form for form in forms if agree(form, right)] == []


@given(st.floats(1e-6, 1e6))
def test_three_digits_are_enough_and_one_percent_off_is_not(value):
    assert agree(float(f"{value:.3g}"), value)
    assert not agree(value * 1.01, value)


def test_each_answer_gets_its_own_verdict_and_only_a_wrong_one_a_hint(monkeypatch):
    shown = []
    monkeypatch.setattr(prose, "display", lambda markdown: shown.append(markdown.data))
    exercises.check("root two", fixed=[2, 4], by_power=4, by_log=...)
    right, wrong, blank = shown[0].split("\n\n")
    answers = exercises.ANSWERS["root two"]
    assert right[0] == "✓" and answers["fixed"].hint not in right
    assert wrong[0] == "✗" and answers["by_power"].hint in wrong
    assert blank[0] not in "✓✗" and answers["by_log"].hint not in blank
    with pytest.raises(InputError, match="asks for fixed and by_power and by_log"):
        exercises.check("root two", fixed=[2, 4])
