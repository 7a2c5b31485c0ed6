"""The names of the slips, and what is said of each. No sentence gives the reference away."""

SENTENCES = {
    "identity": "Look at where a scalar meets a matrix: an identity matrix is missing, or out of place.",
    "sign": "A sign is wrong.",
    "transpose": "A transpose is missing, or out of place.",
    "order": "Factors are in the wrong order: matrix products do not commute.",
    "inverse": "An inverse is missing, or out of place.",
    "term-by-term": "A function of a sum is taken term by term, but it is not linear.",
    "symmetry": "This treats a matrix as symmetric, which it need not be.",
    "factor": "A scalar factor is missing or wrong.",
    "symbol": "One symbol stands where another belongs.",
    "extra-term": "There is a term too many.",
    "missing-term": "A term is missing.",
}
ON_SOME_TERMS = "A scalar factor stands on only some of the terms: look at which of them need it."
IN_A_LOGARITHM = "A factor is missing or wrong in a logarithm, or a term outside it."
# For a slip that two repairs undo equally well.
IDENTITY_OR_ORDER = "An identity matrix is missing, or factors are in the wrong order."
TRANSPOSE_OR_ORDER = "A transpose is missing or out of place, or factors are in the wrong order."
SIGN_OR_TERM_BY_TERM = "A sign is wrong, or a function of a sum is taken term by term."
LIKE_TERMS = "Like terms do not add up to the right multiple: look at their signs, their factors and their number."


def term_by_term(operation: str) -> str:
    return f"The {operation} of a sum is not the sum of the {operation}s: it cannot be taken term by term."
