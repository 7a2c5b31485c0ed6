"""What must hold for formulas to exist, as far as it cannot be proved."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from linreg_sym import algebra
from linreg_sym import expr as ex


def _of_inverse(operand: ex.Node) -> Iterator[algebra.Assumption]:
    yield algebra.Assumption("nonzero" if operand.is_scalar else "invertible", operand)


def _of_power(node: ex.Power | ex.EntryPower) -> Iterator[algebra.Assumption]:
    base, exponent = node.args
    entrywise = node.is_scalar or type(node) is ex.EntryPower
    positive = algebra.sign_of(exponent) in (algebra.Sign.POSITIVE, algebra.Sign.NONNEGATIVE, algebra.Sign.ZERO)
    if ex.as_integer(exponent) is not None:
        if ex.is_negative(exponent):
            yield algebra.Assumption("nonzero" if entrywise else "invertible", base)
    elif entrywise:
        yield algebra.Assumption("nonnegative" if positive else "positive", base)
    else:
        yield algebra.Assumption("positive semidefinite" if positive else "positive definite", base)


def _of_density(node: ex.NormalDensity) -> Iterator[algebra.Assumption]:
    covariance = node.args[-1]
    yield algebra.Assumption("positive" if covariance.is_scalar else "positive definite", covariance)


_CONDITIONS: dict[type[ex.Node], Callable[[Any], Any]] = {
    ex.Inverse: lambda node: _of_inverse(node.operand),
    ex.Quotient: lambda node: _of_inverse(node.denominator),
    ex.Power: _of_power,
    ex.EntryPower: _of_power,
    ex.Apply: lambda node: [algebra.Assumption("positive", node.operand)] if node.function == "log" else [],
    ex.NormalDensity: _of_density,
    ex.GammaDensity: lambda node: [algebra.Assumption("positive", argument) for argument in node.args],
}


def conditions_for(*roots: ex.Node) -> tuple[algebra.Assumption, ...]:
    """The unproved conditions, in the order written."""
    parts = dict.fromkeys(node for root in roots for node in ex.walk(root))
    found = [condition for node in parts if type(node) in _CONDITIONS for condition in _CONDITIONS[type(node)](node)]
    return algebra.unproved(*dict.fromkeys(found))
