"""What letters usually mean in regression. Every part that has to guess asks here."""

from linreg_sym.notation.names import split_name

DESIGNS = ("X", "Phi")
TARGETS = ("y", "t", "Y", "T")
DATA = (*TARGETS, *DESIGNS)
UNKNOWNS = ("w", "theta", "beta", "W", "Theta", "B")
"""What is solved for, or differentiated by, where nothing says so."""
CONSTANT_LETTERS = ("C", "c", "K")
"""Undeclared, at the end of a sum, they stand for "const"."""
SOLUTION_ACCENTS = ("hat", "star")
ESTIMATORS = frozenset(("ml", "mle", "map", "ls", "ols", "gls", "wls", "ridge", "lasso", "opt", "min", "max", "reg"))


def is_estimator(word: str) -> bool:
    return word.lower() in ESTIMATORS


def unmarked(name: str) -> str:
    """The name without what marks a solution: w for ŵ, w* and w_ML."""
    parts = split_name(name)
    kept = tuple(accent for accent in parts.accents if accent not in SOLUTION_ACCENTS)
    return str(parts._replace(accents=kept, subscript="" if is_estimator(parts.subscript) else parts.subscript))
