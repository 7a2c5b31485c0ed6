"""A formula that is affine in some unknowns, taken apart into their coefficients and the rest."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from linreg_sym import expr as ex
from linreg_sym.algebra.collection import linear_sides
from linreg_sym.algebra.scope import holds
from linreg_sym.algebra.simplify.multiplying_out import TooManyTerms, multiplied_out
from linreg_sym.algebra.simplify.substitution import any_of
from linreg_sym.algebra.terms import Term, atom, merged, sum_of

Joiner = Callable[[list[Term]], Term]


def regrouped(node: ex.Node, unknowns: Sequence[ex.Node], coefficient: Joiner, constant: Joiner) -> ex.Node | None:
    """A w + B v + c, where the two functions make one factor of the terms of A, B and c. None if it is not affine."""
    try:
        terms = multiplied_out(node, any_of(unknowns))
    except TooManyTerms:
        return None
    groups: dict[tuple[ex.Node | None, Term], list[Term]] = {}
    for term in terms:
        held = [unknown for unknown in unknowns if holds(unknown)(term.node)]
        held = [unknown.T if unknown.shape.is_matrix and unknown.T in term.chain else unknown for unknown in held]
        sides = linear_sides(term, held[0]) if len(held) == 1 else None
        if held and sides is None:
            return None
        left, right = sides or (term, Term())
        groups.setdefault((held[0] if held else None, right), []).append(left)
    joined = [
        constant(lefts) if unknown is None else coefficient(merged(lefts)) * atom(unknown) * right
        for (unknown, right), lefts in groups.items()
    ]
    return sum_of(joined, node.shape)
