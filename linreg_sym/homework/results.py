"""One student's result, from their files."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from linreg_sym.homework.assignment.questions import Assignment
from linreg_sym.homework.marking.answers import mark_answers
from linreg_sym.homework.marking.marks import MISSING, Mark, Result
from linreg_sym.homework.submissions.answers import Submission, read_submission
from linreg_sym.homework.submissions.roster import Student

_MOST_NOTES = 5
_UNFINISHED = "The answer may go on in the mathematics after it, which was not read."


def read_student(assignment: Assignment, student: Student) -> Submission:
    submission = read_submission(student.uploads, assignment.ids)
    if student.replaced and any(not "".join(submission.answers.get(label, ())) for label in assignment.ids):
        earlier = read_submission(student.replaced, assignment.ids).answers
        for question in assignment.questions:
            texts = earlier.get(question.id, []) if question.id not in submission.answers else []
            if mark_answers(question, texts).outcome != "blank":
                submission.unread.append(f"only an earlier version, which does not count, answers {question.id}")
    return submission


def result_of(student: Student, submission: Submission, marks: Mapping[str, Mark]) -> Result:
    """No answer is taken for missing while it may be in something that was not read."""
    doubted = [label for label in submission.unfinished if marks[label].outcome in ("wrong", "partial")]
    marks = {**marks, **{label: replace(marks[label], review=marks[label].review or _UNFINISHED) for label in doubted}}
    blank = [label for label, mark in marks.items() if mark.outcome == "blank"]
    unsettled = bool(blank) or any(mark.review for mark in marks.values())
    notes = [*submission.faults, *(f"{note[0].upper()}{note[1:]}." for note in submission.unread if unsettled)]
    if len(blank) == len(marks) and not submission.faults:
        notes.insert(0, "No answer was found. An answer starts with its question's id and a colon.")
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"There are {len(notes) - _MOST_NOTES} more such notes."]
    return Result(student.name, {**marks, **dict.fromkeys(blank if notes else (), MISSING)}, tuple(notes), student.late)
