"""Finding the formulas in a passage, by the delimiters that TeX and MathJax know."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from linreg_sym.documents.containers import Passage, blank

_ENVIRONMENTS = (
    "equation|align|aligned|alignat|flalign|gather|gathered|multline|split|eqnarray|displaymath|dmath|IEEEeqnarray"
)
_OPENING = re.compile(rf"\\begin\s*\{{((?:{_ENVIRONMENTS})\*?)\}}|\$\$?|\\\\?[(\[]|\\.", re.DOTALL)
_CLOSINGS = {"$$": "$$", "$": "$", r"\[": r"\]", r"\(": r"\)", r"\\[": r"\\]", r"\\(": r"\\)"}
_INLINE = ("$", r"\(", r"\\(")
_PARAGRAPH_END = re.compile(r"\n[ \t]*\n")
_LEAD_IN = re.compile(r"(?:[\s•*+>#-]|[0-9]+[.)]|\\item|<[^<>]*>)*")
_LEAD_OUT = re.compile(r"(?:[\s.,;\\]|<[^<>]*>)*")
_COMMENT = re.compile(r"(?<!\\)%.*")
_TEXT_ARGUMENT = re.compile(r"\\(?:text[a-z]*|mbox|hbox|intertext|tag|label|eqref)\s*\{[^{}]*\}|\\[A-Za-z]+")
_SENTENCE = re.compile(r"(?:\b[^\W\d_]{3,}[,:]?\s+){3}[^\W\d_]{3}|^\s*#+ ", re.MULTILINE)
_WORD = re.compile(r"(?<![\\\w.])(?!lambda|beta|alpha|sigma|theta|epsilon|const|sum|grad)[^\W\d_][a-z]{3,}\b(?![(_])")
_ESCAPED = re.compile(r"(?<!\\)\\[_*]|(?<![\\\s])\\\\[|,;!](?!\|)")
_ROWS = re.compile(r"(\\displaylines\s*\{)(.*)\}")
_RELATION = re.compile(r"[=∝]")
_LONGEST_DISPLAY = 60_000
_NEARBY = 300


@dataclass(frozen=True, eq=False)
class Display:
    """A formula as it stands in the document. An inline one is never judged, but it may define a name."""

    source: str
    first_line: int
    cell: int | None
    is_inline: bool = False
    prose: str = ""
    """The words between the formula before and this one."""
    fault: str = ""
    is_plain: bool = False

    @cached_property
    def text(self) -> str:
        """The source as the reader needs it, with every character in its place. In TeX a line end is a space."""
        if self.is_plain:
            return self.source
        text = _COMMENT.sub(lambda comment: blank(comment[0]), self.source).replace("\n", " ")
        text = _ROWS.sub(lambda rows: f"{blank(rows[1])}{rows[2]} ", text, count=1)
        # Some sites parse Markdown first, so their authors escape what it would take for its own.
        text = text.replace("\\\\{", " \\{").replace("\\\\}", " \\}") if "\\\\}" in text and "\\\\{" in text else text
        return _ESCAPED.sub(lambda escape: f" {escape[0][1:]}", text) + " $"

    def with_fault(self, fault: str) -> "Display":
        return replace(self, fault=fault)

    def line_at(self, offset: int) -> int:
        return self.first_line + self.source.count("\n", 0, offset)


def displays_in(passage: Passage) -> Iterator[Display]:
    finder = _Finder(passage)
    done = 0
    for start, end, display in finder.delimited():
        yield from finder.undelimited(done, start)
        yield replace(display, prose=passage.text[max(done, start - _NEARBY) : start])
        done = end
    yield from finder.undelimited(done, len(passage.text))


class _Finder:
    def __init__(self, passage: Passage) -> None:
        self.passage, self.text = passage, passage.text
        self.line_ends = [end.start() for end in re.finditer("\n", self.text)]
        self.next_of: dict[str, int] = {}

    def _display(self, start: int, end: int) -> Display:
        return Display(self.text[start:end], bisect_left(self.line_ends, start) + 1, self.passage.cell)

    def _find(self, closing: str, start: int) -> int:
        """Remembered, so that many delimiters that are never closed cost one search."""
        if self.next_of.get(closing, -1) < start:
            found = self.text.find(closing, start)
            while closing == "$" and found > 0 and self.text[found - 1] == "\\" and self.text[found - 2] != "\\":
                found = self.text.find(closing, found + 1)
            self.next_of[closing] = len(self.text) if found < 0 else found
        return self.next_of[closing]

    def delimited(self) -> Iterator[tuple[int, int, Display]]:
        text, at = self.text, 0
        while opening := _OPENING.search(text, at):
            at, closing = opening.end(), rf"\end{{{opening[1]}}}" if opening[1] else _CLOSINGS.get(opening[0])
            if closing is None:
                continue
            end = self._find(closing, at)
            is_inline = opening[0] in _INLINE
            if self._is_closed(opening[0], at, end):
                start, stop = (opening.start(), end + len(closing)) if opening[1] else (at, end)
                at = end + len(closing)
                is_inline = is_inline and not self._stands_alone(opening.start(), at)
                yield opening.start(), at, replace(self._display(start, stop), is_inline=is_inline)
            elif not is_inline and opening[0] != r"\\[":
                fault = f"The {opening[0]} that opens this display is never closed."
                yield opening.start(), at, self._display(opening.start(), at).with_fault(fault)

    def _is_closed(self, opening: str, start: int, end: int) -> bool:
        """Whether the next closing delimiter is this formula's own, and not that of a later one."""
        if end == len(self.text) or end - start > _LONGEST_DISPLAY * 10:
            return False
        if opening != "$" and opening != "$$":
            return self._find(opening, start) > end or opening.startswith(r"\\")
        content = self.text[start:end]
        if not _PARAGRAPH_END.search(content):
            return opening == "$$" or not self.text.startswith("$$", end) or self.text.count("$", end, end + 3) == 3
        return opening == "$$" and not _is_prose(content)

    def _stands_alone(self, start: int, end: int) -> bool:
        before = self.text[max(0, start - _NEARBY) : start].rpartition("\n")[2]
        after = self.text[end : end + _NEARBY].partition("\n")[0]
        return (
            bool(_LEAD_IN.fullmatch(before) and _LEAD_OUT.fullmatch(after)) or r"\begin{align" in self.text[start:end]
        )

    def undelimited(self, start: int, end: int) -> Iterator[Display]:
        """In plain text, the runs of whole lines that hold a relation and no words."""
        if not self.passage.is_plain:
            return
        opened = None
        for line in re.compile(r"^.*$", re.MULTILINE).finditer(self.text, start, end):
            is_whole = line.end() < end or end == len(self.text)
            goes_on = opened is not None and line[0].lstrip().startswith(("+", "-", "−")) and line[0][0].isspace()
            if is_whole and (goes_on or _RELATION.search(line[0])) and _is_formula(line[0]):
                opened = line.start() if opened is None else opened
            elif opened is not None:
                yield replace(self._display(opened, line.start()), is_plain=True)
                opened = None
        if opened is not None:
            yield replace(self._display(opened, end), is_plain=True)


def _is_formula(line: str) -> bool:
    return not _WORD.search(line) and any(char.isalnum() for char in line)


def _is_prose(content: str) -> bool:
    """Whether what lies between two $$ is the text between two displays, as after a $$ that was forgotten."""
    paragraphs = _PARAGRAPH_END.split(_TEXT_ARGUMENT.sub(" ", _COMMENT.sub("", content)))
    words_only = (re.search(r"[^\W\d_]{3}", part) and not re.search(r"[={}^_&]", part) for part in paragraphs[1:])
    return any(words_only) or any(map(_SENTENCE.search, paragraphs))
