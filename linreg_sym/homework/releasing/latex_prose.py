"""A prompt's Markdown as LaTeX. Its formulas stay as they were typed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

from linreg_sym.documents.delimiters import delimited

_MARKDOWN = MarkdownIt("commonmark", {"html": False})
_HELD = "\ufffc"
_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
}
_COMMANDS = {
    **{"strong_open": r"\textbf{", "em_open": r"\emph{", "heading_open": r"\paragraph{"},
    **dict.fromkeys(("strong_close", "em_close"), "}"),
    **{"heading_close": "}\n", "paragraph_close": "\n\n", "softbreak": "\n", "hardbreak": "\\newline\n"},
    **{"bullet_list_open": "\\begin{itemize}\n", "bullet_list_close": "\\end{itemize}\n"},
    **{"ordered_list_open": "\\begin{enumerate}\n", "ordered_list_close": "\\end{enumerate}\n"},
    "list_item_open": r"\item{} ",
}


def escaped(text: str) -> str:
    return text.translate(str.maketrans(_ESCAPES))


def as_latex(markdown: str) -> str:
    markdown = markdown.replace(_HELD, " ")
    found = [formula for formula in delimited(markdown) if formula.is_closed]
    starts, ends = [formula.start for formula in found], [formula.end for formula in found]
    prose = _HELD.join(markdown[end:start] for end, start in zip([0, *ends], [*starts, len(markdown)], strict=True))
    formulas = (markdown[start:end] for start, end in zip(starts, ends, strict=True))
    return re.sub(_HELD, lambda _: next(formulas), "".join(_pieces(_MARKDOWN.parse(prose)))).strip()


def _pieces(tokens: Sequence[Token]) -> Iterator[str]:
    for token in tokens:
        if token.children:
            yield from _pieces(token.children)
        elif token.type in ("code_inline", "fence", "code_block"):
            lines = token.content.splitlines()
            yield "\\newline\n".join(f"\\texttt{{{escaped(line)}}}" for line in lines) + ("\n\n" if token.block else "")
        else:
            yield _COMMANDS.get(token.type) or escaped(token.content)
