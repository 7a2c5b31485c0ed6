"""Markdown as HTML, with each formula left as LaTeX in an element of the class `math` for KaTeX."""

from html import escape
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin


def _formula(renderer: Any, tokens: Any, place: int, options: Any, env: Any) -> str:
    token = tokens[place]
    return f'<span class="math{"" if token.type == "math_inline" else " block"}">{escape(token.content)}</span>'


_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
_MARKDOWN.use(dollarmath_plugin, double_inline=True, allow_labels=False)
for _kind in ("math_inline", "math_inline_double", "math_block"):
    _MARKDOWN.add_render_rule(_kind, _formula)


def html_of(markdown: str, top_heading: int = 2) -> str:
    """The first level of headings that the text has becomes `top_heading`."""
    tokens = _MARKDOWN.parse(markdown)
    headings = [token for token in tokens if token.type in ("heading_open", "heading_close")]
    shift = top_heading - min((int(token.tag[1]) for token in headings), default=top_heading)
    for token in headings:
        token.tag = f"h{min(int(token.tag[1]) + shift, 6)}"
    return _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
