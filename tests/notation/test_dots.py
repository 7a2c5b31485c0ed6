"""Dots are read where their pattern is plain, and refused everywhere else."""

import pytest

import linreg_sym as ls

SYMBOLS = "X: N x M; A: M x M; y, z: N; w: M; s: N positive; v: 2 N; c: scalar; a_j: column j of X"


@pytest.mark.parametrize(
    ("dotted", "plain"),
    [
        (r"y_1 z_1 + \dots + y_N z_N", "y^T z"),
        ("c + y_1 + y_2 + y_3 + ... + y_{N-1} + y_N - 2", "c + 1^T y - 2"),
        (r"y_1 - y_2 - \cdots - y_N", "2 y_1 - 1^T y"),
        ("y_1 - z_1 + … + y_N - z_N", "1^T (y - z)"),
        (r"(y_2 - y_1) + \dots + (y_N - y_{N-1})", "y_N - y_1"),
        (r"y_1 z_N + \dots + y_N z_1", "sum_{i=1}^N y_i z_{N+1-i}"),
        (r"y_0 + \dots + y_{N-1}", "1^T y"),
        (r"y^{(1)} x^{(1)} + \dots + y^{(N)} x^{(N)}", "X^T y"),
        (r"v_1 + v_3 + \dots + v_{2N-1} + v_2 + v_4 + \dots + v_{2N}", "1^T v"),
        (r"1 + 2 + \dots + N", "N (N + 1) / 2"),
        (r"1^2 + 2^2 + \dots + N^2", "N (N + 1) (2 N + 1) / 6"),
        (r"w_1 c + w_2 c^2 + \dots + w_M c^M", "sum_{j=1}^M w_j c^j"),
        (r"w_0 + w_1 c + \dots + w_{M-1} c^{M-1}", "sum_{j=1}^M w_j c^{j-1}"),
        (r"(1 - c^2) (1 + c^2 + \dots + c^{2N})", "1 - c^{2N+2}"),
        (r"y_1 z_1 + y_2 z_2 + \dots y_N z_N", "y^T z"),
        (r"\mathrm{diag}(0, 1, \dots, 1) w", "w - w_1 e_1"),
        (r"\begin{bmatrix} - & x_1^T & - \\ & \vdots & \\ - & x_N^T & - \end{bmatrix}", "X"),
        (r"\begin{bmatrix} -- x_1^T -- \\ \vdots \\ -- x_N^T -- \end{bmatrix}", "X"),
        (r"\begin{bmatrix} -x_1^T \\ \vdots \\ -x_N^T \end{bmatrix}", "-X"),
        (r"\begin{bmatrix} | & & | \\ a_1 & \cdots & a_M \\ | & & | \end{bmatrix}", "X"),
        (r"(I - A) (I + A + \dots + A^{N-1})", "I - A^N"),
        (r"A_{11} + A_{22} + \dots + A_{MM}", "tr(A)"),
        (r"X_{i1} w_1 + \dots + X_{iM} w_M", "(X w)_i"),
        (r"\sum_{i=1}^N (y_1 + \dots + y_i)", "sum_{i=1}^N (N + 1 - i) y_i"),
        (r"\sum_{i=1,\dots,N} y_i", "1^T y"),
        (r"c y_1 z_1 \cdots y_N z_N", "c det(diag(y) diag(z))"),
        (r"\ln(s_1 \times \dots \times s_N)", "1^T ln(s)"),
        (r"(c + y_1) (c + y_2) \cdots (c + y_N)", "det(c I + diag(y))"),
        (r"\max(0, y_1, \dots, y_N)", "max(0, max(y))"),
        (r"\max_i |y_i - c|", r"\|y - c \mathbf{1}\|_\infty"),
        (r"\min_{1 \le i \le N} y_i^2", "min(y .* y)"),
        (r"(x_1, \dots, x_N)^T", "X"),
        (r"[a_1 \cdots a_M]", "X"),
        (r"z^T [y_1 \; y_2 \; \cdots \; y_N]^T", "y^T z"),
        (r"[1; w_1; ...; w_M]", "[1; w]"),
        (r"(y_2, \dots, y_N)", "y_{-1}"),
        (r"(1, \dots, 1) y", "1^T y"),
        (r"(c w_1, \dots, c w_M)", "c w"),
        (r"\begin{pmatrix} 1 & x_1^T \\ \vdots & \vdots \\ 1 & x_N^T \end{pmatrix}", r"[\mathbf{1}, X]"),
        (
            r"\begin{bmatrix} x_{11} & x_{12} & \cdots & x_{1M} \\ x_{21} & x_{22} & \cdots & x_{2M} \\"
            r"\vdots & & \ddots & \vdots \\ x_{N1} & x_{N2} & \cdots & x_{NM} \end{bmatrix}",
            "X",
        ),
        (r"\begin{bmatrix} s_1 & \cdots & 0 \\ \vdots & \ddots & \vdots \\ 0 & \cdots & s_N \end{bmatrix}", "diag(s)"),
        (r"\begin{pmatrix} 1/s_1 & & \\ & \ddots & \\ & & 1/s_N \end{pmatrix}", "diag(s)^-1"),
        (r"[w_1 A; \dots; w_M A]", r"w \otimes A"),
        (
            r"\begin{bmatrix} \frac{\partial w^T A w}{\partial w_1} \\ \vdots \\ \frac{\partial w^T A w}{\partial w_M}"
            r"\end{bmatrix}",
            "(A + A^T) w",
        ),
    ],
)
def test_a_plain_pattern_is_read(dotted, plain):
    assert ls.check(dotted, plain, SYMBOLS).status == "equal"
    assert ls.check(f"2 ({dotted})", plain, SYMBOLS).status == "different"


@pytest.mark.parametrize(
    "text",
    [
        r"y_1 + y_2 + \dots",
        r"y_1 + \dots + z_N",
        r"y_1 + y_3 + \dots + y_N",
        r"v_2 + \dots + v_{2N}",
        r"y_1 - y_2 + \dots + y_N",
        r"y_1 - y_2 + y_3 + \dots + y_N",
        r"y_1 - y_2 + \dots + y_{N-1} - y_N",
        r"1 + 2 + 4 + \dots + 64",
        r"1 + 4 + \dots + N^2",
        r"A_{11} + A_{12} + \dots + A_{MM}",
        r"c + \dots + c",
        r"y_1 + \dots + y_n",
        r"\{y_1, \dots, y_N\}",
        r"\max(x_1, \dots, x_N)",
    ],
)
def test_any_other_is_undecided(text):
    assert ls.check(text, "c", SYMBOLS).status == "undecided"


def test_a_list_of_entries_is_the_vector_itself():
    assert str(ls.parse(r"\mathrm{diag}(s_1^2, \dots, s_N^2)", SYMBOLS)) == "diag(s.^2)"


def test_shapes_are_inferred_through_dots():
    assert ls.check(r"w_1 x_1 + \dots + w_M x_M", r"\sum_{j=1}^M w_j x_j").status == "equal"
    assert ls.check(r"\mathrm{diag}(r_1, \dots, r_N)", r"\mathrm{diag}(r)").status == "equal"
