"""Whether the decimals in a step may be rounded, and so account for its failing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

from linreg_sym import expr as ex
from linreg_sym.evaluation import NoValue, Point, Value, ball, entries, sample_points

_DECIMAL = re.compile(r"(?<![0-9])[0-9]{0,30}\.([0-9]{1,30})")


def has_decimals(text: str) -> bool:
    return _DECIMAL.search(text) is not None


def may_be_rounded(sides: Sequence[ex.Node], text: str) -> bool:
    """Whether the sides are no further apart than a unit in the last place of each decimal moves them."""
    units = {ex.Number(Fraction(match[0])): Fraction(1, 10 ** len(match[1])) for match in _DECIMAL.finditer(text)}
    if "%" in text:
        units |= {ex.Number(number.value / 100): unit / 100 for number, unit in units.items()}
    units |= {ex.Number(-number.value): unit for number, unit in units.items()}
    before, after = ({number for number in units if number in ex.walk(side)} for side in sides)
    if type(sides[0]) is ex.Equation or sides[0].shape != sides[1].shape:
        return before != after
    gap = ex.Sum(sides[0], ex.Product(ex.Number(-1), sides[1]))
    shifts = [ex.substitute(gap, {n: ex.Number(n.value + units[n])}) - gap for n in before | after]
    try:
        for point in (point for point in sample_points(sides) if point.is_generic):
            if any(size > sum(slack) for size, *slack in zip(*_sizes(point, gap, *shifts), strict=True)):
                return False
    except (NoValue, ex.LimitExceeded):
        return before != after
    return bool(shifts)


def _sizes(point: Point, *nodes: ex.Node) -> Iterator[list[Value]]:
    return ([abs(entry) for entry in entries(ball(point.value(node)))] for node in nodes)
