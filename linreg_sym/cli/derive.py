"""`linreg-sym derive`."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Format(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    LATEX = "latex"


class Goal(StrEnum):
    MINIMUM = "minimum"
    GRADIENT = "gradient"
    HESSIAN = "hessian"


def derive(
    name: Annotated[
        str | None,
        typer.Argument(
            help="A name from the catalog or, with --wrt, a loss of your own. Leave it out to list the names.",
            show_default=False,
        ),
    ] = None,
    wrt: Annotated[str | None, typer.Option(help="The unknowns of your loss, such as 'w' or 'w, b'.")] = None,
    symbols: Annotated[str | None, typer.Option(help="Declarations, such as 'X: N x M; y: N; w: M'.")] = None,
    find: Annotated[Goal | None, typer.Option(help="What to derive of your loss. By default, its minimum.")] = None,
    output: Annotated[
        Format, typer.Option("--format", help="Markdown and LaTeX hold the derivation alone.")
    ] = Format.TEXT,
    book: Annotated[
        Path | None, typer.Option(help="Write a Markdown page for every derivation into this folder.")
    ] = None,
) -> None:
    """Show a derivation line by line, compile its results to NumPy, and verify it."""
    from linreg_sym import catalog
    from linreg_sym.derivation import gradient, hessian, minimize

    is_own = wrt is not None or symbols is not None or find is not None
    if is_own and (name is None or wrt is None):
        raise typer.BadParameter("A loss of your own needs both its formula and --wrt.")
    if book is not None:
        if name is not None:
            raise typer.BadParameter("--book writes every derivation, so it takes no name.")
        from linreg_sym.catalog.book import write_book

        typer.echo(f"Wrote {write_book(book)} pages to {book}.")
        return
    if name is None:
        typer.echo("\n".join(f"{part}: {', '.join(names)}" for part, names in catalog.PARTS.items()))
        return
    if not is_own and not re.fullmatch(r"[\w\s-]*", name):
        raise typer.BadParameter("This looks like a loss of your own. Name its unknowns with --wrt.")
    methods = {Goal.MINIMUM: minimize, Goal.GRADIENT: gradient, Goal.HESSIAN: hessian}
    derivation = methods[find or Goal.MINIMUM](name, wrt, symbols) if is_own else catalog.derive(name)
    if output is not Format.TEXT:
        typer.echo(
            derivation.to_markdown() if output is Format.MARKDOWN else derivation.to_latex(standalone=True), nl=False
        )
        return
    from linreg_sym.numeric import CompileError, lambdify

    typer.echo(derivation)
    for key, formula in derivation.results.items():
        heading = f"{key}, compiled to NumPy"
        try:
            code = lambdify(formula).standalone.rstrip()
        except CompileError as error:
            code = f"There is no code for it. {error}"
        typer.echo(f"\n{heading}\n{'-' * len(heading)}\n\n{code}")
    report = derivation.verify()
    typer.echo(f"\nVerification\n------------\n\n{report}")
    raise typer.Exit({"passed": 0, "failed": 1, "undecided": 3}[report.status])
