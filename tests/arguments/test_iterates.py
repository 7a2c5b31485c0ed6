"""One undeclared iterate on the right is its variable."""

import pytest

import linreg_sym as ls

SYMBOLS = "X: N x M; y: N; w, v: M; b: scalar; eta: positive"
STEP = r"w - \eta X^T (X w - y)"


@pytest.mark.parametrize(
    "template",
    [
        "w^{(t+1)} = w^{(t)}",
        "w^{[k+1]} = w^{[k]}",
        r"w^{(\tau)} = w^{(\tau-1)}",
        "w^{t+1} = w^t",
        "w^{k+1} = w^k",
        "w_{n+1} = w_n",
        "w_t = w_{t-1}",
        r"w^{\text{new}} = w^{\text{old}}",
        "w_new = w_old",
        r"w \leftarrow w",
        "w <- w",
        "w := w",
    ],
)
def test_an_update_is_its_right_side(template):
    iterate = template.rpartition(" ")[2]
    assert ls.check(rf"{template} - \eta X^T (X {iterate} - y)", STEP, SYMBOLS).status == "equal"
    assert ls.check(rf"{template} + \eta X^T (X {iterate} - y)", STEP, SYMBOLS).status == "different"
    assert ls.check(STEP, rf"{template} - \eta X^T (X {iterate} - y)", SYMBOLS).status == "equal"


@pytest.mark.parametrize(
    ("answer", "reference", "status"),
    [
        ("w -= eta * X.T @ (X @ w - y)", STEP, "equal"),
        (r"w_{n+1} = w_n - \eta (w_n^T x_n - y_n) x_n", r"w - \eta (w^T x_n - y_n) x_n", "equal"),
        (r"b_{k+1} = b_k - \eta 1^T X w_k", r"b - \eta 1^T X w", "equal"),
        (r"w_j^{(t+1)} = w_j^{(t)} - \eta (X^T X w^{(t)})_j", r"w_j - \eta (X^T X w)_j", "equal"),
        (r"w^{(t+1)} = w^{(t)} - \eta w^{(t-1)}", r"(1 - \eta) w", "undecided"),
        (r"w^{(t+1)} = w^{(t)} - \eta v^{(t+1)}", r"w - \eta v", "undecided"),
        (r"w^{(t+1)} = w^{(t)} - \eta g \text{ where } g = X^T (X w^{(t)} - y)", STEP, "equal"),
        ("w_{k+1} = 2 w_k", "2 w_k", "equal"),
        (r"w^{(t+1)} = w^{(t)} - \eta v^t w v", r"w - \eta v^T w v", "equal"),
    ],
)
def test_only_what_counts_steps_is_an_iterate(answer, reference, status):
    assert ls.check(answer, reference, SYMBOLS).status == status


@pytest.mark.parametrize(("new", "old"), [("w^{(t+1)}", "w^{(t)}"), ("w_{k+1}", "w_k")])
def test_a_chain_goes_on_with_both_iterates(new, old):
    first = rf"{new} = {old} - \eta X^T (X {old} - y) = (I - \eta X^T X) {old} + \eta X^T y"
    assert ls.check_steps(rf"{first} \\ X ({new} - {old}) = \eta X X^T (y - X {old})", symbols=SYMBOLS)
    assert not ls.check_steps(rf"{first} \\ X ({new} - {old}) = 0 y = y - y", symbols=SYMBOLS)


def test_without_declarations_an_iterate_is_no_new_symbol():
    assert ls.check(r"w_{t+1} = w_t - \eta X^T (X w_t - y)", STEP).status == "equal"


def test_what_may_be_a_power_is_read_both_ways():
    assert ls.check("W^{(k+1)} = 2 W^{(k)}", "2 W", "W: M x M; k: size").status == "undecided"
    assert ls.check("W^{(k)}", "W^k", "W: M x M; k: size").status == "equal"
