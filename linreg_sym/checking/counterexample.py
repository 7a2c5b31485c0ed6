"""A point at which two formulas part, written so that it can be redone by hand or pasted into NumPy."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from math import isfinite
from textwrap import indent
from typing import Any

from linreg_sym import expr as ex
from linreg_sym.checking.wording import ANSWER, Roles, Words, joined, say, worded
from linreg_sym.evaluation import (
    Imprecise,
    NoValue,
    Point,
    Table,
    Value,
    as_floats,
    as_text,
    distributions_at,
    inputs_of,
    same,
    unshared_terms,
    variables_of,
)
from linreg_sym.notation import python_name, to_unicode

_INPUT_DIGITS = 17
_MORE_BITS = (1536, 6144, 24576)
_MOST_SHOWN = 150


@dataclass(frozen=True)
class Counterexample:
    """`inputs` are keyword arguments for compiled functions. `answer` is None where the answer has no value."""

    sizes: dict[str, int]
    inputs: dict[str, Any]
    answer: Any
    reference: Any
    code: str = field(repr=False)
    """Assignments that set the inputs up in NumPy."""
    comments: Words = field(repr=False)
    """What the two sides come to, a line each."""
    roles: Roles = field(default=ANSWER, repr=False)

    @property
    def outcome(self) -> str:
        return indent(worded(self.comments, self.roles), "# ")

    def __str__(self) -> str:
        return f"{self.code}\n{self.outcome}".strip()

    def as_dict(self) -> dict[str, Any]:
        values = {"answer": _finite(self.answer), "reference": _finite(self.reference)}
        return {"sizes": self.sizes, "inputs": self.inputs, **values, "text": str(self)}


def _finite(value: Any) -> Any:
    """JSON has no infinity."""
    if isinstance(value, list):
        return [_finite(item) for item in value]
    return value if value is None or isfinite(value) else str(value)


def written(value: Value, shape: ex.Shape, digits: int = 6) -> str:
    rows = as_text(value, digits)
    if shape.is_scalar:
        return rows[0][0]
    cells = [cell for row in rows for cell in row] if shape.is_vector else [f"[{', '.join(row)}]" for row in rows]
    return f"[{', '.join(cells)}]"


def counterexample_with(
    point: Point, reference: ex.Node, variables: list[Any], answer: Any, shown: str, *others: ex.Node
) -> Counterexample:
    """For an answer whose value is known already, with the text `shown` for it."""
    sizes = {str(symbol): size for symbol, size in point.sizes.items()}
    indices = [name for name in point.given if type(name) is ex.Index]
    lines = [f"{', '.join(map(python_name, sizes))} = {', '.join(map(str, sizes.values()))}"] if sizes else []
    lines += [f"{index.name} = {point.value(index)}  # counted from 1" for index in indices]
    tables = []
    with suppress(NoValue):
        tables = distributions_at(point, reference, *others)
    if tables:
        averaged = {variable for table in tables for variable in table.variables}
        averaged -= set().union(*map(inputs_of, (reference, *others)))
        variables = [variable for variable in variables if variable not in averaged]
    for variable in variables:
        text = written(point.value(variable), variable.shape, _INPUT_DIGITS)
        lines.append(f"{python_name(variable.name)} = {text if variable.is_scalar else f'np.array({text})'}")
    lines += [line for table in tables for line in _table_lines(table)]
    for slope in ex.bare_derivatives(reference, *others) if point.run.dependence else ():
        with suppress(NoValue):
            lines.append(f"# {to_unicode(slope)} = {written(point.value(slope), slope.shape)}")
    inputs = {python_name(part.name): as_floats(point.value(part), part.shape) for part in [*variables, *indices]}
    code, ours = "\n".join(lines), say("{answer_label} {shown}", shown=shown)
    try:
        expected = point.value(reference)
    except NoValue:
        return Counterexample(sizes, inputs, answer, None, code, ours)
    theirs = say("{reference_label} {shown}", shown=_brief(written(expected, reference.shape)))
    comments = joined(ours, theirs, between="\n")
    return Counterexample(sizes, inputs, answer, as_floats(expected, reference.shape), code, comments)


def _table_lines(table: Table) -> Iterator[str]:
    for weight, values in table.outcomes:
        parts = []
        for variable, value in zip(table.variables, values, strict=True):
            name, shape = python_name(variable.name), variable.shape
            if variable.distribution and variable.distribution.by_rows:
                name, shape = f"{name}[i], independently for each i,", ex.Shape(shape.cols, ex.ONE)
            parts.append(f"{name} is {written(value, shape)}")
        yield f"# With probability {written(weight, ex.SCALAR)}, {' and '.join(parts)}"


def _brief(text: str) -> str:
    return text if text.count(",") < _MOST_SHOWN else ",".join(text.split(",")[:_MOST_SHOWN]) + ", ..."


def counterexample_at(point: Point, answer: ex.Node, reference: ex.Node) -> Counterexample | None:
    """None if writing the point out would pass the limit on work."""
    try:
        return _counterexample(point, answer, reference)
    except ex.LimitExceeded:
        return None


def _sharp(point: Point, answer: ex.Node, reference: ex.Node) -> Point:
    """The point at a precision that shows the difference."""
    for finer in (point, *map(point.refined, _MORE_BITS)):
        try:
            if same(finer.value(answer), finer.value(reference)) is False:
                return finer
        except Imprecise:
            continue
        except NoValue:
            break
    return point


def _counterexample(point: Point, answer: ex.Node, reference: ex.Node) -> Counterexample:
    point, variables = _sharp(point, answer, reference), variables_of(reference, answer)
    try:
        value = point.value(answer)
    except NoValue as failure:
        return counterexample_with(point, reference, variables, None, f"none, because {failure}")
    shown = written(value, answer.shape)
    with suppress(NoValue):
        if answer.shape == reference.shape and shown == written(point.value(reference), answer.shape):
            ours, theirs = unshared_terms(answer, reference)
            shown += f", which is off by {written(point.value(ours - theirs), answer.shape)}"
    return counterexample_with(point, reference, variables, as_floats(value, answer.shape), _brief(shown), answer)
