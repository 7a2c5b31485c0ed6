"""The variable that a step refers to: which it is, and how to move it while all else stays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from flint import fmpq

from linreg_sym import expr as ex
from linreg_sym.arguments import variable_under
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
        return any(ex.has_kink(part) and self.occurs_in(part) for part in ex.walk(node))

    def jumps_in(self, node: ex.Node) -> bool:
        return any(ex.has_jump(part) and self.occurs_in(part) for part in ex.walk(node))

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
        """Whether the unknown surely has its declared properties there, and is within its declared bounds."""
        for part, variable in ((part, variable_under(part)) for part in self.unknown.parts):
            assert variable is not None
            value = point.value(variable)
            is_positive = ex.Property.POSITIVE in variable.properties or type(part) is ex.Power
            if is_positive and any(sign_of(cell) != 1 for cell in entries(value)):
                return False
            if ex.Property.SPD in variable.properties and not is_positive_definite(value):
                return False
        # An equation that binds the unknown is left to `confinement`, as hardly any step along a chart keeps it.
        facts = point.run.facts
        is_tied = facts and any(set(each.variables) & set(self.unknown.variables) for each in facts.equations)
        return bool(is_tied) or point.meets_facts()

    def around(self, point: Point) -> Chart:
        return replace(self, point=point)
