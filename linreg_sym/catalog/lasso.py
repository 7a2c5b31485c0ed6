"""The lasso, one weight at a time."""

from linreg_sym.catalog import reference_solvers
from linreg_sym.derivation import Derivation, start

SYMBOLS = "x, r: N; w_j: scalar; lambda: positive"
SUMMARY = "A penalty on absolute values sets small weights to exactly zero."


def derivation() -> Derivation:
    return (
        start(
            "E(w_j) := 1/2 ||r - x w_j||^2 + lambda/2 |w_j|",
            SYMBOLS,
            note="The lasso has no closed form for all weights together, so hold all but $w_j$ fixed. Its feature is "
            "the column $x$, and $r$ is what the other features leave of the targets.",
        )
        .expand()
        .by_cases("w_j")
        .record("w_j", reference_solvers.lasso_coordinate)
        .note(
            "The weight is exactly zero whenever $|x^T r|$ is at most $lambda/2$. Coordinate descent applies this "
            "update to each weight in turn."
        )
        .titled("The lasso, one weight at a time", SUMMARY)
    )
