"""The rule that takes a known inequality off the gap, so that one of its terms cancels."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from linreg_sym import expr as ex
from linreg_sym.algebra.inequalities.forms import (
    are_alike,
    exponent_in,
    less,
    links,
    opened,
    product_of,
    sandwiches,
    spellings,
    terms_of,
    total,
    without,
)
from linreg_sym.algebra.inequalities.goals import Goal, Step, because
from linreg_sym.algebra.inequalities.knowledge import Bound, Knowledge
from linreg_sym.algebra.inequalities.lemmas import lemmas_for
from linreg_sym.algebra.laws import Remark
from linreg_sym.algebra.simplify.multiplying_out import TooManyTerms
from linreg_sym.algebra.terms import Term, chained, signature, term_of, terms_in

Use = tuple[ex.Node, Callable[[Term], Term], bool]
"""What must be nonnegative, what becomes of each term of the bound, and whether a strict bound stays strict."""


def bounds_for(goal: Goal, known: Knowledge) -> list[Bound]:
    """Each as it is written, and multiplied out."""
    given = known.bounds(goal)
    found: dict[object, Bound] = {}
    for bound in (*given, *lemmas_for(goal, [bound.gap for bound in given])):
        forms = [bound.gap]
        with suppress(TooManyTerms):
            forms += [opened(bound.gap), opened(ex.unfold(bound.gap))]
        for form in forms:
            found.setdefault((signature(form), bound.is_strict, bound.conditions), bound._replace(gap=form))
    return list(found.values())


def use_bound(goal: Goal, known: Knowledge) -> Iterator[Step]:
    steps = [step for bound in bounds_for(goal, known) for step in _steps(goal, bound, known)]
    yield from sorted(dict.fromkeys(steps), key=lambda step: len(terms_of(step.premises[-1].gap)))


def _steps(goal: Goal, bound: Bound, known: Knowledge) -> Iterator[Step]:
    shape, terms = goal.gap.shape, terms_of(bound.gap)
    if shape.is_scalar and not bound.gap.is_scalar and not bound.conditions and _is_about(goal, terms):
        identity = ex.identity(bound.gap.shape.rows)
        yield Step(because("so is that multiple of I"), (goal.like(total(goal.terms, identity.shape)),))
    conditions = tuple(condition._replace(given=goal.given) for condition in bound.conditions)
    sign = (">" if bound.is_strict else "≥") if bound.gap.is_scalar else ("≻" if bound.is_strict else "⪰")
    count = len(bound.reason.subjects)
    quoted = Remark(f"{{{count}}} {sign} 0, as {bound.reason.template}", (*bound.reason.subjects, bound.gap))
    for target in terms:
        uses = _scalar_uses(goal, target, known) if bound.gap.is_scalar else _matrix_uses(goal, target, known)
        for weight, placed, stays_strict in uses:
            used = [part for term in terms for part in terms_in(placed(term).node)]
            rest = less(goal.terms, used, shape)
            rest = rest if terms_of(opened(rest)) else ex.zero(shape)
            form = ex.add(total(used, shape), rest)
            reason = bound.reason if signature(form) == signature(bound.gap) else quoted
            if goal.is_strict and bound.is_strict and stays_strict:
                yield Step(reason, (*conditions, goal.strict(weight), goal.weak(rest)), form)
            yield Step(reason, (*conditions, goal.weak(weight), goal.like(rest)), form)


def _is_about(goal: Goal, terms: tuple[Term, ...]) -> bool:
    """Whether a gap of plain scalars holds the L of a bound such as LI - A."""
    scales = (term.scale.node.variables for term in terms if not links(term.chain))
    return all(v.is_scalar for v in goal.gap.variables) and any(scale & goal.gap.variables for scale in scales)


def _scalar_uses(goal: Goal, target: Term, known: Knowledge) -> Iterator[Use]:
    """The multiple of the bound that cancels all the terms which hold the target, or one of them."""
    ratios = [
        ratio
        for term in goal.terms
        if any(exponent_in(term, base) * power > 0 for base, power in target.scalars)
        and known.may_divide(ratio := term * target**-1, goal)
    ]
    singles = [[ratio] for ratio in ratios if ratio.coefficient > 0]
    for group in ([ratios] if len(ratios) > 1 else []) + singles:
        weight = total(group, goal.gap.shape)
        yield weight, partial(_spread, group, goal.gap.shape), True


def _under_trace(weight: Term, term: Term) -> Term:
    return term_of(ex.Trace((term * weight).node))


def _between(ratio: Term, outer: Term, term: Term) -> Term:
    return ratio * outer.T * term * outer


def _spread(ratios: list[Term], shape: ex.Shape, term: Term) -> Term:
    return term_of(total((term * ratio for ratio in ratios), shape))


def _matrix_uses(goal: Goal, target: Term, known: Knowledge) -> Iterator[Use]:
    """The target may stand between Bᵀ and B, or under a trace beside a semidefinite matrix."""
    wanted = links(target.chain)
    size = target.shape.rows
    for term in (term for term in goal.terms if wanted or term.chain == target.chain):
        places = [(links(term.chain), term.scale, False)] if term.chain else []
        for base, power in term.scalars if not term.chain else ():
            chains = spellings(base) if power >= 1 else []
            places += [(chain, without(term, base), type(base) is ex.Trace) for chain in chains]
        for chain, scale, is_trace in places:
            ratio = scale * target.scale**-1
            if not known.may_divide(ratio, goal):
                continue
            if is_trace and are_alike(chain[: len(wanted)], wanted):
                weight = ratio * term_of(product_of(chain[len(wanted) :], size))
                yield weight.node, partial(_under_trace, weight), True
            for middle, end in () if is_trace else sandwiches(chain):
                if are_alike(middle, wanted):
                    yield ratio.node, partial(_between, ratio, chained(end)), known.is_injective(end, goal)
