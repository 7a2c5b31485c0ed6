"""What is to be shown, what shows it, and whom the search may ask."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from linreg_sym import expr as ex
from linreg_sym.algebra.inequalities.forms import terms_of
from linreg_sym.algebra.laws import Remark
from linreg_sym.algebra.terms import Term


class Goal(NamedTuple):
    """That a scalar is nonnegative or a symmetric matrix positive semidefinite, wherever the `given` goals hold."""

    gap: ex.Node
    is_strict: bool = False
    given: tuple[Goal, ...] = ()

    @property
    def terms(self) -> tuple[Term, ...]:
        return terms_of(self.gap)

    def like(self, gap: ex.Node) -> Goal:
        return self._replace(gap=gap)

    def weak(self, gap: ex.Node) -> Goal:
        return Goal(gap, False, self.given)

    def strict(self, gap: ex.Node) -> Goal:
        return Goal(gap, True, self.given)

    def where(self, *conditions: Goal) -> Goal:
        return self._replace(given=(*self.given, *(condition._replace(given=()) for condition in conditions)))


class Step(NamedTuple):
    """Why a goal follows from its premises. The reason speaks of `form`, which equals the gap, if there is one."""

    reason: Remark
    premises: tuple[Goal, ...] = ()
    form: ex.Node | None = None
    identities: tuple[tuple[ex.Node, ex.Node], ...] = ()
    """What else the reason needs. They may be guesses."""


def because(reason: str, *subjects: ex.Node) -> Remark:
    return Remark(reason, subjects)


class Inference(NamedTuple):
    """A proof: its last step, and the proofs of that step's premises."""

    goal: Goal
    step: Step
    premises: tuple[Inference, ...]

    def walk(self) -> Iterator[Inference]:
        """Each part after those that it rests on."""
        for premise in self.premises:
            yield from premise.walk()
        yield self


class Oracle(Protocol):
    def may_hold(self, goal: Goal) -> bool:
        """False if the goal is known to fail somewhere."""

    def may_be_equal(self, left: ex.Node, right: ex.Node) -> bool:
        """False if the two are known to differ somewhere."""

    def are_equal(self, left: ex.Node, right: ex.Node) -> bool:
        """Whether the two are equal wherever both exist and the facts hold."""
