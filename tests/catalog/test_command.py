import subprocess
import sys

from typer.testing import CliRunner

import linreg_sym as ls
from linreg_sym.cli import app


def run(*arguments):
    return CliRunner().invoke(app, ["derive", *arguments])


def test_without_a_name_it_lists_them():
    listed = run()
    assert listed.exit_code == 0
    assert all(name in listed.output for name in ls.derivations())


def test_ridge_shows_lines_code_and_agreement_without_loading_the_optimisers():
    script = (
        "import sys; from linreg_sym.cli import app; app(['derive', 'ridge'], standalone_mode=False);"
        "print('scipy.optimize' in sys.modules or 'scipy.stats' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-X", "utf8", "-c", script], capture_output=True, encoding="utf-8")
    assert not done.stderr
    for part in ("w = (ΦᵀΦ + λI)⁻¹Φᵀy", "Multiply out.", "def formula(", "Verified.", "to at least 12 digits"):
        assert part in done.stdout
    assert done.stdout.endswith("False\n")


def test_other_formats_hold_the_derivation_alone():
    assert run("map", "--format", "markdown").output == ls.derive("map").to_markdown()
    assert run("map", "--format", "latex").output == ls.derive("map").to_latex(standalone=True)


def test_the_book_is_written_to_a_folder(tmp_path):
    assert run("--book", str(tmp_path)).exit_code == 0
    assert (tmp_path / "lasso.md").read_text(encoding="utf-8") == ls.derive("lasso").to_markdown()
    assert run("ridge", "--book", str(tmp_path)).exit_code == 2


def test_an_unknown_name_is_bad_usage():
    done = subprocess.run([sys.executable, "-m", "linreg_sym", "derive", "rigde"], capture_output=True, text=True)
    assert done.returncode == 2
    assert "The nearest are ridge" in done.stderr
    assert "Traceback" not in done.stderr


SYMBOLS = ("--symbols", "X: N x M; y: N; w: M; b: scalar")


def test_a_loss_of_ones_own_gets_working_code_and_verification():
    done = run("||X w + b 1 - y||^2", "--wrt", "w, b", *SYMBOLS)
    assert done.exit_code == 0
    for part in ("b = ȳ - x̄ᵀw", "w, compiled to NumPy", "b, compiled to NumPy", "Verified."):
        assert part in done.output


def test_a_loss_may_open_with_a_minus_sign_and_ask_for_its_gradient():
    done = run("-y^T X w", "--wrt", "w", "--find", "gradient", *SYMBOLS)
    assert done.exit_code == 0
    assert "-Xᵀy" in done.output


def test_a_loss_needs_its_unknowns():
    assert run("||X w - y||^2").exit_code == run("||X w - y||^2", *SYMBOLS).exit_code == 2
