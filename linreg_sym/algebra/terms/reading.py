"""Taking each kind of node apart into a term."""

from __future__ import annotations

from fractions import Fraction

from linreg_sym import expr as ex
from linreg_sym.algebra.terms.products import (
    LONGEST_RUN,
    UNIT,
    Term,
    as_power,
    atom,
    chained,
    is_orthogonal,
    term_of,
    term_rule,
)

LARGEST_POWER_OF_A_NUMBER = 64


@term_rule.register
def _of_number(node: ex.Number) -> Term:
    return Term(node.value)


@term_rule.register
def _of_zeros(node: ex.Zeros) -> Term:
    return Term(Fraction(0), (), (node,))


@term_rule.register
def _of_product(node: ex.Product) -> Term:
    return chained(node.args)


@term_rule.register
def _of_quotient(node: ex.Quotient) -> Term:
    return term_of(node.numerator) * term_of(ex.Inverse(node.denominator))


@term_rule.register
def _of_transpose(node: ex.Transpose) -> Term:
    return term_of(node.operand).T


@term_rule.register
def _of_inverse(node: ex.Inverse) -> Term:
    inner = term_of(node.operand)
    if not inner.coefficient:
        return atom(node)
    if not inner.chain:
        return inner**-1
    matrix = inner.unscaled.node
    if type(matrix) is ex.Transpose:
        return inner**-1 * term_of(ex.Inverse(matrix.operand)).T
    if type(matrix) is ex.Inverse:
        return inner**-1 * term_of(matrix.operand)
    return inner**-1 * atom(ex.Transpose(matrix) if is_orthogonal(matrix) else ex.invert(matrix))


@term_rule.register
def _of_power(node: ex.Power) -> Term:
    if type(node.exponent) is not ex.Number:
        return Term() if node.base == ex.Number(1) else atom(node)
    inner, exponent = term_of(node.base), node.exponent.value
    if exponent in (0, 1, -1):
        return term_of(ex.power(node.base, exponent) if exponent else ex.identity(node.shape.rows))
    modest = abs(inner.coefficient) == 1 or abs(exponent) <= LARGEST_POWER_OF_A_NUMBER
    if exponent.denominator == 1 and modest and (inner.coefficient or exponent > 0):
        if not inner.chain:
            return inner ** int(exponent)
        matrix = inner.unscaled.node
        base, power = as_power(matrix) if type(matrix) is not ex.Transpose else (matrix, UNIT)
        return inner ** int(exponent) * atom(base if type(base) is ex.Identity else ex.power(base, power * exponent))
    if not node.is_scalar or not inner.coefficient:
        return atom(node)
    if inner.coefficient == 1 and len(inner.scalars) <= 1 and all(_plainly_nonnegative(b) for b, _ in inner.scalars):
        return Term(UNIT, tuple((base, power * exponent) for base, power in inner.scalars))
    return atom(node.base, exponent)


def _plainly_nonnegative(node: ex.Node) -> bool:
    return type(node) in (ex.Size, ex.Pi, ex.Norm) or (
        type(node) is ex.Variable and ex.Property.POSITIVE in node.properties
    )


@term_rule.register
def _of_trace(node: ex.Trace) -> Term:
    inner = term_of(node.operand)
    chain = inner.chain
    rows = [place for place, factor in enumerate(chain) if factor.shape.is_row]
    for turn in rows or range(1, min(len(chain), LONGEST_RUN)):
        turned = chained(chain[turn:] + chain[:turn])
        if len(turned.chain) < len(chain):
            return inner.scale * term_of(ex.Trace(turned.node))
    if not chain or not inner.coefficient:
        return inner.scale
    if type(chain[0]) is ex.Identity:
        return inner.scale * term_of(ex.size_node(chain[0].shape.rows))
    return inner.scale * atom(ex.Trace(Term(chain=chain).node))
