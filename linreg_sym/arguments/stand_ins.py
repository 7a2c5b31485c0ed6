"""Undeclared names that stand for something else: ŵ for the w that is solved for, and C for a constant."""

from __future__ import annotations

from collections.abc import Sequence

from linreg_sym import expr as ex
from linreg_sym.arguments.labels import bare_name
from linreg_sym.notation import Symbols, Syntax
from linreg_sym.notation.conventions import CONSTANT_LETTERS, DATA, solution_of


def with_unknowns(syntax: Syntax, symbols: Symbols) -> Syntax:
    """With w for each undeclared ŵ, w* or w_ML."""
    name = bare_name(syntax)
    if name is None:
        return syntax._replace(children=tuple(with_unknowns(child, symbols) for child in syntax.children))
    plain = None if name in symbols.names else symbols.names.get(solution_of(name))
    if type(plain) is ex.Variable and plain.name not in DATA:
        return Syntax("name", (), plain.name, syntax.start, syntax.end, syntax.joint)
    if name in symbols.names or syntax.kind != "subscript":
        return syntax
    return syntax._replace(children=(with_unknowns(syntax.children[0], symbols), *syntax.children[1:]))


def with_constants(syntax: Syntax, symbols: Symbols) -> Syntax:
    """With "const" for const_1, and for an undeclared C, C' or c_1 that ends a sum or scales an exponential."""

    def constant(piece: Syntax, letters: tuple[str, ...] = ("const",)) -> Syntax | None:
        letter = piece
        while letter.kind in ("transpose", "subscript"):
            letter = letter.children[0]
        is_constant = letter.is_name(*letters) and letter.value not in symbols.bases
        return Syntax("name", (), "const", piece.start, piece.end) if is_constant else None

    if not any(piece.is_name("const", *CONSTANT_LETTERS) for piece in syntax.walk()):
        return syntax
    children = [
        constant(child) or with_constants(child, symbols) if child.kind != "sum" else child for child in syntax.children
    ]
    if syntax.kind == "sum" or (syntax.kind == "product" and _is_exponential(children[-1])):
        place = -1 if syntax.kind == "sum" else 0
        children[place] = constant(children[place], CONSTANT_LETTERS) or children[place]
    return syntax._replace(children=tuple(children))


def _is_exponential(syntax: Syntax) -> bool:
    return syntax.value == "exp" or (syntax.kind == "power" and syntax.children[0].is_name("e"))


def constant_letters(sides: Sequence[Syntax]) -> set[str]:
    """Without declarations: the letters that only ever end a sum, beside a "const" or as a C that one side lacks."""
    written = [{piece.value for piece in side.walk() if piece.kind == "name"} for side in sides]
    left = {piece.value for side in sides for piece in with_constants(side, Symbols()).walk() if piece.kind == "name"}
    letters = set().union(*written) - left
    if any("const" in names for names in written):
        return letters
    return set() if all("C" in names for names in written) else letters & {"C"}
