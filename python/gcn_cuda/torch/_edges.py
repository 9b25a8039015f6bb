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


def normalized(
    senders: Tensor, receivers: Tensor, weights: Tensor, nodes: int, loop_weight: float
) -> Tensor:
    """A value per edge and then, unless `loop_weight` is 0, one for each node's loop.

    The loops that were listed get the value 0, so that no shape depends on the data. Their weight
    replaces `loop_weight`; of several at one node, the last one's.
    """
    degrees = weights.new_zeros(nodes)
    if loop_weight != 0:
        is_loop = senders == receivers
        # The place after the last node takes the weights of all that are not loops.
        places = torch.where(is_loop, receivers, nodes)
        degrees = weights.new_full((nodes + 1,), loop_weight).index_put((places,), weights)[:-1]
        weights = weights.masked_fill(is_loop, 0)
    loops = degrees
    degrees = degrees.index_add(0, receivers, weights)
    is_isolated = degrees == 0
    scale = degrees.masked_fill(is_isolated, 1).rsqrt().masked_fill(is_isolated, 0)
    values = scale.index_select(0, senders) * weights * scale.index_select(0, receivers)
    return values if loop_weight == 0 else torch.cat([values, scale * loops * scale])
