"""Ridge with a free intercept."""

from linreg_sym.catalog import reference_solvers
from linreg_sym.derivation import Derivation, start

SYMBOLS = "X: N x M; y: N; w: M; w_0: scalar; lambda: positive"
SUMMARY = "Leaving the intercept out of the penalty is the same as centring both the inputs and the targets."


def derivation() -> Derivation:
    return (
        start(
            r"E(w_0, w) := 1/2 ||X w + w_0 \mathbf{1} - y||^2 + lambda/2 ||w||^2",
            SYMBOLS,
            note="$X$ has no column of ones. The intercept $w_0$ is not penalised, so that shifting all targets "
            "only shifts the predictions.",
        )
        .section("The intercept")
        .gradient("w_0")
        .set_to_zero()
        .solve("w_0")
        .expand()
        .where(y_bar=r"1/N \mathbf{1}^T y", x_bar=r"1/N X^T \mathbf{1}")
        .note(
            "The loss is a parabola in $w_0$ that opens upwards, so this is the best intercept for given "
            "weights. Centring the targets does not make it vanish, unless the inputs are centred too."
        )
        .section("The weights")
        .plug("w_0", into="E", name="F(w)", note="Put this intercept into the loss.")
        .regroup("w")
        .where(X_c=r"X - \mathbf{1} x_bar^T", y_c=r"y - y_bar \mathbf{1}")
        .note("This is the ridge loss of the centred data.")
        .gradient("w")
        .set_to_zero()
        .solve("w")
        .record("w", reference_solvers.weights_beside_intercept)
        .call("w_hat")
        .confirm_minimum()
        .plug("w", into="w_0", name="w_hat_0", note="The weights give the intercept.")
        .record("w_0", reference_solvers.free_intercept)
        .titled("Ridge with a free intercept", SUMMARY)
    )
