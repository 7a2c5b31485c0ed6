"""Telling the lines of a worked chain, which go on from its pinned start, from the working at their side."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from linreg_sym import expr as ex
from linreg_sym.arguments import Line, Scope, equation_of
from linreg_sym.checking import Verdict, judge_line, judge_step
from linreg_sym.homework.assignment.questions import Chain, Question
from linreg_sym.homework.marking.claims import Stated
from linreg_sym.homework.marking.restatements import Writings, is_atom

_EQUALS = ex.Relation.EQUALS


class Entry(NamedTuple):
    """A value or an equation, with its relation to the line before."""

    line: Line
    relation: ex.Relation


@dataclass
class Working:
    question: Question
    chain: Chain
    scope: Scope
    entries: list[Entry] = field(default_factory=list)
    asides: list[Stated] = field(default_factory=list)

    def step(self, before: ex.Node, after: ex.Node, relation: str) -> Verdict:
        used = {part.name for side in (before, after) for part in side.variables}
        if before != after and not used.isdisjoint(self.chain.opaque):
            return Verdict("undecided", "This step can be judged only when the homework is marked.")
        return judge_step(before, after, self.scope.symbols, relation, self.question.unknown)

    def verdict(self, before: ex.Node, entry: Entry) -> Verdict:
        return judge_line(
            entry.line, lambda after: self.step(before, after, entry.relation), self.scope.symbols, before
        )

    def read(self, claims: list[Stated]) -> None:
        working = [stated for stated in claims if not stated.is_condition and not stated.claim.is_definition]
        for stated in working:
            is_solved = type(self.chain.start) is ex.Equation
            entries = self._equations(stated, stated is working[-1]) if is_solved else self._values(stated)
            self.entries += entries
            if not entries and (len(stated.claim.formulas) > 1 or stated.span.alone or stated.name_count > 1):
                self.asides.append(stated)

    def _values(self, stated: Stated) -> list[Entry]:
        shape, claim = self.chain.start.shape, stated.claim
        relations = [_EQUALS if sign is None or sign.kind == "equality" else sign for sign in claim.relations]
        entries = [Entry(*pair) for pair in zip(claim.values(self.scope, shape), relations, strict=True)]
        first = entries[0].line.node
        goes_on = claim.relations[0] is not None and claim.label is None
        is_named = claim.label is not None and stated.span.alone
        stands_alone = len(entries) == 1 and claim.label is None and stated.span.alone
        fits = first is None or first.shape == shape
        if claim.label is None and len(entries) > 1 and first is not None and self._is_start(first):
            return entries[1:]
        # Any other claim belongs to the chain only if it opens with a value that the chain has had.
        return entries if goes_on or (fits and (is_named or stands_alone)) or self._resumes(first) else []

    def _is_start(self, node: ex.Node) -> bool:
        writings = Writings(self.question)
        return not self.entries and not is_atom(node) and writings.of(node) == writings.of(self.chain.start)

    def _resumes(self, node: ex.Node | None) -> bool:
        known = [self.chain.start, *(entry.line.node for entry in self.entries[-1:] if entry.line.node is not None)]
        return node is not None and any(earlier == node or self.step(earlier, node, _EQUALS) for earlier in known)

    def _equations(self, stated: Stated, is_last: bool) -> list[Entry]:
        claim, unknown = stated.claim, self.question.unknown
        lines = claim.equations(self.scope, unknown) if claim.is_exact else []
        if claim.label is None and claim.is_exact and (left := self._left_side(stated, is_last)):
            lines = [equation_of(left, right) for right in self.scope.lines(claim.formulas, solved=True, earlier=left)]
        if not lines:
            return []
        relation = ex.Relation.IMPLIES if claim.statement.connective == ex.Relation.IMPLIES else ex.Relation.IFF
        entries, node = [Entry(line, relation) for line in lines], next(iter(lines[0].readings), None)
        if node is None:
            return entries if stated.span.alone or is_last else []
        is_identity = bool(self.step(node.args[0], node.args[1], _EQUALS))
        return entries if not is_identity and (unknown is None or unknown.variables <= node.variables) else []

    def _left_side(self, stated: Stated, is_last: bool) -> Line | None:
        """The one that goes without saying: of the line before after a leading =, and the unknown in a bare result."""
        claim, before = stated.claim, self.entries[-1].line.node if self.entries else None
        left = None
        if claim.relations[0] is not None and type(before) is ex.Equation:
            left = before.left
        elif len(claim.formulas) == 1 and is_last and stated.name_count > 1:
            left = self.question.unknown
        return left and replace(Line.ready(left), span=claim.whole.span)

    def doubtful_aside(self) -> Stated | None:
        """The first piece of working at the side that is false as it stands."""
        for stated in self.asides:
            nodes = [line.node for line in self.scope.lines(stated.claim.formulas)]
            for (before, after), relation in zip(pairwise(nodes), stated.claim.relations[1:], strict=True):
                if before and after and self.step(before, after, relation or _EQUALS).status == "different":
                    return stated
        return None
