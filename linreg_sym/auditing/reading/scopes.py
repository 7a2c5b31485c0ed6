"""Rules for sums and products, in which authors leave out brackets, bounds and vectors of ones."""

from __future__ import annotations

from linreg_sym import expr as ex
from linreg_sym.auditing.opaque import OpenCall
from linreg_sym.auditing.reading.reader import Reader, as_syntax, reads
from linreg_sym.notation import (
    EMPTY,
    IndexOverrun,
    Syntax,
    is_plain_name,
    over,
    product_of,
    show_syntax,
    spread,
)


@reads("sum")
def _sum(reader: Reader, syntax: Syntax) -> ex.Node:
    widened = _widened(reader, syntax.children)
    if len(widened) < len(syntax.children):
        return reader.node(syntax._replace(children=widened) if len(widened) > 1 else widened[0])
    *others, last = syntax.children
    if last.is_name("C") and "C" not in reader.symbols.names and all(reader.node(term).is_scalar for term in others):
        return reader.plainly(syntax._replace(children=(*others, last._replace(value="const"))))
    try:
        return reader.plainly(syntax)
    except ex.ShapeError:
        if reader.culprit is not syntax:
            raise
        terms = reader.nodes(syntax)
        arrays = [term for term in terms if not term.is_scalar]
        for term in arrays[1:]:
            reader.fitting.match(term, arrays[0].shape)
        terms = list(map(reader.fitting.apply, terms))
        shapes = {term.shape for term in terms} - {ex.SCALAR}
        if (
            len(shapes) != 1
            or not (shape := shapes.pop()).is_vector
            or any(ex.contains(t, ex.Derivative) for t in terms)
        ):
            raise
    reader.liberties += 1
    # In y = β₀ + β₁x + ε the scalar is added to every entry.
    return reader.ready(syntax, *(spread(term, shape) if term.is_scalar else term for term in terms))


def _widened(reader: Reader, terms: tuple[Syntax, ...]) -> tuple[Syntax, ...]:
    """The terms, where an operator without brackets takes in those after it: a sum, as far as they use its index."""
    for place, term in enumerate(terms[:-1]):
        last = (term.children[0] if term.kind == "neg" else term).factors()[-1]
        count = 0
        if last.kind == "derivative" and "wide derivatives" in reader.conventions:
            count = len(terms) - place - 1
        elif last.kind == "repeated" and last.value == "sum":
            index = next((piece.value for piece in last.children[1].walk() if piece.kind == "name"), "")
            uses = [not reader.bound(index) and _uses_freely(other, index) for other in terms[place + 1 :]]
            count = max((number + 1 for number, is_used in enumerate(uses) if is_used), default=0)
        if count:
            body = over("sum", last.children[0], *terms[place + 1 : place + 1 + count])
            wide = _with_last_factor(term, last._replace(children=(body, *last.children[1:])))
            return (*terms[:place], wide, *terms[place + 1 + count :])
    return terms


def _with_last_factor(term: Syntax, factor: Syntax) -> Syntax:
    if term.kind == "neg":
        return term._replace(children=(_with_last_factor(term.children[0], factor),))
    return product_of([*term.factors()[:-1], factor])


def _uses_freely(syntax: Syntax, index: str) -> bool:
    if syntax.kind == "repeated":
        own = [piece.value for piece in syntax.children[1].walk() if piece.kind == "name"]
        return bool(own) and index not in own and _uses_freely(syntax.children[0], index)
    return syntax.is_name(index) or any(_uses_freely(child, index) for child in syntax.children)


@reads("product")
def _product(reader: Reader, syntax: Syntax) -> ex.Node:
    factors = syntax.children
    for place, factor in enumerate(factors[:-1] if "wide logarithms" in reader.conventions else ()):
        if factor.kind == "function" and factor.value == "log":
            rest = product_of([factor.children[-1], *(other._replace(joint="") for other in factors[place + 1 :])])
            return reader.node(product_of([*factors[:place], factor._replace(children=(*factor.children[:-1], rest))]))
    return reader.plainly(syntax)


@reads("repeated")
def _repeated(reader: Reader, syntax: Syntax) -> ex.Node:
    body, sub, _ = syntax.children
    index, *start = sub.unbracketed().items() or (EMPTY,)
    whole = syntax._replace(children=(body, index, EMPTY))
    if sub.unbracketed().kind == "list" and sub.unbracketed().value == "in" and syntax.value == "sum":
        # The members of an unknown set are picked out by unknown weights.
        weight = as_syntax(OpenCall(ex.Index(index.value), f"{show_syntax(start[0])}_", ex.SCALAR), index)
        return reader.plainly(syntax._replace(children=(product_of([weight, body]), index, EMPTY)))
    if sub.kind == "empty" and not any(reader.is_index(piece.value) for piece in body.walk() if piece.kind == "name"):
        return reader.plainly(syntax._replace(children=(_entrywise(reader, body), *syntax.children[1:])))
    if "whole sums" in reader.conventions and index.kind == "name" and is_plain_name(index.value):
        return reader.plainly(whole)
    try:
        return reader.plainly(syntax)
    except IndexOverrun:
        # An author who counts from 0 to M has M + 1 entries, which a declaration may well call M.
        if [first.value for first in start] != ["0"]:
            raise
        return reader.plainly(whole)


def _entrywise(reader: Reader, syntax: Syntax) -> Syntax:
    """The body of Σ xy, with an index on each of its vectors."""
    named = reader.symbols.names.get(syntax.value) if syntax.kind == "name" else None
    if named is not None and named.shape.is_column:
        return Syntax("subscript", (syntax, syntax._replace(value="i")), "i", syntax.start, syntax.end)
    is_elementary = syntax.kind in ("sum", "neg", "product", "quotient", "power", "bracket", "function")
    return (
        syntax._replace(children=tuple(_entrywise(reader, child) for child in syntax.children))
        if is_elementary
        else syntax
    )
