"""Rules with rational nodes that give the exact mean of a polynomial."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, product
from math import comb, prod

from flint import fmpq, fmpq_mat

from linreg_sym.evaluation.budget import Budget
from linreg_sym.evaluation.failures import Doubtful, Undefined
from linreg_sym.evaluation.values import arithmetic
from linreg_sym.evaluation.values.arithmetic import (
    UNIT,
    ZERO,
    Dual,
    Value,
    add,
    entries,
    matrix,
    multiply,
    sign_of,
    subtract,
)
from linreg_sym.evaluation.values.elementary import divide, integer_power
from linreg_sym.evaluation.values.matrices import is_symmetric

_NO_COVARIANCE = "a covariance in it is not symmetric and positive semidefinite"


def independent_parts(covariance: Value, budget: Budget) -> list[tuple[Value, Value]]:
    """Columns l and variances d with covariance = Σ d l lᵀ. This is LDLᵀ, which takes no root and so stays exact."""
    if not is_symmetric(covariance):
        raise Undefined(_NO_COVARIANCE)
    size = arithmetic.dimensions(covariance)[0]
    budget.spend(size * (10 + size * size) * arithmetic.width(covariance))
    rest, parts = arithmetic.as_matrix(covariance), []
    for place in range(size):
        column = entries(rest)[place::size]
        variance, side = column[place], sign_of(column[place])
        if side == 0 and type(variance) is not Dual and all(sign_of(scalar) == 0 for scalar in column):
            continue
        if side != 1:
            raise (Undefined if side == -1 else Doubtful)(_NO_COVARIANCE)
        direction = divide(matrix(size, 1, column), variance)
        rest = subtract(rest, multiply(direction, matrix(1, size, column)))
        parts.append((direction, variance))
    return parts


def weights_for(nodes: Sequence[int], moments: Sequence[Value], first_power: int = 0) -> list[Value]:
    """The weights under which the nodes have these moments, which start at `first_power`."""
    count = len(nodes)
    powers = fmpq_mat([[node ** (first_power + row) for node in nodes] for row in range(count)])
    return entries(multiply(powers.inv(), matrix(count, 1, moments)))


def _correction(variance: Value, reach: int) -> list[tuple[int, Value]]:
    """Nodes and weights for E g(z) - g(0), exact up to degree 2 reach + 1."""
    steps = range(1, reach + 1)
    halves = [multiply(fmpq(prod(range(1, 2 * order, 2)), 2), integer_power(variance, order)) for order in steps]
    weights = weights_for([step * step for step in steps], halves, first_power=1)
    outer = [(side * step, weight) for step, weight in zip(steps, weights, strict=True) for side in (1, -1)]
    return [(0, multiply(fmpq(-2), arithmetic.total(*weights))), *outer]


def gaussian_grid(variances: Sequence[Value], degree: int, budget: Budget) -> dict[tuple[int, ...], Value]:
    """Nodes and weights for independent, centred Gaussians, exact up to this total degree.

    The mean is the product over the coordinates of (value at 0 + correction). A correction removes every monomial
    without a square of its coordinate, so only products of at most degree / 2 corrections are left.
    """
    count, most = len(variances), degree // 2
    grid = {(0,) * count: UNIT}
    budget.spend(most**4)
    for chosen in range(1, min(most, count) + 1):
        reach = most - chosen + 1
        budget.spend(comb(count, chosen) * (2 * reach + 1) ** chosen * (2 + chosen + count // 8) + 20 * count)
        corrections = [_correction(variance, reach) for variance in variances]
        for axes in combinations(range(count), chosen):
            for picks in product(*(corrections[axis] for axis in axes)):
                offsets = [0] * count
                for axis, (offset, _) in zip(axes, picks, strict=True):
                    offsets[axis] = offset
                node = tuple(offsets)
                grid[node] = add(grid.get(node, ZERO), arithmetic.product(*(weight for _, weight in picks)))
    return grid


def displaced(centre: Value, parts: Sequence[tuple[Value, Value]], offsets: Sequence[int]) -> Value:
    """A column, moved along the independent parts of a covariance."""
    moves = [multiply(fmpq(offset), part[0]) for part, offset in zip(parts, offsets, strict=True) if offset]
    return arithmetic.total(centre, *moves)
