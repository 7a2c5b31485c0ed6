"""The code for the operations of `CALLS`. A shorthand with no row here is compiled as its body."""

from __future__ import annotations

from contextlib import suppress

from linreg_sym import expr as ex
from linreg_sym.numeric.planning.context import PlanContext
from linreg_sym.numeric.planning.nodes import LogSumExp, NumpyCall, Slice, WholeCall
from linreg_sym.numeric.planning.rewriting import rule
from linreg_sym.numeric.planning.rows import NeedsLoop, Vectoriser
from linreg_sym.numeric.planning.terms import product, term_of

CODE = {
    "largest": "np.max({0})",
}
# These get their arrays with two axes each, also a vector, and a decomposition is made once for all its factors.
CODE_ON_MATRICES = {
    "rank": "np.linalg.matrix_rank({0}) * 1.0",
    "adj": "adjugate({0})",
    "tril": "np.tril({0})",
    "kron": "np.kron({0}, {1})",
    "vec": "np.ravel({0}, order='F')",
    "reshape": "np.reshape({0}, (int({1}), int({2})), order='F')",
    "eig": "np.linalg.eigvalsh(symmetric({0}))",
    "eigvecs": "np.linalg.eigh(symmetric({0}))[1]",
    "sigma_min": "np.linalg.svd({0}, compute_uv=False)[-1]",
    "nuclear_norm": "np.linalg.norm({0}, 'nuc')",
    "chol": "np.linalg.cholesky(symmetric({0}))",
    "without_row": "np.delete({0}, {1}, axis=0)",
}
_FLAT = ("vec", "eig", "svdvals")
FACTORS = {
    name: (f"thin_{whole}({{0}})", place)
    for whole in ("svd", "qr")
    for place, name in enumerate(ex.DECOMPOSITIONS[whole])
}


def _is_kronecker(node: ex.Node) -> bool:
    """Of two matrices, whose code takes them as they are."""
    return node.params[:1] == (CODE_ON_MATRICES["kron"],) and all(factor.shape.is_matrix for factor in node.args)


def _with_two_axes(array: ex.Node) -> ex.Node:
    if array.shape.is_matrix:
        return array
    return WholeCall(
        array, "np.reshape({0}, (1, -1))" if array.shape.is_row else "np.reshape({0}, (-1, 1))", array.shape
    )


def _further_operands(node: ex.Call) -> list[ex.Node]:
    if node.name == "without_row":
        return [WholeCall(node.args[1], ex.size_node(node.operand.shape.rows), "position({0}, {1})", ex.SCALAR)]
    return [_with_two_axes(node.args[1])] if node.name == "kron" else list(node.args[1:])


@rule(ex.Product, law="(B ⊗ A) vec(X) = vec(A X Bᵀ), so no Kronecker product is formed")
def kronecker_times_vector(node: ex.Product, context: PlanContext) -> ex.Node | None:
    arrays = [place for place, factor in enumerate(node.args) if not factor.is_scalar]
    if not arrays or not node.args[arrays[-1]].shape.is_column:
        return None
    for place in reversed(arrays[:-1]):
        factor = node.args[place]
        is_flipped = type(factor) is ex.Transpose
        factor = factor.args[0] if is_flipped else factor
        if _is_kronecker(factor):
            right, left = map(ex.transpose, factor.args) if is_flipped else factor.args
            sizes = map(ex.size_node, (left.shape.cols, right.shape.cols))
            folded = ex.Call(ex.Product(*node.args[place + 1 :]), *sizes, "reshape")
            return ex.Product(*node.args[:place], ex.Call(ex.Product(left, folded, ex.transpose(right)), "vec"))
    return None


@rule(ex.Inverse, law="(A ⊗ B)⁻¹ = A⁻¹ ⊗ B⁻¹")
def inverse_of_kronecker(node: ex.Inverse, context: PlanContext) -> ex.Node | None:
    factors = node.operand.args
    if not _is_kronecker(node.operand) or not all(factor.shape.is_square for factor in factors):
        return None
    return ex.Call(*map(ex.invert, factors), "kron")


@rule(ex.SumOver, law="Σ eᵢ fᵢ is the array of the fᵢ")
def listed(node: ex.SumOver, context: PlanContext) -> ex.Node | None:
    term, count = term_of(node.body), node.shape.rows
    if node.args[2:] != (ex.Number(1), ex.size_node(count)) or term.chain[:1] != (
        ex.Row(ex.Identity(count), node.index),
    ):
        return None
    with suppress(NeedsLoop):
        return Vectoriser(node.index, node.lower, count, context).table(product(term.scale.node, *term.chain[1:]))
    return None


@rule(ex.Call)
def coded(node: ex.Call, context: PlanContext) -> ex.Node | None:
    name = node.name
    if name == "logsumexp" and not node.operand.is_scalar:
        return LogSumExp(node.operand)
    if name in CODE and not node.operand.is_scalar:
        return NumpyCall(*node.args, CODE[name], node.shape)
    if name == "rows":
        array, first, _ = node.args
        if node.shape.rows is not ex.ONE:
            return Slice(array, first, node.shape.rows)
        return ex.Entry(array, first, ex.Number(1)) if node.is_scalar else ex.Transpose(ex.Row(array, first))
    if name in FACTORS:
        whole, place = FACTORS[name]
        operands: list[ex.Node] = [WholeCall(_with_two_axes(node.operand), whole, node.operand.shape)]
        template = f"{{0:5}}[{place}]"
    elif name in CODE_ON_MATRICES:
        operands, template = [_with_two_axes(node.operand), *_further_operands(node)], CODE_ON_MATRICES[name]
    else:
        return node.body
    if node.is_scalar or (node.shape.is_vector and name not in _FLAT):
        template = f"np.ravel({template})[0]" if node.is_scalar else f"np.ravel({template})"
    return WholeCall(*operands, template, node.shape)
