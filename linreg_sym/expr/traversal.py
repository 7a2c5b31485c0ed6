"""Walking and rewriting trees. A shared subtree is visited once, so nested definitions cost no more than their text."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from itertools import count, repeat
from operator import is_

from linreg_sym.expr.leaves import Index
from linreg_sym.expr.node import Node
from linreg_sym.expr.operations import Defined
from linreg_sym.expr.operators import Repeated


def walk(root: Node, seen: set[Node] | None = None) -> Iterator[Node]:
    """Each distinct subtree, parents first and from left to right. Walks that share `seen` repeat nothing."""
    seen = set() if seen is None else seen
    pending = [root]
    while pending:
        node = pending.pop()
        if node not in seen:
            seen.add(node)
            yield node
            pending.extend(reversed(node.args))


def contains(root: Node, *kinds: type[Node]) -> bool:
    return any(map(isinstance, walk(root), repeat(kinds)))


def with_args(node: Node, args: list[Node]) -> Node:
    """The node on these children; the very same object if they are the ones it has."""
    return node if len(args) == len(node.args) and all(map(is_, args, node.args)) else node.rebuild(args)


def transform(root: Node, rule: Callable[[Node], Node]) -> Node:
    """Apply `rule` to every subtree, children first."""
    done: dict[Node, Node] = {}

    def visit(node: Node) -> Node:
        if (result := done.get(node)) is None:
            result = done[node] = rule(with_args(node, [visit(arg) for arg in node.args]) if node.args else node)
        return result

    return visit(root)


def unfold(root: Node) -> Node:
    """The formula with every defined name written out."""
    return transform(root, lambda node: node.body if type(node) is Defined else node)


def free_indices(root: Node) -> frozenset[Index]:
    done: dict[Node, frozenset[Index]] = {}

    def visit(node: Node) -> frozenset[Index]:
        if type(node) is Index:
            return frozenset((node,))
        if node not in done:
            if isinstance(node, Repeated):
                done[node] = (visit(node.body) - {node.index}) | visit(node.lower) | visit(node.upper)
            else:
                done[node] = frozenset().union(*map(visit, node.args))
        return done[node]

    return visit(root)


def fresh_index(*nodes: Node) -> Index:
    """An index that occurs in none of the nodes."""
    taken = {part.name for node in nodes for part in walk(node) if type(part) is Index}
    names = (letter + (f"_{round_}" if round_ else "") for round_ in count() for letter in "ijkl")
    return Index(next(name for name in names if name not in taken))


def substitute(root: Node, replacements: Mapping[Node, Node]) -> Node:
    """Replace subtrees, outermost first, without capturing an index.

    A defined name whose body changes is written out, since the name no longer stands for it.
    """
    incoming = frozenset().union(*(free_indices(part) for pair in replacements.items() for part in pair))
    done = dict(replacements)

    def visit(node: Node) -> Node:
        if node not in done:
            if isinstance(node, Repeated) and node.index in incoming:
                done[node] = under_binder(node)
            else:
                changed = with_args(node, [visit(arg) for arg in node.args])
                done[node] = changed.args[0] if type(node) is Defined and changed != node else changed
        return done[node]

    def under_binder(node: Repeated) -> Node:
        visible = {old: new for old, new in replacements.items() if node.index not in free_indices(old)}
        index, body = node.index, node.body
        if any(index in free_indices(new) for new in visible.values()):
            index = fresh_index(node, *visible, *visible.values())
            body = substitute(body, {node.index: index})
        return node.rebuild((substitute(body, visible), index, visit(node.lower), visit(node.upper)))

    return visit(root)
