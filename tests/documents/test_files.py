"""Passages, their headings, and one reading for audits and homework."""

import pytest

from linreg_sym.documents import cells_in, displays_in, formulas_in, passages_of
from linreg_sym.notation import declare


def passages(text, suffix, **options):
    return list(passages_of(cells_in(text.encode(), suffix, 10_000), **options))


@pytest.mark.parametrize(
    ("suffix", "text", "expected"),
    [
        (".tex", r"\begin{verbatim} $$w = y$$ \end{verbatim} \[a = b\]", ["a = b"]),
        (".tex", "\\begin{lstlisting}[language=TeX]\n\\[w = y\\]\n\\end{lstlisting}\n$a = b$", ["a = b"]),
        (".tex", "% $w = y$\n\\iffalse $w$ \\fi \\sout{$w^{2}$} so~~$a = b$~~holds", ["a = b"]),
        (".tex", r"\documentclass{article} \title{$w$} \begin{document} $a = b$ \end{document} $y$", ["a = b"]),
        (".tex", r"\begin{dmath} a = b \end{dmath}", [r"\begin{dmath} a = b \end{dmath}"]),
        (".md", "```{math}\na = b\n```", ["a = b"]),
        (".md", "> ```math\n> a = b\n> ```", ["a = b"]),
        (".md", "$$a &amp;= b$$", ["a &= b"]),
        (".md", "<!--\n```\nw\n```\n$w$ -->\n$`a = b`$ ~~$w = y$~~", ["a = b"]),
        (".md", "```latex\n$$w = y$$\n```\n\\\\[ a = b \\\\]", ["a = b"]),
        (".html", r"<p>\(a &lt; b\) <del>\(w\)</del></p><script>$w$</script>", ["a < b"]),
        (".html", '<span class="MathJax">ab</span><script type="math/tex; mode=display">a = b</script>', ["a = b"]),
        (".html", '<math><mi>a</mi><annotation encoding="application/x-tex">a = b</annotation></math>', ["a = b"]),
        (".html", '<img data-equation-content="a = b"><span class="hidden-readable"><math>a</math></span>', ["a = b"]),
        (
            ".html",
            '<div class="jp-CodeCell"><div class="jp-OutputArea">$w$</div></div>'
            '<div class="jp-MarkdownCell">$a = b$</div>',
            ["a = b"],
        ),
    ],
)
def test_audits_and_homework_find_the_same_formulas(suffix, text, expected):
    audited = [display.source.strip() for passage in passages(text, suffix) for display in displays_in(passage)]
    answer = "\n".join(passage.text for passage in passages(text, suffix, code=str))
    assert audited == [span.text for span in formulas_in(answer, declare("a, b: scalar")).spans] == expected


def test_html_keeps_the_lines_of_the_file():
    (passage,) = passages("<html><style>\n\n</style><h1>A</h1><p>B</p>\n<p\n>$$\na = b$$</p>", ".html")
    assert [display.line_at(1) for display in displays_in(passage)] == [6]


def test_mathml_without_its_tex_is_a_picture():
    (passage,) = passages("<math><msup><mi>w</mi><mn>2</mn></msup></math>", ".html")
    found = formulas_in(passage.text, declare("w: scalar"))
    assert found.has_picture and not found.spans


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            r"\section{A}\subsection{B}\section*{C}\section[short]{D $x^{2}$}\subsection{E}",
            "1 A|1.1 B|C|2 D $x^{2}$|2.1 E",
        ),
        (
            r"\setcounter{section}{2}\renewcommand{\thesubsection}{\thesection\alph{subsection}}\section{A}\subsection{B}",
            "3 A|3a B",
        ),
        (
            r"\begin{enumerate}\item\begin{enumerate}\item\item[*]\item\end{enumerate}\item\end{enumerate}",
            "1.|(a)|*|(b)|2.",
        ),
        (r"\begin{enumerate}\item\begin{itemize}\item\end{itemize}\item\end{enumerate}", "1.|2."),
        (r"\begin{enumerate}[label=\textbf{(\roman*)}, start=3]\item\item\end{enumerate}", "(iii)|(iv)"),
        (r"\begin{enumerate}[a)]\item\end{enumerate}\begin{enumerate}[resume]\item\end{enumerate}", "a)|2."),
        (
            r"\begin{questions}\question[2]\begin{parts}\part\part\end{parts}\question\part",
            "Question 1:|(a)|(b)|Question 2:|(a)",
        ),
        (
            r"\newtheorem{ex}{Exercise}[section]\section{A}\begin{ex}\end{ex}\begin{ex}\end{ex}",
            "1 A|Problem 1.1:|Problem 1.2:",
        ),
        (r"\begin{problem}{4}\end{problem}\begin{problem}\end{problem}", "Problem 4|5."),
        (r"\newcounter{p}\def\task{\stepcounter{p}\section*{Task \arabic{p}}}\task\task", "Task 1|Task 2"),
    ],
)
def test_counters(text, expected):
    (passage,) = passages(text, ".tex")
    shown = (f"{heading.number} {heading.title}".strip() for heading in passage.headings)
    assert "|".join(filter(None, shown)) == expected


def test_markdown_headings_have_levels_and_places():
    (passage,) = passages("# One\ntext\n\nTwo\n---\n```\n# code\n```\n### Three ###", ".md")
    assert [(heading.level, heading.title) for heading in passage.headings] == [(1, "One"), (2, "Two"), (3, "Three")]
    assert passage.text[passage.headings[0].start : passage.headings[0].end] == "# One"
