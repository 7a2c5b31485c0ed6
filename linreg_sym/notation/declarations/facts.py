"""Equations and bounds among sizes and symbols: `N >= M`, `D X = 0`, `0 < eta < 1`."""

import re
from dataclasses import replace
from itertools import pairwise

from linreg_sym import expr as ex
from linreg_sym.notation.declarations.shapes import read_size
from linreg_sym.notation.lexing.statements import split_statements
from linreg_sym.notation.parsing.syntax import over
from linreg_sym.notation.reading import elaborate, parse_syntax
from linreg_sym.notation.symbols import Symbols

_CONSTRAINT = re.compile(r"(>=|<=|≥|≤|\\geq?|\\leq?|>|<)")
_VALUES = (ex.Variable, ex.Defined)


def add_facts(symbols: Symbols, entry: str, _: str) -> Symbols:
    if _is_about_sizes(entry, symbols):
        return _add_size_bounds(symbols, entry)
    statements = split_statements(entry, symbols)
    if not statements or not all(statement.relations for statement in statements):
        raise ex.NotationError("This is not a declaration. Write, say, “X: N x M”, “b: scalar” or “A := X^T X”.")
    for statement in statements:
        for relation, (left, right) in zip(statement.relations, pairwise(statement.sides), strict=True):
            sides = over("equation", parse_syntax(left, symbols), parse_syntax(right, symbols))
            first, second = elaborate(sides, symbols, is_literal=True).args
            symbols = symbols.with_facts(ex.Fact(first, relation, second))
    return symbols


def _add_size_bounds(symbols: Symbols, entry: str) -> Symbols:
    parts = _CONSTRAINT.split(entry)
    if parts[-1].strip() == "0":
        raise ex.NotationError(f"A positive scalar is declared “{parts[0].strip()}: positive”.")
    sizes, pairs = [read_size(part) for part in parts[::2]], []
    for symbol in sorted(set().union(*(size.free_symbols for size in sizes)), key=str):
        if type(symbols.names.get(symbol.name)) is not ex.Size:
            raise ex.NotationError(
                f"{symbol.name} is not a size. A positive scalar is declared “{symbol.name}: positive”."
            )
    for first, sign, second in zip(sizes, parts[1::2], sizes[1:], strict=False):
        larger, smaller = (first, second) if sign[0] in ">≥" or "ge" in sign else (second, first)
        pairs.append((larger, smaller + int(sign in "<>")))
    return replace(symbols, at_least=(*symbols.at_least, *pairs))


def _is_about_sizes(entry: str, symbols: Symbols) -> bool:
    sides = _CONSTRAINT.split(entry)[::2]
    values = [name for name in re.findall(r"[A-Za-z]\w*", " ".join(sides)) if type(symbols.names.get(name)) in _VALUES]
    return len(sides) > 1 and not values and all(re.fullmatch(r"[\w\s(){}+-]+", side) for side in sides)
