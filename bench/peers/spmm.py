"""Sparse products that autograd and torch.compile understand, each on its fastest kernel."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch.nn import functional

from . import cusparse
from .csr import Csr, Kernel
from .dropout import dropout

TRIAL_CALLS = 3
TRIALS = 3


def cpu_kernels(csr: Csr) -> list[Callable[[], Kernel]]:
    def as_tensor(values: torch.Tensor) -> torch.Tensor:
        return torch.sparse_csr_tensor(csr.offsets, csr.indices, values, csr.shape)

    def blas(values: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        return as_tensor(values) @ rows

    def reduction(values: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        return torch.sparse.mm(as_tensor(values), rows, "sum")

    def bags(values: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        return functional.embedding_bag(
            csr.indices,
            rows.detach(),
            csr.offsets,
            mode="sum",
            per_sample_weights=values,
            include_last_offset=True,
        )

    return [lambda: blas, lambda: reduction, lambda: bags]


def seconds(work: Callable[[], object], on_gpu: bool) -> float:
    if not on_gpu:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    torch.cuda._sleep(5_000_000)  # The calls queue up meanwhile, so Python's time is left out.
    start.record()
    for _ in range(TRIAL_CALLS):
        work()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / 1000 / TRIAL_CALLS


class SparseMatrix:
    def __init__(self, matrix: sparse.csr_array, device: torch.device, dtype: torch.dtype) -> None:
        self.csr = Csr.copy_of(matrix, device, dtype)
        self.kernels: dict[int, Kernel] = {}

    def multiply(self, rows: torch.Tensor, values: torch.Tensor | None = None) -> torch.Tensor:
        rows = rows.contiguous()
        if rows.shape[1] not in self.kernels:
            self.kernels[rows.shape[1]] = self.fastest_kernel(rows)
        return self.kernels[rows.shape[1]](self.csr.values if values is None else values, rows)

    def fastest_kernel(self, rows: torch.Tensor) -> Kernel:
        makers = cusparse.kernels(self.csr, rows) if rows.is_cuda else cpu_kernels(self.csr)
        timed, refusals = [], []
        for make in makers:
            try:
                kernel = make()
                work = partial(kernel, self.csr.values, rows)
                work()
            except RuntimeError as refusal:  # Not every kernel takes every type.
                refusals.append(str(refusal))
                continue
            timed.append((min(seconds(work, rows.is_cuda) for _ in range(TRIALS)), kernel))
        if not timed:
            raise RuntimeError(f"no sparse kernel ran: {refusals}")
        return min(timed, key=lambda trial: trial[0])[1]


# An operator takes only tensors and numbers, so it gets a matrix as an index into this list.
MATRICES: list[SparseMatrix] = []


def register(matrix: SparseMatrix) -> int:
    MATRICES.append(matrix)
    return len(MATRICES) - 1


def forget_fastest_kernels() -> None:
    for matrix in MATRICES:
        matrix.kernels.clear()


def product(rows: torch.Tensor, matrix: int, values: torch.Tensor | None) -> torch.Tensor:
    return MATRICES[matrix].multiply(rows, values)


def product_shape(rows: torch.Tensor, matrix: int, _values: torch.Tensor | None) -> torch.Tensor:
    return rows.new_empty(MATRICES[matrix].csr.shape[0], rows.shape[1])


# Registered directly, because torch.library.custom_op's checks cost microseconds on every call.
LIBRARY = torch.library.Library("gcn_peers", "DEF")
LIBRARY.define("spmm(Tensor rows, int matrix, Tensor? values) -> Tensor")
for backend in ("CPU", "CUDA"):
    LIBRARY.impl("spmm", product, backend)
torch.library.register_fake("gcn_peers::spmm", product_shape, lib=LIBRARY)


class Product(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        rows: torch.Tensor,
        matrices: tuple[int, int],
        values: torch.Tensor | None,
        transposed_values: torch.Tensor | None,
    ) -> torch.Tensor:
        context.transposed = matrices[1]
        context.save_for_backward(transposed_values)
        return torch.ops.gcn_peers.spmm(rows, matrices[0], values)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        (values,) = context.saved_tensors
        return torch.ops.gcn_peers.spmm(gradient, context.transposed, values), None, None, None


class SparseOperand:
    """A constant sparse matrix with its transpose, and dropout at `rate` on its values."""

    def __init__(
        self,
        matrix: sparse.csr_array,
        device: torch.device,
        dtype: torch.dtype,
        symmetric: bool = False,
        rate: float = 0.0,
    ) -> None:
        matrix.sort_indices()
        own = register(SparseMatrix(matrix, device, dtype))
        transposed = own if symmetric else register(SparseMatrix(matrix.T.tocsr(), device, dtype))
        self.matrices, self.rate = (own, transposed), rate
        self.values = MATRICES[own].csr.values
        if rate > 0:
            self.by_column = torch.from_numpy(np.argsort(matrix.indices, kind="stable")).to(device)

    def times(self, rows: torch.Tensor) -> torch.Tensor:
        if self.rate == 0:
            return Product.apply(rows, self.matrices, None, None)
        kept = dropout(self.values, self.rate)
        return Product.apply(rows, self.matrices, kept, kept[self.by_column])
