"""The fits that set weights to exactly zero: the L1 and L0 penalties."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from typing import Any

import numpy as np

from linreg_sym.models.bases import LINEAR, Basis
from linreg_sym.models.data import as_amounts, as_count, as_targets
from linreg_sym.models.fits import around_means, least_squares
from linreg_sym.models.fitted import Fit, laid_out
from linreg_sym.models.formulas import derived
from linreg_sym.numeric import ArgumentError, NumericalError, SingularMatrix
from linreg_sym.numeric.solvers import triangular_factor

MOST_SWEEPS, SWEEPS_BETWEEN_JUMPS = 10_000, 100
# Letting every promising feature in at once would switch on many that have to be switched off again.
ADMITTED = 20
MOST_FEATURES = 15
# Changes in the fitted values below this share of the targets' length are rounding.
NEGLIGIBLE = 1e-12


def lasso(X: Any, y: Any, lam: float, *, basis: Basis = LINEAR, intercept: bool = True) -> Fit:
    """Minimise ½‖Φw - y‖² + (λ/2)‖w‖₁, with w₀ left out of the penalty."""
    layout, features = laid_out(X, basis, intercept)
    targets, lam = as_targets(y, len(features)), as_amounts("lam", lam)
    if not lam:
        return least_squares(X, targets, basis=basis, intercept=intercept)
    return Fit(
        layout, around_means(lambda A, b: _coordinate_descent(*_compressed(A, b), lam), features, targets, intercept)
    )


def best_subset(
    X: Any, y: Any, lam: float = 0, *, size: int | None = None, basis: Basis = LINEAR, intercept: bool = True
) -> Fit:
    """Minimise ½‖Φw - y‖² + (λ/2)‖w‖₀ over the subsets of at most `size` features. w₀ is not counted."""
    layout, features = laid_out(X, basis, intercept)
    targets, lam, count = as_targets(y, len(features)), as_amounts("lam", lam), features.shape[1]
    if count > MOST_FEATURES:
        raise ArgumentError(
            f"Best subset tries every subset, so it takes at most {MOST_FEATURES} features, not {count}. Use the lasso."
        )
    largest = count if size is None else min(count, as_count("size", size))
    return Fit(
        layout, around_means(lambda A, b: _search(*_compressed(A, b), lam, largest), features, targets, intercept)
    )


def _compressed(features: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same loss with hardly more rows than features: a rotation of the rows changes no length."""
    if len(features) <= features.shape[1] + 1:
        return features, y
    triangle = triangular_factor(np.column_stack([features, y]))
    return triangle[:, :-1], triangle[:, -1]


def _coordinate_descent(features: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    soft_threshold = derived("lasso", "w_j")
    columns, lengths = np.ascontiguousarray(features.T), np.linalg.norm(features, axis=0)
    weights = np.zeros(len(columns))
    for sweep in range(1, MOST_SWEEPS + 1):
        before, residual = weights.copy(), y - features @ weights
        for j in _worth_moving(weights, np.abs(columns @ residual) - lam / 2, lengths):
            residual += weights[j] * columns[j]
            weights[j] = soft_threshold(x=columns[j], r=residual, lam=lam)
            residual -= weights[j] * columns[j]
        rounding = NEGLIGIBLE * np.linalg.norm(y) + 1e-15 * (lengths @ np.abs(weights))
        if (lengths * np.abs(weights - before) <= rounding).all():
            return before
        if (np.sign(weights) == np.sign(before)).all() or not sweep % SWEEPS_BETWEEN_JUMPS:
            _settle(features, y, lam, weights)
    raise NumericalError(f"The lasso did not converge in {MOST_SWEEPS} sweeps. Scale the features, or raise lam.")


def _worth_moving(weights: np.ndarray, excess: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The nonzero weights, and the zeros whose correlation with the residual passes the threshold by the most."""
    active, waiting = np.flatnonzero(weights), np.flatnonzero((weights == 0) & (excess > 0))
    keenest = waiting[np.argsort(-excess[waiting] / lengths[waiting], kind="stable")]
    return np.concatenate([active, keenest[: ADMITTED + len(active) // 4]])


def _settle(features: np.ndarray, y: np.ndarray, lam: float, weights: np.ndarray) -> None:
    """Move to where the sweeps are heading, which on correlated features they would take millions of rounds to reach.

    While no sign changes the loss is quadratic, so the weights go straight to its minimum, or until one reaches zero.
    """
    while (active := np.flatnonzero(weights)).size:
        chosen, current, signs = features[:, active], weights[active], np.sign(weights[active])
        try:
            pull = derived("minimum-norm", "w")(X=chosen.T, y=lam / 2 * signs)
            direction, reach = derived("basis-functions", "w")(Phi=chosen, y=y - pull) - current, 1.0
        except (SingularMatrix, ArgumentError):
            # Dependent features can be traded for each other at no cost in fit.
            lengths = np.linalg.norm(chosen, axis=0)
            direction, reach = np.linalg.svd(chosen / lengths)[2][-1] / lengths, np.inf
            direction *= -1 if signs @ direction > 0 else 1
        shrinking = np.flatnonzero(signs * direction < 0)
        distances = -current[shrinking] / direction[shrinking]
        if distances.min(initial=np.inf) >= reach:
            weights[active] += direction
            return
        weights[active] += distances.min() * direction
        weights[active[shrinking[distances.argmin()]]] = 0


def _search(features: np.ndarray, y: np.ndarray, lam: float, largest: int) -> np.ndarray:
    best, least_loss = np.zeros(features.shape[1]), y @ y
    for subset in _subsets(len(best), largest):
        if lam * len(subset) >= least_loss:
            break
        # A subset with dependent features fits no better than one of its parts, which came earlier.
        with suppress(SingularMatrix):
            weights = derived("basis-functions", "w")(Phi=features[:, subset], y=y)
            loss = np.sum((y - features[:, subset] @ weights) ** 2) + lam * len(subset)
            if loss < least_loss * (1 - NEGLIGIBLE) - NEGLIGIBLE**2 * (y @ y):
                best, least_loss = np.zeros_like(best), loss
                best[subset] = weights
    return best


def _subsets(count: int, largest: int) -> Iterator[list[int]]:
    for size in range(1, largest + 1):
        yield from map(list, combinations(range(count), size))
