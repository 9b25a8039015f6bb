"""Runs each entrant in its own process, so that one's memory or crash cannot affect the next."""

import json
import subprocess
import sys
import tempfile
from dataclasses import asdict, fields
from pathlib import Path

from ..files import train_losses
from ..process import answer_of, as_arguments, run_for_json
from .jobs import Setting
from .records import Design, Entrant, Machine, Measurement, Witness

WITNESS_EPOCHS = 5
LINK_WITNESS_EPOCHS = 50  # Until then the loss is too near log 2 to tell models apart.


def our_arguments(setting: Setting, machine: Machine, **changes: object) -> list[str]:
    job = setting.job
    usual = asdict(Design())
    options = {name: value for name, value in asdict(job.design).items() if value != usual[name]}
    options |= {
        "preset": "keras",
        "hidden": job.hidden,
        "scale": "row" if job.sparse_features else "none",
        "dropout": job.dropout,
        "input_dropout": job.input_dropout,
        "lr": job.lr,
        "weight_decay": job.weight_decay,
        "epochs": job.epochs,
        "patience": 0,
        "device": machine.device,
        "threads": machine.threads,
        "json": True,
    }
    if job.design.task in ("graph", "sample"):
        options["readout"] = job.design.readout
    if job.design.task == "sample":  # --samples says so.
        del options["task"]
        options["scale"] = "standard"
    if job.design.task == "link":  # The file has only the training edges.
        options["split"] = "100/0/0"
    return [*setting.data_arguments, *as_arguments(options | changes)]


def time_ours(gcn_bench: Path, setting: Setting, entrant: Entrant, machine: Machine) -> Measurement:
    arguments = our_arguments(setting, machine, runs=setting.job.runs, precision=entrant.precision)
    result = run_for_json([gcn_bench, *arguments])
    return Measurement(**{field.name: result.get(field.name) for field in fields(Measurement)})


def witness(gcn: Path, setting: Setting, machine: Machine) -> Witness:
    """Trains a little first, since an untrained model has nearly the same loss on any data."""

    def train(out: Path, **changes: object) -> int:
        arguments = our_arguments(setting, machine, out=out, dropout=0, input_dropout=0, **changes)
        return int(run_for_json([gcn, "train", *arguments])["parameters"])

    folder = Path(tempfile.mkdtemp(dir=setting.arrays.parent))
    start, onward = folder / "start", folder / "onward"
    weights = start / "model.safetensors"
    of_links = setting.job.design.task == "link"
    parameters = train(start, epochs=LINK_WITNESS_EPOCHS if of_links else WITNESS_EPOCHS)
    train(onward, epochs=2, init=weights)
    return Witness(str(weights), parameters, train_losses(onward / "history.csv"))


class PreparedPeer:
    """A peer's process that has compiled its model, and is idle until it is told to time it."""

    def __init__(
        self, setting: Setting, entrant: Entrant, machine: Machine, ours: Witness | None
    ) -> None:
        records = [record and asdict(record) for record in (setting.job, entrant, machine, ours)]
        request = json.dumps([str(setting.arrays), *records])
        self.log = setting.arrays.with_name(f"{entrant.title}.log")
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", f"{__package__}.worker", request],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        assert self.process.stdout is not None
        self.process.stdout.readline()

    def time(self) -> Measurement:
        output, _ = self.process.communicate("\n")
        status, errors = self.process.returncode, self.log.read_text()
        return Measurement(**answer_of(subprocess.CompletedProcess([], status, output, errors)))
