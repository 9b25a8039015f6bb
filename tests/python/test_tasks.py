"""Graphs, samples, supports and links."""

import networkx as nx
import numpy as np
import pandas as pd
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


def test_takes_a_tuple_of_graphs_and_a_first_graph_with_no_edges():
    graphs = [nx.path_graph(1 + size % 5) for size in range(20)]
    y = [len(graph) > 2 for graph in graphs]
    model = GCN().fit(tuple(graphs), y=y)
    edges, ones = [list(g.edges) for g in graphs], [np.ones(len(g)) for g in graphs]
    np.testing.assert_array_equal(model.predict_proba(edges, ones), model.predict_proba(graphs))
    with pytest.raises(InputError, match="the data is for the graph task"):
        GCN(task="link").fit(graphs)


def test_a_table_of_samples_is_matched_by_its_index_and_its_columns():
    values = np.random.default_rng(0).normal(size=(30, 4))
    table = pd.DataFrame(values, [f"s{row}" for row in range(30)], list("abcd"))
    y, edges = table["a"] > 0, np.array([[0, 1], [1, 2], [2, 3]])
    expected = GCN().fit(edges, y=y.to_numpy(), samples=values).predict_proba(edges, samples=values)
    for labels in (y[::-1], y.to_dict()):
        model = GCN().fit(edges, y=labels, samples=table)
        found = model.predict_proba(3 - edges, samples=table.iloc[:, ::-1])
        np.testing.assert_allclose(found, expected, atol=1e-5)
    with pytest.raises(InputError, match="names sample 's0'"):
        GCN().fit(edges, y=y, samples=table[1:])
    with pytest.raises(InputError, match="give samples"):
        model.predict(edges, values.T)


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


def test_a_list_of_supports_is_matched_by_position():
    supports = {"odd": EDGES[1::2], "even": EDGES[::2]}
    model = GCN(epochs=5).fit(None, X, Y, supports=supports)
    np.testing.assert_array_equal(
        model.predict_proba(None, X, supports=list(supports.values())),
        model.predict_proba(None, X, supports=dict(reversed(supports.items()))),
    )


def test_supports_with_no_graph_give_the_links_and_the_names():
    halves = [EDGES[1::2], EDGES[::2]]
    model = GCN(task="link", epochs=5).fit(EDGES, X, supports=halves)
    expected = model.missing_links(EDGES, X, supports=halves)
    unordered = [nx.Graph(half.tolist()) for half in halves]
    for supports in (halves, unordered, [halves[0], unordered[1]]):
        model = GCN(task="link", epochs=5).fit(None, X, supports=supports)
        assert model.missing_links(None, X, supports=supports) == expected

    named = [nx.Graph([(f"n{a}", f"n{b}") for a, b in half]) for half in halves]
    model = GCN(task="link", epochs=5).fit(None, supports=named)
    ((one, other, probability),) = model.missing_links(None, supports=named, count=1)
    assert not any(graph.has_edge(one, other) for graph in named)
    found = model.predict_proba(None, supports=named, pairs=(one, other))
    np.testing.assert_allclose(found, [[probability]], atol=1e-5)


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
