"""Logarithms with a free base, and their fixed points (Eqs. 7-9 and the lemma)."""

import math

from dblearn.errors import InputError
from dblearn.theory.limits import between, one_of, positive_not_one

LARGEST_BASE = math.exp(1 / math.e)  # no larger base has a fixed point
CYCLE_BASE = math.exp(-math.e)  # below it, x -> base**x ends in a 2-cycle
MAPS = ("power", "log")


def log(x: float, base: float) -> float:
    return math.log(between("x", x, 0), positive_not_one("base", base))


def base_of(x: float) -> float:
    """The one base in which log(x) = x."""
    x = positive_not_one("x", x)
    base = x ** (1 / x)
    if base in (0, 1):
        raise InputError(f"the base for x = {x:g} is too close to {base:g} for floating point")
    return base


def fixed_points(base: float) -> tuple[float, ...]:
    """Every x with log(x, base) = x, in rising order: none, one or two."""
    from mpmath import lambertw  # here, since it is slow to import

    c = math.log(positive_not_one("base", base))
    if math.isclose(c, 1 / math.e, rel_tol=1e-14):
        return (math.e,)
    branches = (0,) if c < 0 else (0, -1) if c < 1 / math.e else ()
    return tuple(float(-lambertw(-c, k).real / c) for k in branches)


def slope(x: float, map: str = "power") -> float:
    """The map's slope at its fixed point x, which attracts if this lies between -1 and 1."""
    ln = math.log(positive_not_one("x", x))
    return ln if one_of("map", map, MAPS) == "power" else 1 / ln


def orbit(base: float, start: float, map: str = "power", steps: int = 30) -> list[float]:
    """`start` and its images under x -> base**x or x -> log(x, base), for as long as they exist."""
    base, map = positive_not_one("base", base), one_of("map", map, MAPS)
    xs = [between("start", start, -math.inf)]
    for _ in range(steps):
        try:
            xs.append(base ** xs[-1] if map == "power" else math.log(xs[-1], base))
        except (OverflowError, ValueError):
            break
    return xs


def learn_base(x: float, base: float, rate: float, steps: int = 30) -> list[float]:
    """The multipliers k = 1/ln(base), from the first, under gradient descent on (k ln x - x)²/2.

    The paper asks for a base that is learned and gives no rule, so this one is ours. The base is
    exp(1/k) and the logarithm k ln x. Each step multiplies the error by 1 - rate (ln x)².
    """
    x, rate = positive_not_one("x", x), between("rate", rate, 0)
    ln = math.log(x)
    ks = [1 / math.log(positive_not_one("base", base))]
    for _ in range(steps):
        k = ks[-1] - rate * (ks[-1] * ln - x) * ln
        if not math.isfinite(k):
            break
        ks.append(k)
    return ks
