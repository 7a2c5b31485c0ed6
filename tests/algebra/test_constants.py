import pytest

from linreg_sym import algebra
from linreg_sym import expr as ex
from tests.algebra.notation import assert_lines, assert_written, f


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        (r"N \ln(\beta) - 1/2 (w^T A w - 2 w^T v + y^T y)", "-1/2 (w^T A w - 2 w^T v)"),
        (r"\arg\min_w (||y - X w||^2 + a)", r"\arg\min_w ||y - X w||^2"),
        ("sum_{i=1}^N (w^T x_i + y_i)", "sum_{i=1}^N w^T x_i"),
    ],
)
def test_drop_constants(text, kept):
    assert_lines(algebra.drop_constants(f(text), f("w")), kept)


@pytest.mark.parametrize("text", ["(w^T v + a)^2", "(w^T v + a) (w^T u + b)", "a/(w^T w + b)", "w^T v + a = 0"])
def test_a_constant_that_matters_stays(text):
    assert algebra.drop_constants(f(text), f("w")) == []


def test_a_maximum_becomes_a_minimum():
    lines = algebra.drop_factors(f(r"\arg\max_w (-1/(2 \sigma^2) ||y - X w||^2)"), f("w"))
    assert_lines(lines, r"\arg\max_w (-||y - X w||^2)", r"\arg\min_w ||y - X w||^2")


def test_a_factor_of_unknown_sign_stays():
    assert algebra.drop_factors(f("a w^T w"), f("w")) == []


def test_a_constant_in_an_exponent_is_a_factor():
    assert_lines(algebra.drop_factors(f(r"\beta \exp(a - w^T w)"), f("w")), r"\exp(-w^T w)")


@pytest.mark.parametrize(
    ("text", "inner"),
    [(r"\ln ||y - X w||", "||y - X w||^2"), (r"-\exp(-w^T S w)", "w^T S w"), ("1/(1 + w^T w)", "-(1 + w^T w)")],
)
def test_drop_monotone(text, inner):
    assert_written(algebra.drop_monotone(f(text), f("w"))[-1].result, inner)


def test_a_square_is_not_monotone():
    assert algebra.drop_monotone(f("(w^T v - 1)^2"), f("w")) == []


RIDGE = "1/2 ||X w - y||^2 + lambda/2 ||w||^2"


@pytest.mark.parametrize(
    ("objective", "value", "factor"),
    [
        ("beta/2 ||y - X w||^2 + alpha/2 w^T w + a", "alpha/beta", "beta"),
        ("1/N sum_{i=1}^N (y_i - w^T x_i)^2 + nu ||w||^2", "N nu", "2/N"),
    ],
)
def test_match(objective, value, factor):
    found = algebra.match(f(objective), f(RIDGE), f("w"), f("lambda"))
    assert_written(found.value, value)
    assert_written(found.factor, factor)


@pytest.mark.parametrize("objective", ["||y - X w||^2 + ||w - m||^2", "-||y - X w||^2 - ||w||^2", "w^T S w"])
def test_objectives_that_do_not_match(objective):
    with pytest.raises(ex.DerivationError, match="No value of lambda"):
        algebra.match(f(objective), f(RIDGE), f("w"), f("lambda"))
