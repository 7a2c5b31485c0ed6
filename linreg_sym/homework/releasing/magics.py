"""The cell magics of a released notebook: `%%homework` holds the stored values, and `%%answer` checks against them."""

from __future__ import annotations

from typing import Any

from IPython.core.magic import no_var_expand

from linreg_sym.homework.assignment.questions import Assignment, counted
from linreg_sym.homework.errors import HomeworkError
from linreg_sym.homework.releasing.selfcheck import SelfCheck, self_check
from linreg_sym.homework.releasing.stored import load_stored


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
        return self_check(question, f"{rest}\n{cell}")


def register_magics(ipython: Any) -> None:
    """Add `%%homework` and `%%answer` to an IPython shell."""
    session = _Session()
    for magic in (session.homework, session.answer):
        ipython.register_magic_function(magic, "cell", magic.__name__)
