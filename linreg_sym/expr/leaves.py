"""Nodes without children."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import sympy

from linreg_sym.expr.node import Node
from linreg_sym.expr.shape import ONE, SCALAR, Shape


class Number(Node):
    """An exact rational."""

    __slots__ = ()

    def __new__(cls, value: int | Fraction) -> Self:
        return cls._make(SCALAR, params=(value if type(value) is Fraction else Fraction(value),))

    @property
    def value(self) -> Fraction:
        return self.params[0]


class Pi(Node):
    """The circle constant. Euler's number is `Apply(Number(1), "exp")`."""

    __slots__ = ()

    def __new__(cls) -> Self:
        return cls._make(SCALAR)


@dataclass(frozen=True)
class Moments:
    """What is known of a random variable. It unpacks as `mean, covariance`.

    Unless it is Gaussian, it has any distribution with these two moments. Its deviation from the mean, which may hold
    other random variables, is independent of all else.
    """

    mean: Node
    covariance: Node
    is_gaussian: bool
    by_rows: bool = False
    """Whether the rows are independent draws, and the moments are those of one row, as a column."""

    def __iter__(self) -> Iterator[Node]:
        return iter((self.mean, self.covariance))

    def mapped(self, change: Callable[[Node], Node]) -> Moments:
        return Moments(change(self.mean), change(self.covariance), self.is_gaussian, self.by_rows)


@dataclass(frozen=True)
class AnyDistribution:
    """Of the variables that are only declared random. Together they have any distribution, and it has no parameters."""

    dimension: Node
    """About how many numbers they hold in all."""
    is_gaussian = by_rows = False

    def __iter__(self) -> Iterator[Node]:
        return iter(())

    def mapped(self, change: Callable[[Node], Node]) -> AnyDistribution:
        return AnyDistribution(change(self.dimension))


class _Named(Node):
    __slots__ = ()

    @property
    def name(self) -> str:
        return self.params[0]


class Variable(_Named):
    """A declared scalar, vector or matrix, named as in declarations: `lambda`, `beta_hat_1`.

    `properties` is closed, as by `Property.closed`: a positive diagonal matrix is `diagonal`, `spd` and `symmetric`.
    """

    __slots__ = ()

    def __new__(
        cls,
        name: str,
        shape: Shape = SCALAR,
        properties: frozenset[str] = frozenset(),
        distribution: Moments | AnyDistribution | None = None,
    ) -> Self:
        return cls._make(shape, params=(name, shape, properties, distribution))

    @property
    def properties(self) -> frozenset[str]:
        return self.params[2]

    @property
    def distribution(self) -> Moments | AnyDistribution | None:
        return self.params[3]

    @property
    def variables(self) -> frozenset[Variable]:
        return frozenset((self,))

    def __repr__(self) -> str:
        return self.name


class Size(Node):
    """A size symbol, used as a positive integer."""

    __slots__ = ()

    def __new__(cls, symbol: sympy.Symbol) -> Self:
        return cls._make(SCALAR, params=(symbol,))

    @property
    def symbol(self) -> sympy.Symbol:
        return self.params[0]


class Index(_Named):
    """An integer that a sum or a product binds. A free one stands for every position that it can address."""

    __slots__ = ()

    def __new__(cls, name: str) -> Self:
        return cls._make(SCALAR, params=(name,))


class Identity(Node):
    __slots__ = ()

    def __new__(cls, size: sympy.Expr) -> Self:
        return cls._make(Shape(size, size), params=(size,))


class Zeros(Node):
    __slots__ = ()

    def __new__(cls, shape: Shape) -> Self:
        return cls._make(shape, params=(shape,))


class Ones(Node):
    """A column of ones."""

    __slots__ = ()

    def __new__(cls, size: sympy.Expr) -> Self:
        return cls._make(Shape(size, ONE), params=(size,))


class AnyConstant(Node):
    """The "const" of "+ const": some scalar that does not depend on the variable of interest."""

    __slots__ = ()

    def __new__(cls) -> Self:
        return cls._make(SCALAR)
