"""The box into which a student types a formula."""

from collections.abc import Callable
from typing import Any

import ipywidgets

from linreg_sym.checking import Verdict
from linreg_sym.checking.rendering import Heading, Remark, details_of, echoes_of
from linreg_sym.jupyter.board import button, div

INVITATION = "LaTeX or plain text, then Enter"
_HEADLINES = {"equal": "✓ Right.", "different": "✗ Not right.", "invalid": "✗ Invalid.", "undecided": "? Undecided."}


class AttemptBox(ipywidgets.VBox):
    """Previews the text as `judge` reads it, and hands the verdict to `submit` on Enter; None if the box is empty.

    Only the printed form of the parsed tree is typeset, so nothing that is typed reaches the browser as markup.
    """

    def __init__(
        self, judge: Callable[[str], Verdict], submit: Callable[[Verdict | None], None], *extra: ipywidgets.Widget
    ) -> None:
        self._judge, self._submit = judge, submit
        self.prompt = ipywidgets.HTMLMath()
        # In a Textarea, Enter arrives as part of the text. A Text widget's event can overtake the last keystrokes.
        self.entry = ipywidgets.Textarea(rows=1, placeholder=INVITATION)
        self.entry.observe(self._typed, "value")
        self.check_button = button("Check", self._check)
        self.feedback = ipywidgets.HTMLMath().add_class("linreg-feedback")
        self.row = ipywidgets.HBox([self.entry, self.check_button, *extra])
        super().__init__([self.prompt, self.row, self.feedback])
        self.add_class("linreg-attempt")

    def _typed(self, change: dict[str, Any]) -> None:
        old, new = change["old"], change["new"]
        if "\n" in old and new == old.replace("\n", ""):
            return  # Our own removal of the Enter, after which the verdict takes the preview's place.
        if "\n" not in new:
            self.feedback.value = _preview(self._judge(new)) if new.strip() else ""
        elif new.replace("\n", "") == old or new.find("\n") == len(new) - 1:
            self.entry.value = new.replace("\n", "")
            self._enter()
        else:
            self.entry.value = new.replace("\n", " ")

    def _enter(self) -> None:
        text = self.entry.value
        self._submit(self._judge(text) if text.strip() else None)

    def _check(self) -> None:
        if self.entry.value.strip():
            self._enter()

    def clear(self) -> None:
        self.entry.value = self.feedback.value = ""

    def say(self, verdict: Verdict, headline: str = "", sentence: str = "") -> None:
        self.feedback.value = _feedback(verdict, headline, sentence)


def _preview(verdict: Verdict) -> str:
    if verdict.answer is None and not verdict.readings:
        return div("quiet", Remark(verdict.finding).html())
    return "".join(div("preview", echo.html()) for echo in echoes_of(verdict))


def _feedback(verdict: Verdict, headline: str, sentence: str) -> str:
    status = "undecided" if headline else verdict.status
    heading = Heading(status, headline or _HEADLINES[status], sentence or verdict.message)
    return "".join(div("row", row.html()) for row in (heading, *details_of(verdict, is_folded=True)))
