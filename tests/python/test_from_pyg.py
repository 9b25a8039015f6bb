"""Moving a script, or a trained model, from PyG."""

import csv
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from torch_geometric.nn import GCNConv, Sequential

import gcn_cuda.torch
import pyg_cora
from problems import random_edges


@pytest.fixture(scope="module")
def trained(cora_file):
    return pyg_cora.train(cora_file)


def predictions(command, folder, model, *data):
    save_file(model.state_dict(), folder / "pyg.safetensors")
    command("gcn", "predict", folder / "pyg.safetensors", *data, "--out", folder / "out.csv")
    with (folder / "out.csv").open() as file:
        _, *rows = csv.reader(file)
    return np.array(sorted([float(cell) for cell in row] for row in rows))[:, 1:]


def test_a_cora_script_needs_only_another_import(trained, cora_file):
    text = Path(pyg_cora.__file__).read_text()
    script = {}
    exec(text.replace("from torch_geometric.nn import", "from gcn_cuda.torch import"), script)
    model, probabilities, accuracy = script["train"](cora_file)
    assert isinstance(model.conv1, gcn_cuda.torch.GCNConv)
    assert accuracy > 0.79
    assert accuracy == pytest.approx(trained[2], abs=0.003)
    assert (probabilities - trained[1]).abs().mean() < 1e-3


def test_a_pyg_model_predicts_the_same_from_cpp(trained, cora_file, command, tmp_path):
    model, probabilities, _ = trained
    found = predictions(command, tmp_path, model, cora_file, "--undirected")
    np.testing.assert_array_equal(found[:, 0], probabilities.argmax(1))
    np.testing.assert_allclose(found[:, 1:], probabilities, atol=1e-5)


@pytest.mark.parametrize("weighted", [False, True])
def test_cpp_gives_a_directed_graph_pygs_meaning(command, tmp_path, weighted):
    torch.manual_seed(0)
    step = "x, edge_index, edge_weight -> x"
    layers = [(GCNConv(4, 9), step), torch.nn.ReLU(), (GCNConv(9, 3), step)]
    model = Sequential("x, edge_index, edge_weight", layers)
    x, (edge_index, weights) = torch.randn(40, 4), random_edges(0)
    # PyG keeps one of a node's repeated loops, and the library adds them up.
    kept = edge_index[0] != edge_index[1]
    kept[20:22] = True
    edge_index, weights = edge_index[:, kept], weights[kept] if weighted else None
    columns = [*edge_index.tolist(), *([weights.tolist()] if weighted else [])]
    with (tmp_path / "edges.csv").open("w") as file:
        csv.writer(file).writerows(zip(*columns, strict=True))
    np.save(tmp_path / "x.npy", x.numpy())

    files = ("--edges", tmp_path / "edges.csv", "--features", tmp_path / "x.npy")
    found = predictions(command, tmp_path, model, *files, "--directed")
    expected = model(x, edge_index, weights).softmax(1).detach()
    np.testing.assert_allclose(found[:, 1:], expected, atol=1e-5)

    loaded = gcn_cuda.GCN.load(tmp_path / "pyg.safetensors", activation="tanh")
    found = loaded.predict_proba(edge_index, x, edge_weight=weights)
    hidden = model[0](x, edge_index, weights).tanh()
    expected = model[2](hidden, edge_index, weights).softmax(1).detach()
    np.testing.assert_allclose(found, expected, atol=1e-5)
    with pytest.raises(ValueError, match="hidden cannot be stated"):
        gcn_cuda.GCN.load(tmp_path / "pyg.safetensors", hidden=3)
