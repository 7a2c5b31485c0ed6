"""Steps with ≤, <, ⪯ or ≺, either way round. One holds only with a proof, and fails only at a counterexample."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from linreg_sym import expr as ex
from linreg_sym.arguments import with_sized_zero
from linreg_sym.checking.counterexample import Counterexample
from linreg_sym.checking.judging import shapes_of
from linreg_sym.checking.reasoning.findings import value_at
from linreg_sym.checking.reasoning.step import BOTH_SIDES, Step
from linreg_sym.checking.reasoning.unknowns import Unknown
from linreg_sym.checking.reasoning.violations import Search, least_of, with_zeros
from linreg_sym.checking.verdict import Verdict
from linreg_sym.evaluation import Budget, NoValue, Point, variables_of
from linreg_sym.notation import Symbols

if TYPE_CHECKING:
    from linreg_sym.checking.reasoning.proofs import Proof

_PROOF_WORK = 2
"""Times that of one step."""
_GUIDING_POINTS = 12
_WORDS = {
    (1, False): "at least",
    (1, True): "greater than",
    (-1, False): "at most",
    (-1, True): "less than",
}
_TWO_ORDERS = (
    "Between symmetric matrices, {sign} may compare the entries or mean {definite}. As {definite} it is {first}, "
    "and for the entries it is {second}."
)
_AS_A_WORD = {"equal": "true", "different": "false", "undecided": "open"}


def prove_inequality(left: ex.Node, relation: ex.Relation, right: ex.Node, symbols: Symbols) -> Proof | None:
    """A proof that `left relation right` wherever both exist and the facts hold, or None. A 0 fits any shape."""
    step = Step(*with_sized_zero(left, right), symbols, relation, Unknown(()), Budget())
    try:
        return judge_inequality(step, only_to_prove=True).proof
    except (ex.LimitExceeded, NoValue):
        return None


def judge_inequality(step: Step, *, only_to_prove: bool = False) -> Verdict:
    """With `only_to_prove`, the long search for a counterexample is left out."""
    order = ex.Relation(step.relation).order
    if order is None:
        return step.undecided("That two things differ is not judged.", "not judged")
    if any(ex.contains(side, ex.Equation, ex.AnyConstant, ex.Distribution) for side in (step.before, step.after)):
        return step.undecided("An inequality is judged only between values.", "not judged")
    shape = (step.after if step.before.is_scalar else step.before).shape
    is_square = shape.is_matrix and shape.is_square
    if step.before.shape != step.after.shape:
        if not (step.before.is_scalar or step.after.is_scalar) or (order.is_semidefinite and shape.is_matrix):
            return step.different(shapes_of(step.after, step.before), reason="shape")
        before, after = (side * ex.ones(shape) if side.is_scalar else side for side in (step.before, step.after))
        return _Claim(step, (before, after), order._replace(is_semidefinite=False)).verdict(only_to_prove)
    if order.is_semidefinite and shape.is_matrix and not is_square:
        return Verdict("invalid", "The semidefinite order is between square matrices.", reason="shape")
    sides = step.before, step.after
    by_entries, by_form = (_Claim(step, sides, order._replace(is_semidefinite=way)) for way in (False, True))
    if not is_square:
        return by_entries.verdict(only_to_prove)
    symmetry = step.compare(by_form.gap, ex.Transpose(by_form.gap))
    if order.is_semidefinite and symmetry.status == "undecided":
        return step.undecided(f"It is open whether the sides are symmetric. {symmetry.reason}")
    if symmetry.status != "equal":
        return by_form.asymmetric(symmetry.point) if order.is_semidefinite else by_entries.verdict(only_to_prove)
    if order.is_semidefinite:
        return by_form.verdict(only_to_prove)
    first, second = by_form.verdict(only_to_prove), by_entries.verdict(only_to_prove)
    if first.status == second.status:
        return first
    signs = {"sign": order.relation.sign, "definite": by_form.order.relation.sign}
    outcomes = {"first": _AS_A_WORD[first.status], "second": _AS_A_WORD[second.status]}
    return step.undecided(_TWO_ORDERS.format(**signs, **outcomes), "ambiguous")


def _has_value(node: ex.Node, point: Point) -> bool:
    with suppress(NoValue):
        value_at(node, point)
        return True
    return False


class _Claim:
    """That `gap`, the larger side less the smaller, is nonnegative or semidefinite."""

    def __init__(self, step: Step, sides: tuple[ex.Node, ex.Node], order: ex.Order) -> None:
        larger, smaller = sides[:: order.direction]
        self.step, self.order = step, order
        self.gap = ex.add(larger, *map(ex.negate, ex.terms_of(smaller)))

    def verdict(self, only_to_prove: bool) -> Verdict:
        step = self.step
        step.renew()
        search = Search(self.gap, self.order, step.symbols.constraints, step.budget)
        if found := search.at_random():
            return self._refuted(found)
        if search.points and (proof := self._proof(search.points)):
            return self._proved(proof)
        is_late = not search.points
        if (is_late or not only_to_prove) and (found := search.thoroughly()):
            return self._refuted(found)
        if not search.points:
            why = f", because {search.failure}" if search.failure else ""
            return step.undecided(f"No values were found at which both sides can be evaluated{why}.", "no value")
        if is_late and (proof := self._proof(search.points)):
            return self._proved(proof)
        return step.undecided(
            "No proof of this inequality was found. A search found no counterexample either, which is no evidence."
        )

    def _proof(self, points: list[Point]) -> Proof | None:
        from linreg_sym.algebra.inequalities import Goal
        from linreg_sym.algebra.simplify.entries import entry_of
        from linreg_sym.checking.reasoning.proofs import proof_for

        gap = self.gap
        if not self.order.is_semidefinite and not gap.is_scalar:
            row = ex.fresh_index(gap)
            places = zip((row, ex.fresh_index(gap, row)), gap.shape, strict=True)
            gap = entry_of(gap, *(ex.Number(1) if size is ex.ONE else index for index, size in places))
        budget = Budget(_PROOF_WORK * self.step.budget.units)
        spread = points[:: max(1, len(points) // _GUIDING_POINTS)]
        guides = [
            point.copy(budget=budget) for point in (*[p for p in points if p.is_generic and p.distinct][-2:], *spread)
        ]
        guides += [
            zeros for guide in guides[:1] for zeros in with_zeros(guide, variables_of(gap)) if _has_value(gap, zeros)
        ]
        return proof_for(Goal(gap, self.order.is_strict), self.step.symbols, guides, budget)

    @property
    def _words(self) -> str:
        words = _WORDS[-self.order.direction, self.order.is_strict]
        if self.order.is_semidefinite:
            return f"{words} {{reference}} in the semidefinite order"
        return f"{words} {{reference}}{'' if self.gap.is_scalar else ' in each entry'}"

    def _proved(self, proof: Proof) -> Verdict:
        self.step.full_rank.extend(proof.full_rank)
        verdict = self.step.equal(f"{{Answer}} is {self._words}", 0, reason="inequality")
        return verdict.replace(remark="This is proved.", proved=True, proof=proof)

    def _refuted(self, point: Point) -> Verdict:
        def counterexample() -> Counterexample | None:
            comments = BOTH_SIDES
            if self.order.is_semidefinite:
                least = least_of(value_at(self.gap, point), is_semidefinite=True)
                comments += (
                    f"\nthe side that should be larger, less the other, has the eigenvalue {round(least, 12):.6g}"
                )
            return self._at(point, comments)

        return self.step.different(self.step.say(f"{{Answer}} is not always {self._words}."), counterexample)

    def asymmetric(self, point: Point | None) -> Verdict:
        message = "The semidefinite order is between symmetric matrices, and the difference of these is not symmetric."
        return self.step.different(message, lambda: None if point is None else self._at(point, BOTH_SIDES))

    def _at(self, point: Point, comments: str) -> Counterexample | None:
        self.step.renew()
        return self.step.counterexample(point, self.step.after, self.step.before, comments)
