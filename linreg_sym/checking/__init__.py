"""Verdicts on answers and on chains of steps."""

from linreg_sym.checking.chains import ChainReport, Line, StepVerdict, check_steps
from linreg_sym.checking.chains.names import without_marks
from linreg_sym.checking.chains.rows import cut_at_arrows
from linreg_sym.checking.counterexample import Counterexample
from linreg_sym.checking.judging import judge, refusal
from linreg_sym.checking.labels import claim_in
from linreg_sym.checking.mistakes.search import find_mistake_in_text
from linreg_sym.checking.pair import check
from linreg_sym.checking.reasoning import judge_step, unknown_in
from linreg_sym.checking.rendering import COLOURS, as_html_text, printable
from linreg_sym.checking.verdict import Mistake, Status, Verdict
from linreg_sym.checking.wording import ANSWER, EQUATION, LINE, SIDE

__all__ = [
    "ANSWER",
    "COLOURS",
    "EQUATION",
    "LINE",
    "SIDE",
    "ChainReport",
    "Counterexample",
    "Line",
    "Mistake",
    "Status",
    "StepVerdict",
    "Verdict",
    "as_html_text",
    "check",
    "check_steps",
    "claim_in",
    "cut_at_arrows",
    "find_mistake_in_text",
    "judge",
    "judge_step",
    "printable",
    "refusal",
    "unknown_in",
    "without_marks",
]
