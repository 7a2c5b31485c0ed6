"""The lexer's base: a cursor over the text, arguments in braces, names, and sub- and superscripts."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace

from linreg_sym import expr as ex
from linreg_sym.notation.lexing.tokens import Token
from linreg_sym.notation.lexing.vocabulary import CALLED, CONSTANT_WORDS, LINKING_WORDS, OPERATORS, UNSUPPORTED
from linreg_sym.notation.limits import MAX_NESTING
from linreg_sym.notation.names import (
    ACCENT_MARKS,
    ACCENTS,
    GREEK,
    INDEX_LETTERS,
    LETTER_NAMES,
    extend_name,
    is_plain_name,
    label_of,
)
from linreg_sym.notation.symbols import Symbols

_SPACE = re.compile(r"\s*")
_WORD = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,40}")
_LETTERS = re.compile(r"[A-Za-z]{1,80}")
_DIGITS = re.compile(r"[0-9]+")
_DECIMAL = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_ONE_PIECE = re.compile(r"\\[A-Za-z]+|\\?.", re.DOTALL)
_BRACKET_NEXT = re.compile(r"\s*(?:\}\s*)?(?:\\!\s*)?(?:\\left|\\[bB]igg?l?)?\s*(?:[(\[]|\\\{)")
_ACCENT_SUFFIX = re.compile(f"({'|'.join(ACCENTS)})(?![a-z])")
_SHORT_SCRIPT = re.compile(r"\s*(?:\{[^{}]{1,40}\}|[*∗]|\\(?:ast|star)(?![a-z]))")
_LONE_MINUS = re.compile(r"\{\s*-\s*\}|-(?=[\s_)\]},&=+-]|$)(?!\s*[0-9])")
_MARK_NAMES = {mark: accent for accent, mark in ACCENT_MARKS.items()} | {"\u0305": "bar"}
_OPENINGS = frozenset(word[:2] for word in (*GREEK, *CONSTANT_WORDS, *CALLED, *OPERATORS, "Id"))
_ALWAYS_KNOWN = INDEX_LETTERS | set("IEed")
_SCRIPT_NAMES = {("SIGN", "+"): "†", ("TIMES", "*"): "*", ("POSTFIX", "'"): "⊤"}
SUPERSCRIPTS = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁱʲᵏⁿᵀᵗᴺᴹᐟ", "0123456789+-()ijknTtNM/", strict=True))
SUBSCRIPTS = dict(zip("₀₁₂₃₄₅₆₇₈₉₊₋₌ᵢⱼₖₗₘₙₚₜₓ", "0123456789+-=ijklmnptx", strict=True))


class Scanner:
    def __init__(self, text: str, symbols: Symbols) -> None:
        self.text = text
        self.symbols = symbols
        self.at = 0
        self.tokens: list[Token] = []
        self.depth = 0
        self.script = ""

    def step(self) -> None:
        """Read one piece of the text."""
        raise NotImplementedError

    def emit(self, kind: str, value: str, start: int) -> None:
        self.tokens.append(Token(kind, value, start, self.at))

    def fail(self, kind: type[ex.NotationError], message: str, start: int) -> None:
        self.tokens.append(Token("ERROR", "", start, self.at, kind(message, (start, self.at))))

    def last_is(self, *kinds: str) -> bool:
        return bool(self.tokens) and self.tokens[-1].type in kinds

    def take(self, pattern: re.Pattern[str]) -> str:
        """Step over a match at the cursor, if there is one."""
        match = pattern.match(self.text, self.at)
        if match is None:
            return ""
        self.at = match.end()
        return match[0]

    def peek(self) -> str:
        """The next character after white space."""
        self.take(_SPACE)
        return self.text[self.at : self.at + 1]

    def bracket_follows(self, place: int) -> bool:
        return _BRACKET_NEXT.match(self.text, place) is not None

    def raw_argument(self) -> str:
        """The text of a command's argument, unread."""
        if self.peek() != "{":
            return self.take(_ONE_PIECE)
        start, level = self.at, 0
        for brace in _BRACE.finditer(self.text, start):
            level += (brace[0] == "{") - (brace[0] == "}")
            if not level:
                self.at = brace.end()
                return self.text[start + 1 : self.at - 1]
        self.at = len(self.text)
        self.fail(ex.NotationError, "A brace { is never closed.", start)
        return ""

    def argument(self) -> None:
        """Read a command's argument: a pair of braces, or one piece."""
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise ex.LimitExceeded(f"The formula is nested more than {MAX_NESTING} deep, which is the limit.")
        first, start = self.peek(), self.at
        if first == "{":
            self.at += 1
            while self.at < len(self.text) and self.text[self.at] != "}":
                self.step()
            if self.at == len(self.text):
                self.fail(ex.NotationError, "A brace { is never closed.", start)
            else:
                self.at += 1
        elif first.isascii() and first.isalnum():
            self.at += 1
            self.emit("NUMBER" if first.isdigit() else "NAME", first, start)
        elif first in ("", "}"):
            self.fail(ex.NotationError, "An argument is missing.", max(start - 1, 0))
        else:
            self.step()
        self.depth -= 1

    def enclosed(self, read: Callable[[], None], bracket: str = "{") -> None:
        """Put what `read` reads into a bracket of its own."""
        self.emit("OPEN", bracket, self.at)
        read()
        self.emit("CLOSE", bracket, self.at)

    def word(self, start: int) -> None:
        """Read the longest known word at the head of a run of letters, or else one letter."""
        self.at = start
        run, letters = _WORD.match(self.text, start), self.take(_LETTERS)
        assert run is not None
        spellings, fresh = self.symbols.spellings, not self.text[start - 1 : start].isalpha()
        if fresh and len(letters) > 1 and letters not in spellings and self._is_prose(letters, start):
            return
        opening = run[0][:2]
        may_be_word = len(opening) > 1 and (opening in _OPENINGS or any(s.startswith(opening) for s in spellings))
        for length in range(len(run[0]) if may_be_word else 0, 1, -1):
            self.at = start + length
            if self._known_word(run[0][:length], start):
                break
        else:
            self.at = start + 1
            if not self.script and not self.symbols.is_open and not self._is_known(letters[0]):
                start = self._unknown_word(start, start + len(letters))
            if self.at == start + 1 and len(letters) == 1 and not self.script:
                self.take(_DIGITS)
            self.emit("NAME", self.text[start : self.at], start)

    def _unknown_word(self, start: int, end: int) -> int:
        """Take the whole word around an unknown letter, so that the complaint is about the word."""
        first = start
        while (
            self.last_is("NAME") and self.tokens[-1].end == first and self.text[self.tokens[-1].start : first].isalpha()
        ):
            first = self.tokens[-1].start
            if end - first > 2 and self.text[first:end].isascii() and self.text[first:end].islower():
                start = self.tokens.pop().start
            else:
                break
        self.at = end if end - start > 2 else self.at
        return start

    def _is_known(self, letter: str) -> bool:
        return letter in self.symbols.bases or letter in _ALWAYS_KNOWN or letter.upper() in self.symbols.bases

    def _is_prose(self, letters: str, start: int) -> bool:
        if letters in UNSUPPORTED and self.bracket_follows(self.at):
            self.fail(ex.Unreadable, f"The function {letters} is outside the notation.", start)
        elif letters.lower() in LINKING_WORDS and not self.script and not set(letters) <= self.symbols.bases:
            self.emit("CONNECTIVE", LINKING_WORDS[letters.lower()], start)
        else:
            return False
        return True

    def _known_word(self, word: str, start: int) -> bool:
        called = word in CALLED and self.bracket_follows(self.at)
        if word in self.symbols.spellings:
            self.emit("NAME", self.symbols.spellings[word], start)
        elif set(word) <= self.symbols.bases and not called and not self._is_plainly_an_operator(word):
            return False
        elif word in GREEK or (word == "Id" and "d" not in self.symbols.bases and not self.symbols.is_open):
            self.emit("NAME", word, start)
        elif word in CONSTANT_WORDS:
            self.at += self.text.startswith(".", self.at)
            self.emit("NAME", "const", start)
        elif called or (word in OPERATORS and self.script != "_"):
            self.operator(CALLED.get(word) or OPERATORS[word], start, spelled=True)
        else:
            return False
        return True

    def _is_plainly_an_operator(self, word: str) -> bool:
        """Only `tr` and `ln` are short enough to be taken for a product of two symbols."""
        return word in OPERATORS and (len(word) > 2 or self.bracket_follows(self.at))

    def operator(self, name: str, start: int, spelled: bool = False) -> None:
        if name in ("min", "max") and self.last_is("OPERATOR") and self.tokens[-1].value == "arg":
            name, start = f"arg{name}", self.tokens.pop().start
        elif name in ("sum", "prod") and spelled and self.text.startswith("(", self.at):
            name = f"{name}_of"
        self.emit("OPERATOR", name, start)

    def foreign_character(self, char: str, start: int) -> None:
        """Greek and styled letters, accents, raised and lowered signs."""
        for table, kind in ((SUPERSCRIPTS, "^"), (SUBSCRIPTS, "_")):
            if char in table:
                return self._small_script(table, kind, start)
        first, *marks = list(unicodedata.normalize("NFKD", char))
        if first in _MARK_NAMES and self.last_is("NAME"):
            marks = [first]
        elif first in LETTER_NAMES or (first.isascii() and first.isalnum() and set(marks) <= set(_MARK_NAMES)):
            self.emit("NUMBER" if first.isdigit() else "NAME", LETTER_NAMES.get(first, first), start)
        elif marks[:1] == ["⁄"]:
            return self.emit("NUMBER", f"{first}/{''.join(marks[1:])}", start)
        elif unicodedata.category(char) == "Cf" or char == "\u20d7":
            return None
        else:
            kind_of_error = ex.NotationError if char.isascii() and char != "!" else ex.Unreadable
            return self.fail(kind_of_error, f"The character {char!r} is outside the notation.", start)
        for mark in filter(_MARK_NAMES.__contains__, marks):
            self.tokens[-1].value = extend_name(self.tokens[-1].value, _MARK_NAMES[mark])
            self.tokens[-1].end = self.at
        return None

    def _small_script(self, table: dict[str, str], kind: str, start: int) -> None:
        while self.text[self.at : self.at + 1] in table:
            self.at += 1
        script = "".join(table[char] for char in self.text[start : self.at])
        self.read_instead(f"{kind}{{{script}}}", start)

    def read_instead(self, piece: str, start: int) -> None:
        """Read another spelling of the text between `start` and the cursor."""
        inner = type(self)(piece, self.symbols)
        inner.step()
        self.tokens.extend(Token(token.type, token.value, start, self.at, token.error) for token in inner.tokens)

    def subscript(self, start: int) -> None:
        if self.last_is("NAME") and (self._name_goes_on() or self._signs_go_on(start)):
            return
        self.emit("SUB", "", start)
        marker, outer, self.script = self.tokens[-1], self.script, "_"
        self.enclosed(self._subscript_argument)
        marker.value, self.script = label_of(self.text[start + 1 : self.at]), outer

    def _name_goes_on(self) -> bool:
        """Plain text spells the rest of a name out: `β_hat`, `\\hat w_MAP`."""
        name, run = self.tokens[-1], _LETTERS.match(self.text, self.at)
        if run is None:
            return False
        declared = [run[0][:n] for n in range(min(len(run[0]), 40), 1, -1) if self.symbols.has(name.value, run[0][:n])]
        accent = _ACCENT_SUFFIX.match(run[0])
        if not declared and not accent and not (self.symbols.is_open and len(run[0]) > 1 and self._is_label(run)):
            return False
        suffix = declared[0] if declared else accent[0] if accent else run[0]
        self.at += len(suffix)
        name.value, name.end = extend_name(name.value, suffix), self.at
        return True

    def _signs_go_on(self, start: int) -> bool:
        """A subscript that can only be part of a name: `K_*`, `K_{**}`, `P_{k|k-1}`. In `k_{*i}` an index follows."""
        name, script = self.tokens[-1], _SHORT_SCRIPT.match(self.text, self.at)
        if script is None or name.value == "E" or not name.value.isascii():
            return False
        label = label_of(script[0])
        is_entry = label in ("*i", "*j") and "," not in script[0]
        is_name = is_entry or label in ("star", "**") or ("|" in label or ("*" in label and "," not in script[0]))
        extended = extend_name(name.value, "star" if is_entry else label)
        if not is_name or not is_plain_name(extended):
            return False
        self.at = script.end()
        name.value, name.end = extended, self.at
        if is_entry:
            self.read_instead(f"_{label[1]}", start)
        return True

    def _is_label(self, run: re.Match[str]) -> bool:
        return run[0] in ("ML", "MLE", "MAP", "OLS", "LS", "ridge", "new", "old", "xx", "xy", "yy")

    def _subscript_argument(self) -> None:
        first, start = self.peek(), self.at
        pair = self.text[start : start + 2]
        if first.isascii() and first.isdigit():
            self.emit("NUMBER", self.take(_DIGITS), start)
        elif first == "(":
            self._parenthesis()
        elif len(pair) == 2 and set(pair) <= INDEX_LETTERS - self.symbols.bases:
            self.argument()
            self.argument()
        elif first.isascii() and first.isalpha():
            self._letter_or_word()
        else:
            self.argument()
        if self.tokens[-1].type in ("SIGN", "TIMES") and self.tokens[-2].type == "OPEN":
            self.tokens[-1].type = "NAME"

    def _letter_or_word(self) -> None:
        start = self.at
        letters = self.take(_LETTERS)[:40]
        for word in (letters[:length] for length in range(len(letters), 0, -1)):
            if len(word) == 1 or word in GREEK or word in self.symbols.spellings or word in ("inf", "fro", "max"):
                self.at = start + len(word)
                self.emit("NAME", self.symbols.spellings.get(word, word), start)
                return

    def _parenthesis(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise ex.LimitExceeded(f"The formula is nested more than {MAX_NESTING} deep, which is the limit.")
        level, seen = 0, len(self.tokens)
        while self.at < len(self.text):
            self.step()
            level += sum((token.type == "OPEN") - (token.type == "CLOSE") for token in self.tokens[seen:])
            seen = len(self.tokens)
            if level <= 0:
                break
        self.depth -= 1

    def _label_goes_on(self) -> bool:
        """A raised word that completes a declared name, as in `\\hat\\beta^{ridge}`."""
        name, start, count = self.tokens[-1], self.at, len(self.tokens)
        label = label_of(self.raw_argument()) if self.peek() == "{" else ""
        if len(label) < 2 or not label.isalpha() or not self.symbols.has(name.value, label):
            self.at = start
            del self.tokens[count:]
            return False
        name.value, name.end = extend_name(name.value, label), self.at
        return True

    def _minus_goes_on(self) -> bool:
        """A raised minus with nothing after it is part of a name, as in the prior covariance `P_k^-`."""
        if not _LONE_MINUS.match(self.text, self.at):
            return False
        kinds = [token.type for token in self.tokens[-8:]]
        back = kinds[::-1].index("SUB") + 2 if kinds[-1:] == ["CLOSE"] and "SUB" in kinds else 1
        script = kinds[len(kinds) - back + 1 :]
        if kinds[-back:][:1] != ["NAME"] or script.count("CLOSE") > 1 or self.tokens[-back].value == "e":
            return False
        self.take(_LONE_MINUS)
        self.tokens[-back].value = extend_name(self.tokens[-back].value, "minus")
        self.tokens[-1].end = self.at
        return True

    def superscript(self, value: str, start: int) -> None:
        if self.last_is("NAME") and self.tokens[-1].value in self.symbols.labelled and self._label_goes_on():
            return
        if self._minus_goes_on():
            return
        self.emit("SUP", value, start)
        opening, outer, self.script = len(self.tokens), self.script, "^"
        self.enclosed(self._superscript_argument)
        self.script = outer
        inner = self.tokens[opening + 1 : -1]
        if _is_one_superscript(inner):  # X^{^T}, to set it higher
            del self.tokens[opening - 1 : opening + 1], self.tokens[-1]
            return
        if _is_one_superscript(inner[1:]) and _is_t(inner[0]):  # X^{T^{-1}}
            self.tokens.insert(opening + 2, replace(self.tokens.pop(), start=inner[0].end, end=inner[0].end))
            return
        if inner and (inner[0].type, inner[0].value) in _SCRIPT_NAMES and (len(inner) == 1 or _is_t(inner[1])):
            inner[0].type, inner[0].value = "NAME", _SCRIPT_NAMES[inner[0].type, inner[0].value]
        if [token.value for token in inner] == ["-"]:
            self.fail(ex.Unreadable, "A generalised inverse is outside the notation: write ^+ or ^{-1}.", start)
        elif len(inner) > 1 and inner[0].value == "⊙":
            self.tokens[opening - 1].value = ".^"
            del self.tokens[opening + 1]
        elif (count := _final_transpose(inner)) and _takes_a_transpose(inner[:-count]):
            self.tokens[-count - 1 :] = [self.tokens[-1], Token("POSTFIX", "'", inner[-count].start, self.at)]

    def _superscript_argument(self) -> None:
        first, start = self.peek(), self.at
        if first in ("-", "−"):
            self.step()
            first, start = self.peek(), self.at
        if first.isascii() and first.isdigit():
            self.emit("NUMBER", self.take(_DECIMAL), start)
        elif first == "(":
            self._parenthesis()
        elif first.isascii() and first.isalpha() and first != "T":
            self._letter_or_word()
        else:
            self.argument()


def _is_t(token: Token) -> bool:
    return token.type == "NAME" and token.value in ("T", "⊤")


def _is_one_superscript(tokens: list[Token]) -> bool:
    kinds = [token.type for token in tokens]
    return kinds[:2] == ["SUP", "OPEN"] and kinds.count("CLOSE") == 1 and kinds[-1] == "CLOSE"


def _final_transpose(tokens: list[Token]) -> int:
    """How many tokens at the end of a superscript spell `T`, a prime or `^T`."""
    if [token.type for token in tokens[-4:]] == ["SUP", "OPEN", "NAME", "CLOSE"]:
        return 4 * _is_t(tokens[-2])
    return int(bool(tokens) and (_is_t(tokens[-1]) or tokens[-1].type == "POSTFIX"))


def _takes_a_transpose(tokens: list[Token]) -> bool:
    """Whether a superscript such as `(i)T` or `*T` is two superscripts."""
    values = [token.value for token in tokens]
    return values in (["*"], ["†"], ["-", "1"]) or (len(values) == 3 and values[::2] == ["(", "("])
