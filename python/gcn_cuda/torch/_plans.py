"""Plans for the graphs that layers have met.

A graph is known by its edges alone, which each call compares with a private copy. An address or a
version counter would miss edits through NumPy or `.data`, and tensors made in inference mode.
"""

import itertools
import threading
import weakref
from collections import OrderedDict
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from .. import _core
from .._arrays import positions

_MOST_GRAPHS = 16
_MOST_PLANS_PER_GRAPH = 32
# A training graph and a validation graph, however large they are.
_GRAPHS_ALWAYS_KEPT = 2


class Layer(NamedTuple):
    inputs: int
    outputs: int
    bias: bool
    takes_values: bool
    reorder: bool
    bf16: bool


class Meaning(NamedTuple):
    nodes: int
    loops: bool  # Each node gets one loop, in place of any that it has.
    normalize: bool
    reverse: bool


def current_stream(device: torch.device) -> int:
    return int(torch.cuda.current_stream(device).cuda_stream) if device.type == "cuda" else 0


def _open(device: torch.device, threads: int, stream: int, bf16: bool) -> _core.Device:
    if device.type != "cuda":
        return _core.Device(False, threads=threads)
    allocate = partial(torch.cuda.caching_allocator_alloc, device=device, stream=stream)
    release = torch.cuda.caching_allocator_delete
    precision = "bf16" if bf16 else "fp32"
    return _core.Device(True, device.index, threads, precision, stream, allocate, release)


class KnownGraph:
    def __init__(self, edge_index: Tensor, meaning: Meaning) -> None:
        self.edges = edge_index.clone(memory_format=torch.contiguous_format)
        self.meaning = meaning
        # On a GPU this waits for the copy, which other streams may then read.
        self._ends = [positions(end, "edge_index", meaning.nodes) for end in self.edges]
        self.number = next(_numbers)
        self.bytes: int = self.edges.nbytes + 2 * self._ends[0].nbytes
        self._plans: OrderedDict[tuple[Layer, int, int], _core.FusedLayer] = OrderedDict()
        self._lock = threading.Lock()
        _alive[self.number] = self

    def is_same(self, edge_index: Tensor, meaning: Meaning) -> bool:
        edges = self.edges
        return (
            meaning == self.meaning
            and (edges.dtype, edges.device) == (edge_index.dtype, edge_index.device)
            and torch.equal(edges, edge_index)
        )

    def ticket(self) -> Tensor:
        """A tensor that names this graph, and keeps it alive for the backward pass."""
        array = np.array([self.number], np.int64).view(_Ticket)
        array.graph = self
        return torch.from_numpy(array)

    def plan(self, layer: Layer, stream: int) -> _core.FusedLayer:
        """A plan owns scratch memory, so each stream has its own. Threads take turns in it."""
        threads = torch.get_num_threads()
        key = (layer, stream, threads)
        with self._lock:
            if (plan := self._plans.get(key)) is not None:
                self._plans.move_to_end(key)
                return plan
            device = _open(self.edges.device, threads, stream, layer.bf16)
            plan = self._plans[key] = self._make(layer, device)
            self.bytes += plan.device_bytes
            if len(self._plans) > _MOST_PLANS_PER_GRAPH:
                self.bytes -= self._plans.popitem(last=False)[1].device_bytes
        _cache.trim()
        return plan

    def _make(self, layer: Layer, device: _core.Device) -> _core.FusedLayer:
        nodes, loops, normalize, reverse = self.meaning
        ends = self._ends
        if loops and layer.takes_values:
            ends = [np.concatenate([end, np.arange(nodes, dtype=np.int32)]) for end in ends]
        elif loops:
            ends = [end[ends[0] != ends[1]] for end in ends]
        options = _core.GraphOptions()
        options.directed = True
        options.repeats = "sum"
        options.norm = "sym" if normalize else "none"
        options.self_loops = "add" if loops else "none"
        return _core.FusedLayer(
            _core.Graph(nodes, *(ends[::-1] if reverse else ends)),
            activation="identity",
            dropout=0,
            options=options,
            device=device,
            **layer._asdict(),
        )


class _Ticket(np.ndarray):
    graph: KnownGraph


class _Cache:
    def __init__(self) -> None:
        self.most_bytes = 1 << 30
        self.graphs: list[KnownGraph] = []  # The latest first.
        self.lock = threading.RLock()

    def find(self, edge_index: Tensor, meaning: Meaning) -> KnownGraph:
        found = (graph for graph in tuple(self.graphs) if graph.is_same(edge_index, meaning))
        graph = next(found, None) or KnownGraph(edge_index, meaning)
        with self.lock:
            self.graphs = [graph, *(other for other in self.graphs if other is not graph)]
            self.trim()
        return graph

    def trim(self) -> None:
        with self.lock:
            kept = self.graphs[:_MOST_GRAPHS]
            while len(kept) > _GRAPHS_ALWAYS_KEPT and sum(g.bytes for g in kept) > self.most_bytes:
                kept.pop()
            self.graphs = kept


_cache = _Cache()
_numbers = itertools.count()
_alive: weakref.WeakValueDictionary[int, KnownGraph] = weakref.WeakValueDictionary()
find_graph = _cache.find


def graph_of(ticket: Tensor) -> KnownGraph:
    graph = _alive.get(int(ticket))
    if graph is None:
        raise RuntimeError("the plan of this forward pass is gone; raise set_cache_limit")
    return graph


def set_cache_limit(size: int) -> None:
    """Drops the plans of all but the last two graphs while all take more than `size` bytes."""
    _cache.most_bytes = size
    _cache.trim()


def clear_cache() -> None:
    """Frees every plan that no backward pass is waiting for."""
    with _cache.lock:
        _cache.graphs = []
