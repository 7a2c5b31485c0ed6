"""Pairing brackets and bars, and telling a call from a product, before the grammar sees the tokens."""

from collections.abc import Sequence
from dataclasses import replace

from linreg_sym import expr as ex
from linreg_sym.notation.lexing.tokens import OPERAND_ENDS, Token
from linreg_sym.notation.limits import MAX_NESTING
from linreg_sym.notation.names import INDEX_LETTERS, extend_name
from linreg_sym.notation.symbols import Symbols

_BIG_LETTERS = {"Sigma": "sum", "Pi": "prod"}
_SHOWN = {"<": "⟨", "\\{": "{"}


def pair_brackets(source: Sequence[Token], symbols: Symbols) -> list[Token]:
    """The tokens with each bar as an OPEN, a CLOSE or the SEPARATOR of a condition, and calls opened by CALL."""
    errors = [token.error for token in source if token.error is not None]
    if errors:
        raise next((error for error in errors if isinstance(error, ex.Unreadable)), errors[0])
    tokens: list[Token] = []
    opened: list[int] = []
    partner: dict[int, int] = {}

    def settle_condition() -> None:
        """A bar that follows a value and is still open when its bracket ends is the bar of p(y | x)."""
        while len(opened) > 1 and tokens[opened[-1]].type == "BAR" and tokens[opened[-1] - 1].type in OPERAND_ENDS:
            bar = opened.pop()
            tokens[bar] = replace(tokens[bar], type="SEPARATOR", value="|")

    is_indexed = any(token.type == "SUB" and token.value in INDEX_LETTERS for token in source)
    for place, token in enumerate(source):
        if token.value == "E" and _is_bare_mean(source[place + 1 : place + 2], symbols):
            token = replace(token, type="OPERATOR", value="expectation")
        if is_indexed and token.end == token.start + 1 and _is_big_operator(token.value, "i", symbols):
            token = replace(token, type="OPERATOR", value=_BIG_LETTERS[token.value])
        if token.type == "BAR" and opened and tokens[opened[-1]].value == token.value and _ends_operand(tokens):
            token = replace(token, type="CLOSE")
        if token.type in ("OPEN", "BAR"):
            opened.append(len(tokens))
            if len(opened) > 2 * MAX_NESTING:
                raise ex.LimitExceeded(f"The formula is nested more than {MAX_NESTING} deep, which is the limit.")
        elif token.type == "SEPARATOR":
            settle_condition()
        elif token.type == "RELATION":
            token = replace(token, type="SEPARATOR")
        elif token.type == "CLOSE":
            if token.value not in "|‖":
                settle_condition()
            if not opened or tokens[opened[-1]].value != token.value:
                raise _unpaired(tokens[opened[-1]] if opened else token, source)
            start = opened.pop()
            tokens[start] = replace(tokens[start], type="OPEN") if tokens[start].type == "BAR" else tokens[start]
            partner[len(tokens)] = start
            head, label = _head(tokens, start, partner)
            if (
                head is not None
                and token.value == "("
                and _is_call(tokens[head].value, label, tokens[start + 1 :], symbols)
            ):
                tokens[start] = replace(tokens[start], type="CALL")
            elif (
                head is not None
                and token.value in ("[", "\\{", "‖", "|")
                and _is_expectation(tokens[head].value, label, symbols)
            ):
                tokens[head] = replace(tokens[head], type="OPERATOR", value="expectation")
        elif token.type == "SUB" and tokens and tokens[-1].value == "d" and _is_differential(token.value, symbols):
            tokens[-1] = replace(tokens[-1], value="ⅆ")
        elif token.type == "SUB" and tokens and _is_big_operator(tokens[-1].value, token.value, symbols):
            tokens[-1] = replace(tokens[-1], type="OPERATOR", value=_BIG_LETTERS[tokens[-1].value])
        tokens.append(token)
    if opened:
        raise _unpaired(tokens[opened[-1]], source)
    for end, start in partner.items():
        before = tokens[start - 1]
        is_mean = before.value == "expectation" or (
            before.type == "NAME" and _is_expectation(before.value, "", symbols)
        )
        if start and is_mean and tokens[start].value == "(" and _is_squared(tokens, start, end):
            message = "E(a - b)² is ambiguous: write E[(a - b)²] for the mean of the square, or (E[a - b])²."
            raise ex.Unreadable(message, (before.start, tokens[end].end))
    return tokens


def _is_squared(tokens: list[Token], start: int, end: int) -> bool:
    """Whether a bracket around a sum is followed by a square, or by itself as in (a - b)(a - b)ᵀ."""
    inner = [token.value for token in tokens[start : end + 1]]
    rest = [token.value for token in tokens[end + 1 : end + len(inner) + 5]]
    is_repeated = any(rest[skipped : skipped + len(inner)] == inner for skipped in (0, 1, 4))
    return not {"+", "-"}.isdisjoint(inner) and (is_repeated or rest[:3] == ["^", "{", "2"])


def _ends_operand(tokens: list[Token]) -> bool:
    return tokens[-1].type in OPERAND_ENDS


def _unpaired(token: Token, source: Sequence[Token]) -> ex.NotationError:
    span, sign = (token.start, token.end), _SHOWN.get(token.value, token.value)
    if token.value == "|" and any(t.type == "SUB" and "=" in t.value and t.start >= token.end for t in source):
        return ex.Unreadable("A formula evaluated at a point is outside the notation.", span)
    if token.value == "\\{" and any(t.type == "OPEN" and t.value == "matrix" for t in source):
        return ex.Unreadable("Cases can be read only in a cases environment.", span)
    if token.type == "CLOSE":
        return ex.NotationError("A closing bracket has no opening one.", span)
    return ex.NotationError(f"The bracket {sign} is never closed.", span)


def _head(tokens: list[Token], start: int, partner: dict[int, int]) -> tuple[int | None, str]:
    """The place of the name before the bracket that opens at `start`, if there is one, and its subscript."""
    head, label = start - 1, ""
    if head in partner and tokens[partner[head] - 1].type == "SUB":
        head, label = partner[head] - 2, tokens[partner[head] - 1].value
    is_name = head >= 0 and tokens[head].type == "NAME" and tokens[head].value.isascii()
    return head if is_name else None, label


def _is_differential(label: str, symbols: Symbols) -> bool:
    return "d" not in symbols.bases and type(symbols.names.get(label)) is ex.Variable


def _is_big_operator(letter: str, label: str, symbols: Symbols) -> bool:
    """A Greek capital that is typed for the sign of a sum or a product."""
    is_free = not symbols.is_open and letter not in symbols.bases
    return letter in _BIG_LETTERS and ("=" in label or (label in INDEX_LETTERS and is_free))


def _is_expectation(base: str, label: str, symbols: Symbols) -> bool:
    named = symbols.names.get(base)
    return (
        base == "E"
        and not symbols.has(base, label or "?")
        and (named is None or (type(named) is ex.Defined and named.is_scalar))
    )


def _is_bare_mean(following: Sequence[Token], symbols: Symbols) -> bool:
    """Whether an E with no bracket after it, as in `E y` or `E^2[y]`, can only be a mean."""
    is_free = "E" not in symbols.bases and any(variable.distribution for variable in symbols.variables)
    return is_free and any(token.type in ("NAME", "SUP") for token in following)


def _is_call(base: str, label: str, inner: list[Token], symbols: Symbols) -> bool:
    """Whether a round bracket holds the arguments of the name before it."""
    name = extend_name(base, label) if label and symbols.has(base, label) else base
    node = symbols.names.get(symbols.spellings.get(name, name))
    if name in symbols.parameters or _has_list(inner):
        return True
    if inner and inner[0].type == "NAME" and symbols.row_matrix(f"{base}({inner[0].value})") is not None:
        return len(inner) > 1 and inner[1].type in ("SUB", "SUP")
    lone = inner[0].value if len(inner) == 1 or (len(inner) == 5 and inner[1].type == "SUB") else ""
    if lone and len(inner) == 5:
        lone = extend_name(lone, inner[1].value)
    if type(node) is ex.Defined:
        return lone in symbols.names and (node.is_scalar or symbols.names[lone] in node.variables)
    if type(node) is ex.Variable and not node.is_scalar and not symbols.is_open:
        return lone.isdigit() or (lone in INDEX_LETTERS and lone not in symbols.names)  # MATLAB's w(1)
    if type(node) is ex.Size:
        return name == "p" and lone in symbols.names
    if symbols.is_open and node is None:
        return name in ("f", "g", "h", "p", "E", "J", "L", "phi", "Gamma") and (bool(lone) or name == "Gamma")
    is_value = name in INDEX_LETTERS or name in ("I", "pi", "e", "d") or name.endswith("_bar")
    return node is None and not is_value and not (label and symbols.is_indexable(base))


def _has_list(tokens: list[Token]) -> bool:
    depth = 0
    for token in tokens:
        depth += (token.type in ("OPEN", "CALL")) - (token.type == "CLOSE")
        if not depth and token.type == "SEPARATOR" and token.value in ",;|":
            return True
    return False
