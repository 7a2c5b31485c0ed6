"""The cell magics of a released notebook: `%%homework` holds the stored values, and `%%answer` checks against them."""

from __future__ import annotations

from dataclasses import dataclass
from html import escape
from typing import Any

from IPython.core.magic import no_var_expand

from linreg_sym.checking import COLOURS, as_html_text, printable
from linreg_sym.homework.assignment.questions import Assignment, counted
from linreg_sym.homework.errors import HomeworkError
from linreg_sym.homework.marking.answers import mark_answer
from linreg_sym.homework.marking.marks import RELATIONS, SIGNS, Mark, Reading, feedback_text
from linreg_sym.homework.releasing.stored import load_stored

_NOT_A_MARK = "This is a self-check at a few sample points, not a mark."
_STATUSES = {"right": "equal", "wrong": "different", "partial": "different"}
_HEADLINES = {
    "right": "matches",
    "wrong": "does not match",
    "partial": "is not right yet",
    "review": "cannot be checked",
}


@dataclass(frozen=True, repr=False)
class SelfCheck:
    """What a cell shows."""

    headline: str
    status: str = "undecided"
    mark: Mark | None = None

    def __repr__(self) -> str:
        return "\n".join([self.headline, feedback_text(self.mark), _NOT_A_MARK] if self.mark else [self.headline])

    def _repr_html_(self) -> str:
        colour = COLOURS[self.status]
        rows = [f'<b style="color: {colour}">{as_html_text(self.headline)}</b>']
        if self.mark is not None:
            rows += [as_html_text(printable(self.mark.feedback))] if self.mark.feedback else []
            rows += [_reading_html(*numbered) for numbered in enumerate(self.mark.readings, 1)]
            rows.append(f'<small style="opacity: 0.7">{_NOT_A_MARK}</small>')
        body = "".join(f'<div style="margin: 0.3em 0">{row}</div>' for row in rows)
        return f'<div style="border-left: 4px solid {colour}; padding-left: 0.8em">{body}</div>'


def _reading_html(number: int, reading: Reading) -> str:
    formula = rf"\({escape(reading.latex)}\)" if reading.latex else as_html_text(printable(reading.text), "code")
    if not reading.status:
        return f"Read as {formula}"
    relation = escape(RELATIONS.get(reading.relation, reading.relation))
    remark = as_html_text(printable(reading.remark))
    return f"{number}.&ensp;{relation} {formula} &emsp; {SIGNS.get(reading.status, '')} {remark}"


class _Session:
    def __init__(self) -> None:
        self.assignment: Assignment | None = None

    def homework(self, line: str, cell: str) -> SelfCheck:
        """Load the stored values of a released homework."""
        try:
            self.assignment = load_stored(cell)
        except HomeworkError as error:
            return SelfCheck(str(error))
        questions = counted(len(self.assignment.questions), "question")
        return SelfCheck(f"{self.assignment.title}: the self-check is ready for {questions}.", "equal")

    # IPython would otherwise evaluate {braces} and $names on the magic's own line, where LaTeX may stand.
    @no_var_expand
    def answer(self, line: str, cell: str) -> SelfCheck:
        """Say whether the formula or the chain in the cell matches: `%%answer q1`."""
        if self.assignment is None:
            return SelfCheck("Run the %%homework cell at the top first. This answer is handed in either way.")
        label, _, rest = line.strip().partition(" ")
        try:
            question = self.assignment[label]
        except HomeworkError as error:
            return SelfCheck(str(error))
        mark = mark_answer(question, f"{rest}\n{cell}")
        if mark.outcome == "blank":
            return SelfCheck(f"{question.id} is not answered yet.")
        # A student is not told of reviews and points: only of what was found.
        shown = Mark(mark.outcome, None, "" if mark.outcome == "right" else mark.feedback, readings=mark.readings)
        status = _STATUSES.get(mark.outcome, "undecided")
        return SelfCheck(f"Self-check: {question.id} {_HEADLINES[mark.outcome]}.", status, shown)


def register_magics(ipython: Any) -> None:
    """Add `%%homework` and `%%answer` to an IPython shell."""
    session = _Session()
    for magic in (session.homework, session.answer):
        ipython.register_magic_function(magic, "cell", magic.__name__)
