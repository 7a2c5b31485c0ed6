"""Leave-one-out residuals."""

from linreg_sym.catalog import reference_solvers
from linreg_sym.derivation import Derivation, start

SYMBOLS = "Phi: N x M; y: N; w: M; lambda: positive; phi_i: row i of Phi"
SUMMARY = "One ridge fit gives the error on every example as if it had been held out."


def derivation() -> Derivation:
    return (
        start("A := Phi^T Phi + lambda I", SYMBOLS, note="First fit ridge regression to all examples.")
        .let("w_hat", "A^-1 Phi^T y")
        .let(
            "E(w)",
            "1/2 ||Phi w - y||^2 - 1/2 (phi_i^T w - y_i)^2 + lambda/2 ||w||^2",
            note="Leave out example $i$, with the features $phi_i$, by taking its term off the ridge loss.",
        )
        .gradient("w")
        .set_to_zero()
        .solve("w")
        .because("The matrix is that of ridge regression on the other examples, so it is positive definite.")
        .abbreviate("A")
        .call("u")
        .section("Updating the inverse")
        .consider("phi_i^T (A - phi_i phi_i^T)^-1", note="The prediction for example $i$ needs only this row.")
        .sherman_morrison()
        .because(
            "The denominator is the ratio of the determinants of two positive definite matrices, so it is positive."
        )
        .expand()
        .where(h_i="phi_i^T A^-1 phi_i")
        .simplify()
        .section("The held-out residual")
        .consider("y_i - phi_i^T u", note="Predict example $i$ with the weights that have not seen it.")
        .substitute("u")
        .substitute("phi_i^T (A - phi_i phi_i^T)^-1")
        .expand()
        .abbreviate("w_hat", "h_i")
        .simplify()
        .as_entry("i")
        .where(H="Phi A^-1 Phi^T")
        .record("residuals", reference_solvers.refitted_residuals)
        .note(
            "Each residual of the full fit is divided by one minus the leverage $h_i$ of its example, which is "
            "an entry on the diagonal of the hat matrix $H$."
        )
        .titled("Leave-one-out residuals", SUMMARY)
    )
