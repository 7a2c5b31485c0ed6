"""The lexer's sense of layout: environments, rows, columns, and the remarks and numbers that end a row."""

import re

from linreg_sym.notation.lexing import vocabulary as words
from linreg_sym.notation.lexing.scanner import Scanner
from linreg_sym.notation.lexing.tokens import OPERAND_ENDS
from linreg_sym.notation.symbols import Symbols

_ROW_MARKUP = re.compile(r"\\\\|\\begin|\\newline|\\cr\b")
_EQUATION_NUMBER = re.compile(
    r"(?:\\q?quad|\\eqno|\\hfill|&|\t|  |[.,] )(?:\\q?quad|[ &])?\s{0,80}"
    r"\([0-9]+(?:\.[0-9]+)*[a-z]?\)(?= *(?:$|\\\\|\\end|\$))",
    re.MULTILINE,
)
_ROW_GAP = re.compile(r"\*?\s*\[\s*-?[0-9.]+\s*[a-z]{2}\s*\]|\*")
_REMARK_COLUMN = re.compile(
    r"(?:[\s&~(\[]|\\[,;: ]|\\q?quad|\\left|\\color\{\w+\}|\{)*(?=\\(?:text|mbox)(?!color|style))"
)
_ROW_PIECE = re.compile(r"\\\\|\\end\b|\\.|[{}\n]", re.DOTALL)
OPTION = re.compile(r"\[[^\]]*\]")


class RowScanner(Scanner):
    def __init__(self, text: str, symbols: Symbols) -> None:
        super().__init__(text, symbols)
        self.lines_are_rows = "\n" in text and _ROW_MARKUP.search(text) is None
        self.environments: list[str] = []

    def skips_equation_number(self) -> bool:
        """Step over a typed tag, such as the (3.15) after a gap at the end of a row."""
        may_end = self.last_is(*OPERAND_ENDS, "BAR", "STOP", "GAP") and not self.in_matrix()
        return may_end and bool(self.take(_EQUATION_NUMBER))

    def line_end(self, piece: str, start: int) -> None:
        if piece != "\n":
            self.take(_ROW_GAP)
        if self.in_matrix() and piece != "\n":
            self.emit("SEPARATOR", "row", start)
        elif piece != "\n" or self.lines_are_rows:
            self.emit("BREAK", "", start)

    def in_matrix(self) -> bool:
        return bool(self.environments) and bool(self.environments[-1])

    def ampersand(self, piece: str, start: int) -> None:
        if self.in_matrix():
            self.emit("SEPARATOR", "&", start)
        elif not self._skips_remark_column():
            self.emit("ALIGN", "", start)

    def _skips_remark_column(self) -> bool:
        opening = _REMARK_COLUMN.match(self.text, self.at)
        if opening is None or not self.last_is(*OPERAND_ENDS, "BAR", "STOP", "SEPARATOR", "GAP"):
            return False
        self.skip_row()
        return True

    def skip_row(self) -> None:
        level = 0
        for piece in _ROW_PIECE.finditer(self.text, self.at):
            level += (piece[0] == "{") - (piece[0] == "}")
            ends = piece[0] in ("\\\\", "\\end") or (piece[0] == "\n" and self.lines_are_rows)
            if (ends and level <= 0) or (level < 0 and self.depth):
                self.at = piece.start()
                return
        self.at = len(self.text)

    def begin(self, piece: str, start: int) -> None:
        name = self.raw_argument().rstrip("*")
        bracket = words.MATRICES.get(name, "matrix" if name == "array" and self.last_is("OPEN", "BAR") else "")
        if name in ("array", "alignat", "alignedat"):
            self.take(OPTION)
            self.raw_argument()
        self.environments.append(bracket)
        if bracket:
            self.emit("OPEN", bracket, start)

    def end(self, piece: str, start: int) -> None:
        self.raw_argument()
        bracket = self.environments.pop() if self.environments else ""
        if bracket:
            self.emit("CLOSE", bracket, start)
