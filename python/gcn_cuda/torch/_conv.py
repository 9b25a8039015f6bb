"""The layer: PyG's arguments, parameters and checks."""

import math
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad
from torch.nn import Module, Parameter, UninitializedParameter, functional
from torch.nn.modules.lazy import LazyModuleMixin

from ._edges import normalized, of_sparse_matrix
from ._ops import convolve

_FLOATS = (torch.float32, torch.float16, torch.bfloat16)


class Linear(Module):
    """Holds the weights, as `lin` does in PyG."""

    def __init__(self, weight: Tensor, out_channels: int) -> None:
        super().__init__()
        self.out_channels = out_channels
        self.weight = weight
        self.register_parameter("bias", None)
        self.reset_parameters()

    @property
    def in_channels(self) -> int:
        return -1 if isinstance(self.weight, UninitializedParameter) else int(self.weight.shape[1])

    def reset_parameters(self) -> None:
        if not isinstance(self.weight, UninitializedParameter):
            bound = math.sqrt(6 / sum(self.weight.shape))
            torch.nn.init.uniform_(self.weight, -bound, bound)

    def forward(self, x: Tensor) -> Tensor:
        return functional.linear(x, self.weight)


class LazyLinear(LazyModuleMixin, Linear):
    cls_to_become = Linear

    def __init__(self, out_channels: int) -> None:
        super().__init__(UninitializedParameter(), out_channels)

    def initialize_parameters(self, x: Tensor) -> None:
        if self.has_uninitialized_params():
            self.weight.materialize((self.out_channels, x.shape[-1]))
            self.reset_parameters()


class GCNConv(Module):
    """`torch_geometric.nn.GCNConv`, with the same arguments, results and `state_dict`.

    Plans are always reused, and a call always uses the graph that it is given. `cached` says that
    the graph will come again, so a large one is worth ordering for the cache.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        improved: bool = False,
        cached: bool = False,
        add_self_loops: bool | None = None,
        normalize: bool = True,
        bias: bool = True,
        *,
        aggr: str = "add",
        aggr_kwargs: dict[str, Any] | None = None,
        flow: str = "source_to_target",
        node_dim: int = -2,
        decomposed_layers: int = 1,
    ) -> None:
        super().__init__()
        if add_self_loops and not normalize:
            raise ValueError("GCNConv adds self-loops only with normalize=True")
        if flow not in ("source_to_target", "target_to_source"):
            raise ValueError(f"flow is {flow!r}, not 'source_to_target' or 'target_to_source'")
        if aggr not in ("add", "sum") or aggr_kwargs:
            raise NotImplementedError(f"aggr is {aggr!r}; this GCNConv only adds")
        self.in_channels, self.out_channels = in_channels, out_channels
        self.improved, self.cached, self.normalize = improved, cached, normalize
        self.add_self_loops = normalize if add_self_loops is None else add_self_loops
        self.aggr, self.flow, self.node_dim = aggr, flow, node_dim
        self.decomposed_layers = decomposed_layers  # It saves memory that is never taken here.

        self.lin = (
            Linear(Parameter(torch.empty(out_channels, in_channels)), out_channels)
            if in_channels > 0
            else LazyLinear(out_channels)
        )
        self.register_parameter("bias", Parameter(torch.empty(out_channels)) if bias else None)
        # PyG also draws the weights twice, so a seed gives the same ones.
        self.reset_parameters()

    def reset_parameters(self) -> None:
        self.lin.reset_parameters()
        if self.bias is not None:
            torch.nn.init.zeros_(self.bias)

    def forward(self, x: Tensor, edge_index: Tensor, edge_weight: Tensor | None = None) -> Tensor:
        self._check(x, edge_index, edge_weight)
        nodes = x.shape[self.node_dim]
        edge_index, values, loops = self._edges(edge_index, edge_weight, nodes)
        rows_type, result_type = self._types(x, edge_weight)

        lin = self.lin
        has_hooks = lin._forward_pre_hooks or lin._forward_hooks or lin._backward_hooks
        if type(lin) is Linear and not has_hooks and x.layout == torch.strided:
            weight = lin.weight.float()
        else:
            x = lin(x)
            weight = torch.eye(self.out_channels, dtype=torch.float32, device=x.device)
        bias = None if self.bias is None else self.bias.float()
        trains = torch.is_grad_enabled() and any(
            given is not None and given.requires_grad for given in (x, weight, bias, values)
        )
        meaning = (loops, self.normalize, self.flow == "target_to_source")

        def apply(rows: Tensor) -> Tensor:
            if rows.dim() > 2:
                return torch.stack([apply(part) for part in rows.unbind()])
            return convolve(rows, weight, bias, values, edge_index, *meaning, self.cached, trains)[
                0
            ]

        x = x.to(rows_type)
        if x.dim() == 2:
            return apply(x).to(result_type)
        return apply(x.movedim(self.node_dim, -2)).movedim(-2, self.node_dim).to(result_type)

    def extra_repr(self) -> str:
        return f"{self.in_channels}, {self.out_channels}"

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.extra_repr()})"

    def _types(self, x: Tensor, edge_weight: Tensor | None) -> tuple[torch.dtype, torch.dtype]:
        """The type of the rows that the library gets, and the type of PyG's result.

        PyG multiplies by the weights first; the edges' values and the bias then promote that.
        """
        if torch.is_autocast_enabled(x.device.type):
            product = torch.get_autocast_dtype(x.device.type)
        else:
            product = torch.promote_types(x.dtype, self.lin.weight.dtype)
        result = product
        values = x if edge_weight is None and self.normalize else edge_weight
        for given in (values, self.bias):
            if given is not None:
                result = torch.promote_types(result, given.dtype)
        return (torch.bfloat16 if product == torch.bfloat16 else torch.float32), result

    def _check(self, x: Tensor, edge_index: Tensor, edge_weight: Tensor | None) -> None:
        if not isinstance(x, Tensor):
            raise ValueError("x must be one tensor; GCNConv does not take bipartite graphs")
        if not isinstance(edge_index, Tensor):
            raise TypeError(
                f"edge_index is a {type(edge_index).__name__}; give a tensor of edges or a sparse "
                "tensor of PyTorch's own, as from SparseTensor.to_torch_sparse_csr_tensor()"
            )
        if x.device.type not in ("cpu", "cuda"):
            raise NotImplementedError(f"x is on {x.device}; GCNConv runs on the CPU and on CUDA")
        if x.dim() < 2 or self.node_dim % x.dim() == x.dim() - 1:
            raise ValueError(f"x has shape {tuple(x.shape)}; it needs nodes, and then features")
        numbers = {
            "x": x,
            "the weight": self.lin.weight,
            "the bias": self.bias,
            "edge_weight": edge_weight,
        }
        for name, tensor in numbers.items():
            if tensor is None:
                continue
            is_count = name == "edge_weight" and tensor.dtype in (torch.int64, torch.int32)
            if tensor.dtype not in _FLOATS and not is_count:
                raise TypeError(f"{name} is {tensor.dtype}; GCNConv sums in float32")
            if tensor.device != edge_index.device:
                raise ValueError(f"{name} is on {tensor.device}, edge_index on {edge_index.device}")
            # A custom operator would drop the tangent and say nothing.
            if forward_ad.unpack_dual(tensor).tangent is not None:
                raise NotImplementedError("GCNConv has no forward-mode derivative")

    def _edges(
        self, edge_index: Tensor, weights: Tensor | None, nodes: int
    ) -> tuple[Tensor, Tensor | None, bool]:
        """The edges, their values unless the library makes them, and whether it adds loops."""
        loop_weight = (2.0 if self.improved else 1.0) if self.add_self_loops else 0.0
        reverse = self.flow == "target_to_source"
        if edge_index.layout != torch.strided:
            if reverse or weights is not None:
                raise ValueError("a sparse matrix takes no edge_weight, and only the default flow")
            edge_index, weights = of_sparse_matrix(edge_index, nodes, loop_weight)
            loop_weight = 0.0
        elif hasattr(edge_index, "as_tensor"):
            edge_index = edge_index.as_tensor()
        if edge_index.dim() != 2 or edge_index.shape[0] != 2:
            raise ValueError(f"edge_index has shape {tuple(edge_index.shape)}; it must be (2, E)")
        if edge_index.dtype not in (torch.int64, torch.int32):
            raise ValueError(f"edge_index is {edge_index.dtype}; it must hold integers")

        # As in PyG, `improved` acts only on weighted edges.
        if weights is not None:
            if weights.numel() != edge_index.shape[1]:
                raise ValueError(f"{weights.numel()} edge weights for {edge_index.shape[1]} edges")
            weights = weights.reshape(-1).float()
            if self.normalize:
                senders, receivers = edge_index[int(reverse)], edge_index[int(not reverse)]
                weights = normalized(senders, receivers, weights, nodes, loop_weight)
        return edge_index, weights, loop_weight != 0
