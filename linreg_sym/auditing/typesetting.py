"""A step as its author typed it, in MathML. Only the tags and attributes named here get through, so it stays inert."""

import re
from html import escape, unescape
from xml.etree.ElementTree import Element

from linreg_sym.checking.rendering import COLOURS, Excerpt, as_html_text, printable

_TAGS = frozenset(
    "math mrow mi mn mo mtext mspace mstyle mfrac msqrt mroot msub msup msubsup munder mover munderover"  # noqa: SIM905
    " mtable mtr mtd".split()
)
_ATTRIBUTES = frozenset(("mathvariant", "stretchy", "accent", "fence", "form", "linethickness", "mathcolor"))
_PLAIN_VALUE = re.compile(r"#?[\w.-]{1,30}", re.ASCII)
_MARK = COLOURS["different"]
_LONGEST = 3_000


class Typeset(Excerpt):
    def html(self) -> str:
        source = super().html()
        if (mathml := _mathml(self._marked()) or _mathml(self.source)) is None:
            return source
        shown = f'<div class="tex2jax_ignore mathjax_ignore" style="overflow-x: auto; padding: 0.3em 0">{mathml}</div>'
        return f"{shown}<small>{source}</small>"

    def _marked(self) -> str:
        start, end = self.place or (0, 0)
        fault = self.source[start:end]
        is_whole = fault.count("{") == fault.count("}") and fault.count(r"\left") == fault.count(r"\right")
        return (
            rf"{self.source[:start]}{{\color{{{_MARK}}} {fault}}}{self.source[end:]}"
            if fault and is_whole
            else self.source
        )


def _mathml(latex: str) -> str | None:
    from latex2mathml.converter import convert_to_element

    if len(latex) > _LONGEST or re.search(r"\\(?:newcommand|def|newenvironment)", latex):
        return None
    try:
        return _written(convert_to_element(printable(latex).replace(" ~ ", r" \sim ")))
    except Exception:  # The converter has no base class for its errors.
        return None


def _written(element: Element) -> str:
    tag = element.tag if element.tag in _TAGS else "mrow"
    kept = {k: v for k, v in element.attrib.items() if k in _ATTRIBUTES and _PLAIN_VALUE.fullmatch(v)}
    kept |= {"displaystyle": "true"} if tag == "math" else {}
    kept |= {"mathbackground": f"{_MARK}22"} if kept.pop("mathcolor", "") == _MARK else {}
    kept |= {"mathcolor": _MARK} if "mathbackground" in kept else {}
    # The converter writes its own characters as entities.
    text = printable(unescape(element.text or ""))
    inert = as_html_text(text) if "$" in text or "\\" in text else escape(text)
    attributes = "".join(f' {name}="{value}"' for name, value in kept.items())
    return f"<{tag}{attributes}>{inert}{''.join(map(_written, element))}</{tag}>"
