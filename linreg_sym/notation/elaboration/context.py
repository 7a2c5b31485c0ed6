"""The state of one reading, and the table of rules that turn syntax into nodes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from linreg_sym import expr as ex
from linreg_sym.notation.elaboration.size_unification import Fitting
from linreg_sym.notation.limits import MAX_NODES, check_depth
from linreg_sym.notation.parsing.syntax import Syntax
from linreg_sym.notation.symbols import Symbols

Rule = Callable[["Context", Syntax], ex.Node]
_RULES: dict[str, Rule] = {}


def reads(*kinds: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        _RULES.update(dict.fromkeys(kinds, rule))
        return rule

    return register


class Bound(NamedTuple):
    """The range of an index. A shifted index was written from 0 and is stored from 1."""

    index: ex.Index
    lower: ex.Node
    upper: ex.Node
    shifted: bool = False


class Choice(NamedTuple):
    taken: int
    ways: int
    is_ranked: bool


@dataclass
class Context:
    symbols: Symbols
    fitting: Fitting = field(default_factory=Fitting)
    wrt: ex.Node | None = None
    bounds: list[Bound] = field(default_factory=list)
    depth: int = 0
    work: int = 0
    culprit: Syntax | None = None
    choices: dict[tuple[int, int, str], Choice] = field(default_factory=dict)
    """The choices of this reading in the order of their making, by the place and the kind of the piece."""

    is_literal: bool = False
    """Whether text with a literal reading has that one alone, as `a / 2 N` is (a/2) N in a declaration."""

    def choose(self, syntax: Syntax, count: int = 2, is_ranked: bool = False, has_literal: bool = True) -> int:
        """Which of the ways to read a piece this reading takes. `next_reading` goes through the others.

        Of ranked ways, a later one counts only if no reading with an earlier one is well formed. The first way is
        the literal one, if there is one.
        """
        is_ranked = is_ranked or (self.is_literal and has_literal)
        return self.choices.setdefault((syntax.start, syntax.end, syntax.kind), Choice(0, count, is_ranked)).taken

    def next_reading(self) -> bool:
        """Start again with the last choice that has a way left taking that way, if there is one."""
        while self.choices:
            place, choice = self.choices.popitem()
            if choice.taken + 1 < choice.ways:
                self.choices[place] = choice._replace(taken=choice.taken + 1)
                self.fitting, self.bounds, self.culprit = Fitting(), [], None
                return True
        return False

    def node(self, syntax: Syntax) -> ex.Node:
        self.depth += 1
        self.work += 1
        check_depth(self.depth)
        if self.work > MAX_NODES:
            raise ex.LimitExceeded(f"The formula has more than {MAX_NODES:,} parts, which is the limit.")
        try:
            return _RULES.get(syntax.kind, _outside)(self, syntax)
        except ex.NotationError as error:
            if error.span is None:
                error.span = syntax.span
                self.culprit = syntax
            raise
        finally:
            self.depth -= 1

    def nodes(self, syntax: Syntax) -> list[ex.Node]:
        return [self.node(child) for child in syntax.children]

    def square(self, node: ex.Node) -> ex.Node:
        self.fitting.agree(*node.shape)
        return self.fitting.apply(node)

    def bound(self, name: str) -> Bound | None:
        return next((bound for bound in reversed(self.bounds) if bound.index.name == name), None)


@reads("either")
def _either(context: Context, syntax: Syntax) -> ex.Node:
    return context.node(syntax.children[context.choose(syntax, len(syntax.children), has_literal=bool(syntax.value))])


def _outside(context: Context, syntax: Syntax) -> ex.Node:
    if syntax.kind == "empty":
        raise ex.NotationError("A bracket or an argument is empty.")
    raise ex.Unreadable("This is outside the notation.")
