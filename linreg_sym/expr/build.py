"""Constructors that tidy as a person does without thinking: no nested sums, no factor 1, no term 0.

They keep the order of terms and factors, and never multiply out.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from linreg_sym.expr.leaves import Identity, Number, Ones, Zeros
from linreg_sym.expr.node import Node, Operand
from linreg_sym.expr.operations import Inverse, Power, Product, Quotient, Sum, Transpose, common_shape
from linreg_sym.expr.shape import ONE, Shape


def as_node(value: Operand) -> Node:
    return value if isinstance(value, Node) else Number(value)


def zero(shape: Shape) -> Node:
    return Number(0) if shape.is_scalar else Zeros(shape)


def ones(shape: Shape) -> Node:
    """The array of ones: 1 for a scalar, and 𝟏𝟏ᵀ for a matrix."""
    column, row = (Number(1) if size is ONE else Ones(size) for size in shape)
    return multiply(column, transpose(row))


def is_zero(node: Node) -> bool:
    """Whether the node is a literal zero, of any shape."""
    return type(node) is Zeros or (type(node) is Number and not node.value)


def terms_of(node: Node) -> tuple[Node, ...]:
    return node.args if type(node) is Sum else (node,)


def factors_of(node: Node) -> tuple[Node, ...]:
    return node.args if type(node) is Product else (node,)


def add(*operands: Operand) -> Node:
    terms = tuple(term for operand in operands for term in terms_of(as_node(operand)))
    shape = common_shape(terms, "the terms of a sum must have the same shape")
    kept = [term for term in terms if not is_zero(term)]
    return Sum(*kept) if len(kept) > 1 else kept[0] if kept else zero(shape)


def conforming(factors: Sequence[Node]) -> Sequence[Node]:
    """The factors, with runs such as vᵀw bracketed if the product conforms only when they count as scalars."""
    arrays = [factor.shape for factor in factors if not factor.is_scalar]
    if all(arrays[place - 1].cols == arrays[place].rows for place in range(1, len(arrays))):
        return factors
    grouped: list[Node] = []
    openings: list[int] = []
    for factor in factors:
        if factor.shape.is_row:
            openings.append(len(grouped))
        grouped.append(factor)
        if factor.shape.is_column and openings:
            opening = openings.pop()
            grouped[opening:] = [Product(*grouped[opening:])]
    return grouped


def multiply(*operands: Operand) -> Node:
    """The product, with its numbers merged in front. A 1 x 1 factor such as vᵀw stays bracketed among others."""
    coefficient = Fraction(1)
    factors: list[Node] = []
    for operand in map(as_node, operands):
        for factor in _spliced(operand):
            if type(factor) is Number:
                coefficient *= factor.value
            else:
                factors.append(factor)
    if not factors:
        return Number(coefficient)
    if len(factors) == 1:
        factors = list(factors_of(factors[0]))
    whole = Product(*conforming(factors))
    if not coefficient or any(type(factor) is Zeros for factor in factors):
        return zero(whole.shape)
    kept = list(whole.args)
    if any(not factor.is_scalar and type(factor) is not Identity for factor in kept):
        kept = [factor for factor in kept if type(factor) is not Identity]
    if coefficient != 1:
        kept.insert(0, Number(coefficient))
    return Product(*kept) if len(kept) > 1 else kept[0]


def _spliced(node: Node) -> Sequence[Node]:
    if type(node) is not Product or not node.is_scalar:
        return factors_of(node)
    arrays = [factor for factor in node.args if not factor.is_scalar]
    return [*(factor for factor in node.args if factor.is_scalar), Product(*arrays)] if arrays else node.args


def negate(operand: Operand) -> Node:
    """Minus the operand. The order of its factors is kept, and a sum stays in its bracket."""
    node = as_node(operand)
    if type(node) is Zeros:
        return node
    first, *rest = factors_of(node)
    if type(first) is not Number:
        return Product(Number(-1), first, *rest)
    factors = rest if first.value == -1 and rest else [Number(-first.value), *rest]
    return Product(*factors) if len(factors) > 1 else factors[0]


def is_negative(node: Node) -> bool:
    """Whether the node is written with a minus sign in front."""
    first = factors_of(node)[0]
    return type(first) is Number and first.value < 0


def divide(numerator: Operand, denominator: Operand) -> Node:
    top, bottom = as_node(numerator), as_node(denominator)
    if type(bottom) is Number and bottom.value and (type(top) is Number or bottom.value == 1):
        return multiply(top, 1 / bottom.value)
    return Quotient(top, bottom)


def power(base: Operand, exponent: Operand) -> Node:
    base, exponent = as_node(base), as_node(exponent)
    if type(exponent) is Number and exponent.value in (1, -1):
        return base if exponent.value == 1 else invert(base)
    return Power(base, exponent)


def sqrt(operand: Operand) -> Node:
    return Power(as_node(operand), Number(Fraction(1, 2)))


def identity(size: object) -> Node:
    return Number(1) if size is ONE else Identity(size)


def transpose(node: Node) -> Node:
    if node.is_scalar or type(node) is Identity:
        return node
    if type(node) is Zeros:
        return Zeros(node.shape.T)
    return node.operand if type(node) is Transpose else Transpose(node)


def invert(node: Node) -> Node:
    if type(node) is Number and node.value:
        return Number(1 / node.value)
    if type(node) is Identity:
        return node
    return node.operand if type(node) is Inverse else Inverse(node)
