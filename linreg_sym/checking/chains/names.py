"""Names that a chain brings along: E(w) in front of it, ŵ in place of w, and C for a constant."""

from __future__ import annotations

from collections.abc import Callable

from linreg_sym import expr as ex
from linreg_sym.notation import Side, Symbols, Syntax, extend_name, parse_syntax
from linreg_sym.notation.conventions import DATA, is_estimator, unmarked

_AROUND_A_NAME = ("derivative", "neg", "transpose", "inverse", "power", "bracket", "optimum")
_ON_A_NAME = ("log", "expectation", "variance", "covariance")
_CONSTANT_LETTERS = ("C", "c", "K")


def parsed(side: Side, symbols: Symbols) -> Syntax:
    """A side of its own may be w* in plain text, where the star cannot be a product."""
    if [token.value for token in side.tokens[1:]] == ["*"] and side.tokens[0].type == "NAME":
        return Syntax("name", (), extend_name(side.tokens[0].value, "star"), *side.span)
    return parse_syntax(side, symbols)


def syntax_of(side: Side, symbols: Symbols) -> Syntax | None:
    try:
        return parsed(side, symbols)
    except ex.NotationError:
        return None


def _word(script: Syntax) -> str:
    return "".join(piece.value for piece in script.walk() if piece.kind == "name")


def name_of(syntax: Syntax) -> str | None:
    """The name in E, E_D, E(w) or ŵ with "ridge" above it."""
    kind, children = syntax.kind, syntax.children
    if kind == "name":
        return syntax.value
    inner = name_of(children[0]) if children else None
    if inner is None:
        return None
    if kind == "subscript":
        return extend_name(inner, syntax.value)
    if kind == "power" and is_estimator(_word(children[1])):
        return extend_name(inner, _word(children[1]))
    return inner if kind == "call" or (kind == "product" and arguments_of(syntax)) else None


def arguments_of(syntax: Syntax) -> tuple[Syntax, ...]:
    """Those of a call, which the reader takes for a product if the name is a small letter."""
    if syntax.kind == "call":
        return syntax.children[1:]
    if syntax.kind != "product" or len(syntax.children) != 2 or syntax.children[1].kind != "bracket":
        return ()
    items = syntax.children[1].unbracketed().items()
    return items if all(item.kind == "name" for item in items) else ()


def plain_name(syntax: Syntax) -> str | None:
    return None if arguments_of(syntax) else name_of(syntax)


def names_in(syntax: Syntax) -> list[Syntax]:
    """The names of a side that is made of names alone, as ∇E(w) and ln p(y | w) p(w) are; otherwise none."""
    if name_of(syntax) is not None:
        return [syntax]
    if syntax.kind in _AROUND_A_NAME or (syntax.kind == "function" and syntax.value in _ON_A_NAME):
        return names_in(syntax.children[0]) if syntax.children else []
    parts = [names_in(child) for child in syntax.children] if syntax.kind in ("product", "quotient", "sum") else []
    names = [name for part in parts for name in part]
    return names if all(parts) and all(name.kind == "call" for name in names) else []


def is_name_like(syntax: Syntax) -> bool:
    return bool(names_in(syntax)) and syntax.kind not in ("transpose", "inverse", "neg", "bracket")


def variable_hinted(syntax: Syntax, symbols: Symbols) -> ex.Node | None:
    """The w of p(w | y) or of E(w)."""
    for name in names_in(syntax)[:1]:
        arguments = arguments_of(name)
        if len(arguments) == 1 or (arguments and name.value[:1] in ("|", ";")):
            node = symbols.names.get(name_of(arguments[0]) or "")
            if type(node) is ex.Variable and node.name not in DATA:
                return node
    return None


def _rewritten(syntax: Syntax, rule: Callable[[Syntax], Syntax | None]) -> Syntax:
    return rule(syntax) or syntax._replace(children=tuple(_rewritten(child, rule) for child in syntax.children))


def without_marks(syntax: Syntax, symbols: Symbols) -> Syntax:
    """With w for each undeclared ŵ, w* or w_ML."""

    def rule(piece: Syntax) -> Syntax | None:
        name = plain_name(piece)
        if name is None or name in symbols.names:
            return piece if name else None
        plain = symbols.names.get(unmarked(name))
        if type(plain) is not ex.Variable or plain.name in DATA:
            return None
        return Syntax("name", (), plain.name, piece.start, piece.end)

    return _rewritten(syntax, rule)


def with_constants(syntax: Syntax, symbols: Symbols) -> Syntax:
    """With "const" for const_1 and for an undeclared C, C' or c_1 at the end of a sum or before an exponential."""

    def constant(piece: Syntax, letters: tuple[str, ...] = ("const",)) -> Syntax | None:
        letter = piece
        while letter.kind in ("transpose", "subscript"):
            letter = letter.children[0]
        is_constant = letter.is_name(*letters) and letter.value not in symbols.bases
        return Syntax("name", (), "const", piece.start, piece.end) if is_constant else None

    children = list(syntax.children)
    if syntax.kind == "sum" or (syntax.kind == "product" and _is_exponential(children[-1])):
        place = -1 if syntax.kind == "sum" else 0
        children[place] = constant(children[place], _CONSTANT_LETTERS) or children[place]
    return _rewritten(syntax._replace(children=tuple(children)), constant)


def _is_exponential(syntax: Syntax) -> bool:
    return syntax.value == "exp" or (syntax.kind == "power" and syntax.children[0].is_name("e"))
