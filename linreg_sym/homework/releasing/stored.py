"""The data in a released notebook: what a self-check needs, and no reference.

Notebooks that were handed out must open in every later release. Format 1 is pinned by a frozen sample in the tests.
"""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

from linreg_sym import algebra
from linreg_sym import expr as ex
from linreg_sym.arguments import unknown_in
from linreg_sym.checking import Verdict
from linreg_sym.evaluation import Budget, NoValue, Undefined
from linreg_sym.homework.assignment.questions import Assignment, Chain, Question
from linreg_sym.homework.assignment.restrictions import has_value_of
from linreg_sym.homework.assignment.rules import Rules
from linreg_sym.homework.errors import HomeworkError
from linreg_sym.homework.releasing.samples import Sample, digest, samples_of
from linreg_sym.notation import Formula, Symbols, declare, read, to_text

FORMAT = 1


@dataclass(frozen=True)
class StoredKey:
    shape: ex.Shape
    is_equation: bool
    samples: tuple[Sample, ...]
    unknown: str | None
    """Given where the reference is an equation in it, or holds up to a constant that is free of it."""
    formula: None = None

    def judge(self, answer: ex.Node, symbols: Symbols, wrt: str | None) -> Verdict:
        return self._judged(answer, symbols).replace(answer=Formula(answer, symbols))

    def _judged(self, answer: ex.Node, symbols: Symbols) -> Verdict:
        if not self.is_equation and answer.shape != self.shape:
            return Verdict("different", f"The answer {answer.shape.describe()}, which is not the shape asked for.")
        node = _comparable(answer, symbols.lookup(self.unknown) if self.unknown else None)
        if node is None or not self.samples:
            return Verdict("undecided", "This answer cannot be checked by its values. It is marked as usual.")
        budget, matches = Budget(), []
        try:
            for sample in self.samples:
                with suppress(Undefined):
                    matches.append(digest(sample.point(node, budget), node) == sample.digest)
        except (NoValue, ex.LimitExceeded) as failure:
            return Verdict("undecided", f"The answer could not be evaluated: {str(failure).rstrip('.')}.")
        if not matches:
            return Verdict("undecided", "The answer has no value at the sample points: something in it is singular.")
        return Verdict("equal", "") if all(matches) else Verdict("different", "Its values are not the expected ones.")


def _twin(unknown: ex.Variable) -> ex.Variable:
    return ex.Variable(f"{unknown.name}'", *unknown.params[1:])


def _comparable(node: ex.Node, unknown: ex.Node | None) -> ex.Node | None:
    """A value that all right answers share: an equation's solution, or a change, in which constants cancel."""
    if type(unknown) is not ex.Variable:
        return None if ex.contains(node, ex.Equation, ex.AnyConstant) else node
    if type(node) is ex.Equation:
        with suppress(ex.DerivationError):
            return [node, *(step.result for step in algebra.solve(node, unknown))][-1].args[1]
        return None
    value = ex.substitute(ex.unfold(node), {ex.AnyConstant(): ex.Number(0)})
    return value - ex.substitute(value, {unknown: _twin(unknown)})


def _unknown(question: Question) -> ex.Variable | None:
    reference, symbols = _reference(question), question.symbols
    if not ex.contains(reference, ex.Equation, ex.AnyConstant):
        return None
    unknown = symbols.lookup(question.wrt) if question.wrt else unknown_in([reference])
    return unknown if type(unknown) is ex.Variable else None


def _reference(question: Question) -> ex.Node:
    assert question.key.formula is not None
    return question.key.formula.expr


def hidden_definitions(question: Question, assignment: Assignment) -> list[ex.Defined]:
    """The definitions from which some question's reference could be read off."""
    references = [
        reference
        for other in assignment.questions
        if type(reference := _reference(other)) is not ex.Equation
        # A chain that is to end at a name has no secret in what the name stands for.
        and (type(reference) is not ex.Defined or reference.name in other.rules.asked)
    ]

    def tells(definition: ex.Defined) -> bool:
        parts = [part for part in ex.walk(ex.unfold(definition)) if part.args and not ex.free_indices(part)]
        return any(
            not ex.contains(part, ex.ByVariable, ex.Expectation, ex.Covariance)
            and part.variables == reference.variables
            and has_value_of(part, reference, question.symbols)
            for part in parts
            for reference in references
        )

    return [node for node in question.symbols.names.values() if type(node) is ex.Defined and tells(node)]


def public_symbols(question: Question, hidden: list[ex.Defined]) -> Symbols:
    """The symbols with each hidden definition turned into a plain variable."""
    return declare(str(question.symbols.with_names(*(ex.Variable(node.name, node.shape) for node in hidden))))


def _stored(question: Question, hidden: list[ex.Defined]) -> dict[str, Any]:
    reference, symbols, chain = _reference(question), question.symbols, question.chain
    # The values of the name asked for would be the answer's own.
    named = [*symbols.variables, *(node for node in hidden if node.name not in question.rules.asked)]
    unknown = _unknown(question)
    values = _comparable(reference, unknown)
    named += [_twin(unknown)] if unknown is not None and not question.key.is_equation else []
    return {
        "id": question.id,
        "prompt": question.prompt,
        "points": question.points,
        "symbols": str(public_symbols(question, hidden)),
        "shape": [str(side) for side in reference.shape],
        "is_equation": question.key.is_equation,
        "wrt": question.wrt,
        "unknown": None if unknown is None else unknown.name,
        "asked": question.rules.asked,
        "quantity": question.rules.quantity,
        "barred": question.rules.barred,
        "forms": question.rules.forms,
        "chain": chain
        and {
            "start": to_text(chain.start, symbols),
            "steps": chain.steps,
            "is_literal": chain.is_literal,
            "opaque": [node.name for node in hidden],
        },
        "samples": [] if values is None else [asdict(sample) for sample in samples_of(values, symbols, named)],
    }


def stored_text(assignment: Assignment) -> str:
    """JSON with all that students may see, a question to a line."""
    stored = (_stored(question, hidden_definitions(question, assignment)) for question in assignment.questions)
    rows = ",\n".join(map(json.dumps, stored))
    head = json.dumps({"format": FORMAT, "title": assignment.title, "introduction": assignment.introduction})
    return f'{head[:-1]}, "questions": [\n{rows}\n]}}'


def load_stored(text: str) -> Assignment:
    try:
        data = json.loads(text)
        if data["format"] > FORMAT:
            raise HomeworkError("This notebook was released by a newer linreg-sym. Upgrade to check your answers.")
        return Assignment(data["title"], tuple(map(_question, data["questions"])), data.get("introduction", ""))
    except (json.JSONDecodeError, KeyError, TypeError, ex.NotationError):
        raise HomeworkError("The data in this cell was changed. Copy the cell from the notebook handed out.") from None


def _question(data: dict[str, Any]) -> Question:
    symbols, wrt = declare(data["symbols"]), data["wrt"]
    shape = declare("A_shape: ({}) x ({})".format(*data["shape"]).replace("*", "")).names["A_shape"].shape
    key = StoredKey(shape, data["is_equation"], tuple(Sample(**sample) for sample in data["samples"]), data["unknown"])
    rules = Rules(tuple(data["asked"]), tuple(data["barred"]), tuple(data["forms"]), quantity=data.get("quantity", ""))
    question = Question(data["id"], data.get("prompt", ""), data.get("points", 1), symbols, key, rules, wrt)
    if (chain := data["chain"]) is None:
        return question
    start = read(chain["start"], symbols, shape, is_literal=True)
    return replace(question, chain=Chain(start, chain["steps"], 0.5, chain["is_literal"], frozenset(chain["opaque"])))
