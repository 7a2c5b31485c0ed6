"""Polynomials over numbered atoms: a term is a number, a monomial in scalar atoms and a word in matrix letters."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from fractions import Fraction
from math import floor
from typing import NamedTuple

import sympy

from linreg_sym import expr as ex
from linreg_sym.algebra.scope import indices_in
from linreg_sym.algebra.signs import Sign, entry_sign
from linreg_sym.algebra.terms.layout import length

Rational = int | Fraction
Monomial = tuple[tuple[int, Rational], ...]
Word = tuple[int, ...]
Terms = dict[tuple[Monomial, Word], Rational]

MOST_WORK = 60_000
MOST_BITS = 20_000


class GiveUp(Exception):
    """The work allowed is used up, or the formula exists nowhere."""


class Diagonal(NamedTuple):
    """A diagonal matrix whose entry at `index` is `monomial`."""

    monomial: Monomial
    index: ex.Index


class Block(NamedTuple):
    """The columns of an identity matrix that come after `offset` others."""

    offset: sympy.Expr
    size: sympy.Expr


def exact(number: Rational) -> Rational:
    """A whole number as an `int`, which hashes and multiplies far faster."""
    return number.numerator if number.denominator == 1 else number


def times(left: Monomial, right: Monomial) -> Monomial:
    if not left or not right:
        return left or right
    exponents = dict(left)
    for atom, exponent in right:
        exponents[atom] = exact(exponents.get(atom, 0) + exponent)
    return tuple(sorted(power for power in exponents.items() if power[1]))


def raised(monomial: Monomial, exponent: Rational) -> Monomial:
    return tuple((atom, exact(power * exponent)) for atom, power in monomial) if exponent else ()


def number_power(base: Rational, exponent: int) -> Rational:
    if (base.numerator.bit_length() + base.denominator.bit_length() - 2) * abs(exponent) > MOST_BITS:
        raise GiveUp
    return exact(Fraction(base) ** exponent)


class Poly:
    """The empty word is the identity matrix, or the scalar 1."""

    __slots__ = ("ring", "shape", "terms")

    def __init__(self, ring: Ring, shape: ex.Shape, terms: Terms) -> None:
        self.ring, self.shape, self.terms = ring, shape, terms

    def __iter__(self) -> Iterator[tuple[Rational, Monomial, Word]]:
        return ((number, monomial, word) for (monomial, word), number in self.terms.items())

    def __len__(self) -> int:
        return len(self.terms)

    @property
    def key(self) -> Hashable:
        return self.shape, frozenset(self.terms.items())

    def __add__(self, other: Poly) -> Poly:
        return self.ring.total((self, other), self.shape)

    def __sub__(self, other: Poly) -> Poly:
        return self + other.scaled(-1)

    def scaled(self, factor: Rational, monomial: Monomial = ()) -> Poly:
        terms: Terms = {}
        self.ring.spend(len(self))
        for number, own, word in self:
            self.ring.put(terms, number * factor, times(own, monomial), word)
        return Poly(self.ring, self.shape, terms)

    def __mul__(self, other: Poly) -> Poly:
        ring, shape = self.ring, ex.Shape(self.shape.rows, other.shape.cols)
        if self.shape.is_scalar or other.shape.is_scalar:
            shape = other.shape if self.shape.is_scalar else self.shape
        ring.spend(len(self) * len(other))
        terms: Terms = {}
        for (left_monomial, left), left_number in self.terms.items():
            for (right_monomial, right), right_number in other.terms.items():
                number, monomial = left_number * right_number, times(left_monomial, right_monomial)
                if left and right:
                    for (fallen_out, word), factor in ring.word(left + right).terms.items():
                        ring.put(terms, number * factor, times(monomial, fallen_out), word)
                else:
                    ring.put(terms, number, monomial, left or right)
        return Poly(ring, shape, terms)

    def __pow__(self, exponent: int) -> Poly:
        if exponent < 2:
            return self if exponent else self.ring.identity(self.shape.rows)
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half

    def mapped(self, change: Callable[[Word], Poly], shape: ex.Shape) -> Poly:
        """The image under a linear map that is given on words."""
        return self.ring.total((change(word).scaled(number, monomial) for number, monomial, word in self), shape)

    @property
    def T(self) -> Poly:
        ring = self.ring
        return self.mapped(lambda word: ring.word(ring.flipped(word), self.shape.rows), self.shape.T)

    def coefficient_of(self, word: Word) -> Poly:
        return Poly(self.ring, ex.SCALAR, {(monomial, ()): number for number, monomial, own in self if own == word})

    @property
    def node(self) -> ex.Node:
        """The polynomial as a formula, which is the same for equal polynomials of one ring."""
        ring = self.ring
        terms = []
        for (monomial, word), number in sorted(self.terms.items()):
            factors = [ring.nodes[a] if e == 1 else ex.Power(ring.nodes[a], ex.Number(e)) for a, e in monomial]
            factors += [ring.nodes[letter] for letter in word]
            if not word and not self.shape.is_scalar:
                factors.append(ex.Identity(self.shape.rows))
            if number != 1 or not factors:
                factors.insert(0, ex.Number(number))
            terms.append(ex.Product(*factors) if len(factors) > 1 else factors[0])
        return ex.Sum(*terms) if len(terms) > 1 else terms[0] if terms else ex.zero(self.shape)


class Ring:
    """The atoms of one proof, what is known about them, and the work that is left.

    Atoms are numbered as they appear, and each is a formula with the value that it stands for.
    """

    def __init__(
        self, read: Callable[[ex.Node, Ring], Poly], simplify: Callable[[Ring, Word], Poly | None], continuous: bool
    ) -> None:
        self._read, self._simplify = read, simplify
        self.continuous = continuous
        self.work_left = MOST_WORK
        self.nodes: list[ex.Node] = []
        self._numbers: dict[ex.Node, int] = {}
        # Scalar atoms.
        self.sums: dict[int, Poly] = {}
        self.inner_products: dict[int, Word] = {}
        self.absolute_values: dict[int, int] = {}
        self.signs: dict[int, int] = {}
        self.logarithms: dict[int, int] = {}
        self.involutions: set[int] = set()
        self.values: dict[int, Poly] = {}
        self.settling: set[int] = set()
        self.known_signs: dict[int, Sign] = {}
        # Matrix letters.
        self.flips: dict[int, int] = {}
        self.weights: dict[int, int] = {}
        self.inverses: dict[int, Poly] = {}
        self.inverted: dict[Hashable, int] = {}
        self.diagonals: dict[int, Diagonal] = {}
        self.blocks: dict[int, Block] = {}
        self.cancelling: set[Word] = set()
        self.at_least: set[tuple[sympy.Expr, sympy.Expr]] = set()
        self.rules: dict[Word, Poly] = {}
        self.relations: dict[int, list[Poly]] = {}
        self._polys: dict[ex.Node, Poly] = {}
        self._words: dict[Word, Poly] = {}
        self._settled: dict[Monomial, Poly | None] = {}

    def spend(self, work: int) -> None:
        self.work_left -= work
        if self.work_left < 0:
            raise GiveUp

    def forget(self) -> None:
        """Drop the results so far, because a new fact or rule may simplify them."""
        self._polys.clear()
        self._words.clear()

    def add_rule(self, word: Word, value: Poly) -> None:
        self.rules[word] = value
        self._words.clear()

    def set_value(self, atom: int, value: Poly) -> None:
        self.values[atom] = value
        self.settling.add(atom)
        self._settled.clear()
        self.forget()

    def normal(self, node: ex.Node) -> Poly:
        if node not in self._polys:
            self.spend(4)
            self._polys[node] = self._read(node, self)
        return self._polys[node]

    def atom(self, node: ex.Node) -> int:
        if node not in self._numbers:
            self.spend(int(length(node)) // 2)
            self._numbers[node] = len(self.nodes)
            self.nodes.append(node)
        return self._numbers[node]

    def letter(self, node: ex.Node, symmetric: bool = False, weight: int = 1) -> int:
        letter = self.atom(node)
        if letter not in self.flips:
            flip = letter if symmetric else self.atom(ex.Transpose(node))
            self.flips.update({letter: flip, flip: letter})
            self.weights.update({letter: weight, flip: weight})
        return letter

    def opaque(self, node: ex.Node, symmetric: bool = False) -> Poly:
        return self.scalar(1, ((self.atom(node), 1),)) if node.is_scalar else self.word((self.letter(node, symmetric),))

    def flipped(self, word: Word) -> Word:
        return tuple(self.flips[letter] for letter in reversed(word))

    def rank(self, word: Word) -> tuple[int, Word]:
        """The order in which rules make words smaller."""
        return sum(self.weights[letter] for letter in word), word

    def sign(self, atom: int) -> Sign:
        return self.known_signs.get(atom) or entry_sign(self.nodes[atom])

    def learn_sign(self, atom: int, sign: Sign) -> None:
        """Note what the existence of the formula implies. Under a sum that holds only for some indices."""
        if not indices_in(self.nodes[atom]) and self.sign(atom) & sign not in (self.sign(atom), Sign(0)):
            self.known_signs[atom] = self.sign(atom) & sign

    def may_divide_by(self, monomial: Monomial) -> bool:
        """An identity between continuous functions that holds where a variable is not 0 holds where it is."""
        return all(self.sign(atom) in Sign.NONZERO or (self.continuous and self._is_free(atom)) for atom, _ in monomial)

    def _is_free(self, atom: int) -> bool:
        """Whether the atom is a variable, or a polynomial in variables."""
        if atom not in self.sums:
            return type(self.nodes[atom]) is ex.Variable
        return all(type(self.nodes[a]) is ex.Variable and type(e) is int for _, m, _ in self.sums[atom] for a, e in m)

    def scalar(self, number: Rational, monomial: Monomial = ()) -> Poly:
        terms: Terms = {}
        self.put(terms, number, monomial, ())
        return Poly(self, ex.SCALAR, terms)

    def identity(self, size: sympy.Expr) -> Poly:
        return Poly(self, ex.Shape(size, size), {((), ()): 1})

    def zero(self, shape: ex.Shape) -> Poly:
        return Poly(self, shape, {})

    def shape(self, word: Word) -> ex.Shape:
        return ex.Shape(self.nodes[word[0]].shape.rows, self.nodes[word[-1]].shape.cols)

    def word(self, word: Word, size: sympy.Expr = ex.ONE) -> Poly:
        """The product of the letters. Of none, it is the identity matrix of this size."""
        if not word:
            return self.identity(size)
        found = self._words.get(word)
        if found is None:
            self.spend(len(word) + 2)
            found = self._simplify(self, word)
            self._words[word] = found = Poly(self, self.shape(word), {((), word): 1}) if found is None else found
        return found

    def total(self, polys: Iterable[Poly], shape: ex.Shape) -> Poly:
        terms: Terms = {}
        for poly in polys:
            self.spend(1 + len(poly) // 4)
            for key, number in poly.terms.items():
                _accumulate(terms, key, number)
        return Poly(self, shape, terms)

    def put(self, terms: Terms, number: Rational, monomial: Monomial, word: Word) -> None:
        """Add one term to `terms`."""
        if type(number) is Fraction:
            number = exact(number)
        if number.numerator.bit_length() + number.denominator.bit_length() > MOST_BITS:
            raise GiveUp
        if any(atom in self.settling for atom, _ in monomial):
            if monomial not in self._settled:
                self._settled[monomial] = self._settle(monomial)
            if (settled := self._settled[monomial]) is not None:
                self.spend(len(settled))
                for factor, own, _ in settled:
                    _accumulate(terms, (own, word), number * factor)
                return
        _accumulate(terms, (monomial, word), number)

    def _settle(self, monomial: Monomial) -> Poly | None:
        """The monomial rewritten, if an exponent is outside its atom's range: (√2)² is 2, and |a|² is a²."""
        exponents = dict(monomial)
        for atom, exponent in monomial:
            node, whole, even = self.nodes[atom], floor(exponent), 2 * floor(exponent / Fraction(2))
            if type(node) is ex.Number and whole:
                return self.scalar(number_power(node.value, whole), times(monomial, ((atom, -whole),)))
            if atom in self.values and whole == exponent > 0:
                return (self.values[atom] ** whole).scaled(1, times(monomial, ((atom, -whole),)))
            if atom in self.sums and whole > 0:
                return (self.sums[atom] ** whole).scaled(1, times(monomial, ((atom, -whole),)))
            if atom in self.absolute_values and even:
                return self.scalar(1, times(times(monomial, ((atom, -even),)), ((self.absolute_values[atom], even),)))
            if atom in self.involutions and even and exponent == whole:
                return self.scalar(1, times(monomial, ((atom, -even),)))
            if atom in self.signs and exponent == whole:
                if exponent not in (1, 2):
                    return self.scalar(1, times(monomial, ((atom, 2 - whole % 2 - whole),)))
                signed = self.signs[atom]
                if signed in exponents and exponents[signed].denominator == 1:
                    swap = tuple(sorted(((atom, -1), (signed, -1), (self.absolute_value(signed), 1))))
                    return self.scalar(1, times(monomial, swap))
        return None

    def absolute_value(self, atom: int) -> int:
        found = self.atom(ex.Apply(self.nodes[atom], "abs"))
        self.absolute_values[found] = atom
        self.settling.add(found)
        return found


def _accumulate(terms: Terms, key: tuple[Monomial, Word], number: Rational) -> None:
    total = terms.get(key, 0) + number
    if total:
        terms[key] = total
    else:
        terms.pop(key, None)
