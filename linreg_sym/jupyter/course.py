"""The notebooks that ship with the package, and a student's copy of them."""

from pathlib import Path
from typing import NamedTuple

from linreg_sym.documents import without_outputs

_PACKAGE = Path(__file__).parents[1]


class Copies(NamedTuple):
    copied: list[Path]
    kept: list[Path]


def course_notebooks() -> list[Path]:
    """In the order of the course. A wheel holds them inside the package, a checkout beside it."""
    return sorted((_PACKAGE / "notebooks").glob("*.ipynb")) or sorted((_PACKAGE.parent / "notebooks").glob("*.ipynb"))


def copy_course(directory: Path) -> Copies:
    """Write each notebook that the folder lacks. Nothing that is there is touched."""
    directory.mkdir(parents=True, exist_ok=True)
    copies = Copies([], [])
    for source in course_notebooks():
        target = directory / source.name
        # Stored outputs show each whole derivation, which the student is to try first.
        (copies.copied if _create(target, without_outputs(source.read_bytes())) else copies.kept).append(target)
    return copies


def _create(target: Path, content: bytes) -> bool:
    try:
        with target.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    except BaseException:
        # Half a notebook would pass for the student's work on the next run.
        target.unlink(missing_ok=True)
        raise
    return True
