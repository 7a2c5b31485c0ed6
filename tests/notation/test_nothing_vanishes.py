"""Changing or adding any mathematical character changes what is read, or has the text refused."""

import re

import pytest

from linreg_sym import expr as ex
from linreg_sym.notation import Ambiguous, declare, read, split_statements

S = declare("X: N x M; y, t: N; w, v: M; A, B: M x M; a, b, c, z: scalar; lambda: positive")

# What stands in «» is harmless, and may change freely.
TEXTS = [
    r"(X^T X + \lambda I)^{-1} X^T y «\qquad (3.15)»",
    r"\frac{1}{2} \|y - Xw\|^2 + \frac{\lambda}{2} w^T w",
    r"X^T (Xw - y) \text{+ 2 w}",
    r"a + b «\text{ (by symmetry) }» - 2 c",
    r"a + b «\text{ by symmetry }» - 2 c",
    r"a &= b + 2 «& \text{since }» c = 3 a \\ &= c - b",
    r"a + 2 «\quad \text{where $»a = b - 3«$}»",
    "a - b «(since »b = 2 c«)»",
    r"\underbrace{w - v}«_{\text{gap}}»^T w + \boxed{a - b}^2",
    r"a «+ \cancel{b} »- 2 c + \cancelto{3}«{b}»",
    r"\frac{«\cancel{2}» a}{4} - b",
    r"\overset{}{a} + «\phantom{a}» b - \textcolor«{red}»{2 c}",
    r"\begin{cases} a & «\text{if }» a > 2 \\ b & «\text{otherwise}» «\end{cases}»",
    r"X^T y \in \mathbb{R}^M",
    r"1,5 a + 2{,}25 b - 3e−2 + 5\% c",
    "w[1] + X[1, 2] - v(2)",
    "y't / y'y + a^b^c + 1/2N",
    "sum((y - mean(t)).^2) / 2 «% the spread»",
    "inv(X'*X + 2*eye(M))*X'*y «# ridge»",
    "np.sum(X, axis«=0») @ w + np.linalg.norm(v, 1) - 2 «# two terms»",
    "(X.T @ y «# first»\n + 2 * w)",
    "np.linalg.lstsq(X, y, rcond=None)[0]",
    "np.sum(w) = 2 * a",
    "‖y − Xw‖₂² + λ‖w‖₁",
    "a + 2,\nb - 3",
    "= a - 2 b",
]
SWAPS = dict(zip("abcwvytAB+-−0123456789₁²", "zzzvwtyBA-++1234567898₀³", strict=True))


def outcome(text):
    """All that is read in a text, or None if some of it is refused."""
    try:
        statements = split_statements(text, S)
        if len(statements) == 1 and statements[0].relations == ("in",):
            return readings(text)
        return [(s.relations, [readings(side) for side in s.sides if side.tokens]) for s in statements]
    except ex.NotationError:
        return None


def readings(source):
    try:
        return {read(source, S)}
    except Ambiguous as error:
        return set(error.readings)


def variants(marked):
    harmless = {place for found in re.finditer("«[^»]*»", marked) for place in range(*found.span())}
    for place, char in enumerate(marked):
        if place not in harmless:
            if char in SWAPS:
                yield marked[:place] + SWAPS[char] + marked[place + 1 :]
            if place - 1 not in harmless:
                yield from (marked[:place] + added + marked[place:] for added in ("z", "7", "-", "+ z"))


def unmarked(text):
    return re.sub("[«»]", "", text)


@pytest.mark.parametrize("marked", TEXTS)
def test_every_mathematical_character_counts(marked):
    original = outcome(unmarked(marked))
    assert original is not None
    assert [text for text in map(unmarked, variants(marked)) if outcome(text) == original] == []
