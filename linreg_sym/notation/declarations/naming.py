"""The name on the left of a declaration."""

import re
from dataclasses import replace

from linreg_sym import expr as ex
from linreg_sym.notation.lexing.lexer import tokenize
from linreg_sym.notation.lexing.own_spellings import spellings_at
from linreg_sym.notation.names import Spelling, extend_name, is_plain_name, split_name
from linreg_sym.notation.reading import parse_syntax
from linreg_sym.notation.symbols import Symbols

CALL = re.compile(r"([^()]+)\((.*)\)")
_LABEL = re.compile(r"\(\w[\w+-]*\)|[A-Za-z]{2,}", re.ASCII)
_OPEN = Symbols(is_open=True)


def _listed(text: str) -> list[str]:
    """A comma may also stand inside a name's brackets."""
    return re.split(r",(?![^{]*\}|[^(]*\))", text)


def own_spelling(text: str) -> Spelling | None:
    """That of `phi(x)`, of `w^{(0)}` and of `w^{old}`, but not of the power `x^2`."""
    if "(" not in text and "^" not in text and "⁽" not in text:
        return None
    tokens = tokenize(text, _OPEN)
    found = next(spellings_at(tokens, 0), None) if tokens else None
    if found is None or found[1] or found[2] != len(tokens) or not is_plain_name(found[0].name):
        return None
    return found[0] if found[0].arguments or _LABEL.fullmatch(found[0].superscript) else None


def names_in(text: str) -> list[str]:
    return [own.name if (own := own_spelling(name)) else canonical_name(name) for name in _listed(text)]


def with_spellings(symbols: Symbols, text: str) -> Symbols:
    """The table, knowing how the names of a list are written."""
    new = {own.name: own for own in filter(None, map(own_spelling, _listed(text)))}
    for name, own in new.items():
        if name in symbols.names and symbols.own_spellings.get(name) != own:
            raise ex.NotationError(f"This goes by the name {name}, which another symbol has.")
    return replace(symbols, own_spellings={**symbols.own_spellings, **new}) if new else symbols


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
