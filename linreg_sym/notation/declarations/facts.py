"""Equations and bounds among sizes and symbols: `N >= M`, `D X = 0`, `0 < eta < 1`."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import combinations_with_replacement, pairwise

import sympy

from linreg_sym import expr as ex
from linreg_sym.notation.declarations.naming import canonical_name
from linreg_sym.notation.declarations.shapes import fitted, plain_sets, read_size
from linreg_sym.notation.lexing.statements import Side, split_statements
from linreg_sym.notation.limits import MAX_FACTS, check_extent
from linreg_sym.notation.parsing.syntax import over
from linreg_sym.notation.printing.declarations import fact_entry
from linreg_sym.notation.reading import elaborate, parse_syntax, read
from linreg_sym.notation.symbols import Symbols

_R = ex.Relation
_SIZE_SIGN = re.compile(r"(>=|<=|≥|≤|\\geq?|\\leq?|>|<|=)")
_LABELS = re.compile(r"(.+?) (in \{[^{}]*\})")
_RANK = re.compile(r"(?:\\(?:mathrm|operatorname|text)\{rank\}|\\?rank)\s*\(([^()]+)\)\s*=([^=]+)")
_VALUES = (ex.Variable, ex.Defined)
_NO_DECLARATION = "This is not a declaration. Write, say, “X: N x M”, “b: scalar”, “A := X^T X” or “D X = 0”."


def add_facts(symbols: Symbols, entry: str, _: str) -> Symbols:
    if _is_about_sizes(entry, symbols):
        return _add_size_bounds(symbols, entry)
    if match := _LABELS.fullmatch(plain_sets(entry)):
        for name in match[1].split(","):
            symbols = _having(symbols, _variable_named(name, symbols), match[2])
        return symbols
    if (match := _RANK.fullmatch(entry)) and type(matrix := read(match[1], symbols)) is ex.Variable:
        return _having(symbols, matrix, f"rank {read_size(match[2])}")
    statements = split_statements(entry, symbols)
    if not statements or not all(statement.relations for statement in statements):
        raise ex.NotationError(_NO_DECLARATION)
    for statement in statements:
        for relation, (left, right) in zip(statement.relations, pairwise(statement.sides), strict=True):
            symbols = _add_fact(symbols, left, relation, right)
    return symbols


def _variable_named(text: str, symbols: Symbols) -> ex.Variable:
    """That of `t`, and of `t_n` too."""
    node = symbols.names.get(canonical_name(text)) or read(text, symbols)
    while type(node) in (ex.Entry, ex.Row) and ex.free_indices(node):
        node = node.args[0]
    if type(node) is not ex.Variable:
        raise ex.NotationError(f"{text.strip()} is not a symbol with a declared shape.")
    return node


def _having(symbols: Symbols, variable: ex.Variable, word: str) -> Symbols:
    properties = fitted({*variable.properties, word}, variable.shape)
    renewed = ex.Variable(variable.name, variable.shape, properties, variable.distribution)
    if any(type(symbols.names.get(size.name)) in _VALUES for size in ex.sizes_in(renewed)):
        raise ex.NotationError("A rank is a size, so it cannot be a variable too.")
    return symbols.with_names(renewed)


def _add_fact(symbols: Symbols, left: Side, relation: ex.Relation, right: Side) -> Symbols:
    fact = _read_fact(symbols, left, relation, right)
    # As a property it is known to every rule of the algebra.
    if (stated := ex.stated_property(fact)) and stated[1].record.kind != "rigid":
        with suppress(ex.NotationError):
            return _having(symbols, *stated)
    if relation.order and relation.order.is_semidefinite and not fact.left.is_scalar:
        _require_symmetric(fact)
    if len(symbols.facts) >= MAX_FACTS:
        raise ex.LimitExceeded(f"There are more than {MAX_FACTS} facts, which is the limit.")
    return symbols.with_facts(fact)


def _read_fact(symbols: Symbols, left: Side, relation: ex.Relation, right: Side) -> ex.Fact:
    if relation not in (_R.EQUALS, _R.UNEQUAL) and not relation.order:
        raise ex.NotationError(f"A fact is an equation or a bound, and {relation.sign} makes neither.")
    sides = [parse_syntax(side, symbols) for side in (left, right)]
    try:
        first, second = elaborate(over("equation", *sides), symbols, is_literal=True).args
    except ex.ShapeError:
        first, second = (elaborate(side, symbols, is_literal=True) for side in sides)
        if not relation.order or relation.order.is_semidefinite or not (first.is_scalar or second.is_scalar):
            raise
        # A scalar bounds each entry.
        shape = second.shape if first.is_scalar else first.shape
        first, second = (ex.multiply(side, ex.ones(shape)) if side.is_scalar else side for side in (first, second))
    for side in (first, second):
        check_extent(side)
        if random := sorted(part.name for part in ex.free_symbols(side) if getattr(part, "distribution", None)):
            raise ex.NotationError(f"{random[0]} is random, so a fact can hold it only inside a mean or a covariance.")
    return ex.Fact(first, relation, second)


def _require_symmetric(fact: ex.Fact) -> None:
    from linreg_sym import algebra

    for side in (fact.left, fact.right):
        if not side.shape.is_square or not algebra.prove_equal(side, ex.Transpose(side)):
            raise ex.NotationError(f"{fact.relation.sign} stands between symmetric matrices. Declare them symmetric.")


def _add_size_bounds(symbols: Symbols, entry: str) -> Symbols:
    parts = _SIZE_SIGN.split(entry)
    sizes, pairs = [sympy.S.Zero if part.strip() == "0" else read_size(part) for part in parts[::2]], []
    for symbol in sorted(set().union(*(size.free_symbols for size in sizes)), key=str):
        if type(symbols.names.get(symbol.name)) is not ex.Size:
            raise ex.NotationError(f"{symbol.name} is not declared. Write, say, “{symbol.name}: positive”.")
    for first, sign, second in zip(sizes, parts[1::2], sizes[1:], strict=False):
        larger, smaller = (first, second) if sign[0] in ">≥" or "ge" in sign else (second, first)
        pairs += [(first, second), (second, first)] if sign == "=" else [(larger, smaller + int(sign in "<>"))]
    return replace(symbols, at_least=(*symbols.at_least, *(pair for pair in pairs if pair[1] != 0)))


def _is_about_sizes(entry: str, symbols: Symbols) -> bool:
    sides = _SIZE_SIGN.split(entry)[::2]
    if len(sides) < 2 or not all(re.fullmatch(r"[\w\s(){}*+-]+", side, re.ASCII) for side in sides):
        return False
    kinds = {type(symbols.names.get(name)) for name in re.findall(r"[A-Za-z]\w*", " ".join(sides))}
    return kinds == {ex.Size} or (len(kinds) == 1 and kinds.isdisjoint(_VALUES) and all(map(_is_one_word, sides)))


def _is_one_word(side: str) -> bool:
    return side.strip().isdigit() or len(side.strip()) == 1


def require_satisfiable(symbols: Symbols) -> None:
    """Raise if nothing can satisfy the declarations, as far as the algebra shows it."""
    bounds = symbols.constraints.at_least
    if len(bounds) > MAX_FACTS:
        raise ex.LimitExceeded(f"There are more than {MAX_FACTS} bounds on sizes, which is the limit.")
    for pair in combinations_with_replacement(bounds, 2):
        if sympy.Add(*(larger - smaller for larger, smaller in pair)).is_negative:
            needs = " and ".join(dict.fromkeys(f"{larger} >= {smaller}" for larger, smaller in pair))
            raise ex.NotationError(f"Nothing satisfies these declarations, which need {needs}.")
    if symbols.facts:
        from linreg_sym import algebra

        if clash := algebra.contradiction(symbols.constraints):
            entries = " and ".join(f"“{fact_entry(fact, symbols)[:80]}”" for fact in clash)
            raise ex.NotationError(f"No values of the declared symbols satisfy {entries}.")
