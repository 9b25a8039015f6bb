"""Each input with the model that is trained on it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from . import data, shapes
from .data import Data

EPOCHS = 10
GROWTH = 10
USUAL = {"hidden": [32], "scale": "none", "epochs": EPOCHS, "patience": 0}
DEEP = {"hidden": [32] * 4, "residual": True}
FLAT = {"hidden": [4], "readout": "flatten", "lr": 0.0005}


@dataclass(frozen=True)
class Case:
    make: Callable[[int], Data]
    size: int  # Of the small input.
    changes: dict[str, Any] = field(default_factory=dict)  # Named as the estimator's options.
    width: int | None = None  # At which the operations and the PyTorch layer run too.
    models: dict[str, int] = field(default_factory=dict)  # Options that only the commands have.
    embeds: bool = False  # Prediction also saves embeddings.

    @property
    def options(self) -> dict[str, Any]:
        return USUAL | self.changes


def on(shape: data.Shape, **how: int) -> Callable[[int], Data]:
    return partial(data.of_nodes, shape, **how)


CASES = {
    "star": Case(on(shapes.star), 20_000, width=32),
    "path": Case(on(shapes.path), 20_000, width=32),
    "grid": Case(on(shapes.grid), 20_000, width=32, embeds=True),
    "blocks": Case(on(shapes.blocks), 2_000, width=32),
    "tables": Case(data.in_tables, 5_000),
    "directed": Case(data.with_weights, 5_000, {"directed": True, "class_weights": "balanced"}),
    "bf16": Case(on(shapes.grid), 5_000, {"precision": "bf16"}),
    "featureless": Case(data.featureless, 10_000),
    "sparse-features": Case(data.with_sparse_features, 5_000, {"input_dropout": 0.2}),
    "multilabel": Case(data.with_many_labels, 5_000),
    "1-class": Case(on(shapes.grid, classes=1), 10_000),
    "1000-classes": Case(on(shapes.grid, classes=1000), 2_000, {"target": "class"}),
    "width-1": Case(on(shapes.scattered, width=1), 20_000, {"hidden": [1], "dropout": 0}, width=1),
    "width-4096": Case(on(shapes.grid), 1_000, {"hidden": [4096], "lr": 0.001}),
    "4096-inputs": Case(on(shapes.grid, width=4096), 500, {"lr": 0.001}),
    "4096-square": Case(on(shapes.grid), 30, {"hidden": [4096] * 2, "lr": 1e-5}, width=4096),
    "chebyshev-star": Case(on(shapes.star), 10_000, {"filter": "chebyshev", "lr": 0.001}),
    "chebyshev-path": Case(on(shapes.path), 10_000, {"filter": "chebyshev", "degree": 5}),
    "supports": Case(partial(data.with_supports, count=8), 5_000),
    "batch-norm": Case(on(shapes.grid), 5_000, DEEP | {"normalization": "batch"}),
    "layer-norm": Case(
        on(shapes.scattered),
        5_000,
        DEEP | {"normalization": "layer", "activation": "tanh", "dense_first": 1, "dense_last": 1},
    ),
    "seeds": Case(on(shapes.grid), 2_000, models={"runs": 10}),
    "tiny-graphs": Case(data.of_graphs, 5_000, {"hidden": [32, 32], "readout": "sum"}),
    "long-graphs": Case(partial(data.of_graphs, largest=2000, values=True), 20, {"readout": "max"}),
    "folds": Case(data.of_graphs, 2_000, {"readout": "mean"}, models={"folds": 5}),
    "many-samples": Case(partial(data.of_samples, nodes=200), 200, FLAT),
    "wide-samples": Case(partial(data.of_samples, 30), 1_500, FLAT | {"hidden": [4, 4]}),
    "links-grid": Case(partial(data.of_links, shapes.grid), 3_000, {"hidden": [32, 16]}),
    "links-star": Case(partial(data.of_links, shapes.star), 3_000, {"hidden": [32, 16]}),
    "links-blocks": Case(partial(data.of_links, shapes.blocks), 400, {"hidden": [32, 16]}),
}
