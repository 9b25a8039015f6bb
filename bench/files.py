"""The files that go to the commands and come from them."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

CSR_PARTS = ("data", "indices", "indptr")


def csr_arrays(name: str, matrix: sparse.csr_array) -> dict[str, np.ndarray]:
    parts = {f"{name}_{part}": getattr(matrix, part) for part in CSR_PARTS}
    return parts | {f"{name}_shape": np.array(matrix.shape)}


def read_csr(arrays: Any, name: str) -> sparse.csr_array:
    parts = tuple(arrays[f"{name}_{part}"] for part in CSR_PARTS)
    matrix = sparse.csr_array(parts, shape=tuple(arrays[f"{name}_shape"]))
    matrix.sum_duplicates()
    return matrix


def write_table(path: Path, rows: Iterable[Iterable[object]]) -> Path:
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
    return path


def train_losses(history: Path) -> list[float]:
    with history.open() as file:
        return [float(row["train_loss"]) for row in csv.DictReader(file)]
