"""Marking an answer that is one formula, which may stand among working and words.

Which formula is the answer is decided without regard to which is right, so that offering several gains nothing.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache

from linreg_sym import expr as ex
from linreg_sym.checking import Verdict, judge
from linreg_sym.documents import Span, formulas_in
from linreg_sym.evaluation import Budget, NoValue
from linreg_sym.homework.assignment.questions import Question
from linreg_sym.homework.assignment.rules import Breach
from linreg_sym.homework.marking.claims import Claim, claims_in, name_of
from linreg_sym.homework.marking.marks import Mark, earning, for_review, is_misshapen, reading_of
from linreg_sym.homework.marking.restatements import Writings, is_atom
from linreg_sym.homework.releasing.samples import Sample, digest, samples_of
from linreg_sym.notation import Symbols, read, split_name

CONFLICT = "There are conflicting answers."
NO_FORMULA = "No formula was found in the answer."
_GROUPING_POINTS = 2


@dataclass(frozen=True, eq=False)
class _Candidate:
    claim: Claim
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
        if self.claim.is_condition or self.is_quoted:
            return True
        is_brief = is_atom(self.node) if self.node is not None else len(self.claim.names) <= 1 and len(self.text) < 20
        return is_brief and not self.claim.span.hedged and (not self.claim.span.alone or bool(self.claim.label))

    @property
    def is_scalar(self) -> bool:
        return self.node is not None and self.node.is_scalar

    @property
    def is_open(self) -> bool:
        """Whether it might be right, for all that we could tell."""
        unread = self.verdict.status == "invalid" and self.node is None and not is_misshapen(self.error)
        return self.breach is None and (self.verdict.status == "undecided" or unread)


def mark_formula(question: Question, spans: list[Span]) -> Mark:
    claims, symbols = claims_in(spans, question.symbols)
    candidates = [
        _candidate(question, claim, text, symbols) for claim in claims for text in _offerings(question, claim)
    ]
    if not candidates:
        return for_review(NO_FORMULA)
    *others, final = offered = _offered(question, candidates)
    operation = next((c.claim.span.operation for c in offered if c.claim.span.operation), "")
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
    if _is_wrapped(question, candidates, final, symbols):
        return _review("The formula may begin on the line before.", offered)
    if mark.mistakes == ("sign",) and _is_dashed(final):
        return _review("The dash in front may be a minus sign or the mark of a list.", offered)
    return mark


def _review(cause: str, shown: list[_Candidate]) -> Mark:
    return for_review(cause, *(reading_of(candidate.verdict, candidate.text) for candidate in shown))


def _offerings(question: Question, claim: Claim) -> tuple[str, ...]:
    return claim.formulas if claim.is_exact and not question.key.is_equation else (claim.text,)


def _is_wrapped(question: Question, candidates: list[_Candidate], final: _Candidate, symbols: Symbols) -> bool:
    """Whether the answer would be right as the second half of a product that was broken over two lines."""
    place = candidates.index(final)
    if not place or final.claim.label or candidates[place - 1].claim is final.claim:
        return False
    return bool(question.key.judge(f"{candidates[place - 1].text} {final.text}", symbols, question.wrt))


def _is_dashed(candidate: _Candidate) -> bool:
    return candidate.claim.span.text.startswith("- ") and candidate.text.startswith("- ")


def _candidate(question: Question, claim: Claim, text: str, symbols: Symbols) -> _Candidate:
    verdict = question.key.judge(text, symbols, question.wrt)
    if verdict.answer is not None:
        node = verdict.answer.expr
        is_quoted = not is_atom(node) and node in _quoted_formulas(question)
        return _Candidate(claim, text, verdict, None, question.rules.breach(node, question.symbols), is_quoted)
    try:
        read(text, symbols, question.key.shape)
    except ex.NotationError as error:
        name = error.name if isinstance(error, ex.UnknownName) else ""
        breach = Breach(name, True) if name in question.rules.asked else None
        return _Candidate(claim, text, verdict, error, breach, False)
    return _Candidate(claim, text, verdict, None, None, False)


@lru_cache(maxsize=256)
def _quoted_formulas(question: Question) -> Writings:
    quoted = Writings(question, is_literal=True)
    with suppress(ex.LimitExceeded):
        for claim in claims_in(formulas_in(question.prompt, question.symbols).spans, question.symbols)[0]:
            for text in _offerings(question, claim):
                with suppress(ex.NotationError):
                    node = read(text, question.symbols)
                    if question.rules.breach(node, question.symbols) is None:
                        quoted.add(node)
    return quoted


def _offered(question: Question, candidates: list[_Candidate]) -> list[_Candidate]:
    """The formulas that are put forward as the answer. Working comes before the answer, or stands in a sentence."""
    candidates = [c for c in candidates if c.claim.is_boxed] or candidates
    symbols = [c for c in candidates if _fits(question, c) and not c.is_quoted]
    candidates = (
        [c for c in candidates if not c.is_mention]
        or [c for c in symbols if c.claim.label]
        or symbols
        or _last_claim(candidates)
    )
    fitting = [c for c in candidates if _fits(question, c) and not _is_working(question, c, candidates)]
    fitting = [c for c in fitting if not c.claim.is_definition] or fitting
    fitting = [c for c in fitting if not _is_explained(c, fitting)]
    fitting = [c for c in fitting if not _leads_to(c, fitting[-1])]
    if not fitting:
        last = _last_claim([c for c in candidates if c.claim.span.alone and not c.claim.is_definition] or candidates)
        return [c for c in candidates if c is last[-1] or (c.claim is not last[-1].claim and _stands_out(c))]
    end = candidates.index(fitting[-1])
    return [
        c
        for place, c in enumerate(candidates)
        if c in fitting or _stands_out(c) or _is_last_word(c, fitting[-1], place > end)
    ]


def _last_claim(candidates: list[_Candidate]) -> list[_Candidate]:
    stated = [c for c in candidates if not c.claim.is_condition and not c.is_quoted] or candidates
    last = ([c for c in stated if c.claim.label or c.claim.span.alone] or stated)[-1].claim
    return [c for c in stated if c.claim is last]


def _stands_out(candidate: _Candidate) -> bool:
    """An alternative, or a formula on a line of its own that does not conform, is never mere working."""
    span = candidate.claim.span
    return span.hedged or (span.alone and is_misshapen(candidate.error) and len(candidate.claim.formulas) == 1)


def _is_last_word(candidate: _Candidate, answer: _Candidate, is_later: bool) -> bool:
    claim = candidate.claim
    if not is_later:
        return claim is answer.claim and is_misshapen(candidate.error)
    is_remark = claim.is_definition or (claim.span is answer.claim.span and bool(claim.label))
    return claim is answer.claim or (claim.span.alone and not is_remark)


def _fits(question: Question, candidate: _Candidate) -> bool:
    node = candidate.node
    if node is None or (type(node) is ex.Equation) != question.key.is_equation:
        return False
    if question.key.is_equation:
        return candidate.breach is None
    return node.shape == question.key.shape and not (candidate.breach and candidate.breach.restates)


def _is_working(question: Question, candidate: _Candidate, candidates: list[_Candidate]) -> bool:
    """A formula in the unknown that is to be solved for, or a side of an equation on the way."""
    reference, claim = question.key.formula, candidate.claim
    if question.key.is_equation:
        return False
    if reference is not None and candidate.node is not None:
        extra = candidate.node.variables - reference.expr.variables
        if any(variable.shape == reference.shape for variable in extra) and candidate is not candidates[-1]:
            return True
    is_equation = len(claim.formulas) > 1 and not claim.label
    later = [c for c in candidates[candidates.index(candidate) :] if c.claim is not claim]
    return is_equation and any(c.claim.label or c.claim.span.alone or _fits(question, c) for c in later)


def _leads_to(earlier: _Candidate, last: _Candidate) -> bool:
    """Whether a formula of the right shape is a different quantity, on the way to the last one."""
    if earlier.claim is last.claim:
        return False
    names = [split_name(name_of(candidate.claim.label)).base for candidate in (earlier, last)]
    if all(names):
        return names[0] != names[1]
    # Among scalars, a shape tells nothing.
    is_in_passing = not earlier.claim.span.alone and not earlier.claim.label
    return is_in_passing and earlier.is_scalar and bool(last.claim.label or last.claim.span.alone)


def _is_explained(part: _Candidate, fitting: list[_Candidate]) -> bool:
    """Whether a sentence only speaks of a part of another formula."""
    if part.claim.span.alone or part.claim.label or part.node is None:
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
