"""The library's operations, on arrays that pass by DLPack with no copy."""

from typing import Any

from . import _core
from ._core import InputError
from ._graphs import is_directed, read_edges
from ._options import assign, open_device


def _planned(
    graph: Any, nodes: int | None, edge_weight: Any, **given: Any
) -> tuple[_core.Graph, _core.GraphOptions]:
    edges = read_edges(graph, edge_weight, nodes)
    if nodes not in (None, edges.nodes):
        raise InputError(f"nodes is {nodes}, but the graph has {edges.nodes}")
    options = _core.GraphOptions()
    options.directed = is_directed(graph)
    if unknown := [name for name in given if not hasattr(options, name)]:
        raise TypeError(f"unexpected keyword argument '{unknown[0]}'")
    assign(given, options)
    return edges.to_core(), options


def _is_bf16(dtype: object) -> bool:
    name = str(getattr(dtype, "__name__", dtype)).removeprefix("torch.")
    if name not in ("float32", "bfloat16"):
        raise InputError(f"dtype is {name!r}; it must be 'float32' or 'bfloat16'")
    return name == "bfloat16"


class Spmm(_core.Spmm):
    """Products of a graph's normalised adjacency A with matrices of nodes x `width`.

    `options` are `norm`, `self_loops`, `directed` and `repeats`. With `takes_values`, each call
    brings a value per edge instead, and A[target, source] is their sum. `dtype` is that of the
    arrays with a row per node, float32 or bfloat16; all others are float32.
    """

    def __init__(
        self,
        graph: Any,
        width: int,
        *,
        dtype: object = "float32",
        nodes: int | None = None,
        edge_weight: Any = None,
        takes_values: bool = False,
        reorder: bool = True,
        device: str = "auto",
        threads: int = 0,
        **options: Any,
    ) -> None:
        edges, meaning = _planned(graph, nodes, edge_weight, **options)
        opened = open_device(device, threads)
        super().__init__(edges, width, meaning, reorder, takes_values, opened, _is_bf16(dtype))


class FusedLayer(_core.FusedLayer):
    """y = dropout(act(A x weight + bias)), and its gradients. The rest is as for `Spmm`."""

    def __init__(
        self,
        graph: Any,
        inputs: int,
        outputs: int,
        *,
        activation: str = "relu",
        bias: bool = True,
        dropout: float = 0,
        dtype: object = "float32",
        nodes: int | None = None,
        edge_weight: Any = None,
        takes_values: bool = False,
        reorder: bool = True,
        device: str = "auto",
        threads: int = 0,
        precision: str = "fp32",
        **options: Any,
    ) -> None:
        edges, meaning = _planned(graph, nodes, edge_weight, **options)
        opened = open_device(device, threads, precision)
        super().__init__(
            edges,
            inputs,
            outputs,
            activation,
            bias,
            dropout,
            meaning,
            reorder,
            takes_values,
            opened,
            _is_bf16(dtype),
        )
