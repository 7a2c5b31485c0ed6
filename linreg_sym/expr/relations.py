"""What can stand between two sides, or between two statements."""

from __future__ import annotations

from enum import StrEnum
from typing import Literal, Self

Kind = Literal["equality", "up to constants", "approximation", "inequality", "description", "inference"]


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
    DISTRIBUTED = "~", "~", r"\sim", "description"
    IN = "in", "∈", r"\in", "description"
    TENDS = "to", "→", r"\to", "description"
    IMPLIES = "implies", "⇒", r"\Rightarrow", "inference"
    IFF = "iff", "⟺", r"\iff", "inference"
