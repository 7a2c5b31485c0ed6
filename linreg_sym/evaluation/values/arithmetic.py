"""Ring arithmetic on rationals, balls, matrices of either, and dual numbers over all of them.

A result is exact for as long as its operands are. Scalars and matrices are never added to each other.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

from flint import arb, arb_mat, fmpq, fmpq_mat

Value = Any
"""An `fmpq`, `arb`, `fmpq_mat` or `arb_mat`; under a derivative, also a `Dual` of them."""

ZERO, UNIT, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
MATRICES = (fmpq_mat, arb_mat)
EXACT = (fmpq, fmpq_mat)


class Dual(NamedTuple):
    """A value with its derivative in each of several directions.

    Derivatives nest: the parts may be duals of a smaller `level`, which belong to an operator further out.
    """

    level: int
    value: Value
    tangents: tuple[Value, ...]


def level_of(value: Value) -> int:
    return value.level if type(value) is Dual else 0


def primal(value: Value) -> Value:
    while type(value) is Dual:
        value = value.value
    return value


def width(value: Value) -> int:
    """About how many plain operations one on this value takes. Each nested product rule doubles them."""
    if type(value) is not Dual:
        return 1
    inner = max(width(value.value), width(value.tangents[0]), width(value.tangents[-1]))
    return (1 + len(value.tangents)) * (2 * inner if inner > 1 else 1)


def ball(value: Value) -> Value:
    """A plain value as a ball or a matrix of balls."""
    return arb(value) if type(value) is fmpq else arb_mat(value) if type(value) is fmpq_mat else value


def sign_of(value: Value) -> int | None:
    """The sign of a scalar, or None for a ball around zero."""
    value = primal(value)
    # Not `is_zero`: in python-flint 0.9 it is False for the rational 0.
    return 1 if value > 0 else -1 if value < 0 else 0 if value == 0 else None


def add(left: Value, right: Value) -> Value:
    if type(left) is not Dual and type(right) is not Dual:
        return left + right
    if level_of(left) < level_of(right):
        left, right = right, left
    if left.level > level_of(right):
        return Dual(left.level, add(left.value, right), left.tangents)
    return Dual(left.level, add(left.value, right.value), tuple(map(add, left.tangents, right.tangents)))


def negate(value: Value) -> Value:
    return linear(negate, value) if type(value) is Dual else -value


def subtract(left: Value, right: Value) -> Value:
    return add(left, negate(right))


def multiply(left: Value, right: Value) -> Value:
    first, second = type(left), type(right)
    if first is Dual or second is Dual:
        return _multiply_duals(left, right)
    if first is arb and second is fmpq_mat:
        return arb_mat(right) * left
    return arb_mat(left) * right if first is fmpq_mat and second is arb else left * right


def _multiply_duals(left: Value, right: Value) -> Dual:
    if level_of(left) > level_of(right):
        return Dual(left.level, multiply(left.value, right), tuple([multiply(d, right) for d in left.tangents]))
    if level_of(left) < level_of(right):
        return Dual(right.level, multiply(left, right.value), tuple([multiply(left, d) for d in right.tangents]))
    a, b = left.value, right.value
    pairs = zip(left.tangents, right.tangents, strict=True)
    return Dual(left.level, multiply(a, b), tuple([add(multiply(da, b), multiply(a, db)) for da, db in pairs]))


def total(*terms: Value) -> Value:
    return reduce(add, terms)


def product(*factors: Value) -> Value:
    return reduce(multiply, factors)


def linear(function: Callable[[Value], Value], value: Value) -> Value:
    """Apply a linear map of plain values."""
    if type(value) is not Dual:
        return function(value)
    return Dual(value.level, linear(function, value.value), tuple([linear(function, d) for d in value.tangents]))


def zero_like(value: Value) -> Value:
    value = primal(value)
    return fmpq_mat(value.nrows(), value.ncols()) if type(value) in MATRICES else ZERO


def dimensions(value: Value) -> tuple[int, int]:
    if type(value) in MATRICES:
        return value.nrows(), value.ncols()
    return dimensions(value.value) if type(value) is Dual else (1, 1)


def entries(value: Value) -> list[Value]:
    """The entries row by row. A scalar has one."""
    if type(value) is not Dual:
        return value.entries() if type(value) in MATRICES else [value]
    slopes = zip(*map(entries, value.tangents), strict=True)
    return [Dual(value.level, *parts) for parts in zip(entries(value.value), slopes, strict=True)]


def matrix(rows: int, cols: int, scalars: Sequence[Value]) -> Value:
    kinds = set(map(type, scalars))
    if Dual not in kinds:
        return (arb_mat if arb in kinds else fmpq_mat)(rows, cols, list(scalars))
    top = max(scalars, key=level_of)
    flat = (ZERO,) * len(top.tangents)
    duals = [scalar if level_of(scalar) == top.level else Dual(top.level, scalar, flat) for scalar in scalars]
    slopes = zip(*(dual.tangents for dual in duals), strict=True)
    value = matrix(rows, cols, [dual.value for dual in duals])
    return Dual(top.level, value, tuple([matrix(rows, cols, slope) for slope in slopes]))


def reshaped(value: Value, rows: int, cols: int) -> Value:
    return linear(lambda part: matrix(rows, cols, entries(part)), value)


def as_matrix(value: Value) -> Value:
    return value if type(primal(value)) in MATRICES else reshaped(value, 1, 1)


def entry(value: Value, row: int = 0, col: int = 0) -> Value:
    """Counted from 0. A scalar is its own entry."""
    return linear(lambda part: part[row, col] if type(part) in MATRICES else part, value)


def transpose(value: Value) -> Value:
    return linear(lambda part: part.transpose() if type(part) in MATRICES else part, value)


def trace(value: Value) -> Value:
    step = dimensions(value)[0] + 1
    return linear(lambda part: sum(entries(part)[::step], ZERO), value)


def diagonal_matrix(scalars: Sequence[Value]) -> Value:
    size = len(scalars)
    flat = [ZERO] * (size * size)
    flat[:: size + 1] = scalars
    return matrix(size, size, flat)


def identity(size: int) -> Value:
    unit = fmpq_mat(size, size)
    for place in range(size):
        unit[place, place] = 1
    return unit


def sum_of_squares(value: Value) -> Value:
    rows, cols = dimensions(value)
    column = as_matrix(value) if cols == 1 else reshaped(value, rows * cols, 1)
    return entry(multiply(transpose(column), column))


def height(value: Value) -> int:
    """The bits in the longest numerator or denominator of an exact value."""
    return value.height_bits() if type(value) is fmpq else max(map(fmpq.height_bits, value.entries()))


def magnitude(scalar: Value) -> int | None:
    """The binary logarithm of a plain scalar's size, roughly; None if it may be zero."""
    if type(scalar) is fmpq:
        return scalar.p.bit_length() - scalar.q.bit_length() if scalar else None
    if not scalar.is_finite() or scalar.contains(0):
        return None
    mantissa, exponent = scalar.mid().man_exp()
    return int(mantissa.bit_length() + exponent)


def rational_near(scalar: Value, bits: int = 64) -> Value:
    """A short rational close to a plain scalar, or None if it is too large or too small to write out."""
    if type(scalar) is fmpq and scalar.height_bits() <= 16 * bits:
        return scalar
    size = magnitude(scalar)
    if size is None or abs(size) > 1 << 14:
        return None
    if type(scalar) is fmpq:
        unit = fmpq(2) ** (size - bits)
        return (scalar / unit).floor() * unit
    mantissa, exponent = scalar.mid().man_exp()
    dropped = max(0, mantissa.bit_length() - bits)
    return fmpq(mantissa >> dropped) * fmpq(2) ** int(exponent + dropped)
