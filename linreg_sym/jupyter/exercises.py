"""An exercise whose answer the engine works out, so that the notebook need not hold it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import ipywidgets

from linreg_sym import expr as ex
from linreg_sym.checking import Verdict, check
from linreg_sym.jupyter.attempts import AttemptBox
from linreg_sym.jupyter.board import Panel, button, frame, line_html, names_html

if TYPE_CHECKING:
    from linreg_sym.derivation import Derivation

_UNFINISHED = (ex.Defined, ex.ByVariable, ex.Expectation, ex.Covariance)


class Exercise(Panel):
    """A box for one answer, and a button that shows the working."""

    def __init__(self, solution: Derivation, result: str | None) -> None:
        super().__init__()
        if result is not None and result not in solution.results:
            raise ex.LinregError(f"There is no result {result!r}; the results are {', '.join(solution.results)}.")
        self._solution = solution
        self._wanted = solution.result if result is None else solution.results[result]
        self._unfinished = [kind for kind in _UNFINISHED if not ex.contains(self._wanted.expr, kind)]
        self._working = ipywidgets.HTMLMath()
        self.solution_button = button("Show the solution", self._toggle)
        self.attempt = AttemptBox(self._judge, self._submitted, self.solution_button)
        self.attempt.prompt.value = f"<b>Your answer.</b> {names_html(solution)}"
        frame(self, self.attempt, self._working)

    def _judge(self, text: str) -> Verdict:
        return check(text, self._wanted, self._wanted.symbols)

    def _submitted(self, verdict: Verdict | None) -> None:
        if verdict and verdict.answer is not None and ex.contains(verdict.answer.expr, *self._unfinished):
            sentence = "That is true, but it still holds an operator to carry out or a name to write out."
            self.attempt.say(verdict, "Not finished.", sentence)
        elif verdict is not None:
            self.attempt.say(verdict)

    def _toggle(self) -> None:
        is_open = bool(self._working.value)
        self._working.value = "" if is_open else "".join(map(line_html, self._solution.steps))
        self.solution_button.description = f"{'Show' if is_open else 'Hide'} the solution"

    def still(self) -> dict[str, Any]:
        return {"text/markdown": "*In JupyterLab, a box here checks your answer and can show the solution.*"}

    def __repr__(self) -> str:
        return "<Exercise>"
