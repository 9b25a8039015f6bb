"""Seeded random graphs, and layers to compare."""

import numpy as np
import torch
from torch_geometric.nn import GCNConv as PygConv

from gcn_cuda.torch import GCNConv


def random_edges(seed, nodes=40, edges=150, device="cpu"):
    """Directed, with repeated edges, single and repeated loops, and isolated nodes."""
    generator = torch.Generator().manual_seed(seed)
    edge_index = torch.randint(nodes - 2, (2, edges), generator=generator)
    edge_index[:, :10] = edge_index[:, 10:20]
    edge_index[:, 20:24] = torch.tensor([1, 2, 2, 3])
    weights = 0.1 + 2 * torch.rand(edges, generator=generator)
    return edge_index.to(device), weights.to(device)


def layer_pair(inputs=7, outputs=5, device="cpu", **options):
    torch.manual_seed(0)
    ours, theirs = GCNConv(inputs, outputs, **options), PygConv(inputs, outputs, **options)
    if theirs.bias is not None:
        torch.nn.init.normal_(theirs.bias)
    ours.load_state_dict(theirs.state_dict())
    return ours.to(device), theirs.to(device)


def outputs_and_gradients(layer, x, edge_index, weights=None):
    """The output, then the gradients of x, of the weights if any, and of the parameters."""
    leaves = [given.detach().requires_grad_() for given in (x, weights) if given is not None]
    y = layer(leaves[0], edge_index, *leaves[1:])
    dy = torch.randn(y.shape, generator=torch.Generator().manual_seed(1)).to(y)
    return [y, *torch.autograd.grad(y, [*leaves, *layer.parameters()], dy)]


def assert_agree(ours, theirs, tolerance=1e-5):
    """Each element is within the tolerance, relative to the largest. NaN fails."""
    for mine, expected in zip(ours, theirs, strict=True):
        largest = float(expected.detach().abs().max()) if expected.numel() else 0
        torch.testing.assert_close(mine, expected, rtol=0, atol=tolerance * largest)


def communities(seed=0, nodes=120, classes=3):
    """Edges as E x 2, features and classes that a GCN can learn."""
    rng = np.random.default_rng(seed)
    y = np.arange(nodes) % classes
    sources = rng.integers(nodes, size=4 * nodes)
    targets = (sources + classes * rng.integers(1, nodes // classes, size=4 * nodes)) % nodes
    x = np.eye(8)[y] + 0.5 * rng.normal(size=(nodes, 8))
    return np.unique(np.sort(np.stack([sources, targets], 1)), axis=0), x, y
