"""Marks for other graders' tests: nbgrader and otter."""

from __future__ import annotations

from typing import Any

from linreg_sym import expr as ex
from linreg_sym.homework.assignment.loading import lone_question
from linreg_sym.homework.assignment.questions import Question
from linreg_sym.homework.marking.answers import mark_answer
from linreg_sym.homework.marking.marks import Mark, feedback_text, for_review
from linreg_sym.notation import Symbols, parse


def assert_answer(answer: Any, reference: Any, symbols: str | Symbols | None = None, **keys: Any) -> None:
    """Raise `AssertionError`, with the feedback, unless the answer earns full marks.

    `reference` and `keys` are as in an assignment's [[question]] table; or `reference` is a loaded `Question`.
    """
    mark = _mark(answer, reference, symbols, keys)
    if mark.outcome != "right":
        raise AssertionError(feedback_text(mark))


def score_answer(answer: Any, reference: Any, symbols: str | Symbols | None = None, **keys: Any) -> float:
    """The points earned so far, as a plain float. The feedback is printed, so that no zero goes unexplained."""
    mark = _mark(answer, reference, symbols, keys)
    print(feedback_text(mark))
    return float(mark.points or 0)


def _mark(answer: Any, reference: Any, symbols: str | Symbols | None, keys: dict[str, Any]) -> Mark:
    question = reference
    if not isinstance(question, Question):
        written = reference if isinstance(reference, str | dict) else parse(reference, symbols)
        question = lone_question({"reference": written, "symbols": str(symbols or ""), **keys})
    try:
        text = "" if answer is None or answer is ... else answer
        return mark_answer(question, text if isinstance(text, str) else f"$${parse(text, question.symbols).latex}$$")
    except ex.NotationError as error:
        return for_review(str(error))
