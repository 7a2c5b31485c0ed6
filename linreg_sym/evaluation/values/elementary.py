"""Functions of one scalar, each with the derivative that dual numbers need."""

from __future__ import annotations

from collections.abc import Callable
from math import factorial

from flint import acb, arb, ctx, fmpq

from linreg_sym.evaluation.budget import EXACT_PER_BIT
from linreg_sym.evaluation.failures import Doubtful, Imprecise, Kink, Undefined
from linreg_sym.evaluation.values.arithmetic import (
    HALF,
    UNIT,
    ZERO,
    Dual,
    Value,
    add,
    ball,
    multiply,
    negate,
    sign_of,
    subtract,
)

Scalar = Callable[[Value], Value]
KINK = "a derivative is taken at a kink"


def _chain(function: Scalar, derivative: Scalar, x: Dual) -> Dual:
    value, slope = function(x.value), derivative(x.value)
    return Dual(x.level, value, tuple([multiply(slope, tangent) for tangent in x.tangents]))


def _smooth(on_ball: Scalar, derivative: Scalar, at_zero: Value | None = None) -> Scalar:
    """`at_zero` is the value at 0, if that is rational."""

    def function(x: Value) -> Value:
        if type(x) is Dual:
            return _chain(function, derivative, x)
        return at_zero if at_zero is not None and x == 0 else on_ball(ball(x))

    return function


def require_positive(x: Value, fault: str) -> None:
    side = sign_of(x)
    if side != 1:
        raise (Doubtful if side is None else Undefined)(fault)


def reciprocal(x: Value) -> Value:
    if type(x) is Dual:
        return _chain(reciprocal, lambda at: negate(integer_power(at, -2)), x)
    side = sign_of(x)
    if not side:
        raise (Doubtful if side is None else Undefined)("it divides by zero")
    return 1 / x


def divide(numerator: Value, denominator: Value) -> Value:
    return multiply(numerator, reciprocal(denominator))


def log(x: Value) -> Value:
    if type(x) is Dual:
        return _chain(log, reciprocal, x)
    require_positive(x, "it takes the logarithm of a number that is not positive")
    return ZERO if x == 1 else ball(x).log()


exp: Scalar = _smooth(arb.exp, lambda x: exp(x), UNIT)
sin: Scalar = _smooth(arb.sin, lambda x: cos(x), ZERO)
cos: Scalar = _smooth(arb.cos, lambda x: negate(sin(x)), UNIT)
sinh: Scalar = _smooth(arb.sinh, lambda x: cosh(x), ZERO)
cosh: Scalar = _smooth(arb.cosh, sinh, UNIT)
sigmoid: Scalar = _smooth(lambda x: 1 / (1 + (-x).exp()), lambda x: multiply(sigmoid(x), sigmoid(negate(x))), HALF)
tanh: Scalar = _smooth(arb.tanh, lambda x: subtract(UNIT, integer_power(tanh(x), 2)), ZERO)


def gamma(x: Value) -> Value:
    if type(x) is Dual:
        return _chain(gamma, lambda at: multiply(gamma(at), _polygamma(0, at)), x)
    whole = _whole_off_the_poles(x)
    return fmpq(factorial(whole - 1)) if whole is not None and whole < 200 else ball(x).gamma()


def _whole_off_the_poles(x: Value) -> int | None:
    whole = as_integer(x)
    if whole is not None and whole <= 0:
        raise Undefined("it takes the gamma function at a pole")
    return whole


def _polygamma(order: int, x: Value) -> Value:
    if type(x) is Dual:
        return _chain(lambda at: _polygamma(order, at), lambda at: _polygamma(order + 1, at), x)
    _whole_off_the_poles(x)
    return acb(ball(x)).polygamma(order).real if order else ball(x).digamma()


def sign(x: Value) -> Value:
    side = sign_of(x)
    if type(x) is Dual and not side:
        raise Kink(KINK)
    if side is None:
        raise Imprecise("it needs the sign of a number that cannot be told from zero")
    return fmpq(side)


def absolute(x: Value) -> Value:
    return multiply(sign(x), x) if type(x) is Dual else abs(x)


def maximum(left: Value, right: Value) -> Value:
    difference = subtract(left, right)
    if type(difference) is arb and sign_of(difference) is None:
        return ball(left).max(ball(right))
    return left if sign(difference) > 0 else right


def minimum(left: Value, right: Value) -> Value:
    return negate(maximum(negate(left), negate(right)))


def as_integer(x: Value) -> int | None:
    """The scalar as an integer, if it certainly is one, of a size that can be written out."""
    if type(x) is fmpq:
        return int(x.p) if x.q == 1 else None
    return int(x.fmpz()) if type(x) is arb and x.is_integer() and abs(x) < 1 << 64 else None


def integer_power(base: Value, exponent: int) -> Value:
    if not exponent:
        return UNIT
    if type(base) is Dual:
        return _chain(
            lambda at: integer_power(at, exponent),
            lambda at: multiply(fmpq(exponent), integer_power(at, exponent - 1)),
            base,
        )
    if exponent < 0:
        base, exponent = reciprocal(base), -exponent
    if type(base) is fmpq:
        bits = base.height_bits()
        if bits <= 1:
            return base if exponent % 2 else base * base
        if bits * exponent <= 8 * EXACT_PER_BIT * ctx.prec:
            return base**exponent
    side = sign_of(base)
    size = _power_of_size(abs(ball(base)), arb(exponent))
    return -size if side == -1 and exponent % 2 else size


def _power_of_size(size: Value, exponent: Value) -> Value:
    # flint gives NaN for any power of a ball around zero.
    return size**exponent if size > 0 else arb(0, (size.abs_upper() ** exponent).abs_upper())


def power(base: Value, exponent: Value) -> Value:
    """The real, principal power."""
    whole = as_integer(exponent)
    if whole is not None:
        return integer_power(base, whole)
    side = sign_of(base)
    if side == -1:
        maybe_whole = type(exponent) is arb and exponent.contains_integer()
        raise (Doubtful if maybe_whole else Undefined)("it takes a root of a negative number")
    if side != 1:
        return _power_near_zero(base, exponent)
    if type(exponent) is Dual:
        return exp(multiply(exponent, log(base)))
    if type(base) is Dual:
        return _chain(lambda at: power(at, exponent), lambda at: multiply(exponent, power(at, exponent - 1)), base)
    if type(base) is fmpq and type(exponent) is fmpq and exponent.q <= 64:
        order = int(exponent.q)
        root = fmpq(base.p.root(order), base.q.root(order))
        if root**order == base:
            return integer_power(root, int(exponent.p))
    return ball(base) ** ball(exponent)


def _power_near_zero(base: Value, exponent: Value) -> Value:
    if type(base) is Dual or type(exponent) is Dual:
        raise Kink(KINK)
    if sign_of(exponent) != 1:
        raise (Undefined if base == 0 and exponent < 0 else Doubtful)("it divides by zero")
    return ZERO if base == 0 else _power_of_size(abs(base), ball(exponent))


def sqrt(x: Value) -> Value:
    return power(x, HALF)


def two_pi() -> Value:
    return 2 * arb.pi()


def _bell(x: Value) -> Value:
    return multiply(2 / arb.pi().sqrt(), exp(negate(integer_power(x, 2))))


SMOOTH_FUNCTIONS: dict[str, Scalar] = {
    "exp": exp,
    "log": log,
    "sin": sin,
    "cos": cos,
    "tan": lambda x: divide(sin(x), cos(x)),
    "arctan": _smooth(arb.atan, lambda x: reciprocal(add(UNIT, integer_power(x, 2))), ZERO),
    "sinh": sinh,
    "cosh": cosh,
    "tanh": tanh,
    "sigmoid": sigmoid,
    "softplus": _smooth(lambda x: x.exp().log1p(), sigmoid),
    "erf": _smooth(arb.erf, _bell, ZERO),
    "erfc": _smooth(arb.erfc, lambda x: negate(_bell(x)), UNIT),
    "gammafn": gamma,
    "digamma": lambda x: _polygamma(0, x),
    "trigamma": lambda x: _polygamma(1, x),
}
