"""PyG's layers, and the three forms in which the peers give them their graph."""

from typing import Any

import numpy as np
import torch
from scipy import sparse
from scipy.sparse.linalg import eigsh

from ..graphs import identity_like, normalised
from .geometric import nn
from .problem import Problem
from .spmm import SparseOperand

# What a convolution takes after its input.
GraphArguments = tuple[Any, ...]


def cached_product(matrix: SparseOperand, x: torch.Tensor) -> torch.Tensor:
    if x.dim() == 2:
        return matrix.times(x)
    side_by_side = x.transpose(0, 1)  # All samples in one product.
    return matrix.times(side_by_side.flatten(1)).view(side_by_side.shape).transpose(0, 1)


class CachedGCNConv(nn.GCNConv):
    """torch.compile cannot trace a sparse tensor, so the product is an operator that it can."""

    def propagate(self, matrix: SparseOperand, x: torch.Tensor, **_: Any) -> torch.Tensor:
        return cached_product(matrix, x)


class CachedChebConv(nn.ChebConv):
    def __norm__(self, matrix: SparseOperand, *_: Any, **__: Any) -> tuple[SparseOperand, None]:
        return matrix, None

    def propagate(self, matrix: SparseOperand, x: torch.Tensor, **_: Any) -> torch.Tensor:
        return cached_product(matrix, x)


class RowPerNode(torch.nn.Module):
    """A linear layer on the identity matrix, without the product."""

    def __init__(self, nodes: int, outputs: int) -> None:
        super().__init__()
        rows = torch.nn.init.xavier_uniform_(torch.empty(nodes, outputs))
        self.weight = torch.nn.Parameter(rows.T)

    def forward(self, _: None) -> torch.Tensor:
        return self.weight.T


def edge_list(problem: Problem, matrix: sparse.csr_array) -> GraphArguments:
    entries = matrix.tocoo()
    ends = problem.tensor(np.stack([entries.col, entries.row]), torch.int64)
    return ends, problem.tensor(entries.data)


def gcn_arguments(problem: Problem, matrix: sparse.csr_array, form: str) -> GraphArguments:
    """Normalised beforehand, which leaves a step the same work as `cached=True` does."""
    if form == "pyg":
        return edge_list(problem, matrix)
    if form == "pyg-csr":
        index = (problem.tensor(part, torch.int64) for part in (matrix.indptr, matrix.indices))
        return (torch.sparse_csr_tensor(*index, problem.tensor(matrix.data), matrix.shape),)
    return (SparseOperand(matrix, problem.device, torch.float32, symmetric=True),)


def chebyshev_arguments(problem: Problem, form: str) -> GraphArguments:
    graph = problem.graphs[0]
    laplacian = identity_like(graph) - normalised(graph, loops=0)
    largest = float(eigsh(laplacian, 1, tol=1e-5, return_eigenvectors=False)[0])
    if form == "pyg":
        return *edge_list(problem, graph), None, torch.tensor(largest, device=problem.device)
    return gcn_arguments(problem, 2 / largest * laplacian - identity_like(graph), form)


def graph_arguments(problem: Problem, form: str) -> list[GraphArguments]:
    """One per support."""
    if problem.job.design.filter == "chebyshev":
        return [chebyshev_arguments(problem, form)]
    return [gcn_arguments(problem, matrix, form) for matrix in problem.adjacencies]


def convolutions(problem: Problem, form: str, inputs: int, outputs: int, bias: bool) -> list[Any]:
    """One per support. Their results add up, as in PyG's HeteroConv."""
    cached, design = form == "pyg-compiled", problem.job.design
    if design.filter == "chebyshev":
        chebyshev = CachedChebConv if cached else nn.ChebConv
        return [chebyshev(inputs, outputs, design.degree + 1, bias=bias)]
    gcn = CachedGCNConv if cached else nn.GCNConv
    return [
        gcn(inputs, outputs, normalize=False, bias=bias and index == 0)
        for index in range(len(problem.graphs))
    ]
