"""The one admissible root of a scalar equation that is not linear."""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction

import sympy

from linreg_sym import expr as ex
from linreg_sym.algebra.calculus.derivatives import underlying_variable
from linreg_sym.algebra.definiteness import best_sign, unproved
from linreg_sym.algebra.laws import Assumption
from linreg_sym.algebra.scope import holds
from linreg_sym.algebra.signs import Sign, entry_sign
from linreg_sym.algebra.simplify.tidying import tidy
from linreg_sym.algebra.terms import Term, sum_of

_EXPONENTS = (Fraction(1, 2), Fraction(1), Fraction(2))
_ARITHMETIC = (ex.Sum, ex.Product, ex.Quotient, ex.Inverse)
_ONE_TO_ONE = ("exp", "log", "sigmoid")


def scalar_root(terms: list[Term], unknown: ex.Node) -> tuple[ex.Node, tuple[Assumption, ...]]:
    """The value of the unknown, a scalar or a power of one, at which the terms add up to zero."""
    variable = underlying_variable(unknown)
    if any(term.chain for term in terms):
        raise ex.DerivationError(f"These are many equations for the one scalar {variable.name}.")
    wanted = (
        unknown.exponent.value if type(unknown) is ex.Power and type(unknown.exponent) is ex.Number else Fraction(1)
    )
    return _of_two_powers(terms, variable, wanted) or _by_sympy(terms, variable, wanted)


def _of_two_powers(
    terms: list[Term], variable: ex.Variable, wanted: Fraction
) -> tuple[ex.Node, tuple[Assumption, ...]] | None:
    """a xᵖ + b x^q = 0, which covers every variance and precision."""
    by_degree: dict[Fraction, list[Term]] = defaultdict(list)
    for term in terms:
        fixed, varying = term.split(holds(variable))
        if any(base != variable for base, _ in varying.scalars):
            return None
        by_degree[varying.scalars[0][1] if varying.scalars else Fraction(0)].append(fixed)
    is_positive = entry_sign(variable) is Sign.POSITIVE
    if len(by_degree) == 1 and is_positive:
        raise ex.DerivationError(f"No positive {variable.name} solves the equation.")
    if len(by_degree) == 1 and wanted > 0:
        return ex.Number(0), unproved(Assumption("nonzero", sum_of(by_degree[max(by_degree)], ex.SCALAR)))
    if len(by_degree) != 2:
        return None
    low, high = sorted(by_degree)
    if not is_positive and (low > 0 or high - low != wanted):
        raise ex.DerivationError(f"The equation has several roots. If {variable.name} is positive, declare it so.")
    leading = tidy(sum_of(by_degree[high], ex.SCALAR))
    ratio = tidy(-sum_of(by_degree[low], ex.SCALAR) / leading)
    if (is_positive and best_sign(ratio) in Sign.NONPOSITIVE) or (
        wanted % 2 == 0 and best_sign(ratio) is Sign.NEGATIVE
    ):
        raise ex.DerivationError(f"No admissible {variable.name} solves the equation.")
    needed = [Assumption("nonzero", leading), *[Assumption("positive", ratio)] * is_positive]
    return tidy(ex.power(ratio, wanted / (high - low))), unproved(*needed)


def _is_quadratic_in_one_function(terms: list[Term], variable: ex.Variable) -> bool:
    """Whether SymPy lists every real root, and soon: on other equations it can run for minutes."""
    depends = holds(variable)
    powers = {power for term in terms for power in term.split(depends)[1].scalars}
    bases, step = {base for base, _ in powers}, min((abs(exponent) for _, exponent in powers), default=1)
    if len(bases) != 1 or step not in _EXPONENTS or any(exponent not in (step, 2 * step) for _, exponent in powers):
        return False
    (node,) = bases
    while node != variable:
        inner = [arg for arg in node.args if depends(arg)]
        is_root = type(node) is ex.Power and (not depends(node.base) or node.exponent in map(ex.Number, _EXPONENTS))
        is_solvable = is_root or type(node) in _ARITHMETIC or (type(node) is ex.Apply and node.function in _ONE_TO_ONE)
        if len(inner) != 1 or not is_solvable or not all(arg.is_scalar for arg in node.args):
            return False
        (node,) = inner
    return True


def _by_sympy(terms: list[Term], variable: ex.Variable, wanted: Fraction) -> tuple[ex.Node, tuple[Assumption, ...]]:
    failure = ex.DerivationError(f"The equation cannot be solved for {variable.name} in closed form.")
    if not _is_quadratic_in_one_function(terms, variable):
        raise failure
    stand_ins: dict[ex.Node, ex.Node] = {}

    def abstracted(node: ex.Node) -> ex.Node:
        if not holds(variable)(node) and type(node) is not ex.Number:
            positive = frozenset(["positive"] * (entry_sign(node) in Sign.NONNEGATIVE))
            return stand_ins.setdefault(node, ex.Variable(f"c_{len(stand_ins)}'", properties=positive))
        return ex.with_args(node, list(map(abstracted, node.args)))

    equation, symbol = ex.to_sympy(abstracted(sum_of(terms, ex.SCALAR))), ex.to_sympy(variable)
    try:
        roots = [ex.from_sympy(root) for root in sympy.solve(equation, symbol, simplify=False)]
    except (NotImplementedError, ex.LinregError) as error:
        raise failure from error
    if len(roots) != 1:
        raise ex.DerivationError(
            f"The equation has {len(roots) or 'no'} roots in {variable.name}, where one is needed."
        )
    root = tidy(ex.substitute(roots[0], {stand_in: node for node, stand_in in stand_ins.items()}))
    needed = [
        Assumption("positive", node) for node, stand_in in stand_ins.items() if entry_sign(stand_in) is Sign.POSITIVE
    ]
    needed += [Assumption("positive", root)] * (wanted != 1 and entry_sign(variable) is Sign.POSITIVE)
    return tidy(ex.power(root, wanted)), unproved(*needed)
