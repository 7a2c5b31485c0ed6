"""Rules for the operations of `CALLS`. A shorthand needs none: it has the value of its body."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from flint import fmpq_mat

from linreg_sym import expr as ex
from linreg_sym.evaluation.failures import Unsupported
from linreg_sym.evaluation.interpreter import Scope, value_of
from linreg_sym.evaluation.rules.algebraic import pay_for_eigenvalues, pay_for_spectrum, position, shaped
from linreg_sym.evaluation.values import decompositions, matrices
from linreg_sym.evaluation.values.arithmetic import (
    UNIT,
    ZERO,
    Value,
    as_matrix,
    diagonal_matrix,
    dimensions,
    entries,
    linear,
    matrix,
    multiply,
    negate,
    reshaped,
    sign_of,
    total,
    transpose,
)
from linreg_sym.evaluation.values.elementary import reciprocal

Rule = Callable[[ex.Call, Value, Scope], Value]
"""It gets the first operand's value, as a matrix."""
VALUES: dict[str, Rule] = {}


def value_of_call(*names: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        VALUES.update(dict.fromkeys(names, rule))
        return rule

    return register


@value_of(ex.Call)
def _call(node: ex.Call, scope: Scope) -> Value:
    if (body := node.body) is not None:
        return scope.value(body)
    scope.dimensions(node.shape)
    operand = as_matrix(scope.value(node.operand))
    scope.pay_for_entries(operand)
    return shaped(node, VALUES[node.name](node, operand, scope))


def _picked(value: Value, rows: Sequence[int], cols: Sequence[int]) -> Value:
    return linear(lambda part: type(part)(len(rows), len(cols), [part[i, j] for i in rows for j in cols]), value)


def _others(place: int, count: int) -> list[int]:
    return [other for other in range(count) if other != place]


@value_of_call("without_row")
def _without_row(node: ex.Call, operand: Value, scope: Scope) -> Value:
    rows, cols = dimensions(operand)
    return _picked(operand, _others(position(node.args[1], scope, rows), rows), range(cols))


@value_of_call("rows")
def _rows(node: ex.Call, operand: Value, scope: Scope) -> Value:
    rows, cols = dimensions(operand)
    first, last = (position(end, scope, rows) for end in node.args[1:])
    return _picked(operand, range(first, last + 1), range(cols))


@value_of_call("tril")
def _lower_triangle(node: ex.Call, operand: Value, scope: Scope) -> Value:
    rows, cols = dimensions(operand)
    return matrix(rows, cols, [x if k % cols <= k // cols else ZERO for k, x in enumerate(entries(operand))])


@value_of_call("vec", "reshape")
def _by_columns(node: ex.Call, operand: Value, scope: Scope) -> Value:
    rows, cols = scope.dimensions(node.shape)
    return transpose(reshaped(transpose(operand), cols, rows))


@value_of_call("kron")
def _kronecker(node: ex.Call, left: Value, scope: Scope) -> Value:
    right = as_matrix(scope.value(node.args[1]))
    (rows, cols), (height, width) = dimensions(left), dimensions(right)
    scope.pay_for_entries(right, rows * cols / 4)
    # Row (i, j) of the outer product of the entries holds block (i, j).
    blocks = scope.multiply(reshaped(left, rows * cols, 1), reshaped(right, 1, height * width))
    places = [
        (i * cols + j) * height * width + k * width + m
        for i in range(rows)
        for k in range(height)
        for j in range(cols)
        for m in range(width)
    ]

    def arranged(part: Value) -> Value:
        return type(part)(rows * height, cols * width, list(map(part.entries().__getitem__, places)))

    return linear(arranged, blocks)


@value_of_call("adj")
def _adjugate(node: ex.Call, operand: Value, scope: Scope) -> Value:
    size, operand = dimensions(operand)[0], scope.for_elimination(operand)
    if size == 1:
        return UNIT
    if sign_of(whole := matrices.determinant(operand)):
        return multiply(whole, matrices.inverse(operand))
    scope.pay_for_entries(operand, size**2)
    places = [divmod(place, size) for place in range(size * size)]
    minors = [matrices.determinant(_picked(operand, _others(j, size), _others(i, size))) for i, j in places]
    return matrix(size, size, [negate(x) if sum(at) % 2 else x for x, at in zip(minors, places, strict=True)])


@value_of_call("chol")
def _cholesky(node: ex.Call, operand: Value, scope: Scope) -> Value:
    scope.pay_for_entries(operand, dimensions(operand)[0] / 2 * max(1, scope.run.cost))
    return decompositions.cholesky(operand)


def _spectrum(find: Callable[[Value], list[Value]], operand: Value, scope: Scope) -> list[Value]:
    pay_for_eigenvalues(scope, operand)
    values = find(operand)
    scope.run.mingled.append(values)
    return values


@value_of_call("eig")
def _eigenvalues(node: ex.Call, operand: Value, scope: Scope) -> Value:
    values = _spectrum(decompositions.eigenvalues, operand, scope)
    return matrix(len(values), 1, values)


@value_of_call("eigvecs")
def _eigenvectors(node: ex.Call, operand: Value, scope: Scope) -> Value:
    pay_for_spectrum(scope, operand)
    return decompositions.eigensystem(operand, f"eigh {scope.run.seed}")[1]


def _require_tall(operand: Value) -> None:
    rows, cols = dimensions(operand)
    if rows < cols:
        raise Unsupported("it takes the thin SVD of a matrix that may be wide: declare, say, N >= M")


@value_of_call("svdvals")
def _singular_values(node: ex.Call, operand: Value, scope: Scope) -> Value:
    _require_tall(operand)
    values = _spectrum(decompositions.singular_values, operand, scope)
    return matrix(len(values), 1, values)


@value_of_call("sigma_min", "nuclear_norm")
def _of_singular_values(node: ex.Call, operand: Value, scope: Scope) -> Value:
    values = _spectrum(decompositions.singular_values, operand, scope)
    return values[-1] if node.name == "sigma_min" else total(*values)


@value_of_call("svdV")
def _right_vectors(node: ex.Call, operand: Value, scope: Scope) -> Value:
    _require_tall(operand)
    pay_for_spectrum(scope, operand)
    return decompositions.right_singular_vectors(operand, f"svd {scope.run.seed}")


@value_of_call("svdU")
def _left_vectors(node: ex.Call, operand: Value, scope: Scope) -> Value:
    values, right = (scope.value(ex.Call(node.operand, name)) for name in ("svdvals", "svdV"))
    scales = [reciprocal(value) if sign_of(value) else ZERO for value in entries(values)]
    left = scope.fold(scope.multiply, [operand, as_matrix(right), diagonal_matrix(scales)])
    (rows, cols), rank = dimensions(operand), sum(bool(sign_of(value)) for value in entries(values))
    if rank == cols:
        return left
    if type(operand) is not fmpq_mat:
        raise Unsupported("it needs left singular vectors for a singular value that may be 0")
    # The singular value 0 takes any orthonormal vectors that XXᵀ sends to 0, and those come first in its basis.
    pay_for_spectrum(scope, gram := operand * operand.transpose())
    basis = decompositions.eigensystem(gram, f"left {scope.run.seed}")[1]
    return left + matrix(
        rows, cols, [basis[i, j - rank] if j >= rank else ZERO for i in range(rows) for j in range(cols)]
    )
