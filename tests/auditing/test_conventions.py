"""Notation from beyond regression: Kalman filters, Gaussian processes, blocks and means."""

import pytest

import linreg_sym as ls

FILTER = (
    r"The state $x_k \in \mathbb{R}^n$ is seen as $z_k \in \mathbb{R}^m$.",
    r"z_k = H_k x_k + v_k",
    r"S_k = H_k P_{k|k-1} H_k^T + R_k",
    r"(I - K_k H_k) P_{k|k-1} (I - K_k H_k)^T + K_k R_k K_k^T"
    r" = P_{k|k-1} - K_k H_k P_{k\mid k-1} - P_{k|k-1} H_k^T K_k^T SIGN K_k S_k K_k^T",
    r"\hat{x}_{k|k} = \hat{x}_{k|k-1} + K_k (z_k - H_k \hat{x}_{k|k-1}) = (I - K_k H_k) \hat{x}_{k|k-1} + K_k z_k",
)
FILTER_SYMBOLS = r"H_k: m x n; K_k: n x m; P_{k|k-1}: n x n spd; R_k: m x m spd; \hat{x}_{k|k-1}: n"
GRADIENT = (
    r"\frac{\partial}{\partial \theta} (\log|K| + y^T K^{-1} y)"
    r" = \mathrm{tr}\left((K^{-1} SIGN K^{-1} y y^T K^{-1}) \frac{\partial K}{\partial \theta}\right)"
)


def statuses(report):
    return [finding.status for finding in report.findings if finding.status != "given"]


@pytest.mark.parametrize("symbols", [None, FILTER_SYMBOLS])
def test_the_joseph_form_is_multiplied_out(audit_displays, symbols):
    right, wrong = (audit_displays(*(p.replace("SIGN", sign) for p in FILTER), symbols=symbols) for sign in "+-")
    assert statuses(right) == ["equal", "equal"]
    assert statuses(wrong) == ["different", "equal"]


def test_a_matrix_moves_with_what_it_is_differentiated_by(audit_displays):
    symbols = "K: n x n spd; y: n; theta: scalar"
    found = [statuses(audit_displays(GRADIENT.replace("SIGN", sign), symbols=symbols)) for sign in "-+"]
    assert found == [["equal"], ["different"]]


def test_a_factorisation_does_not_end_a_definition(audit_displays):
    report = audit_displays(
        r"Let $C = K + \sigma^2 I$, and factor it as $C = L L^T$.",
        r"v = (K + \sigma^2 I)^{-1} k_* = C^{-1} k_* = L^{-T} L^{-1} k_*",
        symbols="K: n x n spd; L: n x n; k_*: n; sigma: positive",
    )
    assert statuses(report) == ["equal", "equal"]


def test_the_factors_of_an_svd_are_not_blamed(audit_displays):
    report = audit_displays(
        r"X = U D V^T", r"G = X^T X = V D^T U^T U D V^T = V D^T D V^T", symbols="X: N x M; U: N x p; D: p x q; V: M x q"
    )
    assert statuses(report) == ["equal", "undecided"]


def test_raised_numbers_name_the_blocks_of_an_inverse(audit_displays):
    report = audit_displays(
        r"S^{-1} = \begin{bmatrix} S^{11} & S^{12} \\ S^{21} & S^{22} \end{bmatrix}",
        r"q = (u + v)^T S^{11} u = u^T S^{11} u + v^T S^{11} u",
        symbols="S: n x n spd; u, v: m",
    )
    assert report and statuses(report)[-1] == "equal"


def test_the_sizes_of_blocks_may_add_up_to_another(audit_displays):
    step = r"q = x^T x = \begin{bmatrix} u \\ v \end{bmatrix}^T x"
    assert statuses(audit_displays(step, symbols="x: n; u: p; v: m")) == ["undecided"]


def test_a_raised_star_is_part_of_a_name(audit_displays):
    steps = (r"w^* = (X^T X)^{-1} X^T y", r"r = w^{*T} X^T X w^* = y^T X w^*")
    assert statuses(audit_displays(*steps)) == ["equal"]


def test_a_restated_form_may_be_negated_but_not_in_one_constant(audit_displays):
    first = r"L = \|y - Xw\|^2 + w^T w"
    assert not audit_displays(first, r"L = w^T X^T X w - 2 y^T X w - y^T y + w^T w")
    assert audit_displays(first, r"L = -\|y - Xw\|^2 - w^T w")


def test_what_follows_from_an_equation_is_no_identity(audit_displays):
    steps = r"\nabla f(w) = 0 \Rightarrow A w (w^T B w) = (w^T A w) B w"
    assert audit_displays(steps, symbols="A, B: M x M spd; w: M")


def test_a_sign_under_a_mean_is_found_but_a_term_may_vanish(audit_displays):
    start = r"q = \langle \|y - Xw\|^2 \rangle_{p(w)} = \langle y^T y TERM + w^T X^T X w \rangle_{p(w)}"
    found = [statuses(audit_displays(start.replace("TERM", term))) for term in ("- 2 y^T X w", "+ 2 y^T X w", "")]
    assert found == [["equal"], ["different"], ["undecided"]]


def test_a_bracket_after_an_example_is_a_factor(audit_displays):
    assert statuses(audit_displays(r"G = X^T X = \sum_{i=1}^N x^{(i)} (x^{(i)})^T")) == ["equal"]


def test_a_block_matrix_is_shown_with_its_rows(audit_displays):
    (finding,) = audit_displays(r"B = \begin{bmatrix} A & w \\ w^T & 1 \end{bmatrix}").findings
    assert r"A & w \\ w^T & 1" in finding.step


@pytest.mark.parametrize(
    "name", ["P_{k|k-1}", r"\hat{x}_{k \mid k}", r"\Sigma_{1|2}", "K_{**}", "K_*", "P_k^-", "x_{k-1}"]
)
def test_names_with_signs_are_declared_and_read_back(name):
    formula = ls.parse(f"{name} v", symbols=f"{name}: m x n; v: n")
    for text in (str(formula), formula.unicode, formula.latex):
        assert ls.parse(text, symbols=str(formula.symbols)) == formula


@pytest.mark.parametrize(
    ("step", "symbols"),
    [
        ("q = v^T @^T @ v = v^T @ v", "@: n x n; v: n"),
        ("q = @^T @ v + v = 2 v + @ v - @ v", "@: n x n; v: n"),
        ("q = @ @ v = @ v", "@: n x n; v: n"),
        ("q = v^T (@ + v) + @^T @ = (v + @)^T (v + @)", "@, v: n"),
    ],
)
def test_the_letter_of_a_declared_symbol_does_not_excuse_a_step(audit_displays, step, symbols):
    for letter in "AHPMRUQD" if "n x n" in symbols else "aer":
        report = audit_displays(step.replace("@", letter), symbols=symbols.replace("@", letter))
        assert statuses(report) == ["different"], letter


def test_the_text_may_give_a_declared_symbol_a_property(audit_displays):
    for letter in "HG":
        parts = ("This is the hat matrix.", f"q = {letter} {letter} v = {letter} v")
        assert statuses(audit_displays(*parts, symbols=f"{letter}: n x n; v: n")) == ["undecided"]


@pytest.mark.parametrize(
    ("sentence", "status"),
    [
        ("A recent, central and unorthodox result, worth ten percent.", "different"),
        ("The centre of this chapter is an idea of Einstein.", "different"),
        ("The inputs are centered.", "undecided"),
        ("We centre the inputs.", "undecided"),
    ],
)
def test_only_a_whole_word_is_a_cue(audit_displays, sentence, status):
    step = r"s = \sum_{i=1}^n (x_i - \bar{x})^2 = \sum_{i=1}^n x_i^2"
    assert statuses(audit_displays(sentence, step, symbols="x: n")) == [status]


@pytest.mark.parametrize(
    ("step", "status"),
    [
        ("f = 0.3 (a - b)^2 = 0.3 (a^2 - b^2)", "different"),
        ("f = 0.75 (a + b)^2 = 0.75 a^2 + 1.15 a b + 0.75 b^2", "different"),
        (r"f = a / \sqrt{2} = 0.770 a", "different"),
        (r"f = a / \sqrt{2} = 0.707 a", "undecided"),
        ("f = -2 a / 3 = -0.666 a", "undecided"),
        ("f = 1.23 (4.56 a + b) = 5.61 a + 1.23 b", "undecided"),
        (r"f = \log_2 (a + b) = \log_2 a + \log_2 b", "different"),
        (r"f = \log_2 (a b) = \log a + \log b", "undecided"),
    ],
)
def test_a_decimal_or_a_base_excuses_only_what_it_can_explain(audit_displays, step, status):
    assert statuses(audit_displays(step, symbols="a, b: positive")) == [status]


@pytest.mark.parametrize(("sign", "status"), [("-", "equal"), ("", "different")])
def test_a_matrix_under_a_bare_derivative_moves_on_both_sides(audit_displays, sign, status):
    step = rf"\frac{{\partial G^{{-1}}}}{{\partial x}} = {sign} G^{{-1}} \frac{{\partial G}}{{\partial x}} G^{{-1}}"
    assert statuses(audit_displays(step, symbols="G: n x n; x: scalar")) == [status]
