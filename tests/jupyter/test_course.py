"""The notebooks as files, the exercises in them, and `linreg-sym lab`. nbval runs the notebooks themselves."""

import os
import re
import sys
from itertools import pairwise
from pathlib import Path

import nbformat
import pytest
from jupyterlab.labapp import LabApp
from typer.testing import CliRunner

import linreg_sym as ls
from linreg_sym.cli import app
from linreg_sym.jupyter import copy_course, course_notebooks, exercise
from tests.jupyter.execute import METADATA, WIDGET_VIEW

NOTEBOOKS = {path.name: nbformat.read(path, as_version=4) for path in course_notebooks()}
ANSWERS = {
    "00": ["(X^T X + lambda I)^-1 (X^T y + lambda m)"],
    "01": ["a = x^T y / ||x||^2", "2/N X^T (X w - y)"],
    "02": ["1/N sum_{i=1}^N y_i", "(Phi^T Phi)^-1 Phi^T (y - b)"],
    "03": ["(Phi^T Phi + lambda D^T D)^-1 Phi^T y", "(Phi^T Phi + N lambda I)^-1 Phi^T y"],
    "04": ["(Phi^T C^-1 Phi)^-1 Phi^T C^-1 y", "(beta Phi^T Phi + alpha I)^-1 (beta Phi^T y + alpha m)"],
    "05": ["mu^2 / (mu^2 + sigma^2)", "sigma^2 (Phi^T Phi)^-1"],
    "06": ["S^-1 + beta phi phi^T", "m + S phi (t - phi^T m) / (1/beta + phi^T S phi)"],
    "07": ["2 X^T (X w - y) / (1 + ||X w - y||^2)"],
    "08": ["(X^T X + lambda D)^-1 X^T y"],
    "09": ["x / ||x||^2", "M sigma^2"],
    "10": ["1_N^T Omega^-1 y / (1_N^T Omega^-1 1_N)", "v + (1 - 1_M^T v)/M 1_M"],
    "11": ["b x^T z / (x^T x)", "U^T y / (1 + lambda)"],
    "12": ["r^T X g / ||X g||^2", "(P - P x x^T P / (gamma + x^T P x)) / gamma"],
    "13": ["X^T (sigmoid(X w) - y) + lambda w", "(K + sigma^2 I)^-1 y"],
}


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_is_executed_and_holds_nothing_of_the_machine(name):
    notebook = NOTEBOOKS[name]
    cells = code_cells(notebook)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert notebook.metadata == METADATA and not any(cell.metadata for cell in notebook.cells)
    assert not any("NBVAL" in cell.source for cell in cells)
    for output in (output for cell in cells for output in cell.outputs):
        assert output.output_type != "error" and output.get("name") != "stderr"
        assert WIDGET_VIEW not in output.get("data", {})
    links = re.findall(r"\]\((\S+\.ipynb)\)", "".join(cell.source for cell in notebook.cells))
    assert set(links) <= NOTEBOOKS.keys()


def test_the_course_steps_through_the_whole_catalog():
    shown = {
        output.get("data", {}).get("text/plain")
        for notebook in NOTEBOOKS.values()
        for cell in code_cells(notebook)
        for output in cell.outputs
    }
    assert [name for name in ls.derivations() if f"<Stepper: {ls.derive(name).title}>" not in shown] == []


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_each_exercise_accepts_the_textbook_answer_and_not_its_double(name):
    widgets = []
    namespace = {"ls": ls, "exercise": lambda solution: widgets.append(exercise(solution))}
    for cell in code_cells(NOTEBOOKS[name]):
        if "exercise(" in cell.source:
            exec(cell.source, namespace)
    for widget, answer in zip(widgets, ANSWERS[name[:2]], strict=True):
        widget.entry.value = answer + "\n"
        assert "Right" in widget.parts["feedback"].value
        assert widget.work.submit(f"2 ({answer.removeprefix('a = ')})").status == "different"


def test_every_notebook_is_listed_and_leads_to_the_next():
    welcome, *others = NOTEBOOKS
    manual = (Path(__file__).parents[2] / "docs" / "course.md").read_text("utf-8")
    for name in others:
        assert f"({name})" in NOTEBOOKS[welcome].cells[-1].source and f"/{name})" in manual
    for name, following in pairwise(others):
        assert f"({following})" in NOTEBOOKS[name].cells[-1].source


def test_recursive_least_squares_is_finished_by_the_weights_and_not_by_its_first_line():
    practice = ls.derive("recursive").practice()
    assert practice.submit("P_new = P - P x x^T P / (1 + x^T P x)") and not practice.finished
    assert practice.submit("w_new = w + P x (t - x^T w) / (1 + x^T P x)") and practice.finished


def test_a_copy_has_the_cells_and_gives_no_output_away(tmp_path):
    copied, kept = copy_course(tmp_path / "new" / "folder")
    assert [path.name for path in copied] == list(NOTEBOOKS) and not kept
    for path in copied:
        copy = nbformat.read(path, as_version=4)
        assert [cell.source for cell in copy.cells] == [cell.source for cell in NOTEBOOKS[path.name].cells]
        assert not any(cell.outputs for cell in code_cells(copy))


@pytest.fixture
def launches(monkeypatch):
    launches = []
    monkeypatch.setattr(LabApp, "launch_instance", lambda argv: launches.append(argv))
    return launches


def test_lab_restores_what_is_missing_and_never_overwrites(tmp_path, launches):
    (worked_on, deleted, *_), _ = copy_course(tmp_path)
    worked_on.write_text("my work")
    deleted.unlink()
    result = CliRunner().invoke(app, ["lab", str(tmp_path)])
    assert worked_on.read_text() == "my work" and deleted.exists()
    assert "1 copied" in result.output and len(launches) == 1


@pytest.mark.parametrize("user", [0, 1000])
def test_lab_leaves_the_security_settings_alone(tmp_path, launches, monkeypatch, user):
    monkeypatch.setattr(os, "geteuid", lambda: user, raising=False)
    monkeypatch.chdir(tmp_path)
    CliRunner().invoke(app, ["lab"])
    assert launches == [
        [
            f"--ServerApp.root_dir={Path('linreg-course').resolve()}",
            f"--LabApp.default_url=/lab/tree/{next(iter(NOTEBOOKS))}",
            *["--allow-root"] * (user == 0),
        ]
    ]


def test_without_the_extra_the_message_says_how_to_install_it(tmp_path, launches, monkeypatch):
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    result = CliRunner().invoke(app, ["lab", str(tmp_path / "course")])
    assert isinstance(result.exception, ls.LinregError) and 'pip install ".[lab]"' in str(result.exception)
    assert not launches and not (tmp_path / "course").exists()
    with pytest.raises(ls.LinregError, match="lab"):
        ls.derive("ridge").stepper()
