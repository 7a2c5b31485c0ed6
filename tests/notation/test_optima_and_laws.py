"""Optima over several unknowns and under constraints, the semidefinite order, and distributions."""

import pytest

import linreg_sym as ls
from linreg_sym import expr as ex
from linreg_sym.notation import declare, read, split_statements, to_latex, to_text, to_unicode

SYMBOLS = declare("X: N x M; y: N; w, v: M; b, c: scalar; R: J x M; q: J; t, sigma: positive; A: M x M symmetric")
CONSTRAINED = "argmin_{w : R w = q} ||y - X w||^2"


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        (r"\min_w \|y - Xw\|^2 + t \|w\|^2", "min_w (||y - X w||^2 + t ||w||^2)"),
        (r"\arg\min_{w, b} \|Xw + b \mathbf{1} - y\|^2", "argmin_{w, b} ||X w + b * 1_N - y||^2"),
        (r"\arg\min_{w : Rw = q} \|y - Xw\|^2", CONSTRAINED),
        (r"\arg\min_{w \mid Rw = q} \|y - Xw\|^2", CONSTRAINED),
        (r"\arg\min_{Rw = q} \|y - Xw\|^2", CONSTRAINED),
        (r"\underset{w \in \mathbb{R}^M}{\arg\min} \|y - Xw\|^2, \quad \text{s.t.} \quad Rw = q", CONSTRAINED),
        (r"\arg\min_w & \|y - Xw\|^2 \\ \text{subject to } & Rw = q.", CONSTRAINED),
        ("argmin_w ||y - X w||^2 s.t. R w = q", CONSTRAINED),
        (r"\max_{\|w\| = 1} w^T A w", "max_{w : ||w|| = 1} w^T A w"),
        (r"\min_w v^T w \text{ s.t. } Rw = q, 0 \le w \le 1", "min_{w : R w = q, 0_M ≤ w, w ≤ 1} v^T w"),
        (r"w^T w \text{ subject to } Rw = q \text{ and } v^T w = 0", "w^T w subject to R w = q, v^T w = 0"),
        (r"\min_w w^T A w - \min_b b^2", "(min_w w^T A w) - (min_b b^2)"),
        (r"\min_{t > 0} t + 1/t", "min_t (t + 1/t)"),
    ],
)
def test_an_optimum_is_read_and_reads_back(written, printed):
    node = read(written, SYMBOLS)
    assert to_text(node, SYMBOLS) == printed
    assert all(read(show(node, SYMBOLS), SYMBOLS) == node for show in (to_text, to_unicode, to_latex))


def test_an_objective_that_may_end_early_is_refused():
    with pytest.raises(ex.Unreadable, match="where the objective ends"):
        read(r"2 \min_w w^T w + c", SYMBOLS)


def test_a_chain_goes_on_after_the_constraints():
    (statement,) = split_statements(r"\min_w w^T w \text{ s.t. } v^T w = 1 \\ = 1 / v^T v", SYMBOLS)
    assert [side.text for side in statement.sides] == [r"\min_w w^T w \text{ s.t. } v^T w = 1", "1 / v^T v"]


def test_all_unknowns_are_bound():
    assert {part.name for part in ex.free_symbols(read(r"\min_{b, c} (b - t)^2 + c^2", SYMBOLS))} == {"t"}


def test_the_semidefinite_order_has_its_own_relations():
    (statement,) = split_statements(r"A \succeq A \succ A \preceq A \prec A \ge A", SYMBOLS)
    assert [relation.order.is_semidefinite for relation in statement.relations] == [True] * 4 + [False]


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        (r"y \sim N(Xw, \sigma^2 I)", "Normal(X w, sigma^2 I_N)"),
        (r"y \sim \mathcal{N}_N(0, I)", "Normal(0_N, I_N)"),
        (r"b \sim N(0, 1)", "Normal(0, 1)"),
        (r"b \sim \chi^2_{N - M}", "chi^2_{N-M}"),
        (r"b \sim \chi^2(N - M)", "chi^2_{N-M}"),
        (r"b \sim \sigma^2 \chi_3^2", "sigma^2 chi^2_3"),
    ],
)
def test_a_distribution_is_read_after_a_tilde(written, printed):
    assert to_text(ls.check_steps(written, SYMBOLS).steps[0].after.node).replace(" ", "") == printed.replace(" ", "")
