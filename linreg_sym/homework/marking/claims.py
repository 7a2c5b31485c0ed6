"""The statements in an answer's formulas, and the abbreviations that the student defines there."""

from __future__ import annotations

from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from linreg_sym import expr as ex
from linreg_sym.checking import claim_in, cut_at_arrows
from linreg_sym.documents import Span
from linreg_sym.homework.limits import MAX_FORMULAS
from linreg_sym.notation import Side, Statement, Symbols, canonical_name, read, split_name, split_statements
from linreg_sym.notation.conventions import unmarked

_EQUALITIES = frozenset(("=", ":=", "=:"))
_LOOSER = frozenset(("propto", "approx"))
_LONGEST_NAME = 40
_BOXES = (r"\boxed", r"\fbox")


class Claim(NamedTuple):
    """Formulas that are said to be equal, perhaps after a label such as `w^* =`."""

    span: Span
    text: str
    formulas: tuple[str, ...]
    label: str = ""
    names: frozenset[str] = frozenset()
    """The names in the formulas, without their subscripts."""
    relations: tuple[str, ...] = ()
    """The one before each formula. It is empty before a formula that opens the claim."""
    connective: str = ""
    is_condition: bool = False
    """As `λ > 0` is."""
    is_boxed: bool = False
    is_definition: bool = False
    subscripted: frozenset[str] = frozenset()
    """The names that have a subscript, with it."""

    @property
    def is_exact(self) -> bool:
        return not self.is_condition and _LOOSER.isdisjoint(self.relations)


def claims_in(spans: list[Span], symbols: Symbols, unknown: str | None = None) -> tuple[list[Claim], Symbols]:
    """The claims, and the symbols with the student's own definitions added.

    Where the `unknown` w is solved for only under one name, such as ŵ, that line is no definition.
    """
    claims = [claim for span in spans for claim in _claims(span, symbols)]
    if sum(len(claim.formulas) for claim in claims) > MAX_FORMULAS:
        raise ex.LimitExceeded(f"The answer holds more than {MAX_FORMULAS} formulas, which is the limit.")
    pending = {place: name for place in range(len(claims)) if (name := _defined_name(claims, place, symbols))}
    solved = {name for claim in claims if unknown and unmarked(name := name_of(claim.label)) == unknown}
    pending = {place: name for place, name in pending.items() if solved != {name}}
    while True:
        before = len(pending)
        for place, name in list(pending.items()):
            with suppress(ex.NotationError):
                if name not in symbols.names:
                    symbols = symbols.declare(f"{name} := {' '.join(claims[place].formulas[-1].split())}")
                    claims[place] = claims[place]._replace(is_definition=True)
                del pending[place]
        if len(pending) == before:
            return claims, symbols


def _claims(span: Span, symbols: Symbols) -> list[Claim]:
    written = [part for part in split_statements(span.text, symbols) if any(side.tokens for side in part.sides)]
    statements = [part for statement in written for part in cut_at_arrows(statement)]
    boxes = [place for box in _BOXES if (place := span.text.find(box)) >= 0]
    # A box around a whole equation is not within either side.
    is_boxed = len(statements) == 1 and bool(boxes)
    return [claim for part in statements if (claim := _claim(span, part, symbols, is_boxed)).formulas]


def _claim(span: Span, statement: Statement, symbols: Symbols, is_boxed: bool) -> Claim:
    relations = ["", *("=" if relation in _EQUALITIES else relation for relation in statement.relations)]
    sides = [(relation, side) for relation, side in zip(relations, statement.sides, strict=True) if side.tokens]
    text = span.text[sides[0][1].span[0] : sides[-1][1].span[1]]
    if not _LOOSER.issuperset(set(relations) - {"", "="}):
        return Claim(span, text, (text,), is_condition=True)
    label = ""
    if len(relations) > 1 and not sides[0][0] and _is_label(sides[0][1].text, symbols):
        label = sides.pop(0)[1].text
    elif len(sides) == 2 and not sides[0][0] and _is_result_name(sides[1][1].text, symbols):
        relation, side = sides.pop()
        label, sides = side.text, [(relation, sides[0][1])]
    return Claim(
        span,
        text,
        tuple(side.text for _, side in sides),
        label,
        frozenset(token.value for _, side in sides for token in side.tokens if token.type == "NAME"),
        tuple(relation for relation, _ in sides),
        statement.connective,
        is_boxed=is_boxed or any(box in text for box in _BOXES),
        subscripted=frozenset(name for _, side in sides for name in _subscripted(side)),
    )


def _subscripted(side: Side) -> list[str]:
    return [f"{a.value}_{b.value}" for a, b in pairwise(side.tokens) if (a.type, b.type) == ("NAME", "SUB")]


def name_of(label: str) -> str:
    """The name that a label is, or nothing if it is more than a name."""
    try:
        return canonical_name(label) if label else ""
    except ex.NotationError:
        return ""


def _is_result_name(text: str, symbols: Symbols) -> bool:
    """Whether the text is a name such as `w^*`, made of a declared one, which may also stand after its formula."""
    name = name_of(text) if len(text) < _LONGEST_NAME else ""
    return name not in symbols.names and split_name(name).base in symbols.names and bool(split_name(name).accents)


def _is_label(text: str, symbols: Symbols) -> bool:
    return claim_in(f"{text} = 0", symbols).label is not None


def _defined_name(claims: list[Claim], place: int, symbols: Symbols) -> str:
    """The new name that a claim gives a value to, if another formula computes with it."""
    name = name_of(claims[place].label) if len(claims) > 1 else ""
    if not name or name in symbols.names:
        return ""
    written = {name, str(split_name(name)._replace(subscript="")), split_name(name).base} - symbols.names.keys()
    others = [claim for other, claim in enumerate(claims) if other != place and (len(claim.names) > 1 or claim.label)]
    if any(written & claim.names for claim in others):
        return name
    # K_y is a new name beside a declared K, but y_i is an entry of y.
    return name if any(name in claim.subscripted for claim in others) and not _has_value(name, symbols) else ""


def _has_value(name: str, symbols: Symbols) -> bool:
    try:
        read(name, symbols)
    except ex.UnknownName:
        return False
    except ex.NotationError:
        pass
    return True
