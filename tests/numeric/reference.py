"""Arguments for a formula, and its value exactly as written."""

import numpy as np

from linreg_sym import expr as ex
from linreg_sym.notation import python_name
from tests.floating import draw, floating_value


def sample(symbols, sizes, rng):
    """Arguments for all declared variables, with their declared properties."""
    arguments = {}
    for variable in symbols.variables:
        shape = [int(size.subs({s: sizes[s.name] for s in size.free_symbols})) for size in variable.shape]
        value = draw(variable, shape, rng)
        arguments[python_name(variable.name)] = documented_shape(value, variable.shape)
    return arguments


def documented_shape(value, shape):
    return float(value[0, 0]) if shape.is_scalar else value.ravel() if shape.is_vector else value


def reference(root, arguments, sizes):
    sizes = {ex.size_symbol(name): length for name, length in sizes.items()}
    inputs = {
        variable: np.reshape(arguments[python_name(variable.name)], [size.subs(sizes) for size in variable.shape])
        for variable in root.variables
    }
    return documented_shape(floating_value(root, inputs, sizes), root.shape)
