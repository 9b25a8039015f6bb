"""Generated data sets with something to learn."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse

from ..graphs import edges_of, undirected
from . import shapes

Shape = Callable[[int], np.ndarray]


@dataclass(frozen=True)
class Data:
    graph: sparse.csr_array
    features: np.ndarray | sparse.csr_array | None  # For samples, a row per sample.
    labels: np.ndarray
    task: str = "node"
    supports: list[sparse.csr_array] = field(default_factory=list)
    sizes: np.ndarray | None = None  # Of each graph, if there are many.
    as_tables: bool = False  # Text with names for ids, where arrays would do.

    @property
    def nodes(self) -> int:
        return int(self.graph.shape[0])

    @property
    def inputs(self) -> int:
        if self.features is None:
            return self.nodes
        return 1 if self.task == "sample" else int(self.features.shape[1])

    @property
    def outputs(self) -> int:
        if self.labels.ndim == 2:
            return int(self.labels.shape[1])
        return 1 if self.labels.dtype.kind == "f" else int(self.labels.max()) + 1


def telling(labels: np.ndarray, width: int) -> np.ndarray:
    """A noisy row per label."""
    random = np.random.default_rng(2)
    centres = random.standard_normal((labels.max() + 1, width), np.float32)
    return centres[labels] + random.standard_normal((len(labels), width), np.float32)


def of_nodes(shape: Shape, nodes: int, width: int = 16, classes: int = 4) -> Data:
    """Classes are runs of node numbers."""
    labels = np.arange(nodes) * classes // nodes
    return Data(undirected(shape(nodes), nodes), telling(labels, width), labels)


def featureless(nodes: int) -> Data:
    return replace(of_nodes(shapes.grid, nodes), features=None)


def with_sparse_features(nodes: int, width: int = 4096, per_node: int = 12) -> Data:
    data = of_nodes(shapes.scattered, nodes)
    band = width // data.outputs
    columns = np.random.default_rng(3).integers(band, size=(nodes, per_node))
    columns += band * data.labels[:, None]
    rows = np.repeat(np.arange(nodes), per_node)
    ones = np.ones(len(rows), np.float32)
    return replace(data, features=sparse.csr_array((ones, (rows, columns.ravel())), (nodes, width)))


def with_weights(nodes: int) -> Data:
    """An edge weighs the same both ways, so the result is the same if it is read as directed."""
    data = of_nodes(shapes.scattered, nodes)
    rows, columns = data.graph.nonzero()
    data.graph.data[:] = 1 + (rows + columns) % 5
    return data


def in_tables(nodes: int) -> Data:
    return replace(of_nodes(shapes.scattered, nodes), as_tables=True)


def with_many_labels(nodes: int) -> Data:
    data = of_nodes(shapes.grid, nodes)
    return replace(data, labels=(telling(data.labels, 20) > 0).astype(np.int64))


def with_supports(nodes: int, count: int) -> Data:
    data = of_nodes(shapes.scattered, nodes)
    edges = np.random.default_rng(4).permutation(edges_of(data.graph))
    return replace(data, supports=[undirected(edges[at::count], nodes) for at in range(count)])


def of_links(shape: Shape, nodes: int) -> Data:
    return replace(of_nodes(shape, nodes), task="link")


def of_graphs(count: int, largest: int = 5, values: bool = False) -> Data:
    """Paths of one node or more. A graph's label follows from the kinds of its nodes."""
    random = np.random.default_rng(5)
    sizes = random.integers(1, largest + 1, count)
    owners = np.repeat(np.arange(count), sizes)
    edges = shapes.path(len(owners))
    graph = undirected(edges[owners[:-1] == owners[1:]], len(owners))
    labels = random.integers(2, size=count)
    kinds = 3 * labels[owners] + random.integers(5, size=len(owners))
    features = np.eye(8, dtype=np.float32)[kinds]
    targets = labels + 0.1 * random.standard_normal(count) if values else labels
    return Data(graph, features, targets, "graph", sizes=sizes)


def of_samples(count: int, nodes: int) -> Data:
    labels = np.arange(count) % 3
    graph = undirected(shapes.scattered(nodes), nodes)
    return Data(graph, telling(labels, nodes), labels, "sample")
