import pickle

import pytest

from linreg_sym import check
from linreg_sym.homework import AssignmentError, load_assignment, mark_answer

HEAD = 'symbols = "X: N x M; y: N; w: M; lambda: positive"\n[[question]]\nid = "q7"\n'
RIDGE = "(X^T X + lambda I)^-1 X^T y"


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        (f"'w^* = {RIDGE}'", RIDGE),
        ("{ gradient = '||Xw - y||^2', wrt = 'w' }", "2 X^T (Xw - y)"),
        ("{ minimize = '||Xw - y||^2 + lambda ||w||^2', wrt = 'w' }", RIDGE),
        (r"'\arg\min_w ||Xw - y||^2 + lambda ||w||^2'", RIDGE),
        ("{ derivation = 'ridge', result = 'w', rename = { Phi = 'X' } }", RIDGE),
        ("0.5", "1/2"),
    ],
)
def test_kinds_of_reference(loaded, reference, expected):
    question = loaded(f"{HEAD}reference = {reference}")["Q7"]
    assert check(expected, question.key.formula, question.symbols)
    assert mark_answer(question, expected).points == 1


def test_a_catalog_result_takes_the_assignments_names_and_sizes(loaded):
    reference = "reference = { derivation = 'ridge', rename = { Phi = 'A', y = 'b', lambda = 'alpha' } }"
    question = loaded(f"symbols = 'A: n x d; b: n; alpha: positive'\n[[question]]\nid = 1\n{reference}")["1"]
    assert mark_answer(question, "(A^T A + alpha I_d)^-1 A^T b").points == 1


def test_a_catalog_result_that_uses_a_size(loaded):
    question = "[[question]]\nid = 'q1'\nreference = { derivation = 'normal-gamma', result = 'a_N' }"
    assert mark_answer(loaded(question)["q1"], "a_0 + N/2").points == 1
    with pytest.raises(AssignmentError, match="uses the size N"):
        loaded(f"symbols = 'a_0: positive'\n{question}")


def test_symbols_may_be_left_to_the_reference(loaded):
    text = "[[question]]\nid = 'a'\nreference = 'X^T y'\n[[question]]\nid = 'b'\nreference = { derivation = 'ridge' }"
    first, second = loaded(text).questions
    assert mark_answer(first, "(y^T X)^T").points == mark_answer(second, RIDGE.replace("X", "Phi")).points == 1


@pytest.mark.parametrize(
    ("lines", "key", "words"),
    [
        ("forbid = 'norm'", "reference", "missing"),
        ("refrence = 'y'", "refrence", "Did you mean “reference”"),
        ("reference = 'X X'", "reference", "no meaning"),
        ("reference = 'X^T z'", "reference", "z"),
        ("reference = true", "reference", "text"),
        ("reference = '(y y^T)^-1'", "reference", "No answer could be checked"),
        (r'reference = "X^\top y"', "reference", "single quotes"),
        (r'reference = "\lambda y"', "reference", "single quotes"),
        ("reference = “y”", "reference", "straight quotes"),
        ("reference = 'X'y'", "reference", "triple quotes"),
        ("reference = {}", "reference", "exactly one"),
        ("reference = { derivation = 'rigde' }", "reference.derivation", "ridge"),
        ("reference = { derivation = 'ridge' }", "reference.derivation", "rename"),
        ("reference = { derivation = 'ridge', rename = { Phi = 'w' } }", "reference.derivation", "does not fit"),
        ("reference = { derivation = 'ridge', result = 'v' }", "reference.result", "not a result"),
        ("reference = { gradient = 'w^T w' }", "reference.wrt", "missing"),
        ("reference = { gradient = 'w^T w', wrt = 'v' }", "reference.wrt", "v"),
        ("reference = { minimize = 'y^T X w', wrt = 'w' }", "reference.minimize", ""),
        *((f"reference = 'y'\npoints = {points}", "points", "number") for points in ("'2'", "-1", "nan", "true")),
        ("reference = 'y'\nsymbols = 'z: N by'", "symbols", "z: N by"),
        ("reference = 'y'\ncredit = { sing = 0.5 }", "credit.sing", "“sign”"),
        ("reference = 'y'\ncredit = { sign = 50 }", "credit.sign", "from 0 to 1"),
        ("reference = 'y'\nforbid = ['inverses']", "forbid", "“inverse”"),
        ("reference = 'y'\nforbid = ['inverse K x K']", "forbid", "K is not a declared size"),
        ("reference = 'X^T y'\nonly = ['X']", "only", "needs y"),
        ("reference = 'y'\nsteps = 3", "steps", "start"),
        ("reference = 'y'\nstart = 'y'", "start", "nothing to derive"),
        ("reference = 'y'\nstart = '2 y'", "start", "No chain"),
        ("reference = 'X^T y'\nstart = '2 w = 2 X^T y'", "wrt", "unknown"),
        ("reference = 'y'\n[[question]]\nid = 'q7'\nreference = 'y'", "id", "earlier question"),
    ],
)
def test_an_error_names_the_question_and_the_key(loaded, lines, key, words):
    with pytest.raises(AssignmentError) as error:
        loaded(HEAD + lines)
    assert f"hw.toml, question q7, key “{key}”" in str(error.value)
    assert words in str(error.value)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "at least one"),
        ("[question]\nid = 'q1'", "double brackets"),
        ("[[question]]\nreference = 'y'", "question number 1, key “id”"),
        ("[[question]]\nid = 'total'\nreference = 'y'", "column"),
        ("[[question]]\nid = '../x'\nreference = 'y'", "short word"),
        ("question = [1]", "must be a table"),
        ("```toml\ntitle = 'x'\n```", "backticks"),
        ("format = 2", "reads format 1"),
        (b"\x89PNG\0\0\xff\xfe\0", "not a text file"),
    ],
)
def test_errors_in_the_whole_file(loaded, text, words):
    with pytest.raises(AssignmentError, match=words):
        loaded(text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_assignment_as_windows_saves_it(loaded, encoding):
    text = f"title =\xa0'Zadaća'\n{HEAD}reference = 'λ y'".replace("\n", "\r\n")
    assert repr(loaded(text.encode(encoding))) == "<Assignment 'Zadaća', 1 question>"


def test_an_assignment_can_be_sent_to_a_spawned_worker(examples):
    assignment = pickle.loads(pickle.dumps(load_assignment(examples / "assignment.toml")))
    assert mark_answer(assignment["q5"], "X^T (X X^T + lambda I)^-1 y").points == 2
