"""Cutting a document's displays into chains: sides joined by relations, across rows and displays."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from linreg_sym import expr as ex
from linreg_sym.auditing.reading import Functions
from linreg_sym.auditing.vocabulary import Wording
from linreg_sym.documents import MAX_EXPANSION, MAX_MACRO_DEPTH, OVERFLOW, Display
from linreg_sym.notation import Side, Statement, Symbols, Syntax, parse_syntax, split_statements

EQUALITIES = ("=", ":=", "=:")
_MOST_TERMS = 40
_SENTENCE_END = re.compile(r"[\s&]*\\(?:text[a-z]*|mbox)\s*\{[^{}]*\}[^=]*\\\\")
_STATES_SOMETHING = re.compile(r"=|≔|\\(?:sim|coloneq|equiv|triangleq)")


@dataclass(eq=False)
class Term:
    """One side of a relation. It has a `node` once it has been read, and an `error` if it cannot be."""

    side: Side
    display: Display
    syntax: Syntax | None = None
    node: ex.Node | None = None
    error: ex.NotationError | None = None

    @property
    def text(self) -> str:
        """The side on one line. Only a matrix or a list of cases keeps the marks of its rows and columns."""
        is_table = any(token.type == "SEPARATOR" and token.value in ("&", "row") for token in self.side.tokens)
        text = self.side.text if is_table else re.sub(r"(?<!\\)&|\\\\", " ", self.side.text)
        return re.sub(r"(?<!\\) (?=[_^])", "", " ".join(text.split()))

    @property
    def line(self) -> int:
        return self.display.line_at(self.side.span[0])


@dataclass(eq=False)
class Chain:
    terms: list[Term]
    relations: list[str]
    connective: str
    symbols: Symbols
    """The declared symbols at first, and all that are in use once the chain has been read."""
    distance: int
    """How many displays, not counting inline formulas, stand before this chain's."""
    place: int = 0
    conventions: frozenset[str] = frozenset()
    declared: Symbols = field(default_factory=Symbols)
    said: frozenset[str] = frozenset()
    """The names whose shapes are declared or stated, and do not come from use."""
    functions: Functions = field(default_factory=dict)
    clocks: frozenset[str] = frozenset()

    @property
    def display(self) -> Display:
        return self.terms[0].display


def chains_in(displays: Sequence[tuple[Display, Symbols]], wording: Wording) -> tuple[list[Chain], list[Display]]:
    """The chains, parsed, and the displays that could not even be cut up, each with its fault."""
    chains: list[Chain] = []
    refused: list[Display] = []
    latest: Chain | None = None
    distance = 0
    for display, symbols in displays:
        distance += not display.is_inline
        try:
            statements = _statements(display, wording.for_parsing(symbols, ()))
        except ex.NotationError as error:
            refused += [] if display.is_inline else [display.with_fault(str(error))]
            continue
        for number, statement in enumerate(statements):
            terms = [Term(side, display) for side in statement.sides]
            chain = Chain(terms, list(statement.relations), statement.connective, symbols, distance, len(chains))
            if display.is_inline or latest is None or not _continue(latest, chain, is_first=not number):
                chains.append(chain)
                latest = latest if display.is_inline else chain
    _parse(chains, wording)
    return chains, refused


def _statements(display: Display, symbols: Symbols) -> list[Statement]:
    if display.fault:
        raise ex.Unreadable(display.fault)
    if OVERFLOW in display.text:
        limits = f"{MAX_MACRO_DEPTH} levels or {MAX_EXPANSION:,} characters"
        raise ex.LimitExceeded(f"A macro here expands to more than {limits}, which is the limit.")
    if display.is_inline and not _STATES_SOMETHING.search(display.text):
        return []
    statements = map(_without_interruption, split_statements(display.text, symbols))
    return [part for statement in statements for part in _at_arrows(statement)]


def _without_interruption(statement: Statement) -> Statement:
    """After "..., and because yᵀXw is a scalar", a row that opens with = goes on from the row before the remark."""
    first, *rest = statement.sides
    if rest and statement.connective == "aside" and _SENTENCE_END.match(first.source, first.span[1], rest[0].span[0]):
        return replace(statement, sides=(replace(first, tokens=()), *rest))
    return statement


def _at_arrows(statement: Statement) -> Iterator[Statement]:
    """An arrow between two equations means "implies"."""
    sides, relations, connective = statement.sides, statement.relations, statement.connective
    arrows = [place for place, relation in enumerate(relations) if relation == "to"]
    start = 0
    for place, following in pairwise([*arrows, len(relations)]):
        is_opening = not place and not sides[0].tokens
        if "=" in relations[place + 1 : following] and ("=" in relations[start:place] or is_opening):
            if not is_opening:
                yield Statement(connective, sides[start : place + 1], relations[start:place])
            start, connective = place + 1, "implies"
    yield Statement(connective, sides[start:], relations[start:])


def _continue(chain: Chain, following: Chain, is_first: bool) -> bool:
    """Join a chain that opens with a relation, or follows one that ends in a relation, to the one before."""
    opens, ends = not following.terms[0].side.tokens, not chain.terms[-1].side.tokens
    if following.distance - chain.distance > 1 or not (opens or (ends and is_first)):
        return False
    if len(chain.terms) > _MOST_TERMS and not ends:
        following.terms[0] = replace(chain.terms[-1])  # Reading a chain anew must not cost more as it grows.
        return False
    if ends:
        del chain.terms[-1]
        chain.relations[-1:] = [] if opens else chain.relations[-1:]
    chain.terms += following.terms[opens:]
    chain.relations += following.relations
    chain.distance = following.distance
    return True


def _parse(chains: list[Chain], wording: Wording) -> None:
    for chain in chains:
        _drop_doubled_relations(chain)
        for term in chain.terms:
            wording.learn(term.side, chain.symbols)
    for chain in chains:
        for term in chain.terms:
            term.side = wording.tidied(term.side, chain.symbols)
        symbols = wording.for_parsing(chain.symbols, [term.side for term in chain.terms])
        for term in chain.terms:
            try:
                term.syntax = parse_syntax(term.side, symbols)
            except ex.NotationError as error:
                term.error = error


def _drop_doubled_relations(chain: Chain) -> None:
    """Some authors end a row with = and open the next with it too."""
    for place in range(len(chain.terms) - 2, 0, -1):
        if not chain.terms[place].side.tokens and chain.relations[place - 1] == chain.relations[place]:
            del chain.terms[place], chain.relations[place]
