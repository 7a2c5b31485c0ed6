"""Formulas and prompts as MathML, which browsers typeset offline and without a script."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

_ARG = re.compile(r"\\arg(?![a-z])")
_WORDS = re.compile(r"(?<=<mtext>).*?(?=</mtext>)")
_BARE_BAR = re.compile(r"<mo>(&#x0(?:2016|007C);)")


@lru_cache(maxsize=4096)
def typeset(latex: str, display: str = "inline") -> Markup:
    """Only for LaTeX that we printed or that the instructor wrote: a student's own text is never passed here."""
    try:
        mathml = convert(_ARG.sub(r"\\operatorname{arg}", latex), display=display)
    except Exception:  # The converter has no base class for its errors.
        return Markup("<code>{}</code>").format(latex)
    mathml = _WORDS.sub(lambda words: words[0].replace("<", "&lt;"), mathml)
    # A browser would stretch a bare bar to the tallest thing in its line, which TeX does not.
    return Markup(_BARE_BAR.sub(r'<mo stretchy="false">\1', mathml))


def _formula(renderer: Any, tokens: Any, place: int, options: Any, env: Any) -> str:
    token = tokens[place]
    return typeset(token.content, "inline" if token.type == "math_inline" else "block")


_MARKDOWN = MarkdownIt("commonmark", {"html": False}).use(dollarmath_plugin, double_inline=True, allow_labels=False)
for _kind in ("math_inline", "math_inline_double", "math_block"):
    _MARKDOWN.add_render_rule(_kind, _formula)


@lru_cache(maxsize=512)
def prose_html(markdown: str) -> Markup:
    return Markup(_MARKDOWN.render(markdown))
