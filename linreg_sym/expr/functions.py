"""The scalar functions of the notation, which act on each entry of a vector."""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

import sympy


class Branching(IntEnum):
    """How far a function is from being one analytic piece."""

    NONE = 0
    HIDDEN = 1
    """Smooth where it exists, but an identity may hold on one branch only, as arctan(tan x) = x does."""
    CORNER = 2
    JUMP = 3


class Function(NamedTuple):
    """`stock` gives the derivative and the sign. `code` is NumPy or SciPy source, with `{0}` for the argument."""

    latex: str
    stock: Callable[[sympy.Expr], sympy.Expr]
    code: str
    other_names: tuple[str, ...] = ()
    branching: Branching = Branching.NONE


FUNCTIONS: dict[str, Function] = {
    "exp": Function(r"\exp", sympy.exp, "np.exp({0})"),
    "log": Function(r"\ln", sympy.log, "np.log({0})", ("ln",), Branching.HIDDEN),
    "sin": Function(r"\sin", sympy.sin, "np.sin({0})"),
    "cos": Function(r"\cos", sympy.cos, "np.cos({0})"),
    "tan": Function(r"\tan", sympy.tan, "np.tan({0})"),
    "arctan": Function(r"\arctan", sympy.atan, "np.arctan({0})", ("atan",), Branching.HIDDEN),
    "sinh": Function(r"\sinh", sympy.sinh, "np.sinh({0})"),
    "cosh": Function(r"\cosh", sympy.cosh, "np.cosh({0})"),
    "tanh": Function(r"\tanh", sympy.tanh, "np.tanh({0})"),
    "sigmoid": Function(
        r"\mathrm{sigmoid}",
        lambda z: 1 / (1 + sympy.exp(-z)),
        "scipy.special.expit({0})",
        ("logistic", "expit", "sigm"),
    ),
    "softplus": Function(r"\mathrm{softplus}", lambda z: sympy.log(1 + sympy.exp(z)), "np.logaddexp(0, {0})"),
    "erf": Function(r"\mathrm{erf}", sympy.erf, "scipy.special.erf({0})"),
    "erfc": Function(r"\mathrm{erfc}", sympy.erfc, "scipy.special.erfc({0})"),
    "abs": Function(r"\mathrm{abs}", sympy.Abs, "np.abs({0})", ("absolute", "fabs", "Abs"), Branching.CORNER),
    "sign": Function(r"\mathrm{sign}", sympy.sign, "np.sign({0})", ("sgn",), Branching.JUMP),
    "gammafn": Function(r"\mathrm{gammafn}", sympy.gamma, "scipy.special.gamma({0})"),
    "digamma": Function(r"\mathrm{digamma}", sympy.digamma, "scipy.special.digamma({0})"),
    "trigamma": Function(r"\mathrm{trigamma}", sympy.trigamma, "scipy.special.polygamma(1, {0})"),
}
