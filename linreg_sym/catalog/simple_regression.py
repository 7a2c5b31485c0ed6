"""Simple regression."""

from linreg_sym.catalog import reference_solvers
from linreg_sym.derivation import Derivation, start

SYMBOLS = "x, y: N; w_0, w_1: scalar"
SUMMARY = "The least-squares line through points with one input, in sums."


def derivation() -> Derivation:
    return (
        start(
            "E(w_0, w_1) := 1/2 sum_{i=1}^N (w_0 + w_1 x_i - y_i)^2",
            SYMBOLS,
            note="The line has the intercept $w_0$ and the slope $w_1$.",
        )
        .section("The intercept")
        .gradient("w_0")
        .expand()
        .set_to_zero()
        .solve("w_0")
        .where(y_bar="1/N sum_{i=1}^N y_i", x_bar="1/N sum_{i=1}^N x_i")
        .note(
            "The error is a parabola in $w_0$ that opens upwards, so this is the best intercept for each slope."
            " The best line passes through the point of means."
        )
        .section("The slope")
        .plug("w_0", into="E", name="F(w_1)", note="Put this intercept into the error.")
        .regroup("w_1")
        .gradient("w_1")
        .expand("w_1")
        .set_to_zero()
        .solve("w_1")
        .note("That holds unless all inputs are equal.")
        .call("w_hat_1")
        .confirm_minimum()
        .plug("w_1", into="w_0", name="w_hat_0", note="The slope gives the intercept.")
        .record("w_0", reference_solvers.line_intercept)
        .record("w_1", reference_solvers.line_slope, of="w_hat_1")
        .titled("Simple regression", SUMMARY)
    )
