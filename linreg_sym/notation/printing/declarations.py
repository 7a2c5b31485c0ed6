"""A table of symbols, written as declarations."""

from linreg_sym import expr as ex
from linreg_sym.notation.names import split_name, with_signs
from linreg_sym.notation.printing.plain import to_text, to_unicode
from linreg_sym.notation.symbols import Symbols


def _declared_as(variable: ex.Variable) -> str:
    properties, shape = variable.properties, variable.shape
    if shape.is_scalar:
        words = ex.Property.words(
            properties - {ex.Property.POSITIVE, ex.Property.SPD, ex.Property.SYMMETRIC, ex.Property.DIAGONAL}
        )
        return " ".join(["positive" if properties & {ex.Property.POSITIVE, ex.Property.SPD} else "scalar", *words])
    return " ".join([str(shape.rows if shape.is_column else shape), *ex.Property.words(properties)])


def write(symbols: Symbols) -> str:
    """Declarations that read back to the table."""
    groups: dict[str, list[str]] = {}
    for variable in symbols.variables:
        groups.setdefault(_declared_as(variable), []).append(_spelled(variable, symbols))
    used = {size for variable in symbols.variables for side in ex.sizes_of(variable) for size in side.free_symbols}
    for name, node in symbols.names.items():
        if type(node) is ex.Size and node.symbol not in used:
            groups.setdefault("size", []).append(name)
    entries = [f"{', '.join(names)}: {kind}" for kind, names in groups.items()]
    entries += [f"{larger} >= {smaller}" for larger, smaller in symbols.at_least]
    entries += [entry for _, _, entry in dependent_entries(symbols)]
    return "; ".join([*entries, *(fact_entry(fact, symbols) for fact in symbols.facts)])


def fact_entry(fact: ex.Fact, symbols: Symbols) -> str:
    return f"{to_text(fact.left, symbols)} {fact.relation.sign} {to_text(fact.right, symbols)}"


def _spelled(variable: ex.Variable, symbols: Symbols) -> str:
    if variable.name in symbols.own_spellings:
        return to_text(variable, symbols)
    subscript = split_name(variable.name).subscript
    return variable.name if with_signs(subscript) == subscript else to_unicode(variable)


def dependent_entries(symbols: Symbols) -> list[tuple[str, ex.Node, str]]:
    """The name, node and text of each row, definition and distribution, after those that it rests on."""
    rows = [(pattern, matrix, _row_entry(pattern, matrix, symbols)) for pattern, matrix in symbols.rows.items()]
    named = [(name, node) for name, node in symbols.names.items() if type(node) is ex.Defined or _is_random(node)]
    stated = [(name, node, _statement(node, symbols)) for name, node in named]
    families = [
        (name, body, f"{name}_{index.name} := {to_text(body, symbols)}")
        for name, (index, body) in symbols.families.items()
    ]
    return [*sorted([*stated, *rows], key=lambda entry: len(premises(entry[1]))), *families]


def _is_random(node: ex.Node) -> bool:
    return type(node) is ex.Variable and node.distribution is not None


def premises(node: ex.Node) -> set[ex.Node]:
    """The definitions and distributions that must stand before the node's own, and that one."""
    parts = {part for part in ex.walk(node) if type(part) is ex.Defined or _is_random(part)}
    laws = [law for variable in node.variables for law in variable.distribution or ()]
    return parts.union(*map(premises, laws))


def _statement(node: ex.Node, symbols: Symbols) -> str:
    if isinstance(node, ex.Variable) and (law := node.distribution):
        if isinstance(law, ex.AnyDistribution):
            return f"{_spelled(node, symbols)}: random"
        moments = f"{'N' if law.is_gaussian else ''}({', '.join(to_text(part, symbols) for part in law)})"
        if law.by_rows:
            row = ex.Row(node, ex.Index("i")) if node.shape.is_matrix else ex.Entry(node, ex.Index("i"), ex.Number(1))
            return f"{to_text(row, symbols)} ~ {moments} iid"
        return f"{_spelled(node, symbols)} ~ {moments}"
    return f"{to_text(node, symbols)} := {to_text(node.args[0], symbols)}"


def _row_entry(pattern: str, matrix: ex.Node, symbols: Symbols) -> str:
    name = pattern.replace(")", "_i)") if "(" in pattern else f"{pattern}_i"
    if type(matrix) is ex.Transpose:
        return f"{name}: column i of {to_text(matrix.operand, symbols)}"
    return f"{name}: row i of {to_text(matrix, symbols)}"
