"""Principal powers of matrices, and the spectral norm.

A symmetric matrix gets a certified Jacobi diagonalisation. Unlike flint's enclosures of eigenvectors, it copes with
repeated eigenvalues, which I + uuᵀ and XXᵀ + λI always have.
"""

from __future__ import annotations

from itertools import combinations
from typing import NamedTuple

from flint import acb_mat, arb, arb_mat, ctx, fmpq

from linreg_sym.evaluation.failures import Doubtful, Kink, Undefined, Unsupported
from linreg_sym.evaluation.values.arithmetic import (
    HALF,
    ZERO,
    Dual,
    Value,
    add,
    as_matrix,
    ball,
    diagonal_matrix,
    dimensions,
    entries,
    identity,
    level_of,
    matrix,
    multiply,
    primal,
    product,
    reshaped,
    sign_of,
    subtract,
    transpose,
)
from linreg_sym.evaluation.values.elementary import KINK, divide, power, sqrt
from linreg_sym.evaluation.values.matrices import determinant, inverse, is_symmetric

_SWEEPS = 24
_NEGATIVE = "it takes a root of a matrix with a negative eigenvalue"


class Spectrum(NamedTuple):
    """A = V (diag(values) + E) Vᵀ, where `basis` encloses an orthogonal V, and `error` bounds E in Frobenius norm."""

    values: list[Value]
    basis: Value
    error: Value


def diagonalise(symmetric: Value) -> Spectrum:
    size = symmetric.nrows()
    work, basis = symmetric.mid(), arb_mat(identity(size))
    negligible = max(abs(scalar).mid() for scalar in work.entries()) * arb(2) ** (8 - ctx.prec)
    for _ in range(_SWEEPS):
        turned = False
        for p, q in combinations(range(size), 2):
            if abs(work[p, q]) > negligible:
                rotation, turned = _rotation(work, p, q), True
                work, basis = (rotation.transpose() * work * rotation).mid(), basis * rotation
        if not turned:
            break
    values = work.entries()[:: size + 1]
    residual = basis.transpose() * symmetric * basis - diagonal_matrix(values)
    return Spectrum(values, basis, sum(map(arb.abs_upper, residual.entries()), arb(0)).abs_upper())


def _rotation(work: Value, p: int, q: int) -> Value:
    # The angle is an exact number, so the result encloses an exact rotation, however well the angle was chosen.
    gap = (work[q, q] - work[p, p]).mid()
    angle = (arb.pi() / 4 if gap.is_zero() else (2 * work[p, q] / gap).atan() / 2).mid()
    sine, cosine = angle.sin_cos()
    rotation = arb_mat(identity(work.nrows()))
    rotation[p, p], rotation[p, q], rotation[q, p], rotation[q, q] = cosine, sine, -sine, cosine
    return rotation


def principal_power(value: Value, exponent: Value) -> Value:
    """A power, not a whole one, of a matrix without negative eigenvalues."""
    if type(exponent) is Dual:
        raise Unsupported("it differentiates a matrix power by its exponent")
    if type(value) is Dual:
        return _power_of_dual(value, exponent)
    if not is_symmetric(value):
        return _power_by_eigenvectors(ball(value), ball(exponent))
    values, basis, error = diagonalise(ball(value))
    lowest, highest, exponent = min(values) - error, max(values) + error, ball(exponent)
    if min(values) + error < 0:
        raise Undefined(_NEGATIVE)
    if lowest > 0:
        # In the Frobenius norm, a function of symmetric matrices keeps the Lipschitz constant that it has on numbers.
        spread = error * abs(exponent) * (lowest ** (exponent - 1)).max(highest ** (exponent - 1))
    elif exponent > 1:
        spread = error * exponent * power(highest, exponent - 1)
    elif exponent > 0:
        spread = ball(power(error, exponent))
    else:
        raise Doubtful("it inverts a singular matrix")
    powers = diagonal_matrix([power(scalar if scalar > 0 else ZERO, exponent) for scalar in values])
    slack = matrix(len(values), len(values), [arb(0, spread.abs_upper())] * len(values) ** 2)
    return basis * (powers + slack) * basis.transpose()


def _power_by_eigenvectors(value: Value, exponent: Value) -> Value:
    try:
        roots, vectors = acb_mat(value).eig(right=True)
        inverted = vectors.inv()
    except (ValueError, ZeroDivisionError):
        raise Doubtful("it takes a root of a matrix that has repeated eigenvalues and is not symmetric") from None
    for root in roots:
        if root.imag.contains(0) and not root.real > 0:
            raise (Undefined if root.real < 0 else Doubtful)(_NEGATIVE)
    powers = acb_mat(len(roots), len(roots))
    for place, root in enumerate(roots):
        powers[place, place] = root**exponent
    return (vectors * powers * inverted).real


def _power_of_dual(value: Dual, exponent: Value) -> Value:
    if type(exponent) is not fmpq or exponent.q not in (2, 4) or abs(exponent.p) > 16:
        raise Unsupported("it differentiates a matrix power that is not made of square roots")
    root = _root_of_dual(value) if exponent.q == 2 else _root_of_dual(_root_of_dual(value))
    return product(*[root if exponent > 0 else inverse(root)] * abs(int(exponent.p)))


def _root_of_dual(value: Dual) -> Dual:
    """Solve R dR + dR R = dA, as one linear system in the entries of dR."""
    root = principal_power(value.value, HALF)
    size = dimensions(root)[0]
    scalars = entries(root)
    places = [divmod(place, size) for place in range(size * size)]
    system = [
        add(scalars[i * size + k] if j == m else ZERO, scalars[m * size + j] if i == k else ZERO)
        for i, j in places
        for k, m in places
    ]
    solver = inverse(matrix(size * size, size * size, system))
    slopes = [reshaped(multiply(solver, reshaped(d, size * size, 1)), size, size) for d in value.tangents]
    return Dual(value.level, root, tuple(slopes))


def spectral_norm(value: Value) -> Value:
    value = as_matrix(value)
    rows, cols = dimensions(value)
    gram = multiply(transpose(value), value) if rows >= cols else multiply(value, transpose(value))
    values, _, error = diagonalise(ball(primal(gram)))
    *others, largest = [scalar + arb(0, error) for scalar in sorted(values)]
    if type(gram) is Dual:
        # Newton's method on the characteristic polynomial gains one order of derivatives with each step.
        slope = product(fmpq(1), *[largest - other for other in others])
        if not sign_of(slope):
            raise Kink(KINK)
        for _ in range(level_of(gram)):
            shifted = subtract(multiply(largest, identity(len(values))), gram)
            largest = subtract(largest, divide(determinant(shifted), slope))
    return sqrt(largest)
