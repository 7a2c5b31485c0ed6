"""The errors of this part."""

from linreg_sym import expr as ex


class HomeworkError(ex.LinregError):
    """Grading or releasing cannot go ahead."""


class AssignmentError(HomeworkError):
    """An assignment is not valid. The message names the question and the key."""
