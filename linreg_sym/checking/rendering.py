"""Verdicts as terminal text and as HTML for Jupyter."""

from __future__ import annotations

from html import escape
from textwrap import indent
from typing import TYPE_CHECKING
from unicodedata import combining, east_asian_width

if TYPE_CHECKING:
    from linreg_sym.checking.verdict import Verdict

COLOURS = {"equal": "#2e8540", "different": "#d9534f", "invalid": "#d9534f", "undecided": "#b8860b"}
_CONTEXT = 50


def printable(text: str) -> str:
    """The text at the same length, without the control characters that a terminal would obey."""
    return "".join(char if char.isprintable() else " " if char.isspace() else "\ufffd" for char in text)


def _columns(text: str) -> int:
    return sum(0 if combining(char) else 1 + (east_asian_width(char) in "WF") for char in text)


def _around(source: str, span: tuple[int, int] | None) -> tuple[str, str, str]:
    """The text before, at and after a fault, cut to what fits on a line."""
    start, end = span or (0, 0)
    end = min(end, start + _CONTEXT)
    before = "…" * (start > _CONTEXT) + source[max(0, start - _CONTEXT) : start]
    reach = end + _CONTEXT * (1 if span else 2)
    after = source[end:reach] + "…" * (len(source) > reach)
    return printable(before), printable(source[start:end]), printable(after)


def verdict_text(verdict: Verdict) -> str:
    lines = [f"{verdict.status}: {printable(verdict.message)}"]
    if verdict.source.strip() and (verdict.place or not verdict.reading):
        before, fault, after = _around(verdict.source, verdict.place)
        lines.append(f"  {before}{fault}{after}")
        if verdict.place:
            lines.append("  " + " " * _columns(before) + "^" * max(1, _columns(fault)))
    lines += [f"  One reading: {formula}" for formula in verdict.readings]
    if verdict.reading and not verdict.readings:
        lines.append(f"  Read as: {printable(verdict.reading)}")
    if verdict.inferred is not None and str(verdict.inferred):
        lines.append(f"  Symbols, as inferred: {verdict.inferred}")
    if verdict.counterexample is not None:
        lines += ["  Counterexample:", indent(str(verdict.counterexample), "    ")]
    return "\n".join(lines)


def as_html_text(text: str, tag: str = "span", style: str = "") -> str:
    """Text that stays text. The classes keep MathJax 2 and 3 from typesetting whatever in it looks like LaTeX."""
    styled = f' style="{style}"' if style else ""
    # A delimiter that is split over elements is not one, even where a sanitiser drops the classes.
    inert = escape(text).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
    return f'<{tag} class="tex2jax_ignore mathjax_ignore"{styled}>{inert}</{tag}>'


def verdict_html(verdict: Verdict) -> str:
    colour = COLOURS[verdict.status]
    rows = [f'<b style="color: {colour}">{verdict.status}</b>: {as_html_text(printable(verdict.message))}']
    if verdict.source.strip() and (verdict.place or not verdict.reading):
        before, fault, after = _around(verdict.source, verdict.place)
        marked = as_html_text(fault or " ", "mark") if verdict.place else ""
        rows.append(f"<code>{as_html_text(before)}{marked}{as_html_text(after)}</code>")
    if verdict.readings:
        rows += [rf"One reading: \({escape(formula.latex)}\)" for formula in verdict.readings]
    elif verdict.answer is not None:
        rows.append(rf"Read as \({escape(verdict.answer.latex)}\)")
    elif verdict.reading:
        rows.append(f"Read as {as_html_text(printable(verdict.reading), 'code')}")
    if verdict.inferred is not None and str(verdict.inferred):
        rows.append(f"Symbols, as inferred: {as_html_text(str(verdict.inferred), 'code')}")
    if verdict.counterexample is not None:
        rows.append(f"Counterexample:{as_html_text(str(verdict.counterexample), 'pre')}")
    body = "".join(f'<div style="margin: 0.3em 0">{row}</div>' for row in rows)
    return f'<div style="border-left: 4px solid {colour}; padding-left: 0.8em">{body}</div>'
