"""Whether two things belong to one assignment, which may have been mended in between."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping
from typing import NamedTuple

_ANSWER_KEYS = ("reference", "results", "show")


class Outline(NamedTuple):
    """The title as it was stated, and each question's prompt and reference. None is what cannot be known."""

    title: str | None
    questions: Mapping[str, tuple[str | None, str | None]]


def outline_of(source: str) -> Outline:
    """Of an assignment's TOML text."""
    document = tomllib.loads(source)
    questions = {
        str(table["id"]).casefold(): (table.get("prompt") or None, repr([table.get(key) for key in _ANSWER_KEYS]))
        for table in document.get("question", ())
    }
    return Outline(document.get("title") or None, questions)


def is_same_assignment(one: Outline, other: Outline) -> bool:
    """Under one title, some question must be recognisable. A title may be mended too, if its numbers stay and
    every question does: `Homwork 3` may become `Homework 3`, but not `Homework 4`."""
    shared = [
        _agreements(one.questions[label], other.questions[label]) for label in one.questions.keys() & other.questions
    ]
    if one.title and other.title and _squeezed(one.title) != _squeezed(other.title):
        is_whole = len(shared) == len(one.questions) == len(other.questions)
        has_same_numbers = re.findall(r"\d+", one.title) == re.findall(r"\d+", other.title)
        return has_same_numbers and is_whole and all(known and all(known) for known in shared)
    if len(shared) == 1 == len(one.questions) and len(shared[0]) < 2:
        # All that is known of a lone question is one text, which may be the one that was mended.
        return True
    return any(not known or any(known) for known in shared)


def _agreements(one: tuple[str | None, ...], other: tuple[str | None, ...]) -> list[bool]:
    return [_squeezed(a) == _squeezed(b) for a, b in zip(one, other, strict=True) if a is not None and b is not None]


def _squeezed(text: str) -> str:
    return "".join(text.split()).casefold()
