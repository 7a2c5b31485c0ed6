"""A document's own words: names of several letters, functions, primes and raised labels."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from linreg_sym import expr as ex
from linreg_sym.notation import (
    CALLED,
    CONSTANT_WORDS,
    GREEK,
    LINKING_WORDS,
    OPERATORS,
    Side,
    Symbols,
    Token,
    extend_name,
    label_of,
)
from linreg_sym.notation.conventions import ESTIMATORS, FUNCTIONS, PARAMETERS

_UPRIGHT_WORD = re.compile(
    r"(?<![_^])(?<![_^]\{)(?:\\(?:math(?:rm|it|sf|tt|cal)|operatorname)\s*\{\s*([A-Za-z]{2,20})\s*\}"
    r"|\\text(?:rm|it|sf|tt|bf)?\s*\{\s*([a-z]?[A-Z]{2,20}|[A-Za-z]{2,20}(?=\}(?:\(|\\left\())|[A-Z][a-z]+(?=\}[\s&]*=))"
    r"|(?<![\\A-Za-z])((?:[Ll]oss|[Cc]ost|[Ee]rror|Err|[Bb]ias|SS(?=_)|[AB]IC|KL|[RTEM]SS|SS[ERT]|R?MSE|NLL|LL)\b|[a-z]{4,12}(?=\()))"
)
_RESERVED = frozenset((*OPERATORS, *CALLED, *CONSTANT_WORDS, *LINKING_WORDS, *GREEK, "Id"))
_RAISED_LABEL = re.compile(rf"\(?({'|'.join(sorted(ESTIMATORS))}|new|old|true|train|test)\)?", re.IGNORECASE)
_BLOCK = re.compile(r"[12]{2}|[ab]{2}|[xy]{2}")
"""Σ¹² is a block of the inverse of Σ, and no power."""
_WRITTEN_TRANSPOSE = re.compile(r"\^\s*\{?\s*(?:\\(?:math|text)?[a-z]*\s*\{?\s*)?T|\\top|\\intercal|ᵀ")
_GAP = re.compile(
    r"(?:\s*(?:\\q?quad|\\hspace\{[^{}]*\}|\\hfill|\\[lc]?dots|\.{3,}|-{2,}|(?:\\[;: ]|~)\s*(?:\\[;: ]|~)+|&))+\s*$"
)
_CLOCK = re.compile(
    r"_\{\s*([a-z])\s*(?:[-+]\s*1\s*)?(?:\||\\mid\b|\\vert\b)\s*\1\b|_\{?([a-z])\}?\^\{?-[\s}]"
    r"|(?:[A-WZ]|\\Sigma|\\Lambda)[\s}]*_\{\s*([a-zN])\s*[-+]\s*1\s*\}"
)
_SUMMED = re.compile(r"\\(?:sum|prod)\s*(?:\\limits\s*)?_\s*\{?\s*([a-z])")
_MOMENT = re.compile(r"([A-Za-z])(?:[-+][0-9])?")
_RAISED_MINUS = re.compile(r"_(?:\w|\{[^{}]*\})\^(?:\{-\}|-\s)|\^(?:\{-\}|-)_")
_LOGISTIC = re.compile(r"sigmoid|logistic", re.IGNORECASE)


class Wording:
    def __init__(self, texts: Iterable[str], prose: str) -> None:
        text = "\n".join(texts)
        words = (match[1] or match[2] or match[3] for match in _UPRIGHT_WORD.finditer(text))
        self.words = {word: ex.Variable(word) for word in words if _is_name(word)}
        self.primes_are_names = _WRITTEN_TRANSPOSE.search(text) is not None
        self.is_logistic = _LOGISTIC.search(prose) is not None
        self.functions = set(FUNCTIONS)
        self.clocks = frozenset(map("".join, _CLOCK.findall(text))) - set(_SUMMED.findall(text))
        """The letters that count time, as in a filter: `H_k` is then a matrix of its own, and no row of H."""
        self.signs_are_names = _RAISED_MINUS.search(text) is not None

    def learn(self, side: Side, symbols: Symbols) -> None:
        """Nobody puts a lone name in brackets to multiply by it, so what stands before one is a function."""
        for name, argument in _lone_calls(side.tokens):
            if name not in symbols.names and (name != "E" or argument.partition("_star")[0] in (*PARAMETERS, "h")):
                self.functions.add(name)

    def for_parsing(self, symbols: Symbols, sides: Iterable[Side]) -> Symbols:
        """The table with the names that are functions in these sides, so that their brackets hold arguments."""
        called = {name for side in sides for name, _ in _lone_calls(side.tokens)}
        called = {name for name in called if type(symbols.names.get(name)) is not ex.Size or name == "p"}
        called |= {name for name in self.functions if name not in symbols.names} | self.words.keys()
        called |= {"sigma"} if self.is_logistic else set()
        parameters = {**dict.fromkeys(sorted(called), ()), **symbols.parameters}
        return replace(symbols, names={**self.words, **symbols.names}, parameters=parameters, is_open=True)

    def tidied(self, side: Side, symbols: Symbols) -> Side:
        """The side with primes and raised labels as parts of names, and with E as the expectation where it is one."""
        tokens: list[Token] = []
        source, at = _without_number(side), 0
        while at < len(source):
            token, at = source[at], at + 1
            is_name = token.type == "NAME" and token.value.isascii()
            labelled, after = self._labelled(side, at, symbols) if is_name else (token, at)
            if after > at:
                token, at = labelled, after
            elif is_name and _may_be_called(token.value, symbols) and _is_numbered_call(source[at : at + 7]):
                index = source[at + 3]  # l^{(i)}(w) is read as l_i(w).
                tokens += [token, replace(source[at], type="SUB", value=index.value), source[at + 1], index]
                token, at = source[at + 5], at + 6
            elif token.type == "SUP" and tokens and (end := _end_of_squared_call(source, at)):
                tokens += source[at + 3 : end]  # σ²(x) is read as σ(x)².
                tokens += source[at - 1 : at + 2]
                token, at = source[at + 2], end
            elif is_name and token.value == "E" and self._is_expectation(source, at, symbols):
                token = replace(token, type="OPERATOR", value="expectation")
            elif token.value == "*" and _is_whole_axis(source, at):
                token = replace(token, type="NAME", value=":")  # X_{i,*} is a row.
            tokens.append(token)
        return replace(side, tokens=tuple(tokens), span=(side.span[0], max([side.span[0], *(t.end for t in tokens)])))

    def _labelled(self, side: Side, at: int, symbols: Symbols) -> tuple[Token, int]:
        """The name before this place with the labels that follow it, and the place after them."""
        token, moment = side.tokens[at - 1], ""
        while at < len(side.tokens):
            label, length = self._label(side, at, token.value, symbols)
            if not label:
                break
            is_moment = side.tokens[at].type == "SUB"
            at += length
            moment = label if is_moment else moment
            name = token.value if is_moment else extend_name(token.value, label)
            token = replace(token, value=name, end=side.tokens[at - 1].end)
        return replace(token, value=extend_name(token.value, moment)) if moment else token, at

    def _label(self, side: Side, at: int, name: str, symbols: Symbols) -> tuple[str, int]:
        """A prime, a raised word or sign, or a moment of time at this place, and how many tokens it takes."""
        tokens = side.tokens
        if tokens[at].type == "SUB" and name not in ("I", "E"):
            moment = _MOMENT.fullmatch(tokens[at].value)
            if moment and moment[1] in self.clocks:
                return moment[0], _closing(tokens, at + 1) + 1 - at
        if tokens[at].type == "POSTFIX" and side.source[tokens[at].start] in "'’′":
            is_function = name in "EfghJL" and name not in symbols.names and at + 1 < len(tokens)
            is_called = is_function and tokens[at + 1].value == "("
            return ("prime", 1) if self.primes_are_names or is_called else ("", 0)
        if tokens[at].type == "SUP":
            end = _closing(tokens, at + 1)
            raised = label_of(side.source[tokens[at].end : tokens[end].end])
            if label := _RAISED_LABEL.fullmatch(raised):
                return label[1], end + 1 - at
            if raised == "prime" and self.primes_are_names:
                return raised, end + 1 - at
            if name[0].isupper() and _BLOCK.fullmatch(raised):
                return f"upper{raised}", end + 1 - at
            if raised == "+" and self.signs_are_names:
                return "plus", end + 1 - at
        return "", 0

    def _is_expectation(self, tokens: Sequence[Token], at: int, symbols: Symbols) -> bool:
        if at < len(tokens) and tokens[at].type == "SUB":
            at = _closing(tokens, at + 1) + 1
        if at == len(tokens) or tokens[at].type != "OPEN":
            return False
        declared = symbols.names.get("E")
        if tokens[at].value in ("[", "\\{"):
            return declared is None or declared.is_scalar
        return tokens[at].value == "(" and declared is None and "E" not in self.functions


def _is_name(word: str) -> bool:
    return word not in _RESERVED and word.lower() not in LINKING_WORDS and not (len(word) == 2 and word[0] == "d")


def _may_be_called(name: str, symbols: Symbols) -> bool:
    """In x^{(i)} (x^{(i)})ᵀ the bracket is a factor."""
    return name not in ("x", "y") and not symbols.is_indexable(name)


def _is_numbered_call(tokens: Sequence[Token]) -> bool:
    kinds = [token.type for token in tokens]
    return kinds == ["SUP", "OPEN", "OPEN", "NAME", "CLOSE", "CLOSE", "OPEN"] and tokens[-1].value == tokens[2].value


def _end_of_squared_call(tokens: Sequence[Token], at: int) -> int:
    values = [token.value for token in tokens[at : at + 6]]
    is_call = values[:4] == ["{", "2", "{", "("] and values[4:] == ["x", "("] and _is_next(tokens, at + 5, "CLOSE")
    return at + 6 if is_call else 0


def _is_whole_axis(tokens: Sequence[Token], at: int) -> bool:
    """Whether the star before this place is one of two subscripts."""
    around = [token.type for token in tokens[max(at - 2, 0) : at + 1 : 2]]
    return around in (["OPEN", "SEPARATOR"], ["SEPARATOR", "CLOSE"])


def _is_next(tokens: Sequence[Token], at: int, *kinds: str) -> bool:
    return at < len(tokens) and tokens[at].type in kinds


def _without_number(side: Side) -> Sequence[Token]:
    """The tokens without an equation's number or a remark in brackets, which a gap or dots set apart at the end."""
    tokens, depth = side.tokens, 0
    for place in range(len(tokens) - 1, 0, -1):
        depth += (tokens[place].type == "CLOSE") - (tokens[place].type == "OPEN")
        if depth <= 0:
            inner = {token.type for token in tokens[place + 1 : -1]}
            is_remark = tokens[place].value == "(" and ("RELATION" in inner or inner <= {"NUMBER", "TIMES", "STOP"})
            gap = _GAP.search(side.source, max(side.span[0], tokens[place].start - 40), tokens[place].start)
            return tuple(t for t in tokens if t.start < gap.start()) if is_remark and gap else tokens
    return tokens


def _closing(tokens: Sequence[Token], opening: int) -> int:
    depth = 0
    for place in range(opening, len(tokens)):
        depth += (tokens[place].type == "OPEN") - (tokens[place].type == "CLOSE")
        if depth <= 0:
            return place
    return len(tokens) - 1


def _lone_calls(tokens: Sequence[Token]) -> Iterable[tuple[str, str]]:
    """Each name that is followed by a bracket around one name or a list, with the first name in that bracket."""
    for place, token in enumerate(tokens):
        if token.type != "NAME" or not token.value.isascii() or token.value == "d":
            continue
        at = _after_subscript(tokens, place + 1)
        if at + 2 < len(tokens) and (tokens[at].type, tokens[at].value, tokens[at + 1].type) == ("OPEN", "(", "NAME"):
            end = _after_subscript(tokens, at + 2)
            if end < len(tokens) and tokens[end].type in ("CLOSE", "SEPARATOR", "BAR"):
                yield token.value, tokens[at + 1].value


def _after_subscript(tokens: Sequence[Token], at: int) -> int:
    return _closing(tokens, at + 1) + 1 if at < len(tokens) and tokens[at].type == "SUB" else at
