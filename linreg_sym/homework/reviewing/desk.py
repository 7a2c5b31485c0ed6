"""What the review page does to a marks folder, with no web in it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from linreg_sym.homework.errors import HomeworkError
from linreg_sym.homework.limits import MAX_ANSWER
from linreg_sym.homework.outputs import locked
from linreg_sym.homework.reviewing.groups import Group, groups_of
from linreg_sym.homework.spreadsheets import number_in
from linreg_sym.homework.store.decisions import Answer, Decision, mark_read_as
from linreg_sym.homework.store.folder import DECISIONS, MARKS, WRITTEN, Entry, Folder, require_marks
from linreg_sym.homework.store.grades_csv import GRADES


class Refusal(HomeworkError):
    """What was asked is not done, and the folder is as it was."""


class Desk:
    """Use it inside `current()`. Other commands, and a spreadsheet, may change the folder in between."""

    folder: Folder
    entries: list[Entry]

    def __init__(self, out: Path) -> None:
        require_marks(out)
        self.out, self._lock = out, Lock()
        self._stamp: object = None

    @contextmanager
    def current(self) -> Iterator[None]:
        with self._lock, locked(self.out):
            if self._stamp != (stamp := self._now()):
                self.folder = Folder.open(self.out)
                if self.folder.take_in():
                    self._save()
                else:
                    self.entries, self._stamp = self.folder.entries(), stamp
            yield

    def _now(self) -> object:
        paths = [self.out / name for name in (MARKS, WRITTEN, DECISIONS, GRADES)]
        return [
            (stat.st_mtime_ns, stat.st_size, stat.st_ino) for path in paths if path.exists() and (stat := path.stat())
        ]

    def _save(self) -> None:
        """If it fails, the folder is read again."""
        self._stamp = None
        self.entries = self.folder.save()
        self._stamp = self._now()

    def groups(self, label: str) -> list[Group]:
        return groups_of(self.entries, label)

    def open_counts(self) -> dict[str, int]:
        labels = self.folder.assignment.ids
        return {label: sum(bool(entry.result.marks[label].review) for entry in self.entries) for label in labels}

    @property
    def last(self) -> Decision | None:
        return self.folder.decisions.decisions[-1] if self.folder.decisions.decisions else None

    def decide(
        self, label: str, members: Sequence[Entry], points: str = "", comment: str = "", read_as: str = ""
    ) -> None:
        """With nothing given, the answers go back to their automatic marks."""
        question, number = self.folder.assignment[label], number_in(points)
        if points and (number is None or not 0 <= number <= question.points):
            raise Refusal(f"The points must be a number from 0 to {question.points:g}.")
        if max(len(comment), len(read_as)) > MAX_ANSWER:
            raise Refusal(f"The text is longer than {MAX_ANSWER:,} characters, which is the limit.")
        if read_as and not points and (mark := mark_read_as(question, read_as)).outcome in ("review", "blank"):
            raise Refusal(f"That cannot be marked either. {mark.review or mark.feedback}")
        self.folder.decisions.add(
            source="review",
            question=label,
            points=None if number is None else round(number, 4) + 0.0,
            out_of=question.points,
            read_as=read_as,
            comment=comment,
            answers=[Answer.of(member.record, label) for member in members],
        )
        self._save()

    def undo(self, number: int) -> Decision:
        last = self.last
        if last is None or last.number != number:
            raise Refusal("The last decision is no longer the one that the page showed, so nothing was undone.")
        self.folder.decisions.decisions.pop()
        self._save()
        return last
