"""Random symbols: `epsilon ~ N(0, \\sigma^2 I)`."""

from linreg_sym import expr as ex
from linreg_sym.notation.declarations.naming import canonical_name
from linreg_sym.notation.elaboration.arithmetic import widen_zero
from linreg_sym.notation.reading import elaborate, parse_syntax
from linreg_sym.notation.symbols import Symbols


def add_distribution(symbols: Symbols, left: str, right: str) -> Symbols:
    variable = symbols.names.get(canonical_name(left))
    if type(variable) is not ex.Variable or variable.shape.cols is not ex.ONE:
        raise ex.NotationError(f"Declare {left} as a scalar or a vector too.")
    syntax = parse_syntax(right, symbols)
    is_normal = (syntax.kind, syntax.value) == ("function", "normal")
    arguments = syntax.children if is_normal else syntax.children[1:] if syntax.kind == "call" else ()
    if len(arguments) != 2 or not (is_normal or syntax.children[0].is_name("N")):
        raise ex.NotationError("The only distribution is N(mean, covariance).")
    square = ex.Shape(variable.shape.rows, variable.shape.rows)
    mean = widen_zero(elaborate(arguments[0], symbols, variable.shape, is_literal=True), variable.shape)
    covariance = elaborate(arguments[1], symbols, square, is_literal=True)
    if mean.shape != variable.shape or covariance.shape != square:
        raise ex.NotationError(f"The mean must be {variable.shape} and the covariance {square}.")
    if any(other.distribution or other == variable for other in mean.variables | covariance.variables):
        raise ex.NotationError("A mean or a covariance cannot itself be random: write a definition with a noise term.")
    law = ex.Moments(mean, covariance, is_gaussian=True)
    return symbols.with_names(ex.Variable(variable.name, variable.shape, variable.properties, law))
