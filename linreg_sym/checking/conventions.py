"""Other meanings that books give to a derivative or a differential. What is right under one of them is not wrong."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

from linreg_sym import expr as ex

_HALF = Fraction(1, 2)
_DIAGONAL, _SYMMETRIC, _ORTHOGONAL = ex.Property.DIAGONAL, ex.Property.SYMMETRIC, ex.Property.ORTHOGONAL


class Convention(NamedTuple):
    """How the gradient G by independent entries becomes the derivative by a matrix X with this property."""

    of: ex.Property
    words: str
    gradient: Callable[[ex.Node, ex.Node], ex.Node]


def _diagonal(matrix: ex.Node) -> ex.Node:
    return ex.DiagonalMatrix(ex.Diagonal(matrix))


CONVENTIONS = (
    Convention(_DIAGONAL, "is by its diagonal entries alone", lambda G, X: _diagonal(G)),
    Convention(_SYMMETRIC, "is the symmetric gradient, (G + Gᵀ)/2", lambda G, X: (G + G.T) * _HALF),
    Convention(
        _SYMMETRIC, "ties entry (i, j) to entry (j, i), so it is G + Gᵀ - diag(G)", lambda G, X: G + G.T - _diagonal(G)
    ),
    Convention(_SYMMETRIC, "is by independent entries, of the formula written with the transpose", lambda G, X: G.T),
    Convention(_ORTHOGONAL, "is projected onto the tangent space", lambda G, X: (G - X * G.T * X) * _HALF),
    Convention(_ORTHOGONAL, "is the Riemannian gradient in the canonical metric", lambda G, X: G - X * G.T * X),
    Convention(
        _ORTHOGONAL, "is by independent entries, with its inverse for its transpose", lambda G, X: -(X * G.T * X)
    ),
)


class Meaning(NamedTuple):
    """Both sides under another convention, and the assumptions that name it."""

    answer: ex.Node
    reference: ex.Node
    assumptions: tuple[str, ...]


Show = Callable[[ex.Node], str]


def other_meanings(answer: ex.Node, reference: ex.Node, show: Show) -> Iterator[Meaning]:
    for held in _held_constant(answer, reference):
        clauses = tuple(f"{show(variable)} is constant" for variable in sorted(held, key=repr))
        yield Meaning(_holding(answer, held), _holding(reference, held), clauses)
    structured = _structured(answer, reference)
    for convention in CONVENTIONS:
        if matrices := [matrix for matrix in structured if convention.of in matrix.properties]:
            clauses = tuple(f"the derivative by {show(matrix)} {convention.words}" for matrix in matrices)
            yield Meaning(_under(convention, answer), _under(convention, reference), clauses)


def usual_meaning(answer: ex.Node, reference: ex.Node, show: Show) -> list[str]:
    return [f"the derivative by {show(matrix)} is by independent entries" for matrix in _structured(answer, reference)]


def _matrix_of(node: ex.Node) -> ex.Variable | None:
    """The square matrix by which, or by an entry of which, the node differentiates a scalar."""
    if type(node) is not ex.Derivative or not node.body.is_scalar:
        return None
    matrix = node.variable.args[0] if type(node.variable) is ex.Entry else node.variable
    return matrix if type(matrix) is ex.Variable and matrix.shape.is_matrix and matrix.shape.is_square else None


def _structured(*roots: ex.Node) -> list[ex.Variable]:
    matrices = dict.fromkeys(_matrix_of(part) for root in roots for part in ex.walk(root))
    return [matrix for matrix in matrices if matrix and any(c.of in matrix.properties for c in CONVENTIONS)]


def _under(convention: Convention, root: ex.Node) -> ex.Node:
    def rule(node: ex.Node) -> ex.Node:
        matrix = _matrix_of(node)
        if matrix is None or convention.of not in matrix.properties:
            return node
        body, variable = node.args
        whole = convention.gradient(ex.Derivative(body, matrix), matrix)
        return whole if variable == matrix else ex.Entry(whole, *variable.args[1:])

    return ex.transform(root, rule)


def _differentials(root: ex.Node) -> list[ex.Differential]:
    return [part for part in ex.walk(root) if type(part) is ex.Differential]


def _held_constant(answer: ex.Node, reference: ex.Node) -> list[frozenset[ex.Node]]:
    """The A and B of d(AXB) = A dX B: those that move on one side only, or whose own differential is not written."""
    ours, theirs = ({part.variable for part in _differentials(side)} for side in (answer, reference))
    written = {
        part.variable for side in (answer, reference) for part in _differentials(side) if part.body == part.variable
    }
    choices = dict.fromkeys(frozenset((ours | theirs) - moving) for moving in (ours & theirs, written) if moving)
    return [held for held in choices if held and (ours & theirs) - held]


def _holding(root: ex.Node, held: frozenset[ex.Node]) -> ex.Node:
    return ex.transform(root, lambda n: ex.zero(n.shape) if type(n) is ex.Differential and n.variable in held else n)


def bound_differentials(answer: ex.Node, reference: ex.Node, facts: tuple[ex.Fact, ...]) -> list[ex.Variable]:
    """The symbols whose differential is limited by a declaration in a way that the evaluator does not follow."""
    equations = [fact for fact in facts if fact.relation.kind == "equality"]
    bound = {variable for fact in equations for variable in fact.left.variables | fact.right.variables}
    moving = {
        variable
        for side in (answer, reference)
        for part in _differentials(side)
        for variable in part.variable.variables
    }
    return sorted((variable for variable in moving if variable in bound or _is_rigid(variable)), key=repr)


def _is_rigid(variable: ex.Variable) -> bool:
    properties = ex.Property.stated(variable.properties)
    if ex.Property.FUNCTION_OF in properties or ex.Property.RANK in properties:
        return True
    is_rotated = _ORTHOGONAL in properties or ex.Property.ORTHONORMAL_COLUMNS in properties
    return not is_rotated and any(member.record.kind == "rigid" for member in properties)
