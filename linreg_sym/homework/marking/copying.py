"""Answers that only give back a formula of the prompt, which has the right value where a new form is asked for."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache

from linreg_sym import expr as ex
from linreg_sym.checking.progress import form_of
from linreg_sym.documents import formulas_in
from linreg_sym.homework.assignment.questions import Question
from linreg_sym.homework.assignment.rules import FORMS, visible_parts
from linreg_sym.homework.marking.claims import stated_in
from linreg_sym.homework.marking.restatements import Writings, is_atom, length_of

COPIED = "The answer may be only a formula of the prompt, written in another way."
FORM_UNCHECKED = "The value is right. Whether it has the form that is asked for is judged only in marking."


@lru_cache(maxsize=256)
def _prompt_formulas(question: Question) -> list[ex.Node]:
    """Those that no rule of the question bars."""
    nodes, scope = [], question.scope()
    with suppress(ex.LimitExceeded):
        for stated in stated_in(formulas_in(question.prompt, question.symbols).spans, question.scope()):
            lines = stated.claim.equations(scope) if question.key.is_equation else scope.lines(stated.claim.formulas)
            nodes += [line.node for line in lines if line.node is not None and not is_atom(line.node)]
    return [node for node in nodes if question.rules.breach(node, question.symbols) is None]


@lru_cache(maxsize=256)
def _quotations(question: Question) -> Writings:
    quoted = Writings(question, is_literal=True)
    for node in _prompt_formulas(question):
        quoted.add(node)
    return quoted


def is_quoted(question: Question, node: ex.Node) -> bool:
    return node in _quotations(question)


@lru_cache(maxsize=256)
def _right_in_prompt(question: Question) -> list[ex.Node]:
    return [node for node in _prompt_formulas(question) if question.target.judge(node, question.symbols)]


def doubt_of_copying(question: Question, answer: ex.Node) -> str:
    """For an answer that has the right value."""
    if is_quoted(question, answer):
        return "The answer is a formula that stands in the prompt."
    given, reference = _right_in_prompt(question), question.key.formula
    if not given or reference is None:
        return FORM_UNCHECKED if given else ""
    return COPIED if any(_resembles(question, answer, node, reference.expr) for node in given) else ""


def _resembles(question: Question, answer: ex.Node, given: ex.Node, reference: ex.Node) -> bool:
    """Whether the answer keeps what sets the given formula apart from the reference, such as its brackets."""

    def forms(node: ex.Node) -> set[str]:
        parts = list(visible_parts(node, question.symbols))
        return {word for word, form in FORMS.items() if any(map(form.is_shown_by, parts))}

    writings = Writings(question)
    if form_of(answer) == form_of(given) or forms(answer) & (forms(given) - forms(reference)):
        return True
    if writings.of(given) != writings.of(reference):
        if writings.of(answer) in (writings.of(given), writings.of(reference)):
            return writings.of(answer) == writings.of(given)
        return not forms(given) - forms(reference)
    return length_of(answer) > length_of(reference)
