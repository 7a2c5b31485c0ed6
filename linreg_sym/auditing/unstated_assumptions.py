"""What an author may have had in mind without saying so. A step that holds under any of it is not blamed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple

from linreg_sym import expr as ex
from linreg_sym.auditing.cues import Cues
from linreg_sym.auditing.facts import names_in
from linreg_sym.auditing.unfolding import bound_variables
from linreg_sym.evaluation import compare, degree, variables_of
from linreg_sym.notation import Symbols, split_name, to_unicode
from linreg_sym.notation.conventions import DERIVED, DESIGNS, PARAMETERS, RESIDUALS, RESPONSES, unmarked

_MOST_SINGLED_OUT = 4


class Support(Enum):
    STATED = auto()  # A sentence has both the symbol and the property.
    MENTIONED = auto()  # The text speaks of the property.
    NONE = auto()


class Allowance(NamedTuple):
    condition: str
    changes: dict[ex.Node, ex.Node]
    support: Support = Support.STATED

    def applied(self, nodes: Sequence[ex.Node]) -> list[ex.Node]:
        return [ex.transform(node, lambda part: self.changes.get(part, part)) for node in nodes]


def _is_root(node: ex.Node) -> bool:
    return type(node) is ex.Power and ex.as_integer(node.exponent) is None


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
    cue: str
    """What the text has to speak of to support it. Without a cue, it goes without saying beside a root."""
    applies: Callable[[ex.Variable], bool]
    imposed: Callable[[ex.Variable], ex.Node]
    replaces: bool = False
    """Whether the variable turns into a formula, which nothing can be differentiated by."""


def _with(*properties: str) -> Callable[[ex.Variable], ex.Node]:
    return lambda variable: ex.Variable(variable.name, variable.shape, frozenset(properties), variable.distribution)


_P = ex.Property
_PROPERTIES = (
    _Property("symmetric", "symmetric", lambda v: _is_square(v) and not v.properties, _with(_P.SYMMETRIC)),
    _Property(
        "positive definite",
        "positive definite",
        lambda v: _is_square(v) and _P.SPD not in v.properties,
        _with(_P.SYMMETRIC, _P.SPD),
    ),
    _Property("positive", "", lambda v: not v.shape.is_matrix and not v.properties, _with(_P.POSITIVE)),
    _Property("diagonal", "diagonal", _is_square, _with(_P.SYMMETRIC, _P.SPD, _P.DIAGONAL)),
    _Property("orthogonal", "orthogonal", lambda v: _is_square(v) and not v.properties, _with(_P.ORTHOGONAL)),
    _Property("a projection", "projection", _is_square, _projection, True),
    _Property(
        "orthonormal in its columns",
        "orthogonal",
        lambda v: v.shape.is_matrix and not v.properties,
        _orthonormal_columns,
        True,
    ),
    _Property("centred", "centred", lambda v: v.shape.rows is not ex.ONE and not _is_square(v), _centred, True),
)
_SELDOM_SAID = ("symmetric", "positive definite")
"""Even a declared matrix may be meant to have these."""


def allowances_for(nodes: Sequence[ex.Node], symbols: Symbols, declared: Symbols, cues: Cues) -> Iterator[Allowance]:
    """Without support in the text, only a square matrix that nobody declared may be of a special kind."""
    variables, varied = variables_of(*nodes), bound_variables(*nodes)
    for kind in _PROPERTIES:
        is_supported = kind.cue in cues.mentioned
        if not kind.cue and not any(_is_root(part) for node in nodes for part in ex.walk(node)):
            continue
        chosen = [v for v in variables if kind.applies(v) and not (kind.replaces and v.name in varied)]
        if kind.cue and not is_supported and kind.cue not in (*_SELDOM_SAID, *cues.passed):
            chosen = [v for v in chosen if v.name not in declared.names and v.shape.is_matrix and kind.cue != "centred"]
        stated = [v for v in chosen if (v.name, kind.cue) in cues.stated]
        singles = [[variable] for variable in chosen] if len(chosen) <= _MOST_SINGLED_OUT else []
        for group in filter(None, dict.fromkeys(map(tuple, [stated, *singles, chosen]))):
            support = (
                Support.STATED
                if list(group) == stated or not kind.cue
                else Support.MENTIONED
                if is_supported
                else Support.NONE
            )
            subject = " and ".join(map(to_unicode, group)) + (" are" if len(group) > 1 else " is")
            yield Allowance(f"{subject} {kind.words}", {v: kind.imposed(v) for v in group}, support)
    is_said = not cues.mentioned.isdisjoint(("least squares", "projection"))
    free = set() if is_said else {name for name in declared.names if name in DERIVED}
    for allowance in _least_squares(nodes, symbols, free):
        is_marked = all(unmarked(name) != name for variable in allowance.changes for name in names_in(variable))
        yield allowance._replace(support=(Support.NONE, Support.MENTIONED, Support.STATED)[is_said + is_marked])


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
