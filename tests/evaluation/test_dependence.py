"""∂Y/∂x of a bare symbol lets Y depend on x, in any way that keeps its properties."""

import pytest

import linreg_sym as ls
from linreg_sym import algebra

SYMBOLS = (
    "x, t, z, u, s: scalar; p: positive; A, Y, Z: n x n; S: n x n symmetric; K: n x n spd; Q: n x n orthogonal; "
    "D: n x n diagonal; y, v: n; w: m; B: n x m; e: n; e ~ N(0, I); "
    "alpha := K^-1 y; G := Y^T Y"
)


def d(body, by="x"):
    return rf"\frac{{\partial ({body})}}{{\partial {by}}}"


def dd(body, by="x"):
    return d(d(body, by), by)


# A reference, a right form of it, and a wrong one.
RULES = [
    (d("Y^{-1}"), f"-Y^{{-1}} {d('Y')} Y^{{-1}}", f"-Y^{{-2}} {d('Y')}"),
    (d("Y Z"), f"({d('Y')}) Z + Y {d('Z')}", f"Z {d('Y')} + Y {d('Z')}"),
    (d("A Y"), f"A {d('Y')}", f"({d('Y')}) A"),
    (d("x Y"), f"Y + x {d('Y')}", f"Y + {d('Y')}"),
    (d("Y^2"), f"({d('Y')}) Y + Y {d('Y')}", f"2 Y {d('Y')}"),
    (d("Y^T"), f"({d('Y')})^T", d("Y")),
    (d(r"\det Y"), rf"\det(Y) \operatorname{{tr}}(Y^{{-1}} {d('Y')})", rf"\det(Y) \operatorname{{tr}}({d('Y')})"),
    (d("Y_{12}^2"), f"2 Y_{{12}} {d('Y_{12}')}", f"2 Y_{{12}} {d('Y_{21}')}"),
    (d(r"\ln p"), f"(1/p) {d('p')}", f"p {d('p')}"),
    (d("S"), f"({d('S')})^T", f"-{d('S')}"),
    (d("D^2"), f"2 D {d('D')}", f"D {d('D')}"),
    (f"Q^T {d('Q')}", f"-({d('Q')})^T Q", f"({d('Q')})^T Q"),
    (d("alpha"), f"-K^{{-1}} ({d('K')}) alpha", f"K^{{-1}} ({d('K')}) alpha"),
    (d("G"), f"({d('Y')})^T Y + Y^T {d('Y')}", f"2 Y^T {d('Y')}"),
    (d("G"), f"({d('G')})^T", f"2 {d('G')}"),
    (d("tr(Y Z)"), d("tr(Z Y)"), d("tr(Y^T Z)")),
    (d("v^T v", "w"), f"2 ({d('v', 'w')})^T v", f"({d('v', 'w')})^T v"),
    (d("A v", "y"), f"A {d('v', 'y')}", f"A ({d('v', 'y')})^T"),
    (d("z"), f"({d('z', 'u')}) {d('u')}", f"({d('z', 'u')}) + {d('u')}"),
    (d("z", "w"), f"({d('v', 'w')})^T {d('z', 'v')}", f"-({d('v', 'w')})^T {d('z', 'v')}"),
    (d("z"), f"({d('z', 'u')}) ({d('u')}) + ({d('z', 's')}) {d('s')}", f"({d('z', 'u')}) ({d('u')} + {d('s')})"),
    (dd("u^2"), f"2 ({d('u')})^2 + 2 u {dd('u')}", f"2 ({d('u')})^2"),
    (dd("z"), f"({dd('z', 'u')}) ({d('u')})^2 + ({d('z', 'u')}) {dd('u')}", f"({dd('z', 'u')}) ({d('u')})^2"),
    (d(d("z"), "t"), d(d("z", "t")), dd("z")),
    (dd("z^2", "w"), f"2 ({d('z', 'w')}) ({d('z', 'w')})^T + 2 z {dd('z', 'w')}", f"2 z {dd('z', 'w')}"),
    (d("z^2", "B"), f"2 z {d('z', 'B')}", f"z {d('z', 'B')}"),
]  # fmt: skip


@pytest.mark.parametrize(("reference", "right", "wrong"), RULES)
def test_a_rule_holds_for_any_function_and_its_slip_does_not(reference, right, wrong):
    for first, second in ((right, reference), (reference, right)):
        assert ls.check(first, second, SYMBOLS).status == "equal"
    assert ls.check(wrong, reference, SYMBOLS).status == "different"
    assert not algebra.prove_equal(ls.parse(wrong, SYMBOLS).expr, ls.parse(reference, SYMBOLS).expr)


def test_the_slip_is_named_and_shown_in_the_users_symbols():
    verdict = ls.check(f"Y^{{-1}} {d('Y')} Y^{{-1}}", d("Y^{-1}"), SYMBOLS)
    assert verdict.mistake == "sign"
    assert {"Y", "x"} == set(verdict.counterexample.inputs)
    assert verdict.counterexample.answer != verdict.counterexample.reference


def test_data_under_a_derivative_stay_constant():
    assert ls.check(r"\nabla_w (y^T y) + \nabla_w (y^T B w)", "B^T y", SYMBOLS).proved
    assert ls.gradient("y^T y", "w", SYMBOLS).verify().status == "passed"


@pytest.mark.parametrize(
    ("answer", "reference"),
    [
        (f"1 / ({d('u')})", d("x", "u")),
        (f"{d('z')} + ({d('z', 'u')}) {d('u')}", d("z")),
        (f"E[{d('e')}]", d("E[e]")),
    ],
)
def test_a_dependence_that_cannot_be_drawn_is_undecided(answer, reference):
    assert ls.check(answer, reference, SYMBOLS).status == "undecided"
