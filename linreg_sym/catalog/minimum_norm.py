"""Exact solutions, and the shortest one."""

from linreg_sym.catalog import reference_solvers
from linreg_sym.derivation import Derivation, start

SYMBOLS = "X: N x M; y, nu, v: N; w: M; A: N x N; B: N x K; u: K; M >= N; N >= K"
SUMMARY = "A linear system may have one solution, none or many. Among many, the pseudo-inverse picks the shortest."


def derivation() -> Derivation:
    return (
        start("A v = y", SYMBOLS, section="Square: as many equations as unknowns", note="Ask for an exact fit.")
        .solve("v")
        .note("If $A$ is singular, there is no solution or there are infinitely many, depending on $y$.")
        .section("Tall: more equations than unknowns")
        .let("E(u)", "1/2 ||B u - y||^2", note="Usually no $u$ makes $B u$ equal to $y$, so come as close as possible.")
        .gradient("u")
        .set_to_zero()
        .solve("u")
        .pseudo_inverse()
        .section("Wide: fewer equations than unknowns")
        .let(
            "L(w)",
            "1/2 ||w||^2 + nu^T (y - X w)",
            note="Now, as a rule, many $w$ make $X w$ equal to $y$. To find the shortest, give each equation a "
            "Lagrange "
            "multiplier, an entry of $nu$.",
        )
        .gradient("w")
        .set_to_zero()
        .solve("w")
        .plug("w", into="X w = y", note="Choose the multipliers so that this $w$ solves the system.")
        .solve("nu")
        .note("That holds exactly when the rows of $X$ are independent.")
        .plug("nu", into="w", name="w_hat", note="Put the multipliers back.")
        .record("w", reference_solvers.shortest_solution)
        .pseudo_inverse()
        .note(
            "With these multipliers, $w_hat$ minimises $L$, which is convex. On every solution of the system $L$ is "
            "half the squared norm, so no solution is shorter than $w_hat$."
        )
        .titled("Exact solutions, and the shortest one", SUMMARY)
    )
