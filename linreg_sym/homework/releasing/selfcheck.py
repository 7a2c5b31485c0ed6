"""The cell magics of a released notebook: `%%homework` holds the stored values, and `%%answer` checks against them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from IPython.core.magic import no_var_expand

from linreg_sym.checking.rendering import Card, Heading, Remark
from linreg_sym.homework.assignment.questions import Assignment, counted
from linreg_sym.homework.errors import HomeworkError
from linreg_sym.homework.marking.answers import mark_answer
from linreg_sym.homework.marking.marks import Mark, feedback_rows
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

    @property
    def _card(self) -> Card:
        rows = [] if self.mark is None else [*feedback_rows(self.mark), Remark(_NOT_A_MARK)]
        return Card(Heading(self.status, self.headline), rows)

    def __repr__(self) -> str:
        return self._card.text()

    def _repr_html_(self) -> str:
        return self._card.html()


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
