"""Multiplying out: brackets, powers of brackets, and whatever is linear in a bracket."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, singledispatchmethod
from itertools import pairwise
from itertools import product as combinations

from linreg_sym import expr as ex
from linreg_sym.algebra.scope import Test, everywhere, holds, unfolded
from linreg_sym.algebra.simplify.arranging import arrange, own_terms, summed
from linreg_sym.algebra.terms import Term, atom, merged, term_of, terms_in

MOST_TERMS = 4096


class TooManyTerms(ex.DerivationError):
    """Multiplying out would give more terms than anybody reads."""


def multiplied_out(node: ex.Node, variable: ex.Node | None = None) -> list[Term]:
    """The terms, with norms opened, traces and sums split and like terms merged.

    Given a variable, only the brackets and the defined names that hold it are opened.
    """
    if variable is not None:
        node = everywhere(unfolded(node, holds(variable)), partial(with_blocks_multiplied, holds(variable)))
    return merged(Distributor(holds(variable), norms=True).terms(arrange(node)))


def with_blocks_multiplied(depends: Test, node: ex.Node) -> ex.Node:
    """[A B] times a stack that passes the test, as a sum of products of blocks."""
    for place, (left, right) in enumerate(pairwise(node.args if type(node) is ex.Product else ())):
        conform = [block.shape.cols for block in left.args] == [block.shape.rows for block in right.args]
        if type(left) is ex.Beside and type(right) is ex.Stack and depends(right) and conform:
            total = ex.Sum(*map(ex.Product, left.args, right.args))
            return ex.Product(*ex.conforming([*node.args[:place], total, *node.args[place + 2 :]]))
    return node


def inner_product(left: ex.Node, right: ex.Node) -> ex.Node:
    """The sum of the products of the entries, as a product or a trace."""
    if left.shape.is_matrix:
        return ex.Trace(ex.Product(ex.transpose(left), right))
    return ex.Product(left, ex.transpose(right)) if left.shape.is_row else ex.Product(ex.transpose(left), right)


def is_squared_norm(base: ex.Node, exponent: Fraction) -> bool:
    return type(base) is ex.Norm and base.order == "2" and exponent > 0 and exponent % 2 == 0


@dataclass(frozen=True)
class Distributor:
    """Multiplies out the factors that pass the test `opens`. It merges nothing."""

    opens: Test
    norms: bool = False
    limit: int = MOST_TERMS

    def terms(self, node: ex.Node) -> list[Term]:
        return [part for term in terms_in(node) for part in self.of_term(term)]

    def of_term(self, term: Term) -> list[Term]:
        factors = [[Term(term.coefficient)]]
        for base, exponent in term.scalars:
            if self.norms and is_squared_norm(base, exponent) and self.opens(base):
                factors.append(self._raised(self.terms(inner_product(base.args[0], base.args[0])), int(exponent / 2)))
            elif exponent > 0 and exponent.denominator == 1 and self.opens(base):
                factors.append(self._raised(self._parts(base), int(exponent)))
            else:
                factors.append([atom(base, exponent)])
        return self._multiplied([*factors, *map(self._of_factor, term.chain)])

    def _of_factor(self, factor: ex.Node) -> list[Term]:
        return self._parts(factor) if self.opens(factor) else [atom(factor)]

    def _multiplied(self, factors: Sequence[list[Term]]) -> list[Term]:
        terms = [Term()]
        for factor in factors:
            self._allow(len(terms) * len(factor))
            terms = [left * right for left in terms for right in factor]
        return terms

    def _raised(self, terms: list[Term], exponent: int) -> list[Term]:
        if len(terms) == 1 and not terms[0].chain and abs(terms[0].coefficient) == 1:
            return [terms[0] ** exponent]
        self._allow(exponent)
        raised, formed = terms, 0
        for _ in range(1, exponent):
            formed += len(raised) * len(terms)
            self._allow(formed)
            raised = self._multiplied([raised, terms])
            raised = merged(raised) if exponent > 2 else raised
        return raised

    def _allow(self, count: int) -> None:
        if count > self.limit:
            raise TooManyTerms(f"Multiplying this out would give more than {self.limit} terms.")

    @singledispatchmethod
    def _parts(self, node: ex.Node) -> list[Term]:
        return [atom(node)]

    @_parts.register
    def _of_sum(self, node: ex.Sum) -> list[Term]:
        return self.terms(node)

    @_parts.register
    def _of_product(self, node: ex.Product) -> list[Term]:
        if any(factor.is_scalar for factor in node.args):
            return self.terms(node)
        return self._multiplied([self._of_factor(factor) for factor in node.args])

    @_parts.register
    def _of_transpose(self, node: ex.Transpose) -> list[Term]:
        return [term.T for term in self.terms(node.operand)]

    @_parts.register
    def _of_power(self, node: ex.Power) -> list[Term]:
        count = ex.as_integer(node.exponent)
        if count is None or not count.is_Integer or count < 2 or type(node.base) not in (ex.Sum, ex.Product):
            return [atom(node)]
        return self._raised(self.terms(node.base), int(count))

    @_parts.register
    def _of_sum_over(self, node: ex.SumOver) -> list[Term]:
        return [summed(term, node) for term in self.terms(node.body)]

    @_parts.register(ex.Trace)
    @_parts.register(ex.Diagonal)
    @_parts.register(ex.DiagonalMatrix)
    @_parts.register(ex.Hadamard)
    def _of_multilinear(self, node: ex.Node) -> list[Term]:
        choices: list[tuple[Term, ...]] = [()]
        for arg in node.args:
            parts = self.terms(arg) if self.opens(arg) else [term_of(arg)]
            self._allow(len(choices) * len(parts))
            choices = [(*chosen, part) for chosen, part in combinations(choices, parts)]
        return [term for chosen in choices for term in own_terms(node.rebuild(part.node for part in chosen))]
