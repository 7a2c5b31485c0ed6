"""The normal form of a product: a number, powers of scalars, then a chain of arrays with transposes inside."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from linreg_sym import expr as ex
from linreg_sym.numeric.planning.nodes import Centring

Chain = tuple[ex.Node, ...]
LARGEST_MERGED_POWER = 8


class Term(NamedTuple):
    """A scalar such as vᵀAw is one of the `scalars`, so `chain` is empty exactly when the term is a scalar."""

    coefficient: Fraction
    scalars: dict[ex.Node, int]
    chain: Chain

    def times(self, other: Term) -> Term:
        scalars = dict(self.scalars)
        for base, exponent in other.scalars.items():
            scalars[base] = scalars.get(base, 0) + exponent
        kept = {base: exponent for base, exponent in scalars.items() if exponent}
        return Term(self.coefficient * other.coefficient, kept, self.chain + other.chain)

    def raised(self, exponent: int) -> Term:
        """A power of the scalar part."""
        return Term(self.coefficient**exponent, {base: own * exponent for base, own in self.scalars.items()}, ())

    @property
    def scale(self) -> ex.Node:
        return self._replace(chain=()).node

    @property
    def node(self) -> ex.Node:
        factors = [ex.Number(self.coefficient)] if self.coefficient != 1 else []
        factors += [
            base if power == 1 else ex.Power(base, ex.Number(power)) for base, power in self.scalars.items() if power
        ]
        return joined([*factors, *self.chain]) if factors or self.chain else ex.Number(1)


UNIT = Term(Fraction(1), {}, ())


def joined(factors: Sequence[ex.Node]) -> ex.Node:
    return factors[0] if len(factors) == 1 else ex.Product(*factors)


def is_inner(node: ex.Node) -> bool:
    """Whether the node is a row times matrices times a column."""
    return type(node) is ex.Product and node.is_scalar and not any(factor.is_scalar for factor in node.args)


def whole_exponent(node: ex.Node) -> int | None:
    if type(node) is ex.Number and node.value.denominator == 1 and abs(node.value) <= LARGEST_MERGED_POWER:
        return int(node.value)
    return None


def term_of(node: ex.Node) -> Term:
    if type(node) is ex.Number:
        return Term(node.value, {}, ())
    if type(node) is ex.Product and not is_inner(node):
        return _multiplied(node.args)
    if type(node) is ex.Power and node.is_scalar and (exponent := whole_exponent(node.exponent)) is not None:
        base = term_of(node.base)
        if base.coefficient and max(map(abs, base.coefficient.as_integer_ratio())) < 2**53:
            return base.raised(exponent)
    return Term(Fraction(1), {node: 1}, ()) if node.is_scalar else Term(Fraction(1), {}, (node,))


def _multiplied(factors: Iterable[ex.Node]) -> Term:
    term = UNIT
    for factor in factors:
        term = term.times(term_of(factor))
    arrays = [factor for factor in term.chain if type(factor) is not ex.Identity] or term.chain[:1]
    chain: list[ex.Node] = []
    term, opening = term._replace(chain=()), 0
    for factor in arrays:
        if factor.shape.is_row:
            opening = len(chain)
        chain.append(factor)
        if factor.shape.is_column and chain[opening].shape.is_row:
            term = term.times(Term(Fraction(1), {_inner(tuple(chain[opening:])): 1}, ()))
            del chain[opening:]
            opening = 0
    return term._replace(chain=tuple(chain))


def _inner(chain: Chain) -> ex.Node:
    return ex.Product(*(mirrored(chain) if type(chain[-1]) is ex.Ones else chain))


def product(*factors: ex.Node) -> ex.Node:
    """The product in normal form. Scalars may stand anywhere."""
    term = _multiplied(factors)
    if not term.coefficient or any(type(factor) is ex.Zeros for factor in factors):
        return ex.zero(ex.Product(*factors).shape)
    return term.node


def total(terms: Iterable[ex.Node]) -> ex.Node:
    return ex.add(*terms)


def reciprocal(scalar: ex.Node) -> ex.Node:
    return ex.Power(scalar, ex.Number(-1))


def mirrored(chain: Sequence[ex.Node]) -> Chain:
    """The chain of the transposed product."""
    return tuple(map(transposed, reversed(chain)))


@lru_cache(maxsize=4096)
def transposed(node: ex.Node) -> ex.Node:
    """The transpose in normal form: the node itself if it is symmetric by its form."""
    if node.is_scalar or type(node) in (ex.Identity, ex.DiagonalMatrix, Centring):
        return node
    if type(node) is ex.Transpose:
        return node.operand
    if type(node) is ex.Zeros:
        return ex.Zeros(node.shape.T)
    if type(node) is ex.Product:
        term = term_of(node)
        return term._replace(chain=mirrored(term.chain)).node
    symmetric = (
        (type(node) is ex.Variable and ex.Property.SYMMETRIC in node.properties)
        or (type(node) is ex.Inverse and is_symmetric(node.operand))
        or (type(node) is ex.Sum and _mirror_sums(node, node))
    )
    return node if symmetric else ex.Transpose(node)


def is_symmetric(node: ex.Node) -> bool:
    return transposed(node) == node


def are_mirrors(left: ex.Node, right: ex.Node) -> bool:
    return transposed(left) == right or (type(left) is ex.Sum and _mirror_sums(left, right))


def _mirror_sums(left: ex.Node, right: ex.Node) -> bool:
    return Counter(map(transposed, ex.terms_of(left))) == Counter(ex.terms_of(right))


def chain_of(node: ex.Node) -> Chain:
    """The arrays of a product; of an inner product, too."""
    return node.args if is_inner(node) else term_of(node).chain
