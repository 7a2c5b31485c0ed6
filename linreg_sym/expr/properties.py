"""What a declaration can say about a variable, beyond its shape."""

from __future__ import annotations

from enum import StrEnum


class Property(StrEnum):
    """The value is the word in a declaration."""

    POSITIVE = "positive"
    SYMMETRIC = "symmetric"
    SPD = "spd"
    DIAGONAL = "diagonal"
    ORTHOGONAL = "orthogonal"
