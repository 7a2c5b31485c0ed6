"""`grade`: from a class's submissions to marks, feedback and a summary."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path

from linreg_sym.checking import printable
from linreg_sym.homework.assignment.loading import load_assignment
from linreg_sym.homework.assignment.questions import Assignment
from linreg_sym.homework.limits import SECONDS
from linreg_sym.homework.marking.marks import Result, points_text
from linreg_sym.homework.outputs import staged
from linreg_sym.homework.pool import Job, mark_class
from linreg_sym.homework.releasing.gradescope import gradescope_results
from linreg_sym.homework.reports.pages import summary_page
from linreg_sym.homework.submissions.roster import find_students

_GRADES, _SUMMARY, _FEEDBACK, _GRADESCOPE = "grades.csv", "summary.html", "feedback", "gradescope"
_LONGEST_FILE_NAME = 50
_RESERVED_ON_WINDOWS = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?")
_LONGEST_CELL = 10_000


def grade(
    assignment: Assignment | str | Path,
    submissions: str | Path,
    out: str | Path,
    *,
    force: bool = False,
    gradescope: bool = False,
    student: str | None = None,
    seconds: float = SECONDS,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Result]:
    """Mark a folder, a zip or one file, and write `grades.csv`, `summary.html` and `feedback/` to `out`.

    With `student`, all the files are that one student's. `seconds` limits the time for one answer.
    """
    out = Path(out)
    skipped = [out / name for name in ("", _GRADES, _SUMMARY, _FEEDBACK, _GRADESCOPE, "results.json")]
    if not isinstance(assignment, Assignment):
        skipped.append(Path(assignment))
        assignment = load_assignment(assignment)
    students = find_students(Path(submissions), skipped, student)
    names = list(_file_names(student.name for student in students))
    with staged(out, Path(_GRADES), force) as folder:
        (folder / _FEEDBACK).mkdir()
        jobs = [Job(one, folder / _FEEDBACK / f"{name}.html") for one, name in zip(students, names, strict=True)]
        done = {}
        progress(0, len(jobs))
        with closing(mark_class(assignment, jobs, seconds)) as marked:
            for job, result in marked:
                done[job.page] = result
                progress(len(done), len(jobs))
        results = [done[job.page] for job in jobs]
        _write_grades(folder / _GRADES, assignment, results)
        links = [f"{_FEEDBACK}/{name}.html" for name in names]
        (folder / _SUMMARY).write_text(summary_page(assignment, results, links), "utf-8")
        for name, result in zip(names, results, strict=True) if gradescope else ():
            place = folder if len(results) == 1 else folder / _GRADESCOPE / name
            place.mkdir(parents=True, exist_ok=True)
            (place / "results.json").write_text(json.dumps(gradescope_results(assignment, result), indent=1), "utf-8")
    return results


def _file_names(students: Iterable[str]) -> Iterator[str]:
    """Names that every file system takes, and tells apart."""
    taken: dict[str, int] = {}
    for student in students:
        name = re.sub(r"[^\w.-]+", "_", student)[:_LONGEST_FILE_NAME].strip("._") or "student"
        name = f"_{name}" if _RESERVED_ON_WINDOWS.fullmatch(name) else name
        count = taken[name.casefold()] = taken.get(name.casefold(), 0) + 1
        yield name if count == 1 else f"{name}~{count}"


def _as_text(text: str) -> str:
    """A cell that no spreadsheet takes for a formula, even one that splits the line at semicolons."""
    return re.sub(r"(^|;)(?=[\s\"]*[-+=@＝＋－＠])", r"\1'", printable(text[:_LONGEST_CELL]))


def _write_grades(path: Path, assignment: Assignment, results: list[Result]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["student", *assignment.ids, "total", "review"])
        for result in results:
            points = [points_text(result.marks[label].points) for label in assignment.ids]
            writer.writerow([_as_text(result.student), *points, points_text(result.total), _as_text(result.review)])
