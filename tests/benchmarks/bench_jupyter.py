"""The kernel's time for what a student does in a notebook. The browser's typesetting comes on top."""

import statistics
import tempfile
from collections import defaultdict
from functools import partial

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import linreg_sym as ls
from linreg_sym import models, plots
from linreg_sym.jupyter import sliders
from tests.benchmarks.timing import Row, best_of

TARGET = "200 ms"
JUDGING = "Judging a line"


def once(call):
    return best_of(call, repeats=1)


def typing(stepper, text):
    return once(lambda: setattr(stepper.entry, "value", text))


def stepper_rows():
    """Every line of every derivation, each met for the first time, right and with a slip."""
    ls.derive("gradient").stepper().entry.value = "w^T w\n"
    times = defaultdict(list)
    for derivation in map(ls.derive, ls.derivations()):
        times["Opening a stepper"].append(once(derivation.stepper))
        practice, stepper = derivation.practice(), derivation.stepper()
        while step := practice.reveal():
            practice.back()
            line = f"{step.formula}{' + const' if step.up_to_constant else ''}"
            slip = line.replace(" - ", " + ", 1) if " - " in line else f"2 {line}"
            for text in (line, slip):
                times[JUDGING].append(once(partial(practice.preview, text)))
            times["Showing a slip, with its name and counterexample"].append(typing(stepper, f"{slip}\n"))
            stepper.work.draft = ""
            if stepper.work.state["moves"] != practice.state["moves"]:
                stepper.work.back()
            times["A click on Next"].append(once(stepper.buttons["Next"].click))
            practice.reveal()
        times["Taking up finished work"].append(once(partial(derivation.practice, practice.state)))
    for work, seconds in times.items():
        yield Row(
            f"{work}, median over the catalog",
            statistics.median(seconds),
            target="10 ms" if work == JUDGING else TARGET,
        )
        yield Row(f"{work}, slowest", max(seconds), target=TARGET)


def long_stepper_rows():
    """A loss of one's own, with one term and with ten."""
    for count in (1, 10):
        symbols = "; ".join(["w: M", *(f"X_{k}: N x M; y_{k}: N" for k in range(count))])
        loss = " + ".join(f"||X_{k} w - y_{k}||^2" for k in range(count))
        stepper = ls.minimize(loss, "w", symbols=symbols).stepper()
        slip = once(partial(stepper.work.preview, loss.replace(" - ", " + ", 1)))
        yield Row(f"Judging a slip in a loss of {count} squared norms", slip, target=TARGET)
        clicks = [once(stepper.buttons["Next"].click) for _ in stepper.derivation.steps[1:]]
        yield Row(f"A click on Next in a loss of {count} squared norms, slowest", max(clicks), target=TARGET)


def magic_rows():
    with tempfile.TemporaryDirectory() as folder:
        shell = InteractiveShell(config=Config({"HistoryManager": {"enabled": False}}), ipython_dir=folder)
        shell.run_line_magic("load_ext", "linreg_sym")
        shell.run_line_magic("symbols", "X: N x M; y: N; w: M")
        for lines in (5, 50):
            rows = [rf"\|Xw\|^2 - {k + 2} y^\top X w + {k} w^\top X^\top y + y^\top y" for k in range(lines, 2 * lines)]
            chain = "\n= ".join([r"\|Xw - y\|^2", *rows[:-1], r"\|Xw + y\|^2"])
            seconds = once(lambda chain=chain: shell.run_cell_magic("check", "", chain)._repr_html_())
            yield Row(f"%%check on {lines} steps, the last one wrong", seconds)


def slider_row():
    x = np.linspace(-1, 1, 12)
    y, basis = np.sin(3 * x), models.Polynomial(9)
    widget = sliders(
        lambda ax, lam: plots.fit(x, y, models.ridge(x, y, lam, basis=basis), ax=ax), lam=np.logspace(-8, 0, 9)
    )
    moves = [once(lambda place=place: setattr(widget.controls["lam"], "index", place)) for place in range(1, 9)]
    return Row("Moving a slider to a new value, median", statistics.median(moves))


def run():
    yield from stepper_rows()
    yield from long_stepper_rows()
    yield from magic_rows()
    yield slider_row()
