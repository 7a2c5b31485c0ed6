"""Which lines of a chain are steps. Those that pad it, or only assert what is to be shown, are none."""

from __future__ import annotations

from collections.abc import Sequence

from linreg_sym import expr as ex
from linreg_sym.checking import judge
from linreg_sym.checking.progress import form_of, restates
from linreg_sym.homework.assignment.questions import Chain, Question
from linreg_sym.homework.assignment.rules import visible_parts
from linreg_sym.homework.marking.restatements import Writings, is_padded, length_of


def steps_among(question: Question, chain: Chain, lines: Sequence[ex.Node]) -> int:
    writings = Writings(question, chain.is_literal)
    writings.add(chain.start)
    before, was_step, steps = chain.start, True, 0
    earlier = [writings.plain(chain.start)]
    for line in map(writings.plain, lines):
        if not chain.is_literal and restates(line, earlier):
            continue
        earlier.append(line)
        # Collecting like terms or moving a transpose inwards is a step too, if the line before came about honestly.
        tidies = was_step and length_of(line) <= length_of(before) and not is_padded(before)
        is_new = writings.add(line) or (tidies and not chain.is_literal)
        was_step = is_new and not (chain.goal is not None and only_asserts(question, before, line))
        before, steps = line, steps + was_step
        if chain.goal is not None and is_written_as(line, chain.goal):
            break
    return steps


def is_written_as(line: ex.Node, goal: ex.Node) -> bool:
    return form_of(ex.unfold(line)) == form_of(ex.unfold(goal))


def only_asserts(question: Question, before: ex.Node, after: ex.Node) -> bool:
    """As H² = H³ does: it holds for this H alone, and nothing of what H stands for is written out."""
    parts = [part for side in (before, after) for part in visible_parts(side, question.symbols)]
    names = {part: ex.Variable(part.name, part.shape) for part in parts if type(part) is ex.Defined}
    hidden = frozenset().union(*(name.variables for name in names))
    if not names or not hidden.isdisjoint(parts) or before.shape != after.shape:
        return False
    first, second = (ex.substitute(side, dict(names)) for side in (before, after))
    return judge(first, second, question.symbols).status == "different"
