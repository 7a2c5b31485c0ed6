"""From a file's bytes to its cells, and from those to passages."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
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


def passages_of(cells: Sequence[Cell], code: CodeRule = blank, path: Path | None = None) -> Iterator[Passage]:
    """Macros carry over from cell to cell. Given the `path` of the file, they also come from its project."""
    passages, macros = [_read(cell, code) for cell in cells], Macros()
    if path is not None:
        from linreg_sym.documents.projects import macro_texts

        # Markdown names its files in fences, which the passages have lost.
        own = (passage.text if passage.cell.language == "latex" else passage.cell.text for passage in passages)
        for text in macro_texts(path, "\n".join(own)):
            macros.learn(text)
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
