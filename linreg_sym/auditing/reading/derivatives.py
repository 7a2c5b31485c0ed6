"""The rule for derivatives: their layout, their variable, and the point at which they are taken."""

from __future__ import annotations

from linreg_sym import expr as ex
from linreg_sym.auditing.opaque import OpenCall
from linreg_sym.auditing.reading.reader import Reader, reads
from linreg_sym.notation import (
    Syntax,
    over,
)
from linreg_sym.notation.conventions import PARAMETERS, unmarked


@reads("derivative")
def _derivative(reader: Reader, syntax: Syntax) -> ex.Node:
    operand, *scripts = syntax.children
    body = reader.node(operand)
    for script in scripts:
        variable = _variable(reader, body) if script.kind == "empty" else reader.node(script)
        if type(body) is ex.Variable and body.name in reader.functions:
            body = OpenCall(*reader.functions[body.name][0], body.name, body.shape)
        elif type(body) is ex.Variable and body.is_scalar and body not in variable.variables:
            body = OpenCall(*variable.variables, body.name, body.shape)
        variable = _taken_at(reader, variable, body) if operand.kind == "call" else variable
        derivative = reader.ready(over("derivative", operand, script), body, variable)
        layout = "row gradients" if body.is_scalar else "" if variable.is_scalar else "transposed Jacobians"
        body = ex.transpose(derivative) if layout in reader.conventions else derivative
    return body


def _variable(reader: Reader, body: ex.Node) -> ex.Node:
    """The variable of a ∇ that names none."""
    if type(body) is ex.Variable and body.name in reader.functions and reader.functions[body.name][0]:
        return reader.functions[body.name][0][0]
    if type(body) is OpenCall and body.args and type(body.args[0]) is ex.Variable:
        return body.args[0]
    everywhere = reader.symbols.variables if type(body) is ex.Variable else []
    for candidates in (body.variables, everywhere):
        usual = [variable for variable in candidates if variable.name in PARAMETERS and not variable.is_scalar]
        if len(usual) == 1:
            return usual[0]
    latest = (parameters[0] for parameters, _ in reversed(list(reader.functions.values())))
    if (variable := next((parameter for parameter in latest if parameter in body.variables), None)) is not None:
        return variable
    if len(body.variables) == 1 and type(body) is not ex.Variable:
        return next(iter(body.variables))
    raise ex.Unreadable("It is not plain which variable is meant: name it in a subscript.")


def _taken_at(reader: Reader, variable: ex.Node, body: ex.Node) -> ex.Node:
    """In dL(β̂)/dβ the derivative is taken at β̂."""
    if type(body) is not OpenCall or variable.variables <= body.variables:
        return variable
    decorated = {unmarked(other.name): other for other in sorted(body.variables, key=repr)}
    changes: dict[ex.Node, ex.Node] = {
        own: decorated[own.name]
        for own in variable.variables
        if decorated.get(own.name, own).shape == own.shape
        if own.name in decorated
    }
    parameters = reader.functions[body.name][0] if body.name in reader.functions else ()
    if not changes and any(variable.variables <= parameter.variables for parameter in parameters):
        raise ex.Unreadable("A derivative at a point is outside the notation.")
    return ex.substitute(variable, changes)
