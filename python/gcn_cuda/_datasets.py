"""From the arguments of `fit` and `predict` to the library's data set."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from . import _core
from ._arrays import (
    Array,
    compressed,
    floats,
    in_order_of,
    is_a,
    is_keyed_by,
    is_sparse,
    on_host,
    positions,
)
from ._core import InputError
from ._graphs import Edges, is_directed, is_networkx, is_pyg, joined, per_node, read_messages, union

_PYG_MASKS = {"train": "train_mask", "validation": "val_mask", "test": "test_mask"}


@dataclass
class Inputs:
    """A data set still without targets, and what the graph brought besides."""

    data: _core.Dataset
    graph: Any = None
    edges: Edges | None = None  # Absent for several graphs, and for a loaded data set.
    labels: Any = None
    masks: dict[str, Any] = field(default_factory=dict)
    directed: bool = False
    sample_names: Any = None  # The index of a pandas table of samples.

    def names(self) -> list[Any] | None:
        if self.edges is not None:
            return self.edges.names
        return self.data.node_ids or None

    def per_example(self, values: Any, name: str) -> Any:
        if self.edges is not None and self.data.task == "node":
            return per_node(values, name, self.graph, self.edges)
        if self.sample_names is not None and is_keyed_by(values, self.sample_names):
            return in_order_of(self.sample_names, values, name, "sample", "the table of samples")
        if isinstance(values, str) and isinstance(self.graph, list):
            return [(one.graph if is_networkx(one) else one)[values] for one in self.graph]
        return values

    def nodes(self, given: Any, name: str) -> Array:
        """The numbers of nodes that are given as the graph names them."""
        given = given if isinstance(given, list) else np.atleast_1d(on_host(given))
        if (names := self.names()) is not None:
            number = {node: index for index, node in enumerate(names)}
            given = given if isinstance(given, list) else given.tolist()
            given = given if self.edges is not None else [str(node) for node in given]
            if unknown := [node for node in given if node not in number]:
                raise InputError(f"{name} names node {unknown[0]!r}, which the graph lacks")
            given = [number[node] for node in given]
        return positions(given, name, self.data.graph.nodes)

    def examples(self, given: Any, name: str) -> Array:
        """The numbers of the examples that a mask marks or a list names."""
        count = self.data.examples
        if isinstance(given, set | range):
            given = list(given)
        if not _is_mask(given, count):
            of_nodes = self.data.task == "node"
            return self.nodes(given, name) if of_nodes else positions(given, name, count)
        mask = on_host(self.per_example(given, name))
        if mask.shape != (count,):
            raise InputError(f"the {name} mask has shape {mask.shape}; it must be ({count},)")
        return np.flatnonzero(mask == 1).astype(np.int32)


def read_inputs(
    graph: Any, x: Any, edge_weight: Any, samples: Any, supports: Any, task: str | None
) -> Inputs:
    if x is not None and samples is not None:
        raise InputError("give x or samples, not both")
    if isinstance(graph, _core.Dataset):
        if edge_weight is not None or samples is not None:
            raise InputError("a loaded data set has its own edge weights and samples")
        inputs = Inputs(_core.Dataset(graph))
        _set_features(inputs.data, x)
    elif (members := _members(graph, task)) is not None:
        inputs = _of_graphs(members, x, edge_weight)
    elif task == "graph":
        inputs = _of_graphs([graph], [x], [edge_weight])
    else:
        inputs = _of_graph(graph, x, edge_weight, samples, supports)
    if samples is not None and inputs.data.task != "sample":
        raise InputError("samples need one graph, and a model that was trained on samples")
    for name, support in _named(supports).items():
        is_matrix = is_sparse(support) or np.shape(support) == (inputs.data.graph.nodes,) * 2
        matrix = compressed(support, name) if is_matrix else _support(support, name, inputs)
        # Those of a list have no names, so they are matched by position.
        inputs.data.add_support(name if isinstance(supports, Mapping) else "", matrix)
    return inputs


def _is_mask(given: Any, count: int) -> bool:
    if isinstance(given, str | Mapping):
        return True
    if isinstance(given, list) and not all(isinstance(one, Real | np.bool_) for one in given):
        return False
    array = on_host(given)
    # More than two numbers that are all 0 or 1 cannot be distinct examples.
    are_flags = array.shape == (count,) and count > 2 and np.isin(array, (0, 1)).all()
    return bool(array.dtype == bool or are_flags)


def _members(graph: Any, task: str | None) -> list[Any] | None:
    """The graphs, if there are several."""
    if is_a(graph, "torch_geometric.data", "Dataset"):
        return list(graph)
    if is_a(graph, "torch_geometric.data", "Batch"):
        per_graph = graph.y is not None and len(graph.y) == graph.num_graphs
        return list(graph.to_data_list()) if task == "graph" or (not task and per_graph) else None
    if not isinstance(graph, list | tuple) or not graph:
        return None
    first = graph[0]
    if is_networkx(first) or is_pyg(first):
        return list(graph)
    has_edges_or_none = np.ndim(first) == 2 or np.shape(first) == (0,)
    return graph if isinstance(graph, list) and has_edges_or_none else None


def _named(supports: Any) -> dict[str, Any]:
    if supports is None:
        return {}
    pairs = supports.items() if isinstance(supports, Mapping) else enumerate(supports)
    return {str(name): support for name, support in pairs}


def _support(graph: Any, name: str, inputs: Inputs) -> _core.Graph:
    nodes = inputs.data.graph.nodes
    edges = read_messages(graph, None, nodes)
    if is_networkx(graph):
        places = inputs.nodes(list(graph), f"support {name}")
        edges = Edges(nodes, places[edges.sources], places[edges.targets], edges.weights)
    return edges.to_core()


def _with_features(graph: Any, x: Any, edge_weight: Any, nodes: int | None) -> tuple[Edges, Any]:
    if x is None and is_pyg(graph):
        x = graph.x
    elif x is not None and not isinstance(x, str | Mapping):
        nodes = x.shape[0] if hasattr(x, "shape") else len(x)
    edges = read_messages(graph, edge_weight, nodes)
    return edges, per_node(x, "x", graph, edges)


def _dense(x: Any) -> Array:
    array = on_host(x)
    return floats(array[:, None] if array.ndim == 1 else array, "x", 2)


def _set_features(data: _core.Dataset, x: Any) -> None:
    if x is None:
        return
    if is_sparse(x):
        data.set_sparse_features(compressed(x, "x"))
    else:
        data.set_dense_features(_dense(x))
    data.feature_names = [str(name) for name in getattr(x, "columns", [])]


def _set_samples(inputs: Inputs, edges: Edges, samples: Any) -> None:
    if is_a(samples, "pandas", "DataFrame"):
        inputs.sample_names = samples.index
        if edges.names is None and not samples.columns.isin(range(edges.nodes)).any():
            inputs.data.node_ids = [str(name) for name in samples.columns]
    by_node = per_node(getattr(samples, "T", None), "samples", inputs.graph, edges)
    inputs.data.set_samples(floats(samples if by_node is None else by_node.T, "samples", 2))


def _of_graph(graph: Any, x: Any, edge_weight: Any, samples: Any, supports: Any) -> Inputs:
    nodes = None if samples is None else np.shape(samples)[-1]
    if graph is None and (given := _named(supports).values()):
        graph, named = union(list(given))
        nodes = nodes or named
    edges, x = _with_features(graph, x, edge_weight, nodes)
    inputs = Inputs(_core.Dataset(), graph, edges, directed=is_directed(graph))
    inputs.data.graph = edges.to_core()
    inputs.data.node_ids = [str(name) for name in edges.names or []]
    if samples is not None:
        _set_samples(inputs, edges, samples)
        return inputs
    _set_features(inputs.data, x)
    if is_pyg(graph):
        inputs.labels = graph.y
        inputs.masks = {part: graph[key] for part, key in _PYG_MASKS.items() if key in graph}
    return inputs


def _of_graphs(graphs: list[Any], x: Any, edge_weight: Any) -> Inputs:
    """As one graph, whose parts no edge joins."""
    if not graphs:
        raise InputError("there are no graphs")

    def each(given: Any, name: str) -> Any:
        if given is None or isinstance(given, str | bool):
            return [given] * len(graphs)
        if not isinstance(given, list) or len(given) != len(graphs):
            raise InputError(f"{name} must be a list with an entry per graph")
        return given

    arguments = zip(graphs, each(x, "x"), each(edge_weight, "edge_weight"), strict=True)
    parts, features = zip(*(_with_features(*one, None) for one in arguments), strict=True)
    sizes = [part.nodes for part in parts]
    offsets = positions(np.cumsum([0, *sizes]), "the count of nodes", sum(sizes) + 1)

    inputs = Inputs(_core.Dataset(), graphs, directed=any(map(is_directed, graphs)))
    inputs.data.graph = joined(parts, offsets).to_core()
    inputs.data.set_graphs(offsets)
    # A row of weights per node would mean nothing in another graph.
    rows = [
        np.ones((size, 1)) if given is None else _dense(given)
        for size, given in zip(sizes, features, strict=True)
    ]
    for index, (size, block) in enumerate(zip(sizes, rows, strict=True)):
        if block.shape != (expected := (size, rows[0].shape[1])):
            raise InputError(f"x of graph {index} has shape {block.shape}; it must be {expected}")
    _set_features(inputs.data, np.concatenate(rows))
    if all(is_pyg(graph) and graph.y is not None for graph in graphs):
        inputs.labels = np.stack([on_host(graph.y).reshape(-1) for graph in graphs])
    return inputs
