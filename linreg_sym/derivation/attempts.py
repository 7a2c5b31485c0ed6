"""Judging a line, whether a student wrote it or a move did."""

from __future__ import annotations

import re
from typing import Any

from linreg_sym import expr as ex
from linreg_sym.checking import LINE, Verdict, check, judge_step
from linreg_sym.derivation.steps import Step

_LEADING_SIGN = re.compile(
    r"\s*\$*\s*&?\s*(?:<=>|=>|:?=|[⟺⇔⟹⇒∝]|\\(?:iff|implies|propto|Rightarrow|Leftrightarrow|Longleftrightarrow)\b)"
)


def judge_line(step: Step, line: ex.Node) -> Verdict:
    """Whether a line follows from the one before the step, in the way that the step does."""
    before = (step.previous or step.formula).expr
    relation = "iff" if type(before) is ex.Equation else step.relation
    variables = step.variables[0] if len(step.variables) == 1 else step.variables or None
    return judge_step(before, line, step.symbols, relation, variables)


def judge_attempt(step: Step, attempt: Any) -> Verdict:
    """The student sees the line before, and no reference, so the verdict speaks of that."""
    verdict = _against_the_step(step, attempt)
    return verdict if step.opens else verdict.replace(roles=LINE)


def _against_the_step(step: Step, attempt: Any) -> Verdict:
    if isinstance(attempt, str) and (sign := _LEADING_SIGN.match(attempt)):
        attempt = "$" * sign[0].count("$") + attempt[sign.end() :]
    verdict = check(attempt, step.formula, step.symbols, wrt=step.wrt[0] if step.wrt else None)
    if verdict.answer is None or verdict.status == "invalid":
        return verdict
    if step.up_to_constant:
        return judge_line(step.replace(relation="+ const"), verdict.answer.expr)
    return judge_line(step, verdict.answer.expr) if step.relation == "propto" else verdict
