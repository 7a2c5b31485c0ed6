"""Words that act on the formula beside them, so that it cannot be judged without them."""

from collections.abc import Iterable

OPERATION_WORDS = frozenset(
    "minus plus times twice half negative inverse inverted transpose transposed squared divided multiplied over not "  # noqa: SIM905
    "reciprocal root".split()
)
FILLER_WORDS = frozenset(("of", "by", "the", "be"))


def operation_in(words: Iterable[str]) -> str:
    """The nearest word that is no filler, if it is an operation: "inverse" for of, inverse, the."""
    nearest = next((word.lower() for word in words if word.lower() not in FILLER_WORDS), "")
    return nearest if nearest in OPERATION_WORDS else ""
