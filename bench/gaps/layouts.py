"""Writes data as a user would hand it to the commands."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from ..files import csr_arrays, write_table
from ..graphs import edges_of
from .data import Data


def as_archive(data: Data, folder: Path) -> dict[str, Any]:
    arrays = csr_arrays("adj", data.graph) | {"labels": data.labels}
    if sparse.issparse(data.features):
        arrays |= csr_arrays("attr", data.features)
    elif data.features is not None:
        arrays["attr_matrix"] = data.features
    np.savez(folder / "data.npz", **arrays)
    return {"dataset": folder / "data.npz"}


def as_arrays(data: Data, folder: Path) -> dict[str, Any]:
    def saved(name: str, array: np.ndarray) -> Path:
        np.save(folder / f"{name}.npy", array)
        return folder / f"{name}.npy"

    return {
        "supports": [saved(f"s{at}", edges_of(graph)) for at, graph in enumerate(data.supports)],
        "features": saved("features", data.features),
        "labels": saved("labels", data.labels),
    }


def as_tables(data: Data, folder: Path) -> dict[str, Any]:
    nodes = np.array([f"node{number}" for number in range(data.nodes)])
    of_samples = data.task == "sample"
    ids = [f"sample{number}" for number in range(len(data.labels))] if of_samples else nodes
    columns = nodes if of_samples else [f"x{number}" for number in range(data.inputs)]
    values = np.asarray(data.features, np.float64).round(6).tolist()
    tables = {
        "edges": [("source", "target"), *nodes[edges_of(data.graph)].tolist()],
        "samples" if of_samples else "features": [
            ("id", *columns),
            *((name, *row) for name, row in zip(ids, values, strict=True)),
        ],
        "labels": [("id", "label"), *zip(ids, data.labels.tolist(), strict=True)],
    }
    return {name: write_table(folder / f"{name}.csv", rows) for name, rows in tables.items()}


def as_tu(data: Data, folder: Path) -> dict[str, Any]:
    targets = "graph_attributes" if data.labels.dtype.kind == "f" else "graph_labels"
    tables = {
        "A": np.column_stack(data.graph.nonzero()) + 1,
        "graph_indicator": np.repeat(np.arange(len(data.labels)), data.sizes)[:, None] + 1,
        "node_labels": np.argmax(data.features, axis=1)[:, None],
        targets: data.labels[:, None],
    }
    for name, table in tables.items():
        write_table(folder / f"SET_{name}.txt", table.tolist())
    return {"dataset": folder}


def write(data: Data, folder: Path) -> dict[str, Any]:
    """Returns the options that name the files."""
    folder.mkdir()
    if data.task == "graph":
        return as_tu(data, folder)
    if data.task == "sample" or data.as_tables:
        return as_tables(data, folder)
    return as_arrays(data, folder) if data.supports else as_archive(data, folder)
