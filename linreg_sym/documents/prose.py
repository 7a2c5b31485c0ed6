"""Finding the formulas among the words of an answer, with or without dollar signs around them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

from linreg_sym.notation import GREEK, Symbols, split_statements

_DISPLAYS = r"(?:equation|align|aligned|alignat|flalign|gather|gathered|eqnarray|multline|split|displaymath)\*?"
_DELIMITED = re.compile(
    rf"\$\$(?P<dollars>.+?)\$\$|(?<!\\)\\\[(?P<brackets>.+?)\\\]|```math\n(?P<fence>.+?)```"
    rf"|(?P<environment>\\begin\{{(?P<name>{_DISPLAYS})\}}.+?\\end\{{(?P=name)\}})"
    r"|(?<!\\)\$`?(?P<inline>(?:[^$\n]|\n(?!\n))+?)`?\$|(?<!\\)\\\((?P<parentheses>.+?)\\\)"
    r"|(?<!`)`(?P<code>[^`\n]+)`(?!`)",
    re.DOTALL,
)
_INLINE = ("inline", "parentheses", "code")
_PICTURE = re.compile(r"!\[[^\]\n]{0,200}\]\([^)\n]{0,500}\)|<img\b[^>]{0,500}>|\\includegraphics\S*")
_MARKUP = re.compile(
    r"^[ \t]*(?:(?:>[ \t]*)+(?![=>])|#+[ \t].*[A-Za-z]{3}:?$|#+[ \t]"
    r"|[0-9]{1,2}[.)][ \t]+(?![-+*/])|[*•][ \t]+|\([a-z0-9]\)[ \t])"
    r"|^[ \t]*[-+][ \t]+(?=[$`]|[A-Za-z]{3,}[ :])|https?://\S+"
    r"|(?<!\S)<?[\w.+-]{2,64}@[\w.-]{2,100}\.(?:com|org|net|edu|ac\.[a-z]{2})\b>?|</?(?:br|p|div|span|b|em|strong|center)\b[^<>]{0,200}>"
    r"|\\(?:begin|end)\{(?:enumerate|itemize|description|center|proof|solution|answer|quote|questions|parts)\}"
    r"|\\(?:item|noindent|par|newpage|clearpage|medskip|bigskip|smallskip|hfill|hrule|qed|maketitle)\b|\\vspace\*?\{[^}]*\}"
    r"|[∎□■✓✔]|(?<=\S)[ \t]{1,40}[#%][ \t].*",
    re.MULTILINE,
)
_LAYOUT = re.compile(r"\\(?:begin|end|vspace)\*?\{[^}]{0,40}\}|\\[A-Za-z]+|```[a-z]*|<[^<>]{0,200}>")
_CODE_FENCE = re.compile(r"^[ \t]*(?:```|~~~)(?:[a-z]*[ \t]*$)?|```", re.MULTILINE)
_STRUCK_OUT = re.compile(r"~~[^~\n]+~~")
_EMPHASIS = re.compile(r"(?<!\S)(\*\*|__)(?=\S)([^\n]{1,2000}?)(?<=\S)\1(?=[\s.,:;]|$)")
_STYLED_WORDS = re.compile(r"\\(?:textbf|textit|emph|underline)\{([^{}\\]{3,200})\}")
_COMMENT = re.compile(r"(?<!\\)%.*")
_OTHER_SCRIPTS = r"\u0400-\u0e7f\u3000-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(rf"\n|[{_OTHER_SCRIPTS}]+|(?:\\(?:text[a-z]*|mbox|tag)\{{[^{{}}]*\}}|[^\s{_OTHER_SCRIPTS}])+")
_WORD = re.compile(r"""[("“*_]*([^\W\d_]+)(?:['’](?:s|t|m|re|ve|ll|d)|(?:-[^\W\d_]{3,})+)?[.,:;!?)"”*_]*""")
_ABBREVIATION = re.compile(r"\(?(?:[a-z]\.){2,},?|[—–?!]+|--+|[%#]+|:\)|w\.r\.t")
_LATIN = re.compile(r"[A-Za-zÀ-ÖØ-öø-ž]+")
_SHORT_WORDS = frozenset(
    "am an and are as at be but by can do for get got has if in is it its me my no not now of on or say see set so the "  # noqa: SIM905
    "then this thus to try two us use was way we where why with yes yet you hence gives because since which "
    "that".split()
)
_OPERATIONS = frozenset(
    "minus plus times twice half negative inverse inverted transpose transposed squared divided multiplied over not "  # noqa: SIM905
    "reciprocal root".split()
)
_HEDGES = frozenset(("or", "either", "maybe", "perhaps", "possibly", "alternatively"))
_FILLERS = frozenset(("of", "by", "the"))

_Kind = Literal["word", "bare", "inline", "display", "break"]


class Span(NamedTuple):
    """`alone` tells a display, or a line without words, from a formula inside a sentence."""

    text: str
    alone: bool
    hedged: bool = False
    """Whether it is offered as one of several, as by “or”."""
    operation: str = ""
    """A word beside it that may be part of the formula, such as “minus”."""


@dataclass
class Passage:
    spans: list[Span] = field(default_factory=list)
    has_picture: bool = False
    has_words: bool = False


class _Token(NamedTuple):
    kind: _Kind
    text: str

    @property
    def word(self) -> str:
        return re.sub(r"\W", "", self.text).lower() if self.kind == "word" else ""


_BREAK = _Token("break", "\n")


def formulas_in(text: str, symbols: Symbols) -> Passage:
    text, pictures = _PICTURE.subn(" ", text)
    has_words = re.search(r"[^\W_]", _LAYOUT.sub("", text)) is not None
    text = _STYLED_WORDS.sub(r"\1", _EMPHASIS.sub(r"\2", _MARKUP.sub(" ", _STRUCK_OUT.sub(" ", text))))
    tokens = _settled([_BREAK, *_tokens(text, symbols), _BREAK], symbols)
    passage = Passage(has_picture=bool(pictures), has_words=has_words)
    last_end = -1
    for start, end in _runs(tokens):
        span = _span(tokens, start, end)
        # Lines that follow each other without delimiters are the rows of one display.
        if start == last_end + 1 and tokens[last_end] is _BREAK and tokens[start].kind == "bare" and span.alone:
            before = passage.spans.pop()
            span = before._replace(text=f"{before.text}\n{span.text}")
        passage.spans.append(span)
        last_end = end if tokens[end - 1].kind == "bare" and span.alone else -1
    return passage


def _tokens(text: str, symbols: Symbols) -> Iterator[_Token]:
    place = 0
    for match in _DELIMITED.finditer(text):
        yield from _undelimited(text[place : match.start()], symbols)
        group = next(name for name, found in match.groupdict().items() if found is not None)
        yield _Token("inline" if group in _INLINE else "display", _unwrapped(match[group]))
        place = match.end()
    yield from _undelimited(text[place:], symbols)


def _unwrapped(formula: str) -> str:
    """In LaTeX a line end is a space, but people also write one equation to a line."""
    lines = _COMMENT.sub("", formula).strip().split("\n")
    return ("\n" if sum("=" in line for line in lines) > 1 else " ").join(lines)


def _undelimited(text: str, symbols: Symbols) -> Iterator[_Token]:
    for piece in _TOKEN.findall(_CODE_FENCE.sub(" ", text)):
        yield _BREAK if piece == "\n" else _Token("word" if _role(piece, symbols) else "bare", piece)


@lru_cache(maxsize=4096)
def _role(piece: str, symbols: Symbols) -> Literal["", "word", "operator"]:
    """What a piece between spaces is by its own looks: nothing, if it is mathematics."""
    match = _WORD.fullmatch(piece)
    if match is None:
        return "word" if _ABBREVIATION.fullmatch(piece) or re.match(f"[{_OTHER_SCRIPTS}]", piece) else ""
    letters = match[1]
    if not _LATIN.fullmatch(letters):
        return "word" if re.match(f"[{_OTHER_SCRIPTS}]", letters) else ""
    if letters in symbols.spellings or (len(letters) == 1 and not re.search(r"['’]\w", piece)):
        return ""
    if letters.lower() in _SHORT_WORDS or not letters.isascii() or re.search(r"['’]\w\w|I['’]", piece):
        return "word"
    tokens = [token for statement in split_statements(letters, symbols) for token in statement.sides[0].tokens]
    if len(tokens) == 1 and tokens[0].type == "OPERATOR":
        return "operator"
    known = {*symbols.bases, *GREEK, "I", "T", "const"}
    is_formula = tokens and all(token.value in known or symbols.is_indexable(token.value) for token in tokens)
    return "" if is_formula or (len(letters) == 2 and not re.search("[aeiou]", letters.lower())) else "word"


def _settled(tokens: list[_Token], symbols: Symbols) -> list[_Token]:
    """Decide the pieces that only their neighbours can tell."""
    for place in range(len(tokens) - 2, 0, -1):
        before, token, after = tokens[place - 1 : place + 2]
        goes_on = before.kind == "bare" and not before.text.endswith((".", ",", ":", ";"))
        if token.kind == "bare" and token.text.lstrip("(") in ("I", "a", "A") and after.kind == "word" and not goes_on:
            tokens[place] = token._replace(kind="word")
        elif token.kind == "word" and token.word not in _SHORT_WORDS | _OPERATIONS | _HEDGES and token.text.isascii():
            is_followed = after.kind == "bare" and token.text[-1].isalpha()
            is_applied = is_followed and _role(token.text, symbols) == "operator" and "imum" not in token.word
            is_operand = (goes_on and before.text[-1] in "+-*/=@^") or (is_followed and after.text[0] in "+*/@^")
            if is_applied or is_operand or (goes_on and is_followed):
                tokens[place] = token._replace(kind="bare")
    return tokens


def _ends_sentence(token: _Token) -> bool:
    is_stop = token.text.endswith(".") and token.text != "." and not token.text.endswith((r"\left.", r"\right."))
    return token.kind == "bare" and is_stop


def _runs(tokens: list[_Token]) -> Iterator[tuple[int, int]]:
    """Where each stretch of mathematics starts and ends."""
    start = None
    for place, token in enumerate(tokens):
        before = tokens[place - 1]
        ends = token.kind in ("word", "break", "display") or before.kind == "display"
        ends = ends or before.kind == token.kind == "inline"
        if start is not None and (ends or _ends_sentence(before)):
            if any(re.search(r"\w", part.text) for part in tokens[start:place]):
                yield start, place
            start = None
        if start is None and token.kind not in ("word", "break"):
            start = place


def _span(tokens: list[_Token], start: int, end: int) -> Span:
    text = " ".join(token.text for token in tokens[start:end]).strip(' ,;:?"“”')
    text = text.removesuffix("!") if tokens[start - 1].kind == "word" else text
    text = re.sub(r" \([0-9.]+$", "", text) if tokens[end].kind == "word" else text
    if text.startswith("(") and text.count("(") > text.count(")") and tokens[end].kind == "word":
        text = text[1:]
    elif text.rstrip(".").endswith(")") and text.count("(") < text.count(")") and tokens[start - 1].kind == "word":
        text = text.rstrip(".")[:-1]
    is_own_line = "word" not in (tokens[start - 1].kind, tokens[end].kind)
    before = [token.word for token in reversed(tokens[max(0, start - 3) : start]) if token.word not in _FILLERS]
    beside = [*before[:1], "" if _ends_sentence(tokens[end - 1]) or tokens[end].word == "not" else tokens[end].word]
    operation = next((word for word in beside if word in _OPERATIONS), "")
    return Span(text, tokens[start].kind == "display" or is_own_line, not _HEDGES.isdisjoint(beside), operation)


def without_quotation(text: str, quoted: str) -> str:
    """The text without the paragraphs of `quoted`, however they were wrapped, indented or marked as a quotation."""
    for pattern in _quotations(quoted):
        text = pattern.sub(" ", text, count=1)
    return text


@lru_cache(maxsize=256)
def _quotations(quoted: str) -> list[re.Pattern[str]]:
    # A paragraph that is only a formula may well be a line of the answer too.
    paragraphs = [part for part in re.split(r"\n\s*\n", quoted) if re.search(r"\w\w", _DELIMITED.sub("", part))]
    words = [paragraph.split() for paragraph in paragraphs]
    return [re.compile(r"[*_]{0,2}" + r"[\s>]+".join(map(re.escape, run)) + r"[*_]{0,2}") for run in words if run[1:]]
