"""Numbers as they are typed: `1e−3`, `5%`, `10\\,000`, `1{,}5`. One with two values, as `1,500`, keeps its comma."""

import re

from linreg_sym import expr as ex
from linreg_sym.notation.lexing.remarks import words_in
from linreg_sym.notation.lexing.scanner import Scanner, lexes
from linreg_sym.notation.lexing.tokens import Token

_NUMBER = re.compile(
    r"""(?: (?<!/)[1-9][0-9]{0,2}(?:(?:\\[, ]|[ \u00a0\u2009\u202f])[0-9]{3}(?![0-9]))+(?![ 0-9]*[];])(?:\.[0-9]+)?
          | [0-9]+(?:\{,\}[0-9]+)*(?:\.[0-9]+|\.(?=\s*[-+)]|\s+[*/@]))?
          | \.[0-9]+
        )(?:[eE][-+−]?[0-9]+(?![\w^]))?""",
    re.VERBOSE,
)
_SPACING = re.compile(r"\\[, ]|[\s{}]")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(\.[0-9]+)?")
_DECIMAL_COMMA = re.compile(r"[0-9]+,[0-9]+(?:[eE][-+]?[0-9]+)?")
_MORE_DIGITS = re.compile(r"(?:(?:\.|\{,\})[0-9]+)+|[¼-¾⅐-⅞]")
_PERCENT = re.compile(r"(?:\s|\\[,; ])*\\%|\ ?%(?!\*%)(?=([^\n]*)(\n?))")
COMMA_IN_DIGITS = re.compile(r"[0-9],[0-9]")
_ONE_ARGUMENT = frozenset((*ex.FUNCTIONS, "sqrt"))


@lexes("digit")
def _number(scan: Scanner, piece: str, start: int) -> None:
    scan.at = start
    value = _value(_SPACING.sub("", scan.take(_NUMBER)).replace("−", "-"))
    if value is None or scan.take(_MORE_DIGITS):
        scan.fail(ex.Unreadable, "This number cannot be read: write it with one decimal point.", start)
    elif "e" not in value.lower() and _is_percentage(scan):
        scan.take(_PERCENT)
        scan.emit("NUMBER", f"{value}e-2", start)
    else:
        scan.emit("NUMBER", value, start)


def _value(digits: str) -> str | None:
    if "," not in digits:
        return digits
    thousands = _THOUSANDS.fullmatch(digits)
    if thousands is None:
        return digits.replace(",", ".") if _DECIMAL_COMMA.fullmatch(digits) else None
    is_plain = thousands[1] or digits.count(",") > 1 or digits.endswith(",000")
    return digits.replace(",", "") if is_plain else digits


def _is_percentage(scan: Scanner) -> bool:
    """Whether a % follows that neither opens a comment nor takes a remainder."""
    sign = _PERCENT.match(scan.text, scan.at)
    if sign is None or "\\" in sign[0]:
        return sign is not None
    if not sign[1].strip(" $\r"):
        return not (scan.is_latex and sign[2])
    is_sure = sign[0] == "%" and not scan.is_latex and not sign[1].lstrip()[0].isdigit()
    return is_sure and not words_in(sign[1], scan.symbols)


def with_decimal_commas(tokens: list[Token], text: str) -> list[Token]:
    """The tokens with `1,5` as one number wherever no list can be meant."""
    if not COMMA_IN_DIGITS.search(text):
        return tokens
    kept: list[Token] = []
    may_list, place = [False], 0
    while place < len(tokens):
        token, (number, end) = tokens[place], comma_number(tokens, place)
        if token.type == "OPEN":
            before = tokens[place - 1] if place else token
            is_argument = before.type == "OPERATOR" and before.value in _ONE_ARGUMENT
            holds_one = token.value in ("{", "matrix", "cases", "|", "‖") and before.type not in ("SUB", "OPERATOR")
            may_list.append(not (is_argument or holds_one))
        elif token.type == "CLOSE" and len(may_list) > 1:
            may_list.pop()
        kept += [number] if number and not may_list[-1] else tokens[place:end]
        place = end
    return kept


def comma_number(tokens: list[Token], place: int) -> tuple[Token | None, int]:
    """The one number that a run such as `1,5` spells from this place on, if any, and the place after the run."""
    end = place + 1
    while tokens[place].type == "NUMBER" and end + 1 < len(tokens) and tokens[end].value == ",":
        if tokens[end + 1].type != "NUMBER" or tokens[end + 1].start != tokens[end - 1].end + 1:
            break
        end += 2
    value = _value("".join(token.value for token in tokens[place:end])) if end > place + 1 else None
    return Token("NUMBER", value, tokens[place].start, tokens[end - 1].end) if value else None, end
