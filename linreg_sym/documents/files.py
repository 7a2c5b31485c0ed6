"""From a file's bytes to its cells, and from those to passages."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path

from linreg_sym import expr as ex
from linreg_sym.documents.counters import numbered
from linreg_sym.documents.encodings import decode
from linreg_sym.documents.html import html_cells
from linreg_sym.documents.latex import read_latex
from linreg_sym.documents.macros import Macros
from linreg_sym.documents.markdown import markdown_headings, read_markdown
from linreg_sym.documents.notebooks import notebook_cells
from linreg_sym.documents.passages import Cell, CodeRule, Passage, blank

_EMBEDDED_DATA = re.compile(r"data:[\w/+.-]+;base64,[\w+/=]+")
_INCLUSION = re.compile(r"\\(input|usepackage)\s*\{([\w./-]{1,200})\}")
_MOST_INCLUDED = 50
_LARGEST_INCLUDED = 5_000_000


def cells_in(data: bytes, suffix: str, longest: int) -> list[Cell]:
    """A file of any suffix that is not named here is Markdown. Its cells may hold `longest` characters in all."""
    text, suffix = _EMBEDDED_DATA.sub("", decode(data)), suffix.lower()
    if suffix == ".ipynb":
        cells = notebook_cells(text)
    elif suffix in (".html", ".htm"):
        cells = html_cells(_bounded(text, longest))
    elif suffix in (".tex", ".ltx", ".latex", ".rnw"):
        cells = [Cell(text, "latex")]
    else:
        cells = [Cell(text, "plain" if suffix in (".txt", ".text", "") else "markdown")]
    _bounded("".join(cell.text for cell in cells), longest)
    return cells


def _bounded(text: str, longest: int) -> str:
    if len(text) > longest:
        raise ex.LimitExceeded(f"The text is longer than {longest:,} characters, which is the limit.")
    return text


def passages_of(cells: Sequence[Cell], code: CodeRule = blank, folder: Path | None = None) -> Iterator[Passage]:
    """Macros carry over from cell to cell. They may also come from files in `folder` that a cell brings in."""
    passages, macros = [_read(cell, code) for cell in cells], Macros()
    for text in _included(folder, passages) if folder else ():
        macros.expand(text)
    for passage in passages:
        # LaTeX's sections and lists are pasted into other files too.
        text, headings = numbered(macros.expand(passage.text), macros)
        if passage.cell.language != "latex":
            found = sorted([*headings, *markdown_headings(text)])
            headings = found[:1] + [heading for before, heading in pairwise(found) if heading.start >= before.end]
        yield passage._replace(text=text, headings=headings)


def _read(cell: Cell, code: CodeRule) -> Passage:
    if cell.language == "code":
        return Passage(code(cell.text), cell)
    return read_latex(cell, code) if cell.language == "latex" else read_markdown(cell, code)


def _included(folder: Path, passages: Iterable[Passage]) -> Iterator[str]:
    inclusions = (match for passage in passages for match in _INCLUSION.finditer(passage.text))
    names = dict.fromkeys(match[2] + _suffix(*match.groups()) for match in inclusions)
    for name in islice(names, _MOST_INCLUDED):
        with suppress(OSError, ValueError):
            file = (folder / name).resolve()
            if file.is_relative_to(folder) and file.is_file() and file.stat().st_size <= _LARGEST_INCLUDED:
                yield read_latex(Cell(decode(file.read_bytes())), blank).text


def _suffix(command: str, name: str) -> str:
    return ".sty" if command == "usepackage" else "" if name.endswith(".tex") else ".tex"
