"""Text to tokens, for LaTeX, plain text, Unicode and MATLAB. What only changes the look is dropped here."""

import re
from collections.abc import Callable

from linreg_sym import expr as ex
from linreg_sym.notation.lexing import vocabulary as words
from linreg_sym.notation.lexing.row_scanner import OPTION, RowScanner
from linreg_sym.notation.lexing.tokens import MATLAB_SLASH, OPERAND_ENDS, Token
from linreg_sym.notation.limits import MAX_LENGTH
from linreg_sym.notation.names import LETTER_COMMANDS, extend_name, is_plain_name, label_of
from linreg_sym.notation.symbols import Symbols

_PIECE = re.compile(
    r"""(?P<space>[^\S\n]+|```[a-z]*)
      | (?P<inverse>(?<=\))(?:\.I\b|−1(?=\ ?[A-ZΑ-Ω𝐀-𝜛]))|\.inv\(\))
      | (?P<option>(?<=[,\ ])['"](?:fro|inf)['"])
      | (?P<letter>[A-Za-z])
      | (?P<grouped>[0-9]{1,3}(?:(?:\\,|\{,\})[0-9]{3})+(?![0-9.]))
      | (?P<command>\\(?:[A-Za-z]+|.|$))
      | (?P<number>(?:[0-9]+(?:\.[0-9]+|\.(?=\s*[-+)]|\s+[*/@]))?|(?<![\w)}\]])\.[0-9]+)(?:[eE][-+]?[0-9]+(?![\w^]))?)
      | (?P<sign>\.\.\.|\.T(?![a-z])|\.[*/^']|\*\*|<==?>|==?>|->|[:<>!~=]=|=:|\$\$|%\*%|&amp;|.)""",
    re.VERBOSE | re.DOTALL,
)
_LATEX = re.compile(r"\\[A-Za-z]{2}|[{$]|^\s*\\[(\[]")
_REST_OF_LINE = re.compile(r"[^\n]*")
_STAR = re.compile(r"\*")
_SWITCH = re.compile(r"\s*\\(?:rm|bf|it|sf|cal|tt|color|displaystyle|boldmath)(?![a-z])")
_BOLD_ONE = re.compile(r"\s*1\s*\}")
_ARGUMENT_WORD = re.compile(r"\s*(?:\{\s*(\w)\s*\}|(\w))")
_BRACED_WORD = re.compile(r"\s*\{\s*([A-Za-z]+)\s*\}")
_NAMES = re.compile(r"(?:[ ,]|\\(?!end|q?quad|right|tag|label)[A-Za-z]+|\{[^{}]*\}|\w)*")
_SCRIPT_NEXT = re.compile(r"\s*[_^]|\(")
_EQUALITY_NEXT = re.compile(r"[\s&]*(?:=|\\propto|\\approx)")
_REASON = re.compile(r"[(\[]|(?:since|because|by|using|as|from|see)\b", re.IGNORECASE)
_BLACKBOARD_WORD = re.compile(r"\{V\}(?:\\(?:mathrm|text)\{ar\}|ar\b)|\{C\}(?:\\(?:mathrm|text)\{ov\}|ov\b)")
_BLACKBOARD = {"E": "expectation", "V": "variance"}


def tokenize(text: str, symbols: Symbols) -> list[Token]:
    if len(text) > MAX_LENGTH:
        raise ex.LimitExceeded(f"The text is longer than {MAX_LENGTH:,} characters, which is the limit.")
    lexer = Lexer(text, symbols)
    while lexer.at < len(text):
        lexer.step()
    return lexer.tokens


class Lexer(RowScanner):
    def __init__(self, text: str, symbols: Symbols) -> None:
        super().__init__(text, symbols)
        self.is_latex = _LATEX.search(text) is not None
        self.is_matlab = not self.is_latex and "*" in text

    def step(self) -> None:
        if self.skips_equation_number():
            return
        start, match = self.at, _PIECE.match(self.text, self.at)
        assert match is not None
        piece, kind, self.at = match[0], match.lastgroup, match.end()
        if kind == "space":
            return
        if kind == "letter":
            self.word(start)
        elif kind == "number":
            self.emit("NUMBER", piece, start)
        elif kind == "grouped":
            self.emit("NUMBER", "".join(filter(str.isdigit, piece)), start)
        elif kind == "inverse":
            self.read_instead("^{-1}", start)
        elif kind == "option":
            self.emit("NAME", piece[1:-1], start)
        elif kind == "command" and not self.is_latex and self._divides(piece, start):
            self.at = start + 1
            self.emit("TIMES", "\\", start)
        elif piece in _READERS:
            _READERS[piece](self, piece, start)
        elif piece in words.SIGNS:
            self._sign(piece, start)
        elif kind == "command":
            self._named_command(piece[1:], start)
        else:
            self.foreign_character(piece, start)

    def _divides(self, piece: str, start: int) -> bool:
        """MATLAB's `A \\ b`, in a text that has no other trace of LaTeX."""
        if not self.last_is(*OPERAND_ENDS) or (piece == r"\T" and "T" not in self.symbols.names):
            return False
        if piece == "\\ ":
            return self.text[start - 1] in " )"
        return piece[1:].isalpha() or piece in ("\\(", "\\[")

    def _sign(self, piece: str, start: int) -> None:
        kind, value = words.SIGNS[piece]
        if self.script == "_" and value in ("·", ":") and (self.last_is("OPEN") or self.peek() in ",}"):
            kind, value = "NAME", ":"
        elif value == "⊤" and not self.script:
            kind, value = "POSTFIX", "'"
        elif value == "†" and not self.script and self.last_is(*OPERAND_ENDS):
            return self.read_instead("^†", start)
        elif piece == "/" and self.is_matlab:
            value = MATLAB_SLASH
        return self.emit(kind, value, start)

    def _named_command(self, name: str, start: int) -> None:
        if name in LETTER_COMMANDS:
            self.emit("NAME", LETTER_COMMANDS[name], start)
        elif self.script == "_" and name in ("min", "max"):
            self.emit("NAME", name, start)
        elif name in ("T", "trans", "transpose") and self.script == "^":
            self.emit("NAME", "⊤", start)
        elif name in words.OPERATORS or name in words.CALLED:
            self.operator(words.OPERATORS.get(name) or words.CALLED[name], start)
        elif name == "T" and self.last_is(*OPERAND_ENDS):
            self.emit("POSTFIX", "'", start)
        elif name in self.symbols.spellings:
            self.emit("NAME", self.symbols.spellings[name], start)
        elif name.strip():
            self.fail(ex.Unreadable, f"The command \\{name} is outside the notation.", start)

    def _ignored(self, piece: str, start: int) -> None:
        if words.IGNORED.get(piece):
            self.take(_STAR)
            self.take(OPTION)
            self.raw_argument()
        elif piece.endswith("quad") and not self.in_matrix():
            self.emit("GAP", "", start)

    def _brace(self, piece: str, start: int) -> None:
        self.at, first = start, len(self.tokens)
        if _SWITCH.match(self.text, start + 1) and not self.last_is("OPERATOR"):
            self._spliced(start)
            return
        self.enclosed(self.argument)
        inner = self.tokens[first + 1 : -1]
        kinds = [token.type for token in inner]
        is_unit = len(inner) == 1 or (kinds[:2] == ["NAME", "SUB"] and len(inner) == 5)
        if not inner or is_unit or "RELATION" in (kinds[0], kinds[-1]) or kinds[0] == kinds[-1] == "OPERATOR":
            del self.tokens[first], self.tokens[-1]
            self._widen(first, start)

    def _spliced(self, start: int) -> None:
        """Read an argument whose braces do not show."""
        first = len(self.tokens)
        self.argument()
        self._widen(first, start)

    def _widen(self, first: int, start: int) -> None:
        inner = self.tokens[first:]
        if inner and not any(token.type in ("RELATION", "BREAK") for token in inner):
            inner[0].start, inner[-1].end = start, self.at

    def _font(self, piece: str, start: int) -> None:
        if piece == r"\mathrm" and self._upright_operator(start):
            return
        if piece == r"\mathbb" and (word := self.take(_BLACKBOARD_WORD)):
            self.emit("OPERATOR", "variance" if "V" in word else "covariance", start)
            return
        single = _ARGUMENT_WORD.match(self.text, self.at)
        letter = (single[1] or single[2]) if single else ""
        special = _styled_letter(piece, letter, single is not None and self.bracket_follows(single.end()))
        if single is None or special is None or (self.script == "_" and letter not in "1R"):
            self._spliced(start)
        else:
            self.at = single.end()
            self.emit(*special, start)

    def _upright_operator(self, start: int) -> bool:
        """An upright `tr` is the trace even where t and r are symbols."""
        word = _BRACED_WORD.match(self.text, self.at)
        if word is None or word[1] not in words.OPERATORS or word[1] in self.symbols.names or self.script == "_":
            return False
        self.at = word.end()
        self.operator(words.OPERATORS[word[1]], start)
        return True

    def _switch(self, piece: str, start: int) -> None:
        if self.peek() == "1" and piece == r"\bf" and _BOLD_ONE.match(self.text, self.at):
            self.at += 1
            self.emit("ONES", "1", start)
        elif piece == r"\cal" and self.peek() == "N":
            self.at += 1
            self.emit("OPERATOR", "normal", start)

    def _coloured(self, piece: str, start: int) -> None:
        self.take(OPTION)
        if piece != r"\bbox":
            self.raw_argument()
        self._spliced(start)

    def _colour(self, piece: str, start: int) -> None:
        self._ignored(piece, start)
        if self.peek() == "{":
            self._spliced(start)

    def _operator_name(self, piece: str, start: int) -> None:
        self.take(_STAR)
        name = label_of(self.raw_argument())
        if (self.script == "^" and name == "T") or name in ("I", "Id"):
            self.emit("NAME", name, start)
        elif not self._word_token(name, start):
            self.fail(ex.Unreadable, f"The operator {name} is outside the notation.", start)

    def _word_token(self, name: str, start: int) -> bool:
        if name in words.OPERATORS or name in words.CALLED:
            self.operator(words.OPERATORS.get(name) or words.CALLED[name], start)
        elif name in ("E", "N", "Gamma") and self.bracket_follows(self.at):
            self.emit("OPERATOR", {"E": "expectation", "N": "normal", "Gamma": "gamma_density"}[name], start)
        elif name.rstrip(".") in words.CONSTANT_WORDS:
            self.emit("NAME", "const", start)
        elif name in self.symbols.spellings:
            self.emit("NAME", self.symbols.spellings[name], start)
        elif name == "d":
            self.emit("NAME", "ⅆ", start)
        else:
            return False
        return True

    def _text(self, piece: str, start: int) -> None:
        content = self.raw_argument().strip()
        name, first_word = label_of(content), content.partition(" ")[0].strip(",:").lower()
        if self.script and name:
            self.emit("NAME", name if is_plain_name(name) or name in ("⊤", "⊺") else "?", start)
        elif not name or (
            (first_word not in words.LINKING_WORDS or len(name) == 1) and self._names_a_value(content, start)
        ):
            return
        elif self.in_matrix():
            self.emit("NAME" if first_word in ("otherwise", "else") else "GAP", "otherwise", start)
        elif content[0] + content[-1] in ("()", "[]"):
            return
        elif _REASON.match(content) and self.last_is(*OPERAND_ENDS, "BAR", "GAP", "SEPARATOR"):
            self.skip_row()
        else:
            self.emit("REMARK", words.LINKING_WORDS.get(first_word, "aside"), start)

    def _names_a_value(self, content: str, start: int) -> bool:
        """Text is part of the formula if it is a known word, or stands where a value must."""
        name = label_of(content)
        if self._word_token(name, start):
            return True
        after_operator = self.last_is("SIGN", "TIMES", "RELATION", "OPEN")
        if name.isascii() and name.isdigit():
            self.emit("NUMBER", name, start)
        elif is_plain_name(content) and (
            len(name) == 1
            or after_operator
            or _SCRIPT_NEXT.match(self.text, self.at)
            or (not self.last_is(*OPERAND_ENDS, "GAP") and _EQUALITY_NEXT.match(self.text, self.at))
        ):
            self.emit("NAME", name, start)
        elif self.last_is("SIGN") and re.search(r"const|independent|not (?:depend|involv|contain)", content):
            self.take(_NAMES)  # The w of "terms independent of w" belongs to the words.
            self.emit("NAME", "const", start)
        elif after_operator and content[0] not in "([":
            self.fail(ex.Unreadable, f"The words “{content[:40]}” stand where a value should.", start)
        else:
            return False
        return True

    def _accent(self, piece: str, start: int) -> None:
        first = len(self.tokens)
        self._spliced(start)
        kinds = [token.type for token in self.tokens[first:]]
        scripts = ("SUB", "SUP") if words.ACCENT_COMMANDS[piece] == "hat" else ("SUB",)
        is_scripted = len(kinds) > 1 and kinds[1] in scripts and kinds.count("CLOSE") == 1
        if kinds[:1] == ["NAME"] and (len(kinds) == 1 or is_scripted):
            self.tokens[first].value = extend_name(self.tokens[first].value, words.ACCENT_COMMANDS[piece])
        else:
            self.fail(ex.Unreadable, "An accent can be read only on a single symbol.", start)

    def _fraction(self, piece: str, start: int) -> None:
        self.emit("FRACTION", "", start)
        self.enclosed(self.argument)
        self.enclosed(self.argument)

    def _double_integral(self, piece: str, start: int) -> None:
        self.emit("OPERATOR", "int", start)
        self.emit("OPERATOR", "int", start)

    def _root(self, piece: str, start: int) -> None:
        if self.peek() == "(":
            self.emit("OPERATOR", "sqrt", start)
            return
        self.emit("ROOT", self.take(OPTION)[1:-1].strip() or "2", start)
        self.enclosed(self.argument)

    def _sized_delimiter(self, piece: str, start: int) -> None:
        first, direction = len(self.tokens), "OPEN" if piece.endswith(("left", "l")) else "CLOSE"
        sign = self.peek()
        if sign == ".":
            self.at += 1
        elif sign in ("<", ">"):
            self.at += 1
            self.emit("OPEN" if sign == "<" else "CLOSE", "<", start)
        elif sign and not self.text.startswith(tuple(_SIZES), self.at):
            self.step()
        if len(self.tokens) == first + 1:
            token = self.tokens[first]
            token.start = start
            if token.type == "BAR" and piece == r"\middle":
                token.type = "SEPARATOR"
            elif token.type == "BAR" and piece.endswith(("left", "right", "l", "r")) and self.peek() != "|":
                token.type = direction

    def _captioned(self, piece: str, start: int) -> None:
        self._spliced(start)
        if self.peek() == ("_" if "under" in piece else "^"):
            self.at += 1
            self.raw_argument()

    def _stacked(self, piece: str, start: int) -> None:
        """`\\overset{note}{=}` is its relation, and `\\underset{w}{\\arg\\min}` has a subscript."""
        note_start = self.at
        note = label_of(self.raw_argument())
        self._spliced(start)
        if self.last_is("RELATION") and self.tokens[-1].value == "=" and note in ("def", "Delta", "triangle"):
            self.tokens[-1].value = ":="
        elif self.last_is("OPERATOR"):
            resume, self.at = self.at, note_start
            if piece == r"\underset":
                self.subscript(note_start - 1)
            else:
                self.superscript("^", note_start - 1)
            self.at = resume

    def _percent(self, piece: str, start: int) -> None:
        """A comment in LaTeX and in MATLAB, unless it might be the remainder of `N % 2`."""
        comment = self.take(_REST_OF_LINE)
        is_worded = any(word not in self.symbols.spellings for word in re.findall(r"[^\W\d_]{2,}", comment))
        if not self.is_latex and not is_worded and comment.strip() and self.last_is(*OPERAND_ENDS):
            self.fail(ex.Unreadable, "This % may open a comment or mean a remainder: leave it out.", start)

    def _tilde(self, piece: str, start: int) -> None:
        if not self.is_latex:
            self.emit("RELATION", "~", start)


def _styled_letter(font: str, letter: str, before_bracket: bool) -> tuple[str, str] | None:
    """The few letters whose font does carry a meaning."""
    blackboard, upright = font in (r"\mathbb", r"\Bbb", r"\mathbbm", r"\mathds"), font in (r"\mathrm", r"\mathsf")
    if letter == "1" and (blackboard or font in (r"\mathbf", r"\boldsymbol", r"\bm", r"\vec", r"\pmb", r"\bold")):
        return "ONES", "1"
    if letter == "N" and (font in (r"\mathcal", r"\mathscr") or (upright and before_bracket)):
        return "OPERATOR", "normal"
    if letter in _BLACKBOARD and (blackboard or (upright and before_bracket)):
        return "OPERATOR", _BLACKBOARD[letter]
    if letter == "R" and blackboard:
        return "NAME", "ℝ"
    return ("NAME", "ⅆ") if letter == "d" and font == r"\mathrm" else None


_SIZES = [r"\left", r"\right", r"\middle"] + [f"\\{b}{side}" for b in ("big", "Big", "bigg", "Bigg") for side in "lrm"]
_SIZES += [r"\big", r"\Big", r"\bigg", r"\Bigg"]
_Reader = Callable[[Lexer, str, int], None]
_READERS: dict[str, _Reader] = {
    **dict.fromkeys(words.IGNORED, Lexer._ignored),
    **dict.fromkeys(words.FONTS, Lexer._font),
    **dict.fromkeys(words.FONT_SWITCHES, Lexer._switch),
    **dict.fromkeys(words.TEXTS, Lexer._text),
    **dict.fromkeys(words.ACCENT_COMMANDS, Lexer._accent),
    **dict.fromkeys(words.ENCLOSING, lambda lexer, piece, _: lexer.enclosed(lexer.argument, words.ENCLOSING[piece])),
    **dict.fromkeys(_SIZES, Lexer._sized_delimiter),
    **dict.fromkeys(("\n", "\\\\", r"\newline", r"\cr"), Lexer.line_end),
    **dict.fromkeys((r"\frac", r"\dfrac", r"\tfrac", r"\cfrac", r"\nicefrac", r"\sfrac"), Lexer._fraction),
    **dict.fromkeys((r"\underbrace", r"\overbrace", r"\underbracket", r"\overbracket"), Lexer._captioned),
    **dict.fromkeys((r"\overset", r"\stackrel", r"\underset"), Lexer._stacked),
    **dict.fromkeys((r"\textcolor", r"\colorbox", r"\cancelto", r"\bbox"), Lexer._coloured),
    **dict.fromkeys(("^", "**"), lambda lexer, _, start: lexer.superscript("^", start)),
    **dict.fromkeys(
        ("...", "…", "⋯", r"\dots", r"\ldots", r"\cdots", r"\vdots", r"\ddots"),
        lambda lexer, _, start: lexer.fail(ex.Unreadable, "Dots cannot be read: write a sum or a product.", start),
    ),
    "%": Lexer._percent,
    "%*%": lambda lexer, _, start: lexer.fail(
        ex.Unreadable, "R is outside the notation: write * for a product.", start
    ),
    ".^": lambda lexer, _, start: lexer.superscript(".^", start),
    ".T": lambda lexer, _, start: lexer.emit("POSTFIX", "'", start),
    ".": lambda lexer, _, start: lexer.emit("STOP", ".", start),
    "_": lambda lexer, _, start: lexer.subscript(start),
    "}": lambda lexer, _, start: lexer.fail(ex.NotationError, "A brace } closes nothing.", start),
    "{": Lexer._brace,
    **dict.fromkeys(("&", "&amp;"), Lexer.ampersand),
    "~": Lexer._tilde,
    r"\iint": Lexer._double_integral,
    r"\color": Lexer._colour,
    r"\sqrt": Lexer._root,
    r"\operatorname": Lexer._operator_name,
    r"\begin": Lexer.begin,
    r"\end": Lexer.end,
}
