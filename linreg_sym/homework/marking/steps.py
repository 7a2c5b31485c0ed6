"""Which lines of a chain are steps. Those that pad it, or only assert what is to be shown, are none."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from linreg_sym import expr as ex
from linreg_sym.checking import judge
from linreg_sym.checking.progress import form_of, restates
from linreg_sym.homework.assignment.questions import Chain, Question
from linreg_sym.homework.marking.restatements import Writings, is_atom, is_padded, length_of
from linreg_sym.homework.marking.side_calculations import is_part


def steps_among(question: Question, chain: Chain, lines: Sequence[ex.Node]) -> int:
    writings = Writings(question, chain.is_literal)
    writings.add(chain.start)
    earlier, steps, was_step, has_reworked = [writings.plain(chain.start)], 0, True, False
    for written in lines:
        before, line = earlier[-1], writings.plain(written)
        if not chain.is_literal and restates(line, earlier):
            continue
        is_new = writings.add(line)
        was_step = is_new or (was_step and not chain.is_literal and _tidies(before, line))
        # A known property may finish a calculation, but cannot stand in for all of it.
        if chain.goal is not None and not has_reworked and only_asserts(question, chain, before, line):
            is_new = was_step = False
        earlier.append(line)
        steps, has_reworked = steps + was_step, has_reworked or is_new
        if _has_arrived(question, chain, line, writings.plain(lines[-1])):
            break
    return steps


def _tidies(before: ex.Node, line: ex.Node) -> bool:
    """Collecting like terms is a step, and so is moving a transpose inwards, unless the line before was padded."""
    # H H for H² does nothing, and neither does an equation that is only negated.
    must_shrink = type(line) is ex.Equation or not any(type(part) is ex.Variable for part in _letters(line))
    return length_of(line) + must_shrink <= length_of(before) and not is_padded(before)


def _letters(node: ex.Node) -> list[ex.Node]:
    return (
        [node] if not node.args or type(node) is ex.Defined else [part for arg in node.args for part in _letters(arg)]
    )


def _has_arrived(question: Question, chain: Chain, line: ex.Node, last: ex.Node) -> bool:
    """Whether the result stands in the line already, so that what follows can only take its wrapping off."""
    if chain.goal is not None:
        return is_written_as(line, chain.goal)
    if type(last) is not ex.Equation:
        return not is_atom(last) and last in ex.walk(line) and last not in ex.walk(chain.start)
    results = [value for name, value in (last.args, last.args[::-1]) if name == question.unknown]
    is_solved = any(
        name == question.unknown and not name.variables & value.variables
        for name, value in (line.args, line.args[::-1])
    )
    return bool(results) and (is_solved or (not is_atom(results[0]) and is_part(results[0], line)))


def may_be_steps(question: Question, chain: Chain, lines: Sequence[ex.Node]) -> int:
    """The most that a person might count, who sees `½ · 2 Xᵀ(Xw - y)` as a step towards `Xᵀ(Xw - y)`."""
    start = Writings(question)
    start.add(chain.start)
    return sum(
        not is_padded(line) and not (chain.goal is not None and only_asserts(question, chain, before, line))
        for before, line in pairwise([chain.start, *lines])
        if line not in start and not (chain.goal is not None and is_written_as(before, chain.goal))
    )


def is_written_as(line: ex.Node, goal: ex.Node) -> bool:
    return form_of(ex.unfold(line)) == form_of(ex.unfold(goal))


def only_asserts(question: Question, chain: Chain, before: ex.Node, after: ex.Node) -> bool:
    """As H² = H³ does: it holds for this H alone, and nothing of what H stands for is written out."""
    letters = [part for side in (before, after) for part in _letters(side)]
    names = {part: ex.Variable(part.name, part.shape) for part in letters if type(part) is ex.Defined}
    hidden = frozenset().union(*(name.variables for name in names))

    def written_out(side: ex.Node | None) -> Counter[ex.Node]:
        return Counter(part for part in (_letters(side) if side else ()) if part in hidden)

    is_spelled_out = (written_out(before) | written_out(after)) - (written_out(chain.start) | written_out(chain.goal))
    if not names or is_spelled_out or before.shape != after.shape:
        return False
    first, second = (ex.substitute(side, dict(names)) for side in (before, after))
    return judge(first, second, question.symbols).status == "different"
