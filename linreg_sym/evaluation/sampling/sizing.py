"""Which sizes to test at: few, small, and covering every way in which a formula can hold by luck of its sizes."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence, Set
from functools import lru_cache
from itertools import combinations, permutations, product
from random import Random
from typing import NamedTuple

from linreg_sym.evaluation.interpreter import Size, size_value

Constraints = Sequence[tuple[Size, Size]]
_VALUES = (3, 2, 4, 5, 7, 6, 8)
_CANDIDATES = 160
_MOST_ORDERED = 4


class Sizing(NamedTuple):
    """A value for each size symbol. It is `distinct` if no two of the formulas' dimensions coincide."""

    sizes: Mapping[Size, int]
    distinct: bool


def satisfying(sizes: Mapping[Size, int], at_least: Constraints, slack: int = 0) -> dict[Size, int] | None:
    """The sizes, raised where a constraint asks for it; None if that does not help."""
    raised = dict(sizes)
    for _ in range(4 + 2 * len(at_least)):
        broken = [pair for pair in at_least if size_value(pair[0], raised) < size_value(pair[1], raised)]
        if not broken:
            return raised
        left, right = broken[0]
        deficit = size_value(right, raised) - size_value(left, raised)
        if left.free_symbols:
            raised[min(left.free_symbols, key=str)] += deficit + slack
        elif right.free_symbols:
            symbol = max(sorted(right.free_symbols, key=str), key=raised.__getitem__)
            raised[symbol] = max(1, raised[symbol] - deficit - slack)
    return None


def symbols_in(dimensions: Sequence[Size], at_least: Constraints) -> tuple[list[Size], Constraints]:
    """The size symbols that need values, and the constraints, unless none of them bears on the dimensions."""
    found = dict.fromkeys(symbol for size in dimensions for symbol in sorted(size.free_symbols, key=str))
    constrained = dict.fromkeys(s for pair in at_least for size in pair for s in sorted(size.free_symbols, key=str))
    return (list(found), ()) if found.keys().isdisjoint(constrained) else (list(found | constrained), at_least)


def _candidates(count: int, values: Sequence[int]) -> Iterator[Sequence[int]]:
    if len(values) ** count <= _CANDIDATES:
        yield from product(values, repeat=count)
        return
    yield (values[0],) * count
    if count <= _MOST_ORDERED:
        yield from permutations(values[:count])
    random = Random(count)
    for _ in range(_CANDIDATES // count):
        yield sorted(values, key=lambda _: random.random())[:count]


@lru_cache(1024)
def _features(values: tuple[int, ...], count: int, distinct: bool, thorough: bool) -> Set[Hashable]:
    """What a test at these sizes covers. The first `count` values are those of the symbols."""
    pairs = list(combinations(range(len(values)), 2))[:60]
    if not distinct:
        return {("tie", i, j) for i, j in pairs if values[i] == values[j]} if thorough else set()
    features: set[Hashable] = {("order", i, j, values[i] < values[j]) for i, j in pairs}
    features.add("some")
    for place, value in enumerate(values[:count]):
        features |= {("odd", place, value % 2), ("large", place, value > 4)}
        if thorough:
            features.add(("value", place, min(value, 6)))
    if thorough and count <= _MOST_ORDERED:
        features |= {("parities", i, j, values[i] % 2, values[j] % 2) for i, j in combinations(range(count), 2)}
        features.add(("ranking", *sorted(range(count), key=values.__getitem__)))
        for i, j in permutations(range(count), 2):
            features |= {("gap", i, j, ratio) for ratio in (2, 3) if values[i] > ratio * values[j]}
    return features


@lru_cache(512)
def sizings(
    dimensions: tuple[Size, ...],
    at_least: tuple[tuple[Size, Size], ...],
    *,
    thorough: bool,
    compact: bool,
    offsets: tuple[tuple[Size, int], ...] = (),
) -> tuple[Sizing, ...]:
    """A small cover of sizes in both orders, odd and even, close and far apart; the cheapest distinct ones first.

    `thorough` adds every small value, every ranking and equal sizes; `compact` stays below 6 where it can.
    """
    symbols, constraints = symbols_in(dimensions, at_least)
    every = [*symbols, *(size for size in dimensions if not size.is_Symbol)]
    values = [*_VALUES, *range(9, 9 + len(every))][: max(4 if compact else 5, len(every) + 1)]
    literals = [int(size) for size in dimensions if size.is_Integer]
    if thorough and literals and max(literals) >= max(values):
        values += [literal + step for literal in literals for step in (1, 2) if literal >= max(_VALUES[:4])]
    shift = dict(offsets)
    pool: dict[tuple[int, ...], bool] = {}
    for place, candidate in enumerate(_candidates(len(symbols), values)):
        start = {symbol: value + shift.get(symbol, 0) for symbol, value in zip(symbols, candidate, strict=True)}
        sizes = satisfying(start, constraints, slack=place % 3)
        if sizes is not None:
            taken = tuple(size_value(size, sizes) for size in every)
            if min(taken, default=1) >= 1:
                pool[taken] = len(set(taken)) == len(taken)
    if not any(pool.values()):
        pool = dict.fromkeys(pool, True)
    by_cost = sorted(pool, key=lambda taken: (sum(value**2 for value in taken), [-value for value in taken]))
    covers = {taken: _features(taken, len(symbols), pool[taken], thorough) for taken in by_cost}
    chosen = []
    while covers:
        best = max(covers, key=lambda taken: len(covers[taken]))
        chosen.append(best)
        gained = covers[best]
        covers = {taken: left for taken, features in covers.items() if (left := features - gained)}
    chosen.sort(key=lambda taken: (not pool[taken], by_cost.index(taken)))
    return tuple(Sizing(dict(zip(symbols, taken, strict=False)), pool[taken]) for taken in chosen)


def with_room(plan: tuple[Sizing, ...], dimensions: Sequence[Size], at_least: Constraints) -> tuple[Sizing, ...]:
    """The plan, with sizes at which each symbol in turn exceeds the sum of the others, where it has none such."""
    symbols, constraints = symbols_in(dimensions, at_least)
    for symbol in symbols if 2 < len(symbols) <= _MOST_ORDERED + 1 else ():
        others = dict(zip([other for other in symbols if other != symbol], range(2, len(symbols) + 1), strict=True))
        sizes = satisfying({**others, symbol: sum(others.values()) + 1}, constraints)
        if any(2 * sizing.sizes[symbol] > sum(sizing.sizes.values()) and sizing.distinct for sizing in plan):
            continue
        if sizes and sizes[symbol] == max(sizes.values()) and min(size_value(size, sizes) for size in dimensions) > 0:
            plan += (Sizing(sizes, len(set(sizes.values())) == len(sizes)),)
    return plan
