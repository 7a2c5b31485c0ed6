"""Identities for inverses: products, the pseudo-inverse, push-through, Woodbury and the determinant lemma."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from linreg_sym import expr as ex
from linreg_sym.algebra.definiteness import never_invertible
from linreg_sym.algebra.laws import Assumption, Law, Lines, Rewrite
from linreg_sym.algebra.signs import is_evident
from linreg_sym.algebra.simplify.arranging import arrange
from linreg_sym.algebra.simplify.substitution import find_run, in_chains, spliced
from linreg_sym.algebra.terms import Term, chained, merged, product, sum_of, term_of, terms_in

INVERSE_OF_PRODUCT = Law("inverse of a product of square matrices", r"(A B)^{-1} = B^{-1} A^{-1}")
LEFT_PSEUDO_INVERSE = Law("pseudo-inverse with independent columns", r"A^+ = (A^\top A)^{-1} A^\top")
RIGHT_PSEUDO_INVERSE = Law("pseudo-inverse with independent rows", r"A^+ = A^\top (A A^\top)^{-1}")
PUSH_THROUGH = Law("push-through identity", r"(U V + c I)^{-1} U = U (V U + c I)^{-1}")
WOODBURY = Law("Woodbury identity", r"(A + U C V)^{-1} = A^{-1} - A^{-1} U (C^{-1} + V A^{-1} U)^{-1} V A^{-1}")
SHERMAN_MORRISON = Law(
    "Sherman-Morrison formula", r"(A + u v^\top)^{-1} = A^{-1} - \frac{A^{-1} u v^\top A^{-1}}{1 + v^\top A^{-1} u}"
)
DETERMINANT_LEMMA = Law("determinant lemma", r"\det(A + U C V) = \det(C^{-1} + V A^{-1} U) \det(C) \det(A)")


def _require_invertible(lines: Lines, *matrices: ex.Node) -> None:
    """Multiples of the identity that are plainly invertible are not worth a mention."""
    for matrix in matrices:
        needed = Assumption("nonzero" if matrix.is_scalar else "invertible", matrix)
        is_plain = type(matrix) is not ex.Sum and all(type(f) is ex.Identity for f in term_of(matrix).chain)
        if not (is_plain and is_evident(needed)):
            lines.assumptions.append(needed)


def _inverses_in(chain: ex.Chain) -> Iterator[tuple[int, ex.Node]]:
    return ((place, factor.operand) for place, factor in enumerate(chain) if type(factor) is ex.Inverse)


def invert_factors(node: ex.Node) -> list[Rewrite]:
    """(AᵀGA)⁻¹ as A⁻¹G⁻¹A⁻ᵀ, for square factors at either end of a product."""
    lines = Lines(node)

    def rule(part: ex.Node) -> ex.Node | None:
        term = term_of(part.args[0]) if type(part) is ex.Inverse and not part.is_scalar else Term()
        oblong = [place for place, factor in enumerate(term.chain) if not factor.shape.is_square]
        start, stop = (oblong[0], oblong[-1] + 1) if oblong else (0, 1)
        factors = [*term.chain[:start], Term(chain=term.chain[start:stop]).node, *term.chain[stop:]]
        if len(factors) < 2:
            return None
        _require_invertible(lines, *(f.operand if type(f) is ex.Transpose else f for f in factors))
        return ex.multiply((term.scale**-1).node, *(arrange(ex.Inverse(factor)) for factor in reversed(factors)))

    lines.write(spliced(node, rule), "Invert factor by factor.", INVERSE_OF_PRODUCT)
    return lines.written


def as_pseudo_inverse(node: ex.Node) -> list[Rewrite]:
    lines = Lines(node)

    def rule(chain: ex.Chain) -> Term | None:
        for place, gram in _inverses_in(chain):
            term, half = term_of(gram), len(term_of(gram).chain) // 2
            first, second = Term(chain=term.chain[:half]), Term(chain=term.chain[half:])
            if not half or first.T.key != second.key:
                continue
            before, after = chain[:place], chain[place + 1 :]
            if find_run(after[:half], first.chain) == 0:
                law, parts = LEFT_PSEUDO_INVERSE, (*before, ex.PseudoInverse(second.node), *after[half:])
            elif find_run(before[-half:], second.chain) == 0:
                law, parts = RIGHT_PSEUDO_INVERSE, (*before[:-half], ex.PseudoInverse(first.node), *after)
            else:
                continue
            lines.laws.append(law)
            _require_invertible(lines, gram)
            return term.scale**-1 * chained(parts)
        return None

    lines.write(in_chains(node, rule), "Recognise the pseudo-inverse.")
    return lines.written


def push_through(node: ex.Node) -> list[Rewrite]:
    lines = Lines(node)

    def turned(terms: list[Term], cut: int) -> ex.Node:
        """UV + cI as VU + cI, with V starting at `cut`."""
        (own,) = (term for term in terms if len(term.chain) > 1)
        swapped = chained(own.chain[cut:] + own.chain[:cut])
        parts = [term.scale * (swapped if term is own else term_of(ex.identity(swapped.shape.rows))) for term in terms]
        matrix = sum_of(parts, swapped.shape)
        _require_invertible(lines, matrix)
        return ex.Inverse(matrix)

    def rule(chain: ex.Chain) -> Term | None:
        for place, matrix in _inverses_in(chain):
            terms = merged(terms_in(matrix))
            others = [term.chain for term in terms if type(term.chain[0]) is not ex.Identity]
            if len(others) != 1 or len(terms) == 1:
                continue
            (inner,), before, after = others, chain[:place], chain[place + 1 :]
            for count in range(len(inner) - 1, 0, -1):
                if find_run(after[:count], inner[:count]) == 0:
                    return chained((*before, *after[:count], turned(terms, count), *after[count:]))
                if find_run(before[-count:], inner[-count:]) == 0:
                    return chained((*before[:-count], turned(terms, len(inner) - count), *before[-count:], *after))
        return None

    lines.write(in_chains(node, rule), "Push the factor through the inverse.", PUSH_THROUGH)
    return lines.written


class _Update(NamedTuple):
    """A + U C V."""

    base: ex.Node
    left: Term
    middle: Term
    right: Term

    @property
    def inverse(self) -> Term:
        return term_of(ex.Inverse(self.base))

    @property
    def projected_inverse(self) -> Term:
        """V A⁻¹U."""
        return product((self.right, self.inverse, self.left))

    @property
    def gain(self) -> ex.Node:
        """1 + vᵀA⁻¹u, for an update of rank one."""
        return ex.add(1, (self.middle * self.projected_inverse).node)

    @property
    def core(self) -> ex.Node:
        """C⁻¹ + V A⁻¹U."""
        return arrange(ex.Inverse(self.middle.node) + self.projected_inverse.node)


def _update_in(matrix: ex.Node, rank_one: bool) -> _Update | None:
    """The last product in a sum that leaves a base which can be inverted. An outer product comes first."""
    terms = merged(terms_in(matrix))
    for term in sorted(terms, key=lambda term: any(factor.shape.is_column for factor in term.chain))[::-1]:
        if len(term.chain) < 2 or len(terms) < 2:
            continue
        column = next((place for place, factor in enumerate(term.chain) if factor.shape.is_column), None)
        start, stop = (1, len(term.chain) - 1) if column is None else (column + 1, column + 1)
        middle = term.scale * chained(term.chain[start:stop] or [ex.identity(term.chain[start].shape.rows)])
        base = sum_of([other for other in terms if other is not term], matrix.shape)
        if (column is not None or not rank_one) and middle.shape.is_square and not never_invertible(base):
            return _Update(base, chained(term.chain[:start]), middle, chained(term.chain[stop:]))
    return None


def _updated(
    node: ex.Node, kind: type[ex.Unary], formula: Callable[[Lines, _Update], ex.Node], law: Law
) -> list[Rewrite]:
    lines = Lines(node)

    def rule(part: ex.Node) -> ex.Node | None:
        update = _update_in(part.args[0], rank_one=law is SHERMAN_MORRISON) if type(part) is kind else None
        return update and formula(lines, update)

    lines.write(spliced(node, rule), f"Apply the {law.name}.", law)
    return lines.written


def _woodbury(lines: Lines, update: _Update) -> ex.Node:
    _require_invertible(lines, update.base, update.middle.node, update.core)
    parts = (update.inverse, update.left, term_of(ex.Inverse(update.core)), update.right, update.inverse)
    return update.inverse.node - product(parts).node


def _sherman_morrison(lines: Lines, update: _Update) -> ex.Node:
    denominator = update.gain
    _require_invertible(lines, update.base, denominator)
    numerator = product((update.middle, update.inverse, update.left, update.right, update.inverse))
    sign = 1 if numerator.coefficient > 0 else -1
    return update.inverse.node + ex.Quotient(numerator.times(sign).node, denominator) * -sign


def _determinant_lemma(lines: Lines, update: _Update) -> ex.Node:
    _require_invertible(lines, update.base)
    if update.middle.shape.is_scalar:
        return ex.Product(update.gain, ex.Determinant(update.base))
    _require_invertible(lines, update.middle.node)
    parts = (update.core, update.middle.node, update.base)
    return ex.multiply(*(ex.Determinant(part) for part in parts if type(part) is not ex.Identity))


def woodbury(node: ex.Node) -> list[Rewrite]:
    return _updated(node, ex.Inverse, _woodbury, WOODBURY)


def sherman_morrison(node: ex.Node) -> list[Rewrite]:
    return _updated(node, ex.Inverse, _sherman_morrison, SHERMAN_MORRISON)


def determinant_lemma(node: ex.Node) -> list[Rewrite]:
    return _updated(node, ex.Determinant, _determinant_lemma, DETERMINANT_LEMMA)
