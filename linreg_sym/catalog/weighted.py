"""Weighted least squares."""

from linreg_sym.catalog import reference_solvers
from linreg_sym.derivation import Derivation, start

SYMBOLS = "Phi: N x M; y: N; w: M; t: N positive; phi(x_i): row i of Phi"
SUMMARY = "When the noise differs from example to example, each counts in proportion to its precision."


def derivation() -> Derivation:
    return (
        start(
            r"LL(w) := \ln \prod_{i=1}^N \mathcal{N}(y_i | w^T phi(x_i), 1/t_i)",
            SYMBOLS,
            note="The noise of example $i$ has the variance $1/t_i$. Take the log-likelihood.",
        )
        .expand_logs()
        .argmax("w", note="Look for its maximum.")
        .drop_constants("w")
        .drop_factors("w")
        .to_matrix_form()
        .note("Each squared residual has the weight $t_i$.")
        .gradient("w")
        .set_to_zero()
        .solve("w")
        .record("w", reference_solvers.weighted_by_scaling)
        .confirm_minimum()
        .titled("Weighted least squares", SUMMARY)
    )
