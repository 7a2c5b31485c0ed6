"""What an answer may not use."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from linreg_sym import expr as ex
from linreg_sym.notation import Symbols

SIZED_INVERSE = re.compile(r"inverse (\w+) x \1")


class Form(NamedTuple):
    phrase: str
    is_shown_by: Callable[[ex.Node], bool]


def _one_of(*kinds: type[ex.Node]) -> Callable[[ex.Node], bool]:
    return lambda node: isinstance(node, kinds)


def _inverts(node: ex.Node) -> bool:
    """Whether the node inverts a matrix, under whatever notation. To invert λI is only to divide."""
    if type(node) is ex.Power:
        exponent = node.exponent
        if type(exponent) is ex.Number and exponent.value >= 0:
            return False
    elif type(node) not in (ex.Inverse, ex.PseudoInverse):
        return False
    factors = [factor for factor in ex.factors_of(node.args[0]) if not factor.is_scalar]
    return node.shape.is_matrix and any(type(factor) is not ex.Identity for factor in factors)


def _has_a_bracketed_sum(node: ex.Node) -> bool:
    multiplies = type(node) in (ex.Product, ex.Transpose, ex.Norm, ex.Trace) or (
        type(node) is ex.Power and type(node.exponent) is ex.Number and node.exponent.value > 1
    )
    return multiplies and any(type(arg) is ex.Sum for arg in node.args)


RESTATEMENTS = {
    "derivative": Form("a derivative operator", _one_of(ex.Derivative, ex.Differential)),
    "argmin": Form("an argmin or an argmax", _one_of(ex.ArgMin, ex.ArgMax)),
    "expectation": Form("an expectation or a variance operator", _one_of(ex.Expectation, ex.Covariance)),
    "integral": Form("an integral", _one_of(ex.Integral)),
    "const": Form("an unnamed constant", _one_of(ex.AnyConstant)),
}
"""What only names the work to be done. It is forbidden unless the question permits it."""
FORMS = RESTATEMENTS | {
    "inverse": Form("the inverse of a matrix", _inverts),
    "pinv": Form("a pseudo-inverse", _one_of(ex.PseudoInverse)),
    "sum": Form("a sum or a product over an index", _one_of(ex.Repeated)),
    "norm": Form("a norm", _one_of(ex.Norm)),
    "trace": Form("a trace", _one_of(ex.Trace)),
    "determinant": Form("a determinant", _one_of(ex.Determinant)),
    "density": Form("a named density", _one_of(ex.NormalDensity, ex.GammaDensity)),
    "brackets": Form("a bracket that can be multiplied out", _has_a_bracketed_sum),
}


def form_called(word: str) -> Form:
    sized = SIZED_INVERSE.fullmatch(word)
    if sized is None:
        return FORMS[word]

    def is_shown_by(node: ex.Node) -> bool:
        # A block matrix or a pseudo-inverse with such a side does the same work.
        sizes = {str(part) for side in node.shape for part in (side, *side.free_symbols)}
        return _inverts(node) and sized[1] in sizes

    return Form(f"an inverse of size {sized[1]} x {sized[1]}", is_shown_by)


class Breach(NamedTuple):
    what: str
    restates: bool

    @property
    def predicate(self) -> str:
        why = "leaves out the work that is asked for" if self.restates else "this question does not allow"
        return f"uses {self.what}, which {why}"


@dataclass(frozen=True)
class Rules:
    """A declared definition is judged by its name alone: one that hides something forbidden is itself listed."""

    asked: tuple[str, ...] = ()
    """The name asked for, and the definitions that give it away."""
    barred: tuple[str, ...] = ()
    forms: tuple[str, ...] = ()
    asked_in_doubt: bool = False
    """Whether the reference is itself just that name, which may then be the right answer."""
    quantity: str = ""
    """The label of the reference, as it was written."""

    def breach(self, answer: ex.Node, declared: Symbols) -> Breach | None:
        parts = list(visible_parts(answer, declared))
        names = [part.name for part in parts if isinstance(part, ex.Variable | ex.Defined)]
        shown = [word for word in self.forms if any(map(form_called(word).is_shown_by, parts))]
        breaches = [Breach(form_called(word).phrase, word in RESTATEMENTS) for word in shown]
        breaches += [Breach(name, name in self.asked) for name in names if name in (*self.asked, *self.barred)]
        return max(breaches, key=lambda breach: breach.restates, default=None)

    @property
    def phrases(self) -> list[str]:
        """What a student is told, beyond the operators that are always forbidden."""
        return [form_called(word).phrase for word in self.forms if word not in RESTATEMENTS]


def visible_parts(root: ex.Node, declared: Symbols) -> Iterator[ex.Node]:
    """Each subtree that the student wrote, their own definitions included."""
    seen, pending = set(), [root]
    while pending:
        node = pending.pop()
        if node not in seen:
            seen.add(node)
            yield node
            if type(node) is not ex.Defined or node.name not in declared.names:
                pending += reversed(node.args)
