"""A product taken apart into a number, powers of scalars and a chain of arrays."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from operator import mul
from typing import Self

from linreg_sym.expr.leaves import Identity, Number
from linreg_sym.expr.node import Node
from linreg_sym.expr.operations import Power, Product
from linreg_sym.expr.shape import SCALAR, Shape

Chain = tuple[Node, ...]
Powers = tuple[tuple[Node, Fraction], ...]


@dataclass(frozen=True)
class Term:
    """`coefficient` times `scalars` times `chain`. A 1 x 1 product such as vᵀAw is one of the scalars.

    Multiplying cancels no matrix, so A⁻¹A still has no value for a singular A. The algebra's subclass does cancel.
    """

    coefficient: Fraction = Fraction(1)
    scalars: Powers = ()
    chain: Chain = ()

    @classmethod
    def atom(cls, node: Node, exponent: Fraction = Fraction(1)) -> Self:
        """The node as one factor. Only a scalar takes an exponent."""
        return cls(scalars=((node, exponent),)) if node.is_scalar else cls(chain=(node,))

    @classmethod
    def product(cls, terms: Iterable[Self]) -> Self:
        return reduce(mul, terms, cls())

    @property
    def shape(self) -> Shape:
        return Shape(self.chain[0].shape.rows, self.chain[-1].shape.cols) if self.chain else SCALAR

    @cached_property
    def node(self) -> Node:
        number = [Number(self.coefficient)] if self.coefficient != 1 else []
        scalars = (base if power == 1 else Power(base, Number(power)) for base, power in self.scalars)
        return joined([*number, *scalars, *self.chain])

    @property
    def scale(self) -> Self:
        """Everything but the chain."""
        return self.with_chain(())

    @property
    def unscaled(self) -> Self:
        """Only the chain."""
        return type(self)(chain=self.chain)

    @property
    def is_scaled(self) -> bool:
        return self.coefficient != 1 or bool(self.scalars)

    def with_chain(self, chain: Chain) -> Self:
        return type(self)(self.coefficient, self.scalars, chain)

    def times(self, number: Fraction | int) -> Self:
        return type(self)(self.coefficient * number, self.scalars, self.chain)

    def __mul__(self, other: Self) -> Self:
        coefficient, scalars = self.coefficient * other.coefficient, self._scalars_times(self.scalars, other.scalars)
        if not self.chain or not other.chain:
            return type(self)(coefficient, scalars, self.chain or other.chain)
        chain = list(self.chain)
        for factor in other.chain:
            if (scale := self._append(chain, factor)) is not None:
                coefficient, scalars = coefficient * scale.coefficient, self._scalars_times(scalars, scale.scalars)
        return type(self)(coefficient, scalars, tuple(chain))

    def __pow__(self, exponent: int) -> Self:
        """An integer power of the scale."""
        powers = tuple((base, power * exponent) for base, power in self.scalars) if exponent else ()
        return type(self)(self.coefficient**exponent, powers)

    def split(self, depends: Callable[[Node], bool]) -> tuple[Self, Self]:
        """The number and the scalars that do not depend on something, and the rest."""
        free = tuple(power for power in self.scalars if not depends(power[0]))
        bound = tuple(power for power in self.scalars if depends(power[0]))
        return type(self)(self.coefficient, free), type(self)(scalars=bound, chain=self.chain)

    def _scalars_times(self, left: Powers, right: Powers) -> Powers:
        if not left or not right:
            return left or right
        found = {self._likeness(base): (base, exponent) for base, exponent in left}
        for base, exponent in right:
            first, so_far = found.get(self._likeness(base), (base, 0))
            found[self._likeness(base)] = first, so_far + exponent
        return tuple(power for power in found.values() if power[1])

    def _append(self, chain: list[Node], factor: Node) -> Term | None:
        """Multiply the chain by a factor in place. Returns the scalar that falls out of it, if one does."""
        if type(factor) is Identity and chain:
            return None
        if chain and type(chain[-1]) is Identity:
            chain.pop()
        chain.append(factor)
        if not factor.shape.is_column:
            return self._cancel_last(chain)
        opening = next((place for place in reversed(range(len(chain))) if chain[place].shape.is_row), None)
        if opening is None:
            return None
        inner = Product(*chain[opening:])
        del chain[opening:]
        return self._of_inner(inner)

    def _likeness(self, scalar: Node) -> Hashable:
        """Equal for scalars whose exponents are added up."""
        return scalar

    def _of_inner(self, inner: Node) -> Term:
        return self.atom(inner)

    def _cancel_last(self, chain: list[Node]) -> Term | None:
        """Cancel the last factor against those before it, in place. Returns the scalar that is left, if one is."""
        return None


def joined(factors: Sequence[Node]) -> Node:
    """The factors side by side, just as they are."""
    return Product(*factors) if len(factors) > 1 else factors[0] if factors else Number(1)


def is_inner(node: Node) -> bool:
    """Whether the node is a row times matrices times a column."""
    return type(node) is Product and node.is_scalar and not any(factor.is_scalar for factor in node.args)
