"""The product in a notebook: magics, the stepper, exercises and sliders. IPython and ipywidgets load on first use."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from linreg_sym import expr as ex
from linreg_sym.jupyter.course import copy_course, course_notebooks

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

    from linreg_sym.derivation import Derivation
    from linreg_sym.jupyter.exercises import Exercise
    from linreg_sym.jupyter.sliding import Sliders
    from linreg_sym.jupyter.stepping import Stepper

__all__ = ["copy_course", "course_notebooks", "exercise", "load_ipython_extension", "require_lab", "sliders", "stepper"]


def require_lab(*modules: str) -> None:
    """Raise an error that says how to install the `lab` extra, if one of its modules is missing."""
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise ex.LinregError(
            f"This needs {' and '.join(missing)}, from the `lab` extra. "
            'In the folder that you installed linreg-sym from, run: python -m pip install ".[lab]"'
        )


def load_ipython_extension(shell: InteractiveShell) -> None:
    """What `%load_ext linreg_sym` runs."""
    from linreg_sym.homework import register_magics
    from linreg_sym.jupyter.magics import LinregMagics

    shell.register_magics(LinregMagics)
    register_magics(shell)


def stepper(derivation: Derivation) -> Stepper:
    """A widget that judges the reader's own way through a derivation, with hints, and keeps the work."""
    require_lab("ipywidgets")
    from linreg_sym.jupyter.stepping import Stepper

    return Stepper(derivation)


def exercise(solution: Derivation, result: str | None = None) -> Exercise:
    """A widget that asks for a derivation's result (the last, unless named), and shows the working only on request."""
    require_lab("ipywidgets")
    from linreg_sym.jupyter.exercises import Exercise

    return Exercise(solution, result)


def sliders(draw: Callable[..., Any], **values: Iterable[Any]) -> Sliders:
    """A picture with a slider for each keyword. `draw(ax, **chosen)` draws it; its defaults are the first choice."""
    require_lab("ipywidgets")
    from linreg_sym.jupyter.sliding import Sliders

    return Sliders(draw, values)
