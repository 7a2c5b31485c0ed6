"""One decomposition of a design that serves every value of a ridge parameter."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from linreg_sym.numeric.errors import NumericalError
from linreg_sym.numeric.solvers.compensated import Array


class Spectrum(NamedTuple):
    """A = U S Vᵀ with as many singular values as the smaller side, held as A V, S² and V."""

    components: Array
    eigenvalues: Array
    directions: Array


def spectrum(design: Array) -> Spectrum:
    tall = len(design) >= design.shape[1]
    eigenvalues, vectors = np.linalg.eigh(design.T @ design if tall else design @ design.T)
    if eigenvalues[0] > 1e-4 * eigenvalues[-1]:
        if tall:
            return Spectrum(design @ vectors, eigenvalues, vectors)
        return Spectrum(vectors * np.sqrt(eigenvalues), eigenvalues, design.T @ (vectors / np.sqrt(eigenvalues)))
    left, values, right = np.linalg.svd(design, full_matrices=False)
    return Spectrum(left * values, values**2, right.T)


def graded_svd(matrix: Array) -> tuple[Array, Array, Array]:
    """U, S and V, thin, with even the small singular values accurate where only the columns' units make them small."""
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    if values[-1] > 1e-5 * values[0] or not values[0]:
        return left, values, right.T
    if len(matrix) < matrix.shape[1]:
        return graded_svd(matrix.T)[::-1]
    # One-sided Jacobi, pivoting on rows and columns, with no small value set to zero.
    values, left, right, scales, _, failed = lapack.dgejsv(matrix, joba=2, jobr=0, jobp=0)
    if failed:
        raise NumericalError("The singular value decomposition did not converge.")
    return left, values * (scales[0] / scales[1]), right


def well_conditioned(eigenvalues: Array) -> Array:
    """The same eigenvalues, a row for each system, if a singular value decomposition gives ten digits for each."""
    if not (eigenvalues.min(axis=-1) > 1e-10 * eigenvalues.max(axis=-1)).all():
        raise NumericalError("A system is too ill-conditioned to share its decomposition with the others.")
    return eigenvalues
