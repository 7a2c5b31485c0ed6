"""Direct solvers: numerical code that a derived result is compared with."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

Function = Callable[..., Any]


class Solver(NamedTuple):
    """`function` takes the arrays that it needs by the names of the symbols. `digits` is how closely it must agree."""

    name: str
    function: Function
    digits: int


class Outdone(Exception):
    """An optimiser has stopped short, at a point that is no better than the derived one."""


class Refuted(Exception):
    """The loss has no value at the point that is claimed as its minimum, or a lower one elsewhere."""


def solver(name: str, digits: int = 12) -> Callable[[Function], Solver]:
    """Decorate a function to make it a `Solver`, for `Derivation.record`."""
    return lambda function: Solver(name, function, digits)
