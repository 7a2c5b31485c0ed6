"""Direct solvers for the chapters beyond the lectures, each by another route than its derivation."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from linreg_sym.catalog.reference_solvers import Array, fit, gradient_by_rows, inverse_gram, ridge
from linreg_sym.derivation import solver


def _mean_over_noise(statistic: Callable[[Array], Array], root: Array) -> Array:
    """The mean over noise that is one of the 2N columns of ±√N root: its mean is zero and its covariance root rootᵀ.

    A quadratic statistic has the same mean under all such noise, so this simulation has no sampling error.
    """
    draws = np.sqrt(len(root)) * np.hstack([root, -root]).T
    return np.asarray(np.mean([statistic(noise) for noise in draws], axis=0))


def _outer_square(vector: Array) -> Array:
    return np.outer(vector, vector)


@solver("refits on simulated noise")
def least_squares_covariance(X: Array, sigma: float) -> Array:
    return _mean_over_noise(lambda noise: _outer_square(fit(X, noise)), sigma * np.eye(len(X)))


@solver("refits on simulated noise")
def expected_rss(X: Array, sigma: float) -> Array:
    return _mean_over_noise(lambda noise: np.sum((noise - X @ fit(X, noise)) ** 2), sigma * np.eye(len(X)))


@solver("the mean square outside the span of the features")
def residual_variance(X: Array, y: Array) -> Array:
    outside = np.linalg.qr(X, mode="complete").Q[:, X.shape[1] :]
    return np.asarray(np.mean((y @ outside) ** 2))


def _whitened_fit(X: Array, y: Array, root: Array) -> Array:
    return fit(np.linalg.solve(root, X), np.linalg.solve(root, y))


@solver("numpy.linalg.lstsq after a Cholesky factor")
def whitened_least_squares(X: Array, y: Array, Omega: Array) -> Array:
    return _whitened_fit(X, y, np.linalg.cholesky(Omega))


@solver("refits on simulated noise")
def whitened_covariance(X: Array, Omega: Array) -> Array:
    root = np.linalg.cholesky(Omega)
    return _mean_over_noise(lambda noise: _outer_square(_whitened_fit(X, noise, root)), root)


@solver("numpy.linalg.lstsq on all features")
def second_group(X_1: Array, X_2: Array, y: Array) -> Array:
    return fit(np.hstack([X_1, X_2]), y)[X_1.shape[1] :]


@solver("a free fit in the null space of the constraints")
def in_the_null_space(X: Array, y: Array, R: Array, q: Array) -> Array:
    allowed, directions = np.linalg.lstsq(R, q)[0], np.linalg.svd(R).Vh[len(R) :].T
    return allowed + directions @ fit(X @ directions, y - X @ allowed)


@solver("numpy.linalg.lstsq on augmented data")
def ridge_weights(X: Array, y: Array, lam: float) -> Array:
    return ridge(X, y, lam)


@solver("the response of each fitted value to its own target")
def degrees_of_freedom(X: Array, lam: float) -> Array:
    return np.asarray(sum(row @ ridge(X, target, lam) for row, target in zip(X, np.eye(len(X)), strict=True)))


@solver("a loop over the examples")
def step_by_rows(X: Array, y: Array, w: Array, eta: float) -> Array:
    return np.asarray(w - eta * gradient_by_rows.function(X, y, w))


@solver("bisection on whether the iteration blows up", digits=8)
def largest_stable_step(X: Array) -> Array:
    """Squaring the matrix of one step 40 times makes 10¹² steps."""
    stable, unstable = 0.0, 4 / np.max(np.sum(X**2, axis=0))
    for _ in range(50):
        step = (stable + unstable) / 2
        steps = np.linalg.matrix_power(np.eye(X.shape[1]) - step * X.T @ X, 2**40)
        stable, unstable = (step, unstable) if np.all(np.abs(steps) < 2) else (stable, step)
    return np.asarray(stable)


def _with_new_example(P: Array, x: Array) -> Array:
    """Features whose Gram matrix is the inverse of P, and one more row."""
    return np.vstack([np.linalg.inv(np.linalg.cholesky(P)), x])


@solver("numpy.linalg.lstsq on all examples")
def refitted_weights(P: Array, w: Array, x: Array, t: float) -> Array:
    design = _with_new_example(P, x)
    return fit(design, np.append(design[:-1] @ w, t))


@solver("a QR factorisation of all examples")
def refitted_inverse(P: Array, x: Array) -> Array:
    return inverse_gram(_with_new_example(P, x))


def _cross_entropy(X: Array, y: Array, w: Array) -> Array:
    return np.asarray(np.sum(np.log1p(np.exp((1 - 2 * y) * (X @ w)))))


@solver("complex-step differences of the loss")
def logistic_gradient(X: Array, y: Array, w: Array) -> Array:
    return np.array([_cross_entropy(X, y, w + 1e-30j * unit).imag * 1e30 for unit in np.eye(len(w))])


@solver("second differences of the loss", digits=6)
def logistic_hessian(X: Array, y: Array, w: Array) -> Array:
    gradient, steps = logistic_gradient.function, 1e-5 / np.abs(X).max(axis=0)
    changes = [gradient(X, y, w + step) - gradient(X, y, w - step) for step in np.diag(steps)]
    return np.asarray(np.array(changes).T / (2 * steps))


@solver("a Newton step on differences of the loss", digits=6)
def newton_step(X: Array, y: Array, w: Array) -> Array:
    return w - np.linalg.solve(logistic_hessian.function(X, y, w), logistic_gradient.function(X, y, w))


def _joint_precision(K: Array, k: Array, c: float, sigma: float) -> Array:
    """The last row of the inverse covariance of all targets, the new one last."""
    joint = np.block([[K, k[:, None]], [k, c]]) + sigma**2 * np.eye(len(k) + 1)
    return np.asarray(np.linalg.inv(joint)[-1])


@solver("the precision matrix of all targets", digits=10)
def process_mean(K: Array, k: Array, c: float, y: Array, sigma: float) -> Array:
    row = _joint_precision(K, k, c, sigma)
    return np.asarray(-row[:-1] @ y / row[-1])


@solver("the precision matrix of all targets", digits=10)
def process_variance(K: Array, k: Array, c: float, sigma: float) -> Array:
    return np.asarray(1 / _joint_precision(K, k, c, sigma)[-1])
