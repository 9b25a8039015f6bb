"""The training task that every peer gets, from the arrays of its job."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from ..files import read_csr
from ..graphs import normalised, scale_rows
from .records import Job

# Forward, backward and Adam. It returns the loss before the update.
Step = Callable[[], torch.Tensor]


@dataclass(frozen=True)
class Peer:
    step: Step
    infer: Callable[[], torch.Tensor]  # Every node's logits, if nodes are what is predicted.


def standardised(values: np.ndarray) -> np.ndarray:
    spread = values.std(axis=0)
    return (values - values.mean(axis=0)) / np.where(spread > 0, spread, 1)


class Problem:
    """Of graphs and of samples it holds only those that train, as a loader's batch would."""

    def __init__(self, path: Path, job: Job, device: str) -> None:
        self.job = job
        self.device = torch.device(device)
        self.on_gpu = device == "cuda"
        with np.load(path) as arrays:
            names = [f"relation{index}" for index in range(job.relations)] or ["adj"]
            self.graphs = [read_csr(arrays, name) for name in names]
            self.features = (
                read_csr(arrays, "attr") if job.sparse_features else arrays.get("attr_matrix")
            )
            self.labels = arrays["labels"]
            self.train, self.test = arrays["idx_train"], arrays["idx_test"]
            self.owners = arrays.get("owners")  # The graph of each node.

        if job.sparse_features:
            scale_rows(self.features, 1 / np.maximum(abs(self.features).sum(axis=1), 1e-12))
        if job.design.task == "graph":
            kept = np.flatnonzero(np.isin(self.owners, self.train))
            self.graphs, self.features = [self.graphs[0][kept][:, kept]], self.features[kept]
            self.owners = np.searchsorted(self.train, self.owners[kept])
        if job.design.task == "sample":
            self.features = standardised(self.features[self.train])[..., None]

        self.adjacencies = [normalised(graph) for graph in self.graphs]
        self.adjacency = self.adjacencies[0]
        self.nodes: int = self.adjacency.shape[0]
        self.predicts_values: bool = self.labels.dtype.kind == "f"
        inputs = self.nodes if job.featureless else self.features.shape[-1]
        self.widths: list[int] = [inputs, *job.hidden]
        if job.design.task != "link":
            self.widths.append(1 if self.predicts_values else int(self.labels.max()) + 1)

    def tensor(self, array: np.ndarray, dtype: torch.dtype = torch.float32) -> torch.Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self.device, dtype)

    def train_labels(self) -> torch.Tensor:
        labels = self.labels[self.train]
        if self.predicts_values:
            return self.tensor(standardised(labels)[:, None])
        return self.tensor(labels, torch.int64)

    def test_accuracy(self, logits: torch.Tensor) -> float | None:
        if not torch.isfinite(logits).all():
            raise FloatingPointError("training diverged")
        right = logits.argmax(dim=1).cpu().numpy()[self.test] == self.labels[self.test]
        return float(right.mean()) if len(right) else None


def training_step(
    job: Job,
    loss: Callable[[], torch.Tensor],
    decayed: Sequence[torch.Tensor],
    parameters: Iterable[torch.Tensor],
    **adam_options: bool,
) -> Step:
    groups = [
        {"params": decayed, "weight_decay": job.weight_decay},
        {"params": [tensor for tensor in parameters if tensor not in set(decayed)]},
    ]
    adam = torch.optim.Adam(groups, lr=job.lr, **adam_options)

    def step() -> torch.Tensor:
        adam.zero_grad()
        value = loss()
        value.backward()
        adam.step()
        return value.detach()

    return step
