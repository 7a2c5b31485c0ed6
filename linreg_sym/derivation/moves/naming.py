"""Names for the parts of a solution that still holds other unknowns: means, inverted matrices and coefficients."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Self

from linreg_sym import algebra
from linreg_sym import expr as ex
from linreg_sym.algebra.scope import holds, with_children
from linreg_sym.algebra.simplify.multiplying_out import multiplied_out
from linreg_sym.algebra.simplify.substitution import any_of, in_chains
from linreg_sym.algebra.solving.affine import regrouped
from linreg_sym.algebra.terms import Term, atom, chained, mirrored, signature, sum_of, term_of
from linreg_sym.derivation.moves.writing import Writing
from linreg_sym.derivation.render.prose import listing, sentence
from linreg_sym.notation import Symbols, split_name
from linreg_sym.notation.names import extend_name

# In the units of `length`. Anything shorter is as easy to read as a name.
WORTH_A_NAME = 4.0


class Namer:
    """Hands out names that are free, and the same name for the same formula."""

    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols
        self.new: list[ex.Defined] = []

    def __call__(self, body: ex.Node, *wishes: str) -> ex.Defined:
        for known in self.symbols.names.values():
            if type(known) is ex.Defined and known.shape == body.shape and signature(known.body) == signature(body):
                return known
        letters = "BGFJVU" if body.shape.is_matrix else "cugsav"
        self.new.append(ex.Defined(body, free_name(self.symbols, *wishes, *letters)))
        self.symbols = self.symbols.with_names(self.new[-1])
        return self.new[-1]

    def joined(self, terms: list[Term], *wishes: str) -> Term:
        """One factor for a sum. X minus a correction is called X̃, and its sign and scale stay outside."""
        lead = next((t for t in terms if len(t.chain) == 1 and type(t.chain[0]) is ex.Variable), None)
        if lead is not None and len(terms) > 1:
            scale, wishes = Term(lead.coefficient), (accented(lead.chain[0], "tilde"),)
        else:
            scale = Term().times(-1 if min(terms, key=lambda term: algebra.length(term.node)).coefficient < 0 else 1)
        body = sum_of([term * scale**-1 for term in terms], terms[0].shape)
        is_short = len(terms) == 1 and algebra.length(body) < WORTH_A_NAME
        return scale * term_of(body if is_short else self(body, *wishes))


def free_name(symbols: Symbols, *wishes: str) -> str:
    """The first wish that is no name yet, nor the letter of a matrix's rows, or else the last with a number."""
    taken = {*symbols.names, *symbols.rows, *symbols.families}
    numbered = (extend_name(wishes[-1], str(number)) for number in range(1, len(taken) + 2))
    return next(name for name in (*wishes, *numbered) if name not in taken)


def accented(variable: ex.Node, accent: str) -> str:
    name = variable.params[0]
    return name if accent in split_name(name).accents else extend_name(name, accent)


class Naming(Writing):
    def _with_names(self, namer: Namer, line: ex.Node, why: algebra.Remark) -> Self:
        """A line that brings in the namer's new names, unless it would repeat the last one."""
        if line == self._line:
            return self
        board = replace(self, symbols=namer.symbols)._then(algebra.Rewrite(line, ""), why=why)
        return board._amended(definitions=tuple(namer.new))

    def _with_means(self, others: Sequence[ex.Node]) -> Self:
        """b = 𝟏ᵀ(y - Xw)/N as b = ȳ - x̄ᵀw."""
        unknown, value = self._line.args
        if not ex.contains(value, ex.Ones):
            return self
        namer = Namer(self.symbols)
        terms = [_with_mean(term, namer, others) for term in multiplied_out(value)]
        line = ex.Equation(unknown, sum_of(terms, value.shape))
        if ex.contains(line, ex.Ones) and algebra.length(line) >= algebra.length(self._line):
            return self
        return self._with_names(namer, line, sentence("Write it with means."))

    def _with_coefficients(self, others: Sequence[ex.Node], *, keeps_factors: bool) -> Self:
        """w = (XᵀX + λI)⁻¹(Xᵀy - Rᵀμ) as w = w₀ - A⁻¹Rᵀμ or, unless it `keeps_factors`, as w₀ - Bμ."""
        unknown, value = self._line.args
        depends, namer = holds(any_of(others)), Namer(self.symbols)
        inverted = [part.operand for part in ex.walk(value) if type(part) is ex.Inverse and not part.is_scalar]
        is_short = not inverted and algebra.length(value) < 3 * WORTH_A_NAME
        if is_short or not depends(value) or type(unknown) is not ex.Variable:
            return self
        sums = [part for part in inverted if type(part) is ex.Sum and not depends(part)]
        named = ex.substitute(value, {part: namer(part, "A", "C") for part in sums})
        start = extend_name(unknown.name, "0") if not split_name(unknown.name).subscript else "c"
        line = regrouped(
            named,
            others,
            (lambda terms: term_of(sum_of(terms, terms[0].shape))) if keeps_factors else namer.joined,
            lambda terms: namer.joined([term_of(algebra.tidy(sum_of(terms, value.shape)))], start),
        )
        if line is None:
            return self
        return self._with_names(
            namer, ex.Equation(unknown, line), listing("Set apart what depends on {}.", list(others))
        )

    def _regrouped(self, unknowns: Sequence[ex.Node]) -> Self:
        """Each bracket that holds an unknown twice, as y - Xw - (ȳ - x̄ᵀw)𝟏, collected to ỹ - X̃w."""
        namer, depends = Namer(self.symbols), holds(any_of(unknowns))

        def visit(node: ex.Node) -> ex.Node:
            if type(node) is ex.Sum and not node.is_scalar and depends(node):
                is_repeated = any(sum(map(holds(unknown), node.args)) > 1 for unknown in unknowns)
                if is_repeated and (collected := regrouped(node, unknowns, namer.joined, namer.joined)):
                    return collected
            return with_children(node, visit)

        line = visit(self._line)
        return self._with_names(namer, line, listing("Collect {} in each bracket.", list(unknowns)))


def _with_mean(term: Term, namer: Namer, unknowns: Sequence[ex.Node]) -> Term:
    """qᵀX/qᵀ𝟏 is a mean of the rows of X, with the weights q."""

    def rule(total: ex.Node, weights: ex.Chain, chain: ex.Chain) -> Term | None:
        for turned in (chain, mirrored(chain)) if chain != total.args else ():
            data, *rest = turned[len(weights) :] or weights
            if turned[: len(weights)] == weights and type(data) is ex.Variable and data not in unknowns:
                body, name = (chained((*weights, data)).T * atom(total) ** -1).node, accented(data, "bar")
                found = atom(total) * atom(namer(body, name[0].lower() + name[1:], name)).T * chained(rest)
                return found if turned is chain else found.T
        return None

    for total, exponent in term.scalars:
        for weights in _weights(total) if exponent == -1 else ():
            changed = in_chains(ex.Product(ex.Number(1), term.node), partial(rule, total, weights))
            if term_of(changed) != term:
                return term_of(changed)
    return term


def _weights(total: ex.Node) -> list[ex.Chain]:
    """The rows that add up to this: 𝟏ᵀ for N, and qᵀ or 𝟏ᵀdiag(q) for qᵀ𝟏."""
    if type(total) is ex.Size:
        return [(ex.Ones(total.symbol).T,)]
    chains = (total.args, mirrored(total.args)) if ex.is_inner(total) else ()
    rows = [chain[:-1] for chain in chains if type(chain[-1]) is ex.Ones]
    return rows + [(ex.Ones(row.shape.cols).T, ex.DiagonalMatrix(ex.transpose(row))) for row, *rest in rows if not rest]
