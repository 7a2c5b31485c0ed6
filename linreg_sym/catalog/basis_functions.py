"""Basis functions."""

from linreg_sym.catalog import reference_solvers
from linreg_sym.derivation import Derivation, start

SYMBOLS = "Phi: N x M; y: N; w: M; phi(x_i): row i of Phi"
SUMMARY = (
    "A model that is nonlinear in its input is still fitted by least squares, as long as it is linear in its weights."
)


def derivation() -> Derivation:
    return (
        start(
            "E(w) := 1/2 sum_{i=1}^N (w^T phi(x_i) - y_i)^2",
            SYMBOLS,
            note="Fixed basis functions turn the input of example $i$ into the features $phi(x_i)$, and the model "
            "predicts $w^T phi(x_i)$. The design matrix $Phi$ has these features as its rows. It has a column "
            "for every basis function, so $M$ counts the constant one too.",
        )
        .to_matrix_form()
        .expand()
        .gradient("w")
        .set_to_zero()
        .solve("w")
        .record("w", reference_solvers.likeliest_weights)
        .pseudo_inverse()
        .note("These are the normal equations and their solution, with $Phi$ in place of the raw inputs.")
        .confirm_minimum()
        .titled("Basis functions", SUMMARY)
    )
