"""The general term behind `x_1 y_2, ..., x_{N-1} y_N`, found from the places in which its ends differ."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

import sympy

from linreg_sym.notation.parsing.syntax import Syntax, product_of

Path = tuple[int, ...]
Differences = dict[Path, tuple[sympy.Expr, sympy.Expr]]
IsCount = Callable[[str], bool]
"""Whether a name can be a whole number, as a size or an index can."""


class Pattern(NamedTuple):
    """The term for each whole number from `first` to `last`. `places` has what stands where, in terms of `STEP`."""

    model: Syntax
    places: Mapping[Path, sympy.Expr]
    first: sympy.Expr
    last: sympy.Expr

    def term(self, step: sympy.Expr) -> Syntax:
        return _filled(self.model, {path: sympy.expand(at.subs(STEP, step)) for path, at in self.places.items()})


STEP = sympy.Dummy("step")


def polynomial(syntax: Syntax, is_count: IsCount) -> sympy.Expr | None:
    if syntax.kind == "number":
        return sympy.Integer(syntax.value) if syntax.value.isdecimal() and len(syntax.value) < 10 else None
    if syntax.kind == "name":
        return sympy.Symbol(syntax.value) if is_count(syntax.value) else None
    if syntax.kind not in ("sum", "neg", "product", "bracket") or len(syntax.children) > 4:
        return None
    parts = [polynomial(child, is_count) for child in syntax.children]
    if None in parts:
        return None
    return sympy.Add(*parts) if syntax.kind == "sum" else sympy.Mul(-1 if syntax.kind == "neg" else 1, *parts)


def as_syntax(number: sympy.Expr, place: Syntax) -> Syntax:
    """A linear polynomial, as if it were written at this place."""

    def made(kind: str, *children: Syntax, value: str = "") -> Syntax:
        return Syntax(kind, children, value, place.start, place.end)

    if number.is_Add:
        return made("sum", *(as_syntax(term, place) for term in number.as_ordered_terms()))
    if number.could_extract_minus_sign():
        return made("neg", as_syntax(-number, place))
    if number.is_Mul:  # A bare product in a subscript would be two indices.
        return made("sum", made("product", *(as_syntax(factor, place) for factor in number.args)))
    return made("number" if number.is_Integer else "name", value=str(number))


def _filled(model: Syntax, values: Mapping[Path, sympy.Expr], path: Path = ()) -> Syntax:
    if path in values:
        return as_syntax(values[path], model)._replace(joint=model.joint)
    if not any(place[: len(path)] == path for place in values):
        return model
    children = tuple(_filled(child, values, (*path, place)) for place, child in enumerate(model.children))
    is_new_script = model.kind == "subscript" and children[1] is not model.children[1]
    return model._replace(children=children, value="…" if is_new_script else model.value)


def like(syntax: Syntax, model: Syntax) -> Syntax:
    """With the exponents 1 and 0 written out wherever the model has a power: x^1 for x, and w_0 x^0 for w_0."""
    last = model.factors()[-1]
    if last.kind == "power" and last.children[0].kind != "number":
        unit = last._replace(children=(last.children[0], as_syntax(sympy.S.Zero, syntax)))
        if last is model and (syntax.is_name("I") or (syntax.kind, syntax.value) == ("number", "1")):
            return unit
        if len(syntax.factors()) == len(model.factors()) - 1:
            syntax = product_of([*syntax.factors(), unit])
    if model.kind == "power" and syntax.kind != "power":
        return syntax._replace(kind="power", children=(syntax, as_syntax(sympy.S.One, syntax)), value=model.value)
    if syntax.kind != model.kind or len(syntax.children) != len(model.children):
        return syntax
    return syntax._replace(children=tuple(map(like, syntax.children, model.children)))


def differences(left: Syntax, right: Syntax, is_count: IsCount, path: Path = ()) -> Differences | None:
    """The whole numbers in which two pieces differ, or None if they differ in anything else."""
    is_alike = left.kind == right.kind and (left.value == right.value or left.kind == "subscript")
    if is_alike and len(left.children) == len(right.children):
        pairs = enumerate(zip(left.children, right.children, strict=True))
        parts = [differences(ours, theirs, is_count, (*path, place)) for place, (ours, theirs) in pairs]
        is_one_number = left.kind in ("sum", "neg") and any(parts) and polynomial(left, is_count) is not None
        if None not in parts and not is_one_number:
            return {place: pair for part in parts for place, pair in (part or {}).items()}
    ours, theirs = polynomial(left, is_count), polynomial(right, is_count)
    if ours is None or theirs is None:
        return None
    return {path: (ours, theirs)} if sympy.expand(ours - theirs) else {}


def _count_of_steps(ends: Differences, steps: Mapping[Path, sympy.Expr] | None, is_group: bool) -> sympy.Expr | None:
    """From a neighbour's `steps`; or else the smallest change, if nothing hints at a longer stride."""
    path = min(ends, key=lambda at: abs(_slope(ends[at][1] - ends[at][0])))
    start, end = ends[path]
    if steps is not None:
        return sympy.expand((end - start) / steps[path])
    slope = _slope(end - start)
    if is_group and len(set(ends.values())) > 1:
        return None  # x_1 - x_2 + ... + x_{N-1} - x_N
    if not (end - start).is_Integer and abs(slope) != 1 and (is_group or start != 1):
        return None  # x_2 + ... + x_{2N}
    return sympy.expand((end - start) * sympy.sign(slope))


def _slope(number: sympy.Expr) -> sympy.Expr:
    """A number that has the sign of the polynomial for large sizes. In N - M the writer knows which is larger."""
    terms = sympy.expand(number).as_coefficients_dict()
    slopes = [slope for term, slope in terms.items() if term != 1]
    return max(slopes) if slopes else number


def pattern_between(
    left: Syntax, right: Syntax, neighbours: list[tuple[Syntax, int]], is_count: IsCount, is_group: bool
) -> Pattern | None:
    """A neighbour is the term before the left end (-1) or after the right one (1), and tells the stride."""
    left, right = like(left, right), like(right, left)
    ends = differences(left, right, is_count)
    if not ends:
        return None
    steps = None
    for neighbour, side in neighbours:
        near = differences(like(neighbour, right), right if side > 0 else left, is_count) or {}
        strides = {path: sympy.expand(side * (theirs - ours)) for path, (theirs, ours) in near.items()}
        if near and all(stride.is_Integer for stride in strides.values()) and not near.keys() > ends.keys():
            if near.keys() != ends.keys():
                return None  # A_11 + A_12 + ... + A_NN
            steps = steps or strides
    count = _count_of_steps(ends, steps, is_group)
    if count is None or _slope(count) <= 0 or not _is_linear(count):
        return None
    slopes = {path: sympy.cancel((end - start) / count) for path, (start, end) in ends.items()}
    if not all(slope.is_Integer and _is_linear(ends[path][0]) for path, slope in slopes.items()):
        return None
    if steps not in (None, slopes):
        return None
    first = next((ends[path][0] for path, slope in slopes.items() if slope == 1), sympy.S.One)
    places = {path: ends[path][0] + slope * (STEP - first) for path, slope in slopes.items()}
    return Pattern(right, places, first, sympy.expand(first + count))


def _is_linear(number: sympy.Expr) -> bool:
    terms = sympy.expand(number).as_coefficients_dict().items()
    return all(factor.is_Integer and (term == 1 or term.is_Symbol) for term, factor in terms)
