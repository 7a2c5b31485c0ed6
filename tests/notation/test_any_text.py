"""Whatever is typed, the reader gives a formula or one of its own errors."""

from hypothesis import given, settings
from hypothesis import strategies as st

import linreg_sym as ls
from linreg_sym.notation import declare, read, to_latex
from linreg_sym.notation.lexing.vocabulary import OPERATORS, SIGNS

S = declare("X: N x M; y: N; w: M; A: M x M; a: scalar")
PIECES = [*"XywAaiNI012 +-^_'(){}|", *"XywAa" * 8, r"\frac", r"\left", r"\right", r"\\", "&", "np.", r"\text", r"\hat"]
PIECES += [
    r"\cancel{",
    r"\cancelto",
    r"\text{",
    r"\underbrace",
    "by",
    "since",
    "1,5",
    "%",
    "#",
    "~~",
    "[",
    "]",
    "/",
    "=",
]
FORMULAS = st.lists(st.sampled_from(PIECES) | st.sampled_from([*SIGNS, *OPERATORS]), max_size=10).map(" ".join)
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=400)


@SEEDED
@given(FORMULAS | st.text(max_size=30))
def test_a_text_is_refused_or_reads_back_from_latex(text):
    try:
        node = read(text, S)
    except ls.NotationError as error:
        assert str(error)
    else:
        assert read(to_latex(node, S), S).shape == node.shape


@SEEDED
@given(
    st.lists(st.sampled_from([*"XyNMx01:;,()~_ ", ":=", ">=", "spd", "positive", "row i of"]), max_size=10).map("".join)
)
def test_declarations_are_refused_or_read_back(text):
    try:
        table = declare(text)
    except ls.NotationError as error:
        assert str(error)
    else:
        assert declare(str(table)).names == table.names
