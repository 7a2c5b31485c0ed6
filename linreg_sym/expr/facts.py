"""What is assumed of the declared symbols, beyond their shapes and properties."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import sympy

from linreg_sym.expr.leaves import Variable
from linreg_sym.expr.node import Node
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
