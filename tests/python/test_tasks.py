"""Graphs, samples, supports and links."""

import networkx as nx
import numpy as np
import pytest
import torch
from scipy import sparse
from torch_geometric.data import Batch, Data

from gcn_cuda import GCN, InputError
from problems import communities

EDGES, X, Y = communities()


def test_tells_cycles_from_stars_in_any_form():
    graphs = [make(size) for size in range(5, 25) for make in (nx.cycle_graph, nx.star_graph)]
    y = ["cycle", "star"] * 20
    model = GCN(readout="max").fit(graphs, y=y)
    assert model.predict(graphs).tolist() == y
    assert model.predict(nx.star_graph(30)).tolist() == ["star"]

    edges = [np.array(graph.edges) for graph in graphs]
    ones = [np.ones((len(graph), 1)) for graph in graphs]
    parts = [
        Data(torch.tensor(x), torch.tensor(pairs.T), y=torch.tensor([index % 2]))
        for index, (x, pairs) in enumerate(zip(ones, edges, strict=True))
    ]
    matrices = [nx.to_scipy_sparse_array(graph) for graph in graphs]
    for data in [(edges, ones, y), (matrices, None, y), (parts,), (Batch.from_data_list(parts),)]:
        other = GCN(readout="max").fit(*data)
        np.testing.assert_array_equal(other.predict_proba(*data[:2]), model.predict_proba(graphs))
    with pytest.raises(InputError, match="x of graph 0"):
        GCN().fit(graphs, ones[::-1], y)


def test_classifies_samples_on_one_graph():
    kinds = np.arange(90) % 3
    samples = (kinds[:, None] == Y) + np.random.default_rng(0).normal(size=(90, len(Y)))
    model = GCN().fit(EDGES, y=kinds, samples=samples)
    assert np.mean(model.predict(EDGES, samples=samples[:30]) == kinds[:30]) > 0.9


def test_a_support_is_a_graph_to_normalise_or_a_matrix_as_it_is():
    matrix = sparse.coo_array((np.ones(len(EDGES)), EDGES.T), (120, 120))
    matrix = matrix + matrix.T + sparse.eye(120)
    scale = sparse.diags(np.ravel(matrix.sum(axis=1)) ** -0.5)
    expected = GCN(epochs=20).fit(EDGES, X, Y).predict_proba(EDGES, X)
    for supports in ([EDGES], {"cites": scale @ matrix @ scale}):
        model = GCN(epochs=20).fit(None, X, Y, supports=supports)
        found = model.predict_proba(None, X, supports=supports)
        np.testing.assert_allclose(found, expected, atol=1e-4)


def test_finds_missing_links_within_communities():
    graph = nx.Graph()
    graph.add_nodes_from(f"n{node}" for node in range(120))
    graph.add_edges_from((f"n{a}", f"n{b}") for a, b in EDGES)
    model = GCN(task="link").fit(graph, X)
    assert model.scores_["test"]["auc"] > 0.7
    links = model.missing_links(graph, X, count=10)
    assert len(links) == 10
    assert all(int(a[1:]) % 3 == int(b[1:]) % 3 and not graph.has_edge(a, b) for a, b, _ in links)
    probabilities = model.predict_proba(graph, X, pairs=[(a, b) for a, b, _ in links])
    np.testing.assert_allclose(probabilities[:, 0], [link[2] for link in links], atol=1e-5)
    assert model.embed(graph, X).shape == (120, 16)
    with pytest.raises(InputError, match="needs pairs"):
        model.predict(graph, X)
