"""Operations on whole arrays, such as softmax, vec and chol. They share one node, and each is one record."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, Self, TypeGuard

import sympy

from linreg_sym.expr.build import multiply, ones, transpose
from linreg_sym.expr.errors import ShapeError, Unreadable
from linreg_sym.expr.functions import Branching
from linreg_sym.expr.leaves import Number
from linreg_sym.expr.node import Node
from linreg_sym.expr.operations import (
    Apply,
    DiagonalMatrix,
    Entry,
    EntryPower,
    Inverse,
    Max,
    Min,
    Norm,
    PseudoInverse,
    Quotient,
    Trace,
    Unary,
    require_square,
)
from linreg_sym.expr.shape import ONE, SCALAR, Shape
from linreg_sym.expr.sizes import as_integer, size_node
from linreg_sym.expr.traversal import free_indices


class Operation(NamedTuple):
    """A shorthand has a `body`, from which its shape, value, derivative and proofs follow. Any other has a `shape`."""

    body: Callable[..., Node] | None = None
    shape: Callable[..., Shape] | None = None
    operands: int = 1
    other_names: tuple[str, ...] = ()
    branching: Branching = Branching.NONE
    is_named: bool = True
    """Whether it is written `name(operands)`. A part of a matrix is written as a subscript."""


class Call(Unary):
    """One of `CALLS`: `Call(A, B, "kron")`. A position or a size among the operands is a node too."""

    __slots__ = ()

    def __new__(cls, *arguments: Node | str) -> Self:
        operands: tuple[Node, ...] = arguments[:-1]  # type: ignore[assignment]
        name = str(arguments[-1])
        shape = CALLS[name].shape
        return cls._make(shape(*operands) if shape else _body(name, operands).shape, operands, (name,))

    @property
    def name(self) -> str:
        return self.params[0]

    @property
    def body(self) -> Node | None:
        """What a shorthand stands for."""
        return _body(self.name, self.args) if CALLS[self.name].body else None


@lru_cache(maxsize=1 << 12)
def _body(name: str, operands: tuple[Node, ...]) -> Node:
    body = CALLS[name].body
    assert body is not None
    return body(*operands)


def is_call(node: Node, *names: str) -> TypeGuard[Call]:
    return type(node) is Call and node.name in names


def kron(left: Node, right: Node) -> Node:
    """The Kronecker product, which by a scalar is the ordinary one."""
    return multiply(left, right) if left.is_scalar or right.is_scalar else Call(left, right, "kron")


def _totals(array: Node) -> Node:
    """Of a vector's entries, or of each row of a matrix."""
    if array.shape.is_column:
        return transpose(ones(array.shape)) * array
    return array * ones(Shape(array.shape.cols, ONE))


def _softmax(scores: Node) -> Node:
    weights = Apply(scores, "exp")
    if scores.shape.is_matrix:
        return DiagonalMatrix(EntryPower(_totals(weights), Number(-1))) * weights
    return Quotient(weights, _totals(weights))


def _largest(vector: Node) -> Node:
    """Once the entries are shifted to be nonnegative, the largest is their ∞-norm."""
    shift = Norm(vector, "inf")
    return Norm(vector + shift * ones(vector.shape), "inf") - shift


def _eigenvalue(matrix: Node, place: Node) -> Node:
    return Entry(Call(matrix, "eig"), place, Number(1))


def _square(matrix: Node) -> Shape:
    require_square(matrix, "this operation needs a square matrix")
    return matrix.shape


def _size(node: Node) -> sympy.Expr:
    size = as_integer(node)
    if size is None or free_indices(size_node(sympy.expand(size))):
        raise Unreadable("A size here must be made of numbers and declared sizes.")
    return sympy.expand(size)


def _counted(rows: sympy.Expr, array: Node) -> Shape:
    if rows.is_nonpositive:
        raise ShapeError("this part of it would be empty", array)
    return Shape(rows, array.shape.cols)


def _reshaped(array: Node, rows: Node, cols: Node) -> Shape:
    if sympy.expand(_size(rows) * _size(cols) - array.shape.rows * array.shape.cols) != 0:
        raise ShapeError("reshape must keep the number of entries", array)
    return Shape(_size(rows), _size(cols))


def _kronecker(left: Node, right: Node) -> Shape:
    return Shape(*(sympy.expand(ours * theirs) for ours, theirs in zip(left.shape, right.shape, strict=True)))


def _of_columns(name: str) -> Callable[..., Node]:
    return lambda array, *places: transpose(Call(transpose(array), *places, name))


_ORDERED, _CORNER = Branching.HIDDEN, Branching.CORNER

CALLS: dict[str, Operation] = {
    "softmax": Operation(_softmax),
    "logsumexp": Operation(lambda scores: Apply(_totals(Apply(scores, "exp")), "log"), other_names=("lse", "LSE")),
    "clip": Operation(lambda x, low, high: Min(Max(x, low), high), None, 3, ("clamp",), _CORNER),
    "largest": Operation(_largest, branching=_CORNER, is_named=False),
    "rank": Operation(lambda A: Trace(PseudoInverse(A) * A), None, 1, ("Rank", "rk", "matrix_rank"), Branching.JUMP),
    "adj": Operation(shape=_square, other_names=("adjugate",)),
    "tril": Operation(shape=lambda A: A.shape),
    "triu": Operation(lambda A: transpose(Call(transpose(A), "tril"))),
    "kron": Operation(shape=_kronecker, operands=2),
    "vec": Operation(shape=lambda A: Shape(sympy.expand(A.shape.rows * A.shape.cols), ONE), other_names=("Vec",)),
    "reshape": Operation(shape=_reshaped, operands=3),
    # Eigenvalues ascend, and singular values descend. The vectors have any signs.
    "eig": Operation(None, lambda A: Shape(_square(A).rows, ONE), 1, ("eigvalsh",), _ORDERED),
    "eigvecs": Operation(shape=_square, branching=_ORDERED),
    "lambda_min": Operation(lambda A: _eigenvalue(A, Number(1)), branching=_CORNER),
    "lambda_max": Operation(lambda A: _eigenvalue(A, size_node(A.shape.rows)), branching=_CORNER),
    "svdvals": Operation(shape=lambda X: Shape(X.shape.cols, ONE), branching=_ORDERED),
    "svdU": Operation(shape=lambda X: X.shape, branching=_ORDERED),
    "svdV": Operation(shape=lambda X: Shape(X.shape.cols, X.shape.cols), branching=_ORDERED),
    "sigma_min": Operation(shape=lambda X: SCALAR, branching=_CORNER),
    "sigma_max": Operation(lambda X: Norm(X, "spectral"), branching=_CORNER),
    "cond": Operation(lambda X: Quotient(Call(X, "sigma_max"), Call(X, "sigma_min")), branching=_CORNER),
    "nuclear_norm": Operation(shape=lambda X: SCALAR, branching=_CORNER),
    "chol": Operation(shape=_square),
    "qrR": Operation(lambda X: transpose(Call(transpose(X) * X, "chol"))),
    "qrQ": Operation(lambda X: X * Inverse(Call(X, "qrR"))),
    # X_{-i,:} and X_{a:b,:}, and the same of columns.
    "without_row": Operation(None, lambda A, row: _counted(A.shape.rows - 1, A), 2, is_named=False),
    "rows": Operation(None, lambda A, first, last: _counted(_size(last - first + 1), A), 3, is_named=False),
    "without_column": Operation(_of_columns("without_row"), operands=2, is_named=False),
    "columns": Operation(_of_columns("rows"), operands=3, is_named=False),
}

DECOMPOSITIONS = {"svd": ("svdU", "svdvals", "svdV"), "eigh": ("eigvecs", "eig"), "qr": ("qrQ", "qrR")}
"""The calls behind the names in `U, d, V := svd(X)`."""
