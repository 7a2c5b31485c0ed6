"""Diagonal matrices, which add, multiply and invert entry by entry."""

from __future__ import annotations

from linreg_sym import expr as ex
from linreg_sym.algebra.laws import Law, Lines, Rewrite
from linreg_sym.algebra.scope import everywhere
from linreg_sym.algebra.simplify.arranging import arrange

BY_ENTRY = Law(
    "diagonal matrices act entry by entry",
    r"\operatorname{diag}(a) \operatorname{diag}(b) = \operatorname{diag}(a \odot b)",
)


def diagonal_entries(node: ex.Node) -> list[Rewrite]:
    """Each entry on the diagonal of a formula in diagonal matrices, as a formula in their entries."""

    def worked_out(part: ex.Node) -> ex.Node:
        is_on_diagonal = type(part) is ex.Entry and part.operand.shape.is_matrix and part.args[1] == part.args[2]
        entry = _entry(part.args[0], part.args[1]) if is_on_diagonal else None
        return part if entry is None else arrange(entry)

    lines = Lines(node)
    lines.write(everywhere(node, worked_out), "Work entry by entry.", BY_ENTRY)
    return lines.written


def _entry(node: ex.Node, place: ex.Node) -> ex.Node | None:
    """None unless the matrix is diagonal by the way that it is built."""
    if node.is_scalar:
        return node
    if type(node) is ex.Identity:
        return ex.Number(1)
    if type(node) is ex.DiagonalMatrix:
        return ex.Entry(node.args[0], place, ex.Number(1))
    if type(node) not in (ex.Defined, ex.Transpose, ex.Inverse, ex.Sum, ex.Product, ex.Quotient, ex.Power):
        return None
    parts = [part for arg in node.args if (part := _entry(arg, place)) is not None]
    if len(parts) < len(node.args):
        return None
    if type(node) in (ex.Defined, ex.Transpose):
        return parts[0]
    return ex.divide(1, parts[0]) if type(node) is ex.Inverse else ex.with_args(node, parts)
