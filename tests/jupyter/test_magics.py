import pytest
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import linreg_sym as ls


@pytest.fixture
def run(tmp_path):
    shell = InteractiveShell(config=Config({"HistoryManager": {"enabled": False}}), ipython_dir=str(tmp_path))
    shell.run_line_magic("load_ext", "linreg_sym")

    def run(cell):
        return eval(shell.transform_cell(cell), shell.user_ns)

    run.shell = shell
    return run


def test_check_takes_raw_latex_and_explains_the_first_false_line(run):
    run("%symbols A, B: N x N")
    report = run("%%check\n\\begin{aligned}\n(AB)^\\top &= B^\\top A^\\top \\\\\n&= A^\\top B^\\top\n\\end{aligned}")
    assert [step.status for step in report.steps] == ["equal", "different"]
    assert report.first_wrong == 2 and report.steps[1].hint and report.steps[1].hint in report._repr_html_()


def test_without_declarations_shapes_are_inferred(run):
    report = run("%%check\n||X w||^2 = w^T X^T X w")
    assert report and report.inferred


def test_declarations_add_up_replace_and_clear(run):
    run("%symbols A: N x N")
    run("%%symbols\nB: N x N\nv: N")
    assert not run("%check A^T v = A v")
    run("%symbols A: N x N symmetric")
    assert run("%check (A B)^T v = B^T A v")
    assert {"A", "B", "v"} <= run("%symbols").names.keys()
    run("%symbols --clear")
    assert not run("%symbols").names


def test_definitions_follow_a_name_that_is_declared_again(run):
    run("%symbols X: N x M; G := X X^T; z_i: row i of X; N >= M")
    run("%symbols X: N x K")
    assert run("%check G = X X^T") and run("%check G_{ij} = z_i^T z_j")


def test_declarations_do_not_reach_library_calls(run):
    before = ls.check("A^T", "A").status
    run("%symbols A: N x N symmetric")
    assert run("%check A^T = A")
    assert ls.check("A^T", "A").status == before == "different"


@pytest.mark.parametrize("option", ["--wrt b", "--wrt=b", "  --wrt  b "])
def test_wrt_names_the_variable(run, option):
    run("%symbols a, b: scalar")
    chain = "(a + b)^2 = b^2 + 2 a b + const"
    assert run(f"%%check {option}\n{chain}")
    assert run(f"%%check --wrt a\n{chain}").first_wrong == 1


def test_braces_are_latex_and_never_python(run):
    run.shell.user_ns.update(a=5, calls=[])
    run(r"%symbols a, b: positive; h := \frac{a}{b}")
    assert run(r"%check \frac{a}{b} = h")
    run("%check {calls.append(1)} = a")
    assert run.shell.user_ns["calls"] == []


@pytest.mark.parametrize("cell", ["%symbols X: N x M x K", "%%check --wtr w\nw = w", "%%check --wrt q\nw = w"])
def test_bad_usage_is_a_message_and_loses_no_declaration(run, cell):
    run("%symbols w: M")
    with pytest.raises(UsageError):
        run(cell)
    assert "w" in run("%symbols").names


def test_the_homework_magics_come_with_the_extension(run):
    assert "%%homework" in repr(run("%%answer q1\nX^T y"))


@pytest.mark.parametrize(
    ("chain", "marks"),
    [
        ("||Xw - y||^2 = w'X'Xw + y'y = w'X'Xw - 2 y'Xw + y'y", 1),
        ("||Xw - y||^2 = w'X'Xw + y'y = ||Xw||^2 + y'y = ||y - Xw||^2", 1),
        ("X'(Xw - y) = 0\nX'Xw = -X'y\nw = inv(X'X) X'y", 1),
        ("||Xw - y||^2 = w'X'Xw + y'y = w'X'Xw - y'y", 2),
    ],
)
def test_one_slip_is_marked_once(chain, marks):
    assert ls.check_steps(chain, "X: N x M; y: N; w: M")._repr_html_().count("✗") == marks
