"""The lines of a derivation as HTML with mathematics in it, and the frame that the widgets share."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from html import escape
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import ipywidgets

from linreg_sym.checking.rendering import as_html_text
from linreg_sym.derivation.render.prose import Style
from linreg_sym.derivation.steps import notes_on
from linreg_sym.notation import Symbols, to_latex
from linreg_sym.practice.changes import highlighted

if TYPE_CHECKING:
    from linreg_sym import algebra
    from linreg_sym.derivation import Derivation, Step
    from linreg_sym.notation import Formula

HTML = Style(as_html_text, lambda *formula, **options: escape(to_latex(*formula, **options)), r"\({}\)")


class Panel(ipywidgets.VBox):
    """A widget that also carries a still picture of itself, for readers without a kernel."""

    def still(self) -> dict[str, Any]:
        raise NotImplementedError

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return {**super()._repr_mimebundle_(**options), **self.still()}


@cache
def _stylesheet() -> str:
    return files(__package__).joinpath("style.css").read_text(encoding="utf-8")


def frame(panel: Panel, *children: ipywidgets.Widget) -> None:
    panel.children = (ipywidgets.HTML(f"<style>{_stylesheet()}</style>").add_class("linreg-style"), *children)
    panel.add_class("linreg")


def button(label: str, action: Callable[[], None], **traits: Any) -> ipywidgets.Button:
    made = ipywidgets.Button(description=label, **traits)
    made.on_click(lambda _: action())
    return made


def div(classes: str, *contents: str) -> str:
    return f'<div class="{" ".join(f"linreg-{name}" for name in classes.split())}">{"".join(contents)}</div>'


def math(latex: str) -> str:
    return rf"\(\displaystyle {escape(latex)}\)"


def names_html(derivation: Derivation) -> str:
    """The variables as they are typed, with their shapes."""
    used = frozenset().union(*(step.formula.expr.variables for step in derivation.steps))
    declared = Symbols().with_names(*(variable for variable in derivation.symbols.variables if variable in used))
    return f'<span class="linreg-quiet">Symbols: {as_html_text(str(declared), "code")}</span>' if used else ""


def reason_html(step: Step) -> str:
    return HTML.write(step.why, step.symbols)


def line_html(step: Step, *, current: bool = False, following: Step | None = None) -> str:
    """The current line shows what is new in it, and its laws. The line before `following` shows what gave way."""
    # MathJax's safe mode, which JupyterLab uses, drops every class that does not begin with mjx-.
    other, style = (step.previous, "mjx-new") if current else (following.formula if following else None, "mjx-old")
    definitions = (div("where", "where&ensp;", math(latex)) for latex in step.where)
    formula = div("formula", math(_marked_line(step, other, style)), *definitions)
    laws = [_law(law) for law in step.laws if current]
    why = div("why", "" if step.opens else reason_html(step), *laws) if laws or not step.opens else ""
    return "".join(
        (
            div("heading", as_html_text(step.heading)) if step.heading else "",
            div("lead", reason_html(step)) if step.opens and step.reason else "",
            div("line" + " follows" * (not step.opens) + " current" * current, formula, why),
            *(div("note", note) for note in notes_on([step], HTML)),
        )
    )


def _law(law: algebra.Law) -> str:
    return div("quiet", as_html_text(f"{law.name}: "), div("law", rf"\({escape(law.latex)}\)"))


def _marked_line(step: Step, other: Formula | None, style: str) -> str:
    before, found, after = step.latex.rpartition(step.formula.latex)
    if other is None or not found:
        return step.latex
    return before + highlighted(step.formula, other, lambda latex: rf"\class{{{style}}}{{{latex}}}") + after
