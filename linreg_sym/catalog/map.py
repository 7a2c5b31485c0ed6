"""The MAP estimate."""

from linreg_sym.catalog import reference_solvers
from linreg_sym.derivation import Derivation, start

SYMBOLS = "Phi: N x M; y: N; w: M; alpha, beta, lambda: positive"
SUMMARY = "With a Gaussian prior, the most probable weights are those of ridge regression."


def derivation() -> Derivation:
    return (
        start(
            r"\ln(\mathcal{N}(y | Phi w, beta^-1 I) \mathcal{N}(w | 0, alpha^-1 I))",
            SYMBOLS,
            name="L(w)",
            note="The noise has precision $beta$, and the prior on the weights has precision $alpha$. By Bayes' rule "
            "the posterior is proportional to the likelihood times the prior. Take the logarithm of that product.",
        )
        .expand_logs()
        .argmax("w", note="The maximum a posteriori (MAP) estimate is where $L$ is greatest.")
        .drop_constants("w")
        .as_minimum()
        .match(
            "1/2 ||Phi w - y||^2 + lambda/2 ||w||^2",
            "lambda",
            note="Ask for the $lambda$ at which the ridge loss is this objective, for every $w$.",
        )
        .record("lambda", reference_solvers.implied_penalty)
        .note("A tighter prior or noisier data mean a stronger penalty.")
        .gradient("w", note="So the MAP estimate minimises a ridge loss. Differentiate it.")
        .set_to_zero()
        .solve("w")
        .record("w", reference_solvers.most_probable_weights, reference_solvers.posterior_mean)
        .confirm_minimum()
        .titled("The MAP estimate", SUMMARY)
    )
