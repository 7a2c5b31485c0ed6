"""Deriving and verifying the catalog. Each derivation runs in a fresh process, so that no cache helps it."""

import subprocess
import sys
from collections.abc import Iterator

import linreg_sym as ls
from linreg_sym.catalog import PARTS
from tests.benchmarks.timing import Row

# Reading one formula first counts the construction of the parser as part of the import.
_SCRIPT = """
import sys, time, numpy, linreg_sym as ls, linreg_sym.catalog
ls.parse("a + b", "a, b: scalar")
began = time.process_time()
for name in sys.argv[2:]:
    derivation = ls.derive(name)
    assert sys.argv[1] == "derive" or derivation.verify()
print(time.process_time() - began)
"""
_OWN_SCRIPT = """
import sys, time, numpy, linreg_sym as ls
ls.minimize("(a - b)^2", "a", "a, b: scalar")
began = time.process_time()
getattr(ls, sys.argv[1])(*sys.argv[2:])
print(time.process_time() - began)
"""
_SYMBOLS = (
    "X: N x M; Z: N x K; Y: N x K; y: N; w, m: M; v: K; W: M x K; b: scalar; R: J x M; q: J; L: K x K spd;"
    "lambda, sigma, delta: positive; x_i: row i of X; w_k: column k of W; r_i := y_i - w^T x_i"
)
_LOSSES = {
    "weights and an intercept": ("minimize", r"\sum_i (y_i - w^T x_i - b)^2 + \lambda \|w\|^2", "w, b"),
    "weights and noise": ("minimize", r"-\ln N(y | Xw, \sigma^2 I)", "w, sigma"),
    "two blocks": ("minimize", r"\|y - Xw - Zv\|^2", "w, v"),
    "a constraint": ("minimize", r"\|y - Xw\|^2 s.t. Rw = q", "w"),
    "a Sylvester equation": ("minimize", r"\|XW - Y\|_F^2 + \lambda tr(W L W^T)", "W"),
    "the soft threshold": ("minimize", r"\|w - m\|^2 + \lambda \|w\|_1", "w"),
    "softmax regression": ("gradient", r"\sum_i (\ln \sum_k \exp(w_k^T x_i) - \sum_k Y_{ik} w_k^T x_i)", "W"),
    "Huber's loss": (
        "gradient",
        r"\sum_i \begin{cases} r_i^2 & |r_i| \le \delta \\ 2 \delta |r_i| - \delta^2 & \text{otherwise} \end{cases}",
        "w",
    ),
}


def _fresh(task, *names):
    return float(subprocess.check_output([sys.executable, "-c", _SCRIPT, task, *names]))


def run() -> Iterator[Row]:
    core = PARTS["The core"]
    times = {name: _fresh("derive", name) for name in ls.derivations()}
    for name in core:
        yield Row(f"Derive {name}", times[name], target="under 100 ms")
    for name, call in _LOSSES.items():
        seconds = float(subprocess.check_output([sys.executable, "-c", _OWN_SCRIPT, *call, _SYMBOLS]))
        yield Row(f"Derive a loss of one's own: {name}", seconds, target="under 0.2 s")
    slowest = max(times, key=times.get)
    yield Row(f"Slowest derivation ({slowest})", times[slowest], target="under 0.2 s")
    yield Row(f"Derive and verify all {len(times)}", _fresh("verify", *times), target="under 20 s")
