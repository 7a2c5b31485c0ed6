"""What the data at one point show about two sides, of which at least one holds an arg min or an arg max."""

from __future__ import annotations

from functools import lru_cache
from typing import Literal, NamedTuple

from linreg_sym import expr as ex
from linreg_sym.checking.reasoning.search import Problem
from linreg_sym.checking.reasoning.solutions import NONE, Solutions
from linreg_sym.checking.reasoning.unknowns import Chart
from linreg_sym.evaluation import FIRST_BITS, Point, Undefined, Unsupported, Value, precision, same

OPTIMA = (ex.ArgMin, ex.ArgMax)


class NoOptimum(Undefined):
    """The objective of a minimum or a maximum has none for these data."""


class Finding(NamedTuple):
    """A value is "probed" if nothing tried beats it, though the optimum is unknown; "none" means that there is none."""

    kind: Literal["agree", "probed", "differ", "none", "neither", "open", "skipped"]
    side: int = 0
    """The side that has no optimiser, or whose objective shows the difference."""
    offered: Point | None = None
    better: Point | None = None
    is_unique: bool = True


def problem_in(node: ex.Node) -> Problem | None:
    return Problem(node) if isinstance(node, OPTIMA) else None


def finding_at(sides: tuple[ex.Node, ex.Node], point: Point) -> Finding:
    before, after = map(problem_in, sides)
    with precision(FIRST_BITS):
        if before and after:
            return _between((before, after), point)
        for side, problem in enumerate((before, after)):
            if problem:
                value = value_at(sides[1 - side], point)
                return _against(problem, side, value, point, problem.minimisers(point))
        values = []
        for side, node in enumerate(sides):
            try:
                values.append(value_at(node, point))
            except NoOptimum:
                return Finding("none", side)
        alike = same(*values)
        return Finding("agree" if alike else "open" if alike is None else "differ", offered=point)


def _between(problems: tuple[Problem, Problem], point: Point) -> Finding:
    found = [problem.minimisers(point) for problem in problems]
    if NONE in found:
        side = found.index(NONE)
        return Finding("none", side) if found[1 - side].members else Finding("neither")
    for side in (0, 1):
        variable = problems[1 - side].node.variable
        for member in found[1 - side].members if found[1 - side].complete else ():
            finding = _against(problems[side], side, member.value(variable), point, found[side])
            if finding.kind == "differ":
                return finding
    return Finding("agree" if all(solutions.complete for solutions in found) else "open")


def _against(problem: Problem, side: int, value: Value, point: Point, best: Solutions) -> Finding:
    if best == NONE:
        return Finding("none", side)
    offered = problem.candidate(point, value)
    if offered is None or problem.value_at(offered) is None:
        return Finding("differ", side) if best.complete and len(best.members) == 1 else Finding("skipped")
    if not problem.allows(offered):
        return Finding("differ", side, offered)
    better = next((member for member in best.members if problem.beats(member, offered)), None)
    if better is None and not best.complete:
        better = problem.better_than(Chart(problem.unknown, offered))
    if better is not None:
        return Finding("differ", side, offered, better)
    if problem.node.constraints and not best.complete:
        return Finding("open")  # Random probes seldom meet a constraint, so they show nothing.
    return Finding("agree" if best.complete else "probed", is_unique=len(best.members) <= 1)


@lru_cache(1 << 10)
def _has_optimum(node: ex.Node) -> bool:
    return ex.contains(node, ex.Optimum)


@lru_cache(64)
def _minimisers(node: ex.Optimum, point: Point) -> Solutions:
    """The search for a proof asks for the same optimum in goal after goal."""
    return Problem(node).minimisers(point)


def _joined(node: ex.Node) -> ex.Node:
    """min_w min_b f is min_{w, b} f."""
    if not isinstance(node, ex.Minimum | ex.Maximum) or type(inner := node.objective) is not type(node):
        return node
    assert isinstance(inner, ex.Optimum)
    unknowns = (*node.unknowns, *inner.unknowns)
    if len(set(unknowns)) < len(unknowns) or any(unknown.shape.cols is not ex.ONE for unknown in unknowns):
        return node
    return node.rebuild((ex.subject_to(inner.body, node.constraints), ex.Stack(*unknowns)))


def value_at(node: ex.Node, point: Point) -> Value:
    """The value of a formula that may hold optimisers, as X arg min ... does."""
    if not _has_optimum(node):
        return point.value(node)
    values: dict[ex.Node, Value] = {}

    def rule(part: ex.Node) -> ex.Node:
        if not isinstance(part, ex.Optimum):
            return part
        found = _minimisers(part, point if part.variables.isdisjoint(values) else point.changed(values))
        if not found.complete:
            raise Unsupported("an optimum inside it could not be found")
        if not found.members and not part.is_place:
            raise NoOptimum("an objective in it has no optimum")
        if len(found.members) != 1 and part.is_place:
            raise Undefined("an objective in it has no single optimum")
        stand_in = ex.Variable(f"optimum {len(values)}", part.shape)
        values[stand_in] = found.members[0].value(part.variable if part.is_place else part.objective)
        return stand_in

    node = ex.transform(node, _joined)
    binders = [part for part in ex.walk(node) if isinstance(part, ex.ByVariable | ex.Repeated)]
    if any(ex.contains(binder.args[0], ex.Optimum) for binder in binders):
        raise Unsupported("it has an optimum under another operator")
    with precision(FIRST_BITS):
        resolved = ex.transform(node, rule)
    return point.changed(values).value(resolved)
