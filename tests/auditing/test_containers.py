"""Where formulas are found, on which lines, and what is not a formula."""

import json

import pytest

import linreg_sym as ls
from linreg_sym import expr as ex

RIGHT = r"(Xw)^T y = w^T X^T y"
WRONG = r"(Xw - y)^T y = w^T X^T y + y^T y"


def places(report):
    return [(finding.line, finding.status) for finding in report.findings]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (f"Words.\n\n$$\n{WRONG}\n$$\n", 4),
        (f"Words $${WRONG}$$ and more.\n", 1),
        (f"Words.\n\\[\n{WRONG}\n\\]\n", 3),
        (f"Words.\n\\\\[ {WRONG} \\\\]\n", 2),
        (f"\\begin{{equation*}}\n{WRONG}\n\\end{{equation*}}\n", 2),
        (f"Words.\n\n```math\n{WRONG}\n```\n", 4),
        (f"```{{math}}\n:label: one\n\n{WRONG}\n```\n", 4),
        (f"> Quoted:\n> $$\n> {WRONG}\n> $$\n", 3),
        (f"1. An item\n\n    $$\n    {WRONG}\n    $$\n", 4),
        (f"Words.\n\n- ${WRONG}$\n", 3),
        (f"$`{WRONG}`$\n", 1),
        (f"It costs $5.\n\nSo $${WRONG}$$\n", 3),
        ("$$\n(Xw - y)^T y\n- 0\n\n= w^T X^T y + y^T y\n$$\n", 5),
        (f"$$ {WRONG} % = 0\n$$", 1),
        (f"$$ {WRONG} \\qquad (12) $$", 1),
        ("$$ (Xw - y)^T y &amp;= w^T X^T y + y^T y $$", 1),
        (r"$$ \sum\_{i=1}^N \\{y\_i - 1\\}^2 = \sum\_{i=1}^N (y\_i^2 + 2 y\_i + 1) = y^T y + 2 \sum\_i y\_i + N $$", 1),
    ],
)
def test_markdown_displays_and_their_lines(audit_text, text, line):
    assert [(finding.line, finding.status) for finding in audit_text(text).blamed] == [(line, "different")]


@pytest.mark.parametrize(
    "text",
    [
        f"```python\n$${WRONG}$$\n```\n",
        f"~~~\n$${WRONG}$$\n~~~\n",
        f"Type `$${WRONG}$$` for it.\n",
        f"<!--\n$${WRONG}$$\n-->\n",
        f"We might think that ${WRONG}$ holds.\n",
        f"\\$\\$ {WRONG} \\$\\$\n",
    ],
)
def test_code_comments_and_inline_formulas_are_not_judged(audit_text, text):
    report = audit_text(text)
    assert report.findings == () and "nothing was checked" in str(report)


def test_each_row_has_its_own_line(audit_text):
    rows = [r"\|Xw - y\|^2 &= (Xw - y)^T (Xw - y) \\", r"&= w^T X^T X w + 2 y^T X w \\", r"&\quad + y^T y"]
    report = audit_text("\n".join(["Words", r"\begin{align}", *rows, r"\end{align}"]))
    assert places(report) == [(3, "equal"), (4, "different")]


def test_latex(audit_text):
    lines = [
        r"\documentclass{article}",
        r"% linreg-sym symbols: X: N x M; y: N; w: M",
        r"\begin{document} 5\% of $100$",
        rf"% \[ {WRONG} \]",
        rf"\begin{{verbatim}} \[ {WRONG} \] \end{{verbatim}} \verb|$$|",
        rf"\iffalse \[ {WRONG} \] \fi",
        r"An unbalanced { brace.",
        rf"\begin{{eqnarray}} {RIGHT} \label{{a=b}} \end{{eqnarray}}",
        rf"\[ {WRONG} \]",
        r"\end{document}",
        rf"\[ {WRONG} \]",
    ]
    report = audit_text("\n".join(lines), None, "notes.tex")
    assert places(report) == [(8, "equal"), (9, "different")] and not report.inferred


def test_plain_text_needs_no_delimiters(audit_text):
    text = "The loss = what we minimise.\n\nE(w) = ||Xw - y||^2\n     = w'X'Xw + 2 w'X'y + y'y\n\nThat is all.\n"
    assert places(audit_text(text, name="notes.txt")) == [(3, "given"), (4, "different")]


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": kind, "source": text.splitlines(True)} for kind, text in cells]})


def test_notebook_cells_count_from_zero_and_share_macros_and_definitions(audit_text):
    text = notebook(
        ("markdown", r"$$\newcommand{\T}{^\top}$$" + "\n$$r = y - Xw$$"),
        ("code", f"# $${WRONG}$$"),
        ("markdown", "Words.\n\n" + r"$$r\T r = (y - Xw)\T (y - Xw) = y\T y + 2 y\T X w + w\T X\T X w$$"),
    )
    report = audit_text(text, name="notes.ipynb")
    found = [(finding.cell, finding.line, finding.status) for finding in report.findings]
    assert found == [(0, 2, "given"), (2, 3, "equal"), (2, 3, "different")]
    assert "notes.ipynb:cell 2:3: different" in str(report)


@pytest.mark.parametrize(
    ("definition", "use"),
    [
        (r"\newcommand{\sq}[1]{\left\|#1\right\|^2}", r"\sq{Xw}"),
        (r"\newcommand*\sq[2][T]{(#2)^{#1} #2}", r"\sq{Xw}"),
        (r"\def\ip#1#2{(#1)^T #2} \def\fit{Xw}", r"\ip\fit\fit"),
        (r"\DeclareMathOperator{\Spur}{tr}", r"\Spur(X w w^T X^T)"),
        (r"\DeclarePairedDelimiter\len{\lVert}{\rVert}", r"\len*{Xw}^2"),
        (r"\newcommand{\t}{\ensuremath{^\mathsf{T}}}", r"w\t X\t X w"),
        (r"\let\old\vec \renewcommand{\vec}[1]{\old{#1}}", r"\|X \vec w\|^2"),
        ("\\newcommand{\\sq}[1]{% the square\n  \\|#1\\|^2\n}", "\\sq{X\nw}"),
    ],
)
def test_macros_keep_the_lines(audit_text, definition, use):
    text = f"{definition}\n\\[ {use}\n= w^T X^T X w \\]"
    assert places(audit_text(text, name="notes.tex")) == [(text.count("\n") + 1, "equal")]


def test_macros_may_open_a_display_and_live_in_another_file(audit_text, tmp_path):
    (tmp_path / "macros.tex").write_text(r"\def\be{\begin{equation}} \def\ee{\end{equation}}")
    assert places(audit_text(f"\\input{{macros}}\n\\be {RIGHT} \\ee", name="notes.tex")) == [(2, "equal")]


def test_a_file_outside_the_folder_is_not_read(audit_text, tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "macros.tex").write_text(r"\def\fit{Xw}")
    report = audit_text("\\input{../macros}\n\\[ 2 Xw = \\fit + \\fit \\]", name="inner/notes.tex")
    assert places(report) == [(2, "undecided")]


@pytest.mark.parametrize(
    "definitions",
    [r"\def\a{\a}", r"\def\a{\a\a}", r"\def\a{\b{x}} \def\b#1{\b{#1#1#1#1}}", r"\def\a{\b\b\b} \def\b{\a\a\a}"],
)
def test_a_runaway_macro_spoils_only_its_own_display(audit_text, definitions):
    report = audit_text(f"{definitions}\n\\[ y = \\a \\]\n\\[ {RIGHT} \\]", name="notes.tex")
    assert places(report) == [(2, "undecided"), (3, "equal")] and "limit" in report.findings[0].message


@pytest.mark.parametrize(
    "broken",
    [
        r"$$ y^T y = \frac{y}{ $$",
        r"$$ y^T y = (y \unheardof $$",
        "$$ y = y",
        r"\begin{align} y = y",
        r"\[ y = y",
        "$$ y = " + "(" * 500 + "y" + ")" * 500 + " $$",
        "$$ y = " + "y + " * 15_000 + "y $$",
    ],
    ids=range(7),
)
def test_one_unreadable_display_never_stops_the_rest(audit_text, broken):
    opening, closing = (r"\[", r"\]") if broken.startswith(r"\[") else ("$$", "$$")
    report = audit_text(f"{broken}\n\nSome words come between them.\n\n{opening} {WRONG} {closing}\n")
    assert places(report) == [(1, "undecided"), (5, "different")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_windows_saves_them(audit_text, encoding):
    assert places(audit_text(f"Café\r\n\r\n$$\r\n{WRONG}\r\n$$\r\n".encode(encoding))) == [(4, "different")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.md", bytes(range(256)) * 4, "a.md: This is not a text file."),
        ("a.pdf", b"%PDF-1.4\n", "a.pdf: This is not a text file."),
        ("a.ipynb", b"[1, 2", "a.ipynb: This is not a Jupyter notebook."),
        ("a.ipynb", b'{"cells": [3]}', "a.ipynb: This is not a Jupyter notebook."),
        ("a.md", b"x\n<!-- linreg-sym symbols: X: wide -->\n$$X = X$$", "a.md:2: In the declaration"),
    ],
)
def test_a_bad_file_gets_a_message(audit_text, name, content, message):
    with pytest.raises(ex.LinregError, match=message):
        audit_text(content, name=name)


def test_a_missing_file_gets_a_message(tmp_path):
    with pytest.raises(ex.LinregError, match=r"absent\.md: No such file"):
        ls.audit(tmp_path / "absent.md")


def test_comments_declare_from_their_place_on_and_the_argument_outranks_them(audit_text):
    step = r"$$ \nabla_w (w^T A w) = 2 A w $$"
    first, second = (f"<!-- linreg-sym symbols: w: M; A: M x M {kind} -->" for kind in ("symmetric", ""))
    text = "\n".join([first, step, second, step])
    assert places(audit_text(text, None)) == [(2, "equal"), (4, "undecided")]
    assert places(audit_text(text, "A: M x M spd")) == [(2, "equal"), (4, "equal")]


def test_short_latex_is_not_taken_for_utf_16(audit_text):
    for padding in ("", " "):
        assert places(audit_text(rf"\def\a{{\a\a}} \[ {RIGHT} \]{padding}", name="notes.tex")) == [(1, "equal")]
