"""Whether two formulas are the same line, written again."""

from __future__ import annotations

from collections.abc import Hashable
from fractions import Fraction

from linreg_sym import expr as ex
from linreg_sym.algebra.terms import Term, merged, signature, term_of, terms_in
from linreg_sym.algebra.terms.products import signature_of
from linreg_sym.checking.progress import form_of
from linreg_sym.homework.assignment.questions import Question


class Writings:
    """A set of lines. Reordering terms, adding 0, scaling an equation or naming a formula makes no new line."""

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
        plain = self.plain(node)
        if type(plain) is ex.Equation:
            return (frozenset(plain.args) if self._is_literal else _balance(plain)), ex.Equation
        return plain if self._is_literal else signature(plain)

    def plain(self, node: ex.Node) -> ex.Node:
        """Without the student's own names."""
        return ex.transform(node, self._plain)

    def _plain(self, node: ex.Node) -> ex.Node:
        if type(node) is ex.Defined and node.name not in self._kept:
            return node.body
        if isinstance(node, ex.ByVariable) and not self._is_literal:
            return self._operators.setdefault((type(node), node.variable, signature(ex.unfold(node.body))), node)
        return node


def _balance(equation: ex.Node) -> Hashable:
    """The same after the sides are swapped, are scaled, or get the same term."""
    left, right = (merged(part for term in terms_in(side) for part in _unbracketed(term)) for side in equation.args)
    common = signature_of(left) & signature_of(right)
    sides = [[term for term in side if (term.key, term.coefficient) not in common] for side in (left, right)]
    scales = [term.scale**-1 for side in sides for term in side]
    return frozenset(frozenset(signature_of(scale * term for term in side) for side in sides) for scale in scales)


def _unbracketed(term: Term) -> list[Term]:
    is_scaled_sum = len(term.chain) == 1 and type(term.chain[0]) is ex.Sum
    return [term.scale * part for part in terms_in(term.chain[0])] if is_scaled_sum else [term]


def is_padded(node: ex.Node) -> bool:
    """Whether a term is added only to be taken away, or cut up only to be put together: w - w, or w/2 + w/2."""
    for part in (part for part in ex.walk(node) if type(part) is ex.Sum):
        by_wording: dict[Hashable, list[Fraction]] = {}
        for term in part.args:
            number = term_of(term).coefficient
            if number:
                by_wording.setdefault(form_of(ex.multiply(1 / number, term)), []).append(number)
        if any(len(numbers) > 1 and set(numbers) not in ({1}, {-1}) for numbers in by_wording.values()):
            return True
    return False


def length_of(node: ex.Node) -> int:
    """The number of symbols and numbers that are written. A sign is none."""
    if is_atom(node):
        return int(node != ex.Number(-1))
    return sum(map(length_of, node.args))


def is_atom(node: ex.Node) -> bool:
    return not node.args or type(node) is ex.Defined or (type(node) in (ex.Row, ex.Entry) and is_atom(node.args[0]))
