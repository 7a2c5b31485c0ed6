"""Trying one step under every reasonable reading. It is blamed only if it is false under all of them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

from linreg_sym import expr as ex
from linreg_sym.arguments import equation_between, unknown_in, variable_under, with_sized_zero
from linreg_sym.auditing.chains import Chain, Term
from linreg_sym.auditing.cues import Cues
from linreg_sym.auditing.facts import Definition, Facts, names_in
from linreg_sym.auditing.opaque import DISTRIBUTION, MEANS, OpenCall, with_dependence, with_stand_ins
from linreg_sym.auditing.reading import CONVENTIONS, DATA, PARAMETERS
from linreg_sym.auditing.symbols.tables import rereadings
from linreg_sym.auditing.unfolding import Choice, unfolded
from linreg_sym.auditing.unstated_assumptions import Allowance, Support, allowances_for, imposing
from linreg_sym.checking import Verdict, judge_step
from linreg_sym.checking.rendering import relation_sign
from linreg_sym.evaluation import WORK_LIMIT, Budget, variables_of
from linreg_sym.notation import split_name, to_unicode
from linreg_sym.notation.conventions import NOISE, RESIDUALS, solution_of

_MOST_ALTERNATIVES = 10
_MOST_UNFOLDINGS = 6
_SEARCH_WORK = WORK_LIMIT // 5
"""Once the further readings of a step have taken so much work, no other is begun."""
_SMALL_WORK = WORK_LIMIT // 10
_OTHER_UNKNOWNS = ("mu", "x", "z", "f")
_EXCUSING = ("whole sums", "iterates")
"""Under these conventions a step says less than it seems to, so they excuse it but do not confirm it."""


class Line(NamedTuple):
    """A value, or with two terms an equation."""

    chain: Chain
    terms: tuple[Term, ...]
    edited: ex.Node | None = None
    """What it would be after a repair."""

    @property
    def text(self) -> str:
        return " = ".join(term.text for term in self.terms)

    @property
    def node(self) -> ex.Node | None:
        return self.edited or _joined([term.node for term in self.terms])

    def under(self, convention: str) -> ex.Node | None:
        return _joined(self.chain.read(self.terms, convention))


def _joined(sides: Sequence[object]) -> ex.Node | None:
    nodes = [side for side in sides if isinstance(side, ex.Node)]
    if len(nodes) < len(sides) or len(nodes) == 1:
        return nodes[0] if len(nodes) == len(sides) else None
    return equation_between(*nodes)


@dataclass
class Reading:
    """Both sides as they might be meant. `needs` is empty if the document itself bears the reading out."""

    nodes: Sequence[ex.Node]
    used: Sequence[Definition] = ()
    convention: str = ""
    needs: str = ""
    provided: str = ""
    support: Support = Support.STATED


@dataclass
class Trial:
    before: Line
    after: Line
    relation: str
    facts: Facts
    cues: Cues
    conditions: Sequence[Line] = ()
    """The equations that were stated earlier, and are no identities."""
    stated: Mapping[ex.Node, Line] = field(default_factory=dict)
    """What the document has said that parts such as Var(w) come to."""
    is_premise: bool = False
    """A premise must not be confirmed by what is derived from it later."""
    _verdicts: dict[tuple[ex.Node, ...], Verdict] = field(default_factory=dict, repr=False)
    _budget: Budget = field(default_factory=lambda: Budget(WORK_LIMIT), init=False)

    @property
    def is_bridge(self) -> bool:
        """Whether it steps over a side."""
        terms, before = self.after.chain.terms, self.before.terms[-1]
        return before in terms and terms.index(self.after.terms[0]) - terms.index(before) > 1

    @property
    def text(self) -> str:
        return step_text(self.before.text + (" = …" if self.is_bridge else ""), self.relation, self.after.text)

    def with_line(self, role: str, line: Line) -> Trial:
        """The trial with another line "before" or "after". The work that it takes counts here."""
        trial = replace(self, **{role: line})  # type: ignore[arg-type]
        trial._budget = self._budget
        return trial

    @cached_property
    def wrt(self) -> ex.Node | None:
        """In p(w | y) ∝ ..., the constants are those that are free of w."""
        head = self.after.chain.terms[0].node
        density = head.args[0] if type(head) is ex.Apply else head
        if type(density) is OpenCall and "|" in density.name and "," not in density.name.partition("|")[0]:
            subject = density.args[0]
            if type(subject) is ex.Variable and subject.name not in DATA and subject in self.written[1].variables:
                return subject
        if not self.is_up_to_constants:
            return None
        shared = {variable.name: variable for variable in self.written[0].variables & self.written[1].variables}
        return unknown_in(self.written) or next((shared[name] for name in _OTHER_UNKNOWNS if name in shared), None)

    @cached_property
    def is_up_to_constants(self) -> bool:
        return self.relation in (ex.Relation.PROPORTIONAL, ex.Relation.PLUS_CONSTANT) or any(
            ex.contains(node, ex.AnyConstant) for node in self.written
        )

    @cached_property
    def is_futile(self) -> bool:
        """The optimum or the root of a stand-in tells nothing, so little is spent on looking for it."""
        nodes = self.as_declared.nodes
        return all(
            any(ex.contains(node, *kinds) for node in nodes)
            for kinds in ((OpenCall,), (ex.ArgMin, ex.ArgMax, ex.Equation))
        )

    @property
    def place(self) -> int:
        return self.after.chain.place

    @cached_property
    def _first(self) -> Reading:
        """The sides as they were read, or in another layout of derivatives if that alone makes their shapes agree."""
        before, after = self.before.node, self.after.node
        assert before is not None and after is not None
        nodes = list(with_sized_zero(before, after))
        if nodes[0].shape != nodes[1].shape and any(ex.contains(node, ex.Derivative) for node in nodes):
            for layout in ("row gradients", "transposed Jacobians"):
                if (others := self._reread(layout)) and others[0].shape == others[1].shape:
                    return Reading(others, convention=CONVENTIONS[layout])
        return Reading(nodes)

    @property
    def written(self) -> Sequence[ex.Node]:
        return self._first.nodes

    @cached_property
    def kept(self) -> set[str]:
        """The unknown of an equation or a proportionality is not replaced by its solution."""
        if self.relation == "=" and not self.is_up_to_constants:
            return set()
        unknown = self.wrt or unknown_in(self.written)
        names = {solution_of(name) for name in names_in(unknown)} if unknown is not None else set()
        return {name for name in names_in(*self.written) if solution_of(name) in names}

    def verdict(self, reading: Reading) -> Verdict:
        key = tuple(reading.nodes)
        if key not in self._verdicts and self.is_exhausted:
            return Verdict("undecided", "Trying every reading of this step would pass the limit on work.")
        if key not in self._verdicts and (name := _reused_letter(key)):
            self._verdicts[key] = Verdict("undecided", f"{shown(name)} has two shapes in the lines that this rests on.")
        if key not in self._verdicts:
            is_speculative = self.is_premise and type(key[0]) is ex.Equation
            budget = Budget(min(self._budget.left, _SMALL_WORK if self.is_futile or is_speculative else WORK_LIMIT))
            values = self.with_values(reading)
            optima = (p for value in values for p in ex.walk(value) if isinstance(p, ex.Optimum))
            if not all(variable_under(unknown) for optimum in optima for unknown in optimum.unknowns):
                return Verdict("undecided", "An optimum over a function cannot be evaluated.")
            # A slip is looked for in the printed side, whose names must mean what they do in this reading.
            defined = (part for value in values for part in ex.walk(value) if type(part) is ex.Defined)
            symbols = self.after.chain.symbols.with_names(*variables_of(*values), *dict.fromkeys(defined))
            wrt = self.wrt and _harmonised([*key, self.wrt])[-1]
            self._verdicts[key] = judge_step(*values, symbols, self.relation, wrt, budget=budget)
            if len(self._verdicts) > 1:  # The first reading has a budget of its own.
                self._budget.left -= budget.units - budget.left
        return self._verdicts[key]

    @property
    def is_exhausted(self) -> bool:
        return self._budget.left < WORK_LIMIT - _SEARCH_WORK

    def with_values(self, reading: Reading) -> tuple[ex.Node, ex.Node]:
        before, after = with_stand_ins(with_dependence(_harmonised(reading.nodes), self._is_dependent), self._is_random)
        return before, after

    def _is_dependent(self, name: str, varied: set[str]) -> bool:
        signatures = (names_in(*parameters) for parameters, _ in self.after.chain.functions.values())
        if any(name in names and not names.isdisjoint(varied) for names in signatures):
            return False  # In L(w, μ), μ is held fixed, whatever it is later found to be.
        bodies = [d.body for d in self._current(name)[:1] if d.body is not None and not d.is_reversed]
        base, accents, _ = split_name(name)
        if bodies and name not in DATA and solution_of(name) not in varied:
            return not names_in(*bodies).isdisjoint(varied)
        is_fitted = (base in DATA and "hat" in accents) or name in RESIDUALS
        return is_fitted and any(solution_of(other) in PARAMETERS for other in varied)

    def _is_random(self, variable: ex.Variable) -> bool:
        base, accents, _ = split_name(variable.name)
        return self.facts.is_random(variable.name) or base in (*DATA, "epsilon", "e") or "hat" in accents

    def _reread(self, convention: str) -> list[ex.Node] | None:
        before, after = self.before.under(convention), self.after.under(convention)
        return None if before is None or after is None else list(with_sized_zero(before, after))

    def _declared(self, name: str) -> list[Definition]:
        return self.facts.declared(name, self.place)

    def _current(self, name: str) -> list[Definition]:
        """The latest definition; a name that has none yet may be explained just afterwards."""
        found = [d for d in self.facts.earlier(name, self.place) if not d.is_special_case]
        found = [d for d in found if d.place == found[0].place] + self._declared(name)
        if self.is_premise and name in PARAMETERS:
            return self._declared(name)  # A new condition is not about the solution of an earlier problem.
        if any(d.body is not None for d in found) or self.is_premise or name in PARAMETERS:
            return found
        return [d for d in self.facts.later(name, self.place) if not d.is_special_case]

    def _unfolded(self, nodes: Sequence[ex.Node], choice: Choice) -> Reading:
        return Reading(*unfolded(nodes, choice, self.kept), self._first.convention)

    @cached_property
    def as_declared(self) -> Reading:
        """With the functions of the document, but without its other definitions."""
        return self._unfolded(self.written, self._functions)

    @cached_property
    def as_defined(self) -> Reading:
        return self._unfolded(self.written, self._current)

    @cached_property
    def as_needed(self) -> Reading:
        """With the definitions of only those names that one side lacks, and of those that they bring in."""
        reading, needed = self.as_declared, set[str]()

        def choice(name: str) -> list[Definition]:
            return self._current(name) if name in needed else self._functions(name)

        for _ in range(_MOST_UNFOLDINGS):
            before, after = (names_in(node) for node in reading.nodes)
            defined = [name for name in (before ^ after) - needed if any(d.body for d in self._current(name))]
            if not defined:
                break
            # A later definition is made of what earlier ones define, and not the other way round.
            needed.add(max(sorted(defined), key=lambda name: self._current(name)[0].place))
            reading = self._unfolded(self.written, choice)
        return reading

    @property
    def holds_as_written(self) -> bool:
        return any(map(self.verdict, self._plain_readings()))

    def _plain_readings(self) -> Iterator[Reading]:
        yield self.as_declared
        if any(definition.term for definition in self.as_declared.used):
            yield self._unfolded(self.written, self._declared)

    def first_readings(self) -> Iterator[Reading]:
        yield from self._plain_readings()
        yield from self.defined_readings()

    def readings(self) -> Iterator[Reading]:
        """From the most literal to the most generous, as far as the document bears them out."""
        yield from self.first_readings()
        yield from self.conventional_readings()
        if not self.is_futile:
            yield from self.conditional_readings()
            yield from sorted(self.other_definitions(), key=lambda reading: bool(reading.needs))
            yield from self.assuming_readings(Support.STATED)

    def defined_readings(self) -> Iterator[Reading]:
        yield self.as_needed
        yield self.as_defined
        if any(ex.contains(node, ex.Expectation, ex.Covariance) for node in self.as_defined.nodes):
            yield self.with_laws

    @cached_property
    def with_laws(self) -> Reading:
        """With the distributions and moments that the document gives its random variables."""

        def choice(name: str) -> list[Definition]:
            is_source = name in NOISE or not any(self.facts.law(noise, self.place) for noise in NOISE)
            return [] if is_source and self.facts.law(name, self.place) else self._current(name)

        reading = self._unfolded(self.written, choice)
        changes: dict[ex.Node, ex.Node] = {}
        for variable in frozenset().union(*(node.variables for node in reading.nodes)):
            law = None if variable.distribution else self.facts.law(variable.name, self.place)
            if law is not None and law.mean.shape == variable.shape:
                mean, covariance = parameters = unfolded(list(law), choice)[0]
                if not any(self._is_random(other) for part in parameters for other in part.variables):
                    changes[variable] = ex.Variable(
                        variable.name, variable.shape, distribution=ex.Moments(mean, covariance, law.is_gaussian)
                    )
        return replace(reading, nodes=Allowance("", changes).applied(reading.nodes))

    def conventional_readings(self) -> Iterator[Reading]:
        variants = [(name, self._reread(name)) for name in CONVENTIONS if name not in self.after.chain.conventions]
        for name, nodes in variants:
            if (
                nodes is None
                or nodes == list(self.written)
                or (name == "iterates" and ex.contains(nodes[0], ex.Derivative))
            ):
                continue
            needs = CONVENTIONS[name] if name in _EXCUSING else ""
            for choice in (self._functions, self._current):
                yield replace(self._unfolded(nodes, choice), convention="" if needs else CONVENTIONS[name], needs=needs)
        if self.relation == "propto" and all(node.is_scalar for node in self.written):
            for base in (self.as_declared, self.as_defined):  # As between logarithms.
                nodes = [base.nodes[0] + ex.AnyConstant(), base.nodes[1]]
                yield replace(base, nodes=nodes, convention="∝ may drop a constant term")
        if self.before.chain is self.after.chain:
            for needs, outcomes in rereadings(self.after.chain, (*self.before.terms, *self.after.terms)):
                count = len(self.before.terms)
                before, after = _joined(outcomes[:count]), _joined(outcomes[count:])
                if before is not None and after is not None:
                    yield replace(self._unfolded(list(with_sized_zero(before, after)), self._functions), needs=needs)

    def _functions(self, name: str) -> list[Definition]:
        return self._current(name) if name in self.after.chain.functions else self._declared(name)

    def other_definitions(self) -> Iterator[Reading]:
        """One name at a time takes another of its forms or definitions, or none; then all special cases apply."""
        used = self.as_defined.used
        names = sorted(names_in(*self.written) | {definition.name for definition in used})

        def reading(chosen: Mapping[str, list[Definition]]) -> Reading:
            return self._unfolded(self.written, lambda name: chosen[name] if name in chosen else self._current(name))

        for definition in used[:_MOST_ALTERNATIVES] if len(used) > 1 else ():
            yield reading({definition.name: []})
        others = [d for name in names for d in self._definitions(name) if d.body is not None and d not in used]
        for other in sorted(others, key=lambda definition: abs(definition.place - self.place))[:_MOST_ALTERNATIVES]:
            is_in_force = other.place < self.place or other in self._current(other.name)
            yield replace(reading({other.name: [other]}), needs="" if is_in_force else f"{_described(other)} applies")
        yield reading({name: [d] for name in names for d in self._latest(name) if d.is_special_case})

    def _latest(self, name: str) -> list[Definition]:
        return [d for d in self.facts.earlier(name, self.place) if not d.is_factorisation and self._may_last(d)][:1]

    def _definitions(self, name: str) -> list[Definition]:
        later = [] if self.is_premise else self.facts.later(name, self.place)
        earlier = filter(self._may_last, self.facts.earlier(name, self.place))
        return [*earlier, *self._declared(name), *later]

    def _may_last(self, definition: Definition) -> bool:
        """A special case, such as "if λ = 0", ends with its section."""
        section = self.after.chain.display.section
        return not definition.is_special_case or definition.term is None or definition.term.display.section == section

    @cached_property
    def relevant_conditions(self) -> list[Line]:
        """The stated equations all of whose symbols occur in the step."""
        names = {solution_of(name) for name in names_in(*self.written, *self.as_defined.nodes)}
        stated = ((line, line.node) for line in self.conditions if line.terms != self.before.terms)
        return [
            line
            for line, node in stated
            if node and names_in(node) and {solution_of(name) for name in names_in(node)} <= names
        ]

    def conditional_readings(self) -> Iterator[Reading]:
        if type(self.written[0]) is ex.Equation:
            return
        parts = dict.fromkeys(part for node in self.written for part in ex.walk(node))
        lines = (*(self.stated[part] for part in parts if part in self.stated), *self.conditions)
        equations = [(line, line.node) for line in lines]
        replaceable = [(line, node.args) for line, node in equations if node and names_in(node.args[0])]
        if used := [(line, sides) for line, sides in replaceable if sides[0] in parts]:
            with suppress(ex.NotationError):
                nodes = [ex.substitute(node, dict(sides for _, sides in used)) for node in self.written]  # type: ignore[misc]
                provided = " and ".join(dict.fromkeys(_stated(line) for line, _ in used))
                for choice in (self._declared, self._current):
                    yield replace(self._unfolded(nodes, choice), provided=provided)
        for line in self.relevant_conditions[-_MOST_ALTERNATIVES // 3 :]:
            for allowance in self.impositions(line):
                yield replace(
                    self.as_declared, nodes=allowance.applied(self.as_declared.nodes), provided=allowance.condition
                )

    def impositions(self, line: Line) -> list[Allowance]:
        assert line.node is not None
        sides = unfolded(line.node.args, self._functions)[0]
        if any(ex.contains(side, OpenCall, *MEANS) for side in sides):
            return []
        return list(imposing(sides[0], sides[1], self.as_declared.nodes, _stated(line)))

    def assuming_readings(self, *degrees: Support) -> Iterator[Reading]:
        """With a property that the formulas do not give, and that the text supports to one of these degrees."""
        chain = self.after.chain
        bases = {tuple(reading.nodes): reading for reading in (self.as_declared, self.as_defined)}.values()
        for degree, base in product(degrees, bases):
            for allowance in allowances_for(base.nodes, chain.symbols, chain.declared, self.cues):
                replaced = [old for old, new in allowance.changes.items() if type(new) is not ex.Variable]
                if allowance.support is degree and self.kept.isdisjoint(names_in(*replaced)):
                    with suppress(ex.NotationError):
                        reading = replace(base, nodes=allowance.applied(base.nodes), support=degree)
                        is_stated = degree is Support.STATED
                        condition = allowance.condition
                        yield (
                            replace(reading, provided=f"that {condition}")
                            if is_stated
                            else replace(reading, needs=condition)
                        )


def _reused_letter(nodes: Sequence[ex.Node]) -> str:
    shapes: dict[str, object] = {str(size): "size" for node in nodes for size in ex.sizes_in(node)}
    return next((v.name for v in variables_of(*nodes) if shapes.setdefault(v.name, v.shape) != v.shape), "")


def _harmonised(nodes: Sequence[ex.Node]) -> list[ex.Node]:
    """With one variable for each name, where lines from different places disagree on its properties."""
    variables = sorted(variables_of(*nodes), key=lambda v: (v.distribution is not None, len(v.properties)))
    named = {(variable.name, variable.shape): variable for variable in variables}
    if len(named) == len(variables):
        return list(nodes)
    return Allowance("", {variable: named[variable.name, variable.shape] for variable in variables}).applied(nodes)


def step_text(before: str, relation: str, after: str) -> str:
    return f"{before} {relation_sign(relation)} {after}".strip()


def where(term: Term) -> str:
    return f"line {term.line}" + ("" if term.display.cell is None else f" of cell {term.display.cell}")


def _stated(line: Line) -> str:
    return f"the equation on {where(line.terms[-1])}"


def shown(name: str) -> str:
    return (
        name.rstrip("_") if "(" in name or name.endswith("_") or name == DISTRIBUTION else to_unicode(ex.Variable(name))
    )


def _described(definition: Definition) -> str:
    assert definition.term is not None
    return f"the definition of {shown(definition.name)} on {where(definition.term)}"
