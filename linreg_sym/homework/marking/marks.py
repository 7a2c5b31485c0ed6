"""Marks, as plain data that passes between processes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from linreg_sym import expr as ex
from linreg_sym.checking import Verdict, printable
from linreg_sym.homework.assignment.questions import Question
from linreg_sym.notation import Symbols, to_latex, to_text

Outcome = Literal["right", "partial", "wrong", "blank", "review"]
RELATIONS = {"propto": "∝", "approx": "≈", "iff": "⇔", "implies": "⇒", "<=": "≤", ">=": "≥"}
SIGNS = {"right": "✓", "slip": "✗", "undecided": "?"}
_DECIMALS = 4


class Reading(NamedTuple):
    """A formula as it was read: without `latex` if its shapes or names could not be."""

    latex: str = ""
    text: str = ""
    status: str = ""
    """Of the step that leads to it, in a chain."""
    remark: str = ""
    relation: str = ""


@dataclass(frozen=True)
class Mark:
    """`points` is None while nothing is decided. `review` says what a person must look at."""

    outcome: Outcome
    points: float | None
    feedback: str
    review: str = ""
    mistakes: tuple[str, ...] = ()
    readings: tuple[Reading, ...] = ()
    written: str = ""
    counterexample: str = ""
    group: str = ""
    """The same for wrong answers that are equivalent."""


BLANK = Mark("blank", 0.0, "No answer was given.")
MISSING = Mark("review", None, "No answer was found.", review="No answer was found.")
"""In place of a blank, where the answer may be in something that was not read."""


@dataclass(frozen=True)
class Result:
    """One student's marks, by question. `notes` are matters for review that concern their files."""

    student: str
    marks: Mapping[str, Mark]
    notes: tuple[str, ...] = ()
    late: bool = False

    @property
    def total(self) -> float:
        """The points earned so far."""
        return round(sum(mark.points or 0.0 for mark in self.marks.values()), _DECIMALS)

    @property
    def causes(self) -> list[str]:
        """What a person must look at, and why."""
        causes: dict[str, list[str]] = {}
        for label, mark in self.marks.items():
            if mark.review:
                causes.setdefault(mark.review, []).append(label)
        if causes.get(MISSING.review) == list(self.marks):
            return list(self.notes)
        return [*self.notes, *(f"{', '.join(labels)}: {cause}" for cause, labels in causes.items())]

    @property
    def review(self) -> str:
        return " | ".join(self.causes)

    def __repr__(self) -> str:
        return f"<Result {self.student!r}: {self.total:g}{', to review' if self.review else ''}>"


def for_review(cause: str, *readings: Reading) -> Mark:
    return Mark("review", None, cause, review=cause, readings=readings)


def earning(question: Question, share: float, feedback: str, *readings: Reading) -> Mark:
    outcome: Outcome = "right" if share >= 1 else "partial" if share > 0 else "wrong"
    return Mark(outcome, round(float(question.points * max(share, 0)), _DECIMALS), feedback, readings=readings)


def reading_of(verdict: Verdict, text: str) -> Reading:
    answer = verdict.answer
    return Reading(text=verdict.reading or text) if answer is None else node_reading(answer.expr, answer.symbols)


def node_reading(node: ex.Node, symbols: Symbols) -> Reading:
    return Reading(to_latex(node, symbols), to_text(node, symbols))


def is_misshapen(error: Exception | None) -> bool:
    """Shapes that do not conform make an answer wrong. Whatever else cannot be read may be our failing."""
    return isinstance(error, ex.ShapeError)


def feedback_text(mark: Mark) -> str:
    """The feedback with the answer as it was read, for tools that show plain text."""
    lines = [
        mark.feedback if mark.review != mark.feedback else "",
        f"Needs review: {mark.review}" if mark.review else "",
    ]
    lines += ["Read as:"] if mark.readings else []
    for number, reading in enumerate(mark.readings, 1):
        relation = RELATIONS.get(reading.relation, reading.relation)
        place = f"{number}. {SIGNS.get(reading.status, ' ')} {relation:1} " if reading.status else ""
        lines.append(f"  {place}{reading.text}    {reading.remark}".rstrip())
    return "\n".join(printable(line) for line in lines if line)


def points_text(points: float | None) -> str:
    return "" if points is None else f"{points:.{_DECIMALS}f}".rstrip("0").rstrip(".")
