"""Decompositions under the notation's conventions. Standalone code gets the text of each, so none calls another."""

import numpy as np


def symmetric(A: np.ndarray) -> np.ndarray:
    """LAPACK would read one triangle, and never notice the other."""
    if not np.allclose(A, A.T, 0, 1e-8 * np.abs(A).max()):
        raise np.linalg.LinAlgError("eigenvalues and Cholesky factors are taken only of a symmetric matrix")
    return A


def thin_svd(A: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if len(A) < A.shape[1]:
        raise np.linalg.LinAlgError("the thin SVD needs at least as many rows as columns")
    U, d, Vt = np.linalg.svd(A, full_matrices=False)
    return U, d, Vt.T


def thin_qr(A: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With a positive diagonal in R."""
    Q, R = np.linalg.qr(A)
    if len(A) < A.shape[1] or (np.abs(R.diagonal()) <= 1e-15 * np.abs(R).max(axis=0)).any():
        raise np.linalg.LinAlgError("the QR decomposition needs linearly independent columns")
    signs = np.sign(R.diagonal())
    return Q * signs, signs[:, None] * R


def adjugate(A: np.ndarray) -> np.ndarray:
    """From the SVD, which needs no inverse: adj(U D V') = det(U V') V adj(D) U'."""
    U, d, Vt = np.linalg.svd(A)
    others = np.where(np.eye(len(d), dtype=bool), 1.0, d).prod(axis=1)
    return np.sign(np.linalg.det(U @ Vt)) * (Vt.T * others) @ U.T
