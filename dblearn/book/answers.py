"""Whether a reader's answer equals the right one, in whatever form it is written."""

import math
import random
from collections.abc import Iterable
from itertools import islice
from typing import Any

import sympy as sp

DIGITS = 3  # significant digits to which an answer in decimals must be right
POINTS = 8  # at which two formulas are compared


def agree(given: Any, right: Any) -> bool:
    """`right` is a truth, a word, a number or formula, or a list or a set of those.

    >>> agree("1/sqrt(2)", sp.sqrt(2) / 2), agree(0.707, sp.sqrt(2) / 2), agree([4, 2], {2, 4})
    (True, True, True)
    """
    several = isinstance(given, Iterable) and not isinstance(given, str)
    items = list(islice(given, 100)) if several else [given]  # SymPy has endless sets
    if isinstance(right, set):
        nothing_extra = all(any(agree(item, each) for each in right) for item in items)
        return nothing_extra and all(any(agree(item, each) for item in items) for each in right)
    if isinstance(right, list):
        return len(items) == len(right) and all(map(agree, items, right))
    if several:  # `solve` gives even a single solution in a list
        return len(items) == 1 and agree(items[0], right)
    if isinstance(right, bool):
        return str(given).lower() in (("true", "yes") if right else ("false", "no"))
    if isinstance(right, str):
        return str(given).strip().lower().removeprefix("the ") == right.lower()
    return _same_value(given, sp.sympify(right))


def _same_value(given: Any, right: sp.Expr) -> bool:
    try:
        given = sp.sympify(given)
    except (sp.SympifyError, TypeError, AttributeError):  # text that is no formula
        return False
    if isinstance(given, sp.Eq) and given.lhs.is_Symbol:
        given = given.rhs
    if not isinstance(given, sp.Expr):
        return False
    given = given.doit()
    rounded = given.has(sp.Float) or right.has(sp.Float)
    # By name, so that a reader's own Symbol("x") is the book's x, whatever it assumes.
    names = sorted({str(symbol) for symbol in given.free_symbols | right.free_symbols})
    draw = random.Random(0)
    for i in range(POINTS):
        # Every quantity of the exercises may lie between 0 and 1. The first gets each eighth.
        at = {name: sp.Float(draw.random(), 30) for name in names}
        at |= {name: (i + at[name]) / POINTS for name in names[:1]}
        if not _close(_at(given, at), _at(right, at), rounded):
            return False
    return True


def _at(formula: sp.Expr, at: dict[str, sp.Float]) -> complex:
    value = formula.subs({symbol: at[str(symbol)] for symbol in formula.free_symbols})
    try:
        return complex(value.evalf(30))
    except TypeError:  # such as a function that SymPy does not know
        return math.nan


def _close(given: complex, right: complex, rounded: bool) -> bool:
    if not (rounded and right):
        return abs(given - right) <= 1e-14 * max(1, abs(right))
    last_digit = 10 ** (math.floor(math.log10(abs(right))) + 1 - DIGITS)
    return abs(given - right) <= 0.5 * last_digit * (1 + 1e-9)
