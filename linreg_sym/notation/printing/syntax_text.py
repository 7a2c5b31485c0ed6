"""A syntax tree as Unicode text, which shows how a formula was read even if it has no meaning."""

from linreg_sym.notation.parsing.syntax import Syntax
from linreg_sym.notation.printing.plain import UnicodePrinter, to_unicode

_LONGEST_QUOTE = 70
_CLOSING = {"(": ")", "[": "]", "\\{": "}", "<": "⟩", "{": ")"}
_INFIXES = {
    **{"quotient": " / ", "array_quotient": " / ", "solve": " \\ ", "hadamard": " ⊙ ", "entry_quotient": " ⊘ "},
    **{"matmul": " @ ", "array_product": " * ", "equation": " = ", "row": ", ", "product": " ", "either": " or "},
    "kronecker": " ⊗ ",
}
_SUFFIXES = {
    "transpose": "ᵀ",
    "inverse": "⁻¹",
    "pinv": "⁺",
    "column": "[:, None]",
    "flat": "",
    "numpy": "",
    "member": "",
}
_LOOSE = ("sum", "array_sum", "neg")
_TIGHT = (
    "name",
    "number",
    "ones",
    "bracket",
    "bars",
    "norm",
    "function",
    "array_function",
    "call",
    "matrix",
    "subscript",
)


def show_syntax(syntax: Syntax, depth: int = 0) -> str:
    """The formula as it was read, in Unicode, whether or not its shapes conform."""
    kind, value = syntax.kind, syntax.value
    if depth > 40:
        return "…"
    parts = [show_syntax(child, depth + 1) for child in syntax.children]

    def tight(place: int, kinds: tuple[str, ...] = _TIGHT) -> str:
        return parts[place] if syntax.children[place].kind in kinds else f"({parts[place]})"

    if kind in ("sum", "array_sum"):
        return " + ".join(parts).replace("+ -", "- ")
    if kind in _INFIXES:
        loose = (*_LOOSE, "quotient") if kind == "product" else () if kind in ("equation", "row") else _LOOSE
        shown = [
            f"({part})" if child.kind in loose else part for part, child in zip(parts, syntax.children, strict=True)
        ]
        return _INFIXES[kind].join([shown[0], tight(1, (*_TIGHT, "power"))] if "quotient" in kind else shown)
    if kind in _SUFFIXES:
        return (tight(0) if _SUFFIXES[kind] else parts[0]) + _SUFFIXES[kind]
    if kind in ("power", "entry_power", "subscript"):
        sign = {"power": "^", "entry_power": ".^", "subscript": "_"}[kind]
        script = parts[1].replace(" ", "")
        return tight(0) + (f".^{tight(1)}" if sign == ".^" else UnicodePrinter.script(sign, script))
    if kind in ("function", "array_function", "call", "item"):
        return f"{parts[0]}({', '.join(parts[1:])})" if kind in ("call", "item") else f"{value}({', '.join(parts)})"
    if kind == "list":
        return "".join(f"{part} {sign} " for part, sign in zip(parts, value.split(), strict=False)) + parts[-1]
    if kind == "repeated":
        scripts = [
            UnicodePrinter.script(sign, part.replace(" ", ""))
            for sign, part in zip("_^", parts[1:], strict=True)
            if part
        ]
        return f"{'∑' if value == 'sum' else '∏'}{''.join(scripts)} {parts[0]}"
    if kind in ("derivative", "differential", "optimum"):
        operator = "∇" if kind == "derivative" else value or "d"
        return "".join(
            operator + (UnicodePrinter.script("_", part) if part else "") + " " for part in parts[1:]
        ) + tight(0)
    if syntax.node is not None:
        return to_unicode(syntax.node)
    simple = {
        "name": lambda: UnicodePrinter().name(value) if value.isascii() else value,
        "ones": lambda: "𝟏",
        "neg": lambda: "-" + (f"({parts[0]})" if syntax.children[0].kind in _LOOSE else parts[0]),
        "bracket": lambda: {"{": "(", "\\{": "{", "<": "⟨"}.get(value, value) + parts[0] + _CLOSING[value],
        "bars": lambda: f"|{parts[0]}|",
        "norm": lambda: f"‖{parts[0]}‖" + (UnicodePrinter.script("_", value) if value else ""),
        "matrix": lambda: f"[{'; '.join(parts)}]",
        "integral": lambda: f"∫ {parts[0]} d{parts[3]}",
        "subscripted_function": lambda: parts[0],
    }
    return simple[kind]() if kind in simple else f"{kind}({'; '.join(parts)})" if parts else value


def quoted(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[: _LONGEST_QUOTE - 1]}…"
