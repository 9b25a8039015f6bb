"""PyG's meaning of weighted edges, in PyTorch's operations so that the weights get gradients."""

import torch
from torch import Tensor


def of_sparse_matrix(matrix: Tensor, nodes: int, loop_weight: float) -> tuple[Tensor, Tensor]:
    """Row t has the messages that t receives. Here PyG adds a loop even where there is one."""
    if matrix.shape != (nodes, nodes):
        raise ValueError(f"the sparse matrix has shape {tuple(matrix.shape)} for {nodes} nodes")
    listed = matrix.to_sparse_coo().coalesce()
    edge_index, weights = listed.indices().flip(0), listed.values().float()
    if loop_weight == 0:
        return edge_index, weights
    loops = torch.arange(nodes, device=matrix.device).expand(2, nodes)
    loop_weights = weights.new_full((nodes,), loop_weight)
    return torch.cat([edge_index, loops], 1), torch.cat([weights, loop_weights])


def _loop_weights(
    receivers: Tensor, weights: Tensor, is_loop: Tensor, nodes: int, default: float
) -> Tensor:
    """The weight of each node's last loop. Plain assignment would let threads race for that."""
    numbers = torch.arange(1, len(weights) + 1, device=weights.device) * is_loop
    last = numbers.new_zeros(nodes).scatter_reduce(0, receivers.long(), numbers, "amax")
    fixed = weights.detach()
    found = torch.cat([fixed.new_full((1,), default), fixed]).index_select(0, last)
    if not weights.requires_grad:
        return found
    # This adds zeros, and gives the gradient to every loop of the node, as PyG does.
    return found.index_add(0, receivers, (weights - fixed) * is_loop)


def normalized(
    senders: Tensor, receivers: Tensor, weights: Tensor, nodes: int, loop_weight: float
) -> Tensor:
    """A value per edge and then, unless `loop_weight` is 0, one for each node's loop.

    The loops that were listed get the value 0, so that no shape depends on the data.
    """
    degrees = weights.new_zeros(nodes)
    if loop_weight != 0:
        is_loop = senders == receivers
        degrees = _loop_weights(receivers, weights, is_loop, nodes, loop_weight)
        weights = weights.masked_fill(is_loop, 0)
    loops = degrees
    degrees = degrees.index_add(0, receivers, weights)
    is_isolated = degrees == 0
    scale = degrees.masked_fill(is_isolated, 1).rsqrt().masked_fill(is_isolated, 0)
    values = scale.index_select(0, senders) * weights * scale.index_select(0, receivers)
    return values if loop_weight == 0 else torch.cat([values, scale * loops * scale])
