"""Verdicts on inequalities, distributions and optima, each timed once, since a checker meets new claims."""

import statistics

import linreg_sym as ls
from tests.benchmarks.timing import Row, best_of
from tests.checking.test_claims import FALSE, MATRICES, TRUE

OUT_OF_REACH = [
    (MATRICES, r"\mathrm{tr}(A B A B) \le \mathrm{tr}(A^2 B^2) + c"),
    (MATRICES, r"\det(A \odot B) \ge \det(A B)"),
]


def run():
    ls.check_steps(r"c^2 \ge 0", MATRICES)
    for kind, claims in (("true", TRUE), ("false", FALSE), ("hard", OUT_OF_REACH)):
        times = [best_of(lambda pair=pair: ls.check_steps(pair[1], pair[0]).status, 1) for pair in claims]
        yield Row(f"{len(claims)} {kind} claims: median", statistics.median(times))
        yield Row(f"{len(claims)} {kind} claims: slowest", max(times), target="under 2 s")
