"""Bytes to text."""

from math import inf

from charset_normalizer import from_bytes

from linreg_sym import expr as ex

# In order of preference. Formulas are so full of signs that the detector's own ranking takes them for noise.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "utf_16_le"]


def decode(data: bytes) -> str:
    """The text of a file in any common encoding, with plain line ends."""
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False)
    for match in sorted(matches, key=lambda match: _ENCODINGS.index(match.encoding)):
        if "\0" not in str(match):
            return str(match).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    raise ex.LinregError("This is not a text file.")
