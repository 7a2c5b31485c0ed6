import json
import pickle
from fractions import Fraction
from random import Random

import numpy as np
import pytest
import sympy

import linreg_sym as ls
from linreg_sym.notation import Formula, declare, read, to_latex, to_text, to_unicode
from tests.formulas import DECLARATIONS, Formulas

S = "X: N x M; y: N; w: M; lambda: positive"
OLS, RIDGE = "(X^T X)^{-1} X^T y", r"(X^T X + \lambda I)^{-1} X^T y"


def test_only_equal_is_truthy():
    answers = ["X^+ y", "X^T y", "X y", r"\foo{X} y"]
    verdicts = [ls.check(answer, OLS, S) for answer in answers]
    assert [verdict.status for verdict in verdicts] == ["equal", "different", "invalid", "undecided"]
    assert list(map(bool, verdicts)) == [True, False, False, False]


def test_equal_lists_only_the_assumptions_that_it_cannot_prove():
    assert ls.check("X^+ y", OLS, S).assumptions == ("XᵀX is invertible",)
    assert ls.check(r"X^T (X X^T + \lambda I)^{-1} y", RIDGE, S).assumptions == ()
    assert ls.check(r"\det(w w^T)", "0", S).assumptions == ("M is at least 2",)


def test_a_matrix_declared_tall_is_assumed_to_have_full_rank():
    assert ls.check("X^+ X w", "w", f"{S}; N >= M").assumptions == ("X has full rank",)
    assert ls.check("X X^+ X", "X", f"{S}; N >= M").assumptions == ()
    assert not ls.check("X^+ X w", "w", S) and not ls.check("X X^+ y", "y", f"{S}; N >= M")


def test_equal_says_whether_it_is_proved():
    expanded = ls.check("y^T y - 2 w^T X^T y + w^T X^T X w", r"\|y - X w\|^2", S)
    assert expanded.proved and "proved by rewriting" in expanded.message
    tested = ls.check(r"\sin(\lambda)^2", r"\frac{1 - \cos(2 \lambda)}{2}", S)
    assert tested and not tested.proved and "not proved" in tested.message


def test_a_counterexample_is_in_small_integers_and_pastes_into_numpy():
    example = ls.check(r"(X^T X - \lambda I)^{-1} X^T y", RIDGE, S).counterexample
    assert all(np.abs(value).max() <= 9 and not np.mod(value, 1).any() for value in example.inputs.values())
    names = {"np": np}
    exec(str(example), names)
    X, y, lam, M = (names[name] for name in ("X", "y", "lam", "M"))
    assert np.allclose(example.answer, np.linalg.solve(X.T @ X - lam * np.eye(M), X.T @ y))
    assert np.allclose(example.reference, np.linalg.solve(X.T @ X + lam * np.eye(M), X.T @ y))
    assert not np.allclose(example.answer, example.reference)


def test_a_counterexample_shows_a_difference_too_small_for_floats():
    assert "off by 1e-200" in str(ls.check(r"\pi + 10^{-200}", r"\pi").counterexample)


def test_a_counterexample_in_a_narrow_branch_is_rounded():
    assert ls.check(r"z + \max(0, 0.01 - |z - 17.5|)", "z", "z: scalar").counterexample.inputs == {"z": 17.5}


def test_an_answer_that_never_exists_names_the_singular_matrix():
    verdict = ls.check("X^T (X X^T)^{-1} y", OLS, S)
    assert "(XXᵀ)⁻¹" in verdict.message and verdict.counterexample.answer is None
    assert verdict.counterexample.sizes["N"] > verdict.counterexample.sizes["M"]


def test_a_difference_in_shape_is_described():
    assert ls.check("w w^T", "w^T w", S).finding == "The answer is M x M, but the reference is a scalar."


def test_invalid_points_at_the_place_and_echoes_the_reading():
    verdict = ls.check("w^* = (X^T X)^{-1} X y", OLS, S)
    assert "X y" in verdict.source[slice(*verdict.span)] and verdict.span[0] >= 6
    assert "Xᵀy" in verdict.message and "(Xᵀ X)⁻¹ X y" in str(verdict) and " ^\n" in str(verdict)


@pytest.mark.parametrize(
    "label",
    [
        *("w", "w^*", "w*", r"\hat\beta", r"\hat{w}_{\text{OLS}}", "w_ridge", "weights", "ŵ", "", "RSS(w)", "dE/dw"),
        *(r"\nabla_w E(w)", r"\frac{\partial L}{\partial w}", r"\mathbb{E}[\hat w]", r"\hat w = X^+ y"),
    ],
)
def test_a_label_is_not_part_of_the_answer(label):
    assert ls.check(f"{label} = {OLS}", "X^+ y", S)
    assert ls.check(f"{label} = X^T y", OLS, S).status == "different"


def test_labels_on_both_sides_and_in_numpy_text():
    assert ls.check("w = np.linalg.pinv(X) @ y", rf"\hat w = {OLS}", S)
    assert ls.check(rf"\hat\beta = {OLS}", "X^+ y")
    variance = "s, r: positive"
    assert ls.check(r"s = \sqrt{r}", "s^2 = r", variance, wrt="s")
    assert not ls.check("s = r", "s^2 = r", variance, wrt="s")


@pytest.mark.parametrize("answer", [f"2 w = {OLS}", rf"\lambda w = {OLS}", f"w > {OLS}", "X w = y"])
def test_an_equation_or_an_inequality_is_no_value(answer):
    assert ls.check(answer, OLS, S).status == "invalid"


def test_a_chain_with_a_wrong_middle_is_not_accepted():
    assert ls.check(f"w = X^T y = {OLS}", OLS, S).status == "undecided"
    assert ls.check(r"\nabla E = X^T (X w - y) = 0", "X^T X w - X^T y", S).status == "undecided"


def test_a_label_may_stand_on_the_right():
    assert ls.check(r"X^+ y = \hat w", OLS, S) and ls.check("X^+ y = w", OLS, S)


def test_labels_that_are_different_powers_are_not_confused():
    variance = r"\hat\sigma^2 = \|y\|^2 / N"
    assert ls.check(r"\hat\sigma^{2}_{ML} = y^T y / N", variance, S) and ls.check("s = y^T y / N", variance, S)
    assert ls.check(r"\hat\sigma = y^T y / N", variance, S).status == "different"
    assert ls.check(r"w^* = X^+ y", rf"\hat w = {OLS}", S)


def test_unsized_identities_and_zeros_take_the_size_that_fits():
    assert ls.check(r"\mathrm{tr}(I)", "N", S) and ls.check(r"\mathrm{tr}(I)", "M", S)
    assert ls.check(r"\mathrm{tr}(I)", "N + M", S).status == "different"
    assert ls.check("(X^T X)^{-1} X^T X", "I", S) and ls.check("I", "(X^T X)^{-1} X^T X", S)
    assert ls.check(f"X^T (y - X {OLS})", "0", S) and ls.check("0", f"X^T (y - X {OLS})", S)


def test_inferred_symbols_are_shown():
    verdict = ls.check("inv(X'X) X'y", OLS)
    assert verdict and "X: N x M" in str(verdict) and ls.check("X^+ y", OLS, S).inferred is None


def test_formulas_numbers_and_stock_sympy_are_accepted():
    n, m = sympy.symbols("N M", positive=True, integer=True)
    X, y = sympy.MatrixSymbol("X", n, m), sympy.MatrixSymbol("y", n, 1)
    stock, formula = (X.T * X).inv() * X.T * y, ls.parse("X^+ y", S)
    for answer, reference in [(stock, OLS), (OLS, stock), (formula, stock), (stock, formula), (formula, OLS)]:
        assert ls.check(answer, reference, S) and ls.check(answer, reference)
    assert ls.check(0.5, "1/2") and ls.check(Fraction(1, 3), "1/3") and not ls.check(0.333, "1/3")
    assert ls.check(sympy.Symbol("q") * stock, OLS, S).status == "invalid"


@pytest.mark.parametrize(
    "answer",
    [
        *(None, b"X", [], {}, object(), True, float("nan"), 10**5000, 1j, np.eye(2), len),
        *(sympy.nan, sympy.Function("f"), sympy.true, sympy.Matrix([])),
        *("", "  ", "=", "w =", "\x00", "\ud800", "(" * 5000, "X" * 60000, "X=" * 30000),
    ],
    ids=lambda answer: type(answer).__name__,
)
@pytest.mark.parametrize("symbols", [S, None])
def test_a_bad_answer_never_raises(answer, symbols, capfd):
    verdict = ls.check(answer, OLS, symbols)
    assert not verdict and verdict.message and json.dumps(verdict.as_dict()) and verdict._repr_html_()
    assert str(verdict).encode() and capfd.readouterr() == ("", "")


def test_arbitrary_text_never_raises():
    pieces = r"X y w ^T ^{-1} ( ) { } + - = | \| \frac \sum_i _i 2 0 I \lambda \det \nabla_w @ . , \\ & $ ' \log"
    random, statuses = Random(0), set()
    for trial in range(600):
        text = " ".join(random.choices(pieces.split(), k=random.randint(1, 7)))
        verdict = ls.check(text, "X^T y", S if trial % 4 else None)
        statuses.add(verdict.as_dict()["status"])
    assert statuses >= {"different", "invalid", "undecided"}


@pytest.mark.parametrize(("reference", "symbols"), [("X y", S), ("q", S), ("", S), (None, S), ("(w", S), ("w", "w: ?")])
def test_a_bad_reference_or_declaration_raises(reference, symbols):
    for answer in ("w", "(("):
        with pytest.raises(ls.NotationError):
            ls.check(answer, reference, symbols)


def test_a_reference_past_a_limit_is_undecided():
    verdict = ls.check("w", "(" * 500 + "w" + ")" * 500, S)
    assert verdict.status == "undecided" and "limit" in verdict.message


def test_long_sums_and_deep_brackets_are_within_the_limits():
    assert ls.check(" + ".join(f"{k} X^T y" for k in range(1, 401)), "80200 X^T y", S)
    assert ls.check("(" * 25 + "w" + " + w)" * 25, "26 w", S)


def test_users_text_stays_text():
    verdict = ls.check("<script>$\\href{javascript:x}{y}$\x1b[2J (", "w", S)
    html = verdict._repr_html_()
    assert "<script" not in html and "\\href" not in html and "\x1b" not in str(verdict)


def test_a_verdict_survives_pickling_and_is_the_same_each_time():
    verdict = ls.check("X^T y", OLS, S)
    assert pickle.loads(pickle.dumps(verdict)).as_dict() == ls.check("X^T y", OLS, S).as_dict()


@pytest.mark.parametrize("printer", [to_latex, to_text, to_unicode])
def test_random_formulas_survive_printing_and_reading(printer):
    symbols, equal = declare(DECLARATIONS), 0
    for seed in range(150):
        formula = Formulas(seed).any(2)
        text = printer(formula, symbols)
        verdict = ls.check(text, Formula(formula, symbols), symbols)
        assert verdict or read(text, symbols, formula.shape) == formula, (text, verdict.finding)
        equal += bool(verdict)
    assert equal >= 147
