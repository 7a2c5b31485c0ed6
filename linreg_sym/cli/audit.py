"""`linreg-sym audit`."""

import json
from pathlib import Path
from typing import Annotated

import typer


def audit(
    files: Annotated[
        list[Path], typer.Argument(help="Markdown, LaTeX, HTML or text files, or notebooks.", metavar="FILE...")
    ],
    symbols: Annotated[str | None, typer.Option(help='Declarations, such as "X: N x M; y: N".')] = None,
    everything: Annotated[bool, typer.Option("--all", help="Show every finding, not only the wrong steps.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list, with one report for each file.")] = False,
) -> None:
    """Find the false steps in documents. The exit status is 1 if there is one, and 2 if a file cannot be read."""
    from linreg_sym import auditing
    from linreg_sym import expr as ex
    from linreg_sym.notation import declare

    declared, results, status = declare(symbols or ""), [], 0
    for file in files:
        try:
            report = auditing.audit(file, declared)
        except ex.LinregError as error:
            typer.echo(error, err=True)
            results.append({"file": str(file), "error": str(error)})
            status = 2
            continue
        status = max(status, int(not report))
        results.append(report.as_dict())
        if not as_json:
            typer.echo(report.text(everything))
    if as_json:
        typer.echo(json.dumps(results, ensure_ascii=False, indent=2))
    raise typer.Exit(status)
