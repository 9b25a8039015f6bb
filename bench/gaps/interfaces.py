"""Runs one input through each interface, in a process of its own, and checks the result."""

import filecmp
import json
import pickle
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..files import train_losses
from ..graphs import normalised
from ..process import as_arguments, run_for_json
from . import checks, layouts
from .cases import EPOCHS, Case
from .checks import require, require_close
from .floor import PASSES_PER_STEP, ModelWork, Rates, Work, gather, product
from .records import Timing

LAYER_PASSES = 5
SCORES = ("test_accuracy", "test_auc", "test_rmse")


@dataclass(frozen=True)
class Site:
    programs: Path
    device: str
    threads: int
    timeout_s: int
    rates: Rates
    start_s: float  # Of a command that does nothing.


def bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.iterdir())


class Trial:
    def __init__(self, site: Site, case: Case, size: int, folder: Path) -> None:
        self.site, self.case, self.folder = site, case, folder
        self.data = case.make(size)
        self.files = layouts.write(self.data, folder / "in")
        self.input_bytes = bytes_in(folder / "in")
        self.work = ModelWork.of(self.data, case.options)
        self.hardware = {"device": site.device, "threads": site.threads}
        self.training = case.options | case.models
        if self.data.task == "link":
            self.training["task"] = "link"
        self.model = folder / "run" / "model.safetensors"

    def timed(self, *command: object) -> tuple[dict[str, Any], Timing]:
        # Through GNU time, since a child of this process would start with our peak as its own.
        usage = self.folder / "usage"
        limits = ["time", "--format=%U %S %M", f"--output={usage}", "timeout", self.site.timeout_s]
        started = time.perf_counter()
        answer = run_for_json([*limits, *command])
        seconds = time.perf_counter() - started
        user_s, system_s, peak_kib = map(float, usage.read_text().split())
        return answer, Timing(seconds, user_s + system_s, peak_kib / 1024, seconds, 0)

    def command(self, name: str, *words: object, **options: Any) -> tuple[dict[str, Any], Timing]:
        arguments = as_arguments(self.files | self.hardware | options | {"json": True})
        return self.timed(self.site.programs / name, *words, *arguments)

    def script(self, name: str, out: Path, **options: Any) -> tuple[dict[str, Any], Timing]:
        source = self.folder / "data.pickle"
        source.write_bytes(pickle.dumps(self.data))
        request = json.dumps(self.hardware | options)
        return self.timed(sys.executable, "-m", f"{__package__}.{name}", source, request, out)

    def as_whole(self, timing: Timing, work: Work, output_bytes: int) -> Timing:
        floor = self.site.rates.seconds(work, self.input_bytes + output_bytes)
        return replace(timing, floor_s=self.site.start_s + floor)

    def as_part(self, timing: Timing, seconds: float, work: Work) -> Timing:
        return replace(timing, work_s=seconds, floor_s=self.site.rates.seconds(work))

    def fitting(self) -> Work:
        return EPOCHS * (self.work.step + self.work.forward) + self.work.forward

    @cached_property
    def trained(self) -> tuple[dict[str, Any], Timing]:
        """The run that the other interfaces must agree with."""
        out = self.model.parent
        answer, timing = self.command("gcn", "train", out=out, overwrite=True, **self.training)
        checks.require_learning(train_losses(out / "history.csv"))
        checks.check_predictions(self.data, self.case.options, self.model, self.predictions())
        models = max(self.case.models.values(), default=1)
        return answer, self.as_whole(timing, models * self.fitting(), bytes_in(out))

    def predictions(self) -> Path:
        return self.model.with_name("predictions.csv")

    def train(self) -> Timing:
        return self.trained[1]

    def predict(self) -> Timing:
        self.train()
        out, embeddings = self.folder / "predictions.csv", self.folder / "embeddings.npy"
        options = {"precision": self.training.get("precision", "fp32")}
        if self.case.embeds:
            options["embeddings"] = embeddings
        _, timing = self.command("gcn", "predict", self.model, out=out, **options)
        if self.data.task == "link":
            checks.check_links(self.data, out)
        else:
            require(filecmp.cmp(out, self.predictions(), False), "predict and train differ")
        written = out.stat().st_size
        if self.case.embeds:
            rows = np.load(embeddings)
            require(len(rows) == self.data.nodes and np.isfinite(rows).all(), "bad embeddings")
            written += rows.nbytes
        return self.as_whole(timing, self.work.forward, written)

    def inspect(self) -> Timing:
        options = {name: value for name, value in self.training.items() if name != "runs"}
        answer, timing = self.command("gcn", "inspect", **options)
        if self.data.task != "link":  # Its graph lacks the held-out edges.
            counts = answer["nodes"], answer["edges"] * (1 if "directed" in options else 2)
            require(counts == (self.data.nodes, self.data.graph.nnz), f"inspect counts {counts}")
        return self.as_whole(timing, Work(), 0)

    def step(self) -> Timing:
        answer, timing = self.command("gcn_bench", **self.training)
        ours, train = ([one.get(key) for key in SCORES] for one in (answer, self.trained[0]))
        require(ours == train, f"gcn_bench scores {ours}, and gcn train {train}")
        return self.as_part(timing, answer["step_ms"] / 1000, self.work.step)

    def estimator(self) -> Timing:
        self.train()
        out = self.folder / "predictions.npy"
        answer, timing = self.script("estimator", out, **self.case.options)
        checks.require_learning(answer["losses"])
        if self.data.task != "link":
            require(len(np.load(out)) == len(self.data.labels), "predictions are missing")
            expected = train_losses(self.model.with_name("history.csv"))
            require_close("the estimator's losses", answer["losses"], expected)
        return self.as_part(timing, answer["seconds"], self.fitting())

    def layer_work(self, width: int) -> Work:
        return 2 * gather(self.data, width) + PASSES_PER_STEP * product(
            self.data.nodes, width, width
        )

    def operations(self) -> Timing:
        """gcn_bench checks each against its gradient."""
        width = self.case.width or 0
        answer, timing = self.command("gcn_bench", ops=True, widths=width)
        seconds = sum(operation["ms"] for operation in answer["operations"]) / 1000
        return self.as_part(timing, seconds, 2 * gather(self.data, width) + self.layer_work(width))

    def layer(self) -> Timing:
        width, out = self.case.width or 0, self.folder / "layer.npz"
        answer, timing = self.script("layer", out, width=width, passes=LAYER_PASSES)
        matrix = normalised(self.data.graph).astype(np.float64)
        with np.load(out) as got:
            received = matrix.T @ got["dy"]
            require_close("the outputs", got["y"], matrix @ got["x"] @ got["weight"].T)
            require_close("the input's gradients", got["dx"], received @ got["weight"])
            require_close("the weights' gradients", got["dweight"], received.T @ got["x"])
        return self.as_part(timing, answer["seconds"], LAYER_PASSES * self.layer_work(width))


INTERFACES: dict[str, Callable[[Trial], Timing]] = {
    "train": Trial.train,
    "predict": Trial.predict,
    "inspect": Trial.inspect,
    "step": Trial.step,
    "operations": Trial.operations,
    "estimator": Trial.estimator,
    "layer": Trial.layer,
}


def applies(interface: str, case: Case) -> bool:
    if interface in ("operations", "layer"):
        return case.width is not None
    return interface != "estimator" or not case.models
