"""The errors that users may see. Their messages are complete sentences, fit to print as they are."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from linreg_sym.expr.node import Node


class LinregError(ValueError):
    """Base of every error that bad input can cause."""


class NotationError(LinregError):
    """A formula or a declaration is malformed. `span` is the place in the text, where it is known."""

    def __init__(self, message: str, span: tuple[int, int] | None = None) -> None:
        super().__init__(message)
        self.span = span


class UnknownName(NotationError):
    """A formula uses a name that is not declared."""

    def __init__(self, message: str, span: tuple[int, int] | None = None, name: str = "") -> None:
        super().__init__(message, span)
        self.name = name


class ShapeError(NotationError):
    """The shapes of `operands` do not allow an operation."""

    plain = ""
    """The message without its suggestion of a mended formula, if it has one."""

    def __init__(self, message: str, *operands: Node, span: tuple[int, int] | None = None) -> None:
        super().__init__(message, span)
        self.operands = operands


class Unreadable(NotationError):
    """The text may be sound mathematics, but it is ambiguous or outside the notation. Never grounds for blame."""


class LimitExceeded(Unreadable):
    """The input is past a stated limit, which the message names."""


class DerivationError(LinregError):
    """A move does not apply, or the engine cannot carry it out."""
