"""`check`: one answer against one reference."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy

from linreg_sym import expr as ex
from linreg_sym.checking.judging import REASONED, judge, refusal
from linreg_sym.checking.labels import Claim, are_different_powers, claim_in, is_label
from linreg_sym.checking.verdict import Mistake, Status, Verdict
from linreg_sym.evaluation import Budget, variables_of
from linreg_sym.notation import (
    AmbiguousSize,
    Formula,
    Side,
    Symbols,
    declare,
    elaborate,
    infer_symbols,
    parse,
    parse_syntax,
    show_syntax,
)

_MOST_SIZES_TRIED = 4
_LONGEST_CHAIN = 50
_NO_VALUE = "This is an equation, where a value is asked for."
_PARTLY_RIGHT = "The answer is a chain in which only some formulas equal the reference, and not this one."


def check(
    answer: Any,
    reference: Any,
    symbols: str | Symbols | None = None,
    *,
    wrt: str | None = None,
    tolerance: float = 1e-8,
) -> Verdict:
    """Whether an answer equals a reference, for all values and sizes of the symbols.

    Each may be text, a `Formula` or a SymPy expression. The answer may also be a Python function on arrays, which has
    to agree to the relative `tolerance`. `wrt` names the variable that `+ const` and equations refer to. A bad answer
    gives a verdict; a bad reference or declaration raises `NotationError`.

    >>> check("X^T (X X^T + lambda I)^-1 y", "(X^T X + lambda I)^-1 X^T y", "X: N x M; y: N; lambda: positive").status
    'equal'
    """
    if not 0 <= tolerance < 1:
        raise ex.LinregError(f"A relative tolerance must be at least 0 and below 1, not {tolerance}.")
    try:
        table = _inferred(answer, reference) if symbols is None else declare(symbols)
        verdict = _Pair(answer, reference, table, wrt).verdict(tolerance)
    except ex.LimitExceeded as limit:
        return Verdict("undecided", f"The reference or a declaration is too large to check against. {limit}")
    if symbols is None:
        verdict.inferred = table
    return verdict


def _inferred(answer: Any, reference: Any) -> Symbols:
    """The reference settles what its names mean; a ready formula brings its own."""
    known = Symbols() if isinstance(reference, str) else parse(reference).symbols
    if not isinstance(answer, str) and not _is_program(answer):
        with suppress(ex.NotationError):
            known = parse(answer, known if known.names else None).symbols
    texts: list[Any] = []
    for source in (reference, answer):
        with suppress(ex.NotationError):
            texts += claim_in(source, replace(known, is_open=True)).formulas if isinstance(source, str) else ()
    return infer_symbols(texts, known) if texts else known


def _is_program(answer: Any) -> bool:
    return callable(answer) and not isinstance(answer, sympy.Basic)


class _Pair:
    def __init__(self, answer: Any, reference: Any, symbols: Symbols, wrt: str | None) -> None:
        self.answer, self.symbols, self.wrt = answer, symbols, wrt
        self.variable = None if wrt is None else symbols.lookup(wrt)
        self.budget = Budget()
        self.claim = claim_in(reference, symbols)
        if not isinstance(reference, str):
            self.symbols = parse(reference, symbols).symbols

    def _read(self, source: Any, shape: ex.Shape | None = None, size: sympy.Expr | None = None) -> ex.Node:
        if isinstance(source, str | Side):
            return elaborate(parse_syntax(source, self.symbols), self.symbols, shape, size, self.variable)
        node = parse(source, self.symbols).expr
        for variable in variables_of(node):
            if variable.name not in self.symbols.names:
                raise ex.UnknownName(f"{variable.name} is not among the symbols.", name=variable.name)
        return ex.zero(shape) if shape is not None and node == ex.Number(0) else node

    def _reference(self, shape: ex.Shape | None = None) -> ex.Node:
        """A bare I or 0 takes its shape from the answer."""
        formulas, label = self.claim
        if len(formulas) > 1 and label is None:
            return self._read(formulas[0].source)
        return self._read(formulas[-1], shape)

    def verdict(self, tolerance: float) -> Verdict:
        if _is_program(self.answer):
            from linreg_sym.checking.programs import judge_program

            return judge_program(self.answer, self._reference(), self.symbols, tolerance)
        try:
            reference: ex.Node | None = self._reference()
        except AmbiguousSize:
            reference = None
        try:
            claim = claim_in(self.answer, self.symbols)
            equations = self._as_equations(claim, reference)
        except ex.NotationError as error:
            return self._refused(error, self.answer, reference)
        return self._judged(*equations) if equations else self._as_values(claim, reference)

    def _as_equations(self, claim: Claim, reference: ex.Node | None) -> tuple[ex.Node, ex.Node] | None:
        """Both as equations, unless they only give values to one and the same label."""
        if type(reference) is ex.Equation:
            return self._read(self.answer), reference
        if self.claim.label is None or len(claim.formulas) + (claim.label is not None) != 2:
            return None
        with suppress(ex.NotationError):
            ours, theirs = self._read(self.answer), self._read(self.claim.label.source)
            if type(ours) is ex.Equation and type(theirs) is ex.Equation and ours.left != theirs.left:
                return ours, theirs
        return None

    def _as_values(self, claim: Claim, reference: ex.Node | None) -> Verdict:
        formulas, label = claim
        if are_different_powers(label, self.claim.label):
            return _at(label, "undecided", "The answer and the reference give values to different left sides.")
        if len(formulas) == 1:
            return self._formula(formulas[0], reference)
        if len(formulas) > _LONGEST_CHAIN:
            return _at(formulas[0], "undecided", f"The answer is a chain past the limit of {_LONGEST_CHAIN} formulas.")
        verdicts = [self._formula(formula, reference) for formula in formulas]
        if all(verdicts):
            return verdicts[-1]
        if label is None and len(formulas) == 2:
            if verdicts[0] and is_label(formulas[1], self.symbols):
                return verdicts[0]
            unsettled = [verdict for verdict in verdicts if verdict.status == "undecided"]
            return unsettled[0] if unsettled else _at(formulas[0], "invalid", _NO_VALUE)
        last = verdicts[-1]
        # The last formula is the answer, unless a right one is only being set to zero.
        if not last and not (any(verdicts) and last.answer is not None and ex.is_zero(last.answer.expr)):
            return last
        doubtful = next(formula for formula, verdict in zip(formulas, verdicts, strict=True) if not verdict)
        return _at(doubtful, "undecided", _PARTLY_RIGHT)

    def _formula(self, source: Any, reference: ex.Node | None) -> Verdict:
        try:
            answer = self._read(source, None if reference is None else reference.shape)
        except AmbiguousSize as error:
            return self._in_any_size(source, reference, error)
        except ex.NotationError as error:
            return self._refused(error, source, reference)
        if reference is None or (ex.is_zero(reference) and answer.shape != reference.shape):
            reference = self._reference(answer.shape)
        return self._judged(answer, reference)

    def _in_any_size(self, source: Any, reference: ex.Node | None, error: AmbiguousSize) -> Verdict:
        """An I or a 1 that nothing sizes takes the size that fits: one that makes the answer right, if any does."""
        declared = [node.symbol for node in self.symbols.names.values() if type(node) is ex.Size]
        verdicts = []
        for size in list(dict.fromkeys([*(ex.sizes_in(reference) if reference else ()), *declared]))[
            :_MOST_SIZES_TRIED
        ]:
            with suppress(ex.NotationError):
                answer = self._read(source, None if reference is None else reference.shape, size)
                verdicts.append(self._judged(answer, reference or self._reference(answer.shape)))
                if verdicts[-1]:
                    break
        ranked = sorted(verdicts, key=lambda verdict: ("equal", "undecided", "different").index(verdict.status))
        return ranked[0] if ranked else self._refused(error, source, reference)

    def _judged(self, answer: ex.Node, reference: ex.Node) -> Verdict:
        if (type(answer) is ex.Equation) != (type(reference) is ex.Equation):
            message = _NO_VALUE if type(answer) is ex.Equation else "This is a value, where an equation is asked for."
            return Verdict("invalid", message, answer=Formula(answer, self.symbols))
        if type(answer) is ex.Equation or ex.contains(answer, *REASONED) or ex.contains(reference, *REASONED):
            from linreg_sym.checking.reasoning import judge_reasoned

            return judge_reasoned(answer, reference, self.symbols, self.wrt)
        return judge(answer, reference, self.symbols, budget=self.budget)

    def _refused(self, error: ex.NotationError, source: Any, reference: ex.Node | None) -> Verdict:
        text = source.text if isinstance(source, Side) else source

        def mistake(_: object) -> Mistake | None:
            from linreg_sym.checking.mistakes.search import find_mistake_in_text

            return find_mistake_in_text(text, reference, self.symbols) if reference is not None else None

        def reading() -> str:
            with suppress(ex.NotationError):
                return show_syntax(parse_syntax(source, self.symbols))
            return ""

        if not isinstance(text, str):
            return refusal(error)
        verdict = refusal(error, self.answer)
        return verdict.replace(reading=reading, mistake=mistake) if verdict.status == "invalid" else verdict


def _at(side: Any, status: Status, message: str) -> Verdict:
    return Verdict(status, message, source=side.source, span=side.span)
