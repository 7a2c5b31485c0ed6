"""Taking common factors out of the terms of a sum, wherever that makes it shorter."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from math import gcd

from linreg_sym import expr as ex
from linreg_sym.algebra.simplify.arranging import flattened
from linreg_sym.algebra.terms import (
    Term,
    atom,
    chained,
    factor_key,
    merged,
    positive_first,
    product,
    sum_of,
    term_of,
    terms_in,
)
from linreg_sym.algebra.terms.layout import BRACKETS, length, unsigned_length

MOST_TERMS_TO_GROUP = 40


def factored(terms: Sequence[Term]) -> list[Term]:
    """The terms, grouped greedily by the common factor that saves the most."""
    current = _with_common_vector(merged(aligned(terms)))
    while 1 < len(current) <= MOST_TERMS_TO_GROUP:
        savings = {group: _saving([current[place] for place in group]) for group in _groups(current)}
        best = max(savings, key=lambda group: round(savings[group], 6), default=None)
        if best is None or savings[best] < 0.01:
            break
        left, rest, right = common_factors([current[place] for place in best])
        grouped = left * bracket(factored(rest), rest[0].shape) * right
        kept = (grouped if place == best[0] else term for place, term in enumerate(current) if place not in best[1:])
        current = merged(aligned(list(kept)))
    return current


def _with_common_vector(terms: list[Term]) -> list[Term]:
    """aᵀb + cᵀa as aᵀ(b + c), if every term is an inner product with the same vector."""
    products = [term.split(lambda base: type(base) is ex.Product) for term in terms]
    if len(terms) < 2 or any(rest.chain or [power for _, power in rest.scalars] != [1] for _, rest in products):
        return terms
    chains = [scale.with_chain(rest.scalars[0][0].args) for scale, rest in products]
    if any(factor.is_scalar for term in chains for factor in term.chain):
        return terms
    for opening in (chains[0].chain[0], chains[0].T.chain[0]):
        turned = [term if factor_key(term.chain[0]) == factor_key(opening) else term.T for term in chains]
        if all(factor_key(term.chain[0]) == factor_key(opening) for term in turned):
            columns = merged(flattened(t.with_chain(t.chain[1:]) for t in turned))
            whole = atom(opening) * bracket(factored(columns), opening.shape.T)
            if length(whole.node) < length(sum_of(terms, ex.SCALAR)):
                return [whole]
    return terms


def bracket(terms: Sequence[Term], shape: ex.Shape) -> Term:
    """A sum as one factor. A minus sign in front of every term stays outside, and so may a transpose."""
    if len(terms) > 1 and all(term.coefficient < 0 for term in terms):
        return bracket([term.times(-1) for term in terms], shape).times(-1)
    terms = positive_first(terms)
    node = sum_of(terms, shape)
    if len(terms) > 1 and not shape.is_scalar and not shape.is_column:
        outside = ex.Transpose(sum_of([term.T for term in terms], shape.T))
        node = outside if length(outside) < length(node) + BRACKETS else node
    return term_of(node)


def aligned(terms: Sequence[Term]) -> list[Term]:
    """The terms, with y - Xw and Xw - y all written the way that comes first."""
    seen: dict[Hashable, ex.Node] = {}

    def turned(factor: ex.Node, exponent: Fraction = Fraction(1)) -> Term:
        if type(factor) is ex.Transpose:
            return turned(factor.operand).T
        if type(factor) is ex.Product and exponent.denominator == 1 and not any(f.is_scalar for f in factor.args):
            return product(map(turned, factor.args)) ** int(exponent)
        if type(factor) is not ex.Sum or exponent.denominator > 1:
            return atom(factor, exponent)
        parts = terms_in(factor)
        opposite = sum_of([part.times(-1) for part in parts], factor.shape)
        if factor_key(factor) not in seen and (factor_key(opposite) in seen or ex.is_negative(factor.args[0])):
            return atom(seen.setdefault(factor_key(opposite), opposite), exponent).times(Fraction(-1) ** int(exponent))
        return atom(seen.setdefault(factor_key(factor), factor), exponent)

    def of_term(term: Term) -> Term:
        return product((term.scale.with_scalars(turned), *map(turned, term.chain)))

    return [of_term(term) if ex.contains(term.node, ex.Sum) else term for term in terms]


def _groups(terms: Sequence[Term]) -> list[tuple[int, ...]]:
    members: dict[Hashable, list[int]] = defaultdict(list)
    for place, term in enumerate(terms):
        for feature in _features(term):
            members[feature].append(place)
    return list(dict.fromkeys(tuple(group) for group in members.values() if len(group) > 1))


def _features(term: Term) -> Iterator[Hashable]:
    yield "any"
    if term.chain:
        yield "left", factor_key(term.chain[0])
        yield "right", factor_key(term.chain[-1])
    for base, exponent in term.scalars:
        yield factor_key(base), exponent > 0


def _saving(group: list[Term]) -> float:
    left, rest, right = common_factors(group)
    if left == right == Term():
        return 0.0
    grouped = left * bracket(rest, rest[0].shape) * right
    return sum(unsigned_length(term.node) + 0.5 for term in group) - 0.5 - unsigned_length(grouped.node)


def common_scale(terms: Sequence[Term]) -> Term:
    """The positive number and the powers of scalars that every term has."""
    numbers = [term.coefficient for term in terms]
    number = Fraction(gcd(*(n.numerator for n in numbers)), gcd(*(n.denominator for n in numbers)))
    exponents = [{factor_key(base): exponent for base, exponent in term.scalars} for term in terms]
    powers = []
    for base, _ in terms[0].scalars:
        found = [table.get(factor_key(base), Fraction(0)) for table in exponents]
        if min(found) > 0 or max(found) < 0:
            powers.append((base, min(found, key=abs)))
    return Term(number, tuple(powers))


def common_factors(terms: Sequence[Term]) -> tuple[Term, list[Term], Term]:
    """`left`, `rest` and `right` such that the sum of the terms is left (sum of rest) right."""
    scale, first = common_scale(terms), terms[0].chain
    keys = [list(map(factor_key, term.chain)) for term in terms]
    room = 0 if first and type(first[0]) is ex.Identity else min(map(len, keys))
    if len({chain[-1] for chain in keys if chain}) == 1 and first[-1].shape.is_column:
        # A column is a common factor on the right, since that leaves a square matrix in the bracket.
        after = _shared([chain[::-1] for chain in keys], room)
        before = _shared(keys, room - after)
    else:
        before = _shared(keys, room)
        after = _shared([chain[::-1] for chain in keys], room - before)
    left, right = first[:before], first[len(first) - after :]
    rest = []
    for term in terms:
        middle = term.chain[before : len(term.chain) - after]
        if not middle and any(len(chain) > before + after for chain in keys):
            middle = (ex.identity(left[-1].shape.cols if left else right[0].shape.rows),)
        rest.append(term.scale * scale**-1 * chained(middle))
    return scale * Term(chain=left), merged(flattened(rest)) or [rest[0].times(0)], Term(chain=right)


def _shared(chains: list[list[Hashable]], room: int) -> int:
    return next((place for place in range(room) if len({chain[place] for chain in chains}) > 1), room)
