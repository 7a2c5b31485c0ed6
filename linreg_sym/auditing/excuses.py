"""Whether a step that fails under every reading that was tried might still be right, by something said in words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from linreg_sym import expr as ex
from linreg_sym.auditing.facts import names_in
from linreg_sym.auditing.opaque import DISTRIBUTION, MEANS, Average, Call, is_distribution, is_stand_in
from linreg_sym.auditing.reading import UNSTATED_COUNT
from linreg_sym.auditing.rounding import has_decimals, may_be_rounded
from linreg_sym.auditing.steps import Line, Reading, Trial, shown, where
from linreg_sym.auditing.unstated_assumptions import Allowance, goes_by_letter
from linreg_sym.checking import EQUATION, SIDE, judge_step
from linreg_sym.evaluation import NoValue, same, sample_points, variables_of
from linreg_sym.notation import Side, split_name, to_unicode
from linreg_sym.notation.conventions import DERIVED, DESIGNS, ORTHONORMAL, PARAMETERS, RESPONSES, solution_of, unmarked

PLAIN_SLIPS = ("sign", "factor")
"""No fact about the symbols makes these right, short of a term being zero, and nobody rescales a zero on purpose."""
TELLING_SLIPS = (*PLAIN_SLIPS, "transpose", "inverse", "order", "identity")
"""That a true step is by chance one of these from an identity is too unlikely to allow for."""
_SYSTEM_LETTERS = frozenset("ABCFHPQR")
"""With a moment of time on them, these are the free matrices of a state-space model."""
_LOG_WITHOUT_BASE = re.compile(r"\\log(?!\s*_)")
_CAPTION = re.compile(r"\\(?:underbrace|overbrace|[bx]?cancel)")
_WORDS = re.compile(r"\\(?:text[a-z]*|mbox)\s*\{\s*([^\s{}][^{}]*)\}")
_DROPPING = (ex.Derivative, ex.Equation, ex.ArgMin, ex.ArgMax, ex.AnyConstant)
_MOST_NAMED = 4
_MOST_SIGNS = 16
_ABOUT_DISTRIBUTIONS = "It would need a fact about the distributions."


def _symbols(node: ex.Node, trial: Trial) -> set[str]:
    """What the value depends on. A size counts only if no array has it."""
    said = (trial.after.chain.symbols.names[name] for name in trial.after.chain.said)
    shapes = {array.shape for array in (*said, *variables_of(*trial.written))}
    known = {size for shape in shapes for side in shape for size in side.free_symbols}
    sizes = {part.symbol.name for part in ex.walk(node) if type(part) is ex.Size and part.symbol not in known}
    if type(node) is ex.Equation:
        return set(map(solution_of, names_in(node)))
    picks = (part for part in ex.walk(node) if type(part) in (ex.Entry, ex.Row) and type(part.args[0]) is ex.Variable)
    numbered = {to_unicode(pick) for pick in picks if type(pick.args[1]) is ex.Number}
    return (
        names_in(node, *variables_of(node))
        | sizes
        | numbered
        | ({"pi"} if ex.contains(node, ex.Pi, ex.NormalDensity) else set())
    )


def unexplained(trial: Trial, reading: Reading) -> set[str]:
    """The symbols that stand on one side only, unless the kind of step lets them vanish."""
    before, after = (_symbols(node, trial) for node in reading.nodes)
    may_vanish = trial.relation == "propto" or any(ex.contains(node, *_DROPPING) for node in reading.nodes)
    may_vanish = may_vanish or (bool(_means(reading.nodes[0])) and _is_settled(trial, reading))
    if may_vanish and not ex.is_zero(reading.nodes[1]):
        return after - before
    # A symbol that is back on the next side was lost, and not set to something.
    terms = trial.after.chain.terms
    following = terms[terms.index(trial.after.terms[-1]) + 1 :][:1]
    return (after - before) | (before - after - names_in(*(term.node for term in following if term.node)))


def hides_a_slip(trial: Trial, reading: Reading) -> bool:
    """Whether a step holds in a reading only because its wrong sign or factor is on something that is zero there,
    as a gradient is at the solution."""
    written = trial.as_declared
    if trial.verdict(written) or reading.convention != written.convention or any(map(ex.is_zero, written.nodes)):
        return False
    if unexplained(trial, written) or _has_other_means(written):
        return False
    return _has_a_zero(trial.with_values(reading)) and trial.slip(written) in PLAIN_SLIPS


def _has_a_zero(nodes: Sequence[ex.Node]) -> bool:
    parts = (
        part for node in nodes for part in ex.walk(node) if type(part) in (ex.Sum, ex.Product, ex.SumOver, ex.Defined)
    )
    with suppress(ex.LimitExceeded):
        for point in islice(sample_points(nodes), 1):
            for part in parts:
                with suppress(NoValue):
                    if (
                        not ex.free_indices(part)
                        and same(point.value(part), point.value(ex.zero(part.shape))) is not False
                    ):
                        return True
            return False
    return True


def accusing_reading(trial: Trial) -> Reading | str:
    """The reading to blame the step in, or the reason not to."""
    readings = [trial.as_declared, *trial.defined_readings()]
    if has_decimals(trial.text) and any(_is_rounded(trial, reading) for reading in readings):
        return "The sides differ by no more than their decimals may have been rounded."
    if "\\log_" in trial.text and _LOG_WITHOUT_BASE.search(trial.text):
        return "It would need the base of each logarithm."
    if any(_has_a_remark(term.side) for term in trial.before.terms + trial.after.terms):
        return "It would need the words in the formula."
    if any(UNSTATED_COUNT in ex.sizes_in(node) for node in trial.written):
        return "It would need the bounds of its sums."
    if "einstein" in trial.cues and any(map(_repeats_an_index, trial.written)):
        return "Implied sums over repeated indices are not read."
    before, after = trial.as_declared.nodes
    moving = trial.with_values(trial.as_declared) if ex.contains(after, ex.Derivative) else (before,)
    if type(before) is ex.Derivative and before.variable.variables.isdisjoint(_varied_in(*moving)):
        return f"It would need to be said how this depends on {to_unicode(before.variable)}."
    if before.shape != after.shape and type(before) is not ex.Equation:
        if may_be_partitioned(before, after):
            return "It would need to be said what the sizes of the blocks add up to."
        is_opaque = ex.contains(before, Call) or ex.contains(after, Call)
        return "The shape of a function that has no definition here is not known." if is_opaque else trial.as_declared
    closed = [reading for reading in readings if not unexplained(trial, reading)]
    if trial.as_declared not in closed and _lost_a_factor(trial):
        closed.insert(0, trial.as_declared)
    if not closed:
        return f"It would need a meaning for {_listed(unexplained(trial, trial.as_declared))}, which one side lacks."
    if trial.is_futile:
        return "It would need a definition of the function in it."
    distributions = [part for node in (before, after) for part in ex.walk(node) if is_distribution(part)]
    if distributions and distributions != [before, after]:
        return "A distribution has no value: a density needs its point, as in N(y | mean, variance)."
    if trial.is_exhausted:
        return "Trying every reading of this step would pass the limit on work."
    for verdict in map(trial.verdict, readings):
        if verdict.status == "undecided":
            return verdict.replace(roles=EQUATION if type(before) is ex.Equation else SIDE).finding
    settled = [reading for reading in closed if _is_settled(trial, reading) or not _has_other_means(reading)]
    if not settled:
        blamed = _slip_under_a_mean(trial, closed[0])
        return blamed or (closed[0] if _has_a_turned_sign(trial, closed[0]) else _ABOUT_DISTRIBUTIONS)
    doubt = _doubt(trial, readings[-1])
    calls = [
        {part for part in ex.walk(node) if type(part) is Call and not is_distribution(part)}
        for node in settled[0].nodes
    ]
    if calls[1] - calls[0]:  # O(2n) is O(n), and f(-x) may be f(x).
        return doubt or f"It would need a fact about {_listed(call.name for call in calls[1])}."
    return doubt if doubt and not _is_a_slip(trial, settled[0], TELLING_SLIPS) else settled[0]


def _is_rounded(trial: Trial, reading: Reading) -> bool:
    sides, definitions = trial.with_values(reading), (d.term.display.source for d in reading.used if d.term)
    return may_be_rounded(sides, " ".join((trial.text, *definitions)))


def _varied_in(derivative: ex.Node, *others: ex.Node) -> set[ex.Variable]:
    """What the body of a derivative holds, or depends on by the bare derivatives on the other side."""
    held = derivative.args[0].variables
    dependence = ex.implied_dependence(derivative, *others) if others else {}
    return set(held).union(*(dependence.get(variable, ()) for variable in held))


def _is_a_slip(trial: Trial, reading: Reading, slips: Sequence[str]) -> bool:
    """Whether the sides are one of these slips apart, or a term that the next side has again."""
    slip = trial.slip(reading)
    if slip is None and trial.relation == "=":  # A lost inverse is easier to find on the side that still has it.
        return trial.slip(replace(reading, nodes=reading.nodes[::-1])) == "inverse"
    return slip in slips or (slip in ("missing-term", "term-by-term") and _is_a_detour(trial))


def _is_a_detour(trial: Trial) -> bool:
    """Whether the side after the step equals the one before it. Nobody drops a zero only to bring it back."""
    chain = trial.after.chain
    place = chain.terms.index(trial.after.terms[-1])
    if len(trial.after.terms) > 1 or chain.relations[place : place + 1] != ["="] or not chain.terms[place + 1].node:
        return False
    return replace(trial, after=Line(chain, (chain.terms[place + 1],))).holds_as_written


def may_be_partitioned(*nodes: ex.Node) -> bool:
    """Whether a size such as n₁ + n₂ meets another, which the text may well say is the same."""
    sums = {size for node in nodes for size in node.shape if len(size.free_symbols) > 1}
    others = {size for node in nodes for size in node.shape if size.is_Symbol}
    return any(others - total.free_symbols for total in sums)


def is_negated(trial: Trial, reading: Reading) -> bool:
    """Whether one side is the other with the opposite sign, as when a likelihood turns into a loss."""
    before, after = trial.with_values(reading)
    return bool(judge_step(before, ex.negate(after), trial.after.chain.symbols, "="))


def _slip_under_a_mean(trial: Trial, reading: Reading) -> Reading | None:
    """What two means of one kind are taken of, if that differs by a slip that no distribution makes up for."""
    before, after = reading.nodes
    is_mean = type(before) is ex.Expectation or (type(before) is Average and not before.params[1])
    if not is_mean or type(before) is not type(after) or before.params != after.params:
        return None
    inner = replace(reading, nodes=[before.args[0], after.args[0]])
    return inner if _is_a_slip(trial, inner, (*PLAIN_SLIPS, "inverse")) else None


def _has_a_turned_sign(trial: Trial, reading: Reading) -> bool:
    """Whether the step holds for all distributions once one term has the other sign. Var(x - y) may be Var(x + y)."""
    before, after = reading.nodes
    if any(ex.contains(node, ex.Covariance) for node in reading.nodes):
        return False
    sums = (part for part in ex.walk(after) if type(part) is ex.Sum)
    turned: Iterable[dict[ex.Node, ex.Node]] = (
        {total: ex.Sum(*total.args[:place], ex.negate(term), *total.args[place + 1 :])}
        for total in sums
        for place, term in enumerate(total.args)
    )
    mended = (Allowance("", changes).applied([after])[0] for changes in islice(turned, _MOST_SIGNS))
    return any(trial.verdict(replace(reading, nodes=[before, node])) for node in mended)


def _has_a_remark(side: Side) -> bool:
    """Whether there are words in the midst of a side that the reader passed over."""
    spans = (words.span(1) for words in _WORDS.finditer(side.source, *side.span))
    return any(not any(token.start < end and start < token.end for token in side.tokens) for start, end in spans)


def _lost_a_factor(trial: Trial) -> bool:
    """Whether all that one side lacks is a constant such as λ, and in only some of its terms."""
    before, after = trial.as_declared.nodes
    lacking = [v for v in before.variables - after.variables if ex.Property.POSITIVE in v.properties and v.is_scalar]
    if unexplained(trial, trial.as_declared) != {variable.name for variable in lacking}:
        return False
    return trial.slip(trial.as_declared) == "factor" and not differ_by_constants(trial, trial.as_declared)


def _listed(names: Iterable[str]) -> str:
    return " and ".join(map(shown, sorted(names)[:_MOST_NAMED]))


def _repeats_an_index(node: ex.Node) -> bool:
    free = ex.free_indices(node)
    factors = [
        [ex.free_indices(factor) & free for factor in part.args] for part in ex.walk(node) if type(part) is ex.Product
    ]
    return any(sum(index in used for used in product) > 1 for product in factors for index in free)


def _means(node: ex.Node) -> set[ex.Node]:
    return {part for part in ex.walk(node) if isinstance(part, MEANS)}


def _has_other_means(reading: Reading) -> bool:
    return _means(reading.nodes[0]) != _means(reading.nodes[1])


def _is_settled(trial: Trial, reading: Reading) -> bool:
    """Whether every mean is over variables whose distributions are known, and over no other that may be random."""

    def is_known(mean: ex.Node) -> bool:
        fixed = [variable.name for variable in mean.variables if not variable.distribution]
        is_random = type(mean) in (ex.Expectation, ex.Covariance) and len(fixed) < len(mean.variables)
        derived = (name for name in fixed if goes_by_letter(name, trial.after.chain.declared, trial.cues))
        return is_random and not any(map(_is_derived, derived)) and set(fixed).isdisjoint(RESPONSES)

    return all(is_known(mean) for node in reading.nodes for mean in _means(node))


def _is_derived(name: str) -> bool:
    """Whether a name looks like that of an estimate, a residual or another thing made from the data."""
    base, accents, subscript = split_name(name)
    return bool(accents) or base in DERIVED or subscript[:1].isalpha() or (len(base) > 1 and base.isupper())


def _doubt(trial: Trial, reading: Reading) -> str:
    """Something whose meaning is open, and that might account for a difference of any kind."""
    calls = {part.name for node in reading.nodes for part in ex.walk(node) if type(part) is Call} - {DISTRIBUTION}
    definite = {v.name for v in variables_of(*reading.nodes) if ex.Property.SPD in v.properties and len(v.name) == 1}
    matrices = (v for v in variables_of(*reading.nodes) if v.shape.is_matrix and not v.properties)
    factors = {v.name for v in matrices if v.name in ORTHONORMAL}

    def is_open(name: str) -> bool:
        is_unread = any(d.body is None for d in trial.facts.earlier(name, trial.place)[:1])
        base, _, subscript = split_name(name)
        is_system = subscript[:1] in trial.after.chain.clocks and base in _SYSTEM_LETTERS
        is_plain = name in definite or is_system or name.startswith("phi_")
        is_suggestive = name in factors or (_is_derived(name) and not is_plain)
        return (
            name in calls
            or (is_suggestive and goes_by_letter(name, trial.after.chain.declared, trial.cues))
            or (is_unread and name not in (*DESIGNS, *RESPONSES, *PARAMETERS))
        )

    if names := set(filter(is_open, names_in(*reading.nodes) - trial.kept)):
        return f"It would need a fact about {_listed(names)}."
    if not _is_settled(trial, reading) or reading.nodes != trial.as_defined.nodes:
        return _ABOUT_DISTRIBUTIONS
    if _CAPTION.search(trial.before.text):
        return "It would need the fact that is noted in the formula."
    conditions = trial.relevant_conditions
    is_tried = len(conditions) == 1 and type(reading.nodes[0]) is not ex.Equation and trial.impositions(conditions[0])
    if conditions and not is_tried:
        return f"It does not hold by itself, but it may follow from the equation on {where(conditions[-1].terms[-1])}."
    return ""


def differ_by_constants(trial: Trial, reading: Reading) -> bool:
    """Whether the sides are proportional, or a constant apart, as functions of what may be their variable."""
    before, after = trial.with_values(reading)
    shared = [
        variable for variable in variables_of(before) if variable in after.variables and not is_stand_in(variable)
    ]
    usual = [variable for variable in shared if unmarked(variable.name) in PARAMETERS]
    symbols = trial.after.chain.symbols
    if trial.relation == "propto":
        candidates = [trial.wrt] if trial.wrt else usual or shared[: 2 * _MOST_NAMED]
        return any(judge_step(before, after, symbols, "propto", wrt) for wrt in candidates)
    return any(judge_step(before, after, symbols, relation, usual or shared) for relation in ("propto", "+ const"))
