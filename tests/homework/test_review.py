"""The review page's answers to requests. Its keys are tested in a browser, in test_review_browser.py."""

import base64
import io
import json
import re

import pytest
from PIL import Image

from linreg_sym.homework.reviewing.desk import Desk
from linreg_sym.homework.reviewing.previews import Previews
from linreg_sym.homework.reviewing.views import create_app
from tests.homework.conftest import ASSIGNMENT
from tests.homework.course import GRADIENT, OPEN, RIGHT, WRONG, zipped

CLASS = {"a.md": RIGHT, "b.md": OPEN, "c.md": f"q1: $\\mystery$\n{GRADIENT}", "d.md": WRONG}


def picture(kind):
    data = io.BytesIO()
    Image.new("RGB", (30, 40), "red").save(data, kind)
    return data.getvalue()


@pytest.fixture(scope="module")
def previews():
    previews = Previews()
    yield previews
    previews.close()


@pytest.fixture
def site(course, previews):
    class Site:
        def __init__(self, files, **options):
            course.grade(files, **options)
            self.desk = Desk(course.out)
            self.client = create_app(self.desk, previews, "secret").test_client()

        def get(self, path="/", **query):
            return self.client.get(path, query_string={"token": "secret", **query})

        def stamp(self, student, label="q1"):
            return re.search(r'name="stamp" value="(\w+)"', self.get(label=label, student=student).text)[1]

        def post(self, student, label="q1", **form):
            form = {"stamp": self.stamp(student, label), "action": "save", **form}
            return self.client.post(
                "/", query_string={"token": "secret", "label": label, "student": student}, data=form
            )

        def groups(self):
            with self.desk.current():
                return ["".join(one.result.student for one in group.members) for group in self.desk.groups("q1")]

    return Site


def test_nothing_is_served_or_changed_without_the_token(site, course):
    client, before = site(CLASS).client, course.contents()
    for path in ("/", "/students", "/feedback?student=a", "/download?student=a", "/static/review.js", "/?token=č"):
        assert client.get(path).status_code == 403
    assert client.post("/?token=wrong", data={"points": "1"}).status_code == 403
    assert client.get("/?token=secret", headers={"Host": "other.test"}).status_code == 400
    assert course.contents() == before


def test_equivalent_answers_are_together_and_those_with_other_files_are_not(site):
    more = {"e.md": "q1: (y^T X)^T", "f.md": "q1: X^T y + 0 w", "g.md": OPEN, "g.png": "", "h.pdf": "1", "i.pdf": "2"}
    assert site(CLASS | more).groups() == ["bc", "g", "h", "i", "def", "a"]


def test_a_decision_reaches_the_group_and_everything_that_shows_it(site, course):
    site = site(CLASS)
    assert "count only the 2 settled totals" in (course.out / "summary.html").read_text("utf-8")
    assert site.post("b", points="0,5", comment="Too <b>short</b>.").status_code == 303
    assert course.totals() == {"a": "5", "b": "3.5", "c": "3.5", "d": "3"}
    assert "Too &lt;b&gt;short" in course.feedback("c") and "will review" not in course.feedback("c")
    assert '<span class="big">3.8</span>' in (course.out / "summary.html").read_text("utf-8")
    site.post("c", points="2", scope="one")
    site.post("a", points="0")
    assert course.totals() == {"a": "3", "b": "3.5", "c": "5", "d": "3"}
    site.post("a", action="withdraw")
    assert course.totals()["a"] == "5"


def test_a_comment_alone_settles_nothing(site, course):
    site(CLASS).post("b", comment="Come and see me.")
    assert course.totals()["b"] == "3?" and "Come and see me." in course.feedback("b")


def test_a_comment_outlasts_a_typed_number(site, course):
    site = site(CLASS)
    site.post("d", points="1", comment="Invert first.")
    course.type("d", q1="0.5")
    assert "Took in 1 number" in site.get().text
    assert course.totals()["d"] == "3.5" and "Invert first." in course.feedback("d")


@pytest.mark.parametrize(
    "form",
    [{"points": "3"}, {"points": "nan"}, {"points": "-1"}, {"action": "read"}, {"action": "read", "read_as": "\\foo"}],
)
def test_what_is_no_mark_is_refused(site, course, form):
    site = site(CLASS)
    before = course.contents()
    assert site.post("b", **form).status_code == 422 and course.contents() == before


def test_a_page_that_is_out_of_date_decides_and_undoes_nothing(site, course):
    site = site(CLASS)
    stamp = site.stamp("b")
    course.grade({"e.md": OPEN})
    assert "have changed" in site.post("b", points="1", stamp=stamp).text
    site.post("b", points="1")
    site.post("d", points="1")
    assert site.client.post("/undo?token=secret", data={"number": 1}).status_code == 409
    assert course.totals() == {"a": "5", "b": "4", "c": "4", "d": "4", "e": "4"}


def test_a_decision_that_cannot_be_written_is_not_shown_as_made(site, course, monkeypatch):
    site = site(CLASS)
    with monkeypatch.context() as patch:
        patch.setattr("linreg_sym.homework.outputs.Transaction._put", lambda *arguments: open(course.out))  # noqa: PTH123, SIM115
        assert site.post("b", points="1").status_code == 409
    assert "2 of 8 answers open" in site.get().text


def test_a_question_that_is_marked_by_hand(site, course, loaded):
    assignment = loaded(ASSIGNMENT + "[[question]]\nid = 'q3'\nprompt = 'Why?'")
    site = site({"a.md": RIGHT + "q3: Because it is convex."}, assignment=assignment)
    assert "Because it is convex." in (page := site.get().text) and "Read it as" not in page
    site.post("a", "q3", points="1")
    assert course.totals() == {"a": "6"}


def test_files_are_shown_as_text_and_pictures(site):
    cell = {"cell_type": "markdown", "source": "![](attachment:a.png) in a cell"}
    cell["attachments"] = {"a.png": {"image/png": base64.b64encode(picture("PNG")).decode()}}
    word = {"word/document.xml": "<w:p><w:t>in &lt;Word&gt;</w:t></w:p>", "word/media/1.jpg": picture("JPEG")}
    files = {
        "1.pdf": picture("PDF"),
        "2.ipynb": json.dumps({"cells": [cell]}),
        "3.docx": zipped(word),
        "4.png": "<svg onload=x>",
        "5.pdf": "%PDF-1.7",
    }
    site = site({"a.zip": zipped(files)}, student="a")
    page = site.get().text
    assert all(text in page for text in ("in a cell", "in &lt;Word&gt;", "&lt;svg onload", "The PDF is damaged"))
    shown = [site.get("/picture", student="a", file=number) for number in range(4)]
    assert [one.mimetype for one in shown[:3]] == ["image/png", "image/png", "image/jpeg"]
    assert Image.open(io.BytesIO(shown[0].data)).getpixel((9, 9))[0] > 240 and shown[3].status_code == 404
    download = site.get("/download", student="a", file=3)
    assert (download.text, download.mimetype) == ("<svg onload=x>", "application/octet-stream")
