"""The untyped tree between the grammar and the shapes. It exists even for a formula whose shapes do not conform."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from operator import is_
from typing import NamedTuple

from linreg_sym import expr as ex
from linreg_sym.notation.limits import MAX_READINGS, too_ambiguous


class Syntax(NamedTuple):
    """A piece of a formula as it was written. By `kind`:

    - number, name: `value` is the text; ones; empty; node: a ready formula in `node`
    - sum: terms, of which a subtracted one is a neg; neg; product; quotient; solve: MATLAB's `A \\ b`
    - transpose, inverse, pinv, power; hadamard, kronecker, entry_quotient, entry_power
    - bracket: `value` is the opening sign, and "{" does not show; bars; norm: `value` is the subscript
    - subscript: base and script, with the script's spelling in `value`
    - list: items, with the separators between them in `value`, split by spaces; matrix: rows, each a row; cases
    - function: `value` names it, and the children are its arguments; call: a name, then its arguments
    - repeated (`value` is sum or prod), integral: body, subscript, superscript (and the integral's variable)
    - derivative: body, then the variables; differential; optimum (`value` is argmin, minimum...): body, subscript
    - constrained: an objective, and the list after "subject to"; distribution: what follows a ~
    - run: the terms of a repeated sum as the blocks of a "row" or a "column"
    - either: the ways in which a piece can be read
    - equation; and for NumPy's arithmetic: matmul, array_sum, array_product, array_quotient, column, item

    `joint` tells how a factor follows the one before: by "·" or "*", or "/" if it may belong to a denominator.
    `on_entries` marks the operand of something entrywise.
    """

    kind: str
    children: tuple[Syntax, ...] = ()
    value: str = ""
    start: int = 0
    end: int = 0
    joint: str = ""
    node: ex.Node | None = None
    on_entries: str = ""

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    def is_name(self, *names: str) -> bool:
        return self.kind == "name" and self.value in names

    def walk(self) -> Iterator[Syntax]:
        pending = [self]
        while pending:
            syntax = pending.pop()
            yield syntax
            pending.extend(reversed(syntax.children))

    def transform(self, change: Callable[[Syntax], Syntax]) -> Syntax:
        """The tree with `change` applied to each piece, from the leaves up."""
        changed: dict[int, Syntax] = {}
        for piece in reversed(list(self.walk())):
            if id(piece) not in changed:
                children = tuple([changed[id(child)] for child in piece.children])
                is_kept = all(map(is_, children, piece.children))
                changed[id(piece)] = change(piece if is_kept else piece._replace(children=children))
        return changed[id(self)]

    def unbracketed(self) -> Syntax:
        syntax = self
        while syntax.kind == "bracket" and syntax.value != "<":
            syntax = syntax.children[0]
        return syntax

    def items(self) -> tuple[Syntax, ...]:
        return self.children if self.kind == "list" else () if self.kind == "empty" else (self,)

    def factors(self) -> tuple[Syntax, ...]:
        return self.children if self.kind == "product" else (self,)


EMPTY = Syntax("empty")


def over(kind: str, *children: Syntax, value: str = "") -> Syntax:
    """A piece that spans its children."""
    shown = [child for child in children if child.kind != "empty"] or children
    return Syntax(kind, children, value, min(c.start for c in shown), max(c.end for c in shown))


def either(*readings: Syntax, has_literal: bool = False) -> Syntax:
    """A piece with several readings. They share their parts, so nested ones would double the tree at each level."""
    if len(readings) > 1 and sum(piece.kind == "either" for piece in readings[0].walk()) > MAX_READINGS:
        raise too_ambiguous()
    return over("either", *readings, value="literal" if has_literal else "") if len(readings) > 1 else readings[0]


def product_of(factors: list[Syntax] | tuple[Syntax, ...]) -> Syntax:
    if len(factors) == 1:
        return factors[0]
    return Syntax("product", tuple(factors), "", factors[0].start, factors[-1].end)
