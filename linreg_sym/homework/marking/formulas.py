"""Marking an answer that is one formula, which may stand among working and words.

Which formula is the answer is decided without regard to which is right, so that offering several gains nothing.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache

from linreg_sym import expr as ex
from linreg_sym.arguments import Line, Scope
from linreg_sym.checking import Verdict, judge, judge_answer, judge_claim, value_verdicts, with_conditions
from linreg_sym.documents import Span, formulas_in
from linreg_sym.evaluation import Budget, NoValue
from linreg_sym.homework.assignment.questions import Question
from linreg_sym.homework.assignment.rules import Breach
from linreg_sym.homework.marking.claims import Stated, stated_in
from linreg_sym.homework.marking.marks import Mark, earning, for_review, is_misshapen, reading_of
from linreg_sym.homework.marking.restatements import Writings, is_atom
from linreg_sym.homework.releasing.samples import Sample, digest, samples_of
from linreg_sym.notation import Formula, Symbols, split_name

CONFLICT = "There are conflicting answers."
NO_FORMULA = "No formula was found in the answer."
_GROUPING_POINTS = 2


@dataclass(frozen=True, eq=False)
class _Candidate:
    stated: Stated
    text: str
    verdict: Verdict
    error: ex.NotationError | None
    breach: Breach | None
    is_quoted: bool

    @property
    def node(self) -> ex.Node | None:
        return None if self.verdict.answer is None else self.verdict.answer.expr

    @property
    def is_mention(self) -> bool:
        """A condition, a formula of the prompt, or a symbol that a sentence is about."""
        if self.stated.is_condition or self.is_quoted:
            return True
        is_brief = is_atom(self.node) if self.node is not None else self.stated.name_count <= 1 and len(self.text) < 20
        return is_brief and not self.stated.is_hedged and (not self.stated.span.alone or bool(self.stated.label))

    @property
    def is_scalar(self) -> bool:
        return self.node is not None and self.node.is_scalar

    @property
    def is_open(self) -> bool:
        """Whether it might be right, for all that we could tell."""
        unread = self.verdict.status == "invalid" and self.node is None and not is_misshapen(self.error)
        return self.breach is None and (self.verdict.status == "undecided" or unread)


def mark_formula(question: Question, spans: list[Span]) -> Mark:
    scope = question.scope()
    candidates = [c for stated in stated_in(spans, scope) for c in _candidates(question, stated, scope)]
    symbols = scope.symbols
    if not candidates:
        return for_review(NO_FORMULA)
    *others, final = offered = _offered(question, candidates)
    operation = next((c.stated.span.operation for c in offered if c.stated.span.operation), "")
    if operation:
        return _review(f"The word “{operation}” may be part of the formula, and words are not read.", offered)
    if not all(_agree(other, final, symbols) for other in others):
        unread = next((candidate for candidate in offered if candidate.is_open), None)
        cause = f"One of several formulas is not settled. {unread.verdict.finding}" if unread else CONFLICT
        return _review(cause, offered)
    mark = _mark(question, final)
    if mark.outcome not in ("wrong", "partial"):
        return mark
    aside = [c for c in candidates if c not in offered and (c.is_open or (c.verdict and c.breach is None))]
    rivals = [c for c in aside if not c.is_quoted and (c.verdict or not c.is_mention)]
    if rivals:
        return _review("It is not clear which formula is meant as the answer.", [*offered, rivals[-1]])
    if _is_wrapped(question, candidates, final, scope):
        return _review("The formula may begin on the line before.", offered)
    if _is_dashed(question, final, scope):
        return _review("The dash in front may be a minus sign or the mark of a list.", offered)
    return mark


def _review(cause: str, shown: list[_Candidate]) -> Mark:
    return for_review(cause, *(reading_of(candidate.verdict, candidate.text) for candidate in shown))


def _is_wrapped(question: Question, candidates: list[_Candidate], final: _Candidate, scope: Scope) -> bool:
    """Whether the answer would be right as the second half of a product that was broken over two lines."""
    place = candidates.index(final)
    if not place or final.stated.label or candidates[place - 1].stated is final.stated:
        return False
    return bool(judge_answer(f"{candidates[place - 1].text} {final.text}", scope, question.target))


def _is_dashed(question: Question, final: _Candidate, scope: Scope) -> bool:
    """Whether the answer would be right if the dash in front were a bullet."""
    text = final.stated.text
    return text.startswith("- ") and bool(judge_answer(text[2:], scope, question.target))


def _candidates(question: Question, stated: Stated, scope: Scope) -> Iterator[_Candidate]:
    """Each formula of a claim, or the claim as a whole if it is no chain of values."""
    claim, target = stated.claim, question.target
    if claim.is_exact and not target.is_equation:
        judged = [(line, with_conditions(v, claim, scope)) for line, v in value_verdicts(claim, scope, target)]
    else:
        last = [*scope.lines(claim.formulas), *claim.equations(scope, target.unknown)][-1]
        whole = Line(claim.whole.source, claim.whole.span, error=last.error if claim.is_exact else None)
        judged = [(whole, judge_claim(claim, scope, target))]
    for line, verdict in judged:
        node = line.node or (verdict.answer.expr if verdict.answer else None)
        if node is not None:
            is_quoted = not is_atom(node) and node in _quoted_formulas(question)
            breach = question.rules.breach(node, question.symbols)
            verdict = verdict if verdict.answer else verdict.replace(answer=Formula(node, scope.symbols))
            yield _Candidate(stated, line.text, verdict, None, breach, is_quoted)
        else:
            name = line.error.name if isinstance(line.error, ex.UnknownName) else ""
            breach = Breach(name, True) if name in question.rules.asked else None
            yield _Candidate(stated, line.text, verdict, line.error, breach, False)


@lru_cache(maxsize=256)
def _quoted_formulas(question: Question) -> Writings:
    quoted, scope = Writings(question, is_literal=True), question.scope()
    with suppress(ex.LimitExceeded):
        for stated in stated_in(formulas_in(question.prompt, question.symbols).spans, question.scope()):
            claim = stated.claim
            for line in claim.equations(scope) if question.key.is_equation else scope.lines(claim.formulas):
                if line.node is not None and question.rules.breach(line.node, question.symbols) is None:
                    quoted.add(line.node)
    return quoted


def _offered(question: Question, candidates: list[_Candidate]) -> list[_Candidate]:
    """The formulas that are put forward as the answer. Working comes before the answer, or stands in a sentence."""
    candidates = [c for c in candidates if c.stated.is_boxed] or candidates
    symbols = [c for c in candidates if _fits(question, c) and not c.is_quoted]
    candidates = (
        [c for c in candidates if not c.is_mention]
        or [c for c in symbols if c.stated.label]
        or symbols
        or _last_claim(candidates)
    )
    fitting = [c for c in candidates if _fits(question, c) and not _is_working(question, c, candidates)]
    fitting = [c for c in fitting if not c.stated.claim.is_definition] or fitting
    fitting = [c for c in fitting if not _is_explained(c, fitting)]
    fitting = [c for c in fitting if not _leads_to(c, fitting[-1])]
    if not fitting:
        last = _last_claim(
            [c for c in candidates if c.stated.span.alone and not c.stated.claim.is_definition] or candidates
        )
        return [c for c in candidates if c is last[-1] or (c.stated is not last[-1].stated and _stands_out(c))]
    end = candidates.index(fitting[-1])
    return [
        c
        for place, c in enumerate(candidates)
        if c in fitting or _stands_out(c) or _is_last_word(c, fitting[-1], place > end)
    ]


def _last_claim(candidates: list[_Candidate]) -> list[_Candidate]:
    stated = [c for c in candidates if not c.stated.is_condition and not c.is_quoted] or candidates
    last = ([c for c in stated if c.stated.label or c.stated.span.alone] or stated)[-1].stated
    return [c for c in stated if c.stated is last]


def _stands_out(candidate: _Candidate) -> bool:
    """An alternative, or a formula on a line of its own that does not conform, is never mere working."""
    span = candidate.stated.span
    return candidate.stated.is_hedged or (
        span.alone and is_misshapen(candidate.error) and len(candidate.stated.claim.formulas) == 1
    )


def _is_last_word(candidate: _Candidate, answer: _Candidate, is_later: bool) -> bool:
    stated = candidate.stated
    if not is_later:
        return stated is answer.stated and is_misshapen(candidate.error)
    is_remark = stated.claim.is_definition or (stated.span is answer.stated.span and bool(stated.label))
    return stated is answer.stated or (stated.span.alone and not is_remark)


def _fits(question: Question, candidate: _Candidate) -> bool:
    node = candidate.node
    if node is None or (type(node) is ex.Equation) != question.key.is_equation:
        return False
    if question.key.is_equation:
        return candidate.breach is None
    return node.shape == question.key.shape and not (candidate.breach and candidate.breach.restates)


def _is_working(question: Question, candidate: _Candidate, candidates: list[_Candidate]) -> bool:
    """A formula in the unknown that is to be solved for, or a side of an equation on the way."""
    reference, stated = question.key.formula, candidate.stated
    if question.key.is_equation:
        return False
    if reference is not None and candidate.node is not None:
        extra = candidate.node.variables - reference.expr.variables
        if any(variable.shape == reference.shape for variable in extra) and candidate is not candidates[-1]:
            return True
    is_equation = len(stated.claim.formulas) > 1 and not stated.label
    later = [c for c in candidates[candidates.index(candidate) :] if c.stated is not stated]
    return is_equation and any(c.stated.label or c.stated.span.alone or _fits(question, c) for c in later)


def _leads_to(earlier: _Candidate, last: _Candidate) -> bool:
    """Whether a formula of the right shape is a different quantity, on the way to the last one."""
    if earlier.stated is last.stated:
        return False
    names = [c.stated.label and split_name(c.stated.label.name).base for c in (earlier, last)]
    if all(names):
        return names[0] != names[1]
    # Among scalars, a shape tells nothing.
    is_in_passing = not earlier.stated.span.alone and not earlier.stated.label
    return is_in_passing and earlier.is_scalar and bool(last.stated.label or last.stated.span.alone)


def _is_explained(part: _Candidate, fitting: list[_Candidate]) -> bool:
    """Whether a sentence only speaks of a part of another formula."""
    if part.stated.span.alone or part.stated.label or part.node is None:
        return False
    factors = ex.factors_of(part.node)
    for whole in (c.node for c in fitting if c.node is not None and c.node != part.node):
        for args in map(ex.factors_of, ex.walk(whole)):
            if any(args[start : start + len(factors)] == factors for start in range(len(args))):
                return True
    return False


def _agree(first: _Candidate, second: _Candidate, symbols: Symbols) -> bool:
    if first.verdict or second.verdict:
        return bool(first.verdict and second.verdict)
    if first.node is None or second.node is None or ex.Equation in (type(first.node), type(second.node)):
        return first.text.split() == second.text.split()
    return bool(judge(first.node, second.node, symbols))


def _mark(question: Question, answer: _Candidate) -> Mark:
    verdict, reading = answer.verdict, reading_of(answer.verdict, answer.text)
    if answer.breach is not None:
        return replace(breach_mark(question, answer.breach), readings=(reading,))
    if answer.is_open:
        return for_review(verdict.finding, reading)
    if verdict and answer.is_quoted:
        return for_review("The answer is a formula that stands in the prompt.", reading)
    if verdict:
        return earning(question, 1, "The answer is right.", reading)
    if verdict.answer is not None:
        return replace(
            _wrong(question, _Judged(verdict.answer.expr, verdict.answer.symbols, verdict)), readings=(reading,)
        )
    # Shapes that do not conform earn nothing, whatever the slip.
    mistakes = (verdict.mistake,) if verdict.mistake else ()
    return replace(earning(question, 0, verdict.message, reading), mistakes=mistakes, group=reading.text)


@dataclass(frozen=True)
class _Judged:
    node: ex.Node
    symbols: Symbols
    verdict: Verdict = field(compare=False)


@lru_cache(maxsize=512)
def _wrong(question: Question, answer: _Judged) -> Mark:
    """Naming a mistake is slow, and a class makes the same ones in many notations."""
    verdict = answer.verdict
    mark = earning(question, question.credit.get(verdict.mistake or "", 0), verdict.message)
    mark = replace(mark, group=group_of(question, answer.node))
    if verdict.mistake:
        return replace(mark, mistakes=(verdict.mistake,))
    return replace(mark, counterexample=str(verdict.counterexample or ""))


def breach_mark(question: Question, breach: Breach, subject: str = "It") -> Mark:
    if question.rules.asked_in_doubt and breach.what in question.rules.asked:
        return for_review(f"The answer uses {breach.what}, which may be the result or only the name asked for.")
    return replace(earning(question, 0, f"{subject} {breach.predicate}."), group=breach.what)


def group_of(question: Question, node: ex.Node) -> str:
    """The same text for formulas with the same values at a few of the reference's sample points."""
    digests, budget = [], Budget()
    for sample in _grouping_samples(question):
        with suppress(NoValue, ex.LimitExceeded):
            digests.append(digest(sample.point(node, budget), node))
    return " ".join(digests) or repr(node)


@lru_cache(maxsize=256)
def _grouping_samples(question: Question) -> list[Sample]:
    reference = question.key.formula
    samples = [] if reference is None else samples_of(reference.expr, question.symbols, question.symbols.variables)
    return samples if len(samples) > 2 * _GROUPING_POINTS else samples[:_GROUPING_POINTS]
