"""What is set in text type: a name, a piece of the formula, or a remark."""

import re

from linreg_sym import expr as ex
from linreg_sym.notation.lexing import constraints, remarks, vocabulary
from linreg_sym.notation.lexing.scanner import Scanner, lexes
from linreg_sym.notation.lexing.tokens import OPERAND_ENDS
from linreg_sym.notation.lexing.vocabulary import CONSTANT_WORDS, LINKING_WORDS
from linreg_sym.notation.names import (
    is_plain_name,
    label_of,
)

_NAMES = re.compile(r"(?:[ ,]|\\(?!end|q?quad|right|tag|label)[A-Za-z]+|\{[^{}]*\}|\w)*")
_SCRIPT_NEXT = re.compile(r"\s*[_^]|\(")
_EQUALITY_NEXT = re.compile(r"[\s&]*(?:=|\\propto|\\approx)")
_CONSTANT = re.compile(r"(?<!non-)const|independent|not (?:depend|involv|contain)")
_CASE_WORDS = ("if", "for", "when", "where", "otherwise", "else")
_OPERATOR_NEXT = re.compile(r"(?:\s|\\[,;: ]|\\q?quad)*(?:[-+=]|\\cdot|\\times)")
_SIGN = re.compile(r"\s*[-+−](?=\s*[^\s-])")


@lexes(*vocabulary.TEXTS)
def _text(scan: Scanner, piece: str, start: int) -> None:
    opening, written = scan.at, scan.raw_argument()
    content, name = written.strip(), label_of(written)
    if constraints.WORDS.fullmatch(content.strip(",: ")):
        return _subject_to(scan, piece, start)
    if scan.script and (is_plain_name(name) or name in ("⊤", "⊺")):
        return scan.emit("NAME", name, start)
    if not name or word_token(scan, name, start) or (not scan.in_remark and remarks.is_tag(content, scan.symbols)):
        return None
    if scan.in_remark or not remarks.words_in(content, scan.symbols):
        scan.at = opening
        return scan.spliced(start)
    if sign := _SIGN.match(written):
        scan.emit("SIGN", "+" if "+" in sign[0] else "-", start)
        content = written[sign.end() :].strip()
    is_attached = (
        scan.follows_value() or scan.last_is("GAP", "SEPARATOR", "ALIGN") or _EQUALITY_NEXT.match(scan.text, scan.at)
    )
    if is_attached and remarks.calculates(content) and not scan.in_matrix():
        return remarks.refuse(scan, content, start)
    first_word = content.partition(" ")[0].strip(",:").lower()
    if first_word not in LINKING_WORDS and _names_a_value(scan, content, start):
        return None
    if scan.in_matrix():
        return _condition_of_case(scan, content, opening, start)
    is_glued = written == content and content.isalpha() and scan.follows_value()
    if scan.script or (is_glued and not remarks.is_remark_word(content)):
        return remarks.refuse(scan, content, start)
    is_reason = remarks.opens_reason(content) and (scan.follows_value() or scan.last_is("GAP", "SEPARATOR", "STOP"))
    goes_on = _OPERATOR_NEXT.match(scan.text, scan.at) and remarks.ends_phrase(content)
    if remarks.is_bracketed(content) or remarks.has_relation(content) or (is_reason and not goes_on):
        return remarks.set_aside(scan, start, is_bracketed=content[0] in "([")
    return scan.emit("REMARK", LINKING_WORDS.get(first_word, "aside"), start)


@lexes("subject")
def _subject_to(scan: Scanner, piece: str, start: int) -> None:
    """Whether the words open constraints or a remark is told later, from what stands around them."""
    if scan.script:
        scan.emit("SEPARATOR", ":", start)
    else:
        scan.emit("CONNECTIVE" if scan.in_remark else "REMARK", "aside", start)


def _condition_of_case(scan: Scanner, content: str, opening: int, start: int) -> None:
    """The words of `1 & \\text{if } z > 0`, `1 & \\text{if $z > 0$}` and `0 & \\text{otherwise}`."""
    first_word, *others = remarks.words_in(content, scan.symbols)
    if others or first_word.lower() not in _CASE_WORDS or scan.follows_value():
        remarks.refuse(scan, content, start)
    elif first_word.lower() in ("otherwise", "else"):
        scan.emit("NAME", "otherwise", start)
    else:
        first, scan.at, scan.in_remark = len(scan.tokens), opening, True
        scan.argument()
        scan.in_remark = False
        scan.tokens[first:] = [token for token in scan.tokens[first:] if token.type != "CONNECTIVE"]


def _names_a_value(scan: Scanner, content: str, start: int) -> bool:
    """Words are part of the formula if they stand where a value must."""
    after_operator = scan.last_is("SIGN", "TIMES", "RELATION")
    is_label = not scan.last_is(*OPERAND_ENDS, "GAP") and _EQUALITY_NEXT.match(scan.text, scan.at)
    is_operand = after_operator or scan.last_is("OPEN")
    if scan.last_is("SIGN") and content.rstrip(".") in CONSTANT_WORDS:
        scan.emit("NAME", "const", start)
    elif is_plain_name(content) and (is_operand or is_label or _SCRIPT_NEXT.match(scan.text, scan.at)):
        scan.emit("NAME", label_of(content), start)
    elif scan.last_is("SIGN") and _CONSTANT.search(content):
        if not remarks.ends_phrase(content):
            scan.take(_NAMES)  # The w of "terms independent of w" belongs to the words.
        scan.emit("NAME", "const", start)
    elif is_operand and content[0] not in "([":
        scan.fail(ex.Unreadable, f"The words “{content[:40]}” stand where a value should.", start)
    else:
        return False
    return True


def word_token(scan: Scanner, name: str, start: int) -> bool:
    if name in vocabulary.OPERATORS or name in vocabulary.CALLED:
        scan.operator(vocabulary.OPERATORS.get(name) or vocabulary.CALLED[name], start)
    elif name in ("E", "N", "Gamma") and scan.bracket_follows(scan.at):
        scan.emit("OPERATOR", {"E": "expectation", "N": "normal", "Gamma": "gamma_density"}[name], start)
    elif name.rstrip(".") in vocabulary.CONSTANT_WORDS:
        scan.emit("NAME", "const", start)
    elif name in scan.symbols.spellings:
        scan.emit("NAME", scan.symbols.spellings[name], start)
    elif name == "d":
        scan.emit("NAME", "ⅆ", start)
    else:
        return False
    return True
