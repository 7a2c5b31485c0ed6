"""Choosing λ, and the degree of a polynomial."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from linreg_sym.models import scores
from linreg_sym.models.bases import LINEAR, Basis, Polynomial
from linreg_sym.models.data import as_amounts, as_count, finite, targets_for
from linreg_sym.models.fits import ridge_weights
from linreg_sym.models.fitted import Fit
from linreg_sym.models.layout import laid_out
from linreg_sym.numeric import ArgumentError, NumericalError, SingularMatrix

METHODS = ("leave-one-out", "k-fold", "validation", "evidence")


class _Problem:
    """Ridge on fixed features."""

    def __init__(self, X: Any, y: Any, basis: Basis, intercept: bool) -> None:
        self.layout, features = laid_out(X, basis, intercept)
        # Copies, since a selection fits and measures later, on demand.
        self.features, self.y = features.copy(), targets_for(X, len(features), y=y)[0].copy()
        if len(self.y) < 2:
            raise ArgumentError("Choosing a model takes at least two samples.")

    def fit(self, lam: float) -> Fit:
        return Fit(self.layout, ridge_weights(self.layout, self.features, self.y, lam))

    def errors_on(self, features: np.ndarray, y: np.ndarray, lams: np.ndarray) -> np.ndarray:
        return (scores.residuals(self.layout, (self.features, self.y), (features, y), lams) ** 2).mean(axis=1)


def _unless_singular(measure: Callable[[np.ndarray], np.ndarray], lams: np.ndarray, worst: float) -> np.ndarray:
    """The worst possible score goes to a λ so small that its fit is singular to working precision."""
    try:
        return measure(lams)
    except SingularMatrix:
        if len(lams) > 1:
            return np.concatenate([_unless_singular(measure, lam, worst) for lam in lams[:, None]])
        return np.array([worst])


class _Method:
    def __init__(self, by: str | None, folds: int, seed: int | None, validation: Any) -> None:
        self.by = by or ("leave-one-out" if validation is None else "validation")
        if self.by not in METHODS:
            raise ArgumentError(f"by must be one of {', '.join(METHODS)}, not {by!r}.")
        if (self.by == "validation") != (isinstance(validation, tuple | list) and len(validation) == 2):
            raise ArgumentError('by="validation" goes with validation=(X, y), and the other methods go without.')
        self.folds, self.seed, self.validation = as_count("folds", folds, 2), seed, validation

    def scores(self, problem: _Problem, lams: np.ndarray) -> np.ndarray:
        return _unless_singular(partial(self._scores, problem), lams, -np.inf if self.by == "evidence" else np.inf)

    def _scores(self, problem: _Problem, lams: np.ndarray) -> np.ndarray:
        layout, features, y = problem.layout, problem.features, problem.y
        if self.by != "evidence" and y.any() and not 1e-140 < np.abs(y).max() < 1e140:
            raise NumericalError("The squared errors of these targets are beyond 1e±280. Rescale y.")
        if self.by == "leave-one-out":
            return scores.leave_one_out(layout, features, y, lams)
        if self.by == "evidence":
            return scores.log_evidence(layout, features, y, lams)
        if self.by == "validation":
            inputs, targets = self.validation
            held_out = layout.features(inputs, "The validation X")
            (targets,) = targets_for(inputs, len(held_out), False, "the validation X", **{"The validation y": targets})
            return problem.errors_on(held_out, targets, lams)
        if self.folds > len(y):
            raise ArgumentError(f"{len(y)} samples cannot make {self.folds} folds.")
        order = np.arange(len(y)) if self.seed is None else np.random.default_rng(self.seed).permutation(len(y))
        return scores.cross_validated(layout, features, y, lams, np.array_split(order, self.folds))


class Selection:
    """A score for each candidate: its held-out mean squared error or, by evidence, ln p(y), where higher is better."""

    def __init__(
        self, parameter: str, by: str, candidates: np.ndarray, values: np.ndarray, models: list[tuple[_Problem, float]]
    ) -> None:
        self.parameter, self.by, self.candidates, self.scores, self._models = parameter, by, candidates, values, models
        place = int(np.argmax(values) if by == "evidence" else np.argmin(values))
        if not np.isfinite(values[place]):
            raise SingularMatrix("Every candidate is singular to working precision. Scale the inputs, or raise lam.")
        self.best, self._chosen = candidates[place].item(), models[place]

    @cached_property
    def fit(self) -> Fit:
        """The best candidate, fitted to all the data."""
        problem, lam = self._chosen
        return problem.fit(lam)

    @cached_property
    def training_errors(self) -> np.ndarray:
        """The mean squared error of each candidate on the data that it was fitted to."""
        errors = []
        for problem, group in groupby(self._models, key=itemgetter(0)):
            measure = partial(problem.errors_on, problem.features, problem.y)
            errors.append(_unless_singular(measure, np.array([lam for _, lam in group]), np.inf))
        return np.concatenate(errors)

    def __repr__(self) -> str:
        return f"Selection({self.parameter} = {self.best:.4g}, the best of {len(self.candidates)} by {self.by})"


def choose_lambda(
    X: Any,
    y: Any,
    lams: Any,
    by: str | None = None,
    *,
    basis: Basis = LINEAR,
    intercept: bool = True,
    folds: int = 5,
    seed: int | None = 0,
    validation: Any = None,
) -> Selection:
    """Score ridge at each λ by "leave-one-out" (the default), "k-fold", "validation" or "evidence".

    `seed` shuffles the samples before they are cut into `folds`; None keeps their order.
    """
    method, problem = _Method(by, folds, seed, validation), _Problem(X, y, basis, intercept)
    lams = as_amounts("lams", lams, 1).copy()
    return Selection("lambda", method.by, lams, method.scores(problem, lams), [(problem, lam) for lam in lams])


def choose_degree(
    X: Any,
    y: Any,
    degrees: Any,
    by: str | None = None,
    *,
    lam: float | None = None,
    intercept: bool = True,
    folds: int = 5,
    seed: int | None = 0,
    validation: Any = None,
) -> Selection:
    """Score polynomials of each degree, as `choose_lambda` does.

    Without `lam` the fits are least squares or, by evidence, ridge at the λ with the most evidence for that degree.
    """
    method = _Method(by, folds, seed, validation)
    candidates = np.array([as_count("A degree", degree) for degree in finite("degrees", degrees, (1,))])
    values, models = [], []
    for degree in candidates:
        problem = _Problem(X, y, Polynomial(degree), intercept)
        lams = np.array([0 if lam is None else as_amounts("lam", lam)])
        if lam is None and method.by == "evidence":
            lams = _wide_grid(problem.features)
        found = method.scores(problem, lams)
        values.append(found.max())
        models.append((problem, lams[found.argmax()]))
    return Selection("degree", method.by, candidates, np.array(values), models)


def _wide_grid(features: np.ndarray) -> np.ndarray:
    """Values of λ, four to a decade, from negligible beside every feature to dominant over all of them."""
    squares = (features**2).sum(axis=0)
    decades = np.log10(squares[squares > 0]) if squares.any() else np.zeros(1)
    return 10 ** np.arange(decades.min() - 10, decades.max() + 4, 0.25)
