"""The operators as PyTorch's compiler sees them."""

import pytest
import torch

from gcn_cuda.torch._ops import convolve, convolve_backward
from problems import assert_agree, layer_pair, outputs_and_gradients, random_edges


@pytest.mark.parametrize(("inputs", "outputs", "weighted"), [(9, 12, True), (7, 5, False)])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
def test_opcheck(device, inputs, outputs, weighted, dtype):
    def leaf(*shape):
        return torch.randn(shape, device=device, requires_grad=True)

    edge_index, _ = random_edges(0, device=device)
    x, weight, values = leaf(40, inputs), leaf(outputs, inputs), leaf(190) if weighted else None
    x = x.detach().to(dtype).requires_grad_()
    arguments = (x, weight, leaf(outputs), values, edge_index, True, True, False, False, True)
    torch.library.opcheck(convolve, arguments)

    y, saved, ticket = convolve(*arguments)
    tensors = [None if given is None else given.detach() for given in (y, x, weight, values, saved)]
    torch.library.opcheck(convolve_backward, (*tensors, ticket, False, True, True, weighted))


@pytest.mark.parametrize("weighted", [False, True])
def test_compiles_whole_and_follows_the_graph(device, weighted):
    ours, theirs = layer_pair(5, 7, device)
    torch.compiler.reset()
    compiled = torch.compile(ours, fullgraph=True, dynamic=True)
    for seed, nodes in enumerate([40, 40, 57]):
        edge_index, weights = random_edges(seed, nodes, 4 * nodes, device)
        if device == "cuda":
            weights[21] = weights[22]  # There, PyG keeps any one of a node's loops.
        arguments = torch.randn(nodes, 5, device=device), edge_index, weights if weighted else None
        expected = outputs_and_gradients(theirs, *arguments)
        assert_agree(outputs_and_gradients(compiled, *arguments), expected)


def test_compiles_whole_under_autocast(device):
    ours, _ = layer_pair(5, 7, device)
    torch.compiler.reset()
    compiled = torch.compile(ours, fullgraph=True)
    arguments = torch.randn(40, 5, device=device), random_edges(0, device=device)[0]
    with torch.autocast(device, torch.bfloat16):
        expected = outputs_and_gradients(ours, *arguments)
        assert_agree(outputs_and_gradients(compiled, *arguments), expected)
