"""What can stand between two sides, or between two statements."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum
from typing import Literal, NamedTuple, Self

Kind = Literal["equality", "up to constants", "approximation", "inequality", "description", "inference"]


class Order(NamedTuple):
    """`direction` is the sign of left - right: of its eigenvalues if `is_semidefinite`, or else of its entries."""

    direction: int
    is_strict: bool
    is_semidefinite: bool

    @property
    def relation(self) -> Relation:
        return next(relation for relation, order in _ORDERS.items() if order == self)


class Relation(StrEnum):
    """The value is the name in reports and in JSON. `kind` decides how a step with the relation is judged."""

    sign: str
    latex: str
    kind: Kind

    def __new__(cls, name: str, sign: str = "", latex: str = "", kind: Kind = "equality") -> Self:
        relation = str.__new__(cls, name)
        relation._value_, relation.sign, relation.latex, relation.kind = name, sign, latex, kind
        return relation

    EQUALS = "=", "=", "=", "equality"
    DEFINES = ":=", ":=", ":=", "equality"
    NAMES = "=:", "=:", "=:", "equality"
    DEMANDS = "given", "=", r"\overset{!}{=}", "equality"
    PLUS_CONSTANT = "+ const", "=", "=", "up to constants"
    PROPORTIONAL = "propto", "∝", r"\propto", "up to constants"
    APPROXIMATES = "approx", "≈", r"\approx", "approximation"
    UNEQUAL = "!=", "≠", r"\ne", "inequality"
    LESS = "<", "<", "<", "inequality"
    AT_MOST = "<=", "≤", r"\le", "inequality"
    GREATER = ">", ">", ">", "inequality"
    AT_LEAST = ">=", "≥", r"\ge", "inequality"
    BELOW = "prec", "≺", r"\prec", "inequality"
    BELOW_OR_EQUAL = "preceq", "⪯", r"\preceq", "inequality"
    ABOVE = "succ", "≻", r"\succ", "inequality"
    ABOVE_OR_EQUAL = "succeq", "⪰", r"\succeq", "inequality"
    DISTRIBUTED = "~", "~", r"\sim", "description"
    IN = "in", "∈", r"\in", "description"
    TENDS = "to", "→", r"\to", "description"
    IMPLIES = "implies", "⇒", r"\Rightarrow", "inference"
    IFF = "iff", "⟺", r"\iff", "inference"

    @property
    def order(self) -> Order | None:
        """How it ranks its sides, if it does."""
        return _ORDERS.get(self)


def overall(relations: Iterable[Relation], *, is_scalar: bool = True) -> Relation | None:
    """How the ends of a chain compare if each step holds; None if the steps go both ways or do not compose.

    >>> overall([Relation.EQUALS, Relation.AT_MOST, Relation.LESS]).sign
    '<'
    """
    orders = [relation.order for relation in relations if relation.kind != "equality"]
    known = [order for order in orders if order]
    if not orders:
        return Relation.EQUALS
    if len(known) < len(orders) or len({(o.direction, o.is_semidefinite and not is_scalar) for o in known}) > 1:
        return None
    return known[0]._replace(is_strict=any(order.is_strict for order in known)).relation


_ORDERS = {
    Relation.LESS: Order(-1, is_strict=True, is_semidefinite=False),
    Relation.AT_MOST: Order(-1, is_strict=False, is_semidefinite=False),
    Relation.GREATER: Order(1, is_strict=True, is_semidefinite=False),
    Relation.AT_LEAST: Order(1, is_strict=False, is_semidefinite=False),
    Relation.BELOW: Order(-1, is_strict=True, is_semidefinite=True),
    Relation.BELOW_OR_EQUAL: Order(-1, is_strict=False, is_semidefinite=True),
    Relation.ABOVE: Order(1, is_strict=True, is_semidefinite=True),
    Relation.ABOVE_OR_EQUAL: Order(1, is_strict=False, is_semidefinite=True),
}
