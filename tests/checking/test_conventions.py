"""Total differentials, and derivatives by a structured matrix, whose verdict names the convention that it needs."""

import pytest

import linreg_sym as ls

SYMBOLS = "X, A, B: n x n; S: n x n spd; Q: n x n orthogonal; D: n x n diagonal; x, a, p: n; 1^T p = 1"


@pytest.mark.parametrize(
    ("answer", "reference", "assumptions"),
    [
        ("(dX) A + X dA", "d(X A)", ()),
        (r"(\partial X) \otimes A + X \otimes \partial A", r"\partial(X \otimes A)", ()),
        ("A (dX) B", "d(A X B)", ("A is constant", "B is constant")),
        (r"2 x^T S \, \mathrm{d}x", r"\mathrm{d}(x^T S x)", ("S is constant",)),
        ("d(X^T) A X + X^T d(A X)", "d(X^T A X)", ()),
        ("tr(d(X^T) A X + X^T d(A X))", "tr(X^T (A + A^T) dX)", ("A is constant",)),
        (r"\sum_i a_i dx_i", "a^T dx", ()),
        ("2 (dx)^T dx", "d^2 (x^T x)", ()),
        ("(dS)^T", "dS", ()),
        ("-(dQ)^T Q", "Q^T dQ", ()),
    ],
)
def test_every_symbol_may_vary_unless_the_verdict_says_otherwise(answer, reference, assumptions):
    verdict = ls.check(answer, reference, SYMBOLS)
    assert (verdict.status, verdict.assumptions) == ("equal", assumptions)


@pytest.mark.parametrize(
    ("answer", "reference", "status"),
    [
        ("0", "d(X^2)", "different"),
        ("dA", "dX", "different"),
        ("(dX) A B", "d(A X B)", "different"),
        ("(dX)^T", "dX", "different"),
        ("0", "1^T dp", "undecided"),
        (r"\partial \|x\|_1", "sign(x)", "undecided"),
        ("A + A^T", r"\nabla_S tr(A S)", "different"),
        ("(A + A^T) / 2", r"\nabla_X tr(A X)", "different"),
    ],
)
def test_no_convention_excuses_a_slip(answer, reference, status):
    assert ls.check(answer, reference, SYMBOLS).status == status


@pytest.mark.parametrize(
    ("answer", "reference", "words"),
    [
        ("A^T", r"\nabla_S tr(A S)", "independent entries"),
        ("(A + A^T) / 2", r"\nabla_S tr(A S)", "symmetric gradient"),
        (r"A + A^T - A \circ I", r"\nabla_S tr(A S)", "ties entry"),
        (r"(2 - \delta_{ij}) (S^{-1})_{ij}", r"\frac{\partial \ln|S|}{\partial S_{ij}}", "ties entry"),
        (r"A \circ I", r"\nabla_D tr(A D)", "diagonal entries"),
        ("(A^T - Q A Q) / 2", r"\nabla_Q tr(A Q)", "tangent space"),
    ],
)
def test_the_verdict_names_the_convention(answer, reference, words):
    verdict = ls.check(answer, reference, SYMBOLS)
    assert verdict.status == "equal"
    assert any(words in assumption for assumption in verdict.assumptions)


def test_a_total_differential_prints_as_it_is_written():
    assert str(ls.parse(r"\mathrm{d}(A X)", SYMBOLS)) == "d(A X)"
