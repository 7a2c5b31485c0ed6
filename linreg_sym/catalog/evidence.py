"""The evidence."""

from linreg_sym.catalog import reference_solvers
from linreg_sym.derivation import Derivation, start

SYMBOLS = "Phi: N x M; y: N; w: M; alpha, beta: positive"
SUMMARY = (
    "The density of the targets with the weights integrated out. Bayesian model selection picks the model for "
    "which it is greatest."
)


def derivation() -> Derivation:
    return (
        start(
            r"L := \ln \int \mathcal{N}(y | Phi w, beta^-1 I) \mathcal{N}(w | 0, alpha^-1 I) dw",
            SYMBOLS,
            note="Average the likelihood over the prior, and take the logarithm.",
        )
        .marginalize()
        .where(C="beta^-1 I + alpha^-1 Phi Phi^T")
        .expand_logs()
        .section("From examples to features")
        .consider(
            "C^-1", note="$C$ has a row for each example. Its inverse needs only a matrix with a row for each feature."
        )
        .substitute("C")
        .woodbury()
        .where(A="alpha I + beta Phi^T Phi")
        .consider("ln det(C)", note="So does its determinant.")
        .substitute("C")
        .determinant_lemma()
        .abbreviate("A")
        .expand_logs()
        .section("The penalised error")
        .let("mu", "beta A^-1 Phi^T y", note="These weights are the mean of the posterior.")
        .let("R", "beta ||y - Phi mu||^2 + alpha ||mu||^2", note="Their penalised error will turn up in the evidence.")
        .expand()
        .express_through("A")
        .expand()
        .substitute("mu")
        .cancel()
        .section("The log-evidence")
        .consider("L", note="Put the inverse and the determinant into the log-evidence.")
        .substitute("L")
        .substitute("C^-1", "ln det(C)")
        .expand()
        .abbreviate("R")
        .expand()
        .record("log_evidence", reference_solvers.log_evidence)
        .note(
            "$R$ rewards a good fit with small weights. With the term in $alpha$, the determinant charges for "
            "each direction of the weights that the "
            "data have to pin down, so a larger model does not always win."
        )
        .titled("The evidence", SUMMARY)
    )
