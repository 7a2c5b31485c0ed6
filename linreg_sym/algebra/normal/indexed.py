"""Entries, sums over an index, entrywise functions and blocks, in the normal form.

An entry is a product with a unit vector, yᵢ = eᵢᵀy. A sum closes its index by Σᵢ f(i) eᵢeᵢᵀ = diag(f), where the
diagonal matrix is a letter. So a sum over rows and its matrix form have one normal form.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import count

import sympy

from linreg_sym import expr as ex
from linreg_sym.algebra.normal.ring import Block, Diagonal, GiveUp, Monomial, Poly, Ring, Word, times
from linreg_sym.algebra.scope import indices_in
from linreg_sym.algebra.terms.layout import length


def ones(ring: Ring, size: sympy.Expr) -> Poly:
    return ring.scalar(1) if size is ex.ONE else ring.opaque(ex.Ones(size))


def unit(ring: Ring, size: sympy.Expr, position: ex.Node) -> Poly:
    return ring.scalar(1) if size is ex.ONE else ring.word((_unit_letter(ring, size, position),))


def _unit_letter(ring: Ring, size: sympy.Expr, position: ex.Node) -> int:
    position = ring.normal(position).node
    letter = ring.letter(ex.Row(ex.Identity(size), position))
    if letter not in ring.blocks:
        place = ex.as_integer(position)
        if place is None:
            raise GiveUp
        ring.blocks[letter] = Block(place - 1, ex.ONE)
    return letter


def embeddings(ring: Ring, sizes: Sequence[sympy.Expr]) -> list[Poly]:
    """The matrices Eₖ with which a stack of blocks Aₖ of these heights is Σ EₖAₖ."""
    total = sympy.Add(*sizes)
    if len(sizes) == 1:
        return [ring.identity(total)]
    letters = []
    for place, size in enumerate(sizes):
        offset = sympy.Add(*sizes[:place])
        if size is ex.ONE:
            letters.append(_unit_letter(ring, total, ex.size_node(offset + 1)))
            continue
        above, below = ([ex.Zeros(ex.Shape(rows, size))] if rows else [] for rows in (offset, total - offset - size))
        letters.append(ring.letter(ex.Stack(*above, ex.Identity(size), *below)))
        ring.blocks[letters[-1]] = Block(offset, size)
    *others, last = [(letter, ring.flips[letter]) for letter in letters]
    if last not in ring.rules:
        ring.add_rule(last, ring.identity(total) - ring.total(map(ring.word, others), ex.Shape(total, total)))
    return [ring.word((letter,)) for letter in letters]


def of_pair(ring: Ring, left: int, right: int) -> Poly | None:
    """The product of two letters that are diagonal, ones, unit vectors or blocks of the identity, if it simplifies."""
    if left in ring.diagonals and right in ring.diagonals:
        index = ex.fresh_index(ring.nodes[left], ring.nodes[right])
        return diagonal(entry(ring, left, index) * entry(ring, right, index), index, ring.nodes[left].shape.rows)
    column = ring.flips[left]
    for first, second, flip in ((column, right, False), (right, column, True)):
        node, other = ring.nodes[first], ring.nodes[second]
        found = None
        if first in ring.diagonals and second in ring.blocks and type(other) is ex.Row:
            found = entry(ring, first, other.row) * ring.word((second,))
        elif first in ring.blocks and type(other) is ex.Ones:
            found = ones(ring, node.shape.cols)
        if found is not None:
            return found.T if flip else found
    if column == right and type(ring.nodes[right]) is ex.Ones:
        return ring.normal(ex.size_node(ring.nodes[right].shape.rows))
    if column in ring.blocks and right in ring.blocks:
        lower, upper = ring.blocks[column], ring.blocks[right]
        if column == right:
            return ring.identity(lower.size)
        if any((b.offset - a.offset - a.size).is_nonnegative for a, b in ((lower, upper), (upper, lower))):
            return ring.zero(ex.Shape(lower.size, upper.size))
    return None


def entry(ring: Ring, letter: int, position: ex.Node) -> Poly:
    """The entry of a diagonal letter."""
    monomial, index = ring.diagonals[letter]
    return _renamed(Poly(ring, ex.SCALAR, {(monomial, ()): 1}), index, position)


def diagonal_entry(poly: Poly, position: ex.Node) -> Poly | None:
    """The entry of a matrix that is plainly diagonal."""
    ring = poly.ring
    if not all(not word or (len(word) == 1 and word[0] in ring.diagonals) for *_, word in poly):
        return None
    return poly.mapped(lambda word: entry(ring, word[0], position) if word else ring.scalar(1), ex.SCALAR)


def _renamed(poly: Poly, index: ex.Index, position: ex.Node) -> Poly:
    if index == position:
        return poly
    node = poly.node
    poly.ring.spend(10 + 2 * int(length(node)))
    return poly.ring.normal(ex.substitute(node, {index: position}))


def bound_name(body: ex.Node, index: ex.Index) -> ex.Index:
    """The name that a bound index takes in the normal form: the first that the body does not use otherwise."""
    taken = {part for part in ex.walk(ex.substitute(body, {index: ex.Index("#")})) if type(part) is ex.Index}
    return next(name for name in (ex.Index(f"#{number}") for number in count()) if name not in taken)


def _split(ring: Ring, monomial: Monomial, index: ex.Index) -> tuple[Monomial, Monomial]:
    varying = tuple(power for power in monomial if index in indices_in(ring.nodes[power[0]]))
    return tuple(power for power in monomial if power not in varying), varying


def diagonal(entries: Poly, index: ex.Index, size: sympy.Expr) -> Poly:
    """The diagonal matrix with these entries."""
    ring = entries.ring
    parts = []
    for number, monomial, _ in entries:
        fixed, varying = _split(ring, monomial, index)
        body = Poly(ring, ex.SCALAR, {(varying, ()): 1})
        name = bound_name(body.node, index) if varying else index
        for factor, renamed, _ in _renamed(body, index, name):
            also_fixed, varying = _split(ring, renamed, name)
            matrix = _diagonal_letter(ring, Diagonal(varying, name), size) if varying else ring.identity(size)
            parts.append(matrix.scaled(number * factor, times(fixed, also_fixed)))
    return ring.total(parts, ex.Shape(size, size))


def _diagonal_letter(ring: Ring, entries: Diagonal, size: sympy.Expr) -> Poly:
    basis = ex.Row(ex.Identity(size), entries.index)
    body = ex.Product(Poly(ring, ex.SCALAR, {(entries.monomial, ()): 1}).node, basis, ex.Transpose(basis))
    letter = ring.letter(ex.SumOver(body, entries.index, ex.Number(1), ex.size_node(size)), symmetric=True)
    ring.diagonals[letter] = entries
    return ring.word((letter,))


def sum_over(body: Poly, index: ex.Index, size: sympy.Expr) -> Poly:
    """The sum for the index from 1 to `size`."""
    ring = body.ring
    column = _unit_letter(ring, size, index)
    row, every = ring.flips[column], ones(ring, size)
    parts = []
    for number, monomial, word in body:
        fixed, varying = _split(ring, monomial, index)
        places = [place for place, letter in enumerate(word) if index in indices_in(ring.nodes[letter])]
        start, stop = (places[0], places[-1] + 1) if places else (0, 0)
        middle = word[start:stop]
        if middle in ((), (column,), (row,), (column, row)):
            found = diagonal(Poly(ring, ex.SCALAR, {(varying, ()): 1}), index, size)
            found = found if column in middle else every.T * found
            found = found if row in middle else found * every
        else:
            part = Poly(ring, ring.shape(middle), {(varying, middle): 1})
            found = opaque_repeat(ex.SumOver, part, index, ex.Number(1), ex.size_node(size))
        after = ring.word(word[stop:], ex.ONE if middle else body.shape.rows)
        parts.append((ring.word(word[:start]) * found * after).scaled(number, fixed))
    return ring.total(parts, body.shape)


def opaque_repeat(kind: type[ex.Repeated], body: Poly, index: ex.Index, lower: ex.Node, upper: ex.Node) -> Poly:
    name = bound_name(body.node, index)
    return body.ring.opaque(kind(_renamed(body, index, name).node, name, lower, upper))


def _entries_in(ring: Ring, letter: int) -> tuple[dict[Word, int], dict[Word, int]]:
    """The factors of a diagonal letter that are entries of a column c, and those on the diagonal of a matrix A.

    Each is given as the word of c or A, and the atom.
    """
    monomial, index = ring.diagonals[letter]
    column = _unit_letter(ring, ring.nodes[letter].shape.rows, index)
    columns: dict[Word, int] = {}
    matrices: dict[Word, int] = {}
    for atom, exponent in monomial:
        word = ring.inner_products.get(atom)
        if word and exponent >= 1 and exponent.denominator == 1:
            opening, *rest = word if word[0] == ring.flips[column] else ring.flipped(word)
            inside = rest[:-1] if rest[-1] == column else rest
            if opening == ring.flips[column] and not any(index in indices_in(ring.nodes[part]) for part in inside):
                (columns if inside is rest else matrices)[tuple(inside)] = atom
    return columns, matrices


def _exchanged(ring: Ring, letter: int, atom: int, columns: Sequence[Word]) -> Poly:
    """The diagonal letter with one of its factors taken out, and the entries of some columns put in."""
    monomial, index = ring.diagonals[letter]
    size = ring.nodes[letter].shape.rows
    fresh = ex.fresh_index(ring.nodes[letter], *(ring.nodes[part] for column in columns for part in column))
    entries = _renamed(Poly(ring, ex.SCALAR, {(times(monomial, ((atom, -1),)), ()): 1}), index, fresh)
    for column in columns:
        entries *= ring.word((ring.flips[_unit_letter(ring, size, fresh)], *column))
    return diagonal(entries, fresh, size)


def with_largest_vector_outside(ring: Ring, word: Word) -> Poly | None:
    """diag(a) b equals diag(b) a. The longer of the two stays outside, where rules for inverses can see it."""
    if not any(letter in ring.diagonals for letter in word):
        return None
    for turned in (word, ring.flipped(word)):
        for place in reversed(range(len(turned))):
            ends = [end for end in range(place, len(turned)) if ring.nodes[turned[end]].shape.cols is ex.ONE]
            columns = _entries_in(ring, turned[place])[0] if turned[place] in ring.diagonals and ends else {}
            if not columns:
                continue
            outside, largest = turned[place + 1 : ends[0] + 1], max(columns, key=lambda c: _column_rank(ring, c))
            if _column_rank(ring, largest) > _column_rank(ring, outside):
                swapped = _exchanged(ring, turned[place], columns[largest], [outside]) * ring.word(largest)
                found = ring.word(turned[:place]) * swapped * ring.word(turned[ends[0] + 1 :])
                return found if turned is word else found.T
    return None


def _column_rank(ring: Ring, column: Word) -> tuple[object, ...]:
    first = ring.nodes[column[0]]
    is_weight = type(first) is ex.Variable and ex.Property.POSITIVE in first.properties
    return type(first) is not ex.Ones, len(column), not is_weight, column


def inner_product(ring: Ring, word: Word, trace: Callable[[Poly], Poly]) -> Poly | None:
    """A 1 x 1 product with a diagonal letter, rewritten. A sum over the diagonal of a matrix is a trace."""
    for place, letter in enumerate(word):
        matrices = _entries_in(ring, letter)[1] if letter in ring.diagonals else {}
        if matrices:
            largest = max(matrices, key=ring.rank)
            weights = _exchanged(ring, letter, matrices[largest], [ring.flipped(word[:place]), word[place + 1 :]])
            return trace(weights * ring.word(largest))
    return with_largest_vector_outside(ring, word)
