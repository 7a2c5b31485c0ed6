"""The errors of compiling a formula and of calling the result."""

from linreg_sym import expr as ex


class CompileError(ex.LinregError):
    """The formula has no numerical value as it stands."""


class ArgumentError(ex.LinregError):
    """An argument is missing or unknown, or has the wrong shape or values."""


class NumericalError(ex.LinregError):
    """The formula has no finite value at these arguments."""


class SingularMatrix(NumericalError):
    """A matrix that the formula inverts is singular to working precision."""
