"""A model's inputs before it is fitted, and what can be asked of it afterwards."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from linreg_sym.models.bases import Basis, with_ones
from linreg_sym.models.data import as_count, as_inputs, as_targets, column_labels, like_training_inputs
from linreg_sym.models.formulas import derived
from linreg_sym.numeric import ArgumentError

MOST_SHOWN = 12


@dataclass(frozen=True)
class Layout:
    """How a row of inputs becomes a row of the design matrix."""

    basis: Basis
    intercept: bool
    width: int
    labels: list[str] | None

    def features(self, X: Any, name: str = "X") -> np.ndarray:
        return self.basis.of_checked(like_training_inputs(X, self.width, self.labels, name))

    def design(self, X: Any, name: str = "X") -> np.ndarray:
        return with_ones(self.features(X, name), self.intercept)

    @property
    def names(self) -> list[str]:
        inputs = self.labels or (["x"] if self.width == 1 else [f"x{place + 1}" for place in range(self.width)])
        names = self.basis.names(inputs)
        return ["1", *names] if self.intercept else names


def laid_out(X: Any, basis: Basis, intercept: bool) -> tuple[Layout, np.ndarray]:
    """The layout that training inputs set, and their features."""
    if not isinstance(basis, Basis):
        raise ArgumentError("basis must be one of Linear(), Polynomial(...), Gaussian(...) and Expressions(...).")
    inputs = as_inputs(X)
    features = basis.of_checked(inputs)
    if not intercept and not features.size:
        raise ArgumentError(f"{basis!r} without an intercept leaves nothing to fit.")
    return Layout(basis, bool(intercept), inputs.shape[1], column_labels(X)), features


class Fit:
    """h(x) = wᵀφ(x). `weights` opens with w₀ if there is an intercept, and has a column for each of several outputs."""

    def __init__(self, layout: Layout, weights: np.ndarray) -> None:
        self._layout, self.weights = layout, weights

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
        return self._layout.features(X) @ self.coefficients + self.intercept

    def mean_squared_error(self, X: Any, y: Any) -> float:
        predictions = self.predict(X)
        targets = as_targets(y, len(predictions), several=True)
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
        self._given: dict[str, Any] = {"Phi": design.copy(), "y": y.copy(), "alpha": alpha, "beta": beta}
        super().__init__(layout, derived("posterior", "mu")(**self._given))

    @cached_property
    def covariance(self) -> np.ndarray:
        return derived("posterior", "Sigma")(**self._given)

    @cached_property
    def log_evidence(self) -> float:
        return derived("evidence", "log_evidence")(**self._given)

    def predictive_variance(self, X: Any) -> np.ndarray:
        """The variance of a new target at each input: the noise, and what is unknown about the weights."""
        return derived("predictive", "variance").sweep("phi", self._layout.design(X), **self._given)

    def sample_weights(self, count: int, seed: int = 0) -> np.ndarray:
        """Draws from the posterior, one in each row.

        The posterior mean for noisy targets and a prior mean drawn from the prior is such a draw. Unlike a factor of
        the covariance, it stays accurate for ill-conditioned designs.
        """
        rng, (design, y, alpha, beta) = np.random.default_rng(seed), self._given.values()
        priors = rng.normal(size=(as_count("count", count, 1), len(self.weights))) / np.sqrt(alpha)
        targets = y + rng.normal(size=(count, len(y))) / np.sqrt(beta) - priors @ design.T
        return priors + derived("posterior", "mu").sweep("y", targets, Phi=design, alpha=alpha, beta=beta)
