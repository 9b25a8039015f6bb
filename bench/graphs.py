"""Graphs as SciPy matrices."""

import numpy as np
from scipy import sparse


def undirected(edges: np.ndarray, nodes: int) -> sparse.csr_array:
    """The adjacency of a row per edge, in which a repeated edge counts once."""
    ends = np.concatenate([edges, edges[:, ::-1]]).astype(np.int32).T
    matrix = sparse.csr_array((np.ones(ends.shape[1], np.float32), tuple(ends)), (nodes, nodes))
    matrix.data[:] = 1
    return matrix


def edges_of(graph: sparse.csr_array) -> np.ndarray:
    """A row per edge of an undirected graph, loops apart."""
    upper = sparse.triu(graph, 1)
    return np.column_stack([upper.row, upper.col])


def scale_rows(matrix: sparse.csr_array, factors: np.ndarray) -> None:
    matrix.data *= np.repeat(factors, np.diff(matrix.indptr))


def identity_like(graph: sparse.csr_array) -> sparse.csr_array:
    return sparse.eye_array(graph.shape[0], dtype=np.float32, format="csr")


def normalised(graph: sparse.csr_array, loops: int = 1) -> sparse.csr_array:
    """D^-1/2 (A + loops I) D^-1/2."""
    matrix = graph + loops * identity_like(graph)
    factors = np.maximum(matrix.sum(axis=1), 1e-12) ** -0.5
    scale_rows(matrix, factors)
    matrix.data *= factors[matrix.indices]
    return matrix
