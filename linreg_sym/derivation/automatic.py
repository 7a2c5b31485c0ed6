"""Where a derivation begins: by hand with `start`, or with moves picked for a gradient, a Hessian or a minimum."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from linreg_sym import algebra
from linreg_sym import expr as ex
from linreg_sym.algebra.calculus.derivatives import require_hessian, underlying_variable
from linreg_sym.algebra.scope import holds
from linreg_sym.algebra.simplify.multiplying_out import TooManyTerms
from linreg_sym.algebra.solving.domains import domain, is_refuted
from linreg_sym.algebra.solving.soft_threshold import without_needless_sizes
from linreg_sym.arguments import labelled_value
from linreg_sym.derivation.board import NothingToDo, name_and_parameters
from linreg_sym.derivation.core import Derivation
from linreg_sym.notation import Symbols, declare, infer_symbols, parse

# Multiplying out helps a reader only while the terms fit on a line or two.
MOST_TERMS_SHOWN = 12


def start(
    formula: Any, symbols: str | Symbols | None = None, *, name: str = "", note: str = "", section: str = ""
) -> Derivation:
    """A derivation with one line: a formula, an equation, or a definition such as `E(w) := ||X w - y||^2`."""
    label, body = _labelled(formula, symbols)
    parsed = parse(body, symbols)
    blank, name = Derivation(parsed.symbols).section(section), name or label
    return blank.let(name, parsed, note=note) if name else blank.consider(parsed, note=note)


def _labelled(formula: Any, symbols: str | Symbols | None) -> tuple[str, Any]:
    """The new name in front of a formula, if it has one, and the rest."""
    if not isinstance(formula, str):
        return "", formula
    table = Symbols(is_open=True) if symbols is None else declare(symbols)
    label, value = labelled_value(formula, table)
    if label is None:
        return "", formula
    name, parameters = name_and_parameters(label)
    if symbols is None:
        # Without declarations, y = X w is an equation and not a name for X w.
        is_new = (parameters or ":=" in formula) and name not in infer_symbols([value]).names
    else:
        is_new = name not in table.names
    return (label, value) if is_new else ("", formula)


def _begin(formula: Any, wrt: Any, symbols: str | Symbols | None) -> tuple[Derivation, ex.Node]:
    """The formula under a name, so that later lines can refer to it briefly."""
    begun = start(formula, symbols)
    variable, first = begun._variable(wrt), begun.steps[0]
    if type(first.formula.expr) is ex.Equation:
        raise ex.DerivationError("An equation cannot be differentiated or minimised. Give one of its sides.")
    needed = algebra.unproved(*domain(first.formula.expr))
    if unmet := next((one for place, one in enumerate(needed) if is_refuted(one, needed[:place])), None):
        raise ex.DerivationError(f"The formula has no value anywhere: it needs that {unmet.render(begun._text)}.")
    if first.name is not None or type(first.formula.expr) is ex.Defined:
        return begun, variable
    name = f"{begun._unused('f', 'g', 'J', 'F')}({underlying_variable(variable).name})"
    return Derivation(begun.symbols).let(name, first.formula), variable


def _if_possible(derivation: Derivation, *moves: Callable[[Derivation], Derivation]) -> Derivation:
    for move in moves:
        with suppress(NothingToDo):
            derivation = move(derivation)
    return derivation


def _prepared(derivation: Derivation) -> Derivation:
    """With expectations, integrals and the logarithms of densities worked out."""
    if type(derivation._line) is ex.Defined:
        derivation = derivation.substitute(derivation._line)
    stages = {
        (ex.Expectation, ex.Covariance): Derivation.expectations,
        (ex.Integral,): Derivation.marginalize,
        (ex.NormalDensity, ex.GammaDensity, ex.ProductOver): Derivation.expand_logs,
    }
    return _if_possible(derivation, *(move for kinds, move in stages.items() if ex.contains(derivation._line, *kinds)))


def _tidy_gradient(derivation: Derivation, variable: ex.Node) -> Derivation:
    subject = derivation._subject(variable)
    return derivation.differential(variable).gradient(variable)._ending_with(algebra.gradient(subject.form, variable))


def gradient(formula: Any, wrt: Any, symbols: str | Symbols | None = None) -> Derivation:
    """The derivative by a vector, a matrix or a scalar, found by differentials. It has the shape of the variable.

    >>> print(gradient("ln det(A)", "A", symbols="A: N x N").result)
    A^-T
    """
    begun, variable = _begin(formula, wrt, symbols)
    return _tidy_gradient(_prepared(begun), variable)


def hessian(formula: Any, wrt: Any, symbols: str | Symbols | None = None) -> Derivation:
    """The second derivative of a scalar by a vector or a scalar."""
    begun, variable = _begin(formula, wrt, symbols)
    require_hessian(begun._line, variable)
    return _tidy_gradient(_tidy_gradient(_prepared(begun), variable), variable)


def minimize(formula: Any, wrt: Any, symbols: str | Symbols | None = None) -> Derivation:
    """The point at which a loss is least, with the proof that it is a minimum or the assumption that this needs.

    >>> print(minimize("||X w - y||^2", "w", symbols="X: N x M; y: N; w: M").result)
    (X^T X)^-1 X^T y
    """
    begun, variable = _begin(formula, wrt, symbols)
    if not begun._line.is_scalar or ex.contains(begun._line, ex.ArgMin, ex.ArgMax):
        raise ex.DerivationError("Only a loss can be minimised: give a scalar formula, without an arg min.")
    work = _prepared(begun)
    for line in without_needless_sizes(work._line):
        work = work._then(line)
    if algebra.drop_monotone(ex.ArgMin(work._line, variable), variable):
        work = work.argmin(variable).drop_monotone(variable)
    if not variable.is_scalar:
        work = _if_possible(work, Derivation.to_matrix_form)
    objective = work._subject(variable)
    loss, name = objective.form, work._text(variable)
    if corner := next((part for part in ex.walk(loss) if ex.has_kink(part) and holds(variable)(part)), None):
        try:
            algebra.convex_corner(loss, variable)
        except ex.DerivationError as error:
            raise ex.DerivationError(
                f"With {work._text(corner)} the loss may have corners in {name}, so a zero gradient need not find its "
                "minimum. Cases are taken only for a convex quadratic in a scalar b plus a multiple of |b|."
            ) from error
        return _multiplied_out(work, variable).by_cases(variable).record(name)
    work._tested(objective)
    stationary = (work if objective.is_wrapped else _multiplied_out(work, variable)).gradient(variable).set_to_zero()
    try:
        solved = _if_possible(stationary, lambda equation: equation.solve(variable))
    except ex.DerivationError as error:
        raise ex.DerivationError(f"A minimum was sought where {work._text(stationary._line)}. {error}") from error
    if not solved._facts_about(variable):
        solved = _if_possible(solved, Derivation.use_facts)
    found = solved.record(name).confirm_minimum()
    if found.minima[-1][0].is_local:
        raise ex.DerivationError(f"The only candidate is {name} = {found.result}. {found.steps[-1].notes[-1]}")
    return found


def _multiplied_out(derivation: Derivation, variable: ex.Node) -> Derivation:
    """Expanded in the variable, where a lecturer would: outside sums over rows, and if it stays short."""
    if ex.contains(derivation._line, ex.SumOver):
        return derivation
    with suppress(NothingToDo, TooManyTerms):
        expanded = derivation.expand(underlying_variable(variable))
        sums = [part for part in ex.walk(expanded._line) if type(part) is ex.Sum]
        if sum(len(part.args) for part in sums) <= MOST_TERMS_SHOWN:
            return expanded
    return derivation
