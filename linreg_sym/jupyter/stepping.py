"""The stepper: a derivation, one line at a time."""

from __future__ import annotations

from itertools import takewhile
from typing import TYPE_CHECKING, Any

import ipywidgets

from linreg_sym import expr as ex
from linreg_sym.algebra.terms import signature
from linreg_sym.checking.rendering import as_html_text
from linreg_sym.jupyter.attempts import INVITATION, AttemptBox
from linreg_sym.jupyter.board import Panel, button, frame, line_html, names_html, reason_html
from linreg_sym.notation import Formula

if TYPE_CHECKING:
    from linreg_sym.checking import Verdict
    from linreg_sym.derivation import Derivation, Step


class Stepper(Panel):
    """Shows the first `shown` lines, and asks for the next."""

    def __init__(self, derivation: Derivation) -> None:
        super().__init__()
        self.derivation = derivation
        self.shown = 0
        self._name = derivation.title or "Derivation"
        self._rows: list[ipywidgets.HTMLMath] = []
        self._title = ipywidgets.HTML()
        self._lines = ipywidgets.VBox()
        self._window = ipywidgets.VBox([self._lines]).add_class("linreg-window")
        self.attempt = AttemptBox(self._judge, self._submitted)
        # No button is ever disabled: that would take the keyboard's focus away from it.
        controls = [
            button("Back", self.back),
            button("Next", self.next, button_style="primary"),
            button("Show all", self.show_all),
            button("Restart", lambda: self.show(1)),
        ]
        bar = ipywidgets.HBox([self._title, *controls]).add_class("linreg-bar")
        frame(self, bar, ipywidgets.HTML(names_html(derivation)).add_class("linreg-names"), self._window, self.attempt)
        self.show(1)

    def back(self) -> None:
        self.show(self.shown - 1)

    def next(self) -> None:
        self.show(self.shown + 1)

    def show_all(self) -> None:
        self.show(len(self.derivation.steps))
        self._window.add_class("linreg-whole")

    def show(self, count: int) -> None:
        """Show the first `count` lines. Only the rows that change are sent to the browser."""
        steps = self.derivation.steps
        count = max(1, min(count, len(steps)))
        if count == self.shown:
            return
        stale = {*range(len(self._rows), count), self.shown - 2, self.shown - 1, count - 2, count - 1}
        self.shown = count
        while len(self._rows) < count:
            self._rows.append(ipywidgets.HTMLMath(layout=self._title.layout, style=self.attempt.prompt.style))
        for place in sorted(place for place in stale if place >= 0):
            following = steps[place + 1] if place == count - 2 and not steps[place + 1].opens else None
            self._rows[place].value = line_html(steps[place], current=place == count - 1, following=following)
        self._lines.children = self._rows[:count]
        self._window.remove_class("linreg-whole")
        progress = f'<span class="linreg-quiet linreg-count">line {count} of {len(steps)}</span>'
        self._title.value = as_html_text(self._name, "b") + progress
        self._ask()

    @property
    def _asked(self) -> Step | None:
        """The next line, if it follows from this one. A line that opens a display cannot be derived."""
        return next((step for step in self.derivation.steps[self.shown : self.shown + 1] if not step.opens), None)

    def _ask(self) -> None:
        self.attempt.clear()
        self.attempt.check_button.layout.visibility = "hidden" if self._asked is None else None
        if self._asked is not None:
            how = '<span class="linreg-quiet">Any valid step counts. Enter on an empty box shows ours.</span>'
            prompt, placeholder = f"<b>Try it.</b> {reason_html(self._asked)} {how}", INVITATION
        elif self.shown < len(self.derivation.steps):
            prompt, placeholder = "<b>Read on.</b> The next line starts something new.", "Press Enter"
        else:
            prompt, placeholder = "<b>Done.</b> That was the last line.", "Nothing is left to derive"
        self.attempt.prompt.value, self.attempt.entry.placeholder = prompt, placeholder

    def _judge(self, text: str) -> Verdict:
        return (self._asked or self.derivation.steps[self.shown - 1]).check(text)

    def _submitted(self, verdict: Verdict | None) -> None:
        text = self.attempt.entry.value
        if verdict is not None and not (verdict and self._asked) and (leap := self._leap(text, verdict)):
            place, verdict = leap
            self.show(place + self._lines_covered(verdict, place))
            self.attempt.say(verdict, sentence="That is not this line but one further down, so we go on from there.")
        elif verdict is None or self._asked is None:
            self.next()
            self.attempt.entry.value = text
        elif not verdict or verdict.answer is None:
            self.attempt.say(verdict)
        elif verdict.answer.latex in self._lines_so_far():
            self.attempt.say(verdict, "No step yet.", "That is true, but it is on the board already.")
        else:
            self.show(self.shown + self._lines_covered(verdict, self.shown))
            self.attempt.say(verdict)

    def _lines_so_far(self) -> list[str]:
        steps = self.derivation.steps[: self.shown]
        first = max(place for place, step in enumerate(steps) if step.opens)
        return [step.formula.latex for step in steps[first:]]

    def _leap(self, text: str, verdict: Verdict) -> tuple[int, Verdict] | None:
        """Where a later display makes the text right, if it is no attempt at this line: a gradient for a loss, say."""
        steps = self.derivation.steps
        asked = None if self._asked is None else _kind(self._asked.formula)
        seconds = [k for k in range(self.shown + 1, len(steps)) if steps[k - 1].opens and not steps[k].opens]
        others = [place for place in seconds if _kind(steps[place].formula) != asked]
        # A formula with the wrong shape may equal a distant one by chance, so only an equation leaps far.
        for place in others[:1] + [place for place in others[1:] if _kind(steps[place].formula) is ex.Equation]:
            is_attempt = verdict.answer is not None and _kind(verdict.answer) == asked
            if not is_attempt and (later := steps[place].check(text)):
                return place, later
        return None

    def _lines_covered(self, verdict: Verdict, start: int) -> int:
        """A student who leaps to a later line of a display goes on from there."""
        answer = verdict.answer
        assert answer is not None
        ahead = [step.formula for step in takewhile(lambda step: not step.opens, self.derivation.steps[start:])]
        written = signature(answer.expr)
        alike = [count for count, line in enumerate(ahead, 1) if signature(line.expr) == written]
        same = [count for count in alike if ahead[count - 1].latex == answer.latex]
        return (same or alike or [1])[0]

    def still(self) -> dict[str, Any]:
        return {"text/markdown": self.derivation._repr_markdown_()}

    def __repr__(self) -> str:
        return f"<Stepper: {self._name}>"


def _kind(formula: Formula) -> object:
    return ex.Equation if type(formula.expr) is ex.Equation else formula.shape
