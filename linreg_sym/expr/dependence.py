"""What a derivative of a bare symbol says: nobody writes ∂K/∂θ for a K that is free of θ."""

from __future__ import annotations

from linreg_sym.expr.leaves import Variable
from linreg_sym.expr.node import Node
from linreg_sym.expr.operations import Defined, Entry, Row, Transpose
from linreg_sym.expr.operators import Derivative
from linreg_sym.expr.traversal import contains, walk

Dependence = dict[Variable, frozenset[Variable]]


def bare_derivatives(*roots: Node) -> dict[Derivative, Variable | Defined]:
    """Each derivative of a name by something that is not in it, with that name: Y for ∂Yᵀ/∂x, ∂Yᵢⱼ/∂x and ∂²Y/∂x²."""
    found = {}
    for derivative in (part for root in roots for part in walk(root) if type(part) is Derivative):
        body = derivative.body
        while type(body) in (Transpose, Entry, Row, Derivative):
            body = body.args[0]
        if isinstance(body, Variable | Defined) and body.variables.isdisjoint(derivative.variable.variables):
            found[derivative] = body
    return found


def implied_dependence(*roots: Node) -> Dependence:
    """The variables that may depend on others, in all of these formulas, and those others.

    A definition says how its name depends on x, so with α := K⁻¹y, ∂α/∂x beside ∂K/∂x leaves y constant. Only where
    that would leave 0 = 0 between derivatives may all that is in it move.
    """
    found: Dependence = {}
    for derivative, name in sorted(bare_derivatives(*roots).items(), key=lambda pair: type(pair[1]) is Defined):
        varied = derivative.variable.variables
        is_explained = any(varied <= found.get(variable, frozenset()) for variable in name.variables)
        if type(name) is Variable or (not is_explained and all(contains(root, Derivative) for root in roots)):
            found |= {variable: found.get(variable, frozenset()) | varied for variable in name.variables}
    return found
