"""A PDF as pictures, so that none of it reaches the browser's own viewer. These functions run in another process."""

from __future__ import annotations

from io import BytesIO

from pypdfium2 import PdfDocument

_LONGER_SIDE = 1600


def page_count(data: bytes) -> int:
    return len(PdfDocument(data))


def page_picture(data: bytes, number: int) -> bytes:
    document = PdfDocument(data)
    page, picture = document[number], BytesIO()
    page.render(scale=_LONGER_SIDE / max(page.get_size())).to_pil().save(picture, "PNG", compress_level=1)
    return picture.getvalue()
