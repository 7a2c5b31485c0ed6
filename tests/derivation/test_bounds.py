import pytest

import linreg_sym as ls

S = "X: N x M; y: N; w: M; a: scalar; A: M x M; d: M; lambda: positive"


def test_a_bound_is_a_step_that_verifies_and_prints():
    bounded = ls.start("X^T X + lambda I", S).at_least("lambda I_M")
    assert bounded.steps[-1].relation == "succeq"
    assert r"\succeq" in bounded.to_latex()
    assert bounded.verify()


@pytest.mark.parametrize(("line", "bound"), [("a^2", "a"), ("y^T X w", "0"), ("A + A^T", "0")])
def test_a_bound_without_a_proof_is_refused(line, bound):
    with pytest.raises(ls.DerivationError, match="No proof"):
        ls.start(line, S).at_least(bound)


def test_a_bound_is_not_taken_for_the_value():
    bounded = ls.start("f := ||X w - y||^2 + a^2", S).at_least("a^2")
    assert ls.check(bounded.consider("2 f").substitute("f").result, "2 ||X w - y||^2 + 2 a^2", S)
    assert "f" not in str(bounded.gradient("a").steps[-2].formula)
    curvature = ls.hessian("||X w - y||^2", "w", S).at_least(0)
    assert str(curvature.results["hessian"]) == "2 X^T X"


def test_a_typed_reason_is_not_called_a_proof():
    (assumption,) = ls.start("A w = d", S).solve("w").because("It looks so.").assumptions
    assert (assumption.proved, assumption.argued, assumption.proof) == (False, True, None)


def test_diagonal_matrices_act_entry_by_entry():
    worked = ls.start("(diag(d) (diag(d)^2 + lambda I)^-1)_{jj}", S).diagonal_entries()
    assert str(worked.result) == "d_j/(d_j^2 + lambda)"
    with pytest.raises(ls.DerivationError):
        ls.start("(diag(d) A)^-1_{jj}", S).diagonal_entries()


def test_a_declared_equation_is_used_in_either_direction():
    facts = "X: N x M; w: M; z: N; z = X w"
    assert str(ls.start("z^T z", facts).use_equation("z").use_equation("X w").result) == "z^T z"
    with pytest.raises(ls.DerivationError, match="not a side"):
        ls.start("z^T z", facts).use_equation("w")


@pytest.mark.parametrize(("formula", "left"), [("A U^T U", "A"), ("U^T U A", "A"), ("U U^T U", "U")])
def test_orthonormal_columns_cancel(formula, left):
    assert str(ls.start(formula, "U: N x M orthonormal columns; A: M x M").cancel().result) == left
