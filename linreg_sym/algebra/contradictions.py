"""Facts that nothing satisfies, as far as signs and ranks show it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, product

from linreg_sym import expr as ex
from linreg_sym.algebra.signs import Sign, entry_sign, is_invertible, sign_of
from linreg_sym.algebra.terms import term_of


def contradiction(constraints: ex.Constraints) -> tuple[ex.Fact, ...]:
    """One fact, or two, that surely cannot hold. Empty if none is found, which does not mean that all can."""
    facts = constraints.facts
    for fact in facts:
        if _asks_too_high_a_rank(fact, constraints.at_least) or any(_is_refuted(*claim) for claim in _claims(fact)):
            return (fact,)
    for first, second in combinations(facts, 2):
        if first.left.shape == second.left.shape and not first.variables.isdisjoint(second.variables):
            for (one, ours), (other, theirs) in product(_claims(first), _claims(second)):
                order = ex.Order(1, ours.is_strict or theirs.is_strict, ours.is_semidefinite)
                if ours.is_semidefinite == theirs.is_semidefinite and _is_refuted(one + other, order):
                    return first, second
    return ()


def _claims(fact: ex.Fact) -> Iterator[tuple[ex.Node, ex.Order]]:
    """The differences that the fact says are positive, or at least not negative, and in which sense."""
    gaps = {1: ex.unfold(fact.left - fact.right), -1: ex.unfold(fact.right - fact.left)}
    if order := fact.relation.order:
        yield gaps[order.direction], order._replace(is_semidefinite=order.is_semidefinite and not gaps[1].is_scalar)
    elif fact.relation is ex.Relation.EQUALS:
        for gap, is_semidefinite in product(
            gaps.values(), {False, gaps[1].shape.is_matrix and gaps[1].shape.is_square}
        ):
            yield gap, ex.Order(1, is_strict=False, is_semidefinite=is_semidefinite)


def _is_refuted(gap: ex.Node, order: ex.Order) -> bool:
    sign = sign_of(gap) if order.is_semidefinite else entry_sign(gap)
    return sign in (Sign.NONPOSITIVE if order.is_strict else Sign.NEGATIVE)


def _asks_too_high_a_rank(fact: ex.Fact, at_least: ex.SizeBounds) -> bool:
    """As X C = I does of an N x M matrix X with N > M."""
    for side, other in ((fact.left, fact.right), (fact.right, fact.left)):
        if fact.relation is ex.Relation.EQUALS and is_invertible(other):
            for factor, slack in product(term_of(side).chain, (0, *(large - small for large, small in at_least))):
                if not side.is_scalar and (factor.shape.cols - other.shape.rows + slack).is_negative:
                    return True
    return False
