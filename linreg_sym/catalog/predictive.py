"""The predictive distribution."""

from linreg_sym.catalog import derive, reference_solvers
from linreg_sym.derivation import Derivation, start

SYMBOLS = "Phi: N x M; y: N; w, phi: M; t, eta: scalar; alpha, beta: positive"
SUMMARY = "Averaging over the posterior gives a prediction together with its uncertainty."


def derivation() -> Derivation:
    return (
        start(
            derive("posterior").results["Sigma"],
            SYMBOLS,
            name="Sigma",
            note="After the data, the weights $w$ are normal with this covariance and mean.",
        )
        .let("mu", derive("posterior").results["mu"])
        .abbreviate("Sigma")
        .declare("w ~ N(mu, Sigma); eta ~ N(0, 1/beta)")
        .let(
            "y_new",
            "phi^T w + eta",
            note="A new target at the features $phi$ has noise $eta$ of its own, with mean zero and precision $beta$.",
        )
        .consider(r"\mathbb{E}[y_new]", note="Take its mean over the weights and the noise.")
        .expectations()
        .record("mean", reference_solvers.predictive_mean)
        .consider("Var(y_new)", note="Take its variance.")
        .expectations()
        .record("variance", reference_solvers.predictive_variance)
        .note("One term is the uncertainty about the weights, which depends on $phi$. The other is the noise.")
        .consider(
            r"\int \mathcal{N}(t | phi^T w, 1/beta) \mathcal{N}(w | mu, Sigma) dw",
            note="A linear function of Gaussians is Gaussian, so these two moments fix the density of the new target"
            " at any value $t$. Averaging the likelihood over the posterior gives the same.",
        )
        .marginalize()
        .titled("The predictive distribution", SUMMARY)
    )
