import re

import pytest

import linreg_sym as ls
from linreg_sym.practice.changes import highlighted
from linreg_sym.practice.view import line_html

S = "X: N x M; y: N; w, v: M; lambda: positive"


@pytest.mark.parametrize(
    ("before", "after", "changed"),
    [
        ("(X w)^T y + lambda w^T w", "w^T X^T y + lambda w^T w", [r"w^\top", r"X^\top"]),
        ("w^T w - y^T X w - w^T X^T y", "w^T w - 2 y^T X w", [r"2 y^\top X w"]),
        ("X^T X w + lambda w", "X^T X w + lambda v", ["v"]),
        ("w^T w + y^T y", "w^T w", []),
        ("||w + v||^2 + w^T w", "||w - v||^2 + w^T w", ["v"]),
        ("2 w + v", "-w + v", ["-w"]),
        ("X^T X w = X^T y", "w = X^+ y", ["X^+"]),
    ],
)
def test_only_what_changed_is_highlighted(before, after, changed):
    marked = highlighted(ls.parse(after, S), ls.parse(before, S), "«{}»".format)
    assert re.findall("«(.*?)»", marked) == changed


@pytest.mark.parametrize("name", ls.derivations())
def test_highlighting_never_alters_a_line_of_the_catalog(name):
    for step in ls.derive(name).steps:
        if not step.opens:
            marked = highlighted(step.formula, step.previous, "«{}»".format)
            bare = re.sub(r"[«»{} ]|\\,", "", marked)
            assert bare == re.sub(r"[{} ]|\\,", "", step.formula.latex)
            assert ("mjx-new" in line_html(step, is_newest=True)) == ("«" in marked)
