"""Each picture is read back from its artists and compared with a direct computation."""

from io import BytesIO

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.special import chdtr

from linreg_sym import LinregError, models, plots

RNG = np.random.default_rng(0)
x = RNG.uniform(-1, 1, 30)
y = np.sin(3 * x) + RNG.normal(0, 0.2, 30)
X = RNG.normal(size=(30, 2))
t = X @ [0.4, 2] + RNG.normal(0, 0.3, 30)
LINE = np.column_stack([np.ones(30), x])
CUBIC = models.Polynomial(3)
LAMS = [0.01, 1, 100, 1000]

PICTURES = {
    "fit": lambda **ax: plots.fit(list(x), y[:, None], models.least_squares(x, y, basis=CUBIC), truth=np.sin, **ax),
    "basis_functions": lambda **ax: plots.basis_functions(CUBIC, **ax),
    "fits_by_degree": lambda **ax: plots.fits_by_degree(x, y, (1, 5), **ax),
    "fits_by_amount": lambda **ax: plots.fits_by_amount(x, y, 3, (6, 30), **ax),
    "refits": lambda **ax: plots.refits(x, np.sin, 0.1, models.least_squares, **ax),
    "loss_surface": lambda **ax: plots.loss_surface(X, t, path=[[0, 0], [1, 1]], **ax),
    "constraint_region": lambda **ax: plots.constraint_region(X, t, 50, norm=1, **ax),
    "ridge_path": lambda **ax: plots.ridge_path(X, t, [0, *LAMS], **ax),
    "lasso_path": lambda **ax: plots.lasso_path(X, t, LAMS, **ax),
    "cross_validation": lambda **ax: plots.cross_validation(models.choose_degree(x, y, [5, 1, 3]), **ax),
    "learning_curve": lambda **ax: plots.learning_curve(x, y, 3, (4, 10, 20), validation=(x[20:], y[20:]), **ax),
    "bias_variance": lambda **ax: plots.bias_variance(models.bias_variance(x, np.sin, 0.2, LAMS, trials=20), **ax),
    "posterior": lambda **ax: plots.posterior(x, y, 2, 25, **ax),
    "predictive_band": lambda **ax: plots.predictive_band(x, y, models.bayesian(x, y, 2, 25), draws=2, **ax),
    "gaussian_process": lambda **ax: plots.gaussian_process(x, y, lambda a, b: 1 + a * b, 0.2, **ax),
    "constraint_line": lambda **ax: plots.constraint_line(X, t, [1, 2], 1, **ax),
    "shrinkage": lambda **ax: plots.shrinkage(X, 20, **ax),
    "estimates": lambda **ax: plots.estimates({"x": x, "y": list(y)}, 0, **ax),
    "estimate_regions": lambda **ax: plots.estimate_regions({"X": X, "wider": 2 * X + 1}, (0, 0), **ax),
}


@pytest.fixture
def ax():
    return Figure().subplots()


def artist(ax, label):
    (found,) = [child for child in ax.get_children() if child.get_label() == label]
    return found


def curve(ax, label):
    return artist(ax, label).get_xydata().T


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", plots.__all__)
def test_each_returns_its_axes_labelled_and_needs_no_colour_vision(name, ax):
    assert PICTURES[name](ax=ax) is ax
    assert ax.get_xlabel() and ax.get_ylabel()
    lines = [line for line in ax.lines if not line.get_label().startswith("_")]
    looks = {(repr(line._unscaled_dash_pattern), line.get_marker(), line.get_linewidth()) for line in lines}
    assert ax.get_legend() and len(looks) == len(lines)
    ax.figure.savefig(BytesIO(), format="png", dpi=30)


def test_without_axes_it_makes_new_ones():
    import matplotlib.pyplot as plt

    plt.switch_backend("Agg")
    first, second = PICTURES["basis_functions"](), PICTURES["basis_functions"]()
    assert first.figure is not second.figure
    plt.close("all")


def test_residuals_join_the_data_to_the_fit(ax):
    ends = np.array(artist(PICTURES["fit"](ax=ax), "residuals").get_segments())[:, :, 1]
    assert np.allclose(ends, np.column_stack([y, np.polyval(np.polyfit(x, y, 3), x)]))


@pytest.mark.parametrize(
    ("name", "label", "count", "degree"), [("fits_by_degree", "degree 5", 30, 5), ("fits_by_amount", "$N$ = 6", 6, 3)]
)
def test_curves_are_the_least_squares_polynomials(ax, name, label, count, degree):
    grid, heights = curve(PICTURES[name](ax=ax), label)
    assert np.allclose(heights, np.polyval(np.polyfit(x[:count], y[:count], degree), grid))


def test_arrows_point_against_the_gradient(ax):
    PICTURES["loss_surface"](ax=ax)
    (arrows,) = [child for child in ax.collections if hasattr(child, "U")]
    assert np.allclose(np.column_stack([arrows.U, arrows.V]), (t - arrows.get_offsets() @ X.T) @ X)
    assert np.allclose(curve(ax, "minimum")[:, 0], np.linalg.lstsq(X, t)[0])


@pytest.mark.parametrize(("norm", "name"), [(1, "lasso"), (2, "ridge")])
def test_the_marked_solution_is_the_best_point_of_the_region(ax, norm, name):
    plots.constraint_region(X, t, 50, norm=norm, ax=ax)
    solution, border = curve(ax, name)[:, 0], ax.patches[0].get_xy()
    assert np.allclose(np.linalg.norm(border, norm, axis=1), np.linalg.norm(solution, norm))
    assert np.sum((X @ solution - t) ** 2) <= np.sum((border @ X.T - t) ** 2, axis=1).min() + 1e-9
    assert (solution[0] == 0) == (norm == 1)


def test_the_ridge_path_leaves_the_intercept_free(ax):
    lams, weights = curve(PICTURES["ridge_path"](ax=ax), "$w_{2}$")
    centred = X - X.mean(axis=0)
    assert np.allclose(
        weights, [np.linalg.solve(centred.T @ centred + lam * np.eye(2), centred.T @ t)[1] for lam in lams]
    )
    assert ax.get_xscale() == "symlog"


def test_the_cross_validation_curve_is_in_order_and_marks_its_lowest_point(ax):
    degrees, errors = curve(PICTURES["cross_validation"](ax=ax), "leave-one-out")
    held_out = [np.polyval(np.polyfit(np.delete(x, i), np.delete(y, i), 3), x[i]) - y[i] for i in range(30)]
    assert list(degrees) == [1, 3, 5] and np.isclose(errors[1], np.mean(np.square(held_out)))
    assert artist(ax, f"best: {degrees[errors.argmin()]:g}")


def test_the_error_is_the_sum_of_its_drawn_parts(ax):
    PICTURES["bias_variance"](ax=ax)
    assert np.allclose(curve(ax, "error")[1], curve(ax, "bias²")[1] + curve(ax, "variance")[1] + 0.2**2)


def test_the_posterior_outline_holds_95_percent(ax):
    precision = 2 * np.eye(2) + 25 * LINE[:3].T @ LINE[:3]
    away = curve(PICTURES["posterior"](ax=ax), "$N$ = 3").T - np.linalg.solve(precision, 25 * LINE[:3].T @ y[:3])
    assert np.allclose(chdtr(2, np.einsum("ni,ij,nj->n", away, precision, away)), 0.95)


def test_the_band_is_two_standard_deviations_with_the_noise(ax):
    inputs, heights = artist(PICTURES["predictive_band"](ax=ax), "± 2 sd").get_paths()[0].vertices.T
    covariance = np.linalg.inv(2 * np.eye(2) + 25 * LINE.T @ LINE)
    phi = np.column_stack([np.ones_like(inputs), inputs])
    variance = 1 / 25 + np.einsum("ni,ij,nj->n", phi, covariance, phi)
    assert np.allclose(np.abs(heights - phi @ covariance @ LINE.T @ y * 25), 2 * np.sqrt(variance))


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda ax: plots.fits_by_degree(X, t, ax=ax), "one column"),
        (lambda ax: plots.fits_by_degree(x, y[:5], ax=ax), "y has 5"),
        (lambda ax: plots.fits_by_degree(x, y * np.nan, ax=ax), "y"),
        (lambda ax: plots.loss_surface(x, y, ax=ax), "two columns"),
        (lambda ax: plots.constraint_region(X, t, 1, norm=3, ax=ax), "norm"),
        (lambda ax: plots.posterior(x, y, 1, 1, counts=[31], ax=ax), "from 1 to 30"),
        (lambda ax: plots.ridge_path(X, t, [], ax=ax), "lams"),
    ],
)
def test_what_cannot_be_drawn_is_refused_by_name(ax, draw, message):
    with pytest.raises(LinregError, match=rf"\b{message}\b"):
        draw(ax)


def test_a_fit_may_be_a_function_but_not_bare_weights(ax):
    grid, heights = curve(plots.fit(x, y, lambda x: 1 + 2 * x, ax=ax), "fit")
    np.testing.assert_allclose(heights, 1 + 2 * grid)
    with pytest.raises(LinregError, match="or a function"):
        plots.fit(x, y, np.array([1, 2]), ax=ax)


def test_a_process_with_the_kernel_of_a_line_has_the_band_of_a_bayesian_line(ax):
    grid, mean = curve(PICTURES["gaussian_process"](ax=ax), "mean")
    covariance = np.linalg.inv(np.eye(2) + LINE.T @ LINE / 0.04)
    assert np.allclose(mean, np.polyval((covariance @ LINE.T @ y / 0.04)[::-1], grid))
    at, edge = artist(ax, "± 2 sd").get_paths()[0].vertices.T
    features = np.column_stack([np.ones_like(at), at])
    variance = 0.04 + np.sum(features @ covariance * features, axis=1)
    assert np.allclose(np.abs(edge - np.interp(at, grid, mean)), 2 * np.sqrt(variance))


def test_on_the_constraint_line_the_gradient_is_normal_to_it(ax):
    w = curve(PICTURES["constraint_line"](ax=ax), "constrained")[:, 0]
    line = artist(ax, "allowed")
    assert np.allclose(np.array([w, line.get_xy1(), line.get_xy2()]) @ [1, 2], 1)
    assert np.isclose(X.T @ (X @ w - t) @ [2, -1], 0)


def test_the_bars_of_shrinkage_are_the_eigenvalues_of_the_hat_matrix(ax):
    hat = X @ np.linalg.solve(X.T @ X + 20 * np.eye(2), X.T)
    bars = [bar.get_height() for bar in PICTURES["shrinkage"](ax=ax).patches]
    assert np.allclose(bars, np.linalg.eigvalsh(hat)[:-3:-1])


def test_each_histogram_holds_all_its_values_and_marks_their_mean(ax):
    density, edges, _ = artist(PICTURES["estimates"](ax=ax), "y").get_data()
    assert np.allclose(density * np.diff(edges) * len(y), np.histogram(y, edges)[0])
    assert np.allclose([line.get_xdata()[0] for line in ax.lines], [x.mean(), y.mean(), 0])


def test_the_region_of_an_estimator_follows_its_mean_and_covariance(ax):
    away = curve(PICTURES["estimate_regions"](ax=ax), "wider").T - (2 * X.mean(axis=0) + 1)
    assert np.allclose(chdtr(2, np.sum(away @ np.linalg.inv(4 * np.cov(X.T)) * away, axis=1)), 0.95)


@pytest.mark.parametrize(
    ("draw", "cause"),
    [
        (lambda ax: plots.constraint_line(X, t, [0, 0], 1, ax=ax), "not both zero"),
        (lambda ax: plots.constraint_line(X, t, [1, 1, 1], 1, ax=ax), "two entries"),
        (lambda ax: plots.estimates({}, 0, ax=ax), "no estimator"),
        (lambda ax: plots.estimates({"mine": [1, np.nan]}, 0, ax=ax), "mine"),
        (lambda ax: plots.estimate_regions({"mine": LINE}, (0, 0), ax=ax), "one line"),
        (lambda ax: plots.gaussian_process(x, y, np.multiply, 0, ax=ax), "sigma"),
        (lambda ax: plots.shrinkage(X, -1, ax=ax), "lam"),
    ],
)
def test_a_picture_that_cannot_be_drawn_names_the_cause(draw, cause, ax):
    with pytest.raises(LinregError, match=cause):
        draw(ax)
