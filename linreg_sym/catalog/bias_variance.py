"""Bias and variance."""

from linreg_sym.catalog import reference_solvers
from linreg_sym.derivation import Derivation, start

SYMBOLS = (
    "Phi: N x M; w, phi: M; lambda, sigma: positive; epsilon: N; eta: scalar; epsilon ~ N(0, sigma^2 I); eta ~ "
    "N(0, sigma^2)"
)
SUMMARY = "The expected squared error of a ridge prediction is its squared bias, plus its variance, plus the noise."


def derivation() -> Derivation:
    return (
        start(
            "y := Phi w + epsilon",
            SYMBOLS,
            note="The true weights are $w$. They give the training targets $y$, and a new target at the features "
            "$phi$. The noise terms $epsilon$ and $eta$ are independent, and each entry has mean zero and variance "
            "$sigma^2$.",
        )
        .let("t", "phi^T w + eta")
        .let("A", "Phi^T Phi + lambda I", note="The ridge prediction at $phi$ is random, because $y$ is.")
        .let("h", "phi^T A^-1 Phi^T y")
        .section("Bias")
        .let("b", r"\mathbb{E}[h] - phi^T w", note="The bias is how far the mean prediction is from the truth.")
        .expectations()
        .express_through("A")
        .expand()
        .record("bias", reference_solvers.ridge_bias)
        .section("Variance")
        .let("v", "Var(h)", note="The variance is how much the prediction moves with the training noise.")
        .expectations()
        .record("variance", reference_solvers.ridge_variance)
        .section("The expected squared error")
        .consider(r"\mathbb{E}[(h - t)^2]", note="Average over the noise in the training targets and in the new one.")
        .split_square()
        .substitute("t")
        .linearity()
        .moments()
        .abbreviate("b", "v")
        .record("error", reference_solvers.ridge_error)
        .note("The bias enters squared. The last term is the noise of the new target, which no model can remove.")
        .titled("Bias and variance", SUMMARY)
    )
