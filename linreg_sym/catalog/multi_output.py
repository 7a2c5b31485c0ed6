"""Several outputs."""

from linreg_sym.catalog import reference_solvers
from linreg_sym.derivation import Derivation, start

SYMBOLS = "Phi: N x M; Y: N x K; W: M x K"
SUMMARY = "Each output is a least-squares problem of its own, and all of them share one matrix."


def derivation() -> Derivation:
    return (
        start(
            "E(W) := 1/2 ||Phi W - Y||_F^2",
            SYMBOLS,
            note="Each output has a column of targets in $Y$ and a column of weights in $W$. The squared Frobenius "
            "norm adds up all the squared residuals.",
        )
        .expand()
        .differential("W")
        .gradient("W")
        .set_to_zero()
        .solve("W")
        .record("W", reference_solvers.one_output_at_a_time)
        .confirm_minimum()
        .note("Each column of $W$ depends only on the same column of $Y$.")
        .titled("Several outputs", SUMMARY)
    )
