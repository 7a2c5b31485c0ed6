"""A node's operators, and what it answers to SymPy. They need every kind of node, so they are attached from here.

Searching and rebuilding with nodes works on our tree. Whatever else `sympy.Basic` offers is answered by the stock
counterpart, since SymPy's algorithms know nothing of our classes and would take each node for a constant.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from numbers import Real
from typing import Any

import sympy
from sympy.core.assumptions import _assume_defined

from linreg_sym.expr import build
from linreg_sym.expr.binding import at_values, free_symbols, named_parts
from linreg_sym.expr.errors import NotationError, UnknownName, Unreadable
from linreg_sym.expr.from_stock import from_sympy
from linreg_sym.expr.leaves import Index, Size, Variable
from linreg_sym.expr.node import Node
from linreg_sym.expr.operators import Derivative
from linreg_sym.expr.sizes import sizes_in
from linreg_sym.expr.to_stock import to_sympy
from linreg_sym.expr.traversal import free_indices

OPERATORS: dict[str, Callable[[Any, Any], Node]] = {
    "add": build.add,
    "sub": lambda left, right: build.add(left, build.negate(right)),
    "mul": build.multiply,
    "matmul": build.multiply,
    "truediv": build.divide,
    "pow": build.power,
}
_SEARCHES = ("atoms", "has", "find", "count", "xreplace", "is_same")
_BY_STOCK = (
    *("as_content_primitive", "as_dummy", "count_ops", "doit", "dummy_eq", "has_free", "has_xfree"),
    *("is_hypergeometric", "match", "matches", "rcall", "refine", "replace", "rewrite", "simplify"),
)
_STOCK_PROPERTIES = ("assumptions0", "canonical_variables", "expr_free_symbols", "is_comparable", "is_number", "kind")
_PRINT_METHODS = ("_latex", "_pretty", "_sympyrepr", "_mathml_content", "_mathml_presentation")


def _operator(operation: Callable[[Any, Any], Node], is_reflected: bool) -> Callable[[Node, Any], Node]:
    def method(self: Node, other: Any) -> Node:
        if not isinstance(other, Node | Real):
            return NotImplemented
        return operation(other, self) if is_reflected else operation(self, other)

    return method


def _is_ours(argument: Any) -> bool:
    if isinstance(argument, Mapping):
        return all(isinstance(part, Node) for pair in argument.items() for part in pair)
    return issubclass(argument, Node) if isinstance(argument, type) else isinstance(argument, Node)


def _as_stock(argument: Any) -> Any:
    if isinstance(argument, Mapping):
        return {_as_stock(key): _as_stock(value) for key, value in argument.items()}
    if isinstance(argument, set):
        return set(map(_as_stock, argument))
    if isinstance(argument, type) and issubclass(argument, Node):
        raise Unreadable(f"This method works on the stock SymPy expression, which holds no {argument.__name__} node.")
    return to_sympy(argument) if isinstance(argument, Node) else argument


def _answer(name: str) -> Callable[..., Any]:
    def method(self: Node, *arguments: Any, **options: Any) -> Any:
        if name not in _SEARCHES or not all(map(_is_ours, arguments)):
            return getattr(to_sympy(self), name)(*map(_as_stock, arguments), **options)
        if name in ("find", "count") and arguments and isinstance(arguments[0], Node):
            arguments = (arguments[0].__eq__,)
        return getattr(sympy.Basic, name)(self, *arguments, **options)

    return method


def _fact(name: str) -> property:
    """None is SymPy's "unknown". Of a matrix it would say that it is not positive, nor even real."""

    def known(self: Node) -> bool | None:
        with suppress(Unreadable):
            return getattr(to_sympy(self), name) if self.is_scalar else None
        return None

    return property(known)


def _meanings(root: Node) -> dict[str, Node]:
    sizes = {size.name: Size(size) for size in sizes_in(root)}
    return {**sizes, **{part.name: part for part in (*free_indices(root), *named_parts(root))}}


def _read(root: Node, source: Any) -> Node:
    if isinstance(source, str):
        raise NotationError("A node takes numbers, nodes and SymPy expressions as values. A Formula also reads text.")
    meanings = _meanings(root)
    return source if isinstance(source, Node) else from_sympy(sympy.sympify(source, strict=True), meanings.get)


def _symbol(root: Node, key: Any) -> Node:
    symbol = _meanings(root).get(key) if isinstance(key, str) else _read(root, key)
    if symbol is None:
        raise UnknownName(f"{key} is not a symbol of this formula.")
    return symbol


def pairs_of(arguments: tuple[Any, ...]) -> list[tuple[Any, Any]]:
    """The arguments of `subs`, in any of the three ways that SymPy takes them."""
    pairs = [arguments] if len(arguments) != 1 else arguments[0]
    pairs = pairs.items() if isinstance(pairs, Mapping) else pairs
    with suppress(TypeError):
        pairs = list(pairs)
        if all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
            return pairs
    raise NotationError("subs takes a symbol and its value, a dict of them, or a list of pairs.")


def derivative_of(root: Node, arguments: tuple[Any, ...], symbol: Callable[[Any], Node]) -> Node:
    """The derivative that the arguments of `diff` ask for: `w`, `w, 2`, `(w, 2)`, `w, b`, or none for the only one."""
    variables: list[Node] = []
    for each in (part for argument in arguments for part in (argument if type(argument) is tuple else (argument,))):
        if isinstance(each, int | sympy.Integer) and variables and 0 <= each <= 20:
            variables += [variables.pop()] * int(each)
        else:
            variables.append(symbol(each))
    if not arguments:
        variables = [each for each in free_symbols(root) if type(each) not in (Size, Index)]
    if (not arguments and len(variables) != 1) or any(type(each) is not Variable for each in variables):
        raise NotationError("Name the variable to differentiate by, and after it an order of at most 20.")
    for variable in variables:
        root = Derivative(root, variable)
    return root


def _subs(self: Node, *arguments: Any, simultaneous: bool = True) -> Node:
    return at_values(self, {_symbol(self, old): _read(self, new) for old, new in pairs_of(arguments)})


def _func(self: Node) -> Callable[..., Node]:
    def rebuild(*args: Any) -> Node:
        if not all(isinstance(arg, Node) for arg in args):
            raise Unreadable("A node cannot hold a stock SymPy part. Call this function on sympy.sympify(formula).")
        return self.rebuild(args)

    return rebuild


def _key(node: Node) -> tuple[Any, ...]:
    params = [sorted(map(str, param)) if isinstance(param, frozenset) else param for param in node.params]
    return type(node).__name__, str(params), tuple(map(_key, node.args))


_METHODS = {
    **{f"__{name}__": _operator(operation, False) for name, operation in OPERATORS.items()},
    **{f"__r{name}__": _operator(operation, True) for name, operation in OPERATORS.items()},
    "__neg__": build.negate,
    "T": property(build.transpose),
    "inv": property(build.invert),
    # Without this mark of a stock expression, `sympify` converts a node, and so do the functions that begin with it.
    "__sympy__": None,
    "_sympy_": to_sympy,
    "_repr_latex_": None,
    "func": property(_func),
    "sort_key": lambda self, order=None: (self.class_key(), (0, _key(self)), sympy.S.One.sort_key(), sympy.S.One),
    "compare": lambda self, other: (
        (_key(self) > _key(other)) - (_key(self) < _key(other)) if _is_ours(other) else -other.compare(self)
    ),
    "could_extract_minus_sign": build.is_negative,
    "free_symbols": property(lambda self: set(map(to_sympy, free_symbols(self)))),
    "subs": _subs,
    "diff": lambda self, *by, **options: derivative_of(self, by, lambda key: _symbol(self, key)),
    **{name: _answer(name) for name in (*_SEARCHES, *_BY_STOCK)},
    **{name: property(lambda self, name=name: getattr(to_sympy(self), name)) for name in _STOCK_PROPERTIES},  # type: ignore[misc]
    **{f"is_{fact}": _fact(f"is_{fact}") for fact in _assume_defined},
    **dict.fromkeys(_PRINT_METHODS, lambda self, printer, **options: printer._print(to_sympy(self), **options)),
}
for _name, _method in _METHODS.items():
    setattr(Node, _name, _method)
