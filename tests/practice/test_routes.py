"""Students' ways through the catalog, and the derivations' own."""

import json
from pathlib import Path

import pytest

import linreg_sym as ls

STATUSES = {"+": ("equal",), "-": ("different", "invalid"), "?": ("equal", "different", "invalid", "undecided")}
ROUTES = [block.splitlines() for block in Path(__file__).with_name("routes.txt").read_text("utf-8").split("\n\n")[1:]]


def reopened(practice):
    return practice.derivation.practice(json.loads(json.dumps(practice.state)))


@pytest.mark.parametrize("route", ROUTES, ids=lambda route: route[0])
def test_a_route_gets_its_verdicts_and_can_be_taken_to_the_end_from_anywhere(route):
    name, end = route[0].split()
    practice = ls.derive(name).practice()
    for line in route[1:]:
        verdict = practice.submit(line[2:])
        assert verdict.status in STATUSES[line[0]], (line, verdict)
        assert practice.view().task
    assert practice.finished == (end == "finished")
    assert reopened(practice).view().board == practice.view().board
    for _ in range(2 * len(practice.derivation.steps)):
        if practice.hint():
            practice.reveal()
    assert practice.finished and practice.reveal() is None


@pytest.mark.parametrize("name", ls.derivations())
def test_revealing_gives_the_derivation_and_each_line_is_accepted_when_typed(name):
    derivation = ls.derive(name)
    practice = derivation.practice()
    while step := practice.reveal():
        practice.back()
        names = ", ".join(f"{name.name} = {ls.Formula(name.body, step.symbols)}" for name in step.definitions)
        text = f"{step.formula}{' + const' if step.up_to_constant else ''}{names and f' where {names}'}"
        if step.relation in ("=", "iff", "+ const", "given"):
            assert practice.preview(text), text
        practice.reveal()
    assert practice.finished
    assert [str(step.formula) for step in practice.lines] == [str(step.formula) for step in derivation.steps]


def test_a_result_counts_in_the_symbols_that_facts_tie_to_the_data():
    practice = ls.derive("ridge-svd").practice()
    assert practice.submit("w_hat = V (D^2 + lambda I)^-1 D U^T y") and not practice.finished
    assert "1 of 2 results" in practice.view().title
    assert practice.submit(r"tr(X (X^T X + lambda I)^-1 X^T) = \sum_j d_j^2/(d_j^2 + lambda)") and practice.finished
