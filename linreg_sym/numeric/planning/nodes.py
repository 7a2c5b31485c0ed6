"""Nodes that only the planner makes."""

from __future__ import annotations

from typing import Self

import sympy

from linreg_sym import expr as ex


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


class NumpyCall(ex.Node):
    """A value that one piece of code gives. The template has a field for each argument."""

    __slots__ = ()

    def __new__(cls, *arguments: ex.Node | str | ex.Shape) -> Self:
        *args, template, shape = arguments
        return cls._make(shape, tuple(args), (template, shape))  # type: ignore[arg-type]


class Entrywise(NumpyCall):
    """A call that acts on each entry of arguments of one shape, and so on arrays of any shape."""

    __slots__ = ()


class WholeCall(NumpyCall):
    """Code that needs its arrays whole, so that it cannot be run on a table of them."""

    __slots__ = ()


class LogSumExp(ex.Node):
    """ln |Σ b exp z| over a vector z, or over each row of a matrix. Its `part` 1 is the sign of that sum."""

    __slots__ = ()

    def __new__(cls, *arguments: ex.Node | int, part: int = 0) -> Self:
        args = tuple(each for each in arguments if isinstance(each, ex.Node))
        shape = ex.Shape(args[0].shape.rows, ex.ONE) if args[0].shape.is_matrix else ex.SCALAR
        return cls._make(shape, args, arguments[len(args) :] or (part,))


def ones_like(shape: ex.Shape) -> ex.Node:
    down = [] if shape.rows is ex.ONE else [ex.Ones(shape.rows)]
    return ex.joined(down if shape.cols is ex.ONE else [*down, ex.Transpose(ex.Ones(shape.cols))])


def is_declared(node: ex.Node, wanted: ex.Property) -> bool:
    return type(node) is ex.Variable and wanted in node.properties


def is_nonnegative(node: ex.Node) -> bool:
    """Whether the form of a number or a vector shows that no entry is negative."""
    if type(node) is ex.Number:
        return node.value >= 0
    if type(node) in (ex.Power, ex.EntryPower):
        exponent = node.args[1]
        return is_nonnegative(node.args[0]) or (type(exponent) is ex.Number and exponent.value % 2 == 0)
    if type(node) in (ex.Sum, ex.Product, ex.Hadamard):
        return all(map(is_nonnegative, node.args))
    if type(node) is ex.Apply:
        return node.function in ("exp", "abs", "sigmoid")
    if type(node) is ex.Diagonal:
        return is_declared(node.operand, ex.Property.SPD)
    return type(node) in (ex.Size, ex.Ones, ex.Pi, ex.Norm) or is_declared(node, ex.Property.POSITIVE)


def entrywise_call(template: str, operand: ex.Node) -> ex.Node:
    return Entrywise(operand, template, operand.shape)


def centring_written_out(size: sympy.Expr) -> ex.Node:
    return ex.Sum(
        ex.Identity(size),
        ex.Product(ex.Number(-1), ex.Inverse(ex.size_node(size)), ex.Ones(size), ex.Transpose(ex.Ones(size))),
    )
