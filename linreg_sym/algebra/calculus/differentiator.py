"""The operator d, and the table from which it takes its rules. `differentials` fills the table."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from linreg_sym import expr as ex
from linreg_sym.algebra.laws import Assumption, Kind, Law


class Rule(NamedTuple):
    kinds: tuple[type[ex.Node], ...]
    applies: Callable[[Any], bool]
    law: Law | None
    differential: Callable[[Any, Differentiator], ex.Node]


RULES: list[Rule] = []


def differential_of(
    *kinds: type[ex.Node], law: tuple[str, str] | None = None, when: Callable[[Any], bool] = lambda node: True
) -> Callable[[Callable[[Any, Differentiator], ex.Node]], Callable[[Any, Differentiator], ex.Node]]:
    """Register a rule. Of those that fit a node, the first is used."""

    def register(function: Callable[[Any, Differentiator], ex.Node]) -> Callable[[Any, Differentiator], ex.Node]:
        RULES.append(Rule(kinds, when, law and Law(*law), function))
        return function

    return register


class Differentiator:
    """The operator d for one variable. It notes the laws that it uses and what they assume."""

    def __init__(self, variable: ex.Node) -> None:
        self.variable = variable
        self.laws: list[Law] = []
        self.assumptions: list[Assumption] = []
        self._done: dict[ex.Node, ex.Node] = {}

    def moves(self, node: ex.Node) -> bool:
        return self.variable in node.variables

    def assume(self, kind: Kind, subject: ex.Node) -> None:
        self.assumptions.append(Assumption(kind, subject))

    def __call__(self, node: ex.Node) -> ex.Node:
        if not self.moves(node):
            return ex.zero(node.shape)
        if node not in self._done:
            rule = next((rule for rule in RULES if isinstance(node, rule.kinds) and rule.applies(node)), None)
            if rule is None:
                raise ex.DerivationError(f"There is no rule to differentiate {_described(node)}.")
            self.laws += [rule.law] if rule.law else []
            self._done[node] = rule.differential(node, self)
        return self._done[node]

    def each(self, node: ex.Node) -> ex.Node:
        """The product rule: a term for each child that moves."""
        places = [place for place, arg in enumerate(node.args) if self.moves(arg)]
        return ex.add(*(node.rebuild((*node.args[:k], self(node.args[k]), *node.args[k + 1 :])) for k in places))

    def relative(self, node: ex.Node) -> ex.Node:
        """d(node) / node for a scalar, which is d ln|node| whatever its sign."""
        return self(ex.Apply(node, "log"))


def _described(node: ex.Node) -> str:
    names = {
        ex.Power: "a matrix power whose exponent is not a fixed whole number, except in a trace or a determinant",
        ex.Norm: "the spectral norm of a matrix",
        ex.ArgMin: "an arg min",
        ex.ArgMax: "an arg max",
        ex.Equation: "an equation",
    }
    return names.get(type(node), f"this {node.name if type(node) is ex.Call else type(node).__name__.lower()}")
