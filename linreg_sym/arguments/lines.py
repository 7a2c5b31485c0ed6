"""A value or an equation as it was read, and how bare 0s and Is take their size from their neighbours."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from linreg_sym import expr as ex
from linreg_sym.notation import Ambiguous, AmbiguousSize, Syntax, over

Outcome = ex.Node | ex.NotationError


@dataclass(frozen=True)
class Line:
    """`node` is None unless the text has exactly one reading, and `error` then says why."""

    source: str = field(repr=False)
    span: tuple[int, int]
    node: ex.Node | None = field(default=None, repr=False)
    error: ex.NotationError | None = field(default=None, repr=False)
    syntax: Syntax | None = field(default=None, repr=False, compare=False)

    @classmethod
    def ready(cls, node: ex.Node) -> Line:
        """A line that nobody typed."""
        return cls("", (0, 0), node)

    @property
    def text(self) -> str:
        return self.source[self.span[0] : self.span[1]]

    @property
    def number(self) -> int:
        """The line of the source on which it starts, counted from 1."""
        return self.source.count("\n", 0, self.span[0]) + 1

    @property
    def readings(self) -> tuple[ex.Node, ...]:
        if self.node is not None:
            return (self.node,)
        return self.error.readings if isinstance(self.error, Ambiguous | AmbiguousSize) else ()

    @property
    def outcome(self) -> Outcome | None:
        return self.node or self.error

    @property
    def is_zero(self) -> bool:
        return self.node is not None and ex.is_zero(self.node)


def takes_any_size(outcome: Outcome | None) -> bool:
    """As 0, λI and tr(I) do, which have no array in them that would tell a size."""
    if not isinstance(outcome, ex.Node):
        return isinstance(outcome, AmbiguousSize)
    if outcome.is_scalar:
        return ex.is_zero(outcome)
    return all(variable.is_scalar for variable in outcome.variables)


def neighbours_shapes(outcomes: Sequence[Outcome | None]) -> list[ex.Shape | None]:
    """For each side that takes any size, the shape of the nearest one before it that does not, or else after it."""
    firm = [o.shape if isinstance(o, ex.Node) and not takes_any_size(o) else None for o in outcomes]
    nearest, shapes = next(filter(None, firm), None), []
    for outcome, shape in zip(outcomes, firm, strict=True):
        nearest = shape or nearest
        shapes.append(nearest if takes_any_size(outcome) else None)
    return shapes


def with_sized_zero(left: ex.Node, right: ex.Node) -> tuple[ex.Node, ex.Node]:
    """A 0 takes the shape of the other side."""
    left = ex.zero(right.shape) if ex.is_zero(left) and not ex.is_zero(right) else left
    return left, ex.zero(left.shape) if ex.is_zero(right) else right


def equation_between(left: ex.Node, right: ex.Node) -> ex.Node | None:
    left, right = with_sized_zero(left, right)
    return ex.Equation(left, right) if left.shape == right.shape else None


def equation_of(left: Line, right: Line) -> Line:
    syntax = over("equation", left.syntax, right.syntax) if left.syntax and right.syntax else None
    whole = Line(right.source, (min(left.span[0], right.span[0]), max(left.span[1], right.span[1])), syntax=syntax)
    if not left.readings or not right.readings:
        return replace(whole, error=right.error if left.readings else left.error or right.error)
    nodes = [node for pair in product(left.readings, right.readings) if (node := equation_between(*pair))]
    if len(nodes) > 1:
        return replace(whole, error=Ambiguous(str(left.error or right.error), whole.span, nodes))
    if nodes:
        return replace(whole, node=nodes[0])
    shapes = (line.readings[0].shape.describe() for line in (left, right))
    return replace(
        whole, error=ex.ShapeError("The left side {}, but the right side {}.".format(*shapes), span=whole.span)
    )


def mapped(line: Line, change: Callable[[ex.Node], ex.Node]) -> Line:
    """The line with each of its readings changed."""
    if isinstance(line.error, Ambiguous):
        return replace(line, error=Ambiguous(str(line.error), line.error.span, [*map(change, line.readings)]))
    return replace(line, node=line.node and change(line.node))
