"""Small operations for which NumPy has no single call, or none that refuses bad input."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy.linalg

from linreg_sym.numeric.errors import ArgumentError, NumericalError, SingularMatrix
from linreg_sym.numeric.solvers.blocks import Block, square
from linreg_sym.numeric.solvers.compensated import EPSILON, Array
from linreg_sym.numeric.solvers.dual import factorize
from linreg_sym.numeric.solvers.factors import LowerUpper


def position(place: float, size: int) -> int:
    """The NumPy index of a position counted from 1."""
    if place != int(place) or not 1 <= place <= size:
        raise ArgumentError(f"The formula needs entry {place:g}, but the positions run from 1 to {size}.")
    return int(place) - 1


def span(first: int, last: int, size: int) -> slice:
    """The NumPy slice of the positions from `first` to `last`, counted from 1."""
    return slice(position(first, size), position(last, size) + 1)


def counting(first: float, last: float) -> range:
    if first != int(first) or last != int(last):
        raise ArgumentError(f"A sum or product runs from {first:g} to {last:g}, but its limits must be whole numbers.")
    return range(int(first), int(last) + 1)


def batches(values: Array, step: int) -> list[Array]:
    return [values[start : start + step] for start in range(0, len(values), step)]


def diagonal_of(matrix: Array) -> Array:
    """The diagonal of a diagonal matrix, which may be given as that vector already."""
    return matrix if matrix.ndim == 1 else matrix.diagonal()


def determinant(*blocks: Block, name: str, power: float = 1) -> float:
    """A power of the determinant of the blocks' sum, which may be in range when the determinant is not."""
    try:
        sign, logarithm = factorize(*blocks, name=name).slogdet()
    except SingularMatrix:
        sign, logarithm = 0.0, 0.0
    return np.float_power(sign, power) * np.exp(power * logarithm)


def log_determinant(system: Any, definite: bool = False) -> float:
    """ln det of a factorised matrix. A covariance has to be positive `definite` as well."""
    sign, logarithm = system.slogdet()
    if definite and isinstance(getattr(system, "factor", None), LowerUpper):
        matrix = np.sum([block.dense(system.size) for block in system.blocks], axis=0)
        if not np.allclose(matrix, matrix.T, 0, 1e-8 * np.abs(matrix).max()) or np.linalg.eigvalsh(matrix)[0] <= 0:
            raise NumericalError(f"The covariance {system.name} is not symmetric and positive definite.")
    if sign < 0:
        raise NumericalError(f"The determinant of {system.name} is negative, so it has no logarithm.")
    return logarithm


def matrix_power(matrix: Array, exponent: float, name: str) -> Array:
    """A whole power of a square matrix, or the principal value of a fractional one."""
    if exponent < 0:
        system = factorize(square(matrix), name=name)
        if exponent == int(exponent):
            matrix, exponent = system.solve(np.eye(len(matrix))), -exponent
    if exponent == int(exponent):
        return np.linalg.matrix_power(matrix, int(exponent))
    noise = 4 * len(matrix) * EPSILON * np.abs(matrix).sum(axis=0).max()
    if np.abs(matrix - matrix.T).max() <= noise:
        values, vectors = np.linalg.eigh(matrix)
        if values[0] >= -noise:
            return (vectors * np.maximum(values, 0) ** exponent) @ vectors.T
    else:
        values = np.linalg.eigvals(matrix)
        if ((values.real > noise) | (np.abs(values.imag) > np.sqrt(EPSILON) * np.abs(values).max())).all():
            return scipy.linalg.fractional_matrix_power(matrix, exponent).real
    raise NumericalError(f"The matrix {name} has an eigenvalue that is not positive, so it has no power {exponent:g}.")
