"""Matching data frames and series by their labels, so that no row or column is taken by its position."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import sympy

from linreg_sym import expr as ex
from linreg_sym.numeric.errors import ArgumentError

Labels = Sequence[Any]
AXES = ("row", "column")


def labels_of(value: Any) -> tuple[Labels | None, Labels | None]:
    """Of the rows and of the columns. A Polars frame has only the second, and an array has neither."""
    index = getattr(value, "index", None)
    return None if callable(index) else index, getattr(value, "columns", None)


def places_of(wanted: Labels, own: Labels, name: str, owner: str, kind: str = "row") -> list[int] | None:
    """Where each of the labels that `owner` has stands among those of `name`; None if they are the same already."""
    if wanted is own or (hasattr(own, "equals") and own.equals(wanted)) or list(own) == list(wanted):
        return None
    places = {label: place for place, label in enumerate(own)}
    advice = "To match them by position, pass arrays."
    if missing := [label for label in wanted if label not in places]:
        raise ArgumentError(f"{name} has no {kind} {missing[0]!r}, which {owner} has. {advice}")
    if len(places) < len(own) or len(set(wanted)) < len(wanted):
        raise ArgumentError(f"The {kind} labels of {name} repeat, and are not in the order of {owner}. {advice}")
    return [places[label] for label in wanted]


class Axis(NamedTuple):
    """An axis of an argument's array."""

    name: str
    number: int
    labels: Labels | None


def align(arrays: dict[str, np.ndarray], axes: Sequence[Axis]) -> None:
    """Put the arrays in the order of the first labelled one, along axes of one length that mean the same."""
    labelled = [(name, number, labels) for name, number, labels in axes if labels is not None]
    for name, number, labels in labelled[1:]:
        owner, _, wanted = labelled[0]
        # A square table may have names across and mere numbers down, if nothing has to be matched with either.
        if len({each[0] for each in labelled}) == 1 and set(labels).isdisjoint(wanted):
            continue
        if (places := places_of(wanted, labels, name, owner, AXES[number])) is not None:
            if bare := [axis.name for axis in axes if axis.labels is None]:
                raise ArgumentError(
                    f"The {AXES[number]}s of {name} are in another order than {owner} has, and {bare[0]} has no "
                    "labels to say which it follows. Label it too, or put them in one order."
                )
            arrays[name] = arrays[name].take(places, number)


def align_arguments(
    arrays: dict[str, np.ndarray], given: Mapping[str, Any], symbols: Mapping[str, ex.Node], sweep: str | None
) -> None:
    """Align the axes that are declared with one size. The arrays have the declared shapes."""
    by_size: dict[sympy.Expr, list[Axis]] = {}
    for name, symbol in symbols.items():
        if not isinstance(array := arrays.get(name), np.ndarray):
            continue
        first = 1 if name == sweep else 0
        sizes = [size for size in symbol.shape if array.ndim - first == 2 or size is not ex.ONE]
        labels = (*labels_of(given[name]), None)
        for number, size in zip(range(first, array.ndim), sizes, strict=False):
            if array.shape[number] > 1:
                by_size.setdefault(size, []).append(Axis(name, number, labels[number]))
    for axes in by_size.values():
        align(arrays, axes)
