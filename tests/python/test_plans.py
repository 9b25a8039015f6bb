"""A changed graph never meets a stale plan, and plans do not pile up."""

import gc
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from gcn_cuda.torch import _plans, clear_cache, set_cache_limit
from problems import assert_agree, layer_pair, outputs_and_gradients, random_edges


@pytest.fixture(autouse=True)
def plans_made(monkeypatch):
    clear_cache()
    gc.collect()
    made, make = [], _plans.KnownGraph._make
    monkeypatch.setattr(
        _plans.KnownGraph, "_make", lambda *arguments: made.append(1) or make(*arguments)
    )
    monkeypatch.setattr(_plans._cache, "most_bytes", _plans._cache.most_bytes)
    return made


@pytest.mark.parametrize("cached", [False, True])
@pytest.mark.parametrize("inference", [False, True])
@pytest.mark.parametrize(
    "view", [lambda edges: edges, lambda edges: edges.data, lambda edges: edges.numpy()]
)
def test_sees_an_edit_of_one_number(cached, inference, view):
    ours, theirs = layer_pair()
    ours.cached = cached
    x = torch.randn(40, 7)
    with torch.inference_mode(inference):
        edge_index, weights = random_edges(0)
        for given in (None, weights):
            for node in (5, 39):
                view(edge_index)[1, 77] = node
                view(weights)[78] = node
                assert_agree([ours(x, edge_index, given)], [theirs(x, edge_index, given)])


def test_tells_apart_what_shares_edges_or_an_address(device):
    for seed in range(3):
        edge_index, _ = random_edges(seed, device=device)
        for nodes in (40, 41):
            for options in ({}, {"flow": "target_to_source"}, {"add_self_loops": False}):
                ours, theirs = layer_pair(device=device, **options)
                x = torch.randn(nodes, 7, device=device)
                assert_agree([ours(x, edge_index)], [theirs(x, edge_index)])
        del edge_index


def test_backward_uses_the_graph_of_its_forward_pass(device):
    gradients = []
    for layer in layer_pair(5, 7, device):
        edge_index, _ = random_edges(0, device=device)
        x, total = torch.linspace(-1, 1, 200, device=device).view(40, 5).requires_grad_(), 0
        for seed in range(3):
            edge_index.copy_(random_edges(seed)[0])
            total = total + layer(x, edge_index).square().sum()
        clear_cache()
        gc.collect()
        gradients.append(torch.autograd.grad(total, [x, *layer.parameters()]))
    assert_agree(*gradients)


def test_new_weights_and_copies_of_the_edges_need_no_new_plan(device, plans_made):
    ours, _ = layer_pair(device=device)
    edge_index, weights = random_edges(0, device=device)
    x = torch.randn(40, 7, device=device)
    for step in range(1, 4):
        outputs_and_gradients(ours, x, edge_index.clone(), step * weights)
    assert len(plans_made) == 1


def test_the_cache_is_bounded_in_graphs_and_in_bytes():
    ours, _ = layer_pair()
    for seed in range(40):
        ours(torch.randn(40, 7), random_edges(seed)[0]).sum().backward()
    assert len(_plans._alive) == 16
    set_cache_limit(0)
    assert len(_plans._alive) == 2
    clear_cache()
    assert len(_plans._alive) == 0


def test_results_do_not_depend_on_the_threads(plans_made):
    ours, _ = layer_pair(64, 64)
    arguments = torch.randn(3000, 64), random_edges(0, 3000, 20_000)[0]
    before, results = torch.get_num_threads(), []
    for threads in (1, 3):
        torch.set_num_threads(threads)
        results.append(outputs_and_gradients(ours, *arguments))
    torch.set_num_threads(before)
    assert_agree(*results, tolerance=0)
    assert len(plans_made) == 2


def test_threads_and_streams_share_no_scratch(device):
    ours, _ = layer_pair(64, 16, device)
    edge_index, weights = random_edges(0, 3000, 20_000, device)
    inputs = torch.randn(12, 3000, 64, device=device)

    def run(x):
        return outputs_and_gradients(ours, x, edge_index, weights)[:2]

    def run_on_a_stream(x):
        with torch.cuda.stream(stream := torch.cuda.Stream()):
            stream.wait_stream(torch.cuda.default_stream())
            results = run(x)
        stream.synchronize()
        return results

    expected = [run(x) for x in inputs]
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(run_on_a_stream if device == "cuda" else run, inputs)
        for pair in zip(found, expected, strict=True):
            assert_agree(*pair)
