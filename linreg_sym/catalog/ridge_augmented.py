"""Ridge as least squares."""

from linreg_sym.catalog import reference_solvers
from linreg_sym.derivation import Derivation, start

SYMBOLS = "Phi: N x M; y: N; w: M; lambda: positive"
SUMMARY = "Ridge regression is plain least squares on the data and one made-up example for each weight."


def derivation() -> Derivation:
    return (
        start(
            "Phi_tilde := [Phi; sqrt(lambda) I]",
            SYMBOLS,
            note="Add $M$ examples. Each has one feature of size $sqrt(lambda)$, and the target zero.",
        )
        .let("y_tilde", "[y; 0_M]")
        .let("E(w)", "1/2 ||Phi_tilde w - y_tilde||^2", note="Their squared error is the ridge loss.")
        .substitute("Phi_tilde", "y_tilde")
        .multiply_blocks()
        .consider(
            "Phi_tilde^T Phi_tilde w = Phi_tilde^T y_tilde",
            note="So the normal equations of the longer data give the ridge weights.",
        )
        .substitute("Phi_tilde", "y_tilde")
        .multiply_blocks()
        .solve("w")
        .record("w", reference_solvers.ridge_by_svd)
        .titled("Ridge as least squares", SUMMARY)
    )
