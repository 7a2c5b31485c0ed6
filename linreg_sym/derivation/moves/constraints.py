"""`minimize` as a move, and linear equality constraints by Lagrange multipliers.

If ŵ minimises the Lagrangian L for some multiplier and is feasible, then f(w) = L(w) ≥ L(ŵ) = f(ŵ) for each feasible w.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, Self

from linreg_sym import algebra
from linreg_sym import expr as ex
from linreg_sym.algebra.calculus.derivatives import underlying_variable
from linreg_sym.algebra.scope import everywhere, holds
from linreg_sym.algebra.simplify.entries import unit
from linreg_sym.algebra.simplify.multiplying_out import inner_product, multiplied_out
from linreg_sym.algebra.simplify.substitution import any_of
from linreg_sym.algebra.solving.domains import is_refuted
from linreg_sym.algebra.terms import sum_of, term_of, terms_in
from linreg_sym.derivation.board import Problem, head_of
from linreg_sym.derivation.moves.elimination import Elimination, Points, put
from linreg_sym.derivation.moves.naming import free_name
from linreg_sym.derivation.render.prose import listed, listing, sentence
from linreg_sym.evaluation import degree

_STAGES = (
    "Each stage found the least value over its unknown for all values of those that were left, so no other "
    "admissible point makes {0} smaller."
)
_AUGMENTED = (
    " The loss alone may be flat in some directions, so add the square of each constraint too, which is zero at every "
    "allowed point."
)
_FEASIBLE = (
    "This point is allowed, and with these multipliers it makes {1} least. At every allowed point {1} equals {0}, "
    "so none of them makes {0} smaller."
)


class Constraints(Elimination):
    def minimize(self, wrt: Any, *, subject_to: str = "") -> Self:
        """Minimise the last line over one unknown or several, with the moves picked as `ls.minimize` picks them."""
        constraints = self._read(f"{self._text(self._line)} s.t. {subject_to}").args[1:] if subject_to else ()
        return self._minimized(self._unknowns(wrt), constraints)

    def _minimized(self, unknowns: Sequence[ex.Node], constraints: Sequence[ex.Constraint]) -> Self:
        label, board = head_of(self.chains[-1]), self._as_loss()
        if len(unknowns) == 1 and not constraints:
            board = board._least(unknowns[0])
            return board.record(self._text(unknowns[0]), of=board._explicit(board.minima[-1][1]))
        if entry := next((unknown for unknown in unknowns if type(unknown) is ex.Entry), None):
            raise ex.DerivationError(
                f"Declare {self._text(entry)} as a scalar of its own, or minimise over all entries."
            )
        for constraint in constraints:
            self._require_linear(constraint, [underlying_variable(unknown) for unknown in unknowns])
        board, given, left = board._substituted(unknowns, constraints)
        free = [unknown for unknown in unknowns if unknown not in given]
        if left:
            board, points = board._by_multipliers(free, left, given)
        else:
            board, points = board._eliminated(free)
            board, points = board._put_back(given | points)
            board = board._remark(sentence(_STAGES, label))
        for unknown in unknowns:
            board = board.record(self._text(unknown), of=board._explicit(points[unknown]))
        return replace(board, problem=Problem(label, tuple(constraints), tuple((u, points[u]) for u in unknowns)))

    def _by_multipliers(
        self, unknowns: Sequence[ex.Node], constraints: Sequence[ex.Constraint], given: Points
    ) -> tuple[Self, Points]:
        label, variables = head_of(self.chains[-1]), [underlying_variable(unknown) for unknown in unknowns]
        board = self._if_possible(type(self).to_matrix_form)
        is_flat = degree(board._line, variables) == 2 and any(map(board._may_be_flat, variables))
        board, multipliers = board._lagrangian(variables, constraints, is_augmented=is_flat)
        lagrangian = head_of(board.chains[-1])
        board, points = board._eliminated(unknowns, multipliers)
        for multiplier, constraint in zip(multipliers, constraints, strict=True):
            board = board._imposed(constraint, multiplier, points)
            points[multiplier] = board._line.args[1]
        board, points = board._put_back(given | points)
        if len(points) == 2:
            estimate = points[multipliers[0]]
            line = algebra.arrange(ex.substitute(board._line, {estimate: estimate.args[0]}))
            board = board._then(algebra.Rewrite(line, ""), why=sentence("Write out {0}.", estimate))
            if algebra.length(algebra.tidy(line)) < 0.8 * algebra.length(line):
                board = board.simplify()
        board = board._with_needs_at({multiplier: points[multiplier] for multiplier in multipliers})
        closing = _FEASIBLE if len(multipliers) > 1 else _FEASIBLE.replace("these multipliers", "this multiplier")
        return board._remark(sentence(closing, label, lagrangian)), points

    def _may_be_flat(self, variable: ex.Variable) -> bool:
        """Whether the declarations give reason to expect a singular Hessian, as that of ‖Xw - y‖² for a wide X."""
        if variable.shape.is_matrix:
            return False
        hessian = algebra.gradient(algebra.gradient(self._line, variable), variable)
        if hessian.is_scalar:
            return ex.is_zero(hessian)
        size, bounds = variable.shape.rows, self.symbols.constraints.at_least
        lower = [size, *(smaller for larger, smaller in bounds if larger == size)]

        def is_singular(factor: ex.Node) -> bool:
            is_narrow = any((bound - factor.shape.cols).is_positive for bound in lower)
            return is_narrow or (
                type(factor) is ex.Variable
                and algebra.sign_of(factor) is algebra.Sign.NONNEGATIVE
                and factor.shape.is_square
            )

        terms = multiplied_out(hessian)
        return (
            len(terms) < 2 and all(any(map(is_singular, term.chain)) for term in terms)
        ) or algebra.never_invertible(hessian)

    def _with_needs_at(self, multipliers: Points) -> Self:
        """What the lines assumed of a multiplier has to hold for the one that was found."""
        assumed = [need.assumption for step in self.steps for need in step.needs if not need.proof]
        there = [
            algebra.Assumption(kind, algebra.tidy(ex.unfold(put(subject, multipliers))))
            for kind, subject in assumed
            if holds(any_of(list(multipliers)))(subject)
        ]
        if unmet := next(filter(is_refuted, there), None):
            raise ex.DerivationError(f"The only multiplier would need that {unmet.render(self._text)}.")
        board = self._amended(needs=(*self.steps[-1].needs, *self._needs(algebra.unproved(*there))))
        return board._remark(sentence("So what was assumed of the multiplier holds for this one.")) if there else board

    def _substituted(
        self, unknowns: Sequence[ex.Node], constraints: Sequence[ex.Constraint]
    ) -> tuple[Self, Points, list[ex.Constraint]]:
        """A constraint such as r = y - Xw gives one unknown through the others, and needs no multiplier."""
        for constraint in constraints:
            for unknown, value in _isolated(constraint):
                rest = [other for other in unknowns if other != unknown]
                is_free = type(unknown) is ex.Variable and not unknown.properties and not self._facts_about(unknown)
                if rest and unknown in unknowns and is_free and not holds(unknown)(value):
                    name = self._function_name(rest, "g", "h", "F")
                    board, profile = self._defining(name, put(self._line, {unknown: value}))
                    opening = sentence(
                        "The constraint gives {0}, so put that in for {1}.", ex.Equation(unknown, value), unknown
                    )
                    board = board._open(ex.Relation.DEFINES, profile.body, "", opening, name=profile)
                    left = [
                        ex.Constraint(
                            put(other.left, {unknown: value}), put(other.right, {unknown: value}), other.relation
                        )
                        for other in constraints
                        if other != constraint
                    ]
                    board = board._regrouped([underlying_variable(other) for other in rest])
                    board, points, left = board._substituted(rest, left)
                    return board, {unknown: value, **points}, left
        return self, {}, list(constraints)

    def _require_linear(self, constraint: ex.Constraint, variables: Sequence[ex.Variable]) -> None:
        text, names = self._text(constraint), listed([variable.name for variable in variables])
        if constraint.relation != ex.Relation.EQUALS:
            raise ex.DerivationError(
                f"{text} is no equation. A minimum under an inequality depends on where it is tight, which is not "
                "derived. If you know that it is tight, write it as an equation."
            )
        if ex.free_indices(constraint):
            raise ex.DerivationError(f"{text} has a free index. Write it as one equation between vectors.")
        if not holds(any_of(variables))(constraint):
            raise ex.DerivationError(f"{text} does not hold {names}. Put a fact about the data among the symbols.")
        if degree(gap_of(constraint), variables) != 1:
            raise ex.DerivationError(f"{text} is not linear in {names}. Only linear constraints are derived.")

    def _lagrangian(
        self, variables: Sequence[ex.Variable], constraints: Sequence[ex.Constraint], is_augmented: bool
    ) -> tuple[Self, list[ex.Node]]:
        symbols, multipliers, terms = self.symbols, list[ex.Node](), []
        slopes = [
            term for variable in variables for term in terms_in(algebra.differentiate(self._line, variable).termwise)
        ]
        factor = 2 if all(term.coefficient % 2 == 0 for term in slopes) else 1
        for constraint in constraints:
            gap = _with_matrices(gap_of(constraint))
            wishes = ("Lambda", "Gamma") if gap.shape.is_matrix else ("mu", "nu", "gamma", "kappa")
            multipliers.append(ex.Variable(free_name(symbols, *wishes), gap.shape))
            symbols = symbols.with_names(multipliers[-1])
            terms.append(term_of(inner_product(multipliers[-1], gap)).times(factor).node)
            if is_augmented:
                terms.append(ex.multiply(Fraction(factor, 2), (gap if gap.is_scalar else ex.Norm(gap)) ** 2))
        board = replace(self, symbols=symbols)
        name = board._function_name([*variables, *multipliers], "L", "J", "F")
        board, lagrangian = board._defining(name, ex.add(self._line, *terms))
        allowed = listing("A point is allowed if {}.", [ex.Equation(*_sides(one)) for one in constraints])
        count = len(constraints)
        added = listed([f"{{{place}}}" for place in range(count, 2 * count)])
        template = f"{allowed.template} Form the Lagrangian, with the multiplier{'s' if count > 1 else ''} {added}."
        template += " The factor 2 will cancel against that of the gradient." if factor == 2 else ""
        template += _AUGMENTED if is_augmented else ""
        opening = algebra.Remark(template, (*allowed.subjects, *multipliers))
        return board._open(ex.Relation.DEFINES, lagrangian.body, "", opening, name=lagrangian), multipliers

    def _imposed(self, constraint: ex.Constraint, multiplier: ex.Node, points: Points) -> Self:
        sides = [_with_matrices(side) for side in _sides(constraint)]
        opening = sentence("Choose {0} so that this point meets {1}.", multiplier, ex.Equation(*sides))
        equation = ex.Equation(*(algebra.arrange(put(side, points)) for side in sides))
        try:
            return self._open(ex.Relation.DEMANDS, equation, "", opening, variables=(multiplier,)).solve(multiplier)
        except ex.DerivationError as error:
            raise ex.DerivationError(
                f"No single multiplier is found for {self._text(constraint)}. "
                f"It was sought where {self._text(equation)}. {error}"
            ) from error


def _sides(constraint: ex.Constraint) -> list[ex.Node]:
    """A scalar that is set equal to an array stands for each of its entries."""
    shape = next((side.shape for side in constraint.args if not side.is_scalar), ex.SCALAR)
    return [side if side.shape == shape else side * ex.ones(shape) for side in constraint.args]


def _isolated(constraint: ex.Constraint) -> Iterator[tuple[ex.Node, ex.Node]]:
    """Each term that is just a symbol, with what the constraint makes it equal to."""
    left, right = _sides(constraint)
    terms = [*terms_in(left), *(term.times(-1) for term in terms_in(right))]
    for term in terms:
        if term.coefficient in (1, -1) and type(bare := term.times(term.coefficient).node) is ex.Variable:
            others = [other.times(-term.coefficient) for other in terms if other is not term and other.coefficient]
            yield bare, sum_of(others, bare.shape)


def _with_matrices(node: ex.Node) -> ex.Node:
    """Σ wⱼ as 𝟏ᵀw, and w₁ as e₁ᵀw."""

    def rule(part: ex.Node) -> ex.Node:
        if type(part) is ex.Entry and part.operand.shape.is_column and not ex.free_indices(part):
            return unit(part.operand.shape.rows, part.row).T * part.operand
        return part

    return everywhere(algebra.in_matrix_form(node), rule)


def gap_of(constraint: ex.Constraint) -> ex.Node:
    left, right = _sides(constraint)
    return left - right
