import csv
from pathlib import Path

import pytest

from linreg_sym.homework import grade, load_assignment
from tests.homework.course import Course

collect_ignore = ["frozen"]

ASSIGNMENT = r"""
title = "Homework 3"
symbols = "X: N x M; y: N; w: M; lambda: positive"

[[question]]
id = "q1"
prompt = "Give the minimiser of the ridge loss."
points = 2
reference = '(X^T X + \lambda I)^{-1} X^T y'

[[question]]
id = "q2"
prompt = 'Give the gradient of $\frac12 \|Xw - y\|^2$.'
points = 3
reference = 'X^T (Xw - y)'
"""


@pytest.fixture(scope="session")
def assignment_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("assignment") / "hw3.toml"
    path.write_text(ASSIGNMENT)
    return path


@pytest.fixture(scope="session")
def assignment(assignment_file):
    return load_assignment(assignment_file)


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[2] / "examples" / "homework"


@pytest.fixture
def loaded(tmp_path):
    def load(text):
        path = tmp_path / "hw.toml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_assignment(path)

    return load


@pytest.fixture
def graded(assignment, tmp_path):
    """The rows of grades.csv, by student, for files that are written to a folder."""

    def run(files, source="", **options):
        for name, content in files.items():
            path = tmp_path / "class" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        grade(assignment, tmp_path / "class" / source, tmp_path / "out", **options)
        with (tmp_path / "out" / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            return {
                row[0]: dict(zip(("q1", "q2", "total", "review"), row[1:], strict=False))
                for row in [*csv.reader(file)][1:]
            }

    return run


@pytest.fixture
def course(assignment, tmp_path):
    return Course(tmp_path, assignment)
