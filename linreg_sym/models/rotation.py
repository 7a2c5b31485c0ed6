"""Polynomials where the powers of x are too nearly parallel to compute with: far from 0, or of high degree.

The powers Φ are replaced by Φ V for an orthogonal V. That changes neither a squared error nor ‖w‖², so least squares,
ridge and the Bayesian fit are the same problems. But Φ V is computed from Chebyshev polynomials on the range of the
data, without the powers, and its columns are far from parallel.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy.linalg
from numpy.polynomial.chebyshev import chebvander

from linreg_sym.models.bases import Basis, Polynomial
from linreg_sym.numeric import require_finite

# The powers serve as they are until their condition number would pass this.
WORST_CONDITION = 1e6
MOST_ROTATED = 2000


@dataclass(frozen=True, eq=False)
class Rotation:
    """With Ψ the Chebyshev polynomials, Φ `directions` = Ψ `mixture` + `offsets`."""

    middles: np.ndarray
    radii: np.ndarray
    exponents: np.ndarray
    mixture: np.ndarray
    directions: np.ndarray
    offsets: np.ndarray

    def features(self, inputs: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            tables = chebvander(((inputs - self.middles) / self.radii).T, self.exponents.max())
            products = tables[0][:, self.exponents[:, 0]]
            for table, exponents in zip(tables[1:], self.exponents.T[1:], strict=True):
                products *= table[:, exponents]
            features = products @ self.mixture
        require_finite("The matrix of the polynomial features", features)
        return features

    def weights(self, solution: np.ndarray) -> np.ndarray:
        """The weights of the powers, from those of the features. Both open with w₀ if that is free."""
        if len(solution) == len(self.directions):
            return self.directions @ solution
        return np.concatenate([solution[:1] - self.offsets @ solution[1:], self.directions @ solution[1:]])


def rotation_for(basis: Basis, inputs: np.ndarray, intercept: bool, penalised: bool) -> Rotation | None:
    """None where the basis needs none. A `penalised` intercept is rotated with the powers."""
    if not isinstance(basis, Polynomial) or basis.degree < 2:
        return None
    low, high = inputs.min(axis=0), inputs.max(axis=0)
    middles, radii = low / 2 + high / 2, np.where(low < high, high / 2 - low / 2, np.abs(high) + 1)
    # Each further power multiplies the condition number by about this much.
    growth = 2.4 + 2 * (np.abs(middles) / radii).max()
    if basis.degree * np.log(growth) < np.log(WORST_CONDITION):
        return None
    exponents = basis.exponents(inputs.shape[1])
    if len(exponents) > MOST_ROTATED:
        return None
    with np.errstate(all="ignore"):
        expansions = [_powers_in_chebyshev(*each, basis.degree) for each in zip(middles, radii, strict=True)]
        powers = np.prod([each[np.ix_(own, own)] for each, own in zip(expansions, exponents.T, strict=True)], axis=0)
    require_finite(f"The matrix of the features {basis!r}", powers)
    powers = powers if intercept and penalised else powers[:, 1:]
    first = 1 if intercept and not penalised else 0
    mixture, directions = _lower_orthogonal(powers[first:])
    return Rotation(middles, radii, exponents[first:], mixture, directions, powers[0] @ directions)


def _powers_in_chebyshev(middle: float, radius: float, degree: int) -> np.ndarray:
    """Column k holds the coefficients of xᵏ, where x = middle + radius t."""
    times_t = (np.eye(degree + 1, k=1) + np.eye(degree + 1, k=-1)) / 2
    times_t[1, 0] = 1
    times_x, columns = middle * np.eye(degree + 1) + radius * times_t, [np.eye(degree + 1)[0]]
    for _ in range(degree):
        columns.append(times_x @ columns[-1])
    return np.transpose(columns)


def _lower_orthogonal(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """L and an orthogonal V with matrix = L Vᵀ. Sorting and pivoting keep the digits of small rows and columns."""
    order = np.argsort(-np.abs(matrix).max(axis=0), kind="stable")
    orthogonal, upper, pivots = scipy.linalg.qr(matrix.T[order], mode="economic", pivoting=True, check_finite=False)
    return upper.T[np.argsort(pivots)], orthogonal[np.argsort(order)]
