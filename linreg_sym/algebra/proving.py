"""Proofs of equality by rewriting."""

from __future__ import annotations

from linreg_sym import expr as ex
from linreg_sym.algebra.calculus.derivatives import carry_out_derivatives
from linreg_sym.algebra.expectations import carry_out_expectations
from linreg_sym.algebra.normal import is_provably_zero


def prove_equal(left: ex.Node, right: ex.Node, facts: tuple[ex.Fact, ...] = ()) -> bool:
    """True only if the two agree wherever both exist. False means that no proof was found with the work allowed.

    A derivative counts as existing where each of its parts is differentiable.
    """
    # The rules would hold the Y of ∂Y/∂x constant, and so prove anything about it as 0 = 0.
    if left.shape != right.shape or ex.implied_dependence(left, right):
        return False
    try:
        difference = carry_out_derivatives(ex.Sum(left, ex.Product(ex.Number(-1), right)), for_proof=True).result
        if ex.contains(difference, ex.Expectation, ex.Covariance):
            difference = carry_out_expectations(difference).result
    except (ex.LinregError, RecursionError):
        return False
    return is_provably_zero(difference) or (bool(facts) and is_provably_zero(difference, facts))
