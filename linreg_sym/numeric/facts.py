"""Refusing arguments that break a declared fact by more than rounding explains."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import suppress
from typing import Any

import numpy as np
import sympy

from linreg_sym import expr as ex
from linreg_sym.notation import Formula, Symbols, python_name
from linreg_sym.notation.printing.declarations import fact_entry
from linreg_sym.numeric.errors import ArgumentError, CompileError, NumericalError

ROUNDING = 1e-6
"""The relative error that an argument may carry. Data in single precision pass."""
Compiler = Callable[[Formula], Callable[..., Any]]
Check = Callable[[Mapping[str, Any]], None]


def checks_for(
    symbols: Symbols,
    used: frozenset[ex.Variable],
    passed: Set[str],
    sizes: Mapping[sympy.Symbol, int],
    compiled: Compiler,
) -> Iterator[Check]:
    """For each fact and rank that bears on the variables `used`, if the arguments and sizes suffice to test it."""
    for variable in filter(used.__contains__, symbols.variables):
        rank, name = ex.declared_rank(variable.properties), python_name(variable.name)
        if rank is not None and name in passed and rank.free_symbols <= sizes.keys():
            yield _rank_check(name, int(rank.xreplace(sizes)))
    for fact in (fact for fact in symbols.facts if not used.isdisjoint(fact.variables)):
        needed = ex.sizes_in(fact.left - fact.right)
        if {python_name(variable.name) for variable in fact.variables} <= passed and set(needed) <= sizes.keys():
            with suppress(CompileError):  # A mean or a derivative cannot be told from one array.
                yield _FactCheck(fact, symbols, {size: sizes[size] for size in needed}, compiled)


def _rank_check(name: str, rank: int) -> Check:
    def check(values: Mapping[str, Any]) -> None:
        array = values[name]
        if np.isfinite(array).all():
            scales = np.abs(array).max(axis=0)
            spectrum = np.linalg.svd(array / np.where(scales, scales, 1), compute_uv=False)
            if not (spectrum > ROUNDING * spectrum[0]).sum() <= rank <= (spectrum > 1e-15 * spectrum[0]).sum():
                raise ArgumentError(f"{name} is declared of rank {rank}, but has rank {np.linalg.matrix_rank(array)}.")

    return check


class _FactCheck:
    """A bound may be met with equality, as a `positive` argument may be 0."""

    def __init__(self, fact: ex.Fact, symbols: Symbols, sizes: dict[sympy.Symbol, int], compiled: Compiler) -> None:
        self.fact, self.symbols, self.order = fact, symbols, fact.relation.order
        self.variables = {python_name(variable.name): variable for variable in fact.variables}
        self.sizes = {python_name(size.name): length for size, length in sizes.items()}
        plain = {variable: ex.Variable(variable.name, variable.shape) for variable in fact.variables}
        gap = fact.right - fact.left if self.order and self.order.direction < 0 else fact.left - fact.right
        gap = ex.substitute(ex.unfold(gap), dict(plain.items()))
        self.ends = {index.name: int(size.xreplace(sizes)) for index, size in ex.index_extents(gap).items()}
        table = Symbols({size.name: ex.Size(size) for size in sizes}).with_names(*plain.values())
        self.gap = compiled(Formula(gap, table))

    def _gaps(self, arrays: Mapping[str, np.ndarray]) -> np.ndarray:
        places = (dict(zip(self.ends, np.add(place, 1), strict=True)) for place in np.ndindex(*self.ends.values()))
        gaps = np.array([self.gap(**arrays, **self.sizes, **place) for place in places])
        return np.linalg.eigvalsh(gaps) if self.order and self.order.is_semidefinite and gaps.ndim == 3 else gaps

    def __call__(self, values: Mapping[str, Any]) -> None:
        arrays = {
            name: np.diag(values[name]) if variable.shape.is_matrix and values[name].ndim == 1 else values[name]
            for name, variable in self.variables.items()
        }
        try:
            gaps = self._gaps(arrays)
            if self.fact.relation is ex.Relation.UNEQUAL:
                miss = "" if all(map(np.any, gaps)) else "the two are equal"
            else:
                excess = np.maximum(-gaps, 0) if self.order else np.abs(gaps)
                is_met = not excess.any() or excess.max() <= self._uncertainty(arrays, gaps)
                miss = "" if is_met else f"the arguments miss that by {excess.max():g}"
        except NumericalError:
            miss = "that has no value for the arguments"
        if miss:
            raise ArgumentError(f"The declarations say {fact_entry(self.fact, self.symbols)}, but {miss}.")

    def _uncertainty(self, arrays: Mapping[str, np.ndarray], gaps: np.ndarray) -> float:
        """How far the gaps move when the arguments move by their rounding errors."""
        random, moves = np.random.default_rng(0), []
        for _ in range(3):
            shaken = {name: a * (1 + ROUNDING * random.choice((-1, 1), a.shape)) for name, a in arrays.items()}
            moves.append(np.abs(self._gaps(shaken) - gaps).max())
        alone = ({**arrays, name: array * (1 + ROUNDING)} for name, array in arrays.items())
        return float(max(*moves, *(np.abs(self._gaps(moved) - gaps).max() for moved in alone)))
