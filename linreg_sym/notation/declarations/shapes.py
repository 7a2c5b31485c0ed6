"""Shapes and properties: `X: N x M`, `S: M x M spd`, `K: size`."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

import sympy

from linreg_sym import expr as ex
from linreg_sym.notation.declarations.naming import canonical_name, names_in, with_spellings
from linreg_sym.notation.limits import MAX_LABELS, MAX_LITERAL_SIZE
from linreg_sym.notation.symbols import Symbols

_SIZE_PIECE = re.compile(r"[0-9]+|[A-Za-z][A-Za-z0-9_]*|\^2|[-+()]")
_TIMES = re.compile(r"\s|\*|·|\\cdot|\\,")
_BY = re.compile(r"\s+(?:x|by)\s+|\s*(?:×|\\times)\s*|(?<=[A-Za-z0-9)])x(?=[A-Za-z0-9(])")
_KIND = re.compile(r"\b(?:scalar|real|vector|column|matrix|with)\b", re.IGNORECASE)
_SET = re.compile(r"(?:\bin|\\in|∈)\s*\\?\{([^{}]*?)\\?\}")
_LABEL = re.compile(r"[-+]?[0-9]{1,9}(?:\.[0-9]{1,9}|/[1-9][0-9]{0,8})?")
_ARGUMENTS = re.compile(r"\bfunction of\b(.+)", re.IGNORECASE)
_FULL_RANK = re.compile(r"\b(?:of )?full (row|column) rank\b", re.IGNORECASE)
_ORTHONORMAL = {ex.Property.ORTHONORMAL_COLUMNS, ex.Property.ORTHONORMAL_ROWS}


def read_size(text: str) -> sympy.Expr:
    text = re.sub(r"[{}]", "", text).strip()
    plain = _TIMES.sub(" ", text.replace("**", "^"))
    pieces = _SIZE_PIECE.findall(plain)
    # Only letters are multiplied, so that a misspelt property, as in “N pos”, is no size.
    has_word = re.search(r"\w\s+[a-z]{2}|[a-z]{2}\s+\w|[0-9]\s+[0-9]|\sx\b|\bx\s", plain)
    is_read = len(text) <= 60 and not has_word and "".join(pieces) == plain.replace(" ", "")
    size = _polynomial(pieces) if is_read else None
    if size is None or pieces:
        raise ex.NotationError(f"“{text[:40]}” is neither a size nor a known property.")
    if size.is_Integer and not 1 <= size <= MAX_LITERAL_SIZE:
        raise ex.NotationError(f"A size must be between 1 and {MAX_LITERAL_SIZE:,}.")
    if any(len(symbol.name) > 3 and "_" not in symbol.name and symbol.name.islower() for symbol in size.free_symbols):
        raise ex.NotationError(f"“{text}” is neither a size nor a known property.")
    return size


def _polynomial(pieces: list[str]) -> sympy.Expr | None:
    """Take a sum of products off the front of the pieces, up to a closing bracket."""
    total, sign, factors = sympy.S.Zero, 1, list[sympy.Expr]()
    while pieces and pieces[0] != ")":
        piece = pieces.pop(0)
        if piece in ("+", "-", "^2") and not factors:
            return None
        if piece in "+-":
            total, sign, factors = total + sign * sympy.Mul(*factors), 1 if piece == "+" else -1, []
        elif piece == "^2":
            factors[-1] **= 2
        elif piece != "(":
            factors.append(sympy.Integer(piece) if piece.isdigit() else ex.size_symbol(piece))
        elif (inner := _polynomial(pieces)) is not None and pieces and pieces.pop(0):
            factors.append(inner)
        else:
            return None
    return sympy.expand(total + sign * sympy.Mul(*factors)) if factors else None


@lru_cache(maxsize=256)
def _shape_and_properties(text: str) -> tuple[ex.Shape, frozenset[str]]:
    """Most declarations are made of the same few, such as `N x M` and `positive`."""
    text = _ARGUMENTS.sub(_with_plain_arguments, plain_sets(text))
    properties, rest = ex.Property.read(_FULL_RANK.sub("", text))
    words = properties | set(map(str.lower, _KIND.findall(rest)))
    sizes = _KIND.sub("", rest).strip(" ,")
    sides = [read_size(side) for side in _BY.split(sizes)] if sizes else []
    if len(sides) > 2 or (sides and "scalar" in words) or not (sides or words - {"vector", "column", "matrix", "with"}):
        raise ex.NotationError("Give a shape such as “N x M”, “N”, “scalar” or “positive”.")
    shape = ex.Shape(sides[0], sides[1] if len(sides) > 1 else ex.ONE) if sides else ex.SCALAR
    properties |= {f"rank {shape[side.lower() == 'column']}" for side in _FULL_RANK.findall(text)}
    return shape, fitted(properties, shape)


def fitted(properties: Iterable[str], shape: ex.Shape) -> frozenset[str]:
    """The closed set, in the words that suit the shape: a square matrix with orthonormal columns is orthogonal."""
    given = set(properties)
    if shape.is_square and shape.is_matrix and given & _ORTHONORMAL:
        given = given - _ORTHONORMAL | {ex.Property.ORTHOGONAL}
    if shape.is_scalar or given & {ex.Property.SPD, ex.Property.ORTHOGONAL}:
        given -= {ex.Property.FULL_RANK}
    if ex.Property.SPD in given:
        given -= {ex.Property.PSD}
    if (rank := ex.Property.stated(given).get(ex.Property.RANK)) is not None:
        given = given - {f"rank {rank}"} | {f"rank {read_size(rank)}"}
    return ex.Property.closed(given, shape)


def plain_sets(text: str) -> str:
    return _SET.sub(_plain_set, text)


def _plain_set(match: re.Match[str]) -> str:
    """`in {-1, 1}` for `\\in \\{+1, −1\\}` and for `in {±1}`."""
    labels = re.sub(r"(?:±|\\pm)([^,]*)", r"\1,-\1", match[1].replace("−", "-").replace(" ", "")).split(",")
    if not all(map(_LABEL.fullmatch, labels)) or len(labels) > MAX_LABELS:
        raise ex.NotationError(f"A set of labels holds up to {MAX_LABELS} numbers, as {{-1, 1}} does.")
    return f" in {{{', '.join(map(str, sorted(set(ex.labels_in(','.join(labels))))))}}}"


def _with_plain_arguments(match: re.Match[str]) -> str:
    """`function of theta, t` for `function of \\theta and t`."""
    names = map(canonical_name, re.split(r",\s*and\b|,|\band\b", match[1].strip("() ")))
    return f"function of {', '.join(dict.fromkeys(names))}"


def add_shapes(symbols: Symbols, left: str, right: str, declared: dict[str, ex.Node]) -> Symbols:
    names, symbols = names_in(left), with_spellings(symbols, left)
    new: dict[str, ex.Node]
    if right in ("size", "integer", "positive integer"):
        new = {name: ex.Size(ex.size_symbol(name)) for name in names}
    else:
        shape, properties = _shape_and_properties(right)
        new = {name: ex.Variable(name, shape, properties) for name in names}
        for size in ex.sizes_in(new[names[0]]):
            if size.name in names:
                raise ex.NotationError(f"{size.name} cannot be both a size and a variable.")
            new[size.name] = ex.Size(size)
    for name, node in new.items():
        earlier = declared.setdefault(name, node)
        if earlier != node:
            twice = type(earlier) is type(node)
            raise ex.NotationError(
                f"{name} is declared twice." if twice else f"{name} cannot be both a size and a variable."
            )
    kept = symbols.without(*new) if symbols.parameters or symbols.families else symbols
    return replace(kept, names={**symbols.names, **new})
