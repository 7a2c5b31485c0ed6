"""`release`: the students' notebook and the instructor's autograder."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from linreg_sym.homework.assignment.loading import load_assignment
from linreg_sym.homework.assignment.questions import Assignment, Question, counted
from linreg_sym.homework.outputs import staged
from linreg_sym.homework.releasing.gradescope import write_autograder
from linreg_sym.homework.releasing.handout import handed_out
from linreg_sym.homework.releasing.stored import hidden_definitions, public_symbols, stored_text
from linreg_sym.notation import to_latex

_HOW = (
    "Run the next two cells first. Then write each answer under its `%%answer` line, in LaTeX, plain text or NumPy,"
    " and run the cell. It says at once whether the answer matches at a few sample points. That is a self-check,"
    " not a mark. Save the notebook and hand it in."
)


def release(assignment: str | Path, out: str | Path, *, force: bool = False) -> tuple[Path, Path]:
    """Write `student/NAME.ipynb` and `instructor/autograder.zip`, and return their paths."""
    source, out = Path(assignment), Path(out)
    loaded = load_assignment(source)
    notebook, autograder = Path("student", f"{source.stem}.ipynb"), Path("instructor", "autograder.zip")
    with staged(out, notebook, force) as folder:
        for path in (notebook, autograder):
            (folder / path.parent).mkdir()
        (folder / notebook).write_text(json.dumps(_notebook(loaded), indent=1, ensure_ascii=False) + "\n", "utf-8")
        write_autograder(folder / autograder, source)
    return out / notebook, out / autograder


def _notebook(assignment: Assignment) -> dict[str, Any]:
    hidden = {question.id: hidden_definitions(question, assignment) for question in assignment.questions}
    cells = [
        _prose_cell(f"# {assignment.title}", assignment.introduction, _HOW),
        _cell("code", "%load_ext linreg_sym"),
        _cell("code", f"%%homework\n{stored_text(assignment, hidden)}", jupyter={"source_hidden": True}),
    ]
    for question in assignment.questions:
        heading = f"## {question.id} ({counted(question.points, 'point')})"
        symbols = f"<small>Symbols: `{public_symbols(question, hidden[question.id])}`</small>"
        cells.append(_prose_cell(heading, question.prompt, question.instructions, symbols))
        # IPython refuses a cell magic with nothing under it.
        cells.append(_cell("code", f"%%answer {question.id}\n{_template(question)}", editable=True))
    return {
        "cells": [{"id": f"cell-{number}", **cell} for number, cell in enumerate(cells)],
        "metadata": {
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }


def _cell(kind: str, text: str, **metadata: Any) -> dict[str, Any]:
    cell = {"cell_type": kind, "metadata": {"editable": False, "deletable": False, **metadata}}
    outputs: dict[str, Any] = {"execution_count": None, "outputs": []} if kind == "code" else {}
    return {**cell, **outputs, "source": text.splitlines(keepends=True)}


def _template(question: Question) -> str:
    return f"{to_latex(question.chain.start, question.symbols) if question.chain else ''}\n"


def _prose_cell(heading: str, *paragraphs: str) -> dict[str, Any]:
    text = handed_out("\n\n".join(filter(None, paragraphs)))
    return _cell("markdown", f"{heading}\n\n{text}")
