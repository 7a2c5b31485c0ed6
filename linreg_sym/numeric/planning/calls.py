"""The code for the operations of `CALLS`. A shorthand with no row here is compiled as its body."""

from __future__ import annotations

from linreg_sym import expr as ex
from linreg_sym.numeric.planning.context import PlanContext
from linreg_sym.numeric.planning.nodes import NumpyCall, Slice
from linreg_sym.numeric.planning.rewriting import rule

CODE = {
    "softmax": "scipy.special.softmax({0}, axis=-1)",
    "logsumexp": "scipy.special.logsumexp({0}, axis=-1)",
    "clip": "np.clip({0}, {1}, {2})",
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
FACTORS = {
    name: (f"thin_{whole}({{0}})", place)
    for whole in ("svd", "qr")
    for place, name in enumerate(ex.DECOMPOSITIONS[whole])
}


def _with_two_axes(array: ex.Node) -> ex.Node:
    if array.shape.is_matrix:
        return array
    return NumpyCall(
        array, "np.reshape({0}, (1, -1))" if array.shape.is_row else "np.reshape({0}, (-1, 1))", array.shape
    )


def _further_operands(node: ex.Call) -> list[ex.Node]:
    if node.name == "without_row":
        return [NumpyCall(node.args[1], ex.size_node(node.operand.shape.rows), "position({0}, {1})", ex.SCALAR)]
    return [_with_two_axes(node.args[1])] if node.name == "kron" else list(node.args[1:])


@rule(ex.Apply, law="ln softmax(z) = z - logsumexp(z), so no probability underflows")
def log_softmax(node: ex.Apply, context: PlanContext) -> ex.Node | None:
    inner = node.operand
    if node.function != "log" or inner.params[:1] != (CODE["softmax"],):
        return None
    return NumpyCall(*inner.args, "scipy.special.log_softmax({0}, axis=-1)", node.shape)


@rule(ex.Call)
def coded(node: ex.Call, context: PlanContext) -> ex.Node | None:
    name = node.name
    if name in CODE and (name == "clip" or not node.operand.is_scalar):
        return NumpyCall(*node.args, CODE[name], node.shape)
    if name == "rows":
        array, first, _ = node.args
        if node.shape.rows is not ex.ONE:
            return Slice(array, first, node.shape.rows)
        return ex.Entry(array, first, ex.Number(1)) if node.is_scalar else ex.Transpose(ex.Row(array, first))
    if name in FACTORS:
        whole, place = FACTORS[name]
        operands: list[ex.Node] = [NumpyCall(_with_two_axes(node.operand), whole, node.operand.shape)]
        template = f"{{0:5}}[{place}]"
    elif name in CODE_ON_MATRICES:
        operands, template = [_with_two_axes(node.operand), *_further_operands(node)], CODE_ON_MATRICES[name]
    else:
        return node.body
    if not node.shape.is_matrix:
        template = f"np.ravel({template})[0]" if node.is_scalar else f"np.ravel({template})"
    return NumpyCall(*operands, template, node.shape)
