"""Loading and validating an assignment."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from linreg_sym import expr as ex
from linreg_sym.checking.mistakes.names import SENTENCES
from linreg_sym.documents import decode
from linreg_sym.homework.assignment.questions import Assignment, Chain, Question, ReferenceKey
from linreg_sym.homework.assignment.references import resolve_reference
from linreg_sym.homework.assignment.restrictions import rules_of
from linreg_sym.homework.assignment.toml_tables import QUOTING, Table, not_among
from linreg_sym.homework.errors import AssignmentError
from linreg_sym.homework.limits import MAX_TEXT, MEGABYTE
from linreg_sym.homework.marking.chains import reaches_reference
from linreg_sym.homework.marking.restatements import Writings
from linreg_sym.homework.submissions.question_ids import question_called
from linreg_sym.notation import Symbols, declare, read

FORMAT = 1
_VISIBILITIES = ("after_published", "after_due_date", "visible")
_SHARED_KEYS = ("symbols", "credit", "slip")
_ASSIGNMENT_KEYS = ("format", "title", "introduction", "visibility", "question", *_SHARED_KEYS)
_QUESTION_KEYS = ("id", "prompt", "points", "reference", "name", "wrt", "only", "forbid", "permit", "start", "steps")
_ID = re.compile(r"[A-Za-z0-9]\w{0,19}(?:[.-]\w{1,20}){0,4}", re.ASCII)
_COLUMNS = ("student", "total", "review")
_MOST_POINTS = 100_000
_MOST_STEPS = 50


class _Defaults(NamedTuple):
    """What an assignment sets for all its questions."""

    symbols: Symbols | None = None
    credit: Mapping[str, float] = {}
    slip: float = 0.25

    def updated(self, table: Table) -> _Defaults:
        declarations = "\n".join(table.words("symbols")) if isinstance(table.entries.get("symbols"), list) else None
        with table.at("symbols"):
            text = declarations or table.text("symbols", "")
            symbols = self.symbols if not text else self.symbols.declare(text) if self.symbols else declare(text)
        shares = table.table("credit", tuple(SENTENCES))
        credit = {**self.credit, **{mistake: shares.number(mistake, 0, 0, 1) for mistake in shares.entries}}
        return _Defaults(symbols, credit, table.number("slip", self.slip, 0, 1))


def load_assignment(path: str | Path) -> Assignment:
    """Read an assignment's TOML file, derive the references that it asks for, and check it all."""
    path = Path(path)
    table = Table(_document(path), path.name, _ASSIGNMENT_KEYS)
    if table.entries.get("format", FORMAT) != FORMAT:
        raise table.error("format", f"This release of linreg-sym reads format {FORMAT}.")
    entries = table.entries.get("question")
    if not entries or not isinstance(entries, list):
        raise table.error("question", "There must be at least one, each under [[question]] in double brackets.")
    visibility = table.text("visibility", _VISIBILITIES[0])
    if visibility not in _VISIBILITIES:
        raise table.error("visibility", not_among(visibility, _VISIBILITIES, "a setting"))
    defaults = _Defaults().updated(table)
    questions: list[Question] = []
    for number, entry in enumerate(entries, 1):
        label = entry.get("id") if isinstance(entry, Mapping) else None
        place = f"{path.name}, question {label if isinstance(label, str) and label else f'number {number}'}"
        own = Table(entry, place, (*_QUESTION_KEYS, *_SHARED_KEYS))
        questions.append(_question(own, _id(own, [question.id for question in questions]), defaults))
    return Assignment(
        table.text("title", "") or path.stem, tuple(questions), table.text("introduction", ""), visibility
    )


def lone_question(entries: Mapping[str, Any]) -> Question:
    """A question from the keys of a [[question]] table, outside any assignment."""
    return _question(Table(entries, "The question", (*_QUESTION_KEYS, *_SHARED_KEYS)), "", _Defaults())


def _document(path: Path) -> dict[str, Any]:
    if path.is_dir():
        raise AssignmentError(f"{path} is a folder. The assignment is a TOML file.")
    if path.stat().st_size > MAX_TEXT:
        raise AssignmentError(f"{path.name} is larger than {MAX_TEXT // MEGABYTE} MB, which is the limit.")
    try:
        # Text that is copied from a web page has spaces that TOML does not take.
        text = decode(path.read_bytes()).replace("\xa0", " ")
        return tomllib.loads(text)
    except ex.LinregError as error:
        raise AssignmentError(f"{path.name}: {error}") from None
    except RecursionError:
        raise AssignmentError(f"{path.name} is nested too deeply to be an assignment.") from None
    except tomllib.TOMLDecodeError as error:
        raise AssignmentError(_syntax_error(path.name, text, str(error))) from None


def _syntax_error(name: str, text: str, error: str) -> str:
    place = re.search(r"line (\d+)", error)
    lines = text.split("\n")[: int(place[1])] if place else [""]
    own = "\n".join(lines).rpartition("[[question]]")
    label = re.search(r"""^\s*id\s*=\s*["'](\S+)["']""", own[2], re.MULTILINE) if own[1] else None
    key = re.match(r"\s*(\w+)\s*=", lines[-1])
    where = name + (f", question {label[1]}" if label else "") + (f", key “{key[1]}”" if key else "")
    advice = ""
    if re.search(r"=\s*[“”‘’]", lines[-1]):
        advice = " Use straight quotes, not curly ones."
    elif lines[-1].startswith("```"):
        advice = " Remove the lines of backticks around it."
    elif re.search("backslash|Unescaped|hex", error):
        advice = f" {QUOTING}"
    elif lines[-1].count("'") > 2:
        advice = " Text that holds a prime goes between triple quotes: '''X'X'''."
    return f"{where}: This is not valid TOML. {error}.{advice}"


def _id(table: Table, earlier: list[str]) -> str:
    given = table.entries.get("id")
    label = str(given) if type(given) is int else table.text("id")
    if not _ID.fullmatch(label):
        raise table.error("id", "It must be a short word of letters and digits, such as q1, 2b or ridge-dual.")
    if question_called(label, [*earlier, *_COLUMNS]):
        raise table.error("id", "An earlier question, or a column of grades.csv, has this name. Case does not count.")
    return label


def _question(table: Table, label: str, defaults: _Defaults) -> Question:
    symbols, credit, slip = defaults.updated(table)
    prompt, points = table.text("prompt", ""), table.number("points", 1, 0, _MOST_POINTS)
    resolved = resolve_reference(table, symbols)
    key, rules = ReferenceKey(resolved.formula), rules_of(table, resolved)
    question = Question(label, prompt, points, key.formula.symbols, key, rules, resolved.wrt or None, credit=credit)
    if "start" in table:
        return _with_chain(table, question, key, slip, resolved.name)
    for chain_key in ("steps", "slip"):
        if chain_key in table:
            raise table.error(chain_key, "It belongs to a worked chain, which needs its first line in “start”.")
    return question


def _with_chain(table: Table, question: Question, key: ReferenceKey, slip: float, name: str) -> Question:
    steps = table.number("steps", 2, 1, _MOST_STEPS)
    if steps != int(steps):
        raise table.error("steps", "It must be a whole number.")
    symbols, wrt = question.symbols, question.wrt
    with table.at("start"):
        start = read(table.text("start"), symbols, key.shape, wrt=symbols.lookup(wrt) if wrt else None, is_literal=True)
    if type(start) is ex.Equation and not key.is_equation:
        wrt = wrt or next((unknown for unknown in (name, *question.rules.asked) if unknown in symbols.names), None)
        if wrt is None:
            raise table.error("wrt", "A chain that starts from an equation needs the unknown to solve for.")
    writings = Writings(question)
    chain = Chain(start, int(steps), slip, is_literal=writings.of(start) == writings.of(key.formula.expr))
    question = replace(question, chain=chain, wrt=wrt)
    if start == key.formula.expr:
        raise table.error("start", "It is the reference itself, so there is nothing to derive.")
    with table.at("start"):
        verdict = reaches_reference(question, start, key.formula.expr)
    if not verdict:
        raise table.error("start", f"No chain is known to lead from it to the reference. {verdict.finding}")
    return question
