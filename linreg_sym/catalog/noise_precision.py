"""The precision of the noise."""

from linreg_sym.catalog import reference_solvers
from linreg_sym.derivation import Derivation, start

SYMBOLS = "Phi: N x M; y: N; w: M; beta: positive; phi(x_i): row i of Phi"
SUMMARY = "The likeliest precision is the reciprocal of the mean squared residual."


def derivation() -> Derivation:
    return (
        start(
            r"LL(beta) := \ln \prod_{i=1}^N \mathcal{N}(y_i | w^T phi(x_i), 1/beta)",
            SYMBOLS,
            note="Hold the weights fixed, and take the log-likelihood as a function of the precision $beta$.",
        )
        .expand_logs()
        .to_matrix_form()
        .argmax("beta", note="Look for its maximum.")
        .drop_constants("beta")
        .as_minimum()
        .gradient("beta")
        .set_to_zero()
        .solve("beta")
        .note("That holds unless the fit is exact.")
        .record("beta", reference_solvers.likeliest_precision)
        .call("beta_hat")
        .confirm_minimum()
        .consider("beta_hat^-1", note="The variance of the noise is the reciprocal of its precision.")
        .substitute("beta_hat")
        .simplify()
        .to_sums()
        .note("It is the mean of the squared residuals, not of the residuals.")
        .titled("The precision of the noise", SUMMARY)
    )
