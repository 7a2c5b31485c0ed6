"""The shapes that a document states in its own words: `X \\in \\mathbb{R}^{n \\times p}`, or "the n × p matrix X"."""

import re
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress

from linreg_sym import expr as ex
from linreg_sym.documents import Display
from linreg_sym.notation import Symbols, canonical_name, declare

_FONT = r"\\(?:mathbf|boldsymbol|bm|vec|mathsf|bf|mathrm|pmb)"
_LETTER = rf"(?:(?:{_FONT}|\\hat|\\tilde|\\bar)?[\s{{]*){{0,3}}?(?:\\[A-Za-z]+|[A-Za-z])[\s}}]*"
_NAME = rf"{_LETTER}(?:_(?:[\w*]|\{{[\w*|+-]+\}}))?"
_MEMBERSHIP = re.compile(
    r"(?:\\in\b|∈)\s*(?:\{?\s*\\(?:mathbb|Bbb|mathbf|mathcal|mathrm)\s*\{?\s*R[\s}]*|\\(?:R|Re|RR|reals)\b|ℝ|R\b)"
)
_EXPONENT = re.compile(r"\s*\^\s*(?:\{([^{}]*)\}|(\w))")
_SEPARATOR = re.compile(r"\\q?quad|\\text\s*\{[^{}]*\}|\\\\|\\forall|[;&]|\\[,: ]|\\begin\{\w+\*?\}")
_DIMENSIONS = re.compile(r"\s*(?:\([\w+ -]+\)|\w)\s*\\times\s*(?:\([\w+ -]+\)|\w)\s*")
_BETWEEN_DIMENSIONS_AND_NAME = re.compile(r"(?:[\w\s\[\]-]|\([/\w-]*\)){0,60}\b(?:matrix|vector)\]?(?:\([/\w-]*\))?\s*")
_IS_A = re.compile(r"\s*(?:is|be)\s+(?:an?|the)\s+")
_MATRIX_FOLLOWS = re.compile(r"(?:[\w\s\[\]-]|\([/\w-]*\)){0,40}\b(?:matrix|vector)")
_BOLD = re.compile(rf"{_FONT}\s*\{{?\s*(\\[A-Za-z]+|[A-Za-z])")
_REACH = 80


def stated_shapes(displays: Sequence[Display], clocks: Container[str]) -> dict[Display, list[ex.Variable]]:
    """The variables whose shapes each formula states."""
    bold = {match[1].lstrip("\\") for display in displays for match in _BOLD.finditer(display.source)}
    stated: dict[Display, list[ex.Variable]] = {}
    for place, display in enumerate(displays):
        for name, shape in (*_memberships(display.source), *_dimensions(displays, place)):
            with suppress(ex.NotationError):
                symbols: Symbols = declare(f"{canonical_name(name)}: {shape}")
                # Fonts are not read, so a plain y ∈ ℝ must not make a scalar of the bold vector y.
                variables = [v for v in symbols.variables if not (v.is_scalar and v.name in bold)]
                stated.setdefault(display, []).extend(
                    v for v in variables if v.name[-1] in clocks or not _is_indexed(v)
                )
    return stated


def _is_indexed(variable: ex.Variable) -> bool:
    return variable.name[-2:] in ("_i", "_j", "_k", "_n") and not variable.shape.is_matrix


def _memberships(source: str) -> Iterator[tuple[str, str]]:
    for membership in _MEMBERSHIP.finditer(source):
        exponent = _EXPONENT.match(source, membership.end())
        shape = exponent[1] or exponent[2] if exponent else "scalar"
        clause = _SEPARATOR.split(source[max(0, membership.start() - _REACH) : membership.start()])[-1]
        for name in reversed(clause.split(",")):
            if not re.fullmatch(rf"\s*{_NAME}\s*", name):
                break
            yield name, "positive" if shape == "+" else shape


def _dimensions(displays: Sequence[Display], place: int) -> Iterator[tuple[str, str]]:
    if not _DIMENSIONS.fullmatch(displays[place].source) or place + 1 == len(displays):
        return
    before, display, after = displays[max(place - 1, 0)], displays[place], displays[place + 1]
    if _IS_A.fullmatch(display.prose) and _MATRIX_FOLLOWS.match(after.prose):
        named = before
    elif _BETWEEN_DIMENSIONS_AND_NAME.fullmatch(after.prose):
        named = after
    else:
        return
    if len(named.source) < _REACH and re.fullmatch(rf"\s*{_NAME}\s*", named.source):
        yield named.source, display.source
