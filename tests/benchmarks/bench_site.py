"""The site in Chromium against a bare Pyodide, both served from loopback. It needs pip and npm."""

import shutil
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from linreg_sym.site import downloads
from linreg_sym.site.building import build_site
from tests.arguments import test_answers
from tests.benchmarks.timing import Row
from tests.jupyter.browser import chromium_page
from tests.site.hosting import PATH, ask, hosted

BARE = """() => new Promise((resolve) => {
  new Worker("bare.js", { type: "module" }).onmessage = () => resolve(performance.now());
})"""
VISITS = 5


def _visit(browser, address, wait):
    """Milliseconds from the start of a first visit."""
    context = browser.new_context()
    page = context.new_page()
    page.goto(address)
    elapsed = wait(page)
    context.close()
    return elapsed


def _first_verdict(page):
    page.wait_for_selector("#verdict[data-status=different]")
    return page.evaluate("performance.now()")


def run():
    with TemporaryDirectory() as scratch:
        site = Path(scratch, PATH)
        build_site(site)
        megabytes = sum(file.stat().st_size for file in site.rglob("*") if file.is_file()) / 1e6
        downloads.fetch_npm_packages(Path(scratch, "npm"))
        shutil.copytree(Path(scratch, "npm/node_modules/pyodide"), site / "bare")
        (site / "bare/index.html").write_text("<title>Bare</title>")
        (site / "bare/bare.js").write_text(
            'import { loadPyodide } from "./pyodide.mjs"; await loadPyodide(); postMessage(1);'
        )
        with hosted(Path(scratch)) as url, chromium_page() as page:
            visits = [
                (
                    _visit(page.context.browser, f"{url}bare/", lambda page: page.evaluate(BARE)),
                    _visit(page.context.browser, f"{url}#text=(a%2Bb)^2=a^2%2Bb^2", _first_verdict),
                )
                for _ in range(VISITS)
            ]
            bare, first = map(statistics.median, zip(*visits, strict=True))
            yield Row(
                f"First verdict, of a site of {megabytes:.1f} MB", first / 1e3, "Bare boot", bare / 1e3, "0.4; 40 MB"
            )
            page.goto(url)
            ask(page, "check", text="a = a")
            page.evaluate("navigator.serviceWorker.ready.then(() => true)")
            times = []
            for text, reference, _ in (*test_answers.LEFT_SIDES, *test_answers.EQUATIONS, *test_answers.CLAUSES):
                began = time.perf_counter()
                ask(page, "check", text=text, reference=reference, symbols=test_answers.S)
                times.append(time.perf_counter() - began)
            yield Row("Later verdicts with their explanations, median", statistics.median(times), target="50 ms")
            yield Row("The slowest of them", max(times))
