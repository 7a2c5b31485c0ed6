"""Pages name their parts and recognise what has a name, while results stay in the declared symbols."""

import subprocess
import sys

import pytest

import linreg_sym as ls

S = "X: N x M; y: N; w: M; x_i: row i of X; Y: N x K; W: M x K; w_k: column k of W; delta: positive; P: N x N spd"
NOISE = "X: N x M; w: M; sigma: positive; e: N; e ~ (0, sigma^2 I); y := X w + e; v := (X^T X)^-1 X^T y"
KERNEL = "y: N; t: positive; K: N x N spd function of t"
RESIDUAL = "(w^T x_i - y_i)"


def huber(outside):
    cases = rf"{RESIDUAL}^2 & |{RESIDUAL}| < \delta \\ {outside} & \text{{otherwise}}"
    return rf"\sum_i \begin{{cases}} {cases} \end{{cases}}"


@pytest.mark.parametrize(
    ("loss", "wrt", "symbols", "last"),
    [
        (r"\sum_i (\ln \sum_k \exp(w_k^T x_i) - \sum_k Y_{ik} w_k^T x_i)", "W", S[: S.index("; P")], "Xᵀ(P - Y)"),
        (r"\sum_i (logsumexp(W^T x_i) - Y_{i,:} W^T x_i)", "W", S[: S.index("; P")], "Xᵀ(P - Y)"),
        (huber(rf"2 \delta |{RESIDUAL}| - \delta^2"), "w", S, "2Xᵀ clip(r, -δ, δ)"),
        (r"\sum_i \ln \cosh(y_i - w^T x_i)", "w", S, "-Xᵀ tanh(r)"),
        (r"\sum_i \ln(1 + \exp(w^T x_i)) - y^T X w", "w", S, "Xᵀ(p - y)"),
        (r"\ln N(y | 0, K)", "t", KERNEL, "1/2 tr((ααᵀ - K⁻¹) ∂K/∂t)"),
        (r"\ln N(y | 0, \exp_{\odot}(\ell D) + I)", "ell", "y: N; ell: positive; D: N x N spd", "1/2 tr((ααᵀ - C⁻¹)"),
    ],
)
def test_a_recurring_part_is_named(loss, wrt, symbols, last):
    derivation = ls.gradient(loss, wrt, symbols)
    assert derivation.steps[-1].formula.unicode.startswith(last)
    assert ls.check(str(derivation.result), derivation.result, symbols).status == "equal"
    assert derivation.verify()


def test_a_short_page_gets_no_names():
    assert "Name the" not in str(ls.gradient("||X w - y||^2", "w", S))


def test_an_exponential_without_its_total_is_no_softmax():
    assert "softmax" not in str(ls.hessian("sum_i exp(w^T x_i)", "w", S))


def test_only_cases_that_meet_have_a_slope_at_their_edge():
    assert ls.gradient(huber(rf"2 \delta |{RESIDUAL}| - \delta^2"), "w", S).assumptions == ()
    assert ls.gradient(huber(rf"2 \delta |{RESIDUAL}|"), "w", S).assumptions != ()
    assert "clip" not in str(ls.gradient(huber(rf"3 \delta |{RESIDUAL}|"), "w", S))


def test_a_weighted_norm_opens_as_a_quadratic_form():
    assert ls.minimize(r"\|Xw - y\|_P^2", "w", S).steps[0].formula.unicode == "(Xw - y)ᵀP(Xw - y)"


def test_the_mean_of_a_squared_residual_goes_through_the_trace():
    derivation = ls.start("E[||y - X v||^2]", NOISE).expectations()
    lines = [step.formula.unicode for step in derivation.steps]
    assert "𝔼[eᵀ(I - H)e]" in lines
    assert lines[-1] == "σ²(N - M)"
    assert derivation.verify()


def test_a_function_that_is_not_given_has_no_minimum_to_derive():
    with pytest.raises(ls.DerivationError, match="function of t"):
        ls.minimize("y^T K y + t^2", "t", KERNEL)


def test_deriving_needs_no_scipy():
    script = (
        "import sys; sys.modules['scipy'] = None; import linreg_sym as ls;"
        "S = 'X: N x M; y: N; w, v: M; b: scalar; W: M x M; L: M x M spd';"
        "ls.minimize('||X w + b 1 - y||^2 s.t. v^T w = 1', 'w, b', S); ls.minimize('||w - v||^2 + ||w||_1', 'w', S);"
        "ls.minimize('||X W - X||_F^2 + tr(W L W^T)', 'W', S); str(ls.gradient('logsumexp(X w)', 'w', S))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
