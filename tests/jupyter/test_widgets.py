import pytest

import linreg_sym as ls
from linreg_sym.jupyter import exercise, sliders

S = "X: N x M; y: N; w: M"


def answer(widget, text):
    widget.entry.value = text + "\n"
    return widget.parts["feedback"].value


def texts(widget):
    return [str(getattr(widget, "value", "")), *(t for child in getattr(widget, "children", ()) for t in texts(child))]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("2 X'(Xw - y)", "Right"),
        (r"\nabla_w f = -2 X^\top y + 2 X^\top X w", "Right"),
        ("X'(Xw - y)", "factor"),
        (r"\nabla_w \|Xw - y\|^2", "Not finished"),
    ],
)
def test_an_exercise_wants_a_finished_answer(text, said):
    assert said in answer(exercise(ls.gradient("||X w - y||^2", "w", symbols=S)), text)


def test_the_solution_is_sent_only_on_request():
    widget = exercise(ls.minimize("||X w - y||^2", "w", symbols=S))
    for is_open in (False, True, False):
        assert ("^{-1}" in "".join(texts(widget))) == is_open
        assert "^{-1}" not in str(widget._repr_mimebundle_())
        widget.buttons["Show the solution"].click()


def test_a_result_can_be_named_and_is_not_its_own_answer():
    widget = exercise(ls.derive("posterior"), "Sigma")
    assert "Right" in answer(widget, "inv(alpha I + beta Phi' Phi)")
    assert "Right" not in answer(widget, "Sigma")
    with pytest.raises(ls.LinregError, match="mu"):
        exercise(ls.derive("posterior"), "sigma")


@pytest.mark.parametrize(
    ("loss", "find", "text", "said"),
    [
        ("sum_i (c - y_i)^2", ls.minimize, r"\bar y", "Right"),
        ("sum_i (c - y_i)^2", ls.minimize, r"\hat c = \bar y", "Right"),
        ("sum_i (c - y_i)^2", ls.minimize, "N c = sum_i y_i", "Not finished"),
        ("sum_i (c - y_i)^2", ls.minimize, "c = sum_i y_i", "Not right"),
        ("1/2 w'S^-1 w + 1/2 (phi'w)^2", ls.hessian, "S_new^-1 = S^-1 + phi phi'", "Right"),
        ("1/2 w'S^-1 w + 1/2 (phi'w)^2", ls.hessian, "S_new^-1 = S^-1 - phi phi'", "Not right"),
        ("1/2 w'S^-1 w + 1/2 (phi'w)^2", ls.hessian, "P + phi phi' where P = inv(S)", "Right"),
    ],
)
def test_an_exercise_takes_what_the_stepper_takes(loss, find, text, said):
    solution = find(loss, "c" if find is ls.minimize else "w", symbols="y: N; c: scalar; w, phi: M; S: M x M spd")
    assert said in answer(exercise(solution), text)


def test_sliders_start_at_the_defaults_and_draw_each_choice_once():
    drawn = []

    def draw(ax, lam=0.09, kind="b"):
        drawn.append((lam, kind))
        ax.set_title(f"{lam} {kind}")

    widget = sliders(draw, lam=[0.01, 0.1, 1.0], kind="ab")
    first = widget.image.value
    widget.controls["lam"].index = 2
    assert widget.image.value != first
    widget.controls["lam"].index = 1
    assert widget.image.value == first and drawn == [(0.1, "b"), (1.0, "b")]
    assert widget._repr_mimebundle_()["image/png"].startswith("iVBOR")


def test_a_failed_drawing_never_leaves_the_old_picture_under_new_values():
    widget = sliders(lambda ax, n: ax.plot([0, 1 / n]), n=[1, 0])
    widget.controls["n"].index = 1
    assert widget.image.layout.display == "none" and "ZeroDivisionError" in "".join(texts(widget))
    widget.controls["n"].index = 0
    assert widget.image.layout.display is None
