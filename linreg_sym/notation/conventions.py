"""What letters usually mean in regression. Every part that has to guess asks here."""

from linreg_sym.notation.names import INDEX_LETTERS, NameParts, split_name, with_signs

DESIGNS = ("X", "Phi")
TARGETS = ("y", "t", "Y", "T")
DATA = (*TARGETS, *DESIGNS)
UNKNOWNS = ("w", "theta", "beta", "W", "Theta", "B")
"""What is solved for, or differentiated by, where nothing says so."""
CONSTANT_LETTERS = ("C", "c", "K")
"""Undeclared, at the end of a sum, they stand for "const"."""
SOLUTION_ACCENTS = ("hat", "star")
ESTIMATORS = frozenset(("ml", "mle", "map", "ls", "ols", "gls", "wls", "ridge", "lasso", "opt", "min", "max", "reg"))
_OTHER_THAN_SOLUTIONS = frozenset(("old", "prev", "init", "prior", "true"))


def is_estimator(word: str) -> bool:
    return word.lower() in ESTIMATORS


def unmarked(name: str) -> str:
    """The name without what marks a solution: w for ŵ, w* and w_ML."""
    parts = split_name(name)
    kept = tuple(accent for accent in parts.accents if accent not in SOLUTION_ACCENTS)
    return str(parts._replace(accents=kept, subscript="" if is_estimator(parts.subscript) else parts.subscript))


def solution_of(name: str) -> str:
    """The unknown that the name may be a solution for: w for w̃, w_RR and w_new too, but not for w_ij, w_0 or w_old."""
    base, accents, subscript = split_name(unmarked(name))
    is_pair = len(subscript) == 2 and set(subscript) <= {*INDEX_LETTERS, "x", "y"}
    is_word = len(subscript) > 1 and with_signs(subscript).isalpha() and not is_pair
    is_label = is_word and subscript.lower() not in _OTHER_THAN_SOLUTIONS
    return str(NameParts(base, tuple(accent for accent in accents if accent != "tilde"), "" if is_label else subscript))
