"""Sums and products over an index, as operations on whole arrays."""

from __future__ import annotations

from contextlib import suppress
from functools import singledispatchmethod

import sympy

from linreg_sym import expr as ex
from linreg_sym.numeric.planning.context import PlanContext
from linreg_sym.numeric.planning.nodes import Entrywise, LogSumExp, NumpyCall, Positions, Slice, WholeCall
from linreg_sym.numeric.planning.rewriting import rule
from linreg_sym.numeric.planning.terms import chain_of, mirrored, product, term_of, transposed


class NeedsLoop(Exception):
    """The values for all indices do not fit in one array operation."""


@rule(ex.SumOver, ex.ProductOver, law="a sum or a product over rows is one operation on whole arrays")
def vectorise(node: ex.Repeated, context: PlanContext) -> ex.Node | None:
    first, last = ex.as_integer(node.lower), ex.as_integer(node.upper)
    if first is None or last is None or ex.free_indices(node.lower) or ex.free_indices(node.upper):
        return None
    count = sympy.expand(last - first + 1)
    if count == 1 or context.value(count) < 1:
        return None
    rows = Vectoriser(node.index, node.lower, count, context)
    with suppress(NeedsLoop):
        if type(node) is ex.SumOver:
            return rows.summed(node.body)
        if node.is_scalar:
            return NumpyCall(rows.table(node.body), "np.prod({0})", node.shape)
    return None


class Vectoriser:
    """The values of formulas as `index` takes `count` values from `first`."""

    def __init__(self, index: ex.Index, first: ex.Node, count: sympy.Expr, context: PlanContext) -> None:
        self.index, self.first, self.count, self.context = index, first, count, context
        self.ones = ex.Ones(count)
        self.widest = 1
        self._tables: dict[ex.Node, ex.Node] = {}

    def varies(self, node: ex.Node) -> bool:
        return self.index in ex.free_indices(node)

    def table(self, node: ex.Node) -> ex.Node:
        """A column of a scalar's values, or a matrix with a vector's values as its rows."""
        if node.shape.is_row:
            node = transposed(node)
        if node not in self._tables:
            if node.shape.is_matrix or self._is_too_large(node):
                raise NeedsLoop
            self.widest = max(self.widest, self.context.value(node.shape.rows))
            self._tables[node] = self._table(node) if self.varies(node) else product(self.ones, transposed(node))
        return self._tables[node]

    def _is_too_large(self, node: ex.Node) -> bool:
        return not self.context.affords(ex.Shape(self.count, node.shape.rows))

    def summed(self, node: ex.Node) -> ex.Node:
        if not self.varies(node):
            return product(ex.size_node(self.count), node)
        if type(node) is ex.Sum and not node.is_scalar:
            return ex.add(*map(self.summed, node.args))
        if node.shape.is_row:
            return ex.Transpose(self.summed(transposed(node)))
        fixed, weights, chain = self._parts(term_of(node))
        if not chain:
            left, right = (weights[0], weights[1:]) if len(weights) > 1 else (self.ones, weights)
            return product(fixed, transposed(left), self._entrywise(right))
        if not any(map(self.varies, chain)):
            return product(fixed, self.summed(self._varying_scale(node)), *chain)
        if node.shape.is_column:
            lead = next(place for place, factor in enumerate(chain) if self.varies(factor))
            return product(fixed, *chain[:lead], ex.Transpose(self._chain(chain[lead:])), self._entrywise(weights))
        return product(fixed, self._summed_matrices(chain, weights, node))

    def _summed_matrices(self, chain: ex.Chain, weights: list[ex.Node], node: ex.Node) -> ex.Node:
        places = [place for place, factor in enumerate(chain) if self.varies(factor)]
        for place in places:
            if type(chain[place]) is ex.Sum and chain[place].shape.is_matrix and len(places) <= 2:
                scale = self._varying_scale(node)
                terms = (product(scale, *chain[:place], term, *chain[place + 1 :]) for term in chain[place].args)
                return ex.add(*map(self.summed, terms))
        cut = next((place + 1 for place, factor in enumerate(chain) if factor.shape.is_column), None)
        if cut is None:
            raise NeedsLoop
        start, end = min(places[0], cut - 1), max(places[-1], cut) + 1
        middle = [ex.DiagonalMatrix(self._entrywise(weights))] if weights else []
        left, right = self.table(ex.joined(chain[start:cut])), self.table(ex.joined(chain[cut:end]))
        return product(*chain[:start], ex.Transpose(left), *middle, right, *chain[end:])

    def _varying_scale(self, node: ex.Node) -> ex.Node:
        return term_of(node).split(self.varies)[1].scale.node

    def _parts(self, term: ex.Term) -> tuple[ex.Node, list[ex.Node], ex.Chain]:
        """The scalar that is the same for all indices, the tables of those that are not, and the arrays."""
        fixed, varying = term.split(self.varies)
        weights: list[ex.Node] = []
        for base, power in varying.scalars:
            table = self.table(base)
            weights += [table] * int(power) if power in (1, 2) else [ex.EntryPower(table, ex.Number(power))]
        return fixed.node, weights, term.chain

    def _entrywise(self, tables: list[ex.Node]) -> ex.Node:
        return ex.Hadamard(*tables) if tables else self.ones

    def _chain(self, chain: ex.Chain) -> ex.Node:
        """The table of a product that ends in a column."""
        head, rest = chain[0], chain[1:]
        if not rest:
            return self.table(head)
        if not any(map(self.varies, chain)):
            return self.table(ex.joined(chain))
        if not self.varies(head):
            return product(self._chain(rest), transposed(head))
        if type(head) is ex.DiagonalMatrix:
            if not any(map(self.varies, rest)):
                return product(self.table(head.operand), ex.DiagonalMatrix(ex.joined(rest)))
            return ex.Hadamard(self.table(head.operand), self._chain(rest))
        if type(head) is ex.Transpose and type(head.operand) is ex.Sum:
            head = ex.add(*map(transposed, head.operand.args))
        if type(head) is ex.Sum:
            return ex.add(*(self.table(product(term, *rest)) for term in head.args))
        raise NeedsLoop

    def _rows_at(self, array: ex.Node, position: ex.Node) -> ex.Node:
        """The rows of a fixed array at a position that moves in step with the index."""
        moving, index = ex.as_integer(position), ex.as_integer(self.index)
        if self.varies(array) or moving is None or ex.free_indices(position) != {self.index}:
            raise NeedsLoop
        offset = sympy.expand(moving - index)
        if offset.has(index):
            raise NeedsLoop
        start = offset + ex.as_integer(self.first)
        return array if (start, self.count) == (1, array.shape.rows) else Slice(array, ex.size_node(start), self.count)

    @singledispatchmethod
    def _table(self, node: ex.Node) -> ex.Node:
        raise NeedsLoop

    @_table.register
    def _index(self, node: ex.Index) -> ex.Node:
        return Positions(self.first, self.count)

    @_table.register
    def _row(self, node: ex.Row) -> ex.Node:
        return self._rows_at(node.operand, node.row)

    @_table.register
    def _entry(self, node: ex.Entry) -> ex.Node:
        array, row, column = node.args
        if array.shape.is_column:
            if self.varies(row):
                return self._rows_at(array, row)
            return ex.Row(ex.Transpose(self.table(array)), row)
        if row == column and array.shape.is_square:
            return self._rows_at(ex.Diagonal(array), row)
        if self.varies(column):
            array, row, column = transposed(array), column, row
        if self.varies(column):
            raise NeedsLoop
        return self._rows_at(ex.Row(transposed(array), column), row)

    @_table.register
    def _sum(self, node: ex.Sum) -> ex.Node:
        return ex.add(*map(self.table, node.args))

    @_table.register
    def _product(self, node: ex.Product) -> ex.Node:
        if ex.is_inner(node):
            return self._inner(node.args)
        fixed, weights, chain = self._parts(term_of(node))
        if not chain:
            return product(fixed, self._entrywise(weights))
        if not any(map(self.varies, chain)):
            return product(fixed, self._entrywise(weights), *mirrored(chain))
        return product(fixed, *([ex.DiagonalMatrix(self._entrywise(weights))] if weights else []), self._chain(chain))

    def _inner(self, chain: ex.Chain) -> ex.Node:
        if not self.varies(chain[0]):
            lead = next(place for place, factor in enumerate(chain) if self.varies(factor))
            return product(self._chain(chain[lead:]), *mirrored(chain[:lead]))
        if not self.varies(chain[-1]):
            return self._inner(mirrored(chain))
        return ex.Diagonal(product(self.table(chain[0]), ex.Transpose(self._chain(chain[1:]))))

    @_table.register
    def _power(self, node: ex.Power | ex.EntryPower) -> ex.Node:
        if self.varies(node.exponent):
            raise NeedsLoop
        return ex.EntryPower(self.table(node.base), node.exponent)

    @_table.register
    def _entry_by_entry(self, node: ex.Apply | ex.Hadamard) -> ex.Node:
        return node.rebuild(map(self.table, node.args))

    @_table.register
    def _call(self, node: NumpyCall) -> ex.Node:
        template = node.params[0]
        if type(node) is WholeCall or len(node.args) > 1 or node.args[0].shape != node.shape:
            raise NeedsLoop
        table = self.table(node.args[0])
        return NumpyCall(table, template, table.shape)

    @_table.register
    def _entrywise_call(self, node: Entrywise) -> ex.Node:
        tables = list(map(self.table, node.args))
        return Entrywise(*tables, node.params[0], tables[0].shape)

    @_table.register
    def _log_sum_exp(self, node: LogSumExp) -> ex.Node:
        return node.rebuild(map(self.table, node.args))

    @_table.register
    def _comparison(self, node: ex.Max | ex.Min | ex.Indicator) -> ex.Node:
        def spread(arg: ex.Node) -> ex.Node:
            if arg.is_scalar and not self.varies(arg):
                return arg
            return self.table(arg if arg.shape == node.shape else product(arg, ex.Ones(node.shape.rows)))

        return node.rebuild(map(spread, node.args))

    @_table.register
    def _stack(self, node: ex.Stack) -> ex.Node:
        return ex.Beside(*map(self.table, node.args))

    @_table.register
    def _transposed_row(self, node: ex.Transpose) -> ex.Node:
        if type(node.operand) is ex.Beside:
            return ex.Beside(*map(self.table, node.operand.args))
        if type(node.operand) in (ex.Sum, ex.Hadamard, ex.Apply):
            return node.operand.rebuild(map(self.table, node.operand.args))
        raise NeedsLoop

    @_table.register
    def _norm(self, node: ex.Norm) -> ex.Node:
        order = {"2": "2", "1": "1", "0": "0", "inf": "np.inf"}[node.order] if node.operand.shape.is_vector else None
        return NumpyCall(self.table(node.operand), f"np.linalg.norm({{0}}, {order}, axis=1)", self.ones.shape)

    @_table.register
    def _diagonal(self, node: ex.Diagonal) -> ex.Node:
        """diag(L diag(d) R) = (L ∘ Rᵀ) d."""
        chain = chain_of(node.operand)
        places = [place for place, factor in enumerate(chain) if self.varies(factor)]
        place = places[0]
        if len(places) > 1 or type(chain[place]) is not ex.DiagonalMatrix or place in (0, len(chain) - 1):
            raise NeedsLoop
        squares = ex.Hadamard(ex.joined(chain[:place]), ex.joined(mirrored(chain[place + 1 :])))
        return product(self.table(chain[place].args[0]), ex.Transpose(squares))
