"""Setting up, and running on a console that is not ours."""

import importlib.util
import os
import re
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import pytest

from linreg_sym import cli

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize("damage", ["no pip", "no Python"])
def test_a_half_made_environment_is_completed(damage, tmp_path, monkeypatch):
    specification = importlib.util.spec_from_file_location("run", ROOT / "run.py")
    run = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(run)
    run.ENVIRONMENT, run.PYTHON = tmp_path, tmp_path / run.PYTHON.relative_to(run.ENVIRONMENT)
    venv.create(tmp_path, symlinks=os.name != "nt")
    if damage == "no Python":
        run.PYTHON.unlink()
    (tmp_path / "own").touch()
    # A module of that name stands in for pip, which takes seconds to install.
    monkeypatch.setattr(
        venv.EnvBuilder, "_setup_pip", lambda *_: next(tmp_path.rglob("site-packages")).joinpath("pip.py").touch()
    )
    assert not run.has_pip()
    run.install("")
    assert run.has_pip() and list(tmp_path.glob("installed-*")) and (tmp_path / "own").exists()


def test_arguments_are_not_expanded_as_on_windows(monkeypatch):
    settings = {}
    monkeypatch.setattr(cli, "app", settings.update)
    monkeypatch.setattr(cli.gc, "set_threshold", id)
    cli.main()
    assert settings["windows_expand_args"] is False


def test_a_narrow_pipe_gets_unicode_on_both_streams():
    def output(*arguments):
        environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
        done = subprocess.run([sys.executable, "-m", "linreg_sym", *arguments], capture_output=True, env=environment)
        return (done.stdout + done.stderr).decode()

    assert "ΦᵀΦ" in output("derive", "ridge")
    assert "λΦ" in output("derive", "λΦ")


def test_the_docs_list_each_dependency_with_its_minimum():
    page = (ROOT / "docs" / "installing.md").read_text("utf-8")
    listed = {f"{name}>={least}" for name, least in re.findall(r"^\| ([\w-]+) \| ([\d.]+) \|", page, re.MULTILINE)}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert listed == {*project["dependencies"], *project["optional-dependencies"]["lab"]}
