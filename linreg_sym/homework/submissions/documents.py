"""The text of a submitted file, as cells. Nothing in it is run."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from html.parser import HTMLParser
from typing import Any, NamedTuple

from linreg_sym.documents import Macros, decode
from linreg_sym.homework.errors import HomeworkError
from linreg_sym.homework.limits import MAX_TEXT, MEGABYTE
from linreg_sym.homework.releasing.handout import without_handout
from linreg_sym.homework.submissions.uploads import suffix_of

_TEX_COMMENT = re.compile(r"(\\.)|%.*")
_NOT_TYPESET = re.compile(
    r"\\begin\{document\}|\\maketitle|\\iffalse\b.*?(?:\\fi\b|\\else\b|\Z)|\\begin\{comment\}.*?(?:\\end\{comment\}|\Z)",
    re.DOTALL,
)
_EMBEDDED_DATA = re.compile(r"data:[\w/+.-]+;base64,[\w+/=]+")
_HTML_BLOCKS = frozenset(("p", "div", "br", "li", "tr", "pre", "h1", "h2", "h3", "h4", "h5", "h6"))


class Cell(NamedTuple):
    """A notebook's cell, or the whole of another file."""

    text: str
    is_code: bool = False
    has_changed_prompt: bool = False


def is_readable(name: str) -> bool:
    return suffix_of(name) in _READERS


def cells_of(name: str, data: bytes) -> list[Cell]:
    if not data.strip():
        raise HomeworkError("It is empty.")
    if data.startswith((b"%PDF", b"{\\rtf")):
        raise HomeworkError(f"It is a PDF or an RTF file under the name of a {suffix_of(name)} file.")
    macros = Macros()
    return [cell._replace(text=macros.expand(cell.text)) for cell in _READERS[suffix_of(name)](decode(data))]


def _bounded(text: str) -> str:
    text = _EMBEDDED_DATA.sub("", text)
    if len(text) > MAX_TEXT:
        raise HomeworkError(f"It holds more than {MAX_TEXT // MEGABYTE} MB of text, which is the limit.")
    return text


def _markdown_cell(text: str) -> Cell:
    text, is_changed = without_handout(_bounded(text))
    first, *comments = text.split("<!--")
    after = (part.partition("-->")[2] if "-->" in part else part for part in comments)
    return Cell("".join((first, *after)), has_changed_prompt=is_changed)


def _markdown(text: str) -> list[Cell]:
    return [_markdown_cell(text)]


def _latex(text: str) -> list[Cell]:
    text = _TEX_COMMENT.sub(lambda match: match[1] or "", _bounded(text))
    return [Cell(_NOT_TYPESET.sub("\n", text).partition(r"\end{document}")[0])]


def _notebook(text: str) -> list[Cell]:
    try:
        notebook = json.loads(text)
        cells = [_cell(cell) for cell in notebook["cells"]]
    except json.JSONDecodeError as error:
        raise HomeworkError(f"It is not a valid notebook: its JSON breaks at line {error.lineno}.") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise HomeworkError("It is not a notebook of format 4.") from None
    _bounded("".join(cell.text for cell in cells))
    return cells


def _cell(cell: dict[str, Any]) -> Cell:
    # JSON can hold half of a surrogate pair, which no file could be written with.
    text = re.sub(r"\r\n?", "\n", "".join(cell["source"])).encode(errors="replace").decode()
    return Cell(text, is_code=True) if cell["cell_type"] == "code" else _markdown_cell(text)


class _Page(HTMLParser):
    """What Canvas and Moodle make of an answer that was typed into their editors."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.is_hidden = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.is_hidden = tag in ("script", "style", "title")
        equation = dict(attrs).get("data-equation-content")
        if tag in _HTML_BLOCKS:
            self.parts.append("\n# " if tag[1:].isdigit() else "\n")
        elif tag == "img":
            self.parts.append(rf"\({equation}\)" if equation else "![]()")
        else:
            self.parts.append({"sup": "^{", "sub": "_{"}.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        self.is_hidden = False
        self.parts.append("\n" if tag in _HTML_BLOCKS else "}" if tag in ("sup", "sub") else "")

    def handle_data(self, data: str) -> None:
        self.parts.append("" if self.is_hidden else data)


def _html(text: str) -> list[Cell]:
    page = _Page()
    page.feed(_markdown_cell(text).text)
    page.close()
    return [Cell("".join(page.parts))]


_READERS: dict[str, Callable[[str], list[Cell]]] = {
    ".md": _markdown,
    ".markdown": _markdown,
    ".txt": _markdown,
    ".tex": _latex,
    ".ipynb": _notebook,
    ".html": _html,
}
KINDS = ".md, .txt, .tex, .ipynb and .html"
