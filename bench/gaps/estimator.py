"""A user's script for gcn_cuda.GCN: python -m bench.gaps.estimator DATA OPTIONS OUT"""

import json
import pickle
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

from gcn_cuda import GCN

from ..graphs import edges_of
from .data import Data


def arguments_for(data: Data) -> dict[str, Any]:
    if data.task == "sample":
        return {"graph": data.graph, "samples": data.features}
    if data.supports:
        supports = [edges_of(graph) for graph in data.supports]
        return {"graph": None, "x": data.features, "supports": supports}
    if data.sizes is None:
        return {"graph": data.graph, "x": data.features}
    firsts = np.cumsum(data.sizes) - data.sizes
    edges = edges_of(data.graph)
    each = np.split(edges, np.searchsorted(edges[:, 0], firsts[1:]))
    graphs = [tuple((part - first).T) for part, first in zip(each, firsts, strict=True)]
    return {"graph": graphs, "x": np.split(data.features, firsts[1:])}


def main(source: str, options: str, out: str) -> None:
    data: Data = pickle.loads(Path(source).read_bytes())
    arguments = arguments_for(data)
    started = time.perf_counter()
    model = GCN(task=data.task, **json.loads(options))
    if data.task == "link":
        results = np.array(model.fit(**arguments).missing_links(**arguments))
    else:
        results = model.fit(y=data.labels, **arguments).predict(**arguments)
    seconds = time.perf_counter() - started
    np.save(out, results)
    print(json.dumps({"seconds": seconds, "losses": model.history_["train_loss"].tolist()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
