"""Reading functions, calls of defined names, and the operators of calculus and probability."""

from collections.abc import Callable

from linreg_sym import expr as ex
from linreg_sym.notation.conventions import UNKNOWNS
from linreg_sym.notation.elaboration import arithmetic, calls, runs
from linreg_sym.notation.elaboration.conditioning import conditioned
from linreg_sym.notation.elaboration.context import Context, reads
from linreg_sym.notation.elaboration.entrywise import on_entries
from linreg_sym.notation.elaboration.indexing import as_size, indexed, part_in, row_or_entry
from linreg_sym.notation.names import INDEX_LETTERS, extend_name
from linreg_sym.notation.parsing.syntax import EMPTY, Syntax, over

_CALLED_LETTERS = {
    **{"E": "expectation", "N": "normal", "V": "variance"},
    **{"Gamma": "gammafn", "sigma": "sigmoid", "kappa": "cond"},
}


def _sqrt(context: Context, operand: ex.Node) -> ex.Node:
    half = ex.divide(1, 2)
    return ex.EntryPower(operand, half) if operand.shape.is_vector else ex.Power(context.square(operand), half)


def _diag(context: Context, *operands: ex.Node) -> ex.Node:
    if len(operands) > 1:
        if not all(operand.is_scalar for operand in operands):
            return _block_diagonal(operands)
        return ex.DiagonalMatrix(ex.Stack(*operands))
    operand = operands[0]
    if operand.shape.is_matrix:
        return ex.Diagonal(context.square(operand))
    if operand.is_scalar:
        raise ex.Unreadable("diag takes a whole vector, not one of its entries.")
    return ex.DiagonalMatrix(ex.transpose(operand) if operand.shape.is_row else operand)


def _block_diagonal(blocks: tuple[ex.Node, ...]) -> ex.Node:
    if not all(block.shape.is_square for block in blocks):
        raise ex.Unreadable("A block diagonal can be read only with square blocks.")
    zero = lambda i, j: ex.zero(ex.Shape(blocks[i].shape.rows, blocks[j].shape.cols))  # noqa: E731
    places = range(len(blocks))
    return ex.Stack(*(ex.Beside(*(blocks[i] if i == j else zero(i, j) for j in places)) for i in places))


def _totalled(context: Context, syntax: Syntax) -> ex.Node:
    """sum and mean. Of a matrix, MATLAB takes each column or the axis that is named, and others take every entry."""
    operand, *axis = _summand(context, syntax.children[0]), *map(context.node, syntax.children[1:])
    if axis not in ([], [ex.Number(1)], [ex.Number(2)]):
        raise ex.Unreadable("The axis of a sum or a mean can be read only as 1 or 2, as in MATLAB.")
    rows, cols = operand.shape
    if axis == [ex.Number(2)]:
        total, count = ex.multiply(operand, ex.ones(ex.Shape(cols, ex.ONE))), ex.size_node(cols)
    elif axis or (operand.shape.is_matrix and not context.choose(syntax)):
        total, count = ex.multiply(ex.ones(ex.Shape(ex.ONE, rows)), operand), ex.size_node(rows)
    else:
        total, count = _total(context, operand), entry_count(operand)
    return ex.Quotient(total, count) if syntax.value == "mean" else total


def _summand(context: Context, syntax: Syntax) -> ex.Node:
    """In sum(x * y) two columns can only be multiplied entry by entry."""
    marked = on_entries(syntax, "entries")
    try:
        return context.node(marked)
    except ex.ShapeError:
        if marked.kind != "product" or any(factor.joint != "*" for factor in marked.children[1:]):
            raise
        return arithmetic.entry_product(context, context.nodes(marked))


def _total(context: Context, operand: ex.Node) -> ex.Node:
    indices = sorted(ex.free_indices(operand) - {bound.index for bound in context.bounds}, key=repr)
    if indices:
        raise ex.Unreadable(f"Write sum_{indices[0].name} to add up over {indices[0].name}.")
    total = arithmetic.entry_sum(operand)
    is_nested = type(operand) is ex.Product and operand.shape.is_row
    return ex.multiply(*total.args) if is_nested or operand.shape.is_matrix else total


def entry_product(context: Context, operand: ex.Node) -> ex.Node:
    if not operand.shape.is_column:
        raise ex.Unreadable("prod can be read only for a vector.")
    index, first = ex.fresh_index(operand), ex.Number(1)
    return ex.ProductOver(ex.Entry(operand, index, first), index, first, ex.size_node(operand.shape.rows))


def entry_count(operand: ex.Node) -> ex.Node:
    return ex.size_node(operand.shape.rows * operand.shape.cols)


def _size(context: Context, operand: ex.Node, axis: ex.Node) -> ex.Node:
    if axis not in (ex.Number(1), ex.Number(2)):
        raise ex.NotationError("size takes 1 for the rows or 2 for the columns.")
    return ex.size_node(operand.shape[axis == ex.Number(2)])


def _length(context: Context, operand: ex.Node) -> ex.Node:
    if operand.shape.is_matrix:
        raise ex.Unreadable("The length of a matrix is ambiguous: use size(X, 1).")
    return entry_count(operand)


def _extremum(kind: type[ex.Node]) -> Callable[..., ex.Node]:
    def build(context: Context, *operands: ex.Node) -> ex.Node:
        if len(operands) > 1:
            return kind(*operands)
        if operands[0].is_scalar:
            raise ex.Unreadable("max and min can be read only for a vector, or for two or more arguments.")
        return arithmetic.largest_entry(operands[0]) if kind is ex.Max else -arithmetic.largest_entry(-operands[0])

    return build


def _random(context: Context, *operands: ex.Node) -> list[ex.Node]:
    if not any(variable.distribution for variable in context.symbols.variables):
        raise ex.Unreadable("No symbol is declared random. Declare, say, epsilon ~ N(0, sigma^2 I).")
    return list(operands)


def _covariance(context: Context, left: ex.Node, right: ex.Node | None = None) -> ex.Node:
    return ex.Covariance(*_random(context, left, right or left))


def _normal(context: Context, point: ex.Node, mean: ex.Node, covariance: ex.Node) -> ex.Node:
    point, mean = arithmetic.alike(context, [point, mean])
    context.fitting.match(covariance, ex.Shape(point.shape.rows, point.shape.rows))
    return ex.NormalDensity(point, mean, context.fitting.apply(covariance))


def _logarithm(operand: ex.Node, base: ex.Node) -> ex.Node:
    return ex.Quotient(arithmetic.entrywise(operand, "log"), ex.Apply(base, "log"))


def _each_entry(function: str) -> Callable[..., ex.Node]:
    return lambda context, operand: arithmetic.entrywise(operand, function)


# A function's name, how to build it, and how many arguments it may have.
_FUNCTIONS: dict[str, tuple[Callable[..., ex.Node], range]] = {
    **{name: (_each_entry(name), range(1, 2)) for name in ex.FUNCTIONS},
    **{
        name: (build, range(1, 2))
        for name, build in {
            "trace": lambda context, operand: ex.Trace(context.square(operand)),
            "det": lambda context, operand: ex.Determinant(context.square(operand)),
            "logdet": lambda context, operand: ex.Apply(ex.Determinant(context.square(operand)), "log"),
            "inv": lambda context, operand: ex.Inverse(context.square(operand)),
            "pinv": lambda context, operand: ex.PseudoInverse(operand),
            "transpose": lambda context, operand: ex.Transpose(operand),
            "sqrt": _sqrt,
            "prod_of": entry_product,
            "length": _length,
            "log_softmax": lambda context, operand: ex.Apply(ex.Call(operand, "softmax"), "log"),
            "relu": lambda context, operand: ex.Max(operand, ex.Number(0)),
            "log2": lambda context, operand: _logarithm(operand, ex.Number(2)),
            "log10": lambda context, operand: _logarithm(operand, ex.Number(10)),
            "expectation": lambda context, operand: ex.Expectation(*_random(context, operand)),
            "variance": _covariance,
        }.items()
    },
    "covariance": (_covariance, range(1, 3)),
    "size": (_size, range(2, 3)),
    "dot": (arithmetic.inner_product, range(2, 3)),
    "outer": (lambda context, left, right: arithmetic.product(context, [left, ex.transpose(right)]), range(2, 3)),
    "solve": (lambda context, a, b: arithmetic.product(context, [ex.Inverse(context.square(a)), b]), range(2, 3)),
    "diag": (_diag, range(1, 100)),
    "max": (_extremum(ex.Max), range(1, 100)),
    "min": (_extremum(ex.Min), range(1, 100)),
    "normal": (_normal, range(3, 4)),
    "gamma_density": (lambda context, *operands: ex.GammaDensity(*operands), range(3, 4)),
}
# The functions that act on each entry, and what |v| is in their arguments.
_BARS_IN = dict.fromkeys((*ex.FUNCTIONS, "sqrt", "log2", "log10"), "") | dict.fromkeys(
    ("max", "min", "relu", "diag", "prod_of"), "entries"
)


@reads("function")
def _function(context: Context, syntax: Syntax) -> ex.Node:
    name, arguments = syntax.value, syntax.children
    if name.startswith("conditional_"):
        return _conditional(context, syntax)
    if name in ex.CALLS:
        return calls.called(context, syntax)
    if name in ("eye", "ones", "zeros") and 1 <= len(arguments) <= 2:
        return _sized_array(context, name, arguments)
    if name == "diag" and len(arguments) == 1 and (entries := runs.over_free_index(context, arguments[0])):
        return _diag(context, entries)
    if name == "norm" and 1 <= len(arguments) <= 2:
        return _norm(context, syntax)
    if name in ("sum_of", "mean") and 1 <= len(arguments) <= 2:
        return _totalled(context, syntax)
    if name == "diff" and len(arguments) >= 2:
        return context.node(syntax._replace(kind="derivative"))
    if name in ("normal", "gamma_density") and len(arguments) == 2:
        raise ex.Unreadable("A distribution has no value: a density needs its point, as in N(y | mean, variance).")
    if name not in _FUNCTIONS or any(argument.children == (EMPTY,) for argument in arguments):  # max(A, [], 1)
        raise ex.Unreadable(f"{name} cannot be read like this.")
    build, counts = _FUNCTIONS[name]
    if len(arguments) not in counts:
        kind = ex.Unreadable if len(arguments) > counts[-1] else ex.NotationError
        raise kind(f"{name.removesuffix('_of')} cannot be read with {len(arguments)} arguments.")
    if name in _BARS_IN:
        alone = name in ("max", "min")  # max(|w|, 1) often means the length.
        ways = ["either" if alone and argument.kind == "bars" else _BARS_IN[name] for argument in arguments]
        return build(context, *map(context.node, map(on_entries, arguments, ways)))
    return build(context, *context.nodes(syntax))


def _norm(context: Context, syntax: Syntax) -> ex.Node:
    """norm(A) is the spectral norm in MATLAB, and the Frobenius norm elsewhere."""
    operand, *order = context.node(syntax.children[0]), *syntax.children[1:]
    if not order:
        return arithmetic.norm(context, operand, "2" if operand.shape.is_matrix and context.choose(syntax) else "")
    label = order[0].value.lower() if order[0].kind in ("name", "number") else "?"
    if order[0].kind == "neg":
        raise ex.Unreadable("A norm of a negative order is outside the notation.")
    return arithmetic.norm(context, operand, {"f": "F", "11": "?"}.get(label, label), order[0])


def _sized_array(context: Context, name: str, arguments: tuple[Syntax, ...]) -> ex.Node:
    first = arguments[0]
    if first.kind == "function" and first.value == "size" and len(first.children) == 1:
        shape = context.node(first.children[0]).shape
    else:
        sizes = [as_size(context, argument) for argument in arguments]
        shape = ex.Shape(sizes[0], sizes[-1] if len(sizes) == 2 or name == "eye" else ex.ONE)
    if name != "eye":
        return ex.ones(shape) if name == "ones" else ex.zero(shape)
    if not shape.is_square:
        raise ex.Unreadable("A rectangular identity is outside the notation.")
    return ex.identity(shape.rows)


def _conditional(context: Context, syntax: Syntax) -> ex.Node:
    name = syntax.value.removeprefix("conditional_")
    count = 2 if name == "covariance" else 1
    moment = context.node(syntax._replace(children=syntax.children[:count], value=name))
    return conditioned(context.fitting.apply_everywhere(moment), [*map(context.node, syntax.children[count:])])


@reads("subscripted_function")
def _subscripted(context: Context, syntax: Syntax) -> ex.Node:
    function, script = syntax.children
    if syntax.value in ex.FUNCTIONS and script.is_name("⊙") and len(function.children) == 1:
        return ex.Apply(context.node(on_entries(function.children[0])), syntax.value)
    if syntax.value == "log" and len(function.children) == 1:
        operand = context.node(function.children[0])
        return (
            arithmetic.entrywise(operand, "log") if script.is_name("e") else _logarithm(operand, context.node(script))
        )
    if syntax.value == "softmax":
        return indexed(context, function, (script,))
    if syntax.value in ("max", "min") and len(function.children) == 1:
        return runs.extreme_over(context, syntax)
    if syntax.value in ("expectation", "variance", "covariance", "normal"):
        node = context.node(function)
        random = [variable for variable in node.variables if variable.distribution]
        if syntax.value == "normal" or len(random) <= 1 or set(random) <= _named_in(context, script):
            return node
    raise ex.Unreadable(f"{syntax.value} with a subscript is outside the notation.")


def _named_in(context: Context, script: Syntax) -> set[ex.Variable]:
    """The variables behind the items of a subscript such as `ε, ε₀`."""
    try:
        return {variable for item in script.items() for variable in context.node(item).variables}
    except ex.NotationError:
        return set()


def _callee(context: Context, call: Syntax) -> tuple[str, tuple[Syntax, ...]]:
    """The name that is called, and its subscript unless that is part of the name."""
    callee = call.children[0]
    if callee.kind != "subscript":
        return callee.value, ()
    name = extend_name(callee.children[0].value, callee.value)
    return (name, ()) if name in context.symbols.names else (callee.children[0].value, callee.children[1:])


@reads("call")
def _call(context: Context, syntax: Syntax) -> ex.Node:
    symbols, (callee, *arguments) = context.symbols, syntax.children
    name, scripts = _callee(context, syntax)
    if len(arguments) == 1 and arguments[0].kind in ("subscript", "power"):
        point, index = arguments[0].children
        matrix = symbols.row_matrix(f"{name}({point.value})")
        if matrix is not None and (arguments[0].kind == "subscript" or index.kind == "bracket"):
            return row_or_entry(context, context.fitting.apply(matrix), (index.unbracketed(), *scripts))
    named = symbols.names.get(name)
    if name in ("lambda", "sigma") and scripts and len(arguments) == 1 and context.node(arguments[0]).shape.is_matrix:
        return calls.of_spectrum(context, name, context.node(arguments[0]), scripts[0])
    function = _CALLED_LETTERS.get(name)
    is_averaged = name == "E" and name not in symbols.parameters and any(v.distribution for v in symbols.variables)
    if function and (named is None or is_averaged or (name == "N" and len(arguments) > 1)):
        function = "gamma_density" if name == "Gamma" and len(arguments) > 1 else function
        function = f"conditional_{function}" if "|" in syntax.value and name in "EV" else function
        applied = syntax._replace(kind="function", children=tuple(arguments), value=function)
        return context.node(over("subscripted_function", applied, *scripts, value=function) if scripts else applied)
    if type(named) is ex.Defined and not scripts:
        return _defined_at(context, named, arguments)
    if type(named) is ex.Variable and not scripts and (part := _matlab_part(context, named, syntax)) is not None:
        return part
    if type(named) is ex.Variable and not scripts and _are_positions(context, named, arguments):
        return indexed(context, callee, tuple(arguments))
    if named is not None or "|" in syntax.value or name == "p":
        raise ex.Unreadable(f"{name}(...) is a function that has no definition here.")
    raise ex.UnknownName(f"{name} is neither a declared symbol nor a known function.", callee.span, name)


def _matlab_part(context: Context, array: ex.Node, call: Syntax) -> ex.Node | None:
    """X(:), X(:, 2:end) or w(1:K)."""
    callee, *arguments = call.children
    if len(arguments) == 1 and arguments[0].is_name(":"):
        return ex.Call(array, "vec")
    if ":" not in call.value:
        return None
    if call.value.count(",") != int(array.shape.is_matrix):
        raise ex.Unreadable("A range needs one position for each axis, as in X(:, 1:K).")
    return part_in(context, callee, call._replace(kind="list", children=tuple(arguments)))


def _are_positions(context: Context, array: ex.Node, arguments: list[Syntax]) -> bool:
    """Whether a call is MATLAB's way to an entry, as w(1) and X(i, j) are."""
    letters = INDEX_LETTERS - context.symbols.bases
    if all(part.is_name(":") for part in arguments):
        return False
    is_entry = len(arguments) == sum(size is not ex.ONE for size in array.shape)
    return is_entry and all(part.kind == "number" or part.is_name(":", *letters) for part in arguments)


def _defined_at(context: Context, defined: ex.Defined, arguments: list[Syntax]) -> ex.Node:
    parameters = context.symbols.parameters.get(defined.name)
    if parameters is None:
        for argument in arguments:
            named = context.symbols.names.get(argument.value) if argument.kind == "name" else context.node(argument)
            if named is not None and named not in defined.variables:
                raise ex.Unreadable(
                    f"{defined.name} was defined without arguments, so it cannot be taken at another one."
                )
        return defined
    if len(arguments) < len(parameters):
        raise ex.Unreadable(f"{defined.name} was defined with {len(parameters)} arguments.")
    changes: dict[ex.Node, ex.Node] = {}
    for parameter, argument in zip(parameters, arguments, strict=False):
        _, value = arithmetic.alike(context, [parameter, context.node(argument)])
        if value.shape != parameter.shape:
            raise ex.Unreadable(f"{defined.name} was defined for an argument of another shape.", argument.span)
        if value != parameter:
            changes |= _solved_for_variable(parameter, value)
    return ex.substitute(defined, changes) if changes else defined


def _solved_for_variable(parameter: ex.Node, value: ex.Node) -> dict[ex.Node, ex.Node]:
    """A parameter may be a power, as in L(w, σ²)."""
    if type(parameter) is not ex.Power:
        return {parameter: value}
    if type(value) is ex.Power and value.exponent == parameter.exponent:
        return {parameter.base: value.base}
    return {parameter.base: ex.Power(value, ex.divide(1, parameter.exponent))}


def implied_variable(context: Context, syntax: Syntax, body: ex.Node) -> ex.Node:
    if syntax.kind == "list" and syntax.value == "in" and any(part.is_name("ℝ") for part in syntax.children[1].walk()):
        syntax = syntax.children[0]
    if syntax.kind != "empty":
        return context.node(syntax)
    parameters = context.symbols.parameters.get(body.name, ()) if type(body) is ex.Defined else ()
    usual = [variable for variable in body.variables if variable.name in UNKNOWNS]
    candidates = parameters or [variable for variable in usual if not variable.is_scalar] or list(body.variables)
    if context.wrt is None and len(candidates) != 1:
        raise ex.Unreadable("It is not plain which variable is meant: name it in a subscript.")
    return context.wrt or candidates[0]


def _plain_variable(context: Context, syntax: Syntax, body: ex.Node) -> ex.Node:
    variable = None if syntax.kind == "list" and syntax.value != "in" else implied_variable(context, syntax, body)
    if type(variable) is not ex.Variable:
        raise ex.Unreadable(
            "This operator can be read only for one declared variable, without constraints.", syntax.span
        )
    return variable


def is_differentiable_by(node: ex.Node) -> bool:
    if type(node) is ex.Power:
        return node.is_scalar and type(node.base) is ex.Variable and type(node.exponent) is ex.Number
    return type(node.args[0] if type(node) is ex.Entry or ex.is_call(node, "vec") else node) is ex.Variable


def _is_row_or_column(node: ex.Node) -> bool:
    matrix = node.operand if type(node) is ex.Row else None
    return type(matrix.operand if type(matrix) is ex.Transpose else matrix) is ex.Variable


def _may_be_factor(context: Context, derivative: Syntax, d: ex.Node) -> bool:
    """In dv/dt a size d is no factor, and a scalar d may be one. Set apart, as in `d v`, it is."""
    return type(d) is not ex.Size and d.is_scalar and (derivative.value == "d " or not context.choose(derivative))


@reads("derivative")
def _derivative(context: Context, syntax: Syntax) -> ex.Node:
    operand, *scripts = syntax.children
    node = context.node(operand)
    for script in scripts:
        variable = implied_variable(context, script, node)
        factor = context.symbols.names.get(syntax.value.strip())
        is_plain = variable.is_scalar and len(scripts) == 1 and not variable.variables & node.variables
        if (
            factor is not None
            and is_plain
            and (not is_differentiable_by(variable) or _may_be_factor(context, syntax, factor))
        ):
            return ex.Quotient(arithmetic.product(context, [factor, node]), ex.Product(factor, variable))  # d a / (d b)
        is_transposed = type(variable) is ex.Transpose
        variable = variable.args[0] if is_transposed else variable
        if not (is_differentiable_by(variable) or _is_row_or_column(variable)):
            raise ex.Unreadable(
                "A derivative can be read only by a variable, its row, column or entry, or a power like σ².",
                script.span,
            )
        is_definition = operand.kind == "call" and _callee(context, operand)[0] in context.symbols.parameters
        if is_definition and not variable.variables <= node.variables and type(node) is not ex.Defined:
            raise ex.Unreadable("A derivative evaluated at a point is outside the notation.")
        try:
            derivative = ex.Derivative(node, variable)
        except ex.ShapeError:
            raise ex.Unreadable("A derivative with more than two indices is outside the notation.") from None
        node = ex.Transpose(derivative) if is_transposed and node.is_scalar and len(scripts) == 1 else derivative
    return node


@reads("differential")
def _differential(context: Context, syntax: Syntax) -> ex.Node:
    body = context.node(syntax.children[0])
    return ex.Differential(body, _plain_variable(context, syntax.children[1], body))


@reads("integral")
def _integral(context: Context, syntax: Syntax) -> ex.Node:
    integrand, lower, upper, script = syntax.children
    body = context.node(integrand)
    variable = _plain_variable(context, script, body)
    assert isinstance(variable, ex.Variable)
    if ex.Property.POSITIVE in variable.properties:
        whole = lower.kind == "empty" or (lower.value == "0" and upper.is_name("∞"))
    elif upper.kind == "empty":
        whole = lower.kind == "empty" or next(p for p in lower.walk() if not p.children).is_name("ℝ", variable.name)
    else:
        whole = lower.kind == "neg" and lower.children[0].is_name("∞") and upper.is_name("∞")
    if not whole:
        raise ex.Unreadable("An integral can be read only over every value of its variable.")
    return ex.Integral(body, variable)
