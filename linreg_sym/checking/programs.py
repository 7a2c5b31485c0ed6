"""Checking a Python function on arrays against a formula, to within a tolerance."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from inspect import Parameter, signature
from itertools import chain
from math import sin
from typing import Any

import numpy as np

from linreg_sym import expr as ex
from linreg_sym.checking.counterexample import counterexample_with
from linreg_sym.checking.verdict import Verdict
from linreg_sym.checking.wording import tested_at
from linreg_sym.evaluation import NoValue, Point, as_floats, as_text, sample_points, variables_of
from linreg_sym.notation import Symbols, python_name

_LEAST_AGREEING = 2
_SMALL_TRIES = 20
_NUDGE, _STEADY = 1e-11, 1e-8
_SMALLEST_INPUT, _LARGEST_INPUT = 2.0**-16, 2.0**7
_SINGULAR = (np.linalg.LinAlgError, ArithmeticError, ex.LinregError)
_TOO_FEW = "Too few points were found at which the reference has a value that floating point can reach."
_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


class _Program:
    """A function, with the symbol that each of its parameters is named after."""

    def __init__(self, function: Callable[..., Any], reference: ex.Node, symbols: Symbols) -> None:
        self.function = function
        known = {python_name(name): node for name, node in symbols.names.items()}
        parameters = signature(function).parameters.values()
        named = [parameter for parameter in parameters if parameter.kind not in _VARIADIC]
        self.unknown = [p.name for p in named if p.name not in known and p.default is Parameter.empty]
        self.positional = [p.name for p in named if p.name in known and p.kind is Parameter.POSITIONAL_ONLY]
        self.arguments = {p.name: known[p.name] for p in named if p.name in known}
        if any(parameter.kind is Parameter.VAR_KEYWORD for parameter in parameters):
            self.arguments |= {python_name(variable.name): variable for variable in symbols.variables}
        self.variables = variables_of(reference, *self.arguments.values())

    def inputs_at(self, point: Point) -> dict[str, Any]:
        return {
            name: point.size(node.symbol) if type(node) is ex.Size else _floats(point, node)
            for name, node in self.arguments.items()
        }

    def __call__(self, inputs: dict[str, Any]) -> Any:
        leading = [inputs.pop(name) for name in self.positional]
        with np.errstate(all="ignore"):
            return self.function(*leading, **inputs)


def _floats(point: Point, node: ex.Node) -> Any:
    floats = as_floats(point.value(node), node.shape)
    return floats if node.is_scalar else np.array(floats)


def _grid(point: Point, node: ex.Node) -> np.ndarray:
    return np.reshape(_floats(point, node), [point.size(size) for size in node.shape])


def _scale(expected: np.ndarray) -> float:
    return float(np.abs(expected).max()) or 1.0


def _fair_value(point: Point, reference: ex.Node, variables: list[ex.Variable]) -> np.ndarray | None:
    """The reference's value, unless the point is so extreme or so sensitive that sound code could be off there."""
    inputs = {variable: _grid(point, variable) for variable in variables}
    sizes = np.abs(np.concatenate([[1.0], *(grid.ravel() for grid in inputs.values())]))
    if point.style != "generic" and not _SMALLEST_INPUT <= sizes[sizes > 0].min() <= sizes.max() <= _LARGEST_INPUT:
        return None
    nudged = {
        variable: [
            [Fraction(x) * Fraction(1 + _NUDGE * sin(k + 7 * (i + j) + 3 * i * j)) for j, x in enumerate(row)]
            for i, row in enumerate(grid.tolist())
        ]
        for k, (variable, grid) in enumerate(inputs.items(), 1)
    }
    expected, moved = _grid(point, reference), _grid(point.changed(nudged), reference)
    underflows = not expected.any() and any(cell != "0" for row in as_text(point.value(reference)) for cell in row)
    if underflows or not np.isfinite(expected).all():
        return None
    return expected if np.abs(moved - expected).max() <= _STEADY * _scale(expected) else None


def _as_array(result: Any) -> np.ndarray | None:
    try:
        array = np.asarray(result)
    except (TypeError, ValueError):
        return None
    return array.astype(float) if array.dtype.kind in "biuf" else None


def _fault(result: np.ndarray, expected: np.ndarray, reference: ex.Node, tolerance: float) -> str:
    """What is wrong with a result, or nothing. A vector may come flat, and a scalar in any wrapping."""
    flat = (reference.shape.is_vector and result.shape == (expected.size,)) or result.size == expected.size == 1
    if not flat and result.shape != expected.shape:
        return f"The function returns an array of shape {result.shape}, but the reference {reference.shape.describe()}."
    if np.abs(result.reshape(expected.shape) - expected).max() <= tolerance * _scale(expected):
        return ""
    return f"The function differs from the reference by more than the relative tolerance of {tolerance:g}."


def _in_small_integers(
    program: _Program, reference: ex.Node, found: Point, tolerance: float
) -> tuple[Point, np.ndarray] | None:
    """A point of the same sizes that shows the fault too, with the function's result there."""
    for seed in range(_SMALL_TRIES):
        # Small integers may be singular, for the reference or for the function; such a point is just passed over.
        with suppress(Exception, SystemExit):
            point = Point(found.sizes, seed, "small", found.run.budget)
            expected = _fair_value(point, reference, program.variables)
            result = _as_array(program(program.inputs_at(point)))
            if expected is not None and result is not None and _fault(result, expected, reference, tolerance):
                return point, result
    return None


def judge_program(function: Callable[..., Any], reference: ex.Node, symbols: Symbols, tolerance: float) -> Verdict:
    """Call the function with keyword arguments named after the symbols, and compare with the exact values."""
    try:
        program = _Program(function, reference, symbols)
    except (TypeError, ValueError):
        return Verdict("invalid", "The function has no named parameters to pass the symbols by.")
    if program.unknown:
        names = ", ".join(python_name(variable.name) for variable in symbols.variables)
        return Verdict("invalid", f"The function's parameter {program.unknown[0]} is not a symbol; these are: {names}.")
    if ex.free_indices(reference):
        return Verdict("undecided", "A function cannot be checked against a formula with a free index.")
    try:
        return _trial(program, reference, symbols, tolerance)
    except ex.LimitExceeded as limit:
        return Verdict("undecided", str(limit), reason="limit")


def _trial(program: _Program, reference: ex.Node, symbols: Symbols, tolerance: float) -> Verdict:
    nodes = [reference, *program.arguments.values()]
    agreed: list[Point] = []
    refused = None
    points = list(sample_points(nodes, symbols.constraints))
    others = (point.copy(seed=point.seed + 500, style="positive") for point in points if point.style == "generic")
    for point in chain(points, others):
        try:
            expected, inputs = _fair_value(point, reference, program.variables), program.inputs_at(point)
        except NoValue:
            continue
        if expected is None:
            continue
        try:
            returned = program(inputs)
        except (Exception, SystemExit) as error:
            sizes = ", ".join(f"{symbol} = {size}" for symbol, size in point.sizes.items())
            raised = f"The function raises {type(error).__name__}{f' at {sizes}' if sizes else ''}: {error}"
            # Like a formula, a function need not exist at a singular point; it has to run everywhere else.
            refused = Verdict("invalid", raised)
            if point.style == "generic" and not isinstance(error, _SINGULAR):
                return refused
            continue
        result = _as_array(returned)
        if result is None:
            return Verdict("invalid", f"The function returns {type(returned).__name__}, not real numbers.")
        if fault := _fault(result, expected, reference, tolerance):
            if point.style != "generic" and not np.isfinite(result).all():
                continue
            point, result = _in_small_integers(program, reference, point, tolerance) or (point, result)
            shown = np.array2string(result, precision=9, separator=", ", threshold=150).replace("\n", "")
            witness = counterexample_with(point, reference, program.variables, result.tolist(), shown)
            return Verdict("different", fault, reason="value", counterexample=witness)
        agreed.append(point)
    if sum(point.distinct for point in agreed) < _LEAST_AGREEING:
        return refused if refused is not None else Verdict("undecided", _TOO_FEW)
    found = f"The function agrees with the reference to a relative tolerance of {tolerance:g}."
    return Verdict("equal", found, reason="identity", remark=tested_at(len(agreed)))
