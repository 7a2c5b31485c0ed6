"""Random formulas that tempt a rewrite: parts repeat and cancel, and many have no value at some points."""

from fractions import Fraction

from linreg_sym import expr as ex
from tests.formulas import VARIABLES, D, Formulas, M, N, S, lam

EXPONENTS = (2, 2, 3, -1, -2, Fraction(1, 2), Fraction(-1, 2), Fraction(3, 2))


class Tempting(Formulas):
    def __init__(self, seed):
        super().__init__(seed)
        self.made = []

    def of(self, shape, depth=3):
        again = [
            node
            for node, indices in self.made
            if node.shape == shape and (indices == self.indices or not ex.free_indices(node))
        ]
        if again and self.random.random() < 0.2:
            return self.pick(*again)
        node = super().of(shape, depth)
        self.made.append((node, list(self.indices)))
        return node

    def leaf(self, shape):
        options = [super().leaf(shape)] * 5
        if shape.is_column or shape.is_square:
            options.append(ex.Ones(shape.rows) if shape.is_column else ex.identity(shape.rows))
        if shape.is_scalar:
            options += [
                ex.Entry(matrix, row, column)
                for row, rows in self.indices
                for column, cols in self.indices
                for matrix in VARIABLES
                if matrix.shape == (rows, cols)
            ]
        return self.pick(*options)

    def _operators(self, shape, depth):
        """In place of derivatives and moments, operations on operands that nothing keeps inside their domains."""
        (rows, cols), size, inner = shape, self.pick(N, M), self.pick(N, M, ex.ONE)

        def of(rows=rows, cols=cols):
            return self.of(ex.Shape(rows, cols), depth - self.pick(1, 1, 2))

        def scalar():
            return of(ex.ONE, ex.ONE)

        yield from [lambda: ex.Sum(of(), of()), lambda: ex.Sum(of(), -of()), lambda: ex.Product(scalar(), of())] * 3
        yield from [lambda: ex.Product(of(rows, inner), of(inner, cols))] * 4
        yield lambda: ex.Quotient(of(), scalar())
        yield lambda: ex.Apply(of(), self.pick("exp", "log", "abs", "sign", "tanh", "sigmoid"))
        yield lambda: ex.EntryPower(of(), ex.Number(self.pick(*EXPONENTS)))
        yield lambda: ex.PseudoInverse(of(cols, rows))
        yield lambda: ex.Indicator(of(), scalar(), self.pick("<", ">=", "!="))
        yield lambda: ex.Defined(of(), f"E_{len(self.made)}")
        yield lambda: ex.Product(ex.Beside(of(rows, size), of(rows, inner)), ex.Stack(of(size), of(inner)))
        yield from [lambda: self.repeated(ex.SumOver, lambda part=shape: of(*part))] * 2
        if shape.is_square:
            yield from [lambda: ex.Inverse(of()), lambda: ex.Power(of(), ex.Number(self.pick(*EXPONENTS)))] * 2
        if shape.is_scalar:
            yield lambda: ex.Trace(of(size, size))
            yield lambda: ex.Apply(self.pick(scalar, lambda: ex.Determinant(of(size, size)))(), "log")
            yield lambda: ex.Norm(of(size, inner), self.pick("2", "1", "inf"))
            yield lambda: ex.Power(scalar(), self.pick(ex.Size(N), ex.Size(M) / 2, self.leaf(shape)))
            yield lambda: ex.Entry(of(size, M), ex.Number(2), ex.Number(1))
            spread = lam * self.pick(S if size == M else D, ex.Identity(size))
            yield lambda: ex.NormalDensity(of(size), of(size), spread)
            yield lambda: ex.NormalDensity(scalar(), scalar(), scalar())
            yield lambda: ex.GammaDensity(scalar(), lam, ex.Number(2))
