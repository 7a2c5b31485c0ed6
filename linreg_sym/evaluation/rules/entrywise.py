"""Rules for the nodes that act on each entry."""

from __future__ import annotations

from collections.abc import Callable
from itertools import repeat

from flint import fmpq

from linreg_sym import expr as ex
from linreg_sym.evaluation.interpreter import Scope, value_of
from linreg_sym.evaluation.rules.algebraic import note_hidden_kinks, scalar_power
from linreg_sym.evaluation.values import arithmetic, elementary
from linreg_sym.evaluation.values.arithmetic import MATRICES, UNIT, Value, dimensions, entries, primal

_HOLDS_FOR_SIGNS = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
_SATURATING = ("tanh", "sigmoid", "softplus", "sinh", "cosh")
_SLOW = ("gammafn", "digamma", "trigamma")


def _each(scope: Scope, function: Callable[..., Value], *operands: Value) -> Value:
    """Apply to corresponding entries. A scalar goes with every entry."""
    arrays = [operand for operand in operands if type(primal(operand)) in MATRICES]
    if not arrays:
        return function(*operands)
    rows, cols = dimensions(arrays[0])
    scope.run.budget.spend(2 * rows * cols * sum(map(arithmetic.width, operands)))
    columns = [entries(part) if type(primal(part)) in MATRICES else repeat(part) for part in operands]
    return arithmetic.matrix(rows, cols, list(map(function, *columns)))


@value_of(ex.Hadamard)
def _hadamard(node: ex.Hadamard, scope: Scope) -> Value:
    factors = [scope.value(factor) for factor in node.args]
    return scope.fold(lambda left, right: _each(scope, arithmetic.multiply, left, right), factors)


@value_of(ex.EntryPower)
def _entry_power(node: ex.EntryPower, scope: Scope) -> Value:
    def raised(base: Value, exponent: Value) -> Value:
        return scope.settle(scalar_power(node, scope, base, exponent))

    result = _each(scope, raised, scope.value(node.base), scope.value(node.exponent))
    scope.run.mingled.append(entries(primal(result)))
    return result


@value_of(ex.Apply)
def _apply(node: ex.Apply, scope: Scope) -> Value:
    operand, run = scope.value(node.operand), scope.run
    if ex.has_kink(node) or node.function == "log":
        scope.switch(node, operand)
    note_hidden_kinks(node, scope)
    if ex.has_kink(node):
        return _each(scope, {"sign": scope.sign, "abs": elementary.absolute}[node.function], operand)
    slowness = 30 * 4**scope.level if node.function in _SLOW else 1
    scope.pay_for_entries(primal(operand), slowness * (1 + (run.bits / 300) ** 1.7) * 2**scope.level)
    result = _each(scope, elementary.SMOOTH_FUNCTIONS[node.function], operand)
    arguments = entries(primal(operand))
    if node.function in _SATURATING:
        run.mingled.append([UNIT, *(elementary.exp(2 * abs(argument)) for argument in arguments)])
    if node.function in ("erf", "erfc"):
        run.mingled.append([UNIT, *(elementary.exp(argument * argument) for argument in arguments)])
    if node.function != "log":
        run.mingled.append([UNIT, *arguments])
    if not node.is_scalar:
        run.mingled.append(entries(primal(result)))
    return result


@value_of(ex.Max, ex.Min)
def _extremum(node: ex.Max | ex.Min, scope: Scope) -> Value:
    choose = elementary.maximum if type(node) is ex.Max else elementary.minimum
    best, *others = [scope.value(operand) for operand in node.args]
    for place, other in enumerate(others):
        scope.switch(node, _each(scope, arithmetic.subtract, primal(best), primal(other)), place)
        best = _each(scope, choose, best, other)
    return best


@value_of(ex.Indicator)
def _indicator(node: ex.Indicator, scope: Scope) -> Value:
    left, right = node.args
    difference = _each(scope, arithmetic.subtract, scope.value(left), scope.value(right))
    scope.switch(node, difference)
    signs = _HOLDS_FOR_SIGNS[node.relation]
    return _each(scope, lambda scalar: fmpq(int(scope.sign(scalar) in signs)), difference)
