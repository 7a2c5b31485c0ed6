"""Operations on formulas, one module each. They report the laws that they used and what they assumed."""

from linreg_sym.algebra.calculus.derivatives import carry_out_derivatives, differentiate, gradient
from linreg_sym.algebra.collection import collect
from linreg_sym.algebra.contradictions import contradiction
from linreg_sym.algebra.definiteness import justify, never_invertible, unproved
from linreg_sym.algebra.expectations import (
    by_linearity,
    carry_out_expectations,
    insert_moments,
    split_square,
    work_out_expectations,
)
from linreg_sym.algebra.facts import use_facts
from linreg_sym.algebra.identities.densities import marginalize, read_gamma, read_gaussian
from linreg_sym.algebra.identities.diagonals import diagonal_entries
from linreg_sym.algebra.identities.inverses import (
    as_pseudo_inverse,
    determinant_lemma,
    invert_factors,
    push_through,
    sherman_morrison,
    woodbury,
)
from linreg_sym.algebra.identities.regrouping import as_entry, cancel, factor_out, regroup
from linreg_sym.algebra.identities.squares import complete_square
from linreg_sym.algebra.laws import Assumption, Law, Remark, Rewrite
from linreg_sym.algebra.proving import prove_equal
from linreg_sym.algebra.signs import Sign, sign_of
from linreg_sym.algebra.simplify.arranging import arrange
from linreg_sym.algebra.simplify.blocks import multiply_blocks
from linreg_sym.algebra.simplify.expansion import expand
from linreg_sym.algebra.simplify.logarithms import expand_logs
from linreg_sym.algebra.simplify.sums import in_matrix_form, to_matrix_form, to_sums
from linreg_sym.algebra.simplify.tidying import tidy
from linreg_sym.algebra.solving.constants import drop_constants, drop_factors, drop_monotone
from linreg_sym.algebra.solving.equations import solve
from linreg_sym.algebra.solving.matching import match
from linreg_sym.algebra.solving.minima import second_order_test
from linreg_sym.algebra.solving.soft_threshold import convex_corner, on_side, soft_threshold
from linreg_sym.algebra.terms import is_symmetric
from linreg_sym.algebra.terms.layout import length
