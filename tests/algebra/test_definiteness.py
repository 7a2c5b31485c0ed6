import pytest

from linreg_sym import algebra
from linreg_sym import expr as ex
from tests.algebra.notation import f, show


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("X^T X + lambda I", algebra.Sign.POSITIVE),
        ("X^T D X", algebra.Sign.NONNEGATIVE),
        ("Q^T S Q", algebra.Sign.POSITIVE),
        ("-(S^{-1} + beta X^T G X)^{-1}", algebra.Sign.NEGATIVE),
        ("S P", algebra.Sign.UNKNOWN),
        ("X^T X + a I", algebra.Sign.UNKNOWN),
        ("X^T X - lambda I", algebra.Sign.UNKNOWN),
        ("1 + v^T S v", algebra.Sign.POSITIVE),
        ("sum_{i=1}^N t_i y_i^2", algebra.Sign.NONNEGATIVE),
        (r"\det(Q)", algebra.Sign.NONZERO),
        ("a^2", algebra.Sign.NONNEGATIVE),
        ("a^3", algebra.Sign.UNKNOWN),
    ],
)
def test_sign_of(text, sign):
    assert algebra.sign_of(f(text)) is sign


def test_why_ridge_is_invertible():
    reason = algebra.justify(algebra.Assumption("invertible", f("X^T X + lambda I"))).render(show)
    assert reason.startswith("X^T X is positive semidefinite")
    assert reason.endswith("so X^T X + lambda I is positive definite, and therefore invertible.")


def test_only_what_is_not_proved_is_listed():
    gram, centred = f("X^T X"), f(r"X^T X - 1/N X^T \mathbf{1} \mathbf{1}^T X + lambda I")
    assumptions = [algebra.Assumption("invertible", gram), algebra.Assumption("positive definite", centred)]
    assumptions += [algebra.Assumption("symmetric", f("S (S + P)^{-1} P")), algebra.Assumption("positive", f("S"))]
    assert algebra.unproved(*assumptions) == (assumptions[0], assumptions[3])


@pytest.mark.parametrize(
    ("text", "never"),
    [
        ("u u^T", True),
        ("u v^T + v u^T", True),
        (r"I_N - 1/N \mathbf{1} \mathbf{1}^T", True),
        ("u u^T + lambda I", False),
        ("X X^T", False),
    ],
)
def test_never_invertible(text, never):
    assert algebra.never_invertible(f(text)) is never


@pytest.mark.parametrize(
    ("objective", "variable"),
    [
        ("||y - X w||^2", "w"),
        ("||y - X w||", "w"),
        (r"sum_{i=1}^N \ln(1 + \exp(-y_i w^T x_i))", "w"),
        (r"-\mathcal{N}(y \mid X w, G)", "w"),
        ("||Y - X W||_F^2 + lambda ||W||_F^2", "W"),
        (r"-N \ln(\beta) + \beta ||y - X w||^2", "beta"),
    ],
)
def test_a_minimum_is_proved(objective, variable):
    assert algebra.second_order_test(f(objective), f(variable)).assumptions == ()


def test_a_minimum_is_proved_at_the_point():
    objective, sigma = f(r"N \ln(\sigma) + ||y||^2/(2 \sigma^2)"), f("sigma")
    assert algebra.second_order_test(objective, sigma).assumptions
    assert not algebra.second_order_test(objective, sigma, f(r"\sqrt{||y||^2/N}")).assumptions


def test_a_minimum_may_need_an_assumption():
    found = algebra.second_order_test(f("w^T A w - v^T w"), f("w"))
    assert found.assumptions == (algebra.Assumption("positive definite", f("A + A^T")),)


@pytest.mark.parametrize(
    ("objective", "variable", "message"),
    [
        ("v^T w", "w", "linear"),
        ("v^T v", "w", "does not depend"),
        ("-||y - X w||^2", "w", "concave"),
        ("-||W||_F^2", "W", "concave"),
        ("(u^T w)^2 - ||w||^2", "w", "curves downwards"),
        ("w_1 w_2", "w", "curves downwards"),
    ],
)
def test_there_is_no_minimum(objective, variable, message):
    with pytest.raises(ex.DerivationError, match=message):
        algebra.second_order_test(f(objective), f(variable))


def test_an_inflection_point_is_no_minimum():
    with pytest.raises(ex.DerivationError, match="no minimum"):
        algebra.second_order_test(f("b^3"), f("b"), f("0"))
