"""Comparing forms of one formula by how they look on the page."""

from linreg_sym import expr as ex
from linreg_sym.algebra.terms.layout import LEADING_MINUS, length


def count_signs(node: ex.Node) -> int:
    """The number of plus and minus signs between terms."""
    return sum(len(part.args) - 1 for part in ex.walk(node) if type(part) is ex.Sum)


def shortest(*forms: ex.Node) -> ex.Node:
    """The shortest form. A later one must save more than a minus sign, so that y - Xw is not turned for that."""
    best = forms[0]
    for form in forms[1:]:
        best = form if length(form) < length(best) - LEADING_MINUS - 0.01 else best
    return best
