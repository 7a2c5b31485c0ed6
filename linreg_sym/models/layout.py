"""How a model's inputs become the columns that it is fitted to."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from linreg_sym.models.bases import Basis, Gaussian, Polynomial, with_ones
from linreg_sym.models.data import as_inputs, like_training_inputs
from linreg_sym.models.rotation import Rotation, rotation_for
from linreg_sym.numeric import ArgumentError
from linreg_sym.numeric.labels import Labels, labels_of


@dataclass(frozen=True, eq=False)
class Layout:
    basis: Basis
    intercept: bool
    free: bool
    """Whether w₀ is fitted apart and without a penalty. An intercept that is not free is among the features."""
    width: int
    labels: Labels | None
    rotation: Rotation | None

    def inputs(self, X: Any, name: str = "X") -> np.ndarray:
        return like_training_inputs(X, self.width, self.labels, name)

    def features(self, X: Any, name: str = "X") -> np.ndarray:
        return self.of_checked(self.inputs(X, name))

    def of_checked(self, inputs: np.ndarray) -> np.ndarray:
        if self.rotation is not None:
            return self.rotation.features(inputs)
        return with_ones(self.basis.of_checked(inputs), self.intercept and not self.free)

    def weights(self, solution: np.ndarray) -> np.ndarray:
        """The weights of the basis, from those of the features."""
        return solution if self.rotation is None else self.rotation.weights(solution)

    def least_rank(self, features: np.ndarray) -> int:
        """What algebra knows of the features' rank, whatever rounding suggests.

        In one input, polynomials and Gaussian bumps are independent on as many points as there are of them.
        """
        if self.width > 1 or not isinstance(self.basis, Polynomial | Gaussian):
            return 0
        columns = np.unique(features[:, features.any(axis=0)], axis=1).shape[1] if features.any() else 0
        spare = self.free and isinstance(self.basis, Gaussian)
        return min(len(np.unique(features, axis=0)) - 1, columns - spare) if columns else 0

    @property
    def names(self) -> list[str]:
        inputs = ["x"] if self.width == 1 else [f"x{place + 1}" for place in range(self.width)]
        if self.labels is not None and all(isinstance(label, str) for label in self.labels):
            inputs = list(self.labels)
        names = self.basis.names(inputs)
        return ["1", *names] if self.intercept else names


def laid_out(
    X: Any, basis: Basis, intercept: bool, *, penalised: bool = False, rotated: bool = True
) -> tuple[Layout, np.ndarray]:
    """The layout that training inputs set, and their features. The L1 and L0 penalties cannot be `rotated`."""
    if not isinstance(basis, Basis):
        raise ArgumentError("basis must be one of Linear(), Polynomial(...), Gaussian(...) and Expressions(...).")
    X = basis.in_order(X)
    inputs, intercept = as_inputs(X), bool(intercept)
    rotation = rotation_for(basis, inputs, intercept, penalised) if rotated else None
    layout = Layout(basis, intercept, intercept and not penalised, inputs.shape[1], labels_of(X)[1], rotation)
    features = layout.of_checked(inputs)
    if not intercept and not features.size:
        raise ArgumentError(f"{basis!r} without an intercept leaves nothing to fit.")
    return layout, features
