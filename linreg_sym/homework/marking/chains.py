"""Marking a worked chain. Each line is judged against the one before, so a slip that is carried on costs once."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from linreg_sym import expr as ex
from linreg_sym.checking import Verdict
from linreg_sym.documents import Span
from linreg_sym.homework.assignment.questions import Question, counted
from linreg_sym.homework.assignment.rules import Breach
from linreg_sym.homework.marking.chain_lines import Entry, Working
from linreg_sym.homework.marking.claims import stated_in
from linreg_sym.homework.marking.formulas import NO_FORMULA, breach_mark, group_of
from linreg_sym.homework.marking.marks import BLANK, Mark, Reading, earning, for_review, is_misshapen, node_reading
from linreg_sym.homework.marking.restatements import Writings


@dataclass
class _Slip:
    """`before` is the last line that it had not spoilt, when `progress` lines had been reached."""

    before: ex.Node
    progress: int
    line: int
    mistake: str | None
    is_carried: bool = True


@dataclass
class _Walk:
    working: Working
    current: ex.Node
    readings: list[Reading]
    reached: list[ex.Node] = field(default_factory=list)
    slips: list[_Slip] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    @property
    def carried(self) -> list[_Slip]:
        return [slip for slip in self.slips if slip.is_carried]

    def take(self, entry: Entry) -> None:
        line, number = entry.line, len(self.readings) + 1
        if line.node == self.current:
            return
        verdict = self.working.verdict(self.current, entry)
        node = line.node or (verdict.answer.expr if verdict.answer else None)
        if node is None:
            self._unreadable(entry, verdict, number)
            return
        status, remark = "right", ""
        if verdict.status == "undecided" or (not verdict and not self.readings[-1].latex):
            status, remark = "undecided", "" if verdict.status != "undecided" else verdict.finding
            self.doubts.append(f"The step to line {number} is not settled. {remark}".strip())
        elif not verdict and self._recovers(entry):
            remark = "This is right again."
        elif not verdict:
            status, remark = "slip", f"This does not follow from the line before. {verdict.hint}".strip()
            self.slips.append(_Slip(self.current, len(self.reached), number, verdict.mistake))
        if status != "undecided":
            self.reached.append(node)
        self.current = node
        reading = node_reading(node, self.working.scope.symbols)._replace(written=line.source, place=verdict.place)
        self.readings.append(reading._replace(status=status, remark=remark, relation=entry.relation))

    def _unreadable(self, entry: Entry, verdict: Verdict, number: int) -> None:
        line = entry.line
        is_slip = is_misshapen(line.error)
        is_carried_on = not self.readings[-1].latex and self.readings[-1].status == "slip"
        if is_slip and not is_carried_on:
            self.slips.append(_Slip(self.current, len(self.reached), number, None, is_carried=False))
        elif not is_slip:
            self.doubts.append(f"Line {number} could not be read. {line.error}")
        status = "slip" if is_slip else "undecided"
        self.readings.append(Reading("", line.text, status, str(line.error), entry.relation, line.source, verdict.span))

    def _recovers(self, entry: Entry) -> bool:
        """Whether the line follows from one before a slip, which was then only a miswriting."""
        for slip in self.carried:
            if self.working.verdict(slip.before, entry):
                del self.reached[slip.progress :]
                for later in self.slips[self.slips.index(slip) :]:
                    later.is_carried = False
                return True
        return False


def _result_in(question: Question, last: ex.Node) -> ex.Node | None:
    """What the last line gives as the answer. An equation gives nothing until the unknown stands alone."""
    if type(last) is not ex.Equation or question.key.is_equation:
        return last
    unknown = question.symbols.lookup(question.wrt or "")
    sides = [value for name, value in (last.args, last.args[::-1]) if name == unknown]
    return sides[0] if sides and not unknown.variables <= sides[0].variables else None


def reaches_reference(question: Question, start: ex.Node, reference: ex.Node) -> Verdict:
    """Whether a right chain can end at the reference."""
    assert question.chain is not None
    working = Working(question, question.chain, question.scope())
    if type(start) is ex.Equation and question.unknown is not None and type(reference) is not ex.Equation:
        reference = ex.Equation(question.unknown, reference)
    verdict = working.step(start, reference, "=")
    if verdict or not question.wrt:
        return verdict
    return working.step(start, reference, "propto") or verdict


def mark_chain(question: Question, spans: list[Span]) -> Mark:
    chain = question.chain
    assert chain is not None
    working = Working(question, chain, question.scope())
    working.read(stated_in(spans, working.scope, question.wrt if type(chain.start) is ex.Equation else None))
    walk = _Walk(working, chain.start, [node_reading(chain.start, question.symbols)._replace(status="given")])
    for entry in working.entries:
        walk.take(entry)
    if len(walk.readings) == 1:
        if working.asides:
            first = Reading(text=working.asides[0].text)
            return for_review("No chain was found that goes on from the given first line.", *walk.readings, first)
        return BLANK if working.entries else for_review(NO_FORMULA)
    mark = _scored(question, walk)
    if (aside := working.doubtful_aside()) is not None:
        walk.doubts.append(f"The working at the side is false as it stands: {aside.text[:200]}")
    elif working.asides and mark.outcome != "right":
        walk.doubts.append("Some of the working does not go on from the given first line, and was not counted.")
    mark = replace(mark, readings=tuple(walk.readings), mistakes=tuple(s.mistake for s in walk.slips if s.mistake))
    if not walk.doubts:
        return mark
    cause = " ".join(walk.doubts[:2])
    return replace(mark, outcome="review", points=mark.points or None, feedback=cause, review=cause, mistakes=())


def _stopped_short(question: Question, walk: _Walk, breach: Breach) -> Mark:
    if _new_lines(question, walk.reached) >= walk.working.chain.steps and not walk.slips:
        walk.doubts.append(f"The steps are right, but the chain stops short: its last line uses {breach.what}.")
    mark = breach_mark(question, breach, "The last line")
    walk.doubts += filter(None, [mark.review])
    return mark


def _scored(question: Question, walk: _Walk) -> Mark:
    symbols = walk.working.scope.symbols
    if not walk.readings[-1].latex and walk.readings[-1].status == "undecided":
        return for_review(walk.doubts[-1])
    if not walk.readings[-1].latex:
        # The chain ends in a line that has no value, so it stops where that line's slip begins.
        walk.slips[-1].is_carried = True
        return _shares(question, walk, "unreadable")
    result = _result_in(question, walk.current)
    if result is None:
        return _stopped_short(question, walk, Breach(question.wrt or "", restates=True))
    if (breach := question.rules.breach(result, question.symbols)) is not None:
        return _stopped_short(question, walk, breach)
    verdict = question.key.judge(result, symbols, question.wrt)
    if verdict.status == "undecided":
        walk.doubts.append(f"The last line is not settled. {verdict.finding}")
        return for_review(walk.doubts[-1])
    if verdict and not _is_the_form_asked_for(question, result):
        walk.doubts.append("The last line has the right value, but is not written as the reference is.")
        return for_review(walk.doubts[-1])
    if not verdict and not walk.carried and not walk.doubts:
        walk.slips.append(_Slip(walk.current, len(walk.reached) - 1, len(walk.readings), None))
        walk.readings[-1] = walk.readings[-1]._replace(status="slip", remark=verdict.message)
    if not verdict and len(walk.carried) == 1 and walk.carried[0].mistake is None:
        walk.carried[0].mistake = verdict.mistake
    return _shares(question, walk, "" if verdict else group_of(question, result))


def _is_the_form_asked_for(question: Question, result: ex.Node) -> bool:
    """Every right line has the reference's value, so only its form can tell that a chain has arrived."""
    assert question.chain is not None
    start, reference = question.chain.start, question.key.formula
    is_solved = type(start) is ex.Equation and not question.key.is_equation
    if is_solved or reference is None or question.rules.breach(start, question.symbols) is not None:
        return True
    writings = Writings(question, question.chain.is_literal)
    return writings.of(result) == writings.of(reference.expr)


def _new_lines(question: Question, lines: list[ex.Node], is_literal: bool = False) -> int:
    assert question.chain is not None
    writings = Writings(question, is_literal or question.chain.is_literal)
    writings.add(question.chain.start)
    return sum(map(writings.add, lines))


def _shares(question: Question, walk: _Walk, ending: str) -> Mark:
    """The share of the steps that were shown, less the cost of each slip."""
    chain = walk.working.chain
    # After a slip that has no name, a chain may be about anything.
    unknown = next((slip for slip in walk.carried if slip.mistake is None), None)
    lines = walk.reached if unknown is None else walk.reached[: unknown.progress]
    if unknown is not None and walk.readings[unknown.line - 1].latex:
        walk.doubts.append(
            f"Line {unknown.line} is wrong in a way that has no name, and nothing from it on was counted."
        )
    steps = _new_lines(question, lines)
    if unknown is None and steps < chain.steps <= _new_lines(question, lines, is_literal=True):
        walk.doubts.append("There are enough steps only if lines that rearrange an earlier one count.")
    is_bare = unknown is None and steps == 1 < chain.steps
    cost = sum(1 - question.credit.get(slip.mistake or "", 1 - chain.slip) for slip in walk.slips)
    # Until a person has settled a step, the points that hang on it are not earned.
    cost += chain.slip * sum(reading.status == "undecided" for reading in walk.readings)
    share = 0 if is_bare else min(steps / chain.steps, 1) * (1 - cost)
    sentences = []
    if walk.slips:
        places = ", ".join(str(slip.line) for slip in walk.slips)
        several = len(walk.slips) > 1
        sentences.append(f"There are slips in lines {places}." if several else f"There is a slip in line {places}.")
        sentences += ["What follows from a slip is not charged again."] * (walk.slips[0].line < len(walk.readings))
    if steps < chain.steps and unknown is None:
        shown = "only a result, with no working" if is_bare else counted(steps, "step")
        sentences.append(f"The chain shows {shown}, where {counted(chain.steps, 'step')} are asked for.")
    feedback = " ".join(sentences) or "Every step is right."
    return replace(earning(question, share, feedback), group=f"{ending} {len(walk.slips)} {min(steps, chain.steps)}")
