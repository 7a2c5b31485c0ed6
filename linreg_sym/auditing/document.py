"""An audit from start to end: formulas, chains, symbols and definitions, and then the findings."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from os import PathLike, fspath
from pathlib import Path

from linreg_sym import expr as ex
from linreg_sym.auditing.chains import chains_in
from linreg_sym.auditing.facts import Facts
from linreg_sym.auditing.findings import Finding, Report
from linreg_sym.auditing.roles import Judge
from linreg_sym.auditing.symbols.assignment import Tables
from linreg_sym.auditing.unstated_assumptions import cues_in
from linreg_sym.auditing.vocabulary import Wording
from linreg_sym.documents import Display, Passage, cells_in, displays_in, passages_of
from linreg_sym.notation import Symbols, declare

MAX_FILE_BYTES = 200_000_000
MAX_TEXT_LENGTH = 5_000_000
_DIRECTIVE = re.compile(r"\s*linreg-sym\s+symbols\s*:(.*)", re.DOTALL | re.IGNORECASE)


def audit(path: str | PathLike[str], symbols: str | Symbols | None = None) -> Report:
    """Check the displayed formulas of a Markdown, LaTeX, HTML or text file, or of a notebook.

    `symbols` are declarations, and outrank those in the document's comments.
    """
    name, given = fspath(path), declare(symbols or "")
    try:
        passages = _passages(Path(name))
    except OSError as error:
        raise ex.LinregError(f"{name}: {error.strerror}.") from None
    except ex.LinregError as error:
        raise type(error)(f"{name}: {error}") from None
    displays = list(_with_symbols(passages, given, name))
    prose = " ".join(passage.text for passage in passages).lower()
    return _audit(name, displays, prose)


def _passages(path: Path) -> list[Passage]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ex.LimitExceeded(f"The file is larger than {MAX_FILE_BYTES:,} bytes, which is the limit.")
    return list(passages_of(cells_in(path.read_bytes(), path.suffix, MAX_TEXT_LENGTH), path=path))


def _with_symbols(passages: Sequence[Passage], given: Symbols, name: str) -> Iterator[tuple[Display, Symbols]]:
    """Each formula with the declarations that stand before it. A document's only comment holds all through it."""
    comments = [
        (passage.cell.number or 0, line, directive[1])
        for passage in passages
        for line, comment in passage.comments
        if (directive := _DIRECTIVE.match(comment))
    ]
    declared = symbols = given
    pending = comments[::-1]
    for display in (display for passage in passages for display in displays_in(passage)):
        while pending and (len(comments) == 1 or pending[-1][:2] <= (display.cell or 0, display.first_line)):
            cell, line, text = pending.pop()
            try:
                declared = declared.declare(text)
                symbols = declared.declare(str(given)) if given.names else declared
            except ex.NotationError as error:
                place = Finding("invalid", "", line, None if display.cell is None else cell, "").location(name)
                raise ex.NotationError(f"{place}: {error}") from None
        yield display, symbols


def _audit(name: str, displays: Sequence[tuple[Display, Symbols]], prose: str) -> Report:
    formulas = [display for display, _ in displays]
    wording, facts = Wording((display.source for display in formulas), prose), Facts()
    chains, refused = chains_in(displays, wording)
    tables = Tables(wording, facts, formulas)
    tables.read(chains)
    findings = list(Judge(chains, facts, cues_in(prose)).findings())
    findings += [Finding("undecided", d.fault, d.first_line, d.cell, " ".join(d.source.split())) for d in refused]
    findings.sort(key=lambda finding: (finding.cell or 0, finding.line))
    return Report(name, tuple(findings), str(Symbols(tables.inferred)))
