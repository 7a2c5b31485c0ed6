"""The concrete sizes that a plan is made for, and what they make too large to form."""

from __future__ import annotations

from collections.abc import Mapping
from math import prod

import sympy

from linreg_sym import expr as ex

# Arrays with fewer entries than this are never worth avoiding.
HARMLESS = 10_000


class PlanContext:
    """The sizes that a plan is for, and the names of the rewrites that it has used."""

    def __init__(self, root: ex.Node, sizes: Mapping[sympy.Symbol, int]) -> None:
        self.sizes, self.variables = dict(sizes), root.variables
        self.used: dict[str, str] = {}
        self.sums: dict[frozenset[tuple[ex.Node, int]], ex.Node] = {}
        self.aliases: dict[ex.Node, ex.Node] = {}
        self._values: dict[sympy.Expr, int] = {}
        self.largest = max([self.entries(root.shape), *map(self._stored, root.variables)])

    def note(self, name: str, law: str) -> None:
        self.used.setdefault(name, law)

    def value(self, size: sympy.Expr) -> int:
        if size not in self._values:
            self._values[size] = int(size.xreplace(self.sizes))
        return self._values[size]

    def resize(self, size: sympy.Symbol, value: int) -> int:
        self.sizes[size] = value
        self._values.clear()
        return value

    def entries(self, shape: tuple[sympy.Expr, ...]) -> int:
        return prod(map(self.value, shape))

    def is_bloated(self, node: ex.Node, shape: ex.Shape | None = None) -> bool:
        """Whether the node's value, or an array of this shape, is much larger than the data it is made from."""
        shape = shape or node.shape
        stored = max(map(self._stored, node.variables), default=0)
        return shape.is_matrix and self.entries(shape) > max(HARMLESS, 4 * stored)

    def affords(self, shape: ex.Shape) -> bool:
        """Whether a temporary of this shape is small beside the largest of the inputs and the result."""
        return not shape.is_matrix or self.entries(shape) <= max(100 * HARMLESS, 4 * self.largest)

    def _stored(self, variable: ex.Variable) -> int:
        return self.entries(variable.shape[:1] if ex.Property.DIAGONAL in variable.properties else variable.shape)
