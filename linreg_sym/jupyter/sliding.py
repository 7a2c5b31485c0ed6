"""A picture that is drawn again when a slider moves."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from inspect import signature
from io import BytesIO
from numbers import Real
from typing import Any

import ipywidgets
from matplotlib.figure import Figure

from linreg_sym import expr as ex
from linreg_sym.jupyter.panels import Panel

_LETTERS = {"lam": "λ", "alpha": "α", "beta": "β", "sigma": "σ"}
_REMEMBERED_PICTURES = 256


class Sliders(Panel):
    """Draws into an `Image`, which neither flickers like an `Output` nor keeps nbval from comparing the cell."""

    def __init__(self, draw: Callable[..., Any], values: Mapping[str, Iterable[Any]]) -> None:
        self._draw = draw
        self._picture = lru_cache(_REMEMBERED_PICTURES)(self._drawn)
        self.controls = {name: self._slider(name, list(choices)) for name, choices in values.items()}
        self.image = ipywidgets.Image(format="png", layout={"max_width": "100%", "align_self": "flex-start"})
        self._problem = ipywidgets.Label()
        self.image.value = self._picture(*self._positions())
        super().__init__([*self.controls.values(), self.image, self._problem])

    def _slider(self, name: str, choices: list[Any]) -> ipywidgets.SelectionSlider:
        if not choices:
            raise ex.LinregError(f"The slider for {name} has no values.")
        parameter = signature(self._draw).parameters.get(name)
        wanted = choices[0] if parameter is None or parameter.default is parameter.empty else parameter.default
        slider = ipywidgets.SelectionSlider(
            options=[(f"{choice:.3g}" if isinstance(choice, float) else str(choice), choice) for choice in choices],
            index=min(range(len(choices)), key=lambda place: _distance(choices[place], wanted)),
            description=_LETTERS.get(name, name),
            layout={"width": "36em", "max_width": "100%"},
        )
        slider.observe(self._moved, "index")
        return slider

    def _positions(self) -> list[int]:
        return [slider.index for slider in self.controls.values()]

    def _drawn(self, *positions: int) -> bytes:
        figure = Figure(figsize=(6.4, 4), layout="constrained")
        chosen = zip(self.controls.items(), positions, strict=True)
        self._draw(figure.subplots(), **{name: slider.options[place][1] for (name, slider), place in chosen})
        picture = BytesIO()
        figure.savefig(picture, format="png", dpi=100, metadata={"Software": None})
        return picture.getvalue()

    def _moved(self, change: object) -> None:
        # An exception in a widget's callback reaches only the log, and would leave the old picture under new values.
        try:
            self.image.value, self._problem.value = self._picture(*self._positions()), ""
        except Exception as error:
            self._problem.value = f"No picture for these values. {type(error).__name__}: {error}"
        self.image.layout.display = "none" if self._problem.value else None

    def still(self) -> dict[str, Any]:
        return {"image/png": b64encode(self.image.value).decode()}

    def __repr__(self) -> str:
        return f"<Sliders: {', '.join(self.controls)}>"


def _distance(choice: Any, wanted: Any) -> float:
    return (
        abs(float(choice) - float(wanted))
        if isinstance(choice, Real) and isinstance(wanted, Real)
        else choice != wanted
    )
