"""Planning a formula for given sizes: rewrite, order, and write the function."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np

from linreg_sym import expr as ex
from linreg_sym.notation import Symbols, to_text
from linreg_sym.numeric.codegen.code import Code
from linreg_sym.numeric.codegen.emit import FUNCTION, Writer, keyword_of, operations, size_source
from linreg_sym.numeric.codegen.lowering import Lowering
from linreg_sym.numeric.planning import rules  # noqa: F401  (it registers the rewrites)
from linreg_sym.numeric.planning.context import PlanContext
from linreg_sym.numeric.planning.logarithms import prepare
from linreg_sym.numeric.planning.nodes import Centring, centring_written_out, is_declared
from linreg_sym.numeric.planning.rewriting import apply_rules
from linreg_sym.numeric.standalone import Translation, pasted_helpers

LONGEST_TEXT = 200


class Plan:
    """How a formula is computed at `sizes`: the `rewrites` used, by name with their laws, and the `source`."""

    def __init__(self, root: ex.Node, context: PlanContext, symbols: Symbols, title: str) -> None:
        """`root` is already rewritten."""
        self._lowering = Lowering(context, lambda node: describe(node, symbols))
        self._code = code = self._lowering.code(root)
        self._symbols, self._title = symbols, title
        self.sizes = {symbol.name: value for symbol, value in context.sizes.items()}
        self.rewrites = dict(context.used)
        self.parameters = _parameters(code, symbols)
        code = self._lowering.systems.as_single_fit(code, context.value)
        self.witnessed = _witnessed(code)
        writer = Writer(code, self.parameters)
        self.steps = writer.statements
        self.source = writer.module(title)

    @cached_property
    def function(self) -> Callable[..., Any]:
        namespace: dict[str, Any] = {}
        exec(compile(self.source, f"<{FUNCTION}>", "exec"), namespace)
        return np.errstate(all="raise", under="ignore")(namespace[FUNCTION])

    @cached_property
    def standalone(self) -> str:
        """The same steps in NumPy and SciPy alone. It takes every variable of the formula, needed or not."""
        code = Translation(self._lowering).of(self._code)
        writer = Writer(code, _parameters(code, self._symbols, self._lowering.context.variables))
        return writer.standalone_module(self._title, pasted_helpers(writer.helpers))

    def __str__(self) -> str:
        sizes = ", ".join(f"{name} = {value}" for name, value in self.sizes.items())
        lines = [f"Plan for {sizes}" if sizes else "Plan"]
        if self.rewrites:
            lines += ["Rewrites", *(f"  {name}: {law}" for name, law in self.rewrites.items())]
        lines.append("Steps")
        for text, axes in self.steps:
            shape = " x ".join(getattr(axis, "name", str(axis)) for axis in axes or ()) or "scalar"
            lines.append(f"  {text}" if axes is None else f"  {text}  [{shape}]")
        return "\n".join(lines)

    __repr__ = __str__


def rewritten(root: ex.Node, context: PlanContext) -> ex.Node:
    return apply_rules(prepare(root, context), context)


def describe(node: ex.Node, symbols: Symbols) -> str:
    """A part of a planned formula, in the user's notation if it has one."""

    def as_written(part: ex.Node) -> ex.Node:
        if type(part) is Centring:
            return centring_written_out(part.shape.rows)
        if type(part) is ex.Power and part.exponent == ex.Number(-1):
            return ex.Inverse(part.base)
        if type(part) is ex.DiagonalMatrix and type(part.operand) is ex.Diagonal:
            matrix = part.operand.operand
            return matrix if is_declared(matrix, ex.Property.DIAGONAL) else part
        return part

    public = ex.transform(node, as_written)
    if _is_printable(public):
        return to_text(public, symbols)
    return "made from " + ", ".join(sorted(variable.name for variable in node.variables))


def _is_printable(root: ex.Node) -> bool:
    """Whether the text would be short, and the formula holds none of the planner's own nodes."""
    pending = [root]
    for _ in range(LONGEST_TEXT):
        node = pending.pop()
        if type(node).__module__ == Centring.__module__:
            return False
        pending += () if type(node) is ex.Defined else node.args
        if not pending:
            return True
    return False


def _parameters(root: Code, symbols: Symbols, given: Iterable[ex.Variable] = ()) -> list[ex.Node]:
    """The variables in the order of their declaration, then the sizes that they do not give, then free indices."""
    order = {variable.name: place for place, variable in enumerate(symbols.variables)}
    inputs = [code.symbol for code in operations(root) if code.symbol is not None]
    inputs += sorted(set(given).difference(inputs), key=keyword_of)
    variables = [symbol for symbol in inputs if type(symbol) is ex.Variable]
    variables.sort(key=lambda variable: order.get(variable.name, len(order)))
    sizes = [symbol for symbol in inputs if type(symbol) is ex.Size and size_source(symbol, variables) is None]
    return [*variables, *sizes, *sorted(root.indices, key=keyword_of)]


def _witnessed(root: Code) -> frozenset[ex.Node]:
    """The inputs in which a NaN or an infinity is sure to reach the result, or to stop a factorisation."""
    pending = [root, *(code for code in operations(root) if code.hint == "system" and not code.indices)]
    reached = set(pending)
    while pending:
        code = pending.pop()
        fresh = [arg for arg in code.args if code.passes_on and arg not in reached]
        reached.update(fresh)
        pending += fresh
    return frozenset(code.symbol for code in reached if code.symbol is not None)
