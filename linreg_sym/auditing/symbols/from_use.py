"""Shapes from use, for the names that a document neither declares nor describes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import sympy

from linreg_sym import expr as ex
from linreg_sym.auditing.chains import Chain, Term
from linreg_sym.auditing.reading import Functions, Reader
from linreg_sym.notation import INDEX_LETTERS, Symbols, Syntax, extend_name, infer_symbols, split_name
from linreg_sym.notation.conventions import DESIGNS, OBJECTIVES, RESPONSES, WEIGHTS

_CONSTANTS = ("lambda", "sigma")
_UPPER_BOUND = re.compile(r"\\sum\s*(?:\\limits)?\s*_\s*\{\s*([ijn])\s*=\s*1\s*\}\s*\^\s*\{?\s*([A-Za-z])\s*\}?")
_ARRAY_SIGNS = ("transpose", "norm", "pinv", "matmul", "matrix", "repeated", "inverse", "bars")


def pieces_of(terms: Iterable[Term]) -> list[Syntax]:
    return [piece for term in terms if term.syntax for piece in term.syntax.walk()]


def written_name(piece: Syntax) -> str:
    """The name that a piece spells with its subscript, if it may be one."""
    if piece.kind == "subscript" and piece.children[0].kind == "name":
        return extend_name(piece.children[0].value, piece.value)
    return piece.value if piece.kind == "name" else ""


def bare_names(terms: Iterable[Term]) -> set[str]:
    """The names that stand somewhere without an index, and not as the function of a call."""
    pieces = pieces_of(terms)
    heads = {id(piece.children[0]) for piece in pieces if _is_indexed(piece) or piece.kind == "call"}
    return {piece.value for piece in pieces if piece.kind == "name" and id(piece) not in heads}


def _is_indexed(piece: Syntax) -> bool:
    return piece.kind == "subscript" or (piece.kind == "power" and piece.children[1].value == "(")


def conventional_symbols(chains: Sequence[Chain], known: Symbols) -> list[ex.Variable]:
    """X and Φ if they are transposed somewhere, with the sizes that the document's sums run over, and the letters
    that are hardly ever anything else."""
    pieces = pieces_of(term for chain in chains for term in chain.terms)
    used = {piece.children[0].value for piece in pieces if piece.kind == "transpose"}
    bare = bare_names(term for chain in chains for term in chain.terms)
    numbered = {
        extend_name(p.children[0].value, p.value) for p in pieces if p.kind == "subscript" and p.value in ("0", "1")
    }
    bounds = Counter(
        match.groups() for chain in chains for match in _UPPER_BOUND.finditer(chain.terms[0].display.source)
    )
    letters = [(index, size) for (index, size), _ in bounds.most_common()]
    free = [size for size in "NMpDd" if type(known.names.get(size)) is not ex.Variable]
    rows = next((size for index, size in letters if index != "j"), free[0] if free else "N")
    columns = next((size for size in [size for index, size in letters if index == "j"] + free if size != rows), "M")
    shape = next((known.names[name].shape for name in DESIGNS if name in known.names), None)
    shape = shape or ex.Shape(ex.size_symbol(rows), ex.size_symbol(columns))
    found = [ex.Variable(name, shape) for name in DESIGNS if name in used]
    if found and "Y" in bare and bare.isdisjoint(("W", "B", "Theta")):
        found.append(ex.Variable("Y", ex.Shape(shape.rows, ex.ONE)))
    indexed = {piece.children[0].value for piece in pieces if piece.value in INDEX_LETTERS and _is_indexed(piece)}
    if "epsilon" in indexed & bare and "y" in known.names and known.names["y"].shape.is_column:
        found.append(ex.Variable("epsilon", known.names["y"].shape))
    found += [
        ex.Variable(name, properties=frozenset({ex.Property.POSITIVE})) for name in _CONSTANTS if name in bare - used
    ]
    for base in WEIGHTS:
        pair = (f"{base}_0", f"{base}_1")
        found += map(ex.Variable, pair if numbered.issuperset(pair) and base not in bare else ())
    return [variable for variable in found if variable.name not in known.names]


def for_one_example(chain: Chain, symbols: Symbols) -> list[ex.Variable]:
    """Fonts are not read, but beside a bare x or φ(x), and with no design matrix in sight, y is a single target."""
    bare = bare_names(chain.terms)
    design = next((symbols.names[name] for name in DESIGNS if name in symbols.names), None)
    is_sample = "x" in symbols.names and design is not None and symbols.names["x"].shape.rows == design.shape.rows
    if design is None or "x" not in bare or is_sample or not bare.isdisjoint(DESIGNS):
        return []
    transposed = [piece.children[0] for piece in pieces_of(chain.terms) if piece.kind == "transpose"]
    indexed = [piece.children[0] for piece in pieces_of(chain.terms) if _is_indexed(piece)]
    whole = {piece.value for piece in transposed + indexed}
    targets = [ex.Variable(name) for name in (*RESPONSES[:2], "y_hat", "epsilon") if name in bare and name not in whole]
    return targets + [ex.Variable("x", ex.Shape(design.shape.cols, ex.ONE))] * (
        "x" not in symbols.names and "X" in symbols.names
    )


def as_scalars(terms: Sequence[Term], symbols: Symbols, said: Container[str]) -> list[ex.Variable]:
    """Where nothing shows that they are arrays, x may be one value although the bold x is a vector, and an
    undeclared X a random variable."""
    if any(
        piece.kind in _ARRAY_SIGNS
        or (_is_indexed(piece) and piece.value in INDEX_LETTERS)
        or piece.value in ("trace", "det")
        for piece in pieces_of(terms)
    ):
        return []
    named = (symbols.names.get(name) for name in sorted(bare_names(terms)))
    arrays = [node for node in named if type(node) is ex.Variable and not node.is_scalar]
    is_plain = all(node.shape.is_vector or (node.name not in said and "_" not in node.name) for node in arrays)
    return [ex.Variable(node.name) for node in arrays] if is_plain else []


def with_rows(symbols: Symbols, known: Symbols) -> Symbols:
    """x_i stays a row of X when a bare x, for any one input, has turned up."""
    new = (name for name in symbols.names if name not in known.names and name[0].islower() and "_" not in name)
    capitals = ((name, symbols.names.get(name.capitalize())) for name in new)
    rows = {name: matrix for name, matrix in capitals if matrix is not None and matrix.shape.is_matrix}
    rows = {name: matrix for name, matrix in rows.items() if name in ("x", "phi") or symbols.names[name].is_scalar}
    return replace(symbols, rows={**rows, **symbols.rows}) if rows else symbols


def with_size(names: Mapping[str, ex.Node], old: sympy.Expr, new: sympy.Expr) -> Mapping[str, ex.Node] | None:
    """The guesses with one size as another, unless that makes a matrix square and so gives any product a meaning."""
    variables = [node for node in names.values() if type(node) is ex.Variable]
    if any({old, new} == set(variable.shape) for variable in variables):
        return None
    resized = [
        ex.Variable(v.name, ex.Shape(*(side.xreplace({old: new}) for side in v.shape)), v.properties) for v in variables
    ]
    return Symbols(names).without(str(old)).with_names(*resized).names


def guesses(chain: Chain, known: Symbols, functions: Functions) -> dict[str, ex.Node]:
    """The first side comes last, since it is often the name that the others define."""
    terms = chain.terms[1:] + chain.terms[:1]
    derived = (piece.children[0].value for piece in pieces_of(terms) if piece.kind == "derivative")
    objectives = {name: ex.Variable(name) for name in derived if name in OBJECTIVES and name not in functions}
    defined = {name: ex.Variable(name, shape) for name, (_, shape) in functions.items()}
    table = replace(known, names={**objectives, **defined, **known.names})
    found: Mapping[str, ex.Node] = {}
    with suppress(ex.NotationError):
        reader = partial(Reader, functions=functions, is_strict=True)
        found = infer_symbols([term.syntax for term in terms if term.syntax], table, reader).names

    def is_implied(name: str) -> bool:
        """Whether the name is better read as an entry or as the mean of a vector."""
        parts = split_name(name)
        is_index = parts.subscript in INDEX_LETTERS and type(found.get(parts.subscript)) is not ex.Size
        is_index = is_index or (len(parts.subscript) == 2 and known.row_matrix(parts.base) is not None)
        is_mean = name.endswith("_bar")
        array = name.removesuffix("_bar") if is_mean else str(parts._replace(subscript=""))
        is_array = known.row_matrix(array) is not None or (array in known.names and not known.names[array].is_scalar)
        return is_array and (is_index or ((is_mean or parts.subscript in list("123456789")) and found[name].is_scalar))

    return {n: node for n, node in found.items() if n not in known.names and n not in defined and not is_implied(n)}


def defined_variable(head: Syntax, body: ex.Node, symbols: Symbols) -> ex.Variable | None:
    """The variable that `A`, `A^{-1}`, `a^T`, `a_0` or `a_i` must be to equal the body."""
    shape = body.shape
    while head.kind in ("inverse", "transpose"):
        head, shape = head.children[0], shape.T
    if head.kind == "subscript" and head.children[0].kind == "name":
        base, index = head.children[0].value, ex.Index(head.value)
        if index in ex.free_indices(body):
            picks = [part for part in ex.walk(body) if type(part) in (ex.Entry, ex.Row) and part.args[1] == index]
            is_vector = picks and body.is_scalar and symbols.row_matrix(base) is None
            return ex.Variable(base, ex.Shape(picks[0].args[0].shape.rows, ex.ONE)) if is_vector else None
    name = written_name(head)
    is_size = type(symbols.names.get(name)) is ex.Size and not body.variables
    return ex.Variable(name, shape) if name in symbols.names and not is_size else None
