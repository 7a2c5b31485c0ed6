"""Invariance under a change of features."""

from linreg_sym.catalog import derive, reference_solvers
from linreg_sym.derivation import Derivation, start

SYMBOLS = "X: N x M; y: N; A: M x M; v: M; x_i: row i of X"
SUMMARY = "Mixing the features by an invertible matrix changes the least-squares weights, but not the predictions."


def derivation() -> Derivation:
    return (
        start(derive("normal-equations").result, SYMBOLS, name="w_hat", note="These weights fit the features $x_i$.")
        .let("E(v)", "1/2 sum_{i=1}^N (v^T A^T x_i - y_i)^2", note="Fit new weights $v$ to the features $A^T x_i$.")
        .to_matrix_form()
        .gradient("v")
        .set_to_zero()
        .solve("v")
        .invert_factors()
        .cancel()
        .abbreviate("w_hat")
        .record("v", reference_solvers.mixed_weights)
        .call("v_hat")
        .consider("X A v_hat", note="The new model makes these predictions.")
        .substitute("v_hat")
        .cancel()
        .record("prediction", reference_solvers.mixed_predictions)
        .note(
            "They are those of the old model. Full rank alone is not enough for this: an $A$ with fewer columns"
            " would lose features, and one with more would leave $v$ open. Ridge regression is not invariant, "
            "since $A$ may change the norm of the weights. And as a change of unit rescales a weight, its size "
            "does not measure the importance of its feature."
        )
        .titled("Invariance under a change of features", SUMMARY)
    )
