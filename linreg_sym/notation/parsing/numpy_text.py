"""NumPy text to a syntax tree. Python's own parser reads it; nothing is ever run."""

import ast
import re
import warnings
from collections.abc import Callable

from linreg_sym import expr as ex
from linreg_sym.notation.lexing.vocabulary import OPERATORS
from linreg_sym.notation.limits import check_depth
from linreg_sym.notation.names import LETTER_NAMES
from linreg_sym.notation.parsing.syntax import EMPTY, Syntax

_NUMPY = re.compile(
    r"@|\b(?:np|numpy|scipy|linalg)\.|\.(?:dot|sum|mean|transpose|reshape|trace|max|min|var|std|ravel|flatten)\(|\.shape\["
)
_SURELY_NUMPY = re.compile(r"np\.|linalg\.|\*|\.ravel\(|\.flatten\(")
_KEYWORD = re.compile(r"\blambda\b")
_STAND_IN = "lAmBdA"
_MODULES = frozenset(("np", "jnp", "numpy", "scipy", "sp", "linalg", "la", "LA", "special", "math"))
_BINARY = {
    ast.MatMult: "matmul",
    ast.Mult: "array_product",
    ast.Div: "array_quotient",
    ast.Pow: "entry_power",
}
_AS_KIND = {
    **dict.fromkeys(("dot", "matmul"), ("matmul", 2)),
    **dict.fromkeys(("squeeze", "array", "asarray", "copy"), ("flat", 1)),
    "multiply": ("array_product", 2),
    "divide": ("array_quotient", 2),
    "power": ("entry_power", 2),
    "matrix_power": ("power", 2),
    "transpose": ("transpose", 1),
}
_AS_FUNCTION = {word: name for word, name in OPERATORS.items() if name in ("trace", "det", "diag")} | {
    **{name: name for name in ("inv", "pinv", "solve", "outer", "eye", "log2", "log10")},
    **{"identity": "eye", "diagonal": "diag", "maximum": "max", "minimum": "min"},
    **{"sqrtm": "sqrt", "prod": "prod_of", "eigvalsh": "eig", "matrix_rank": "rank"},
    **{name: name for name in ("kron", "clip", "tril", "triu", "cond", "svdvals")},
}
_HARMLESS = re.compile(
    r"assume_a=.*|dtype=.*(?:float|double).*|(?:axis=|r?cond=)?None|r?cond=-1|lapack_driver=.*|keepdims=False|check_finite=.*"
)
_SYNONYMS = {"amax": "max", "amin": "min", "vdot": "inner"} | dict.fromkeys(("flatten", "item", "float"), "ravel")
REDUCTIONS = ("sum", "mean", "var", "std", "max", "min", "softmax", "log_softmax", "logsumexp")
_COMPARISONS = {ast.Eq: "=", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}


def is_numpy(text: str) -> bool:
    """Whether the text is Python. With a caret or a backslash it is plain text, in which `@` is a product too."""
    return _NUMPY.search(text) is not None and bool(_SURELY_NUMPY.search(text) or not re.search(r"[\\^']", text))


def numpy_syntax(text: str, offset: int) -> Syntax:
    code = _KEYWORD.sub(_STAND_IN, text).replace("−", "-").rstrip("; \t\r\n`")
    code = re.sub(r"#.*|\\\r?\n|[\s`]|^return\b", lambda found: " " * len(found[0]), code)
    indent = len(code) - len(code.lstrip())
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(code[indent:], mode="eval")
    except SyntaxError as error:
        place = offset + indent + max((error.offset or 1) - 1, 0)
        raise ex.NotationError(f"This is not a NumPy expression: {error.msg}.", (place, place + 1)) from None
    except (RecursionError, MemoryError, ValueError):
        raise ex.LimitExceeded("The NumPy expression is too long or too deep for Python's parser.") from None
    return Syntax(
        "numpy", (_Converter(code[indent:], offset + indent).convert(tree.body),), "", offset, offset + len(text)
    )


class _Converter:
    def __init__(self, code: str, offset: int) -> None:
        self.code = code
        # Python counts columns in bytes.
        self.places = [offset + place for place, char in enumerate(code + " ") for _ in char.encode(errors="replace")]
        self.offset = offset
        self.depth = 0

    def make(self, tree: ast.expr, kind: str, *children: Syntax, value: str = "") -> Syntax:
        return Syntax(kind, children, value, self.places[tree.col_offset], self.places[tree.end_col_offset or 0])

    def refuse(self, tree: ast.expr, what: str = "This piece of Python") -> ex.Unreadable:
        return ex.Unreadable(f"{what} is outside the notation.", self.make(tree, "").span)

    def convert(self, tree: ast.expr) -> Syntax:
        self.depth += 1
        check_depth(self.depth)
        rule: Callable[[ast.expr], Syntax] | None = getattr(self, f"_{type(tree).__name__.lower()}", None)
        if rule is None:
            raise self.refuse(tree)
        syntax = rule(tree)
        self.depth -= 1
        return syntax

    def _constant(self, tree: ast.Constant) -> Syntax:
        if type(tree.value) is str and tree.value == "fro":
            return self.make(tree, "name", value="fro")
        if type(tree.value) not in (int, float):
            raise self.refuse(tree)
        start, end = self.make(tree, "").span
        digits = self.code[start - self.offset : end - self.offset].replace("_", "")
        if digits[1:2].lower() in ("x", "o", "b"):
            raise self.refuse(tree)
        return self.make(tree, "number", value=digits)

    def _name(self, tree: ast.Name) -> Syntax:
        name = "lambda" if tree.id == _STAND_IN else "".join(LETTER_NAMES.get(char, char) for char in tree.id)
        return self.make(tree, "name", value=name.removesuffix("_"))

    def _unaryop(self, tree: ast.UnaryOp) -> Syntax:
        if not isinstance(tree.op, ast.USub | ast.UAdd):
            raise self.refuse(tree)
        operand = self.convert(tree.operand)
        return self.make(tree, "neg", operand) if isinstance(tree.op, ast.USub) else operand

    def _binop(self, tree: ast.BinOp) -> Syntax:
        if type(tree.op) in _BINARY:
            return self.make(tree, _BINARY[type(tree.op)], self.convert(tree.left), self.convert(tree.right))
        terms: list[Syntax] = []
        rest: ast.expr = tree
        while isinstance(rest, ast.BinOp) and isinstance(rest.op, ast.Add | ast.Sub):
            term = self.convert(rest.right)
            terms.append(self.make(rest.right, "neg", term) if isinstance(rest.op, ast.Sub) else term)
            rest = rest.left
        if not terms:
            raise self.refuse(tree, "This operator (a power is ** in NumPy)")
        return self.make(tree, "array_sum", self.convert(rest), *reversed(terms))

    def _compare(self, tree: ast.Compare) -> Syntax:
        if any(type(operator) not in _COMPARISONS for operator in tree.ops):
            raise self.refuse(tree)
        signs = " ".join(_COMPARISONS[type(operator)] for operator in tree.ops)
        return self.make(tree, "list", *map(self.convert, [tree.left, *tree.comparators]), value=signs)

    def _attribute(self, tree: ast.Attribute) -> Syntax:
        if _is_module(tree.value) and tree.attr in ("pi", "e", "inf"):
            return self.make(tree, "name", value=tree.attr)
        if tree.attr == "T":
            return self.make(tree, "transpose", self.convert(tree.value), value="⊤")
        if tree.attr == "size":
            return self.make(tree, "array_function", self.convert(tree.value), value="size")
        raise self.refuse(tree, f".{tree.attr}")

    def _subscript(self, tree: ast.Subscript) -> Syntax:
        array, key = tree.value, ast.unparse(tree.slice).strip("()").replace("np.newaxis", "None")
        if isinstance(array, ast.Attribute) and array.attr == "shape" and key in ("0", "1", "-1"):
            return self.make(tree, "array_function", self.convert(array.value), value="rows" if key == "0" else "cols")
        is_library = _is_in_library(array.func if isinstance(array, ast.Call) else array)
        if (
            is_library
            and isinstance(array, ast.Attribute)
            and array.attr in ("c_", "r_")
            and isinstance(tree.slice, ast.Tuple)
        ):
            return self._joined(tree, "column_stack" if array.attr == "c_" else "concatenate", tree.slice.elts)
        if (
            is_library
            and isinstance(array, ast.Call)
            and (_called_name(array), key) in (("lstsq", "0"), ("slogdet", "1"))
        ):
            if not all(_HARMLESS.fullmatch(ast.unparse(option)) for option in (*array.args[2:], *array.keywords)):
                raise self.refuse(tree, f"This call of {_called_name(array)}")
            return self.make(tree, "array_function", *map(self.convert, array.args[:2]), value=_called_name(array))
        if key in (":, None", "None, :"):
            return self.make(tree, "column", self.convert(array), value="row" if key == "None, :" else "")
        keys = tree.slice.elts if isinstance(tree.slice, ast.Tuple) else [tree.slice]
        return self.make(tree, "item", self.convert(array), *map(self.convert, keys))

    def _slice(self, tree: ast.Slice) -> Syntax:
        if tree.step:
            raise self.refuse(tree, "A slice with a step")
        if tree.lower or tree.upper:
            return self.make(tree, "range", *(self.convert(end) if end else EMPTY for end in (tree.lower, tree.upper)))
        return self.make(tree, "name", value=":")

    def _joined(self, tree: ast.expr, name: str, parts: list[ast.expr]) -> Syntax:
        if not parts:
            raise self.refuse(tree)
        return self.make(tree, "array_function", *map(self.convert, parts), value=name)

    def _call(self, tree: ast.Call) -> Syntax:
        name, operands = _called_name(tree), list(tree.args)
        if isinstance(tree.func, ast.Attribute) and not _is_module(tree.func.value):
            operands.insert(0, tree.func.value)
        options = {option.arg: option.value for option in tree.keywords if not _HARMLESS.fullmatch(ast.unparse(option))}
        sequence = operands[0].elts if operands and isinstance(operands[0], ast.List | ast.Tuple) else None
        if name in (*REDUCTIONS, "norm"):
            operands += [options.pop(key) for key in ("ord" if name == "norm" else "axis",) if key in options]
        is_by_columns = list(map(ast.unparse, [*operands[1:], *options.values()])) == ["'F'"]
        if name == "ravel" and is_by_columns:
            return self.make(tree, "function", self.convert(operands[0]), value="vec")
        if (
            name == "cholesky"
            and len(operands) == 1
            and not options
            and ast.unparse(tree.func).startswith(("np.", "numpy."))
        ):
            return self.make(tree, "function", self.convert(operands[0]), value="chol")  # SciPy's is the upper one.
        if options or not operands:
            raise self.refuse(tree, f"This call of {name}")
        if name == "reshape" and ast.unparse(ast.Tuple(operands[1:])).strip("(),") in ("-1, 1", "1, -1", "-1"):
            layout = ast.unparse(ast.Tuple(operands[1:])).strip("(),")
            return self.make(
                tree,
                "array_function" if layout == "-1" else "column",
                self.convert(operands[0]),
                value={"1, -1": "row", "-1": "ravel"}.get(layout, ""),
            )
        if name in ("hstack", "vstack", "column_stack", "concatenate", "multi_dot") and sequence and len(operands) == 1:
            return self._joined(tree, name, sequence)
        if name == "array" and sequence and len(operands) == 1:
            cells = [row.elts if isinstance(row, ast.List | ast.Tuple) else [row] for row in sequence]
            if all(cells):
                return self.make(tree, "matrix", *(self.make(tree, "row", *map(self.convert, row)) for row in cells))
        if name in ("ones", "zeros") and sequence:
            operands = sequence
        arguments = [self.convert(operand) for operand in operands]
        if isinstance(tree.func, ast.Name) and name in ("max", "min", "sum"):
            return self.make(tree, "function", *arguments, value=name.replace("sum", "sum_of"))
        if name == "norm" and len(arguments) == 1:
            arguments.append(self.make(tree, "name", value="fro"))
        if name in _AS_KIND and len(arguments) == _AS_KIND[name][1]:
            return self.make(tree, _AS_KIND[name][0], *arguments, value="⊤" if name == "transpose" else "")
        if name in _AS_FUNCTION or name in ("ones", "zeros", "norm"):
            return self.make(tree, "function", *arguments, value=_AS_FUNCTION.get(name, name))
        return self.make(
            tree, "array_function", *arguments, value=OPERATORS[name] if OPERATORS.get(name) in ex.FUNCTIONS else name
        )


def _is_in_library(tree: ast.expr) -> bool:
    return isinstance(tree, ast.Name) or (isinstance(tree, ast.Attribute) and _is_module(tree.value))


def _is_module(tree: ast.expr) -> bool:
    while isinstance(tree, ast.Attribute) and tree.attr in _MODULES:
        tree = tree.value
    return isinstance(tree, ast.Name) and tree.id in _MODULES


def _called_name(tree: ast.Call) -> str:
    name = getattr(tree.func, "attr", None) or getattr(tree.func, "id", "")
    return _SYNONYMS.get(name, name)
