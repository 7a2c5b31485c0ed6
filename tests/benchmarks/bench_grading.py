"""Grading a class from start to finish, in which no two answers are written alike."""

import csv
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from linreg_sym.homework.reviewing.desk import Desk
from tests.benchmarks.timing import Row, best_of

SYMBOLS = "X: N x M; y: N; t: N positive; w, z: M; lambda, alpha, beta: positive"
RIDGE = r"(X^T X + \lambda I)^{-1} X^T y"
COVARIANCE = r"(\alpha I + \beta X^T X)^{-1}"
START = r"\nabla_w \frac12 \|Xw - y\|^2"
EXPANDED = r"\nabla_w (\frac12 w^T X^T X w - y^T X w + \frac12 y^T y)"
POINTS = 2

# A question's keys, a right answer, one with a wrong sign, and one that is wrong in another way.
QUESTIONS = [
    ({"reference": RIDGE}, r"X^T (X X^T + \lambda I)^{-1} y", r"(X^T X - \lambda I)^{-1} X^T y", "X^T y"),
    ({"reference": "(X^T X)^{-1} X^T y"}, "X^+ y", "-(X^T X)^{-1} X^T y", "X^T X X^T y"),
    ({"reference": r"\|Xw - y\|^2"}, "w^T X^T X w - 2 y^T X w + y^T y", r"\|Xw + y\|^2", r"\|Xw - y\|"),
    (
        {"reference": r"X^T (Xw - y) + \lambda w"},
        r"(X^T X + \lambda I) w - X^T y",
        r"X^T (Xw - y) - \lambda w",
        "X^T y",
    ),
    ({"reference": COVARIANCE}, r"\beta^{-1} (X^T X + \alpha / \beta I)^{-1}", f"-{COVARIANCE}", r"\beta X^T X"),
    (
        {"reference": rf"1 / \beta + z^T {COVARIANCE} z"},
        rf"\mathrm{{tr}}({COVARIANCE} z z^T) + \beta^{{-1}}",
        rf"1 / \beta - z^T {COVARIANCE} z",
        f"z^T {COVARIANCE} z",
    ),
    (
        {"reference": "(X^T diag(t) X)^{-1} X^T diag(t) y"},
        r"(X^T diag(t) X)^{-1} X^T (t \odot y)",
        "-(X^T diag(t) X)^{-1} X^T diag(t) y",
        "(X^T X)^{-1} X^T diag(t) y",
    ),
    (
        {"reference": r"\frac{N}{2} \ln \beta - \frac{\beta}{2} \|Xw - y\|^2"},
        r"\frac12 (N \ln \beta - \beta \sum_i (w^T x_i - y_i)^2)",
        r"\frac{N}{2} \ln \beta + \frac{\beta}{2} \|Xw - y\|^2",
        r"\frac{M}{2} \ln \beta - \frac{\beta}{2} \|Xw - y\|^2",
    ),
    ({"reference": r"N / \|Xw - y\|^2"}, r"(\frac1N \sum_i (y_i - w^T x_i)^2)^{-1}", r"N / \|Xw + y\|^2", "N / y^T y"),
    ({"reference": "X^T (Xw - y)", "start": START}, "X^T X w - X^T y", "X^T X w + X^T y", None),
]
SURROUNDINGS = ["{}", "${}$", "The result is $${}$$", r"I get \[ {} \] as in the lecture."]


def assignment_text():
    tables = [
        f'[[question]]\nid = "q{number}"\npoints = {POINTS}\n' + "".join(f"{k} = '{v}'\n" for k, v in keys.items())
        for number, (keys, *_) in enumerate(QUESTIONS, 1)
    ]
    return "\n".join([f'symbols = "{SYMBOLS}"\ncredit = {{ sign = 0.5 }}\n', *tables])


def write_class(folder, size):
    """Seven answers in ten are right. Each carries a factor of 1 that no other student has, so none can be reused."""
    chance, expected = random.Random(size), {}
    for number in range(2, size + 2):
        answers, marks = [], []
        for place, (keys, *formulas) in enumerate(QUESTIONS, 1):
            kind = chance.choices((0, 1, 2), (7, 2, formulas[2] is not None))[0]
            text = rf"\frac{{{number}}}{{{number}}} \left( {formulas[kind]} \right)"
            text = f"{START} = {EXPANDED} = {text}" if "start" in keys else text
            answers.append(f"q{place}: {chance.choice(SURROUNDINGS).format(text)}\n")
            marks.append(POINTS * (1, 0.5, 0)[kind])
        (folder / f"student-{number}.md").write_text("\n".join(answers))
        expected[f"student-{number}"] = marks
    return expected


def timed_grade(folder, source):
    """The seconds on the clock and of all processes, and the most megabytes that one process held."""
    command = [sys.executable, "-m", "linreg_sym", "grade", "assignment.toml", source, "--out", "marks"]
    began = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - began
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def settled_marks(folder):
    with (folder / "marks" / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if not row["review"]]
    return {row["student"]: [float(row[f"q{n}"]) for n in range(1, len(QUESTIONS) + 1)] for row in rows}


def graded(folder, size, target=""):
    (folder / "class").mkdir()
    (folder / "assignment.toml").write_text(assignment_text())
    expected = write_class(folder / "class", size)
    seconds, work, megabytes = timed_grade(folder, "class")
    assert settled_marks(folder) == expected
    measured = f"every mark as expected; {work:.3g} s of CPU, {megabytes:.0f} MB a process"
    return Row(f"Grade {size:,} submissions of ten different answers ({measured})", seconds, target=target)


def late_file(folder, name, source, words):
    before = settled_marks(folder)
    (folder / name).write_text(f"Handed in late.\n\n{(folder / 'class' / 'student-2.md').read_text()}")
    seconds, work, _ = timed_grade(folder, source)
    assert settled_marks(folder) == before | {Path(name).stem: before["student-2"]}
    return Row(f"Add one late file to them, {words} ({work:.2g} s of CPU)", seconds, target="3 s")


def decision(folder):
    desk = Desk(folder / "marks")
    with desk.current():
        seconds = best_of(lambda: desk.decide("q1", desk.entries[:1], "1"), clock=time.perf_counter)
    return Row("Save a decision on one of them, with the totals, the feedback and the summary", seconds)


def run():
    with TemporaryDirectory() as small, TemporaryDirectory() as large:
        yield graded(Path(small), 100)
        yield graded(Path(large), 1000, "25 s and 500 MB on two cores; at most ten times the row above")
        yield late_file(Path(large), "late.md", "late.md", "given alone")
        yield late_file(Path(large), "class/later.md", "class", "given with the whole class")
        yield decision(Path(large))
