"""Where formulas open and close, by the delimiters that TeX and MathJax know."""

import re
from collections.abc import Iterator
from typing import NamedTuple

COMMENT = re.compile(r"(?<!\\)%.*")
_ENVIRONMENTS = (
    "equation|align|aligned|alignat|flalign|gather|gathered|multline|split|eqnarray|displaymath|dmath|IEEEeqnarray"
)
_OPENING = re.compile(rf"\\begin\s*\{{((?:{_ENVIRONMENTS})\*?)\}}|\$\$?|\\\\?[(\[]|\\.", re.DOTALL)
_CLOSINGS = {"$$": "$$", "$": "$", r"\[": r"\]", r"\(": r"\)", r"\\[": r"\\]", r"\\(": r"\\)"}
_INLINE = ("$", r"\(", r"\\(")
_PARAGRAPH_END = re.compile(r"\n[ \t]*\n")
_TEXT_ARGUMENT = re.compile(r"\\(?:text[a-z]*|mbox|hbox|intertext|tag|label|eqref)\s*\{[^{}]*\}|\\[A-Za-z]+")
_SENTENCE = re.compile(r"(?:\b[^\W\d_]{3,}[,:]?\s+){3}[^\W\d_]{3}|^\s*#+ ", re.MULTILINE)
_PRICE = re.compile(r"[0-9]+\.\s+[A-Z][a-z]|[0-9][^\\^_={}\n]{0,200}?\b[a-z]{2,}[.!?]\s")
_LONGEST = 600_000


class Delimited(NamedTuple):
    """A formula's place, with its delimiters and without. One that is never closed is only its opening."""

    start: int
    end: int
    inner: tuple[int, int]
    is_inline: bool
    is_closed: bool = True


def delimited(text: str) -> Iterator[Delimited]:
    finder, at = _Finder(text), 0
    while opening := _OPENING.search(text, at):
        start, at = opening.span()
        closing = rf"\end{{{opening[1]}}}" if opening[1] else _CLOSINGS.get(opening[0])
        if closing is None:
            continue
        end = finder.find(closing, at)
        if finder.is_closed(opening[0], at, end):
            inner, at = (at, end), end + len(closing)
            if opening[0] == "$" and text[inner[0]] == text[end - 1] == "`":
                inner = (inner[0] + 1, end - 1)
            yield Delimited(start, at, (start, at) if opening[1] else inner, opening[0] in _INLINE)
        elif opening[0] not in (*_INLINE, r"\\["):
            yield Delimited(start, at, (start, at), is_inline=False, is_closed=False)


class _Finder:
    def __init__(self, text: str) -> None:
        self.text = text
        self.next_of: dict[str, int] = {}

    def find(self, closing: str, start: int) -> int:
        """Remembered, so that many delimiters that are never closed cost one search."""
        if self.next_of.get(closing, -1) < start:
            found = self.text.find(closing, start)
            while closing == "$" and found > 0 and self.text[found - 1] == "\\" and self.text[found - 2] != "\\":
                found = self.text.find(closing, found + 1)
            self.next_of[closing] = len(self.text) if found < 0 else found
        return self.next_of[closing]

    def is_closed(self, opening: str, start: int, end: int) -> bool:
        """Whether the next closing delimiter is this formula's own, and not that of a later one."""
        if end == len(self.text) or end - start > _LONGEST:
            return False
        if opening != "$" and opening != "$$":
            return self.find(opening, start) > end or opening.startswith(r"\\")
        content = self.text[start:end]
        if _PARAGRAPH_END.search(content):
            return opening == "$$" and not _is_prose(content)
        opens_a_display = self.text.startswith("$$", end) and self.text.count("$", end, end + 3) < 3
        return opening == "$$" or not (opens_a_display or _PRICE.match(content))


def _is_prose(content: str) -> bool:
    """Whether what lies between two $$ is the text between two displays, as after a $$ that was forgotten."""
    paragraphs = _PARAGRAPH_END.split(_TEXT_ARGUMENT.sub(" ", COMMENT.sub("", content)))
    words_only = (re.search(r"[^\W\d_]{3}", part) and not re.search(r"[={}^_&]", part) for part in paragraphs[1:])
    return any(words_only) or any(map(_SENTENCE.search, paragraphs))
