"""Whether two formulas are the same line, written again."""

from __future__ import annotations

from collections.abc import Hashable

from linreg_sym import expr as ex
from linreg_sym.algebra.terms import signature
from linreg_sym.homework.assignment.questions import Question


class Writings:
    """A set of lines. Reordering terms, adding 0, swapping the sides or naming a formula makes no new line."""

    def __init__(self, question: Question, is_literal: bool = False) -> None:
        self._kept = question.symbols.names.keys() - question.rules.asked
        self._is_literal = is_literal
        self._operators: dict[object, ex.Node] = {}
        self._lines: set[Hashable] = set()

    def add(self, node: ex.Node) -> bool:
        """Whether the line is new."""
        before = len(self._lines)
        self._lines.add(self.of(node))
        return len(self._lines) > before

    def __contains__(self, node: ex.Node) -> bool:
        return bool(self._lines) and self.of(node) in self._lines

    def of(self, node: ex.Node) -> Hashable:
        if type(node) is ex.Equation:
            return frozenset(map(self.of, node.args)), ex.Equation
        plain = ex.transform(node, self._plain)
        return plain if self._is_literal else signature(plain)

    def _plain(self, node: ex.Node) -> ex.Node:
        if type(node) is ex.Defined and node.name not in self._kept:
            return node.body
        if isinstance(node, ex.ByVariable) and not self._is_literal:
            return self._operators.setdefault((type(node), node.variable, signature(ex.unfold(node.body))), node)
        return node


def is_atom(node: ex.Node) -> bool:
    return not node.args or type(node) is ex.Defined or (type(node) in (ex.Row, ex.Entry) and is_atom(node.args[0]))
