"""Inverses, pseudo-inverses, roots and determinants in the normal form.

What does not reduce becomes a letter, whose defining equations go to `ring.relations` for `completion` to use.
Only those inverses are brought in that exist wherever the formula does.
"""

from __future__ import annotations

from fractions import Fraction

from linreg_sym import expr as ex
from linreg_sym.algebra.normal import indexed, scalars
from linreg_sym.algebra.normal.ring import GiveUp, Poly, Ring, Word, raised
from linreg_sym.algebra.normal.scalars import Factors
from linreg_sym.algebra.normal.words import rotations, trace
from linreg_sym.algebra.scope import indices_in
from linreg_sym.algebra.signs import Sign, is_invertible

# Each new inverse outweighs the earlier ones, so that rules write it in terms of them, as Woodbury's identity does.
WEIGHT_STEP = 8
HIGHEST_ROOT = 6


def _monic(poly: Poly) -> tuple[Factors, Poly]:
    """A scale, and the polynomial divided by it, which is the same for all multiples of the polynomial."""
    ring = poly.ring
    number, monomial, _ = min(poly, key=lambda term: (ring.rank(term[2]), term[1]))
    monomial = tuple(power for power in monomial if ring.may_divide_by((power,)))
    return Factors(number, monomial), poly.scaled(1 / Fraction(number), raised(monomial, -1))


def _is_square(ring: Ring, letter: int) -> bool:
    return ring.nodes[letter].shape.is_square


def _has_inverse(ring: Ring, letter: int) -> bool:
    node = ring.nodes[letter]
    if letter in ring.diagonals and ring.may_divide_by(ring.diagonals[letter].monomial):
        return True
    return (letter in ring.inverses and not indices_in(node)) or is_invertible(node)


def is_known_invertible(poly: Poly) -> bool:
    ring = poly.ring
    if not poly or not poly.shape.is_square:
        return False
    monic = _monic(poly)[1]
    if len(poly) == 1 and all(not m and all(_has_inverse(ring, letter) for letter in w) for _, m, w in monic):
        return True
    if not poly.shape.is_scalar and not indices_in(monic.node):
        return monic.key in ring.inverted or _monic(poly.T)[1].key in ring.inverted or is_invertible(poly.node)
    return False


def inverse(poly: Poly) -> Poly:
    ring, size = poly.ring, poly.shape.rows
    if not poly:
        raise GiveUp
    if poly.shape.is_scalar:
        return scalars.poly_power(poly, -1)
    words = {word for *_, word in poly}
    if len(words) == 1:
        (word,) = words
        return scalars.poly_power(poly.coefficient_of(word), -1) * _word_inverse(ring, word, size)
    for special in (_entrywise_inverse, _by_adjugate, _by_sherman_morrison):
        found = special(poly)
        if found is not None:
            return found
    return _inverse_letter(poly)


def _word_inverse(ring: Ring, word: Word, size: object) -> Poly:
    if not word:
        return ring.identity(size)
    if len(word) == 1:
        return _letter_inverse(ring, word[0])
    if _is_square(ring, word[0]) or _is_square(ring, word[-1]):
        cut = 1 if _is_square(ring, word[0]) else -1
        return _word_inverse(ring, word[cut:], size) * _word_inverse(ring, word[:cut], size)
    for inner in (ring.nodes[letter].shape.cols for letter in word):
        # XᵀX and XXᵀ are both invertible only if X is square, and a proof for that case alone would mislead.
        if inner != size and (inner is ex.ONE or (size, inner) in ring.at_least):
            raise GiveUp
        ring.at_least.add((inner, size))
    return _inverse_letter(ring.word(word))


def _letter_inverse(ring: Ring, letter: int) -> Poly:
    alone = Poly(ring, ring.nodes[letter].shape, {((), (letter,)): 1})
    if letter not in ring.inverses:
        found = _entrywise_inverse(alone)
        if found is None:
            flip = ring.flips[letter]
            own = ring.letter(ex.Inverse(ring.nodes[letter]), flip == letter, ring.weights[letter])
            declare_inverses(ring, letter, own)
        elif len(found) == 1 and next(iter(found))[:2] == (1, ()):
            declare_inverses(ring, letter, next(iter(found))[2][0])
        else:
            return found
    return reduced(ring.inverses[letter])


def declare_inverses(ring: Ring, first: int, second: int) -> None:
    for left, right in ((first, second), (second, first)):
        for pair in ((left, right), (ring.flips[left], ring.flips[right])):
            shape = ring.nodes[left].shape
            ring.inverses[pair[0]] = Poly(ring, shape, {((), pair[1:]): 1})
            ring.cancelling.add(pair)
            ring.add_rule(pair, ring.identity(shape.rows))


def reduced(poly: Poly) -> Poly:
    """The polynomial under the rules of now."""
    return poly.mapped(lambda word: poly.ring.word(word, poly.shape.rows), poly.shape)


def _entrywise_inverse(poly: Poly) -> Poly | None:
    return _entrywise_power(poly, -1)


def _entrywise_power(poly: Poly, exponent: Fraction | int) -> Poly | None:
    index = ex.fresh_index(poly.node)
    entries = indexed.diagonal_entry(poly, index)
    return None if entries is None else indexed.diagonal(scalars.poly_power(entries, exponent), index, poly.shape.rows)


def _is_written_out(poly: Poly) -> bool:
    """Whether this is a 2 x 2 matrix that was given entry by entry."""
    return poly.shape.rows == 2 and any(letter in poly.ring.blocks for *_, word in poly for letter in word)


def _by_adjugate(poly: Poly) -> Poly | None:
    if not _is_written_out(poly):
        return None
    return scalars.poly_power(determinant(poly), -1) * (trace(poly) * poly.ring.identity(poly.shape.rows) - poly)


def _rank_one_part(poly: Poly) -> Poly | None:
    """The terms that are outer products, if together they are one."""
    ring = poly.ring
    halves = {}
    for *_, word in poly:
        cut = next((place + 1 for place, letter in enumerate(word) if ring.nodes[letter].shape.cols is ex.ONE), 0)
        if cut:
            halves[word] = word[:cut], word[cut:]
    part = Poly(ring, poly.shape, {key: number for key, number in poly.terms.items() if key[1] in halves})
    if len(halves) < 2:
        return part if halves else None
    # A table has rank one when each of its 2 x 2 minors vanishes.
    ring.spend(len(halves) ** 2)
    cell = part.coefficient_of
    minors = (
        cell(a + b) * cell(c + d) - cell(a + d) * cell(c + b) for a, b in halves.values() for c, d in halves.values()
    )
    return None if any(minors) else part


def _by_sherman_morrison(poly: Poly) -> Poly | None:
    update = _rank_one_part(poly)
    if update is None or not is_known_invertible(poly - update):
        return None
    known = inverse(poly - update)
    return known - scalars.poly_power(poly.ring.scalar(1) + trace(known * update), -1) * known * update * known


def _inverse_letter(poly: Poly) -> Poly:
    ring = poly.ring
    scale, monic = _monic(poly)
    if monic.key not in ring.inverted and _monic(poly.T)[1].key in ring.inverted:
        return _inverse_letter(poly.T).T
    if monic.key not in ring.inverted:
        weight = max(ring.weights.values()) + WEIGHT_STEP
        ring.inverted[monic.key] = ring.letter(ex.Inverse(monic.node), monic.T.key == monic.key, weight)
    letter = ring.inverted[monic.key]
    ring.inverses.update({letter: monic, ring.flips[letter]: monic.T})
    found, identity = ring.word((letter,)), ring.identity(poly.shape.rows)
    ring.relations[letter] = [monic * found - identity, found * monic - identity]
    return ring.scalar(*scalars.power(ring, scale, -1)) * found


def pseudo_inverse(poly: Poly) -> Poly:
    ring, flipped = poly.ring, poly.T
    if not poly:
        return flipped
    if is_known_invertible(poly):
        return inverse(poly)
    if is_known_invertible(flipped * poly):
        return inverse(flipped * poly) * flipped
    if is_known_invertible(poly * flipped):
        return flipped * inverse(poly * flipped)
    if poly.shape.is_scalar:
        return ring.opaque(ex.PseudoInverse(poly.node))
    scale, monic = _monic(poly)
    return ring.scalar(*scalars.power(ring, scale, -1)) * _monic_pseudo_inverse(monic)


def _monic_pseudo_inverse(poly: Poly) -> Poly:
    ring, flipped = poly.ring, poly.T
    (_, monomial, word), *others = poly
    if not others and not monomial and len(word) % 2 == 0 and word == ring.flipped(word):
        half = pseudo_inverse(ring.word(word[len(word) // 2 :]))
        return half * half.T
    if sorted(flipped.terms.items()) < sorted(poly.terms.items()):
        return _monic_pseudo_inverse(flipped).T
    letter = ring.letter(ex.PseudoInverse(poly.node), flipped.key == poly.key)
    found = ring.word((letter,))
    left, right = found * poly, poly * found
    ring.relations[letter] = [right * poly - poly, left * found - found, left - left.T, right - right.T]
    return found


def power(poly: Poly, exponent: Fraction | int) -> Poly:
    ring = poly.ring
    if exponent.denominator == 1:
        return (poly if exponent >= 0 else inverse(poly)) ** abs(int(exponent))
    found = _entrywise_power(poly, exponent)
    if found is not None:
        return found
    if exponent.denominator > HIGHEST_ROOT:
        return ring.opaque(ex.Power(poly.node, ex.Number(exponent)))
    scale, monic = _monic(poly)
    if scale.number < 0 or any(ring.sign(atom) is not Sign.POSITIVE for atom, _ in scale.monomial):
        scale, monic = Factors(1), poly
    letter = ring.letter(ex.Power(monic.node, ex.Number(Fraction(1, exponent.denominator))), monic.T.key == monic.key)
    root = ring.word((letter,))
    ring.relations[letter] = [root**exponent.denominator - monic]
    return ring.scalar(*scalars.power(ring, scale, exponent)) * power(root, exponent.numerator)


def determinant(poly: Poly) -> Poly:
    ring, size = poly.ring, poly.shape.rows
    if poly.shape.is_scalar or not poly:
        return poly if poly else ring.scalar(0)
    if _is_written_out(poly):
        return (trace(poly) ** 2 - trace(poly * poly)).scaled(Fraction(1, 2))
    words = sorted({word for *_, word in poly}, key=ring.rank)
    if len(words) == 1:
        scale = scalars.factorised(poly.coefficient_of(words[0]))
        return _scale_determinant(ring, scale, size) * _word_determinant(ring, words[0])
    index = ex.fresh_index(poly.node)
    if (entries := indexed.diagonal_entry(poly, index)) is not None:
        return ring.normal(ex.ProductOver(entries.node, index, ex.Number(1), ex.size_node(size)))
    update = _rank_one_part(poly)
    if update is not None and is_known_invertible(poly - update):
        return determinant(poly - update) * (ring.scalar(1) + trace(inverse(poly - update) * update))
    for word in words:
        pivot = poly.coefficient_of(word) * ring.word(word, size)
        if len(pivot) == 1 and all(_is_square(ring, letter) for letter in word) and is_known_invertible(pivot):
            return determinant(pivot) * _determinant_beside_identity(inverse(pivot) * (poly - pivot))
    scale, monic = _monic(poly)
    return _scale_determinant(ring, scale, size) * _determinant_atom(monic)


def _scale_determinant(ring: Ring, scale: Factors, size: object) -> Poly:
    return scalars.symbolic_power(ring, scale, ring.normal(ex.size_node(size)))


def _determinant_atom(poly: Poly) -> Poly:
    return poly.ring.opaque(ex.Determinant(min(poly, poly.T, key=lambda form: sorted(form.terms.items())).node))


def _word_determinant(ring: Ring, word: Word) -> Poly:
    if not word:
        return ring.scalar(1)
    if len(word) > 1 and (_is_square(ring, word[0]) or _is_square(ring, word[-1])):
        cut = 1 if _is_square(ring, word[0]) else -1
        return _word_determinant(ring, word[:cut]) * _word_determinant(ring, word[cut:])
    node = ring.nodes[min(word[0], ring.flips[word[0]])]
    if len(word) == 1 and type(node) is ex.Inverse:
        return scalars.poly_power(determinant(ring.normal(node.operand)), -1)
    if len(word) == 1 and type(node) is ex.Power and (count := ring.normal(node.exponent)):
        return scalars.symbolic_power(ring, scalars.factorised(determinant(ring.normal(node.base))), count)
    if len(word) == 1 and word[0] in ring.diagonals:
        index = ring.diagonals[word[0]].index
        return ring.normal(ex.ProductOver(indexed.entry(ring, word[0], index).node, *node.args[1:]))
    found = _determinant_atom(Poly(ring, ring.shape(word), {((), word): 1}))
    if len(word) == 1 and type(node) is ex.Variable and ex.Property.ORTHOGONAL in node.properties:
        atom = ring.atom(ex.Determinant(node))
        ring.involutions.add(atom)
        ring.settling.add(atom)
    return found


def _determinant_beside_identity(poly: Poly) -> Poly:
    """det(I + A), by det(I + UV) = det(I + VU) and det(I + A) = det(A) det(I + A⁻¹)."""
    ring = poly.ring
    words = {word for *_, word in poly}
    if len(words) > 1 or not any(words):
        return _determinant_atom(ring.identity(poly.shape.rows) + poly)
    (word,) = words
    least = min(rotations(ring, word))
    if all(_is_square(ring, letter) for letter in word) and is_known_invertible(poly):
        other = inverse(poly)
        if len(other) == 1 and min(rotations(ring, next(iter(other))[2]), default=least) < least:
            return determinant(poly) * _determinant_beside_identity(other)
    turned = min((ring.word(turn) for turn in sorted(rotations(ring, word))), key=_weight)
    whole = ring.identity(turned.shape.rows) + poly.coefficient_of(word) * turned
    return determinant(whole) if _weight(turned) < ring.rank(word)[0] else _determinant_atom(whole)


def _weight(poly: Poly) -> int:
    return max((poly.ring.rank(word)[0] for *_, word in poly), default=0)
