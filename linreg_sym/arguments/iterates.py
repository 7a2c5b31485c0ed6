"""Undeclared iterates: in `w^{(t+1)} = w^{(t)} - η g`, the one iterate on the right is w."""

from __future__ import annotations

from typing import NamedTuple

from linreg_sym import expr as ex
from linreg_sym.notation import INDEX_LETTERS, Symbols, Syntax, show_syntax, split_name
from linreg_sym.notation.conventions import DATA, UNKNOWNS
from linreg_sym.notation.parsing.syntax import either

_CLOCKS = ("t", "tau", "s", "r", *INDEX_LETTERS)
_WORDS = ("old", "new", "prev", "next")


class Iterate(NamedTuple):
    """w^{(t+1)} is the piece `w` at the step "t + 1" of the clock "t"."""

    plain: Syntax
    variable: ex.Variable
    clock: str
    step: str
    is_raised_bare: bool = False
    may_be_power: bool = False


class Update(NamedTuple):
    """What an argument says of its iterates: those at `step` are the variables, and `result` has the name `name`."""

    step: str
    clock: str
    result: Iterate | None
    name: str


def iterate_of(piece: Syntax, symbols: Symbols) -> Iterate | None:
    """The piece, if it has the form of an iterate. It may still be an entry or a transpose."""
    if piece.kind == "name":
        if piece.value in symbols.names:
            return None
        stem, _, word = split_name(piece.value)
        if word not in _WORDS:
            return None
        piece = Syntax("subscript", (piece._replace(value=stem), piece._replace(value=word)), word)
    if piece.kind == "transpose" and piece.value == "t":
        piece = Syntax("power", (piece.children[0], Syntax("name", value="t")))
    if piece.kind not in ("subscript", "power"):
        return None
    base, script = piece.children
    name = base.children[0] if (piece.kind, base.kind) == ("power", "subscript") else base
    variable, step = symbols.names.get(name.value), script.unbracketed()
    if name.kind != "name" or type(variable) is not ex.Variable or name.value in DATA:
        return None
    if piece.kind == "subscript" and symbols.has(name.value, piece.value):
        return None
    if (word := "".join(part.value for part in step.factors())) in _WORDS:
        return None if symbols.has(name.value, word) else Iterate(base, variable, "", word)
    clock, *offsets = step.children if step.kind == "sum" else (step,)
    numbers = [part.children[0] if part.kind == "neg" else part for part in offsets]
    if not clock.is_name(*_CLOCKS) or any(number.kind != "number" for number in numbers):
        return None
    is_bare, named = piece.kind == "power" and script.kind != "bracket", symbols.names.get(clock.value)
    may_have_powers = piece.kind == "power" and (variable.shape.is_square or name is not base)
    if may_have_powers and is_bare:
        return None
    may_be_power = may_have_powers and named is not None and named.is_scalar
    return Iterate(base, variable, clock.value, show_syntax(step), is_bare, may_be_power)


def _iterates(syntax: Syntax, symbols: Symbols, result: Iterate | None) -> dict[int, Iterate]:
    """By the id of the piece. w_k and w^t are iterates only after a label such as w_{k+1} or w^{t+1}."""
    pieces = list(syntax.walk())
    found = {id(piece): iterate for piece in pieces if (iterate := iterate_of(piece, symbols))}
    if not found:
        return {}
    ranges = [piece.children[1] for piece in pieces if piece.kind in ("repeated", "subscripted_function")]
    summed = {part.value for script in ranges for part in script.walk()}

    def is_meant(iterate: Iterate) -> bool:
        variable, is_counted = iterate.variable, result is not None and result.clock == iterate.clock
        if iterate.is_raised_bare:
            return is_counted and result is not None and result.is_raised_bare
        if iterate.clock not in INDEX_LETTERS and not iterate.may_be_power:
            return True
        is_updated = result is not None and (variable == result.variable or variable.name in UNKNOWNS)
        return is_counted and (is_updated or variable.is_scalar)

    return {key: iterate for key, iterate in found.items() if iterate.clock not in summed and is_meant(iterate)}


def update_in(value: Syntax, symbols: Symbols, label: Syntax | None = None, name: str = "") -> Update | None:
    """What `label = value` says of iterates, if the value has any."""
    result = iterate_of(label, symbols) if label else None
    first = next(
        (it for it in _iterates(value, symbols, result).values() if not result or it.step != result.step), None
    )
    return first and Update(first.step, first.clock, result, name)


def with_iterates(syntax: Syntax, symbols: Symbols, update: Update) -> Syntax:
    iterates, result = _iterates(syntax, symbols, update.result), update.result

    def changed(piece: Syntax) -> Syntax:
        iterate = iterates.get(id(piece))
        if iterate is None:
            return piece._replace(children=tuple(map(changed, piece.children)))
        if iterate.step == update.step:
            plain = iterate.plain._replace(end=piece.end, joint=piece.joint)
            return either(piece, plain)._replace(joint=piece.joint) if iterate.may_be_power else plain
        is_result = result is not None and (iterate.variable, iterate.step) == (result.variable, result.step)
        if is_result and update.name in symbols.names and iterate.plain.kind == "name":
            return piece._replace(kind="name", children=(), value=update.name)
        raise ex.Unreadable("There are several iterates here: declare them, as in w^{(t)}: M.", piece.span)

    return changed(syntax) if iterates else syntax
