"""Each property is one record and its rules, and the rules of the three packages agree."""

from contextlib import suppress
from itertools import combinations

import numpy as np
import pytest

from linreg_sym import expr as ex
from linreg_sym.algebra.signs import SIGNS, Sign
from linreg_sym.evaluation.values.draws import SAMPLERS, STYLES, draw
from linreg_sym.expr.properties import SQUARE, PropertyTable, Record
from linreg_sym.numeric.arguments import CHECKS, with_properties
from linreg_sym.numeric.errors import ArgumentError

SQUARE_SHAPE, TALL = ex.Shape(*[ex.size_symbol("M")] * 2), ex.Shape(ex.size_symbol("N"), ex.size_symbol("M"))


ARGUMENTS = {ex.Property.RANK: " 2", ex.Property.LABELS: " {-1, 1}", ex.Property.FUNCTION_OF: " t"}
UNTESTABLE = {ex.Property.RANK, ex.Property.FULL_RANK, ex.Property.FUNCTION_OF}


def declarable():
    for count in range(1, 4):
        for chosen in combinations(ex.Property, count):
            with suppress(ex.NotationError):
                yield ex.Property.closed([word + ARGUMENTS.get(word, "") for word in chosen], SQUARE_SHAPE)


SETS = sorted(set(declarable()), key=sorted)


def sample(properties, seed, style):
    rank = ex.declared_rank(properties)
    return np.array(draw("A", 3, 3, properties, seed, style, (), rank and int(rank)).tolist(), dtype=float)


@pytest.mark.parametrize("rules", [SAMPLERS, SIGNS, CHECKS], ids=["sampler", "signs", "check"])
def test_every_property_has_its_rule(rules):
    assert set(rules) == set(ex.Property)


@pytest.mark.parametrize("properties", SETS, ids=lambda properties: " ".join(sorted(properties)))
def test_draws_pass_the_checks_and_have_the_signs(properties):
    signs = {-1: Sign.NEGATIVE, 0: Sign.ZERO, 1: Sign.POSITIVE}
    for style in STYLES:
        for seed in range(6):
            value = with_properties("A", sample(properties, seed, style), properties)
            for rule in map(SIGNS.get, ex.Property.stated(properties)):
                assert all(signs[sign] in rule.entries for sign in np.sign(value).flat)
                if style in ("generic", "small"):
                    assert all(
                        signs[s] in rule.definiteness for s in np.sign(np.linalg.eigvalsh(value + value.T).round(9))
                    )
                    assert not rule.is_invertible or np.linalg.matrix_rank(value) == 3


@pytest.mark.parametrize("member", [m for m in ex.Property if m not in UNTESTABLE and m is not ex.Property.PROJECTION])
def test_a_check_refuses_what_has_only_the_implied_properties(member):
    weaker = ex.Property.closed(member.record.implies, SQUARE_SHAPE)
    with pytest.raises(ArgumentError, match=f"declared {member.record.adjective}"):
        for seed in range(6):
            with_properties("A", sample(weaker, seed, "generic"), weaker | {member + ARGUMENTS.get(member, "")})


@pytest.mark.parametrize("properties", SETS, ids=lambda properties: " ".join(sorted(properties)))
def test_the_words_of_a_set_read_back(properties):
    found, rest = ex.Property.read(" ".join(ex.Property.words(properties)))
    assert (ex.Property.closed(found, SQUARE_SHAPE), rest.strip()) == (properties, "")


@pytest.mark.parametrize(
    ("text", "shape", "outcome"),
    [
        ("Symmetric Positive-Definite", SQUARE_SHAPE, "positive definite"),
        ("diagonal, positive", SQUARE_SHAPE, "positive definite; diagonal"),
        ("positive symmetric", SQUARE_SHAPE, "positive; symmetric"),
        ("positive", TALL, "positive"),
        ("spd", TALL, "Only a square matrix can be spd."),
        ("orthogonal diagonal", SQUARE_SHAPE, "What is orthogonal cannot be given a second property, diagonal."),
    ],
)
def test_a_set_is_closed_or_refused(text, shape, outcome):
    try:
        found = "; ".join(ex.Property.adjectives(ex.Property.closed(ex.Property.read(text)[0], shape)))
    except ex.NotationError as error:
        found = str(error)
    assert found == outcome


class Further(PropertyTable):
    SYMMETRIC = Record("symmetric", "symmetric", "subspace", SQUARE)
    PSD = Record("psd", "positive semidefinite", "cone", SQUARE, implies=("symmetric",))
    PROJECTION = Record("projection", "a projection", "rigid", SQUARE, implies=("psd",))
    RANK = Record("rank", "of rank", "cone", argument=r"\w+")
    LABELS = Record("in", "with entries in", "rigid", argument=r"\{[^}]*\}")


def test_a_record_may_imply_at_a_remove_and_may_take_an_argument():
    found, rest = Further.read("M x M projection rank R in {0, 1}")
    closed = Further.closed(found, SQUARE_SHAPE)
    assert (closed, rest.strip()) == ({"projection", "psd", "symmetric", "rank R", "in {0, 1}"}, "M x M")
    assert Further.stated(closed)[Further.RANK] == "R"
    assert Further.words(closed) == ["projection", "rank R", "in {0, 1}"]
    with pytest.raises(ex.NotationError, match="twice"):
        Further.closed({"rank 1", "rank 2"}, TALL)
