"""Wording for a formula that has no meaning."""

from linreg_sym import expr as ex
from linreg_sym.notation.elaboration.context import Context
from linreg_sym.notation.elaboration.size_unification import is_unknown
from linreg_sym.notation.parsing.syntax import Syntax
from linreg_sym.notation.printing.plain import to_unicode
from linreg_sym.notation.printing.syntax_text import quoted, show_syntax
from linreg_sym.notation.symbols import Symbols


def explain(error: ex.NotationError, context: Context) -> ex.NotationError:
    """The error with a message that quotes the place, and a suggestion if one small change gives it a meaning."""
    piece = context.culprit
    if not isinstance(error, ex.ShapeError) or piece is None:
        return error
    culprits = [ex.negate(node) if ex.is_negative(node) else node for node in error.operands]
    facts = " and ".join(f"{quoted(to_unicode(node, context.symbols))} {_shape_of(node)}" for node in culprits)
    suggestion = _suggestion(piece, context)
    if piece.kind in ("product", "matmul") and len(culprits) == 2:
        shown = " ".join(_as_factor(node, context.symbols) for node in culprits)
        ending = ""
    elif piece.kind == "sum" and ex.Number(1) in culprits and any(node.shape.is_column for node in culprits):
        shown, ending = show_syntax(piece), r": for a vector of ones, write \mathbf{1}"
    else:
        shown, ending = show_syntax(piece), f": {error}"
    message = f"{facts}, so {quoted(shown)} has no meaning{ending}"
    explained = ex.ShapeError(message + (suggestion or "."), *culprits, span=error.span)
    explained.plain = f"{message}."
    return explained


def _as_factor(node: ex.Node, symbols: Symbols) -> str:
    text = to_unicode(node, symbols)
    return f"({text})" if type(node) in (ex.Sum, ex.Product, ex.Quotient, ex.Hadamard) else text


def _shape_of(node: ex.Node) -> str:
    if any(is_unknown(size) for side in node.shape for size in side.free_symbols):
        return "is a column" if node.shape.is_column else "is a row" if node.shape.is_row else "is a matrix"
    return node.shape.describe()


def _suggestion(piece: Syntax, context: Context) -> str:
    """A single transpose that would make a product conform."""
    if piece.kind not in ("product", "matmul") or len(piece.children) > 12 or piece.end - piece.start > 400:
        return ""
    for place, factor in enumerate(piece.children):
        flipped = factor.children[0] if factor.kind == "transpose" else Syntax("transpose", (factor,), "⊤")
        candidate = piece._replace(children=(*piece.children[:place], flipped, *piece.children[place + 1 :]))
        node = _meaning(candidate, context)
        if node is not None:
            return f"; did you mean {quoted(to_unicode(node, context.symbols))}?"
    return ""


def _meaning(syntax: Syntax, context: Context) -> ex.Node | None:
    trial = Context(context.symbols, wrt=context.wrt)
    try:
        return trial.fitting.apply_everywhere(trial.node(syntax))
    except ex.NotationError:
        return None
