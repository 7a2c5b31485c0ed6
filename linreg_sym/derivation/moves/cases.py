"""Minimising a quadratic plus a multiple of |w|, one sign of w at a time."""

from __future__ import annotations

from typing import Any, Self

from linreg_sym import algebra
from linreg_sym import expr as ex
from linreg_sym.algebra.solving.minima import inside_domain
from linreg_sym.derivation.board import Objective
from linreg_sym.derivation.moves.calculus import Calculus
from linreg_sym.derivation.moves.rewriting import Rewriting
from linreg_sym.derivation.moves.writing import Writing
from linreg_sym.derivation.render.prose import sentence
from linreg_sym.notation import split_name

_JOINING = (
    "The objective is convex, so a local minimum is the minimum. {0} counts only if it is positive, and {1} only "
    "if it is negative. As {0} is never above {1}, at most one of them counts. If neither does, the objective rises "
    "on both sides of zero, and the minimum is at that corner."
)


class Cases(Calculus, Rewriting, Writing):
    def by_cases(self, wrt: Any) -> Self:
        """Minimise a w² + b w + c + k|w| over a scalar w: solve on each side of zero, and join the cases."""
        subject = self._subject(self._variable(wrt))
        label, form, variable, stated, is_wrapped, _ = subject
        needed = algebra.convex_corner(form, variable)
        size, board, candidates = ex.Apply(variable, "abs"), self, []
        for sign, word in ((1, "positive"), (-1, "negative")):
            opening = sentence(
                f"Where {{0}} is {word}, {{1}} is {{2}}, and the objective is smooth.", variable, size, variable * sign
            )
            piece = algebra.on_side(form, variable, sign)
            name = board._unused(f"{split_name(variable.params[0]).base}_{word[:3]}")
            board = board._differentiated(Objective(piece, piece, variable), "", opening)
            board = board.set_to_zero().solve(variable).call(name)
            candidates.append(board._read(name))
        right, left = candidates
        joining = _JOINING.replace("The objective", "{2}") if is_wrapped else _JOINING
        joined = ex.Max(right, ex.Number(0)) + ex.Min(left, ex.Number(0))
        board = board._open("start", ex.ArgMin(label, variable), "", sentence(joining, right, left, form))
        board = board._then(algebra.Rewrite(joined, "Join the cases.", (), needed)).substitute(right, left)
        board = board._follow(algebra.soft_threshold(board._line), "join")
        inside = inside_domain(stated or form, variable, board._line, board._assumed_of_data(variable), self._text)
        return board._with_minimum(subject, board._line, inside)
