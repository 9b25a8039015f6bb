"""A PyG script as people write them. The test runs it again with another import."""

import numpy as np
import torch
from scipy import sparse
from torch.nn import functional
from torch_geometric.nn import GCNConv
from torch_geometric.utils import from_scipy_sparse_matrix


class Net(torch.nn.Module):
    def __init__(self, features, classes):
        super().__init__()
        self.conv1 = GCNConv(features, 16, cached=True)
        self.conv2 = GCNConv(16, classes, cached=True)

    def forward(self, x, edge_index):
        x = self.conv1(x, edge_index).relu()
        return self.conv2(functional.dropout(x, 0.5, self.training), edge_index)


def train(path):
    """Returns the model, its probabilities and its test accuracy."""
    file = np.load(path)
    adjacency, features = (
        sparse.csr_matrix((file[f"{n}_data"], file[f"{n}_indices"], file[f"{n}_indptr"]))
        for n in ("adj", "attr")
    )
    edge_index, _ = from_scipy_sparse_matrix(adjacency)
    x, y = torch.tensor(features.toarray()), torch.tensor(file["labels"]).long()
    known, test = file["idx_train"], file["idx_test"]

    torch.manual_seed(0)
    model = Net(x.shape[1], 7)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-4)
    for _ in range(100):
        optimizer.zero_grad()
        functional.cross_entropy(model(x, edge_index)[known], y[known]).backward()
        optimizer.step()
    with torch.no_grad():
        probabilities = model.eval()(x, edge_index).softmax(1)
    return model, probabilities, (probabilities.argmax(1) == y)[test].float().mean().item()
