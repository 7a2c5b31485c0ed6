import re
from dataclasses import replace

import numpy as np
import pytest

import linreg_sym as ls
from linreg_sym import algebra
from linreg_sym import expr as ex
from linreg_sym.algebra.calculus import differentiator
from linreg_sym.derivation import solver
from linreg_sym.derivation.board import Recorded
from linreg_sym.notation import Formula

SYMBOLS = "X: N x M; y: N; w: M; A: M x M; lambda: positive"
RANDOM = np.random.default_rng(3)
X, Y = RANDOM.standard_normal((25, 4)), RANDOM.standard_normal(25)


def corrupted(node):
    if type(node) is ex.Equation:
        return ex.Equation(node.left * 2, node.right + node.right * 3 + _offset(node.right))
    if isinstance(node, ex.ArgMin | ex.ArgMax):
        return node.rebuild((ex.substitute(node.body, {node.variable: node.variable * 2}), node.variable))
    return node * 2 + _offset(node)


def _offset(node):
    return ex.Ones(node.shape.rows) if node.shape.is_column else ex.zero(node.shape)


@pytest.mark.parametrize("name", ["normal-equations", "map", "posterior"])
def test_any_corrupted_step_is_found(name):
    derivation = ls.derive(name)
    for place, step in enumerate(derivation.steps):
        if not step.opens:
            wrong = step.replace(formula=Formula(corrupted(step.formula.expr), step.symbols))
            report = replace(derivation, steps=(wrong,), recorded=derivation.recorded[:1]).verify()
            assert not report and [check.step for check in report.problems] == [1], place


def test_a_corrupted_rule_is_found(monkeypatch):
    def without_the_sign(node, d):
        return node * d(node.operand) * node

    rules = [
        rule._replace(differential=without_the_sign) if ex.Inverse in rule.kinds else rule
        for rule in differentiator.RULES
    ]
    monkeypatch.setattr(differentiator, "RULES", rules)
    algebra.differentiate.cache_clear()
    try:
        report = ls.gradient("w^T A^-1 w", "A", SYMBOLS).verify()
    finally:
        algebra.differentiate.cache_clear()
    assert report.status == "failed"
    assert {check.step is None for check in report.problems} == {True, False}
    assert "disagrees with finite differences" in str(report)


def test_a_corrupted_result_is_found_by_the_solvers():
    ridge = ls.derive("ridge")
    wrong = ls.parse("(Phi^T Phi + 1.000001 lambda I)^-1 Phi^T y", ridge.symbols)
    report = replace(ridge, recorded=(Recorded("w", wrong, ridge.recorded[0].solvers),)).verify()
    assert [check.status for check in report.problems] == ["failed", "failed"]


@pytest.mark.parametrize("size", [4, 40])
def test_a_wrong_minimum_is_found_by_the_optimiser(size):
    derivation = ls.minimize("||X w - y||^2 + lambda ||w||^2", "w", SYMBOLS)
    ((objective, point),) = derivation.minima
    design = RANDOM.standard_normal((25, size))
    assert derivation.verify(X=design)
    assert replace(derivation, minima=((objective, point * ex.divide(1001, 1000)),)).verify(X=design).status == "failed"


def test_a_false_reason_for_an_assumption_is_found():
    solved = ls.minimize("||X w - y||^2", "w", SYMBOLS).consider("(A - A^T) w = X^T y").solve("w")
    assert solved.because("It always is.").verify().status == "failed"


def test_the_report_has_no_measured_number():
    report = ls.derive("ridge").verify()
    assert "to at least 12 digits" in str(report)
    assert not re.search(r"\d\.\d|e-\d", str(report) + report._repr_markdown_())
    assert repr(report) == repr(ls.derive("ridge").verify())


def test_own_arrays_are_used_and_left_unchanged():
    seen, design = [], X.copy()

    @solver("a spy")
    def spy(X, y):
        seen.append(X)
        return X.T @ y

    report = ls.start("X^T y", SYMBOLS).record("b", spy).verify(X=design.tolist(), y=Y[:, None])
    assert report and "your data (N = 25, M = 4)" in str(report)
    assert np.array_equal(seen[0], X)


def test_ill_conditioned_data_are_not_blamed_on_the_formula():
    design = np.vander(np.linspace(0, 10, 60), 9)
    targets = np.sin(design[:, -2])
    assert ls.derive("normal-equations").verify(X=design, y=targets)
    assert ls.minimize("||X w - y||^2", "w", SYMBOLS).verify(X=design, y=targets)


def test_data_that_break_an_assumption_leave_it_undecided():
    report = ls.derive("normal-equations").verify(X=np.c_[X, X[:, 0]], y=Y)
    assert not report and report.status == "undecided"
    assert "singular" in str(report)


@pytest.mark.parametrize(
    ("name", "arrays", "message"),
    [
        ("ridge", {"X": X}, "Phi, y, w, lam"),
        ("ridge", {"Phi": X, "y": Y[:-1]}, "N = 25"),
        ("ridge", {"Phi": X * np.nan}, "NaN"),
        ("ridge", {"lam": -1}, "positive"),
        ("minimum-norm", {"X": X}, "M >= N"),
    ],
)
def test_bad_arrays_are_refused_by_name(name, arrays, message):
    with pytest.raises(ls.LinregError, match=message):
        ls.derive(name).verify(**arrays)


def test_an_array_under_another_name_gets_a_suggestion():
    with pytest.raises(ls.LinregError, match="Did you mean Phi"):
        ls.derive("ridge").verify(X=[[1, 0], [1, 1], [1, 2]], y=[1, 3, 4])
