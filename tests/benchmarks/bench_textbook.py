"""Verdicts on textbook results, and the refusal of declarations that are past a limit.

The results are read from `../shared/cases/textbook.jsonl`, beside the repository, or from the file that the variable
TEXTBOOK_CASES names. Without it, only the refusals are timed.
"""

import json
import os
import statistics
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import linreg_sym as ls
from tests.benchmarks.timing import Row, best_of

CASES = Path(os.environ.get("TEXTBOOK_CASES", Path(__file__).parents[3] / "shared/cases/textbook.jsonl"))
TOO_MUCH = {
    "490 facts": "a, b: scalar; " + "; ".join(f"a < b + {k}" for k in range(490)),
    "490 bounds on sizes": "X: N x M; " + "; ".join(f"N > M + {k}" for k in range(490)),
    "490 random symbols": "; ".join(f"x_{k}: n random" for k in range(490)),
    "2,000 definitions": "a_0: scalar; " + "; ".join(f"a_{k + 1} := a_0 + {k}" for k in range(2000)),
    "a megabyte of shapes": "X: N x M; " * 100_000,
}


def judge(case):
    with suppress(ls.NotationError):
        if "chain" in case:
            return ls.check_steps(case["chain"], case["symbols"], case.get("wrt")).status
        return ls.check(case["answer"], case["reference"], case["symbols"]).status


def refuse(text):
    try:
        ls.parse("1", text)
    except ls.NotationError as error:
        assert "limit" in str(error), error
    else:
        raise AssertionError("The declarations were accepted.")


def run():
    ls.check_steps(r"x^T x \ge 0", r"x: n; \mathbf{1}^T x = 0")  # Imports are not timed.
    if CASES.exists():
        cases = [json.loads(line) for line in CASES.read_text(encoding="utf-8").splitlines()]
        seconds = [best_of(partial(judge, case), 1) for case in cases]
        yield Row(f"Verdict on {len(cases)} textbook results, median", statistics.median(seconds), target="10 ms")
        yield Row(f"Verdict on {len(cases)} textbook results, slowest", max(seconds), target="2 s")
    else:
        print(f"The textbook results were not timed: {CASES} is not there.", file=sys.stderr)
    for name, text in TOO_MUCH.items():
        yield Row(f"Refusing {name}", best_of(partial(refuse, text), 1), target="2 s")
