"""The variable that a step refers to: which it is, and how to move it while all else stays."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from flint import fmpq

from linreg_sym import expr as ex
from linreg_sym.evaluation import (
    Point,
    Value,
    dimensions,
    entries,
    inputs_of,
    is_positive_definite,
    lazy,
    matrix,
    sign_of,
    variables_of,
)
from linreg_sym.notation import Symbols, canonical_name
from linreg_sym.notation.conventions import DATA, UNKNOWNS, unmarked

_OPERATORS = (ex.Derivative, ex.ArgMin, ex.ArgMax)


def variable_under(node: ex.Node) -> ex.Variable | None:
    """The variable of w, of its entry w_j, or of a scalar's power σ²."""
    if type(node) is ex.Power and node.is_scalar and type(node.exponent) is ex.Number:
        node = node.base
    elif type(node) is ex.Entry:
        node = node.operand
    return node if type(node) is ex.Variable else None


def unknown_named(wrt: str | ex.Node | Sequence[str | ex.Node] | None, symbols: Symbols) -> tuple[ex.Node, ...] | None:
    """The nodes for what a user gives as `wrt`. Several names are split by commas."""
    if wrt is None:
        return None
    if isinstance(wrt, str):
        wrt = [wrt] if "{" in wrt and "," in wrt.partition("{")[2].partition("}")[0] else wrt.split(",")
    found = []
    for name in wrt if isinstance(wrt, list | tuple) else [wrt]:
        node = ex.unfold(name if isinstance(name, ex.Node) else _looked_up(name, symbols))
        if variable_under(node) is None:
            raise ex.NotationError(
                f"wrt must be a variable, one of its entries, or a power like σ², and {name} is none."
            )
        found.append(node)
    return tuple(found)


def _looked_up(name: Any, symbols: Symbols) -> ex.Node:
    try:
        return symbols.lookup(name.strip() if isinstance(name, str) else name)
    except ex.UnknownName:
        plain = symbols.names.get(unmarked(canonical_name(name.strip()))) if isinstance(name, str) else None
        if plain is None:
            raise
        return plain


def unknown_in(nodes: Iterable[ex.Node]) -> ex.Node | None:
    """The variable of interest where it is plain: that of an operator, the one solved for, or the usual one."""
    nodes = list(nodes)
    operated = [part.variable for node in nodes for part in ex.walk(node) if type(part) in _OPERATORS]
    if len({variable_under(part) for part in operated}) == 1:
        return operated[0]
    variables = variables_of(*nodes)
    equations = [node for node in reversed(nodes) if type(node) is ex.Equation]
    isolated = (_isolated(side, equation) for equation in equations for side in equation.args)
    solved = [node for node in isolated if node is not None]
    # A positive β is a precision, and no coefficient.
    plain = [v for v in variables if unmarked(v.name) in UNKNOWNS and ex.Property.POSITIVE not in v.properties]
    usual = [variable for variable in plain if not variable.is_scalar] or plain
    alone = list({unmarked(variable.name): variable for variable in usual or variables}.values())
    chosen = solved[0] if solved else alone[0] if len(alone) == 1 else None
    if type(chosen) is not ex.Variable:
        return chosen
    return next((v for v in variables if v.name == unmarked(chosen.name) and v.shape == chosen.shape), chosen)


def _isolated(side: ex.Node, equation: ex.Equation) -> ex.Node | None:
    if type(side) is ex.Quotient and type(side.numerator) is ex.Number:
        side = side.denominator
    side = side.operand if type(side) is ex.Inverse else side
    variable = variable_under(side)
    alone = type(side) is ex.Entry or sum(variable in other.variables for other in equation.args) == 1
    return side if variable is not None and alone and variable.name not in DATA else None


@dataclass(frozen=True)
class Unknown:
    """Variables, entries of them, or powers of scalar ones. It is false if there are none."""

    parts: tuple[ex.Node, ...]

    def __bool__(self) -> bool:
        return bool(self.parts)

    @lazy
    def variables(self) -> tuple[ex.Variable, ...]:
        return tuple(dict.fromkeys(filter(None, map(variable_under, self.parts))))

    @property
    def is_scalar(self) -> bool:
        return len(self.parts) == 1 and self.parts[0].is_scalar

    def occurs_in(self, node: ex.Node) -> bool:
        return not inputs_of(node).isdisjoint(self.variables)

    def kinks_in(self, node: ex.Node) -> bool:
        return any(_is_piecewise(part) and self.occurs_in(part) for part in ex.walk(node))

    def jumps_in(self, node: ex.Node) -> bool:
        return any(_is_stepped(part) and self.occurs_in(part) for part in ex.walk(node))

    def moved(self, node: ex.Node, mark: str) -> ex.Node:
        """The formula at another value of the unknown, which is named with the mark."""
        changes: dict[ex.Node, ex.Node] = {}
        for part in self.parts:
            variable = variable_under(part)
            assert variable is not None
            name = f"{variable.name}_{mark}"
            if type(part) is ex.Entry:
                row, col = (_unit(size, place) for size, place in zip(variable.shape, part.args[1:], strict=True))
                shift = ex.Variable(
                    f"{name}{len(changes) + 1}", properties=variable.properties & {ex.Property.POSITIVE}
                )
                changes[variable] = changes.get(variable, variable) + shift * row * col.T
            else:
                changes[variable] = ex.Variable(name, *variable.params[1:])
        for variable in reversed(variables_of(node)):
            if variable.distribution and variable not in changes:
                law = variable.distribution.mapped(lambda parameter: ex.substitute(parameter, changes))
                changes[variable] = ex.Variable(variable.name, variable.shape, variable.properties, law)
        return ex.substitute(node, changes)


def _unit(size: object, place: ex.Node) -> ex.Node:
    return ex.Number(1) if size is ex.ONE else ex.Row(ex.Identity(size), place)


def _is_stepped(node: ex.Node) -> bool:
    return type(node) is ex.Indicator or (type(node), *node.params) in ((ex.Apply, "sign"), (ex.Norm, "0"))


def _is_piecewise(node: ex.Node) -> bool:
    if type(node) is ex.Norm:
        return node.order != "2"
    return _is_stepped(node) or type(node) in (ex.Max, ex.Min) or (type(node), *node.params) == (ex.Apply, "abs")


@dataclass(frozen=True)
class Chart:
    """Coordinates for the unknown at one point: a number for each entry that is free to move."""

    unknown: Unknown
    point: Point

    @lazy
    def axes(self) -> list[tuple[ex.Variable, tuple[int, ...]]]:
        """For each coordinate, its variable and the places that it fills there, counted along the rows."""
        return [axis for part in self.unknown.parts for axis in self._axes_of(part)]

    def _axes_of(self, part: ex.Node) -> list[tuple[ex.Variable, tuple[int, ...]]]:
        variable = variable_under(part)
        assert variable is not None
        rows, cols = dimensions(self.point.value(variable))
        places = [(row, col) for row in range(rows) for col in range(cols)]
        if type(part) is ex.Entry:
            self.point.value(part)  # It may be past the end.
            places = [(int(self.point.value(part.row).p) - 1, int(self.point.value(part.column).p) - 1)]
        elif ex.Property.SYMMETRIC in variable.properties:
            places = [
                (i, j) for i, j in places if i == j or (i < j and ex.Property.DIAGONAL not in variable.properties)
            ]
        mirrored = ex.Property.SYMMETRIC in variable.properties
        return [(variable, (i * cols + j, j * cols + i) if mirrored and i != j else (i * cols + j,)) for i, j in places]

    @lazy
    def origin(self) -> list[Value]:
        return self.coordinates(self.point)

    @lazy
    def is_positive(self) -> bool:
        """Whether a lone coordinate has to be positive. Whoever solves for σ² takes σ to be."""
        is_power = type(self.unknown.parts[0]) is ex.Power
        return is_power or bool({ex.Property.POSITIVE, ex.Property.SPD} & self.unknown.variables[0].properties)

    def coordinates(self, point: Point) -> list[Value]:
        values = {variable: entries(point.value(variable)) for variable in self.unknown.variables}
        return [values[variable][places[0]] for variable, places in self.axes]

    def drawn(self, number: int, style: str = "generic") -> list[Value]:
        """Other coordinates, at random."""
        return self.coordinates(self.point.copy(seed=self.point.seed + 1000 * number, style=style, given={}))

    def at(self, coordinates: Sequence[Value]) -> Point:
        self.point.run.budget.spend(len(self.axes))
        cells = {variable: entries(self.point.value(variable)) for variable in self.unknown.variables}
        for (variable, places), coordinate in zip(self.axes, coordinates, strict=True):
            for place in places:
                cells[variable][place] = coordinate
        return self.point.changed({v: matrix(*dimensions(self.point.value(v)), cells[v]) for v in cells})

    def along(self, start: Sequence[Value], direction: Sequence[Value], distance: Value) -> Point:
        return self.at([at + distance * slope for at, slope in zip(start, direction, strict=True)])

    def unit(self, axis: int) -> list[Value]:
        self.point.run.budget.spend(len(self.axes))
        return [fmpq(int(other == axis)) for other in range(len(self.axes))]

    def admits(self, point: Point) -> bool:
        """Whether the unknown surely has its declared properties there."""
        for part, variable in ((part, variable_under(part)) for part in self.unknown.parts):
            assert variable is not None
            value = point.value(variable)
            is_positive = ex.Property.POSITIVE in variable.properties or type(part) is ex.Power
            if is_positive and any(sign_of(cell) != 1 for cell in entries(value)):
                return False
            if ex.Property.SPD in variable.properties and not is_positive_definite(value):
                return False
        return True

    def around(self, point: Point) -> Chart:
        return replace(self, point=point)
