"""A minimum in several unknowns: minimise over one for all values of the rest, put it in, and go on.

Each stage finds a global minimum, so the whole does: f(w, b) ≥ f(w, b(w)) ≥ f(ŵ, b(ŵ)).
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from linreg_sym import algebra
from linreg_sym import expr as ex
from linreg_sym.algebra.calculus.derivatives import underlying_variable
from linreg_sym.algebra.scope import holds
from linreg_sym.algebra.simplify.substitution import any_of, inserted
from linreg_sym.algebra.terms import terms_in
from linreg_sym.derivation.board import head_of
from linreg_sym.derivation.moves.minimizing import Minimizing
from linreg_sym.derivation.moves.naming import accented, free_name
from linreg_sym.derivation.render.prose import listed, listing, sentence
from linreg_sym.evaluation import degree

Points = dict[ex.Node, ex.Node]
"""Unknowns in the order of their elimination. Each value may hold the unknowns that come after it."""


class Elimination(Minimizing):
    def _eliminated(self, unknowns: Sequence[ex.Node], multipliers: Sequence[ex.Node] = ()) -> tuple[Self, Points]:
        work = self._if_possible(type(self).to_matrix_form)
        loss, label = work._line, head_of(work.chains[-1])
        board, first = work._first_stage(unknowns, multipliers)
        point, rest = board.minima[-1][1], [unknown for unknown in unknowns if unknown != first]
        if not rest:
            return board, {first: point}
        if not holds(any_of([*rest, *multipliers]))(point):
            board, point = board._estimate(first, point, listing("This point is the best one for every {}.", rest))
        name = board._function_name([*rest, *multipliers], "g", "h", "F", "G")
        board, profile = board._defining(name, put(loss, {first: point}))
        held = (first, label, *rest)
        opening = algebra.Remark(
            "Put this {0} into {1}. That gives its least value for each "
            + listed([f"{{{place}}}" for place in range(2, len(held))])
            + ", and it remains to minimise that.",
            held,
        )
        board = board._open(ex.Relation.DEFINES, profile.body, "", opening, name=profile)
        board, points = board._regrouped([underlying_variable(other) for other in rest])._eliminated(rest, multipliers)
        return board, {first: point, **points}

    def _first_stage(self, unknowns: Sequence[ex.Node], multipliers: Sequence[ex.Node]) -> tuple[Self, ex.Node]:
        """The minimum over the easiest unknown for which it is derived whatever the others are."""
        failures = []
        for unknown in sorted(unknowns, key=self._difficulty):
            rest = [other for other in unknowns if other != unknown]
            others = [underlying_variable(other) for other in (*rest, *multipliers)]
            try:
                board = self._least(unknown, others, is_stage=True, keeps_factors=not rest)
                board._require_for_all(rest, since=len(self.steps))
                board._require_possible(since=len(self.steps))
            except ex.DerivationError as error:
                held = f", with {listed([self._text(other) for other in others])} held fixed" if others else ""
                # What is true of a Lagrangian, or with an unknown held fixed, need not be true of the loss.
                finding = str(error).replace("he loss", "his function")
                failures.append(f"In {self._text(unknown)}{held}: {finding}")
            else:
                return board, unknown
        task = (
            "A multiplier helps only if there is a single minimum of" if multipliers else "It comes down to minimising"
        )
        raise ex.DerivationError(" ".join([f"{task} {self._text(self._line)}.", *failures]))

    def _difficulty(self, unknown: ex.Node) -> tuple[bool, bool, int]:
        """Quadratics come first: an offset, and then the others from the smallest."""
        variable = underlying_variable(unknown)
        brackets = [part for part in ex.walk(self._line) if type(part) is ex.Sum and not part.is_scalar]
        is_offset = any(
            holds(variable)(t.node) and ex.Ones in map(type, t.chain) for part in brackets for t in terms_in(part)
        )
        axes = sum(size is not ex.ONE for size in variable.shape)
        return degree(self._line, [variable]) != 2, not is_offset, axes

    def _require_for_all(self, others: Sequence[ex.Node], since: int) -> None:
        for need in (need for step in self.steps[since:] for need in step.needs if not need.proof):
            if held := [self._text(other) for other in others if holds(other)(need.assumption.subject)]:
                raise ex.DerivationError(
                    f"The minimum needs that {need.assumption.render(self._text)}, which is not shown for every "
                    f"{listed(held)}."
                )

    def _require_possible(self, since: int) -> None:
        """A name can hide that a coefficient is singular, as I - H is: it takes every column of X to zero."""
        for kind, subject in (need.assumption for step in self.steps[since:] for need in step.needs if not need.proof):
            if kind in ("invertible", "nonzero") and subject.shape.is_square and ex.contains(subject, ex.Defined):
                data = [one for one in subject.variables if one.shape.rows == subject.shape.cols and not one.is_scalar]
                images = [subject, *(subject * one for one in data)]
                if any(algebra.prove_equal(image, ex.zero(image.shape)) for image in images):
                    claim = algebra.Assumption(kind, ex.unfold(subject)).render(self._text)
                    raise ex.DerivationError(f"A single minimum would need that {claim}, which never holds.")

    def _estimate(self, unknown: ex.Node, value: ex.Node, opening: algebra.Remark) -> tuple[Self, ex.Defined]:
        """A display that defines ŵ. For the unknown σ² it defines v̂, as σ̂ would be its root."""
        wish = accented(unknown, "hat") if type(unknown) is ex.Variable else "v_hat"
        board, name = self._defining(free_name(self.symbols, wish), value)
        return board._open(ex.Relation.DEFINES, value, "", opening, name=name), name

    def _put_back(self, points: Points) -> tuple[Self, Points]:
        """Each unknown in the data alone, from the last to the first."""
        board, found = self, Points()
        is_coupled = any(holds(any_of(list(points)))(point) for point in points.values())
        opening = sentence("Work back from the last unknown to the first." if is_coupled else "That fixes the rest.")
        for unknown, point in reversed(points.items()):
            value = put(point, found)
            if type(point) is not ex.Defined or value != point:
                board, value = board._estimate(unknown, value, opening)
                opening = sentence("")
            found[unknown] = value
        return board, found


def put(node: ex.Node, points: Points) -> ex.Node:
    """The formula with the points put in, one after the other, and nothing worked out."""
    for unknown, point in points.items():
        if type(unknown) is ex.Power:
            node = ex.substitute(node, {unknown: point})
            unknown, point = unknown.base, ex.power(point, 1 / unknown.exponent)
        node = inserted(node, unknown, point)
    return node
