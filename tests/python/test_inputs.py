"""Every form of the same data gives the same model, and bad data is named."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from torch_geometric.data import Data

from gcn_cuda import GCN, InputError
from problems import communities

EDGES, X, Y = communities()
NODES = len(Y)
ADJACENCY = sparse.coo_array((np.ones(len(EDGES)), EDGES.T), (NODES, NODES))
NAMES = [f"n{node}" for node in range(NODES)]
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def fitted(*data, **arguments):
    return GCN(epochs=5, hidden=8, device="cpu").fit(*data, **arguments)


def assert_same(model, expected):
    np.testing.assert_allclose(model.history_["train_loss"], expected.history_["train_loss"], 1e-5)


def network(kind=nx.Graph, names=NAMES):
    graph = kind()
    graph.add_nodes_from((name, {"x": X[i], "y": Y[i]}) for i, name in enumerate(names))
    graph.add_edges_from((names[a], names[b]) for a, b in EDGES)
    return graph


def test_forms_of_a_graph_agree():
    expected = fitted(EDGES, X, Y)
    for graph in [
        EDGES.T,
        EDGES.astype(float),
        EDGES.tolist(),
        [tuple(edge) for edge in EDGES],
        tuple(EDGES.T),
        torch.tensor(EDGES.T),
        ADJACENCY,
        sparse.csc_matrix(ADJACENCY + ADJACENCY.T),
        ADJACENCY.toarray().astype(bool),
        torch.tensor(ADJACENCY.toarray()).to_sparse_csr(),
        network(),
        network(names=range(NODES)),
        Data(edge_index=torch.tensor(EDGES.T), num_nodes=NODES),
    ]:
        model = fitted(graph, X, Y)
        assert_same(model, expected)
        np.testing.assert_array_equal(model.predict(graph, X), expected.predict(EDGES, X))


def test_forms_of_features_agree():
    expected = fitted(EDGES, X, Y)
    shuffled = pd.DataFrame(X, NAMES).sample(frac=1, random_state=0)
    for x in [
        np.asfortranarray(X),
        X.tolist(),
        sparse.csr_array(X),
        sparse.lil_matrix(X),
        torch.tensor(X, requires_grad=True),
        torch.tensor(X).to_sparse(),
        "x",
        dict(zip(NAMES[::-1], X[::-1], strict=True)),
        shuffled,
    ]:
        assert_same(fitted(network(), x, "y"), expected)


def test_named_features_are_matched_by_name():
    table = pd.DataFrame(X, columns=list("abcdefgh"))
    model = fitted(EDGES, table, Y)
    reordered = model.predict_proba(EDGES, table[list("hgfedcba")])
    np.testing.assert_allclose(reordered, model.predict_proba(EDGES, table), atol=1e-5)


def test_forms_of_weights_and_directions_agree():
    weights = np.linspace(0.1, 3, len(EDGES))
    expected = fitted(EDGES, X, Y, edge_weight=weights)
    graph = network()
    for (a, b), weight in zip(EDGES, weights, strict=True):
        graph.edges[NAMES[a], NAMES[b]].update(weight=weight, other=1)
    data = Data(torch.tensor(X), torch.tensor(EDGES.T), edge_weight=torch.tensor(weights))
    for weighted in (graph, data, sparse.coo_array((weights, EDGES.T), ADJACENCY.shape)):
        assert_same(fitted(weighted, X, Y), expected)
        assert_same(fitted(weighted, X, Y, edge_weight=False), fitted(EDGES, X, Y))
    assert_same(fitted(graph, X, Y, edge_weight="other"), fitted(EDGES, X, Y))

    expected = GCN(epochs=5, hidden=8, device="cpu", directed=True).fit(EDGES, X, Y)
    assert_same(fitted(network(nx.DiGraph), X, Y), expected)
    assert_same(GCN(epochs=5, hidden=8, device="cpu", directed=True).fit(ADJACENCY, X, Y), expected)
    both_ways = expected.predict_proba(ADJACENCY + ADJACENCY.T, X)
    np.testing.assert_array_equal(expected.predict_proba(network(), X), both_ways)


def test_forms_of_missing_labels_agree():
    gap = np.arange(NODES) % 7 == 0
    expected = fitted(EDGES, X, np.where(gap, -1, Y))
    assert not gap[np.concatenate(list(expected.split_.values()))].any()
    words = np.array(["ant", "bee", "cow"])[Y]
    for y, classes in [
        (np.where(gap, np.nan, Y), [0, 1, 2]),
        (np.ma.array(10 * Y + 2, mask=gap), [2, 12, 22]),
        (np.where(gap, "", words), ["ant", "bee", "cow"]),
        (
            [np.nan if g else word for g, word in zip(gap, words, strict=True)],
            ["ant", "bee", "cow"],
        ),
        (pd.Series(words, dtype="string").mask(gap), ["ant", "bee", "cow"]),
        ({node: Y[node] for node in np.flatnonzero(~gap)}, [0, 1, 2]),
        (np.eye(3)[Y] * ~gap[:, None], [0, 1, 2]),
        (np.where(gap, "", words).astype(bytes), ["ant", "bee", "cow"]),
        (torch.tensor(np.where(gap, np.nan, Y + 2**30)), [2**30, 2**30 + 1, 2**30 + 2]),
        (np.where(gap, -1, Y)[:, None], [0, 1, 2]),
    ]:
        model = fitted(EDGES, X, y)
        assert_same(model, expected)
        assert model.classes_.tolist() == classes
    assert fitted(EDGES, X, np.where(Y == 0, -1, 1)).classes_.tolist() == [-1, 1]


def test_forms_of_a_split_agree():
    part = np.arange(NODES) // 40
    masks = {"train": part == 0, "validation": part == 1, "test": part == 2}
    expected = fitted(EDGES, X, Y, **masks)
    assert expected.split_["test"].tolist() == list(range(80, 120))
    tensors = [torch.tensor(given) for given in (X, EDGES.T, Y, *masks.values())]
    keys = ("x", "edge_index", "y", "train_mask", "val_mask", "test_mask")
    for model in [
        fitted(EDGES, X, Y, train=range(40), validation=np.arange(40, 80), test=list(part == 2)),
        fitted(EDGES, X, Y, validation=masks["validation"], test=masks["test"]),
        fitted(EDGES, X, Y, **{name: mask.astype(np.uint8) for name, mask in masks.items()}),
        fitted(network(), X, Y, train=NAMES[:40], validation=NAMES[40:80], test=NAMES[80:]),
        fitted(Data(**dict(zip(keys, tensors, strict=True)))),
    ]:
        assert_same(model, expected)
        assert model.scores_ == expected.scores_


def test_the_callers_arrays_are_left_alone():
    matrix = sparse.csr_array(([1.0, 0, 2, 2], [2, 0, 1, 1], [0, 4, 4, 4]), (3, 3))
    fitted(matrix, matrix, [0, 1, 1])
    assert (matrix.indices.tolist(), matrix.data.tolist()) == ([2, 0, 1, 1], [1, 0, 2, 2])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"graph": EDGES + 2**32}, "has 4294967296"),
        ({"graph": EDGES - 1}, "has -1"),
        ({"graph": EDGES + 0.5}, "whole numbers"),
        ({"graph": np.eye(2)}, "2 x 2"),
        ({"graph": np.ones((5, 3))}, "neither pairs"),
        ({"graph": "cora"}, "neither pairs"),
        ({"graph": sparse.eye(3, 4)}, "square"),
        ({"graph": network(names=range(NODES)[::-1])}, "out of order"),
        ({"graph": network(), "y": "kind"}, "no node has that attribute"),
        ({"graph": network(), "y": {"stranger": 1}}, "stranger"),
        ({"graph": network(), "train": ["stranger"]}, "stranger"),
        ({"graph": ADJACENCY, "x": X[1:]}, "119 rows of features"),
        ({"x": np.where(X > 2, np.nan, X)}, "is nan"),
        ({"x": X.astype(str)}, "real numbers"),
        ({"y": pd.Series(Y, range(1, NODES + 1))}, "node 120"),
        ({"y": None}, "no labels"),
        ({"y": [None] * NODES}, "no labels"),
        ({"y": Y[1:]}, "119 labels"),
        ({"y": ["a", *Y[1:]]}, "mixes"),
        ({"edge_weight": []}, "0 values"),
        ({"edge_weight": -np.ones(len(EDGES))}, "weight -1"),
        ({"train": Y[1:] == 0}, "mask has shape"),
        ({"train": [0, 1], "test": [1]}, "again in the test set"),
        ({"train": []}, "to train on"),
    ],
)
def test_bad_data_is_named(change, words):
    with pytest.raises(InputError, match=words):
        fitted(**{"graph": EDGES, "x": X, "y": Y, **change})
