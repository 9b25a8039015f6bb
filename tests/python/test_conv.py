"""The drop-in against PyG's own layer."""

import copy
import pickle

import pytest
import torch
from torch.nn.utils import prune
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.checkpoint import checkpoint
from torch_geometric import EdgeIndex
from torch_geometric.nn import GCNConv as PygConv

from gcn_cuda import InputError
from gcn_cuda.torch import GCNConv
from problems import assert_agree, layer_pair, outputs_and_gradients, random_edges

OPTIONS = [
    {},
    {"improved": True},
    {"cached": True},
    {"add_self_loops": False},
    {"normalize": False},
    {"bias": False},
    {"flow": "target_to_source"},
    {"flow": "target_to_source", "improved": True, "bias": False},
    {"flow": "target_to_source", "normalize": False},
]


def assert_same(ours, theirs, *arguments, tolerance=1e-5):
    found, expected = (outputs_and_gradients(layer, *arguments) for layer in (ours, theirs))
    assert_agree(found, expected, tolerance)


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("weighted", [False, True])
def test_outputs_and_all_gradients_agree(device, options, weighted):
    for seed, widths in enumerate([(7, 5), (5, 7), (16, 16), (1, 1), (3, 130), (300, 33)]):
        edge_index, weights = random_edges(seed, device=device)
        if device == "cuda":
            weights[21] = weights[22]  # There, PyG keeps any one of a node's loops.
        ours, theirs = layer_pair(*widths, device, **options)
        x = torch.randn(40, widths[0], device=device)
        assert_same(ours, theirs, x, edge_index, weights if weighted else None)


@pytest.mark.parametrize("weighted", [False, True])
def test_a_large_graph_with_a_hub_agrees_when_reordered(device, weighted):
    torch.manual_seed(0)
    nodes = 20_000
    sources = torch.randint(nodes, (4 * nodes,))
    targets = (sources + 500 * torch.randint(1, 40, sources.shape)) % nodes
    targets[:3000] = 0
    edge_index = torch.stack([sources, targets])[:, sources != targets].to(device)
    weights = torch.rand(edge_index.shape[1], device=device) if weighted else None
    ours, theirs = layer_pair(128, 128, device, cached=True)
    assert_same(ours, theirs, torch.randn(nodes, 128, device=device), edge_index, weights)


def test_the_last_loop_counts_however_threads_share_the_edges():
    edge_index, weights = random_edges(0, nodes=2000, edges=100_000)
    edge_index[:, 49_990:50_010] = 7
    assert_same(*layer_pair(), torch.randn(2000, 7), edge_index.int(), weights)


@pytest.mark.parametrize("nodes", [0, 3])
def test_takes_a_graph_with_no_edges(device, nodes):
    for options in ({}, {"normalize": False}):
        for weights in (None, torch.empty(0, device=device)):
            edge_index = torch.empty(2, 0, dtype=torch.int64, device=device)
            x = torch.randn(nodes, 7, device=device)
            assert_same(*layer_pair(device=device, **options), x, edge_index, weights)


def test_negative_weights_need_no_norm():
    edge_index, weights = random_edges(0)
    assert_same(*layer_pair(normalize=False), torch.randn(40, 7), edge_index, weights - 1)


@pytest.mark.parametrize("layout", [torch.sparse_coo, torch.sparse_csr], ids=str)
@pytest.mark.parametrize("options", OPTIONS[:5], ids=str)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_takes_a_sparse_matrix(device, layout, options):
    matrix = torch.sparse_coo_tensor(*random_edges(0, device=device), (40, 40)).coalesce()
    x = torch.randn(40, 7, device=device)
    assert_same(*layer_pair(device=device, **options), x, matrix.to_sparse(layout=layout))


def test_takes_other_forms_of_x_and_of_edges(device):
    edge_index, _ = random_edges(0, device=device)
    ours, theirs = layer_pair(device=device)
    x = torch.randn(2, 3, 40, 14, device=device)
    for view in (x[..., :7], x[0, 0, :, ::2], x[0, 0, :1, 1:8].expand(40, 7)):
        assert_same(ours, theirs, view, edge_index)
    x = x[0, 0, :, :7].relu()
    expected = theirs(x, edge_index)
    for edges in (edge_index.int(), edge_index.t().contiguous().t(), EdgeIndex(edge_index)):
        assert_agree([ours(x, edges)], [expected])
    assert_agree([ours(x.to_sparse(), edge_index)], [expected])
    assert_same(*layer_pair(device=device, node_dim=0), x, edge_index)


@pytest.mark.parametrize("inputs", [7, -1])
def test_a_seed_gives_pygs_weights(inputs):
    states = []
    for kind in (GCNConv, PygConv):
        torch.manual_seed(3)
        layer = kind(inputs, 5)
        layer(torch.ones(40, 7), random_edges(0)[0])
        states.append((copy.deepcopy(layer.state_dict()), torch.rand(1)))
    assert list(states[0][0]) == list(states[1][0])
    torch.testing.assert_close(states[0], states[1], rtol=0, atol=0)


def test_state_passes_both_ways_and_through_copies():
    ours, theirs = layer_pair()
    arguments = torch.randn(40, 7), random_edges(0)[0]
    expected = ours(*arguments)
    lazy, back = GCNConv(-1, 5), PygConv(7, 5)
    lazy.load_state_dict(theirs.state_dict())
    back.load_state_dict(ours.state_dict())
    for layer in (lazy, back, copy.deepcopy(ours), pickle.loads(pickle.dumps(ours))):
        assert_agree([layer(*arguments)], [expected])
    assert repr(ours) == repr(theirs)
    assert (lazy.lin.in_channels, lazy.lin.out_channels) == (7, 5)


def test_hooks_on_the_weights_run():
    layers = layer_pair()
    for layer in layers:
        prune.l1_unstructured(layer.lin, "weight", 0.5)
        layer.lin.weight_orig.data *= 2
    assert_same(*layers, torch.randn(40, 7), random_edges(0)[0])


@pytest.mark.parametrize(
    "options", [{}, {"bias": False}, {"normalize": False, "bias": False}], ids=str
)
@pytest.mark.parametrize("x_type", [torch.float32, torch.bfloat16], ids=str)
@pytest.mark.parametrize("weighted", [False, True])
def test_autocast_and_bf16_parameters_give_pygs_types(device, options, x_type, weighted):
    edge_index, weights = random_edges(0, device=device)
    weights[21] = weights[22]  # On a GPU, PyG keeps any one of a node's loops.
    graph = edge_index, weights if weighted else None
    for widths in [(7, 5), (3, 9), (16, 16), (24, 130)]:
        ours, theirs = layer_pair(*widths, device, **options)
        x = torch.randn(40, widths[0], device=device).to(x_type)
        with torch.autocast(device, torch.bfloat16):
            assert ours(x, *graph).dtype == theirs(x, *graph).dtype
            assert_same(ours, theirs, x, *graph, tolerance=3e-2)
        ours, theirs, x = ours.bfloat16(), theirs.bfloat16(), x.bfloat16()
        assert ours(x, *graph).dtype == theirs(x, *graph).dtype
        assert_same(ours, theirs, x, *graph, tolerance=3e-2)


def test_bf16_rows_are_never_converted(device):
    layer = GCNConv(8, 16).to(device, torch.bfloat16)
    x = torch.randn(40, 8, device=device).bfloat16().requires_grad_()
    edge_index, _ = random_edges(0, device=device)
    converted = []

    class Conversions(TorchDispatchMode):
        def __torch_dispatch__(self, operator, types, arguments=(), keywords=None):
            if operator == torch.ops.aten._to_copy.default:
                converted.append(len(arguments[0]))
            return operator(*arguments, **(keywords or {}))

    with Conversions():
        y = layer(x, edge_index)
        y.backward(torch.ones_like(y))
    assert y.dtype == x.grad.dtype == layer.lin.weight.grad.dtype == torch.bfloat16
    assert set(converted) == {16}  # The parameters and their gradients.


def test_fp16_autocast_keeps_full_precision(device):
    ours, _ = layer_pair(device=device)
    arguments = torch.randn(40, 7, device=device), *random_edges(0, device=device)
    exact = outputs_and_gradients(ours, *arguments)
    with torch.autocast(device, torch.float16):
        assert_agree(outputs_and_gradients(ours, *arguments), exact)


def test_works_under_checkpointing_and_saved_tensor_hooks():
    ours, theirs = layer_pair(5, 7)
    x, (edge_index, _) = torch.randn(40, 5), random_edges(0)
    expected = outputs_and_gradients(theirs, x, edge_index)
    with torch.autograd.graph.saved_tensors_hooks(torch.clone, torch.clone):
        assert_agree(outputs_and_gradients(ours, x, edge_index), expected)
    plain = ours.forward
    ours.forward = lambda *arguments: checkpoint(plain, *arguments, use_reentrant=False)
    assert_agree(outputs_and_gradients(ours, x, edge_index), expected)


def test_refuses_what_it_cannot_do():
    x, (edge_index, weights) = torch.randn(40, 7), random_edges(0)
    layer = GCNConv(7, 5)
    for error, words, call in [
        (NotImplementedError, "only adds", lambda: GCNConv(7, 5, aggr="max")),
        (ValueError, "flow", lambda: GCNConv(7, 5, flow="up")),
        (ValueError, "normalize", lambda: GCNConv(7, 5, add_self_loops=True, normalize=False)),
        (ValueError, "bipartite", lambda: layer((x, x), edge_index)),
        (TypeError, "float64", lambda: layer(x.double(), edge_index)),
        (TypeError, "float64", lambda: layer(x, edge_index, weights.double())),
        (TypeError, "list", lambda: layer(x, edge_index.tolist())),
        (ValueError, "integers", lambda: layer(x, edge_index.float())),
        (ValueError, r"\(2, E\)", lambda: layer(x, edge_index.t())),
        (ValueError, "149 edge weights", lambda: layer(x, edge_index, weights[1:])),
        (InputError, "x has shape", lambda: layer(x[:, :6], edge_index)),
        (InputError, "outside 0 to 19", lambda: layer(x[:20], edge_index)),
        (InputError, "has -1", lambda: layer(x, edge_index - 1)),
        (InputError, "has 4294967296", lambda: layer(x, edge_index + 2**32)),
        (NotImplementedError, "meta", lambda: layer(x.to("meta"), edge_index)),
    ]:
        with pytest.raises(error, match=words):
            call()


def test_refuses_other_derivatives():
    x, (edge_index, _) = torch.randn(40, 7, requires_grad=True), random_edges(0)
    layer = GCNConv(7, 5)
    (dx,) = torch.autograd.grad(layer(x, edge_index).square().sum(), x, create_graph=True)
    with pytest.raises(RuntimeError, match="convolve_backward"):
        dx.sum().backward()
    with pytest.raises(RuntimeError), torch.no_grad():
        torch.func.jvp(lambda rows: layer(rows, edge_index), (x,), (x,))
    with pytest.raises(RuntimeError), torch.no_grad(), torch.autograd.forward_ad.dual_level():
        layer(torch.autograd.forward_ad.make_dual(x, x), edge_index)
