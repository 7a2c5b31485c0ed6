"""Zeros of a function of one rational, from few values. A `Level` gives None where the function has no value."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import pairwise

from linreg_sym.evaluation.values.arithmetic import Value, rational_near

Level = Callable[[Value], Value]
_STEPS = 8


def secant_root(level: Level, previous: Value, current: Value, steps: int) -> Value:
    """A place where the level is exactly 0, which one step finds if it is affine; otherwise None."""
    for _ in range(steps):
        before, now = level(previous), level(current)
        if before is None or now is None or before == now:
            return None
        previous, current = current, rational_near(current - now * (current - previous) / (now - before))
        if current is None:
            return None
        if level(current) == 0:
            return current
    return None


def bracketed_root(level: Level, known: Mapping[Value, Value]) -> Value:
    """A place close to where the level changes sign, if the known values show that it does; otherwise None.

    The level adds each value that it works out to `known`.
    """
    values = sorted((place, value) for place, value in known.items() if value is not None)
    for (low, below), (high, above) in pairwise(values):
        if below == 0:
            return low
        if below * above < 0:
            for _ in range(_STEPS):
                middle = (low + high) / 2
                value = level(middle)
                if not value:
                    return middle
                low, high = (middle, high) if value * below > 0 else (low, middle)
            secant_root(level, low, high, _STEPS)
            return min((abs(value), place) for place, value in known.items() if value is not None)[1]
    return None
