"""Naming a slip: small repairs of the answer are tried, and the first that makes it right gives the name."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, lru_cache, partial

from linreg_sym import expr as ex
from linreg_sym.checking.judging import REASONED
from linreg_sym.checking.mistakes.repairs import Draft, Filled, is_general_square, ready
from linreg_sym.checking.verdict import Mistake
from linreg_sym.evaluation import Budget, Reference, compare, variables_of
from linreg_sym.notation import Symbols, Syntax, parse_syntax, to_latex

_MOST_PIECES = 60_000
"""Over all the repairs that are read."""
_LARGEST_ANSWER = 1_500
_MOST_PARTS = 3
"""Into so many one term may fall, as ln(2πσ²) does."""

SENTENCES = {
    "identity": "Look at where a scalar meets a matrix: an identity matrix is missing, or out of place.",
    "sign": "A sign is wrong.",
    "transpose": "A transpose is missing, or out of place.",
    "order": "Factors are in the wrong order: matrix products do not commute.",
    "inverse": "An inverse is missing, or out of place.",
    "symmetry": "This treats a matrix as symmetric, which it need not be.",
    "factor": "A scalar factor is missing or wrong.",
    "symbol": "One symbol stands where another belongs.",
    "extra-term": "There is a term too many.",
    "missing-term": "A term is missing.",
}
# Where several fit, the one that changes least comes first.
_REPAIRS: tuple[tuple[str, Callable[[Draft], Iterator[Syntax | Filled]]], ...] = (
    ("identity", Draft.identities),
    ("sign", Draft.signs),
    ("transpose", Draft.transposes),
    ("order", Draft.orders),
    ("transpose", Draft.wider_transposes),
    ("symmetry", Draft.symmetries),
    ("extra-term", Draft.extra_terms),
    ("factor", Draft.numbers),
    ("symbol", Draft.swapped_letters),
    ("inverse", Draft.inverses),
    ("symbol", Draft.other_symbols),
    ("missing-term", Draft.missing_offsets),
    ("factor", Draft.factors),
    ("missing-term", Draft.missing_terms),
)
Mends = Callable[[ex.Node], bool]


def find_mistake(
    answer: ex.Node, reference: ex.Node, symbols: Symbols, written: Syntax | None = None
) -> Mistake | None:
    """The slip in an answer that differs from its reference, if undoing one makes it right."""
    budget = Budget()
    found = find_repair(answer, reference, symbols, _equals(reference, symbols, budget))
    if found is None and answer.shape == reference.shape:
        with suppress(ex.LimitExceeded, ex.DerivationError):
            budget.spend(1)
            found = _by_symmetry(answer, reference, symbols, budget) or _by_terms(answer, reference, symbols, budget)
    return found


def find_mistake_in_text(text: str, reference: ex.Node, symbols: Symbols) -> Mistake | None:
    """The same for an answer whose shapes do not conform."""
    try:
        syntax = parse_syntax(text, symbols)
    except ex.NotationError:
        return None
    return find_repair(syntax, reference, symbols, _equals(reference, symbols, Budget()))


def find_repair(
    answer: ex.Node | Syntax, reference: ex.Node, symbols: Symbols, mends: Mends, written: Syntax | None = None
) -> Mistake | None:
    """The kind of the first repair that passes the test `mends`. The search gives up at a fixed amount of work."""
    written = _as_written(answer, symbols) if isinstance(answer, ex.Node) else answer
    size = sum(1 for _ in written.walk())
    if size > _LARGEST_ANSWER:
        return None
    draft = Draft(written, reference, _forms_of(reference, symbols), symbols)
    meaning = cache(partial(_meaning, draft))
    tried: set[Syntax | Filled] = {draft.root}
    with suppress(ex.LimitExceeded):
        for name, repairs in _REPAIRS:
            for repaired in repairs(draft):
                if len(tried) * size > _MOST_PIECES:
                    return None
                if repaired not in tried:
                    tried.add(repaired)
                    node = meaning(repaired.form if isinstance(repaired, Filled) else repaired)
                    if node and mends(repaired.into(node) if isinstance(repaired, Filled) else node):
                        return _named(name)
    return None


def _named(name: str) -> Mistake:
    return Mistake(name, SENTENCES[name])


def _worked_out(node: ex.Node) -> ex.Node:
    """The formula with its derivatives and logarithms written out, which shows more of its terms and factors."""
    if not ex.contains(node, ex.Derivative, ex.Apply):
        return node
    from linreg_sym import algebra

    with suppress(ex.DerivationError, ex.LimitExceeded):
        if ex.contains(node, ex.Derivative):
            node = algebra.carry_out_derivatives(node).result
        node = next((rewrite.result for rewrite in reversed(algebra.expand_logs(node))), node)
    return node


def _as_written(node: ex.Node, symbols: Symbols) -> Syntax:
    try:
        return parse_syntax(to_latex(node, symbols), symbols)
    except ex.NotationError:
        return ready(node)


@lru_cache(maxsize=64)
def _forms_of(reference: ex.Node, symbols: Symbols) -> Syntax:
    forms = dict.fromkeys((reference, _worked_out(reference)))
    return Syntax("list", tuple(_as_written(form, symbols) for form in forms))


def _meaning(draft: Draft, syntax: Syntax) -> ex.Node | None:
    if type(draft.reference) is ex.Equation:
        return draft.reader.meaning(syntax)
    node = draft.reader.meaning(syntax, draft.reference.shape)
    return node if node is not None and node.shape == draft.reference.shape else None


def _equals(reference: ex.Node, symbols: Symbols, budget: Budget) -> Mends:
    screen = Reference(reference, symbols.at_least, budget)

    def by_reasoning(candidate: ex.Node) -> bool:
        from linreg_sym.checking.reasoning import judge_step

        budget.spend(1)
        return bool(judge_step(reference, candidate, symbols, budget=budget))

    def by_values(candidate: ex.Node) -> bool:
        return screen.agrees(candidate) and compare(candidate, reference, symbols.at_least, budget).status == "equal"

    return by_reasoning if ex.contains(reference, ex.Equation, *REASONED) else by_values


def _by_symmetry(answer: ex.Node, reference: ex.Node, symbols: Symbols, budget: Budget) -> Mistake | None:
    """Whether the answer is right wherever a square matrix is symmetric."""
    general = [variable for variable in variables_of(answer) if is_general_square(variable)]
    for chosen in [[variable] for variable in general[:4]] + [general] * (len(general) > 1):
        changes: dict[ex.Node, ex.Node] = {
            v: ex.Variable(v.name, v.shape, v.properties | {ex.Property.SYMMETRIC}) for v in chosen
        }
        ours, theirs = (ex.substitute(side, changes) for side in (answer, reference))
        if compare(ours, theirs, symbols.at_least, budget).status == "equal":
            return _named("symmetry")
    return None


def _by_terms(answer: ex.Node, reference: ex.Node, symbols: Symbols, budget: Budget) -> Mistake | None:
    """Whether the two, multiplied out, part in a term that neither need show as it is written."""
    from linreg_sym.algebra.simplify.multiplying_out import multiplied_out

    ours, theirs = (ex.unfold(_worked_out(side)) for side in (answer, reference))
    gap = multiplied_out(theirs - ours)
    if not 0 < len(gap) <= _MOST_PARTS or ex.is_zero(ours) or ex.is_zero(theirs):
        return None
    if compare(ex.add(answer, *(term.node for term in gap)), reference, symbols.at_least, budget).status != "equal":
        return None
    count = len(multiplied_out(ours))
    lacking = len(multiplied_out(theirs)) - count
    if abs(lacking) == len(gap):
        return _named("missing-term" if lacking > 0 else "extra-term")
    if lacking == 0 and len(gap) == 1:
        return _named("sign" if len(multiplied_out(theirs + ours)) < count else "factor")
    return None
