import json
import os
import pickle
import signal
import threading

import networkx as nx
import numpy as np
import pytest
from safetensors.numpy import load_file

import gcn_cuda
from gcn_cuda import GCN, InputError
from problems import communities

EDGES, X, Y = communities()


def test_learns_words_and_gives_them_back(device):
    words = np.array(["cow", "ant", "bee"])[Y]
    model = GCN(hidden=[16, 8], device=device).fit(EDGES, X, words)
    assert model.classes_.tolist() == ["ant", "bee", "cow"]
    assert np.mean(model.predict(EDGES, X) == words) > 0.95
    probabilities = model.predict_proba(EDGES, X)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-6)
    assert model.embed(EDGES, X).shape == (120, 8)
    logits = np.exp(model.embed(EDGES, X, layer=2))
    np.testing.assert_allclose(logits / logits.sum(axis=1)[:, None], probabilities, atol=1e-6)
    assert repr(model) == f"GCN(hidden=[16, 8], device={device!r})"


def test_karate_from_two_labels_and_no_features():
    graph = nx.karate_club_graph()
    clubs = [club for _, club in graph.nodes(data="club")]
    model = GCN(hidden=16).fit(graph, y={0: clubs[0], 33: clubs[33]})
    assert np.mean(model.predict(graph) == clubs) > 0.9


def test_learns_values_and_several_labels():
    model = GCN().fit(EDGES, X, 100 + 2.5 * Y)
    assert np.abs(model.predict(EDGES, X) - (100 + 2.5 * Y)).mean() < 0.5
    with pytest.raises(InputError, match="no probabilities"):
        model.predict_proba(EDGES, X)
    flags = np.stack([Y > 0, Y > 1], axis=1)
    assert np.mean(GCN().fit(EDGES, X, flags).predict(EDGES, X) == flags) > 0.95


@pytest.mark.parametrize("y", [Y, 10 * Y + 2, Y == 0, Y / 2, np.array(["01", "1", "é"])[Y]])
def test_a_saved_or_pickled_model_is_the_same(tmp_path, y):
    options = {
        "target": "class",
        "hidden": np.int64(5),
        "bias": np.True_,
        "norm": "row",
        "class_weights": "balanced",
    }
    model = GCN(epochs=20, **options).fit(EDGES, X, y)
    model.save(tmp_path / "model")
    for copy in (GCN.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.predict(EDGES, X), model.predict(EDGES, X), strict=True)
        np.testing.assert_array_equal(copy.embed(EDGES, X), model.embed(EDGES, X))
        np.testing.assert_array_equal(copy.fit(EDGES, X, y).embed(EDGES, X), model.embed(EDGES, X))
    with pytest.raises(OSError, match="model"):
        model.save(tmp_path / "model")
    model.save(tmp_path / "model", overwrite=True)


def test_trains_the_commands_model(data_dir, command, tmp_path):
    report = json.loads(command("gcn", "train", "planetoid/cora", "--out", tmp_path, "--json"))
    data = gcn_cuda.load_dataset("planetoid/cora")
    model = GCN("paper").fit(data)
    assert model.scores_["test"]["accuracy"] == pytest.approx(report["test_accuracy"])
    model.save(tmp_path / "ours")
    np.testing.assert_equal(load_file(tmp_path / "ours"), load_file(tmp_path / "model.safetensors"))
    loaded = GCN.load(tmp_path / "model.safetensors")
    np.testing.assert_array_equal(loaded.predict(data), model.predict(data))


def test_other_threads_run_and_ctrl_c_stops_training():
    model = GCN(epochs=20).fit(EDGES, X, Y)
    before = model.predict_proba(EDGES, X)
    # Left alone, this would train for many minutes.
    model.epochs, model.patience, model.hidden = 10_000_000, 0, [256, 256]
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(EDGES, X, Y)
    signal.signal(signal.SIGINT, handler)
    np.testing.assert_array_equal(model.predict_proba(EDGES, X), before)


def test_warns_of_a_model_that_learnt_nothing():
    with pytest.warns(UserWarning, match="untrained|no better"):
        GCN(epochs=0).fit(EDGES, np.zeros_like(X), Y)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"activation": "swish"}, ValueError, "activation is 'swish'; it must be one of 'relu'"),
        ({"preset": "best"}, ValueError, "preset is 'best'"),
        ({"epochs": 1.5}, ValueError, "epochs is 1.5"),
        ({"dropout": 1}, ValueError, "dropout is 1"),
        ({"class_weights": "equal"}, ValueError, "class_weights is 'equal'"),
        ({"task": "sample"}, ValueError, "the data is for the node task"),
        ({"split": "60/20/20"}, ValueError, "three shares"),
        ({"device": "gpu"}, ValueError, "device is 'gpu'"),
        ({"device": "cuda:99"}, RuntimeError, "cannot use cuda:99"),
        ({"hidden": [1 << 20, 1 << 20]}, MemoryError, "the job needs"),
        ({"lr": 1e30}, ArithmeticError, "epoch"),
    ],
)
def test_errors_are_ours_and_pythons(options, error, words):
    with pytest.raises(error, match=words) as caught:
        GCN(**options).fit(EDGES, X, Y)
    assert isinstance(caught.value, gcn_cuda.Error)


def test_needs_a_model(tmp_path):
    with pytest.raises(InputError, match="not trained"):
        GCN().predict(EDGES, X)
    with pytest.raises(OSError, match="absent"):
        GCN.load(tmp_path / "absent")
