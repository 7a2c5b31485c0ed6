"""The rule for integrals of a polynomial times a Gaussian or a gamma kernel.

The form of the tree shows which family the kernel belongs to. Its parameters are then read off a few of its values.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from itertools import combinations

from flint import fmpq, fmpq_mat

from linreg_sym import expr as ex
from linreg_sym.evaluation.dependence import degree, inputs_of
from linreg_sym.evaluation.failures import Doubtful, Undefined, Unsupported
from linreg_sym.evaluation.interpreter import Scope, value_of
from linreg_sym.evaluation.rules.algebraic import shaped
from linreg_sym.evaluation.rules.outcomes import Weighted
from linreg_sym.evaluation.rules.probability import gaussian_volume, pay_for_functions, weighted_sum
from linreg_sym.evaluation.values import arithmetic, matrices
from linreg_sym.evaluation.values.arithmetic import (
    HALF,
    UNIT,
    Value,
    add,
    matrix,
    multiply,
    negate,
    product,
    subtract,
    total,
)
from linreg_sym.evaluation.values.elementary import divide, exp, gamma, integer_power, log, power, require_positive
from linreg_sym.evaluation.values.quadrature import displaced, gaussian_grid, independent_parts, weights_for

Variables = frozenset[ex.Node]
Kernel = Callable[[Scope], Value]
_DIVERGES = "an integral in it diverges"
_UNKNOWN = "it integrates something other than a polynomial times a Gaussian or a gamma kernel"


def _is_free(node: ex.Node, variables: Variables) -> bool:
    return variables.isdisjoint(inputs_of(node))


@lru_cache(1024)
def _is_kernel(node: ex.Node, variables: Variables, gaussian: bool) -> bool:
    """Whether the logarithm is quadratic (Gaussian), or a combination of 1, t and log t (gamma)."""
    if not node.is_scalar or _is_free(node, variables):
        return node.is_scalar
    if type(node) in (ex.Product, ex.Quotient, ex.Inverse, ex.Defined) and all(
        _is_kernel(arg, variables, gaussian) for arg in node.args
    ):
        return True
    if type(node) is ex.ProductOver or (type(node) is ex.Power and _is_free(node.exponent, variables)):
        return _is_kernel(node.args[0], variables, gaussian)
    if (type(node) is ex.Apply and node.function == "exp") or (
        type(node) is ex.Power and _is_free(node.base, variables)
    ):
        return degree(node.args[-1], variables) in ((1, 2) if gaussian else (1,))
    return _is_gaussian_factor(node, variables) if gaussian else _is_gamma_factor(node, variables)


def _is_gaussian_factor(node: ex.Node, variables: Variables) -> bool:
    if type(node) is ex.Integral:
        return _is_kernel(node.body, variables | {node.variable}, True)
    if type(node) is not ex.NormalDensity:
        return False
    *locations, covariance = node.args
    return _is_free(covariance, variables) and all(degree(part, variables) in (0, 1) for part in locations)


def _is_gamma_factor(node: ex.Node, variables: Variables) -> bool:
    orders = [_homogeneity(arg, variables) for arg in node.args]
    if type(node) in (ex.NormalDensity, ex.GammaDensity):
        return orders in ([[0, 0, -1]] if type(node) is ex.NormalDensity else [[1, 0, 0], [0, 0, 1]])
    return None not in orders if type(node) is ex.Determinant else _homogeneity(node, variables) is not None


@lru_cache(1024)
def _homogeneity(node: ex.Node, variables: Variables) -> Fraction | None:
    """The p for which the node is a constant times t^p."""
    if _is_free(node, variables) or node in variables:
        return Fraction(node in variables)
    orders = [order for arg in node.args if (order := _homogeneity(arg, variables)) is not None]
    if len(orders) < len(node.args):
        return None
    if type(node) is ex.Power and type(node.exponent) is ex.Number:
        return orders[0] * node.exponent.value
    if type(node) in (ex.Product, ex.Hadamard):
        return sum(orders, Fraction(0))
    if type(node) in (ex.Quotient, ex.Inverse):
        return sum(orders[:-1], Fraction(0)) - orders[-1]
    alike = type(node) in (ex.Sum, ex.Transpose, ex.Trace, ex.DiagonalMatrix, ex.Defined)
    return orders[0] if alike and len(set(orders)) == 1 else None


def _split(node: ex.Node, variables: Variables, gaussian: bool) -> tuple[list[tuple[ex.Node, int]], int]:
    """The kernel's factors, each with the exponent 1 or -1, and the degree of what is left."""
    order = degree(node, variables)
    if order is not None:
        return [], order
    if _is_kernel(node, variables, gaussian):
        return [(node, 1)], 0
    if type(node) is ex.Quotient and _is_kernel(node.denominator, variables, gaussian):
        factors, order = _split(node.numerator, variables, gaussian)
        return [*factors, (node.denominator, -1)], order
    if type(node) not in (ex.Product, ex.Defined):
        raise Unsupported(_UNKNOWN)
    parts = [_split(arg, variables, gaussian) for arg in node.args]
    return [factor for factors, _ in parts for factor in factors], sum(order for _, order in parts)


def _gaussian_nodes(kernel: Kernel, variable: ex.Variable, order: int, scope: Scope) -> tuple[Value, Weighted]:
    rows, cols = scope.dimensions(variable.shape)
    size = rows * cols
    pay_for_functions(scope, 4 * size * size)

    def at(column: Value) -> Scope:
        return scope.bind({variable: shaped(variable, arithmetic.reshaped(column, rows, cols))})

    origin = kernel(at(fmpq_mat(size, 1)))

    def rise(step: int, *axes: int) -> Value:
        return log(divide(kernel(at(fmpq_mat(size, 1, [step * (axis in axes) for axis in range(size)]))), origin))

    up, down = ([rise(step, axis) for axis in range(size)] for step in (1, -1))
    curvature = {(axis, axis): negate(add(up[axis], down[axis])) for axis in range(size)}
    for i, j in combinations(range(size), 2):
        curvature[i, j] = curvature[j, i] = subtract(add(up[i], up[j]), rise(1, i, j))
    precision = scope.for_elimination(matrix(size, size, [curvature[place] for place in sorted(curvature)]))
    matrices.require_positive_definite(precision, _DIVERGES)
    covariance = matrices.inverse(precision)
    slope = multiply(HALF, matrix(size, 1, list(map(subtract, up, down))))
    mean = multiply(covariance, slope)
    mass = product(
        origin, exp(arithmetic.entry(product(HALF, arithmetic.transpose(slope), mean))), gaussian_volume(covariance)
    )
    parts = independent_parts(covariance, scope.run.budget) if order > 1 else []
    grid = gaussian_grid([variance for _, variance in parts], order, scope.run.budget)
    return mass, [(weight, at(displaced(mean, parts, offsets))) for offsets, weight in grid.items()]


def _gamma_nodes(kernel: Kernel, variable: ex.Variable, order: int, scope: Scope) -> tuple[Value, Weighted]:
    pay_for_functions(scope, 40 + order**3)
    one, two, four = (kernel(scope.bind({variable: fmpq(place)})) for place in (1, 2, 4))
    first, second = log(divide(two, one)), log(divide(four, two))
    rate = subtract(first, second)
    shape = add(UNIT, divide(add(first, rate), log(fmpq(2))))
    require_positive(rate, _DIVERGES)
    if arithmetic.sign_of(shape) != 1:
        # The polynomial may vanish at 0 and so make up for the kernel.
        raise (Unsupported if order else Doubtful if arithmetic.sign_of(shape) is None else Undefined)(_DIVERGES)
    moments = [UNIT]
    for step in range(order):
        moments.append(divide(multiply(moments[-1], add(shape, fmpq(step))), rate))
    nodes = range(1, order + 2)
    mass = divide(product(one, exp(rate), gamma(shape)), power(rate, shape))
    return mass, list(zip(weights_for(nodes, moments), [scope.bind({variable: fmpq(t)}) for t in nodes], strict=True))


def _integrate(body: ex.Node, variable: ex.Variable, scope: Scope) -> Value:
    gaussian = not variable.properties
    if not gaussian and not (variable.is_scalar and ex.Property.POSITIVE in variable.properties):
        raise Unsupported("it integrates over matrices or vectors of a special kind")
    variables = frozenset((variable,))
    factors, order = ([(body, 1)], 0) if _is_kernel(body, variables, gaussian) else _split(body, variables, gaussian)
    if not factors:
        raise Unsupported(_UNKNOWN)

    def kernel(inner: Scope) -> Value:
        value = product(*(integer_power(inner.value(factor), exponent) for factor, exponent in factors))
        if not arithmetic.sign_of(value):
            raise Doubtful("an integrand in it cannot be told from zero")
        return value

    mass, nodes = (_gaussian_nodes if gaussian else _gamma_nodes)(kernel, variable, order, scope)
    return multiply(mass, weighted_sum(scope, nodes, lambda inner: divide(inner.value(body), kernel(inner))))


@value_of(ex.Integral)
def _integral(node: ex.Integral, scope: Scope) -> Value:
    if type(node.variable) is not ex.Variable:
        raise Unsupported(_UNKNOWN)
    terms = ex.terms_of(node.body)
    try:
        parts = [_integrate(term, node.variable, scope) for term in terms]
    except Undefined as failure:
        # Terms that diverge on their own may cancel.
        raise (failure if len(terms) == 1 else Doubtful(str(failure))) from None
    scope.run.mingled.append(parts)
    return total(*parts)
