"""What can be asked of a fitted model."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from linreg_sym.models.bases import Basis
from linreg_sym.models.data import as_count, targets_for, with_columns
from linreg_sym.models.formulas import derived
from linreg_sym.models.layout import Layout
from linreg_sym.numeric import ArgumentError
from linreg_sym.numeric.labels import Labels

MOST_SHOWN = 12


class Fit:
    """h(x) = wᵀφ(x). `weights` opens with w₀ if there is an intercept, and has a column for each of several outputs."""

    def __init__(self, layout: Layout, solution: np.ndarray, outputs: Labels | None = None) -> None:
        """`solution` holds the weights of the layout's features, and `outputs` labels its columns."""
        self._layout, self._solution, self._outputs = layout, solution, outputs
        self.weights = layout.weights(solution)

    @property
    def basis(self) -> Basis:
        return self._layout.basis

    @property
    def names(self) -> list[str]:
        """What each weight multiplies."""
        return self._layout.names

    @property
    def intercept(self) -> Any:
        value = self.weights[0] if self._layout.intercept else np.zeros(self.weights.shape[1:])
        return value if value.ndim else float(value)

    @property
    def coefficients(self) -> np.ndarray:
        """The weights without w₀."""
        return self.weights[1:] if self._layout.intercept else self.weights

    def predict(self, X: Any) -> np.ndarray:
        features, solution = self._layout.features(X), self._solution
        return features @ solution[1:] + solution[0] if self._layout.free else features @ solution

    def mean_squared_error(self, X: Any, y: Any) -> float:
        predictions = self.predict(X)
        y = with_columns(y, self._outputs if predictions.ndim > 1 else None, "y", "the training data")
        (targets,) = targets_for(X, len(predictions), several=True, y=y)
        if targets.shape != predictions.shape:
            raise ArgumentError(f"y has the shape {targets.shape}, but the predictions have {predictions.shape}.")
        return float(np.mean((targets - predictions) ** 2))

    def __repr__(self) -> str:
        if self.weights.ndim > 1 or len(self.weights) > MOST_SHOWN:
            return f"{type(self).__name__}({' x '.join(map(str, self.weights.shape))} weights, {self.basis!r})"
        terms = (f"{name}: {weight + 0:.4g}" for name, weight in zip(self.names, self.weights, strict=True))
        return f"{type(self).__name__}({', '.join(terms)})"


class BayesianFit(Fit):
    """The Gaussian posterior of the weights, whose mean is `weights`."""

    def __init__(self, layout: Layout, design: np.ndarray, y: np.ndarray, alpha: float, beta: float) -> None:
        """The design and the targets are kept, so they must not be the caller's own."""
        self._given: dict[str, Any] = {"Phi": design, "y": y, "alpha": alpha, "beta": beta}
        super().__init__(layout, derived("map", "w")(**self._given))

    @cached_property
    def covariance(self) -> np.ndarray:
        return self._layout.weights(self._layout.weights(derived("posterior", "Sigma")(**self._given)).T)

    @cached_property
    def log_evidence(self) -> float:
        return derived("evidence", "log_evidence")(**self._given)

    def predictive_variance(self, X: Any) -> np.ndarray:
        """The variance of a new target at each input: the noise, and what is unknown about the weights."""
        return derived("predictive", "variance").sweep("phi", self._layout.features(X), **self._given)

    def sample_weights(self, count: int, seed: int = 0) -> np.ndarray:
        """Draws from the posterior, one in each row.

        The posterior mean for noisy targets and a prior mean drawn from the prior is such a draw. Unlike a factor of
        the covariance, it stays accurate for ill-conditioned designs.
        """
        rng, (design, y, alpha, beta) = np.random.default_rng(seed), self._given.values()
        priors = rng.normal(size=(as_count("count", count, 1), len(self.weights))) / np.sqrt(alpha)
        targets = y + rng.normal(size=(count, len(y))) / np.sqrt(beta) - priors @ design.T
        draws = priors + derived("posterior", "mu").sweep("y", targets, Phi=design, alpha=alpha, beta=beta)
        return self._layout.weights(draws.T).T
