"""What every kind of file is read into."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

ITEM = 7
"""The level of a list's item or of a problem, below that of any section."""


class Cell(NamedTuple):
    """A notebook's cell, or the whole of another file, as it was typed."""

    text: str
    language: Literal["markdown", "latex", "plain", "code"] = "markdown"
    number: int | None = None
    lines: Sequence[int] = ()
    """The line of the file that each line comes from, where that is not its own number."""


class Heading(NamedTuple):
    """What opens a section, a problem or an item, and its place in the passage's text."""

    start: int
    end: int
    level: int
    title: str
    number: str = ""
    """What LaTeX prints for it from a counter, such as 1.2 or (a)."""
    is_underlined: bool = False
    """Markdown makes a heading of any line above ---, which its author may have meant as a rule."""


class Passage(NamedTuple):
    """The prose and mathematics that a cell shows, with macros expanded and every line in its place."""

    text: str
    cell: Cell
    comments: Sequence[tuple[int, str]] = ()
    """Each with its line."""
    headings: Sequence[Heading] = ()

    def line(self, index: int) -> int:
        """The number in the file, or in the notebook's cell, of a line of the text that is counted from 0."""
        return self.cell.lines[min(index, len(self.cell.lines) - 1)] if self.cell.lines else index + 1


class Untypeset(NamedTuple):
    """A stretch of a cell that is no prose or mathematics. `content` has as many lines as the stretch."""

    start: int
    end: int
    kind: Literal["comment", "code", "hidden"]
    content: str = ""


CodeRule = Callable[[str], str]
"""What becomes of code, which it gets in Markdown's backticks or fences."""


def blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def passage_without(stretches: Iterable[Untypeset], text: str, cell: Cell, code: CodeRule) -> Passage:
    pieces, comments, at, line = [], [], 0, 0
    passage = Passage("", cell)
    for start, end, kind, content in stretches:
        line += text.count("\n", at, start)
        if kind == "comment":
            comments.append((passage.line(line), content))
        pieces += [text[at:start], code(content) if kind == "code" else blank(text[start:end])]
        at, line = end, line + text.count("\n", start, end)
    return Passage("".join([*pieces, text[at:]]), cell, comments)
