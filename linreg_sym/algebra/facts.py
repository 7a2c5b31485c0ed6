"""Shortening a formula by what is declared: XᵀX is I if X has orthonormal columns, and D X y is 0 if D X = 0."""

from __future__ import annotations

from linreg_sym import expr as ex
from linreg_sym.algebra.laws import Law, Lines, Rewrite
from linreg_sym.algebra.normal import normal_form
from linreg_sym.algebra.scope import with_children
from linreg_sym.algebra.simplify.tidying import tidy
from linreg_sym.algebra.terms.layout import length

DECLARED = Law("what is declared holds", r"A = B \;\Rightarrow\; f(A) = f(B)")
_REWRITING = {ex.Property.ORTHONORMAL_COLUMNS, ex.Property.ORTHONORMAL_ROWS, ex.Property.IDEMPOTENT, ex.Property.SKEW}
_LONGEST = 300


def use_facts(node: ex.Node, facts: tuple[ex.Fact, ...]) -> list[Rewrite]:
    """Each part that a fact or a property makes shorter is replaced, from the inside out."""

    def is_declared_of(part: ex.Node) -> bool:
        in_facts = any(not fact.variables.isdisjoint(part.variables) for fact in facts)
        return in_facts or any(variable.properties & _REWRITING for variable in part.variables)

    def shortened(part: ex.Node) -> ex.Node:
        # Under a derivative or an arg min, a variable leaves the values that the facts allow.
        if not is_declared_of(part) or isinstance(part, ex.ByVariable):
            return part
        written, part = part, with_children(part, shortened)
        if not part.args or type(part) in (ex.Equation, ex.Defined) or length(ex.unfold(part)) > _LONGEST:
            return part
        reduced = normal_form(part, facts)
        if part == written and reduced == _without_declarations(part):
            return part
        return min(part, tidy(reduced), key=length)

    lines, result = Lines(node), shortened(node)
    lines.write(result if result == node else tidy(result), "Use what is declared.", DECLARED)
    return lines.written


def _without_declarations(node: ex.Node) -> ex.Node:
    """The normal form that the node would have anyway."""
    plain: dict[ex.Node, ex.Node] = {
        v: ex.Variable(v.name, v.shape, v.properties - _REWRITING, v.distribution) for v in node.variables
    }
    return ex.substitute(normal_form(ex.substitute(node, plain)), {new: old for old, new in plain.items()})
