"""The second-order test: whether a stationary point is a minimum."""

from __future__ import annotations

from typing import NamedTuple

from linreg_sym import expr as ex
from linreg_sym.algebra.calculus.derivatives import differentiate, underlying_variable
from linreg_sym.algebra.definiteness import best_sign, in_words, never_invertible, unproved
from linreg_sym.algebra.laws import Assumption, Remark, distinct
from linreg_sym.algebra.normal import normal_form
from linreg_sym.algebra.proving import prove_equal
from linreg_sym.algebra.scope import holds
from linreg_sym.algebra.signs import Sign, entry_sign
from linreg_sym.algebra.simplify.collection import NotLinear, linear_parts
from linreg_sym.algebra.simplify.multiplying_out import multiplied_out
from linreg_sym.algebra.simplify.sums import in_matrix_form
from linreg_sym.algebra.simplify.tidying import tidy
from linreg_sym.algebra.solving.constants import drop_monotone, is_likelihood
from linreg_sym.algebra.terms import atom, sum_of, terms_in

LARGEST_SIZE_BY_MINORS = 4


class Minimum(NamedTuple):
    """Why a stationary point is a minimum, given the assumptions. There is no Hessian by a matrix."""

    reason: Remark
    assumptions: tuple[Assumption, ...]
    hessian: ex.Node | None


def second_order_test(objective: ex.Node, variable: ex.Node, point: ex.Node | None = None) -> Minimum:
    """Raises `DerivationError` where there provably is no minimum. `point` is the stationary point, if known."""
    name = underlying_variable(variable).name
    simpler = _simpler(objective, variable)
    if simpler is not None:
        (template, subjects), assumptions, _ = second_order_test(simpler, variable, point)
        opening = f"The objective rises and falls with {{{len(subjects)}}}, so test that instead. "
        return Minimum(Remark(opening + template, (*subjects, simpler)), assumptions, None)
    first = differentiate(objective, variable)
    if not holds(variable)(first.result):
        if ex.is_zero(first.result):
            raise ex.DerivationError(f"The objective does not depend on {name}, so it singles out no minimum.")
        raise ex.DerivationError(f"The objective is linear in {name}, so it has no minimum.")
    if variable.shape.cols is not ex.ONE:
        return _by_log_determinant(first.result, variable, point) or _by_matrix(first.result, variable, name)
    second = differentiate(first.result, variable)
    found = _by_hessian(second.result, variable, point, name)
    return found._replace(assumptions=distinct([*first.assumptions, *second.assumptions, *found.assumptions]))


def _simpler(objective: ex.Node, variable: ex.Node) -> ex.Node | None:
    """An increasing function of the objective that is easier to test."""
    if is_likelihood(objective) and entry_sign(objective) is Sign.NEGATIVE:
        return -ex.Apply(-objective, "log")
    return next((line.result for line in reversed(drop_monotone(objective, variable))), None)


def _positive(node: ex.Node) -> Assumption:
    return Assumption("positive" if node.is_scalar else "positive definite", node)


def _by_hessian(hessian: ex.Node, variable: ex.Node, point: ex.Node | None, name: str) -> Minimum:
    called = "second derivative" if hessian.is_scalar else "Hessian"
    sign = _curvature(hessian, name, is_constant=not holds(variable)(hessian))
    if sign in Sign.NONNEGATIVE:
        convex = "strictly convex" if sign is Sign.POSITIVE else "convex"
        fact = f"The {called} {{0}} is {in_words(sign, hessian)}, so the objective is {convex}"
        return Minimum(Remark(fact + " and a stationary point is its minimum.", (hessian,)), (), hessian)
    if not holds(variable)(hessian):
        sentence = f"The stationary point is the minimum if the {called} {{0}} is {_positive(hessian).kind}."
        return Minimum(Remark(sentence, (hessian,)), (_positive(hessian),), hessian)
    deciding = unproved(_positive(hessian)) if hessian.is_scalar and entry_sign(variable) is Sign.POSITIVE else ()
    if deciding and not any(holds(variable)(subject) for _, subject in deciding) and _is_smooth(hessian, variable):
        sentence = "By what is assumed, the second derivative {0} is positive, so a stationary point is the minimum."
        return Minimum(Remark(sentence, (hessian,)), deciding, hessian)
    there = hessian if point is None else tidy(_at(hessian, variable, point))
    sign = best_sign(there)
    if sign is Sign.NEGATIVE:
        raise ex.DerivationError(f"The only stationary point in {name} is a maximum.")
    if sign in Sign.NONPOSITIVE:
        raise ex.DerivationError(f"At the stationary point the {called} is not positive, so it shows no minimum.")
    needed = _positive(there)
    if sign is Sign.POSITIVE:
        sentence = f"At the stationary point the {called} is {{0}}, which is {needed.kind}, so it is a local minimum."
        if entry_sign(variable) is Sign.POSITIVE and variable.is_scalar and _is_smooth(hessian, variable):
            sentence += " As the only stationary point, it is the minimum."
        return Minimum(Remark(sentence, (there,)), (), hessian)
    sentence = f"The stationary point is a local minimum if the {called} there, {{0}}, is {needed.kind}."
    return Minimum(Remark(sentence, (there,)), (needed,), hessian)


def _is_smooth(node: ex.Node, variable: ex.Node) -> bool:
    """Whether the formula is a sum of powers of the positive variable, which has no pole between two points."""
    bases = {base for term in multiplied_out(node, underlying_variable(variable)) for base, _ in term.scalars}
    return all(type(base) is ex.Variable for base in bases if holds(variable)(base))


def _at(node: ex.Node, variable: ex.Node, point: ex.Node) -> ex.Node:
    if type(variable) is ex.Power:
        variable, point = variable.base, ex.power(point, 1 / variable.exponent)
    return ex.substitute(node, {variable: point})


def _curvature(hessian: ex.Node, name: str, is_constant: bool) -> Sign:
    """The definiteness of a Hessian. Raises if it shows that there is no minimum."""
    sign = best_sign(hessian)
    if sign in Sign.NONPOSITIVE:
        raise ex.DerivationError(f"The objective is concave in {name}, so a stationary point is no minimum.")
    if sign in Sign.NONNEGATIVE or hessian.is_scalar or not is_constant:
        return sign
    minors = _leading_minors(hessian)
    if minors and all(minor is Sign.POSITIVE for minor in minors):
        return Sign.POSITIVE
    if Sign.NEGATIVE in minors or _curves_down_somewhere(hessian):
        raise ex.DerivationError(f"The objective falls without end in some direction of {name}, so it has no minimum.")
    return sign


def _leading_minors(matrix: ex.Node) -> list[Sign]:
    """The signs of the leading minors of a 2 x 2 matrix, which decide its definiteness."""
    if matrix.shape.rows != 2:
        return []
    corner = ex.Entry(matrix, ex.Number(1), ex.Number(1))
    return [best_sign(normal_form(minor)) for minor in (corner, ex.Determinant(matrix))]


def _curves_down_somewhere(hessian: ex.Node) -> bool:
    """Whether a symmetric matrix that is not zero provably has a negative eigenvalue."""
    size = hessian.shape.rows
    places = map(ex.Number, range(1, int(size) + 1)) if size.is_Integer and size <= LARGEST_SIZE_BY_MINORS else ()
    if any(best_sign(normal_form(ex.Entry(hessian, place, place))) is Sign.NEGATIVE for place in places):
        return True
    # Outer products leave most directions flat, and in those the other terms decide.
    full = [term.node for term in terms_in(hessian) if not any(factor.shape.is_column for factor in term.chain)]
    if full and not size.is_Integer and best_sign(ex.add(*full)) is Sign.NEGATIVE:
        return True
    return prove_equal(ex.Trace(hessian), ex.Number(0))


def _by_log_determinant(gradient: ex.Node, variable: ex.Node, point: ex.Node | None) -> Minimum | None:
    """The likelihood of a precision, tr(C S) - a ln det S, or of a covariance, tr(C S⁻¹) + a ln det S."""
    if not variable.shape.is_square:
        return None
    name, depends, inverse = variable.params[0], holds(variable), ex.invert(variable)
    terms = multiplied_out(in_matrix_form(gradient), variable)
    logs = [term for term in terms if term.chain in ((inverse,), (inverse.T,)) and not depends(term.scale.node)]
    others = [term for term in terms if term not in logs]
    is_precision = not any(depends(term.node) for term in others)
    if not logs or not (is_precision or not any(depends((atom(variable) * t * atom(variable)).node) for t in others)):
        return None
    if ex.Property.SPD not in underlying_variable(variable).properties:
        raise ex.DerivationError(f"This is minimised only among positive definite matrices. Declare {name} as spd.")
    weight = sum_of([term.scale.times(-1 if is_precision else 1) for term in logs], ex.SCALAR)
    if not others or best_sign(weight) in Sign.NONPOSITIVE or (point is not None and never_invertible(point)):
        raise ex.DerivationError(f"The objective has no minimum among the positive definite {name}.")
    linear_in = variable if is_precision else inverse
    sentence = (
        "On positive definite matrices {0} is strictly convex in {1}, and the other terms are linear in it, "
        "so a stationary point is the minimum."
    )
    barrier = -ex.Apply(ex.Determinant(linear_in), "log")
    return Minimum(Remark(sentence, (barrier, linear_in)), unproved(Assumption("positive", weight)), None)


def _by_matrix(gradient: ex.Node, variable: ex.Node, name: str) -> Minimum:
    """With the gradient A W B + C, the objective curves along D as tr(DᵀA D B)."""
    try:
        left, right, _ = linear_parts(gradient, variable)
    except NotLinear as error:
        raise ex.DerivationError(f"The gradient does not lead to a minimum in closed form. {error}") from error
    sign = best_sign(left) * best_sign(right)
    if sign in Sign.NONPOSITIVE:
        raise ex.DerivationError(f"The objective is concave in {name}, so a stationary point is no minimum.")
    factors = tuple(factor for factor in (left, right) if type(factor) is not ex.Identity) or (left,)
    subject = "{0} is" if len(factors) == 1 else "{0} and {1} are"
    if sign in Sign.NONNEGATIVE and best_sign(right) in Sign.NONNEGATIVE:
        adjective = in_words(sign, variable)
        sentence = f"{subject} {adjective}, so the objective is convex and a stationary point is its minimum."
        return Minimum(Remark(sentence, factors), (), None)
    doubtful = tuple(_positive(factor) for factor in factors if best_sign(factor) is not Sign.POSITIVE)
    return Minimum(
        Remark(f"The stationary point is the minimum if {subject} positive definite.", factors), doubtful, None
    )
