"""When two factors are alike: a key for each kind of node that can be written in several ways."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from linreg_sym import expr as ex
from linreg_sym.algebra.terms.products import (
    Term,
    factor_key,
    key_rule,
    remembered,
    signature,
    signature_of,
    term_of,
    terms_in,
)


@key_rule.register
def _sum_key(node: ex.Sum) -> Hashable:
    return signature(node)


@key_rule.register
def _transpose_key(node: ex.Transpose) -> Hashable:
    if type(node.operand) is ex.Sum:
        return signature_of(term.T for term in terms_in(node.operand))
    return ex.Transpose, signature(node.operand)


@key_rule.register
def _product_key(node: ex.Product) -> Hashable:
    if any(factor.is_scalar for factor in node.args):
        return ex.Product, signature(node)
    forwards = Term(chain=node.args)
    return frozenset((forwards.key, forwards.T.key)) if node.is_scalar else forwards.key


@key_rule.register
def _trace_key(node: ex.Trace) -> Hashable:
    inner = term_of(node.operand)
    chains = [tuple(map(factor_key, term.chain)) for term in (inner, inner.T)]
    turns = frozenset(chain[turn:] + chain[:turn] for chain in chains for turn in range(len(chain)))
    return ex.Trace, inner.coefficient, inner.scale.key, turns


@key_rule.register
def _norm_key(node: ex.Norm) -> Hashable:
    opposite = signature_of(term.times(-1) for term in terms_in(node.operand))
    return ex.Norm, node.order, frozenset((signature(node.operand), opposite))


@key_rule.register
def _hadamard_key(node: ex.Hadamard) -> Hashable:
    return ex.Hadamard, frozenset(Counter(map(signature, node.args)).items())


@key_rule.register
def _repeated_key(node: ex.Repeated) -> Hashable:
    # Σᵢ Σⱼ is keyed as a sum over #2 of a sum over #1, whatever its indices are called.
    neutral = ex.Index(f"#{_nesting(node)}")
    body = ex.substitute(node.body, {node.index: neutral})
    return type(node).__name__, signature(body), signature(node.lower), signature(node.upper)


@remembered
def _nesting(node: ex.Node) -> int:
    return isinstance(node, ex.Repeated) + max(map(_nesting, node.args), default=0)
