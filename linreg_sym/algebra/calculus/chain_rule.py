"""The differential through a symbol that is declared a function of the variable, without saying which."""

from __future__ import annotations

from itertools import filterfalse

from linreg_sym import expr as ex
from linreg_sym.algebra.calculus.differentials import Differentiator
from linreg_sym.algebra.laws import Assumption, Law, Rewrite, distinct
from linreg_sym.algebra.signs import is_evident
from linreg_sym.algebra.simplify.arranging import arrange

CHAIN_RULE = Law("chain rule", r"\mathrm{d}K = \frac{\partial K}{\partial \theta} \, \mathrm{d}\theta")


def through_functions(node: ex.Node, variable: ex.Variable) -> Rewrite | None:
    """The differential, with (∂K/∂θ) dθ for each K that is declared a function of the scalar θ."""
    functions = [other for other in sorted(node.variables, key=repr) if variable.name in ex.argument_names(other)]
    if not functions or not variable.is_scalar or ex.contains(node, ex.ByVariable, ex.Expectation, ex.Covariance):
        return None
    d, laws, needed = Differentiator(variable), [CHAIN_RULE], list[Assumption]()
    terms = [d(node)]
    for function in functions:
        by_function = Differentiator(function)
        change = ex.Derivative(function, variable) * ex.Differential(variable, variable)
        terms.append(ex.substitute(by_function(node), {ex.Differential(function, function): change}))
        laws, needed = laws + by_function.laws, needed + by_function.assumptions
    needed = list(filterfalse(is_evident, (*d.assumptions, *needed)))
    return Rewrite(arrange(ex.add(*terms)), "Take the differential.", distinct([*d.laws, *laws]), distinct(needed))
