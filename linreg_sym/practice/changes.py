"""Which parts of a line differ from another line, for highlighting."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

from linreg_sym import expr as ex
from linreg_sym.notation import Formula, to_latex


def highlighted(formula: Formula, other: Formula, wrap: Callable[[str], str]) -> str:
    """The formula's LaTeX, with `wrap` applied to each part that `other` does not have in that place."""
    marker = _Marker()
    root = marker.compared(formula.expr, other.expr)
    return to_latex(root, formula.symbols, lambda node, latex: wrap(latex) if id(node) in marker.changed else latex)


def changed_parts(formula: Formula, other: Formula) -> list[ex.Node]:
    """The parts that `highlighted` marks."""
    marker = _Marker()
    parts, pending = [], [marker.compared(formula.expr, other.expr)]
    while pending:
        node = pending.pop()
        parts += [node] if id(node) in marker.changed else []
        pending += [] if id(node) in marker.changed else reversed(node.args)
    return parts


class _Marker:
    """Equal subtrees are often one object, so a part is marked by putting a copy of its own in its place."""

    def __init__(self) -> None:
        self.changed: dict[int, ex.Node] = {}

    def compared(self, node: ex.Node, other: ex.Node) -> ex.Node:
        if node == other:
            return node
        for kind, parts_of in ((ex.Sum, ex.terms_of), (ex.Product, ex.factors_of)):
            if type(node) is kind:
                return self._listed(node, parts_of(other))
            if type(other) is kind:
                return node if node in other.args else self._whole(node)
        if type(node) is type(other) and node.params == other.params and len(node.args) == len(other.args):
            return node.rebuild(map(self.compared, node.args, other.args))
        return self._whole(node)

    def _listed(self, node: ex.Node, others: Sequence[ex.Node]) -> ex.Node:
        marked: list[ex.Node] = []
        for _, start, end, first, last in SequenceMatcher(None, others, node.args, autojunk=False).get_opcodes():
            parts, old = node.args[first:last], others[start:end]
            marked += map(self.compared, parts, old) if len(parts) == len(old) else map(self._whole, parts)
        is_new = [id(part) in self.changed for part in marked]
        # One box reads better than a row of them, and a coefficient may print as a bare sign.
        if all(is_new) or (type(node) is ex.Product and type(marked[0]) is ex.Number and is_new[0]):
            return self._whole(node)
        return node.rebuild(marked)

    def _whole(self, node: ex.Node) -> ex.Node:
        copy = node.rebuild(node.args)
        self.changed[id(copy)] = copy
        return copy
