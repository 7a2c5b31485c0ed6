"""Writing the operations of a plan as a Python function."""

from __future__ import annotations

import builtins
import keyword
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from linreg_sym import expr as ex
from linreg_sym.notation import python_name
from linreg_sym.numeric.codegen.code import Axes, Binding, Code, Loop, Part, axes_of

FUNCTION = "formula"
RESERVED = frozenset({*keyword.kwlist, *dir(builtins), FUNCTION, "np", "scipy"})
# Names for what is not an array.
OBJECTS = dict.fromkeys(("gram", "precision", "ridge", "square"), "term") | {"spectrum": "decomposition"}
LONGEST_INLINE, LONGEST_NESTING = 60, 16
INDENT = "    "


class Statement(NamedTuple):
    """A line of the function's body, with the axes of the value that it computes, if any."""

    text: str
    axes: Axes | None = None


def keyword_of(symbol: ex.Node) -> str:
    """The keyword by which a variable, a size, a definition or a free index is passed."""
    return python_name(symbol.symbol.name if type(symbol) is ex.Size else symbol.params[0])


def _identifier(name: str) -> str:
    """Nothing else of a symbol's name ever reaches the code."""
    stem = re.sub(r"\W", "_", name, flags=re.ASCII)
    return stem if stem[:1].isalpha() else f"v{stem}"


def operations(root: Code) -> Iterator[Code]:
    """Each distinct operation, the root first."""
    seen, pending = {root}, [root]
    while pending:
        code = pending.pop()
        yield code
        fresh = [arg for arg in dict.fromkeys(code.args) if arg not in seen]
        seen.update(fresh)
        pending += reversed(fresh)


@dataclass(eq=False)
class _Scope:
    index: ex.Node | None = None
    names: dict[Code, str] = field(default_factory=dict)
    lines: list[Statement] = field(default_factory=list)


class Writer:
    """Gives a variable to each value that is shared or long, and computes it outside the loops that it ignores."""

    def __init__(self, root: Code, parameters: Sequence[ex.Node]) -> None:
        self._operations = list(operations(root))
        # Text that has no arguments is a number or a quoted name, and calls nothing but NumPy.
        self._templates = " ".join(
            code.template for code in self._operations if code.args or code.template[:3] == "np."
        )
        self.helpers = sorted(set(re.findall(r"(?<![\w.])(\w+)\(", self._templates)) - RESERVED)
        self._taken = {*RESERVED, *self.helpers}
        self._names = {symbol: self._fresh(keyword_of(symbol)) for symbol in parameters}
        self._parameters = dict(self._names)
        self._scopes = [_Scope()]
        self._uses = Counter(arg for code in self._operations for arg in code.operands())
        for code in self._operations:
            if type(code.symbol) is ex.Size and code.symbol not in self._names:
                self._read_size(code.symbol, parameters)
        result = self._expression(root)[0]
        self.statements = [*self._scopes[0].lines, Statement(f"return {result}", root.axes)]

    def module(self, title: str) -> str:
        """The source of a module that defines the function, with the title as its first comment."""
        function = self._function([f"# {_printable(title)}"])
        solvers = [f"from linreg_sym.numeric.solvers import {', '.join(self.helpers)}"] if self.helpers else []
        return _module([*_imports(self._templates), *solvers], [function])

    def standalone_module(self, title: str, helpers: Sequence[str]) -> str:
        """The same with the source of its helpers, for a caller who may pass lists, integers or columns."""
        opening = [f"# {line}" for line in textwrap.wrap(_printable(title), 80)]
        conversions = [
            f"{name} = np.asarray({name}, dtype=float)" + (".ravel()" if symbol.shape.is_vector else "")
            for symbol, name in self._parameters.items()
            if type(symbol) is ex.Variable and not symbol.is_scalar
        ]
        imports = _imports(" ".join([self._templates, *conversions, *helpers]))
        return _module(imports, [self._function([*opening, *conversions]), *helpers])

    def _function(self, opening: Sequence[str]) -> str:
        body = [INDENT + line for line in (*opening, *(statement.text for statement in self.statements))]
        return "\n".join([f"def {FUNCTION}({', '.join(self._parameters.values())}):", *body])

    def _fresh(self, wanted: str) -> str:
        stem = _identifier(wanted)
        return self._first_free(stem if number == 1 else f"{stem}_{number}" for number in count(1))

    def _first_free(self, names: Iterable[str]) -> str:
        name = next(name for name in names if name not in self._taken)
        self._taken.add(name)
        return name

    def _read_size(self, size: ex.Size, parameters: Sequence[ex.Node]) -> None:
        source = size_source(size, parameters)
        assert source is not None
        self._names[size] = self._fresh(keyword_of(size))
        self._scopes[0].lines.append(Statement(f"{self._names[size]} = {self._names[source[0]]}.shape[{source[1]}]"))

    def _expression(self, code: Code) -> tuple[str, int]:
        scope = next(scope for scope in reversed(self._scopes) if scope.index is None or scope.index in code.indices)
        if code in scope.names:
            return scope.names[code], Binding.ATOM
        if code.symbol is not None:
            return self._names[code.symbol], Binding.ATOM
        if isinstance(code, Loop):
            return self._loop(code, scope), Binding.ATOM
        if isinstance(code, Part):
            return self._expression(code.args[0])[0].split(", ")[code.place], Binding.ATOM
        with self._within(scope):
            self._write_leading_operands(code)
            text = "".join(piece + (self._operand(arg, need) if arg else "") for piece, arg, need in code.fields())
        worth_a_name = self._uses[code] > 1 or scope is not self._scopes[-1] or len(text) > LONGEST_INLINE
        trivial = not code.args or text.removesuffix(".T").isidentifier() or not self._uses[code]
        if code.note is not None:
            scope.lines += [Statement(f"# {line}") for line in self._glimpse(code.note, 0, 8).splitlines()]
        if not code.hint and (trivial or not (worth_a_name or code.note)):
            return text, code.binding
        stem = code.hint or OBJECTS.get(code.template.partition("(")[0])
        name = scope.names[code] = ", ".join(map(self._fresh, stem.split(", "))) if stem else self._temporary(code)
        scope.lines.append(Statement(f"{name} = {text}", None if stem else code.axes))
        return name, Binding.ATOM

    @contextmanager
    def _within(self, scope: _Scope, *inner: _Scope) -> Iterator[None]:
        """Leave the loops inside a scope, so that what does not depend on them runs once."""
        outer = self._scopes
        self._scopes = [*outer[: outer.index(scope) + 1], *inner]
        yield
        self._scopes = outer

    def _glimpse(self, code: Code, need: int, depth: int) -> str:
        """Code for a comment, which computes nothing."""
        for scope in reversed(self._scopes):
            if code in scope.names:
                return scope.names[code]
        if code.symbol is not None:
            return self._names.get(code.symbol) or _identifier(keyword_of(code.symbol))
        if not depth or isinstance(code, Loop):
            return "..."
        text = "".join(piece + (self._glimpse(arg, own, depth - 1) if arg else "") for piece, arg, own in code.fields())
        return f"({text})" if code.binding < need else text

    def _write_leading_operands(self, code: Code) -> None:
        """A sum of hundreds of terms nests to the left, so its early parts are written first, to spare the stack."""
        spine = []
        while code.args and not isinstance(code, Loop) and not any(code in scope.names for scope in self._scopes):
            spine.append(code)
            code = code.args[0]
        for part in spine[:0:-1][LONGEST_NESTING - 1 :: LONGEST_NESTING]:
            part.hint = part.hint or "partial"
            self._expression(part)

    def _temporary(self, code: Code) -> str:
        stem = ("scalar", "vector", "matrix")[len(code.axes)]
        return self._first_free(f"{stem}_{number}" for number in count(1))

    def _operand(self, code: Code, need: int) -> str:
        text, binding = self._expression(code)
        return f"({text})" if binding < need else text

    def _loop(self, loop: Loop, scope: _Scope) -> str:
        start, values, index, body = loop.args
        assert index.symbol is not None
        opening, limits = self._operand(start, 0), self._operand(values, 0)
        name, counter = self._fresh(loop.hint), self._fresh(keyword_of(index.symbol))
        inner = _Scope(index.symbol, {index: counter})
        with self._within(scope, inner):
            term = self._operand(body, Binding.PRODUCT if loop.template == "+" else Binding.SIGN)
        scope.names[loop] = name
        scope.lines += [Statement(f"{name} = {opening}", loop.axes), Statement(f"for {counter} in {limits}:")]
        scope.lines += [line._replace(text=INDENT + line.text) for line in inner.lines]
        scope.lines.append(Statement(f"{INDENT}{name} = {name} {loop.template} {term}"))
        return name


def _printable(title: str) -> str:
    return "".join(char if char.isprintable() else " " for char in title)


def _imports(code: str) -> list[str]:
    parts = sorted(set(re.findall(r"\bscipy\.(\w+)\.", code)))
    return [*(["import numpy as np"] if "np." in code else []), *(f"import scipy.{part}" for part in parts)]


def _module(imports: Sequence[str], definitions: Sequence[str]) -> str:
    return "\n\n\n".join(filter(None, ["\n".join(imports), *definitions])) + "\n"


def size_source(size: ex.Size, parameters: Iterable[ex.Node]) -> tuple[ex.Node, int] | None:
    """An array, and the axis of it, whose length is the size."""
    for parameter in parameters:
        axes = axes_of(parameter.shape) if type(parameter) is ex.Variable else ()
        if size.symbol in axes:
            return parameter, axes.index(size.symbol)
    return None
