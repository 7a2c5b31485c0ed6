"""Applying small named rewrites to a formula until none fits."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from linreg_sym import expr as ex
from linreg_sym.numeric.planning.context import PlanContext

Rule = Callable[[Any, PlanContext], ex.Node | None]
_RULES: dict[type[ex.Node], list[tuple[Rule, str]]] = {}


def rule(*kinds: type[ex.Node], law: str = "") -> Callable[[Rule], Rule]:
    """Register a rule. It sees children that are already rewritten, and returns None to pass.

    A rule with a `law` is listed in the plans that use it; the others only tidy.
    """

    def register(function: Rule) -> Rule:
        for kind in kinds:
            _RULES.setdefault(kind, []).append((function, law))
        return function

    return register


def apply_rules(root: ex.Node, context: PlanContext) -> ex.Node:
    done: dict[ex.Node, ex.Node] = {}

    def visit(node: ex.Node) -> ex.Node:
        if node not in done:
            current = ex.with_args(node, [visit(arg) for arg in node.args])
            changed = _once(current, context)
            done[node] = current if changed is None else visit(changed)
            done[done[node]] = done[node]
        return done[node]

    return visit(root)


def _once(node: ex.Node, context: PlanContext) -> ex.Node | None:
    for function, law in _RULES.get(type(node), ()):
        changed = function(node, context)
        if changed is not None and changed != node:
            if law:
                context.note(function.__name__, law)
            return changed
    return None
