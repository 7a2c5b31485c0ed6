"""What a derivative of a bare symbol says: nobody writes ∂K/∂θ for a K that is free of θ."""

from __future__ import annotations

from linreg_sym.expr.leaves import Variable
from linreg_sym.expr.node import Node
from linreg_sym.expr.operations import Defined, Entry, Row, Transpose
from linreg_sym.expr.operators import Derivative
from linreg_sym.expr.properties import Property
from linreg_sym.expr.traversal import walk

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


def argument_names(variable: Variable) -> list[str]:
    """What the variable is declared to be a function of."""
    names = Property.stated(variable.properties).get(Property.FUNCTION_OF) if variable.properties else None
    return names.split(", ") if names else []


def declared_dependence(*roots: Node) -> Dependence:
    """The variables that are declared functions of others in these formulas, and those others."""
    named = {variable.name: variable for root in roots for variable in root.variables}
    found = {v: frozenset(named[name] for name in argument_names(v) if name in named) for v in named.values()}
    return {variable: arguments for variable, arguments in found.items() if arguments}


def implied_dependence(*roots: Node) -> Dependence:
    """The variables that may depend on others, in all of these formulas, and those others.

    With α := K⁻¹y, ∂α/∂x beside ∂K/∂x leaves y constant. All that is in a definition, or in any body, may move only
    where derivatives on every side would otherwise be compared as 0 = 0.
    """
    sides = [[part for part in walk(root) if type(part) is Derivative] for root in roots]
    found = declared_dependence(*roots) if any(sides) else {}

    def imply(derivative: Derivative, variables: frozenset[Variable]) -> None:
        unknown = [variable for variable in variables if not argument_names(variable)]
        found.update({v: found.get(v, frozenset()) | derivative.variable.variables for v in unknown})

    def is_alive(derivative: Derivative) -> bool:
        held = derivative.body.variables
        return not derivative.variable.variables.isdisjoint(held.union(*(found.get(v, ()) for v in held)))

    bare = bare_derivatives(*roots)
    for derivative, name in bare.items():
        if type(name) is Variable:
            imply(derivative, name.variables)
    every = [derivative for side in sides for derivative in side] if all(sides) else []
    is_vacuous = not any(map(is_alive, every))
    for derivative in [part for part in every if is_vacuous or (part in bare and not is_alive(part))]:
        imply(derivative, derivative.body.variables)
    return found
