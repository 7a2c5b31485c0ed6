"""The cheapest way to multiply out a chain, or to get only its diagonal or trace, for the sizes given."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import singledispatchmethod
from operator import attrgetter
from typing import Self

from linreg_sym import expr as ex
from linreg_sym.numeric.codegen.code import Axes, Code, as_column, axes_of, call, entrywise_product, flipped, infix
from linreg_sym.numeric.codegen.factorising import Factorising
from linreg_sym.numeric.planning.context import PlanContext
from linreg_sym.numeric.planning.nodes import Centring, Fit, centring_written_out, is_declared
from linreg_sym.numeric.planning.rewriting import apply_rules
from linreg_sym.numeric.planning.systems import blocks_of, fused
from linreg_sym.numeric.planning.terms import (
    are_mirrors,
    chain_of,
    is_symmetric,
    mirrored,
    product,
    term_of,
    transposed,
)

# The search for the best order is cubic in the length, so a longer chain is ordered piece by piece.
LONGEST_SEARCH = 24
MOST_EXPANSIONS = 4
UNCACHED_ENTRIES = 2**21


class Known(ex.Node):
    """A value whose code is already chosen."""

    __slots__ = ()

    def __new__(cls, code: Code, shape: ex.Shape) -> Self:
        return cls._make(shape, params=(code, shape))


def _cheapest(options: Iterable[Code]) -> Code:
    return min(options, key=attrgetter("cost"))


def _centred_on_both_sides(chain: ex.Chain) -> ex.Chain:
    """aᵀC b as (C a)ᵀ(C b), so that neither mean can swamp the product."""
    for place in range(1, len(chain) - 1):
        if type(chain[place]) is Centring:
            left, right = ex.joined(chain[place - 1 : place + 1]), ex.joined(chain[place : place + 2])
            return _centred_on_both_sides((*chain[: place - 1], left, right, *chain[place + 2 :]))
    return chain


class Ordering:
    """`code` gives the code of any one factor."""

    def __init__(self, context: PlanContext, code: Callable[[ex.Node], Code], systems: Factorising) -> None:
        self.context, self.code, self.systems = context, code, systems
        self._best: dict[ex.Chain, Code] = {}

    def rewritten(self, node: ex.Node) -> Code:
        return self.code(apply_rules(node, self.context))

    def multiplied(self, chain: ex.Chain) -> Code:
        chain = _centred_on_both_sides(fused(chain))
        if len(chain) > 2:
            self.context.note("product_order", "products are taken in the cheapest order for the sizes")
        while len(chain) > LONGEST_SEARCH:
            chain = tuple(
                ex.joined(chain[start : start + LONGEST_SEARCH]) for start in range(0, len(chain), LONGEST_SEARCH)
            )
        return self._ordered(chain)

    def _ordered(self, chain: ex.Chain) -> Code:
        if chain not in self._best:
            options = self._products(chain) if len(chain) > 1 else [self.code(chain[0])]
            self._best[chain] = _cheapest(options)
        return self._best[chain]

    def _products(self, chain: ex.Chain) -> Iterator[Code]:
        axes = axes_of(ex.Shape(chain[0].shape.rows, chain[-1].shape.cols))
        yield from self._in_one_pass(chain, axes)
        applied = self.applied(chain[0], self._ordered(chain[1:]), axes)
        if applied is not None:
            yield applied
        from_right = self._applied_from_right(self._ordered(chain[:-1]), chain[-1], axes)
        if from_right is not None:
            yield from_right
        for cut in range(1, len(chain)):
            # An inverse is solved with, never formed and multiplied.
            if (cut == 1 and applied and _is_solved(chain[0])) or (
                cut == len(chain) - 1 and from_right and _is_solved(chain[-1])
            ):
                continue
            left, right = self._ordered(chain[:cut]), self._ordered(chain[cut:])
            if chain[:cut] == mirrored(chain[cut:]) and axes:
                left = flipped(right)
            yield self._matmul(left, right, chain[cut].shape.rows, axes)

    def _in_one_pass(self, chain: ex.Chain, axes: Axes) -> Iterator[Code]:
        design, bracket = transposed(chain[0]), chain[-1]
        is_sum_of_columns = type(bracket) is ex.Sum and bracket.shape.is_column
        if len(chain) > 2 or type(design) is not ex.Variable or not is_sum_of_columns:
            return
        if not design.shape.is_matrix or self.context.entries(design.shape) < UNCACHED_ENTRIES:
            return
        for place, term in enumerate(map(term_of, bracket.args)):
            if term.chain[0] == design:
                self.context.note("one_pass", "Aᵀ(A w + b) reads a large A once, not twice")
                weights = term.with_chain(term.chain[1:]).node
                offset = ex.add(*bracket.args[:place], *bracket.args[place + 1 :])
                operands = map(self.code, (design, weights, offset))
                yield call("one_pass", *operands, axes=axes, work=self.context.entries(design.shape), passes_on=True)

    def _matmul(self, left: Code, right: Code, inner: object, axes: Axes) -> Code:
        if inner is ex.ONE:
            return call("np.outer", left, right, axes=axes, work=self.context.entries(axes), passes_on=True)
        return infix("@", left, right, axes, self.context.entries((*axes, inner)))

    def _applied_from_right(self, operand: Code, factor: ex.Node, axes: Axes) -> Code | None:
        if type(factor) is ex.DiagonalMatrix:
            return entrywise_product(operand, self.code(factor.operand), axes, self.context.entries(axes))
        if type(factor) is ex.Ones:
            return self._summed(operand, 1, axes)
        applied = self.applied(transposed(factor), flipped(operand), axes[::-1])
        return None if applied is None else flipped(applied)

    def _summed(self, operand: Code, axis: int, axes: Axes) -> Code:
        template = f"{{0:5}}.sum(axis={axis})" if axes else "{0:5}.sum()"
        return Code(template, operand, axes=axes, work=self.context.entries(operand.axes) - 1, passes_on=True)

    @singledispatchmethod
    def applied(self, factor: ex.Node, operand: Code, axes: Axes) -> Code | None:
        """The factor times the operand without forming the factor; None if it has no such form."""
        return None

    @applied.register
    def _diagonal_times(self, factor: ex.DiagonalMatrix, operand: Code, axes: Axes) -> Code:
        entries = self.code(factor.operand)
        return entrywise_product(
            as_column(entries) if len(axes) == 2 else entries, operand, axes, self.context.entries(axes)
        )

    @applied.register
    def _centring_times(self, factor: Centring, operand: Code, axes: Axes) -> Code:
        return call("centre", operand, axes=axes, work=self.context.entries(axes), passes_on=True)

    @applied.register
    def _inverse_times(self, factor: ex.Inverse, operand: Code, axes: Axes) -> Code:
        return self.solved("solve", self.systems.factorised(factor.operand), factor.operand, operand, axes)

    @applied.register
    def _fit_times(self, factor: Fit, operand: Code, axes: Axes) -> Code:
        return self.solved(
            "fit", self.systems.factorised(factor.operand), factor.operand, operand, axes, factor.params[0]
        )

    @applied.register
    def _pseudo_inverse_times(self, factor: ex.PseudoInverse, operand: Code, axes: Axes) -> Code:
        matrix = self.code(factor.operand)
        work = self.context.entries(operand.axes + axes[:1])
        return call("shortest_solution", matrix, operand, axes=axes, work=work)

    @applied.register
    def _sum_times(self, factor: ex.Sum, operand: Code, axes: Axes) -> Code | None:
        if not self.context.is_bloated(factor):
            return None
        self.context.note("lazy_sum", "(A + B) v = A v + B v, where A + B would be larger than the data")
        known = Known(operand, ex.Shape(factor.shape.cols, axes[1] if len(axes) > 1 else ex.ONE))
        return self.code(ex.add(*(product(term, known) for term in factor.args)))

    @applied.register
    def _transposed_times(self, factor: ex.Transpose, operand: Code, axes: Axes) -> Code | None:
        inner = factor.operand
        if type(inner) is ex.Ones:
            return self._summed(operand, 0, axes)
        if type(inner) is ex.Sum and inner.shape.is_matrix:
            return self.applied(ex.Sum(*map(transposed, inner.args)), operand, axes)
        if type(inner) is ex.PseudoInverse:
            return self.applied(ex.PseudoInverse(transposed(inner.operand)), operand, axes)
        if type(inner) not in (ex.Inverse, Fit):
            return None
        matrix, system = inner.args[0], self.systems.factorised(inner.args[0])
        if not is_symmetric(matrix):
            system = Code("{0:5}.T", system)
        if type(inner) is ex.Inverse:
            return self.solved("solve", system, matrix, operand, axes)
        return self.solved("spread", system, matrix, operand, axes, inner.params[0])

    def solved(self, method: str, system: Code, matrix: ex.Node, operand: Code, axes: Axes, block: int = 0) -> Code:
        self.context.note("inverse_as_solve", "A⁻¹b is a solve with a factorisation of A, which all its uses share")
        if method != "solve":
            self.context.note("gram_system", "(AᵀWA + R)⁻¹AᵀW y is solved from A itself, in its primal or dual form")
        size = self.context.value(matrix.shape.rows)
        rows = sum(self.context.value(each.design.shape.rows) for each in blocks_of(matrix) if each.design is not None)
        work = size * (min(size, 4 * rows or size) if method == "solve" else 3 * rows) * self.context.entries(axes[1:])
        template = f"{{0:5}}.{method}({{1}}{f', block={block}' if block else ''})"
        return Code(template, system, operand, axes=axes, work=work, note=self._plainly(method, matrix, operand, block))

    def _plainly(self, method: str, matrix: ex.Node, operand: Code, place: int) -> Code | None:
        """What a fit is in plain NumPy, for the reader."""
        if method == "solve":
            return None
        block, whole = blocks_of(matrix)[place], self.code(matrix)
        gather = self.code(block.gathering)
        if method == "fit":
            return Code("np.linalg.solve({0}, {1:2} @ {2:3}), refined to full accuracy.", whole, gather, operand)
        return Code("{1:2} @ np.linalg.solve({0}, {2}), refined to full accuracy.", whole, flipped(gather), operand)

    def trace(self, node: ex.Trace) -> Code:
        chain = chain_of(node.operand)
        if len(chain) > 1:
            self.context.note("trace_only", "tr(A B) = tr(B A) is the sum of A ∘ Bᵀ, with no full product")
        turns = range(len(chain) if len(chain) <= LONGEST_SEARCH // 2 else 1)
        return _cheapest(self._traces([chain[turn:] + chain[:turn] for turn in turns]))

    def _traces(self, chains: list[ex.Chain]) -> Iterator[Code]:
        for chain in chains:
            if chain[0].shape.is_row:
                yield self.code(product(*chain))
            else:
                yield self._summed(_cheapest(self._diagonals(chain)), 0, ())
        yield from self._expanded(chains[0], ex.Trace)

    def diagonal(self, node: ex.Diagonal) -> Code:
        chain = chain_of(node.operand)
        if len(chain) > 1:
            self.context.note("diagonal_only", "diag(A B) is the row sums of A ∘ Bᵀ, with no full product")
        return _cheapest([*self._diagonals(chain), *self._expanded(chain, ex.Diagonal)])

    def _expanded(self, chain: ex.Chain, operation: type[ex.Trace | ex.Diagonal]) -> Iterator[Code]:
        """The operation term by term, over a bracket that is larger than the data."""
        brackets = {place: terms for place, factor in enumerate(chain) if (terms := self._bloated_terms(factor))}
        if 0 < len(brackets) <= MOST_EXPANSIONS:
            place = min(brackets)
            products = (product(*chain[:place], term, *chain[place + 1 :]) for term in brackets[place])
            yield self.rewritten(ex.add(*map(operation, products)))

    def _bloated_terms(self, factor: ex.Node) -> ex.Chain:
        if not self.context.is_bloated(factor):
            return ()
        if type(factor) is Centring:
            return centring_written_out(factor.shape.rows).args
        if type(factor) is ex.Transpose and type(factor.operand) is ex.Sum:
            return tuple(map(transposed, factor.operand.args))
        return factor.args if type(factor) is ex.Sum else ()

    def _diagonals(self, chain: ex.Chain) -> Iterator[Code]:
        axes, half = (chain[0].shape.rows,), len(chain) // 2
        symmetric = all(map(are_mirrors, chain[:half], reversed(chain)))
        if len(chain) == 1:
            yield self._diagonal_of(chain[0], axes)
        elif ex.DiagonalMatrix in (type(chain[0]), type(chain[-1])):
            outer, *rest = chain if type(chain[0]) is ex.DiagonalMatrix else mirrored(chain)
            yield self.rewritten(ex.Hadamard(outer.args[0], ex.Diagonal(ex.joined(rest))))
        elif symmetric and len(chain) % 2 and type(chain[half]) is ex.Inverse:
            rows = self.code(ex.joined(chain[:half]))
            work = self.context.entries(rows.axes * 2) // self.context.value(axes[0]) // 2
            system = self.systems.factorised(chain[half].args[0])
            yield Code("{0:5}.quadratic_forms({1})", system, rows, axes=axes, work=work)
        else:
            # As a sum of squares, the diagonal of B Bᵀ cannot cancel.
            squares = symmetric and not len(chain) % 2 and self.context.affords(ex.joined(chain[:half]).shape)
            for cut in [half] if squares else range(1, min(len(chain), LONGEST_SEARCH)):
                left, right = self.code(ex.joined(chain[:cut])), self.code(ex.joined(mirrored(chain[cut:])))
                work = self.context.entries(left.axes)
                if len(left.axes) == 1:
                    yield infix("*", left, right, axes, work)
                else:
                    yield Code('np.einsum("ij,ij->i", {0}, {1})', left, right, axes=axes, work=work, passes_on=True)

    def _diagonal_of(self, matrix: ex.Node, axes: Axes) -> Code:
        if type(matrix) is ex.Inverse:
            return Code("{0:5}.solved_diagonal()", self.systems.factorised(matrix.operand), axes=axes)
        template = "diagonal_of({0})" if is_declared(matrix, ex.Property.DIAGONAL) else "{0:5}.diagonal()"
        return Code(template, self.code(matrix), axes=axes)


def _is_solved(factor: ex.Node) -> bool:
    return type(factor.args[0] if type(factor) is ex.Transpose else factor) in (ex.Inverse, Fit, ex.PseudoInverse)
