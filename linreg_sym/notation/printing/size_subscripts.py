"""Which of a formula's identities, zeros, ones and unit vectors a reader could not size from their surroundings."""

import itertools

from linreg_sym import expr as ex

_FIXED = 0
_Slots = tuple[int, int]
_SAME_SHAPE = (ex.Sum, ex.Equation, ex.Hadamard)
_PASSING = (ex.Inverse, ex.Power, ex.EntryPower, ex.Apply, ex.Quotient, ex.SumOver, ex.Expectation)


def needing_size(root: ex.Node) -> set[ex.Node]:
    """The leaves to print with a subscript."""
    if not ex.contains(root, ex.Identity, ex.Ones, ex.Zeros):
        return set()
    links = _Links()
    links.slots(root)
    return {leaf for leaf, slot in links.leaves if links.find(slot) != _FIXED}


class _Links:
    """Union-find over the sides of the leaves, where slot 0 stands for every size that a variable gives."""

    def __init__(self) -> None:
        self.parents = [_FIXED]
        self.leaves: list[tuple[ex.Node, int]] = []

    def find(self, slot: int) -> int:
        while self.parents[slot] != slot:
            slot = self.parents[slot]
        return slot

    def join(self, first: int, second: int) -> None:
        low, high = sorted((self.find(first), self.find(second)))
        self.parents[high] = low

    def slots(self, node: ex.Node, is_term: bool = False) -> _Slots:
        kind = type(node)
        is_unit = kind is ex.Row and type(node.args[0]) is ex.Identity
        if is_unit or kind in (ex.Identity, ex.Ones, ex.Zeros):
            slot = len(self.parents)
            self.parents.append(slot)
            self.leaves.append((node, slot))
            if kind is ex.Zeros and not is_term:
                return _FIXED, _FIXED
            return slot, _FIXED if is_unit or kind is ex.Ones else slot
        if kind is ex.Defined:
            return _FIXED, _FIXED
        parts = [self.slots(arg, kind in _SAME_SHAPE) for arg in node.args]
        if kind is ex.NormalDensity:
            self.join(parts[0][0], parts[2][0])
        if kind in _SAME_SHAPE:
            return self._alike(node, parts)
        if kind is ex.Product:
            arrays = [slots for slots, factor in zip(parts, node.args, strict=True) if not factor.is_scalar]
            for left, right in itertools.pairwise(arrays):
                self.join(left[1], right[0])
            return (arrays[0][0], arrays[-1][1]) if arrays else (_FIXED, _FIXED)
        if kind is ex.Transpose:
            return parts[0][1], parts[0][0]
        # A block prints its own leaves with their sizes; anything else is taken as open if a part of it is.
        return parts[0] if kind in _PASSING else (_FIXED, _FIXED)

    def _alike(self, node: ex.Node, parts: list[_Slots]) -> _Slots:
        others = [slots for slots, arg in zip(parts, node.args, strict=True) if type(arg) is not ex.Zeros]
        if not others:
            return _FIXED, _FIXED
        for slots, arg in zip(parts, node.args, strict=True):
            if type(arg) is ex.Zeros:
                self.parents[slots[0]] = _FIXED
            else:
                self.join(slots[0], others[0][0])
                self.join(slots[1], others[0][1])
        return others[0]
