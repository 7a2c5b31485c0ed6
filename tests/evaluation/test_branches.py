"""An identity that holds on one branch of a function is not an identity."""

import pytest

import linreg_sym as ls

SYMBOLS = "a, b: scalar; s, t: positive; v: n"


@pytest.mark.parametrize(
    ("answer", "reference"),
    [
        ("arctan(a) - arctan(b)", "arctan((a - b)/(1 + a b))"),
        ("arctan(s) + arctan(t)", "arctan((s + t)/(1 - s t))"),
        ("2 arctan(a/10^9)", "arctan(2 10^9 a/(10^18 - a^2))"),
        ("arctan(a) + arctan(1/a)", "pi/2"),
        ("arctan(t + 50) + arctan(1/(t + 50))", "arctan(50 - t) + arctan((50 - t)^-1)"),
        ("arctan(sin(a/1000)/cos(a/1000))", "a/1000"),
        ("arctan((a - 7)^2 - 10^-6) + arctan(1/((a - 7)^2 - 10^-6))", "pi/2"),
        ("arctan(v^T v - 10^7) + arctan(1/(v^T v - 10^7))", "-pi/2"),
        ("sqrt(a^2)", "a"),
        ("sqrt(a^2 - 200 a + 10000)", "100 - a"),
        ("sqrt(1 - sin(a/100)^2)", "cos(a/100)"),
        ("sqrt((1 + cos(a))/2)", "cos(a/2)"),
        ("(((a - 7)^2 - 10^-6)^4)^(1/4)", "(a - 7)^2 - 10^-6"),
        ("sqrt(t ((a - 7)^2 - 10^-6)^2)", "sqrt(t) ((a - 7)^2 - 10^-6)"),
        ("exp(log(((a - 7)^2 - 10^-6)^2)/2)", "(a - 7)^2 - 10^-6"),
        ("sqrt(a^2 + 60 a + 900)", "a + 30"),
        ("sqrt(t^2 - 2 10^7 t + 10^14)", "10^7 - t"),
        ("sqrt(1 - cos(t/1000)^2)", "sin(t/1000)"),
        ("||((a - 7)^2 - 10^-6) v||", "((a - 7)^2 - 10^-6) ||v||"),
        ("(a^2)^(3/2)", "a^3"),
        ("sqrt(cosh(a)^2 - 1)", "sinh(a)"),
        ("sqrt(a^2 b^2)", "a b"),
        ("abs(gammafn(a))", "gammafn(a)"),
        ("sqrt(gammafn(a + 30)^2)", "gammafn(a + 30)"),
        ("sign(cos(a/50))", "1"),
        ("abs(sin(t/10))", "sin(t/10)"),
        ("max(a, b, 10^6)", "10^6"),
        ("min((a - 3)^2 + (b + 4)^2, 10^-4)", "10^-4"),
    ],
)
def test_the_other_branch_is_found(answer, reference):
    assert ls.check(answer, reference, SYMBOLS).status == "different"
    assert ls.check(reference, answer, SYMBOLS).status == "different"


@pytest.mark.parametrize(
    ("answer", "reference"),
    [
        ("arctan(a) + arctan(1/a)", "sign(a) pi/2"),
        ("arctan(s) - arctan(t)", "arctan((s - t)/(1 + s t))"),
        ("arctan(-a/(1 + b^2))", "-arctan(a/(1 + b^2))"),
        ("2 arctan(a/(1 + sqrt(1 + a^2)))", "arctan(a)"),
        ("sin(arctan(a/b))", "a sign(b)/sqrt(a^2 + b^2)"),
        ("4 arctan(1/5) - arctan(1/239)", "pi/4"),
        ("log((a - b)^2)", "2 log(abs(a - b))"),
        ("sqrt(t (a - 1) (a - 1))", "sqrt(t) abs(1 - a)"),
        ("gammafn(a) gammafn(1 - a)", "pi/sin(pi a)"),
        ("sin(a + 2 pi)", "sin(a)"),
    ],
)
def test_what_holds_on_every_branch_is_equal(answer, reference):
    assert ls.check(answer, reference, SYMBOLS).status == "equal"
