"""Macros come from wherever a project defines them, and from nowhere else."""

import pytest

from linreg_sym.documents import cells_in, passages_of

DEFINITION = r"\newcommand{\gram}[1]{#1^T #1}"
USE = r"$$\gram{X}$$"
MAIN = "\\documentclass{book}\n%s\n\\begin{document}\n%s\n\\end{document}"


def shown(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    path = folder / next(iter(files))
    return "".join(passage.text for passage in passages_of(cells_in(path.read_bytes(), path.suffix, 10**6), path=path))


@pytest.mark.parametrize(
    "files",
    [
        {"a/b/one.tex": USE, "main.tex": MAIN % (DEFINITION, r"\include{a/b/one}")},
        {"one.tex": USE, "main.tex": MAIN % (r"\usepackage[x]{amsmath, own}", r"\input{one}"), "own.sty": DEFINITION},
        {"one.tex": USE, "main.tex": MAIN % ("", r"\input{signs} \input{one}"), "signs.tex": DEFINITION},
        {"p/one.tex": USE, "main.tex": MAIN % (DEFINITION, r"\input{p/all}"), "p/all.tex": r"\input{p/one}"},
        {"one.tex": USE, "a.tex": MAIN % (r"\def\gram#1{0}", ""), "b.tex": MAIN % (DEFINITION, r"\input one")},
        {"w/one.tex": MAIN % (r"\input{../defs}", USE), "defs.tex": DEFINITION, ".git/HEAD": ""},
        {"one.qmd": "{{< include _m.qmd >}}\n\n" + USE, "_m.qmd": DEFINITION},
        {"one.md": "```{include} m.md\n```\n\n" + USE, "m.md": DEFINITION},
        {"one.Rmd": f"---\nheader-includes:\n  - {DEFINITION}\n---\n" + USE},
        {"one.Rmd": USE, "_bookdown.yml": "", "index.Rmd": f"${DEFINITION}$"},
        {"w/one.qmd": USE, "_quarto.yml": "format: {pdf: {include-in-header: [{file: m.tex}]}}", "m.tex": DEFINITION},
        {"one.md": USE, "_config.yml": "sphinx: {config: {tex: {macros: {gram: ['#1^T #1', 1]}}}}"},
        {"one.md": USE, "myst.yml": "project:\n  math:\n    '\\gram': '#1^T #1'"},
        {"one.md": USE, "conf.py": "raise SystemExit\nc = {'macros': {'a': r'\\alpha', 'gram': ['#1^T #1', 1]}}"},
        {"docs/one.md": USE, "mkdocs.yml": "extra_javascript: [m.js]", "docs/m.js": 'macros: {"\\\\gram": "#1^T #1"}'},
        {"one.md": '<script>MathJax = {tex: {macros: {gram: ["#1^T #1", 1]}}}</script>\n\n' + USE},
    ],
)
def test_macros_of_the_project(tmp_path, files):
    assert "X^T X" in shown(tmp_path, files)


@pytest.mark.parametrize(
    "files",
    [
        {"p/one.qmd": USE, "p/_quarto.yml": "include-in-header: ../m.tex", "m.tex": DEFINITION},
        {"p/one.tex": USE, "p/.git/HEAD": "", "main.tex": MAIN % (DEFINITION, r"\input{p/one}")},
        {"p/one.tex": USE, "main.tex": MAIN % (DEFINITION, r"\input{other}")},
        {"one.tex": USE, "main.tex": MAIN % ("% " + DEFINITION, r"\input{one}")},
        {"one.md": USE, "_config.yml": "a: &a [*a, *a]\nheader: ]["},
    ],
)
def test_macros_that_are_not_the_projects(tmp_path, files):
    assert r"\gram" in shown(tmp_path, files)


def test_a_link_does_not_lead_out_of_the_project(tmp_path):
    (tmp_path / "p").mkdir()
    (tmp_path / "p/m.tex").symlink_to(tmp_path / "outside.tex")
    assert r"\gram" in shown(tmp_path, {"p/one.tex": r"\input{m}" + USE, "outside.tex": DEFINITION})
