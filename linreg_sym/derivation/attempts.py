"""Judging a line, whether a student wrote it or a move did."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from linreg_sym import expr as ex
from linreg_sym.arguments import Scope
from linreg_sym.checking import LINE, Verdict, judge_answer, judge_formula, judge_step, target_for
from linreg_sym.derivation.steps import Step
from linreg_sym.notation import Symbols


def judge_line(step: Step, line: ex.Node, symbols: Symbols | None = None) -> Verdict:
    """Whether a line follows from the one before the step, in the way that the step does."""
    before = (step.previous or step.formula).expr
    relation = ex.Relation.IFF if type(before) is ex.Equation else step.relation
    variables = step.variables[0] if len(step.variables) == 1 else step.variables or None
    return judge_step(before, line, symbols or step.symbols, relation, variables)


def judge_attempt(step: Step, attempt: Any) -> Verdict:
    """The student sees the line before, and no reference, so the verdict speaks of that."""
    scope = Scope(step.symbols, step.variables[:1] or None)
    target = replace(target_for(step.formula, scope), relation=ex.Relation.PROPORTIONAL)
    loose = step.replace(relation=ex.Relation.PLUS_CONSTANT) if step.up_to_constant else step
    if step.up_to_constant or step.relation == ex.Relation.PROPORTIONAL:
        target = replace(target, judge=lambda line, symbols: judge_line(loose, line, symbols))
    verdict = (
        judge_answer(attempt, scope, target)
        if isinstance(attempt, str)
        else judge_formula(attempt, step.symbols, target)
    )
    return verdict if step.opens else verdict.replace(roles=LINE)
