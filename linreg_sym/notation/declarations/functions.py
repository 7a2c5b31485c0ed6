"""Symbols that depend on others in an unstated way: `K: n x n function of theta`."""

from graphlib import CycleError, TopologicalSorter

from linreg_sym import expr as ex
from linreg_sym.notation.symbols import Symbols


def _arguments_of(variable: ex.Variable, symbols: Symbols) -> list[str]:
    """φ(x) is a function of x, if x is a symbol too."""
    own = symbols.own_spellings.get(variable.name)
    written = [name for name in own.arguments if type(symbols.names.get(name)) is ex.Variable] if own else []
    return [*written, *ex.argument_names(variable)]


def with_all_arguments(symbols: Symbols) -> Symbols:
    """A function of θ also names what θ is a function of, so that it moves with that where θ is not in sight."""
    arguments = {v.name: names for v in symbols.variables if (names := _arguments_of(v, symbols))}
    try:
        ordered = [name for name in TopologicalSorter(arguments).static_order() if name in arguments]
    except CycleError as error:
        raise ex.NotationError(f"{error.args[1][0]} is declared a function of itself.") from None
    for name in ordered:
        variable = symbols.names[name]
        assert type(variable) is ex.Variable
        for argument in arguments[name]:
            if type(node := symbols.names.get(argument)) is not ex.Variable or node.distribution:
                raise ex.NotationError(f"{name} is a function of {argument}, which needs a shape and no distribution.")
        arguments[name] = list(
            dict.fromkeys(far for near in arguments[name] for far in (near, *arguments.get(near, ())))
        )
        if arguments[name] != ex.argument_names(variable):
            others = {text for text in variable.properties if not text.startswith(ex.Property.FUNCTION_OF)}
            properties = frozenset((*others, f"{ex.Property.FUNCTION_OF} {', '.join(arguments[name])}"))
            symbols = symbols.with_names(ex.Variable(name, variable.shape, properties, variable.distribution))
    return symbols
