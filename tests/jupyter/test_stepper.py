import re

import pytest

import linreg_sym as ls
from linreg_sym.jupyter.board import line_html
from linreg_sym.practice.changes import highlighted

S = "X: N x M; y: N; w, v: M; lambda: positive"


@pytest.fixture
def stepper():
    return ls.start("||X w - y||^2", symbols=S).expand().gradient("w").set_to_zero().solve("w").stepper()


def enter(stepper, text):
    stepper.attempt.entry.value = text + "\n"
    return stepper.attempt.feedback.value


def board(stepper):
    return [row.value for row in stepper._lines.children]


def go_to(stepper, reason):
    """Stop just before the line with this reason."""
    stepper.show(next(place for place, step in enumerate(stepper.derivation.steps) if reason in step.reason))
    return stepper.shown


def test_back_next_and_show_all_stay_within_the_derivation(stepper):
    total = len(stepper.derivation.steps)
    for move, expected in ((stepper.back, 1), (stepper.next, 2), (stepper.show_all, total), (stepper.next, total)):
        move()
        assert len(board(stepper)) == stepper.shown == expected


def test_the_board_does_not_depend_on_the_way_there(stepper):
    for count in (5, 2, 9, 3, 1, 7, 6):
        stepper.show(count)
        direct = stepper.derivation.stepper()
        direct.show(count)
        assert board(stepper) == board(direct)
        assert ["linreg-current" in row for row in board(stepper)] == [False] * (count - 1) + [True]


def test_the_current_line_has_its_reason_and_its_laws(stepper):
    stepper.show(3)
    step = stepper.derivation.steps[2]
    assert step.laws and all(text in board(stepper)[-1] for text in (step.reason, *(law.name for law in step.laws)))
    assert "mjx-new" in board(stepper)[-1] and "mjx-old" in board(stepper)[-2]


def test_typing_previews_and_gives_no_verdict(stepper):
    stepper.attempt.entry.value = "(Xw - y)'(Xw - y)"
    assert r"(X w - y)^\top (X w - y)" in stepper.attempt.feedback.value
    assert "Right" not in stepper.attempt.feedback.value and stepper.shown == 1


@pytest.mark.parametrize("text", ["(Xw - y)'(Xw - y)", r"= \sum_{i=1}^N (x_i^\top w - y_i)^2", "$||y - X w||^2$"])
def test_any_valid_step_is_accepted(stepper, text):
    assert "Right" in enter(stepper, text)
    assert stepper.shown == 2 and stepper.attempt.entry.value == ""


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("(Xw + y)'(Xw - y)", "A sign"),
        ("(Xw - y)(Xw - y)", "Invalid"),
        ("||X w - y||^2", "on the board already"),
        ("\\mystery w", "Undecided"),
    ],
)
def test_other_lines_do_not_advance_and_are_kept_for_editing(stepper, text, said):
    assert said in enter(stepper, text)
    assert stepper.shown == 1 and stepper.attempt.entry.value == text


def test_a_leap_goes_on_from_the_line_that_it_reaches(stepper):
    start = go_to(stepper, "Separate")
    enter(stepper, "w = inv(X'X) X'y")
    assert stepper.shown == len(stepper.derivation.steps) > start + 1


def test_an_equation_must_keep_its_solutions(stepper):
    start = go_to(stepper, "Separate")
    assert "Not right" in enter(stepper, "X^T X w = -X^T y") and stepper.shown == start
    assert "Right" in enter(stepper, r"\iff X^T y = X^T X w") and stepper.shown == start + 1


def test_enter_on_an_empty_box_reveals_but_the_check_button_does_not(stepper):
    stepper.attempt.check_button.click()
    assert stepper.shown == 1
    enter(stepper, "")
    assert stepper.shown == 2


def test_enter_works_anywhere_in_the_text_and_pasted_lines_are_joined(stepper):
    entry = stepper.attempt.entry
    entry.value = "(Xw - y)^\\top\n(Xw - y)"
    assert entry.value == r"(Xw - y)^\top (Xw - y)" and stepper.shown == 1
    entry.value = entry.value[:9] + "\n" + entry.value[9:]
    assert stepper.shown == 2


def test_titles_notes_and_attempts_stay_text():
    markup = r"<img src=x> \href{x}{y}"
    stepper = ls.start("||X w||^2", symbols=S, note=markup).expand().titled(markup).stepper()
    for html in (stepper._title.value, board(stepper)[0], enter(stepper, markup)):
        assert "<img" not in html and r"\href" not in html and "&lt;" in html


def test_without_a_kernel_the_whole_derivation_shows(stepper):
    bundle = stepper._repr_mimebundle_()
    assert bundle["text/markdown"] == stepper.derivation._repr_markdown_()
    assert "application/vnd.jupyter.widget-view+json" in bundle and "0x" not in bundle["text/plain"]


@pytest.mark.parametrize(
    ("before", "after", "changed"),
    [
        ("(X w)^T y + lambda w^T w", "w^T X^T y + lambda w^T w", [r"w^\top", r"X^\top"]),
        ("w^T w - y^T X w - w^T X^T y", "w^T w - 2 y^T X w", [r"2 y^\top X w"]),
        ("X^T X w + lambda w", "X^T X w + lambda v", ["v"]),
        ("w^T w + y^T y", "w^T w", []),
        ("||w + v||^2 + w^T w", "||w - v||^2 + w^T w", ["v"]),
        ("2 w + v", "-w + v", ["-w"]),
        ("X^T X w = X^T y", "w = X^+ y", ["X^+"]),
    ],
)
def test_only_what_changed_is_highlighted(before, after, changed):
    marked = highlighted(ls.parse(after, S), ls.parse(before, S), "«{}»".format)
    assert re.findall("«(.*?)»", marked) == changed


@pytest.mark.parametrize("name", ls.derivations())
def test_highlighting_never_alters_a_line_of_the_catalog(name):
    for step in ls.derive(name).steps:
        if not step.opens:
            marked = highlighted(step.formula, step.previous, "«{}»".format)
            bare = re.sub(r"[«»{} ]|\\,", "", marked)
            assert bare == re.sub(r"[{} ]|\\,", "", step.formula.latex)
            assert ("mjx-new" in line_html(step, current=True)) == ("«" in marked)


@pytest.mark.parametrize("text", ["2 X'X w - 2 X'y", r"\nabla_w f = 2 X'(X w - y)", "X'X w = X'y", "w = inv(X'X) X'y"])
def test_a_right_line_of_a_later_display_is_not_called_wrong(stepper, text):
    assert "further down" in enter(stepper, text)
    assert stepper.derivation.steps[stepper.shown - 1].check(text)
    assert stepper.attempt.entry.value == ""


@pytest.mark.parametrize("text", ["2 X'X w + 2 X'y", "X'X w = -X'y", "w = w"])
def test_a_wrong_line_of_a_later_display_reveals_nothing(stepper, text):
    assert "Right" not in enter(stepper, text) and stepper.shown == 1


@pytest.mark.parametrize("name", [r"\hat{w}", "w^*", "w"])
@pytest.mark.parametrize("shown", [-3, -1])
def test_the_solution_may_wear_a_hat_or_a_star(stepper, name, shown):
    total = len(stepper.derivation.steps)
    stepper.show(total + shown)
    assert "Right" in enter(stepper, f"{name} = (X'X)^-1 X'y") and stepper.shown == total
    stepper.back()
    assert "Not right" in enter(stepper, f"{name} = X'y")


def test_a_gradient_that_lost_its_w_does_not_pass_for_the_hessian():
    stepper = ls.minimize("||X w||^2 + lambda ||w - v||^2", "w", symbols=S).stepper()
    shown = go_to(stepper, "term by term")
    assert "Not right" in enter(stepper, "2 X'X + 2 lambda I") and stepper.shown == shown


def test_text_typed_before_a_new_display_is_kept(stepper):
    steps = stepper.derivation.steps
    place = next(place for place, step in enumerate(steps) if place and step.opens)
    stepper.show(place)
    enter(stepper, "X'y")
    assert (stepper.shown, stepper.attempt.entry.value) == (place + 1, "X'y")
