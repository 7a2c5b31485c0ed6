"""Runs inside Pyodide, since bytecode has to come from the Python that will load it.

Each folder of /work/bundles becomes a zip in /work/packed, with bytecode in place of source.
"""

import py_compile
import re
import sys
import warnings
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_LZMA, ZipFile, ZipInfo

_UNNEEDED = re.compile(
    r"(^|/)(tests?|benchmarks|__pycache__|bin|share|include|f2py)/|\.(pxd|pyx|a|h|c|g4)$|^(?!linreg_sym/).*\.pyi$"
    r"|\.dist-info/(?!METADATA)|^numpy/(testing|fft|ma|polynomial)/|^pydoc_data/|linux-gnu\.so$"
    r"|^sympy/(physics/(?!units/|__init__|matrices)|parsing/(autolev|latex|c|fortran)/|stats/|categories/|liealgebras/)"
)
# Standalone code is pasted together from the source of these.
_READ_AS_TEXT = "linreg_sym/numeric/"
# LZMA is smaller by a quarter, but too slow for what the first verdict waits for.
_COMPRESSION = {"rest": ZIP_LZMA}


def _bytecode(file: Path, name: str) -> bytes:
    """Without docstrings, which are a third of the libraries' size."""
    mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
    py_compile.compile(str(file), "/tmp/module.pyc", name, doraise=True, optimize=2, invalidation_mode=mode)
    return Path("/tmp/module.pyc").read_bytes()


def pack(folder: Path, target: Path) -> None:
    with ZipFile(target, "w") as archive:
        for file in sorted(folder.rglob("*")):
            name = file.relative_to(folder).as_posix()
            if file.is_file() and not _UNNEEDED.search(name):
                is_compiled = file.suffix == ".py" and not name.startswith(_READ_AS_TEXT)
                entry, content = (f"{name}c", _bytecode(file, name)) if is_compiled else (name, file.read_bytes())
                archive.writestr(ZipInfo(entry), content, _COMPRESSION.get(folder.name, ZIP_DEFLATED), 9)


if sys.platform == "emscripten":
    warnings.simplefilter("ignore", SyntaxWarning)
    for bundle in Path("/work/bundles").iterdir():
        pack(bundle, Path("/work/packed", f"{bundle.name}.zip"))
