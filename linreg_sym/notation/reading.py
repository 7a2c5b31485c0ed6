"""Text to a tree with checked shapes: tokens, then syntax, then nodes."""

from collections.abc import Sequence

import sympy

from linreg_sym import expr as ex
from linreg_sym.notation.elaboration import brackets, functions, numpy_arithmetic  # noqa: F401  (they register their rules)
from linreg_sym.notation.elaboration.ambiguity import Ambiguous, AmbiguousSize, Unsized
from linreg_sym.notation.elaboration.arithmetic import widen_zero
from linreg_sym.notation.elaboration.context import Context
from linreg_sym.notation.elaboration.shape_messages import explain
from linreg_sym.notation.elaboration.size_unification import is_unknown
from linreg_sym.notation.lexing.statements import Side, split_statements
from linreg_sym.notation.limits import MAX_DEPTH, MAX_NODES, MAX_READINGS
from linreg_sym.notation.parsing.brackets import pair_brackets
from linreg_sym.notation.parsing.grammar import parse_tokens
from linreg_sym.notation.parsing.numpy_text import is_numpy, numpy_syntax
from linreg_sym.notation.parsing.syntax import Syntax, over
from linreg_sym.notation.printing.plain import to_unicode
from linreg_sym.notation.printing.syntax_text import quoted
from linreg_sym.notation.symbols import Symbols


def read(
    source: str | Side,
    symbols: Symbols,
    shape: ex.Shape | None = None,
    default_size: sympy.Expr | None = None,
    wrt: ex.Node | None = None,
) -> ex.Node:
    """The formula or the equation in a text.

    `shape` only sizes a bare I, 0 or 1; one that nothing sizes gets `default_size`, or raises `AmbiguousSize`.
    `wrt` is the variable of a ∇ or an argmin that names none.
    """
    return elaborate(parse_syntax(source, symbols), symbols, shape, default_size, wrt)


def parse_syntax(source: str | Side, symbols: Symbols) -> Syntax:
    if isinstance(source, Side):
        return _side_syntax(source, symbols)
    if not isinstance(source, str):
        raise ex.NotationError(f"A formula must be text, not {type(source).__name__}.")
    statements = split_statements(source, symbols)
    if not statements:
        raise ex.NotationError("There is no formula here.", (0, len(source)))
    if len(statements) > 1:
        if not any(statement.relations or statement.connective for statement in statements):
            return _side_syntax(_joined([statement.sides[0] for statement in statements]), symbols)
        rest = statements[1].sides[0].span[0]
        raise ex.Unreadable("There is more here than one formula.", (rest, len(source)))
    sides, relations = statements[0].sides, statements[0].relations
    if relations[-1:] == ("in",) and any(token.value == "ℝ" for token in sides[-1].tokens):
        sides, relations = sides[:-1], relations[:-1]
    if not relations or (relations == ("=",) and not sides[0].tokens):
        return _side_syntax(sides[-1], symbols)
    if relations not in (("=",), (":=",)):
        kind = ex.Unreadable if set(relations) <= {"=", "approx", "propto", "~", "to"} else ex.NotationError
        raise kind("This is a statement, where a value is expected.", (sides[0].span[1], sides[1].span[0]))
    return over("equation", *(_side_syntax(side, symbols) for side in sides))


def _joined(lines: Sequence[Side]) -> Side:
    """One formula that was wrapped over several lines."""
    tokens = tuple(token for line in lines for token in line.tokens)
    return Side(lines[0].source, (lines[0].span[0], lines[-1].span[1]), tokens)


def _side_syntax(side: Side, symbols: Symbols) -> Syntax:
    if not side.tokens:
        raise ex.NotationError("Nothing stands on this side of the relation.", side.span)
    if is_numpy(side.text):
        return numpy_syntax(side.text, side.span[0])
    return parse_tokens(pair_brackets(side.tokens, symbols), side.source)


def elaborate(
    syntax: Syntax,
    symbols: Symbols,
    shape: ex.Shape | None = None,
    default_size: sympy.Expr | None = None,
    wrt: ex.Node | None = None,
) -> ex.Node:
    """The nodes for a syntax tree; the arguments are those of `read`."""
    return elaborate_in(Context(symbols, wrt=wrt), syntax, shape, default_size)


def elaborate_in(
    context: Context, syntax: Syntax, shape: ex.Shape | None = None, default_size: sympy.Expr | None = None
) -> ex.Node:
    """Like `elaborate`, in a context that may read by other conventions.

    Readings that are not well formed drop out. If several are left, it raises `Ambiguous`.
    """
    nodes: dict[ex.Node, None] = {}
    errors: list[ex.NotationError] = []
    unsized: list[AmbiguousSize] = []
    context.choices, span = {}, None
    for _ in range(4 * MAX_READINGS):
        try:
            nodes[_one_reading(context, syntax, shape, default_size)] = None
        except AmbiguousSize as error:
            unsized.append(error)
        except ex.Unreadable:
            raise  # It may be the reading that was meant.
        except ex.NotationError as error:
            errors.append(error)
        if not context.next_reading():
            break
        span = next(reversed(context.choices))[:2]
    if context.choices or len(nodes) > MAX_READINGS:
        raise ex.LimitExceeded(f"This can be read in more than {MAX_READINGS} ways, which is the limit: add brackets.")
    if unsized:
        formulas = [formula for error in unsized for formula in error.unsized]
        unsized[0].unsized = [*(Unsized(node, (), ()) for node in nodes), *formulas]
        raise unsized[0]
    if len(nodes) > 1:
        shown = " or as ".join(quoted(to_unicode(node, context.symbols)) for node in list(nodes)[:4])
        raise Ambiguous(f"This is ambiguous: it can be read as {shown}.", span, list(nodes))
    if not nodes:
        raise errors[0]
    return next(iter(nodes))


def _one_reading(context: Context, syntax: Syntax, shape: ex.Shape | None, default_size: sympy.Expr | None) -> ex.Node:
    symbols = context.symbols
    try:
        node = context.node(syntax)
    except ex.NotationError as error:
        raise explain(error, context) from None
    if shape is not None:
        if syntax.kind == "numpy" and node.shape.is_row and shape == node.shape.T:
            node = ex.transpose(node)  # A flat array is neither a row nor a column.
        if syntax.kind == "numpy" and shape.is_scalar and _is_product_with_own_transpose(syntax, node):
            raise ex.Unreadable(
                "v @ v.T is an inner product for flat arrays and an outer one for columns: write v @ v."
            )
        context.fitting.match(node, shape)
        node = widen_zero(node, shape)
    if context.fitting.unknowns:
        node = _sized(node, context, default_size)
    if len(symbols.names) > len(symbols.variables) or symbols.families:
        check_extent(node)
    return node


def _is_product_with_own_transpose(syntax: Syntax, node: ex.Node) -> bool:
    is_outer = node.shape.is_matrix and ex.factors_of(node)[-1].shape.is_row
    return is_outer and not any(piece.kind == "column" or piece.value == "outer" for piece in syntax.walk())


def _sized(node: ex.Node, context: Context, default_size: sympy.Expr | None) -> ex.Node:
    fitting = context.fitting
    fitting.settle_soft()
    try:
        node = fitting.apply_everywhere(node)
        if all(unknown in fitting.found for unknown in fitting.unknowns):
            return node
        unknowns = [size for size in ex.sizes_in(node) if is_unknown(size)]
        if default_size is None and unknowns:
            default_size = _only_size(node, unknowns, context.symbols)
        return ex.with_sizes(node, dict.fromkeys(unknowns, default_size))
    except ex.ShapeError:
        raise AmbiguousSize("No size fits this I, 0 or vector of ones: give it one as a subscript.") from None


def _only_size(node: ex.Node, unknowns: list[sympy.Expr], symbols: Symbols) -> sympy.Expr:
    """The size for a leftover I or 1: that of the other vectors of ones, or the only size that there is."""
    kinds = {type(part) for part in ex.walk(node) if not part.args and is_unknown(part.shape.rows)}
    ones = {part.shape.rows for part in ex.walk(node) if type(part) is ex.Ones and not is_unknown(part.shape.rows)}
    declared = [named.symbol for named in symbols.names.values() if type(named) is ex.Size]
    for sizes in (ones if kinds == {ex.Ones} else set(), set(declared)):
        if len(sizes) == 1:
            return sizes.pop()
    error = AmbiguousSize("Nothing tells the size of an I, a 0, a vector of ones or a sum: write it, as in I_N.")
    sides = [side for variable in symbols.variables for side in variable.shape if side is not ex.ONE]
    error.unsized = [Unsized(node, sorted(unknowns, key=str), list(dict.fromkeys([*sides, *declared])))]
    raise error


def check_extent(root: ex.Node) -> None:
    """Refuse a formula that is too large once its definitions are written out."""
    extents: dict[int, tuple[int, int]] = {}

    def extent(node: ex.Node) -> tuple[int, int]:
        if not node.args:
            return 1, 1
        if id(node) not in extents:
            parts = [extent(arg) for arg in node.args]
            extents[id(node)] = 1 + max(depth for depth, _ in parts), 1 + sum(count for _, count in parts)
        return extents[id(node)]

    depth, count = extent(root)
    if depth > MAX_DEPTH:
        raise ex.LimitExceeded(f"The formula is more than {MAX_DEPTH} operations deep, which is the limit.")
    if count > MAX_NODES:
        raise ex.LimitExceeded(f"Written out, the formula has more than {MAX_NODES:,} parts, which is the limit.")
