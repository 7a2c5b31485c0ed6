"""The bias-variance curve of ridge, exact and simulated."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from linreg_sym.models.bases import LINEAR, Basis, with_ones
from linreg_sym.models.data import as_amounts, as_count, as_targets
from linreg_sym.models.dependent import spectrum_of
from linreg_sym.models.layout import Layout, laid_out
from linreg_sym.numeric import SingularMatrix
from linreg_sym.numeric.labels import labels_of, places_of


class Curves(NamedTuple):
    """A value for each λ, averaged over the test inputs. `error` is on new targets, so it includes their noise."""

    squared_bias: np.ndarray
    variance: np.ndarray
    error: np.ndarray


@dataclass(frozen=True, eq=False, repr=False)
class BiasVariance:
    lams: np.ndarray
    noise: float
    exact: Curves
    simulated: Curves

    def __repr__(self) -> str:
        best = self.lams[self.exact.error.argmin()]
        return f"BiasVariance({len(self.lams)} values of lambda, least error at {best:.4g})"


def bias_variance(
    X: Any,
    truth: Any,
    sigma: float,
    lams: Any,
    *,
    basis: Basis = LINEAR,
    intercept: bool = True,
    at: Any = None,
    trials: int = 500,
    seed: int = 0,
) -> BiasVariance:
    """Ridge on all weights, fitted at the fixed inputs X to the truth plus noise of deviation `sigma`.

    `truth` is the true weights, or a function of the inputs, which the basis need not be able to express.
    The errors are measured `at` other inputs, or at X.
    """
    layout, design = laid_out(X, basis, intercept, penalised=True)
    test, mean = design if at is None else layout.features(at, "at"), _true_values(truth, X, layout)
    test_mean = mean if at is None else _true_values(truth, at, layout)
    sigma, lams, trials = as_amounts("sigma", sigma), as_amounts("lams", lams, 1).copy(), as_count("trials", trials, 2)
    left, values, right = spectrum_of(design, np.linalg.norm(design, axis=0))
    if len(values) < design.shape[1] and not lams.all():
        raise SingularMatrix("The features are dependent, so every value in lams must be positive.")
    # Ridge scales the targets' coordinate along each left vector by a gain, and `images` carries it to the test inputs.
    gains, images = values / (values**2 + lams[:, None]), test @ right
    overlaps = images.T @ images / len(test)
    biases = (gains * (mean @ left)) @ images.T - test_mean
    squared_bias, variance = (biases**2).mean(axis=1), sigma**2 * gains**2 @ overlaps.diagonal()
    exact = Curves(squared_bias, variance, squared_bias + variance + sigma**2)

    rng = np.random.default_rng(seed)
    noise, new_noise = (
        sigma * (rng.standard_normal((trials, len(mean))) @ left),
        rng.standard_normal((trials, len(test))),
    )
    # Each trial's prediction is their mean plus a deviation, so sums over the trials need only these moments.
    deviations = noise - (shift := noise.mean(axis=0))
    biases = biases + (gains * shift) @ images.T
    squared_bias = (biases**2).mean(axis=1)
    variance = (gains @ (overlaps * (deviations.T @ deviations)) * gains).sum(axis=1) / trials
    crossed = biases @ new_noise.sum(axis=0) + gains @ (deviations * (new_noise @ images)).sum(axis=0)
    noise_square = sigma**2 * np.vdot(new_noise, new_noise)
    error = squared_bias + variance + (noise_square - 2 * sigma * crossed) / new_noise.size
    return BiasVariance(lams, sigma**2, exact, Curves(squared_bias, variance, error))


def _true_values(truth: Any, X: Any, layout: Layout) -> np.ndarray:
    inputs = layout.inputs(X)
    if callable(truth):
        return as_targets(truth(inputs[:, 0] if layout.width == 1 else inputs), len(inputs), "The value of truth")
    design, name = with_ones(layout.basis.of_checked(inputs), layout.intercept), "The list of true weights"
    weights, labels = as_targets(truth, design.shape[1], name), labels_of(truth)[0]
    if labels is not None and not set(labels).isdisjoint(layout.names):
        weights = weights[places_of(layout.names, labels, name, "the model") or slice(None)]
    return design @ weights
