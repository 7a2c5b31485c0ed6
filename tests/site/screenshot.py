"""Take the README's picture of the site: `python -m tests.site.screenshot`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from linreg_sym.site.building import build_site
from tests.jupyter.browser import chromium_page
from tests.site.hosting import PATH, hosted

PICTURE = Path(__file__).parents[2] / "docs/images/site.png"

if __name__ == "__main__":
    with TemporaryDirectory() as root:
        build_site(Path(root, PATH))
        with hosted(Path(root)) as url, chromium_page(viewport={"width": 1000, "height": 1010}) as page:
            page.goto(url)
            page.get_by_role("link", name="A lost 2").click()
            page.wait_for_selector("#verdict[data-status=different]")
            page.screenshot(path=PICTURE)
