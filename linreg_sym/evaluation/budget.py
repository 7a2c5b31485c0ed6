"""A deterministic cap on work, so that a refusal is the same on every machine and in every thread."""

from linreg_sym import expr as ex

WORK_LIMIT = 1_000_000
"""In units of about one operation on two small numbers, with the interpreter's overhead."""

EXACT_PER_BIT = 8
"""A matrix stays exact while its entries are at most this many times as long as a ball's."""


class Budget:
    """Work is paid for before it is done. Several calls may share one budget."""

    __slots__ = ("left", "units")

    def __init__(self, units: float = WORK_LIMIT) -> None:
        self.units = self.left = units

    def spend(self, units: float) -> None:
        if units > self.left:
            self.left = 0
            raise ex.LimitExceeded(f"Evaluating this needs more than the limit on work, {self.units:,.0f} operations.")
        self.left -= units

    def __repr__(self) -> str:
        return f"Budget({self.left:.0f} of {self.units:.0f} left)"


def exact_cost(bits: int) -> float:
    """Of one operation on rationals of this height, which is mostly that of a greatest common divisor."""
    return 0.05 + (bits / 500) ** 1.5


def ball_cost(bits: int) -> float:
    return 0.1 + (bits / 3000) ** 1.5
