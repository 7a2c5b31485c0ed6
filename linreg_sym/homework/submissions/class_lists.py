"""A list of the class that the instructor gives, and which of its students a file's path names."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from linreg_sym.documents import decode
from linreg_sym.homework.errors import HomeworkError
from linreg_sym.homework.spreadsheets import read_sheet
from linreg_sym.homework.submissions.evidence import Evidence, words_of
from linreg_sym.homework.submissions.layouts import Owner
from linreg_sym.homework.submissions.lms_names import canvas_name, moodle_name
from linreg_sym.homework.submissions.uploads import Upload

_NAMES = (
    ("name",),
    ("student",),
    ("full name",),
    ("student name",),
    ("first name", "last name"),
    ("first name", "surname"),
)
_IDS = ("id", "identifier", "student id", "id number")
_ALIASES = re.compile(r"(?i).*\b(?:id|login|username|user|e-?mail|file|folder|alias)\b.*")
_MOST_SHOWN = 5


class _Person(NamedTuple):
    name: str
    id: str = ""
    aliases: tuple[str, ...] = ()


def listed_owners(uploads: Iterable[Upload], roster: Path, evidence: Evidence) -> dict[Upload, Owner]:
    people = _people(roster)
    if twice := [person.name for person, count in Counter(people).items() if count > 1 and not person.id]:
        raise HomeworkError(f"{roster} lists “{twice[0]}” twice. Tell them apart with a column “id”.")
    index = _Index(people, evidence)
    found = {upload: index.named_by(upload) for upload in uploads}
    unclear = [
        f"{'/'.join(upload.parts)} names {' and '.join(sorted(person.name for person in people)[:2]) or 'nobody'}"
        for upload, people in found.items()
        if len(people) != 1
    ]
    if unclear:
        more = f", and {len(unclear) - _MOST_SHOWN} more" if len(unclear) > _MOST_SHOWN else ""
        raise HomeworkError(
            f"Each file must name one student of {roster}, but {'; '.join(unclear[:_MOST_SHOWN])}{more}."
            " Rename the file, or put its name in a column “file” of the roster."
        )
    return {upload: Owner(person.name, "files", person.id) for upload, (person,) in found.items()}


def _name_columns(header: list[str]) -> list[int]:
    titles = [cell.casefold() for cell in header]
    return next(([titles.index(title) for title in own] for own in _NAMES if set(own) <= set(titles)), [])


def _people(path: Path) -> list[_Person]:
    sheet = read_sheet(path, lambda cells: bool(_name_columns(cells)))
    if sheet is None:
        return [_Person(line.strip()) for line in decode(path.read_bytes()).splitlines() if line.strip()]
    titles = [cell.casefold() for cell in sheet.header.cells]
    names = _name_columns(titles)
    number = next((titles.index(title) for title in _IDS if title in titles), None)
    others = [place for place, title in enumerate(titles) if place != number and _ALIASES.fullmatch(title)]
    return [
        _Person(
            " ".join(map(row.cell, names)),
            row.cell(number).removeprefix("Participant "),
            tuple(row.cell(place).partition("@")[0] for place in others if row.cell(place)),
        )
        for row in sheet.rows
        if row.cell(names[0]) and "Points Possible" not in row.cell(names[0])
    ]


class _Index:
    """People by the words that name them, from the surest way to the least: an id, a whole name, one word of it."""

    def __init__(self, people: list[_Person], evidence: Evidence) -> None:
        self.evidence = evidence
        self.by_id = {person.id: person for person in people if person.id}
        self.by_words: list[dict[str, set[_Person]]] = [defaultdict(set) for _ in range(2)]
        whole, single = self.by_words
        for person in people:
            words = words_of(person.name)
            turns = ["".join(words[turn:] + words[:turn]) for turn in range(len(words))]
            # A short number in a file's name is more likely the homework's.
            ids = [text for text in (person.id, *person.aliases) if not text.isdigit() or len(text) > 2]
            for key in filter(None, (*turns, *("".join(words_of(text)) for text in ids))):
                whole[key].add(person)
            for word in words:
                if len(word) > 2 and not word.isdigit():
                    single[word].add(person)

    def named_by(self, upload: Upload) -> set[_Person]:
        parts = [*upload.parts[:-1], upload.stem]
        for part in upload.parts:
            name = moodle_name(part) or canvas_name(part)
            person = self.by_id.get(name.user) if name else None
            if name and person and any(word in "".join(words_of(name.name)) for word in words_of(person.name)):
                return {person}
        runs = [run for words in map(words_of, [*parts, upload.name]) for run in _runs(words)]
        whole, single = self.by_words
        matches = [run for run in runs if run in whole]
        # “Ana Maria Doe” also holds “Maria Doe”.
        named = [whole[run] for run in matches if not any(run in other and run != other for other in matches)]
        if named:
            return set.intersection(*named) or set.union(*named)
        # `ana` is Ana Doe if there is no other Ana, but `ana_smith` is not.
        names = [[word for word in self.evidence.personal(part) if not word.isdigit()] for part in parts]
        hits = [single[word] for words in names if all(word in single for word in words) for word in words]
        return (set.intersection(*hits) or set.union(*hits)) if hits else set()


def _runs(words: list[str]) -> list[str]:
    return ["".join(words[start:end]) for start in range(len(words)) for end in range(start + 1, len(words) + 1)]
