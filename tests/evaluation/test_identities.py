"""Identities and near misses, by the kind of trap that they set for a checker that samples."""

import pytest

from linreg_sym.evaluation import compare
from linreg_sym.notation import declare, read

SYMBOLS = (
    "X: N x M; Z: M x K; A, B: M x M; S, P: M x M spd; Q, R: M x M orthogonal; y: N; t: N positive; u, v, w: M; "
    "a, b, z: scalar; lambda, sigma: positive; x_i: row i of X; epsilon: N; theta: M; "
    r"epsilon ~ N(0, \sigma^2 I); theta ~ N(u, S)"
)


def outcome(answer, reference, more=""):
    symbols = declare(f"{SYMBOLS}; {more}" if more else SYMBOLS)
    return compare(read(answer, symbols), read(reference, symbols), symbols.constraints)


TRUE = {
    "sizes": [
        (r"\det(-A)", r"(-1)^M \det(A)"),
        (r"\sum_{i=1}^{N} i", r"\frac{N (N + 1)}{2}"),
        (r"\sum_{i=1}^{12} y_i", r"y_{12} + \sum_{i=1}^{11} y_i"),
        (r"\sum_{i=4}^{N} 1", "N - 3"),
        (r"\sum_{i=1}^N \sum_{j=i+1}^N y_i y_j", r"\frac12 ((\mathbf{1}^T y)^2 - y^T y)"),
        (r"\mathrm{tr}(X X^+)", r"\mathrm{tr}(X^+ X)"),
        (r"\min(N, M) + \max(N, M)", "N + M"),
        (r"\min(N, 30)", r"30 - \max(30 - N, 0)"),
    ],
    "branches": [
        (r"\max(a, b)", r"\frac{a + b + |a - b|}{2}"),
        (r"\mathrm{sign}(z) \max(|z| - \lambda, 0)", r"\max(z - \lambda, 0) - \max(-z - \lambda, 0)"),
        (r"\mathrm{sign}(z)", r"\frac{z}{|z|}"),
        (r"\|a w\|", r"|a| \|w\|"),
        (r"\|w\|_0", r"\sum_{j=1}^M |\mathrm{sign}(w_j)|"),
        (r"\max(\|w\|^2, -1)", "w^T w"),
        (r"|\det(Q)|", "1"),
        (r"\mathrm{sign}(z^2 - 2)", r"\mathrm{sign}(|z| - \sqrt{2})"),
        (r"\max(e^z, 1)", r"e^{\max(z, 0)}"),
    ],
    "domains": [
        (r"\sum_{i=1}^N \log y_i", r"\log \prod_{i=1}^N y_i"),
        (r"e^{\log(z - 5000)}", "z - 5000"),
        (r"\log z^2", r"2 \log z"),
        (r"\sqrt{1 - \|y - X w\|^2}^2", r"1 - \|y - X w\|^2"),
        (r"(\sqrt{\lambda} X^T X)^{-1}", r"\lambda^{-1/2} (X^T X)^{-1}"),
    ],
    "precision": [
        (r"\log(\lambda + 10^{-200})", r"\log \lambda + \log(1 + \frac{10^{-200}}{\lambda})"),
        (r"e^{-10^6 - a}", r"e^{-10^6} e^{-a}"),
        (r"\lambda^{10^{9}} \lambda", r"\lambda^{10^{9} + 1}"),
        (r"\tanh(z)", r"2 \mathrm{sigmoid}(2 z) - 1"),
        (r"\sin(z)^2 + \cos(z)^2 - 1", "0"),
        (r"\Gamma(\lambda + 1)", r"\lambda \Gamma(\lambda)"),
        (r"A^{500} A^{501}", r"A^{1001}"),
    ],
    "roots and pseudo-inverses": [
        ("S^{1/2} S^{1/2}", "S"),
        ("A^{1/2} A^{1/2}", "A"),
        ("(S P)^{1/2}", "S^{1/2} (S^{1/2} P S^{1/2})^{1/2} S^{-1/2}"),
        ("(S^{1/2})^{1/2}", "S^{1/4}"),
        ("S^{a} S^{b}", "S^{a + b}"),
        (r"(I + u u^T)^{1/2}", r"I + \frac{\sqrt{1 + u^T u} - 1}{u^T u} u u^T"),
        ("((X X^T)^{1/2})^2", "X X^T"),
        ("(Q S Q^T)^{-1/2}", "Q S^{-1/2} Q^T"),
        ("X X^+ X", "X"),
        ("X^+", "X^T (X X^T)^+"),
        (r"(\sqrt{\lambda} X)^+", r"\frac{1}{\sqrt{\lambda}} X^+"),
    ],
    "derivatives": [
        (r"\nabla_A \log\det(A^T A)", "2 A^{-T}"),
        (r"\nabla_w^2 \|y - X w\|^2", "2 X^T X"),
        (r"\nabla_w \|w\|_1", r"\mathrm{sign}(w)"),
        (r"\nabla_w \|w\|", r"\frac{w}{\|w\|}"),
        (r"\frac{\partial}{\partial w_j} \|y - X w\|^2", r"-2 \sum_{i=1}^N (y_i - x_i^T w) X_{ij}"),
        (r"\frac{\partial}{\partial \sigma^2} \log \sigma", r"\frac{1}{2 \sigma^2}"),
        (r"\frac{\partial}{\partial a} \det(a u v^T + 0 A)", "0"),
        (
            r"\frac{\partial}{\partial \lambda} \mathrm{tr}((S + \lambda I)^{1/2})",
            r"\frac12 \mathrm{tr}((S + \lambda I)^{-1/2})",
        ),
        (r"\frac{\partial}{\partial a} (a X^T X)^+", r"-a^{-2} (X^T X)^+"),
        (r"\frac{\partial}{\partial a} \lambda^a", r"\lambda^a \log \lambda"),
        (r"\frac{\partial}{\partial \lambda} \log \frac{\Gamma(\lambda + 1)}{\Gamma(\lambda)}", r"1 / \lambda"),
    ],
    "probability": [
        (r"\mathbb{E}[\theta^T A \theta]", r"\mathrm{tr}(A S) + u^T A u"),
        (r"\mathbb{E}[(\epsilon^T \epsilon)^2]", r"N (N + 2) \sigma^4"),
        (r"\mathbb{E}[(y^T \epsilon)^6]", r"15 \sigma^6 \|y\|^6"),
        (r"\mathrm{Var}(\theta^T P \theta)", r"2 \mathrm{tr}(P S P S) + 4 u^T P S P u"),
        (r"\mathrm{Cov}(X \theta + \epsilon)", r"X S X^T + \sigma^2 I"),
        (r"\nabla_u \mathbb{E}[\|\theta\|^2]", "2 u"),
        (
            r"\int \mathcal{N}(y \mid X w, \sigma^2 I) \mathcal{N}(w \mid u, S) dw",
            r"\mathcal{N}(y \mid X u, \sigma^2 I + X S X^T)",
        ),
        (r"\int w w^T \mathcal{N}(w \mid u, S) dw", "S + u u^T"),
        (r"\int \exp(-\lambda z^2 + a z) dz", r"\sqrt{\pi / \lambda} \exp(\frac{a^2}{4 \lambda})"),
        (
            r"\int \lambda^{\sigma} e^{-3 \lambda} (1 + \lambda) d\lambda",
            r"\frac{\Gamma(\sigma + 1) (4 + \sigma)}{3^{\sigma + 2}}",
        ),
    ],
    "free indices": [
        ("x_i^T w", r"\sum_{j=1}^M X_{ij} w_j"),
        ("S_{ij}", "S_{ji}"),
        ("(y_{i+1} - y_i)^2", "(y_i - y_{i+1})^2"),
    ],
}

FALSE = {
    "sizes": [
        (r"\det(u u^T + v v^T)", "0"),
        (r"\det(X X^T) \det(X^T X)", "0"),
        (r"\min(N, 7)", "N"),
        (r"\min(N, 1000)", "N"),
        (r"\min(\frac{N}{10}, 7) y", r"\frac{N}{10} y"),
        (r"\min(N M, 500)", "N M"),
        (r"\sum_{i=1}^{10} y_i", r"\sum_{i=1}^{N} y_i"),
        (r"\sum_{i=20}^{N} y_i", "0"),
        (r"\sum_{i=1}^{N} \min(i, 15)", r"\sum_{i=1}^{N} i"),
        ("(N - 2) (N - 3) (N - 4) (N - 5) (N - 6) (N - 7)", "0"),
        (r"\sqrt{(N - 50)^2}", "50 - N"),
        ("y_{9}", "y_{8}"),
        (r"\min(\|w\|_0, 12)", r"\|w\|_0"),
        (r"\log a + \log b + \log z + \mathrm{tr}(X X^+)", r"\log(a b z) + M"),
        (
            r"\mathcal{N}(z \mid 0, a) \mathcal{N}(z \mid 0, b) (-1)^N",
            r"\mathcal{N}(z \mid 0, a) \mathcal{N}(z \mid 0, b)",
        ),
        (r"(-1)^{N + M}", "-1"),
    ],
    "branches": [
        (r"\max(0, 0.001 - |3 z - 100|)", "0"),
        (r"\max(0, 0.001 - |a - 3 \lambda - 12|)", "0"),
        (r"\max(0, 0.01 - |\|w\|^2 - 300|)", "0"),
        (r"\max(\|y - X w\|^2, 10^{-12})", r"\|y - X w\|^2"),
        (r"\min(z, 10^{12})", "z"),
        (r"\max(0, 0.001 - \|w - 3 u - 7 \mathbf{1}\|)", "0"),
        (r"\max(0, 10^{-6} - \|y - X w - 5 \mathbf{1}\|^2)", "0"),
        (r"\max(0, 0.01 - |3 a - 17|) \max(0, 0.01 - |7 b - 23|)", "0"),
        ("|z - 5| - 2 |z - 5.001| + |z - 5.002|", "0"),
        (r"\min(e^z, 10^{40})", "e^z"),
        (r"\sqrt{(z - 400)^2}", "400 - z"),
        (r"\exp(\frac12 \log z^2)", "z"),
        (r"\|a w\|", r"a \|w\|"),
        (r"\sqrt{a^2 b^2}", "a b"),
        (r"\det(Q) \det(R)", "1"),
        (r"\det(Q)", "(-1)^M"),
    ],
    "ties and zeros": [
        (r"\mathrm{sign}(z)^2", "1"),
        (r"\|w\|_0", "M"),
        (r"\mathbb{1}[z^3 = 1331]", "0"),
        (r"\mathrm{sign}(7 a - 13 b - 1)^2", "1"),
        ("A^+ A", "I_M"),
        ("(A B)^+", "B^+ A^+"),
    ],
    "precision": [
        (r"\log(\lambda + 10^{-300})", r"\log \lambda"),
        (r"\cos(10^{-100} z)", "1"),
        (r"\sin(10^{-100} z)", "10^{-100} z"),
        (r"\log(1 + e^{2000 + z})", "2000 + z"),
        (r"\tanh(900 + z^2)", "1"),
        (r"\mathrm{sigmoid}(900 + z^2)", "1"),
        (r"\pi + e^{-3000}", r"\pi"),
        (r"\lambda^{10^{-150}}", "1"),
        (r"\sqrt{2} + (\frac{\lambda}{1 + \lambda})^{3000}", r"\sqrt{2}"),
        (r"\log\det(S + 10^{-200} I)", r"\log\det S"),
        ("(S + 10^{-200} I)^{1/2}", "S^{1/2}"),
        (r"\exp(-10^{200})", "0"),
        ("1 + e^{-e^{50}}", "1"),
        (r"\tanh(10^6 z)", r"\mathrm{sign}(z)"),
        ("1." + "0" * 200 + r"1 \pi", r"\pi"),
    ],
    "roots": [
        ("(S P)^{1/2}", "S^{1/2} P^{1/2}"),
        ("(A A)^{1/2}", "A"),
        ("(S P S)^{1/2}", "S^{1/2} P^{1/2} S^{1/2}"),
        ("(S + P)^{1/2}", "S^{1/2} + P^{1/2}"),
    ],
    "derivatives": [
        (r"\nabla_w (w^T A w)", "2 A w"),
        (r"\frac{\partial}{\partial \sigma^2} \log \sigma", r"1 / \sigma"),
    ],
    "probability": [
        (r"\mathbb{E}[\theta \theta^T]", "S"),
        (r"\mathbb{E}[(\epsilon^T \epsilon)^2]", r"N^2 \sigma^4"),
        (r"\int \exp(-\frac12 w^T S w) dw", r"(2 \pi)^{M/2} \sqrt{\det S}"),
    ],
    "free indices": [("A_{ij}", "A_{ji}"), ("y_i", "y_1"), ("y_i", "y_N")],
}


def cases(table):
    return [
        pytest.param(*pair, id=f"{kind}-{place}") for kind, pairs in table.items() for place, pair in enumerate(pairs)
    ]


@pytest.mark.parametrize(("answer", "reference"), cases(TRUE))
def test_true_identities(answer, reference):
    comparison = outcome(answer, reference)
    assert comparison.outcome == "equal", comparison


@pytest.mark.parametrize(("answer", "reference"), cases(FALSE))
def test_false_identities(answer, reference):
    comparison = outcome(answer, reference)
    assert comparison.outcome == "value", comparison


@pytest.mark.parametrize(
    ("answer", "reference", "more"),
    [
        ("X^T (X X^T)^{-1} y", "(X^T X)^{-1} X^T y", ""),
        ("F^T (F F^T)^{-1} y", "(F^T F)^{-1} F^T y", "F: N x (M+1)"),
        ("F^T (F F^T)^{-1} y", "(F^T F)^{-1} F^T y", "F: N x 3"),
        ("F^T (F F^T)^{-1} y", "(F^T F)^{-1} F^T y", "F: N x 12"),
        ("(u v^T)^{-1} u", "u", ""),
        (r"\log(-\lambda)", r"\log \lambda", ""),
        (r"\frac{a}{b - b}", "a", ""),
        (r"\sqrt{-1 - \|w\|^2}", "a", ""),
    ],
)
def test_answers_that_never_exist(answer, reference, more):
    assert outcome(answer, reference, more).outcome == "absent"


@pytest.mark.parametrize(
    ("answer", "reference", "cause"),
    [
        (r"\frac{1}{a - a}", r"\frac{1}{a - a}", "had no value"),
        ("(X^T X)^{-1} X^T (X X^T)^{-1}", "(X^T X)^{-1} X^T (X X^T)^{-1}", "distinct sizes"),
        (r"\mathbb{E}[|\epsilon_1|]", r"\sigma", "not a polynomial"),
        (r"\mathbb{1}[z^2 = 2]", "0", "tie"),
        (r"\mathrm{sign}(\log(2 \lambda) - \log 2 - \log \lambda)", "0", "cannot be told from zero"),
        (r"\log(2 + e^{-e^{50}})", r"\log 2", "limit"),
        (r"\sum_{k=1}^{1000000000} k a", "a", "limit on work"),
        (r"A^{10^{30}}", "A", "limit"),
        (r"\max(z, 10^{100000})", "10^{100000}", "limit"),
        (r"10^{10^{10^{10}}}", "a", "limit"),
    ],
)
def test_what_cannot_be_settled_is_undecided(answer, reference, cause):
    comparison = outcome(answer, reference)
    assert comparison.outcome == "undecided" and cause in comparison.reason, comparison


def test_constraints_and_literal_sizes_decide():
    assert outcome(r"\min(N, M)", "M", "N >= M").outcome == "equal"
    assert outcome(r"\det(X X^T)", "0", "N >= M").outcome == "value"
    assert outcome(r"\det(X X^T)", "0", "N >= M + 1").outcome == "equal"
    assert outcome(r"\min(N, K)", "K", "N >= M; M >= K").outcome == "equal"
    assert outcome(r"\det C", "C_{11} C_{22} - C_{12} C_{21}", "C: 2 x 2").outcome == "equal"
    assert outcome(r"\det A", "A_{11} A_{22} - A_{12} A_{21}").outcome == "value"
    assert outcome("F^+ g", "(F^T F)^{-1} F^T g", "F: 200 x 10; g: 200").outcome == "equal"
