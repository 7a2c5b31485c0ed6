"""From one student's files to their answers, with whatever went wrong on the way."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from zipfile import ZipFile

from linreg_sym import expr as ex
from linreg_sym.homework.errors import HomeworkError
from linreg_sym.homework.limits import MAX_STUDENT, MAX_STUDENT_FILES, MAX_ZIP_DEPTH, MEGABYTE
from linreg_sym.homework.submissions.sections import sections_in
from linreg_sym.homework.submissions.uploads import Upload, as_zip_error, members_of, read_member, suffix_of

_READABLE = (".md", ".markdown", ".txt", ".tex", ".ipynb", ".html", ".htm")


@dataclass
class Submission:
    """`answers` holds each text that stands under a question's id."""

    answers: dict[str, list[str]] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    """Files that should have been readable, and were not."""
    unread: list[str] = field(default_factory=list)
    """Files of other kinds, and text under no id. They matter if an answer is missing."""
    unfinished: set[str] = field(default_factory=set)
    """The questions whose answer may go on under no id."""


def read_submission(uploads: Iterable[Upload], ids: Sequence[str]) -> Submission:
    reader = _Reader(ids)
    for upload in uploads:
        reader.file(upload.name, upload.read)
    return reader.submission


class _Reader:
    def __init__(self, ids: Sequence[str]) -> None:
        self.ids = ids
        self.submission = Submission()
        self.bytes_left, self.files_left = MAX_STUDENT, MAX_STUDENT_FILES

    def file(self, name: str, read: Callable[[], bytes], depth: int = 0) -> None:
        if min(self.bytes_left, self.files_left) < 0:
            return
        try:
            self._spend(0, 1)
            if suffix_of(name) == ".zip":
                self._zip(name, self._spent(read()), depth)
            elif suffix_of(name) in _READABLE:
                self._document(name, self._spent(read()))
            else:
                kinds = ".md, .txt, .tex, .ipynb and .html"
                self.submission.unread.append(f"the file {name} was not read, as only {kinds} files are")
        except ex.LinregError as error:
            self.submission.faults.append(f"{name} could not be read. {error}")
        except OSError as error:
            self.submission.faults.append(f"{name} could not be read. {error.strerror or error}.")

    def _spend(self, size: int, files: int) -> None:
        self.bytes_left, self.files_left = self.bytes_left - size, self.files_left - files
        if min(self.bytes_left, self.files_left) < 0:
            limit = f"{MAX_STUDENT // MEGABYTE} MB or {MAX_STUDENT_FILES:,} files"
            raise HomeworkError(f"With it the submission passes the limit of {limit}.")

    def _spent(self, data: bytes) -> bytes:
        self._spend(len(data), 0)
        return data

    def _zip(self, name: str, data: bytes, depth: int) -> None:
        if depth == MAX_ZIP_DEPTH:
            raise HomeworkError(f"Zips are nested more than {MAX_ZIP_DEPTH} deep, which is the limit.")
        with as_zip_error(), ZipFile(BytesIO(data)) as archive:
            for parts, number in members_of(archive):
                read = partial(read_member, archive, archive.infolist()[number])
                self.file("/".join((name, *parts)), read, depth + 1)

    def _document(self, name: str, data: bytes) -> None:
        sections = sections_in(name, data, self.ids)
        for question, text in sections.found:
            self.submission.answers.setdefault(question, []).append(text)
        self.submission.unfinished |= sections.unfinished
        self.submission.unread += [f"in {name}, {stray}" for stray in sections.strays]
