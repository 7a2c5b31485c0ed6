"""Collecting the terms of a formula by the way that they hold a variable."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from linreg_sym import expr as ex
from linreg_sym.algebra.laws import Law, Lines, Rewrite
from linreg_sym.algebra.normal import is_provably_zero
from linreg_sym.algebra.scope import holds, on_each_side
from linreg_sym.algebra.signs import Sign, scale_sign
from linreg_sym.algebra.simplify.entries import hadamard, unit
from linreg_sym.algebra.simplify.factoring import bracket, common_scale
from linreg_sym.algebra.simplify.multiplying_out import multiplied_out
from linreg_sym.algebra.simplify.sums import in_matrix_form
from linreg_sym.algebra.simplify.tidying import tidy
from linreg_sym.algebra.terms import (
    Term,
    atom,
    chained,
    is_symmetric,
    merged,
    mirrored,
    sum_of,
    term_of,
    terms_in,
    transposed,
)

COMMON_FACTOR = Law("taking out a common factor", r"A w + B w = (A + B) w")


class NotLinear(ex.DerivationError):
    """A formula is not of the form A w B + C."""


class _Place(NamedTuple):
    """Where a coefficient stands in a term: between `left` and `right`, and perhaps in a trace."""

    left: Term
    right: Term
    in_trace: bool = False


def collect(node: ex.Node, variable: ex.Node) -> list[Rewrite]:
    lines = Lines(node)
    collected = on_each_side(node, lambda side: _collected(side, variable))
    lines.write(collected, "Collect the terms in the variable.", COMMON_FACTOR)
    return lines.written


def _collected(node: ex.Node, variable: ex.Node) -> ex.Node:
    if not holds(variable)(node):
        return node
    groups, others = _grouped(multiplied_out(node, variable), variable)
    written = []
    for place, coefficients in sorted(groups, key=lambda group: -_degree(group[0], variable)):
        scale = common_scale(coefficients)
        middle = bracket(merged(term * scale**-1 for term in coefficients), coefficients[0].shape)
        whole = scale * _side_by_side(place.left, middle, place.right)
        written.append(term_of(ex.Trace(whole.node)) if place.in_trace else whole)
    return ex.add(*(term.node for term in [*written, *others]), ex.zero(node.shape))


def _side_by_side(*parts: Term) -> Term:
    """The product, in which a aᵀ w stays a matrix times w."""
    joined = parts[0] * parts[1] * parts[2]
    chain = tuple(factor for part in parts for factor in part.chain if type(factor) is not ex.Identity)
    if not joined.chain or len(chain) <= len(joined.chain):
        return joined
    scale = parts[0].scale * parts[1].scale * parts[2].scale
    return scale.with_chain(chain)


def _degree(place: _Place, variable: ex.Node) -> Fraction | int:
    powers = sum(exponent for base, exponent in place.right.scalars if base == variable)
    return powers + sum(map(holds(variable), (*place.left.chain, *place.right.chain)))


def _grouped(terms: Iterable[Term], variable: ex.Node) -> tuple[list[tuple[_Place, list[Term]]], list[Term]]:
    """The coefficients for each place, and the terms that have no place, with the constants last."""
    groups: dict[Hashable, tuple[_Place, list[Term]]] = {}
    others = []
    for term in terms:
        found = _placed(term, variable) if holds(variable)(term.node) else None
        if found is None:
            others.append(term)
        else:
            place, coefficient = found
            groups.setdefault((place.left.key, place.right.key, place.in_trace), (place, []))[1].append(coefficient)
    return list(groups.values()), sorted(others, key=lambda term: not holds(variable)(term.node))


def _placed(term: Term, variable: ex.Node) -> tuple[_Place, Term] | None:
    fixed, varying = term.split(holds(variable))
    if variable.is_scalar:
        if any(map(holds(variable), term.chain)):
            return None
        return _Place(Term(), varying.scale), fixed * term.unscaled
    if term.chain:
        sides = linear_sides(term, variable)
        return sides and (_Place(Term(), atom(variable) * sides[1]), sides[0])
    loop = _loop(varying, variable)
    if loop is None:
        return None
    end = next((place for place, factor in enumerate(loop) if place and holds(variable)(factor)), len(loop))
    if end < len(loop) and loop[end] != variable:
        return None
    middle = Term(chain=loop[1:end] or (ex.Identity(variable.shape.rows),))
    return _Place(Term(chain=loop[:1]), Term(chain=loop[end:]), variable.shape.is_matrix), fixed * middle


def _loop(term: Term, variable: ex.Node) -> ex.Chain | None:
    """The factors of a scalar as one product or trace that opens with the transposed variable."""
    opening = atom(variable).T.chain[0]
    loops = []
    for base, exponent in term.scalars:
        chain = _as_chain(base)
        turns = [c[turn:] + c[:turn] for c in (chain, mirrored(chain)) for turn in range(len(c))]
        loop = next((turn for turn in turns if turn[0] == opening), None)
        if loop is None or exponent not in (1, 2):
            return None
        loops += [loop] * int(exponent)
    if len(loops) == 2 and variable.shape.is_column:
        return loops[0] + mirrored(loops[1])
    return loops[0] if len(loops) == 1 else None


def _as_chain(base: ex.Node) -> ex.Chain:
    """The factors of an inner product, an entry or a trace."""
    if type(base) is ex.Entry:
        rows, cols = base.operand.shape
        parts = (ex.transpose(unit(rows, base.row)), base.operand, unit(cols, base.column))
        return tuple(part for part in parts if not part.is_scalar)
    if type(base) is ex.Trace:
        return term_of(base.operand).chain
    return base.args if type(base) is ex.Product else ()


def linear_sides(term: Term, variable: ex.Node) -> tuple[Term, Term] | None:
    """L and R, free of the variable, such that the term is L variable R. L has all the scalars."""
    depends = holds(variable)
    fixed, varying = term.split(depends)
    chain = _without_hadamard(term.chain, variable)
    if variable.is_scalar:
        is_linear = varying.scalars == ((variable, 1),) and not any(map(depends, chain))
        return (fixed * Term(chain=chain), Term()) if is_linear else None
    if varying.scalars:
        (base, exponent), *more = varying.scalars
        inner = _without_hadamard(_as_chain(base) if type(base) is not ex.Trace else (), variable)
        inner = inner if variable in inner else _without_hadamard(mirrored(inner), variable)
        # The 1 x 1 product goes where the chain passes through size 1.
        sizes = [*(factor.shape.rows for factor in chain), term.shape.cols]
        if more or exponent != 1 or not inner or ex.ONE not in sizes:
            return None
        chain = chain[: sizes.index(ex.ONE)] + inner + chain[sizes.index(ex.ONE) :]
    if chain and type(chain[-1]) is ex.SumOver and variable.shape.is_column and not varying.scalars:
        sides = linear_sides(term_of(chain[-1].body), variable)
        if sides is not None:
            chain = (*chain[:-1], ex.SumOver(sides[0].node, *chain[-1].args[1:]), variable)
    if [factor for factor in chain if depends(factor)] != [variable]:
        return None
    place = chain.index(variable)
    return fixed * chained(chain[:place] or [ex.identity(variable.shape.rows)]), chained(chain[place + 1 :])


def _without_hadamard(chain: ex.Chain, variable: ex.Node) -> ex.Chain:
    """a ⊙ (X w) and diag(X w) a as diag(a) X w, at the end of a chain."""
    if not chain or not chain[-1].shape.is_column:
        return chain
    place = next((place for place, factor in enumerate(chain) if holds(variable)(factor)), len(chain) - 1)
    factor = chain[place]
    if type(factor) is ex.DiagonalMatrix:
        factor = hadamard(factor.operand, Term(chain=chain[place + 1 :]).node)
    if type(factor) is not ex.Hadamard or not factor.shape.is_column:
        return chain
    varying = [term_of(arg) for arg in factor.args if holds(variable)(arg)]
    if len(varying) != 1 or varying[0].is_scaled:
        return chain
    weights = ex.DiagonalMatrix(hadamard(*(arg for arg in factor.args if not holds(variable)(arg))))
    return _without_hadamard((*chain[:place], weights, *varying[0].chain), variable)


def _terms(node: ex.Node, variable: ex.Node) -> list[Term]:
    return multiplied_out(node if variable.is_scalar else in_matrix_form(node), variable)


def linear_parts(node: ex.Node, variable: ex.Node) -> tuple[ex.Node, ex.Node, ex.Node]:
    """A, B and C, free of the variable w, such that the formula is A w B + C."""
    depends = holds(variable)
    terms = _terms(node, variable)
    left, right = linear_coefficients([term for term in terms if depends(term.node)], variable)
    return left, right, sum_of([term for term in terms if not depends(term.node)], node.shape)


def linear_pairs(node: ex.Node, variable: ex.Node) -> list[tuple[ex.Node, ex.Node]]:
    """Each A and B, free of the variable W, such that the formula is Σ A W B plus a constant. One pair, if possible."""
    terms = [term for term in _terms(node, variable) if holds(variable)(term.node)]
    with suppress(NotLinear):
        return [linear_coefficients(terms, variable)]
    lefts: dict[ex.Node, list[Term]] = {}
    for left, right in (_both_sides(term, variable) for term in terms):
        lefts.setdefault(right.node, []).append(left)
    return [(_total(group), right) for right, group in lefts.items()]


def linear_coefficients(terms: list[Term], variable: ex.Node) -> tuple[ex.Node, ex.Node]:
    """A and B such that the terms add up to A w B."""
    name = variable.params[0]
    if not terms:
        raise ex.DerivationError(f"This does not depend on {name}.")
    pairs = [_both_sides(term, variable) for term in terms]
    if len({right.key for _, right in pairs}) == 1:
        return _total(left for left, _ in pairs), pairs[0][1].node
    # If the terms are the products of A's terms with B's, then one row and one column of their table give A and B.
    whole = ex.add(*(term.node for term in terms))
    for table in (pairs, [_both_sides(term, variable) for term in multiplied_out(whole)]):
        first, last = min(table, key=lambda pair: scale_sign(pair[0]) is not Sign.POSITIVE)
        row = [(left.scale, right) for left, right in table if left.key[1] == first.key[1]]
        corner = _total(scale for scale, right in row if right.key == last.key)
        left = _total(left for left, right in table if right.key == last.key)
        right = tidy(_total(scale * right for scale, right in row) / corner)
        if not ex.is_zero(corner) and is_provably_zero(ex.Product(left, variable, right) - whole):
            return left, right
    raise NotLinear(f"This is linear in {name}, but it has terms with different matrices on both sides.")


def _both_sides(term: Term, variable: ex.Node) -> tuple[Term, Term]:
    sides = linear_sides(term, variable)
    if sides is None:
        name = variable.params[0]
        raise NotLinear(f"Not every term in {name} is {name} times constant factors.")
    return sides if sides[1].chain else (sides[0], term_of(ex.identity(variable.shape.cols)))


def _total(terms: Iterable[Term]) -> ex.Node:
    listed = list(terms)
    return sum_of(merged(listed), listed[0].shape)


def quadratic_parts(node: ex.Node, variable: ex.Node) -> tuple[ex.Node, ex.Node, ex.Node]:
    """A symmetric A, b and c, free of the column or scalar w, such that the formula is wᵀAw + bᵀw + c."""
    failure = ex.DerivationError(f"This is not a quadratic function of {variable.params[0]}.")
    if not node.is_scalar or variable.shape.cols is not ex.ONE:
        raise failure
    groups, constants = _grouped(_terms(node, variable), variable)
    square = ex.Shape(variable.shape.rows, variable.shape.rows)
    found = {2: ex.zero(square), 1: ex.zero(variable.shape)}
    for place, coefficients in groups:
        degree = _degree(place, variable)
        held = (*place.left.chain, *place.right.chain, *(base for base, _ in place.right.scalars))
        if degree not in found or any(factor not in (variable, ex.transpose(variable)) for factor in held):
            raise failure
        found[int(degree)] = _total(coefficients)
    if any(holds(variable)(term.node) for term in constants):
        raise failure
    matrix = found[2]
    if not is_symmetric(matrix):
        matrix = sum_of(merged(term.times(Fraction(1, 2)) for term in terms_in(matrix + transposed(matrix))), square)
    return tidy(matrix), tidy(found[1]), sum_of(constants, ex.SCALAR)
