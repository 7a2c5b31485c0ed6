"""A verdict is a record, which is worded and shown in one way everywhere."""

import json
import pickle
import re
from typing import get_args

import pytest

from linreg_sym import expr as ex
from linreg_sym.auditing.findings import Finding
from linreg_sym.checking import EQUATION, LINE, SIDE, Mistake, Verdict, judge, judge_step, reasoning
from linreg_sym.checking.rendering import Excerpt
from linreg_sym.checking.report import ChainReport, StepVerdict
from linreg_sym.expr.relations import Kind
from linreg_sym.homework.marking.marks import Mark, feedback_text, reading_of
from linreg_sym.homework.releasing.selfcheck import SelfCheck
from linreg_sym.homework.reports.pages import TEMPLATES
from linreg_sym.notation import declare, parse, parse_syntax
from linreg_sym.practice.view import verdict_html

S = declare("X: N x M; y: N; w: M; a, b: scalar")


def judged(answer, reference, relation="="):
    return judge_step(parse(reference, S).expr, parse(answer, S).expr, S, relation)


@pytest.mark.parametrize(
    ("answer", "reference", "relation", "reason"),
    [
        ("a + b", "b + a", "=", "identity"),
        ("a", "b", "=", "value"),
        ("w", "y", "=", "shape"),
        (r"\int e^{-a^4} da", "b", "=", "unsettled"),
        ("X w = y", "X^T X w = X^T y", "implies", "loses"),
        ("X^T X w = X^T y", "X w = y", "implies", "gains"),
        ("X^T y", r"\arg\min_w \|X w - y\|^2", "=", "value"),
        ("2 w^T w", "w^T w", "propto", "equivalent"),
        ("2 w^T w", "w^T w", "+ const", "value"),
    ],
)
def test_a_verdict_has_a_reason_and_takes_any_roles(answer, reference, relation, reason):
    verdict = judged(answer, reference, relation)
    assert verdict.reason == reason
    for original in (verdict, pickle.loads(pickle.dumps(verdict))):
        for roles in (LINE, SIDE, EQUATION):
            shown = str(original.replace(roles=roles)).lower()
            assert "answer" not in shown and "reference" not in shown and not re.search(r"\{\w+\}", shown)
    assert "answer" in str(verdict).lower()


def test_what_a_person_wrote_is_never_reworded():
    message = "The name {answer} is not the answer."
    assert Verdict("invalid", message).replace(roles=LINE).message == message


def test_further_assumptions_join_the_sentence():
    verdict = judged("a b / b", "a").assuming("a is small", "b is nonzero")
    assert verdict.assumptions == ("b is nonzero", "a is small")
    assert verdict.message.startswith("The answer equals the reference, provided that b is nonzero and a is small. ")


def misplaced():
    text = "w + <b> X^T y"
    verdict = judge(parse("w + X^T y", S).expr, parse("w", S).expr, S)
    slip = lambda written: written and Mistake("extra-term", "One term too many.", (8, 13))  # noqa: E731
    verdict = verdict.replace(mistake=slip)
    assert verdict.place is None
    return verdict.replace(source=text, written=parse_syntax("w", S))


def test_the_fault_is_underlined_wherever_a_verdict_is_shown():
    verdict = misplaced()
    assert json.loads(json.dumps(verdict.as_dict()))["place"] == [8, 13]
    mark = Mark("wrong", 0, "No.", readings=(reading_of(verdict, verdict.source),))
    finding = Finding("different", "No.", 1, None, verdict.source, place=verdict.place).card("a.md")
    line = type("Line", (), {"text": verdict.source, "span": (0, 13), "number": 1, "node": None, "error": None})
    report = ChainReport(verdict.source, tuple(StepVerdict(verdict, n, "=", line, line, False) for n in (1, 2)), (), S)
    check = SelfCheck("q1 does not match.", "different", mark)
    for text in (str(verdict), feedback_text(mark), finding.text(), str(report), repr(check)):
        rows = text.splitlines()
        below = next(number for number, row in enumerate(rows) if row.strip() == "^^^^^")
        assert rows[below - 1][rows[below].index("^") :] == "X^T y"
    assert str(report).count("^^^^^") == 2
    page = str(TEMPLATES.get_template("parts.html").module.readings(mark))
    pages = [shown._repr_html_() for shown in (verdict, report, check)]
    for html in (*pages, finding.html(), verdict_html(verdict), page):
        assert ">X^T y</mark>" in html and "&lt;b&gt;" in html and "<b> X" not in html


def test_every_reading_is_shown():
    readings = (parse("a / (2 b)", S), parse("a b / 2", S))
    verdict = Verdict("undecided", "This has two readings.", readings=readings)
    mark = Mark("review", None, "", readings=(reading_of(verdict, "a / 2 b"),))
    for formula in readings:
        assert str(formula) in str(verdict) and str(formula) in feedback_text(mark)
        assert formula.latex in verdict._repr_html_() and formula.latex in verdict_html(verdict)


@pytest.mark.parametrize(
    ("source", "place", "expected"),
    [("가 + x", (4, 5), "가 + x\n     ^"), ("a +", (3, 3), "a +\n   ^"), ("a\n\x1b b", (4, 5), "a \ufffd b\n    ^")],
)
def test_carets_stand_under_the_fault(source, place, expected):
    assert Excerpt(source, place).text() == expected


def test_every_relation_has_a_way_of_being_judged():
    assert set(reasoning.METHODS) == set(get_args(Kind)) == {relation.kind for relation in ex.Relation}
    for relation in ex.Relation:
        verdict = judged("w^T w + a", "w^T X^T X w", relation)
        assert verdict.status == "different" or verdict.reason == "not judged"
        assert relation.sign and relation.latex


@pytest.mark.parametrize("answer", [r"\sqrt{-a^2}", r"\sqrt{a} \sqrt{-a}", r"a + \sqrt{-w^T w}"])
def test_agreement_on_the_edge_of_a_domain_alone_is_no_equality(answer):
    assert judged(answer, "a").status != "equal"
