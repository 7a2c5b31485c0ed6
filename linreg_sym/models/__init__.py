"""Regression on data, computed by the formulas that the catalog derives."""

from linreg_sym.models.bases import Basis, Expressions, Gaussian, Linear, Polynomial, design_matrix
from linreg_sym.models.fits import bayesian, least_squares, ridge, weighted
from linreg_sym.models.fitted import BayesianFit, Fit
from linreg_sym.models.selection import Selection, choose_degree, choose_lambda
from linreg_sym.models.sparse import best_subset, lasso, lasso_path
from linreg_sym.models.tradeoff import BiasVariance, Curves, bias_variance

__all__ = [
    "Basis",
    "BayesianFit",
    "BiasVariance",
    "Curves",
    "Expressions",
    "Fit",
    "Gaussian",
    "Linear",
    "Polynomial",
    "Selection",
    "bayesian",
    "best_subset",
    "bias_variance",
    "choose_degree",
    "choose_lambda",
    "design_matrix",
    "lasso",
    "lasso_path",
    "least_squares",
    "ridge",
    "weighted",
]
