"""Which files are whose, in a plain folder and in the bulk downloads of Canvas and Moodle."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from linreg_sym.homework.errors import HomeworkError
from linreg_sym.homework.limits import MAX_CLASS_FILES
from linreg_sym.homework.submissions.uploads import Upload, legible, suffix_of, uploads_in_folder, uploads_in_zip

_CANVAS = re.compile(
    r"(?:(?P<anonymous_late>LATE_)?(?P<anonymous>anon_[A-Za-z0-9]{5})|(?P<name>.+?)(?P<late>_LATE)?_(?P<user>[0-9]+))"
    r"_(?:(?P<file>[0-9]+)_(?P<original>.+)|(?:text|link)\.html)"
)
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<user>[0-9]+))?_assignsubmission_[a-z]+(?:_.*)?")
_COPY_MARKS = re.compile(r"(?:-[0-9]{1,3}| ?\([0-9]{1,3}\))*(?=(?:\.[^.]*)?$)")
_MOST_FILES_IN_OWN_FOLDER = 6


@dataclass(frozen=True)
class Student:
    """`replaced` holds the earlier versions of files that were handed in again."""

    name: str
    uploads: tuple[Upload, ...]
    replaced: tuple[Upload, ...] = ()
    late: bool = False


class _Owner(NamedTuple):
    """`detail` tells apart two students of one name."""

    name: str
    detail: str


def find_students(source: Path, skipped: Iterable[Path] = (), only: str | None = None) -> list[Student]:
    """Everyone with a file in a folder, a zip or one file, by name. With `only`, every file is that student's."""
    uploads = list(islice(_uploads(source, frozenset(path.resolve() for path in skipped)), MAX_CLASS_FILES + 1))
    if len(uploads) > MAX_CLASS_FILES:
        raise HomeworkError(f"{source} holds more than {MAX_CLASS_FILES:,} files, which is the limit.")
    if only is not None:
        return [Student(legible(only), tuple(uploads))]
    if not uploads:
        raise HomeworkError(f"{source} holds no submissions.")
    owned: dict[_Owner, list[Upload]] = defaultdict(list)
    for upload, owner in _owners(uploads):
        owned[owner._replace(name=unicodedata.normalize("NFC", owner.name))].append(upload)
    namesakes = Counter(owner.name for owner in owned)
    students = [
        replace(_student(files), name=name if namesakes[name] == 1 or not detail else f"{name} ({detail})")
        for (name, detail), files in owned.items()
    ]
    return sorted(students, key=lambda student: (student.name.casefold(), student.name))


def _uploads(source: Path, skipped: frozenset[Path]) -> Iterator[Upload]:
    if source.is_dir():
        for upload in uploads_in_folder(source, skipped):
            yield from _bulk_download(upload) or [upload]
        return
    source.stat()
    alone = Upload((legible(source.name),), source)
    if suffix_of(source.name) != ".zip" or _CANVAS.fullmatch(source.name) or _moodle_owner(alone):
        yield alone
        return
    try:
        yield from uploads_in_zip(source)
    except HomeworkError as error:
        raise HomeworkError(f"{source}: {error}") from None


def _bulk_download(upload: Upload) -> list[Upload]:
    """The contents of a whole class's download that lies in the folder; nothing for any other file."""
    if suffix_of(upload.name) == ".zip" and upload.path.is_file() and not _named_owner(upload):
        with suppress(HomeworkError, OSError):
            inside = uploads_in_zip(upload.path)
            return inside if all(map(_named_owner, inside)) else []
    return []


def _moodle_owner(upload: Upload) -> _Owner | None:
    match = next(filter(None, map(_MOODLE.fullmatch, upload.parts)), None)
    return match and _Owner(match["name"], match["user"] or "")


def _canvas_name(upload: Upload) -> re.Match[str] | None:
    """A zip that was unpacked by hand has become a folder with such a name."""
    return None if _moodle_owner(upload) else next(filter(None, map(_CANVAS.fullmatch, upload.parts)), None)


def _named_owner(upload: Upload) -> _Owner | None:
    match = _canvas_name(upload)
    return _Owner(match["name"] or match["anonymous"], match["user"] or "") if match else _moodle_owner(upload)


def _prefix(match: re.Match[str]) -> str:
    return match[0].removesuffix(match["original"] or "")


def _lineage(match: re.Match[str]) -> str:
    """The name that all versions of a file share."""
    return _COPY_MARKS.sub("", match["original"]).casefold()


def _owners(uploads: list[Upload]) -> Iterator[tuple[Upload, _Owner]]:
    # Canvas gives each file an id of its own, so hw_3_2026_ana.md and hw_3_2026_ivo.md are not its names.
    matches = [match for match in map(_canvas_name, uploads) if match and match["file"]]
    files = {(_prefix(match), _lineage(match)) for match in matches}
    shared = {prefix for prefix, count in Counter(prefix for prefix, _ in files).items() if count > 1}
    plain = []
    for upload in uploads:
        owner, match = _named_owner(upload), _canvas_name(upload)
        if owner is None or (match and _prefix(match) in shared):
            plain.append(upload)
        else:
            yield upload, owner
    depth = _shared_depth(plain)
    by_folder = _has_a_folder_each([upload.parts[depth:] for upload in plain])
    for upload in plain:
        *folders, _ = upload.parts[depth:]
        yield upload, _Owner(folders[0], "") if by_folder and folders else _Owner(upload.stem, "/".join(folders))


def _shared_depth(uploads: list[Upload]) -> int:
    """How many folders wrap everything."""
    levels = zip(*(upload.parts[:-1] for upload in uploads), strict=False)
    return next((depth for depth, names in enumerate([*levels, ()]) if len(set(names)) != 1), 0)


def _has_a_folder_each(paths: list[tuple[str, ...]]) -> bool:
    """Whether the folders are students, with files such as hw3.md, rather than groups, with files named after them."""
    stems: dict[str, set[str]] = defaultdict(set)
    for folder, *rest in paths:
        if rest:
            stems[folder].add(Path(rest[-1]).stem.casefold())
    uses = Counter(stem for names in stems.values() for stem in names)
    shared = [
        names for names in stems.values() if _MOST_FILES_IN_OWN_FOLDER * sum(uses[n] > 1 for n in names) >= len(names)
    ]
    return 2 * len(shared) > len(stems)


def _student(uploads: list[Upload]) -> Student:
    """Canvas adds -1, -2 to the name of a file that is handed in again, and gives it a higher id."""
    versions: dict[object, list[tuple[int, list[int], Upload]]] = defaultdict(list)
    late = False
    for upload in uploads:
        match = _canvas_name(upload)
        if match and match["original"] and match[0] == upload.name:
            numbers = [int(number) for number in re.findall("[0-9]+", match["original"])]
            versions[_lineage(match)].append((int(match["file"]), numbers, upload))
        else:
            versions[upload].append((0, [], upload))
        late = late or bool(match and (match["late"] or match["anonymous_late"]))
    ordered = [[upload for *_, upload in sorted(lineage)] for lineage in versions.values()]
    earlier = tuple(upload for lineage in ordered for upload in lineage[:-1])
    return Student("", tuple(lineage[-1] for lineage in ordered), earlier, late)
