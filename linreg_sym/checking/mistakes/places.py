"""Where a slip stands in the text: at the pieces that its repair changes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from linreg_sym.checking.verdict import Span
from linreg_sym.notation import Syntax

Path = tuple[int, ...]


class Run(NamedTuple):
    """The piece at a path, with the siblings after it that make up the length."""

    path: Path
    length: int = 1


def at(root: Syntax, path: Path) -> Syntax:
    for step in path:
        root = root.children[step]
    return root


def changed(old: Syntax, new: Syntax, path: Path = ()) -> Run:
    """The least part of `old` that is different in `new`; of several that lie apart, the first."""
    ours, theirs = old.children, new.children
    if (old.kind, old.value) != (new.kind, new.value) or not ours or old in theirs or new in ours:
        return Run(path)
    start = _in_common(ours, theirs)
    after = _in_common(ours[start:][::-1], theirs[start:][::-1])
    ours, theirs = ours[start : len(ours) - after], theirs[start : len(theirs) - after]
    if len(ours) == len(theirs) > 0 and Counter(ours) != Counter(theirs):
        pairs = {(*path, spot): pair for spot, pair in enumerate(zip(ours, theirs, strict=True), start)}
        runs = [changed(one, other, inner) for inner, (one, other) in pairs.items() if one != other]
        if len(runs) < len(ours) or any(len(run.path) > len(path) + 1 for run in runs):
            # Where a and b change roles, a + b changes to no effect.
            return min(runs, key=lambda run: _have_the_same_leaves(*pairs[run.path[: len(path) + 1]]))
    return Run(path) if len(ours) == 0 or len(ours) == len(old.children) > 1 else Run((*path, start), len(ours))


def _have_the_same_leaves(one: Syntax, other: Syntax) -> bool:
    ours, theirs = (Counter(piece.value for piece in side.walk() if not piece.children) for side in (one, other))
    return ours == theirs


def _in_common(ours: Sequence[object], theirs: Sequence[object]) -> int:
    pairs = zip(ours, theirs, strict=False)
    return next((spot for spot, (one, other) in enumerate(pairs) if one != other), min(len(ours), len(theirs)))


def around(one: Run, other: Run) -> Run:
    """The least run that holds both."""
    depth = _in_common(one.path, other.path)
    if depth == min(len(one.path), len(other.path)):
        return min(one, other, key=lambda run: (len(run.path), -run.length))
    first = min(run.path[depth] for run in (one, other))
    end = max(run.path[depth] + (run.length if len(run.path) == depth + 1 else 1) for run in (one, other))
    return Run((*one.path[:depth], first), end - first)


def span_of(root: Syntax, run: Run, *, signed: bool = False) -> Span | None:
    """With `signed`, a term is taken from where the one before it ends, as the tree holds no plus signs."""
    while run.path and (outer := at(root, run.path[:-1])).kind == "bracket" and outer.value in ("(", "["):
        run = Run(run.path[:-1])
    siblings, spot = (at(root, run.path[:-1]).children, run.path[-1]) if run.path else ((root,), 0)
    first, last = siblings[spot], siblings[spot + run.length - 1]
    if not first.start < first.end <= last.end:
        return None  # The piece was put in by a program.
    parent = at(root, run.path[:-1])
    lacks_its_sign = parent.kind == "array_sum" or (parent.kind == "sum" and first.kind != "neg")
    is_after = spot > 0 and 0 < siblings[spot - 1].end <= first.start
    return siblings[spot - 1].end if signed and lacks_its_sign and is_after else first.start, last.end
