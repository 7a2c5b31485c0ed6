"""Declared facts in the normal form: an equation gives a rule, and a bound gives a sign."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

from linreg_sym import expr as ex
from linreg_sym.algebra.normal import scalars
from linreg_sym.algebra.normal.ring import Poly, Ring
from linreg_sym.algebra.scope import indices_in
from linreg_sym.algebra.signs import Sign


def assume(ring: Ring, facts: Iterable[ex.Fact]) -> None:
    """An equation between arrays is left in `ring.relations`, for the completion to turn into rules."""
    for place, fact in enumerate(facts):
        gap, order = fact.left - fact.right, fact.relation.order
        if indices_in(gap):
            continue
        if fact.relation is ex.Relation.EQUALS and not gap.is_scalar:
            ring.relations[-1 - place] = [ring.normal(gap)]
        elif fact.relation is ex.Relation.EQUALS:
            _eliminate(ring.normal(gap))
        elif order and gap.is_scalar:
            factors = scalars.factors_of(ring, gap if order.direction > 0 else fact.right - fact.left)
            _learn(ring, factors, Sign.POSITIVE if order.is_strict else Sign.NONNEGATIVE)


def _eliminate(zero: Poly) -> None:
    """Give a value to an atom that stands alone in one term and in no other: 1ᵀy gets 1 from 1ᵀy - 1."""
    ring = zero.ring
    atoms = [atom for _, monomial, _ in zero for atom, _ in monomial]
    for number, monomial, _ in sorted(zero, key=lambda term: term[1], reverse=True):
        if len(monomial) == 1 and monomial[0][1] == 1 and atoms.count(atom := monomial[0][0]) == 1:
            others = [ring.nodes[other] for other in atoms if other != atom]
            if atom not in ring.sums and not any(ring.nodes[atom] in ex.walk(other) for other in others):
                ring.set_value(atom, (ring.scalar(number, monomial) - zero).scaled(Fraction(1) / number))
                return


def _learn(ring: Ring, factors: scalars.Factors, sign: Sign) -> None:
    """The sum in 1 - η may be held as η - 1, which is then the one that is negative."""
    if len(factors.monomial) == 1 and factors.monomial[0][1] == 1 and factors.number < 0:
        ring.learn_sign(factors.monomial[0][0], sign * Sign.NEGATIVE)
    else:
        scalars.learn(ring, factors, sign)
