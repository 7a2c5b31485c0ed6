"""How well ridge does at each value of λ: on held-out data, or by its evidence."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from linreg_sym import expr as ex
from linreg_sym.models.bases import with_ones
from linreg_sym.models.fits import ridge_path, ridge_weights
from linreg_sym.models.formulas import derived
from linreg_sym.notation import Formula, read
from linreg_sym.numeric import ArgumentError, Compiled, NumericalError, SingularMatrix, lambdify
from linreg_sym.numeric.solvers import centre, column_space, contrasts

# Leave-one-out divides a residual by 1 - leverage. Above this leverage rounding shows, so the sample is refitted.
HIGHEST_LEVERAGE = 1 - 1e-6


def residuals(
    training: tuple[np.ndarray, np.ndarray], test: tuple[np.ndarray, np.ndarray], lams: np.ndarray, intercept: bool
) -> np.ndarray:
    """A row of residuals on the test features and targets for each λ."""
    weights = ridge_path(*training, lams, intercept)
    return test[1] - weights @ with_ones(test[0], intercept).T


def cross_validated(
    features: np.ndarray, y: np.ndarray, lams: np.ndarray, intercept: bool, folds: Iterable[np.ndarray]
) -> np.ndarray:
    """The mean squared error of each sample under the fit that leaves out its fold."""
    return (np.hstack([_without(features, y, fold, lams, intercept) for fold in folds]) ** 2).mean(axis=1)


def _without(features: np.ndarray, y: np.ndarray, fold: Any, lams: np.ndarray, intercept: bool) -> np.ndarray:
    return residuals((np.delete(features, fold, 0), np.delete(y, fold)), (features[fold], y[fold]), lams, intercept)


def leave_one_out(features: np.ndarray, y: np.ndarray, lams: np.ndarray, intercept: bool) -> np.ndarray:
    """The mean squared error of each sample under the fit to all the others."""
    if features.shape[1] + intercept >= len(y):
        with suppress(NumericalError):
            return (_in_dual_form(features, y, lams, intercept) ** 2).mean(axis=1)
    squares, leverages = np.zeros(len(lams)), np.ones(len(lams))
    with suppress(NumericalError):
        squares, leverages = _held_out(intercept).summary.sweep("lam", lams, Phi=_at_least_one_column(features), y=y).T
    for place in np.flatnonzero(leverages > HIGHEST_LEVERAGE):
        held_out, leverage = np.zeros(len(y)), np.ones(len(y))
        with suppress(NumericalError):
            held_out, leverage = _details(features, y, lams[place], intercept).T
        for sample in np.flatnonzero(leverage > HIGHEST_LEVERAGE):
            held_out[sample] = _without(features, y, [sample], lams[[place]], intercept).item()
        squares[place] = held_out @ held_out
    return squares / len(y)


def _details(features: np.ndarray, y: np.ndarray, lam: float, intercept: bool) -> np.ndarray:
    details = _held_out(intercept).details
    try:
        return details(Phi=_at_least_one_column(features), y=y, lam=lam)
    except SingularMatrix:
        if lam:
            raise
    # Below a leverage of 1, least squares predicts a held-out sample from the features' span alone.
    span = column_space(centre(features) if intercept else features) if features.size else features
    return details(Phi=_at_least_one_column(span), y=y, lam=0 if span.size else 1)


def _in_dual_form(features: np.ndarray, y: np.ndarray, lams: np.ndarray, intercept: bool) -> np.ndarray:
    """With no more samples than weights, every leverage is near 1. Pushing Φ through the inverse cancels that 1."""
    rows = contrasts(np.eye(len(y))) if intercept else np.eye(len(y))
    return _dual_held_out().sweep("lam", lams, Q=rows, Z=contrasts(features) if intercept else features, y=y)


@cache
def _dual_held_out() -> Compiled:
    symbols = "Q: K x N; Z: K x M; y: N; lambda: positive; R := Q^T (Z Z^T + lambda I)^-1 Q"
    return lambdify("diag(diag(R))^-1 R y", symbols)


def _at_least_one_column(features: np.ndarray) -> np.ndarray:
    return features if features.size else np.zeros((len(features), 1))


class _HeldOut(NamedTuple):
    summary: Compiled
    """The sum of the squared residuals, and the highest leverage."""
    details: Compiled
    """A column of residuals, and one of leverages."""


@cache
def _held_out(intercept: bool) -> _HeldOut:
    """From the catalog's residuals. A free intercept centres the data, and adds 1/N to each leverage."""
    formula = derived("leave-one-out", "residuals").formula
    held_out = formula.expr
    leverages: ex.Node = next(node for node in ex.walk(held_out) if type(node) is ex.Diagonal)
    if intercept:
        centred = {
            formula.symbols.lookup(name): read(f"(I - 1_N 1_N^T / N) {name}", formula.symbols) for name in ("Phi", "y")
        }
        raised = ex.substitute(leverages, centred) + read("1_N / N", formula.symbols)
        held_out, leverages = ex.substitute(held_out, centred | {leverages: raised}), raised
    parts = ex.Stack(ex.Norm(held_out) ** 2, ex.Norm(leverages, "inf")), ex.Beside(held_out, leverages)
    return _HeldOut(*(lambdify(Formula(part, formula.symbols)) for part in parts))


def log_evidence(features: np.ndarray, y: np.ndarray, lam: float, intercept: bool) -> float:
    """ln p(y) at α = λβ and the best β. The intercept has a flat prior, so it is projected out."""
    if not lam:
        raise ArgumentError("The evidence needs a prior, so lam must be positive.")
    if intercept:
        features, y = contrasts(features), contrasts(y)
    features = _at_least_one_column(features)
    weights = ridge_weights(features, y, lam, False)
    misfit = np.sum((y - features @ weights) ** 2) + lam * weights @ weights
    if not misfit:
        raise ArgumentError("y does not vary, so its evidence has no maximum.")
    beta = len(y) / misfit
    return derived("evidence", "log_evidence")(Phi=features, y=y, alpha=lam * beta, beta=beta)
