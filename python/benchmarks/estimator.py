"""Times set-up and training in the estimator and in gcn_bench, each time in a fresh process.

python python/benchmarks/estimator.py planetoid/pubmed
"""

import argparse
import json
import statistics
import subprocess
import sys
import time

import gcn_cuda


def fit_here(given: argparse.Namespace) -> dict[str, float]:
    data = gcn_cuda.load_dataset(given.data)
    model = gcn_cuda.GCN(given.preset, epochs=given.epochs, patience=0, device=given.device)
    started = time.perf_counter()
    model.fit(data)
    return {
        "fit_ms": 1e3 * (time.perf_counter() - started),
        "setup_ms": model.setup_ms_,
        "train_ms": model.train_ms_,
        "test_accuracy": model.scores_["test"]["accuracy"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", help="as gcn_bench takes it")
    parser.add_argument("--preset", default="paper")
    parser.add_argument("--epochs", type=int, default=200)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.here:
        print(json.dumps(fit_here(given)))
        return

    options = [f"--{name}={getattr(given, name)}" for name in ("preset", "epochs", "device")]
    commands = {
        "gcn_bench": ["gcn_bench", "--dataset", given.data, "--patience=0", "--json", *options],
        "estimator": [sys.executable, __file__, given.data, "--here", *options],
    }
    reports: dict[str, list[dict[str, float]]] = {name: [] for name in commands}
    for _ in range(given.repeats):
        for name, command in commands.items():
            report = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
            reports[name].append({"fit_ms": report["setup_ms"] + report["train_ms"], **report})
        if len({round(found[-1]["test_accuracy"], 5) for found in reports.values()}) != 1:
            raise SystemExit("the two did not train the same model")

    print(f"{given.data}, {given.epochs} epochs; median ms of {given.repeats}")
    print(f"{'':9}{'gcn_bench':>10}{'estimator':>10}{'ratio':>7}")
    for key in ("setup_ms", "train_ms", "fit_ms"):
        bench, ours = (statistics.median(one[key] for one in found) for found in reports.values())
        print(f"{key:9}{bench:10.1f}{ours:10.1f}{ours / bench:7.3f}")


if __name__ == "__main__":
    main()
