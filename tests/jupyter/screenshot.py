"""Take the README's picture of the stepper: `python -m tests.jupyter.screenshot`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.jupyter.browser import chromium_page, run_cells, running_lab

PICTURE = Path(__file__).parents[2] / "docs/images/stepper.png"
CELL = 'import linreg_sym as ls\nls.derive("ridge").stepper()'
LINES = ["1/2 w'A w - y'Phi w + 1/2 y'y where A = Phi'Phi + lambda I", "grad E = A w + Phi'y"]

if __name__ == "__main__":
    with (
        TemporaryDirectory() as folder,
        running_lab(Path(folder, "course"), Path(folder)) as server,
        chromium_page(viewport={"width": 1330, "height": 1000}, device_scale_factor=1.5) as page,
    ):
        run_cells(page, server, Path(folder, "course"), [CELL])
        stepper = page.locator(".linreg-live")
        for line in LINES:
            stepper.locator("textarea").fill(f"{line}\n")
            stepper.locator(".linreg-own").wait_for()
        stepper.locator(".linreg-row mjx-container").wait_for()
        page.wait_for_load_state("networkidle")
        stepper.screenshot(path=PICTURE)
