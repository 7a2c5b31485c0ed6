"""What is shown of a verdict, as rows that can each be terminal text or HTML."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from html import escape
from textwrap import indent
from typing import TYPE_CHECKING, NamedTuple, TypeAlias
from unicodedata import combining, east_asian_width

from linreg_sym import expr as ex

if TYPE_CHECKING:
    from linreg_sym.checking.verdict import Verdict

COLOURS = {"equal": "#2e8540", "different": "#d9534f", "invalid": "#d9534f", "undecided": "#b8860b", "given": "#777777"}
_CONTEXT = 50
_LONGEST_EXCERPT = 400
_UNDERLINED = "text-decoration: underline wavy #d9534f; text-underline-offset: 0.25em"


def printable(text: str) -> str:
    """The text at the same length, without the control characters that a terminal would obey."""
    return "".join(char if char.isprintable() else " " if char.isspace() else "\ufffd" for char in text)


def as_html_text(text: str, tag: str = "span", style: str = "") -> str:
    """Text that stays text. The classes keep MathJax 2 and 3 from typesetting whatever in it looks like LaTeX."""
    styled = f' style="{style}"' if style else ""
    # A delimiter that is split over elements is not one, even where a sanitiser drops the classes.
    inert = escape(text).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
    return f'<{tag} class="tex2jax_ignore mathjax_ignore"{styled}>{inert}</{tag}>'


def relation_sign(relation: str) -> str:
    return ex.Relation(relation).sign if relation else ""


def _columns(text: str) -> int:
    return sum(0 if combining(char) else 2 if east_asian_width(char) in "WF" else 1 for char in text)


class Heading(NamedTuple):
    """`title` takes the colour of the status."""

    status: str
    title: str
    message: str = ""
    location: str = ""

    def text(self) -> str:
        return printable(" ".join(filter(None, (self.location, self.title, self.message))))

    def html(self) -> str:
        location, message = (text and as_html_text(printable(text)) for text in (self.location, self.message))
        title = as_html_text(printable(self.title), "b", f"color: {COLOURS[self.status]}")
        return f"{location} {title} {message}".strip()


class Excerpt(NamedTuple):
    """What somebody wrote, with the faulty `place` underlined."""

    source: str
    place: tuple[int, int] | None = None

    def parts(self) -> tuple[str, str, str]:
        """The text before, at and after the fault, cut to what fits."""
        if self.place is None:
            return _shortened(self.source, _LONGEST_EXCERPT), "", ""
        start, end = self.place
        before, after = self.source[:start], self.source[end:]
        before = f"…{before[-_CONTEXT:]}" if len(before) > _CONTEXT else before
        after = f"{after[:_CONTEXT]}…" if len(after) > _CONTEXT else after
        return printable(before), _shortened(self.source[start:end], _CONTEXT) or " ", printable(after)

    def text(self) -> str:
        before, fault, after = self.parts()
        carets = f"\n{' ' * _columns(before)}{'^' * max(1, _columns(fault))}" if fault else ""
        return f"{before}{fault}{after}".rstrip() + carets

    def html(self) -> str:
        before, fault, after = self.parts()
        marked = fault and as_html_text(fault, "mark", _UNDERLINED)
        return f"<code>{as_html_text(before)}{marked}{after and as_html_text(after)}</code>"


def _shortened(text: str, most: int) -> str:
    return printable(text if len(text) <= most else f"{text[: most // 2]} … {text[-(most // 2) :]}")


class Echo(NamedTuple):
    """A formula or a declaration as it was read. Only LaTeX that we printed is typeset."""

    title: str
    plain: str
    latex: str = ""

    def text(self) -> str:
        return printable(f"{self.title} {self.plain}")

    def html(self) -> str:
        shown = rf"\({escape(self.latex)}\)" if self.latex else as_html_text(printable(self.plain), "code")
        return f"{escape(self.title)} {shown}"


class Listing(NamedTuple):
    title: str
    body: str
    is_folded: bool = False

    def text(self) -> str:
        return f"{self.title}:\n{indent(self.body, '  ')}"

    def html(self) -> str:
        body = as_html_text(self.body, "pre")
        return f"<details><summary>{self.title}</summary>{body}</details>" if self.is_folded else f"{self.title}:{body}"


class Remark(NamedTuple):
    sentence: str

    def text(self) -> str:
        return printable(self.sentence)

    def html(self) -> str:
        return as_html_text(self.text())


Row: TypeAlias = Heading | Excerpt | Echo | Listing | Remark


def echoes_of(verdict: Verdict) -> list[Echo]:
    """How the answer was read, in each of its readings."""
    if verdict.readings:
        return [Echo(f"Reading {n}:", str(formula), formula.latex) for n, formula in enumerate(verdict.readings, 1)]
    latex = "" if verdict.answer is None else verdict.answer.latex
    return [Echo("Read as:", verdict.reading, latex)] if verdict.reading else []


def details_of(verdict: Verdict, *, is_folded: bool = False) -> Iterator[Row]:
    """Everything below the heading."""
    if verdict.source.strip() and (verdict.place or not verdict.reading):
        yield Excerpt(verdict.source, verdict.place)
    yield from echoes_of(verdict)
    if verdict.inferred is not None and str(verdict.inferred):
        yield Echo("Symbols, as inferred:", str(verdict.inferred))
    if verdict.missing is not None:
        yield Echo("It would hold with the declaration:", verdict.missing)
    if verdict.counterexample is not None:
        yield Listing("Counterexample", str(verdict.counterexample), is_folded)
    if verdict.proof is not None:
        yield Listing("Proof", str(verdict.proof), is_folded)


class Card(NamedTuple):
    heading: Heading
    rows: Sequence[Row] = ()

    def text(self) -> str:
        return "\n".join([self.heading.text(), *(indent(row.text(), "  ") for row in self.rows)])

    def html(self) -> str:
        body = "".join(f'<div style="margin: 0.3em 0">{row.html()}</div>' for row in (self.heading, *self.rows))
        colour = COLOURS[self.heading.status]
        return f'<div style="border-left: 4px solid {colour}; padding-left: 0.8em; margin: 0.4em 0">{body}</div>'


def card_of(verdict: Verdict) -> Card:
    return Card(Heading(verdict.status, f"{verdict.status}:", verdict.message), list(details_of(verdict)))
