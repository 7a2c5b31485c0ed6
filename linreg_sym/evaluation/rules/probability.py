"""Rules for densities, expectations and covariances."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice

from flint import fmpq

from linreg_sym import expr as ex
from linreg_sym.evaluation.dependence import degree, random_variables
from linreg_sym.evaluation.failures import Unsupported
from linreg_sym.evaluation.interpreter import Scope, value_of
from linreg_sym.evaluation.rules.algebraic import shaped
from linreg_sym.evaluation.values import arithmetic, elementary, matrices
from linreg_sym.evaluation.values.arithmetic import (
    UNIT,
    Value,
    as_matrix,
    multiply,
    negate,
    product,
    subtract,
    transpose,
)
from linreg_sym.evaluation.values.quadrature import displaced, gaussian_grid, independent_parts

Weighted = list[tuple[Value, Scope]]


def pay_for_functions(scope: Scope, count: int) -> None:
    scope.run.budget.spend(count * (5 + (scope.run.bits / 300) ** 1.7) * 4**scope.level)


def gaussian_volume(covariance: Value) -> Value:
    """The integral of exp(-½ xᵀ C⁻¹ x)."""
    return elementary.sqrt(matrices.determinant(multiply(elementary.two_pi(), covariance)))


@value_of(ex.NormalDensity)
def _normal_density(node: ex.NormalDensity, scope: Scope) -> Value:
    point, mean, covariance = (as_matrix(scope.value(arg)) for arg in node.args)
    covariance = scope.for_elimination(covariance, share=3)
    pay_for_functions(scope, 6)
    matrices.require_positive_definite(covariance, "a density in it has a covariance that is not positive definite")
    gap = subtract(point, mean)
    for operand in (gap, covariance):
        scope.pay_for_entries(operand, 1 + scope.level)
    exponent = arithmetic.entry(product(fmpq(-1, 2), transpose(gap), matrices.inverse(covariance), gap))
    scope.run.mingled += [(point, mean), (UNIT, exponent)]
    return elementary.divide(elementary.exp(exponent), gaussian_volume(covariance))


@value_of(ex.GammaDensity)
def _gamma_density(node: ex.GammaDensity, scope: Scope) -> Value:
    point, shape, rate = arguments = [scope.value(arg) for arg in node.args]
    pay_for_functions(scope, 30)
    for argument in arguments:
        elementary.require_positive(argument, "a gamma density in it has an argument that is not positive")
    scope.run.mingled.append((UNIT, *arguments))
    scaled = multiply(rate, point)
    kernel = multiply(elementary.power(scaled, shape), elementary.exp(negate(scaled)))
    return elementary.divide(kernel, multiply(point, elementary.gamma(shape)))


def weighted_sum(scope: Scope, nodes: Weighted, integrand: Callable[[Scope], Value]) -> Value:
    terms = [scope.settle(multiply(weight, integrand(inner))) for weight, inner in nodes]
    scope.run.mingled.append(terms)
    return scope.fold(arithmetic.add, terms)


def _outcomes(factors: tuple[ex.Node, ...], scope: Scope) -> Weighted:
    """Weighted values of the random variables, under which the product of the factors has its true mean."""
    variables = random_variables(*factors)
    degrees = [degree(factor, variables) for factor in factors]
    laws = [variable.distribution for variable in variables if variable.distribution]
    if None in degrees:
        raise Unsupported("it takes the mean of something that is not a polynomial in the random variables")
    if any(degree(mean, variables) not in (0, 1) or degree(spread, variables) != 0 for mean, spread in laws):
        raise Unsupported("its random variables are not jointly Gaussian")
    total = sum(filter(None, degrees))
    if total > 2 and not all(law.is_gaussian for law in laws):
        raise Unsupported("it needs more than the mean and the covariance of a variable that is not Gaussian")
    parts = [independent_parts(scope.value(law.covariance), scope.run.budget) for law in laws]
    variances = [variance for own in parts for _, variance in own]
    outcomes = []
    for offsets, weight in gaussian_grid(variances, total, scope.run.budget).items():
        inner, remaining = scope, iter(offsets)
        for variable, law, own in zip(variables, laws, parts, strict=True):
            value = displaced(as_matrix(inner.value(law.mean)), own, list(islice(remaining, len(own))))
            inner = inner.bind({variable: shaped(variable, scope.settle(value))})
        outcomes.append((weight, inner))
    return outcomes


@value_of(ex.Expectation)
def _expectation(node: ex.Expectation, scope: Scope) -> Value:
    return weighted_sum(scope, _outcomes(node.args, scope), lambda inner: inner.value(node.operand))


@value_of(ex.Covariance)
def _covariance(node: ex.Covariance, scope: Scope) -> Value:
    outcomes = _outcomes(node.args, scope)

    def centred(side: ex.Node) -> Callable[[Scope], Value]:
        mean = weighted_sum(scope, outcomes, lambda inner: inner.value(side))
        return lambda inner: as_matrix(subtract(inner.value(side), mean))

    left, right = map(centred, node.args)
    return shaped(node, weighted_sum(scope, outcomes, lambda at: scope.multiply(left(at), transpose(right(at)))))
