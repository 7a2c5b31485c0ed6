"""Formulas as lists of terms, in which inverses cancel and like factors merge. Brackets stay closed."""

from linreg_sym.algebra.terms import likeness, reading  # noqa: F401  (they register their rules)
from linreg_sym.algebra.terms.products import (
    UNIT,
    Term,
    as_power,
    atom,
    chained,
    factor_key,
    is_symmetric,
    merged,
    mirrored,
    positive_first,
    product,
    remembered,
    signature,
    sum_of,
    term_of,
    terms_in,
    transposed,
)

__all__ = [
    "UNIT",
    "Term",
    "as_power",
    "atom",
    "chained",
    "factor_key",
    "is_symmetric",
    "merged",
    "mirrored",
    "positive_first",
    "product",
    "remembered",
    "signature",
    "sum_of",
    "term_of",
    "terms_in",
    "transposed",
]
