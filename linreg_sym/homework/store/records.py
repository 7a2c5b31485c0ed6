"""What `grade` found out about each student. All of it can be computed again from their files."""

from __future__ import annotations

from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from linreg_sym.homework.errors import HomeworkError
from linreg_sym.homework.marking.marks import Mark
from linreg_sym.homework.submissions.layouts import Layout

FORMAT = 1
_Document = TypeVar("_Document")


class StoredFile(NamedTuple):
    """A file that was handed in. Its copy is named by `digest`; with a `fault` there is none."""

    parts: tuple[str, ...]
    digest: str
    fault: str = ""


class Marked(msgspec.Struct):
    """`texts` has a digest of each answer that is all text. Any other answer is known only by the student's files."""

    marks: dict[str, Mark] = {}
    notes: tuple[str, ...] = ()
    texts: dict[str, str] = {}
    is_complete: bool = True
    """False after a time-out or a crash, which may not happen again."""


class Record(msgspec.Struct, kw_only=True):
    key: str
    """What decisions call the student: the name under which they were first graded."""
    name: str
    page: str
    layout: Layout | None = None
    """None for a student of a 0.1.0 folder whose files have not been seen."""
    id: str = ""
    place: str = ""
    late: bool = False
    attachment: str = ""
    files: tuple[StoredFile, ...] = ()
    replaced: tuple[StoredFile, ...] = ()
    source: str = ""
    """A digest of the path that `files` came from."""
    superseded: list[str] = []
    """The `version` of each earlier submission."""
    marked_with: str = ""
    marked: Marked = msgspec.field(default_factory=Marked)

    @property
    def version(self) -> str:
        return version_of(self.files)


class Automatic(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    title: str
    points: dict[str, float]
    students: list[Record] = []
    layouts: dict[str, Layout] = {}
    """Those that the instructor gave, by a digest of the submissions' path."""


class _Versioned(msgspec.Struct):
    format: int = FORMAT


def digest_of(*texts: str) -> str:
    return sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:16]


def version_of(files: Iterable[StoredFile]) -> str:
    """The same for the same contents, wherever they lie and however they are called."""
    contents = sorted(file.digest or file.fault for file in files)
    return digest_of(*contents) if contents else ""


def load(path: Path, kind: type[_Document], advice: str) -> _Document:
    data = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    try:
        if msgspec.json.decode(data, type=_Versioned).format > FORMAT:
            raise HomeworkError(f"{path} was written by a newer linreg-sym. Upgrade to open it.")
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise HomeworkError(f"{path} is damaged ({error}). {advice}") from None
