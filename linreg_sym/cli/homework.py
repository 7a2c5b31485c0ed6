"""`linreg-sym grade` and `linreg-sym release`."""

from pathlib import Path
from typing import Annotated

import typer

_Assignment = Annotated[Path, typer.Argument(help="The assignment's TOML file.")]
_Out = Annotated[Path, typer.Option(help="The folder to write to.")]


def grade(
    assignment: _Assignment,
    submissions: Annotated[Path, typer.Argument(help="A folder, a zip or one file; also from Canvas or Moodle.")],
    out: _Out,
    force: Annotated[bool, typer.Option("--force", help="Replace an earlier grades.csv.")] = False,
    gradescope: Annotated[bool, typer.Option("--gradescope", help="Write Gradescope's results.json too.")] = False,
    student: Annotated[str | None, typer.Option(metavar="NAME", help="Take all the files as this student's.")] = None,
) -> None:
    """Mark submissions, and write grades.csv, feedback pages and a class summary."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from linreg_sym import homework
    from linreg_sym.homework.assignment.questions import counted

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    # The bar is drawn by this thread alone, as the workers may be forked.
    with Progress(
        *columns, console=console, transient=True, auto_refresh=False, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Marking", total=None)

        def show(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total, refresh=done % (total // 200 + 1) == 0)
            if not console.is_terminal and done % max(100, total // 10) == 0 < done:
                typer.echo(f"Marked {done} of {total}.", err=True)

        results = homework.grade(
            assignment, submissions, out, force=force, gradescope=gradescope, student=student, progress=show
        )
    flagged = sum(bool(result.review) for result in results)
    typer.echo(f"Marked {counted(len(results), 'submission')}, of which {flagged or 'none'} to review.")
    typer.echo(f"Marks:    {out / 'grades.csv'}\nSummary:  {out / 'summary.html'}\nFeedback: {out / 'feedback'}")


def release(
    assignment: _Assignment,
    out: _Out,
    force: Annotated[bool, typer.Option("--force", help="Replace an earlier notebook.")] = False,
) -> None:
    """Write the students' notebook and the Gradescope autograder."""
    from linreg_sym import homework

    notebook, autograder = homework.release(assignment, out, force=force)
    typer.echo(f"Hand out:  {notebook}\nKeep back: {autograder} (it holds the references)")
