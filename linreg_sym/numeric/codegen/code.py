"""The steps of a plan: NumPy expressions that know their inputs, their shape and their cost."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from string import Formatter

import sympy

from linreg_sym import expr as ex

Axes = tuple[sympy.Expr, ...]
RECIPROCAL = "1 / {0:3}"


class Binding(IntEnum):
    """How tightly Python binds an expression."""

    ANY = 0
    SUM = 1
    PRODUCT = 2
    SIGN = 3
    POWER = 4
    ATOM = 5


def axes_of(shape: ex.Shape) -> Axes:
    """The axes of the array that holds a value: rows and columns are both flat, and a scalar has none."""
    return tuple(size for size in shape if size is not ex.ONE)


class Code:
    """One operation. Field `{0:2}` of the template is argument 0, bracketed unless its binding is at least 2.

    Equal operations on equal arguments are equal, which is how subexpressions and factorisations come to be shared.
    """

    __slots__ = (
        "_hash",
        "args",
        "axes",
        "binding",
        "cost",
        "hint",
        "indices",
        "note",
        "passes_on",
        "symbol",
        "template",
    )

    def __init__(
        self,
        template: str,
        *args: Code,
        axes: Axes = (),
        binding: Binding = Binding.ATOM,
        work: int = 0,
        hint: str = "",
        note: Code | None = None,
        passes_on: bool = False,
        symbol: ex.Node | None = None,
    ) -> None:
        """`hint` asks for a variable of that name, and `note` is shown as a comment. `symbol` is what a leaf reads.

        `passes_on` says that any NaN or infinity in the arguments reaches the value, or raises an error.
        """
        self.template, self.args, self.axes, self.binding = template, args, axes, binding
        self.hint, self.note, self.passes_on, self.symbol = hint, note, passes_on, symbol
        self.cost: int = work + sum(arg.cost for arg in dict.fromkeys(args))
        self.indices: frozenset[ex.Node] = frozenset().union(*(arg.indices for arg in args))
        self._hash = hash((template, args, symbol))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Code)
            and self._hash == other._hash
            and (self.template, self.symbol, self.args) == (other.template, other.symbol, other.args)
        )

    def operands(self) -> Sequence[Code]:
        """The arguments, each as often as the code mentions it."""
        return [arg for _, arg, _ in self.fields() if arg] or self.args

    def with_args(self, args: Sequence[Code]) -> Code:
        """The same operation on other arguments."""
        if not args:
            return self
        return Code(self.template, *args, axes=self.axes, binding=self.binding, hint=self.hint)

    def fields(self) -> list[tuple[str, Code | None, int]]:
        """The template as pieces of text, each followed by an argument and the binding that it needs."""
        return [
            (text, None if field is None else self.args[int(field)], int(need or 0))
            for text, field, need, _ in Formatter().parse(self.template)
        ]


class Loop(Code):
    """`start`, updated with the `body` for each value of `index` in `values`. The template is the update's operator."""

    __slots__ = ()

    def __init__(self, operator: str, start: Code, values: Code, index: Code, body: Code, work: int) -> None:
        super().__init__(operator, start, values, index, body, axes=body.axes, work=work, hint="total")
        self.indices = start.indices | values.indices | (body.indices - index.indices)

    def with_args(self, args: Sequence[Code]) -> Code:
        start, values, index, body = args
        return Loop(self.template, start, values, index, body, work=0)


class Part(Code):
    """One of the values of an operation whose hint names several, as "Q, R" does."""

    __slots__ = ("place",)

    def __init__(self, whole: Code, place: int, axes: Axes) -> None:
        super().__init__(f"{{0:5}}[{place}]", whole, axes=axes)
        self.place = place

    def with_args(self, args: Sequence[Code]) -> Code:
        return Part(args[0], self.place, self.axes)


def literal(text: str) -> Code:
    """A string as a Python literal."""
    return Code(ascii(text).replace("{", "{{").replace("}", "}}"))


def call(function: str, *args: Code, keywords: dict[str, Code] | None = None, **details: object) -> Code:
    keywords = keywords or {}
    fields = [f"{{{place}}}" for place in range(len(args))]
    fields += [f"{name}={{{place}}}" for place, name in enumerate(keywords, len(args))]
    return Code(f"{function}({', '.join(fields)})", *args, *keywords.values(), **details)  # type: ignore[arg-type]


def flipped(code: Code) -> Code:
    """The transpose, which for a flat vector is the vector."""
    if len(code.axes) < 2:
        return code
    return code.args[0] if code.template == "{0:5}.T" else Code("{0:5}.T", code, axes=code.axes[::-1], passes_on=True)


def as_column(code: Code) -> Code:
    return Code("{0:5}[:, None]", code, axes=(*code.axes, ex.ONE), passes_on=True)


def entrywise_product(left: Code, right: Code, axes: Axes, work: int) -> Code:
    for reciprocal, other in ((right, left), (left, right)):
        if reciprocal.template == RECIPROCAL:
            return infix("/", other, reciprocal.args[0], axes, work)
    return infix("*", left, right, axes, work)


def negated(code: Code) -> Code:
    # Without its bracket, -(X @ w) would copy X.
    return Code("-{0:3}", code, axes=code.axes, binding=Binding.SIGN, passes_on=True)


def infix(operator: str, left: Code, right: Code, axes: Axes, work: int = 0) -> Code:
    binding = Binding.SUM if operator in "+-" else Binding.PRODUCT
    # Python needs no brackets in (v @ w) * x, but a reader does.
    mixed = binding == left.binding == Binding.PRODUCT and ("@" in left.template) != (operator == "@")
    template = f"{{0:{binding + 1 if mixed else binding:d}}} {operator} {{1:{binding + 1:d}}}"
    return Code(template, left, right, axes=axes, binding=binding, work=work, passes_on=operator != "/")
