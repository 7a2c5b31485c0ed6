"""Between arrays and their entries: a row or an entry of a formula, and the array of a formula for one entry."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from linreg_sym import expr as ex
from linreg_sym.algebra.scope import Test, indices_in
from linreg_sym.algebra.terms import Term, chained, product, signature, term_of, terms_in

FIRST = ex.Number(1)
ENTRYWISE = (ex.Hadamard, ex.EntryPower, ex.Apply, ex.Max, ex.Min, ex.Indicator)


def acts_on_entries(node: ex.Node) -> bool:
    return isinstance(node, ENTRYWISE) or ex.is_call(node, "clip")


def unit(size: object, position: ex.Node) -> ex.Node:
    """The column with a 1 at this position and zeros elsewhere."""
    return FIRST if size is ex.ONE else ex.Row(ex.Identity(size), position)


def hadamard(*factors: ex.Node) -> ex.Node:
    """The entrywise product, which for scalars is the plain one."""
    if factors[0].is_scalar:
        return ex.multiply(*factors)
    flat = [part for factor in factors for part in (factor.args if type(factor) is ex.Hadamard else (factor,))]
    return ex.Hadamard(*flat) if len(flat) > 1 else flat[0]


def _same_operation(node: ex.Node, parts: list[ex.Node]) -> ex.Node:
    """An entrywise operation, carried out on parts of its operands."""
    if type(node) is ex.Hadamard:
        return hadamard(*parts)
    return ex.power(*parts) if type(node) is ex.EntryPower and parts[0].is_scalar else node.rebuild(parts)


def row_of(node: ex.Node, row: ex.Node) -> ex.Node:
    """A row of a formula, as a column, with the subscript moved as far inside as it goes."""
    if node.shape.rows is ex.ONE:
        return ex.transpose(node)
    if type(node) is ex.Sum:
        return ex.add(*(row_of(term, row) for term in node.args))
    term = term_of(node)
    if not term.coefficient:
        return ex.zero(ex.Shape(node.shape.cols, ex.ONE))
    first, *rest = term.chain
    if rest and type(first) is ex.DiagonalMatrix:
        return (term.scale * chained((row_of(first.operand, row), row_of(ex.joined(rest), row)))).node
    if rest or first != node:
        return (term.scale * chained((ex.transpose(row_of(first, row)), *rest)).T).node
    if acts_on_entries(node) or (ex.is_call(node, "softmax") and node.shape.is_matrix):
        return _same_operation(node, [arg if arg.is_scalar else row_of(arg, row) for arg in node.args])
    if type(node) is ex.SumOver:
        index = ex.fresh_index(node, row) if node.index in indices_in(row) else node.index
        return node.rebuild((row_of(ex.substitute(node.body, {node.index: index}), row), index, *node.args[2:]))
    return _entry_of_column(node, row) if node.shape.is_column else ex.Row(node, row)


def _entry_of_column(node: ex.Node, row: ex.Node) -> ex.Node:
    if type(node) is ex.Ones:
        return FIRST
    if type(node) is ex.Row:
        matrix = node.operand
        return (
            entry_of(matrix.operand, row, node.row) if type(matrix) is ex.Transpose else entry_of(matrix, node.row, row)
        )
    return entry_of(node.operand, row, row) if type(node) is ex.Diagonal else ex.Entry(node, row, FIRST)


def entry_of(node: ex.Node, row: ex.Node, column: ex.Node = FIRST) -> ex.Node:
    picked = row_of(node, row)
    if picked != ex.Row(node, row):
        return row_of(picked, column)
    if row == column and type(node) in (ex.Identity, ex.DiagonalMatrix):
        return row_of(node.args[0], row) if node.args else FIRST
    return entry_of(node.operand, column, row) if type(node) is ex.Transpose else ex.Entry(node, row, column)


def spread(
    node: ex.Node, shape: ex.Shape, varies: Test, array_of: Callable[[ex.Node], ex.Node | None]
) -> ex.Node | None:
    """The array whose entries a scalar formula describes, or None if there is no way to write it.

    `array_of` gives the array for each part that `varies` and is not built by arithmetic or entrywise functions.
    """

    def of_sum(part: ex.Node) -> ex.Node | None:
        arrays = [of_term(term) for term in terms_in(part)]
        return None if None in arrays else ex.add(*filter(None, arrays))

    def of_term(term: Term) -> ex.Node | None:
        fixed, varying = term.split(varies)
        factors = []
        for base, exponent in varying.scalars:
            array = of_factor(base)
            if array is None:
                return None
            factors.append(array if exponent == 1 else ex.EntryPower(array, ex.Number(exponent)))
        return (fixed * term_of(hadamard(*factors) if factors else ex.ones(shape))).node

    def of_factor(base: ex.Node) -> ex.Node | None:
        if type(base) is ex.Sum or term_of(base).scalars != ((base, 1),):
            return of_sum(base)
        if type(base) is ex.Power and varies(base.exponent):
            return None
        if not acts_on_entries(base) and type(base) is not ex.Power:
            return array_of(base)
        arrays = list(filter(None, (of_sum(arg) if varies(arg) else arg for arg in base.args)))
        if len(arrays) < len(base.args):
            return None
        return ex.EntryPower(*arrays) if type(base) is ex.Power else base.rebuild(arrays)

    return of_sum(node)


def entry_by_entry(node: ex.Node, change: Callable[[ex.Node], ex.Node]) -> ex.Node:
    """Apply a change that is written for scalars to each entry of an array."""
    stand_ins: dict[Hashable, ex.Node] = {}
    arrays: dict[ex.Node, ex.Node] = {}

    def lowered(part: ex.Node) -> ex.Node:
        if part.is_scalar:
            return part
        if type(part) is ex.Sum and is_entrywise(part):
            return ex.add(*map(lowered, part.args))
        term = term_of(part)
        matrix = term.unscaled.node
        if matrix == ex.ones(part.shape):
            return term.scale.node
        if matrix != part:
            return product((term.scale, term_of(lowered(matrix)))).node
        if isinstance(part, ENTRYWISE):
            return _same_operation(part, list(map(lowered, part.args)))
        stand_in = stand_ins.setdefault(signature(part), ex.Variable(f"#{len(stand_ins)}"))
        arrays.setdefault(stand_in, part)
        return stand_in

    changed = change(lowered(node))
    return spread(changed, node.shape, lambda part: not part.variables.isdisjoint(arrays), arrays.get) or node


def is_entrywise(node: ex.Node) -> bool:
    """Whether some term of an array is a multiple of an entrywise operation."""
    return any(len(term.chain) == 1 and isinstance(term.chain[0], ENTRYWISE) for term in terms_in(node))
