"""Quotients, roots, logarithms, exponentials and absolute values of scalars, in the normal form."""

from __future__ import annotations

from fractions import Fraction
from functools import reduce
from math import ceil
from typing import NamedTuple

import sympy

from linreg_sym import expr as ex
from linreg_sym.algebra.normal.ring import GiveUp, Monomial, Poly, Rational, Ring, exact, number_power, raised, times
from linreg_sym.algebra.signs import Sign

LARGEST_TRIAL_DIVISOR = 1000


class Factors(NamedTuple):
    """A scalar as one product, in which a sum is an atom and is not multiplied out."""

    number: Rational
    monomial: Monomial = ()

    def times(self, other: Factors) -> Factors:
        return Factors(self.number * other.number, times(self.monomial, other.monomial))


def factors_of(ring: Ring, node: ex.Node) -> Factors:
    """The factors of a scalar, following the products that it is written with."""
    if type(node) is ex.Defined:
        return factors_of(ring, node.body)
    if type(node) is ex.Product and any(factor.is_scalar for factor in node.args):
        arrays = [factor for factor in node.args if not factor.is_scalar]
        scalars = [factor for factor in node.args if factor.is_scalar] + ([ex.Product(*arrays)] if arrays else [])
        return reduce(Factors.times, (factors_of(ring, factor) for factor in scalars))
    if type(node) is ex.Quotient:
        return factors_of(ring, node.numerator).times(power(ring, factors_of(ring, node.denominator), -1))
    if type(node) is ex.Power and (exponent := constant(ring.normal(node.exponent))) is not None:
        return power(ring, factors_of(ring, node.base), exponent)
    return factorised(ring.normal(node))


def constant(poly: Poly) -> Rational | None:
    return poly.terms.get(((), ()), 0) if poly.terms.keys() <= {((), ())} else None


def factorised(poly: Poly) -> Factors:
    """A scalar polynomial as the monomial that its terms share, times an atom for the sum that is left."""
    ring = poly.ring
    poly, denominator = cleared(poly)
    if len(poly) < 2:
        number, monomial, _ = next(iter(poly), (0, (), ()))
        return Factors(number, times(monomial, raised(denominator, -1)))
    tables = [dict(monomial) for _, monomial, _ in poly]
    lowest = {atom: min(table.get(atom, 0) for table in tables) for table in tables for atom in table}
    shared = tuple(sorted((atom, low) for atom, low in lowest.items() if low and atom not in ring.signs))
    rest = poly.scaled(1, raised(shared, -1))
    if not rest:
        return Factors(0)
    size = _size(rest.terms[min(rest.terms)])
    rest = rest.scaled(1 / Fraction(size))
    atom = ring.atom(rest.node)
    if len(rest) > 1:
        ring.sums[atom] = rest
        ring.settling.add(atom)
    return Factors(size, times(times(shared, ((atom, 1),)), raised(denominator, -1)))


def _size(number: Rational) -> Rational:
    return -number if number < 0 else number


def cleared(poly: Poly) -> tuple[Poly, Monomial]:
    """A numerator with no sum in a denominator, and the denominator."""
    denominator: Monomial = ()
    while True:
        below = [(atom, -e) for _, monomial, _ in poly for atom, e in monomial if e < 0 and atom in poly.ring.sums]
        if not below:
            return poly, denominator
        atom, exponent = max(below)
        step = ((atom, ceil(exponent)),)
        poly, denominator = poly.scaled(1, step), times(denominator, step)


def _oriented(ring: Ring, factors: Factors) -> Factors:
    """The same product, with a - b and b - a written by one atom."""
    found = Factors(factors.number)
    for atom, exponent in factors.monomial:
        if atom in ring.sums and exponent.denominator == 1:
            (opposite, _), *others = factorised(ring.sums[atom].scaled(-1)).monomial
            if opposite < atom and not others:
                found = found.times(Factors(-1 if exponent % 2 else 1, ((opposite, exponent),)))
                continue
        found = found.times(Factors(1, ((atom, exponent),)))
    return found


def _unsigned(ring: Ring, monomial: Monomial) -> Monomial:
    """The powers that can be negative."""
    return tuple((a, e) for a, e in monomial if e.denominator == 1 and e % 2 and ring.sign(a) not in Sign.NONNEGATIVE)


def learn(ring: Ring, factors: Factors, sign: Sign) -> None:
    """Note what follows for the atoms, when their product is known to be positive or nonnegative."""
    doubtful = _unsigned(ring, factors.monomial)
    if sign is Sign.POSITIVE:
        for atom, _ in factors.monomial:
            ring.learn_sign(atom, Sign.NONZERO)
        if factors.number < 0 and not doubtful:
            raise GiveUp
    if _decides_sign(ring, factors):
        ring.learn_sign(doubtful[0][0], sign)


def _decides_sign(ring: Ring, factors: Factors) -> bool:
    """Whether the product has the sign of just one of its atoms."""
    doubtful = _unsigned(ring, factors.monomial)
    others = [power for power in factors.monomial if power not in doubtful]
    return factors.number > 0 and len(doubtful) == 1 and all(e < 0 or ring.sign(a) in Sign.NONZERO for a, e in others)


def power(ring: Ring, factors: Factors, exponent: Rational) -> Factors:
    if not factors.number:
        if exponent < 0:
            raise GiveUp
        return Factors(0 if exponent else 1)
    if exponent < 0:
        for atom, own in factors.monomial:
            ring.learn_sign(atom, Sign.NONZERO if own > 0 else Sign.UNKNOWN)
    if exponent.denominator == 1:
        factors = _oriented(ring, factors) if exponent < 0 else factors
        return Factors(number_power(factors.number, int(exponent)), raised(factors.monomial, exponent))
    # A root exists only of what is not negative, so it is the root of the absolute value.
    if factors.number < 0 and not _unsigned(ring, factors.monomial):
        raise GiveUp
    learn(ring, factors, Sign.NONNEGATIVE)
    kept = _unsigned(ring, factors.monomial) if _decides_sign(ring, factors) else ()
    monomial = times(_absolute(ring, times(factors.monomial, raised(kept, -1))), kept)
    return Factors(1, raised(times(_primes(ring, _size(factors.number)), monomial), exponent))


def _absolute(ring: Ring, monomial: Monomial) -> Monomial:
    found: Monomial = ()
    for atom, exponent in monomial:
        if exponent.denominator == 1 and ring.sign(atom) not in Sign.NONNEGATIVE:
            ((atom, _),) = _oriented(ring, Factors(1, ((atom, 1),))).monomial
            if atom in ring.involutions:
                continue
            atom = atom if ring.sign(atom) in Sign.NONNEGATIVE else ring.absolute_value(atom)
        found = times(found, ((atom, exponent),))
    return found


def _primes(ring: Ring, number: Rational) -> Monomial:
    if number.numerator.bit_length() + number.denominator.bit_length() > 512:
        raise GiveUp
    primes = sympy.factorrat(sympy.Rational(number), limit=LARGEST_TRIAL_DIVISOR, use_rho=False, use_pm1=False)
    monomial = tuple(sorted((ring.atom(ex.Number(int(prime))), int(count)) for prime, count in sorted(primes.items())))
    ring.settling.update(atom for atom, _ in monomial)
    return monomial


def poly_power(poly: Poly, exponent: Rational) -> Poly:
    return poly.ring.scalar(*power(poly.ring, factorised(poly), exponent))


def absolute(ring: Ring, factors: Factors) -> Poly:
    return ring.scalar(_size(factors.number), _absolute(ring, factors.monomial))


def sign(ring: Ring, factors: Factors) -> Poly:
    number, monomial = _oriented(ring, factors)
    found = ring.scalar((number > 0) - (number < 0))
    for atom, exponent in monomial:
        if ring.sign(atom) is not Sign.POSITIVE:
            signed = ring.absolute_values.get(atom, atom)
            own = ring.atom(ex.Apply(ring.nodes[signed], "sign"))
            ring.signs[own] = signed
            ring.settling.add(own)
            found = found.scaled(1, ((own, 1 if exponent % 2 == 1 and signed == atom else 2),))
    return found


def logarithm(ring: Ring, factors: Factors) -> Poly:
    """ln |product|, as a sum over the atoms. That is ln(product) wherever this exists."""
    if not factors.number:
        raise GiveUp
    monomial = times(_primes(ring, _size(factors.number)), _oriented(ring, factors).monomial)
    return ring.total((_logarithm_of(ring, atom).scaled(exponent) for atom, exponent in monomial), ex.SCALAR)


def _logarithm_of(ring: Ring, atom: int) -> Poly:
    atom = ring.absolute_values.get(atom, atom)
    node = ring.nodes[atom]
    if atom in ring.involutions:
        return ring.scalar(0)
    if type(node) is ex.Apply and node.function == "exp":
        return ring.normal(node.operand)
    if type(node) is ex.Power and ring.continuous:
        return ring.normal(node.exponent) * logarithm(ring, factors_of(ring, node.base))
    if type(node) is ex.ProductOver:
        return ring.normal(ex.SumOver(ex.Apply(ex.Apply(node.body, "abs"), "log"), *node.args[1:]))
    found = ring.atom(ex.Apply(ex.Apply(node, "abs"), "log"))
    ring.logarithms[found] = atom
    return ring.scalar(1, ((found, 1),))


def exponential(poly: Poly) -> Poly:
    ring = poly.ring
    found: Monomial = ()
    for number, monomial, _ in poly:
        if len(monomial) == 1 and monomial[0][1] == 1 and monomial[0][0] in ring.logarithms:
            base = _absolute(ring, ((ring.logarithms[monomial[0][0]], 1),))
        else:
            base = ((ring.atom(ex.Apply(Poly(ring, ex.SCALAR, {(monomial, ()): 1}).node, "exp")), 1),)
        found = times(found, raised(base, exact(number)))
    return ring.scalar(1, found)


def symbolic_power(ring: Ring, base: Factors, exponent: Poly) -> Poly:
    """A positive factor goes by exp(e ln a). For any other, a^e is an atom."""
    if (number := constant(exponent)) is not None:
        return ring.scalar(*power(ring, base, number))
    allowed = Sign.NONNEGATIVE if ring.continuous else Sign.POSITIVE
    positive = tuple(
        (a, e)
        for a, e in base.monomial
        if ring.sign(a) in allowed or (ring.continuous and e % 2 != 1 and a not in ring.sums)
    )
    rest = Factors((base.number > 0) - (base.number < 0), times(base.monomial, raised(positive, -1)))
    found = exponential(exponent * logarithm(ring, Factors(_size(base.number) or 1, positive)))
    if rest == Factors(1):
        return found
    if not base.number or not ring.continuous:
        return found * ring.opaque(ex.Power(ring.scalar(*rest).node, exponent.node))
    if ex.as_integer(exponent.node) is None:
        whole = exponent.terms.get(((), ()), 0) // 1
        opaque = ring.opaque(ex.Power(ring.scalar(*rest).node, (exponent - ring.scalar(whole)).node))
        return found * opaque * ring.scalar(*power(ring, rest, whole))
    rest = _oriented(ring, rest)
    bases = [(ring.nodes[atom], own) for atom, own in rest.monomial] + [(ex.Number(-1), 1)] * (rest.number < 0)
    for count, monomial, _ in exponent:
        if not monomial:
            found *= ring.scalar(number_power(rest.number, int(count)), raised(rest.monomial, count))
            continue
        for node, own in bases:
            atom = ring.atom(ex.Power(node, Poly(ring, ex.SCALAR, {(monomial, ()): 1}).node))
            if node == ex.Number(-1):
                ring.involutions.add(atom)
                ring.settling.add(atom)
            found = found.scaled(1, ((atom, exact(own * count)),))
    return found
