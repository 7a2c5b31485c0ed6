"""Markdown. Renderers take formulas out before they parse it, so the parser is asked only for fences and quotes."""

import re
from collections.abc import Iterator
from itertools import accumulate

from markdown_it import MarkdownIt

from linreg_sym.documents.passages import Cell, CodeRule, Heading, Passage, Untypeset, passage_without

_BLOCKS = MarkdownIt("commonmark", {"html": False}).disable(["inline", "code", "reference"])
_MATH_FENCES = ("math", "{math}")
_FENCE_OPTION = re.compile(r"\s*:\w+:")
_QUOTE_MARKS = re.compile(r"^(?:[ \t]*>(?![=>]\S|=))+")
_ENTITY = re.compile(r"&(amp|lt|gt|nbsp);")
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "nbsp": " "}
_INLINE = re.compile(
    r"\$`[^`\n]+`\$|(?<!`)(?P<code>`+)[^`\n]+(?P=code)(?!`)|<!--(?P<comment>.*?)-->"
    r"|(?P<struck>(?<![\w~}])~~(?=[^\s~])[^~\n]+(?<=\S)~~(?![\w\\]))",
    re.DOTALL,
)
_HEADING = re.compile(r"^ {0,3}(#{1,6})[ \t]*(.*)|^(.+)\n[ \t]*(?:={3,}|-{3,})[ \t]*$", re.MULTILINE)


def read_markdown(cell: Cell, code: CodeRule) -> Passage:
    # A comment that is never closed must not hide the rest of the file.
    head, closing, tail = _ENTITY.sub(lambda entity: _ENTITIES[entity[1]], cell.text).rpartition("-->")
    lines = (head + closing + tail.replace("<!--", " ")).split("\n")
    fences = []
    for token in _BLOCKS.parse(cell.text):
        first, last = token.map or (0, 0)
        if token.type == "blockquote_open":
            lines[first:last] = [_QUOTE_MARKS.sub("", line) for line in lines[first:last]]
        elif token.type == "fence" and token.info.strip().partition(" ")[0] in _MATH_FENCES:
            rows = ["" if _FENCE_OPTION.match(row) else row for row in lines[first + 1 : last]]
            rows = [row.replace("$$", "").strip() or " {}" for row in rows[: token.content.count("\n")]]
            lines[first:last] = ["$$", *rows, ""][: last - first]
            lines[last - 1] += "$$"
        elif token.type == "fence":
            fences.append((first, last))
    text, starts = "\n".join(lines), [0, *accumulate(len(line) + 1 for line in lines)]
    return passage_without(_untypeset(text, [(starts[a], starts[b] - 1) for a, b in fences]), text, cell, code)


def _untypeset(text: str, fences: list[tuple[int, int]]) -> Iterator[Untypeset]:
    """A comment may reach across fences, but none opens within one."""
    at, found = 0, _INLINE.search(text)
    for start, end in [*fences, (len(text), len(text))]:
        while found and found.start() < start:
            at = found.end()
            if found["comment"] is not None:
                yield Untypeset(*found.span(), "comment", found["comment"])
            elif found["code"] or found["struck"]:
                yield Untypeset(*found.span(), "code" if found["code"] else "hidden", found[0])
            found = _INLINE.search(text, at)
        if at <= start < end:
            yield Untypeset(start, end, "code", text[start:end])
            at = end
            found = _INLINE.search(text, at) if found and found.start() < at else found


def markdown_headings(text: str) -> list[Heading]:
    return [
        Heading(
            *found.span(), len(found[1] or "##"), (found[2] or found[3] or "").rstrip("# "), is_underlined=not found[1]
        )
        for found in _HEADING.finditer(text)
    ]
