"""Rules for functions, means and integrals, whose meaning a document may leave open."""

from __future__ import annotations

from linreg_sym import expr as ex
from linreg_sym.auditing.opaque import DISTRIBUTION, Average, OpenCall
from linreg_sym.auditing.reading.reader import Reader, reads
from linreg_sym.auditing.reading.scripts import as_row
from linreg_sym.notation import (
    Syntax,
    extend_name,
    row_or_entry,
    show_syntax,
    split_name,
)
from linreg_sym.notation.conventions import DENSITIES, DESIGNS

_KNOWN = {("N", 3): "normal", ("Gamma", 1): "gammafn", ("Gamma", 3): "gamma_density"}


def _base(syntax: Syntax) -> str:
    return next((split_name(piece.value).base for piece in syntax.walk() if piece.kind == "name"), "")


@reads("call")
def _call(reader: Reader, syntax: Syntax) -> ex.Node:
    callee, *arguments = syntax.children
    name, scripts = callee.value, []
    if callee.kind == "subscript":
        name, scripts = callee.children[0].value, reader.indices(callee.children[1])
        name = name if scripts else extend_name(name, callee.value)
    is_basis = name in ("phi", "psi") or f"{name}(x)" in reader.symbols.rows
    features = reader.symbols.row_matrix(f"{name}(x)") if is_basis else None
    if features is not None and len(arguments) == 1:
        return _features(reader, syntax, name, features)
    if name == "N" and len(arguments) == 2:
        return _distribution(reader, *arguments)
    if name == "sigma" and len(arguments) == 1 and name not in reader.functions:
        return ex.Apply(reader.node(arguments[0]), "sigmoid")
    if (name, len(arguments)) in _KNOWN:
        return reader.plainly(
            syntax._replace(kind="function", children=tuple(arguments), value=_KNOWN[name, len(arguments)])
        )
    if split_name(name).base in DENSITIES:  # p(y) and p(w) are different functions.
        signs = [*syntax.value.split(), ")"]
        name += "(" + "".join(_base(argument) + sign for argument, sign in zip(arguments, signs, strict=False))
    name += "_" * len(scripts)
    call = reader.call(name, tuple(arguments), reader.functions[name][1] if name in reader.functions else ex.SCALAR)
    return call.rebuild((*call.args, *scripts, *_features_of_inputs(reader, syntax)))


def _features_of_inputs(reader: Reader, syntax: Syntax) -> list[ex.Node]:
    """A function of x may be written with φ(x), which has to become φ(xₙ) along with it."""
    matrix = reader.symbols.row_matrix("phi(x)")
    inputs = [argument for argument in syntax.children[1:] if (argument.children or (argument,))[0].is_name("x")]
    calls = (syntax._replace(children=(Syntax("name", value="phi"), argument), value="") for argument in inputs)
    return [_features(reader, call, "phi", matrix) for call in calls] if matrix else []


def _features(reader: Reader, syntax: Syntax, name: str, matrix: ex.Node) -> ex.Node:
    """φ(xₙ) is a row of Φ, and φ of any other input is just some vector of that length."""
    callee, argument = syntax.children
    if argument.kind in ("subscript", "power") and reader.indices(argument.children[1]):
        return as_row(reader, reader.plainly(syntax))
    label = "".join(char for char in show_syntax(argument) if char.isascii() and char.isalnum())
    vector = ex.Variable(f"{name}_{label or 'x'}", ex.Shape(reader.fitting.size(matrix.shape.cols), ex.ONE))
    return row_or_entry(reader, vector, callee.children[1:]) if callee.kind == "subscript" else vector


@reads("function")
def _function(reader: Reader, syntax: Syntax) -> ex.Node:
    name, arguments = syntax.value, syntax.children
    if name == "normal" and len(arguments) == 2:
        return _distribution(reader, *arguments)
    listed = arguments[0].unbracketed() if len(arguments) == 1 else None
    if listed and listed.kind == "list" and listed.value.startswith("|") and name.endswith(("expectation", "variance")):
        name, arguments = f"conditional_{name.removeprefix('conditional_')}", listed.children
        if "=" in listed.value:  # E[y | X = x] is a function of x.
            return reader.call(
                f"{name.partition('_')[2]}({listed.value})", listed.children, reader.node(arguments[0]).shape
            )
    if name.startswith("conditional_") and len(arguments) == 2 and _base(arguments[1]) in DESIGNS:
        name, arguments = name.removeprefix("conditional_"), arguments[:1]
    if name == "expectation" and len(arguments) == 1:
        return ex.Expectation(reader.node(arguments[0]))
    if (name, len(arguments)) in (("variance", 1), ("covariance", 1), ("covariance", 2)):
        left, right = reader.node(arguments[0]), reader.node(arguments[-1])
        if left.shape.cols is not ex.ONE or right.shape.cols is not ex.ONE:
            raise ex.Unreadable("Only scalars and columns have a covariance.", syntax.span)
        return ex.Covariance(left, right)
    if name == "conditional_expectation" and not any(v.distribution for v in reader.symbols.variables):
        given = [reader.symbols.names.get(_base(condition)) for condition in arguments[1:]]
        body = reader.node(arguments[0])
        varying = sorted(body.variables - set(given), key=repr)
        return Average(body, *varying, " ".join(map(show_syntax, arguments[1:])), False)
    return reader.plainly(syntax)


def _distribution(reader: Reader, mean: Syntax, covariance: Syntax) -> ex.Node:
    call = reader.call(DISTRIBUTION, (mean, covariance))
    if len(call.args) != 2 or call.args[1].is_scalar:
        return call
    centre, spread_ = call.args
    if centre == ex.Number(0):
        centre = ex.Zeros(ex.Shape(spread_.shape.rows, ex.ONE))
    reader.fitting.match(spread_, ex.Shape(centre.shape.rows, centre.shape.rows))
    return call.rebuild((centre, spread_))


@reads("subscripted_function")
def _subscripted_function(reader: Reader, syntax: Syntax) -> ex.Node:
    function, script = syntax.children
    is_declared = any(variable.distribution for variable in reader.symbols.variables)
    if function.value == "expectation" and len(function.children) == 1 and not is_declared:
        return reader.average(function.children[0], script)
    if function.value in ("min", "max") and len(function.children) == 1:
        return OpenCall(reader.average(function.children[0], script), function.value, ex.SCALAR)
    return reader.plainly(syntax)


@reads("bracket")
def _bracket(reader: Reader, syntax: Syntax) -> ex.Node:
    if syntax.value == "<" and syntax.children[0].kind != "list":
        return ex.Expectation(reader.node(syntax.children[0]))
    return reader.plainly(syntax)


@reads("integral")
def _integral(reader: Reader, syntax: Syntax) -> ex.Node:
    integrand, lower, upper, script = syntax.children
    body, variable = reader.node(integrand), reader.node(script)
    if "integrands" not in reader.conventions and not ex.contains(body, OpenCall, Average):
        try:
            return reader.plainly(syntax)
        except ex.Unreadable:
            pass
    if type(variable) is not ex.Variable:
        raise ex.Unreadable("An integral can be read only over a variable.", script.span)
    return Average(body, variable, f"{variable.name} {show_syntax(lower)} {show_syntax(upper)}", True)


@reads("hadamard")
def _hadamard(reader: Reader, syntax: Syntax) -> ex.Node:
    if any(operand.is_name("f", "g", "h") for operand in syntax.children):
        raise ex.Unreadable("This ∘ may compose functions, which is outside the notation.", syntax.span)
    return reader.plainly(syntax)
