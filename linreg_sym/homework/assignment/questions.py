"""Questions and assignments, as marking sees them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Protocol

from linreg_sym import expr as ex
from linreg_sym.arguments import Label, Scope, label_in, statements_in, unknown_in, unknown_named
from linreg_sym.checking import Target, Verdict, target_for
from linreg_sym.homework.assignment.rules import Rules
from linreg_sym.homework.errors import HomeworkError
from linreg_sym.homework.submissions.question_ids import question_called
from linreg_sym.notation import Formula, Symbols, to_latex


class Key(Protocol):
    """What answers are held against: the reference itself, or in a released notebook its values."""

    @property
    def shape(self) -> ex.Shape: ...

    @property
    def is_equation(self) -> bool: ...

    @property
    def formula(self) -> Formula | None: ...

    def judge(self, answer: ex.Node, symbols: Symbols, wrt: str | None) -> Verdict: ...


@dataclass(frozen=True)
class ReferenceKey:
    formula: Formula

    @property
    def shape(self) -> ex.Shape:
        return self.formula.shape

    @property
    def is_equation(self) -> bool:
        return type(self.formula.expr) is ex.Equation

    def judge(self, answer: ex.Node, symbols: Symbols, wrt: str | None) -> Verdict:
        return target_for(self.formula, Scope(self.formula.symbols, unknown_named(wrt, symbols))).judge(answer, symbols)


@dataclass(frozen=True)
class Chain:
    """What a question that wants the working adds: its first line, the steps it takes, and the cost of a slip."""

    start: ex.Node
    steps: int
    slip: float
    is_literal: bool = False
    """Whether only a rearrangement is asked for, so that lines which differ in no more still count as steps."""
    opaque: frozenset[str] = frozenset()
    """Names whose definitions a released notebook leaves out."""


@dataclass(frozen=True, eq=False, repr=False)
class Question:
    id: str
    prompt: str
    points: float
    symbols: Symbols
    key: Key
    rules: Rules
    wrt: str | None = None
    chain: Chain | None = None
    credit: Mapping[str, float] = field(default_factory=dict)
    """The share of the points that an answer keeps, by the name of its mistake."""

    @cached_property
    def unknown(self) -> ex.Node | None:
        return self.symbols.lookup(self.wrt) if self.wrt else None

    def scope(self) -> Scope:
        """For reading one answer, whose own definitions it takes."""
        return Scope(self.symbols, self.unknown and (self.unknown,))

    @cached_property
    def target(self) -> Target:
        key, reference = self.key, self.key.formula.expr if self.key.formula else None
        unknown = self.unknown or (unknown_in([reference]) if reference and key.is_equation else None)
        shape = None if key.is_equation else key.shape
        return Target(partial(key.judge, wrt=self.wrt), shape, key.is_equation, self._label, unknown, reference)

    @property
    def _label(self) -> Label | None:
        name = self.rules.quantity or next(iter(self.rules.asked), "")
        return label_in(statements_in(name, self.symbols)[0].sides[0], self.symbols) if name else None

    @property
    def instructions(self) -> str:
        """What the student is told beside the prompt, in Markdown."""
        sentences = []
        if self.chain is not None:
            start = to_latex(self.chain.start, self.symbols)
            sentences.append(f"Start from ${start}$ and show at least {counted(self.chain.steps, 'step')}.")
        names = [
            *(name for name in self.rules.asked if type(self.symbols.names.get(name)) is ex.Defined),
            *self.rules.barred,
        ]
        banned = [*self.rules.phrases, *(f"${to_latex(self.symbols.names[name], self.symbols)}$" for name in names)]
        if banned:
            subject = "The answer" if self.chain is None else "The last line"
            sentences.append(
                f"{subject} may not use {' or '.join(filter(None, (', '.join(banned[:-1]), banned[-1])))}."
            )
        return " ".join(sentences)

    def __repr__(self) -> str:
        return f"<Question {self.id}, {counted(self.points, 'point')}>"


@dataclass(frozen=True, eq=False, repr=False)
class Assignment:
    title: str
    questions: tuple[Question, ...]
    introduction: str = ""
    visibility: str = "after_published"

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(question.id for question in self.questions)

    @property
    def points(self) -> float:
        return round(sum(question.points for question in self.questions), 6)

    def __getitem__(self, label: str) -> Question:
        found = question_called(label, self.ids)
        if found is None:
            raise HomeworkError(f"There is no question “{label[:40]}”. The questions are {', '.join(self.ids)}.")
        return self.questions[self.ids.index(found)]

    def __repr__(self) -> str:
        return f"<Assignment {self.title!r}, {counted(len(self.questions), 'question')}>"


def counted(number: float, noun: str) -> str:
    return f"{number:g} {noun}{'' if number == 1 else 's'}"
