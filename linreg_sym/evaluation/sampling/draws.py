"""Exact sample values for variables, with all their declared properties.

A value depends only on the variable's name, dimensions and properties, and on a seed and a style.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from random import Random

from flint import fmpq, fmpq_mat

from linreg_sym import expr as ex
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
_INTEGER_STYLES = ("ties", "small", "whole")


def draw(
    name: str, rows: int, cols: int, properties: frozenset[str], seed: int, style: str, literals: tuple[Value, ...]
) -> fmpq_mat:
    """A value, always as a matrix. Callers must not change it."""
    return (_remembered if rows * cols <= 200 else _draw)(name, rows, cols, properties, seed, style, literals)


def _draw(
    name: str, rows: int, cols: int, properties: frozenset[str], seed: int, style: str, literals: tuple[Value, ...]
) -> fmpq_mat:
    random = Random(f"{name} {seed} {style}")
    signed = STYLES[style](random, literals)

    def positive() -> Value:
        size = abs(signed())
        # A tiny variance would only make exponentials of the other inputs vanish.
        return size + fmpq(1, 4) if style == "generic" else size or UNIT

    source = positive if ex.Property.POSITIVE in properties else signed

    def filled(height: int, breadth: int) -> fmpq_mat:
        return fmpq_mat(height, breadth, [source() for _ in range(height * breadth)])

    if ex.Property.ORTHOGONAL in properties:
        return _orthogonal(random, rows, cols, properties, simple=style in _INTEGER_STYLES and seed % 4 != 3)
    if ex.Property.DIAGONAL in properties:
        return diagonal_matrix([positive() if ex.Property.SPD in properties else source() for _ in range(rows)])
    if ex.Property.SPD in properties:
        factor = filled(rows, 1 if style in _INTEGER_STYLES else rows)
        return factor * factor.transpose() + diagonal_matrix([positive() for _ in range(rows)])
    if style == "deficient" and min(rows, cols) > 1 and random.random() < 0.75:
        left = filled(rows, _pick(random, (1, min(rows, cols) - 1)))
        return left * (left.transpose() if ex.Property.SYMMETRIC in properties else filled(left.ncols(), cols))
    value = filled(rows, cols)
    if ex.Property.SYMMETRIC in properties:
        return fmpq_mat(rows, rows, [value[min(i, j), max(i, j)] for i in range(rows) for j in range(rows)])
    return value


_remembered = lru_cache(4096)(_draw)


def _orthogonal(random: Random, rows: int, cols: int, properties: frozenset[str], *, simple: bool) -> fmpq_mat:
    """Rotations and reflections alike. If it is not square, the columns or the rows are orthonormal."""
    size = max(rows, cols)
    unit = identity(size)
    signs = diagonal_matrix([fmpq(1 if ex.Property.SPD in properties else _pick(random, (1, -1))) for _ in range(size)])
    if ex.Property.DIAGONAL in properties:
        return signs
    if simple:
        rotation = fmpq_mat(sorted(unit.tolist(), key=lambda _: random.random()))
    else:
        square = fmpq_mat(size, size, [fmpq(int(random.random() * 1024), 256) for _ in range(size * size)])
        skew = square - square.transpose()
        rotation = (unit + skew).solve(unit - skew)
    whole = rotation * signs * rotation.transpose() if ex.Property.SYMMETRIC in properties else rotation * signs
    return fmpq_mat([row[:cols] for row in whole.tolist()[:rows]])
