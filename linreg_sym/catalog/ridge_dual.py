"""The dual form of ridge."""

from linreg_sym.catalog import derive, reference_solvers
from linreg_sym.derivation import Derivation, start

SYMBOLS = "Phi: N x M; y: N; lambda: positive"
SUMMARY = (
    "The same weights from a system with one equation for each example, which is the smaller one when features "
    "outnumber examples."
)


def derivation() -> Derivation:
    return (
        start(
            "(Phi^T Phi + lambda I) Phi^T",
            SYMBOLS,
            note="$Phi^T$ can pass from one side of the ridge matrix to the other, which changes the size of that "
            "matrix.",
        )
        .expand()
        .factor_out("Phi^T", "left")
        .let(
            "w_hat",
            derive("ridge").result,
            note="Multiply the two ends of this chain by the inverse of the first bracket from the left, and by that"
            " of the second from the right. This gives the push-through identity. Apply it to the ridge "
            "weights.",
        )
        .push_through()
        .record("w", reference_solvers.ridge_by_augmenting)
        .note(
            "The weights are a combination of the rows of $Phi$. The matrix $Phi Phi^T$ holds only inner products of "
            "examples, so a kernel can take its place."
        )
        .titled("The dual form of ridge", SUMMARY)
    )
