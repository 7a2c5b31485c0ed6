"""Auditing many files, on all cores."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path

from linreg_sym import expr as ex
from linreg_sym.auditing.document import audit
from linreg_sym.auditing.findings import Report

SUFFIXES = (".md", ".markdown", ".qmd", ".rmd", ".ipynb", ".tex", ".ltx", ".latex", ".rnw")
"""A page of HTML is mostly built from one of these, so it is audited only if it is named."""
_BUILT = ("node_modules", "site-packages", "renv", "_book", "_build", "_site", "_freeze")


def documents_in(paths: Iterable[Path]) -> list[Path]:
    """Each file, and the documents in each folder, without what is hidden, built or behind a link."""
    found = []
    for path in paths:
        inside = sorted(_walked(path)) if path.is_dir() else [path]
        if not inside:
            raise ex.LinregError(f"{path}: The folder has no file that ends in {', '.join(SUFFIXES)}.")
        found += inside
    return list(dict.fromkeys(found))


def _walked(top: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(top):
        inner[:] = [name for name in inner if not name.startswith(".") and name not in _BUILT]
        files = (Path(folder, name) for name in names if not name.startswith("."))
        yield from (
            file for file in files if file.suffix.lower() in SUFFIXES and file.is_file() and not file.is_symlink()
        )


def _outcome(file: Path, symbols: str) -> Report | str:
    try:
        return audit(file, symbols)
    except ex.LinregError as error:
        return str(error)


def audit_all(files: Sequence[Path], symbols: str) -> Iterator[Report | str]:
    """For each file in turn, its report or why it has none."""
    if len(files) == 1:
        yield _outcome(files[0], symbols)
        return
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    pool = ProcessPoolExecutor(min(cores, len(files)))
    try:
        yield from pool.map(_outcome, files, repeat(symbols))
    finally:
        pool.shutdown(cancel_futures=True)
