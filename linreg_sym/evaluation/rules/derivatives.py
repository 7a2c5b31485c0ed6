"""Rules for derivatives: the variable becomes a dual number, and the body is evaluated as usual."""

from __future__ import annotations

from flint import fmpq_mat

from linreg_sym import expr as ex
from linreg_sym.evaluation.failures import Unsupported
from linreg_sym.evaluation.interpreter import Scope, value_of
from linreg_sym.evaluation.rules.algebraic import position, shaped
from linreg_sym.evaluation.rules.unknown_functions import moved_with
from linreg_sym.evaluation.values.arithmetic import (
    UNIT,
    Dual,
    Value,
    dimensions,
    entries,
    level_of,
    matrix,
    transpose,
    width,
    zero_like,
)
from linreg_sym.evaluation.values.elementary import divide


def _slopes(body: ex.Node, variable: ex.Node, directions: list[Value], scope: Scope) -> tuple[Value, ...]:
    level = scope.level + 1
    moving = scope.settle(Dual(level, scope.value(variable), tuple(directions)))
    result = scope.bind(moved_with(variable, moving, scope, level), level).value(body)
    return result.tangents if level_of(result) == level else (zero_like(result),) * len(directions)


def _places(part: ex.Node, scope: Scope) -> tuple[ex.Variable, list[list[tuple[int, int]]]]:
    """The variable that `part` is cut from, and where each entry of the part stands in it."""
    if type(part) is ex.Variable:
        rows, cols = dimensions(scope.value(part))
        return part, [[(row, col) for col in range(cols)] for row in range(rows)]
    if ex.is_call(part, "vec"):
        variable, grid = _places(part.operand, scope)
        return variable, [[place] for column in zip(*grid, strict=True) for place in column]
    if type(part) not in (ex.Defined, ex.Transpose, ex.Row, ex.Entry):
        raise Unsupported("it differentiates by something other than a variable, an entry or a power of a scalar")
    variable, grid = _places(part.args[0], scope)
    if type(part) is ex.Transpose:
        return variable, [list(column) for column in zip(*grid, strict=True)]
    if type(part) is ex.Defined:
        return variable, grid
    row = grid[position(part.args[1], scope, len(grid))]
    if type(part) is ex.Row:
        return variable, [[place] for place in row]
    return variable, [[row[position(part.args[2], scope, len(row))]]]


def _by_function_of_scalar(node: ex.Derivative, scope: Scope) -> Value:
    (variable,) = node.variable.variables
    slope, rate = (_slopes(part, variable, [UNIT], scope)[0] for part in node.args)
    return divide(slope, rate)


@value_of(ex.Derivative)
def _derivative(node: ex.Derivative, scope: Scope) -> Value:
    if node.variable.is_scalar and [variable.is_scalar for variable in node.variable.variables] == [True]:
        return _by_function_of_scalar(node, scope)
    variable, grid = _places(node.variable, scope)
    places = [place for row in grid for place in row]
    scope.pay_for_entries(scope.value(variable), len(places) / 4)
    directions = [fmpq_mat(*dimensions(scope.value(variable))) for _ in places]
    for direction, place in zip(directions, places, strict=True):
        direction[place] = 1
    slopes = _slopes(node.body, variable, directions, scope)
    if node.variable.is_scalar:
        return slopes[0]
    scope.run.budget.spend(len(slopes) * width(slopes[0]))
    if node.body.is_scalar:
        return matrix(len(grid), len(grid[0]), slopes)
    scalars = [scalar for slope in slopes for scalar in entries(slope)]
    by_rows = matrix(len(slopes), len(scalars) // len(slopes), scalars)
    return shaped(node, by_rows if node.body.shape.is_row else transpose(by_rows))


def direction_of(variable: ex.Variable) -> ex.Variable:
    """The arbitrary direction in which a differential moves the variable. No declared name has a space."""
    return ex.Variable(f"d {variable.name}", variable.shape)


def _direction(variable: ex.Variable, scope: Scope) -> Value:
    """One in which the variable keeps its structure: dS is symmetric with S, and QᵀdQ is skew for an orthogonal Q."""
    free = direction_of(variable)
    properties = ex.Property.stated(variable.properties)
    if ex.Property.ORTHOGONAL in properties or ex.Property.ORTHONORMAL_COLUMNS in properties:
        square = ex.Variable(free.name, ex.Shape(variable.shape.rows, variable.shape.rows))
        return scope.value((square - square.T) * variable)
    linear = frozenset(member for member in properties if member.record.kind == "subspace") - {ex.Property.FUNCTION_OF}
    return scope.value(ex.Variable(free.name, free.shape, linear))


@value_of(ex.Differential)
def _differential(node: ex.Differential, scope: Scope) -> Value:
    if type(node.variable) is not ex.Variable:
        raise Unsupported("it takes a differential by something other than a variable")
    return _slopes(node.body, node.variable, [_direction(node.variable, scope)], scope)[0]
