"""Names that a student gives in one answer and uses in another, as S_N in `m_N = \\beta S_N X^T y`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from linreg_sym import expr as ex
from linreg_sym.documents import formulas_in
from linreg_sym.homework.assignment.questions import Assignment, Question
from linreg_sym.homework.marking.answers import mark_answers
from linreg_sym.homework.marking.claims import stated_in
from linreg_sym.homework.marking.marks import Mark

_CARRIED = "It builds rightly on an earlier answer, whose slip is not charged again."


def with_earlier_names(
    assignment: Assignment, answers: Mapping[str, Sequence[str]], marks: Mapping[str, Mark]
) -> dict[str, Mark]:
    """One student's marks, after a second look at each answer that lacked a name from an answer before it."""
    marks = dict(marks)
    if not any(mark.lacks for mark in marks.values()):
        return marks
    own: dict[str, ex.Defined] = {}
    right: dict[str, ex.Defined] = {}
    last = max(place for place, label in enumerate(assignment.ids) if marks[label].lacks)
    for place, question in enumerate(assignment.questions[: last + 1]):
        texts = answers.get(question.id, ())
        theirs, ours = (_usable(names, question, marks[question.id]) for names in (right | own, own | right))
        if theirs:
            mark = mark_answers(question, texts, theirs)
            if mark.outcome != "right" and ours != theirs:
                carried = mark_answers(question, texts, ours)
                if (carried.points or 0) > (mark.points or 0) and not carried.review:
                    mark = replace(carried, feedback=_CARRIED) if carried.outcome == "right" else carried
            marks[question.id] = mark
        if place < last:
            defined = {name.name: name for name in _definitions(question, marks[question.id].written, theirs)}
            own, right = own | defined, {name: node for name, node in right.items() if name not in defined}
            right |= {name.name: name for name in _results(question, marks[question.id])}
    return marks


def _usable(names: Mapping[str, ex.Defined], question: Question, mark: Mark) -> list[ex.Defined]:
    """Those that the answer lacks, and whose symbols mean the same in this question."""
    return [
        node
        for name, node in sorted(names.items())
        if name in mark.lacks and name not in (*question.symbols.names, *question.rules.asked)
        if all(question.symbols.names.get(variable.name) == variable for variable in node.variables)
    ]


def _definitions(question: Question, text: str, names: Sequence[ex.Defined]) -> Iterator[ex.Defined]:
    """Each new name that the text gives a value, whether or not it goes on to use it."""
    scope = question.scope()
    scope.symbols = before = scope.symbols.with_names(*names)
    with suppress(ex.LimitExceeded):
        for stated in stated_in(formulas_in(text, scope.symbols).spans, scope):
            label = stated.label
            if label and label.name not in before.names and stated.claim.is_exact and not stated.is_remark:
                scope.define(label, stated.claim.formulas[-1])
    yield from (
        node for name, node in scope.symbols.names.items() if type(node) is ex.Defined and name not in before.names
    )


def _results(question: Question, mark: Mark) -> Iterator[ex.Defined]:
    """The right value, under the student's name for it and the question's."""
    reference = question.key.formula
    if reference is not None and not ex.contains(reference.expr, ex.Equation, ex.AnyConstant):
        for name in filter(None, (mark.name, *question.rules.asked[:1])):
            yield ex.Defined(reference.expr, name)
