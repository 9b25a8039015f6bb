"""The model that gcn_bench's options describe, made of PyG's layers."""

from itertools import pairwise

import torch
from torch.nn import functional

from .geometric import nn
from .layers import GraphArguments, RowPerNode, convolutions, graph_arguments
from .problem import Problem

ACTIVATIONS = {
    "identity": torch.nn.Identity,
    "relu": torch.nn.ReLU,
    "leaky-relu": torch.nn.LeakyReLU,
    "elu": torch.nn.ELU,
    "tanh": torch.nn.Tanh,
    "sigmoid": torch.nn.Sigmoid,
}
NORMS = {"batch": torch.nn.BatchNorm1d, "layer": torch.nn.LayerNorm}
POOLS = {"sum": nn.global_add_pool, "mean": nn.global_mean_pool, "max": nn.global_max_pool}


class Layer(torch.nn.Module):
    """All that comes before the activation."""

    def __init__(
        self,
        parts: list[torch.nn.Module],
        graphs: list[GraphArguments],
        residual: bool,
        norm: torch.nn.Module | None,
    ) -> None:
        super().__init__()
        self.parts = torch.nn.ModuleList(parts)
        self.graphs, self.residual, self.norm = graphs, residual, norm

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        sums = self.parts[0](rows, *self.graphs[0])
        for part, graph in zip(self.parts[1:], self.graphs[1:], strict=True):
            sums = sums + part(rows, *graph)
        if self.residual:
            sums = sums + rows
        return self.norm(sums.flatten(0, -2)).view(sums.shape) if self.norm else sums

    def weights(self) -> list[torch.Tensor]:
        """Outputs by inputs, for each term in order."""
        return [tensor for tensor in self.parts.parameters() if tensor.dim() == 2]

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def take(self, tensors: dict[str, torch.Tensor], prefix: str) -> None:
        """Copies a layer of one of our saved models."""
        terms = tensors[f"{prefix}.weight"].chunk(len(self.weights()))
        for weight, term in zip(self.weights(), terms, strict=True):
            weight.copy_(term.T)
        (self.norm or self.parts[0]).bias.copy_(tensors[f"{prefix}.bias"])
        if self.norm:
            self.norm.weight.copy_(tensors[f"{prefix}.gain"])


class Network(torch.nn.Module):
    def __init__(self, problem: Problem, form: str) -> None:
        super().__init__()
        self.job, design = problem.job, problem.job.design
        self.activation = ACTIVATIONS[design.activation]()
        self.examples = len(problem.train)
        self.features = None
        if not self.job.featureless:
            dense = problem.features.toarray() if self.job.sparse_features else problem.features
            self.features = problem.tensor(dense)
        if design.task == "graph":
            self.owners = problem.tensor(problem.owners, torch.int64)

        count = len(problem.widths) - 1
        reads_out = design.task in ("graph", "sample")
        head = count - max(design.dense_last, reads_out)
        self.readout_before = head if reads_out else None
        graphs = graph_arguments(problem, form)
        self.layers = torch.nn.ModuleList()
        for index, (inputs, outputs) in enumerate(pairwise(problem.widths)):
            hidden = index < count - 1
            normalised = hidden and design.normalization != "none"
            residual = design.residual and hidden and index > 0 and inputs == outputs
            if index == self.readout_before:
                residual = False
                inputs *= problem.nodes if design.readout == "flatten" else 1
            if uses_graph := design.dense_first <= index < head:
                parts = convolutions(problem, form, inputs, outputs, bias=not normalised)
            else:
                parts = [torch.nn.Linear(inputs, outputs, bias=not normalised)]
            norm = NORMS[design.normalization](outputs) if normalised else None
            self.layers.append(Layer(parts, graphs if uses_graph else [()], residual, norm))

        if self.job.featureless:
            if design.filter != "gcn" or design.dense_first or self.job.input_dropout:
                raise ValueError("without features, the peers need a plain first layer")
            for part in self.layers[0].parts:
                part.lin = RowPerNode(*problem.widths[:2])
        self.to(problem.device)

    def decayed_weights(self) -> list[torch.Tensor]:
        """The first layer's, or those that take a flattened readout."""
        flattens = self.job.design.readout == "flatten"
        layer: Layer = self.layers[self.readout_before if flattens else 0]
        return layer.weights()

    def read_out(self, rows: torch.Tensor) -> torch.Tensor:
        readout = self.job.design.readout
        if readout == "flatten":
            return rows.flatten(1)
        if self.job.design.task == "sample":
            return POOLS[readout](rows, None)
        return POOLS[readout](rows, self.owners, self.examples)

    def forward(self, drops: bool) -> torch.Tensor:
        rows = self.features
        for index, layer in enumerate(self.layers):
            if index > 0:
                rows = self.activation(rows)
            rate = self.job.dropout if index > 0 else self.job.input_dropout
            if drops and rate > 0:
                rows = functional.dropout(rows, rate)
            rows = layer(self.read_out(rows) if index == self.readout_before else rows)
        return rows
