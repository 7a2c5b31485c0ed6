"""The table of symbols for a formula that was made from others."""

from collections.abc import Mapping
from dataclasses import replace

import sympy

from linreg_sym import expr as ex
from linreg_sym.notation.limits import MAX_LITERAL_SIZE
from linreg_sym.notation.symbols import Symbols


def table_for(root: ex.Node, first: Symbols, *others: Symbols) -> Symbols:
    """What the formula uses, and all entries of the tables that agree with it and with the entries before them."""
    meanings: dict[str, ex.Node] = {}
    for name, part in _uses(root):
        if meanings.setdefault(name, part) != part:
            raise ex.NotationError(
                f"{name} has two meanings here. Read both formulas under the same symbols: ls.parse(g, f.symbols)."
            )

    def agrees(node: ex.Node) -> bool:
        uses = _uses(node)
        if agreed := all(meanings.get(name, part) == part for name, part in uses):
            meanings.update(uses)
        return agreed

    tables = list(dict.fromkeys((first, *others)))
    declared = {name: node for table in tables for name, node in table.names.items() if agrees(node)}
    backwards = tables[::-1]
    return replace(
        first,
        rows={key: node for table in backwards for key, node in table.rows.items() if agrees(node)},
        families={key: pair for table in backwards for key, pair in table.families.items() if agrees(pair[1])},
        parameters={
            name: nodes
            for table in backwards
            for name, nodes in table.parameters.items()
            if meanings.get(name) == table.names[name]
        },
        at_least=tuple(dict.fromkeys(pair for table in tables for pair in table.at_least)),
        facts=tuple(dict.fromkeys(f for table in tables for f in table.facts if agrees(f.left) and agrees(f.right))),
        own_spellings={name: own for table in backwards for name, own in table.own_spellings.items()},
        names=declared | meanings,
    )


def _uses(node: ex.Node) -> list[tuple[str, ex.Node]]:
    sizes = [(size.name, ex.Size(size)) for size in ex.sizes_in(node)]
    return [*((part.name, part) for part in ex.named_parts(node)), *sizes]


def resized(table: Symbols, sizes: Mapping[sympy.Symbol, sympy.Expr]) -> Symbols:
    """The table with other sizes. Raises if they break what it declares."""
    if not sizes:
        return table

    def change(node: ex.Node) -> ex.Node:
        return ex.with_sizes(node, sizes)

    for variable in map(change, table.variables):
        if any(side.is_Integer and not 1 <= side <= MAX_LITERAL_SIZE for side in variable.shape):
            raise ex.NotationError(f"{variable} would be {variable.shape}: a size is from 1 to {MAX_LITERAL_SIZE:,}.")
    bounds = {pair: (pair[0].xreplace(sizes), pair[1].xreplace(sizes)) for pair in table.at_least}
    for declared, (larger, smaller) in bounds.items():
        if (larger - smaller).is_negative:
            raise ex.NotationError(f"These sizes break the declaration {declared[0]} >= {declared[1]}.")
    return replace(
        table,
        names={name: change(node) for name, node in table.names.items() if ex.size_symbol(name) not in sizes},
        rows={key: change(node) for key, node in table.rows.items()},
        at_least=tuple(pair for pair in bounds.values() if (pair[0] - pair[1]).free_symbols),
        facts=tuple(fact.mapped(change) for fact in table.facts),
        parameters={name: tuple(map(change, nodes)) for name, nodes in table.parameters.items()},
        families={name: (index, change(body)) for name, (index, body) in table.families.items()},
    )
