"""Calculating with block matrices as if the blocks were entries."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from linreg_sym import expr as ex
from linreg_sym.algebra.laws import Law, Lines, Rewrite
from linreg_sym.algebra.scope import everywhere
from linreg_sym.algebra.simplify.arranging import arrange
from linreg_sym.algebra.simplify.multiplying_out import is_squared_norm
from linreg_sym.algebra.terms import Term, atom, term_of, terms_in

Grid = list[list[ex.Node]]

BLOCK_TRANSPOSE = Law(
    "transposing blocks",
    r"\begin{bmatrix} A \\ B \end{bmatrix}^\top = \begin{bmatrix} A^\top & B^\top \end{bmatrix}",
)
BLOCK_PRODUCT = Law(
    "blocks multiply like entries",
    r"\begin{bmatrix} A & B \end{bmatrix} \begin{bmatrix} C \\ D \end{bmatrix} = A C + B D",
)
BLOCK_NORM = Law(
    "squared norms of blocks add up", r"\left\| \begin{bmatrix} a \\ b \end{bmatrix} \right\|^2 = \|a\|^2 + \|b\|^2"
)
SCALED_NORM = Law("a factor leaves a squared norm", r"\|c \, a\|^2 = c^2 \|a\|^2")


def multiply_blocks(node: ex.Node) -> list[Rewrite]:
    """Transposes, products, sums and squared norms of blocks, each on a line. Partitions that do not fit stay."""
    lines = Lines(node)
    stages: list[tuple[Callable[[ex.Node], ex.Node], str, tuple[Law, ...]]] = [
        (_transposed, "Transpose the blocks.", (BLOCK_TRANSPOSE,)),
        (_multiplied, "Multiply block by block.", (BLOCK_PRODUCT,)),
        (_added, "Add block by block.", ()),
        (_norm_split, "Split the squared norm.", (BLOCK_NORM,)),
    ]
    before = None
    while before != lines.current:
        before = lines.current
        for rule, reason, laws in stages:
            lines.write(everywhere(lines.current, rule), reason, *laws)
    if any(BLOCK_NORM in line.laws for line in lines.written):
        lines.write(everywhere(lines.current, _unscaled), "Take the factor out of the norm.", SCALED_NORM)
    return lines.written


def _is_blocks(node: ex.Node) -> bool:
    return type(node) in (ex.Stack, ex.Beside)


def _grid(node: ex.Node) -> Grid:
    """The blocks in rows. Rows that are cut in different places count as one block each."""
    bands = node.args if type(node) is ex.Stack else (node,)
    grid = [list(band.args) if type(band) is ex.Beside else [band] for band in bands]
    return grid if len({_widths([row]) for row in grid}) == 1 else [[band] for band in bands]


def _widths(grid: Grid) -> tuple[object, ...]:
    return tuple(block.shape.cols for block in grid[0])


def _heights(grid: Grid) -> tuple[object, ...]:
    return tuple(row[0].shape.rows for row in grid)


def _assembled(grid: Grid) -> ex.Node:
    bands = [ex.Beside(*map(arrange, row)) if len(row) > 1 else arrange(row[0]) for row in grid]
    return ex.Stack(*bands) if len(bands) > 1 else bands[0]


def _transposed(node: ex.Node) -> ex.Node:
    if type(node) is not ex.Transpose or not _is_blocks(node.operand):
        return node
    return _assembled([[block.T for block in column] for column in zip(*_grid(node.operand), strict=True)])


def _multiplied(node: ex.Node) -> ex.Node:
    if type(node) is not ex.Product:
        return node
    factors = node.args
    # Two block matrices go first, since multiplying one by a plain matrix may spoil its partition.
    for place in sorted(range(len(factors) - 1), key=lambda at: -sum(map(_is_blocks, factors[at : at + 2]))):
        first, second = factors[place : place + 2]
        left, right = _grid(first), _grid(second)
        if (_is_blocks(first) or _is_blocks(second)) and not first.is_scalar and _widths(left) == _heights(right):
            cells = [[ex.add(*map(ex.multiply, row, column)) for column in zip(*right, strict=True)] for row in left]
            rest = [*factors[:place], _assembled(cells), *factors[place + 2 :]]
            return _multiplied(ex.multiply(*rest))
    return node


def _added(node: ex.Node) -> ex.Node:
    if type(node) is not ex.Sum:
        return node
    terms = terms_in(node)
    if not all(len(term.chain) == 1 and _is_blocks(term.chain[0]) for term in terms):
        return node
    grids = [[[term.scale.node * block for block in row] for row in _grid(term.chain[0])] for term in terms]
    if len({(_heights(grid), _widths(grid)) for grid in grids}) > 1:
        return node
    return _assembled([list(map(ex.add, *rows)) for rows in zip(*grids, strict=True)])


def _under_squared_norm(node: ex.Node) -> ex.Node | None:
    is_square = type(node) is ex.Power and node.exponent == ex.Number(2) and is_squared_norm(node.base, Fraction(2))
    return node.args[0].args[0] if is_square else None


def _norm_split(node: ex.Node) -> ex.Node:
    operand = _under_squared_norm(node)
    if operand is None or not _is_blocks(operand):
        return node
    return ex.add(*((block if block.is_scalar else ex.Norm(block)) ** 2 for row in _grid(operand) for block in row))


def _unscaled(node: ex.Node) -> ex.Node:
    operand = _under_squared_norm(node)
    term = Term() if operand is None else term_of(operand)
    if not term.is_scaled or not term.chain:
        return node
    return (term.scale**2 * atom(ex.Norm(term.unscaled.node), Fraction(2))).node
