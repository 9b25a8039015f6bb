"""PyTorch Geometric: as its examples have it, on a CSR tensor, or compiled on cached matrices."""

from collections.abc import Callable
from functools import partial

import torch
from safetensors.torch import load_file
from torch.nn import functional

from ..graphs import edges_of
from .geometric import utils
from .network import Network
from .problem import Peer, Problem, Step, training_step
from .records import Witness

TOLERANCE = 2e-3
LINK_TOLERANCE = 0.1  # Each side draws its own negatives.

# From the network's output.
Loss = Callable[[torch.Tensor], torch.Tensor]


def link_loss(problem: Problem, compiled: bool) -> Loss:
    links = problem.tensor(edges_of(problem.graphs[0]).T, torch.int64)
    both_ways = torch.cat([links, links.flip(0)], dim=1)
    targets = torch.tensor([1.0, 0.0], device=problem.device).repeat_interleave(links.shape[1])

    def loss(rows: torch.Tensor) -> torch.Tensor:
        if compiled:  # PyG's sampler, which also rejects edges, cannot be traced.
            negatives = torch.randint_like(links, problem.nodes)
        else:
            negatives = utils.negative_sampling(both_ways, problem.nodes, links.shape[1])
        sources, ends = torch.cat([links, negatives], dim=1)
        logits = (rows[sources] * rows[ends]).sum(dim=1)
        return functional.binary_cross_entropy_with_logits(logits, targets[: len(logits)])

    return loss


def loss_for(problem: Problem, compiled: bool) -> Loss:
    if problem.job.design.task == "link":
        return link_loss(problem, compiled)
    labels = problem.train_labels()
    error = functional.mse_loss if problem.predicts_values else functional.cross_entropy
    if problem.job.design.task != "node":
        return lambda outputs: error(outputs, labels)
    train = problem.tensor(problem.train, torch.int64)
    return lambda outputs: error(outputs[train], labels)


class Trainee:
    def __init__(self, problem: Problem, form: str) -> None:
        self.job, self.compiled = problem.job, form == "pyg-compiled"
        self.network = Network(problem, form)
        self.error = loss_for(problem, self.compiled)
        self.decayed = self.network.decayed_weights()

    def loss(self, drops: bool) -> torch.Tensor:
        return self.error(self.network(drops))

    def step(self, loss: Callable[[], torch.Tensor]) -> Step:
        parameters = self.network.parameters()
        adam = {"fused": True} if self.compiled else {}
        return training_step(self.job, loss, self.decayed, parameters, **adam)

    def penalty(self) -> float:
        squares = sum(float(weight.detach().square().sum()) for weight in self.decayed)
        return self.job.weight_decay / 2 * squares

    def confirm(self, ours: Witness) -> None:
        """Raises unless this is our model on our examples. It leaves our weights behind."""
        parameters = sum(tensor.numel() for tensor in self.network.parameters())
        if parameters != ours.parameters:
            raise ValueError(f"the peer has {parameters} parameters, and we have {ours.parameters}")
        tensors = load_file(ours.weights)
        for index, layer in enumerate(self.network.layers):
            layer.take(tensors, f"layers.{index}")
        losses = [self.penalty() + float(self.step(partial(self.loss, False))())]
        with torch.no_grad():
            losses.append(self.penalty() + float(self.loss(False)))
        tolerance = LINK_TOLERANCE if self.job.design.task == "link" else TOLERANCE
        if not torch.allclose(torch.tensor(losses), torch.tensor(ours.losses), rtol=tolerance):
            raise ValueError(f"the peer's losses are {losses}, and ours are {ours.losses}")


def build(problem: Problem, form: str, ours: Witness) -> Peer:
    Trainee(problem, form).confirm(ours)
    trainee = Trainee(problem, form)
    loss = partial(trainee.loss, True)
    if trainee.compiled:
        loss = torch.compile(loss, dynamic=False, fullgraph=True)
    return Peer(trainee.step(loss), lambda: trainee.network.eval()(False))
