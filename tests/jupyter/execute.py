"""Execute the course's notebooks in place: `python -m tests.jupyter.execute [WORD...]`, for the names with a WORD."""

import sys
from base64 import b64decode, b64encode
from io import BytesIO

import nbformat
from nbclient import NotebookClient
from PIL import Image

from linreg_sym.jupyter import course_notebooks

METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
# A widget's view points into a kernel that is gone. Without it, viewers fall back on the still picture.
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def with_palette(png):
    """A third of the size, for pictures that have few colours anyway."""
    picture = BytesIO()
    Image.open(BytesIO(b64decode(png))).convert("RGB").quantize(255).save(picture, "PNG", optimize=True)
    return b64encode(picture.getvalue()).decode()


def execute(path):
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(
        notebook,
        kernel_name="python3",
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": str(path.parent)}},
    ).execute()
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        cell.metadata = {key: value for key, value in cell.metadata.items() if key == "tags"}
        for output in cell.get("outputs", ()):
            data = output.get("data", {})
            data.pop(WIDGET_VIEW, None)
            if "image/png" in data:
                data["image/png"] = with_palette(data["image/png"])
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for path in course_notebooks():
        if not sys.argv[1:] or any(word in path.name for word in sys.argv[1:]):
            print(path.name, flush=True)
            execute(path)
