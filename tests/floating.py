"""A plain NumPy evaluator that shares nothing with the package: the oracle of the property tests.

Every value is a 2-D array. Derivatives are central differences, and means use the 2n points of the
unscented transform, which is exact up to degree 3.
"""

import operator
from functools import reduce

import numpy as np
from scipy import linalg, special, stats

from linreg_sym import expr as ex

_FUNCTIONS = {"sigmoid": special.expit, "gammafn": special.gamma}
_RELATIONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "=": "eq", "!=": "ne"}
_NORMS = {"2": 2, "1": 1, "0": 0, "inf": np.inf}


def times(left, right):
    return left * right if 1 in (left.size, right.size) else left @ right


def _power(node, base, exponent):
    if exponent.item().is_integer():
        return np.linalg.matrix_power(base, int(exponent.item()))
    return base**exponent if node.is_scalar else linalg.fractional_matrix_power(base, exponent.item())


def _product(node, *factors):
    scalars = [value for factor, value in zip(node.args, factors, strict=True) if factor.is_scalar]
    arrays = [value for factor, value in zip(node.args, factors, strict=True) if not factor.is_scalar]
    return np.prod(scalars) * (reduce(operator.matmul, arrays) if arrays else 1)


_OPERATIONS = {
    ex.Number: lambda node: float(node.value),
    ex.Pi: lambda node: np.pi,
    ex.Sum: lambda node, *terms: sum(terms),
    ex.Product: _product,
    ex.Quotient: lambda node, top, bottom: top / bottom,
    ex.Power: _power,
    ex.EntryPower: lambda node, base, exponent: base**exponent,
    ex.Hadamard: lambda node, *factors: reduce(operator.mul, factors),
    ex.Transpose: lambda node, x: x.T,
    ex.Inverse: lambda node, x: np.linalg.inv(x),
    ex.PseudoInverse: lambda node, x: np.linalg.pinv(x, rcond=1e-12),
    ex.Trace: lambda node, x: np.trace(x),
    ex.Determinant: lambda node, x: np.linalg.det(x),
    ex.Norm: lambda node, x: (
        np.linalg.norm(x.ravel(), _NORMS[node.order]) if node.order in _NORMS else linalg.norm(x, 2)
    ),
    ex.Apply: lambda node, x: (_FUNCTIONS.get(node.function) or getattr(np, node.function))(x),
    ex.Max: lambda node, *operands: reduce(np.maximum, operands),
    ex.Min: lambda node, *operands: reduce(np.minimum, operands),
    ex.Indicator: lambda node, left, right: 1.0 * getattr(operator, _RELATIONS[node.relation])(left, right),
    ex.DiagonalMatrix: lambda node, x: np.diag(x.ravel()),
    ex.Diagonal: lambda node, x: np.diag(x)[:, None],
    ex.Beside: lambda node, *blocks: np.hstack(blocks),
    ex.Stack: lambda node, *blocks: np.vstack(blocks),
    ex.Entry: lambda node, x, row, col: x[int(row.item()) - 1, int(col.item()) - 1],
    ex.Row: lambda node, x, row: x[int(row.item()) - 1][:, None],
    ex.Defined: lambda node, body: body,
    ex.NormalDensity: lambda node, x, mean, spread: stats.multivariate_normal(mean.ravel(), spread).pdf(x.ravel()),
    ex.GammaDensity: lambda node, x, shape, rate: stats.gamma.pdf(x, shape, scale=1 / rate),
}


def floating_value(node, inputs, sizes):
    """`inputs` maps variables and indices to 2-D arrays, and `sizes` maps size symbols to integers."""

    def value(part, at=()):
        return floating_value(part, {**inputs, **dict(at)}, sizes)

    kind = type(node)
    if kind in (ex.Variable, ex.Index):
        return inputs[node]
    if kind in _OPERATIONS:
        return np.atleast_2d(_OPERATIONS[kind](node, *map(value, node.args))).astype(float)
    if kind is ex.Size:
        return np.array([[float(sizes[node.symbol])]])
    shape = tuple(int(size.xreplace(sizes)) for size in node.shape)
    if not node.args:
        return {ex.Identity: np.eye(*shape), ex.Zeros: np.zeros(shape), ex.Ones: np.ones(shape)}[kind]
    if isinstance(node, ex.Repeated):
        places = range(int(value(node.lower).item()), int(value(node.upper).item()) + 1)
        parts = [value(node.body, at={node.index: np.array([[float(place)]])}) for place in places]
        return sum(parts) if kind is ex.SumOver else reduce(times, parts)
    if kind is ex.Derivative:
        centre = inputs[node.variable]
        steps = 1e-6 * np.eye(centre.size).reshape(-1, *centre.shape)
        ends = [[value(node.body, at={node.variable: centre + side * step}) for step in steps] for side in (1, -1)]
        return (np.subtract(*ends) / 2e-6).reshape(centre.size, -1).T.reshape(shape)
    (noise,) = [variable for variable in node.variables if variable.distribution]
    mean, spread = map(value, noise.distribution)
    columns = np.linalg.cholesky(len(mean) * spread).T
    outcomes = [{noise: mean + side * column[:, None]} for column in columns for side in (1, -1)]
    sides = [np.array([value(side, at=outcome) for outcome in outcomes]) for side in node.args]
    if kind is ex.Expectation:
        return sides[0].mean(axis=0)
    left, right = (side[:, :, 0] - side[:, :, 0].mean(axis=0) for side in sides)
    return left.T @ right / len(outcomes)
