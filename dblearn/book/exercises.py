"""The answers to the theory's exercises, each with a hint, and the check of a reader's own.

They are worked out here apart from the chapters' solutions, and a test holds the two together.
"""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import sympy as sp

from dblearn.book.answers import DIGITS, agree
from dblearn.book.prose import say
from dblearn.errors import InputError
from dblearn.theory import heavy_ball
from dblearn.theory.constants import LEARNING_RATE, MOMENTUM
from dblearn.theory.limits import one_of
from dblearn.theory.symbols import alpha, b, g, x

HALF = sp.Rational(1, 2)


@dataclass(frozen=True)
class Answer:
    value: Any
    hint: str


def _sine_for_base_one_half() -> float:
    """Eq. 16, in the form of Eq. 14, with u = 1 - b."""
    return float(sp.nsolve(b * sp.log(1 - b**2, HALF) - (1 - b), b, 0.6))


def _uphill_steps() -> list[int]:
    path = heavy_ball.trajectory(LEARNING_RATE, MOMENTUM, steps=100)
    losses = [w**2 for w in path]
    return [t for t, (before, after) in enumerate(pairwise(losses), 1) if after > before]


_STRIDE = 1 - sp.sqrt(2) * g  # the paper's effective step

ANSWERS = {
    "fixed habit": {
        "bits": Answer(1, "If the foreground never changes, what doubt does the picture leave?"),
        "least": Answer(HALF, "Try `bayes.Joint(0.5, 0.5, (1 - share) / 2).information`."),
    },
    "known habit": {
        "needed": Answer(False, "What could the receiver do, alone, to the picture that arrives?"),
    },
    "same habit": {
        "seen": Answer("faces", "The receiver ends up with the inverse of the sender's picture."),
    },
    "sevens": {
        "chance": Answer(sp.Rational(1, 3), "Of 100 digits, count the barred sevens and all bars."),
        "holding": Answer(set(), "Work out $a$, $b$, $u$ and $v$, and try each assumption."),
    },
    "family error": {
        "error": Answer(sp.Min(b, 1 - b), "$B$ is no help. How often is the likelier guess wrong?"),
        "worst": Answer(HALF, "When is neither guess likelier than the other?"),
    },
    "inner alone": {
        "most": Answer(1, "Eq. 5 asks only for $a = b$. What if $A$ and $B$ are one fair coin?"),
    },
    "root two": {
        "fixed": Answer({2, 4}, r"For which whole numbers is $\sqrt2^{\,x} = x$?"),
        "by_power": Answer(2, "The power's slope at a fixed point is $\\ln x$. Which attracts?"),
        "by_log": Answer(4, "The logarithm's slope is the reciprocal of the power's."),
    },
    "square": {
        "only": Answer(2, "In any one base, squaring a number doubles its logarithm."),
    },
    "one step": {
        "best": Answer(sp.log(x) ** -2, "Which rate makes the factor on the error 0?"),
    },
    "base one half": {
        "degrees": Answer(
            math.degrees(math.asin(_sine_for_base_one_half())),
            "Find where `chains.solution_base(degrees)` is 0.5. It falls as the angle grows.",
        ),
    },
    "equal lines": {
        "first": Answer(HALF, "In a fixed base, line 13 is $2b$ times line 12."),
        "second": Answer(
            sp.nsolve(2 * (1 - b) * sp.log(b) - b * sp.log(1 - b**2), b, 0.6),
            "It is near $g$, and is not $g$. The base cancels, so choose any and use `sp.nsolve`.",
        ),
    },
    "squared sine": {
        "total": Answer(1, "Think of Pythagoras."),
        "radians": Answer(sp.pi / 4, "Eq. 5 says that $a = b$. Give the angle in radians."),
    },
    "fractions": {
        "seventh": Answer(
            sp.fibonacci(8) / sp.fibonacci(9), "Start from `sp.Integer(1)`. One step gives $1/2$."
        ),
        "limit": Answer(g, "The limit is a positive number that the step leaves unchanged."),
    },
    "complements": {
        "golden": Answer({-g, 1 + g}, "The two roots of one of the equations add up to 1."),
    },
    "the two": {
        "balances": Answer(
            [1 / sp.sqrt(5), 2 / sp.sqrt(5)], r"The first solves $2p = \sqrt{1 - p^2}$."
        ),
        "momenta": Answer(
            [g * sp.sqrt(5), g * sp.sqrt(5) / 2], "Each is $g$ divided by its balance point."
        ),
    },
    "same stride": {
        "rates": Answer([_STRIDE, _STRIDE / 2], r"The effective step is $\eta/(1-\alpha)$."),
        "limits": Answer([2 / _STRIDE, 6 / _STRIDE], r"It flies out at $\eta h = 2(1+\alpha)$."),
    },
    "critical": {
        "critical": Answer(
            (1 + sp.sqrt(alpha)) ** -2, r"Put $\eta = (1-\alpha)^2$ in, and solve for $h$."
        ),
    },
    "uphill": {
        "first": Answer(
            _uphill_steps()[0],
            "In `heavy_ball.trajectory`, find the first $t$ at which $|w|$ grows.",
        ),
    },
}


def check(exercise: str, /, **given: Any) -> None:
    """Say of each answer whether it is right, with a hint if it is not.

    check("one step", best=1 / sp.log(x) ** 2)
    """
    right = ANSWERS[one_of("exercise", exercise, tuple(ANSWERS))]
    if given.keys() != right.keys():
        raise InputError(f"the exercise {exercise!r} asks for {' and '.join(right)}")
    say("\n\n".join(_verdict(name, given[name], answer) for name, answer in right.items()))


def _verdict(name: str, given: Any, answer: Answer) -> str:
    if given is ...:
        return f"`{name}` has no answer yet. Put yours in place of the dots."
    if agree(given, answer.value):
        return f"✓ `{name}` is **right**."
    too_short = isinstance(given, float) and given == float(f"{given:.{DIGITS - 1}g}")
    digits = f" Give decimals to {DIGITS} significant digits or more." if too_short else ""
    return f"✗ `{name}` is **not right** yet. {answer.hint}{digits}"
