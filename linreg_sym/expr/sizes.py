"""Sizes and positions, which are nodes inside a formula and stock SymPy integers inside a shape."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache

import sympy

from linreg_sym.expr.build import add, multiply
from linreg_sym.expr.leaves import Identity, Index, Number, Ones, Size, Variable, Zeros
from linreg_sym.expr.node import Node
from linreg_sym.expr.operations import Defined, Entry, Power, Product, Row, Sum
from linreg_sym.expr.properties import Property
from linreg_sym.expr.shape import ONE, Shape, size_symbol
from linreg_sym.expr.traversal import free_indices, transform, walk


def size_node(size: sympy.Expr) -> Node:
    """A size such as M + 1, or a position such as i + 1, as a formula."""
    if size.is_Integer:
        return Number(int(size))
    if size.is_Symbol:
        return Size(size) if size.is_positive else Index(size.name)
    if size.is_Add:
        return add(*map(size_node, size.as_ordered_terms()))
    if size.is_Pow:
        return size_node(size.base) ** size_node(size.exp)
    return multiply(*map(size_node, size.as_ordered_factors()))


def as_integer(node: Node) -> sympy.Expr | None:
    """The node as a stock polynomial in sizes and indices, or None if it is not one."""
    if type(node) is Number:
        return sympy.Integer(node.value.numerator) if node.value.denominator == 1 else None
    if type(node) is Size:
        return node.symbol
    if type(node) is Index:
        return sympy.Symbol(node.name, integer=True)
    if type(node) is Defined:
        return as_integer(node.body)
    if type(node) is Power and type(node.base) is Size and node.exponent == Number(2):
        return node.base.symbol**2
    if type(node) not in (Sum, Product):
        return None
    parts = [as_integer(arg) for arg in node.args]
    if any(part is None for part in parts):
        return None
    return sympy.Add(*parts) if type(node) is Sum else sympy.Mul(*parts)


@cache
def declared_rank(properties: frozenset[str]) -> sympy.Expr | None:
    """M - 1 for `rank M - 1`."""
    text = Property.stated(properties).get(Property.RANK, "")
    terms = re.findall(r"([-+]?)\s*(?=\w)([0-9]*)\*?(\w*)", text)
    sizes = [int(f"{sign}{count or 1}") * (size_symbol(name) if name else ONE) for sign, count, name in terms]
    return sympy.Add(*sizes) if sizes else None


def sizes_of(variable: Node) -> tuple[sympy.Expr, ...]:
    """Its rows and columns, and the rank that it is declared to have."""
    rank = declared_rank(variable.properties) if type(variable) is Variable and variable.properties else None
    return variable.shape if rank is None else (*variable.shape, rank)


def implied_bounds(variable: Variable) -> list[tuple[sympy.Expr, sympy.Expr]]:
    """The pairs of a larger and a smaller size without which nothing has the variable's properties."""
    rows, cols, *rank = sizes_of(variable)
    pairs = [(side, size) for size in rank for side in (rows, cols)]
    if Property.ORTHONORMAL_COLUMNS in variable.properties:
        pairs.append((rows, cols))
    if Property.ORTHONORMAL_ROWS in variable.properties:
        pairs.append((cols, rows))
    return [(larger, smaller) for larger, smaller in pairs if smaller not in (larger, ONE)]


def sizes_in(root: Node) -> list[sympy.Symbol]:
    """The size symbols that the formula depends on, in order of first use."""
    found: dict[sympy.Symbol, None] = {}
    for node in walk(root):
        if not node.args:
            for size in (node.symbol,) if type(node) is Size else sizes_of(node):
                found.update(dict.fromkeys([size] if size.is_Symbol else sorted(size.free_symbols, key=str)))
    return list(found)


def _resized(size: sympy.Expr, sizes: Mapping[sympy.Symbol, sympy.Expr]) -> sympy.Expr:
    """Products are multiplied out, so that equal sizes are the same expression."""
    return sympy.expand(size.xreplace(sizes)) if size.args else sizes.get(size, size)


def index_extents(root: Node) -> dict[Index, sympy.Expr]:
    """How far each free index runs that stands alone as a position: {i: N} for y_i."""
    free, parts = free_indices(root), (part for part in walk(root) if isinstance(part, Entry | Row))
    pairs = (pair for part in parts for pair in zip(part.args[1:], part.operand.shape, strict=False))
    return {place: size for place, size in pairs if type(place) is Index and place in free}


def with_sizes(root: Node, sizes: Mapping[sympy.Symbol, sympy.Expr]) -> Node:
    """The formula with size symbols replaced."""

    def resize(node: Node) -> Node:
        if node.args:
            return node
        if type(node) is Size:
            return size_node(sizes[node.symbol]) if node.symbol in sizes else node
        shape = Shape(_resized(node.shape[0], sizes), _resized(node.shape[1], sizes))
        if type(node) is Variable:
            law = node.distribution and node.distribution.mapped(lambda moment: with_sizes(moment, sizes))
            properties = node.properties
            if (rank := declared_rank(properties)) is not None:
                others = {text for text in properties if not text.startswith(Property.RANK)}
                properties = frozenset((*others, f"{Property.RANK} {rank.xreplace(sizes)}"))
            is_same = (shape, properties, law) == (node.shape, node.properties, node.distribution)
            return node if is_same else Variable(node.name, shape, properties, law)
        if shape == node.shape:
            return node
        if type(node) is Zeros:
            return Number(0) if shape.is_scalar else Zeros(shape)
        return Number(1) if shape.is_scalar else Identity(shape.rows) if type(node) is Identity else Ones(shape.rows)

    return transform(root, resize)
