"""What a typed line says, whether that is true, and where on the board it belongs.

A value is held against the quantity that its label names or, with no label, against those of the derivation. An
equation is right if it holds at the solution. So any true route counts, and not only the one that was foreseen.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal, NamedTuple

from linreg_sym import expr as ex
from linreg_sym.arguments import Claim, Label, Line, Scope, equation_of, with_sized_zero
from linreg_sym.checking import LINE, Counterexample, Verdict, judge, judge_line, judge_step, refused, with_conditions
from linreg_sym.checking.answers import claims_of_answer
from linreg_sym.checking.judging import REASONED, quoted, refusal
from linreg_sym.checking.progress import Effect, restates
from linreg_sym.checking.wording import Roles, joined, say
from linreg_sym.derivation import Step
from linreg_sym.derivation.board import is_solved
from linreg_sym.evaluation import unshared_terms
from linreg_sym.notation import Formula, Symbols
from linreg_sym.notation.conventions import solution_of
from linreg_sym.practice.plan import Display, Values, at, names_in
from linreg_sym.practice.position import NO_REASON, Position

Outcome = Effect | Literal["names", "fails"]
MOST_FORMULAS = 20
_SIDES = Roles("the right side", "the left side", ("right side", "left side"))
_SOUGHT = Roles("this value", "the one sought", ("this value", "sought"))
_ORDER: tuple[Outcome, ...] = (Effect.RESTATES, "names", Effect.DETOUR, Effect.ADVANCES, Effect.ARRIVES)
_EQUALS = ex.Relation.EQUALS
_UNKNOWN_LABEL = "The left side has no definition on the board, and the right side is none of the quantities there."
_NAME_OR_ATTEMPT = "If this is meant as the gradient, it is not right. If it only gives a name, write := for the =."


class Attempt(NamedTuple):
    """`position` is the board with the line on it, and the board as it was if the line fails."""

    verdict: Verdict
    position: Position
    outcome: Outcome


class Quantity(NamedTuple):
    """Something that a value may be a form of. `value` is the form to compare with."""

    head: ex.Node
    value: ex.Node
    display: Display | None = None
    is_unknown: bool = False
    key: str = ""


def attempt_at(position: Position, text: str) -> Attempt:
    lent = position.on_loan
    attempt, labels = _attempt(position, text, lent)
    # `A = ...` is the student's own A, unless it is the derivation's or a slip away from that.
    abbreviations = {name.name for step in position.plan.derivation.steps for name in step.definitions}
    own = labels & {name.name for name in lent if name.name in abbreviations or attempt.verdict.reason == "shape"}
    if own and not attempt.verdict and not attempt.verdict.mistake:
        attempt, _ = _attempt(position, text, [name for name in lent if name.name not in own])
    return attempt._replace(verdict=attempt.verdict.replace(source=text))


def _attempt(position: Position, text: str, lent: Sequence[ex.Defined]) -> tuple[Attempt, set[str]]:
    scope = Scope(position.knowing(lent), _variables_at(position))
    try:
        claims = claims_of_answer(text, scope)
        if sum(len(claim.formulas) for claim in claims) > MOST_FORMULAS:
            raise ex.LimitExceeded(f"This is more than the limit of {MOST_FORMULAS} formulas. Enter them in parts.")
    except ex.NotationError as error:
        return Attempt(refusal(error, text), position, "fails"), set()
    labels = {claim.label.name for claim in claims if claim.label and claim.label.is_bare}
    reader = _Judge(position, scope, lent)
    for claim in claims:
        verdict = with_conditions(reader.claim(claim), claim, scope)
        if not verdict:
            return Attempt(verdict, position, "fails"), labels
    reader.keep_names()
    return Attempt(verdict, reader.position.with_premises(), max(reader.outcomes, key=_ORDER.index)), labels


def _variables_at(position: Position) -> tuple[ex.Node, ...] | None:
    """What a constant is free of, and what a bare ∇ differentiates by."""
    displays = filter(None, (position.current, position.latest, *position.plan.displays))
    return next((display.variables for display in displays if display.variables), None)


class _Judge:
    def __init__(self, position: Position, scope: Scope, lent: Sequence[ex.Defined]) -> None:
        self.position, self.scope, self.plan = position, scope, position.plan
        self.outcomes: list[Outcome] = []
        self._lent = lent

    @property
    def symbols(self) -> Symbols:
        return self.scope.symbols

    def claim(self, claim: Claim) -> Verdict:
        label = claim.label
        if label and (sought := self._named_by(label)):
            return self._as_sought(claim, label, sought)
        if label and self.scope.new_label(label.side):
            return self._under_new_label(claim, label)
        sides = [*([label.side] if label else []), *claim.formulas]
        lines = self.scope.lines(sides, solved=True)
        relations = [relation or _EQUALS for relation in claim.relations[-(len(sides) - 1) :]] if sides[1:] else []
        if label is None and (opening := claim.relations[0]):
            return self._continued(lines, [opening, *relations])
        return (
            self._as_any([lines[0]], self._quantities()) if len(lines) == 1 else self._as_chain(lines, relations, label)
        )

    # Which quantity a line is about

    def _named_by(self, label: Label) -> list[Quantity]:
        """The unknown or the result that a label such as ŵ or Σ asks for, in each of its cases."""
        if not label.name or type(self.position.symbols.names.get(label.name)) is ex.Defined:
            return []
        names = (label.name, solution_of(label.name), label.name.lower())
        key = self.plan.result_names.get(label.name) or next((name for name in names if name in self.plan.results), "")
        if label.name in self.plan.names and not key:
            return []
        return [
            quantity
            for quantity in self._solutions_and_results()
            if (quantity.key == key and key) or (quantity.is_unknown and getattr(quantity.head, "name", "") in names)
        ]

    def _solutions_and_results(self) -> Iterator[Quantity]:
        plan = self.plan
        for display in sorted(plan.solved, key=lambda display: display is not self.position.current):
            unknown = display.goal.args[0]
            yield Quantity(unknown, plan.solution(display)[unknown], display, True, next(iter(plan.keys[display]), ""))
        for key, result in plan.results.items():
            own = [display for display in plan.displays if key in plan.keys[display]]
            if not own:
                name = next((name for name, own_key in plan.result_names.items() if own_key == key), "")
                yield Quantity(plan.names.get(name, result), result, key=key)
            for display in (display for display in own if not display.is_equation):
                yield Quantity(display.head, result, display, key=key)

    def _quantities(self) -> list[Quantity]:
        """What a value without a label may be, the likeliest first."""
        position, plan = self.position, self.plan
        near = [position.current, position.latest]
        start = plan.displays.index(position.current or plan.displays[0])
        further = [*plan.displays[start:], *reversed(plan.displays[:start])]
        displays = [*near, *(d for d in further if d not in plan.afterword or d in position.reached)]
        quantities = [Quantity(d.head, d.value, d) for d in dict.fromkeys(displays) if d and not d.is_equation]
        last = next((entry for entry in reversed(position.entries) if entry.author == "student"), None)
        if last and last.head is not None and not (last.display and last.display.head == last.head):
            quantities.insert(0, Quantity(last.head, last.head, last.display))
        functions = [node for node in position.symbols.names.values() if type(node) is ex.Defined and node.is_scalar]
        optima = [reach.line for reach in position.reached.values() if isinstance(reach.line, ex.ArgMin | ex.ArgMax)]
        for function in [
            *(node for node in functions if node.name in position.symbols.parameters),
            *(o.body for o in optima),
        ]:
            for unknown in (unknown for unknown in plan.unknowns if unknown in function.variables):
                gradient = ex.Derivative(function, unknown)
                quantities += [] if any(q.head == gradient for q in quantities) else [self._quantity_of(gradient)]
        return [*quantities, *self._solutions_and_results()]

    def _quantity_of(self, head: ex.Node) -> Quantity:
        """The display that a formula is the quantity of, if there is one."""
        position = self.position
        values = [display for display in self.plan.displays if not display.is_equation]
        values.sort(key=lambda display: (display is not position.current, position.is_done(display)))
        if display := next((display for display in values if head == display.head or head in display.lines[:1]), None):
            return Quantity(display.head, display.value, display)
        alike = [d for d in values if d.head.shape == head.shape and d.value.variables <= head.variables]
        for display in alike:
            is_named = type(head) is ex.Defined or (display in self.plan.afterword and display not in position.reached)
            if not is_named and self._compared(display.value, head, _EQUALS, ()):
                return Quantity(display.head, display.value, display)
        # The gradient of another objective with the same optimum does the job of the derivation's own.
        others = set(self.plan.unknowns)
        for display in (d for d in values if _is_like_derivative(head, d.head)):
            if head.variables & others <= display.head.variables and self._vanishes_with(head, display):
                return Quantity(head, head, display)
        return Quantity(head, head)

    def _vanishes_with(self, gradient: ex.Node, display: Display) -> bool:
        if _order(gradient) > 1:
            return display in self.plan.afterword
        return bool(self._at_solution(ex.Equation(gradient, ex.zero(gradient.shape)))[0])

    # Values

    def _compared(self, reference: ex.Node, node: ex.Node, relation: ex.Relation, varied: Sequence[ex.Node]) -> Verdict:
        """As an identity, or else given what the board has solved for, except for what is `varied`."""
        wrt = tuple(varied) or self.scope.wrt
        verdict = judge_step(reference, node, self.symbols, relation, wrt)
        facts = {old: new for old, new in self.position.facts.items() if old not in varied}
        if verdict or verdict.reason == "shape" or (node.variables | reference.variables).isdisjoint(facts):
            return verdict
        with suppress(ex.LinregError):
            if given := judge_step(at(reference, facts), at(node, facts), self.symbols, relation, wrt):
                return given.replace(answer=Formula(node, self.symbols))
        return verdict

    def _against(
        self, line: Line, quantity: Quantity, relation: ex.Relation = _EQUALS, *, loose: bool = False
    ) -> Verdict:
        """Where a display drops constants, a `loose` line need not say so."""
        display, head = quantity.display, quantity.head
        varied = display.variables if display else _varied(head, self.symbols)
        varied = varied[-1:] if display and isinstance(head, ex.ByVariable) else varied

        def judged(node: ex.Node) -> Verdict:
            if quantity.is_unknown:
                value = at(node, self.plan.solution(display)) if node.shape == head.shape else node
                verdict = judge_step(quantity.value, value, self.symbols, relation, (head,))
                return verdict.replace(answer=Formula(node, self.symbols))
            verdict = self._compared(quantity.value, node, relation, varied)
            if not verdict and loose and display and (meant := self._as_part_of(display, node)):
                return meant
            reach = self.position.reached.get(display) if display and head == display.head else None
            if verdict.reason == "value" and relation is _EQUALS and reach and not reach.up_to_constant:
                return _with_fewest_symbols(verdict, node, reach.line, self.symbols)
            return verdict

        return judge_line(line, judged, self.symbols, quantity.value)

    def _as_part_of(self, display: Display, node: ex.Node) -> Verdict | None:
        """A line without its "+ const", or an objective without its arg min, where that is what the board expects."""
        reach = self.position.reached.get(display)
        if reach is None or not node.is_scalar or display is not self.position.current:
            return None
        for step in display.steps[reach.place :]:
            line = step.formula.expr
            if isinstance(line, ex.ArgMin | ex.ArgMax):
                verdict = self._compared(line.body, node, ex.Relation.PLUS_CONSTANT, (line.variable,))
                whole = type(line)(_without_constant(node), line.variable)
            elif step.up_to_constant:
                verdict = self._compared(display.value, node, ex.Relation.PLUS_CONSTANT, step.variables)
                return (
                    verdict.replace(answer=Formula(ex.add(node, ex.AnyConstant()), self.symbols)) if verdict else None
                )
            else:
                verdict = None
            if verdict:
                return verdict.replace(answer=Formula(whole, self.symbols))
        return None

    def _as_form_of(self, lines: Sequence[Line], quantity: Quantity, roles: Roles, *, loose: bool = False) -> Verdict:
        for line in lines:
            if line.is_zero and line is lines[-1] and lines[1:] and not self._against(line, quantity):
                return self._as_equation(equation_of(lines[-2], line))
            verdict = self._against(line, quantity, loose=loose).replace(roles=roles)
            if not verdict:
                break
            self._write_value(quantity, verdict)
        return verdict

    def _matched(self, line: Line, quantities: Sequence[Quantity]) -> tuple[Quantity | None, Verdict]:
        """The quantity that a line is a form of, or else the verdict against the one that it was likeliest meant as."""
        if not line.readings:
            return None, refused(line, quantities[0].value, self.symbols)
        node = line.readings[0]
        current = self.position.current
        fitting = [q for q in quantities if q.head.shape == node.shape or (q.display and q.display is current)]
        fitting = [q for q in fitting if not (q.is_unknown and q.head in node.variables)]
        fitting.sort(key=lambda q: len((q.value.variables ^ node.variables) & set(self.plan.unknowns)))
        failures = []
        for quantity in fitting or quantities[:1]:
            verdict = self._against(line, quantity, loose=True)
            if verdict:
                return quantity, verdict
            failures.append(
                verdict.replace(
                    roles=LINE if quantity.display in self.position.reached and not quantity.is_unknown else _SOUGHT
                )
            )
        return None, min(failures, key=lambda verdict: verdict.reason == "shape")

    def _as_any(self, lines: Sequence[Line], quantities: Sequence[Quantity]) -> Verdict:
        quantity, verdict = self._matched(lines[0], quantities)
        return self._as_form_of(lines, quantity, LINE, loose=True) if quantity else verdict

    def _continued(self, lines: list[Line], relations: list[ex.Relation]) -> Verdict:
        """A line that opens with its relation goes on from the board."""
        quantities = self._quantities()
        written = [entry for entry in self.position.entries if entry.head is not None and not entry.step.opens]
        if written and len(lines) == 1 and lines[0].is_zero and type(written[-1].head) is ex.Derivative:
            return self._as_equation(equation_of(Line.ready(written[-1].step.formula.expr), lines[0]))
        if all(relation.kind == "equality" for relation in relations):
            return self._as_any(lines, quantities)
        last = self.position.entries[-1].step
        return self._as_chain([Line.ready(last.formula.expr), *lines], relations, None)

    def _as_sought(self, claim: Claim, label: Label, cases: Sequence[Quantity]) -> Verdict:
        shape = cases[0].head.shape
        lines = self.scope.lines(claim.formulas, solved=True) if label.is_plain else claim.values(self.scope, shape)
        if not claim.is_exact:
            head = self.scope.line(label.side, solved=True)
            return self._as_chain(
                [head, *self.scope.lines(claim.formulas, solved=True)], [r or _EQUALS for r in claim.relations], None
            )
        case = next(
            (case for case in cases[1:] if self._against(lines[0], case) and not self._against(lines[0], cases[0])),
            cases[0],
        )
        return self._as_form_of(lines, case, _SOUGHT)

    def _under_new_label(self, claim: Claim, label: Label) -> Verdict:
        """The student's own word for a quantity of the derivation, or else a definition."""
        lines = claim.values(self.scope)
        is_derivative = label.core.kind == "derivative"
        quantities = self._quantities()
        if is_derivative:
            quantities += [Quantity(d.head, d.value, d) for d in self.plan.afterword]
            quantities = [q for q in quantities if isinstance(q.head, ex.Derivative | ex.Differential)] or quantities
            if lines[0].is_zero and type(quantities[0].head) is ex.Derivative:
                return self._as_equation(equation_of(Line.ready(quantities[0].head), lines[0]))
        node = lines[0].node
        is_density = ex.Relation.PROPORTIONAL in claim.relations or type(node) is ex.NormalDensity
        if is_density and (density := self._as_density(lines, quantities)) is not None:
            return density
        if not claim.kinds <= {"equality", "up to constants"} or ex.Relation.PROPORTIONAL in claim.relations:
            return Verdict("undecided", _UNKNOWN_LABEL, reason="not judged")
        quantity, verdict = self._matched(lines[0], quantities)
        if quantity is None and label.name and not label.is_plain:
            # In S⁻¹ = A it may be A that is sought, and not S.
            plain = self.scope.lines(claim.formulas)
            if (meant := self._matched(plain[0], quantities)[0]) and (verdict := self._as_form_of(plain, meant, LINE)):
                self.scope.define(label, claim.formulas[-1])
                return verdict
        if node is None or is_derivative:
            return self._as_form_of(lines, quantity, LINE, loose=True) if quantity else verdict
        is_varied = not node.variables.isdisjoint(self.scope.wrt or ())
        if quantity and (
            is_varied
            or not label.name
            or type(quantity.head) is not ex.Derivative
            or quantity.display is self.position.current
        ):
            verdict = self._as_form_of(lines, quantity, LINE, loose=True)
            if verdict and not label.quantity and label.name not in self.plan.names:
                self.scope.name(label, quantity.head if label.arguments else node)
            return verdict
        if not label.name or "|" in label.core.value or ex.contains(node, ex.AnyConstant):
            return verdict if verdict.mistake else Verdict("undecided", _UNKNOWN_LABEL, answer=verdict.answer)
        is_like_gradient = is_varied and not node.is_scalar and verdict.reason == "value"
        if is_like_gradient and ex.Relation.DEFINES not in claim.relations and verdict.mistake:
            return Verdict("undecided", _NAME_OR_ATTEMPT, reason="ambiguous", answer=verdict.answer)
        return self._as_definition(claim, label, lines)

    def _as_density(self, lines: Sequence[Line], quantities: Sequence[Quantity]) -> Verdict | None:
        """p(w | y) ∝ exp(...), where the derivation works on the logarithm."""
        logs = [q for q in quantities if q.display and q.display.variables and ex.contains(q.head, ex.NormalDensity)]
        logs = [q for q in logs if type(ex.unfold(q.head)) is ex.Apply or type(q.head) is ex.Defined]
        for line in lines if logs else ():
            whole = logs[0]._replace(value=ex.Apply(logs[0].value, "exp"))
            verdict = self._against(line, whole, ex.Relation.PROPORTIONAL).replace(roles=_SIDES)
            if not verdict or verdict.answer is None:
                return verdict
            node = verdict.answer.expr
            log = node.operand if type(node) is ex.Apply and node.function == "exp" else ex.Apply(node, "log")
            self._write_value(logs[0], verdict.replace(answer=Formula(ex.add(log, ex.AnyConstant()), self.symbols)))
        return verdict if logs else None

    def _as_definition(self, claim: Claim, label: Label, lines: Sequence[Line]) -> Verdict:
        first = lines[0].node
        assert first is not None
        for line in lines[1:]:
            if not (verdict := self._against(line, Quantity(first, first))):
                return self._as_equation(equation_of(lines[-2], line)) if line.is_zero else verdict.replace(roles=LINE)
        defined = self.scope.define(label, claim.formulas[-1])
        if defined.node is None:
            return refused(defined, None, self.symbols)
        self.outcomes.append("names")
        return Verdict("equal", "This gives a formula a name.", answer=Formula(defined.node, self.symbols))

    def _as_chain(self, lines: Sequence[Line], relations: Sequence[ex.Relation], label: Label | None) -> Verdict:
        """Sides that all have values. Each relation is an identity, or else an equation for the unknowns."""
        head = lines[0].readings[0] if lines[0].readings else None
        if head is None:
            return refused(lines[0], lines[1].node, self.symbols)
        is_named = label is not None or isinstance(head, ex.Defined | ex.ByVariable)
        quantity = self._quantity_of(head) if is_named else Quantity(head, head)
        for before, line, relation in zip(lines, lines[1:], relations, strict=False):
            is_equality = relation.kind == "equality"
            if not is_equality and relation is not ex.Relation.PLUS_CONSTANT:
                verdict = self._as_relation(before, line, relation)
                quantity = (
                    Quantity(verdict.answer.expr, verdict.answer.expr) if verdict and verdict.answer else quantity
                )
            elif is_named:
                verdict = self._against(line, quantity, _EQUALS if is_equality else relation).replace(roles=_SIDES)
                if verdict:
                    self._write_value(quantity, verdict, relation)
                elif line.is_zero and type(head) is ex.Derivative:
                    verdict = self._as_equation(equation_of(before, line))
                elif type(head) is ex.Derivative and any(map(ex.has_kink, ex.walk(head))):
                    verdict = self._as_any([line], self._quantities()) or verdict  # On one side of the corner.
            else:
                verdict = self._as_identity_or_equation(before, line, relation)
            if not verdict:
                break
        return verdict

    def _as_identity_or_equation(self, left: Line, right: Line, relation: ex.Relation) -> Verdict:
        equation = equation_of(left, right)
        if not equation.readings or left.node is None:
            return self._as_equation(equation)
        head = left.node
        identity = self._against(right, Quantity(head, head), relation if relation.kind != "equality" else _EQUALS)
        if identity and restates(equation.readings[0], ()):
            self.outcomes.append(Effect.RESTATES)
            return identity
        has_unknown = not equation.readings[0].variables.isdisjoint(self.plan.unknowns or self.scope.wrt or ())
        if identity:
            quantity, _ = self._matched(left, self._quantities())
            self._write_value(quantity or Quantity(head, head), identity, relation)
        elif has_unknown and relation.kind == "equality" and any(d.is_equation for d in self.plan.displays):
            verdict = self._as_equation(equation)
            if verdict or right.is_zero or any(unknown.shape == head.shape for unknown in self.plan.unknowns):
                return verdict
        return identity.replace(roles=_SIDES)

    def _as_relation(self, before: Line, line: Line, relation: ex.Relation) -> Verdict:
        """An inequality or a proportion, which leads to another quantity."""
        if before.node is None:
            return refused(before, None, self.symbols)
        head = before.node
        verdict = self._against(line, Quantity(head, head), relation).replace(roles=_SIDES)
        if verdict and verdict.answer:
            quantity = self._quantity_of(verdict.answer.expr)
            if quantity.display and quantity.display.steps[0].relation == relation:
                self._write_value(quantity, verdict)
            else:
                self._write(verdict.answer.expr, relation, None, head)
        return verdict

    # Equations

    def _at_solution(self, equation: ex.Node) -> tuple[Verdict, Display | None]:
        """Whether it holds where the unknowns have their solutions, and the display that it belongs to."""
        plan, position = self.plan, self.position
        unknowns = set(plan.unknowns) & equation.variables
        displays = [d for d in plan.displays if d.is_equation and not equation.variables.isdisjoint(d.variables)]

        def remoteness(display: Display) -> tuple[bool, ...]:
            is_for_another = is_solved(equation) and equation.args[0] not in display.variables
            has_others = not unknowns - set(position.facts) <= display.goal.variables
            return is_for_another, position.is_done(display), has_others, display is not position.current

        displays.sort(key=remoteness)
        tried: list[Values] = []
        failures = []
        for display in displays:
            solution = plan.solution(display)
            if display not in plan.solved:
                verdict = judge_step(display.goal, equation, self.symbols, ex.Relation.IMPLIES, display.variables)
            elif solution in tried:
                continue
            else:
                tried.append(solution)
                verdict = judge_step(*with_sized_zero(*(at(side, solution) for side in equation.args)), self.symbols)
            if verdict:
                is_aside = remoteness(display)[2] or (
                    position.is_done(display) and len(unknowns) > 1 and not is_solved(equation)
                )
                return verdict, None if is_aside and len(unknowns) > len(display.goal.variables & unknowns) else display
            failures.append((verdict, display))
        return failures[0] if failures else (judge_step(*with_sized_zero(*equation.args), self.symbols), None)

    def _as_equation(self, line: Line) -> Verdict:
        displays: list[Display | None] = []

        def judged(equation: ex.Node) -> Verdict:
            verdict, display = self._at_solution(equation)
            displays.append(display)
            answer = Formula(equation, self.symbols)
            if verdict:
                return verdict.replace(message="This equation holds at the solution.", answer=answer, reason="follows")
            if verdict.status != "different" or display is None:
                return verdict.replace(answer=answer, roles=_SIDES)
            # Held against an equation, a slip can be named.
            reach = self.position.reached.get(display)
            before = reach.line if reach and not ex.contains(reach.line, ex.Derivative) else display.lines[0]
            if len(equation.variables & set(self.plan.unknowns)) == 1:
                step = judge_step(before, equation, self.symbols, ex.Relation.IFF, display.variables)
                if step.status == "different":
                    return step.replace(
                        roles=LINE if reach else Roles("this equation", "the one sought", ("this", "sought"))
                    )
            message = say("At the solution, {answer} does not equal {reference}.")
            return verdict.replace(message=message, answer=answer, roles=_SIDES, mistake=None)

        current = self.position.current
        verdict = judge_line(
            line,
            judged,
            self.symbols,
            current.goal if current and current.is_equation else next((d.lines[0] for d in self.plan.solved), None),
        )
        if verdict and verdict.answer:
            self._write(verdict.answer.expr, ex.Relation.IFF, displays[-1], None)
        return verdict

    # Writing on the board

    def _write_value(self, quantity: Quantity, verdict: Verdict, relation: ex.Relation = _EQUALS) -> None:
        assert verdict.answer is not None
        node, display = verdict.answer.expr, quantity.display
        if quantity.is_unknown:
            self._write(ex.Equation(*with_sized_zero(quantity.head, node)), ex.Relation.IFF, display, None)
        elif display is None and type(quantity.head) is ex.Defined and quantity.key:
            self._define(quantity.head.name, node, quantity.key)
        else:
            node = ex.add(node, ex.AnyConstant()) if relation is ex.Relation.PLUS_CONSTANT else node
            self._write(node, _EQUALS, display, quantity.head)
            if display is None and not ex.contains(node, ex.AnyConstant) and self.outcomes[-1] is not Effect.RESTATES:
                keys = self.plan.results_equal_to(node, self.symbols)
                self.position = self.position.with_forms(
                    [key for key in keys if key == quantity.key or type(quantity.head) is ex.Derivative], node
                )

    def _define(self, name: str, body: ex.Node, key: str) -> None:
        """A result that has a name of its own, such as Σ."""
        earlier = [form for own, form in self.position.forms if own == key]
        if restates(body, earlier):
            self.outcomes.append(Effect.RESTATES)
            return
        self.position = self.position.with_forms([key], body)
        if name not in self.position.symbols.names:
            self.scope.symbols = self.symbols.define(name, body)
        self.outcomes.append(Effect.ARRIVES if key in self.position.found else Effect.ADVANCES)
        if name in self.position.symbols.names:
            self._write(body, _EQUALS, None, ex.Defined(body, name))

    def _new_names(self, *nodes: ex.Node) -> list[ex.Defined]:
        known = self.position.symbols.names
        return [
            name
            for name in names_in(*nodes)
            if known.get(name.name) != name and self.symbols.names.get(name.name) == name
        ]

    def _table(self, names: Sequence[ex.Defined]) -> Symbols:
        """A declared variable keeps its meaning on the board, whatever a "where" makes of it for one line."""
        known = self.position.symbols.names
        own = [name for name in names if type(known.get(name.name)) not in (ex.Variable, ex.Size)]
        return replace(self.position.knowing(own, self.symbols), families=self.symbols.families)

    def _write(self, node: ex.Node, relation: ex.Relation, display: Display | None, head: ex.Node | None) -> None:
        position, line = self.position, _without_constant(node)
        effect = position.effect(line, display, head)
        self.outcomes.append(effect)
        if effect is Effect.RESTATES:
            return
        names = self._new_names(*filter(None, [head]), line)
        self._count_as_results(names)
        opens = head is None and not (display and [entry.display for entry in position.entries[-1:]] == [display])
        step = Step(
            ex.Relation.DEMANDS if opens else relation,
            Formula(line, self._table(names)),
            NO_REASON,
            up_to_constant=line != node,
            definitions=tuple(names),
        )
        self.position = self.position.with_line(step, "student", display, head)

    def _count_as_results(self, names: Sequence[ex.Defined]) -> None:
        """To complete the square with a Σ of one's own is to find the derivation's."""
        named = set(self.plan.result_names.values()) - {key for keys in self.plan.keys.values() for key in keys}
        for name in names if named else ():
            keys = self.plan.results_equal_to(name, self.symbols)
            self.position = self.position.with_forms([key for key in keys if key in named], name.body)

    def keep_names(self) -> None:
        """Put on the board the definitions that no line has used."""
        own = [node for node in self.symbols.names.values() if type(node) is ex.Defined and node not in self._lent]
        latest = self.position.latest
        for name in self._new_names(*own):
            declared = self.position.symbols.names.get(name.name)
            if declared in self.plan.unknowns and declared.shape == name.shape:
                verdict, display = self._at_solution(solved := ex.Equation(declared, name.body))
                if verdict:
                    self._write(solved, ex.Relation.IFF, display, None)
            elif type(declared) is not ex.Variable:
                self._count_as_results([name])
                step = Step(ex.Relation.DEFINES, Formula(name.body, self._table([name])), NO_REASON, name=name)
                self.position = self.position.with_entry(step, "student", None, name)
                self.outcomes.append("names")
        self.position = replace(self.position, symbols=self._table([]), latest=latest)


def _with_fewest_symbols(verdict: Verdict, line: ex.Node, before: ex.Node, symbols: Symbols) -> Verdict:
    """With a counterexample that leaves out the terms which the two lines share, if that spares a symbol."""

    def counterexample() -> Counterexample | None:
        ours, theirs = unshared_terms(line, before)
        is_fewer = ours.variables | theirs.variables < line.variables | before.variables
        found = judge(ours, theirs, symbols).counterexample if is_fewer and not ex.contains(line, *REASONED) else None
        if found is None:
            return verdict.counterexample
        shown = (quoted(part, symbols) for part in (ours, theirs))
        heading = "Without the terms that agree, {} stands against {}.".format(*shown)
        return replace(found, comments=joined(heading, found.comments, between="\n"))

    return verdict.replace(counterexample=counterexample) if verdict.status == "different" else verdict


def _without_constant(node: ex.Node) -> ex.Node:
    terms = [term for term in ex.terms_of(node) if not ex.contains(term, ex.AnyConstant) or term.variables]
    return node if not terms or len(terms) == len(ex.terms_of(node)) else ex.add(*terms)


def _is_like_derivative(one: ex.Node, other: ex.Node) -> bool:
    if type(one) is not ex.Derivative or type(other) is not ex.Derivative:
        return False
    return one.variable == other.variable and _order(one) == _order(other)


def _order(node: ex.Node) -> int:
    return 1 + _order(node.body) if type(node) is ex.Derivative else 0


def _varied(head: ex.Node, symbols: Symbols) -> tuple[ex.Node, ...]:
    """The variables that a quantity is a function of, so that no solution may be put in for them."""
    if isinstance(head, ex.ByVariable):
        return (head.variable,)
    return symbols.parameters.get(head.name, ()) if type(head) is ex.Defined else ()
