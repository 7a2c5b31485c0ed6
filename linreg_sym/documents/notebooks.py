"""Jupyter notebooks. Nothing in them is run."""

import json
import re
from typing import Any

from linreg_sym import expr as ex
from linreg_sym.documents.passages import Cell


def notebook_cells(text: str) -> list[Cell]:
    try:
        notebook = json.loads(text)
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        return [_cell(cell, number) for number, cell in enumerate(cells)]
    except json.JSONDecodeError as error:
        raise ex.LinregError(f"This is not a Jupyter notebook. Its JSON breaks at line {error.lineno}.") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ex.LinregError("This is not a Jupyter notebook.") from None


def without_outputs(data: bytes) -> bytes:
    notebook = json.loads(data)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()


def _cell(cell: dict[str, Any], number: int) -> Cell:
    # JSON can hold half of a surrogate pair, which no file could be written with.
    text = "".join(cell["input" if "input" in cell else "source"]).encode(errors="replace").decode()
    text = re.sub(r"\r\n?", "\n", text.replace("\0", "")).removeprefix("\ufeff")
    return Cell(text, "code" if cell["cell_type"] == "code" else "markdown", number)
