"""A plan as code that needs only NumPy and SciPy. Writing it imports neither SciPy nor the solvers."""

from linreg_sym.numeric.standalone.translation import Translation, pasted_helpers

__all__ = ["Translation", "pasted_helpers"]
