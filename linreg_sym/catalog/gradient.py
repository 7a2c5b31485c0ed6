"""The gradient of the squared error."""

from linreg_sym.catalog import reference_solvers
from linreg_sym.derivation import Derivation, start

SYMBOLS = "X: N x M; y: N; w: M; x_i: row i of X"
SUMMARY = "The error as a sum over examples, written with matrices and differentiated twice."


def derivation() -> Derivation:
    return (
        start(
            "E(w) := 1/2 sum_{i=1}^N (w^T x_i - y_i)^2",
            SYMBOLS,
            note="Example $i$ has the inputs $x_i$, a row of $X$, and the target $y_i$. The error adds up the "
            "squared residuals.",
        )
        .to_matrix_form()
        .expand()
        .differential("w")
        .gradient("w")
        .record("gradient", reference_solvers.gradient_by_rows)
        .note(
            "The gradient is a column, like $w$. The row that multiplies $dw$ is its transpose: the two have the "
            "same entries, but they are not equal."
        )
        .hessian("w")
        .record("hessian", reference_solvers.hessian_by_rows)
        .note("The Hessian does not depend on $w$, because the error is quadratic.")
        .titled("The gradient of the squared error", SUMMARY)
    )
