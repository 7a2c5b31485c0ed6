"""A marks folder in use, for the tests of grading, reviewing and exporting."""

import csv
import io
import zipfile

from linreg_sym.homework import grade
from linreg_sym.homework.reviewing.desk import Desk

RIDGE, GRADIENT = "q1: (X^T X + lambda I)^-1 X^T y\n", "q2: X^T (Xw - y)\n"
RIGHT = RIDGE + GRADIENT
WRONG = "q1: X^T y\n" + GRADIENT
OPEN = "q1: \\mystery\n" + GRADIENT


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


class Course:
    def __init__(self, folder, assignment):
        self.folder, self.assignment, self.out = folder, assignment, folder / "marks"
        self.grades = self.out / "grades.csv"

    def grade(self, files=(), source="class", assignment=None, **options):
        """The files are written under the first part of `source`."""
        write_files(self.folder / source.split("/")[0], dict(files))
        return grade(assignment or self.assignment, self.folder / source, self.out, **options)

    def rows(self):
        with self.grades.open(encoding="utf-8-sig", newline="") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    def totals(self):
        return {name: row["total"] + ("?" if row["review"] else "") for name, row in self.rows().items()}

    def save_sheet(self, rows, encoding="utf-8", **dialect):
        with self.grades.open("w", encoding=encoding, errors="replace", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), **dialect)
            writer.writeheader()
            writer.writerows(rows)

    def type(self, student, /, **cells):
        self.save_sheet([row | cells if name == student else row for name, row in self.rows().items()])

    def decide(self, student, label, **decision):
        desk = Desk(self.out)
        with desk.current():
            desk.decide(label, [entry for entry in desk.entries if entry.result.student == student], **decision)

    def feedback(self, name):
        return (self.out / "feedback" / f"{name}.html").read_text("utf-8")

    def contents(self):
        files = (path for path in self.out.rglob("*") if path.is_file() and path.name != ".linreg-sym.lock")
        return {path.relative_to(self.out).as_posix(): path.read_bytes() for path in files}
