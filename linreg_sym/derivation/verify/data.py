"""Arrays for the symbols of a derivation: the user's own, and seeded ones for the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import islice, permutations
from typing import Any, NamedTuple

import numpy as np
import sympy

from linreg_sym import algebra
from linreg_sym import expr as ex
from linreg_sym.evaluation import NoValue, as_floats, point_around
from linreg_sym.notation import Formula, Symbols, python_name
from linreg_sym.numeric import ArgumentError, CompileError, NumericalError, lambdify
from linreg_sym.numeric.arguments import as_array, bind_sizes, require_finite, with_properties

SEED = 2015
_SIZES = (30, 5, 3, 4, 6, 7, 2, 8)
_MOST_ORDERS, _MOST_SEEDS = 24, 12
# Where entries are drawn from. With None they are normal, and scalars are near 1.
_RANGES = (None, (0.1, 1.5), (-1.5, -0.1), (-3, 3), (0.05, 0.95), (0.05, 0.3), (1, 9), (-0.2, 0.2), (-30, 30))
_WITHOUT_IDENTITY = {ex.Property.SKEW, ex.Property.RANK}
Scope = tuple[float, float] | None


class Data(NamedTuple):
    """`arrays` has a flat array, a matrix or a float for each variable, and `sizes` each size, both by keyword."""

    arrays: dict[str, Any]
    sizes: dict[str, int]


def compiled_on_data(formula: Formula) -> Callable[..., Any]:
    """The compiled formula, which ignores the symbols that were declared after it. A free index is 1."""
    compiled, known = lambdify(formula), {python_name(name) for name in formula.symbols.names}
    indices = {index.name: 1 for index in ex.free_indices(formula.expr)}
    return lambda **values: compiled(**indices, **{name: value for name, value in values.items() if name in known})


def data_sets(symbols: Symbols, given: Mapping[str, Any]) -> Iterator[Data]:
    """Tall data first. The later sets are for formulas that exist only at other sizes, or for other values."""
    variables = {python_name(variable.name): variable for variable in symbols.variables}
    own = {"lam" if name == "lambda" else name: _checked(name, value) for name, value in given.items()}
    _require_known(own, variables)
    fixed = bind_sizes(variables, {name: own[name].shape for name in variables if name in own})
    own = {name: _as_declared(name, array, variables[name]) for name, array in own.items()}
    sizings = list(_sizings(symbols, fixed))
    draws = [(sizes, SEED, scope) for scope in _RANGES[:2] for sizes in sizings]
    draws[1:1] = [(sizings[0], SEED, scope) for scope in _RANGES[1:]]
    draws += [(sizings[0], seed, scope) for seed in range(_MOST_SEEDS) for scope in _RANGES]
    is_met = False
    for sizes, seed, scope in draws:
        with suppress(NoValue):
            drawn = _drawn(symbols, own, sizes, seed, scope)
            is_met = True
            yield Data(drawn | own, {size.name: length for size, length in sizes.items()})
            if not drawn and len(sizings) == 1:
                return
    if not is_met:
        raise ArgumentError("No data were found that satisfy the declared facts. Pass arrays that do.")


def broken(assumption: algebra.Assumption, symbols: Symbols, data: Data) -> bool:
    """Whether the data fail a condition on signs. A singular matrix is found by the code that inverts it."""
    kind, subject = assumption
    if kind not in _HOLDS:
        return False
    try:
        value = np.asarray(compiled_on_data(Formula(subject, symbols))(**data.arrays | data.sizes))
    except (NumericalError, CompileError):
        return False
    return not np.all(_HOLDS[kind](value))


_HOLDS: dict[str, Callable[[np.ndarray], Any]] = {
    "positive": lambda value: value > 0,
    "nonnegative": lambda value: value >= 0,
    "nonzero": lambda value: value != 0,
    "symmetric": lambda value: np.allclose(value, value.T),
    "positive definite": lambda value: np.linalg.eigvalsh(np.atleast_2d(value + value.T)) > 0,
}


def _require_known(arrays: Mapping[str, np.ndarray], variables: Mapping[str, ex.Variable]) -> None:
    """For an unknown name, suggest the first symbol that is left and has as many axes: Phi for X."""
    for name, array in arrays.items():
        if name not in variables:
            axes = sum(length > 1 for length in array.shape)
            alike = [other for other, v in variables.items() if sum(size is not ex.ONE for size in v.shape) == axes]
            hint = next((f" Did you mean {other}?" for other in alike if other not in arrays), "")
            raise ArgumentError(f"{name} is not a symbol of this derivation, which has {', '.join(variables)}.{hint}")


def _checked(name: str, value: Any) -> np.ndarray:
    array = as_array(name, value)
    require_finite(name, array)
    return array


def _as_declared(name: str, array: np.ndarray, variable: ex.Variable) -> Any:
    array = with_properties(name, array.ravel() if variable.shape.is_vector else array, variable.properties)
    return (
        float(array)
        if variable.is_scalar
        else np.diag(array)
        if variable.shape.is_matrix and array.ndim == 1
        else array
    )


def _sizings(symbols: Symbols, fixed: dict[sympy.Symbol, int]) -> Iterator[dict[sympy.Symbol, int]]:
    """Values for the sizes that the user's arrays leave open. The rows of the first oblong matrix get the most."""
    shapes = sorted((variable.shape for variable in symbols.variables), key=lambda s: not s.is_matrix or s.is_square)
    named = [node.symbol for node in symbols.names.values() if type(node) is ex.Size]
    every = [*(size for shape in shapes for side in shape for size in sorted(side.free_symbols, key=str)), *named]
    free = [size for size in dict.fromkeys(every) if size not in fixed]
    values = [_SIZES[(place + bool(fixed)) % len(_SIZES)] for place in range(len(free))]
    orders = [fixed | dict(zip(free, order, strict=True)) for order in islice(permutations(values), _MOST_ORDERS)]
    orders += (
        [fixed | dict.fromkeys(free, size) for size in (1, max(fixed.values(), default=_SIZES[1]))][::-1]
        if free
        else []
    )
    allowed = [
        sizes
        for sizes in orders
        if all(a.xreplace(sizes) >= b.xreplace(sizes) for a, b in symbols.constraints.at_least)
    ]
    if not allowed:
        constraints = " and ".join(f"{larger} >= {smaller}" for larger, smaller in symbols.constraints.at_least)
        given = ", ".join(f"{size} = {length}" for size, length in fixed.items())
        raise ArgumentError(
            f"This derivation needs {constraints}" + (f", but the arrays give {given}." if given else ".")
        )
    return iter(allowed)


def _drawn(
    symbols: Symbols, own: Mapping[str, Any], sizes: Mapping[sympy.Symbol, int], seed: int, scope: Scope
) -> dict[str, Any]:
    """Whatever has a property or stands in a fact comes from the evaluator's sampler."""
    left = {python_name(v.name): v for v in symbols.variables if python_name(v.name) not in own}
    facts = [fact for fact in symbols.facts if not fact.variables.isdisjoint(left.values())]
    confined = {variable for fact in facts for variable in fact.variables}
    fixed: dict[ex.Node, Any] = {
        v: np.reshape(own[python_name(v.name)], _lengths(v, sizes)).tolist() for v in confined - set(left.values())
    }
    point = point_around(fixed, facts, sizes, seed, "positive" if scope and scope[0] > 0 else "generic")
    random, drawn = np.random.default_rng(seed), {}
    for name, variable in left.items():
        if variable in confined or variable.properties - {ex.Property.POSITIVE}:
            value = as_floats(point.value(variable), variable.shape)
            drawn[name] = value if variable.is_scalar else np.array(value)
            if variable not in confined and ex.Property.kind_of(variable.properties) != "rigid":
                drawn[name] = _well_conditioned(drawn[name], variable, scope)
        else:
            drawn[name] = _entrywise(variable, sizes, random, scope)
    return drawn


def _lengths(variable: ex.Variable, sizes: Mapping[sympy.Symbol, int]) -> tuple[int, ...]:
    return tuple(int(size.xreplace(sizes)) for size in variable.shape)


def _entrywise(
    variable: ex.Variable, sizes: Mapping[sympy.Symbol, int], random: np.random.Generator, scope: Scope
) -> Any:
    lengths, is_positive = _lengths(variable, sizes), ex.Property.POSITIVE in variable.properties
    if scope is None and (variable.is_scalar or is_positive):
        scope = (0.5 if variable.is_scalar else 0.1, 1.5)
    array = random.uniform(*scope, lengths) if scope else random.standard_normal(lengths)
    array = abs(array) if is_positive else array
    if variable.is_scalar:
        return array.item()
    return _well_conditioned(array, variable, scope) if variable.shape.is_matrix else array.ravel()


def _well_conditioned(array: Any, variable: ex.Variable, scope: Scope) -> Any:
    """A square matrix is moved far from the singular ones, if adding a multiple of I keeps its properties."""
    stated = ex.Property.stated(variable.properties)
    if not (variable.shape.is_matrix and variable.shape.is_square) or stated.keys() & _WITHOUT_IDENTITY:
        return array
    is_negative = scope and scope[1] < 0 and ex.Property.kind_of(variable.properties) == "subspace"
    return array / np.linalg.norm(array, 2) + (-1.5 if is_negative else 1.5) * np.eye(len(array))
