"""The names that Canvas and Moodle give to the files of a download."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

System = Literal["canvas", "moodle"]

_CANVAS = re.compile(
    r"(?:(?P<anonymous_late>LATE_)?(?P<anonymous>anon_[A-Za-z0-9]{5})|(?P<name>.+?)(?P<late>_LATE|_late)?_(?P<user>[0-9]+))"
    r"_(?:(?P<file>[0-9]+)_(?P<original>.+)|(?:text|link)\.html)"
)
_CANVAS_QUIZ = re.compile(
    r"(?P<name>.*?[^0-9])(?P<user>[0-9]+)_question_(?P<question>[0-9]+)_(?P<file>[0-9]+)_(?P<original>.+)"
)
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<user>[0-9]+))?_assignsubmission_[a-z]+(?:_(?P<original>.*))?")
_COPY_MARKS = re.compile(r"(?:-[0-9]{1,3}| ?\([0-9]{1,3}\))*(?=(?:\.[^.]*)?$)")


class LmsName(NamedTuple):
    """`anadoe_LATE_101_5001_hw3.md` has the user 101, the file 5001 and the original `hw3.md`."""

    system: System
    name: str
    user: str
    original: str
    file: str = ""
    question: str = ""
    late: bool = False

    @property
    def lineage(self) -> tuple[str, str]:
        """What all versions of a file share: Canvas adds -1, -2 to a name that is handed in again."""
        return self.question, _COPY_MARKS.sub("", self.original).casefold()


def moodle_name(name: str) -> LmsName | None:
    match = _MOODLE.fullmatch(name)
    return match and LmsName("moodle", match["name"], match["user"] or "", match["original"] or "")


def canvas_name(name: str) -> LmsName | None:
    """What the name says if it is Canvas's. A name of this form may be anyone's, such as `hw3_2026_10_05.md`."""
    if quiz := _CANVAS_QUIZ.fullmatch(name):
        return LmsName(
            "canvas", quiz["name"].rstrip("_"), quiz["user"], quiz["original"], quiz["file"], quiz["question"]
        )
    match = _CANVAS.fullmatch(name)
    if match is None:
        return None
    owner, late = match["name"] or match["anonymous"], bool(match["late"] or match["anonymous_late"])
    return LmsName("canvas", owner, match["user"] or "", match["original"] or "", match["file"] or "", late=late)


def original_name(name: str) -> str:
    """The name that the student gave the file."""
    found = moodle_name(name) or canvas_name(name)
    return found.original if found and found.original else name
