"""What is assumed of the declared symbols, beyond their shapes and properties."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import sympy

from linreg_sym.expr.build import identity, is_zero
from linreg_sym.expr.leaves import Number, Variable
from linreg_sym.expr.node import Node
from linreg_sym.expr.operations import Norm
from linreg_sym.expr.properties import Property
from linreg_sym.expr.relations import Relation

SizeBounds = tuple[tuple[sympy.Expr, sympy.Expr], ...]
"""Pairs of sizes, of which the first is at least the second."""


class Fact(NamedTuple):
    """An equation or a bound between two sides of one shape. A bound between arrays holds for each entry."""

    left: Node
    relation: Relation
    right: Node

    @property
    def variables(self) -> frozenset[Variable]:
        return self.left.variables | self.right.variables

    def mapped(self, change: Callable[[Node], Node]) -> Fact:
        return Fact(change(self.left), self.relation, change(self.right))


@dataclass(frozen=True)
class Constraints:
    """All that confines the sizes and the values at which a statement is meant."""

    at_least: SizeBounds = ()
    facts: tuple[Fact, ...] = ()


UNCONSTRAINED = Constraints()


def stated_property(fact: Fact) -> tuple[Variable, Property] | None:
    """The symbol and the property, if the fact only spells one out, as UᵀU = I and A ⪰ 0 do."""
    if len(fact.variables) != 1:
        return None
    (variable,), order = fact.variables, fact.relation.order
    if order is not None:
        large, small = (fact.left, fact.right)[:: order.direction]
        if large != variable or not is_zero(small):
            return None
        if order.is_semidefinite and not variable.is_scalar:
            return variable, Property.SPD if order.is_strict else Property.PSD
        return variable, Property.POSITIVE if order.is_strict else Property.NONNEGATIVE
    sides = {fact.left, fact.right}
    spellings = _spellings(variable) if fact.relation is Relation.EQUALS else ()
    return next(((variable, name) for name, *pair in spellings if set(pair) == sides), None)


def _spellings(x: Variable) -> Iterator[tuple[Property, Node, Node]]:
    if x.shape.is_column:
        for length in (x.T * x, Norm(x), Norm(x) ** 2):
            yield Property.ORTHONORMAL_COLUMNS, length, Number(1)
    elif x.shape.is_matrix:
        is_square = x.shape.is_square
        yield Property.ORTHOGONAL if is_square else Property.ORTHONORMAL_COLUMNS, x.T * x, identity(x.shape.cols)
        yield Property.ORTHOGONAL if is_square else Property.ORTHONORMAL_ROWS, x * x.T, identity(x.shape.rows)
        if is_square:
            yield Property.ORTHOGONAL, x.T, x.inv
            yield Property.SYMMETRIC, x.T, x
            yield Property.SKEW, x.T, -x
            yield Property.IDEMPOTENT, x * x, x
            yield Property.IDEMPOTENT, x**2, x
            yield Property.PROJECTION, x.T * x, x
