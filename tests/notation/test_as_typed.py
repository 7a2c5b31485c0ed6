"""Remarks, struck-out text, numbers, slashes and code, as people type them."""

import pytest

import linreg_sym as ls
from linreg_sym import expr as ex
from linreg_sym.notation import Ambiguous, declare, parse_syntax, read, split_statements, to_text

S = declare(
    "X: N x M; y, t, p, u: N; w, v: M; A, B: M x M; a, b, c: scalar; lambda, sigma: positive; u ~ N(0, sigma^2 I)"
)

SAME = {
    "X^T y": [
        "X'y  # right side",
        "X'y // right side",
        "X'y (chain rule)",
        "X'y [expand]",
        "X'y (A is symmetric)",
        "X'y, by the product rule",
        "X'y since the slope = 0",
        "X'y -- the right side",
        "X'y <- product rule",
        "X'y (1)",
        "X'y (4.1.2)",
        "X'y (*)",
        "X'y (eq. 7)",
        r"X'y \quad (2a)",
        r"X'y \text{ QED}",
        r"X'y \quad (\text{by symmetry of } A)",
        r"X'y & \text{multiply by } -1",
        r"\underset{M \times N}{X'} y \in \mathbb{R}^M",
        r"\cancel{2} X'y \bcancel{- 2 w}",
        r"\xcancel{A^{-1}} \cancel{A} X'y",
        "X'y ~~+ w~~",
    ],
    "X^T y + w": [r"X'y \text{ + w}", "X'y (by symmetry) + w", "(X.T @ y  # data\n + w)"],
    "(w - v)^T w": [r"\underbrace{w - v}^T w", r"\underbrace{w - v}^T_{r} w", r"\boxed{w - v}' w"],
    "a + c": [r"a - \cancel{b} + c", r"\sout{b} + a + c", r"a + \cancel{-2} c", r"a^{\cancel{2}} + \cancel{b} \cdot c"],
    "a + ||w||^2": [r"a + \cancel{2} \|w \cancel{- v}\|^2"],
    "1/c": [r"\cancel{b}/c", r"\frac{\cancel{b}}{c}"],
    "0": [r"\cancel{a} - \cancel{a}", r"\cancelto{0}{a}"],
    "3/2 w": ["1,5 w", "1{,}5 w", "150% w", r"150\,\% w", "15e−1 w"],
    "12000": ["12{,}000", "12,000", "12 000", r"12\,000"],
    "exp(1/4)": ["exp(0,25)", "e^{0,25}", "e^0{,}25"],
    "max(2, 7)": ["max(2,7)"],
    "[1, 2; 3, -4]": ["[1 2; 3 -4]", "[1,2;3,-4]"],
    "y^T t/(y^T y)": ["y't / y'y", "y'*t/y'*y", r"y \cdot t / y \cdot y"],
    "lambda/2 w^T w": ["lambda / 2 w'w", "lambda/2w^Tw"],
    "a^(b^c)": ["a**b**c"],
    "w_2 + w_M + X_{1,3}": ["w[1] + w[-1] + X[0, 2]"],
    "X_{:,2}": ["X(:, 2)", "X[:, 1]"],
    "a - b": ["a — b"],
    "sum_{i=1}^M w_i": ["sum_i w[i]"],
    "1_M^T abs(w)": ["sum(|w|)"],
    "1_N^T (y .* t)": ["sum(y*t)"],
    "1_N^T (y - X w).^2": ["sum((y - X*w)**2)", "sum((y - Xw)^2)"],
    "1_N^T X * 1_M": ["sum(sum(X))", "np.sum(X)"],
    "X * 1_M": ["sum(X, 2)", "X.sum(axis=-1)"],
    "X^T * 1_N": ["np.sum(X, axis=-2)"],
    "||w||_{inf}": ["norm(w, Inf)", "np.max(np.abs(w), 0)"],
    "y .* (1_N - y)": [r"y \odot (1 - y)"],
    "(1_N - y)^T log(1_N - p)": [r"(1 - y)^T \log(1 - p)"],
    "sigmoid(X w + b * 1_N)": ["sigmoid(Xw + b)"],
    "sign(v) .* max(abs(v) - lambda * 1_M, 0)": [
        r"sign(v) \odot (|v| - \lambda)_+",
        "sign(v) * max(abs(v) - lambda, 0)",
    ],
    "max(1 - lambda/||v||, 0) v": [r"(1 - \lambda/|v|)_+ v"],
    "exp(-||w||^2)": ["exp(-|w|^2)"],
    "X w + b * 1_N": ["X*w + b"],
    "1[a > 0] a": [r"\begin{cases} a & \text{if $a > 0$} \\ 0 & \text{else} \end{cases}"],
}

SEVERAL = {
    "a (3)": ["a", "3a"],
    "a / 2 N": ["a N/2", "a/(2N)"],
    r"\|w\|^2/2 \sigma^2": ["sigma^2 w'w/2", "w'w/(2 sigma^2)"],
    "1/2πσ²": ["pi sigma^2/2", "sigma^2/(2 pi)", "1/(2 pi sigma^2)"],
    "y't / ||y|| ||t||": ["(y't/||y||) ||t||", "y't/(||y|| ||t||)"],
    "sigma^b^c": ["(sigma^b)^c", "sigma^(b^c)"],
    "e^(a - b)^2": ["exp(2(a - b))", "exp((a - b)^2)"],
    "tr(A)^-1": ["1/tr(A)", "tr(A^-1)"],
    "‖w‖2": ["2||w||", "||w||^2", "||w||"],
    "2 e-3": ["2 exp(1) - 3", "0.002"],
    "1,250": ["1250", "1.25"],
    "E(u_1 - a)^2": ["a^2", "a^2 + sigma^2"],
    "norm(A)": ["||A||_F", "||A||_2"],
    "A**2": ["A A", "A .* A"],
}


@pytest.mark.parametrize(("text", "plain"), [(text, plain) for plain, texts in SAME.items() for text in texts])
def test_one_reading(text, plain):
    assert to_text(read(text, S), S) == plain


@pytest.mark.parametrize("text", SEVERAL)
def test_several_readings(text):
    with pytest.raises(Ambiguous) as caught:
        read(text, S)
    found = caught.value.readings
    assert len(found) == len(SEVERAL[text])
    for meant in SEVERAL[text]:
        assert any(ls.check(to_text(node, S), meant, symbols=S) for node in found), meant


@pytest.mark.parametrize(
    "text",
    [
        "X'y  # + w",
        "N // 2",
        "5 % of a",
        "X'y times two",
        "a by symmetry + b",
        r"a \quad \text{(up to a constant)}",
        r"\frac12 \text{RSS}",
        r"\overset{T}{X} y",
        r"\frac{\cancel{a} + b}{\cancel{a}}",
        r"B + \cancel{A^{-1}} \cancel{A}",
        r"\cancel{6}^2 a",
        r"w \in \mathbb{R}^N",
        r"w \in \mathbb{R}^M + v",
        r"\begin{cases} a & a > 0 \text{ and } b > 0 \\ 0 & \text{else} \end{cases}",
        "a,\nb",
        "1.2.3",
        "w[1:]",
        "np.sum(w, 1)",
        "np.inner(A, B)",
        "X.ravel() @ w",
        "np.linalg.lstsq(X, y, rcond=0.5)[0]",
        "norm(w, -inf)",
        " + ".join(["1/2N"] * 40),
    ],
)
def test_what_might_matter_is_refused_without_blame(text):
    with pytest.raises(ex.Unreadable):
        read(text, S)


@pytest.mark.parametrize("text", ["X'y + lambda", "2*X^T y + lambda", "X'*X + lambda", "X' tanh(Xw) + lambda"])
def test_a_scalar_is_not_spread_where_nothing_is_entrywise(text):
    with pytest.raises(ex.ShapeError):
        read(text, S)


@pytest.mark.parametrize(
    "remark",
    [
        r"& \text{where } A = B",
        r"\quad \text{(since $A = B$)}",
        r"\quad \left(\text{as } A = B\right)",
        "(since A = B)",
    ],
)
def test_what_a_remark_states_follows_its_chain(remark):
    chain, aside = split_statements(rf"a &= b {remark} \\ &= c", S)
    assert [side.text for side in chain.sides] == ["a", "b", "c"]
    assert (aside.connective, [side.text for side in aside.sides]) == ("aside", ["A", "B"])
    assert aside.relations[0] is ex.Relation.EQUALS


def test_the_largest_entry_is_one_number():
    assert ls.check("np.max(z, 0)", "max(z_1, z_2)", symbols="z: 2")
    assert ls.check("z.min()", "min(z_1, z_2)", symbols="z: 2")
    assert ls.check("np.var(z)", "(z_1 - z_2)^2/4", symbols="z: 2")


def test_a_size_called_d_is_no_factor_of_a_derivative():
    assert type(read(r"\frac{ds}{dt}", declare("v: d; s, t: scalar"))) is ex.Derivative


@pytest.mark.parametrize("name", ["ell", "l"])
def test_the_script_l_is_whichever_is_declared(name):
    symbols = declare(f"{name}: positive")
    assert {read(text, symbols) for text in (r"\ell", "ℓ", "ell")} == {symbols.names[name]}


def test_syntax_is_transformed_from_the_leaves_up():
    renamed = parse_syntax("a (a + c)^2", S).transform(lambda p: p._replace(value="b") if p.is_name("a") else p)
    assert renamed == parse_syntax("b (b + c)^2", S)
