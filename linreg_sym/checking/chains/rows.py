"""A text as rows of statements, before any of its formulas is read."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from linreg_sym import expr as ex
from linreg_sym.checking.chains.names import is_name_like, name_of, syntax_of
from linreg_sym.notation import Side, Statement, Symbols, infer_symbols, split_statements

MAX_RELATIONS = 300
_PROSE = re.compile(r"(?:[^\W\d_]{2,}[ ,]+){2}[^\W\d_]{2,}|[^\W\d_]{2,} [^\W\d_]{3,}|Step \d+|Proof|Solution|Answer")
_MATHS = re.compile(r"[\\^+*/(]")
_ROW_END = re.compile(r"\\\\|\n")
_CONDITION = re.compile(r"(?i)\b(?:where|with|if|for|forall|since|because|and|or|when|given|subject|s\.t)\b")
_FENCE = re.compile(r"```[a-z]*")


@dataclass
class Row:
    """A statement, and those that stand beside it after a comma or a word such as "where"."""

    main: Statement
    asides: list[Statement] = field(default_factory=list)


def rows_of(text: str, symbols: Symbols | None) -> list[Row]:
    table = symbols or Symbols(is_open=True)
    rows: list[Row] = []
    unfenced = _FENCE.sub(lambda fence: " " * len(fence[0]), text)
    cleaned = filter(None, (_cleaned(found, table) for found in split_statements(unfenced, table)))
    for statement in (part for found in cleaned for part in cut_at_arrows(found)):
        if rows and _is_aside(statement, rows[-1]):
            rows[-1].asides.append(statement)
        elif rows and not statement.relations:
            main = rows[-1].main
            rows[-1].main = replace(main, sides=main.sides + statement.sides, relations=(*main.relations, "="))
        else:
            rows.append(Row(replace(statement, connective=statement.connective.replace("aside", ""))))
    if sum(len(statement.relations) for row in rows for statement in (row.main, *row.asides)) > MAX_RELATIONS:
        raise ex.LimitExceeded(f"The chain has more than {MAX_RELATIONS} relations, which is the limit.")
    return rows


def between(left: Side, right: Side) -> str:
    return left.source[left.span[1] : right.span[0]]


def _is_aside(statement: Statement, row: Row) -> bool:
    """A statement on a row of its own goes on with the argument, unless a word such as "where" leads it."""
    if statement.connective != "aside" or len(statement.relations) > 1:
        return False
    lead = between([row.main, *row.asides][-1].sides[-1], statement.sides[0])
    return not (statement.relations and _ROW_END.search(lead)) or _CONDITION.search(lead) is not None


def cut_at_arrows(statement: Statement) -> Iterator[Statement]:
    """An arrow between two equations is an implication."""
    connective, relations, start = statement.connective, statement.relations, 0
    for place in range(1, len(relations) - 1):
        if relations[place - 1 : place + 2] == ("=", "to", "="):
            yield Statement(connective, statement.sides[start : place + 1], relations[start:place])
            connective, start = "implies", place + 1
    yield Statement(connective, statement.sides[start:], relations[start:])


def _cleaned(statement: Statement, symbols: Symbols) -> Statement | None:
    """Without the gap that a sign repeated at a line break leaves, or a closing ∈ ℝⁿ; None for a line of prose."""
    sides, relations = list(statement.sides), list(statement.relations)
    for place in reversed(range(len(relations))):
        if not sides[place].tokens:
            del sides[place], relations[place]
    if relations[1:] and relations[-1] == "in":
        del sides[-1], relations[-1]
    if not relations and (not sides[0].tokens or _is_prose(sides[0].text, symbols)):
        return None
    return replace(statement, sides=tuple(sides), relations=tuple(relations))


def _is_prose(text: str, symbols: Symbols) -> bool:
    words = [word for word in text.split() if word not in symbols.spellings]
    return _MATHS.search(text) is None and _PROSE.search(" ".join(words)) is not None


def symbols_for(rows: list[Row], wrt: str) -> Symbols:
    """Shapes from convention and use. A name in front of a chain is no symbol unless a formula uses it."""
    table = Symbols(is_open=True)
    statements = [statement for row in rows for statement in (row.main, *row.asides)]
    defined = [aside.sides[0] for row in rows for aside in row.asides if aside.relations == ("=",)]
    for statement in statements:
        defined += [statement.sides[at + (sign == "=:")] for at, sign in enumerate(statement.relations) if ":" in sign]
    names = (name_of(syntax) for side in defined if (syntax := syntax_of(side, table)) is not None)
    formulas = [side for statement in statements for side in _formulas(statement, table)]
    return infer_symbols([*formulas, wrt]).without(*(name for name in names if name and name[0].isupper()))


def _formulas(statement: Statement, symbols: Symbols) -> tuple[Side, ...]:
    syntax = syntax_of(statement.sides[0], symbols) if statement.relations else None
    return statement.sides[syntax is not None and is_name_like(syntax) :]
