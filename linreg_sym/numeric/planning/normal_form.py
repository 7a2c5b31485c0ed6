"""Rewrites that only bring a formula to the form that the other rewrites expect."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction

from linreg_sym import expr as ex
from linreg_sym.numeric.planning.context import PlanContext
from linreg_sym.numeric.planning.nodes import LogDeterminant
from linreg_sym.numeric.planning.rewriting import rule
from linreg_sym.numeric.planning.terms import (
    entrywise_factors,
    product,
    reciprocal,
    term_of,
    transposed,
    whole_exponent,
)

# The most factors that a power is written out to, and the most terms of a bracket that is multiplied out.
LONGEST_REPEAT, LONGEST_OPENED = 3, 4


@rule(ex.Transpose, ex.Trace, ex.Determinant, ex.Diagonal, ex.DiagonalMatrix)
def of_a_scalar(node: ex.Unary, context: PlanContext) -> ex.Node | None:
    return node.operand if node.operand.is_scalar else None


@rule(LogDeterminant)
def log_of_a_scalar(node: LogDeterminant, context: PlanContext) -> ex.Node | None:
    if not node.operand.is_scalar:
        return None
    if node.params[0] == "sign":
        return ex.Apply(node.operand, "sign")
    return ex.Apply(ex.Apply(node.operand, "abs") if node.params[0] == "magnitude" else node.operand, "log")


@rule(ex.Sum)
def flat_sum(node: ex.Sum, context: PlanContext) -> ex.Node:
    return ex.add(*node.args)


@rule(ex.Sum)
def same_sum_once(node: ex.Sum, context: PlanContext) -> ex.Node:
    """B + A as the A + B that came before, so that both share one computation."""
    return context.sums.setdefault(frozenset(Counter(node.args).items()), node)


@rule(ex.Product)
def flat_product(node: ex.Product, context: PlanContext) -> ex.Node:
    return product(*node.args)


@rule(ex.Quotient)
def quotient_as_product(node: ex.Quotient, context: PlanContext) -> ex.Node:
    return ex.Product(node.numerator, reciprocal(node.denominator))


@rule(ex.Transpose)
def transpose_inwards(node: ex.Transpose, context: PlanContext) -> ex.Node:
    return transposed(node.operand)


@rule(ex.Inverse)
def inverse_inwards(node: ex.Inverse, context: PlanContext) -> ex.Node | None:
    operand = node.operand
    if operand.is_scalar:
        return reciprocal(operand)
    if type(operand) in (ex.Inverse, ex.Identity):
        return operand.args[0] if operand.args else operand
    if type(operand) is ex.Transpose:
        return ex.Transpose(ex.Inverse(operand.operand))
    term = term_of(operand)
    return ex.Product(reciprocal(term.scale.node), ex.Inverse(term.unscaled.node)) if term.is_scaled else None


@rule(ex.Power)
def whole_power(node: ex.Power, context: PlanContext) -> ex.Node | None:
    exponent = whole_exponent(node.exponent)
    if node.is_scalar:
        return product(node)
    if exponent is None or (abs(exponent) > LONGEST_REPEAT and not context.is_bloated(node)):
        return None
    factor = node.base if exponent > 0 else ex.Inverse(node.base)
    return ex.Product(ex.identity(node.shape.rows), *[factor] * abs(exponent))


@rule(ex.EntryPower)
def entry_power(node: ex.EntryPower, context: PlanContext) -> ex.Node | None:
    base, exponent = node.args
    if node.is_scalar:
        return ex.Power(base, exponent)
    if type(base) is ex.EntryPower and whole_exponent(base.exponent) and whole_exponent(exponent):
        return ex.EntryPower(base.base, product(base.exponent, exponent))
    return base if exponent == ex.Number(1) or type(base) is ex.Ones else None


@rule(ex.Hadamard)
def flat_entrywise_product(node: ex.Hadamard, context: PlanContext) -> ex.Node:
    if node.is_scalar:
        return ex.Product(*node.args)
    terms = list(map(term_of, node.args))
    scale = ex.Term.product(term.scale for term in terms)
    factors = [factor for term in terms for factor in entrywise_factors(term.unscaled.node)]
    factors = [factor for factor in factors if type(factor) is not ex.Ones] or factors[:1]
    return product(scale.node, ex.Hadamard(*factors) if len(factors) > 1 else factors[0])


@rule(ex.Norm)
def norm_as_product(node: ex.Norm, context: PlanContext) -> ex.Node | None:
    operand = node.operand
    if operand.is_scalar:
        return ex.Apply(ex.Apply(operand, "sign") if node.order == "0" else operand, "abs")
    return ex.Norm(operand) if node.order == "spectral" and operand.shape.is_vector else None


@rule(ex.Power)
def squared_norm(node: ex.Power, context: PlanContext) -> ex.Node | None:
    base, exponent = node.base, whole_exponent(node.exponent)
    if type(base) is not ex.Norm or base.order != "2" or not exponent or exponent % 2 or base.operand.shape.is_matrix:
        return None
    column = base.operand if base.operand.shape.is_column else transposed(base.operand)
    return ex.Power(product(transposed(column), column), ex.Number(Fraction(exponent, 2)))


@rule(ex.PseudoInverse)
def pseudo_inverse_of_vector(node: ex.PseudoInverse, context: PlanContext) -> ex.Node | None:
    operand = node.operand
    if not operand.shape.is_vector:
        return None
    return ex.Product(ex.PseudoInverse(ex.Power(ex.Norm(operand), ex.Number(2))), transposed(operand))


@rule(ex.Row)
def row_of_vector(node: ex.Row, context: PlanContext) -> ex.Node | None:
    if node.is_scalar:
        return ex.Entry(node.operand, node.row, ex.Number(1))
    return ex.Transpose(node.operand) if node.operand.shape.is_row else None


@rule(ex.Entry)
def entry_of_vector(node: ex.Entry, context: PlanContext) -> ex.Node | None:
    if node.operand.shape.is_row:
        return ex.Entry(ex.Transpose(node.operand), node.column, node.row)
    return node.operand if node.operand.is_scalar else None


@rule(ex.Trace, ex.Diagonal, ex.DiagonalMatrix)
def scalars_outwards(node: ex.Unary, context: PlanContext) -> ex.Node | None:
    if type(node.operand) is ex.Zeros:
        return ex.zero(node.shape)
    term = term_of(node.operand)
    return ex.Product(term.scale.node, node.rebuild([term.unscaled.node])) if term.is_scaled else None


@rule(ex.Sum)
def scalars_into_matrix_sums(node: ex.Sum, context: PlanContext) -> ex.Node | None:
    """c (A + B) + D as c A + c B + D, when a Gram matrix is among the terms and would otherwise be hidden."""
    if not node.shape.is_matrix or not node.shape.is_square:
        return None
    terms = []
    for term in map(term_of, node.args):
        bracket = len(term.chain) == 1 and type(term.chain[0]) is ex.Sum and len(term.chain[0].args) <= LONGEST_OPENED
        terms += [product(term.scale.node, inner) for inner in ex.terms_of(term.chain[0])] if bracket else [term.node]
    return ex.add(*terms)
