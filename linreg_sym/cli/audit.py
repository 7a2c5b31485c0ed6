"""`linreg-sym audit`."""

import json
from pathlib import Path
from typing import Annotated

import typer


def audit(
    paths: Annotated[
        list[Path],
        typer.Argument(help="Markdown, LaTeX, HTML or text files, notebooks, or folders.", metavar="PATH..."),
    ],
    symbols: Annotated[str | None, typer.Option(help='Declarations, such as "X: N x M; y: N".')] = None,
    everything: Annotated[bool, typer.Option("--all", help="Show every finding, not only the alarms.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list, with one report for each file.")] = False,
    html: Annotated[
        Path | None, typer.Option(help="Also write a report with the steps typeset.", metavar="FILE")
    ] = None,
) -> None:
    """Find the false steps in documents. The exit status is 1 if there is one, and 2 if a file cannot be read."""
    from rich.console import Console
    from rich.progress import track

    from linreg_sym import expr as ex
    from linreg_sym.auditing import as_page
    from linreg_sym.auditing.folders import audit_all, documents_in
    from linreg_sym.notation import declare

    declare(symbols or "")
    files, console = documents_in(paths), Console(stderr=True)
    if html and html.exists() and any(file.exists() and html.samefile(file) for file in files):
        raise ex.LinregError(f"{html} is one of the documents. Choose another file for the report.")
    is_quiet = len(files) == 1 or not console.is_terminal
    running = track(
        audit_all(files, symbols or ""), "Auditing", len(files), console=console, transient=True, disable=is_quiet
    )
    outcomes = list(running)
    for outcome in outcomes:
        if isinstance(outcome, str):
            typer.echo(outcome, err=True)
        elif not as_json:
            typer.echo(outcome.text(everything))
    if as_json:
        pairs = zip(files, outcomes, strict=True)
        results = [{"file": str(file), "error": one} if isinstance(one, str) else one.as_dict() for file, one in pairs]
        typer.echo(json.dumps(results, ensure_ascii=False, indent=2))
    errors = [outcome for outcome in outcomes if isinstance(outcome, str)]
    if html:
        html.write_text(as_page([one for one in outcomes if not isinstance(one, str)], errors), encoding="utf-8")
    raise typer.Exit(2 if errors else int(not all(outcomes)))
