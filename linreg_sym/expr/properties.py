"""What a declaration can say about a variable, beyond its shape: one record for each property.

A variable holds its properties as their names, and one with an argument as both: `spd`, `rank r`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, Self

from linreg_sym.expr.errors import NotationError
from linreg_sym.expr.shape import Shape


class Need(NamedTuple):
    noun: str
    is_met: Callable[[Shape], bool]


ANY_SHAPE = Need("anything", lambda shape: True)
SQUARE = Need("a square matrix", lambda shape: shape.is_matrix and shape.is_square)


@dataclass(frozen=True)
class Record:
    name: str
    adjective: str
    needs: Need = ANY_SHAPE
    other_words: tuple[str, ...] = ()
    """What declares it, besides its name."""
    argument: str = ""
    """A pattern for what follows the word, as r does `rank`."""
    implies: tuple[str, ...] = ()
    conflicts: tuple[str, ...] = ()
    recasts: Mapping[str, str] = field(default_factory=dict)
    """What other words mean beside this one: a `positive diagonal` matrix is spd, and has entries that are 0."""


class PropertyTable(StrEnum):
    """What can be done with a set of records. The value of a member is the name in its record."""

    record: Record

    def __new__(cls, record: Any) -> Self:
        member = str.__new__(cls, record.name)
        member._value_, member.record = record.name, record
        return member

    @classmethod
    def stated(cls, properties: Iterable[str]) -> dict[Self, str]:
        """The members that a variable has, each with its argument: {RANK: "r", SPD: ""} for `rank r` and `spd`."""
        return {
            member: text[len(member) :].strip()
            for member in cls
            for text in sorted(properties)
            if text == member or (member.record.argument and text.startswith(f"{member} "))
        }

    @classmethod
    def read(cls, text: str) -> tuple[set[str], str]:
        """The properties that a text names, and the rest of it: ({"spd"}, "N x N ") for "N x N positive-definite"."""
        found: set[str] = set()
        words = {word: member for member in cls for word in (member.value, *member.record.other_words)}
        for word in sorted(words, key=len, reverse=True):
            member = words[word]
            argument = rf"\s*({member.record.argument})" if member.record.argument else r"\b()"
            pattern = rf"\b(?i:{word.replace(' ', '[ -]')}){argument}"
            found |= {f"{member} {each}" if each else member for each in re.findall(pattern, text)}
            text = re.sub(pattern, "", text)
        return found, text

    @classmethod
    def closed(cls, properties: Iterable[str], shape: Shape) -> frozenset[str]:
        """The properties with all that they imply. Raises if a variable of this shape cannot be declared so."""
        given = set(properties)
        recasts = {old: new for member in cls.stated(given) for old, new in member.record.recasts.items()}
        given = {cls(recasts[text]) if text in recasts else text for text in given}
        if len(cls.stated(given)) < len(given):
            raise NotationError(f"In “{', '.join(sorted(given))}”, a property is unknown or is given twice.")
        origins = {member: member for member in cls.stated(given)}
        for member in (pending := list(origins)):
            for implied in map(cls, member.record.implies):
                if implied not in origins:
                    origins[implied] = origins[member]
                    pending.append(implied)
                    given.add(implied)
        for member, origin in origins.items():
            if not member.record.needs.is_met(shape):
                raise NotationError(f"Only {member.record.needs.noun} can be {origin}.")
            for other in member.record.conflicts:
                if other in origins:
                    raise NotationError(f"What is {origin} cannot be given a second property, {origins[cls(other)]}.")
        return frozenset(given)

    @classmethod
    def essential(cls, properties: Iterable[str]) -> dict[Self, str]:
        """Those of `stated` that no other implies."""
        stated = cls.stated(properties)
        implied = {name for member in stated for name in member.record.implies}
        return {member: argument for member, argument in stated.items() if member not in implied}

    @classmethod
    def words(cls, properties: Iterable[str]) -> list[str]:
        """How a closed set is declared: ["positive", "diagonal"] for diagonal, spd and symmetric."""
        essential = cls.essential(properties)
        usual = {new: old for member in essential for old, new in member.record.recasts.items()}
        return [f"{usual.get(member, member)} {argument}".strip() for member, argument in essential.items()]

    @classmethod
    def adjectives(cls, properties: Iterable[str]) -> list[str]:
        """How a closed set is described in a sentence."""
        return [f"{member.record.adjective} {value}".strip() for member, value in cls.essential(properties).items()]


class Property(PropertyTable):
    """Each has a row in `SAMPLERS` of `evaluation`, in `SIGNS` of `algebra` and in `CHECKS` of `numeric`."""

    POSITIVE = Record("positive", "positive")
    SYMMETRIC = Record("symmetric", "symmetric", SQUARE)
    SPD = Record(
        "spd", "positive definite", SQUARE, ("positive definite", "symmetric positive definite"), implies=("symmetric",)
    )
    DIAGONAL = Record("diagonal", "diagonal", SQUARE, implies=("symmetric",), recasts={"positive": "spd"})
    ORTHOGONAL = Record("orthogonal", "orthogonal", SQUARE, conflicts=("positive", "symmetric"))
