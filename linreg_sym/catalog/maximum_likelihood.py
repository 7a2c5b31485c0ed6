"""Maximum likelihood."""

from linreg_sym.catalog import reference_solvers
from linreg_sym.derivation import Derivation, start

SYMBOLS = "Phi: N x M; y: N; w: M; sigma: positive; p: N positive; phi(x_i): row i of Phi"
SUMMARY = "With Gaussian noise, the likeliest weights are those of least squares."


def derivation() -> Derivation:
    return (
        start(
            r"\ln \prod_{i=1}^N \mathcal{N}(y_i | w^T phi(x_i), sigma^2) p_i",
            SYMBOLS,
            note="Each target is $w^T phi(x_i)$ plus Gaussian noise of variance $sigma^2$, and $p_i$ is the density "
            "of the input of example $i$. The examples are independent, so the likelihood is a product. Take its "
            "logarithm.",
        )
        .split_logs()
        .drop_constants("w")
        .call("LL(w)", note="The density of the inputs has dropped out. What is left is the log-likelihood.")
        .expand_logs()
        .to_matrix_form()
        .record("log_likelihood", reference_solvers.log_likelihood)
        .argmax("w", note="The logarithm is increasing, so the likeliest weights maximise $LL$.")
        .drop_constants("w")
        .drop_factors("w")
        .note("This is least squares, whatever the variance of the noise.")
        .gradient("w")
        .set_to_zero()
        .solve("w")
        .record("w", reference_solvers.likeliest_weights)
        .confirm_minimum()
        .titled("Maximum likelihood", SUMMARY)
    )
