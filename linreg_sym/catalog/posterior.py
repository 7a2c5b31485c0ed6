"""The posterior of the weights."""

from linreg_sym.catalog import reference_solvers
from linreg_sym.derivation import Derivation, start

SYMBOLS = "Phi: N x M; y: N; w: M; alpha, beta: positive"
SUMMARY = "A Gaussian prior and Gaussian noise give a Gaussian posterior, found by completing the square."


def derivation() -> Derivation:
    return (
        start(
            r"\ln(\mathcal{N}(y | Phi w, beta^-1 I) \mathcal{N}(w | 0, alpha^-1 I))",
            SYMBOLS,
            name="L(w)",
            note="The noise has precision $beta$, and the prior has precision $alpha$. By Bayes' rule the logarithm "
            "of the posterior is that of the likelihood times the prior, up to a constant.",
        )
        .expand_logs()
        .drop_constants("w")
        .expand()
        .drop_constants("w")
        .collect("w")
        .complete_square("w", centre="mu", spread="Sigma")
        .drop_constants("w")
        .read_gaussian("w")
        .note(
            "Two densities whose logarithms differ by a constant are equal, so the posterior is normal with the mean "
            "$mu$ and the covariance $Sigma$. Its mean is also its mode, the MAP estimate."
        )
        .record("mu", reference_solvers.posterior_mean, of="mu")
        .record("Sigma", reference_solvers.posterior_covariance, of="Sigma")
        .titled("The posterior of the weights", SUMMARY)
    )
