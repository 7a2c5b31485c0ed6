"""The fits that set weights to exactly zero: the L1 and L0 penalties."""

from __future__ import annotations

from typing import Any

import numpy as np

from linreg_sym.models.bases import LINEAR, Basis
from linreg_sym.models.data import as_amounts, as_count, targets_for
from linreg_sym.models.dependent import CLEAR, prepared, span_of, too_nearly_dependent
from linreg_sym.models.fits import least_squares, least_squares_weights
from linreg_sym.models.fitted import Fit
from linreg_sym.models.lasso_solver import Lasso
from linreg_sym.models.layout import Layout, laid_out
from linreg_sym.models.rotation import rotation_for
from linreg_sym.numeric import ArgumentError
from linreg_sym.numeric.solvers import triangular_factor

MOST_FEATURES = 15
# Changes in the fitted values below this share of the targets' length are rounding.
NEGLIGIBLE = 1e-12


def lasso(X: Any, y: Any, lam: float, *, basis: Basis = LINEAR, intercept: bool = True) -> Fit:
    """Minimise ½‖Φw - y‖² + (λ/2)‖w‖₁, with w₀ left out of the penalty."""
    return lasso_path(X, y, [as_amounts("lam", lam)], basis=basis, intercept=intercept)[0]


def lasso_path(X: Any, y: Any, lams: Any, *, basis: Basis = LINEAR, intercept: bool = True) -> list[Fit]:
    """The lasso at each λ. Each fit starts from that of the next larger λ, so a hundred cost as much as a few."""
    layout, features = laid_out(X, basis, intercept, rotated=False)
    (targets,), lams = targets_for(X, len(features), y=y), as_amounts("lams", lams, 1)
    penalties = sorted(set(lams.tolist()) - {0}, reverse=True)
    fits = {} if lams.all() else {0.0: least_squares(X, targets, basis=basis, intercept=intercept)}
    if penalties:
        # Under a penalty well above the rounding of the features, what that rounding hides is not worth its weights.
        if (
            layout.basis is not LINEAR
            and penalties[-1] < 1e-13 * np.abs(features).max(initial=0) * np.abs(targets).max()
        ):
            _require_clear_powers(X, layout, features)
        rows, count = features.shape
        whole = 0 < count <= min(rows, 4 * len(penalties) + 12)
        problem = Lasso(features, targets, layout.free, whole)
        fits |= {lam: Fit(layout, problem.solve(lam / 2)) for lam in penalties}
    return [fits[lam] for lam in lams.tolist()]


def best_subset(
    X: Any, y: Any, lam: float = 0, *, size: int | None = None, basis: Basis = LINEAR, intercept: bool = True
) -> Fit:
    """Minimise ½‖Φw - y‖² + (λ/2)‖w‖₀ over the subsets of at most `size` features. w₀ is not counted."""
    layout, features = laid_out(X, basis, intercept, rotated=False)
    (targets,), lam, count = targets_for(X, len(features), y=y), as_amounts("lam", lam), features.shape[1]
    if count > MOST_FEATURES:
        raise ArgumentError(
            f"Best subset tries every subset, so it takes at most {MOST_FEATURES} features, not {count}. Use the lasso."
        )
    largest = count if size is None else min(count, as_count("size", size))
    _require_clear_powers(X, layout, features)
    chosen = _best_columns(features, targets, layout.free, lam, largest)
    solution = np.zeros(layout.free + count)
    if layout.free or chosen.any():
        solution[np.r_[np.ones(int(layout.free), bool), chosen]] = least_squares_weights(
            layout, features[:, chosen], targets
        )
    return Fit(layout, solution)


def _require_clear_powers(X: Any, layout: Layout, features: np.ndarray) -> None:
    """Raise if rounding makes powers look dependent that are not. A sparse penalty has to work with the powers."""
    inputs = layout.inputs(X)
    if rotation := rotation_for(layout.basis, inputs, layout.intercept, penalised=False):
        clear = np.count_nonzero(span_of(features, layout.free).values > CLEAR)
        if clear < len(span_of(rotation.features(inputs), layout.free).values):
            raise too_nearly_dependent()


def _best_columns(features: np.ndarray, y: np.ndarray, free: bool, lam: float, largest: int) -> np.ndarray:
    """Gram-Schmidt on all subsets at once. At each feature every subset so far splits: without it, and with it."""
    table = np.column_stack([features, y])
    peaks = np.abs(table).max(axis=0)
    table /= (units := np.ldexp(1.0, np.frexp(peaks)[1]))
    noise = 1e-28 * np.einsum("ij,ij->j", table, table)
    table = prepared(table, free, None)
    # A rotation of the rows changes no length, and leaves no more of them than columns.
    table = triangular_factor(table) if len(table) > table.shape[1] else table
    remainders, subsets, sizes = table.T[None], np.zeros(1, int), np.zeros(1, int)
    for feature in range(features.shape[1]):
        column, remainders = remainders[:, 0], remainders[:, 1:]
        squares = np.einsum("si,si->s", column, column)
        # A subset with dependent features fits no better than one of its parts.
        growing = ((sizes < largest) & (squares > 100 * noise[feature])).nonzero()[0]
        column, rest = column[growing], remainders[growing]
        shares = np.einsum("sji,si->sj", rest, column) / squares[growing, None]
        remainders = np.concatenate([remainders, rest - shares[:, :, None] * column[:, None]])
        subsets, sizes = np.concatenate([subsets, subsets[growing] + (1 << feature)]), np.r_[sizes, sizes[growing] + 1]
    errors = np.einsum("si,si->s", remainders[:, 0], remainders[:, 0])
    losses = errors + min(lam / units[-1] / units[-1], 2 * errors[0]) * sizes
    tied = (losses <= losses.min() * (1 + NEGLIGIBLE) + NEGLIGIBLE**2 * errors[0]).nonzero()[0]
    return (subsets[tied[sizes[tied].argmin()]] >> np.arange(features.shape[1]) & 1).astype(bool)
