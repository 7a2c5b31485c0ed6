"""Each function of the notation works in every layer. A new row of FUNCTIONS fails here until it does."""

import pytest
import sympy

import linreg_sym as ls
from linreg_sym import expr as ex

SYMBOLS = "z: positive; v, u: N positive"
# Their derivatives are outside the notation.
LAST_OF_THEIR_KIND = {"trigamma"}

pytestmark = pytest.mark.parametrize("name", ex.FUNCTIONS)


def test_it_reads_back_as_it_is_printed(name):
    formula = ls.parse(f"{name}(z)", SYMBOLS)
    for text in (formula.latex, formula.unicode, str(formula)):
        assert ls.parse(text, SYMBOLS).expr == formula.expr
    assert ls.check(formula.to_sympy(), formula, SYMBOLS)


def test_numpy_and_the_evaluator_agree_with_sympy(name):
    value = ex.FUNCTIONS[name].stock(sympy.Rational(7, 10)).evalf(30)
    assert ls.lambdify(f"{name}(v)", SYMBOLS)(v=[0.7, 0.7]) == pytest.approx([float(value)] * 2, rel=1e-13)
    assert ls.check(f"max(|{name}(0.7) - ({value})|, 10^-25)", "10^-25", SYMBOLS)


def test_its_derivative_is_verified(name):
    if name in LAST_OF_THEIR_KIND:
        with pytest.raises(ls.DerivationError, match="not among the functions"):
            ls.gradient(f"{name}(z)", "z", SYMBOLS)
    else:
        assert ls.gradient(f"u^T {name}(z v)", "v", SYMBOLS).verify()
