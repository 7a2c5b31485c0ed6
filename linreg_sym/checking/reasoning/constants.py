"""∝ and + const. Each becomes an identity between the sides at two or three values of the unknown."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from linreg_sym import expr as ex
from linreg_sym.checking.counterexample import Counterexample
from linreg_sym.checking.judging import obstacle_in
from linreg_sym.checking.reasoning.solutions import vanishes
from linreg_sym.checking.reasoning.step import Step
from linreg_sym.checking.reasoning.unknowns import Unknown
from linreg_sym.checking.verdict import Verdict
from linreg_sym.checking.wording import Words
from linreg_sym.evaluation import Comparison, Point, agree_at, degree, small_witness, variables_of

if TYPE_CHECKING:
    from linreg_sym.checking.conditions import Clause

_CONSTANT = ex.Variable("const", properties=frozenset({ex.Property.POSITIVE}))
_OTHER, _THIRD = "other", "third"
Identity = Callable[[ex.Node, ex.Node, Unknown], tuple[ex.Node, ex.Node]]


def _minus(left: ex.Node, right: ex.Node) -> ex.Node:
    return ex.Sum(left, ex.negate(right))


def _change(node: ex.Node, unknown: Unknown, mark: str = _OTHER) -> ex.Node:
    return _minus(node, unknown.moved(node, mark))


def _as_scalar(node: ex.Node) -> ex.Node:
    """A random combination of the entries."""
    return node if node.is_scalar else ex.Trace(ex.Product(ex.Variable("weights", node.shape.T), node))


def _same_changes(after: ex.Node, before: ex.Node, unknown: Unknown) -> tuple[ex.Node, ex.Node]:
    return _change(after, unknown), _change(before, unknown)


def _same_ratios(after: ex.Node, before: ex.Node, unknown: Unknown) -> tuple[ex.Node, ex.Node]:
    moved = [_as_scalar(unknown.moved(side, _OTHER)) for side in (before, after)]
    return ex.Product(after, moved[0]), ex.Product(before, moved[1])


def changes_in_proportion(after: ex.Node, before: ex.Node, unknown: Unknown) -> tuple[ex.Node, ex.Node]:
    """Two formulas that are equal if after = a before + b, with a and b free of the unknown."""
    scales = [_as_scalar(_change(side, unknown, _THIRD)) for side in (before, after)]
    return ex.Product(_change(after, unknown), scales[0]), ex.Product(_change(before, unknown), scales[1])


def joint_change(after: ex.Node, before: ex.Node, unknown: Unknown) -> ex.Node:
    """A scalar that is positive where the two rise and fall together."""
    return ex.Product(_change(after, unknown), _change(before, unknown))


class _Freedom(NamedTuple):
    """What may part the two sides."""

    identity: Identity
    quantity: str
    holds: str
    fails: str
    measure: Callable[[ex.Node, ex.Node], ex.Node] | None


_TERM = _Freedom(
    _same_changes,
    "difference",
    "{Answer} differs from {reference} by a term that is free of {name}",
    "The difference between {answer} and {reference} depends on {name}, so it is no constant.",
    _minus,
)
_FACTOR = _Freedom(
    _same_ratios,
    "ratio",
    "{Answer} is proportional to {reference} as a function of {name}",
    "{Answer} is not proportional to {reference} as a function of {name}.",
    lambda after, before: ex.Quotient(_as_scalar(after), _as_scalar(before)),
)
_BOTH = _Freedom(
    changes_in_proportion,
    "",
    "{Answer} differs from {reference} by a factor and a term that are free of {name}",
    "No factor and no term that are free of {name} turn {reference} into {answer}.",
    None,
)


def with_constant_named(node: ex.Node) -> ex.Node:
    """The formula with an arbitrary positive number for each "const"."""
    return ex.substitute(node, {ex.AnyConstant(): _CONSTANT})


def _explicit(side: ex.Node, freedom: _Freedom) -> ex.Node:
    """The side with a constant that changes nothing."""
    return ex.substitute(side, {ex.AnyConstant(): ex.Number(int(freedom is not _TERM))})


def _compared(step: Step, freedom: _Freedom, after: ex.Node, before: ex.Node) -> Comparison:
    return step.compare(*freedom.identity(after, before, step.unknown))


def _freedoms(step: Step) -> set[_Freedom | None]:
    """How each "const" acts on its side: as a term, or as a factor, as in exp(... + const)."""
    found: set[_Freedom | None] = set()
    for side in (step.before, step.after):
        if {term for term in ex.terms_of(side) if ex.contains(term, ex.AnyConstant)} == {ex.AnyConstant()}:
            found.add(_TERM)
        elif ex.contains(side, ex.AnyConstant):
            named = with_constant_named(side)
            changed = Unknown((_CONSTANT,)).moved(named, _OTHER)
            fitting = (kind for kind in (_TERM, _FACTOR) if _compared(step, kind, named, changed).status == "equal")
            found.add(next(fitting, None))
    return found


def judge_offset(step: Step) -> Verdict:
    return _judge(step, {_TERM} if step.relation == "+ const" else set())


def judge_ratio(step: Step) -> Verdict:
    return _judge(step, {_FACTOR})


def _judge(step: Step, stated: set[_Freedom]) -> Verdict:
    if step.after.shape != step.before.shape:
        return step.shapes_differ()
    if not step.unknown:
        return _without_unknown(step, stated)
    first, *others = stated | _freedoms(step)
    if first is None or None in others:
        return step.undecided("A constant can be judged only as a term or as a factor of its side.")
    freedom = _BOTH if others else first
    after, before = (_explicit(side, freedom) for side in (step.after, step.before))
    comparison = _compared(step, freedom, after, before)
    if comparison.status == "undecided":
        return step.undecided(obstacle_in(comparison))
    if comparison.outcome == "absent":
        return step.different(
            step.say(
                "Wherever {reference} has a value, {answer} has none, because {why}.", why=str(comparison.failure)
            ),
            reason="no value",
        )
    if comparison.status == "different":
        return _refuted(step, freedom, comparison)
    if _needs_factor_zero(step, freedom, after, before):
        return step.different(step.say(f"{freedom.fails} Only a factor of 0 would do."))
    return step.equal(freedom.holds, comparison.agreed, needs=lambda: _nonzero(step, freedom, after, before))


def _without_unknown(step: Step, stated: set[_Freedom]) -> Verdict:
    """A step that holds for all the variables at once holds for whichever is meant."""
    every = Unknown(tuple(variables_of(step.before, step.after)))
    verdict = _judge(replace(step, unknown=every), stated) if every else None
    return verdict or step.undecided(
        "It is not plain which variable the constant is to be free of: give wrt.", "no unknown"
    )


def _needs_factor_zero(step: Step, freedom: _Freedom, after: ex.Node, before: ex.Node) -> bool:
    if freedom is _TERM:
        return False
    sides = [side if freedom is _FACTOR else _change(side, step.unknown) for side in (after, before)]
    zero = ex.zero(after.shape)
    vanishing = [step.compare(side, zero).status == "equal" for side in sides]
    return vanishing[0] != vanishing[1]


def _nonzero(step: Step, freedom: _Freedom, after: ex.Node, before: ex.Node) -> list[Clause | str]:
    """What keeps the factor from being 0."""
    from linreg_sym.checking.reasoning.degeneracy import ranks_needed, scale_of, slope_scale_of

    if freedom is _TERM:
        return []
    unknown = step.unknown
    sides = [side if freedom is _FACTOR else _change(side, unknown) for side in (after, before)]

    def test(point: Point) -> Point | bool:
        generic = point.copy(style="generic", given={})
        moving = [v for v in variables_of(*sides) if v in unknown.variables or v not in variables_of(after, before)]
        point = point.changed({variable: generic.value(variable) for variable in moving})
        return point if len({vanishes(point, side) for side in sides} - {None}) == 2 else False

    # The c of ‖c w‖² shows only in the derivative.
    is_polynomial = all(degree(side, unknown.variables) for side in sides)
    ours, theirs = ((slope_scale_of if is_polynomial else scale_of)(side, unknown) for side in (after, before))
    fixed, _ = (ours * theirs**-1).split(unknown.occurs_in)
    return ranks_needed(step, sides, [base for base, _ in fixed.scalars], test)


def _refuted(step: Step, freedom: _Freedom, comparison: Comparison) -> Verdict:
    after, before = (_explicit(side, freedom) for side in (step.after, step.before))

    def finding() -> Words:
        step.renew()
        other = _TERM if freedom is _FACTOR else _FACTOR
        fits = freedom is not _BOTH and before.is_scalar and _compared(step, other, after, before).status == "equal"
        remark = f" It is their {other.quantity} that is constant." if fits else ""
        return step.say(freedom.fails + remark)

    def counterexample() -> Counterexample | None:
        sides = freedom.identity(after, before, step.unknown)
        found = small_witness(*sides, comparison, step.symbols.constraints)
        if found is None or freedom.measure is None:
            return None
        measure = freedom.measure(after, before)
        moved = step.unknown.moved(measure, _OTHER)
        names = " and ".join(f"{variable.name}_{_OTHER}" for variable in step.unknown.variables)
        quantity = freedom.quantity + ("" if measure.shape == before.shape else " of the weighted sums of entries")
        comments = quantity + ": {theirs}\nthe same with {names}: {ours}"
        # A ratio need not exist at small integers.
        points = filter(None, (found, comparison.point))
        return next(
            filter(None, (step.counterexample(at, moved, measure, comments, names=names) for at in points)), None
        )

    def mends(candidate: ex.Node) -> bool:
        if candidate.shape != before.shape or comparison.point is None:
            return False
        screened = agree_at(comparison.point, *freedom.identity(_explicit(candidate, freedom), before, step.unknown))
        return bool(screened and _judge(replace(step, after=candidate), {freedom}))

    return step.different(finding, counterexample, mends)
