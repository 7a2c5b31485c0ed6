"""A student's files as plain text and as pictures, which is all of them that the page ever shows."""

from __future__ import annotations

import multiprocessing
import re
from base64 import b64decode
from collections.abc import Callable
from contextlib import suppress
from html import unescape
from io import BytesIO
from itertools import islice
from typing import Any, NamedTuple
from zipfile import ZipFile

from pebble import ProcessExpired, ProcessPool
from pypdfium2 import PdfiumError

from linreg_sym import expr as ex
from linreg_sym.documents import cells_in, decode
from linreg_sym.homework.errors import HomeworkError
from linreg_sym.homework.limits import MAX_FILE, MAX_TEXT, SECONDS
from linreg_sym.homework.reviewing import pdf_pages
from linreg_sym.homework.submissions.uploads import File, as_zip_error, read_member, suffix_of

MOST_PICTURES = 100
_KINDS = {
    rb"\x89PNG\r\n": "image/png",
    rb"\xff\xd8\xff": "image/jpeg",
    rb"GIF8[79]a": "image/gif",
    rb"(?s)RIFF....WEBP": "image/webp",
}
# In a data: address, or as a notebook's attachment or output.
_EMBEDDED = re.compile(rb'image/(?:png|jpeg|gif|webp)(?:;base64,|":\s*\[?\s*")((?:[A-Za-z0-9+/=]|\\n)++)')
_LONG_DATA = re.compile(r"(?<=;base64,)[\w+/=]{100,}")


class Preview(NamedTuple):
    """`pictures` counts those that `Previews.picture` gives."""

    text: str = ""
    pictures: int = 0
    remark: str = ""


def picture_kind(data: bytes) -> str | None:
    """By its first bytes, whatever it is called. An SVG is no picture here, as it can hold scripts."""
    return next((kind for opening, kind in _KINDS.items() if re.match(opening, data)), None)


class Previews:
    def __init__(self) -> None:
        # A forked copy of a server would inherit its threads' locks.
        self._pool = ProcessPool(1, context=multiprocessing.get_context("spawn"))

    def close(self) -> None:
        self._pool.stop()
        self._pool.join()

    def of(self, file: File) -> Preview:
        if file.fault:
            return Preview(remark=file.fault)
        try:
            count = self._of_pdf(pdf_pages.page_count, file.data) if _is_pdf(file) else len(_pictures(file))
            text = "" if _is_pdf(file) or picture_kind(file.data) else _text(file)
        except ex.LinregError as error:
            return Preview(remark=f"It cannot be shown here. {error}")
        remarks = {
            f"Only the first {MOST_PICTURES} pages or pictures are shown.": count > MOST_PICTURES,
            f"Only the first {MAX_TEXT:,} characters are shown.": len(text) > MAX_TEXT,
            "Its formulas have lost their layout here, so download it to read them.": suffix_of(file.name) == ".docx",
            "It is empty.": not count and not text.strip(),
        }
        return Preview(
            text[:MAX_TEXT], min(count, MOST_PICTURES), " ".join(one for one, holds in remarks.items() if holds)
        )

    def picture(self, file: File, number: int) -> bytes:
        if _is_pdf(file):
            return self._of_pdf(pdf_pages.page_picture, file.data, number)
        return _pictures(file)[number]

    def _of_pdf(self, function: Callable[..., Any], *arguments: object) -> Any:
        try:
            return self._pool.schedule(function, list(arguments), timeout=SECONDS).result()
        except (PdfiumError, ProcessExpired, TimeoutError):
            raise HomeworkError("The PDF is damaged, or has a password.") from None


def _is_pdf(file: File) -> bool:
    return file.data.lstrip().startswith(b"%PDF-")


def _pictures(file: File) -> list[bytes]:
    if picture_kind(file.data):
        return [file.data]
    found = _word_parts(file, "word/media/") if suffix_of(file.name) == ".docx" else []
    for match in islice(_EMBEDDED.finditer(file.data), MOST_PICTURES + 1):
        with suppress(ValueError):
            found.append(b64decode(match[1].replace(b"\\n", b"")))
    return list(filter(picture_kind, found))


def _word_parts(file: File, prefix: str) -> list[bytes]:
    with as_zip_error(), ZipFile(BytesIO(file.data)) as archive:
        members = [member for member in archive.infolist() if member.filename.startswith(prefix)]
        if sum(member.file_size for member in members) > MAX_FILE:
            raise HomeworkError("It is too large when unpacked.")
        return [read_member(archive, member) for member in members]


def _text(file: File) -> str:
    suffix = suffix_of(file.name)
    if suffix == ".docx":
        xml = b"".join(_word_parts(file, "word/document.xml")).decode(errors="replace")
        return unescape(re.sub(r"<[^<>]*>", "", xml.replace("</w:p>", "\n"))).strip()
    if suffix in (".ipynb", ".html", ".htm"):
        with suppress(ex.LinregError):
            cells = [cell.text.strip() for cell in cells_in(file.data, suffix, MAX_TEXT)]
            return "\n\n".join(cell for cell in cells if cell and not cell.startswith('%%homework\n{"format"'))
    return _LONG_DATA.sub("…", decode(file.data))
