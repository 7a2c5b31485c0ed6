"""Giving each chain its symbols, and reading it with them.

A declaration comes first, then a shape that the document states, then what a name was defined as, and last its use.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, permutations
from typing import NamedTuple

from linreg_sym import expr as ex
from linreg_sym.arguments import Outcome, neighbours_shapes
from linreg_sym.auditing.chains import EQUALITIES, Chain, Term
from linreg_sym.auditing.facts import Definition, Facts
from linreg_sym.auditing.opaque import is_distribution
from linreg_sym.auditing.reading import DATA, DESIGNS, PARAMETERS, Functions, read_side
from linreg_sym.auditing.symbols.from_prose import stated_shapes
from linreg_sym.auditing.symbols.from_use import (
    as_scalars,
    conventional_symbols,
    defined_variable,
    for_one_example,
    guesses,
    pieces_of,
    with_rows,
    with_size,
    written_name,
)
from linreg_sym.auditing.vocabulary import Wording
from linreg_sym.documents import Display
from linreg_sym.evaluation import variables_of
from linreg_sym.notation import INDEX_LETTERS, IndexOverrun, Symbols, split_name, to_unicode

Names = Mapping[str, ex.Node]
_REPAIRING = (
    "rows",
    "columns",
    "entries",
    "iterates",
    "transposed Jacobians",
    "row gradients",
    "wide derivatives",
    "wide logarithms",
)
_GENERIC_LETTERS = frozenset("ABCDMabcuvxz")
_NOT_SYMBOLS = frozenset(("T", "I", "d", "∂", "ⅆ"))
_FIRM = (*DESIGNS, *DATA, *PARAMETERS)
_MOST_GUESSED = 200
_MOST_SEEDS = 8
_MOST_RECONCILED = 40
_MOST_JOINS = 12


def read_all(
    terms: Sequence[Term], symbols: Symbols, functions: Functions, conventions: frozenset[str]
) -> list[Outcome]:
    """Each side, or why it cannot be read. A bare 0 or I takes the shape of its neighbour."""

    def read(term: Term, shape: ex.Shape | None = None) -> Outcome:
        if term.syntax is None:
            assert term.error is not None
            return term.error
        try:
            return read_side(term.syntax, symbols, functions, conventions, shape)
        except ex.NotationError as error:
            return error

    outcomes = [read(term) for term in terms]
    pairs = zip(terms, outcomes, neighbours_shapes(outcomes), strict=True)
    return [read(term, shape) if shape else outcome for term, outcome, shape in pairs]


class _Attempt(NamedTuple):
    guessed: Names
    symbols: Symbols
    outcomes: list[Outcome]
    conventions: frozenset[str] = frozenset()

    @property
    def conflicts(self) -> int:
        shapes = {o.shape for o in self.outcomes if isinstance(o, ex.Node) and not is_distribution(o)}
        return sum(isinstance(o, ex.ShapeError | IndexOverrun | ex.UnknownName) for o in self.outcomes) + (
            len(shapes) > 1
        )

    @property
    def failures(self) -> int:
        return sum(not isinstance(outcome, ex.Node) for outcome in self.outcomes)


class Tables:
    def __init__(self, wording: Wording, facts: Facts, displays: Sequence[Display]) -> None:
        self._wording, self._facts = wording, facts
        self._order = {display: place for place, display in enumerate(displays)}
        statements = stated_shapes(displays, wording.clocks).items()
        self._pending = [(self._order[display], stated) for display, stated in statements][::-1]
        self._declared: Symbols | None = None
        self._plain = Symbols()
        self._stated: Names = {}
        self._seeds: Names = {}
        self._heads: Names = {}
        self._guessed: Names = {}
        self.inferred: dict[str, ex.Node] = {}
        """The latest reading of each symbol that was not declared."""
        # "..., where X ∈ ℝ^{n×p}" comes after the formula, so a name's first statement holds from the start.
        self._state(variable for _, stated in self._pending for variable in stated)

    def read(self, chains: Sequence[Chain]) -> None:
        if chains:
            self._declare(chains[0].symbols, 0)
            self._sow([chain for chain in chains if not chain.display.is_inline])
            self._reconcile(chains)
        for chain in chains:
            while self._pending and self._pending[-1][0] <= self._order[chain.display]:
                self._state(self._pending.pop()[1])
            if chain.symbols is not self._declared:
                self._declare(chain.symbols, chain.place)
            self._adopt(chain, self._best(chain))

    def _state(self, variables: Iterable[ex.Variable]) -> None:
        for variable in variables:
            self._stated = Symbols(self._stated).with_names(variable).names
            self._seeds, self._guessed = (_without(names, {variable.name}) for names in (self._seeds, self._guessed))

    def _declare(self, declared: Symbols, place: int) -> None:
        """Declared definitions become facts, so that the document may define the same names anew."""
        earlier = self._declared.names if self._declared else {}
        defined = [node for node in declared.names.values() if type(node) is ex.Defined and ex.as_integer(node) is None]
        plain: dict[ex.Node, ex.Node] = {node: ex.Variable(node.name, node.shape) for node in defined}
        for node in defined:
            if earlier.get(node.name) != node:
                parameters = tuple(ex.substitute(part, plain) for part in declared.parameters.get(node.name, ()))
                self._facts.add(Definition(node.name, ex.substitute(node.body, plain), parameters, place - 1))
        names = {name: plain.get(node, node) for name, node in declared.names.items()}
        rows = {pattern: ex.substitute(matrix, plain) for pattern, matrix in declared.rows.items()}
        self._declared, self._plain = declared, replace(declared, names=names, rows=rows, parameters={})

    def _sow(self, chains: Sequence[Chain]) -> None:
        """The formulas that say most about shapes are asked first, wherever they stand."""

        def richness(chain: Chain) -> int:
            return sum(piece.kind in ("transpose", "inverse", "repeated") for piece in pieces_of(chain.terms))

        self._seeds = Symbols().with_names(*conventional_symbols(chains, self._table({}))).names
        for chain in filter(richness, sorted(chains, key=richness, reverse=True)[:_MOST_SEEDS]):
            attempt = self._attempt(chain, self._seeds)
            if not attempt.failures:
                self._seeds = self._lasting(chain, attempt)
        self._guessed = self._seeds

    def _reconcile(self, chains: Sequence[Chain]) -> None:
        """A size that inference made up turns out to be another one, once a formula joins the two."""
        fixed = {str(size) for node in (*self._stated.values(), *self._plain.names.values()) for size in node.shape}
        fixed |= {piece.value for chain in chains for piece in pieces_of(chain.terms) if piece.kind == "name"}
        for chain in 2 * list(chains[:_MOST_RECONCILED]):  # A later formula may supply what an earlier one lacked.
            while seeds := self._joined(chain, fixed):
                self._guessed = self._seeds = seeds

    def _joined(self, chain: Chain, fixed: Container[str]) -> Names | None:
        """The seeds with one size less, if that mends a conflict in the chain."""
        made_up = {size for node in self._seeds.values() for size in node.shape if str(size) not in fixed}
        if not made_up or not (attempt := self._attempt(chain, self._seeds)).conflicts:
            return None
        known = self._table(self._seeds).names
        named = filter(None, (known.get(written_name(piece)) for piece in pieces_of(chain.terms)))
        sizes = dict.fromkeys(size for node in named for size in node.shape if size.is_Symbol)
        options = (with_size(self._seeds, old, new) for old, new in permutations(sizes, 2) if old in made_up)
        tried = islice(filter(None, options), _MOST_JOINS)
        return next((seeds for seeds in tried if self._attempt(chain, seeds).conflicts < attempt.conflicts), None)

    def _table(self, guessed: Names) -> Symbols:
        guessed = _without(guessed, self._facts.functions.keys() - {*DATA, *self._seeds})
        names = {**self._wording.words, **self._stated, **guessed, **self._plain.names}
        return with_rows(replace(self._plain, names=names), self._plain)

    def _attempt(self, chain: Chain, guessed: Names, symbols: Symbols | None = None) -> _Attempt:
        """The chain under these guesses, with shapes from use for any other name."""
        symbols = symbols or self._table(guessed)
        conventions: frozenset[str] = frozenset()
        if single := for_one_example(chain, symbols):
            symbols, conventions = with_rows(symbols.with_names(*single), self._plain), frozenset({"entries"})
        outcomes = read_all(chain.terms, symbols, self._facts.functions, conventions)
        if any(isinstance(outcome, ex.UnknownName) for outcome in outcomes):
            new = guesses(chain, symbols, self._facts.functions)
            guessed, symbols = {**guessed, **new}, with_rows(replace(symbols, names={**symbols.names, **new}), symbols)
            outcomes = read_all(chain.terms, symbols, self._facts.functions, conventions)
        return _Attempt(guessed, symbols, outcomes, conventions)

    def _best(self, chain: Chain) -> _Attempt:
        """The usual reading, unless its shapes conflict and those of another do not: letters are reused."""
        best = self._attempt(chain, self._guessed)
        written = {piece.value for piece in pieces_of(chain.terms) if piece.kind == "name"} - _NOT_SYMBOLS
        concerned = written | {name.capitalize() for name in written}
        for fewer in ({**self._seeds, **self._heads}, self._seeds, {}):
            if best.conflicts and any(
                split_name(name).base in concerned for name in best.guessed.keys() - fewer.keys()
            ):
                other = self._attempt(chain, fewer)
                best = other if other.conflicts < best.conflicts and self._keeps_designs(other) else best
        is_squared = any(isinstance(outcome, ex.Node) and ex.contains(outcome, ex.Norm) for outcome in best.outcomes)
        is_odd = (best.failures or best.conflicts or is_squared) and "~" not in chain.relations
        if is_odd and (scalars := as_scalars(chain.terms, best.symbols, {*self._plain.names, *self._stated})):
            symbols = best.symbols.with_names(*scalars)
            outcomes = read_all(chain.terms, symbols, self._facts.functions, best.conventions)
            best = min(best._replace(symbols=symbols, outcomes=outcomes), best, key=lambda a: a.failures)
        if best.conflicts and written <= _GENERIC_LETTERS and written.isdisjoint(self._stated):
            # A general rule, whose letters have nothing to do with the document's.
            best = min(best, self._attempt(chain, {}, Symbols()), key=_conflicts)
        for convention in _REPAIRING:
            if best.conflicts:
                conventions = best.conventions | {convention}
                outcomes = read_all(chain.terms, best.symbols, self._facts.functions, conventions)
                best = min(best, best._replace(conventions=conventions, outcomes=outcomes), key=lambda a: a.failures)
        return best

    def _keeps_designs(self, attempt: _Attempt) -> bool:
        """Making X square would give a meaning to any product with it."""
        designs = (attempt.symbols.names.get(name) for name in DESIGNS if name in self._seeds)
        return not any(design.shape.is_matrix and design.shape.is_square for design in designs if design)

    def _adopt(self, chain: Chain, attempt: _Attempt) -> None:
        head = self._head(chain, attempt)
        if head is not None:
            entries = {f"{head.name}_{index}" for index in INDEX_LETTERS} - self._plain.names.keys()
            symbols = attempt.symbols.without(*entries).with_names(head)
            outcomes = read_all(chain.terms, symbols, self._facts.functions, attempt.conventions)
            attempt = _Attempt(
                {**_without(attempt.guessed, entries), head.name: head}, symbols, outcomes, attempt.conventions
            )
        for term, outcome in zip(chain.terms, attempt.outcomes, strict=True):
            term.node, term.error = (outcome, None) if isinstance(outcome, ex.Node) else (None, outcome)
        chain.declared, chain.symbols, chain.conventions = self._plain, attempt.symbols, attempt.conventions
        said = (
            name
            for name, node in {**self._stated, **self._plain.names}.items()
            if attempt.symbols.names.get(name) == node
        )
        chain.said, chain.functions, chain.clocks = frozenset(said), self._facts.functions, self._wording.clocks
        # A chain that had to forget the earlier guesses teaches nothing, except what it defines.
        is_in_keeping = all(attempt.guessed.get(name) == node for name, node in self._guessed.items())
        lasting = self._lasting(chain, attempt) if is_in_keeping and not attempt.conflicts else self._guessed
        defined = {head.name: head} if head else {}
        self._seeds = _without(self._seeds, defined)
        self._heads, self._guessed = (
            dict([*(names | defined).items()][-_MOST_GUESSED:]) for names in (dict(self._heads), dict(lasting))
        )
        if not chain.display.is_inline:
            used = variables_of(*(term.node for term in chain.terms if term.node))
            known = (self._plain.names, self._wording.words, self._facts.functions)
            self.inferred |= {v.name: v for v in used if not any(v.name in names for names in known)}
        self._facts.note(chain)

    def _lasting(self, chain: Chain, attempt: _Attempt) -> Names:
        """The guesses without t_n, which is an entry wherever n is summed over, and without a vector whose length
        nothing else has."""
        sizes = Counter(size for variable in attempt.symbols.variables for size in set(variable.shape))
        written = {piece.value for piece in pieces_of(chain.terms)}

        def is_local(name: str) -> bool:
            subscript = split_name(name).subscript
            is_entry = (
                subscript in INDEX_LETTERS - self._wording.clocks
                and type(attempt.symbols.names.get(subscript)) is not ex.Size
            )
            is_shadow = name.capitalize() in self._plain.names and name not in (*DATA, *PARAMETERS, "x")
            rows = attempt.guessed[name].shape.rows
            is_loose = attempt.guessed[name].shape.is_column and sizes[rows] == 1 and str(rows) not in written
            is_entry = is_entry or (is_loose and name not in self._guessed and name not in self._seeds)
            return is_entry or name in INDEX_LETTERS - {"n", "m"} or (is_shadow and name.islower())

        return {name: node for name, node in attempt.guessed.items() if not is_local(name)}

    def _head(self, chain: Chain, attempt: _Attempt) -> ex.Variable | None:
        """An undeclared name, with the shape of what it is said to be."""
        rest = attempt.outcomes[1:]
        body = next((outcome for outcome in rest if isinstance(outcome, ex.Node) and not ex.is_zero(outcome)), None)
        syntax = chain.terms[0].syntax
        if body is None or syntax is None or chain.relations[0] not in EQUALITIES:
            return None
        variable = defined_variable(syntax, body, attempt.symbols)
        if variable is None or variable.name in self._plain.names or variable.name in {v.name for v in body.variables}:
            return None
        earlier = attempt.symbols.names.get(variable.name)
        if variable.name in self._stated or (variable.name in self._seeds and variable.name in _FIRM):
            return None
        return earlier if type(earlier) is ex.Variable and earlier.shape == variable.shape else variable


def _conflicts(attempt: _Attempt) -> int:
    return attempt.conflicts


def _without(names: Names, unwanted: Container[str]) -> Names:
    return {name: node for name, node in names.items() if name not in unwanted}


def rereadings(chain: Chain, terms: Sequence[Term]) -> Iterator[tuple[str, list[Outcome]]]:
    """Some sides of a chain, read with other shapes for the symbols that were not declared, and what that takes."""
    parts = (part for term in terms for part in ((term.node,) if term.node else getattr(term.error, "operands", ())))
    arrays = [variable for variable in variables_of(*parts) if not variable.is_scalar]
    undeclared = [variable for variable in arrays if variable.name not in chain.declared.names]
    options = [[ex.Variable(v.name, v.shape.T)] for v in undeclared if not v.shape.is_square]
    options += [
        [ex.Variable(v.name, ex.Shape(v.shape.rows, ex.ONE))]
        for v in undeclared
        if v.shape.is_matrix and v.name in ("Y", "T", "W", "B")
    ]
    for others in filter(None, [as_scalars(terms, chain.symbols, chain.said), *options]):
        outcomes = read_all(chain.terms, chain.symbols.with_names(*others), chain.functions, chain.conventions)
        if all(
            isinstance(outcome, ex.Node) or not term.node for term, outcome in zip(chain.terms, outcomes, strict=True)
        ):
            needs = " and ".join(f"{to_unicode(other)} {other.shape.describe()}" for other in others)
            yield needs, [outcomes[chain.terms.index(term)] for term in terms]
