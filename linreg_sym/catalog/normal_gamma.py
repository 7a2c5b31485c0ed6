"""The normal-gamma prior."""

from linreg_sym.catalog import reference_solvers
from linreg_sym.derivation import Derivation, start

SYMBOLS = "Phi: N x M; y: N; w, m_0: M; S_0: M x M spd; beta, a_0, b_0: positive"
SUMMARY = "With the precision of the noise unknown too, this prior is conjugate: the posterior has the same form."


def derivation() -> Derivation:
    return (
        start(
            "Q(w) := ||y - Phi w||^2 + (w - m_0)^T S_0^-1 (w - m_0)",
            SYMBOLS,
            note="Given the precision $beta$, the prior of the weights is normal with mean $m_0$ and covariance "
            "$S_0/beta$. The weights will enter the posterior only through this sum, so complete its square first.",
        )
        .expand()
        .collect("w")
        .complete_square("w", centre="m_N", spread="S_N")
        .let(
            "L(w, beta)",
            r"\ln(\mathcal{N}(y | Phi w, beta^-1 I) \mathcal{N}(w | m_0, beta^-1 S_0) Gam(beta | a_0, b_0))",
            note="The prior of $beta$ is a gamma density with shape $a_0$ and rate $b_0$. Up to a constant, the "
            "logarithm of the posterior is that of the likelihood times the two priors.",
        )
        .expand_logs()
        .drop_constants("w", "beta")
        .abbreviate("Q")
        .substitute("Q")
        .read_gaussian("w")
        .collect("beta")
        .read_gamma("beta", shape="a_N", rate="b_N")
        .because("The rate is positive: it is $b_0$ plus half of the least value of $Q$, which is a sum of squares.")
        .note("The posterior is again a normal density for $w$ given $beta$, times a gamma density for $beta$.")
        .record("m_N", reference_solvers.conjugate_mean, of="m_N")
        .record("S_N", reference_solvers.conjugate_spread, of="S_N")
        .record("a_N", reference_solvers.conjugate_shape, of="a_N")
        .record("b_N", reference_solvers.conjugate_rate, of="b_N")
        .titled("The normal-gamma prior", SUMMARY)
    )
