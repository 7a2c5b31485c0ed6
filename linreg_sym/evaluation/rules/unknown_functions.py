"""How a symbol moves that depends on others in a way that nobody has stated, as Y does in ∂Y/∂x.

Near a point any smooth function is its Taylor polynomial, so the coefficients are drawn, as the values are.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from graphlib import CycleError, TopologicalSorter
from itertools import combinations_with_replacement

from linreg_sym import expr as ex
from linreg_sym.evaluation.failures import Unsupported
from linreg_sym.evaluation.interpreter import Scope
from linreg_sym.evaluation.values import matrices
from linreg_sym.evaluation.values.arithmetic import (
    Value,
    add,
    entries,
    identity,
    multiply,
    primal,
    subtract,
    total,
    transpose,
    width,
)

_ROTATED = frozenset({ex.Property.ORTHOGONAL, ex.Property.ORTHONORMAL_COLUMNS, ex.Property.ORTHONORMAL_ROWS})
_OPEN = frozenset(
    {ex.Property.POSITIVE, ex.Property.NONNEGATIVE, ex.Property.SPD, ex.Property.PSD, ex.Property.FULL_RANK}
)
"""What a generic value keeps under any small move."""


def direct_arguments(dependence: ex.Dependence) -> dict[ex.Variable, list[ex.Variable]]:
    """Each function after its arguments. Beside ∂z/∂y and ∂y/∂x, the z of ∂z/∂x depends on x through y alone."""
    try:
        ordered = list(TopologicalSorter(dependence).static_order())
    except CycleError:
        raise Unsupported("its derivatives make symbols depend on each other") from None
    indirect: dict[ex.Variable, set[ex.Variable]] = {}
    for function in ordered:
        arguments = dependence.get(function, ())
        indirect[function] = {far for near in arguments for far in (*dependence.get(near, ()), *indirect[near])}
    return {f: sorted(dependence[f] - indirect[f], key=repr) for f in ordered if f in dependence}


def moved_with(variable: ex.Node, value: Value, scope: Scope, level: int) -> dict[ex.Node, Value]:
    """The variable at a dual number of this level, and all that depends on it."""
    moved = {variable: value}
    for function, arguments in direct_arguments(scope.run.dependence).items() if scope.run.dependence else ():
        if not moved.keys().isdisjoint(arguments):
            before = {argument: scope.value(argument) for argument in arguments}
            after = {argument: moved.get(argument, old) for argument, old in before.items()}
            change = subtract(_near(function, after, scope, level), _near(function, before, scope, level))
            moved[function] = scope.settle(add(scope.value(function), change))
    return moved


def _near(function: ex.Variable, arguments: dict[ex.Variable, Value], scope: Scope, order: int) -> Value:
    """The function's value, with all its properties, where the arguments have moved infinitesimally."""
    start, properties = primal(scope.value(function)), frozenset(ex.Property.stated(function.properties))
    linear = frozenset(member for member in properties if member.record.kind == "subspace") - {ex.Property.FUNCTION_OF}
    is_tied = scope.run.facts and any(function in equation.variables for equation in scope.run.facts.equations)
    if is_tied or not properties <= linear | _OPEN | _ROTATED | {ex.Property.FUNCTION_OF}:
        raise Unsupported(f"no way is known to move {function.name} so that it keeps all that is declared of it")
    if not properties & _ROTATED:
        return total(start, *_taylor_terms(function.name, function.shape, linear, arguments, scope, order))
    size = max(function.shape, key=scope.run.sizes.__getitem__)
    square = total(*_taylor_terms(function.name, ex.Shape(size, size), frozenset(), arguments, scope, order))
    skew, unit = subtract(square, transpose(square)), identity(scope.run.sizes[size])
    rotation = multiply(matrices.inverse(scope.for_elimination(subtract(unit, skew))), add(unit, skew))
    return multiply(rotation, start) if size == function.shape.rows else multiply(start, rotation)


def _taylor_terms(
    name: str, shape: ex.Shape, properties: frozenset[str], at: dict[ex.Variable, Value], scope: Scope, order: int
) -> Iterator[Value]:
    steps = {
        f"{argument.name} {place}": step
        for argument, value in at.items()
        for place, step in enumerate(entries(subtract(value, primal(value))))
    }
    for degree in range(1, order + 1):
        for labels in combinations_with_replacement(steps, degree):
            coefficient = scope.value(ex.Variable(" ".join((name, *labels)), shape, properties))
            monomial = reduce(multiply, map(steps.__getitem__, labels))
            scope.pay_for_entries(coefficient, width(monomial) / 4)
            yield multiply(monomial, coefficient)
