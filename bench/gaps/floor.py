"""An estimate of the least time that a job's size allows on this machine's CPU."""

import timeit
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from .data import Data

FILE_BYTES_PER_SECOND = 500e6  # Assumed: about what a good parser of numbers reaches.
FLOAT = 4
ADAM_WORDS = 7  # Read or written per weight.
PASSES_PER_STEP = 3  # Backward is two products for each of forward's.


@dataclass(frozen=True)
class Work:
    flops: float = 0
    words: float = 0  # Read or written.

    def __add__(self, other: "Work") -> "Work":
        return Work(self.flops + other.flops, self.words + other.words)

    def __rmul__(self, times: float) -> "Work":
        return Work(times * self.flops, times * self.words)


@dataclass(frozen=True)
class Rates:
    flops_per_second: float
    bytes_per_second: float

    @staticmethod
    def measure() -> "Rates":
        """A large matrix product, and a copy on one thread that outgrows the cache."""
        square, source = np.ones((1024, 1024), np.float32), np.ones(2**25, np.float32)
        target = source.copy()
        product = min(timeit.repeat(lambda: square @ square, number=1, repeat=5))
        copy = min(timeit.repeat(lambda: np.copyto(target, source), number=1, repeat=5))
        return Rates(2 * len(square) ** 3 / product, 2 * source.nbytes / copy)

    def seconds(self, work: Work, file_bytes: int = 0) -> float:
        computing = work.flops / self.flops_per_second + FLOAT * work.words / self.bytes_per_second
        return computing + file_bytes / FILE_BYTES_PER_SECOND


def gather(data: Data, width: int) -> Work:
    """An index and a row per entry, and a row written per node."""
    graphs = data.supports or [data.graph]
    return Work(words=sum((g.nnz + data.nodes) * (1 + width) + data.nodes * width for g in graphs))


def product(rows: int, inputs: int, outputs: int) -> Work:
    return Work(2 * rows * inputs * outputs, rows * (inputs + outputs) + inputs * outputs)


@dataclass(frozen=True)
class ModelWork:
    forward: Work
    step: Work

    @staticmethod
    def of(data: Data, options: dict[str, Any]) -> "ModelWork":
        """Over all rows, so a planner that leaves rows out can get below it."""
        degree = options.get("degree", 2) if "filter" in options else 0
        terms = len(data.supports) or degree + 1
        copies = len(data.labels) if data.task == "sample" else 1
        widths = [data.inputs, *options["hidden"], *([data.outputs] if data.task == "node" else [])]
        work, weights = Work(), 0
        for layer, (inputs, outputs) in enumerate(pairwise(widths)):
            weights += terms * inputs * outputs
            if layer == 0 and not isinstance(data.features, np.ndarray):
                stored = sparse.csr_array(data.features).nnz if data.features is not None else 0
                work += Work(words=terms * stored * outputs) + gather(data, outputs)
                continue
            work += terms * product(copies * data.nodes, inputs, outputs)
            work += max(degree, 1) * gather(data, copies * min(inputs, outputs))
        if data.task == "link":  # Two rows for each link and for its negative.
            work += Work(words=2 * data.graph.nnz * widths[-1])
        elif data.task != "node":
            work += product(copies * data.nodes, widths[-1], data.outputs if copies > 1 else 1)
        return ModelWork(work, PASSES_PER_STEP * work + Work(words=ADAM_WORDS * weights))
