"""Everything public that a node inherits from `sympy.Basic` gives a right answer, or says why it cannot."""

import inspect
import pickle

import pytest
import sympy
from sympy.core.assumptions import _assume_defined

import linreg_sym as ls
from linreg_sym import expr as ex

S = "X: N x M; y: N; w: M; A: M x M spd; a, b: scalar; lambda: positive"
TEXTS = [
    "a",
    "2",
    "lambda",
    "-a b + 2 a",
    "A",
    "(X'X + a I)^-1 X'y",
    "a log det(A)",
    "sum_i a y_i",
    "a X^+",
    "d/da a^2",
]
NODES = [ls.parse(text, S).expr for text in TEXTS]
a, b = (ls.parse(name, S).expr for name in "ab")
stock_a, x, wild = ex.to_sympy(a), sympy.Symbol("x", real=True), sympy.Wild("u")
PUBLIC = sorted(name for name in dir(sympy.Basic) if not name.startswith("_"))
# These say which of SymPy's classes an object is, and a node is none of them.
CLASS_FLAGS = [name for name in PUBLIC if inspect.getattr_static(sympy.Basic, name) is False and name != "is_number"]
FACTS = [f"is_{fact}" for fact in _assume_defined]

# With these arguments, a node must answer as its stock counterpart does.
LIKE_STOCK = {
    **dict.fromkeys(["as_content_primitive", "as_dummy", "count_ops", "doit", "refine", "simplify"], ()),
    **dict.fromkeys(["atoms", "count", "find"], (sympy.Symbol,)),
    **dict.fromkeys(["has", "has_free", "dummy_eq", "is_same", "matches", "rcall"], (stock_a,)),
    **dict.fromkeys(["assumptions0", "canonical_variables", "expr_free_symbols", "is_comparable", "is_number", "kind"]),
    "has_xfree": ({stock_a},),
    "is_hypergeometric": (x,),
    "match": (wild,),
    "replace": (stock_a, x),
    "rewrite": (sympy.exp,),
    "xreplace": ({stock_a: x},),
}


def occurrences(node):
    return (node == a) + sum(map(occurrences, node.args))


# These hold of our own tree, with or without a counterpart.
ON_THE_TREE = {
    "args": lambda node: all(isinstance(arg, ex.Node) for arg in node.args),
    "func": lambda node: node.func(*node.args) == node,
    "copy": lambda node: node.copy() == node,
    "fromiter": lambda node: type(node).fromiter(node.args + node.params) == node,
    "atoms": lambda node: node.atoms(ex.Variable) == node.variables,
    "has": lambda node: node.has(a) == (a in node.variables),
    "find": lambda node: node.find(a) == {a} & node.variables,
    "count": lambda node: node.count(a) == occurrences(node),
    "is_same": lambda node: [other for other in NODES if node.is_same(other)] == [node],
    "xreplace": lambda node: node.xreplace({a: b}) == ex.substitute(node, {a: b}),
    "subs": lambda node: node.subs(a, x).free_symbols == {x if s == stock_a else s for s in node.free_symbols},
    "free_symbols": lambda node: {s.name for s in node.free_symbols} - {"N"} == {v.name for v in node.variables},
    "could_extract_minus_sign": lambda node: node.could_extract_minus_sign() == ex.is_negative(node),
    "class_key": lambda node: node.class_key()[-1] == type(node).__name__,
    "sort_key": lambda node: [other for other in NODES if other.sort_key() == node.sort_key()] == [node],
    "compare": lambda node: all(
        node.compare(other) == -other.compare(node) and (node.compare(other) == 0) == (node == other)
        for other in (*NODES, x)
    ),
    "default_assumptions": lambda node: not node.default_assumptions,
}


def answer(subject, name):
    try:
        member = getattr(subject, name)
        return member if LIKE_STOCK[name] is None else member(*LIKE_STOCK[name])
    except ls.LinregError:
        raise
    except Exception as error:
        return type(error)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("name", PUBLIC)
def test_an_inherited_member_is_right_or_says_why_not(name):
    assert name in (*LIKE_STOCK, *ON_THE_TREE, *CLASS_FLAGS, *FACTS), "SymPy has a new member: decide what it does"
    for node, text in zip(NODES, TEXTS, strict=True):
        has_counterpart = not ex.contains(node, ex.PseudoInverse, ex.Derivative)
        if name in ON_THE_TREE:
            assert ON_THE_TREE[name](node), text
        if name in CLASS_FLAGS:
            assert getattr(node, name) is False
        if name in FACTS:
            known = getattr(ex.to_sympy(node), name) if has_counterpart and node.is_scalar else None
            assert getattr(node, name) is known, text
        if name in LIKE_STOCK and has_counterpart:
            ours, theirs = answer(node, name), answer(ex.to_sympy(node), name)
            assert ours == theirs or (name == "as_dummy" and str(ours) == str(theirs)), text
        elif name in LIKE_STOCK:
            with pytest.raises(ls.LinregError, match="no faithful counterpart"):
                answer(node, name)


def test_sympy_never_takes_a_node_for_a_constant():
    square = a**2 + b
    assert sympy.integrate(square, stock_a) == stock_a**3 / 3 + stock_a * ex.to_sympy(b)
    assert sympy.Derivative(square, stock_a).doit() == 2 * stock_a
    assert sympy.solve(2 * a - 1, stock_a) == [sympy.Rational(1, 2)]
    assert x * a == a * x == x * stock_a
    assert sympy.lambdify(["a", "b"], square)(3, 1) == 10
    assert ls.check(sympy.diff(ls.parse("log det(A)", S).expr, "A"), "A^-1", S)


def test_nodes_print_as_their_counterparts():
    for printer in (sympy.latex, sympy.pretty, sympy.srepr, sympy.mathml, sympy.ccode):
        assert printer(NODES[3]) == printer(ex.to_sympy(NODES[3]))
    assert sympy.srepr(a) != sympy.srepr(b)


def test_a_node_substitutes_without_tidying():
    assert (a + 2 * b).subs(a, 0) == (a + 2 * b).subs("a", sympy.S.Zero) == ex.Sum(ex.Number(0), 2 * b)


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: sympy.cse(NODES[5]), "sympy.sympify"),
        (lambda: a.subs(a, "b"), "Formula also reads text"),
        (lambda: a.subs("c", 1), "not a symbol"),
        (lambda: NODES[-1].subs(a, 1), "Work that out first"),
        (lambda: NODES[5].replace(ex.Inverse, ex.Transpose), "holds no Inverse"),
    ],
)
def test_a_refusal_says_why(call, reason):
    with pytest.raises(ls.LinregError, match=reason):
        call()


def test_a_symbol_with_properties_is_its_own_and_can_be_stored():
    declared = ex.to_sympy(NODES[4])
    assert pickle.loads(pickle.dumps(declared)) == declared != sympy.MatrixSymbol("A", *declared.shape)
