"""Meeting facts that are not affine, such as ‖x‖ = 2, XᵀX = N I and ‖A‖₂ < 1, by stretching a symbol.

These are proposals, which the caller checks. A root is a ball, so it encloses a true solution.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from flint import arb, fmpq

from linreg_sym import expr as ex
from linreg_sym.evaluation.facts.conditions import Condition
from linreg_sym.evaluation.facts.linear import Values
from linreg_sym.evaluation.failures import NoValue
from linreg_sym.evaluation.interpreter import Scope
from linreg_sym.evaluation.values import elementary, matrices
from linreg_sym.evaluation.values.arithmetic import (
    UNIT,
    Value,
    ball,
    diagonal_matrix,
    dimensions,
    entries,
    matrix,
    multiply,
    product,
    rational_near,
    sign_of,
    transpose,
)
from linreg_sym.evaluation.values.quadrature import independent_parts

_LADDER = [fmpq(2) ** (side * exponent) for exponent in (1, 2, 4, 8, 16, 32) for side in (-1, 1)]


def _scaled(variables: Sequence[ex.Variable], factor: Value, scope: Scope) -> Values:
    return {variable: multiply(factor, scope.value(variable)) for variable in variables}


def _ratios(condition: Condition, scope: Scope) -> list[Value]:
    """Of the right side to the left, entry by entry, where the left is not 0."""
    left, right = (condition.entries(side, scope) for side in condition.sides)
    return [theirs / ours for ours, theirs in zip(left, right, strict=True) if sign_of(ours)]


def _balancing(condition: Condition, variables: Sequence[ex.Variable], scope: Scope) -> list[Value]:
    """For each entry the factor that makes the sides equal, if both are homogeneous in the variables."""
    with suppress(NoValue):
        ratios, doubled = (_ratios(condition, at) for at in (scope, scope.bind(_scaled(variables, fmpq(2), scope))))
        if not ratios or not doubled or not sign_of(doubled[0]) or sign_of(ratios[0]) != sign_of(doubled[0]):
            return []
        twice_degree = (2 * ball(ratios[0] / doubled[0]).log() / arb(2).log()).unique_fmpz()
        if twice_degree:
            return [(sign_of(r) or 0) * elementary.power(abs(r), fmpq(2, twice_degree)) for r in ratios]
    return []


def onto_equation(
    condition: Condition, variables: Sequence[ex.Variable], scope: Scope, *, may_mix: bool
) -> Iterator[Values]:
    """Multiples of the variables; of a single matrix also multiples of each column or row, and mixtures of them."""
    factors = _balancing(condition, variables, scope)
    if factors:
        yield _scaled(variables, factors[0], scope)
    variable = variables[0]
    if variables[1:] or variable.is_scalar or not may_mix:
        return
    value = scope.value(variable)
    rows, cols = dimensions(value)
    mixtures = [diagonal_matrix(factors)] if factors[1:] else []
    with suppress(NoValue):
        mixtures += [_whitening(condition, variable, scope)] if condition.gap.shape.is_square else []
    for mixture in mixtures:
        if mixture.nrows() == cols:
            yield {variable: scope.multiply(value, mixture)}
        if mixture.nrows() == rows:
            yield {variable: scope.multiply(transpose(mixture), value)}


def _whitening(condition: Condition, variable: ex.Variable, scope: Scope) -> Value:
    """The T with Tᵀ G T = R, where G is the side that holds the variable and R is the other."""
    sides = sorted(condition.sides, key=lambda side: variable not in side.variables)
    values = [condition.values(side, scope)[0] for side in sides]
    for value in values:
        matrices.require_positive_definite(value, "a side of a fact is not positive definite")
    ours, theirs = (independent_parts(value, scope.run.budget) for value in values)
    upper = [matrix(len(ours), len(ours), [x for part in parts for x in entries(part[0])]) for parts in (ours, theirs)]
    roots = [elementary.sqrt(wanted / held) for (_, held), (_, wanted) in zip(ours, theirs, strict=True)]
    return product(matrices.inverse(upper[0]), diagonal_matrix(roots), upper[1])


def into_bound(condition: Condition, variables: Sequence[ex.Variable], slack: Value, scope: Scope) -> Iterator[Values]:
    """Multiples of the variables: first on either side of the edge, the nearer the smaller the slack."""
    edges = sorted(filter(None, (rational_near(ball(t), 24) for t in _balancing(condition, variables, scope))), key=abs)
    near = [edges[0] / (1 + slack), edges[-1] * (1 + slack)] if edges else []
    for factor in (*near, -UNIT, *_LADDER, *(-far for far in _LADDER[2:8])):
        yield _scaled(variables, factor, scope)
