"""Reading parts of an array: without a row or a column, as in X_{-i} and K_{i,-i}, and ranges, as in V_{:,1:M}."""

from collections.abc import Callable

import sympy

from linreg_sym import expr as ex
from linreg_sym.notation.elaboration.context import Context
from linreg_sym.notation.parsing.syntax import EMPTY, Syntax, over

AXIS = "axis of a part"
Position = Callable[[Syntax, sympy.Expr], ex.Node]


def axes_in(script: Syntax) -> list[Syntax] | None:
    """What a subscript takes along each axis, if it leaves something out or has a range somewhere."""
    script = script.children[0] if script.kind == "bracket" and script.value in ("(", "[") else script
    signs = script.value.split() if script.kind == "list" else []
    if not set(signs) <= {",", ":"}:
        return None
    groups: list[list[Syntax]] = [[]]
    for item, sign in zip(script.items(), [*signs, ""], strict=False):
        groups[-1].append(item)
        groups += [[]] if sign == "," else []
    if len(groups) > 2 or not all(1 <= len(group) <= 2 for group in groups):
        return None
    axes = [_axis(group) for group in groups]
    return axes if any(axis.kind in ("neg", "range") for axis in axes) else None


def _axis(group: list[Syntax]) -> Syntax:
    if len(group) == 1:
        return group[0].unbracketed()
    return Syntax("name", value=":") if group == [EMPTY, EMPTY] else over("range", *group)


def is_end(syntax: Syntax) -> bool:
    """MATLAB's `end`, which is lexed as three letters."""
    return "".join(letter.value for letter in syntax.factors()) == "end"


def part_of(context: Context, array: ex.Node, axes: list[Syntax], position: Position) -> ex.Node:
    if array.is_scalar:
        raise ex.ShapeError("it has no such part", array)
    if len(axes) == 1:
        # A row of a matrix, or a column if only that conforms.
        same_part = Syntax(f"{AXIS} {hash(array)} {[piece.value for piece in axes[0].walk()]}")
        is_column = array.shape.is_row or (array.shape.is_matrix and context.choose(same_part, 2, is_ranked=True))
        return _along(array, axes[0], bool(is_column), position)
    return _along(_along(array, axes[0], False, position), axes[1], True, position)


def _along(array: ex.Node, axis: Syntax, is_column: bool, position: Position) -> ex.Node:
    size = array.shape[is_column]
    if axis.is_name(":"):
        return array
    if axis.kind == "neg":
        return ex.Call(array, position(axis.children[0], size), "without_column" if is_column else "without_row")
    if axis.kind == "range":
        first, last = axis.children
        if last.kind == "empty":
            raise ex.Unreadable("A range needs its last position, counted from 1, as in 2:M.")
        start = ex.Number(1) if first.kind == "empty" else position(first, size)
        stop = ex.size_node(size) if is_end(last) else position(last, size)
        return ex.Call(array, start, stop, "columns" if is_column else "rows")
    if is_column:
        return ex.Row(ex.transpose(array), position(axis, size))
    return ex.transpose(ex.Row(array, position(axis, size)))
