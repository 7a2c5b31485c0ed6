"""Telling what each relation is meant as: a definition, a condition, or a step from something before it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from linreg_sym import expr as ex
from linreg_sym.arguments import label_in
from linreg_sym.auditing.chains import EQUALITIES, Chain, Term
from linreg_sym.auditing.decisions import Rulings, about, finding
from linreg_sym.auditing.excuses import PLAIN_SLIPS, TELLING_SLIPS, differ_by_constants, is_negated, unexplained
from linreg_sym.auditing.facts import Facts, head_of, is_a_fit, names_in
from linreg_sym.auditing.findings import Finding
from linreg_sym.auditing.opaque import MEANS, Call, is_distribution
from linreg_sym.auditing.reading import DATA, PARAMETERS
from linreg_sym.auditing.steps import Line, Trial, shown, step_text, where
from linreg_sym.notation.conventions import solution_of

_INEQUALITIES = ("<", "<=", ">", ">=", "!=")
_CONNECTIVES = ("implies", "iff")
_MOST_CONDITIONS = 12
_RECENT = 3
_LEAST_CLAIM_PARTS = 7
_NAMED_SLIPS = (*TELLING_SLIPS, "missing-term", "term-by-term", "extra-term", "symbol")
_DEFINITION = "This is taken as a definition."


class Judge:
    """Goes through the chains in order, and remembers what later ones may build on."""

    def __init__(self, chains: Sequence[Chain], facts: Facts, cues: frozenset[str]) -> None:
        self._chains = chains
        self._facts, self._cues, self._rulings = facts, cues, Rulings()
        self._conditions: deque[Line] = deque(maxlen=_MOST_CONDITIONS)
        self._afterthoughts: list[Line] = []
        self._derived: Chain | None = None
        """The latest chain that was found to follow from the one before it."""
        self._previous: Chain | None = None
        self._last_form: dict[ex.Node | str, Line] = {}
        self._faulty: set[Term] = set()

    def findings(self) -> Iterator[Finding]:
        stated = {chain: line for chain in self._chains if (line := self._stated_in_prose(chain))}
        for chain in self._chains:
            if chain in stated:
                self._conditions.append(stated[chain])
            if not chain.display.is_inline:
                # "..., where we have used XᵀX = I" comes after the step that needs it.
                following = self._chains[chain.place + 1 : chain.place + _MOST_CONDITIONS]
                self._afterthoughts = [stated[c] for c in following if c in stated and c.distance == chain.distance]
                yield from self._findings(chain)

    def _findings(self, chain: Chain) -> Iterator[Finding]:
        for place in range(len(chain.relations)):
            try:
                outcome = self._finding(chain, place)
            except (ex.LinregError, RecursionError):
                before, after = chain.terms[place : place + 2]
                text = step_text(before.text, chain.relations[place], after.text)
                outcome = finding("undecided", "With its definitions written out, this cannot be read.", after, text)
            if outcome.is_blamed:
                self._faulty.add(chain.terms[place + 1])
            yield outcome
        first = chain.terms[0]
        if not chain.relations and (invalid := self._rulings.invalid(chain, first, first.text)):
            yield invalid
        forms = [term for term in chain.terms[1:] if term.node is not None and not ex.is_zero(term.node)]
        if forms and set(chain.relations) <= {*EQUALITIES, "propto", "~"}:
            self._last_form[_key(first)] = Line(chain, (forms[-1],))
        self._previous = chain

    def _stated_in_prose(self, chain: Chain) -> Line | None:
        """An inline equation that is neither a definition nor an identity."""
        line = Line(chain, tuple(chain.terms[-2:]))
        if not chain.display.is_inline or chain.relations[-1:] != ["="] or not line.node:
            return None
        trial = self._trial(Line(chain, line.terms[:1]), Line(chain, line.terms[1:]), is_premise=True)
        return None if _defines(trial) or trial.holds_as_written else line

    def _trial(self, before: Line, after: Line, relation: str = "=", is_premise: bool = False) -> Trial:
        conditions = (*self._conditions, *self._afterthoughts)
        return Trial(before, after, relation, self._facts, self._cues, conditions, is_premise)

    def _finding(self, chain: Chain, place: int) -> Finding:
        relation, (before, after) = chain.relations[place], chain.terms[place : place + 2]
        text = step_text(before.text, relation, after.text)
        for term in (after,) if place else (before, after):
            if invalid := self._rulings.invalid(chain, term, text):
                return invalid
        is_in_derivation = place and chain.relations[place - 1] in EQUALITIES and after.node and after.node.variables
        if relation == "approx" or (relation in _INEQUALITIES and is_in_derivation):
            kind = "approximation" if relation == "approx" else "inequality"
            return finding("undecided", f"An {kind} is not judged.", after, text)
        if relation == "~" and not place and (restated := self._restatement(chain, "=")):
            return self._rulings.confirmed(restated) or about(restated, "given", "This is taken as stated.")
        if relation.kind not in ("equality", "up to constants") and not (
            relation == "~" and is_distribution(before.node)
        ):
            return finding("given", "This is taken as stated.", after, text)
        if relation is ex.Relation.DEMANDS and before.node and after.node:
            self._conditions.append(Line(chain, (before, after)))
            return finding("given", "This is taken as a condition.", after, text)
        if after.node is None:
            return _unread(chain, after, text)
        relation = relation if relation.kind == "up to constants" else ex.Relation.EQUALS
        return self._step(chain, place, relation, text) if place else self._opening(chain, relation, text)

    def _step(self, chain: Chain, place: int, relation: str, text: str) -> Finding:
        """A relation after the first. Past a side that is faulty or unreadable, it is a step from the one before."""
        before, after = chain.terms[place : place + 2]
        is_faulty, sound = before in self._faulty, self._last_sound(chain, place)
        if before.node is not None:
            direct = self._trial(Line(chain, (before,)), Line(chain, (after,)), relation, _is_zero(after))
            if not is_faulty or _is_zero(after):
                return self._continuation(direct)
            if excused := self._rulings.excused(direct):
                return excused
        if sound is not None:
            bridge = self._trial(Line(chain, (sound,)), Line(chain, (after,)), relation, _is_zero(after))
            if self._faulty.isdisjoint(chain.terms[chain.terms.index(sound) : place + 1]):
                return self._continuation(bridge)
            if confirmed := self._rulings.confirmed(bridge):
                return confirmed
        if _is_zero(after):
            return finding("given", "This is taken as a condition.", after, text)
        trouble = "is at fault" if is_faulty else "cannot be read"
        return finding("undecided", f"The side before {trouble}, so this step is not judged.", after, text)

    def _last_sound(self, chain: Chain, place: int) -> Term | None:
        for earlier in range(place - 1, max(place - _RECENT, 0) - 1, -1):
            if chain.relations[earlier] not in EQUALITIES:
                break
            if chain.terms[earlier].node is not None and chain.terms[earlier] not in self._faulty:
                return chain.terms[earlier]
        return None

    def _continuation(self, trial: Trial) -> Finding:
        (before,), (after,), chain = trial.before.terms, trial.after.terms, trial.after.chain
        if _is_zero(after):
            return self._rulings.confirmed(trial) or self._condition(Line(chain, (before, after)), trial)
        if not any(_is_named_by(*sides) for sides in (trial.written, trial.written[::-1])):
            return self._rulings.decided(trial)
        if self._has_definition(chain, before) or self._has_definition(chain, after):
            outcome = self._rulings.confirmed(trial) or self._rulings.slipped(trial, PLAIN_SLIPS)
        else:
            outcome = self._rulings.confirmed(replace(trial, is_premise=True))
        return outcome or about(trial, "given", _DEFINITION)

    def _has_definition(self, chain: Chain, term: Term) -> bool:
        head = term.node and head_of(term.node)
        return head is not None and any(d.body is not None for d in self._facts.earlier(head.name, chain.place))

    def _opening(self, chain: Chain, relation: str, text: str) -> Finding:
        """The first relation of a chain, which may well be a definition or a condition."""
        first, second = chain.terms[:2]
        restated = self._restatement(chain, relation)
        if restated and (
            confirmed := self._rulings.confirmed(restated, f"It agrees with {where(restated.before.terms[0])}. ")
        ):
            return confirmed
        if first.node is None and not _is_label(first, chain):
            return _unread(chain, first, text)
        if first.node is None:
            return self._misstated(restated) or finding("given", _DEFINITION, second, text)
        own = self._trial(Line(chain, (first,)), Line(chain, (second,)), relation, is_premise=True)
        equation = Line(chain, (first, second))
        sequels = self._sequels(equation) if relation == "=" else []
        return (
            self._borne_out(own, sequels)
            or self._non_sequitur(sequels)
            or self._misstated(restated)
            or self._claim(own, equation)
            or self._premise(own, equation, sequels)
        )

    def _borne_out(self, own: Trial, sequels: list[Trial]) -> Finding | None:
        """An equation may hold by itself, follow from one before it, or hold by the definitions."""
        chain, terms = own.after.chain, own.before.terms + own.after.terms
        is_new = _is_name(terms[0]) and _defines(own) and not any(self._has_definition(chain, term) for term in terms)
        if not is_new and own.holds_as_written:
            return self._rulings.confirmed(own)
        for sequel in sequels:
            attempt = self._rulings.excused if sequel is sequels[0] and chain.connective in _CONNECTIVES else None
            preamble = f"It follows from {where(sequel.before.terms[-1])}. "
            if outcome := (attempt or self._rulings.confirmed)(sequel, preamble):
                self._supersede(sequel)
                self._derived = chain
                return outcome
        return None if is_new else self._rulings.confirmed(own)

    def _non_sequitur(self, sequels: list[Trial]) -> Finding | None:
        """The blame for an equation that is plainly meant to follow from the one before, and does not."""
        for sequel in sequels[:1]:
            source, chain = sequel.before.chain, sequel.after.chain
            is_said = chain.connective in _CONNECTIVES or (source is self._derived and source.display is chain.display)
            if sequel.before.chain is self._previous and self._faulty.isdisjoint(sequel.before.terms):
                slips = (*_NAMED_SLIPS, None) if is_said else TELLING_SLIPS
                if outcome := self._rulings.slipped(sequel, slips):
                    self._supersede(sequel)
                    return outcome
        return None

    def _misstated(self, restated: Trial | None) -> Finding | None:
        """The blame for a left side that is at once given a second form, which is no mere change of scale."""
        if restated is None or restated.is_premise:
            return None
        before, after = restated.written
        is_comparable = before.shape == after.shape and min(_parts(before), _parts(after)) >= _LEAST_CLAIM_PARTS
        if not is_comparable or len(names_in(before, after)) < 2 or restated.before.terms[0] in self._faulty:
            return None
        if restated.relation == "propto":
            return self._rulings.slipped(restated, (*PLAIN_SLIPS, "inverse"))
        outcome = self._rulings.slipped(restated, (*TELLING_SLIPS, "missing-term", "term-by-term"))
        if outcome is None or not differ_by_constants(restated, restated.as_defined):
            return outcome
        # Constants are dropped on purpose, but nobody turns the sign of just one of them.
        return outcome if outcome.mistake == "sign" and not is_negated(restated, restated.as_defined) else None

    def _claim(self, own: Trial, equation: Line) -> Finding | None:
        """The finding for an equation that is meant as an identity: it opens a chain, works a derivative out, or has
        the same symbols on both sides."""
        chain, (before, after) = own.after.chain, own.as_declared.nodes
        if (
            _defines(own)
            or chain.relations[0] in (":=", "=:")
            or ex.is_zero(before)
            or ex.is_zero(after)
            or _is_opaque(before)
        ):
            return None
        trial, is_closed = replace(own, is_premise=False), not unexplained(own, own.as_declared)
        is_worked = ex.contains(own.written[0], ex.Derivative, ex.Differential) or before.shape != after.shape
        if len(chain.terms) > 2 or own.relation != "=" or is_worked:
            outcome = self._rulings.decided(trial)
            if outcome.status == "undecided" and not is_closed and equation.node is not None:
                self._conditions.append(equation)
            return outcome
        if chain.connective in _CONNECTIVES:
            return None  # What follows from an equation need not be an identity.
        # In one variable, as in x² = 2x, a lone equation is there to be solved.
        if _parts(before) + _parts(after) < _LEAST_CLAIM_PARTS or (
            before.is_scalar and len(names_in(before, after)) < 2
        ):
            return None
        slipped = self._rulings.slipped(trial, _NAMED_SLIPS)
        if slipped or not is_closed:
            return slipped
        return self._rulings.excused(trial) or about(
            trial, "undecided", "This is no identity, but it may be meant as a condition."
        )

    def _premise(self, own: Trial, equation: Line, sequels: list[Trial]) -> Finding:
        chain = own.after.chain
        if sequels and chain.connective in _CONNECTIVES and not _is_zero(chain.terms[1]):
            self._supersede(sequels[0])
            return about(sequels[0], "undecided", "It was not found to follow from the equation before it alone.")
        return about(own, "given", _DEFINITION) if _defines(own) else self._condition(equation, own)

    def _condition(self, line: Line, trial: Trial) -> Finding:
        if line.node is not None:
            self._conditions.append(line)
        return about(trial, "given", "This is taken as a condition.")

    def _supersede(self, sequel: Trial) -> None:
        """An equation that follows from another takes its place, and one that is solved has become a definition."""
        kept = [line for line in self._conditions if line.terms != sequel.before.terms]
        is_solved = _is_name(sequel.after.terms[0])
        self._conditions = deque(kept + [sequel.after] * (not is_solved), maxlen=_MOST_CONDITIONS)

    def _restatement(self, chain: Chain, relation: str) -> Trial | None:
        """The step from the last form that the same left side was given."""
        earlier = self._last_form.get(_key(chain.terms[0]))
        first, second = chain.terms[:2]
        if earlier is None or second.node is None or _is_zero(first) or _is_zero(second):
            return None
        if ("~" in earlier.chain.relations) != (chain.relations[0] == "~"):
            return None
        if "propto" in earlier.chain.relations and relation != "propto":
            return None
        return self._trial(earlier, Line(chain, (second,)), relation, is_premise=self._is_distant(earlier, chain))

    def _is_distant(self, earlier: Line, chain: Chain) -> bool:
        """Whether a display stands between the two, other than one that explains names in the earlier form."""
        gap = chain.distance - earlier.chain.distance
        if gap != 2 or earlier.node is None:
            return gap > 1
        between = (c for c in self._chains[earlier.chain.place : chain.place] if c.distance == chain.distance - 1)
        heads = [c.terms[0].node and head_of(c.terms[0].node) for c in between if not c.display.is_inline]
        names = names_in(earlier.node) - {*DATA, *PARAMETERS}
        return not heads or not all(head and head.name in names for head in heads)

    def _sequels(self, equation: Line) -> list[Trial]:
        """The steps to an equation from those that it may have been derived from, the likeliest first."""
        chain, previous = equation.chain, self._previous
        if equation.node is None:
            return []
        sources = [line for line in reversed(self._conditions) if chain.distance - line.chain.distance <= _RECENT]
        is_solving = previous is not None and previous is self._derived and previous.display is chain.display
        if (
            previous is not None
            and previous.relations[-1:] == ["="]
            and (chain.connective in _CONNECTIVES or is_solving)
        ):
            last = previous.terms[-1]
            sources[:0] = [Line(previous, (previous.terms[-2], last)), Line(previous, (previous.terms[0], last))]
        names = set(map(solution_of, names_in(equation.node)))
        distinct = {line.terms: line for line in sources}.values()
        related = [
            line for line in distinct if line.node and not names.isdisjoint(map(solution_of, names_in(line.node)))
        ]
        relation = "iff" if chain.connective == "iff" else "implies"
        is_said = chain.connective in _CONNECTIVES
        trials = [self._trial(line, equation, relation, is_premise=not is_said) for line in related[:_RECENT]]
        # Unless the author says so, an equation with a new symbol in it is not taken to follow.
        return [t for t in trials if is_said or not (unexplained(t, t.as_declared) and unexplained(t, t.as_defined))]


def _unread(chain: Chain, term: Term, step: str) -> Finding:
    operands = term.error.operands if isinstance(term.error, ex.ShapeError) else ()
    guessed = sorted({variable.name for operand in operands for variable in operand.variables} - chain.said)
    advice = f" To have this judged, declare {' and '.join(map(shown, guessed))}." * bool(guessed)
    return finding("undecided", f"{term.error}{advice}", term, step)


def _key(term: Term) -> ex.Node | str:
    return term.node if term.node is not None else term.text


def _parts(node: ex.Node) -> int:
    return sum(1 for _ in ex.walk(node))


def _is_zero(term: Term) -> bool:
    return term.node is not None and ex.is_zero(term.node)


def _is_name(term: Term) -> bool:
    return term.node is not None and head_of(term.node) is not None


def _is_named_by(side: ex.Node, other: ex.Node) -> bool:
    """Whether one side is a name, or a numbered entry, that the other does not use."""
    if type(side) is ex.Entry and type(side.operand) is ex.Variable and type(side.row) is not ex.Index:
        return side not in ex.walk(other)
    head = head_of(side)
    return head is not None and head.name not in names_in(other) and not is_a_fit(head, other)


def _defines(own: Trial) -> bool:
    first, second = own.written
    return _is_named_by(first, second) or (len(own.after.chain.terms) == 2 and _is_named_by(second, first))


def _is_label(term: Term, chain: Chain) -> bool:
    return not isinstance(term.error, ex.ShapeError) and label_in(term.side, chain.symbols, term.syntax) is not None


def _is_opaque(side: ex.Node) -> bool:
    """Whether a side is a mean, or the derivative or the optimum of something that has no formula, as in ∇E = ..."""
    return isinstance(side, MEANS) or (isinstance(side, ex.ByVariable) and ex.contains(side, Call))
