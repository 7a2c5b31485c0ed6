"""Differences of large quadratic forms that are a small sum of squares, computed as that sum."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from linreg_sym import expr as ex
from linreg_sym.numeric.planning.context import PlanContext
from linreg_sym.numeric.planning.rewriting import rule
from linreg_sym.numeric.planning.systems import BlockFormula, after_design, blocks_of
from linreg_sym.numeric.planning.terms import (
    are_equal,
    are_mirrors,
    is_symmetric,
    mirrored,
    product,
    term_of,
    transposed,
)

# Longer sums are not searched for pairs of terms.
MOST_TERMS = 12
LAW = "yᵀy - yᵀX (XᵀX)⁻¹Xᵀy = ‖y - X w‖² at the fitted w, which does not cancel"


class Form(NamedTuple):
    """A term of a sum, as a scale times a chain that may be an inner product."""

    place: int
    scale: ex.Term
    chain: ex.Chain


def _forms(terms: Sequence[ex.Node]) -> Iterator[Form]:
    for place, term in enumerate(map(term_of, terms)):
        if term.chain:
            yield Form(place, term.scale, term.chain)
        for base, power in () if term.chain else term.scalars:
            if power == 1 and ex.is_inner(base):
                yield Form(place, term * ex.Term.atom(base) ** -1, base.args)


def _are_same(left: ex.Chain, right: ex.Chain) -> bool:
    is_number = left[0].shape.is_row and left[-1].shape.is_column
    return left == right or (is_number and left == mirrored(right))


def _paired(left: ex.Node, weights: ex.Node | None, right: ex.Node) -> ex.Node:
    return product(transposed(left), *([] if weights is None else [weights]), right)


def _without(terms: Sequence[ex.Node], wanted: ex.Node) -> list[ex.Node] | None:
    """The terms less one that equals `wanted`; None if there is none."""
    for target in _forms([wanted]):
        for form in _forms(terms):
            if are_equal(form.scale, target.scale) and _are_same(form.chain, target.chain):
                return [*terms[: form.place], *terms[form.place + 1 :]]
    return None


def _is_searched(node: ex.Node) -> bool:
    return node.shape.is_square and len(node.args) <= MOST_TERMS


@rule(ex.Product)
def gram_between_its_inverses(node: ex.Product, context: PlanContext) -> ex.Node | None:
    """G⁻¹G G⁻¹ = G⁻¹, which still has no value for a singular G."""
    for place, factor in enumerate(node.args):
        if type(factor) is ex.Inverse:
            following = (*ex.factors_of(factor.operand), factor)
            if node.args[place + 1 : place + 1 + len(following)] == following:
                return ex.joined(node.args[: place + 1] + node.args[place + 1 + len(following) :])
    return None


@rule(ex.Sum)
def like_forms(node: ex.Sum, context: PlanContext) -> ex.Node | None:
    """2 aᵀb - bᵀa = aᵀb."""
    for first, second in combinations(_forms(node.args), 2) if _is_searched(node) else ():
        coefficient = first.scale.coefficient + second.scale.coefficient
        are_alike = first.place != second.place and dict(first.scale.scalars) == dict(second.scale.scalars)
        if coefficient and are_alike and _are_same(first.chain, second.chain):
            others = (term for place, term in enumerate(node.args) if place not in (first.place, second.place))
            return ex.add(*others, product(ex.Term(coefficient, first.scale.scalars).node, *first.chain))
    return None


@rule(ex.Sum, law=LAW)
def residual_sum_of_squares(node: ex.Sum, context: PlanContext) -> ex.Node | None:
    for place, scale, chain in _forms(node.args) if _is_searched(node) else ():
        others: list[ex.Node] | None = [*node.args[:place], *node.args[place + 1 :]]
        totals, squares = _unexplained(scale.times(-1), chain)
        for total in totals:
            others = None if others is None else _without(others, total)
        if totals and others is not None:
            return ex.add(*others, *squares)
    return None


def _unexplained(scale: ex.Term, chain: ex.Chain) -> tuple[list[ex.Node], list[ex.Node]]:
    """For c bᵀG⁻¹b with G = Σ s AᵀWA and b = Σ s AᵀW v: the terms c s vᵀWv, and the squares by which they exceed it.

    Those are c s (v - A w)ᵀW (v - A w) with w = G⁻¹b, one for each block of G.
    """
    for place, factor in enumerate(chain[1:-2], 1):
        if type(chain[place + 1]) is ex.PseudoInverse and chain[place + 1].args[0] == factor:
            target = ex.joined(chain[place + 2 :])
            if chain[place + 2 :] and chain[:place] == mirrored(chain[place + 2 :]):
                residual = target - ex.joined(chain[place:])
                total, square = (product(scale.node, _paired(each, None, each)) for each in (target, residual))
                return [total], [square]
    half = len(chain) // 2
    inverse, right = chain[half], chain[half + 1 :]
    if type(inverse) is not ex.Inverse or not half or len(right) < half or not is_symmetric(inverse):
        return [], []
    if not all(map(are_mirrors, chain[:half], reversed(right))):
        return [], []
    blocks, gathered = blocks_of(inverse.operand), ex.joined(right)
    targets: dict[int, ex.Node] = {}
    unit = ex.Term()
    for term in map(term_of, ex.terms_of(gathered)):
        found = ((index, rest) for index, block in enumerate(blocks) if (rest := _target_of(block, term.chain)))
        index, rest = next(found, (None, ()))
        if index is None or index in targets:
            return [], []
        # A lone Aᵀy is taken as (s Aᵀy) / s, whose divisor cancels against the scale.
        own = term_of(blocks[index].scale)
        unit = unit if type(gathered) is ex.Sum else own
        targets[index] = product((term.scale * unit * own**-1).node, *rest)
    if blocks[0].design is None or 0 not in targets:
        return [], []
    solution, totals, squares = product(unit.node, inverse, gathered), [], []
    for index, block in enumerate(blocks):
        weight, image = product((scale * unit**-2).node, block.scale), product(block.design or ex.Number(1), solution)
        misfit = targets[index] - image if index in targets else image
        squares.append(product(weight, _paired(misfit, block.weights, misfit)))
        if index in targets:
            totals.append(product(weight, _paired(targets[index], block.weights, targets[index])))
    return totals, squares


def _target_of(block: BlockFormula, chain: ex.Chain) -> ex.Chain | None:
    """The v of the block's AᵀW v."""
    if block.design is not None:
        return after_design(block, chain)
    return chain if type(block.weights) is ex.Identity else chain[1:] if chain[0] == block.weights else None


@rule(ex.Product, law=LAW)
def bracketed_sum_of_squares(node: ex.Product, context: PlanContext) -> ex.Node | None:
    """yᵀ(I - H) y and yᵀ(y - H y), multiplied out for the rule above."""
    factors = node.args
    for place, factor in enumerate(factors) if node.shape.is_square else ():
        bracket = factor.args[0] if type(factor) is ex.Transpose else factor
        if type(bracket) is ex.Sum and len(bracket.args) == 2 and not bracket.is_scalar:
            terms = bracket.args if bracket is factor else map(transposed, bracket.args)
            opened = ex.Sum(*(product(*factors[:place], term, *factors[place + 1 :]) for term in terms))
            if (squares := residual_sum_of_squares(opened, context)) is not None:
                return squares
    return None


@rule(ex.Sum, law="aᵀa - 2 aᵀb + bᵀb = ‖a - b‖², which does not cancel")
def completed_square(node: ex.Sum, context: PlanContext) -> ex.Node | None:
    forms = _forms(node.args) if node.is_scalar and _is_searched(node) else ()
    squares = [(form, *halves) for form in forms if (halves := _halves(form.chain))]
    for (first, weights, left), (second, same, right) in combinations(squares, 2):
        if weights != same or left.shape != right.shape:
            continue
        if first.place == second.place or not are_equal(first.scale, second.scale):
            continue
        others = [term for place, term in enumerate(node.args) if place not in (first.place, second.place)]
        for sign in (-1, 1):
            cross = product(first.scale.times(Fraction(2 * sign)).node, _paired(left, weights, right))
            if (rest := _without(others, cross)) is not None:
                total = ex.add(left, product(ex.Number(sign), right))
                return ex.add(*rest, product(first.scale.node, _paired(total, weights, total)))
    return None


def _halves(chain: ex.Chain) -> tuple[ex.Node | None, ex.Node] | None:
    """The W and the a of aᵀW a."""
    half = len(chain) // 2
    weights = chain[half] if len(chain) % 2 else None
    if chain[:half] != mirrored(chain[-half:]) or (weights is not None and not is_symmetric(weights)):
        return None
    return weights, ex.joined(chain[-half:])
