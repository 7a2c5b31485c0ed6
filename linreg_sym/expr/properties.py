"""What a declaration can say about a variable, beyond its shape: one record for each property.

A variable holds its properties as their names, and one with an argument as both: `spd`, `rank r`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from functools import cache
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, Self

from linreg_sym.expr.errors import NotationError
from linreg_sym.expr.shape import Shape


class Need(NamedTuple):
    noun: str
    is_met: Callable[[Shape], bool]


ANY_SHAPE = Need("anything", lambda shape: True)
SQUARE = Need("a square matrix", lambda shape: shape.is_matrix and shape.is_square)
MATRIX = Need("a matrix", lambda shape: shape.is_matrix)
WITH_ROWS = Need("a matrix or a column", lambda shape: shape.is_matrix or shape.is_column)
WITH_COLUMNS = Need("a matrix or a row", lambda shape: shape.is_matrix or shape.is_row)
_MOVING = "function of"
_HARMLESS = ("full rank", _MOVING)
Kind = Literal["subspace", "cone", "rigid"]
"""What keeps a property: sums and all multiples, positive multiples, or neither."""


@dataclass(frozen=True)
class Record:
    name: str
    adjective: str
    kind: Kind
    needs: Need = ANY_SHAPE
    other_words: tuple[str, ...] = ()
    """What declares it, besides its name."""
    argument: str = ""
    """A pattern for what follows the word, as r does `rank`."""
    implies: tuple[str, ...] = ()
    conflicts: tuple[str, ...] = ()
    only_with: tuple[str, ...] | None = None
    """If given, it conflicts with all but these, what it implies, and what implies it."""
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
    def stated(cls, properties: Iterable[str]) -> Mapping[Self, str]:
        """The members that a variable has, each with its argument: {RANK: "r", SPD: ""} for `rank r` and `spd`."""
        return cls._stated(frozenset(properties))

    @classmethod
    @cache
    def _stated(cls, properties: frozenset[str]) -> Any:
        return MappingProxyType(
            {
                member: text[len(member) :].strip()
                for member in cls
                for text in sorted(properties)
                if text == member or (member.record.argument and text.startswith(f"{member} "))
            }
        )

    @classmethod
    def read(cls, text: str) -> tuple[set[str], str]:
        """The properties that a text names, and the rest of it: ({"spd"}, "N x N ") for "N x N positive-definite"."""
        found: set[str] = set()
        for member, pattern in cls._patterns():
            if arguments := pattern.findall(text):
                found |= {f"{member} {each}" if each else member for each in arguments}
                text = pattern.sub("", text)
        return found, text

    @classmethod
    @cache
    def _patterns(cls) -> list[tuple[Self, re.Pattern[str]]]:
        words = {word: member for member in cls for word in (member.value, *member.record.other_words)}
        patterns = []
        for word in sorted(words, key=lambda word: (bool(words[word].record.argument), -len(word))):
            member = words[word]
            argument = rf"\s*({member.record.argument})" if member.record.argument else r"\b()"
            patterns.append((member, re.compile(rf"\b(?i:{word.replace(' ', '[ -]')}){argument}")))
        return patterns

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
            for other in origins:
                if member._conflicts_with(other):
                    raise NotationError(f"What is {origin} cannot be given a second property, {origins[other]}.")
        return frozenset(given)

    def _conflicts_with(self, other: Self) -> bool:
        if self.record.only_with is None or other is self or other in self._implied() or self in other._implied():
            return other in self.record.conflicts
        return other not in self.record.only_with

    def _implied(self) -> set[Self]:
        return {far for near in map(type(self), self.record.implies) for far in (near, *near._implied())}

    @classmethod
    def kind_of(cls, properties: Iterable[str]) -> Kind:
        """That of the most delicate of the properties."""
        kinds = {member.record.kind for member in cls.stated(properties)} if properties else ()
        return "rigid" if "rigid" in kinds else "cone" if "cone" in kinds else "subspace"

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

    POSITIVE = Record("positive", "positive", "cone")
    NONNEGATIVE = Record(
        "nonnegative",
        "nonnegative",
        "cone",
        other_words=("non negative",),
        only_with=("symmetric", "diagonal", _MOVING),
    )
    SYMMETRIC = Record("symmetric", "symmetric", "subspace", SQUARE, recasts={"idempotent": "projection"})
    SKEW = Record(
        "skew-symmetric",
        "skew-symmetric",
        "subspace",
        SQUARE,
        ("skew symmetric", "antisymmetric"),
        only_with=(_MOVING,),
    )
    SPD = Record(
        "spd",
        "positive definite",
        "cone",
        SQUARE,
        ("positive definite", "symmetric positive definite"),
        implies=("symmetric",),
    )
    PSD = Record(
        "psd",
        "positive semidefinite",
        "cone",
        SQUARE,
        ("positive semidefinite", "positive semi definite"),
        implies=("symmetric",),
        conflicts=("spd",),
    )
    DIAGONAL = Record("diagonal", "diagonal", "subspace", SQUARE, implies=("symmetric",), recasts={"positive": "spd"})
    UPPER = Record("upper triangular", "upper triangular", "subspace", SQUARE, only_with=_HARMLESS)
    LOWER = Record("lower triangular", "lower triangular", "subspace", SQUARE, only_with=_HARMLESS)
    ORTHOGONAL = Record("orthogonal", "orthogonal", "rigid", SQUARE, conflicts=("positive", "symmetric", "rank"))
    ORTHONORMAL_COLUMNS = Record(
        "orthonormal columns", "with orthonormal columns", "rigid", WITH_ROWS, only_with=_HARMLESS
    )
    ORTHONORMAL_ROWS = Record("orthonormal rows", "with orthonormal rows", "rigid", WITH_COLUMNS, only_with=_HARMLESS)
    IDEMPOTENT = Record("idempotent", "idempotent", "rigid", SQUARE, only_with=("rank", "symmetric", "psd", _MOVING))
    PROJECTION = Record(
        "projection",
        "an orthogonal projection",
        "rigid",
        SQUARE,
        ("orthogonal projection", "projector"),
        implies=("psd", "idempotent"),
        only_with=("rank", _MOVING),
    )
    FULL_RANK = Record("full rank", "of full rank", "cone", MATRIX, ("of full rank", "invertible", "nonsingular"))
    RANK = Record(
        "rank",
        "of rank",
        "cone",
        MATRIX,
        ("of rank",),
        argument=r"\(?\b\w+(?:\s*[-+]\s*\w+)*\)?",
        conflicts=("spd", "diagonal", "full rank"),
    )
    LABELS = Record("in", "with entries in", "rigid", argument=r"\{[^}]*\}", only_with=("symmetric",))
    FUNCTION_OF = Record(
        _MOVING, "a function of", "subspace", other_words=("a function of",), argument=r"\b\w+(?:, \w+)*"
    )


def labels_in(argument: str) -> list[Fraction]:
    """The numbers of `{-1, 1}`."""
    return [Fraction(label) for label in argument.strip("{}").replace(" ", "").split(",")]
