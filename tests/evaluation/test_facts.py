"""Sample points satisfy the declared facts, by an independent test in NumPy, and satisfy nothing else."""

import numpy as np
import pytest

from linreg_sym import expr as ex
from linreg_sym.evaluation import as_floats, sample_points
from linreg_sym.notation import declare


def near(left, right):
    return np.allclose(left, right, atol=1e-7 * max(1, np.abs(left).max(), np.abs(right).max()), rtol=0)


def rank(matrix):
    return np.linalg.matrix_rank(matrix, 1e-9)


def eye(matrix):
    return np.eye(matrix.shape[1])


def least(matrix):
    return np.linalg.eigvalsh(matrix).min() / max(1, np.abs(matrix).max())


# The declarations, what every point must satisfy, and what some point must show for the points to be generic.
CASES = [
    ("U: N x p orthonormal columns", lambda U: near(U.T @ U, eye(U)), lambda U: not near(U @ U.T, eye(U.T))),
    ("U: p x N orthonormal rows", lambda U: near(U @ U.T, eye(U.T)), lambda U: U.all()),
    ("R: n x n upper triangular", lambda R: not np.tril(R, -1).any(), lambda R: R[0].all() and R.diagonal().min() < 0),
    ("P: n x n projection", lambda P: near(P @ P, P) and near(P, P.T), lambda P: 1 < rank(P) < len(P)),
    ("P: n x n projection", lambda P: least(P) > -1e-9, lambda P: near(P, eye(P))),
    ("P: n x n; P^2 = P", lambda P: near(P @ P, P), lambda P: not near(P, P.T)),
    ("X: N x M rank 2; N > M; M > 2", lambda X: rank(X / abs(X).max()) <= 2, lambda X: rank(X[:2, :2]) == 2),
    ("y: N in {-1, 1}", lambda y: set(y) <= {-1, 1}, lambda y: len(y) > 2 and len(set(y)) == 1),
    ("a, b: scalar; a b = 0", lambda a, b: a * b == 0, lambda a, b: a != 0),
    ("a, b: scalar; a b = 0", lambda a, b: a * b == 0, lambda a, b: b != 0),
    ("X: N x M; C: M x N; C X = I", lambda X, C: near(C @ X, eye(X)), lambda X, C: not near(C, np.linalg.pinv(X))),
    (
        "X: N x p; Z: N x q; X^T Z = 0",
        lambda X, Z: near(X.T @ Z, 0),
        lambda X, Z: rank(np.c_[X, Z]) == X.shape[1] + Z.shape[1] < len(X),
    ),
    (
        "A: n x n symmetric; v: n; c: scalar; A v = c v; v^T v = 1",
        lambda A, v, c: near(A @ v, c * v) and near(v @ v, 1) and near(A, A.T),
        lambda A, v, c: len(v) > 2 and min(np.linalg.eigvalsh(A)) + 0.01 < c < max(np.linalg.eigvalsh(A)) - 0.01,
    ),
    (
        r"X: N x p; X^T X = N I; X^T \mathbf{1} = 0",
        lambda X: near(X.T @ X, len(X) * eye(X)) and near(X.sum(0), 0),
        lambda X: len(set(X.round(6).flat)) == X.size,
    ),
    (r"p: K positive; \sum_k p_k = 1", lambda p: near(p.sum(), 1) and p.min() > 0, lambda p: p.max() > 0.9),
    (
        r"T: N x K in {0, 1}; T \mathbf{1} = \mathbf{1}",
        lambda T: set(T.flat) <= {0, 1} and (T.sum(1) == 1).all(),
        lambda T: 1 < rank(T) < len(T),
    ),
    ("e: scalar; 3 < e < 3.01", lambda e: 3 < e < 3.01, lambda e: min(e - 3, 3.01 - e) < 1e-4),
    ("p: N; 0 < p_i < 1", lambda p: 0 < p.min() <= p.max() < 1, lambda p: p.max() - p.min() > 0.5),
    (r"A: n x n; \|A\|_2 < 1", lambda A: np.linalg.norm(A, 2) < 1, lambda A: np.linalg.norm(A, 2) > 0.9),
    (
        r"A, B: n x n spd; A \succeq B",
        lambda A, B: least(A - B) > -1e-9 and least(B) > -1e-9,
        lambda A, B: not near(A @ B, B @ A),
    ),
]


def arrays_at(point, symbols):
    return {v.name: np.array(as_floats(point.value(v), v.shape))[()] for v in symbols.variables}


@pytest.mark.parametrize(("text", "holds", "shows"), CASES, ids=[case[0] for case in CASES])
def test_points_satisfy_the_facts_and_are_otherwise_generic(text, holds, shows):
    symbols = declare(text)
    points = list(sample_points(symbols.variables, symbols.constraints))
    # Rounding to floats spoils values of very mixed scales, so those are tested in exact arithmetic only.
    modest = [arrays_at(point, symbols) for point in points if point.style != "mixed"]
    assert len(modest) >= 3
    assert all(holds(**arrays) for arrays in modest)
    assert any(shows(**arrays_at(point, symbols)) for point in points)
    for point in points:
        assert point.changed({variable: point.value(variable) for variable in symbols.variables}).meets_facts()


def test_the_same_seed_gives_the_same_values_whatever_is_asked_for_first():
    symbols = declare("X: N x M; C: M x N; N > M; C X = I")
    X, C = symbols.variables
    first, second = (next(sample_points([X, C], symbols.constraints)) for _ in range(2))
    assert (first.value(X), first.value(C)) == (second.value(C), second.value(X))[::-1]


def test_a_changed_value_leaves_the_others_and_may_break_the_facts():
    symbols = declare("a, b: scalar; a + b = 1")
    a, b = symbols.variables
    point = next(sample_points([a, b], symbols.constraints))
    moved = point.changed({a: 7})
    assert moved.value(b) == point.value(b)
    assert not moved.meets_facts()
    assert moved.onto_facts().value(ex.Sum(a, b)) == 1
