"""From a JOB's words to its model and its files."""

import argparse
import shlex
from dataclasses import dataclass, fields
from pathlib import Path

from . import sources
from .records import DROPOUT, LEARNING_RATE, WEIGHT_DECAY, Design, Job

UNREGULARISED = "--dropout 0 --input-dropout 0 --weight-decay 0"
GRAPHS = f"--task graph --hidden 64,64,64 --epochs 30 {UNREGULARISED}"
TCGA = (
    "--task sample --edges tcga_brca/ppi_edges.csv --samples tcga_brca/expression.csv.gz"
    " --labels tcga_brca/labels.csv --label-column pam50 --readout flatten --lr 0.001"
    " --dropout 0 --epochs 10"
)
ARXIV = "arxiv-like --graph-scale 0.1 --weight-decay 0 --epochs 10"
DEEP = f"{ARXIV} --hidden 128,128,128,128 --residual"
RECIPES = {
    "chebyshev": "cora --filter chebyshev --degree 2 --epochs 20",
    "supports": f"{ARXIV} --relations 4 --hidden 64",
    "proteins": f"tu/PROTEINS.zip {GRAPHS} --readout sum",
    "proteins-max": f"tu/PROTEINS.zip {GRAPHS} --readout max",
    "nci1": f"tu/NCI1.zip {GRAPHS} --readout sum",
    "molesol": f"ogb/ogbg_molesol {GRAPHS} --readout sum",
    "tcga": f"{TCGA} --hidden 4",
    "tcga-deep": f"{TCGA} --hidden 4,4",
    "r8": "--corpus r8/R8.clean.txt.gz --labels r8/R8.txt --hidden 200 --lr 0.02 --weight-decay 0"
    " --epochs 8",
    "links": f"planetoid/cora --task link --hidden 32,16 --epochs 100 {UNREGULARISED}",
    "batch-norm": f"{DEEP} --normalization batch",
    "layer-norm": f"{DEEP} --normalization layer --activation elu --dense-first 1 --dense-last 1",
}
ALL_RECIPES = "recipes"


@dataclass(frozen=True)
class Setting:
    job: Job
    arrays: Path  # What the peers read.
    data_arguments: list[str]  # What our commands read.


def job_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="JOB", add_help=False, allow_abbrev=False)
    add = parser.add_argument
    add("--hidden", type=lambda text: [int(width) for width in text.split(",")])
    add("--input-dropout", type=float)
    add("--dropout", type=float, default=DROPOUT)
    add("--lr", type=float, default=LEARNING_RATE)
    add("--weight-decay", type=float, default=WEIGHT_DECAY)
    add("--epochs", type=int)
    add("--runs", type=int, default=1)
    add("--name")
    add("--generated", action="store_true")
    add("--relations", type=int, default=0)
    for option in fields(Design):
        name = f"--{option.name.replace('_', '-')}"
        if option.default is False:
            add(name, action="store_true")
        else:
            add(name, type=type(option.default), default=option.default)
    return parser


def expand(descriptions: list[str]) -> list[str]:
    """Replaces each recipe's name by its words. Any words after the name override those."""
    jobs = []
    for description in descriptions:
        first, _, rest = description.partition(" ")
        names = [name for name in RECIPES if first in (name, ALL_RECIPES)]
        jobs += [f"{RECIPES[name]} --name {name} {rest}" for name in names] or [description]
    return jobs


def prepare(gcn_bench: Path, description: str, folder: Path) -> Setting:
    """Writes the job's data into `folder`, so that all entrants train on the same examples."""
    chosen, words = job_parser().parse_known_args(shlex.split(description))
    source = sources.read(gcn_bench, chosen.task, chosen.relations, words, folder)
    sparse = "attr_indptr" in source.arrays
    usual_input_dropout = DROPOUT if sparse else 0.0
    job = Job(
        name=chosen.name or source.name,
        generated=source.generated or chosen.generated or "-like" in (chosen.name or source.name),
        sparse_features=sparse,
        hidden=chosen.hidden or ([16] if sparse else [256, 256]),
        input_dropout=usual_input_dropout if chosen.input_dropout is None else chosen.input_dropout,
        epochs=chosen.epochs or (200 if sparse else 30),
        runs=chosen.runs,
        design=Design(**{option.name: getattr(chosen, option.name) for option in fields(Design)}),
        featureless=not sparse and "attr_matrix" not in source.arrays,
        relations=chosen.relations,
        dropout=chosen.dropout,
        lr=chosen.lr,
        weight_decay=chosen.weight_decay,
    )
    arrays = source.save(folder / "peers.npz")
    return Setting(job, arrays, source.arguments or [f"--dataset={arrays}"])
