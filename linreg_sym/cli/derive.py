"""`linreg-sym derive`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Format(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    LATEX = "latex"


def derive(
    name: Annotated[str | None, typer.Argument(help="Leave it out to list the names.", show_default=False)] = None,
    output: Annotated[
        Format, typer.Option("--format", help="Markdown and LaTeX hold the derivation alone.")
    ] = Format.TEXT,
    book: Annotated[
        Path | None, typer.Option(help="Write a Markdown page for every derivation into this folder.")
    ] = None,
) -> None:
    """Show a derivation line by line, compile its results to NumPy, and verify it."""
    from linreg_sym import catalog

    if book is not None:
        if name is not None:
            raise typer.BadParameter("--book writes every derivation, so it takes no name.")
        from linreg_sym.catalog.book import write_book

        typer.echo(f"Wrote {write_book(book)} pages to {book}.")
        return
    if name is None:
        typer.echo("\n".join(f"{part}: {', '.join(names)}" for part, names in catalog.PARTS.items()))
        return
    derivation = catalog.derive(name)
    if output is not Format.TEXT:
        typer.echo(
            derivation.to_markdown() if output is Format.MARKDOWN else derivation.to_latex(standalone=True), nl=False
        )
        return
    from linreg_sym.numeric import lambdify

    typer.echo(derivation)
    for key, formula in derivation.results.items():
        heading = f"{key}, compiled to NumPy"
        typer.echo(f"\n{heading}\n{'-' * len(heading)}\n\n{lambdify(formula).standalone.rstrip()}")
    report = derivation.verify()
    typer.echo(f"\nVerification\n------------\n\n{report}")
    raise typer.Exit({"passed": 0, "failed": 1, "undecided": 3}[report.status])
