"""The name on the left of a declaration."""

import re

from linreg_sym import expr as ex
from linreg_sym.notation.names import extend_name, is_plain_name, split_name
from linreg_sym.notation.reading import parse_syntax
from linreg_sym.notation.symbols import Symbols

CALL = re.compile(r"([^()]+)\((.*)\)")
_OPEN = Symbols(is_open=True)


def names_in(text: str) -> list[str]:
    """The names of a list, in which a comma may also stand inside a name's brackets."""
    return [canonical_name(name) for name in re.split(r",(?![^{]*\}|[^(]*\))", text)]


def canonical_name(text: str) -> str:
    """The declared form of a name: `\\hat{\\beta}_1` is `beta_hat_1`."""
    text = text.strip()
    if is_plain_name(text):
        return str(split_name(text))
    syntax = parse_syntax(text, _OPEN)
    if syntax.kind == "subscript" and syntax.children[0].kind == "name":
        name = extend_name(syntax.children[0].value, syntax.value)
    else:
        letters = [factor.value if factor.kind == "name" else "?" for factor in syntax.factors()]
        name = "".join(letters) if len(letters) == 1 or text.startswith("\\math") else "?"
    if not is_plain_name(name):
        raise ex.NotationError(f"{text[:40]} is not a name.")
    return name
