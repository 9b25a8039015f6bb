"""The fastest GCN step that we know how to write with PyTorch and cuSPARSE.

It computes only rows that reach the loss, aggregates at the narrower width, caches the first
aggregation where no dropout precedes it, keeps sparse features sparse, pads widths for tensor
cores, compiles the model, fuses Adam, and on a GPU replays the step as one CUDA graph.
"""

import gc
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from scipy import sparse
from torch.nn import functional

from .dropout import dropout
from .problem import Peer, Problem, Step, training_step
from .spmm import SparseMatrix, SparseOperand

ALIGNMENT = 8
# Past this share of the nodes, a cut-down matrix and its transpose cost more than they save.
WORTH_CUTTING = 0.95
STEPS_BEFORE_CAPTURE = 3


@dataclass(frozen=True)
class Subgraph:
    input_rows: np.ndarray | slice
    matrices: list[sparse.csr_array]  # One per layer.


def reaching_the_loss(problem: Problem) -> Subgraph:
    """The last matrix has a row per training node, and each earlier one the rows that it reads."""
    layers = len(problem.widths) - 1
    rows = problem.train
    matrices: list[sparse.csr_array] = []
    while len(matrices) < layers:
        matrix = problem.adjacency[rows]
        rows = np.flatnonzero(np.bincount(matrix.indices, minlength=problem.nodes))
        if len(rows) > WORTH_CUTTING * problem.nodes:
            whole = [problem.adjacency] * (layers - len(matrices) - 1)
            return Subgraph(slice(None), [*whole, matrix, *matrices])
        matrices.insert(0, matrix[:, rows])
    return Subgraph(rows, matrices)


def aligned(width: int) -> int:
    return -(-width // ALIGNMENT) * ALIGNMENT


class Network:
    def __init__(self, problem: Problem, dtype: torch.dtype) -> None:
        self.problem, self.dtype = problem, dtype
        inputs, *hidden, classes = problem.widths
        self.inputs = inputs if problem.job.sparse_features else aligned(inputs)
        self.weights, self.biases = [], []
        for shape in pairwise([self.inputs, *hidden, aligned(classes)]):
            weight = torch.nn.init.xavier_uniform_(torch.empty(shape, device=problem.device))
            self.weights.append(weight.requires_grad_())
            self.biases.append(torch.zeros(shape[1], device=problem.device, requires_grad=True))

    def on(self, subgraph: Subgraph, training: bool) -> Callable[[], torch.Tensor]:
        """The function that gives the logits of the subgraph's last rows."""
        problem, dtype = self.problem, self.dtype
        operands: dict[int, SparseOperand] = {}

        def operand(matrix: sparse.csr_array) -> SparseOperand:
            if id(matrix) not in operands:
                symmetric = matrix is problem.adjacency
                operands[id(matrix)] = SparseOperand(matrix, problem.device, dtype, symmetric)
            return operands[id(matrix)]

        first_layer = self.first_layer(subgraph, operand, training)
        later = [operand(matrix) for matrix in subgraph.matrices[1:]]
        weights, biases, classes = self.weights, self.biases, problem.widths[-1]

        def logits() -> torch.Tensor:
            rows = first_layer(weights[0].to(dtype)) + biases[0].to(dtype)
            for adjacency, weight, bias in zip(later, weights[1:], biases[1:], strict=True):
                rows = dropout(rows.relu(), problem.job.dropout if training else 0.0)
                rows = convolve(adjacency, rows, weight.to(dtype)) + bias.to(dtype)
            return rows[:, :classes].float()

        return logits

    def first_layer(
        self,
        subgraph: Subgraph,
        operand: Callable[[sparse.csr_array], SparseOperand],
        training: bool,
    ) -> Callable[[torch.Tensor], torch.Tensor]:
        """The function from W to A dropout(X) W."""
        problem, matrix = self.problem, subgraph.matrices[0]
        rate = problem.job.input_dropout if training else 0.0
        features = problem.features[subgraph.input_rows]
        if problem.job.sparse_features:
            adjacency = operand(matrix)
            x = SparseOperand(features, problem.device, self.dtype, rate=rate)
            return lambda weight: adjacency.times(x.times(weight))

        padding = (0, self.inputs - problem.widths[0])
        dense = functional.pad(problem.tensor(features, self.dtype), padding)
        if rate == 0:
            aggregated = SparseMatrix(matrix, problem.device, self.dtype).multiply(dense)
            return lambda weight: aggregated @ weight
        adjacency = operand(matrix)
        return lambda weight: convolve(adjacency, dropout(dense, rate), weight)


def convolve(adjacency: SparseOperand, rows: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    if weight.shape[1] < weight.shape[0]:
        return adjacency.times(rows @ weight)
    return adjacency.times(rows) @ weight


def captured(step: Step) -> Step:
    """`step` as a CUDA graph. The steps before the capture choose its kernels."""
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(STEPS_BEFORE_CAPTURE):
            step()
    torch.cuda.synchronize()
    gc.collect()
    torch.cuda.reset_peak_memory_stats()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream):
        loss = step()

    # The graph has only the addresses of the tensors that `step` keeps alive.
    def replay(_owner: Step = step) -> torch.Tensor:
        graph.replay()
        return loss

    return replay


def build(problem: Problem, precision: str) -> Peer:
    torch.set_float32_matmul_precision("highest" if precision == "fp32" else "high")
    network = Network(problem, torch.bfloat16 if precision == "bf16" else torch.float32)
    logits = network.on(reaching_the_loss(problem), training=True)
    labels = problem.train_labels()
    step = training_step(
        problem.job,
        torch.compile(
            lambda: functional.cross_entropy(logits(), labels), dynamic=False, fullgraph=True
        ),
        network.weights[:1],
        network.weights + network.biases,
        fused=True,
        capturable=problem.on_gpu,
    )
    whole = Subgraph(slice(None), [problem.adjacency] * len(network.weights))
    return Peer(step, lambda: network.on(whole, training=False)())
