"""Solving facts that are affine in some symbols for those symbols, exactly."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random

from flint import arb_mat, fmpq, fmpq_mat

from linreg_sym import expr as ex
from linreg_sym.evaluation.facts.conditions import Condition
from linreg_sym.evaluation.interpreter import Scope
from linreg_sym.evaluation.rules.algebraic import shaped
from linreg_sym.evaluation.values.arithmetic import (
    UNIT,
    ZERO,
    Dual,
    Value,
    ball,
    dimensions,
    entries,
    level_of,
    matrix,
    rational_near,
)

Values = dict[ex.Node, Value]
Direction = dict[int, int]
"""The entries that one coordinate moves, counted along the rows, each with its sign."""
_P = ex.Property
SUBSPACES = frozenset((_P.SYMMETRIC, _P.SKEW, _P.DIAGONAL, _P.UPPER, _P.LOWER, _P.FUNCTION_OF))
"""The properties that `_directions` keeps."""
_FREE_BITS = 16
_SWEEPS = 6


def _directions(properties: frozenset[str], rows: int, cols: int) -> Iterator[Direction]:
    """A basis of the subspace that the properties leave."""
    mirror = -1 if ex.Property.SKEW in properties else int(ex.Property.SYMMETRIC in properties)
    for i in range(rows):
        for j in range(cols):
            if i == j:
                is_free = mirror != -1
            elif i < j:
                is_free = properties.isdisjoint((ex.Property.DIAGONAL, ex.Property.LOWER))
            else:
                is_free = not mirror and ex.Property.UPPER not in properties
            if is_free:
                yield {i * cols + j: 1, j * cols + i: mirror} if mirror and i != j else {i * cols + j: 1}


class AffineSystem:
    """The gaps of some facts, entry by entry, as affine functions of the coordinates of the unknowns."""

    def __init__(
        self, conditions: Sequence[Condition], unknowns: dict[ex.Variable, frozenset[str]], scope: Scope
    ) -> None:
        self.scope, self.unknowns = scope, unknowns
        # Moving only the pivots, as the first row for Xᵀ1 = 0, keeps a low rank and small integers.
        self._may_spread = scope.run.is_open and not any(map(ex.declared_rank, unknowns.values()))
        self.starts = {variable: entries(scope.value(variable)) for variable in unknowns}
        self.axes = [
            (variable, direction)
            for variable, properties in unknowns.items()
            for direction in _directions(properties, *dimensions(scope.value(variable)))
        ]
        moving = scope.bind({variable: self._moving(variable) for variable in unknowns}, level=1)
        self.gaps: list[Value] = []
        self.slopes: list[Sequence[Value]] = []
        for condition in conditions:
            for gap in condition.entries(condition.gap, moving):
                scope.run.budget.spend(len(self.axes) / 4)
                self.gaps.append(gap.value if level_of(gap) else gap)
                self.slopes.append(gap.tangents if level_of(gap) else [ZERO] * len(self.axes))

    def _moving(self, variable: ex.Variable) -> Value:
        start = self.scope.value(variable)
        rows, cols = dimensions(start)
        self.scope.run.budget.spend(len(self.axes) * (1 + rows * cols / 20))
        tangents = [fmpq_mat(rows, cols) for _ in self.axes]
        for tangent, (owner, direction) in zip(tangents, self.axes, strict=True):
            for place, sign in direction.items() if owner is variable else ():
                tangent[divmod(place, cols)] = sign
        return Dual(1, start, tuple(shaped(variable, tangent) for tangent in tangents))

    def _moved(self, steps: Sequence[Value]) -> Values:
        cells = {variable: list(start) for variable, start in self.starts.items()}
        for (variable, direction), step in zip(self.axes, steps, strict=True):
            for place, sign in direction.items():
                cells[variable][place] += sign * step
        return {v: shaped(v, matrix(*dimensions(self.scope.value(v)), scalars)) for v, scalars in cells.items()}

    def solved(self, targets: Sequence[Value | None]) -> Values | None:
        """The unknowns, moved so that each gap that has a target meets it. The caller must check the result."""
        rows = [
            (*slopes, target - gap)
            for slopes, gap, target in zip(self.slopes, self.gaps, targets, strict=True)
            if target is not None
        ]
        count = len(self.axes)
        self.scope.run.budget.spend(len(rows) * count * (0.3 + min(len(rows), count) / 50))
        try:
            pivots, reduced = _reduced(matrix(len(rows), count + 1, [cell for row in rows for cell in row]))
            if not pivots or count in pivots:
                return None
            steps = self._shortest(reduced) if self._may_spread and len(pivots) < count else [ZERO] * count
        except ZeroDivisionError:
            return None
        for pivot in pivots:
            steps[pivot] = ZERO
        forced = entries(reduced * matrix(count + 1, 1, [*(-step for step in steps), UNIT]))
        for pivot, step in zip(pivots, forced, strict=True):
            steps[pivot] = step
        return self._moved(steps)

    def _shortest(self, reduced: Value) -> list[Value]:
        """About the least move, so that values keep their scale. A positive entry moves in proportion to itself."""
        rows, count = ball(reduced).tolist(), len(self.axes)
        weights = [
            abs(self.starts[variable][min(direction)]) if self.unknowns[variable] & _SIGNED else UNIT
            for variable, direction in self.axes
        ]
        weighted = arb_mat([[row[axis] * weights[axis] for row in rows] for axis in range(count)])
        gram = arb_mat([row[:-1] for row in rows]) * weighted
        steps = weighted * gram.solve(arb_mat([row[-1:] for row in rows]))
        return [rational_near(step, _FREE_BITS) or ZERO for step in steps.entries()]

    def relabelled(self, labels: Sequence[fmpq], random: Random) -> Values:
        """The one unknown, with one label after another changed for as long as that brings the gaps nearer to 0."""
        (start,) = self.starts.values()
        gaps, steps = self.gaps, [ZERO] * len(self.axes)
        for _ in range(_SWEEPS):
            self.scope.run.budget.spend(len(self.axes) * len(gaps) * len(labels))
            for axis in sorted(range(len(steps)), key=lambda _: random.random()):
                now = start[min(self.axes[axis][1])] + steps[axis]
                options = {
                    label - now: [gap + (label - now) * row[axis] for gap, row in zip(gaps, self.slopes, strict=True)]
                    for label in (now, *labels)
                }
                step, gaps = min(options.items(), key=lambda option: sum(gap * gap for gap in option[1]))
                steps[axis] += step
                if all(gap == 0 for gap in gaps):
                    return self._moved(steps)
        return self._moved(steps)


_SIGNED = frozenset((ex.Property.POSITIVE, ex.Property.NONNEGATIVE))


def _pivots(reduced: fmpq_mat, rank: int) -> list[int]:
    return [next(place for place, cell in enumerate(row) if cell) for row in reduced.tolist()[:rank]]


def _reduced(system: Value) -> tuple[list[int], Value]:
    """The pivots and the nonzero rows of the reduced echelon form. Of balls, nearby rationals choose the pivots."""
    if type(system) is fmpq_mat:
        reduced, rank = system.rref()
        return _pivots(reduced, rank), fmpq_mat(rank, system.ncols(), reduced.entries()[: rank * system.ncols()])
    rows = system.tolist()
    near = fmpq_mat([[rational_near(cell, 40) or ZERO for cell in row[:-1]] for row in rows])
    pivots, kept = _pivots(*near.rref()), [rows[place] for place in _pivots(*near.transpose().rref())]
    return pivots, arb_mat([[row[pivot] for pivot in pivots] for row in kept]).solve(arb_mat(kept)) if pivots else None
