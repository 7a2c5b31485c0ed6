"""Exact sample values for variables, with all their declared properties.

A value depends only on the variable's name, dimensions and properties, and on a seed and a style.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from random import Random

from flint import fmpq, fmpq_mat

from linreg_sym import expr as ex
from linreg_sym.evaluation.failures import Undefined
from linreg_sym.evaluation.values.arithmetic import UNIT, Value, diagonal_matrix, identity

Source = Callable[[], Value]
_FINE = 1 << 15
_SCALES = (0, 0, 0, -2, 2, -4, 4, -8, 8, -20, 20)


def _pick(random: Random, options: tuple[Value, ...]) -> Value:
    # Only `random()` is promised to give the same sequence in every version of Python.
    return options[int(random.random() * len(options))]


def _generic(random: Random, literals: tuple[Value, ...]) -> Source:
    """In (-2, 2), and one of so many values that no formula vanishes by accident."""
    return lambda: fmpq((int(random.random() * 4 * _FINE) - 2 * _FINE) | 1, _FINE)


def _positive(random: Random, literals: tuple[Value, ...]) -> Source:
    source, scale = _generic(random, literals), _pick(random, (fmpq(1, 2), fmpq(1, 2), fmpq(1, 16), fmpq(8)))
    return lambda: abs(source()) * scale


def _mixed(random: Random, literals: tuple[Value, ...]) -> Source:
    """Each variable has a scale of its own, and often one sign throughout."""
    source, scale = _generic(random, literals), fmpq(2) ** _pick(random, _SCALES)
    sign = _pick(random, (1, -1))
    return _pick(
        random,
        (
            lambda: source() * scale,
            lambda: abs(source()) * scale * sign,
            lambda: source() * fmpq(2) ** _pick(random, _SCALES),
        ),
    )


def _literal(random: Random, literals: tuple[Value, ...]) -> Source:
    """At, beside, well inside and well beyond the numbers that the formulas mention."""
    generic = _generic(random, literals)

    def near() -> Value:
        factor = _pick(random, (1, 1, 1, 1 + generic() / (1 << 20), 1 + generic() / 4, generic() / 64, generic() * 64))
        return _pick(random, literals or (UNIT,)) * _pick(random, (1, 1, -1)) * factor

    constant = near()
    return _pick(random, (near, lambda: constant))


def _among(*integers: int) -> Callable[[Random, tuple[Value, ...]], Source]:
    options = tuple(map(fmpq, integers))
    return lambda random, literals: lambda: _pick(random, options)


def _ties(random: Random, literals: tuple[Value, ...]) -> Source:
    return _among(*_pick(random, ((0,), (1,), (-1, 1), (-1, 0, 1), (-1, 0, 1), (-2, -1, 0, 1, 2))))(random, literals)


STYLES = {
    "generic": _generic,
    "positive": _positive,
    "mixed": _mixed,
    "literal": _literal,
    "ties": _ties,
    "deficient": _generic,
    "small": _among(-2, -1, -1, 0, 0, 1, 1, 1, 2, 2, 3),
    "whole": _among(*range(-9, 10)),
}
OPEN_STYLES = ("generic", "positive", "mixed")
"""The styles whose points satisfy no equation by design."""
_TRIES = 30
INTEGER_STYLES = ("ties", "small", "whole")


def draw(
    name: str,
    rows: int,
    cols: int,
    properties: frozenset[str],
    seed: int,
    style: str,
    literals: tuple[Value, ...],
    rank: int | None = None,
) -> fmpq_mat:
    """A value, always as a matrix, and of the `rank` that its properties name. Callers must not change it."""
    return (_remembered if rows * cols <= 200 else _draw)(name, rows, cols, properties, seed, style, literals, rank)


@dataclass
class Request:
    """What a sampler is asked for, and its supply of numbers."""

    rows: int
    cols: int
    properties: Mapping[ex.Property, str]
    seed: int
    style: str
    random: Random
    signed: Source
    rank: int | None

    def positive(self) -> Value:
        size = abs(self.signed())
        # A tiny variance would only make exponentials of the other inputs vanish.
        return size + fmpq(1, 4) if self.style == "generic" else size or UNIT

    def entries(self, count: int) -> list[Value]:
        if ex.Property.NONNEGATIVE in self.properties:
            return [abs(self.signed()) for _ in range(count)]
        source = self.positive if ex.Property.POSITIVE in self.properties else self.signed
        return [source() for _ in range(count)]

    def filled(self, rows: int, cols: int) -> fmpq_mat:
        return fmpq_mat(rows, cols, self.entries(rows * cols))

    def thin_factor(self) -> fmpq_mat | None:
        """The left factor of a value that is to lack full rank."""
        if self.rank is not None:
            return self.filled(self.rows, self.rank)
        least = min(self.rows, self.cols)
        is_deficient = self.style == "deficient" and least > 1 and self.random.random() < 0.75
        return self.filled(self.rows, _pick(self.random, (1, least - 1))) if is_deficient else None


def _draw(
    name: str,
    rows: int,
    cols: int,
    properties: frozenset[str],
    seed: int,
    style: str,
    literals: tuple[Value, ...],
    rank: int | None,
) -> fmpq_mat:
    random = Random(f"{name} {seed} {style}")
    stated = ex.Property.stated(properties) if properties else {}
    sampler = next((sampler for key, sampler in SAMPLERS.items() if key in stated), _entrywise)
    wanted = min(rows, cols) if ex.Property.FULL_RANK in stated else rank
    # Small integers and repeated values often fall short of a rank. Generic ones do not.
    for each in (*[style] * 3, *["whole" if style in INTEGER_STYLES else "generic"] * _TRIES):
        value = sampler(Request(rows, cols, stated, seed, each, random, STYLES[each](random, literals), rank))
        if wanted is None or value.rank() == wanted:
            return value
    raise Undefined(f"no {rows} x {cols} matrix has the rank that {name} is declared to have")


_remembered = lru_cache(4096)(_draw)


def _entrywise(ask: Request) -> fmpq_mat:
    left = ask.thin_factor()
    return ask.filled(ask.rows, ask.cols) if left is None else left * ask.filled(left.ncols(), ask.cols)


def _symmetric(ask: Request) -> fmpq_mat:
    if (left := ask.thin_factor()) is not None:
        return left * diagonal_matrix(ask.entries(left.ncols())) * left.transpose()
    return _mirrored(ask.filled(ask.rows, ask.cols))


def _mirrored(value: fmpq_mat) -> fmpq_mat:
    places = range(value.nrows())
    return fmpq_mat([[value[min(i, j), max(i, j)] for j in places] for i in places])


def _skew(ask: Request) -> fmpq_mat:
    value = _entrywise(ask)
    return value - value.transpose()


def _triangular(ask: Request) -> fmpq_mat:
    value, places = ask.filled(ask.rows, ask.cols), range(ask.rows)
    if ask.thin_factor() is not None:
        lost = int(ask.random.random() * ask.rows)
        value[lost, lost] = 0
    upper = fmpq_mat([[value[i, j] if i <= j else 0 for j in places] for i in places])
    return upper if ex.Property.UPPER in ask.properties else upper.transpose()


def _semidefinite(ask: Request) -> fmpq_mat:
    factor = ask.thin_factor()
    if factor is None:
        factor = ask.filled(
            ask.rows, 1 + int(ask.random.random() * ask.rows) if ask.style in INTEGER_STYLES else ask.rows
        )
    return factor * factor.transpose()


def _idempotent(ask: Request) -> fmpq_mat:
    """B (CB)⁻¹ C, with C = Bᵀ for a projection. Generic points leave the ranks 0 and n to the other styles."""
    size, rank = ask.rows, ask.rank
    if rank is None:
        rank = (
            size - 1 - ask.seed % max(1, size - 1) if ask.style == "generic" else int(ask.random.random() * (size + 1))
        )
    if rank in (0, size):
        return identity(size) if rank else fmpq_mat(size, size)
    largest = 2 if ask.style in INTEGER_STYLES else 256
    source = _among(*range(-largest, largest + 1))(ask.random, ())
    while True:
        basis, dual = (fmpq_mat(size, rank, [source() for _ in range(size * rank)]) for _ in range(2))
        dual = (basis if ex.Property.SYMMETRIC in ask.properties else dual).transpose()
        if (dual * basis).det():
            return basis * (dual * basis).solve(dual)


def _labels(ask: Request) -> fmpq_mat:
    """Away from generic points the entries are often all alike, as they are at the corners of the set."""
    labels = tuple(fmpq(*label.as_integer_ratio()) for label in ex.labels_in(ask.properties[ex.Property.LABELS]))
    if ask.style not in ("generic", *INTEGER_STYLES) and ask.random.random() < 0.4:
        labels = (_pick(ask.random, labels),)
    value = fmpq_mat(ask.rows, ask.cols, [_pick(ask.random, labels) for _ in range(ask.rows * ask.cols)])
    return _mirrored(value) if ex.Property.SYMMETRIC in ask.properties else value


def _definite(ask: Request) -> fmpq_mat:
    factor = ask.filled(ask.rows, 1 if ask.style in INTEGER_STYLES else ask.rows)
    return factor * factor.transpose() + diagonal_matrix([ask.positive() for _ in range(ask.rows)])


def _diagonal(ask: Request) -> fmpq_mat:
    if ex.Property.SPD in ask.properties:
        return diagonal_matrix([ask.positive() for _ in range(ask.rows)])
    scalars = ask.entries(ask.rows)
    if ask.thin_factor() is not None:
        scalars[int(ask.random.random() * ask.rows)] = fmpq(0)
    return diagonal_matrix([*map(abs, scalars)] if ex.Property.PSD in ask.properties else scalars)


def _orthogonal(ask: Request) -> fmpq_mat:
    """Rotations and reflections alike. If it is not square, the columns or the rows are orthonormal."""
    random, properties, size = ask.random, ask.properties, max(ask.rows, ask.cols)
    unit = identity(size)
    signs = diagonal_matrix([fmpq(1 if ex.Property.SPD in properties else _pick(random, (1, -1))) for _ in range(size)])
    if ex.Property.DIAGONAL in properties:
        return signs
    if ask.style in INTEGER_STYLES and ask.seed % 4 != 3:
        rotation = fmpq_mat(sorted(unit.tolist(), key=lambda _: random.random()))
    else:
        square = fmpq_mat(size, size, [fmpq(int(random.random() * 1024), 256) for _ in range(size * size)])
        skew = square - square.transpose()
        rotation = (unit + skew).solve(unit - skew)
    whole = rotation * signs * rotation.transpose() if ex.Property.SYMMETRIC in properties else rotation * signs
    return fmpq_mat([row[: ask.cols] for row in whole.tolist()[: ask.rows]])


SAMPLERS: dict[ex.Property, Callable[[Request], fmpq_mat]] = {
    ex.Property.ORTHOGONAL: _orthogonal,
    ex.Property.ORTHONORMAL_COLUMNS: _orthogonal,
    ex.Property.ORTHONORMAL_ROWS: _orthogonal,
    ex.Property.PROJECTION: _idempotent,
    ex.Property.IDEMPOTENT: _idempotent,
    ex.Property.LABELS: _labels,
    ex.Property.DIAGONAL: _diagonal,
    ex.Property.UPPER: _triangular,
    ex.Property.LOWER: _triangular,
    ex.Property.SPD: _definite,
    ex.Property.PSD: _semidefinite,
    ex.Property.SYMMETRIC: _symmetric,
    ex.Property.SKEW: _skew,
    ex.Property.POSITIVE: _entrywise,
    ex.Property.NONNEGATIVE: _entrywise,
    ex.Property.RANK: _entrywise,
    ex.Property.FULL_RANK: _entrywise,
    ex.Property.FUNCTION_OF: _entrywise,
}
"""The first that a variable has makes its value, and sees to the properties below it."""
