"""The fits of `models` against scikit-learn and plain NumPy, with all input checks on."""

import warnings
from itertools import combinations

import numpy as np
from sklearn import linear_model

from linreg_sym import models
from tests.benchmarks.bench_compiled import compared, data

# What scikit-learn's coordinate descent needs to agree with the exact minimum.
EXACTLY = {"tol": 1e-10, "max_iter": 10**6}


def sparse_data(rows, columns, correlation=0.0):
    """Ten features matter."""
    rng = np.random.default_rng(0)
    X = np.sqrt(1 - correlation) * rng.normal(size=(rows, columns)) + np.sqrt(correlation) * rng.normal(size=(rows, 1))
    return X, X[:, :10] @ rng.normal(size=10) + rng.normal(size=rows)


def lasso(rows, columns, alpha, target="2", correlation=0.0):
    X, y = sparse_data(rows, columns, correlation)
    peers = {"scikit-learn Lasso": linear_model.Lasso(alpha, **EXACTLY)}
    if correlation:
        peers["scikit-learn LassoLars"] = linear_model.LassoLars(alpha, max_iter=10**4)
        peers["scikit-learn Lasso, precomputed"] = linear_model.Lasso(alpha, precompute=True, **EXACTLY)
    return compared(
        f"Lasso {rows:,} x {columns:,}, alpha = {alpha}" + (f", correlation {correlation}" if correlation else ""),
        lambda: models.lasso(X, y, 2 * rows * alpha).coefficients,
        {name: lambda peer=peer: peer.fit(X, y).coef_ for name, peer in peers.items()},
        target,
    )


def lasso_path(rows, columns, correlation=0.0):
    X, y = sparse_data(rows, columns, correlation)
    alphas = np.abs(X.T @ y).max() / rows * np.logspace(0, -3 if rows > columns else -2, 100)

    def by_lars():
        knots, _, weights = linear_model.lars_path(X, y, alpha_min=alphas[-1], method="lasso", Gram="auto")
        return np.transpose([np.interp(-alphas, -knots, curve) for curve in weights])

    return compared(
        f"Lasso path of 100 values, {rows:,} x {columns:,}" + (f", correlation {correlation}" if correlation else ""),
        lambda: [fit.weights for fit in models.lasso_path(X, y, 2 * rows * alphas, intercept=False)],
        {
            "scikit-learn lars_path": by_lars,
            "scikit-learn lasso_path": lambda: linear_model.lasso_path(X, y, alphas=alphas, **EXACTLY)[1].T,
        },
        "1",
    )


def leave_one_out(rows, columns, target="", intercept=True):
    (X, y), values = data(rows, columns), np.logspace(-3, 3, 100)
    peer = linear_model.RidgeCV(values, fit_intercept=intercept)
    return compared(
        f"Leave-one-out error for 100 values of λ, {rows:,} x {columns:,}" + ("" if intercept else ", no intercept"),
        lambda: models.choose_lambda(X, y, values, intercept=intercept).scores.min(),
        {"scikit-learn RidgeCV": lambda: -peer.fit(X, y).best_score_},
        target,
    )


def evidence(rows, columns):
    """The peer searches for λ itself, so the answers agree only to the grid's spacing."""
    (X, y), values, peer = data(rows, columns), np.logspace(-3, 3, 100), linear_model.BayesianRidge()
    return compared(
        f"λ by evidence among 100 values, {rows:,} x {columns}",
        lambda: models.choose_lambda(X, y, values, "evidence").best,
        {"scikit-learn BayesianRidge": lambda: peer.fit(X, y).lambda_ / peer.alpha_},
        "2",
        tolerance=0.1,
    )


def k_fold(rows, columns):
    (X, y), values = data(rows, columns), np.logspace(-3, 3, 50)

    def plainly():
        squares = 0
        for fold in np.array_split(np.arange(rows), 5):
            A, b = np.delete(X, fold, 0), np.delete(y, fold)
            means, centred = A.mean(axis=0), A - A.mean(axis=0)
            eigenvalues, V = np.linalg.eigh(centred.T @ centred)
            slopes = V @ ((b @ centred @ V)[:, None] / (eigenvalues[:, None] + values))
            squares += (((y[fold] - b.mean())[:, None] - (X[fold] - means) @ slopes) ** 2).sum(axis=0)
        return squares / rows

    return compared(
        f"5-fold error for 50 values of λ, {rows:,} x {columns}",
        lambda: models.choose_lambda(X, y, values, "k-fold", seed=None).scores,
        {"NumPy, one eigh a fold": plainly},
        "1",
    )


def bayesian(rows, columns):
    X, y = data(rows, columns)

    def plainly():
        design = np.column_stack([np.ones(rows), X])
        return 4 * np.linalg.inv(2 * np.eye(columns + 1) + 4 * design.T @ design) @ (design.T @ y)

    work = f"Posterior mean, {rows:,} x {columns}"
    return compared(work, lambda: models.bayesian(X, y, 2.0, 4.0).weights, {"NumPy": plainly}, "1")


def gaussian_basis(rows, count, inputs):
    X, centres = data(rows, inputs)[0], data(count, inputs)[0]
    basis = models.Gaussian(centres, 1.5)
    return compared(
        f"{count} Gaussian bumps at {rows:,} points in {inputs} dimensions",
        lambda: basis(X),
        {"NumPy": lambda: np.exp(-((X[:, None] - centres) ** 2).sum(axis=2) / 4.5)},
        "1",
    )


def best_subset(rows, columns):
    X, y = sparse_data(rows, columns)

    def one_by_one():
        R = np.linalg.qr(np.c_[X, y], mode="r")
        subsets = (list(each) for size in range(1, columns + 1) for each in combinations(range(columns), size))
        return min(subsets, key=lambda each: np.linalg.lstsq(R[:, each], R[:, -1])[1][0] + 4 * len(each))

    return compared(
        f"Best subset, {rows:,} x {columns}",
        lambda: np.flatnonzero(models.best_subset(X, y, 4, intercept=False).weights),
        {"lstsq on each subset": one_by_one},
    )


def curve(rows):
    x = np.linspace(-1, 1, rows)
    return x, np.sin(3 * x) + np.random.default_rng(0).normal(0, 0.2, rows)


def degree_by_evidence(rows):
    x, y = curve(rows)
    work = f"Degree 0 to 9 by evidence, {rows:,} samples"
    return compared(work, lambda: models.choose_degree(x, y, range(10), "evidence"), {})


def bias_variance(rows):
    x, values, basis = curve(rows)[0], np.logspace(-4, 2, 50), models.Polynomial(8)
    work = f"Bias and variance for 50 values of λ, {rows:,} samples"
    return compared(work, lambda: models.bias_variance(x, np.sin, 0.2, values, basis=basis), {})


def run():
    warnings.simplefilter("ignore")
    for sizes in [(2000, 50, 0.1), (20_000, 200, 0.01), (5000, 100, 0.003), (200, 2000, 0.1), (500, 5000, 0.1)]:
        yield lasso(*sizes)
    for sizes in [(2000, 50, 0.01), (1000, 200, 0.003), (200, 1000, 0.03)]:
        yield lasso(*sizes, target="1", correlation=0.9)
    for sizes in [(2000, 50), (500, 100, 0.8), (20_000, 200), (200, 2000)]:
        yield lasso_path(*sizes)
    yield leave_one_out(2000, 50, "10")
    yield leave_one_out(2000, 50, intercept=False)
    for sizes in [(20_000, 50), (200, 10), (100, 1000)]:
        yield leave_one_out(*sizes)
    for measure in (evidence, k_fold, bayesian):
        yield from (measure(*sizes) for sizes in [(200, 10), (2000, 50), (10_000, 200)])
    yield from (gaussian_basis(*sizes) for sizes in [(200, 10, 1), (10_000, 50, 1), (5000, 100, 5)])
    yield best_subset(200, 14)
    yield degree_by_evidence(100)
    yield bias_variance(50)
