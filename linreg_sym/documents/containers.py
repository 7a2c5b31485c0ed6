"""Files to passages of prose and TeX. Code and comments are blanked out, so that lines keep their numbers."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from pylatexenc.latexwalker import LatexWalker, LatexWalkerError

from linreg_sym import expr as ex
from linreg_sym.documents.encodings import decode

MAX_FILE_BYTES = 200_000_000
MAX_TEXT_LENGTH = 5_000_000

_DIRECTIVE = re.compile(r"\s*linreg-sym\s+symbols\s*:(.*)", re.DOTALL | re.IGNORECASE)
_MATH_FENCES = ("math", "{math}")
_FENCE_OPTION = re.compile(r"\s*:\w+:")
_QUOTE_MARKS = re.compile(r"^(?:[ \t]*>)+")
_CODE_OR_COMMENT = re.compile(r"\$`[^`\n]+`\$|(?<!`)(`+)[^`\n]+\1(?!`)|<!--(.*?)(?:-->|\Z)", re.DOTALL)
_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&nbsp;": " "}
_INCLUSION = re.compile(r"\\(input|usepackage)\s*\{([\w./-]{1,200})\}")
_MOST_INCLUDED = 50
_TEX_SIGN = re.compile(r"[\\%]")
_UNTYPESET = ("verbatim", "Verbatim", "lstlisting", "minted", "comment", "tikzpicture", "algorithmic")
_VERB = re.compile(r"\\verb\*?(\S).*?(?:\1|$)", re.MULTILINE)
_SKIPPED = re.compile(r"\\iffalse\b.*?(?:\\fi\b|\\else\b|\Z)", re.DOTALL)

Span = tuple[int, int]


class Passage(NamedTuple):
    """A whole file, or one Markdown cell. `declarations` are the comments that declare symbols, with their lines."""

    text: str
    declarations: list[tuple[int, str]]
    cell: int | None = None
    is_plain: bool = False


def passages_of(path: Path) -> list[Passage]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ex.LimitExceeded(f"The file is larger than {MAX_FILE_BYTES:,} bytes, which is the limit.")
    text, suffix = decode(path.read_bytes()), path.suffix.lower()
    if text.startswith("%PDF-"):
        raise ex.LinregError("This is not a text file.")
    sources = _markdown_cells(text) if suffix == ".ipynb" else {None: text}
    if sum(map(len, sources.values())) > MAX_TEXT_LENGTH:
        raise ex.LimitExceeded(f"The text is longer than {MAX_TEXT_LENGTH:,} characters, which is the limit.")
    read = _latex if suffix in (".tex", ".ltx", ".latex", ".rnw") else _markdown
    is_plain = suffix in (".txt", ".text", "")
    return [read(source)._replace(cell=cell, is_plain=is_plain) for cell, source in sources.items()]


def included_texts(path: Path, passages: Iterable[Passage]) -> Iterator[str]:
    """The files in a document's folder that it brings in, which is where its macros are often kept."""
    folder = path.resolve().parent
    inclusions = (match for passage in passages for match in _INCLUSION.finditer(passage.text))
    names = dict.fromkeys(match[2] + _suffix(*match.groups()) for match in inclusions)
    for name in islice(names, _MOST_INCLUDED):
        with suppress(OSError, ValueError):
            file = (folder / name).resolve()
            if file.is_relative_to(folder) and file.is_file() and file.stat().st_size <= MAX_TEXT_LENGTH:
                yield _latex(decode(file.read_bytes())).text


def _suffix(command: str, name: str) -> str:
    return ".sty" if command == "usepackage" else "" if name.endswith(".tex") else ".tex"


def _markdown_cells(text: str) -> dict[int | None, str]:
    try:
        notebook = json.loads(text)
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        return {
            number: "".join(cell["source"]).replace("\r\n", "\n")
            for number, cell in enumerate(cells)
            if cell["cell_type"] == "markdown"
        }
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ex.LinregError("This is not a Jupyter notebook.") from None


def blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def _passage(text: str, hidden: Iterable[tuple[Span, str]]) -> Passage:
    """The text without its hidden spans, each of which comes with what it says if it is a comment."""
    pieces, declarations, at, line = [], [], 0, 1
    for (start, end), comment in hidden:
        line += text.count("\n", at, start)
        if directive := _DIRECTIVE.match(comment):
            declarations.append((line, directive[1]))
        pieces += [text[at:start], blank(text[start:end])]
        at, line = end, line + text.count("\n", start, end)
    return Passage("".join([*pieces, text[at:]]), declarations)


def _markdown(text: str) -> Passage:
    """Renderers take formulas out before they parse Markdown, so the parser is asked only for code and quotes."""
    lines = text.split("\n")
    for token in MarkdownIt("commonmark", {"html": False}).disable(["inline", "code", "reference"]).parse(text):
        first, last = token.map or (0, 0)
        if token.type == "blockquote_open":
            lines[first:last] = [_QUOTE_MARKS.sub("", line) for line in lines[first:last]]
        elif token.type == "fence":
            body = [""] * (last - first)
            if token.info.strip().partition(" ")[0] in _MATH_FENCES:
                content = ["" if _FENCE_OPTION.match(line) else line for line in token.content.split("\n")[:-1]]
                body[: len(content) + 1] = ["$$", *(line.replace("$$", "") or " {}" for line in content)]
                body[-1] += "$$"
            lines[first:last] = body
    text = re.sub("|".join(_ENTITIES), lambda entity: _ENTITIES[entity[0]], "\n".join(lines))
    found = (match for match in _CODE_OR_COMMENT.finditer(text) if not match[0].startswith("$"))
    return _passage(text, ((match.span(), match[2] or "") for match in found))


def _latex(text: str) -> Passage:
    return _passage(text, _untypeset(text))


def _untypeset(text: str) -> Iterator[tuple[Span, str]]:
    """Tokens are used, and no tree, so that one unbalanced brace cannot swallow the rest of the file."""
    walker, at = LatexWalker(text, tolerant_parsing=True), 0
    state = walker.make_parsing_state()
    while sign := _TEX_SIGN.search(text, at):
        start = sign.start()
        try:
            token = walker.get_token(start, parsing_state=state)
        except LatexWalkerError:
            at = start + 1
            continue
        at = start + max(token.len, 1)
        if token.tok == "comment":
            yield (start, start + 1 + len(token.arg)), token.arg.lstrip("%")
        elif token.tok == "begin_environment" and token.arg.rstrip("*") in _UNTYPESET:
            end = text.find(rf"\end{{{token.arg}}}", at)
            at = len(text) if end < 0 else end
            yield (start, at), ""
        elif token.tok == "end_environment" and token.arg == "document":
            yield (start, len(text)), ""
            return
        elif hidden := _VERB.match(text, start) or _SKIPPED.match(text, start):
            at = hidden.end()
            yield hidden.span(), ""
