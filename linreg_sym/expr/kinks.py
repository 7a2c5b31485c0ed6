"""Which nodes are written in pieces."""

from linreg_sym.expr.calls import CALLS, Call
from linreg_sym.expr.functions import FUNCTIONS, Branching
from linreg_sym.expr.node import Node
from linreg_sym.expr.operations import Apply, Indicator, Max, Min, Norm

_OF_NORMS = {"2": Branching.NONE, "0": Branching.JUMP}
_OF_CHOICES: dict[type[Node], Branching] = {Max: Branching.CORNER, Min: Branching.CORNER, Indicator: Branching.JUMP}


def branching_of(node: Node) -> Branching:
    """Of the node's own operation, whatever its operands hold."""
    if type(node) is Apply:
        return FUNCTIONS[node.function].branching
    if type(node) is Call:
        return CALLS[node.name].branching
    if type(node) is Norm:
        return _OF_NORMS.get(node.order, Branching.CORNER)
    return _OF_CHOICES.get(type(node), Branching.NONE)


def has_kink(node: Node) -> bool:
    """Whether the operation has a corner or a jump, as |x| and sign(x) have."""
    return branching_of(node) >= Branching.CORNER


def has_jump(node: Node) -> bool:
    return branching_of(node) is Branching.JUMP
