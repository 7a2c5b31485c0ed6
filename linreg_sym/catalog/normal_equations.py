"""The normal equations."""

from linreg_sym.catalog import reference_solvers
from linreg_sym.derivation import Derivation, start

SYMBOLS = "X: N x M; y: N; w: M"
SUMMARY = "The least-squares weights, why they are a minimum, and what they do to the residuals."


def derivation() -> Derivation:
    return (
        start("E(w) := 1/2 ||X w - y||^2", SYMBOLS, note="Least squares minimises the squared error.")
        .expand()
        .gradient("w")
        .set_to_zero(note="At a minimum the gradient is zero. This gives the normal equations.")
        .solve("w")
        .note(
            "That holds exactly when the columns of $X$ are independent. It fails with fewer examples than "
            "features, and also when one column is a combination of the others."
        )
        .record("w", reference_solvers.least_squares, reference_solvers.least_squares_by_qr)
        .call("w_hat")
        .section("Why it is a minimum")
        .confirm_minimum()
        .note("With independent columns it is even positive definite, and the minimum is unique.")
        .section("The residuals are orthogonal to the features")
        .consider("X^T (y - X w_hat)", note="Take the inner product of each column of $X$ with the residuals.")
        .expand()
        .substitute("w_hat")
        .cancel()
        .note("So the prediction $X w_hat$ is the orthogonal projection of $y$ onto the columns of $X$.")
        .section("The pseudo-inverse")
        .consider("w_hat", note="The matrix that turns the targets into the weights has a name.")
        .substitute("w_hat")
        .pseudo_inverse()
        .note("The pseudo-inverse $X^+$ always exists, but it has this formula only for independent columns.")
        .titled("The normal equations", SUMMARY)
    )
