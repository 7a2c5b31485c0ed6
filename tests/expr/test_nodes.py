import pickle

import pytest
import sympy

import linreg_sym as ls
from linreg_sym import expr as ex

N, M = ex.size_symbol("N"), ex.size_symbol("M")
X, y, w = ex.Variable("X", ex.Shape(N, M)), ex.Variable("y", ex.Shape(N, ex.ONE)), ex.Variable("w", ex.Shape(M, ex.ONE))
i, j, one = ex.Index("i"), ex.Index("j"), ex.Number(1)


@pytest.mark.parametrize(
    "build",
    [
        lambda: X * X,
        lambda: X + y,
        lambda: X.inv,
        lambda: X.T * X + 1,
        lambda: ex.Determinant(X),
        lambda: ex.Trace(X),
        lambda: y / w,
        lambda: y**2,
        lambda: ex.Stack(X, X.T),
        lambda: ex.Hadamard(y, w),
        lambda: ex.Derivative(X, w),
        lambda: ex.NormalDensity(y, y, ex.Identity(M)),
    ],
)
def test_shapes_that_do_not_conform_are_refused(build):
    with pytest.raises(ex.ShapeError):
        build()


def test_nothing_evaluates_by_itself():
    assert ex.Sum(y, ex.negate(y)).args == (y, ex.Product(ex.Number(-1), y))
    assert (X.T * X).inv * (X.T * X) != ex.Identity(M)


def test_a_one_by_one_product_is_a_scalar():
    assert (1 + w.T * w).is_scalar
    assert ex.multiply(X, y.T, y, w) == ex.Product(X, ex.Product(y.T, y), w)


def test_blocks_add_their_sizes():
    assert ex.Stack(X, ex.Identity(M)).shape == (N + M, M)


def test_sympy_traverses_and_substitutes():
    residual = y - X * w
    assert residual.has(w) and residual.atoms(ex.Variable) == {X, y, w}
    assert residual.xreplace({w: X.T * y}) == ex.Sum(y, ex.Product(ex.Number(-1), X, X.T * y))
    assert list(sympy.preorder_traversal(X.T)) == [X.T, X]


def test_nodes_survive_pickling():
    loss = ex.SumOver(ex.Entry(y - X * w, i, one) ** 2, i, one, ex.Size(N))
    assert pickle.loads(pickle.dumps(loss)) == loss


def test_substitution_does_not_capture_an_index():
    inner = ex.SumOver(ex.Entry(X, i, j), j, one, ex.Size(M))
    moved = ex.substitute(inner, {i: j})
    assert ex.free_indices(moved) == {j} and moved.index != j
    assert ex.substitute(inner, {j: i}) == inner


def test_a_definition_whose_body_changes_loses_its_name():
    fit = ex.Defined(X * w, "fit")
    assert ex.substitute(fit, {y: 2 * y}) is fit
    assert type(ex.substitute(fit, {w: 2 * w})) is ex.Product


@pytest.mark.parametrize(("is_gaussian", "fourth"), [(True, "equal"), (False, "different")])
def test_only_a_gaussian_has_a_known_fourth_moment(is_gaussian, fourth):
    noise = ex.Variable("u", distribution=ex.Moments(ex.Number(0), ex.Number(2), is_gaussian))
    assert ls.check(ex.Expectation(noise**2), ex.Number(2)).status == "equal"
    assert ls.check(ex.Expectation(noise**4), ex.Number(12)).status == fourth
    assert ls.check(ex.Covariance(noise**2, noise**2), ex.Number(8)).status == fourth


def test_ones_take_any_shape():
    assert [ex.ones(node.shape).shape for node in (X, y, y.T, one)] == [X.shape, y.shape, y.T.shape, ex.SCALAR]
