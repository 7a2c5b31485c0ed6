"""Cutting a file's text into the answers to each question."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from linreg_sym.homework.submissions.documents import Cell
from linreg_sym.homework.submissions.question_ids import is_mentioned, labels_for, question_called, with_item_numbers

_MAGIC = re.compile(r"(?:[^\S\n]*+(?:#.*+)?\n)*+\s*+%%[^\S\n]*(answer|homework)\b[^\S\n]*(\S*)", re.IGNORECASE)
_HEADING = re.compile(r"\s{0,3}(#{1,6})\s*(.*)|\s*\\((?:sub){0,2})(section|paragraph)\*?\s*\{([^}]*)\}(.*)")
_UNDERLINE = re.compile(r"\s*(?:={3,}|-{3,})\s*")
_MATHEMATICS = re.compile(r"[$=^⊤ᵀ]|\\[(\[]|\\begin\{(?:align|eq)|!\[|<img|\\includegraphics")
_WORDS_FOR_AN_ANSWER = re.compile(r"answer|solution|result|derivation|working|proof|step", re.IGNORECASE)
_LINE_LEVEL = 7


class Section(NamedTuple):
    question: str
    text: str


@dataclass
class Sections:
    """`strays` says what else in the file may be an answer."""

    found: list[Section] = field(default_factory=list)
    strays: list[str] = field(default_factory=list)


class _Opening(NamedTuple):
    """`question` is None after a label that belongs to no question."""

    question: str | None
    rest: str
    level: int


def find_sections(cells: Sequence[Cell], ids: Sequence[str]) -> Sections:
    sections = _Cutter(ids).cut(cells)
    if not sections.found:
        numbered = _Cutter(ids, by_number=True).cut([c._replace(text=with_item_numbers(c.text)) for c in cells])
        places = [ids.index(section.question) for section in numbered.found]
        # Numbered steps start again, or stay within one question.
        if places and places == sorted(set(places)):
            numbered.strays.append("answers were told apart only by the numbers in front of them")
            return numbered
    answered = {section.question for section in sections.found}
    for question in (question for question in ids if question not in answered):
        if host := next((section for section in sections.found if is_mentioned(question, section.text)), None):
            sections.strays.append(f"the answer to {question} may stand within that to {host.question}")
    return sections


class _Cutter:
    def __init__(self, ids: Sequence[str], by_number: bool = False) -> None:
        self.ids, self.labels, self.by_number = ids, labels_for(tuple(ids)), by_number
        self.sections = Sections()
        self.question: str | None = None
        self.last_label = ""
        self.level = 0
        self.lines: list[str] = []

    def cut(self, cells: Sequence[Cell]) -> Sections:
        for cell in cells:
            self.read(cell)
        self.open(None)
        return self.sections

    def open(self, question: str | None, level: int = _LINE_LEVEL) -> None:
        text = "\n".join(self.lines).strip()
        if self.question is not None:
            self.sections.found.append(Section(self.question, text))
        elif _MATHEMATICS.search(text):
            self.stray("mathematics or a picture stands under no question's id")
        self.question, self.level, self.lines = question, level, []

    def stray(self, what: str) -> None:
        if what not in self.sections.strays:
            self.sections.strays.append(what)

    def read(self, cell: Cell) -> None:
        if cell.has_changed_prompt:
            self.stray("the text of a question was changed, and may hold an answer")
        magic = _MAGIC.match(cell.text)
        if magic and magic[1].lower() == "answer":
            self._answer_cell(magic[2], cell.text[magic.end() :])
        elif cell.is_code and not magic:
            # Scratch code under a heading is no part of the answer there.
            question, level = self.question, self.level
            self.open(None)
            self._read_lines(cell.text)
            self.open(question, level)
        elif not magic:
            self._read_lines(cell.text)
            self.lines.append("")

    def _answer_cell(self, label: str, text: str) -> None:
        question = question_called(label, self.ids)
        if question is None:
            self.stray(f"a cell answers “{label[:40]}”, which is no question")
        self.open(question)
        self.lines.append(text)
        # What follows an empty cell may be the answer, typed as Markdown.
        self.open(None if text.strip() else question)

    def _read_lines(self, text: str) -> None:
        lines = text.split("\n")
        is_fenced = False
        for line, following in zip(lines, [*lines[1:], ""], strict=True):
            is_fenced ^= line.count("```") % 2 == 1
            opening = self._opening(line, following)
            if is_fenced and line.lstrip().startswith("#") and not (opening and opening.question):
                continue
            if opening is not None:
                self.open(opening.question, opening.level)
                self.lines.append(opening.rest)
            elif not _UNDERLINE.fullmatch(line):
                self.lines.append(line)

    def _opening(self, line: str, following: str) -> _Opening | None:
        magic = _MAGIC.match(line) if "%%" in line else None
        if magic and (question := question_called(magic[2], self.ids)):
            return _Opening(question, line[magic.end() :], _LINE_LEVEL)
        heading = _HEADING.fullmatch(line)
        if heading is None:
            return self._labelled(line, 2 if _UNDERLINE.fullmatch(following) else _LINE_LEVEL)
        level = len(heading[1] or "") or (4 if heading[4] == "paragraph" else 1 + len(heading[3]) // 3)
        title, after = heading[2] or heading[5] or "", heading[6] or ""
        opening = self._labelled(title, level, is_heading=True)
        if opening is not None:
            return opening._replace(rest=f"{opening.rest.rstrip('# ')} {after}")
        ends = level <= self.level < _LINE_LEVEL or (self.level == _LINE_LEVEL and any(map(str.strip, self.lines)))
        return _Opening(None, after, level) if ends and not _WORDS_FOR_AN_ANSWER.search(title) else None

    def _labelled(self, line: str, level: int, is_heading: bool = False) -> _Opening | None:
        label = self.labels.at_start(line, is_heading, self.by_number)
        label = label or self.labels.part_at_start(line, self.last_label)
        if label is None:
            return None
        self.last_label = label.question or label.written
        if label.question is None and not self.labels.has_parts(label.written):
            self.stray(f"“{label.written}” is no question")
        # As in “2. (a)”.
        part = None if label.question else self.labels.part_at_start(label.rest, label.written)
        return _Opening((part or label).question, (part or label).rest, level)
