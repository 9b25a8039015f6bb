"""Writes the pyg-* files beside it with PyTorch Geometric: weights, a graph and PyG's outputs."""

from pathlib import Path

import torch
from safetensors.torch import save_file

# PyG 2.8 scripts its pooling classes on import, and PyTorch 2.16 no longer has TorchScript.
if not hasattr(torch.jit, "script"):
    torch.jit.script = lambda unchanged: unchanged

from torch_geometric.data import Data
from torch_geometric.nn import GCNConv
from torch_geometric.transforms import NormalizeFeatures
from torch_geometric.utils import to_undirected

FOLDER = Path(__file__).parent
# Directed, with a repeated edge, a loop, a repeated loop, and a node that has no edge.
EDGES = [(0, 1), (0, 1), (1, 2), (2, 1), (2, 0), (3, 3), (3, 0), (4, 4), (4, 4), (4, 2), (1, 4)]
NODES = 6


def write_table(name, header, rows):
    lines = [header, *(",".join(f"{value:.9g}" for value in row) for row in rows)]
    (FOLDER / f"pyg-{name}.csv").write_text("\n".join(lines) + "\n")


def write_by_node(name, header, matrix):
    write_table(name, header, ([node, *row] for node, row in enumerate(matrix.tolist())))


torch.manual_seed(0)
model = torch.nn.ModuleDict(
    {"conv1": GCNConv(3, 5), "conv2": GCNConv(5, 4, bias=False), "conv10": GCNConv(4, 2)}
)
for parameter in model.parameters():
    torch.nn.init.normal_(parameter, std=0.6)
save_file(model.state_dict(), FOLDER / "pyg-weights.safetensors", metadata={"format": "pt"})


def probabilities(x, edge_index, activation):
    x = activation(model["conv1"](x, edge_index))
    x = activation(model["conv2"](x, edge_index))
    return model["conv10"](x, edge_index).softmax(dim=1)


features = torch.rand(NODES, 3) + 0.5
features[0, 0] = 0  # NormalizeFeatures first subtracts the least value.
edges = torch.tensor(EDGES).T
write_table("edges", "source,target", EDGES)
write_by_node("features", "id,a,b,c", features)
write_by_node("directed-relu", "id,p_0,p_1", probabilities(features, edges, torch.relu))
scaled = NormalizeFeatures()(Data(x=features)).x
outputs = probabilities(scaled, to_undirected(edges), torch.tanh)
write_by_node("undirected-tanh-row", "id,p_0,p_1", outputs)
