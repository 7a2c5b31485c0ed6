"""The catalog as Markdown pages with an index."""

from pathlib import Path

from linreg_sym import expr as ex
from linreg_sym.catalog import PARTS, derivations, derive

_OPENING = """# Derivations

Each page types a premise, and the library computes every later line for symbolic sizes. The pages are generated:
change the module in `linreg_sym/catalog/`, then run `linreg-sym derive --book derivations`.

On the pages, `:=` defines a name, and an equals sign with an exclamation mark is a condition that is imposed.
A law is stated once on a page, under the first display that uses it.
"""


def pages() -> dict[str, str]:
    """The text of each file, by its name."""
    index = [_OPENING]
    for part, names in PARTS.items():
        rows = [f"| [{derive(name).title}]({name}.md) | `{name}` | {derive(name).summary} |" for name in names]
        index.append("\n".join([f"## {part}\n", "| Page | Name | What it shows |", "|---|---|---|", *rows, ""]))
    return {"README.md": "\n".join(index)} | {f"{name}.md": derive(name).to_markdown() for name in derivations()}


def write_book(folder: Path) -> int:
    """Returns the number of pages. A README that is not the index of an earlier book is never overwritten."""
    written, index = pages(), folder / "README.md"
    if index.exists() and not index.read_bytes().startswith(_OPENING.partition("\n")[0].encode()):
        raise ex.LinregError(f"{index} is not the index of a book of derivations. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in written.items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
    return len(written)
