"""Which line is to follow from which: the sides of a chain from each other, and an equation from the one before."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import pairwise

from linreg_sym import expr as ex
from linreg_sym.checking.chains.lines import Line, Reader, Wrt, equation_of, needs_wrt
from linreg_sym.checking.chains.names import name_of, names_in, plain_name, syntax_of, variable_hinted
from linreg_sym.checking.chains.rows import Row, between
from linreg_sym.checking.reasoning import unknown_in
from linreg_sym.checking.reasoning.unknowns import variable_under
from linreg_sym.checking.verdict import Verdict
from linreg_sym.notation import Side, Statement, Syntax, split_name
from linreg_sym.notation.conventions import UNKNOWNS, unmarked

_FOLLOWING = ("implies", "iff")
_EQUALS = {"=", ":=", "=:"}
_NO_CONDITION = {"in", "~", "to"}
_ONLY_AND = re.compile(r"(?:[^a-z]|\\[a-z]+|and)*")
_OR = re.compile(r"\\(?:lor|vee)|∨")
_DEMAND = re.compile(r"\{\s*(?:!|\\text\{\s*set\s*\})\s*\}")
_UP_TO_CONSTANT = re.compile(r"\\(?:overset|stackrel)\{(?:\+\s*[cC]?\}|[^=]*const)")
_DEFINING = re.compile(r"≡|\\equiv")
_NAMED_VALUES = (ex.Defined, ex.Derivative, ex.Expectation, ex.Covariance)
_NAMING = Verdict("equal", "This gives the formula a name, so there is nothing to judge.")
_UNUSED = Verdict("undecided", "This is no identity, and there is no equation for it to follow from.")
_GIVEN = Verdict("undecided", "What stands before this has no definition here, so this is taken as given.")


@dataclass
class Link:
    """One step. `verdict` is set if there is nothing to judge, and `excuse` if a failure may not be the writer's."""

    before: Line
    after: Line
    relation: str
    opens: bool = False
    """Whether no step leads into `before`."""
    given: bool = False
    verdict: Verdict | None = None
    excuse: str = ""
    wrt: Wrt = None

    @property
    def needs_wrt(self) -> bool:
        return needs_wrt(self.relation, self.before.node, self.after.node)


@dataclass
class _Solving:
    """A list of equations so far. `last` is the one that the next has to follow from."""

    last: Line
    width: int = 1
    is_implicit: bool = False
    """Whether it only stands for "the derivative above is zero", which the next line need not take up."""
    equations: list[ex.Node] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    premise: Link | None = None
    """The step to report if nothing is drawn from the first equation."""


def links_in(rows: list[Row], reader: Reader) -> tuple[list[Link], list[Line]]:
    linker = _Linker(rows, reader)
    for row, following in zip(rows, [*rows[1:], None], strict=False):
        linker.add(row, following)
    linker.end_list()
    return linker.links, linker.lines


def _is_zero(side: Side) -> bool:
    return [token.value for token in side.tokens[:2] if token.type not in ("SUB", "SUP", "POSTFIX")] == ["0"]


def _is_pair(statement: Statement) -> bool:
    return statement.relations == ("=",)


class _Linker:
    def __init__(self, rows: list[Row], reader: Reader) -> None:
        self.reader = reader
        self.links: list[Link] = []
        self.lines: list[Line] = []
        self.solving: _Solving | None = None
        self.heading: tuple[list[str], Line] | None = None
        """The name in front of the last chain, and that chain's last line."""
        self.is_plain_list = all(_is_pair(row.main) and not reader.label(row.main.sides[0], True) for row in rows)

    def add(self, row: Row, following: Row | None) -> None:
        asides = [aside for aside in reversed(row.asides) if not self._defines(aside)][::-1]
        first = len(self.links)
        is_followed = following is not None and self._may_be_equation(following.main)
        if not self._add_system(row.main, asides, is_followed):
            self._add_statement(row.main, following.main if following and is_followed else None)
            self._add_asides([aside for aside in asides if not self._defines(aside)], self.links[first:])

    def _defines(self, aside: Statement) -> bool:
        """Take up a "where A = ..."."""
        label = self.reader.label(aside.sides[0]) if aside.relations in (("=",), (":=",)) else None
        if label is None or unmarked(name_of(label) or "") in self.reader.symbols.names:
            return False
        return label.value in tuple("ijklmn") or self.reader.define(label, self.reader.line(aside.sides[1]))

    def _add_asides(self, asides: list[Statement], links: list[Link]) -> None:
        for aside in (aside for aside in asides if set(aside.relations) - _NO_CONDITION):
            left, right = self.reader.lines(aside.sides)
            if _is_pair(aside) and self.reader.is_identity(left, right):
                self.links.append(Link(left, right, "=", opens=True))
                self.lines += [left, right]
                continue
            for link in links:
                link.excuse = "it may rest on the condition beside it"
            if _is_pair(aside):
                remark = Verdict("undecided", "This is no identity, so it is taken for a condition and not judged.")
                self.links.append(Link(left, right, "=", verdict=remark))

    def _may_be_equation(self, statement: Statement) -> bool:
        reader = self.reader
        if set(statement.relations) != {"="}:
            return False
        if label := reader.label(statement.sides[0], solved=True):
            name = plain_name(label)
            is_known = name is not None and split_name(name).base in set(UNKNOWNS) & reader.symbols.bases
            return self._sets_zero(statement) or is_known or bool(name and statement.connective in _FOLLOWING)
        if statement.connective in _FOLLOWING or _is_pair(statement):
            return True
        return self._sets_zero(statement) or not reader.is_identity(*reader.lines(statement.sides[:2], solved=True))

    def _sets_zero(self, statement: Statement) -> bool:
        return _is_zero(statement.sides[0]) or _is_zero(statement.sides[-1])

    def _add_system(self, main: Statement, asides: list[Statement], is_followed: bool) -> bool:
        """Take equations that stand side by side as one."""
        parts = [main, *asides]
        joints = [between(one.sides[-1], other.sides[0]) for one, other in pairwise(parts)]
        if not asides or not all(map(_is_pair, parts)) or not (is_followed or self.solving):
            return False
        if not all(_ONLY_AND.fullmatch(joint) and not _OR.search(joint) for joint in joints):
            return False
        equations = [equation_of(*self.reader.lines(part.sides, solved=True)).node for part in parts]
        nodes = [node for node in equations if node is not None and node.shape.cols is ex.ONE]
        if len(nodes) < len(parts):
            return False
        stacked = ex.Equation(*(ex.Stack(*(node.args[side] for node in nodes)) for side in (0, 1)))
        line = Line(main.sides[0].source, (main.sides[0].span[0], asides[-1].sides[-1].span[1]), stacked)
        self._add_equation(line, line, main.connective, nodes)
        return True

    def _add_statement(self, statement: Statement, following: Statement | None) -> None:
        reader = self.reader
        self._name_solution(statement)
        if self._is_solving(statement, following):
            lines = reader.lines(statement.sides, solved=True)
            pivot = self._pivot(statement, lines, following)
            if pivot is not None:
                self._add_pivoted(statement, lines, pivot)
                return
        self.end_list()
        self._add_chain(statement, following)

    def _name_solution(self, statement: Statement) -> None:
        """Take a new name for the unknown, as in X'Xβ = X'y ⇒ b = (X'X)⁻¹X'y."""
        reader = self.reader
        if self.solving is None or statement.relations[:1] != ("=",):
            return
        label, value = reader.label(statement.sides[0], solved=True), reader.line(statement.sides[1]).node
        unknown = reader.wrt[0] if reader.wrt else unknown_in(self.solving.equations)
        name = plain_name(label) if label else None
        if name and type(unknown) is ex.Variable and value is not None and unknown not in value.variables:
            is_implied = statement.connective in _FOLLOWING and value.shape == unknown.shape
            if is_implied or split_name(name).base == split_name(unknown.name).base:
                reader.symbols = reader.symbols.define(name, unknown)

    def _is_solving(self, statement: Statement, following: Statement | None) -> bool:
        """Whether one of the statement's relations may be an equation to be solved, rather than an identity."""
        if set(statement.relations) != {"="} or self._repeats_heading(statement):
            return False
        if self.reader.label(statement.sides[0], solved=bool(self.solving or (following and self.is_plain_list))):
            return False
        return bool(
            self.solving or following or (self.lines and _is_pair(statement)) or _demanded(statement) is not None
        )

    def _pivot(self, statement: Statement, lines: list[Line], following: Statement | None) -> int | None:
        """The place of the relation that is an equation; None if all are meant as identities."""
        reader, last = self.reader, len(lines) - 2
        under_way = self.solving is not None and not self.solving.is_implicit
        zero = last if _is_zero(statement.sides[-1]) else 0 if _is_zero(statement.sides[0]) else _demanded(statement)
        if _is_pair(statement):
            if zero is None and self._is_claim(statement, lines, following):
                return None
            if under_way or (self.is_plain_list and not self.solving):
                return 0
            is_solved = self.solving or following or statement.connective or zero is not None or _is_lone(lines[0])
            return 0 if is_solved and not reader.is_identity(*lines) else None
        if zero is not None and not reader.is_identity(lines[zero], lines[zero + 1]):
            return zero
        if not self.solving or type(lines[0].node) is ex.Derivative:
            return None
        if under_way and statement.connective in _FOLLOWING:
            return next((at for at, pair in enumerate(pairwise(lines)) if not reader.is_identity(*pair)), 0)
        return 0 if (under_way or _is_lone(lines[0])) and not reader.is_identity(lines[0], lines[1]) else None

    def _is_claim(self, statement: Statement, lines: list[Line], following: Statement | None) -> bool:
        """Whether a line gives the value of a derivative or of a defined name."""
        left, right = (line.node for line in lines)
        if type(left) not in _NAMED_VALUES or (right is not None and ex.contains(right, ex.Derivative)):
            return False
        if self.solving and not self.solving.is_implicit:
            return type(left) is ex.Derivative and not statement.connective
        if type(left) is ex.Defined and self.solving:
            return False
        return not self.is_plain_list or bool(self.lines) or (following is not None and self._sets_zero(following))

    def _add_pivoted(self, statement: Statement, lines: list[Line], pivot: int) -> None:
        incoming, outgoing = equation_of(lines[0], lines[pivot + 1]), equation_of(lines[pivot], lines[-1])
        if self.solving and not statement.connective and _starts_afresh(incoming.node, self.solving):
            self.end_list()
        is_premise = self.solving is None and len(lines) == 2
        self._add_equation(incoming, outgoing if len(lines) > 2 else incoming, statement.connective)
        for place, pair in enumerate(pairwise(lines)):
            if place != pivot:
                self.links.append(Link(*pair, "=", opens=place in (0, pivot + 1)))
        if is_premise and self.solving:
            verdict = None if self.reader.is_identity(*lines) else _UNUSED
            self.solving.premise = Link(lines[0], lines[1], "=", opens=True, verdict=verdict)
        self.lines += [outgoing] * (len(lines) > 2)

    def _add_equation(
        self, incoming: Line, outgoing: Line, connective: str, parts: list[ex.Node] | None = None
    ) -> None:
        width, solving = len(parts or [incoming]), self.solving
        if solving is None:
            solving = self.solving = _Solving(outgoing, width)
        else:
            relation = "implies" if connective == "implies" or width < solving.width else "iff"
            link = Link(solving.last, incoming, relation, opens=not solving.links and not solving.is_implicit)
            link.excuse = "it may draw on other equations too" if width > solving.width else ""
            if solving.last.node is None and solving.last.error is None:
                link.given, link.verdict = True, _GIVEN
            solving.links.append(link)
            self.links.append(link)
        solving.last, solving.width, solving.is_implicit = outgoing, width, False
        solving.equations += parts or [line.node for line in (incoming, outgoing) if line.node is not None]
        self.lines.append(incoming)
        self.heading = None

    def end_list(self) -> None:
        """Settle the unknown of the equations so far."""
        solving, self.solving = self.solving, None
        if solving is not None and solving.links:
            groups = [[node] for node in solving.equations[-solving.width :]] if solving.width > 1 else []
            plain = [unknown_in(group) for group in groups or [solving.equations]]
            inferred = tuple(dict.fromkeys(part for part in plain if part is not None))
            stated = self.reader.wrt
            is_other = solving.links[0] is not next(link for link in self.links if link.relation in _FOLLOWING)
            for link in solving.links:
                link.wrt = stated if stated and not (inferred and (is_other or groups)) else inferred
        elif solving is not None and solving.premise:
            self.links.append(solving.premise)

    def _repeats_heading(self, statement: Statement) -> bool:
        return self.heading is not None and self.heading[0] == _spelling(statement.sides[0])

    def _labels(self, statement: Statement) -> list[Syntax]:
        """The names in front of a chain."""
        labels = []
        for side in statement.sides[:-1]:
            label = self.reader.label(side)
            if label is None:
                break
            labels.append(label)
        return labels or self._declared_label(statement)

    def _declared_label(self, statement: Statement) -> list[Syntax]:
        """A declared ŵ, or the w of w = arg min ..., takes its value from the chain and is not compared with it."""
        syntax = syntax_of(statement.sides[0], self.reader.symbols) if statement.relations else None
        if syntax is None or not names_in(syntax):
            return []
        head, value = (self.reader.line(side).node for side in statement.sides[:2])
        variable = None if head is None else variable_under(head)
        if variable is None or value is None or statement.relations[0] == ":=":
            return [syntax] * (statement.relations[0] == ":=")
        if type(value) in (ex.ArgMin, ex.ArgMax):
            return [syntax]
        heads_a_chain = len(statement.sides) > 2 and (variable.name in UNKNOWNS or self.reader.is_inferred)
        is_named = heads_a_chain or unmarked(variable.name) != variable.name
        return [syntax] * (is_named and variable not in value.variables)

    def _add_chain(self, statement: Statement, following: Statement | None) -> None:
        reader, sides, relations = self.reader, list(statement.sides), list(statement.relations)
        earlier = self.heading[1] if self.heading and self._repeats_heading(statement) and relations else None
        labels = [] if earlier else self._labels(statement)
        start = 1 if earlier else len(labels)
        ending = self._closing_label(statement) if len(sides) > start + 1 else None
        values = reader.lines(sides[start : len(sides) - (ending is not None)], earlier=earlier)
        heads = [earlier] if earlier else [Line(side.source, side.span) for side in sides[:start]]
        chain = [*heads, *values]
        is_set = bool(heads) and _is_zero(sides[-1]) and (following is not None or _demanded(statement) is not None)
        is_set = is_set and not reader.is_identity(*chain[-2:])
        first = len(self.links)
        for place, (before, after) in enumerate(pairwise(chain[: len(chain) - is_set])):
            relation = _relation(statement, place)
            self.links.append(Link(before, after, relation, opens=place == 0 and not heads))
            if place < len(labels):
                is_definition = relation == "=" and name_of(labels[place]) is not None
                self.links[-1].given = True
                self.links[-1].verdict = _NAMING if is_definition else _GIVEN
        self.lines += values[: len(values) - is_set]
        self._settle_wrt(self.links[first:], values, labels)
        for label, relation in zip(labels, relations, strict=False):
            if relation in _EQUALS and not (is_set and len(values) == 1):
                reader.define(label, values[0])
        if ending is not None:
            reader.define(ending, values[-1])
            name = Line(sides[-1].source, sides[-1].span)
            self.links.append(Link(values[-1], name, "=", given=True, verdict=_NAMING))
        self.heading = (_spelling(sides[0]), values[-1]) if heads else None
        self._carry_on(statement, chain, is_set)

    def _closing_label(self, statement: Statement) -> Syntax | None:
        is_defining = statement.relations[-1] in (":=", "=:") or _DEFINING.search(between(*statement.sides[-2:]))
        return self.reader.label(statement.sides[-1]) if is_defining else None

    def _settle_wrt(self, links: list[Link], values: list[Line], labels: list[Syntax]) -> None:
        if any(link.needs_wrt for link in links):
            hinted = next(filter(None, (variable_hinted(label, self.reader.symbols) for label in labels)), None)
            plain = hinted or unknown_in(line.node for line in values if line.node is not None)
            for link in links:
                link.wrt = self.reader.wrt or (() if plain is None else (plain,))

    def _carry_on(self, statement: Statement, chain: list[Line], is_set: bool) -> None:
        """After a derivative has been worked out, an equation may go on from its being zero."""
        head = syntax_of(statement.sides[0], self.reader.symbols)
        last = chain[-1]
        if is_set:
            equation = equation_of(chain[-2], last)
            self._add_equation(equation, equation, "")
        elif head is not None and head.kind == "derivative" and len(head.children) == 2 and last.node is not None:
            zero = ex.Equation(last.node, ex.zero(last.node.shape))
            self.solving = _Solving(Line(last.source, last.span, zero), is_implicit=True, equations=[zero])
        if self.solving and head is not None and head.kind == "derivative":
            variable = self.reader.symbols.names.get(name_of(head.children[1]) or "")
            self.solving.equations += [ex.Derivative(ex.Number(0), variable)] if variable is not None else []


def _spelling(side: Side) -> list[str]:
    return [token.value for token in side.tokens]


def _relation(statement: Statement, place: int) -> str:
    if statement.relations[place] not in _EQUALS:
        return statement.relations[place]
    return "+ const" if _UP_TO_CONSTANT.search(between(*statement.sides[place : place + 2])) else "="


def _demanded(statement: Statement) -> int | None:
    """The place of an = with a ! above it."""
    return next((at for at, pair in enumerate(pairwise(statement.sides)) if _DEMAND.search(between(*pair))), None)


def _is_lone(line: Line) -> bool:
    return line.node is not None and variable_under(line.node) is not None


def _starts_afresh(equation: ex.Node | None, solving: _Solving) -> bool:
    """Whether a derivative is set to zero by another variable than the one solved for so far."""
    if equation is None or not ex.contains(equation, ex.Derivative):
        return False
    new, old = unknown_in([equation]), unknown_in(solving.equations)
    return new is not None and old is not None and variable_under(new) != variable_under(old)
