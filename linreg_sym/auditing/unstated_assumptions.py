"""What an author may have had in mind without saying so. A step that holds under any of it is not blamed."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from linreg_sym import expr as ex
from linreg_sym.auditing.unfolding import bound_variables
from linreg_sym.evaluation import compare, degree, variables_of
from linreg_sym.notation import Symbols, split_name, to_unicode
from linreg_sym.notation.conventions import DERIVED, DESIGNS, ORTHONORMAL, PARAMETERS, RESIDUALS, RESPONSES, unmarked

_SYMMETRIC = frozenset({ex.Property.SYMMETRIC})
_SPD = _SYMMETRIC | {ex.Property.SPD}
_MOST_SINGLED_OUT = 4


class Allowance(NamedTuple):
    condition: str
    changes: dict[ex.Node, ex.Node]

    def applied(self, nodes: Sequence[ex.Node]) -> list[ex.Node]:
        return [ex.transform(node, lambda part: self.changes.get(part, part)) for node in nodes]


def _having(variable: ex.Variable, properties: frozenset[str]) -> ex.Node:
    return ex.Variable(variable.name, variable.shape, properties, variable.distribution)


def _is_square(variable: ex.Variable) -> bool:
    return variable.shape.is_matrix and variable.shape.is_square


def _projection(variable: ex.Variable) -> ex.Node:
    direction = ex.Variable(variable.name, ex.Shape(variable.shape.rows, ex.ONE))
    return ex.Quotient(direction * direction.T, direction.T * direction)


def _orthonormal_columns(variable: ex.Variable) -> ex.Node:
    return variable * ex.invert(ex.sqrt(variable.T * variable))


def _centred(variable: ex.Variable) -> ex.Node:
    ones = ex.Ones(variable.shape.rows)
    return variable - ex.Quotient(ex.Product(ones, ones.T, variable), ex.size_node(variable.shape.rows))


class _Property(NamedTuple):
    words: str
    applies: Callable[[ex.Variable], bool]
    imposed: Callable[[ex.Variable], ex.Node]
    replaces: bool = False
    """Whether the variable turns into a formula, which nothing can be differentiated by."""
    letters: str = ""
    cue: str = ""
    """A rare property is tried only for the usual `letters`, or if the document has this cue."""


_GENERAL = (
    _Property("symmetric", lambda v: _is_square(v) and not v.properties, lambda v: _having(v, _SYMMETRIC)),
    _Property("positive definite", lambda v: _is_square(v) and v.properties <= _SYMMETRIC, lambda v: _having(v, _SPD)),
    _Property(
        "positive",
        lambda v: not v.shape.is_matrix and not v.properties,
        lambda v: _having(v, frozenset({ex.Property.POSITIVE})),
    ),
)
_SPECIAL = (
    _Property(
        "diagonal", _is_square, lambda v: _having(v, _SPD | {ex.Property.DIAGONAL}), False, "D Lambda W R", "diagonal"
    ),
    _Property(
        "orthogonal",
        _is_square,
        lambda v: _having(v, frozenset({ex.Property.ORTHOGONAL})),
        False,
        "Q U V R",
        "orthogonal",
    ),
    _Property("a projection", _is_square, _projection, True, "H P M R C", "projection"),
    _Property(
        "orthonormal in its columns", lambda v: v.shape.is_matrix, _orthonormal_columns, True, "Q U V", "orthonormal"
    ),
    _Property("centred", lambda v: v.shape.rows is not ex.ONE and not _is_square(v), _centred, True, "e", "centred"),
)


_CUES = {
    "diagonal": r"diagonal",
    "orthogonal": r"ortho(?:gonal|normal)|rotation|unitary|eigenvector|singular v|svd\b|qr\b",
    "orthonormal": r"orthonormal|eigenvector|singular v|svd\b|qr\b",
    "projection": r"idempotent|projection|projector|(?:hat|cent(?:e?ring)) matri|residual[- ](?:maker|forming)",
    "residual": r"residual",
    "centred": r"cent(?:e?red|e?ring)\b|cent(?:er|re)s? (?:the|each|all|both|our)\b|de-?mean",
    "einstein": r"einstein(?:'s)? (?:sum|convention|notation)",
}


def cues_in(prose: str) -> frozenset[str]:
    """The words of a document that call for rarer readings."""
    return frozenset(cue for cue, words in _CUES.items() if re.search(rf"\b(?:{words})", prose))


def goes_by_letter(name: str, declared: Symbols, cues: frozenset[str]) -> bool:
    """Whether a name may have its usual meaning. A declared H is any matrix, unless the text speaks of projections."""
    base, accents, _ = split_name(name)
    if name not in declared.names or accents or unmarked(name) != name:
        return True
    cue = "orthogonal" if base in ORTHONORMAL else "residual" if base in RESIDUALS else "projection"
    return base in (*ORTHONORMAL, *DERIVED) and cue in cues


def allowances_for(
    nodes: Sequence[ex.Node], symbols: Symbols, declared: Symbols, cues: frozenset[str]
) -> Iterator[Allowance]:
    yield from _with_properties(nodes, _GENERAL, cues, declared)
    free = {name for name in DERIVED if not goes_by_letter(name, declared, cues)}
    yield from _least_squares(nodes, symbols, free)
    yield from _with_properties(nodes, _SPECIAL, cues, declared)


def _with_properties(
    nodes: Sequence[ex.Node], properties: Sequence[_Property], cues: frozenset[str], declared: Symbols
) -> Iterator[Allowance]:
    variables, varied = variables_of(*nodes), bound_variables(*nodes)
    definite = {variable for variable in declared.variables if ex.Property.SPD in variable.properties}
    for kind in properties:
        chosen = [v for v in variables if kind.applies(v)]
        if kind.cue and kind.cue not in cues:
            usual = [v for v in chosen if split_name(v.name).base in kind.letters.split()]
            chosen = [v for v in usual if goes_by_letter(v.name, declared, cues)]
        chosen = [v for v in chosen if not (kind.replaces and v.name in varied)]
        # The only positive definite matrix with orthonormal columns is the identity.
        chosen = [v for v in chosen if not (kind.cue.startswith("ortho") and v in definite)]
        singles = [[variable] for variable in chosen] if len(chosen) <= _MOST_SINGLED_OUT else []
        for group in singles + [chosen] * (len(chosen) > 1):
            subject = " and ".join(map(to_unicode, group)) + (" are" if len(group) > 1 else " is")
            yield Allowance(f"{subject} {kind.words}", {variable: kind.imposed(variable) for variable in group})


def _least_squares(nodes: Sequence[ex.Node], symbols: Symbols, free: set[str]) -> Iterator[Allowance]:
    """The estimates, fitted values and residuals as those of ordinary least squares; then the parameters too."""
    varied = bound_variables(*nodes)
    variables = [variable for variable in variables_of(*nodes) if variable.name not in {*varied, *free}]
    for values in _fits({variable.name: variable for variable in (*symbols.variables, *variables)}):
        found = ((variable, values.get(variable.name) or values.get(unmarked(variable.name))) for variable in variables)
        every: dict[ex.Node, ex.Node] = {
            variable: value for variable, value in found if value and value.shape == variable.shape
        }
        plain = {v for v in variables if split_name(v.name).base in PARAMETERS and unmarked(v.name) == v.name}
        derived = {variable: value for variable, value in every.items() if variable not in plain}
        for changes in filter(None, (derived, every)):
            verb = "come" if len(changes) > 1 else "comes"
            yield Allowance(f"{' and '.join(map(to_unicode, changes))} {verb} from least squares", changes)


def _fits(known: Mapping[str, ex.Variable]) -> Iterator[dict[str, ex.Node]]:
    """The usual names in a multiple and in a simple regression, and what they stand for."""
    targets = next((known[name] for name in RESPONSES if name in known and not known[name].is_scalar), None)
    if targets is None:
        return
    rows = targets.shape.rows
    designs: list[ex.Node] = [known[name] for name in DESIGNS if name in known and known[name].shape.is_matrix]
    if "x" in known and known["x"].shape == targets.shape and targets.shape.is_column:
        designs.append(ex.Beside(ex.Ones(rows), known["x"]))
    for design in (design for design in designs if design.shape.rows == rows):
        estimator = ex.invert(design.T * design) * design.T
        weights, hat = estimator * targets, design * estimator
        values = dict.fromkeys((*PARAMETERS, "b", "B"), weights) | {f"{targets.name}_hat": hat * targets, "H": hat}
        values |= dict.fromkeys(RESIDUALS, targets - hat * targets)
        if type(design) is ex.Beside:
            intercept, slope = (ex.Entry(weights, ex.Number(row), ex.Number(1)) for row in (1, 2))
            values |= dict.fromkeys(("alpha", "a", *(f"{base}_0" for base in (*PARAMETERS, "b"))), intercept)
            values |= dict.fromkeys(("beta", "b", *(f"{base}_1" for base in (*PARAMETERS, "b"))), slope)
        yield values


def imposing(left: ex.Node, right: ex.Node, nodes: Sequence[ex.Node], condition: str) -> Iterator[Allowance]:
    """Ways to make a stated equation hold: by moving a variable in which it is linear to the nearest solution."""
    residual = ex.Sum(left, ex.negate(right))
    residual = ex.transpose(residual) if residual.shape.is_row else residual
    if residual.shape.is_matrix or ex.free_indices(residual):
        return
    varied = bound_variables(*nodes)
    # Parameters and residuals move before the data do.
    variables = sorted(variables_of(residual), key=lambda variable: variable.name in ("x", "y", "t", "lambda"))
    for variable in variables:
        if variable.name in varied or variable.shape.cols is not ex.ONE or variable.properties:
            continue
        if degree(residual, [variable]) != 1 or (variable.is_scalar and not residual.is_scalar):
            continue
        with suppress(ex.NotationError):
            slope = ex.Derivative(residual, variable)
            jacobian = slope.T if residual.is_scalar else slope
            moved = variable - ex.Product(jacobian.T, ex.Inverse(ex.Product(jacobian, jacobian.T)), residual)
            allowance = Allowance(condition, {variable: moved})
            if (
                variable.name not in bound_variables(residual)
                and compare(*allowance.applied([left, right])).status == "equal"
            ):
                yield allowance
                return
