"""Ridge regression."""

from linreg_sym.catalog import reference_solvers
from linreg_sym.derivation import Derivation, start

SYMBOLS = "Phi: N x M; y: N; w: M; lambda: positive"
SUMMARY = "A penalty on large weights makes the solution unique, whatever the data."


def derivation() -> Derivation:
    return (
        start(
            "E(w) := 1/2 ||Phi w - y||^2 + lambda/2 ||w||^2",
            SYMBOLS,
            note="Add the squared norm of the weights to the squared error.",
        )
        .expand()
        .gradient("w")
        .set_to_zero()
        .solve("w")
        .note(
            "So there is a solution even with fewer examples than features, or with collinear columns. It "
            "penalises every weight, that of a column of ones too."
        )
        .record("w", reference_solvers.ridge_by_augmenting, reference_solvers.ridge_by_svd)
        .confirm_minimum()
        .titled("Ridge regression", SUMMARY)
    )
