"""Distributions on a few points, for noise of which only the mean and the covariance are known.

Along each of some lines through the mean there is one point on either side. Their distances are drawn, so the third
and fourth moments are free, and the entries are uncorrelated without being independent.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from math import comb
from random import Random

from flint import fmpq

from linreg_sym.evaluation.budget import Budget
from linreg_sym.evaluation.values import arithmetic
from linreg_sym.evaluation.values.arithmetic import UNIT, Value, magnitude, multiply, negate, primal, subtract, total
from linreg_sym.evaluation.values.elementary import divide
from linreg_sym.evaluation.values.quadrature import independent_parts

Atoms = list[tuple[Value, Value]]
"""Displacements from the mean, each with its probability. What is left of 1 lies on the mean itself."""
_OBLIQUE_LINES = 2


def atoms_for(covariance: Value, random: Random, budget: Budget, *, is_simple: bool) -> Atoms:
    """A centred distribution with this covariance. A simple one has as few points, and as round, as it can."""
    lines = independent_parts(covariance, budget)
    if lines and not is_simple:
        oblique = [_oblique(lines, random) for _ in range(_OBLIQUE_LINES)]
        outer = [arithmetic.product(variance, line, arithmetic.transpose(line)) for line, variance in oblique]
        mixed = subtract(arithmetic.as_matrix(covariance), total(*outer))
        lines = [*oblique, *independent_parts(mixed, budget)]
    return [atom for line, variance in lines for atom in _on_line(line, variance, len(lines), random, is_simple)]


def _fraction(random: Random) -> fmpq:
    return fmpq(1 + int(random.random() * 255), 256)


def _root_above(value: Value) -> fmpq:
    """The least power of two whose square is surely at least the positive value."""
    root = fmpq(2) ** ((magnitude(primal(value)) or 0) // 2 - 1)
    while not root * root >= primal(value):
        root *= 2
    return root


def _oblique(lines: Sequence[tuple[Value, Value]], random: Random) -> tuple[Value, Value]:
    """A mixture of the lines, with so little variance that the rest of the covariance keeps its rank."""
    parts = [multiply(_root_above(variance) * (2 * _fraction(random) - 1 or UNIT), line) for line, variance in lines]
    return total(*parts), fmpq(1, 8 * _OBLIQUE_LINES * len(lines))


def _on_line(line: Value, variance: Value, count: int, random: Random, is_simple: bool) -> Atoms:
    """Points at a and -b with the mean 0 and this variance, which take at most their share of the probability."""
    unit = _root_above(multiply(fmpq(count), variance))
    a, b = (unit * (1 + (int(2 * random.random()) if is_simple else 2 * _fraction(random))) for _ in range(2))
    return [(multiply(a, line), divide(variance, a * (a + b))), (multiply(-b, line), divide(variance, b * (a + b)))]


def independent_draws(blocks: Sequence[Atoms], most: int, budget: Budget) -> Iterator[tuple[dict[int, Value], Value]]:
    """Displacements of some of the blocks, with weights that give the mean of a polynomial of degree 2 most + 1.

    A block's distribution is its mean plus a correction, which vanishes on whatever is affine in that block.
    """
    corrections = [[*atoms, (None, negate(total(fmpq(0), *(weight for _, weight in atoms))))] for atoms in blocks]
    for count in range(min(most, len(blocks)) + 1):
        budget.spend(comb(len(blocks), count) * max(map(len, corrections), default=1) ** count * (2 + count))
    weights: dict[tuple[tuple[int, int], ...], Value] = {}
    for count in range(min(most, len(blocks)) + 1):
        for chosen in combinations(range(len(blocks)), count):
            for picks in product(*(range(len(corrections[block])) for block in chosen)):
                pairs = list(zip(chosen, picks, strict=True))
                key = tuple((block, pick) for block, pick in pairs if pick < len(blocks[block]))
                weight = arithmetic.product(UNIT, *(corrections[block][pick][1] for block, pick in pairs))
                weights[key] = arithmetic.add(weights.get(key, fmpq(0)), weight)
    for key, weight in weights.items():
        if type(weight) is not fmpq or weight:
            yield {block: blocks[block][pick][0] for block, pick in key}, weight
