"""What is measured and what comes of it, as stored in the JSON file."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from ..results import save_json

OURS = "gcn_cuda"
DROPOUT = 0.5
LEARNING_RATE = 0.01
WEIGHT_DECAY = 5e-4


@dataclass(frozen=True)
class Design:
    """What sets a model apart from a plain GCN for nodes, by the names of gcn_bench's options."""

    task: str = "node"
    filter: str = "gcn"
    degree: int = 2
    activation: str = "relu"
    normalization: str = "none"
    residual: bool = False
    dense_first: int = 0
    dense_last: int = 0
    readout: str = "mean"


@dataclass(frozen=True)
class Job:
    """One model on one data set."""

    name: str
    generated: bool
    sparse_features: bool
    hidden: list[int]
    input_dropout: float
    epochs: int
    runs: int
    design: Design = Design()
    featureless: bool = False
    relations: int = 0
    dropout: float = DROPOUT
    lr: float = LEARNING_RATE
    weight_decay: float = WEIGHT_DECAY

    @staticmethod
    def from_json(stored: dict[str, Any]) -> Job:
        return replace(Job(**stored), design=Design(**stored.get("design", {})))

    @property
    def plain(self) -> bool:
        return self.design == Design() and not self.featureless and self.relations == 0

    @property
    def title(self) -> str:
        name = f"{self.name} (generated)" if self.generated else self.name
        return f"{name}, hidden {' x '.join(map(str, self.hidden))}"


@dataclass(frozen=True)
class Entrant:
    name: str
    precision: str = "fp32"

    @property
    def title(self) -> str:
        return f"{self.name} {self.precision}"


@dataclass(frozen=True)
class Machine:
    device: str  # "cpu" or "cuda"
    threads: int


@dataclass(frozen=True)
class Witness:
    """What our model does from given weights without dropout, which a peer must do too."""

    weights: str  # The path of a saved model.
    parameters: int
    losses: list[float]  # Before and after one update.


@dataclass(frozen=True)
class Measurement:
    """Has either a step time or an error."""

    step_ms: float | None = None
    test_accuracy: float | None = None
    peak_device_mib: float | None = None
    setup_ms: float | None = None
    train_ms: float | None = None
    device: str | None = None
    parameters: int | None = None
    error: str | None = None


@dataclass
class Contest:
    job: Job
    results: list[tuple[Entrant, Measurement]] = field(default_factory=list)

    def ratio_to_ours(self, entrant: Entrant) -> float | None:
        """How many times as long as ours the entrant's step is, at the same precision."""
        times = {who: result.step_ms for who, result in self.results}
        ours, theirs = times.get(Entrant(OURS, entrant.precision)), times.get(entrant)
        return theirs / ours if ours and theirs and entrant.name != OURS else None


@dataclass
class Comparison:
    machine: Machine
    about: dict[str, str]
    contests: list[Contest] = field(default_factory=list)

    def save(self, path: Path) -> None:
        save_json(path, asdict(self))

    @staticmethod
    def load(path: Path) -> Comparison:
        stored = json.loads(path.read_text())
        contests = [
            Contest(
                Job.from_json(contest["job"]),
                [(Entrant(**who), Measurement(**result)) for who, result in contest["results"]],
            )
            for contest in stored["contests"]
        ]
        return Comparison(Machine(**stored["machine"]), stored["about"], contests)
