"""Reading declarations such as `X: N x M; y: N; lambda: positive`."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache

import sympy

from linreg_sym import expr as ex
from linreg_sym.notation.elaboration.arithmetic import widen_zero
from linreg_sym.notation.limits import MAX_LENGTH, MAX_LITERAL_SIZE, check_extent
from linreg_sym.notation.names import INDEX_LETTERS, extend_name, is_plain_name, split_name
from linreg_sym.notation.printing.declarations import dependent_entries, premises
from linreg_sym.notation.reading import elaborate, parse_syntax, read
from linreg_sym.notation.symbols import Symbols

_ENTRY_PIECE = re.compile(r"\\.|[(\[{]|[)\]}]|[;\n]|\Z", re.DOTALL)
_SIZE_TERM = r"(?:[0-9]*[A-Za-z][A-Za-z0-9_]*|[0-9]+)"
_SIZE = re.compile(rf"\(?\s*{_SIZE_TERM}(?:\s*[-+]\s*{_SIZE_TERM})*\s*\)?")
_BY = re.compile(r"\s+(?:x|by)\s+|\s*(?:×|\\times)\s*|(?<=[A-Za-z0-9)])x(?=[A-Za-z0-9(])")
_KIND = re.compile(r"\b(?:invertible|scalar|real|vector|column|matrix)\b", re.IGNORECASE)
_ROW = re.compile(r"(?:row|entry)\s+(\w)\s+of\s+(.+)|column\s+(\w)\s+of\s+(.+)")
_CONSTRAINT = re.compile(r"(>=|<=|≥|≤|\\geq?|\\leq?|>|<)")
_CALL = re.compile(r"([^()]+)\((.*)\)")
_OPEN = Symbols(is_open=True)


def declare(declarations: "str | Symbols") -> Symbols:
    """The table for a text of declarations."""
    if isinstance(declarations, Symbols):
        return declarations
    if not isinstance(declarations, str):
        raise ex.NotationError(
            f"Symbols are declared in text such as 'X: N x M; y: N', not in a {type(declarations).__name__}."
        )
    return _declare(declarations)


@lru_cache(maxsize=256)
def _declare(text: str) -> Symbols:
    return extend(Symbols(), text)


def extend(symbols: Symbols, text: str) -> Symbols:
    if len(text) > MAX_LENGTH:
        raise ex.LimitExceeded(f"The declarations are longer than {MAX_LENGTH:,} characters, which is the limit.")
    entries = [(*_kind(entry), entry) for entry in _entries(text)]
    declared: dict[str, ex.Node] = {}
    earlier = symbols
    # Shapes come first, so that a definition may use a symbol that is declared after it.
    for add, left, right, entry in entries:
        if add is _add_shapes:
            with _blaming(entry):
                symbols = _add_shapes(symbols, left, right, declared)
    symbols = _refreshed(symbols, earlier)
    for add, left, right, entry in entries:
        if add is not _add_shapes:
            with _blaming(entry):
                symbols = _refreshed(add(symbols, left, right), symbols)
    return symbols


@contextmanager
def _blaming(entry: str) -> Iterator[None]:
    try:
        yield
    except ex.NotationError as error:
        kind = ex.LimitExceeded if isinstance(error, ex.LimitExceeded) else ex.NotationError
        raise kind(f"In the declaration “{entry[:80]}”: {error}") from None


def _refreshed(symbols: Symbols, earlier: Symbols) -> Symbols:
    """Whatever used a name that has been declared anew is read again, or dropped if it has lost its meaning."""
    renewed = {name for name, node in earlier.names.items() if symbols.names.get(name, node) != node}
    outdated = {earlier.names[name] for name in renewed}
    for name, node, entry in dependent_entries(earlier) if renewed else ():
        if name in renewed or outdated.isdisjoint(premises(node) | node.variables):
            continue
        add, left, right = _kind(entry)
        if add is _add_rows:
            symbols = replace(symbols, rows={key: matrix for key, matrix in symbols.rows.items() if key != name})
        elif isinstance(node, ex.Variable):
            symbols = symbols.with_names(ex.Variable(name, node.shape, node.properties))
        else:
            symbols = symbols.without(name)
        with suppress(ex.NotationError):
            symbols = add(symbols, left, right)
    return symbols


def _entries(text: str) -> Iterator[str]:
    start = depth = 0
    for piece in _ENTRY_PIECE.finditer(text):
        depth += (piece[0] in ("(", "[", "{")) - (piece[0] in (")", "]", "}"))
        if not piece[0] or (piece[0] in ";\n" and depth <= 0):
            entry, start = text[start : piece.start()].strip(" \t\r\n\ufeff"), piece.end()
            if entry and not entry.startswith("#"):
                yield entry


def _kind(entry: str) -> tuple[Callable[..., Symbols], str, str]:
    for sign, add in (
        (":=", _add_definition),
        (":", _add_shapes),
        ("~", _add_distribution),
        (r"\sim", _add_distribution),
    ):
        left, found, right = entry.partition(sign)
        if found:
            return (
                _add_rows if add is _add_shapes and _ROW.fullmatch(right.strip()) else add,
                left.strip(),
                right.strip(),
            )
    if _CONSTRAINT.search(entry):
        return _add_constraint, entry, ""
    raise ex.NotationError(f"“{entry[:80]}” is not a declaration. Write, say, “X: N x M”, “b: scalar” or “A := X^T X”.")


def canonical_name(text: str) -> str:
    """The declared form of a name: `\\hat{\\beta}_1` is `beta_hat_1`."""
    text = text.strip()
    if is_plain_name(text):
        return str(split_name(text))
    syntax = parse_syntax(text, _OPEN)
    if syntax.kind == "subscript" and syntax.children[0].kind == "name":
        name = extend_name(syntax.children[0].value, syntax.value)
    else:
        letters = [factor.value if factor.kind == "name" else "?" for factor in syntax.factors()]
        name = "".join(letters) if len(letters) == 1 or text.startswith("\\math") else "?"
    if not is_plain_name(name):
        raise ex.NotationError(f"{text[:40]} is not a name.")
    return name


def _size(text: str) -> sympy.Expr:
    text = re.sub(r"[{}]", "", text).strip()
    if not _SIZE.fullmatch(text) or len(text) > 60:
        raise ex.NotationError(f"“{text[:40]}” is neither a size nor a known property.")
    terms = [
        (-1 if sign == "-" else 1) * int(number or 1) * (ex.size_symbol(name) if name else ex.ONE)
        for sign, number, name in re.findall(r"([-+]?)\s*(?=\w)([0-9]*)(\w*)", text)
    ]
    size = sympy.Add(*terms)
    if size.is_Integer and not 1 <= size <= MAX_LITERAL_SIZE:
        raise ex.NotationError(f"A size must be between 1 and {MAX_LITERAL_SIZE:,}.")
    if any(len(symbol.name) > 3 and "_" not in symbol.name and symbol.name.islower() for symbol in size.free_symbols):
        raise ex.NotationError(f"“{text}” is neither a size nor a known property.")
    return size


def _shape_and_properties(text: str) -> tuple[ex.Shape, frozenset[str]]:
    properties, rest = ex.Property.read(text)
    words = properties | set(map(str.lower, _KIND.findall(rest)))
    sizes = _KIND.sub("", rest).strip(" ,")
    sides = [_size(side) for side in _BY.split(sizes)] if sizes else []
    if len(sides) > 2 or (sides and "scalar" in words) or not (sides or words & {"scalar", "positive", "real"}):
        raise ex.NotationError("Give a shape such as “N x M”, “N”, “scalar” or “positive”.")
    shape = ex.Shape(sides[0], sides[1] if len(sides) > 1 else ex.ONE) if sides else ex.SCALAR
    return shape, ex.Property.closed(properties, shape)


def _add_shapes(symbols: Symbols, left: str, right: str, declared: dict[str, ex.Node]) -> Symbols:
    names = [canonical_name(name) for name in re.split(r",(?![^{]*\})", left)]
    new: dict[str, ex.Node]
    if right in ("size", "integer", "positive integer"):
        new = {name: ex.Size(ex.size_symbol(name)) for name in names}
    else:
        shape, properties = _shape_and_properties(right)
        new = {name: ex.Variable(name, shape, properties) for name in names}
        for size in sorted(shape.rows.free_symbols | shape.cols.free_symbols, key=str):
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


def _add_rows(symbols: Symbols, left: str, right: str) -> Symbols:
    match = _ROW.fullmatch(right)
    assert match is not None
    index, matrix = match[1] or match[3], symbols.lookup((match[2] or match[4]).strip())
    if matrix.is_scalar:
        raise ex.NotationError("A scalar has no rows.")
    bare = re.sub(rf"_\{{?{index}\}}?|\^\{{?\({index}\)\}}?", "", left)
    if bare == left:
        raise ex.NotationError(f"The name of a row must have its index, as in x_{index}.")
    call = _CALL.fullmatch(bare)
    pattern = f"{canonical_name(call[1])}({canonical_name(call[2])})" if call else canonical_name(bare)
    return replace(symbols, rows={**symbols.rows, pattern: matrix if match[1] else ex.Transpose(matrix)})


def _add_constraint(symbols: Symbols, entry: str, _: str) -> Symbols:
    parts = _CONSTRAINT.split(entry)
    if parts[-1].strip() == "0":
        raise ex.NotationError(f"A positive scalar is declared “{parts[0].strip()}: positive”.")
    sizes, pairs = [_size(part) for part in parts[::2]], []
    for symbol in sorted(set().union(*(size.free_symbols for size in sizes)), key=str):
        if type(symbols.names.get(symbol.name)) is not ex.Size:
            raise ex.NotationError(
                f"{symbol.name} is not a size. A positive scalar is declared “{symbol.name}: positive”."
            )
    for first, sign, second in zip(sizes, parts[1::2], sizes[1:], strict=False):
        larger, smaller = (first, second) if sign[0] in ">≥" or "ge" in sign else (second, first)
        pairs.append((larger, smaller + int(sign in "<>")))
    return replace(symbols, at_least=(*symbols.at_least, *pairs))


def _add_definition(symbols: Symbols, left: str, right: str) -> Symbols:
    call = _CALL.fullmatch(left)
    name = canonical_name(call[1] if call else left)
    parameters = tuple(read(part, symbols) for part in re.split("[,;|]", call[2])) if call else ()
    earlier = symbols.names.get(name)
    body = read(right, symbols, earlier.shape if earlier else None, is_literal=True)
    if type(body) is ex.Equation or type(earlier) is ex.Size:
        raise ex.NotationError("A definition gives a new name to a value.")
    if type(earlier) is ex.Variable and (earlier.shape != body.shape or earlier in body.variables):
        raise ex.NotationError(f"{name} is declared {earlier.shape}, and cannot be this formula.")
    check_extent(body)
    parts = split_name(name)
    if parts.subscript in INDEX_LETTERS and ex.Index(parts.subscript) in ex.free_indices(body):
        return symbols.define(str(parts._replace(subscript="")), body, index=ex.Index(parts.subscript))
    return symbols.define(name, body, parameters)


def _add_distribution(symbols: Symbols, left: str, right: str) -> Symbols:
    variable = symbols.names.get(canonical_name(left))
    if type(variable) is not ex.Variable or variable.shape.cols is not ex.ONE:
        raise ex.NotationError(f"Declare {left} as a scalar or a vector too.")
    syntax = parse_syntax(right, symbols)
    is_normal = (syntax.kind, syntax.value) == ("function", "normal")
    arguments = syntax.children if is_normal else syntax.children[1:] if syntax.kind == "call" else ()
    if len(arguments) != 2 or not (is_normal or syntax.children[0].is_name("N")):
        raise ex.NotationError("The only distribution is N(mean, covariance).")
    square = ex.Shape(variable.shape.rows, variable.shape.rows)
    mean = widen_zero(elaborate(arguments[0], symbols, variable.shape, is_literal=True), variable.shape)
    covariance = elaborate(arguments[1], symbols, square, is_literal=True)
    if mean.shape != variable.shape or covariance.shape != square:
        raise ex.NotationError(f"The mean must be {variable.shape} and the covariance {square}.")
    if any(other.distribution or other == variable for other in mean.variables | covariance.variables):
        raise ex.NotationError("A mean or a covariance cannot itself be random: write a definition with a noise term.")
    law = ex.Moments(mean, covariance, is_gaussian=True)
    return symbols.with_names(ex.Variable(variable.name, variable.shape, variable.properties, law))
