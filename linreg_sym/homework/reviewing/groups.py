"""A question's answers in groups that one decision can settle."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from linreg_sym.homework.marking.marks import Mark
from linreg_sym.homework.store.decisions import Answer, Decision, Standing
from linreg_sym.homework.store.folder import Entry
from linreg_sym.homework.store.records import digest_of

State = Literal["open", "decided", "automatic"]
STATES: dict[State, str] = {"open": "Open", "decided": "Decided", "automatic": "Marked automatically"}
_WORD = re.compile(r"(?<![\\\w])[^\W\d_]{3,}|[?]")
_DELIMITER = re.compile(r"\s|\$|\\[()\[\]]")


@dataclass(frozen=True)
class Group:
    label: str
    members: list[Entry]

    @property
    def mark(self) -> Mark:
        return self.members[0].result.marks[self.label]

    @property
    def standing(self) -> Standing:
        return self.members[0].standings[self.label]

    @property
    def state(self) -> State:
        return "open" if self.mark.review else "decided" if self.standing.decision else "automatic"

    @cached_property
    def writings(self) -> list[tuple[str, int]]:
        """Each text with how many wrote it, the commonest first."""
        return Counter(member.result.marks[self.label].written for member in self.members).most_common()

    @property
    def caption(self) -> str:
        if self.mark.outcome == "right" and self.state == "automatic":
            return "Right"
        return " ".join(self.writings[0][0].split()) or (
            "No answer" if len(self.members) > 1 else self.members[0].result.student
        )

    @property
    def stamp(self) -> str:
        """It changes if the group does, so that a decision never reaches an answer that was not on the page."""
        answers = (repr(Answer.of(member.record, self.label)) for member in self.members)
        return digest_of(repr(self.standing), repr(self.mark.points), *answers)


def groups_of(entries: Iterable[Entry], label: str) -> list[Group]:
    """What is open comes first, and then the largest."""
    members: dict[object, list[Entry]] = defaultdict(list)
    for entry in entries:
        mark, (decision, lapsed, _) = entry.result.marks[label], entry.standings[label]
        made = decision and (decision.points, decision.read_as, decision.comment)
        members[_likeness(entry, label), mark.points, mark.review, made, lapsed and lapsed.number].append(entry)
    groups = [Group(label, own) for own in members.values()]
    return sorted(groups, key=lambda group: (list(STATES).index(group.state), -len(group.members)))


def _likeness(entry: Entry, label: str) -> object:
    marked = entry.record.marked
    mark = marked.marks.get(label, entry.result.marks[label])
    if not mark.review:
        return mark.outcome, mark.group or (mark.written if mark.outcome in ("wrong", "partial") else "")
    if not mark.written or not marked.texts.get(label) or marked.notes:
        # The answer may be in a picture or another file, which must be looked at.
        return entry.record.key
    if mark.readings and all(reading.latex for reading in mark.readings) and not _WORD.search(mark.written):
        return mark.review, mark.group or tuple(reading.text for reading in mark.readings)
    return _DELIMITER.sub("", mark.written)


class Comment(NamedTuple):
    text: str
    points: float | None


def comments_on(decisions: Iterable[Decision], label: str, points: float) -> list[Comment]:
    """Those used on a question so far, each with its points, in the order of their first use."""
    used = (Comment(one.comment, one.points) for one in decisions if (one.question, one.out_of) == (label, points))
    return [comment for comment in dict.fromkeys(used) if comment.text]
