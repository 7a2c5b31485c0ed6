"""The stepper: a `Practice` in a notebook."""

from __future__ import annotations

from typing import Any

from linreg_sym.derivation import Derivation
from linreg_sym.jupyter.panels import Desk
from linreg_sym.practice import Practice


class Stepper(Desk[Practice]):
    def __init__(self, derivation: Derivation) -> None:
        self.derivation = derivation
        self._name = derivation.title or "Derivation"
        # No button is ever disabled: that would take the keyboard's focus away from it.
        actions = {
            "Hint": lambda: self.work.hint(),
            "Next": lambda: self.work.reveal(),
            "Back": lambda: self.work.back(),
            "Show all": self._reveal_all,
            "Restart": lambda: self.work.restart(),
        }
        super().__init__(self._name, derivation.practice, actions)

    def enter(self) -> None:
        if self.work.draft.strip():
            super().enter()
        else:
            self.work.reveal()

    def _reveal_all(self) -> None:
        while self.work.reveal():
            pass

    def still(self) -> dict[str, Any]:
        return {"text/markdown": self.derivation._repr_markdown_()}

    def __repr__(self) -> str:
        return f"<Stepper: {self._name}>"
