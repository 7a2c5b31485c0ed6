"""The planner's normal form of a product: an `ex.Term` with transposes inside, in which no inverse cancels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from linreg_sym import expr as ex
from linreg_sym.numeric.planning.nodes import Centring

LARGEST_MERGED_POWER = 8


def whole_exponent(node: ex.Node) -> int | None:
    if type(node) is ex.Number and node.value.denominator == 1 and abs(node.value) <= LARGEST_MERGED_POWER:
        return int(node.value)
    return None


@lru_cache(maxsize=4096)
def term_of(node: ex.Node) -> ex.Term:
    if type(node) is ex.Number:
        return ex.Term(node.value)
    if type(node) is ex.Product and not ex.is_inner(node):
        return _multiplied(node.args)
    if type(node) is ex.Power and node.is_scalar and (exponent := whole_exponent(node.exponent)) is not None:
        base = term_of(node.base)
        if base.coefficient and max(map(abs, base.coefficient.as_integer_ratio())) < 2**53:
            return base**exponent
    return ex.Term.atom(node)


def _multiplied(factors: Iterable[ex.Node]) -> ex.Term:
    """The scalars in the order written, then the inner products, then the arrays."""
    terms = list(map(term_of, factors))
    arrays = ex.Term.product(term.unscaled for term in terms if term.chain)
    inner = [ex.Term.atom(_ones_first(base), power) for base, power in arrays.scalars]
    return ex.Term.product([*(term.scale for term in terms if term.is_scaled), *inner]).with_chain(arrays.chain)


def _ones_first(inner: ex.Node) -> ex.Node:
    """vᵀ1 as 1ᵀv, so that both are one sum."""
    ends_in_ones = [type(end) is ex.Ones for end in (transposed(inner.args[0]), inner.args[-1])]
    return ex.Product(*mirrored(inner.args)) if ends_in_ones == [False, True] else inner


def product(*factors: ex.Node) -> ex.Node:
    """The product in normal form. Scalars may stand anywhere."""
    term = _multiplied(factors)
    if not term.coefficient or any(type(factor) is ex.Zeros for factor in factors):
        return ex.zero(ex.Product(*factors).shape)
    return term.node


def reciprocal(scalar: ex.Node) -> ex.Node:
    return ex.Power(scalar, ex.Number(-1))


def mirrored(chain: Sequence[ex.Node]) -> ex.Chain:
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
        return term.with_chain(mirrored(term.chain)).node
    symmetric = (
        (type(node) is ex.Variable and ex.Property.SYMMETRIC in node.properties)
        or (type(node) is ex.Inverse and is_symmetric(node.operand))
        or (type(node) is ex.Sum and _mirror_sums(node, node))
    )
    return node if symmetric else ex.Transpose(node)


def is_symmetric(node: ex.Node) -> bool:
    return transposed(node) == node


def are_equal(left: ex.Term, right: ex.Term) -> bool:
    """Whether two terms differ at most in the order of their scalars."""
    same_scalars = dict(left.scalars) == dict(right.scalars)
    return same_scalars and (left.coefficient, left.chain) == (right.coefficient, right.chain)


def are_mirrors(left: ex.Node, right: ex.Node) -> bool:
    return transposed(left) == right or (type(left) is ex.Sum and _mirror_sums(left, right))


def _mirror_sums(left: ex.Node, right: ex.Node) -> bool:
    return Counter(map(transposed, ex.terms_of(left))) == Counter(ex.terms_of(right))


def chain_of(node: ex.Node) -> ex.Chain:
    """The arrays of a product; of an inner product, too."""
    return node.args if ex.is_inner(node) else term_of(node).chain


def entrywise_factors(node: ex.Node) -> tuple[ex.Node, ...]:
    return node.args if type(node) is ex.Hadamard else (node,)
