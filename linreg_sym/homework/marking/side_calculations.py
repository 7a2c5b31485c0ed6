"""Working that stands beside a chain, such as AᵀA = XᵀX + λI before it is put into (AᵀA)⁻¹Aᵀb."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from linreg_sym import expr as ex
from linreg_sym.checking.progress import form_of
from linreg_sym.homework.marking.claims import Stated
from linreg_sym.homework.marking.restatements import is_atom


class SideCalculation(NamedTuple):
    """Its first and last formula, and the status of its worst step. One that is no chain of values is `undecided`."""

    stated: Stated
    first: ex.Node | None
    last: ex.Node | None
    status: str

    def works_out_part_of(self, lines: Sequence[ex.Node]) -> bool:
        first, last = self.first, self.last
        if first is None or last is None or is_atom(first) or form_of(first) == form_of(last):
            return False
        if type(first) is ex.Derivative:
            bodies = [part.body for line in lines for part in ex.walk(line) if type(part) is ex.Derivative]
            return any(is_part(first.body, ex.unfold(body)) for body in bodies)
        return any(is_part(first, line) for line in lines)

    def without_its_slip(self, before: ex.Node, after: ex.Node) -> list[tuple[ex.Node, ex.Node]]:
        """A step that may have taken it over, with its result put into the line before, or out of the line after."""
        first, last = self.first, self.last
        if first is None or last is None or first.shape != last.shape:
            return []
        steps = [(_replaced(before, first, last), after), (before, _replaced(after, last, first))]
        return [step for step in steps if step != (before, after)]


def is_part(part: ex.Node, whole: ex.Node) -> bool:
    return _replaced(whole, part, ex.Variable("part", part.shape)) != whole


def _replaced(whole: ex.Node, old: ex.Node, new: ex.Node) -> ex.Node:
    """Also where the old formula is only some of a product's factors, or some of a sum's terms."""

    def rule(node: ex.Node) -> ex.Node:
        if node == old:
            return new
        args, count = node.args, len(old.args)
        if type(node) is type(old) is ex.Sum and set(old.args) <= set(args):
            return ex.add(new, *(term for term in args if term not in old.args))
        for at in range(len(args)) if type(node) is type(old) is ex.Product else ():
            if args[at : at + count] == old.args:
                return ex.multiply(*args[:at], new, *args[at + count :])
        return node

    return ex.transform(whole, rule)
