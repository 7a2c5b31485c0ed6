"""Reading the operations of `CALLS`, and the other ways in which some of them are written."""

from functools import reduce

from linreg_sym import expr as ex
from linreg_sym.notation.elaboration.context import Context, reads
from linreg_sym.notation.elaboration.entrywise import on_entries
from linreg_sym.notation.elaboration.indexing import row_or_entry
from linreg_sym.notation.parsing.syntax import Syntax

_OF_SQUARES = ("adj", "eig", "eigvecs", "lambda_min", "lambda_max", "chol")
_OF_SCORES = ("softmax", "logsumexp")


def called(context: Context, syntax: Syntax) -> ex.Node:
    name, arguments = syntax.value, syntax.children
    if name in _OF_SCORES and len(arguments) > 1:
        if name == "softmax" or any(argument.kind == "number" for argument in arguments[-1:]):
            raise ex.Unreadable(f"{name} takes one vector, or a matrix, on each row of which it acts.")
        arguments = (syntax._replace(kind="list", value=" ".join("," * (len(arguments) - 1))),)
    if len(arguments) != ex.CALLS[name].operands:
        raise ex.Unreadable(f"{name} cannot be read with {len(arguments)} arguments.")
    is_entrywise = name == "clip" or name in _OF_SCORES
    operands = [context.node(on_entries(argument) if is_entrywise else argument) for argument in arguments]
    if name in _OF_SCORES and operands[0].is_scalar:
        raise ex.Unreadable(f"{name} takes a whole vector, not one of its entries.")
    if name == "kron":
        return ex.kron(*operands)
    return ex.Call(*(map(context.square, operands) if name in _OF_SQUARES else operands), name)


@reads("kronecker")
def _kronecker(context: Context, syntax: Syntax) -> ex.Node:
    return reduce(ex.kron, context.nodes(syntax))


def of_spectrum(context: Context, letter: str, matrix: ex.Node, script: Syntax) -> ex.Node:
    """σ_i(X), or λ_i(A), which books count from either end."""
    if letter == "sigma":
        return row_or_entry(context, ex.Call(matrix, "svdvals"), (script,))
    matrix = context.square(matrix)
    descends = context.choose(Syntax("order of eigenvalues"), has_literal=False)
    values = ex.negate(ex.Call(ex.negate(matrix), "eig")) if descends else ex.Call(matrix, "eig")
    return row_or_entry(context, values, (script,))
