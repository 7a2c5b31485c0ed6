"""Basis functions: the features φ(x) of a model that is linear in its weights. None includes the constant."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import sympy
from scipy.spatial.distance import cdist

from linreg_sym.models.data import as_amounts, as_count, as_inputs, with_columns
from linreg_sym.numeric import ArgumentError, require_finite
from linreg_sym.numeric.labels import labels_of

MOST_MONOMIALS = 20_000


class Basis(ABC):
    def __call__(self, X: Any) -> np.ndarray:
        """A row of features for each row of X."""
        return self.of_checked(as_inputs(self.in_order(X)))

    def in_order(self, X: Any) -> Any:
        """A data frame's columns in the order in which the basis names them, if it does."""
        return X

    def of_checked(self, inputs: np.ndarray) -> np.ndarray:
        """The same, for a table that is known to be finite."""
        with np.errstate(all="ignore"):
            features = self._features(inputs)
        if features is not inputs:
            require_finite(f"The matrix of the features {self!r}", features)
        return features

    @abstractmethod
    def _features(self, inputs: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def names(self, inputs: Sequence[str]) -> list[str]:
        """A name for each feature, from the names of the inputs."""


@dataclass(frozen=True)
class Linear(Basis):
    """The inputs themselves."""

    def _features(self, inputs: np.ndarray) -> np.ndarray:
        return inputs

    def names(self, inputs: Sequence[str]) -> list[str]:
        return list(inputs)


LINEAR = Linear()


class Polynomial(Basis):
    """Every product of 1 to `degree` inputs, cross terms included, by rising degree.

    >>> Polynomial(2).names(["a", "b"])
    ['a', 'b', 'a^2', 'a b', 'b^2']
    """

    def __init__(self, degree: int) -> None:
        self.degree = as_count("degree", degree)

    def _monomials(self, width: int) -> Iterator[tuple[int, ...]]:
        if self.degree > MOST_MONOMIALS or math.comb(width + self.degree, width) - 1 > MOST_MONOMIALS:
            raise ArgumentError(f"{self!r} in {width} inputs has more than {MOST_MONOMIALS:,} features.")
        for degree in range(1, self.degree + 1):
            yield from combinations_with_replacement(range(width), degree)

    def exponents(self, width: int) -> np.ndarray:
        """A row for the constant and for each feature, with the power of each input."""
        monomials = [(), *self._monomials(width)]
        return np.array([[monomial.count(place) for place in range(width)] for monomial in monomials])

    def _features(self, inputs: np.ndarray) -> np.ndarray:
        columns: dict[tuple[int, ...], np.ndarray] = {(): np.ones(len(inputs))}
        for monomial in self._monomials(inputs.shape[1]):
            columns[monomial] = columns[monomial[:-1]] * inputs[:, monomial[-1]]
        return np.array(list(columns.values()))[1:].T

    def names(self, inputs: Sequence[str]) -> list[str]:
        return [
            " ".join(inputs[place] + (f"^{power}" if power > 1 else "") for place, power in Counter(monomial).items())
            for monomial in self._monomials(len(inputs))
        ]

    def __repr__(self) -> str:
        return f"Polynomial({self.degree})"


class Gaussian(Basis):
    """exp(-‖x - μ‖² / (2 width²)) for each centre μ."""

    def __init__(self, centres: Any, width: float) -> None:
        self.centres, self.width = as_inputs(centres, "centres").copy(), as_amounts("width", width, zero=False)
        self._labels = labels_of(centres)[1]

    def in_order(self, X: Any) -> Any:
        return with_columns(X, self._labels, "X", "the table of centres")

    def _features(self, inputs: np.ndarray) -> np.ndarray:
        _require_width(self, inputs, self.centres.shape[1])
        if inputs.shape[1] == 1:
            squares = inputs - self.centres.T
            squares *= squares
        else:
            squares = cdist(inputs, self.centres, "sqeuclidean")
        squares *= -0.5 / np.float64(self.width) ** 2
        return np.exp(squares, squares)

    def names(self, inputs: Sequence[str]) -> list[str]:
        return [f"bump at {', '.join(f'{entry:g}' for entry in centre)}" for centre in self.centres]

    def __repr__(self) -> str:
        return f"Gaussian({len(self.centres)} centres, width={self.width:g})"


class Expressions(Basis):
    """SymPy expressions in the symbols `inputs`, which stand for the columns of X. One symbol need not be listed."""

    def __init__(self, expressions: Sequence[sympy.Expr], inputs: Sequence[sympy.Symbol] | None = None) -> None:
        if not expressions or not all(isinstance(each, sympy.Expr | int | float) for each in expressions):
            raise ArgumentError("Give a list of SymPy expressions, such as [sympy.sin(x), x**2]. Text is not read.")
        self.expressions = sympy.Tuple(*expressions)
        used = self.expressions.free_symbols
        if inputs is None and len(used) != 1:
            raise ArgumentError("Say which symbol is which column of X, as in inputs=[a, b].")
        self.inputs = list(used if inputs is None else inputs)
        if unknown := sorted(map(str, used - set(self.inputs))):
            raise ArgumentError(f"The expressions use {', '.join(unknown)}, which is not among the inputs.")
        self._function = sympy.lambdify(self.inputs, list(self.expressions), ["scipy", "numpy"], dummify=True)

    def in_order(self, X: Any) -> Any:
        names, own = list(map(str, self.inputs)), labels_of(X)[1]
        is_named = own is not None and len(names) > 1 and not set(names).isdisjoint(own)
        return with_columns(X, names, "X", "the list of inputs") if is_named else X

    def _features(self, inputs: np.ndarray) -> np.ndarray:
        _require_width(self, inputs, len(self.inputs))
        try:
            columns = [np.broadcast_to(column, len(inputs)) for column in self._function(*inputs.T)]
            return np.column_stack(columns).astype(float, casting="same_kind")
        except (NameError, TypeError) as error:
            raise ArgumentError(f"{self!r} has no real value in NumPy: {error}.") from None

    def names(self, inputs: Sequence[str]) -> list[str]:
        return list(map(str, self.expressions))

    def __repr__(self) -> str:
        return f"Expressions({list(self.expressions)})"


def _require_width(basis: Basis, inputs: np.ndarray, width: int) -> None:
    if inputs.shape[1] != width:
        raise ArgumentError(f"{basis!r} takes {width} inputs, but X has {inputs.shape[1]}.")


def with_ones(features: np.ndarray, intercept: bool) -> np.ndarray:
    if not intercept:
        return features
    design = np.empty_like(features, shape=(len(features), 1 + features.shape[1]))
    design[:, 0], design[:, 1:] = 1, features
    return design


def design_matrix(X: Any, basis: Basis = LINEAR, intercept: bool = True) -> np.ndarray:
    """Φ: a column of ones if there is an intercept, then the features."""
    return with_ones(basis(X), intercept)
