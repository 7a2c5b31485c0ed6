"""Reading numbers, sums, products, powers and norms."""

import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

from linreg_sym import expr as ex
from linreg_sym.notation.elaboration.context import Context, reads
from linreg_sym.notation.elaboration.entrywise import OF_MATRICES, is_entrywise, on_entries
from linreg_sym.notation.elaboration.indexing import superscript_entry
from linreg_sym.notation.lexing.tokens import MATLAB_SLASH
from linreg_sym.notation.lexing.vocabulary import COMPARISONS
from linreg_sym.notation.limits import MAX_DIGITS
from linreg_sym.notation.parsing.scopes import DIFFERENTIALS, is_coefficient
from linreg_sym.notation.parsing.syntax import Syntax, product_of

_SPACE_NAME = re.compile(r"^[lL]_?(?=[012]$|inf|∞)")
_LONGEST_DENOMINATOR = 8


@reads("node")
def _ready(context: Context, syntax: Syntax) -> ex.Node:
    assert syntax.node is not None
    return syntax.node


@reads("number")
def _number(context: Context, syntax: Syntax) -> ex.Node:
    text = syntax.value
    exponent = text.lower().partition("e")[2]
    if len(text) > MAX_DIGITS or (exponent and abs(int(exponent)) > MAX_DIGITS):
        raise ex.LimitExceeded(f"A number has more than {MAX_DIGITS} digits, which is the limit.")
    return ex.Number(int(text) if text.isdecimal() else Fraction(text if "/" in text else Decimal(text)))


@reads("neg")
def _negated(context: Context, syntax: Syntax) -> ex.Node:
    operand = context.node(syntax.children[0])
    return ex.Product(ex.Number(-1), operand) if ex.is_negative(operand) else ex.negate(operand)


def is_scalar_zero(node: ex.Node) -> bool:
    if type(node) is ex.Product and node.is_scalar:
        return any(map(is_scalar_zero, node.args))
    return type(node) is ex.Number and not node.value


def widen_zero(node: ex.Node, shape: ex.Shape) -> ex.Node:
    """A plain 0, or a multiple of one, as the zero of the given shape."""
    if shape.is_scalar or not is_scalar_zero(node):
        return node
    if type(node) is ex.Number:
        return ex.Zeros(shape)
    place = next(place for place, factor in enumerate(node.args) if is_scalar_zero(factor))
    return ex.Product(*node.args[:place], widen_zero(node.args[place], shape), *node.args[place + 1 :])


def alike(context: Context, nodes: Sequence[ex.Node]) -> list[ex.Node]:
    """The nodes, with each unsized I, 0 and 1 among them given the shape of the others."""
    if all(node.shape == nodes[0].shape for node in nodes):
        return list(nodes)
    fitting = context.fitting
    model = next((node for node in nodes if not is_scalar_zero(node)), nodes[0])
    for node in nodes:
        if not is_scalar_zero(node):
            fitting.match(node, model.shape)
    return [fitting.apply(widen_zero(node, fitting.shape(model))) for node in nodes]


@reads("sum")
def _sum(context: Context, syntax: Syntax) -> ex.Node:
    terms = context.nodes(syntax)
    vectors = [term for term in terms if term.shape.is_vector]
    matrix = next((term for term in terms if term.shape.is_matrix), None)
    if matrix is not None and syntax.on_entries:  # MATLAB's X - mean(X)
        are_means = [any(piece.value == "mean" for piece in child.walk()) for child in syntax.children]
        ones = ex.Ones(matrix.shape.rows)
        terms = [
            ones * term if is_mean and term.shape.is_row else term
            for term, is_mean in zip(terms, are_means, strict=True)
        ]
    elif vectors and any(term.is_scalar for term in terms):
        # In 1 + exp(Xw) the 1 can only mean every entry, and so can the λ of abs(v) - λ.
        arrays = [[factor for factor in ex.factors_of(term) if not factor.is_scalar] for term in vectors]
        takes_any = syntax.on_entries or all(len(factors) == 1 and is_entrywise(factors[0]) for factors in arrays)
        takes_numbers = any(is_entrywise(factors[-1]) for factors in arrays)
        terms = [
            spread(term, vectors[0].shape)
            if term.is_scalar and (takes_any or (takes_numbers and type(term) is ex.Number))
            else term
            for term in terms
        ]
    return ex.Sum(*alike(context, terms))


def spread(scalar: ex.Node, shape: ex.Shape) -> ex.Node:
    """A scalar in every entry of a shape."""
    return ex.multiply(scalar, ex.ones(shape))


@reads("equation")
def _equation(context: Context, syntax: Syntax) -> ex.Node:
    return ex.Equation(*alike(context, context.nodes(syntax)))


def _fit_kronecker_to_vec(context: Context, left: ex.Node, right: ex.Node) -> None:
    """In (B ⊗ A) vec(X), where only the product of two open sizes is known, A takes the rows of X."""
    if ex.is_call(left, "kron") and ex.is_call(right, "vec") and all(map(context.fitting.is_open, left.args)):
        for factor, size in zip(left.args, right.operand.shape.T, strict=True):
            context.fitting.agree(factor.shape.cols, size)


def product(context: Context, factors: Sequence[ex.Node]) -> ex.Node:
    fitting, fitted = context.fitting, list(factors)
    last: ex.Node | None = None
    for place, factor in enumerate(factors):
        if last is not None and type(factor) is ex.Number and not factor.value and place == len(factors) - 1:
            factor = fitted[place] = ex.Zeros(ex.Shape(last.shape.cols, fitting.new(soft=True)))
        if not factor.is_scalar:
            if last is not None:
                if type(last) is ex.Call:
                    _fit_kronecker_to_vec(context, last, factor)
                fitting.agree(last.shape.cols, factor.shape.rows)
            last = factor
    if fitting.found:
        fitted = [fitting.apply(factor) for factor in fitted]
    grouped = ex.conforming(fitted)
    if grouped is not fitted and len(grouped) < len(fitted):
        return product(context, grouped)
    return ex.Product(*fitted) if len(fitted) > 1 else fitted[0]


@reads("product")
def _product(context: Context, syntax: Syntax) -> ex.Node:
    children = _with_primes(context, _with_whole_denominator(context, syntax.children))
    if len(children) == 1:
        return context.node(children[0])
    try:
        return _plain_product(context, _with_wide_trace(context, children))
    except ex.ShapeError as error:
        # In (1 - y)ᵀ log(1 - p) the first bracket is entrywise too.
        marked = [
            child._replace(children=(on_entries(child.children[0]),))
            if child.kind == "transpose"
            else on_entries(child)
            for child in children
        ]
        is_in_sum = context.culprit is not None and context.culprit.kind == "sum" and error.span is not None
        if not is_in_sum or not any(_is_entrywise_array(context, child) for child in children):
            raise
        return _plain_product(context, tuple(marked))


def _tried(context: Context, syntax: Syntax) -> ex.Node | None:
    culprit = context.culprit
    try:
        return context.node(syntax)
    except ex.NotationError:
        return None
    finally:
        context.culprit = culprit


def _is_entrywise_array(context: Context, syntax: Syntax) -> bool:
    inner = (syntax.children[0] if syntax.kind == "transpose" else syntax).unbracketed()
    node = _tried(context, inner) if inner.kind in ("function", "hadamard", "entry_power", "call") else None
    return node is not None and node.shape.is_vector and is_entrywise(node)


def _with_primes(context: Context, factors: tuple[Syntax, ...]) -> tuple[Syntax, ...]:
    """With F(b) a scalar function, F'(b) is its derivative and no transpose."""
    for place, (head, argument) in enumerate(pairwise(factors) if context.symbols.parameters else ()):
        name, order = head, 0
        while name.kind == "transpose" and name.value == "⊤" and argument.kind == "bracket":
            name, order = name.children[0], order + 1
        if order and name.kind == "name" and name.value in context.symbols.parameters and context.node(name).is_scalar:
            variable = argument.unbracketed()
            if (_tried(context, variable),) != context.symbols.parameters[name.value]:
                raise ex.Unreadable("A prime can be read only at the function's own variable.", head.span)
            derivative = Syntax("derivative", (name, *[variable] * order), "", head.start, argument.end)
            return (*factors[:place], derivative, *_with_primes(context, factors[place + 2 :]))
    return factors


def _with_whole_denominator(context: Context, factors: tuple[Syntax, ...]) -> tuple[Syntax, ...]:
    """A denominator after a slash goes on until it is a scalar, as in `x^T y / x^T x`, and may go further: `1/2N`."""
    quotient, *rest = factors
    if quotient.kind != "quotient" or not quotient.value:
        return factors
    top, bottom = quotient.children
    ends: list[int] = []
    for end in range(min(len(rest), _LONGEST_DENOMINATOR) + 1):
        if ends and rest[end - 1].joint != "/":
            break
        node = _tried(context, product_of([bottom, *rest[:end]]))
        if node is not None and node.is_scalar:
            ends.append(end)
        elif (node is None and not end) or (ends and is_coefficient(top)):
            break  # λ/2 wᵀw has a coefficient.
    is_spaced = bool(rest) and rest[0].start > quotient.end
    end = ends[context.choose(quotient, len(ends), has_literal=is_spaced)] if len(ends) > 1 else ends[0] if ends else 0
    if not end:
        return factors
    wide = quotient._replace(children=(top, product_of([bottom, *rest[:end]])), end=rest[end - 1].end)
    return (wide, *rest[end:])


def _plain_product(context: Context, children: tuple[Syntax, ...]) -> ex.Node:
    kept = [
        child for child, following in zip(children, [*children[1:], None], strict=True) if not _is_cue(child, following)
    ]
    factors = _factors(context, kept)
    if len(factors) == len(kept):
        factors = _with_ones(context, factors, kept)
    try:
        return product(context, factors)
    except ex.ShapeError:
        dots = [place for place, child in enumerate(kept) if child.joint == "·"]
        inner = _dot_product(context, factors, dots) if len(factors) == len(kept) else None
        arrays = [factor for factor in factors if not factor.is_scalar]
        if inner is None and all(array.shape.is_column and is_entrywise(array) for array in arrays):
            return entry_product(context, factors)  # sign(v) (|v| - λ)₊
        if inner is None:
            raise
        return inner


def _with_ones(context: Context, factors: list[ex.Node], written: list[Syntax]) -> list[ex.Node]:
    """A plain 1 is the vector of ones before a 1^T, and at the end of a product, as in X^T 1: nobody writes a
    factor 1 there without a sign."""
    rows = [place for place, factor in enumerate(factors) if _is_transposed_digit(factor, written[place])]
    places = [place - 1 for place in rows if place]
    takes_a_column = len(factors) > 1 and (
        factors[-2].shape.cols is not ex.ONE
        or (written[-2].kind == "name" and type(factors[-2]) is not ex.Size and factors[-2].is_scalar)
    )
    if takes_a_column and (rows or not written[-1].joint) and written[-1].kind == "number":
        places.append(len(factors) - 1)
    # In X - 1 x̄ᵀ a leading 1 is a column too, as nothing else is well formed.
    leads_a_row = factors[0] == ex.Number(1) and len(factors) > 1 and factors[1].shape.is_row and not written[1].joint
    if leads_a_row and context.choose(written[0], is_ranked=True):
        places.append(0)
    return [
        ex.Ones(context.fitting.new()) if place in places and factor == ex.Number(1) else factor
        for place, factor in enumerate(factors)
    ]


def _is_transposed_digit(factor: ex.Node, written: Syntax) -> bool:
    if written.kind == "quotient" and type(factor) is ex.Quotient:
        factor, written = factor.args[0], written.children[0]
    is_row_of_ones = type(factor) is ex.Transpose and type(factor.operand) is ex.Ones
    return is_row_of_ones and any(child.kind == "number" for child in written.children[:1])


def _with_wide_trace(context: Context, factors: tuple[Syntax, ...]) -> tuple[Syntax, ...]:
    """In `tr (Xw - y)^T (Xw - y)` the first bracket has no trace, so the trace is of the whole product."""
    result = list(factors)
    for place, factor in enumerate(factors[:-1]):
        call = factor.children[0] if factor.kind == "transpose" else factor
        if call.kind != "function" or call.value != "trace" or len(call.children) != 1:
            continue
        operand = context.square(context.node(call.children[0]))
        # Read once, or nested traces would double the work at each level.
        ready = Syntax("node", (), "", *call.children[0].span, node=operand)
        head = call._replace(children=(ready,)) if operand.shape.is_square else ready
        result[place] = head if call is factor else factor._replace(children=(head,))
        if not operand.shape.is_square:
            whole = product_of(result[place:])
            return (*result[:place], call._replace(children=(whole,), end=whole.end))
    return tuple(result)


def _factors(context: Context, children: Sequence[Syntax]) -> list[ex.Node]:
    factors: list[ex.Node] = []
    marker, order = "", 0
    for place, child in enumerate(children):
        is_second = child.kind == "power" and child.children[1].value == "2"
        letter = child.children[0] if is_second else child
        if letter.value in DIFFERENTIALS and place + 1 < len(children) and not marker and _is_marker(context, letter):
            marker, order = letter.value, 2 if is_second else 1
            continue
        factor = context.node(child)
        if marker == "∂" and any(ex.has_kink(part) or type(part) is ex.Norm for part in ex.walk(factor)):
            raise ex.Unreadable("A subdifferential is outside the notation.")
        for _ in range(order):
            factor = _differential(context, factor)
        factors.append(factor)
        marker, order = "", 0
    return factors


def _is_marker(context: Context, letter: Syntax) -> bool:
    return letter.kind == "name" and letter.value not in context.symbols.names and context.bound(letter.value) is None


def _differential(context: Context, operand: ex.Node) -> ex.Node:
    if type(operand) is ex.Transpose:
        return ex.Transpose(_differential(context, operand.operand))
    if type(operand) is ex.Entry and type(operand.operand) is ex.Variable:
        return operand.rebuild((_differential(context, operand.operand), *operand.args[1:]))
    if type(operand) is not ex.Variable and context.wrt is not None:
        return ex.Differential(operand, context.wrt)
    return ex.add(ex.zero(operand.shape), *(ex.Differential(operand, v) for v in sorted(operand.variables, key=repr)))


def _is_cue(factor: Syntax, following: Syntax | None) -> bool:
    """The 1 or I in front of an indicator's bracket."""
    if following is None or not (factor.kind == "ones" or factor.is_name("I") or factor.value == "1"):
        return False
    inner = following.unbracketed()
    return inner.kind == "list" and set(inner.value.split()) <= COMPARISONS


def _dot_product(context: Context, factors: list[ex.Node], dots: list[int]) -> ex.Node | None:
    """Two columns with a dot between them."""
    for place in dots:
        try:
            left, right = product(context, factors[:place]), product(context, factors[place:])
        except ex.ShapeError:
            continue
        if left.shape.is_column and left.shape == right.shape:
            return product(context, [ex.Transpose(left), right])
    return None


@reads("quotient")
def _quotient(context: Context, syntax: Syntax) -> ex.Node:
    top, bottom = context.nodes(syntax)
    if type(top) is ex.Number and type(bottom) is ex.Number and bottom.value > 1 and top.value.denominator == 1:
        ratio = top.value / bottom.value
        if ratio.denominator == bottom.value:
            return ex.Number(ratio)
    is_reciprocal = type(top) is ex.Number and any(map(is_entrywise, ex.terms_of(bottom)))
    if bottom.shape.is_vector and (
        is_reciprocal or (syntax.on_entries and (top.is_scalar or top.shape == bottom.shape))
    ):
        return entry_quotient(context, top, bottom)
    if syntax.value == MATLAB_SLASH and bottom.shape.is_matrix and bottom.shape.is_square and not top.is_scalar:
        return product(context, [top, ex.Inverse(bottom)])
    return ex.Quotient(top, bottom)


def entry_product(context: Context, factors: Sequence[ex.Node]) -> ex.Node:
    arrays = alike(context, [factor for factor in factors if not factor.is_scalar] or [ex.Number(1)])
    if len(arrays) == 1:
        return ex.Product(*factors)
    scalars = [factor for factor in factors if factor.is_scalar]
    return ex.Product(*scalars, ex.Hadamard(*arrays)) if scalars else ex.Hadamard(*arrays)


def entry_operands(context: Context, syntax: Syntax, bars: str = "entries") -> list[ex.Node]:
    return [context.node(on_entries(child, bars)) for child in syntax.children]


@reads("hadamard")
def _hadamard(context: Context, syntax: Syntax) -> ex.Node:
    factors = entry_operands(context, syntax)
    return ex.Hadamard(*factors) if all(factor.is_scalar for factor in factors) else entry_product(context, factors)


def entry_quotient(context: Context, top: ex.Node, bottom: ex.Node) -> ex.Node:
    if bottom.is_scalar:
        return ex.Quotient(top, bottom)
    reciprocal = ex.EntryPower(bottom, ex.Number(-1))
    return reciprocal if top == ex.Number(1) else entry_product(context, [top, reciprocal])


@reads("entry_quotient")
def _entry_quotient(context: Context, syntax: Syntax) -> ex.Node:
    return entry_quotient(context, *entry_operands(context, syntax))


@reads("entry_power")
def _entry_power(context: Context, syntax: Syntax) -> ex.Node:
    return entry_power(*entry_operands(context, syntax))


def entry_power(base: ex.Node, exponent: ex.Node) -> ex.Node:
    return ex.Power(base, exponent) if base.is_scalar else ex.EntryPower(base, exponent)


def _is_on_entries(context: Context, syntax: Syntax, base: ex.Node) -> bool:
    """Whether a power is that of each entry. Of a square matrix, `**` is so in NumPy and not in SymPy."""
    if syntax.value == "**" and base.shape.is_matrix:
        return not context.fitting.is_open(base) and (not base.shape.is_square or bool(context.choose(syntax)))
    return base.shape.is_vector and bool(syntax.value or syntax.on_entries)


@reads("solve")
def _left_division(context: Context, syntax: Syntax) -> ex.Node:
    matrix, right = context.nodes(syntax)
    return product(context, [ex.Inverse(matrix) if matrix.shape.is_square else ex.PseudoInverse(matrix), right])


def _is_euler(context: Context, syntax: Syntax) -> bool:
    return (
        syntax.is_name("e")
        and context.bound("e") is None
        and ("e" not in context.symbols.names or not context.symbols.names["e"].shape.is_square)
    )


@reads("power")
def _power(context: Context, syntax: Syntax) -> ex.Node:
    base, script = syntax.children
    entry = superscript_entry(context, base, script)
    if entry is not None:
        return entry
    exponent = context.node(on_entries(script) if _is_euler(context, base) else script)
    if _is_euler(context, base) and ("e" not in context.symbols.names or type(exponent) is not ex.Number):
        return entrywise(exponent, "exp")
    operand = context.node(on_entries(base) if syntax.value else base)
    if _is_on_entries(context, syntax, operand):
        return ex.EntryPower(operand, exponent)
    return ex.Power(context.square(operand), exponent)


def entrywise(operand: ex.Node, function: str) -> ex.Node:
    if operand.shape.is_matrix and function in OF_MATRICES and operand.shape.is_square:
        raise ex.Unreadable(
            f"The {function} of a square matrix is ambiguous: it may or may not act on each entry. "
            f"For each entry, write {function}_{{\\odot}}."
        )
    return ex.Apply(operand, function)


@reads("transpose")
def _transpose(context: Context, syntax: Syntax) -> ex.Node:
    base, letter = syntax.children[0], syntax.value
    named = context.symbols.names.get(letter)
    is_exponent = context.bound(letter) is not None or (named is not None and named.is_scalar)
    exponent = Syntax("name", (), letter, syntax.end - 1, syntax.end)
    if _is_euler(context, base) and is_exponent and "e" not in context.symbols.names:
        return ex.Apply(context.node(exponent), "exp")
    if base.kind == "number" and base.value in ("0", "1") and not is_exponent:
        size = context.fitting.new()
        return ex.Transpose(ex.Ones(size) if base.value == "1" else ex.Zeros(ex.Shape(size, ex.ONE)))
    if base.kind == "number" and base.value == "11" and not is_exponent:
        size = context.fitting.new()
        return ex.Product(ex.Ones(size), ex.Transpose(ex.Ones(size)))
    operand = context.node(base)
    if is_exponent and (operand.is_scalar or (letter == "t" and operand.shape.is_square)):
        return ex.Power(operand, context.node(exponent))
    is_row = (
        type(operand) is ex.Transpose and type(operand.operand) is ex.Row and base.unbracketed().kind == "subscript"
    )
    return operand.args[0] if is_row else ex.Transpose(operand)


@reads("inverse")
def _inverse(context: Context, syntax: Syntax) -> ex.Node:
    operand = context.node(syntax.children[0])
    if syntax.value and operand.shape.is_vector:
        return ex.EntryPower(operand, ex.Number(-1))
    return ex.Inverse(context.square(operand))


@reads("pinv")
def _pseudo_inverse(context: Context, syntax: Syntax) -> ex.Node:
    return ex.PseudoInverse(context.node(syntax.children[0]))


@reads("bars")
def _bars(context: Context, syntax: Syntax) -> ex.Node:
    operand = context.node(syntax.children[0])
    if operand.is_scalar:
        return ex.Apply(operand, "abs")
    if operand.shape.is_vector and syntax.on_entries and not context.choose(syntax, 2, syntax.on_entries == "entries"):
        return ex.Apply(operand, "abs")
    return ex.Norm(operand) if operand.shape.is_vector else ex.Determinant(context.square(operand))


@reads("norm")
def _norm(context: Context, syntax: Syntax) -> ex.Node:
    return norm(context, context.node(syntax.children[0]), syntax.value, *syntax.children[1:])


def norm(context: Context, operand: ex.Node, label: str, script: Syntax | None = None) -> ex.Node:
    is_matrix, label = operand.shape.is_matrix, _SPACE_NAME.sub("", label)
    if label in ("", "F", "fro", "Frob") or (label == "2" and not is_matrix):
        return ex.Norm(operand)
    if label == "star" and is_matrix:
        return ex.Call(operand, "nuclear_norm")
    entry_orders = {"0": "0", "11": "1", "max": "inf"}
    orders = entry_orders | ({"2": "spectral"} if is_matrix else {"1": "1", "infty": "inf", "inf": "inf", "∞": "inf"})
    if label in orders:
        return ex.Norm(operand, orders[label])
    if is_matrix or script is None:
        raise ex.Unreadable("This matrix norm has more than one meaning: use the subscript F, 2, {1,1} or max.")
    order = context.node(script)
    if order.shape.is_matrix:
        return ex.sqrt(product(context, [ex.Transpose(operand), order, operand]))
    if operand.is_scalar:
        return ex.Apply(operand, "abs")
    return ex.Power(entry_sum(ex.EntryPower(ex.Apply(operand, "abs"), order)), ex.divide(1, order))


def entry_sum(operand: ex.Node) -> ex.Node:
    rows, cols = operand.shape
    factors = [*([] if rows is ex.ONE else [ex.Ones(rows).T]), operand, *([] if cols is ex.ONE else [ex.Ones(cols)])]
    return ex.Product(*factors) if len(factors) > 1 else operand


def largest_entry(vector: ex.Node) -> ex.Node:
    if type(vector) is ex.Apply and vector.function == "abs":
        return ex.Norm(vector.operand, "inf")
    if vector.shape.is_matrix:
        raise ex.Unreadable("max and min can be read only for a vector, or for two or more arguments.")
    return vector if vector.is_scalar else ex.Call(vector, "largest")


def inner_product(context: Context, left: ex.Node, right: ex.Node) -> ex.Node:
    left, right = alike(context, [left, right])
    whole = product(context, [ex.transpose(left), right])
    return whole if whole.is_scalar else ex.Trace(whole)
