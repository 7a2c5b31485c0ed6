"""The errors for text that can be read in several ways. They carry the readings, so that each can be judged."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, product

import sympy

from linreg_sym import expr as ex
from linreg_sym.notation.limits import MAX_READINGS


class Ambiguous(ex.Unreadable):
    """Two or more readings are well formed, and `readings` holds all of them."""

    def __init__(self, message: str, span: tuple[int, int] | None = None, readings: Sequence[ex.Node] = ()) -> None:
        super().__init__(message, span)
        self.readings = tuple(readings)


@dataclass
class Unsized:
    """A formula with unknown sizes, and the sizes that each of them might be."""

    node: ex.Node
    unknowns: Sequence[sympy.Expr]
    sizes: Sequence[sympy.Expr]


class AmbiguousSize(ex.Unreadable):
    """Nothing tells the size of an I, a 0 or a vector of ones."""

    unsized: Sequence[Unsized] = ()

    @cached_property
    def readings(self) -> tuple[ex.Node, ...]:
        """The formula for each way of giving out the declared sizes, all alike first. It may be none, or not all."""
        found = []
        for formula in self.unsized:
            count = len(formula.unknowns)
            ways = chain(((size,) * count for size in formula.sizes), product(formula.sizes, repeat=count))
            for sizes in dict.fromkeys(islice(ways, MAX_READINGS + len(formula.sizes))):
                with suppress(ex.ShapeError):
                    found.append(ex.with_sizes(formula.node, dict(zip(formula.unknowns, sizes, strict=True))))
        return tuple(dict.fromkeys(found))[:MAX_READINGS]
