"""What a result must satisfy before its time counts."""

import csv
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file
from scipy import special

from ..graphs import normalised
from ..process import RunError
from .data import Data

CHECKED_ROWS = 1000
TOLERANCE = 2e-3
# The options that `forward` lacks.
BEYOND_FORWARD = {"filter", "normalization", "precision"}


def require(condition: object, fault: str) -> None:
    if not condition:
        raise RunError(f"wrong result: {fault}")


def require_close(what: str, values: np.ndarray, expected: np.ndarray) -> None:
    shapes = np.shape(values), np.shape(expected)
    require(shapes[0] == shapes[1], f"{what} have shape {shapes[0]}, not {shapes[1]}")
    error, size = np.linalg.norm(np.subtract(values, expected)), np.linalg.norm(expected)
    require(error <= TOLERANCE * size + 1e-6, f"{what} are off by {error:.3g} in {size:.3g}")


def require_learning(losses: list[float]) -> None:
    """One class leaves nothing to learn, and a loss of zero."""
    require(np.isfinite(losses).all(), f"the losses are {losses}")
    require(min(losses[1:]) < losses[0] or losses[0] == 0, f"the loss does not fall: {losses}")


def read_out(data: Data, rows: np.ndarray, readout: str) -> np.ndarray:
    if readout == "flatten":
        return rows.transpose(1, 0, 2).reshape(len(data.labels), -1)
    sizes = np.asarray(data.sizes)
    pooled = (np.maximum if readout == "max" else np.add).reduceat(rows, sizes.cumsum() - sizes)
    return pooled / sizes[:, None] if readout == "mean" else pooled


def forward(data: Data, options: dict[str, Any], model: Path) -> np.ndarray:
    """The logits of a saved model, computed without the library."""
    tensors = load_file(model)
    matrices = [normalised(graph) for graph in data.supports or [data.graph]]
    # Samples lie between nodes and columns.
    rows = np.transpose(data.features)[..., None] if data.task == "sample" else data.features
    last = len(options["hidden"])
    for layer in range(last + 1):
        weight, bias = tensors[f"layers.{layer}.weight"], tensors[f"layers.{layer}.bias"]
        if layer == last and data.task != "node":
            return read_out(data, rows, options["readout"]) @ weight + bias
        sums = bias
        for matrix, term in zip(matrices, np.split(weight, len(matrices)), strict=True):
            sent = term if rows is None else rows @ term
            sums = sums + (matrix @ sent.reshape(data.nodes, -1)).reshape(sent.shape)
        rows = np.maximum(sums, 0)
    return sums


def check_links(data: Data, path: Path) -> None:
    with path.open() as file:
        _, *rows = csv.reader(file)
    pairs = {(int(row[0]), int(row[1])) for row in rows}
    require(0 < len(pairs) == len(rows), "the links are missing or repeat")
    require(not any(a == b or data.graph[a, b] for a, b in pairs), "a missing link is an edge")
    require((np.diff([float(row[2]) for row in rows]) <= 0).all(), "the links are out of order")


def check_predictions(data: Data, options: dict[str, Any], model: Path, path: Path) -> None:
    if data.task == "link":
        return check_links(data, path)
    with path.open() as file:
        rows = sum(1 for _ in file) - 1
    require(rows == len(data.labels), f"{rows} predictions for {len(data.labels)} examples")
    of_values = data.labels.dtype.kind == "f"
    columns = [1] if of_values else range(2, 2 + data.outputs)
    first = np.loadtxt(
        path, delimiter=",", skiprows=1, usecols=columns, max_rows=CHECKED_ROWS, ndmin=2
    )
    if BEYOND_FORWARD & options.keys():
        return require_close("sums of probabilities", first.sum(axis=1), np.ones(len(first)))
    logits = forward(data, options, model)[:CHECKED_ROWS]
    if of_values:  # They were learnt standardised.
        return require(np.corrcoef(first.T, logits.T)[0, 1] > 1 - TOLERANCE, "values differ")
    expected = special.expit(logits) if data.labels.ndim == 2 else special.softmax(logits, axis=1)
    return require_close("probabilities", first, expected)
