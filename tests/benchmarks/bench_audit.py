"""`audit` on documents of 200 and 800 displays, none of which repeats. Each is timed once, as a user would meet it."""

import tempfile
from itertools import cycle, islice
from pathlib import Path

import linreg_sym as ls
from tests.benchmarks.timing import Row, best_of

SYMBOLS = "X: N x M; y: N; w: M; S: M x M spd; lambda, sigma: positive"
# Each # is a number that differs from one section to the next. One display in ten has a slip.
SECTION = [
    r"E(w) = \frac12 \|Xw - y\|^2 + \frac{# \lambda}{2} \|w\|^2"
    r" = \frac12 (w^T X^T X w - 2 y^T X w + y^T y + # \lambda w^T w)",
    r"\nabla_w E(w) = X^T X w - X^T y + # \lambda w = (X^T X + # \lambda I) w - X^T y = 0",
    r"\Rightarrow \hat w = (X^T X + # \lambda I)^{-1} X^T y = X^T (X X^T + # \lambda I)^{-1} y",
    r"\hat y = X \hat w = X (X^T X + # \lambda I)^{-1} X^T y",
    r"\sum_{i=1}^N (y_i - # w^T x_i)^2 = (y - # X w)^T (y - # X w)",
    r"\ln \mathcal{N}(y \mid X w, # \sigma^2 I)"
    r" = -\frac{N}{2} \ln(2 \pi \cdot # \sigma^2) - \frac{\|y - Xw\|^2}{2 \cdot # \sigma^2}",
    r"(S^{-1} + # X^T X)^{-1} = S - S X^T (\frac{1}{#} I + X S X^T)^{-1} X S",
    r"\ln \left[ p(y \mid w)^{#} p(w) \right] = # \ln p(y \mid w) + \ln p(w)",
    r"\operatorname{tr}(X S X^T) + # = \operatorname{tr}(S X^T X) + #",
    r"L(w) = \|y - # X w\|^2 = y^T y + 2 \cdot # y^T X w + #^2 w^T X^T X w",
]


def document(displays, first_number):
    numbered = islice(enumerate(cycle(SECTION)), displays)
    formulas = (formula.replace("#", str(first_number + place // len(SECTION))) for place, formula in numbered)
    return "".join(f"Some words lead to the next formula.\n\n$$\n{formula}\n$$\n\n" for formula in formulas)


def timed(folder, displays, symbols, first_number):
    path = Path(folder, "notes.md")
    path.write_text(document(displays, first_number))
    reports = []
    seconds = best_of(lambda: reports.append(ls.audit(path, symbols)), repeats=1)
    assert len(reports[0].blamed) == displays // len(SECTION) and not reports[0].counts["undecided"]
    return seconds


def run():
    with tempfile.TemporaryDirectory() as folder:
        timed(folder, len(SECTION), SYMBOLS, 2)
        yield Row("audit, 200 displays", timed(folder, 200, SYMBOLS, 3), target="under 5 s")
        yield Row("audit, 800 displays", timed(folder, 800, SYMBOLS, 30), target="4 times that of 200")
        yield Row("audit, 200 displays, no declarations", timed(folder, 200, None, 120), target="under 5 s")
