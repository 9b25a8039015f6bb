"""Times the forward and backward pass of each layer of a model, with PyG's GCNConv and with ours.

python python/benchmarks/conv.py planetoid/pubmed --hidden 16
python python/benchmarks/conv.py arxiv-like --hidden 256 256
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from gcn_cuda.torch import GCNConv

# PyG 2.8 scripts some classes on import, and PyTorch 2.16 no longer has TorchScript.
if not hasattr(torch.jit, "script"):
    torch.jit.script = lambda unchanged: unchanged
from torch_geometric.nn import GCNConv as PygConv

CALLS = ("plain", "cached", "weighted", "learnt", "csr", "changing")
Step = Callable[[], list[Tensor]]


def read(name: str, scale: float) -> tuple[Tensor, Tensor, int]:
    """The edges, the features and the number of classes."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.npz")
        scaling = [] if scale == 1 else ["--graph-scale", str(scale)]
        command = ["gcn_bench", "--dataset", name, *scaling, "--export", str(path)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        file = dict(np.load(path))

    def matrix(key: str) -> Any:
        parts = tuple(file[f"{key}_{part}"] for part in ("data", "indices", "indptr"))
        return sparse.csr_array(parts, file[f"{key}_shape"])

    x = file["attr_matrix"] if "attr_matrix" in file else matrix("attr").toarray()
    edges = torch.tensor(np.stack(matrix("adj").nonzero())).long()
    return edges, torch.tensor(x), int(file["labels"].max()) + 1


def make_steps(call: str, edges: Tensor, x: Tensor, outputs: int) -> list[Step]:
    """PyG's step and ours, with the same parameters."""
    nodes, inputs = x.shape
    weights = 0.5 + torch.rand(edges.shape[1], device=x.device)
    graph = [edges]
    if call in ("weighted", "learnt"):
        graph.append(weights.requires_grad_(call == "learnt"))
    if call == "csr":
        graph = [torch.sparse_coo_tensor(edges, weights, (nodes, nodes)).to_sparse_csr()]
    cached = call in ("cached", "weighted", "csr")
    layers = [kind(inputs, outputs, cached=cached).to(x.device) for kind in (PygConv, GCNConv)]
    layers[1].load_state_dict(layers[0].state_dict())
    dy = torch.randn(nodes, outputs, device=x.device)

    def step_of(layer: torch.nn.Module) -> Step:
        leaves = [given for given in (x, *graph, *layer.parameters()) if given.requires_grad]
        own = list(graph)

        def step() -> list[Tensor]:
            if call == "changing":
                own[0] = own[0][:, 1:]
            y = layer(x, *own)
            return [y.detach(), *torch.autograd.grad(y, leaves, dy)]

        return step

    return [step_of(layer) for layer in layers]


def check(theirs: Step, ours: Step) -> None:
    for expected, found in zip(theirs(), ours(), strict=True):
        error = float((found - expected).norm() / expected.norm())
        if not error < 1e-5:
            raise SystemExit(f"the layers differ by {error:.1e}")


def milliseconds(step: Step, device: str, seconds: float) -> list[float]:
    times: list[float] = []
    while sum(times) < 1e3 * seconds:
        started = time.perf_counter()
        step()
        if device != "cpu":
            torch.cuda.synchronize(device)
        times.append(1e3 * (time.perf_counter() - started))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="calls: plain is an edge list, and cached the same with cached=True; weighted and "
        "csr add fixed weights to that;\nlearnt weights get gradients; changing brings a new "
        "graph each time",
    )
    parser.add_argument("data", help="as gcn_bench takes it")
    parser.add_argument("--hidden", type=int, nargs="*", default=[16])
    parser.add_argument("--calls", nargs="+", choices=CALLS, default=CALLS[:2])
    parser.add_argument("--graph-scale", type=float, default=1)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--seconds", type=float, default=0.6, help="per layer and library")
    given = parser.parse_args()

    torch.manual_seed(0)
    edges, features, classes = read(given.data, given.graph_scale)
    edges, features = edges.to(given.device), features.to(given.device)
    threads = torch.get_num_threads()
    print(f"{given.data} on {given.device}, {threads} threads, warm; median ms, checked to 1e-5")
    print(f"{'call':9}{'layer':>12}{'PyG':>10}{'ours':>10}{'ratio':>7}")
    for call in given.calls:
        x = features
        for inputs, outputs in pairwise([features.shape[1], *given.hidden, classes]):
            steps = make_steps(call, edges, x, outputs)
            check(*steps)
            times: list[list[float]] = [[], []]
            for _ in range(3):
                for step, found in zip(steps, times, strict=True):
                    found += milliseconds(step, given.device, given.seconds / 3)
            theirs, ours = map(statistics.median, times)
            shape = f"{inputs} to {outputs}"
            print(f"{call:9}{shape:>12}{theirs:10.2f}{ours:10.2f}{theirs / ours:7.1f}", flush=True)
            x = torch.randn(len(x), outputs, device=given.device).relu().requires_grad_()


if __name__ == "__main__":
    main()
