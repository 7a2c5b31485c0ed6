"""Nodes that only the planner makes, and the concrete sizes that it plans for."""

from __future__ import annotations

from collections.abc import Mapping
from math import prod
from typing import Self

import sympy

from linreg_sym import expr as ex
from linreg_sym.numeric.codegen.code import Code

# Arrays with fewer entries than this are never worth avoiding.
HARMLESS = 10_000


class Centring(ex.Node):
    """I - 11ᵀ/N, which subtracts the mean."""

    __slots__ = ()

    def __new__(cls, size: sympy.Expr) -> Self:
        return cls._make(ex.Shape(size, size), params=(size,))


class Positions(ex.Node):
    """The column of `count` consecutive integers from `first`."""

    __slots__ = ()

    def __new__(cls, first: ex.Node, count: sympy.Expr) -> Self:
        return cls._make(ex.Shape(count, ex.ONE), (first,), (count,))


class Slice(ex.Unary):
    """`count` consecutive rows from row `first`."""

    __slots__ = ()

    def __new__(cls, operand: ex.Node, first: ex.Node, count: sympy.Expr) -> Self:
        return cls._make(ex.Shape(count, operand.shape.cols), (operand, first), (count,))


class UnitVector(ex.Node):
    __slots__ = ()

    def __new__(cls, position: ex.Node, size: sympy.Expr) -> Self:
        return cls._make(ex.Shape(size, ex.ONE), (position,), (size,))


class LogDeterminant(ex.Unary):
    """`part` is "whole" for ln det, "covariance" to insist on definiteness, "magnitude" for ln |det|, or "sign"."""

    __slots__ = ()

    def __new__(cls, operand: ex.Node, part: str) -> Self:
        return cls._make(ex.SCALAR, (operand,), (part,))


class Fit(ex.Unary):
    """G⁻¹AᵀW for the A and W of one block of G, which has `rows` rows. Applied as one, it keeps its digits."""

    __slots__ = ()

    def __new__(cls, operand: ex.Node, block: int, rows: sympy.Expr) -> Self:
        return cls._make(ex.Shape(operand.shape.rows, rows), (operand,), (block, rows))


class Batches(ex.Node):
    """The `body` for a few rows of `values` at a time, one under the other. `index` stands for those rows."""

    __slots__ = ()

    def __new__(cls, body: ex.Node, index: ex.Node, values: ex.Node, step: int) -> Self:
        return cls._make(ex.Shape(values.shape.rows, body.shape.cols), (body, index, values), (step,))


class Known(ex.Node):
    """A value whose code is already chosen."""

    __slots__ = ()

    def __new__(cls, code: Code, shape: ex.Shape) -> Self:
        return cls._make(shape, params=(code, shape))


class Call(ex.Node):
    """A value that one piece of code gives. The template has a field for each argument."""

    __slots__ = ()

    def __new__(cls, *arguments: ex.Node | str | ex.Shape) -> Self:
        *args, template, shape = arguments
        return cls._make(shape, tuple(args), (template, shape))  # type: ignore[arg-type]


def entrywise_call(template: str, operand: ex.Node) -> ex.Node:
    return Call(operand, template, operand.shape)


def centring_written_out(size: sympy.Expr) -> ex.Node:
    return ex.Sum(
        ex.Identity(size),
        ex.Product(ex.Number(-1), ex.Inverse(ex.size_node(size)), ex.Ones(size), ex.Transpose(ex.Ones(size))),
    )


class Context:
    """The sizes that a plan is for, and the names of the rewrites that it has used."""

    def __init__(self, root: ex.Node, sizes: Mapping[sympy.Symbol, int]) -> None:
        self.sizes = dict(sizes)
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
