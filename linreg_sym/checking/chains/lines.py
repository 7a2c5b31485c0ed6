"""Reading the sides of a chain, each with the help of its neighbours."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import sympy

from linreg_sym import expr as ex
from linreg_sym.checking.chains.names import (
    arguments_of,
    name_of,
    names_in,
    parsed,
    syntax_of,
    with_constants,
    without_marks,
)
from linreg_sym.checking.reasoning import judge_step
from linreg_sym.checking.verdict import Verdict
from linreg_sym.evaluation import WORK_LIMIT, Budget
from linreg_sym.notation import AmbiguousSize, Side, Symbols, Syntax, elaborate

CHAIN_WORK = 3 * WORK_LIMIT
_MOST_SIZES_TRIED = 4
Wrt = tuple[ex.Node, ...] | None


@dataclass(frozen=True)
class Line:
    """A value or an equation of a chain. `node` is None if it could not be read, and `error` then says why."""

    source: str = field(repr=False)
    span: tuple[int, int]
    node: ex.Node | None = field(default=None, repr=False)
    error: ex.NotationError | None = field(default=None, repr=False)

    @property
    def text(self) -> str:
        return self.source[self.span[0] : self.span[1]]

    @property
    def number(self) -> int:
        """The line of the source on which it starts, counted from 1."""
        return self.source.count("\n", 0, self.span[0]) + 1


def equation_of(left: Line, right: Line) -> Line:
    whole = Line(left.source, (left.span[0], right.span[1]))
    if left.node is None or right.node is None:
        return replace(whole, error=left.error or right.error)
    sides = [left.node, right.node]
    sides = [ex.zero(other.shape) if ex.is_zero(s) else s for s, other in zip(sides, sides[::-1], strict=True)]
    if sides[0].shape != sides[1].shape and not all(map(ex.is_zero, sides)):
        shapes = f"The left side {sides[0].shape.describe()}, but the right side {sides[1].shape.describe()}."
        return replace(whole, error=ex.ShapeError(shapes, span=whole.span))
    return replace(whole, node=ex.Equation(sides[0], sides[1] if sides[0].shape == sides[1].shape else sides[0]))


def needs_wrt(relation: str, *nodes: ex.Node | None) -> bool:
    has_constant = any(node is not None and ex.contains(node, ex.AnyConstant) for node in nodes)
    return has_constant or relation in ("propto", "+ const", "iff", "implies")


class Reader:
    """The symbols of one chain, which grow as it names things, and the work that it has left."""

    def __init__(self, symbols: Symbols, wrt: Wrt, is_inferred: bool) -> None:
        self.symbols, self.wrt, self.is_inferred = symbols, wrt, is_inferred
        self._left: float = CHAIN_WORK
        self._verdicts: dict[tuple[ex.Node, ex.Node, str, Wrt], Verdict] = {}

    def judge(self, before: ex.Node, after: ex.Node, relation: str = "=", wrt: Wrt = None) -> Verdict:
        key = (before, after, relation, wrt if needs_wrt(relation, before, after) else None)
        if key not in self._verdicts:
            if self._left < WORK_LIMIT:
                limit = f"The chain needs more than the limit on its work, {CHAIN_WORK:,} operations."
                return Verdict("undecided", limit)
            budget = Budget()
            self._verdicts[key] = judge_step(before, after, self.symbols, relation, key[3], budget=budget)
            self._left -= budget.units - budget.left
        return self._verdicts[key]

    def is_identity(self, left: Line, right: Line) -> bool:
        return left.node is not None and right.node is not None and bool(self.judge(left.node, right.node))

    def line(
        self, side: Side, shape: ex.Shape | None = None, size: sympy.Expr | None = None, solved: bool = False
    ) -> Line:
        """In an equation that is being `solved`, ŵ is w."""
        line = Line(side.source, side.span)
        variable = self.wrt[0] if self.wrt and len(self.wrt) == 1 else None
        try:
            syntax = with_constants(parsed(side, self.symbols), self.symbols)
            syntax = without_marks(syntax, self.symbols) if solved else syntax
            return replace(line, node=elaborate(syntax, self.symbols, shape, size, variable))
        except ex.NotationError as error:
            if isinstance(error, ex.ShapeError) and any(ex.contains(n, ex.AnyConstant) for n in error.operands):
                return replace(line, error=ex.Unreadable("A constant can be read only beside scalars.", error.span))
            return replace(line, error=error)

    def lines(self, sides: Sequence[Side], solved: bool = False, earlier: Line | None = None) -> list[Line]:
        """A bare I, 0 or 1 takes the shape of the nearest side before it that has one, or else after it."""
        lines = [self.line(side, solved=solved) for side in sides]
        firm = [None if _is_unsized(line, side) else line.node for line, side in zip(lines, sides, strict=True)]
        for place, side in enumerate(sides):
            neighbours = [*reversed(firm[:place]), earlier.node if earlier else None, *firm[place + 1 :]]
            model = next((node for node in neighbours if node is not None), None)
            if model is not None and _is_unsized(lines[place], side):
                lines[place] = self.line(side, model.shape, solved=solved)
                if isinstance(lines[place].error, AmbiguousSize):
                    lines[place] = self._in_fitting_size(side, model, solved) or lines[place]
        return lines

    def _in_fitting_size(self, side: Side, model: ex.Node, solved: bool) -> Line | None:
        """No shape tells the size in tr(I), so it is the one that makes the step right, if any does."""
        for size in ex.sizes_in(model)[:_MOST_SIZES_TRIED]:
            line = self.line(side, model.shape, size, solved)
            if line.node is not None and self.judge(model, line.node):
                return line
        return None

    def label(self, side: Side, solved: bool = False) -> Syntax | None:
        """The side, if it is made of names that mean nothing yet."""
        syntax = syntax_of(side, self.symbols)
        if syntax is None:
            return Syntax("name", value=side.text) if side.text.isidentifier() else None
        if not isinstance(self.line(side, solved=solved).error, ex.UnknownName | ex.Unreadable) or syntax.is_name(
            "I", "Id"
        ):
            return None
        names = names_in(syntax)
        is_new = all(name.kind == "call" or name_of(name) not in self.symbols.names for name in names)
        return (
            syntax
            if names and is_new and not any(part.is_name("I") for name in names for part in name.walk())
            else None
        )

    def define(self, label: Syntax, line: Line) -> bool:
        """Let later lines use a plain name for the line's value."""
        name = name_of(label)
        if name is None or line.node is None or ex.contains(line.node, ex.AnyConstant):
            return False
        with suppress(ex.NotationError):
            arguments = [elaborate(argument, self.symbols) for argument in arguments_of(label)]
            if "|" not in label.value and not ex.free_indices(line.node):
                parameters = tuple(arguments) if all(type(part) is ex.Variable for part in arguments) else ()
                self.symbols = self.symbols.define(name, line.node, parameters)
        return True


def _is_unsized(line: Line, side: Side) -> bool:
    if line.node is None:
        return isinstance(line.error, AmbiguousSize)
    return not line.node.variables and any(token.type == "ONES" or token.value in ("I", "0") for token in side.tokens)
