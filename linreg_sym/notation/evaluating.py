"""What `Formula.subs` and `Formula.diff` ask of the algebra: working out operators, and tidying around new values."""

from collections.abc import Callable, Iterable, Mapping

from linreg_sym import algebra
from linreg_sym import expr as ex
from linreg_sym.algebra.expectations import carry_out_expectations
from linreg_sym.algebra.scope import everywhere

# Numbers up to here are worked with. 2^1000 and Γ(10^9) stay as they are written.
_SMALL = 200
_FOLDED = (ex.Power, ex.Apply, ex.Max, ex.Min, ex.Indicator, ex.Norm)


def tidy_at(root: ex.Node, values: Mapping[ex.Node, ex.Node], taken: Iterable[str]) -> ex.Node:
    """The formula at these values, as a person would write it: (XᵀX + λI)⁻¹ at λ = 0 is (XᵀX)⁻¹."""
    untouched = set(ex.walk(root))
    return _tidied(ex.at_values(root, values, _worked_out, taken), untouched)


def _worked_out(operator: ex.Node, put: Callable[[ex.Node], ex.Node]) -> ex.Node:
    derived = algebra.carry_out_derivatives(carry_out_expectations(operator).result)
    for kind, subject in derived.assumptions:
        if kind in ("nonzero", "positive", "invertible") and ex.is_zero(_tidied(put(subject), set())):
            raise ex.DerivationError("At these values the derivative does not exist.")
    return derived.result


def _tidied(root: ex.Node, untouched: set[ex.Node]) -> ex.Node:
    # Children come first, so that λ ln λ at 0 is refused before its factor 0 can hide the logarithm.
    def tidy(node: ex.Node) -> ex.Node:
        return node if node in untouched or type(node) is ex.Equation else algebra.arrange(_folded(node))

    return everywhere(root, tidy)


def _folded(node: ex.Node) -> ex.Node:
    """An operation on plain numbers as its result, if that is rational. Raises where plainly there is no value."""
    is_reciprocal = type(node) in (ex.Power, ex.EntryPower) and ex.is_negative(node.args[1])
    if (type(node) in (ex.Inverse, ex.Quotient) and ex.is_zero(node.args[-1])) or (
        is_reciprocal and type(node.args[1]) is ex.Number and ex.is_zero(node.args[0])
    ):
        raise ex.DerivationError("At these values the formula divides by zero.")
    numbers = [ex.Number(0) if type(arg) is ex.Zeros and type(node) is ex.Apply else arg for arg in node.args]
    if not isinstance(node, _FOLDED) or not all(type(number) is ex.Number for number in numbers):
        return node
    if isinstance(node, ex.Power | ex.Apply) and max(map(abs, numbers[-1].value.as_integer_ratio())) > _SMALL:
        return node
    value = ex.to_sympy(node.rebuild(numbers))
    if value.is_real is False or value.is_finite is False:
        raise ex.DerivationError("At these values the formula has no real value.")
    is_short = value.is_Rational and max(abs(value.p), value.q) < 10**15
    return ex.from_sympy(value) * ex.ones(node.shape) if is_short else node
