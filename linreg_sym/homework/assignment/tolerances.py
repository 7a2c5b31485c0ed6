"""Answers in numbers, which may be rounded."""

from __future__ import annotations

from flint import arb, fmpq

from linreg_sym import expr as ex
from linreg_sym.evaluation import NoValue, Point, ball, entries, precision

_BITS = 256


def is_numeric(node: ex.Node) -> bool:
    return type(node) is not ex.Equation and not node.variables and not ex.sizes_in(node) and not ex.free_indices(node)


def is_within(answer: ex.Node, reference: ex.Node, tolerance: float) -> bool:
    """Each entry is measured against its own size, and one that should be 0 against the largest."""
    if answer.shape != reference.shape or not is_numeric(answer):
        return False
    try:
        with precision(_BITS):
            point = Point({}).refined(_BITS)
            ours, theirs = (list(entries(ball(point.value(node)))) for node in (answer, reference))
            # The decimal that was typed, and not the float beside it: 0.999 is within 0.001 of 1.
            share = arb(fmpq(round(tolerance * 10**30), 10**30)) * (1 + arb(2) ** -40)
            largest = max(abs(entry).mid() for entry in theirs)
            return all(
                abs(given - right) <= share * (largest if right.contains(0) else abs(right))
                for given, right in zip(ours, theirs, strict=True)
            )
    except NoValue:
        return False
