"""Working through a derivation by one's own route. There is no widget here, so a notebook and a web page share it."""

from linreg_sym.practice.core import Practice
from linreg_sym.practice.exercise import Question
from linreg_sym.practice.state import StateError
from linreg_sym.practice.view import View, stylesheet

__all__ = ["Practice", "Question", "StateError", "View", "stylesheet"]
