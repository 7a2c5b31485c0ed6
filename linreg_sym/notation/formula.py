"""A formula together with the meaning of its symbols: what users hold."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from numbers import Rational, Real
from typing import Any

import sympy

from linreg_sym import expr as ex
from linreg_sym.notation.declarations import canonical_name, declare
from linreg_sym.notation.inference import infer_symbols
from linreg_sym.notation.limits import MAX_DIGITS
from linreg_sym.notation.printing.latex import to_latex
from linreg_sym.notation.printing.plain import to_text, to_unicode
from linreg_sym.notation.reading import check_extent, read
from linreg_sym.notation.symbols import Symbols


@dataclass(frozen=True, eq=False)
class Formula:
    """A formula with checked shapes.

    >>> formula = parse("inv(X'X + lambda I) X'y", symbols="X: N x M; y: N; lambda: positive")
    >>> print(formula)
    (X^T X + lambda I)^-1 X^T y
    >>> formula.shape
    Shape(rows=M, cols=1)
    """

    expr: ex.Node
    symbols: Symbols

    @property
    def shape(self) -> ex.Shape:
        return self.expr.shape

    @property
    def latex(self) -> str:
        return to_latex(self.expr, self.symbols)

    @property
    def unicode(self) -> str:
        return to_unicode(self.expr, self.symbols)

    def to_sympy(self) -> sympy.Basic:
        """The same formula in stock SymPy, with definitions written out."""
        return ex.to_sympy(self.expr)

    def __eq__(self, other: object) -> bool:
        """Whether two formulas are written alike. `check` tells whether they have the same value."""
        return isinstance(other, Formula) and self.expr == other.expr

    def __hash__(self) -> int:
        return hash(self.expr)

    def __str__(self) -> str:
        return to_text(self.expr, self.symbols)

    def __repr__(self) -> str:
        return f"Formula({str(self)!r})"

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex}$"


def parse(source: Any, symbols: str | Symbols | None = None) -> Formula:
    """Read text, a number or a stock SymPy expression. Without `symbols`, shapes are inferred: see `.symbols`."""
    table = None if symbols is None else declare(symbols)
    if isinstance(source, Real) and not isinstance(source, bool | sympy.Basic):
        source = _number(source)
    if isinstance(source, str):
        table = table or infer_symbols([source])
        return Formula(read(source, table), table)
    if isinstance(source, Formula):
        return source if table is None or table is source.symbols else _under(source.expr, source.symbols, table)
    if isinstance(source, ex.Node):
        return _under(source, Symbols(), table or Symbols())
    if isinstance(source, sympy.Basic | sympy.MatrixBase):
        known = table or Symbols()
        node = ex.from_sympy(source, lambda name: _declared(name, known))
        check_extent(node)
        return _under(node, Symbols(), known)
    hint = " Pass its .result, or one of its .results." * hasattr(source, "results")
    raise ex.NotationError(f"A formula is text, a Formula or a SymPy expression, not {type(source).__name__}.{hint}")


def _number(value: Real) -> ex.Node:
    if not isinstance(value, Rational) and not math.isfinite(value):
        raise ex.NotationError(f"{value} is not a number that a formula can hold.")
    # A float means the decimal that was typed: 0.1 is 1/10.
    exact = (
        Fraction(int(value.numerator), int(value.denominator)) if isinstance(value, Rational) else Fraction(str(value))
    )
    if max(abs(exact.numerator), exact.denominator) >= 10**MAX_DIGITS:
        raise ex.LimitExceeded(f"A number has more than {MAX_DIGITS} digits, which is the limit.")
    return ex.Number(exact)


def _declared(name: str, symbols: Symbols) -> ex.Node | str:
    name = canonical_name(name)
    return symbols.names.get(symbols.spellings.get(name, name), "lambda" if name in ("lam", "lamda") else name)


def _under(node: ex.Node, own: Symbols, table: Symbols) -> Formula:
    """A ready tree under other declarations, which decide what its names mean wherever they have them."""
    changed = [variable for variable in node.variables if table.names.get(variable.name, variable) != variable]
    if changed:
        missing = [variable for variable in node.variables if variable.name not in table.names]
        both = table.with_names(*sorted(missing, key=repr))
        return Formula(read(to_latex(ex.unfold(node), own if not own.rows else None), both), both)
    named = [
        part for part in ex.walk(node) if isinstance(part, ex.Variable | ex.Defined) and part.name not in table.names
    ]
    return Formula(node, table.with_names(*named) if named else table)
