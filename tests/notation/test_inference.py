"""What undeclared letters are taken to mean."""

import pytest

from linreg_sym.notation.conventions import solution_of


@pytest.mark.parametrize("name", ["w", "w_hat", "w_star", "w_tilde", "w_ml", "w_RR", "w_new", "w_hat_lambda"])
def test_a_solution_is_traced_to_its_unknown(name):
    assert solution_of(name) == "w"


@pytest.mark.parametrize("name", ["w_0", "w_N", "w_ij", "S_xy", "w_bar", "w_old", "w_true", "x_kgivenk"])
def test_other_marks_make_another_symbol(name):
    assert solution_of(name) == name
