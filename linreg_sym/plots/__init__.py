"""The pictures of the course. Each draws on the axes `ax`, or on new ones, and returns them."""

from linreg_sym.plots.bayesian import gaussian_process, posterior, predictive_band
from linreg_sym.plots.curves import basis_functions, fit, fits_by_amount, fits_by_degree, refits
from linreg_sym.plots.errors import bias_variance, cross_validation, learning_curve
from linreg_sym.plots.estimators import estimate_regions, estimates
from linreg_sym.plots.weights import constraint_line, constraint_region, lasso_path, loss_surface, ridge_path, shrinkage

__all__ = [
    "basis_functions",
    "bias_variance",
    "constraint_line",
    "constraint_region",
    "cross_validation",
    "estimate_regions",
    "estimates",
    "fit",
    "fits_by_amount",
    "fits_by_degree",
    "gaussian_process",
    "lasso_path",
    "learning_curve",
    "loss_surface",
    "posterior",
    "predictive_band",
    "refits",
    "ridge_path",
    "shrinkage",
]
