"""Which formulas are found among words."""

import pytest

from linreg_sym.documents import formulas_in
from linreg_sym.notation import declare

SYMBOLS = declare("X: N x M; y: N; w: M; lambda: positive")
ANSWERS = [
    ("w* = inv(X'X) X'y  # by least squares", ["w* = inv(X'X) X'y"]),
    ("X'y # or maybe 2 X'y", ["X'y", "2 X'y"]),
    ("X'y % done", ["X'y"]),
    ("X'y % + w", ["X'y % + w"]),
    ("A^-1 X'y where A = X'X", ["A^-1 X'y where A = X'X"]),
    ("$A^{-1} X'y$, where $A = X'X$", ["A^{-1} X'y , where A = X'X"]),
    ("A y, where A = 2 B and B = X'", ["A y, where A = 2 B and B = X'"]),
    ("$$X'y$$ (3)", ["X'y"]),
    ("Solution:\\\\\n$X'y$", ["X'y"]),
    ("5%", ["5%"]),
    ("5 %", ["5 %"]),
    ("$5%$", ["5%"]),
    ("1,5 w", ["1,5 w"]),
    ("w = X'y    (3.15)", ["w = X'y    (3.15)"]),
    ("$w = X'y$ (3.15)", ["w = X'y  (3.15)"]),
    ("(2) + w", ["(2) + w"]),
    ("X'y\n+ w", ["X'y\n+ w"]),
    ("inv(X'X) Xty", ["inv(X'X) Xty"]),
    ("# w = X'y is the answer", ["w = X'y"]),
    (r"$X'y ~~ + w ~~ - 2 w$", [r"X'y ~~ + w ~~ - 2 w"]),
    ("$a <b + c> d$", ["a <b + c> d"]),
    ("~~$2 w$~~ $w$", ["w"]),
    ("$$X'y % a remark\n+ w$$", ["X'y  + w"]),
    ("```{math}\n:label: one\nX'y &amp;= w\n```", ["{} X'y &= w"]),
    ("```python\nX.T @ y\n```", ["X.T @ y"]),
    ("It is `X.T @ y` here", ["X.T @ y"]),
    (r"{\color{green}Answer: \textbf{$X'y$}}", ["X'y"]),
    ("This gives~$X'y$", ["X'y"]),
    ("Step 1: X'y", ["X'y"]),
]


@pytest.mark.parametrize(("text", "expected"), ANSWERS)
def test_nothing_mathematical_is_lost(text, expected):
    assert [span.text for span in formulas_in(text, SYMBOLS).spans] == expected


@pytest.mark.parametrize(
    "sentence", ["I checked it twice.", "See page 12.", "It was right, or not.", "My coffee cost $5 today.", "Thanks!"]
)
@pytest.mark.parametrize("text", [text for text, _ in ANSWERS])
def test_a_harmless_sentence_changes_nothing(text, sentence):
    spans = formulas_in(text, SYMBOLS).spans
    for longer in (f"{sentence}\n{text}", f"{text}\n{sentence}", f"{sentence}\n\n{text}\n\n{sentence}"):
        assert formulas_in(longer, SYMBOLS).spans == spans
    if not text.startswith(("```", "#")):
        assert formulas_in(f"{sentence} {text}", SYMBOLS).spans == spans


@pytest.mark.parametrize(
    ("text", "hedged", "operation", "lead_in"),
    [("It isn't $w$.", False, "not", "It isn't"), ("Fine. It could be $w$", True, "", "It could be")],
)
def test_the_words_beside_a_formula(text, hedged, operation, lead_in):
    assert [span[:5] for span in formulas_in(text, SYMBOLS).spans] == [("w", False, hedged, operation, lead_in)]


def test_tex_that_is_shown_as_code_is_flagged():
    found = formulas_in("```\n$$w = y$$\n```", SYMBOLS)
    assert found.spans == [] and found.has_words and found.has_quoted_tex
