import pytest

import linreg_sym as ls
from linreg_sym.checking.progress import effect_of, is_worked_out

S = "X: N x M; y: N; w: M; lambda: positive"


def node(text):
    return ls.parse(text, S).expr


@pytest.mark.parametrize(
    ("line", "effect"),
    [
        ("(-y + X w)'(X w - y)", "restates"),
        ("2 (X w - y)'(X w - y) / 2 + 0", "restates"),
        ("(X w - y)' I (X w - y)", "restates"),
        ("(X w - y)'(X w - y) + w'w - w'w", "restates"),
        ("||X w - y||^2", "restates"),
        ("(w'X' - y')(X w - y)", "advances"),
        ("w'X'X w - y'X w - w'X'y + y'y", "advances"),
        ("y'y + w'X'X w - 2 w'X'y", "arrives"),
        ("tr((X w - y)(X w - y)') + ||w||^2 - tr(w w')", "detour"),
    ],
)
def test_what_a_line_did(line, effect):
    earlier = [node("||X w - y||^2"), node("(X w - y)'(X w - y)")]
    assert effect_of(node(line), earlier, node("w'X'X w - 2 y'X w + y'y")) == effect


@pytest.mark.parametrize(("line", "is_new"), [("X'y = X'X w", False), ("w = w", False), ("X'X w - X'y = 0", True)])
def test_an_equation_may_only_be_turned_round(line, is_new):
    assert (effect_of(node(line), [node("X'X w = X'y")]) != "restates") == is_new


def test_a_worked_out_form_has_lost_what_the_goal_has_lost():
    primal, dual = node("(X'X + lambda I)^-1 X'y"), node("X'(X X' + lambda I)^-1 y")
    assert is_worked_out(dual, dual, [primal]) and is_worked_out(primal, dual)
    assert not is_worked_out(node("(X'X / lambda + I)^-1 X'y / lambda"), dual, [primal])
    assert not is_worked_out(node("argmin_w ||X w - y||^2 + lambda w'w"), dual)
