"""An exercise whose answer the engine works out, so that the notebook need not hold it."""

from __future__ import annotations

from functools import partial
from typing import Any

from linreg_sym.derivation import Derivation
from linreg_sym.jupyter.panels import Desk
from linreg_sym.practice import Question

_SHOW = "Show the solution"


class Exercise(Desk[Question]):
    """A box for one answer, and a button that shows the working."""

    def __init__(self, solution: Derivation, result: str | None) -> None:
        super().__init__(f"exercise {result or ''}", partial(Question, solution, result), {_SHOW: self._toggle})

    def _toggle(self) -> None:
        self.work.shows_solution = not self.work.shows_solution
        self.buttons[_SHOW].description = "Hide the solution" if self.work.shows_solution else _SHOW

    def still(self) -> dict[str, Any]:
        return {"text/markdown": "*In JupyterLab, a box here checks your answer and can show the solution.*"}

    def __repr__(self) -> str:
        return "<Exercise>"
