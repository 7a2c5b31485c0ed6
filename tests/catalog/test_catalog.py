import re

import numpy as np
import pytest

import linreg_sym as ls
from linreg_sym import expr as ex
from linreg_sym.catalog import reference_solvers

RIDGE = "(Phi^T Phi + lambda I)^-1"
POSTERIOR = "(alpha I + beta Phi^T Phi)^-1"
CENTRING = r"(I - \mathbf{1}_N \mathbf{1}_N^T / N)"
CENTRED = f"(X^T {CENTRING} X + lambda I)^-1 X^T {CENTRING} y"
SLOPE = "(N x^T y - (1_N^T x)(1_N^T y)) / (N x^T x - (1_N^T x)^2)"
M_N = "(S_0^-1 + Phi^T Phi)^-1 (S_0^-1 m_0 + Phi^T y)"
BIAS, VARIANCE = f"phi^T {RIDGE} Phi^T Phi w - phi^T w", f"sigma^2 ||Phi {RIDGE} phi||^2"
MARGINAL = "(I/beta + Phi Phi^T/alpha)"
FREE, ANNIHILATOR = "(X^T X)^-1 X^T y", "(I - X_1 (X_1^T X_1)^-1 X_1^T)"
CURVATURE = "X^T diag(sigmoid(X w) .* sigmoid(-X w)) X"
TEXTBOOK = {
    "gradient": {"gradient": "X^T (X w - y)", "hessian": "X^T X"},
    "normal-equations": {"w": "(X^T X)^-1 X^T y"},
    "ridge": {"w": f"{RIDGE} Phi^T y"},
    "maximum-likelihood": {
        "log_likelihood": "-N ln(sqrt(2 pi) sigma) - ||Phi w - y||^2/(2 sigma^2)",
        "w": "(Phi^T Phi)^-1 Phi^T y",
    },
    "map": {"lambda": "alpha/beta", "w": f"beta {POSTERIOR} Phi^T y"},
    "simple-regression": {"w_0": f"(1_N^T y - ({SLOPE}) 1_N^T x)/N", "w_1": SLOPE},
    "minimum-norm": {"w": "X^T (X X^T)^-1 y"},
    "basis-functions": {"w": "(Phi^T Phi)^-1 Phi^T y"},
    "multi-output": {"W": "(Phi^T Phi)^-1 Phi^T Y"},
    "invariance": {"v": "A^-1 (X^T X)^-1 X^T y", "prediction": "X (X^T X)^-1 X^T y"},
    "ridge-intercept": {"w": CENTRED, "w_0": f"1_N^T (y - X {CENTRED})/N"},
    "ridge-augmented": {"w": f"{RIDGE} Phi^T y"},
    "ridge-dual": {"w": "Phi^T (Phi Phi^T + lambda I)^-1 y"},
    "lasso": {"w_j": "sign(x^T r) max(|x^T r| - lambda/2, 0)/(x^T x)"},
    "noise-precision": {"beta": "N/||Phi w - y||^2"},
    "weighted": {"w": "(Phi^T diag(t) Phi)^-1 Phi^T diag(t) y"},
    "bias-variance": {"bias": BIAS, "variance": VARIANCE, "error": f"({BIAS})^2 + {VARIANCE} + sigma^2"},
    "posterior": {"mu": f"beta {POSTERIOR} Phi^T y", "Sigma": POSTERIOR},
    "predictive": {"mean": f"beta phi^T {POSTERIOR} Phi^T y", "variance": f"1/beta + phi^T {POSTERIOR} phi"},
    "normal-gamma": {
        "m_N": M_N,
        "S_N": "(S_0^-1 + Phi^T Phi)^-1",
        "a_N": "a_0 + N/2",
        "b_N": "b_0 + 1/2 (y - Phi m_0)^T (I + Phi S_0 Phi^T)^-1 (y - Phi m_0)",
    },
    "evidence": {"log_evidence": f"-1/2 (N ln(2 pi) + ln det{MARGINAL} + y^T {MARGINAL}^-1 y)"},
    "leave-one-out": {"residuals": f"diag(diag(I - Phi {RIDGE} Phi^T))^-1 (y - Phi {RIDGE} Phi^T y)"},
    "gauss-markov": {"covariance": "sigma^2 (X^T X)^-1"},
    "noise-variance": {"expected_rss": "(N - M) sigma^2", "estimate": f"y^T (y - X {FREE})/(N - M)"},
    "generalised": {"w": "(X^T Omega^-1 X)^-1 X^T Omega^-1 y", "covariance": "(X^T Omega^-1 X)^-1"},
    "partialling-out": {"w_2": f"(X_2^T {ANNIHILATOR} X_2)^-1 X_2^T {ANNIHILATOR} y"},
    "constrained": {"w": f"{FREE} + (X^T X)^-1 R^T (R (X^T X)^-1 R^T)^-1 (q - R {FREE})"},
    "ridge-svd": {
        "w": "V diag(d_j/(d_j^2 + lambda)) U^T y",
        "degrees_of_freedom": r"\sum_j d_j^2/(d_j^2 + lambda)",
    },
    "gradient-descent": {"update": "w + eta X^T (y - X w)", "largest_step": "2/||X||_2^2"},
    "recursive": {"P_new": "(P^-1 + x x^T)^-1", "w_new": "(P^-1 + x x^T)^-1 (P^-1 w + t x)"},
    "logistic": {
        "gradient": "X^T (sigmoid(X w) - y)",
        "hessian": CURVATURE,
        "w_new": f"w + ({CURVATURE})^-1 X^T (y - sigmoid(X w))",
    },
    "gaussian-process": {"mean": "y^T (K + sigma^2 I)^-1 k", "variance": "c + sigma^2 - k^T (K + sigma^2 I)^-1 k"},
}
every_name = pytest.mark.parametrize("name", TEXTBOOK)


def test_the_catalog_lists_every_derivation_in_order():
    assert ls.derivations() == list(TEXTBOOK)


@every_name
def test_results_are_the_textbook_s(name):
    derivation = ls.derive(name)
    assert list(derivation.results) == list(TEXTBOOK[name])
    assert derivation.result == list(derivation.results.values())[-1]
    for key, formula in derivation.results.items():
        assert not ex.contains(formula.expr, ex.Defined)
        assert ls.check(str(formula), TEXTBOOK[name][key], derivation.symbols), key


@every_name
def test_it_verifies_with_a_solver_for_each_result(name):
    derivation = ls.derive(name)
    report = derivation.verify()
    assert report, report
    compared = {check.message.split()[0] for check in report.checks if check.step is None}
    assert compared == set(derivation.results)


@every_name
def test_every_line_changes_something_and_says_why(name):
    derivation = ls.derive(name)
    for step in derivation.steps:
        assert step.opens or (step.reason.endswith(".") and step.formula != step.previous)
    assert "$" not in str(derivation), "a formula in a note was not read"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ridge", "(Phi^T Phi + lambda I)^-1 Phi^T y"),
        ("ridge-dual", "Phi^T (Phi Phi^T + lambda I)^-1 y"),
        ("invariance", "X (X^T X)^-1 X^T y"),
        ("minimum-norm", "X^T (X X^T)^-1 y"),
    ],
)
def test_results_are_written_as_a_textbook_would(name, text):
    assert str(ls.derive(name).result) == text


def test_assumptions_are_proved_where_they_can_be():
    assert [(str(a), a.proved) for a in ls.derive("normal-equations").assumptions] == [("XᵀX is invertible", False)]
    for name in ("ridge", "map", "posterior", "evidence"):
        assert {assumption.proved for assumption in ls.derive(name).assumptions} == {True}


@pytest.mark.parametrize(("name", "count"), [("normal-gamma", 1), ("leave-one-out", 2)])
def test_each_typed_reason_is_backed_by_a_proof(name, count):
    assumptions = ls.derive(name).assumptions
    assert all(assumption.proved and not assumption.argued for assumption in assumptions)
    assert sum(assumption.proof is not None for assumption in assumptions) == count


def test_the_intercept_is_not_penalised():
    data = {"X": [[1], [2], [3]], "y": [1, 2, 2], "lam": 1}
    found = [ls.lambdify(formula)(**data) for formula in ls.derive("ridge-intercept").results.values()]
    assert np.allclose(np.hstack(found), [1 / 3, 1])


@pytest.mark.parametrize("pull", [-3.0, -0.2, 0.0, 0.4, 3.0])
def test_each_case_of_the_lasso(pull):
    assert ls.derive("lasso").verify(x=[1.0, 0.0], r=[pull, 1.0], lam=1.0)


def test_the_evidence_keeps_its_digits_when_the_fit_is_close():
    random = np.random.default_rng(0)
    Phi = random.standard_normal((50, 3))
    y = Phi @ [1e3, 2e3, -1e3] + 1e-3 * random.standard_normal(50)
    data = {"Phi": Phi, "y": y, "alpha": 1e-6, "beta": 1e6}
    ours = ls.lambdify(ls.derive("evidence").result)(**data)
    assert ours == pytest.approx(reference_solvers.log_evidence.function(**data), rel=1e-8)


def test_names_are_forgiving_and_derivations_are_cached():
    assert ls.derive("Normal_Equations") is ls.derive("normal-equations")


@pytest.mark.parametrize(("typed", "meant"), [("rigde", "ridge"), ("dual", "ridge-dual"), ("zzz", "evidence")])
def test_an_unknown_name_lists_the_nearest(typed, meant):
    with pytest.raises(ls.DerivationError, match=re.escape(meant)):
        ls.derive(typed)
