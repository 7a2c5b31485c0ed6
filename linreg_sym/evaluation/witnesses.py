"""Small points that show what a comparison found, for a reader to redo by hand."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product

from flint import fmpq

from linreg_sym import expr as ex
from linreg_sym.evaluation.agreement import read, same
from linreg_sym.evaluation.budget import WORK_LIMIT, Budget
from linreg_sym.evaluation.comparison import Comparison
from linreg_sym.evaluation.dependence import variables_of
from linreg_sym.evaluation.export import as_text
from linreg_sym.evaluation.failures import NoValue, Undefined
from linreg_sym.evaluation.interpreter import Size, size_value
from linreg_sym.evaluation.points import Point
from linreg_sym.evaluation.sampling.branches import may_be_rounded
from linreg_sym.evaluation.sampling.schedule import Sampler
from linreg_sym.evaluation.sampling.sizing import Sizing, satisfying, symbols_in
from linreg_sym.evaluation.values.arithmetic import EXACT, Value, dimensions, entries, matrix, multiply

_TRIES = 24
_COMPARED = 6


class _Search:
    def __init__(
        self, answer: ex.Node, reference: ex.Node, comparison: Comparison, constraints: ex.Constraints
    ) -> None:
        self.sides, self.absent = (answer, reference), comparison.outcome == "absent"
        self.sampler = Sampler((reference, answer), constraints, Budget(WORK_LIMIT // 5))
        self.variables = variables_of(reference, answer)

    def shows(self, point: Point) -> bool:
        if not point.meets_facts():
            return False
        reading = read(point, *self.sides)
        if self.absent:
            return isinstance(reading.failure, Undefined) and reading.side is not self.sides[1]
        return reading.agree is False

    def length(self, point: Point) -> tuple[bool, int]:
        """Smaller is better: values that visibly differ, then little to write and few zeros to suspect."""
        results = [point.value(side) for side in self.sides[self.absent :]]
        inputs = [point.value(variable) for variable in self.variables]
        texts = [as_text(value) for value in results + inputs]
        vanishing = sum(bool(same(value, multiply(fmpq(0), value))) for value in results + inputs)
        alike = not self.absent and texts[0] == texts[1]
        return alike, sum(len(cell) for text in texts for row in text for cell in row) + 6 * vanishing

    def sizings(self, found: Point) -> Iterator[Sizing]:
        constraints = symbols_in(list(found.sizes), self.sampler.at_least)[1]
        choices = product((2, 3), repeat=len(found.sizes)) if len(found.sizes) <= 4 else ()
        for small in sorted(choices, key=lambda sizes: (sum(sizes), sizes[::-1]))[:5]:
            sizes = satisfying(dict(zip(found.sizes, small, strict=True)), constraints)
            taken = [size_value(size, sizes) for size in self.sampler.survey.dimensions] if sizes is not None else []
            # An answer that does not exist is at fault only at distinct sizes.
            if sizes is not None and (not self.absent or len(set(taken)) == len(taken)):
                yield Sizing(sizes, False)
        yield Sizing(found.sizes, found.distinct)

    def in_small_integers(self, found: Point) -> Point | None:
        for style in ("small", "whole"):
            for sizing in self.sizings(found):
                points = self.sampler.in_styles([style] * _TRIES, [sizing], 0)
                hits = list(islice(filter(self.shows, points), _COMPARED))
                if hits:
                    return min(hits, key=self.length)
        return None

    def by_rounding(self, found: Point) -> Point:
        """Shorten one variable after another, for as long as the point still shows the same."""
        best = found.copy(budget=self.sampler.budget)
        with suppress(ex.LimitExceeded):
            for variable in self.variables:
                if may_be_rounded(variable):
                    options = (best.changed({variable: v}) for v in _roundings(best.value(variable), variable))
                    best = next(filter(self.shows, options), best)
        return best


def _roundings(value: Value, variable: ex.Variable) -> Iterator[Value]:
    if type(value) not in EXACT:
        return
    scalars = entries(value)
    for digits in (0, 1, 2, 3, 4, 6, 9, 12, 20):
        rounded = [fmpq((scalar * 10**digits).round(), 10**digits) for scalar in scalars]
        if ex.Property.POSITIVE not in variable.properties or all(scalar > 0 for scalar in rounded):
            yield matrix(*dimensions(value), rounded)


def small_witness(
    answer: ex.Node, reference: ex.Node, comparison: Comparison, constraints: ex.Constraints = ex.UNCONSTRAINED
) -> Point | None:
    """A point that shows the difference, in small integers if one is found. None if the comparison has no point."""
    found = comparison.point
    if found is None or comparison.status != "different":
        return None
    search = _Search(answer, reference, comparison, constraints)
    try:
        witness = search.in_small_integers(found) or search.by_rounding(found)
    except (ex.LimitExceeded, NoValue):
        witness = found
    # The caller will evaluate both sides once more.
    witness.run.budget = Budget()
    return witness.copy()


def sizes_that_must_exceed_one(
    answer: ex.Node, reference: ex.Node, found: Point, constraints: ex.Constraints = ex.UNCONSTRAINED
) -> list[Size]:
    """Comparisons use sizes from 2 up. These are the symbols at whose value 1 two equal formulas part."""
    sampler = Sampler((reference, answer), constraints, Budget(WORK_LIMIT // 10))
    bounds = symbols_in(list(found.sizes), sampler.at_least)[1]

    def part_at(sizes: dict[Size, int]) -> bool:
        points = sampler.in_styles(["generic"] * 2, [Sizing(sizes, False)], 0)
        allowed = satisfying(sizes, bounds) == sizes
        return allowed and any(read(point, answer, reference).agree is False for point in points)

    try:
        alone = [symbol for symbol in found.sizes if part_at({**found.sizes, symbol: 1})]
        return alone or (list(found.sizes) if part_at(dict.fromkeys(found.sizes, 1)) else [])
    except ex.LimitExceeded:
        return []
