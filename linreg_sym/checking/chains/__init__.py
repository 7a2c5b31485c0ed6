"""`check_steps`: a chain of relations, or a list of equations, judged step by step."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from linreg_sym import expr as ex
from linreg_sym.checking.chains.lines import Line, Reader
from linreg_sym.checking.chains.linking import Link, links_in
from linreg_sym.checking.chains.rows import rows_of, symbols_for
from linreg_sym.checking.judging import refusal
from linreg_sym.checking.reasoning import unknown_named
from linreg_sym.checking.report import ChainReport, StepVerdict
from linreg_sym.checking.verdict import Mistake, Verdict
from linreg_sym.checking.wording import LINE
from linreg_sym.notation import Symbols, declare

__all__ = ["ChainReport", "Line", "StepVerdict", "check_steps"]

_MOST_EXPLAINED = 8


def check_steps(
    latex: str, symbols: str | Symbols | None = None, wrt: str | ex.Node | Sequence[str | ex.Node] | None = None
) -> ChainReport:
    r"""Judge each step of a chain against the line before it.

    `wrt` names the variable that ∝, + const and lists of equations refer to. A bad chain gives a report; a bad
    declaration or `wrt` raises `NotationError`.

    >>> check_steps(r"(a + b)^2 = (a + b)(a + b) = a^2 + b^2", "a, b: scalar").first_wrong
    2
    """
    if not isinstance(latex, str):
        raise ex.NotationError(f"A chain must be text, not {type(latex).__name__}.")
    table = None if symbols is None else declare(symbols)
    try:
        rows = rows_of(latex, table)
    except ex.NotationError as error:
        return ChainReport(latex, (), (), table or Symbols(), obstacle=str(error))
    table = table or symbols_for(rows, wrt if isinstance(wrt, str) else "")
    reader = Reader(table, unknown_named(wrt, table), is_inferred=symbols is None)
    links, lines = links_in(rows, reader)
    steps = tuple(_steps(links, reader))
    unknown = next((link.wrt for link in links if link.wrt and link.needs_wrt), reader.wrt)
    shown = unknown[0] if unknown and len(unknown) == 1 else None
    return ChainReport(latex, steps, tuple(lines), reader.symbols, table if symbols is None else None, shown)


def _steps(links: list[Link], reader: Reader) -> Iterator[StepVerdict]:
    wrong = 0
    for number, link in enumerate(links, 1):
        verdict = _judged(link, reader)
        wrong += verdict.status in ("different", "invalid")
        if wrong > _MOST_EXPLAINED:
            verdict = verdict.replace(mistake=None, counterexample=None)
        given = link.given and link.after.error is None
        yield StepVerdict(verdict.replace(roles=LINE), number, link.relation, link.before, link.after, given)


def _judged(link: Link, reader: Reader) -> Verdict:
    before, after = link.before, link.after
    if after.error is not None:
        return _refused(after, before.node, reader)
    if link.verdict is not None:
        return link.verdict
    if before.error is not None and link.opens:
        return _refused(before, after.node, reader)
    if before.node is None or after.node is None:
        fault = "cannot be read" if isinstance(before.error, ex.Unreadable) else "has no meaning"
        return Verdict("undecided", f"The line before {fault}, so this one cannot be compared with it.")
    verdict = reader.judge(before.node, after.node, link.relation, link.wrt)
    if verdict.status == "different" and link.excuse:
        return Verdict("undecided", f"This does not hold as it stands, but {link.excuse}.", answer=verdict.answer)
    return verdict


def _refused(line: Line, neighbour: ex.Node | None, reader: Reader) -> Verdict:
    assert line.error is not None

    def mistake(_: object) -> Mistake | None:
        from linreg_sym.checking.mistakes.search import find_mistake_in_text

        return None if neighbour is None else find_mistake_in_text(line.text, neighbour, reader.symbols)

    verdict = refusal(line.error, line.source)
    return verdict.replace(mistake=mistake) if verdict.status == "invalid" else verdict
