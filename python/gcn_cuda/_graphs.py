"""One graph, in any of the forms that users hold it in."""

import sys
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._arrays import (
    Array,
    entries,
    floats,
    in_order_of,
    is_a,
    is_keyed_by,
    is_sparse,
    on_host,
    positions,
)
from ._core import InputError

_ANY_COUNT = 2**31


@dataclass
class Edges:
    nodes: int
    sources: Array
    targets: Array
    weights: Array | None = None
    names: list[Hashable] | None = None  # Of the nodes, if they are more than numbers.

    def to_core(self) -> _core.Graph:
        return _core.Graph(self.nodes, self.sources, self.targets, self.weights)


def is_networkx(graph: object) -> bool:
    return is_a(graph, "networkx", "Graph")


def is_pyg(graph: object) -> bool:
    return is_a(graph, "torch_geometric.data", "Data")


def is_directed(graph: object) -> bool:
    return is_a(graph, "networkx", "DiGraph")


def read_edges(graph: Any, edge_weight: Any = None, nodes: int | None = None) -> Edges:
    """`nodes` counts the nodes of an edge list, whose last ones may have no edge."""
    if is_networkx(graph):
        edges = _of_networkx(graph, edge_weight if isinstance(edge_weight, str) else None)
    elif is_pyg(graph):
        if graph.edge_index is None:
            raise InputError("the Data has no edge_index")
        edges = _of_lists(graph.edge_index[0], graph.edge_index[1], graph.num_nodes)
        if edge_weight is None or isinstance(edge_weight, str):
            edge_weight = graph[edge_weight] if edge_weight else graph.edge_weight
    else:
        edges = _of_array(graph, nodes)

    if edge_weight is False:
        edges.weights = None
    elif edge_weight is not None and not (isinstance(edge_weight, str) and is_networkx(graph)):
        edges.weights = floats(edge_weight, "edge_weight", 1)
        if len(edges.weights) != len(edges.sources):
            count = len(edges.sources)
            raise InputError(f"edge_weight has {len(edges.weights)} values for {count} edges")
    return edges


def read_messages(graph: Any, edge_weight: Any, nodes: int | None) -> Edges:
    """A graph that is undirected by its type stays so, even for a model of directed graphs."""
    edges = read_edges(graph, edge_weight, nodes)
    if is_networkx(graph) and not is_directed(graph):
        sources, targets, weights = edges.sources, edges.targets, edges.weights
        mirrored = sources != targets
        edges.sources = np.concatenate([sources, targets[mirrored]])
        edges.targets = np.concatenate([targets, sources[mirrored]])
        edges.weights = None if weights is None else np.concatenate([weights, weights[mirrored]])
    return edges


def per_node(values: Any, name: str, graph: Any, edges: Edges) -> Any:
    """Puts what is given by attribute or by node name into the order of the nodes."""
    nodes = range(edges.nodes) if edges.names is None else edges.names
    if isinstance(values, str):
        if is_pyg(graph):
            return graph[values]
        found = dict(graph.nodes(data=values)) if is_networkx(graph) else {}
        if all(value is None for value in found.values()):
            raise InputError(f"{name} is '{values}', and no node has that attribute")
        values = found
    if is_keyed_by(values, nodes):
        return in_order_of(nodes, values, name, "node", "the graph")
    if values is not None:
        _check_row_order(name, edges)
    return values


def ends_of(pairs: Any) -> tuple[Any, Any]:
    """The sources and the targets of a list of pairs."""
    if isinstance(pairs, tuple) and len(pairs) == 2:
        return pairs[0], pairs[1]
    if isinstance(pairs, list) and all(isinstance(p, tuple) and len(p) == 2 for p in pairs):
        return [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    array = on_host(pairs)
    if array.shape == (2, 2):
        raise InputError(
            "a 2 x 2 array could have pairs in its rows or in its columns, or be an adjacency "
            "matrix; give the tuple (sources, targets)"
        )
    if array.ndim != 2 or 2 not in array.shape:
        raise InputError(
            f"a {type(pairs).__name__} of shape {array.shape} is neither pairs of nodes, as E x 2 "
            "or 2 x E, nor a square adjacency matrix, a NetworkX graph or a PyG Data"
        )
    columns = array.T if array.shape[1] == 2 else array
    return columns[0], columns[1]


def joined(parts: Sequence[Edges], offsets: Array) -> Edges:
    """Part i takes the nodes from `offsets[i]` on."""
    shifts = np.repeat(offsets[:-1], [len(part.sources) for part in parts])
    whole = Edges(
        int(offsets[-1]),
        np.concatenate([part.sources for part in parts]) + shifts,
        np.concatenate([part.targets for part in parts]) + shifts,
    )
    if any(part.weights is not None for part in parts):
        weights = [np.ones(len(p.sources)) if p.weights is None else p.weights for p in parts]
        whole.weights = np.concatenate(weights, dtype=np.float32)
    return whole


def union(graphs: Sequence[Any]) -> tuple[Any, int]:
    """A graph with the nodes and edges of all, and how many nodes that makes."""
    if all(map(is_networkx, graphs)):
        networkx = sys.modules["networkx"]
        whole = networkx.DiGraph() if any(map(is_directed, graphs)) else networkx.Graph()
        if (names := set().union(*graphs)) == set(numbers := range(len(names))):
            whole.add_nodes_from(numbers)
        for graph in graphs:
            whole.update(graph)
        return whole, len(whole)
    parts = [read_edges(list(one.edges()) if is_networkx(one) else one) for one in graphs]
    edges = joined(parts, np.zeros(len(parts) + 1, np.int32))
    sizes = [part.nodes for part in parts] + [len(one) for one in graphs if is_networkx(one)]
    return (edges.sources, edges.targets), max(sizes)


def _check_row_order(name: str, edges: Edges) -> None:
    if edges.names is not None and set(edges.names) == set(range(edges.nodes)):
        raise InputError(
            f"the graph lists its numbered nodes out of order, so row i of {name} could be node i "
            "or the i-th node; give a dict or an attribute's name, or add the nodes in order"
        )


def _of_lists(sources: Any, targets: Any, nodes: int | None) -> Edges:
    ends = [positions(end, "the edge list", nodes or _ANY_COUNT) for end in (sources, targets)]
    if nodes is None:
        nodes = 1 + max(int(end.max(initial=-1)) for end in ends)
    return Edges(nodes, ends[0], ends[1])


def _of_matrix(matrix: Any) -> Edges:
    sources, targets, weights = entries(matrix, "the adjacency matrix")
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"the adjacency matrix has shape {tuple(matrix.shape)}; it must be square")
    edges = _of_lists(sources, targets, matrix.shape[0])
    edges.weights = None if np.all(weights == 1) else weights
    return edges


def _of_array(graph: Any, nodes: int | None) -> Edges:
    if is_sparse(graph):
        return _of_matrix(graph)
    if not isinstance(graph, tuple):
        array = on_host(graph)
        if array.ndim == 2 and array.shape[0] == array.shape[1] != 2:
            return _of_matrix(array)
    return _of_lists(*ends_of(graph), nodes)


def _of_networkx(graph: Any, attribute: str | None) -> Edges:
    names = list(graph)
    number = {name: index for index, name in enumerate(names)}
    listed = list(graph.edges(data=attribute or "weight"))
    sources, targets = ([number[edge[end]] for edge in listed] for end in (0, 1))
    edges = _of_lists(sources, targets, len(names))
    if names != list(range(len(names))):
        edges.names = names
    if any(weight is not None for _, _, weight in listed):
        weights = [1 if weight is None else weight for _, _, weight in listed]
        edges.weights = floats(weights, "the edges' weights", 1)
    elif attribute is not None:
        raise InputError(f"edge_weight is '{attribute}', and no edge has that attribute")
    return edges
