"""Whether two formulas agree, by the NumPy oracle, at seeded points where floats can be trusted."""

import zlib

import numpy as np

from linreg_sym import expr as ex
from tests.floating import OPERATIONS, Floats, draw

SIZES = ({"N": 5, "M": 3, "K": 2}, {"N": 3, "M": 4, "K": 5})


class NoValue(Exception):
    """The formula does not exist at this point, or floats cannot be trusted there."""


def _sum(node, *terms):
    """What is left of a cancellation is zero, so that its sign and its inverse are not made of rounding."""
    total = sum(terms)
    return np.where(np.abs(total) < 1e-12 * sum(map(np.abs, terms)), 0, total)


def _inverse(node, matrix):
    if np.linalg.cond(matrix) > 1e5:
        raise NoValue
    return np.linalg.inv(matrix)


def _power(node, base, exponent):
    if node.is_scalar:
        return base**exponent
    if exponent.item().is_integer():
        return OPERATIONS[ex.Power](node, base if exponent >= 0 else _inverse(node, base), abs(exponent))
    if not np.allclose(base, base.T) or np.linalg.eigvalsh(base).min() < 1e-6:
        raise NoValue
    return OPERATIONS[ex.Power](node, base, exponent).real


def _normal_density(node, point, mean, covariance):
    exponent = -(point - mean).T @ _inverse(node, covariance) @ (point - mean) / 2
    return np.exp(exponent) / np.sqrt(np.linalg.det(2 * np.pi * covariance))


class Point(Floats):
    """Draws each variable when it is first needed, from the seed and its name. A free index is 2."""

    operations = OPERATIONS | {
        ex.Sum: _sum,
        ex.Inverse: _inverse,
        ex.Power: _power,
        ex.Trace: lambda node, x: _sum(node, *np.diag(x)),
        ex.Determinant: lambda node, x: np.linalg.det(x) if np.linalg.cond(x) < 1e11 else 0,
        ex.PseudoInverse: lambda node, x: np.linalg.pinv(x, 1e-9) if np.abs(x).max() > 1e-9 else 0 * x.T,
        ex.NormalDensity: _normal_density,
        ex.GammaDensity: lambda node, x, *rest: OPERATIONS[ex.GammaDensity](node, x, *rest) if x > 0 else np.nan,
    }

    def __init__(self, seed=0):
        super().__init__({}, {ex.size_symbol(name): size for name, size in SIZES[seed % 2].items()})
        self.seed = seed

    def __call__(self, node):
        with np.errstate(all="ignore"):
            value = super().__call__(node)
        if not np.isfinite(value).all() or np.abs(value).max(initial=0) > 1e7:
            raise NoValue
        assert value.shape == self.shape(node), node
        return value

    def _rng(self, name):
        return np.random.default_rng([self.seed, zlib.crc32(name.encode())])

    def compute(self, node):
        if type(node) in (ex.Variable, ex.Index) and node not in self.inputs:
            return 2 if type(node) is ex.Index else draw(node, self.shape(node), self._rng(node.name))
        if type(node) is ex.Call:
            return np.kron(*map(self, node.args)) if node.name == "kron" else self(node.body)
        if type(node) is ex.Differential:
            direction = self._rng("d" + node.variable.name).normal(size=self.shape(node.variable))
            return direction if node.body == node.variable else self.slope(node.body, node.variable, direction)
        return super().compute(node)

    def slope(self, body, variable, direction):
        """Central differences at two step sizes, extrapolated."""
        wide, narrow = super().slope(body, variable, direction, 2e-4), super().slope(body, variable, direction, 1e-4)
        if not np.allclose(wide, narrow, rtol=1e-3, atol=1e-6):
            raise NoValue
        return (4 * narrow - wide) / 3


def disagreement(left, right, seeds=range(4)):
    """Whether two formulas differ at a point where both exist. None if there is no such point."""
    found = None
    for seed in seeds:
        point = Point(seed)
        try:
            a, b = point(left), point(right)
        except NoValue:
            continue
        if a.shape != b.shape or np.abs(a - b).max() > 2e-5 * max(1, np.abs(a).max()):
            return True
        found = False
    return found


def assert_same(left, right):
    assert disagreement(left, right) is False, (left, right)
