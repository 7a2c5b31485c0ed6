"""Proofs, and gradients beside stock SymPy on traces, which it can differentiate. No cache is warm for either."""

import sys
from collections.abc import Iterator
from functools import partial

import sympy

from linreg_sym import algebra
from linreg_sym import expr as ex
from linreg_sym.notation import declare, read
from tests.benchmarks.timing import Row, best_of

SYMBOLS = declare("X: N x M; y: N; A, B: M x M; U: M x K; V: K x M; lambda: positive")
GRADIENTS = [
    ("tr((X U V - X)^T (X U V - X))", "U"),
    ("tr(B A^{-1})", "A"),
    ("tr((A B + B^T) (A B + B^T)^T)", "A"),
    ("tr((X^T X)^{-1} X^T y y^T X)", "X"),
]
IDENTITIES = {
    "push-through": ("(X^T X + lambda I)^{-1} X^T", "X^T (X X^T + lambda I)^{-1}"),
    "Woodbury": ("(A + U V)^{-1}", "A^{-1} - A^{-1} U (I + V A^{-1} U)^{-1} V A^{-1}"),
}


def _cold(call, *arguments):
    def once():
        sympy.core.cache.clear_cache()
        for cache in caches:
            cache.cache_clear()
        call(*arguments)

    modules = [module for name, module in sys.modules.items() if name.startswith("linreg_sym.algebra")]
    caches = {value for module in modules for value in vars(module).values() if hasattr(value, "cache_clear")}
    return best_of(once)


def run() -> Iterator[Row]:
    parse = partial(read, symbols=SYMBOLS)
    for text, name in GRADIENTS:
        formula, variable = parse(text), parse(name)
        stock = _cold(lambda f, x: sympy.simplify(f.diff(x)), ex.to_sympy(formula), ex.to_sympy(variable))
        yield Row(f"Tidy gradient of {text}", _cold(algebra.gradient, formula, variable), "SymPy diff, simplify", stock)
    for name, (left, right) in IDENTITIES.items():
        assert algebra.prove_equal(parse(left), parse(right))
        yield Row(f"Prove {name}", _cold(algebra.prove_equal, parse(left), parse(right)))
