"""Telling the lines of a worked chain, which go on from its pinned start, from the working at their side."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from linreg_sym import expr as ex
from linreg_sym.checking import Verdict, judge_step, without_marks
from linreg_sym.homework.assignment.questions import Chain, Question
from linreg_sym.homework.marking.claims import Claim, name_of
from linreg_sym.homework.marking.restatements import Writings, is_atom
from linreg_sym.notation import Symbols, elaborate, parse_syntax, split_name


class Line(NamedTuple):
    """A value or an equation, with its relation to the line before. It has either a node or an error."""

    text: str
    relation: str
    node: ex.Node | None = None
    error: ex.NotationError | None = None


@dataclass
class Working:
    question: Question
    chain: Chain
    symbols: Symbols
    lines: list[Line] = field(default_factory=list)
    asides: list[Claim] = field(default_factory=list)

    @property
    def unknown(self) -> ex.Node | None:
        return self.symbols.lookup(self.question.wrt) if self.question.wrt else None

    def step(self, before: ex.Node, after: ex.Node, relation: str) -> Verdict:
        used = {part.name for side in (before, after) for part in side.variables}
        if before != after and not used.isdisjoint(self.chain.opaque):
            return Verdict("undecided", "This step can be judged only when the homework is marked.")
        return judge_step(before, after, self.symbols, relation, self.unknown)

    def line(self, text: str, relation: str, shape: ex.Shape | None = None) -> Line:
        try:
            syntax = parse_syntax(text, self.symbols)
            # In an equation that is being solved, ŵ is w.
            syntax = without_marks(syntax, self.symbols) if syntax.kind == "equation" else syntax
            return Line(text, relation, elaborate(syntax, self.symbols, shape, wrt=self.unknown))
        except ex.NotationError as error:
            return Line(text, relation, error=error)

    def read(self, claims: list[Claim]) -> None:
        stated = [claim for claim in claims if not claim.is_condition and not claim.is_definition]
        for claim in stated:
            is_solved = type(self.chain.start) is ex.Equation
            lines = self._equations(claim, claim is stated[-1]) if is_solved else self._values(claim)
            self.lines += lines
            if not lines and (len(claim.formulas) > 1 or claim.span.alone or len(claim.names) > 1):
                self.asides.append(claim)

    def _values(self, claim: Claim) -> list[Line]:
        shape = self.chain.start.shape
        lines = [self.line(*side, shape) for side in zip(claim.formulas, claim.relations, strict=True)]
        head = self.line(claim.label, "", shape).node if claim.label else None
        # What looks like a label, as ∇(...) does, is a line unless it is a bare name or the start over again.
        if head is not None and head.shape == shape and not is_atom(head) and not self._is_start(head):
            lines.insert(0, Line(claim.label, "", head))
        first = lines[0]
        goes_on = bool(first.relation) and not claim.label
        is_named = bool(claim.label) and claim.connective != "aside" and claim.span.alone
        stands_alone = len(lines) == 1 and not claim.label and claim.span.alone
        fits = first.node is None or first.node.shape == shape
        # Any other claim belongs to the chain only if it opens with a value that the chain has had.
        if goes_on or (fits and (is_named or stands_alone)) or self._resumes(first):
            return [first._replace(relation=first.relation or "="), *lines[1:]]
        return []

    def _is_start(self, node: ex.Node) -> bool:
        writings = Writings(self.question)
        return not self.lines and writings.of(node) == writings.of(self.chain.start)

    def _resumes(self, line: Line) -> bool:
        known = [self.chain.start, *(earlier.node for earlier in self.lines[-1:] if earlier.node is not None)]
        return line.node is not None and any(node == line.node or self.step(node, line.node, "=") for node in known)

    def _equations(self, claim: Claim, is_last: bool) -> list[Line]:
        """`w = a = b` holds two equations for w, and `a = b = 0` two that say what is zero."""
        unknown, sides = self.question.wrt or "", list(claim.formulas)
        if claim.label and self.line(claim.label, "").node is not None:
            sides.insert(0, claim.label)
        elif claim.label and split_name(name_of(claim.label)).base == split_name(unknown).base:
            sides.insert(0, unknown)
        elif not claim.label and claim.relations[0] and self.lines and type(self.lines[-1].node) is ex.Equation:
            sides.insert(0, self.lines[-1].text.partition(" = ")[0])
        elif len(sides) == 1 and is_last and unknown and len(claim.names) > 1:
            sides.insert(0, unknown)
        if len(sides) < 2 or not claim.is_exact:
            return []
        is_zero = sides[-1].strip() in ("0", r"\mathbf{0}")
        pairs = [(side, sides[-1]) for side in sides[:-1]] if is_zero else [(sides[0], side) for side in sides[1:]]
        relation = "implies" if claim.connective == "implies" else "iff"
        lines = [self.line(f"{left} = {right}", relation) for left, right in pairs]
        node, wanted = lines[0].node, self.unknown
        if node is None:
            return lines if claim.span.alone or is_last else []
        is_identity = type(node) is ex.Equation and bool(self.step(node.left, node.right, "="))
        return lines if not is_identity and (wanted is None or wanted.variables <= node.variables) else []

    def doubtful_aside(self) -> Claim | None:
        """The first piece of working at the side that is false as it stands."""
        for claim in self.asides:
            nodes = [self.line(text, "").node for text in claim.formulas]
            for (before, after), relation in zip(pairwise(nodes), claim.relations[1:], strict=True):
                if (
                    before is not None
                    and after is not None
                    and self.step(before, after, relation).status == "different"
                ):
                    return claim
        return None
