"""A user's script for gcn_cuda.torch.GCNConv: python -m bench.gaps.layer DATA OPTIONS OUT"""

import json
import pickle
import sys
import time
from pathlib import Path

import numpy as np
import torch

from gcn_cuda.torch import GCNConv

from .data import Data


def main(source: str, options: str, out: str) -> None:
    data: Data = pickle.loads(Path(source).read_bytes())
    chosen = json.loads(options)
    device, width = torch.device(chosen["device"]), chosen["width"]
    torch.manual_seed(0)
    torch.set_num_threads(chosen["threads"])
    edge_index = torch.from_numpy(np.stack(data.graph.nonzero())).to(device, torch.int64)
    x = torch.rand(data.nodes, width, device=device, requires_grad=True)
    dy = torch.rand(data.nodes, width, device=device)
    layer = GCNConv(width, width).to(device)
    # PyTorch imports its compiler on the first call of any custom operator, which takes seconds.
    layer(x[:1], edge_index[:, :0])

    started = time.perf_counter()
    for _ in range(chosen["passes"]):
        y = layer(x, edge_index)
        dx, dweight = torch.autograd.grad(y, [x, layer.lin.weight], dy)
    if x.is_cuda:
        torch.cuda.synchronize()
    seconds = time.perf_counter() - started

    tensors = {"x": x, "weight": layer.lin.weight, "y": y, "dy": dy, "dx": dx, "dweight": dweight}
    np.savez(out, **{name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()})
    print(json.dumps({"seconds": seconds}))


if __name__ == "__main__":
    main(*sys.argv[1:])
