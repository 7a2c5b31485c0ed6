"""The report as text, JSON and HTML, and the command."""

import json
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import linreg_sym as ls
from linreg_sym.cli import app

ROOT = Path(__file__).parents[2]
EXAMPLE = str(ROOT / "examples" / "notes.md")
BOOK = sorted(set((ROOT / "derivations").glob("*.md")) - {ROOT / "derivations" / "README.md"})
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def run(*arguments):
    return CliRunner().invoke(app, ["audit", *map(str, arguments)])


def test_the_text_has_the_place_the_step_the_slip_and_the_counts():
    report = ls.audit(EXAMPLE)
    lines = str(report).splitlines()
    assert lines[0] == f"{EXAMPLE}:20: different: The two sides differ. A sign is wrong."
    assert lines[1] == r"  X^T X w - X^T y + \lambda w = X^T (Xw + y) + \lambda w"
    assert lines[-1] == f"{EXAMPLE}: 5 steps checked (2 wrong), 3 given, 1 undecided (1 worth a look)."
    assert not report and repr(report) == f"<Report on {lines[-1]}>"


def test_the_counterexample_can_be_redone_in_numpy():
    example = ls.audit(EXAMPLE).blamed[0].counterexample
    X, y, w, lam = (np.array(example.inputs[name]) for name in ("X", "y", "w", "lam"))
    assert example.reference == pytest.approx(X.T @ X @ w - X.T @ y + lam * w)
    assert example.answer == pytest.approx(X.T @ (X @ w + y) + lam * w) and example.answer != example.reference


def test_a_document_stays_text(audit_text):
    report = audit_text("$$ y^T y = <script>alert(1)</script> \x1b[2J $$", name="<b>.md")
    assert "<script>" not in report._repr_html_() and "<b>.md" not in report._repr_html_()
    assert "&lt;b&gt;.md" in report._repr_html_() and "\x1b" not in report.text(everything=True)


def test_the_command(tmp_path):
    sound = tmp_path / "sound.md"
    sound.write_text(r"$$ \nabla_w (w^T A w) = 2 A w $$")
    assert (run(EXAMPLE).exit_code, run(sound).exit_code, run(sound, EXAMPLE).exit_code) == (1, 0, 1)
    assert "suspect: This holds only if A is symmetric" in run(sound).stdout
    assert "given:" in run(EXAMPLE, "--all").stdout and "given:" not in run(EXAMPLE).stdout
    assert "1 step checked (0 wrong)" in run(sound, "--symbols", "w: M; A: M x M symmetric").stdout


def test_json_goes_on_past_a_missing_file(tmp_path):
    result = run(tmp_path / "absent.md", EXAMPLE, "--json")
    missing, report = json.loads(result.stdout)
    assert result.exit_code == 2 and "No such file" in result.stderr and "No such file" in missing["error"]
    assert report["counts"] == {"checked": 5, "right": 3, "wrong": 2, "given": 3, "undecided": 1}
    wrong = [(f["line"], f["status"]) for f in report["findings"] if f["status"] in ("different", "invalid")]
    assert wrong == [(20, "different"), (33, "invalid")]


@pytest.mark.parametrize("page", BOOK, ids=lambda page: page.stem)
def test_every_step_of_the_book_is_decided_and_right(page):
    report = ls.audit(page)
    assert [f.message for f in report.findings if f.status not in ("equal", "given")] == []
    assert report.counts["right"] > report.counts["given"]


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda notebook: notebook.stem)
def test_no_step_of_the_course_is_blamed(notebook):
    assert ls.audit(notebook).blamed == ()


def test_a_folder_and_its_page(tmp_path):
    notes, page = tmp_path / "notes", tmp_path / "audit.html"
    for name in ("a.md", "week/b.qmd", "_build/c.md", ".hidden/d.md", "e.py"):
        (notes / name).parent.mkdir(exist_ok=True)
        (notes / name).write_text(r"$$X^T X w - X^T y = X^T (X w + y)$$")
    result = run(notes, "--json", "--html", page)
    assert result.exit_code == 1 and [Path(r["file"]).name for r in json.loads(result.stdout)] == ["a.md", "b.qmd"]
    assert page.read_text("utf-8").count("mathbackground") == 2 and "<script" not in page.read_text("utf-8")
    assert run(notes / "a.md", "--html", notes / "a.md").exit_code and "$$" in (notes / "a.md").read_text()


@pytest.mark.parametrize(
    "side",
    [r"\href{javascript:x}{y}", r"\text{<img src=x onerror=y>}", r"\style{position:fixed}{y}", r"\text{&lt;b&gt;}"],
)
def test_typesetting_lets_no_markup_through(audit_text, side):
    class Tags(HTMLParser):
        def handle_starttag(self, tag, attributes):
            seen.extend([tag, *(f"{name}={value}" for name, value in attributes)])

    seen = []
    Tags().feed(audit_text(rf"\[ y + y = 2 {side} \]", name="a.tex")._repr_html_())
    assert "math" in seen and not [mark for mark in seen if mark == "img" or "javascript" in mark or "fixed" in mark]


def test_one_file_needs_no_numerics_and_no_processes():
    script = f"import sys, linreg_sym as ls; ls.audit({EXAMPLE!r})._repr_html_(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT).split()
    assert not {"numpy", "scipy", "concurrent.futures.process"} & set(loaded)
