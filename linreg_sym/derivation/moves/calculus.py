"""Moves that differentiate, and that reason about where a formula is least."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

from linreg_sym import algebra
from linreg_sym import expr as ex
from linreg_sym.algebra.calculus.derivatives import (
    GRADIENT,
    JACOBIAN,
    MATRIX_GRADIENT,
    require_hessian,
    underlying_variable,
)
from linreg_sym.algebra.differentials import Differentiator
from linreg_sym.algebra.laws import Kind
from linreg_sym.algebra.scope import holds
from linreg_sym.algebra.simplify.expansion import SCALAR_TRANSPOSE, TRACE_TRANSPOSE
from linreg_sym.algebra.simplify.layout import shortest
from linreg_sym.algebra.simplify.multiplying_out import TooManyTerms, multiplied_out
from linreg_sym.algebra.simplify.substitution import any_of
from linreg_sym.algebra.solving.constants import INCREASING, OPPOSITE, POSITIVE_FACTOR
from linreg_sym.algebra.solving.minima import Minimum
from linreg_sym.algebra.terms import sum_of, term_of, terms_in
from linreg_sym.derivation.board import Board, NothingToDo, Objective, head_of
from linreg_sym.derivation.render.prose import listing, sentence
from linreg_sym.derivation.standard_forms import standard_laws

_WORTH_A_LINE = 0.7
_READING_OFF = (GRADIENT, MATRIX_GRADIENT, JACOBIAN)


class Calculus(Board):
    def _subject(self, variable: ex.Node) -> Objective:
        """The last line or, after an equation or a differential, what that came from."""
        is_solving = False
        for chain in reversed(self.chains):
            label, form = head_of(chain), chain[-1].formula.expr
            is_solving |= type(form) is ex.Equation
            if (
                type(form) is ex.Equation
                or type(label) is ex.Differential
                or (is_solving and type(label) is ex.Derivative)
            ):
                continue
            if isinstance(form, ex.ArgMin | ex.ArgMax):
                first = chain[0].formula.expr
                first = first if isinstance(first, ex.ArgMin | ex.ArgMax) else form
                stated = first.body if type(first) is type(form) else -first.body
                return Objective(form.body, form.body, variable, stated, any(INCREASING in step.laws for step in chain))
            if chain[-1].up_to_constant and underlying_variable(variable) not in chain[-1].variables:
                raise ex.DerivationError(f"The constant of the last line may depend on {self._text(variable)}.")
            form = self._latest(form) if type(form) is ex.Defined else form
            is_named = type(label) in (ex.Defined, ex.Derivative) or algebra.length(label) < algebra.length(form) / 4
            is_equal = all(step.relation != "propto" for step in chain)
            return Objective(label if is_named and is_equal else form, form, variable, label)
        raise ex.DerivationError("An equation cannot be differentiated or minimised. Start from one of its sides.")

    def differential(self, wrt: Any, *, note: str = "") -> Self:
        """Open a display with the differential, and bring it to the form from which `gradient` is read off."""
        label, form, variable, *_ = self._subject(self._variable(wrt))
        found, varied = algebra.differentiate(form, variable), underlying_variable(variable)
        change = ex.Differential(varied, varied)
        board = self._open(
            "start", ex.Differential(label, varied), note, sentence("Let {0} change by {1}.", varied, change)
        )
        rules = tuple(law for law in found.laws if law not in _READING_OFF)
        unmerged = _unmerged(form, varied, found.differential)
        if found.differential != board._line:
            board = board._then(
                algebra.Rewrite(
                    unmerged or found.differential, "Apply the rules for differentials.", rules, found.assumptions
                )
            )
        law = TRACE_TRANSPOSE if varied.shape.is_matrix else SCALAR_TRANSPOSE
        turning = (law,) if form.is_scalar and not varied.is_scalar else ()
        if unmerged:
            board = board._then(algebra.Rewrite(found.differential, "Merge like terms.", turning))
        is_isolated = found.differential in (found.isolated, varied.is_scalar and algebra.arrange(found.isolated))
        if not is_isolated and not ex.is_zero(found.differential):
            board = board._then(
                algebra.Rewrite(found.isolated, "", turning if varied.shape.is_matrix else ()),
                why=sentence("Take {0} out as a factor.", change),
            )
        return board

    def gradient(self, wrt: Any, *, note: str = "") -> Self:
        """Open a display with the derivative by a vector, a matrix or a scalar. It has the shape of the variable."""
        subject = self._subject(self._variable(wrt))
        board = self._differentiated(subject, note)
        return board if type(subject.label) is ex.Derivative else replace(board, objective=subject)

    def _differentiated(self, subject: Objective, note: str, opening: algebra.Remark | None = None) -> Self:
        label, form, variable, *_ = subject
        found, varied = algebra.differentiate(form, variable), underlying_variable(variable)
        is_read_off = head_of(self.chains[-1]) == ex.Differential(label, varied)
        again = " once more" * (type(label) is ex.Derivative)
        opening = opening or sentence("" if is_read_off else f"Differentiate{again} with respect to {{0}}.", variable)
        board = self._open("start", ex.Derivative(label, variable), note, opening)
        if is_read_off:
            laws = tuple(law for law in found.laws if law in _READING_OFF)
            template = "Read off the factor of {0}." if variable == varied else "Read it off the factor of {0}."
            why = sentence(template, ex.Differential(varied, varied))
            board = board._then(algebra.Rewrite(found.termwise, "", laws), why=why)
        else:
            reason = "Differentiate term by term." if _is_sum(form) else "Differentiate."
            laws = standard_laws(form, variable) or found.laws
            board = board._then(algebra.Rewrite(_plainest(found.termwise), reason, laws, found.assumptions))
        # The next move is usually to solve, which would undo a factoring that saves little.
        is_worth_it = algebra.length(found.result) < _WORTH_A_LINE * algebra.length(board._line)
        return board._ending_with(found.result) if is_worth_it else board

    def _ending_with(self, tidied: ex.Node) -> Self:
        """With the tidy form as the last line. Turning sums into matrices on the way gets a line of its own."""
        board = self
        if ex.contains(self._line, ex.SumOver) and not ex.contains(tidied, ex.SumOver):
            with_sums = algebra.tidy(self._line)
            if algebra.length(with_sums) < algebra.length(self._line) and ex.contains(with_sums, ex.SumOver):
                board = board._then(algebra.Rewrite(with_sums, "Simplify."))
            for line in algebra.to_matrix_form(board._line):
                board = board._then(line)
        return board if tidied == board._line else board._then(algebra.Rewrite(tidied, "Simplify."))

    def hessian(self, wrt: Any, *, note: str = "") -> Self:
        """Open a display with the second derivative by a vector or a scalar, after the gradient if that is missing."""
        variable = self._variable(wrt)
        is_known = self.objective is not None and self.objective.variable == variable
        board = self if is_known else self.gradient(variable)
        if board.objective is None:
            raise ex.DerivationError("The last line is a derivative already. Take its gradient instead.")
        require_hessian(board.objective.form, variable)
        first = ex.Derivative(board.objective.label, variable)
        return board._differentiated(Objective(first, board._latest(first), variable), note)

    def set_to_zero(self, *, note: str = "") -> Self:
        """Open a display with the condition that the last line is zero."""
        line, head = self._line, head_of(self.chains[-1])
        if type(line) is ex.Equation or self.steps[-1].up_to_constant or ex.contains(line, ex.ArgMin, ex.ArgMax):
            raise ex.DerivationError("Only a formula with a definite value can be set to zero.")
        variables = (head.variable,) if type(head) is ex.Derivative else ()
        what = "this" if not variables else "the derivative" if line.is_scalar else "the gradient"
        condition = ex.Equation(line, ex.zero(line.shape))
        return self._open("given", condition, note, sentence(f"Set {what} to zero."), variables=variables)

    def confirm_minimum(self, *, note: str = "") -> Self:
        """Show that the stationary point just solved for is a minimum, or list what that needs."""
        if self.objective is None:
            raise ex.DerivationError("Take a gradient, set it to zero and solve, before testing for a minimum.")
        variable = self.objective.variable
        point = self._solution(variable)
        found = self._tested(self.objective, point, (*self._assumed_of_data(variable), *_admissible(variable, point)))
        board = self
        if found.hessian is not None:
            board = self.hessian(variable, note=note or "The second derivative tells what kind of point this is.")
            if algebra.length(found.hessian) < algebra.length(board._line):
                board = board._ending_with(found.hessian)
            board = board._amended(facts=found.facts)
        for remark in filter(None, (found.reason, found.doubt)):
            board = board._remark(remark)
        return board._with_minimum(self.objective._replace(is_local=bool(found.doubt)), point, found.assumptions)

    def _tested(
        self, objective: Objective, point: ex.Node | None = None, given: tuple[algebra.Assumption, ...] = ()
    ) -> Minimum:
        _, form, variable, stated, is_wrapped, _ = objective
        return algebra.second_order_test(
            form, variable, point, stated=stated, is_wrapped=is_wrapped, given=given, show=self._text
        )

    def _assumed_of_data(self, variable: ex.Node) -> tuple[algebra.Assumption, ...]:
        assumed = (need.assumption for step in self.steps for need in step.needs if not need.proof)
        return tuple(assumption for assumption in assumed if not holds(variable)(assumption.subject))

    def _with_minimum(self, objective: Objective, point: ex.Node, needed: tuple[algebra.Assumption, ...]) -> Self:
        """A dropped function needs a value only at the minimum, so this replaces what its line assumed."""
        steps = tuple(step.replace(needs=()) if INCREASING in step.laws else step for step in self.steps)
        board = replace(self, steps=steps, minima=(*self.minima, (objective, point)))
        return board._amended(needs=(*steps[-1].needs, *board._needs(needed)))

    def argmin(self, wrt: Any, *, note: str = "") -> Self:
        """Open a display with the point at which the last line is least."""
        return self._optimum(ex.ArgMin, wrt, note)

    def argmax(self, wrt: Any, *, note: str = "") -> Self:
        """Open a display with the point at which the last line is greatest."""
        return self._optimum(ex.ArgMax, wrt, note)

    def _optimum(self, kind: type[ex.ArgMin | ex.ArgMax], wrt: Any, note: str) -> Self:
        label, form, variable, *_ = self._subject(self._variable(wrt))
        board = self._open("start", kind(label, variable), note)
        return (
            board if label == form else board._then(algebra.Rewrite(kind(form, variable), "Use the form found above."))
        )

    def as_minimum(self) -> Self:
        """Turn an arg max into the arg min of the opposite."""
        line = self._line
        if type(line) is not ex.ArgMax:
            raise NothingToDo(f"{self._text(line)} is not an arg max.")
        opposite = sum_of([term.times(-1) for term in terms_in(line.body)], ex.SCALAR)
        reason = "Change the sign, which swaps maximum and minimum."
        return self._then(algebra.Rewrite(ex.ArgMin(opposite, line.variable), reason, (OPPOSITE,)))

    def drop_constants(self, *wrt: Any) -> Self:
        """Drop the terms that hold none of the variables. Outside an arg min, they become "+ const"."""
        variables = [self._variable(variable) for variable in wrt]
        if not variables:
            raise ex.DerivationError("Say which variable the constants are free of.")
        if not self._line.is_scalar and not self._is_optimum:
            raise ex.DerivationError("Constants are dropped from a scalar, or inside an arg min or an arg max.")
        lines = algebra.drop_constants(self._line, any_of(variables))
        if not lines:
            raise NothingToDo(f"There is no constant to drop in {self._text(self._line)}.")
        why = listing("Drop what does not depend on {}.", variables)
        why = why._replace(template=why.template.replace(" and ", " or "))
        if self._is_optimum:
            return self._then(lines[0], "=", variables, why)
        return self._then(lines[0]._replace(laws=()), "+ const", variables, why)

    def drop_factors(self, wrt: Any) -> Self:
        """Drop a positive factor that does not hold the variable. Outside an arg min, the relation is ∝."""
        if self.steps[-1].up_to_constant:
            raise ex.DerivationError(
                "A formula with an open constant is proportional to nothing. Take its arg min first."
            )
        variable = self._variable(wrt)
        lines = algebra.drop_factors(self._line, variable)
        return self._follow(lines, "drop", "=" if self._is_optimum else "propto", [variable])

    def drop_monotone(self, wrt: Any) -> Self:
        """Inside an arg min, drop an increasing function around the objective."""
        if not self._is_optimum:
            raise ex.DerivationError("An increasing function can be dropped only inside an arg min or an arg max.")
        variable = self._variable(wrt)
        return self._follow(algebra.drop_monotone(self._line, variable), "drop", variables=[variable])

    @property
    def _is_optimum(self) -> bool:
        return ex.contains(self._line, ex.ArgMin, ex.ArgMax)

    def match(self, target: Any, parameter: Any, *, note: str = "") -> Self:
        """Find the value of the target's parameter at which it has the same minimum as the arg min just written."""
        line, wanted, unknown = self._line, self._read(target), self._variable(parameter)
        if type(line) is not ex.ArgMin:
            raise ex.DerivationError("Matching starts from an arg min. Use argmin() first.")
        value, factor = algebra.match(line.body, wanted, line.variable, unknown)
        board = self
        scaled = sum_of([term * term_of(factor) ** -1 for term in terms_in(line.body)], ex.SCALAR)
        if factor != ex.Number(1):
            why = sentence("Divide by {0}, which is positive.", factor)
            board = self._then(algebra.Rewrite(ex.ArgMin(scaled, line.variable), "", (POSITIVE_FACTOR,)), why=why)
        matched = algebra.arrange(ex.substitute(wanted, {unknown: value}))
        if not algebra.prove_equal(scaled, matched):
            reason = "Add a constant, and rearrange."
            board, scaled = board._then(algebra.Rewrite(ex.ArgMin(matched, line.variable), reason)), matched
        opening = sentence("Ask for the {0} at which the two objectives agree for every {1}.", unknown, line.variable)
        board = board._open("given", ex.Equation(wanted, scaled), note, opening, variables=(unknown,))
        return board._then(
            algebra.Rewrite(ex.Equation(unknown, value), "Compare the coefficients."), variables=[unknown]
        )


def _admissible(variable: ex.Node, point: ex.Node) -> tuple[algebra.Assumption, ...]:
    """The entries were varied freely, so the point must still have what was declared of the variable."""
    varied = underlying_variable(variable)
    is_symmetric = (
        ex.Property.SYMMETRIC in varied.properties
        and algebra.justify(algebra.Assumption("symmetric", point)) is not None
    )
    if varied.properties - {ex.Property.POSITIVE} and (
        varied.properties & {ex.Property.DIAGONAL, ex.Property.ORTHOGONAL} or not is_symmetric
    ):
        raise ex.DerivationError(
            f"The stationary point need not be the kind of matrix that {varied.name} is declared to be, "
            "and a minimum under that constraint is not derived."
        )
    kinds: dict[ex.Property, Kind] = {ex.Property.POSITIVE: "positive", ex.Property.SPD: "positive definite"}
    return algebra.unproved(
        *(algebra.Assumption(kind, point) for key, kind in kinds.items() if key in varied.properties)
    )


def _is_sum(node: ex.Node) -> bool:
    """Whether the formula is a sum, or a multiple of one."""
    term = term_of(node)
    factors = [*(base for base, exponent in term.scalars if exponent == 1), *term.chain[: len(term.chain) == 1]]
    return any(type(factor) in (ex.Sum, ex.SumOver) for factor in factors)


def _plainest(node: ex.Node) -> ex.Node:
    """Without its brackets, if that is no longer: a - b for ½(2a - 2b)."""
    with suppress(TooManyTerms):
        return shortest(sum_of(multiplied_out(node), node.shape), node)
    return node


def _unmerged(form: ex.Node, variable: ex.Variable, merged: ex.Node) -> ex.Node | None:
    """The differential with both halves of each product rule, if arranging it merges some of them."""

    def arranged(node: ex.Node) -> ex.Node:
        if type(node) is ex.Sum:
            return ex.add(*map(arranged, node.args))
        *factors, last = ex.factors_of(node)
        if type(last) is ex.Sum and all(factor.is_scalar for factor in factors):
            inner = arranged(last)
            return (
                inner
                if not factors
                else ex.Product(*factors, inner)
                if type(inner) is ex.Sum
                else algebra.arrange(node)
            )
        return algebra.arrange(node)

    def count(node: ex.Node) -> int:
        return (type(node) is ex.Differential) + sum(map(count, node.args))

    raw = arranged(Differentiator(variable)(algebra.carry_out_derivatives(form).result))
    return raw if count(raw) > count(merged) else None
