"""Symbols for a text that comes with no declarations."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from linreg_sym import expr as ex
from linreg_sym.arguments.iterates import iterate_of
from linreg_sym.arguments.labels import label_in, parsed
from linreg_sym.arguments.stand_ins import constant_letters
from linreg_sym.arguments.statements import Row
from linreg_sym.notation import Side, Statement, Symbols, Syntax, extend_name, infer_symbols
from linreg_sym.notation.conventions import DATA, UNKNOWNS


def symbols_for(rows: Sequence[Row], known: Symbols, wrt: str = "") -> Symbols:
    """Shapes from convention and use. A label is no symbol unless a formula uses it, and a defined name is none."""
    table = replace(known, is_open=True)
    statements = [statement for row in rows for statement in (row.main, *(c.statement for c in row.clauses))]
    defined = [c.statement.sides[0] for row in rows for c in row.clauses if c.statement.relations == ("=",)]
    for statement in statements:
        defined += [statement.sides[at + (sign == "=:")] for at, sign in enumerate(statement.relations) if ":" in sign]
    names = {label.name for side in defined if (label := label_in(side, table)) and label.name[:1].isupper()}
    sides = (side for statement in statements for side in _formulas(statement, table))
    formulas = [syntax for side in sides if (syntax := _syntax(side, table))]
    inferred = infer_symbols([*formulas, wrt], known)
    names |= {name for name in constant_letters(formulas) if name in inferred.names and inferred.names[name].is_scalar}
    names |= {name for statement in statements for name in _earlier_iterates(statement, inferred)}
    return inferred.without(*names - {*known.names, *DATA, *UNKNOWNS})


def _earlier_iterates(statement: Statement, inferred: Symbols) -> set[str]:
    """The w_t after the label w_{t+1} is no symbol of its own if there is a w."""
    label = label_in(statement.sides[0], replace(inferred, is_open=True)) if statement.relations else None
    iterate = iterate_of(label.core, inferred) if label else None
    if iterate is None or not iterate.clock:
        return set()
    stem = iterate.variable.name
    return {extend_name(stem, step) for step in (iterate.clock, f"{iterate.clock}-1") if step != iterate.step}


def _syntax(side: Side, symbols: Symbols) -> Syntax | None:
    try:
        return parsed(side, symbols) if side.tokens else None
    except ex.NotationError:
        return None


def _formulas(statement: Statement, symbols: Symbols) -> tuple[Side, ...]:
    if any(relation.kind == "description" for relation in statement.relations):
        return ()
    label = label_in(statement.sides[0], symbols) if statement.relations else None
    return statement.sides[1:] if label and label.is_plain else statement.sides
