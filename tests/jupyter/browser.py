"""`linreg-sym lab` on loopback, and a Chromium page that is logged in to it."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from typing import NamedTuple

import nbformat
from playwright.sync_api import sync_playwright

from tests.jupyter.execute import METADATA

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATIENCE = 45


class Server(NamedTuple):
    url: str
    token: str


@contextmanager
def running_lab(course, home):
    """Jupyter's own settings and state go to `home`, so the developer's are neither read nor changed."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    (home / "config").mkdir(parents=True, exist_ok=True)
    offline = {"news_url": None, "check_for_updates_class": "jupyterlab.NeverCheckForUpdate"}
    (home / "config/jupyter_lab_config.json").write_text(
        json.dumps({"LabApp": {**offline, "extension_manager": "readonly", "expose_app_in_browser": True}})
    )
    settings = home / "config/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True, exist_ok=True)
    (settings / "notification.jupyterlab-settings").write_text(json.dumps({"fetchNews": "false"}))
    environment = {name: value for name, value in os.environ.items() if not name.startswith("JUPYTER")}
    environment |= {f"JUPYTER_{kind.upper()}_DIR": str(home / kind) for kind in ("config", "data", "runtime")}
    command = [sys.executable, "-m", "linreg_sym", "lab", str(course), "--no-browser", "--port", str(port)]
    with (home / "lab.log").open("w") as log:
        process = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + PATIENCE
        while "is running at" not in (printed := (home / "lab.log").read_text()):
            assert process.poll() is None and time.monotonic() < deadline, printed
            time.sleep(0.1)
        info = json.loads(next((home / "runtime").glob("jpserver-*.json")).read_text())
        yield Server(info["url"], info["token"])
    finally:
        process.terminate()
        process.wait(PATIENCE)


@contextmanager
def chromium_page(**options):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(**options)
        page.set_default_timeout(PATIENCE * 1000)
        yield page
        browser.close()


def command(page, name, **arguments):
    page.evaluate("([name, args]) => { window.jupyterapp.commands.execute(name, args) }", [name, arguments])


def open_notebook(page, server, name):
    page.goto(f"{server.url}lab/tree/{name}?reset&token={server.token}")
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'")
    page.locator("#jupyterlab-splash").wait_for(state="detached")


def run_cells(page, server, course, sources, name="scratch.ipynb"):
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=METADATA), course / name)
    open_notebook(page, server, name)
    command(page, "notebook:run-all-cells")
