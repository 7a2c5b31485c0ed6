"""Conditional means and covariances, as shorthand for formulas in unconditional ones."""

from collections.abc import Sequence

from linreg_sym import expr as ex

_UNKNOWN = (
    "A conditional mean or covariance is read only among affine functions of Gaussians, "
    "or given symbols that are independent of the others."
)


def _random_in(*nodes: ex.Node) -> set[ex.Variable]:
    return {part for part in ex.named_parts(*nodes) if type(part) is ex.Variable and part.distribution}


def is_affine_in_gaussians(node: ex.Node) -> bool:
    from linreg_sym import algebra

    laws = [variable.distribution for variable in _random_in(node)]
    if node.shape.cols is not ex.ONE or not all(law and law.is_gaussian for law in laws):
        return False
    try:
        algebra.carry_out_expectations(ex.Covariance(node, node))
    except ex.DerivationError:
        return False
    return True


def conditioned(moment: ex.Node, conditions: Sequence[ex.Node]) -> ex.Node:
    """The mean or the covariance, given the conditions. Those that are not random change nothing."""
    given = [condition for condition in conditions if _random_in(condition)]
    if not given:
        return moment
    if all(map(is_affine_in_gaussians, (*moment.args, *given))):
        known = ex.Stack(*given) if given[1:] else given[0]
        gain = ex.Covariance(moment.args[0], known) * ex.invert(ex.Covariance(known, known))
        if type(moment) is ex.Expectation:
            return moment + gain * (known - ex.Expectation(known))
        return moment - gain * ex.Covariance(known, moment.args[1])
    return _with_fixed(moment, given)


def _with_fixed(moment: ex.Node, given: Sequence[ex.Node]) -> ex.Node:
    """A given symbol that is independent of the others is a constant while the moment is worked out."""
    from linreg_sym import algebra

    fixed = {node: ex.Variable(node.name, node.shape, node.properties) for node in given if type(node) is ex.Variable}
    others = _random_in(moment) - fixed.keys()
    is_joint = [any(isinstance(v.distribution, ex.AnyDistribution) for v in group) for group in (fixed, others)]
    is_linked = any(_random_in(*variable.distribution or ()) for variable in (*fixed, *others))
    is_nested = any(ex.contains(arg, ex.Expectation, ex.Covariance) for arg in moment.args)
    if len(fixed) < len(set(given)) or all(is_joint) or is_linked or is_nested:
        raise ex.Unreadable(_UNKNOWN)
    try:
        worked_out = algebra.carry_out_expectations(ex.substitute(moment, dict(fixed.items()))).result
    except ex.DerivationError:
        raise ex.Unreadable("This conditional mean or covariance is of too high a degree to be read.") from None
    return ex.substitute(worked_out, {constant: variable for variable, constant in fixed.items()})
