"""Bytes to text."""

import re

from linreg_sym import expr as ex

# Other guesses, such as Cyrillic or ISO 8859-2, are often wrong for a few words among formulas.
_TRUSTED = ("UTF-", "windows-1250", "windows-1252", "Shift_JIS", "EUC-KR", "GBK")
_CONTROL = re.compile("[\0-\x08\x0e-\x1a]")
_MISREAD_UTF_8 = re.compile("[ÂÃÎÏ][\xa0-\xbf]|â[€ˆ‰]")
_ADVICE = "Save it as UTF-8."


def decode(data: bytes) -> str:
    """The text of a file, with plain line ends and without stray NULs."""
    from turbohtml.detect import detect

    match = detect(data)
    text = data.decode(match.codec or "ascii", "replace").removeprefix("\ufeff").rstrip("\0\x1a")
    if text.startswith(("%PDF-", "{\\rtf")):
        raise ex.LinregError("This is not a text file. It is a PDF or an RTF file.")
    if "\0\0" in text or len(_CONTROL.findall(text)) > 2 + len(text) // 20:
        raise ex.LinregError(f"This is not a text file. It is binary, or UTF-16 without a byte order mark. {_ADVICE}")
    name = match.encoding or "UTF-8"
    is_misread = _MISREAD_UTF_8.search(text) and not name.startswith("UTF-")
    if not name.startswith(_TRUSTED) or is_misread or text.count("\ufffd") > data.count("\ufffd".encode()):
        raise ex.LinregError(f"The file is not in UTF-8, and its encoding cannot be told for certain. {_ADVICE}")
    return re.sub(r"\r\n?", "\n", text.replace("\0", ""))
