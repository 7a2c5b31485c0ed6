"""A derivation as a sequence of paragraphs and displays, which each kind of output then spells in its own way."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from linreg_sym import algebra
from linreg_sym import expr as ex
from linreg_sym.derivation.board import Chain
from linreg_sym.derivation.steps import Step
from linreg_sym.notation import Formula, Symbols, to_latex, to_unicode

# In the units of `length`, about one for each letter.
WIDEST_ROW = 44
_WIDEST_HEAD = 16


class Spelling(NamedTuple):
    printer: Callable[[ex.Node, Symbols], str]
    signs: dict[str, str]


LATEX = Spelling(to_latex, {relation: relation.latex for relation in ex.Relation})
UNICODE = Spelling(to_unicode, {relation: relation.sign for relation in ex.Relation})


class Row(NamedTuple):
    """What stands left of the alignment mark, and right of it in one or more pieces."""

    left: str
    right: list[str]
    reason: algebra.Remark | None = None


def row_of(step: Step, spelling: Spelling) -> Row:
    def show(node: ex.Node) -> str:
        return spelling.printer(node, step.symbols)

    node, reason = step.shown, None if step.opens else step.why
    if type(node) is ex.Equation:
        # Printed whole, the sides size each other's 0 and I.
        left, right = _sides(node, show)
        if step.opens:
            return Row(left, [f"{spelling.signs[ex.Relation.DEMANDS]} {right}"])
        return Row(f"{spelling.signs[ex.Relation.IFF]} {left}", [f"= {right}"], reason)
    if step.relation == "start":
        return Row(show(node), [])
    first, *rest = _pieces(node, show)
    return Row(show(step.name) if step.name else "", [f"{spelling.signs[step.relation]} {first}", *rest], reason)


def _sides(equation: ex.Equation, show: Callable[[ex.Node], str]) -> tuple[str, str]:
    whole, left = show(equation), show(equation.left)
    place = len(left) if whole.startswith(f"{left} = ") else whole.index(" = ")
    return whole[:place], whole[place + 3 :]


def _pieces(node: ex.Node, show: Callable[[ex.Node], str]) -> list[str]:
    """The formula, cut between its terms if it is too long for one row."""
    whole = show(node)
    if type(node) is not ex.Sum or algebra.length(node) <= WIDEST_ROW:
        return [whole]
    cuts, used = [0], 0.0
    for count, term in enumerate(node.args):
        if used and used + algebra.length(term) > WIDEST_ROW and type(term) is not ex.AnyConstant:
            before = show(ex.Sum(*node.args[:count]))
            if whole.startswith(before):
                cuts.append(len(before))
                used = 0.0
        used += algebra.length(term) + 0.5
    return [whole[a:b].strip() for a, b in zip(cuts, [*cuts[1:], None], strict=True)]


def rows_of(chain: Chain, spelling: Spelling) -> list[Row]:
    """One row for each step, except that a short opening formula shares its row with the next."""
    rows = [row_of(step, spelling) for step in chain]
    if chain[0].relation != "start" or len(rows) == 1:
        return rows
    if algebra.length(chain[0].formula.expr) > _WIDEST_HEAD:
        return [Row("", [rows[0].left]), *rows[1:]]
    return [rows[1]._replace(left=rows[0].left), *rows[2:]]


def definition_rows(chain: Chain, spelling: Spelling) -> list[Row]:
    definitions = (
        Step(ex.Relation.DEFINES, Formula(name.body, step.symbols), algebra.Remark(""), name=name)
        for step in chain
        for name in step.definitions
    )
    return [row_of(definition, spelling) for definition in definitions]


def groups(chains: tuple[Chain, ...]) -> Iterator[list[Chain]]:
    """The chains in the groups that share a display: definitions with nothing said between them do."""
    group: list[Chain] = []
    for chain in chains:
        first, last = chain[0], group[-1][-1] if group else None
        is_silent = not first.why.template and not first.heading
        if last and not (is_silent and first.relation == last.relation == ":=" and not last.remarks):
            yield group
            group = []
        group.append(chain)
    yield group


def new_laws(steps: list[Step], seen: set[algebra.Law]) -> list[algebra.Law]:
    """The laws that these steps use for the first time. They are added to `seen`."""
    laws = [law for law in dict.fromkeys(law for step in steps for law in step.laws) if law not in seen]
    seen.update(laws)
    return laws
