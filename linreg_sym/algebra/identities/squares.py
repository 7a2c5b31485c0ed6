"""Completing the square."""

from __future__ import annotations

from fractions import Fraction

from linreg_sym import expr as ex
from linreg_sym.algebra.collection import quadratic_parts
from linreg_sym.algebra.definiteness import never_invertible
from linreg_sym.algebra.laws import Assumption, Law, Rewrite
from linreg_sym.algebra.signs import Sign, entry_sign
from linreg_sym.algebra.simplify.arranging import arrange
from linreg_sym.algebra.simplify.factoring import common_scale
from linreg_sym.algebra.simplify.multiplying_out import multiplied_out
from linreg_sym.algebra.simplify.tidying import tidy
from linreg_sym.algebra.terms import Term, atom, chained, sum_of, term_of

COMPLETED_SQUARE = Law(
    "completing the square, with a symmetric matrix",
    r"w^\top A w - 2 w^\top A m = (w - m)^\top A (w - m) - m^\top A m",
)


def named(body: ex.Node, name: str, names: list[ex.Defined]) -> ex.Node:
    """The body under a name, which is added to `names`, or the body itself if no name is given."""
    if not name:
        return body
    names.append(ex.Defined(body, name))
    return names[-1]


def complete_square(
    node: ex.Node, variable: ex.Node, centre: str = "", spread: str = ""
) -> tuple[Rewrite, tuple[ex.Defined, ...]]:
    """A quadratic as k (w - m)ᵀS⁻¹(w - m) - k mᵀS⁻¹m + c, and the definitions of S and m if they are given names.

    k is the scalar that all quadratic terms share.
    """
    if type(variable) is not ex.Variable or type(node) is ex.Equation:
        raise ex.DerivationError("The square is completed in a formula, for a declared vector or scalar.")
    quadratic, linear, constant = quadratic_parts(node, variable)
    terms = multiplied_out(quadratic)
    if not terms or never_invertible(quadratic):
        raise ex.DerivationError(f"The square in {variable.name} cannot be completed: its coefficient has no inverse.")
    scale = common_scale(terms).times(1 if terms[0].coefficient > 0 else -1)
    matrix = sum_of([term * scale**-1 for term in terms], quadratic.shape)
    pull = sum_of([(term * scale**-1).times(Fraction(-1, 2)) for term in multiplied_out(linear)], variable.shape)
    names: list[ex.Defined] = []
    inverse = named(ex.invert(matrix), spread, names)
    middle = named(arrange(inverse * tidy(pull)), centre, names)

    def form(vector: ex.Node) -> Term:
        weight = ex.invert(inverse)
        return term_of(weight) * atom(vector, Fraction(2)) if vector.is_scalar else chained((vector.T, weight, vector))

    square, correction = (scale * form(variable - middle)).node, (scale * form(middle)).times(-1).node
    needed = [Assumption("nonzero", base) for base, _ in scale.scalars if entry_sign(base) not in Sign.NONZERO]
    if type(matrix) not in (ex.Identity, ex.Number):
        needed.append(Assumption("nonzero" if matrix.is_scalar else "invertible", matrix))
    result = ex.add(square, constant, 0 if ex.is_zero(middle) else correction)
    return Rewrite(result, "Complete the square.", (COMPLETED_SQUARE,), tuple(needed)), tuple(names)
