"""Formulas whose sizes are large numbers, as instances of the same formulas with symbols for those sizes."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from linreg_sym import expr as ex
from linreg_sym.evaluation.interpreter import Size
from linreg_sym.evaluation.sampling.sizing import Constraints
from linreg_sym.evaluation.sampling.survey import Survey

LARGE = 20


class Generalised(NamedTuple):
    roots: tuple[ex.Node, ...]
    at_least: ex.Constraints
    """Keeps the order of the numbers."""
    far_apart: ex.Constraints
    """Also keeps each above any sum of smaller ones, where a matrix is least likely to have an inverse."""


def generalised(survey: Survey, at_least: Constraints) -> Generalised | None:
    """None if no size is large, or if the formulas rest on the very numbers."""
    numbers = sorted(size for size in survey.dimensions if size.is_Integer)
    symbols = {size: ex.size_symbol(f"size {size}") for size in numbers if size >= LARGE}
    has_rank = any(ex.Property.RANK in ex.Property.stated(v.properties) for v in survey.with_properties if symbols)
    if not symbols or has_rank or _has_threshold(survey):
        return None
    try:
        roots = tuple(_resized(root, symbols) for root in survey.roots)
        facts = tuple(fact.mapped(lambda side: _resized(side, symbols)) for fact in survey.facts)
    except ex.ShapeError:
        return None
    ordered = list(pairwise(size.xreplace(symbols) for size in numbers))
    kept = [(left.xreplace(symbols), right.xreplace(symbols)) for left, right in at_least]
    kept += [(larger, smaller + 1) for smaller, larger in ordered if larger.is_Symbol]
    terms = max(1, len(survey.of(ex.Variable)))
    apart = [(larger, terms * smaller + 1) for smaller, larger in ordered if larger.is_Symbol]
    return Generalised(roots, ex.Constraints(tuple(kept), facts), ex.Constraints((*kept, *apart), facts))


def _has_threshold(survey: Survey) -> bool:
    """A comparison may turn only once the arrays are large."""
    kinks = [node.operand for node in survey.of(ex.Apply) if ex.has_kink(node)]
    differences = [kink for kink in kinks if kink.is_scalar and ex.contains(kink, ex.Sum)]
    return bool(differences or survey.of(ex.Max, ex.Min, ex.Indicator))


def _resized(root: ex.Node, symbols: dict[Size, Size]) -> ex.Node:
    """The 50 of a sum's bound or of a mean is taken for the size. If it is not, the formulas will differ."""

    def resize(node: ex.Node) -> ex.Node:
        if node.args:
            return node
        if type(node) is ex.Number:
            return _in_terms_of_sizes(node, symbols)
        if type(node) is ex.Variable and node.distribution:
            law = node.distribution.mapped(lambda part: _resized(part, symbols))
            node = ex.Variable(node.name, node.shape, node.properties, law)
        return ex.with_sizes(node, symbols)

    return ex.transform(root, resize)


def _in_terms_of_sizes(number: ex.Number, symbols: dict[Size, Size]) -> ex.Node:
    for size, symbol in reversed(symbols.items()):
        if abs(number.value) == int(size):
            return ex.Size(symbol) if number.value > 0 else ex.negate(ex.Size(symbol))
        if (share := number.value * int(size)) and max(abs(share.numerator), share.denominator) <= 2:
            return ex.Quotient(ex.Number(share), ex.Size(symbol))
    return number
