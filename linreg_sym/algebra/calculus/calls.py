"""The differentials of the operations of `CALLS`. A shorthand with no rule here is differentiated as its body."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from linreg_sym import expr as ex
from linreg_sym.algebra.calculus.differentiator import Differentiator, differential_of
from linreg_sym.algebra.simplify.entries import hadamard

_HALF = Fraction(1, 2)


def _named(*names: str) -> Callable[[ex.Node], bool]:
    return lambda node: ex.is_call(node, *names)


def _mean_change(scores: ex.Node, d: Differentiator) -> ex.Node:
    """pᵀdz for the softmax p of a vector, and a column of these for the rows of a matrix."""
    weights, change = ex.Call(scores, "softmax"), d(scores)
    if scores.shape.is_matrix:
        return hadamard(weights, change) * ex.Ones(scores.shape.cols)
    return weights.T * change if scores.shape.is_column else change * weights.T


@differential_of(
    ex.Call,
    when=_named("logsumexp"),
    law=("differential of log-sum-exp", r"d \, \mathrm{logsumexp}(a) = \mathrm{softmax}(a)^\top da"),
)
def of_log_sum_exp(node: ex.Call, d: Differentiator) -> ex.Node:
    return _mean_change(node.operand, d)


@differential_of(
    ex.Apply,
    when=lambda node: node.function == "log" and ex.is_call(node.operand, "softmax"),
    law=(
        "differential of a log-softmax",
        r"d \ln \mathrm{softmax}(a) = da - \mathbf{1} \, \mathrm{softmax}(a)^\top da",
    ),
)
def of_log_softmax(node: ex.Apply, d: Differentiator) -> ex.Node:
    (scores,) = node.operand.args
    ones = ex.Ones(scores.shape.cols).T if scores.shape.is_matrix else ex.ones(scores.shape)
    return d(scores) - _mean_change(scores, d) * ones


@differential_of(
    ex.Call,
    when=_named("softmax"),
    law=(
        "differential of a softmax",
        r"d \, \mathrm{softmax}(a) = \mathrm{softmax}(a) \odot (da - \mathbf{1} \, \mathrm{softmax}(a)^\top da)",
    ),
)
def of_softmax(node: ex.Call, d: Differentiator) -> ex.Node:
    if node.shape.is_column:
        return (ex.DiagonalMatrix(node) - node * node.T) * d(node.operand)
    mean = _mean_change(node.operand, d)
    return hadamard(node, d(node.operand)) - (mean if mean.is_scalar else ex.DiagonalMatrix(mean)) * node


@differential_of(
    ex.Call, when=_named("kron"), law=("Kronecker product rule", r"d(A \otimes B) = dA \otimes B + A \otimes dB")
)
def of_kronecker(node: ex.Call, d: Differentiator) -> ex.Node:
    return d.each(node)


@differential_of(ex.Call, when=_named("vec", "reshape"))
def of_rearranged(node: ex.Call, d: Differentiator) -> ex.Node:
    return d.each(node)


@differential_of(ex.Call, when=_named("without_row", "rows"))
def of_part(node: ex.Call, d: Differentiator) -> ex.Node:
    return node.rebuild((ex.identity(node.operand.shape.rows), *node.args[1:])) * d(node.operand)


@differential_of(ex.Call, when=_named("tril"))
def of_triangle(node: ex.Call, d: Differentiator) -> ex.Node:
    return hadamard(ex.Call(ex.ones(node.shape), "tril"), d(node.operand))


@differential_of(ex.Call, when=_named("rank"))
def of_rank(node: ex.Call, d: Differentiator) -> ex.Node:
    d.assume("constant rank", node.operand)
    return ex.Number(0)


@differential_of(ex.Call, when=_named("adj"))
def of_adjugate(node: ex.Call, d: Differentiator) -> ex.Node:
    return d(ex.Determinant(node.operand) * ex.Inverse(node.operand))


def _symmetric_part(matrix: ex.Node) -> ex.Node:
    return (matrix + matrix.T) * _HALF


@differential_of(ex.Call, when=_named("chol"))
def of_cholesky(node: ex.Call, d: Differentiator) -> ex.Node:
    """L⁻¹ dA L⁻ᵀ is the lower triangle L⁻¹ dL plus its transpose."""
    half_of_it = ex.Call(ex.ones(node.shape), "tril") - ex.identity(node.shape.rows) * _HALF
    return node * hadamard(half_of_it, node.inv * _symmetric_part(d(node.operand)) * node.inv.T)


def _gaps(values: ex.Node, d: Differentiator) -> ex.Node:
    """λⱼ - λᵢ, with 1 on the diagonal. A decomposition is differentiable where none of them is 0."""
    ones = ex.ones(values.shape)
    gaps = ones * values.T - values * ones.T + ex.identity(values.shape.rows)
    d.assume("nonzero", gaps)
    return gaps


def _turned(basis: ex.Node, values: ex.Node, change: ex.Node, d: Differentiator) -> ex.Node:
    """How the eigenvectors move with a symmetric change of their matrix."""
    weights = ex.EntryPower(_gaps(values, d), ex.Number(-1)) - ex.identity(values.shape.rows)
    return basis * hadamard(weights, basis.T * change * basis)


@differential_of(ex.Call, when=_named("eig", "eigvecs"))
def of_eigensystem(node: ex.Call, d: Differentiator) -> ex.Node:
    basis, values = (ex.Call(node.operand, name) for name in ex.DECOMPOSITIONS["eigh"])
    if node == basis:
        return _turned(basis, values, _symmetric_part(d(node.operand)), d)
    _gaps(values, d)
    return ex.Diagonal(basis.T * d(node.operand) * basis)


@differential_of(ex.Call, when=_named("svdU", "svdvals", "svdV"))
def of_singular_system(node: ex.Call, d: Differentiator) -> ex.Node:
    matrix = node.operand
    left, values, right = (ex.Call(matrix, name) for name in ex.DECOMPOSITIONS["svd"])
    if node == left:
        return d(matrix * right * ex.Inverse(ex.DiagonalMatrix(values)))
    if node == right:
        return _turned(right, ex.EntryPower(values, ex.Number(2)), d(matrix.T * matrix), d)
    _gaps(values, d)
    d.assume("nonzero", values)
    return ex.Diagonal(left.T * d(matrix) * right)


@differential_of(ex.Call, when=_named("sigma_max", "sigma_min", "nuclear_norm"))
def of_singular_value(node: ex.Call, d: Differentiator) -> ex.Node:
    values = ex.Call(node.operand, "svdvals")
    if node.name == "nuclear_norm":
        return ex.ones(values.shape).T * d(values)
    return d(
        ex.Entry(values, ex.Number(1) if node.name == "sigma_max" else ex.size_node(values.shape.rows), ex.Number(1))
    )


@differential_of(ex.Call, when=lambda node: ex.is_call(node, "largest") and node.operand.shape.is_column)
def of_largest(node: ex.Call, d: Differentiator) -> ex.Node:
    wins = ex.Indicator(node.operand, node, ">=")
    d.assume("positive", ex.Number(2) - ex.Norm(wins, "1"))
    return wins.T * d(node.operand)


@differential_of(ex.Call, when=lambda node: node.body is not None)
def of_shorthand(node: ex.Call, d: Differentiator) -> ex.Node:
    assert node.body is not None
    return d(node.body)
