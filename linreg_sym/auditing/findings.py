"""What an audit says about one relation, and about a whole document."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from linreg_sym.auditing.typesetting import Typeset
from linreg_sym.checking import Counterexample
from linreg_sym.checking.rendering import Card, Echo, Heading, Listing, as_html_text, printable

Status = Literal["equal", "different", "invalid", "given", "undecided"]
_HEAD = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>Audit</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 1rem/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
h2 { font-size: 1.1rem; margin-top: 2.5rem; overflow-wrap: anywhere }
pre { overflow-x: auto }
summary { cursor: pointer }
</style></head>"""


@dataclass(frozen=True)
class Finding:
    """`line` counts from 1, and within the cell in a notebook; `cell` counts all of a notebook's cells from 0."""

    status: Status
    message: str
    line: int
    cell: int | None
    step: str
    mistake: str | None = None
    counterexample: Counterexample | None = field(default=None, repr=False)
    place: tuple[int, int] | None = None
    """Where the faulty part stands in `step`."""
    suspect: bool = False
    """Whether an undecided step is worth a look."""
    repair: str | None = None
    """The faulty side after the one edit that mends the step."""
    excuse: str | None = None
    """The name of the rule that keeps a failing step from being blamed."""

    @property
    def is_blamed(self) -> bool:
        return self.status in ("different", "invalid")

    def as_dict(self) -> dict[str, Any]:
        plain = {
            name: getattr(self, name)
            for name in ("status", "line", "cell", "step", "message", "mistake", "suspect", "repair", "excuse")
        }
        example = self.counterexample and self.counterexample.as_dict()
        return plain | {"place": self.place and list(self.place), "counterexample": example}

    def location(self, path: str) -> str:
        return f"{path}:{self.line}" if self.cell is None else f"{path}:cell {self.cell}:{self.line}"

    def card(self, path: str) -> Card:
        heading = Heading(
            self.status, "suspect:" if self.suspect else f"{self.status}:", self.message, f"{self.location(path)}:"
        )
        examples = [] if self.counterexample is None else [Listing("Counterexample", str(self.counterexample))]
        repairs = [Echo("With one edit:", self.repair)] if self.repair else []
        return Card(heading, [Typeset(self.step, self.place), *repairs, *examples])


@dataclass(frozen=True, repr=False)
class Report:
    """Truthy if no step is blamed, which is not to say that every step was checked: see `counts`."""

    path: str
    findings: tuple[Finding, ...]
    inferred: str = ""
    """How the symbols that nobody declared were read."""

    @property
    def blamed(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.is_blamed)

    @property
    def suspects(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.suspect)

    @property
    def alarms(self) -> tuple[Finding, ...]:
        """The blamed steps and the suspects, in the document's order."""
        return tuple(finding for finding in self.findings if finding.is_blamed or finding.suspect)

    @property
    def counts(self) -> dict[str, int]:
        """`checked` is `right` and `wrong` together."""
        found, wrong = Counter(finding.status for finding in self.findings), len(self.blamed)
        decided = {"checked": found["equal"] + wrong, "right": found["equal"], "wrong": wrong}
        return decided | {"given": found["given"], "undecided": found["undecided"]}

    @property
    def summary(self) -> str:
        if not self.findings:
            return "No displayed relation was found, so nothing was checked."
        counts = self.counts
        checked = (
            f"{counts['checked']} {'step' if counts['checked'] == 1 else 'steps'} checked ({counts['wrong']} wrong)"
        )
        suspects = f" ({len(self.suspects)} worth a look)" if self.suspects else ""
        return f"{checked}, {counts['given']} given, {counts['undecided']} undecided{suspects}."

    def as_dict(self) -> dict[str, Any]:
        findings = [finding.as_dict() for finding in self.findings]
        return {"file": self.path, "counts": self.counts, "inferred": self.inferred or None, "findings": findings}

    def text(self, everything: bool = False) -> str:
        """The blamed steps and the suspects, or with `everything` all the findings, and then the counts."""
        blocks = [finding.card(self.path).text() for finding in (self.findings if everything else self.alarms)]
        ending = [f"Symbols, as inferred: {self.inferred}"] if self.inferred else []
        ending.append(f"{printable(self.path)}: {self.summary}")
        return "\n\n".join([*blocks, "\n".join(ending)])

    def __bool__(self) -> bool:
        return not self.blamed

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<Report on {self.path}: {self.summary}>"

    def _repr_html_(self) -> str:
        parts = [finding.card(self.path).html() for finding in self.alarms]
        for status in ("undecided", "given", "equal"):
            if rows := [
                finding.card(self.path).html()
                for finding in self.findings
                if finding.status == status and not finding.suspect
            ]:
                parts.append(f"<details><summary>{len(rows)} {status}</summary>{''.join(rows)}</details>")
        if self.inferred:
            parts.append(f"<div>{Echo('Symbols, as inferred:', self.inferred).html()}</div>")
        return f"<div>{''.join(parts)}<div><b>{as_html_text(printable(self.path))}</b>: {self.summary}</div></div>"


def as_page(reports: Sequence[Report], errors: Sequence[str] = ()) -> str:
    """One HTML file that needs no script and no network. The documents with the most alarms come first."""
    ranked = sorted(reports, key=lambda report: (-len(report.blamed), -len(report.suspects)))
    wrong, suspects = (sum(len(getattr(report, tier)) for report in reports) for tier in ("blamed", "suspects"))
    parts = [f"<h1>Audit</h1><p>Files: {len(reports)}. Wrong steps: {wrong}. Worth a look: {suspects}.</p>"]
    parts += [as_html_text(printable(error), "p") for error in errors]
    parts += [as_html_text(printable(report.path), "h2") + report._repr_html_() for report in ranked]
    return f"{_HEAD}<body>{''.join(parts)}</body></html>\n"
