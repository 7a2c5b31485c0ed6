"""A plain NumPy evaluator that shares nothing with the package: the oracle of the property tests.

Every value is a 2-D array. Derivatives are central differences, and means use the 2n points of the
unscented transform, which is exact up to degree 3.
"""

import copy
import operator
from functools import reduce

import numpy as np
from scipy import linalg, special, stats

from linreg_sym import expr as ex

_FUNCTIONS = {
    "sigmoid": special.expit,
    "gammafn": special.gamma,
    "digamma": special.digamma,
    "trigamma": lambda z: special.polygamma(1, z),
    "softplus": lambda z: np.log1p(np.exp(z)),
}
_RELATIONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "=": "eq", "!=": "ne"}
_NORMS = {"2": 2, "1": 1, "0": 0, "inf": np.inf}


def _power(node, base, exponent):
    if exponent.item().is_integer():
        return np.linalg.matrix_power(base, int(exponent.item()))
    return base**exponent if node.is_scalar else linalg.fractional_matrix_power(base, exponent.item())


def _product(node, *factors):
    scalars = [value for factor, value in zip(node.args, factors, strict=True) if factor.is_scalar]
    arrays = [value for factor, value in zip(node.args, factors, strict=True) if not factor.is_scalar]
    return np.prod(scalars) * (reduce(operator.matmul, arrays) if arrays else 1)


OPERATIONS = {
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


class Floats:
    """Called with a formula, gives its value. `inputs` maps variables and indices to arrays, and `sizes` maps size
    symbols to integers."""

    operations = OPERATIONS

    def __init__(self, inputs, sizes):
        self.inputs, self.sizes = inputs, sizes

    def __call__(self, node):
        return np.atleast_2d(self.compute(node)).astype(float)

    def with_value(self, node, value):
        moved = copy.copy(self)
        moved.inputs = {**self.inputs, node: np.atleast_2d(value)}
        return moved

    def shape(self, node):
        return tuple(int(size.xreplace(self.sizes)) for size in node.shape)

    def compute(self, node):
        kind = type(node)
        if kind in (ex.Variable, ex.Index):
            return self.inputs[node]
        if kind in self.operations:
            return self.operations[kind](node, *map(self, node.args))
        if kind is ex.Size:
            return self.sizes[node.symbol]
        if not node.args:
            shape = self.shape(node)
            return {ex.Identity: np.eye(*shape), ex.Zeros: np.zeros(shape), ex.Ones: np.ones(shape)}[kind]
        if isinstance(node, ex.Repeated):
            return self._repeated(node)
        return self._derivative(node) if kind is ex.Derivative else self._moment(node)

    def _repeated(self, node):
        places = range(int(self(node.lower).item()), int(self(node.upper).item()) + 1)
        parts = [self.with_value(node.index, place)(node.body) for place in places]
        if type(node) is ex.SumOver:
            return self.operations[ex.Sum](node, np.zeros(self.shape(node)), *parts)
        return reduce(operator.matmul, parts, np.eye(*self.shape(node)))

    def slope(self, body, variable, direction, step=1e-6):
        ahead, behind = (self.with_value(variable, self(variable) + h * direction)(body) for h in (step, -step))
        return (ahead - behind) / (2 * step)

    def _derivative(self, node):
        body, variable = node.args
        if type(variable) is ex.Power:
            return self(ex.Derivative(body, variable.base)) / self(ex.Derivative(variable, variable.base))
        if type(variable) is ex.Entry:
            direction = np.zeros(self.shape(variable.operand))
            direction[int(self(variable.row).item()) - 1, int(self(variable.column).item()) - 1] = 1
            return self.slope(body, variable.operand, direction)
        shape = self.shape(variable)
        slopes = [self.slope(body, variable, unit.reshape(shape)) for unit in np.eye(np.prod(shape))]
        if body.is_scalar:
            return np.reshape(slopes, shape)
        return np.vstack(slopes) if body.shape.is_row else np.hstack(slopes)

    def _moment(self, node):
        (noise,) = [variable for variable in node.variables if variable.distribution]
        mean, spread = self(noise.distribution.mean), self(noise.distribution.covariance)
        columns = np.linalg.cholesky(len(mean) * spread).T
        outcomes = [self.with_value(noise, mean + side * column[:, None]) for column in columns for side in (1, -1)]
        sides = [np.array([outcome(side) for outcome in outcomes]) for side in node.args]
        if type(node) is ex.Expectation:
            return sides[0].mean(axis=0)
        left, right = (side[:, :, 0] - side[:, :, 0].mean(axis=0) for side in sides)
        return left.T @ right / len(outcomes)


def floating_value(node, inputs, sizes):
    return Floats(inputs, sizes)(node)


def draw(variable, shape, rng):
    """A well-conditioned value with the variable's declared properties."""
    value, has = rng.normal(size=shape), variable.properties
    if ex.Property.DIAGONAL in has:
        return np.diag(rng.uniform(0.5, 2, len(value)) if ex.Property.SPD in has else value[0])
    if ex.Property.SPD in has:
        return value @ value.T / len(value) + np.eye(len(value))
    if ex.Property.SYMMETRIC in has:
        return value + value.T
    if ex.Property.ORTHOGONAL in has:
        return np.linalg.qr(value)[0] * np.sign(value[0])
    return rng.uniform(0.5, 2, shape) if ex.Property.POSITIVE in has else value
