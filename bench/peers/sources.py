"""Puts each kind of data into the arrays that the peers read, with one split for all entrants."""

import argparse
import csv
import gzip
import os
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..files import csr_arrays, read_csr, write_table
from ..graphs import edges_of, undirected
from ..process import RunError, run_for_json
from .text import text_graph

TRAINING_LINKS = 0.85


@dataclass
class Source:
    name: str
    arrays: dict[str, np.ndarray]  # Named as in gcn_bench's .npz files.
    arguments: list[str] = field(default_factory=list)  # For our commands, if not those arrays.
    generated: bool = False

    def save(self, path: Path) -> Path:
        np.savez(path, **self.arrays)
        return path


def located(name: str) -> Path:
    for path in (Path(name), Path(os.environ.get("GCN_DATA_DIR", ""), name)):
        if path.exists():
            return path
    raise RunError(f"there is no {name}, here or in $GCN_DATA_DIR")


def named_files(words: list[str], *options: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="JOB", add_help=False)
    for option in options:
        parser.add_argument(option, required=True)
    return parser.parse_args(words)


def random_split(examples: np.ndarray) -> dict[str, np.ndarray]:
    """80/10/10, which trains on about as many as one of ten folds does."""
    order = np.random.default_rng(0).permutation(examples)
    parts = np.split(order, [len(order) * 8 // 10, len(order) * 9 // 10])
    return dict(zip(("idx_train", "idx_val", "idx_test"), map(np.sort, parts), strict=True))


def split_argument(folder: Path, arrays: dict[str, np.ndarray], ids: Sequence[object]) -> str:
    rows = [(ids[row], part) for part in ("train", "val", "test") for row in arrays[f"idx_{part}"]]
    return f"--split={write_table(folder / 'split.csv', [('id', 'split'), *rows])}"


def numbered(names: np.ndarray) -> np.ndarray:
    return np.unique(names, return_inverse=True)[1]


def one_hot(codes: np.ndarray) -> np.ndarray:
    columns = [column[:, None] == np.unique(column) for column in codes.T]
    return np.hstack(columns).astype(np.float32)


def exported(gcn_bench: Path, words: list[str], folder: Path) -> Source:
    path = folder / "exported.npz"
    facts = run_for_json([gcn_bench, *words, "--export", path, "--json"])
    with np.load(path) as archive:
        arrays = dict(archive)
    path.unlink()
    if "labels" not in arrays:
        raise RunError("the peers need labels")
    origin = Path(facts["dataset"])
    name = origin.stem if origin.exists() else str(origin)
    return Source(name, arrays, generated=facts["generated"])


def with_training_links(source: Source) -> Source:
    """Leaves out the edges that would validate and test, so that all train on the same ones."""
    graph = read_csr(source.arrays, "adj")
    edges = np.random.default_rng(0).permutation(edges_of(graph))
    kept = edges[: round(TRAINING_LINKS * len(edges))]
    source.arrays |= csr_arrays("adj", undirected(kept, graph.shape[0]))
    return source


def with_relations(source: Source, relations: int, folder: Path) -> Source:
    """Deals the edges out to supports at random."""
    arrays = source.arrays
    if "attr_matrix" not in arrays:
        raise RunError("--relations needs dense features")
    graph = read_csr(arrays, "adj")
    edges = np.random.default_rng(0).permutation(edges_of(graph))
    supports = []
    for index, part in enumerate(np.array_split(edges, relations)):
        arrays |= csr_arrays(f"relation{index}", undirected(part, graph.shape[0]))
        rows = [("source", "target"), *part.tolist()]
        supports.append(str(write_table(folder / f"relation{index}.csv", rows)))
    np.save(folder / "features.npy", arrays["attr_matrix"])
    np.save(folder / "labels.npy", arrays["labels"])
    source.arguments = [
        f"--supports={','.join(supports)}",
        f"--features={folder / 'features.npy'}",
        f"--labels={folder / 'labels.npy'}",
        split_argument(folder, arrays, range(graph.shape[0])),
    ]
    return source


def tu_archive(path: Path, folder: Path) -> Source:
    with zipfile.ZipFile(path) as archive:

        def table(part: str, dtype: type = np.int64) -> np.ndarray:
            with archive.open(f"{path.stem}/{path.stem}_{part}.txt") as file:
                return np.loadtxt(file, dtype, delimiter=",", ndmin=2)

        owners, labels = table("graph_indicator")[:, 0] - 1, table("graph_labels")[:, 0]
        arrays = csr_arrays("adj", undirected(table("A") - 1, len(owners)))
        features = [one_hot(table("node_labels"))]
        if f"{path.stem}/{path.stem}_node_attributes.txt" in archive.namelist():
            features.append(table("node_attributes", np.float32))
    arrays["attr_matrix"] = np.hstack(features)
    arrays |= {"owners": owners, "labels": numbered(labels)} | random_split(np.arange(len(labels)))
    split = split_argument(folder, arrays, range(1, len(labels) + 1))
    return Source(path.stem, arrays, [f"--dataset={path}", split])


def ogb_molecules(path: Path) -> Source:
    def table(name: str, dtype: type = np.int64) -> np.ndarray:
        return np.loadtxt(next(path.glob(f"{name}.csv.gz")), dtype, delimiter=",")

    sizes, labels = table("raw/num-node-list"), table("raw/graph-label", np.float32)
    firsts = np.repeat(np.cumsum(sizes) - sizes, table("raw/num-edge-list"))
    arrays = csr_arrays("adj", undirected(table("raw/edge") + firsts[:, None], sizes.sum()))
    arrays |= {
        "attr_matrix": one_hot(table("raw/node-feat")),
        "owners": np.repeat(np.arange(len(sizes)), sizes),
        "labels": numbered(labels) if (labels == labels.round()).all() else labels,
        "idx_train": np.sort(table("split/*/train")),
        "idx_test": table("split/*/test"),
    }
    return Source(path.name, arrays, [f"--dataset={path}"])


def rows_of(path: Path) -> list[list[str]]:
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        return list(csv.reader(file))


def samples(words: list[str], folder: Path) -> Source:
    named = named_files(words, "--edges", "--samples", "--labels", "--label-column")
    paths = {option: located(getattr(named, option)) for option in ("edges", "samples", "labels")}
    (_, *node_ids), *rows = rows_of(paths["samples"])
    ids = [row[0] for row in rows]
    node = {name: index for index, name in enumerate(node_ids)}
    edges = np.array([[node[row[0]], node[row[1]]] for row in rows_of(paths["edges"])[1:]])
    header, *label_rows = rows_of(paths["labels"])
    label = {row[0]: row[header.index(named.label_column)] for row in label_rows}
    names = np.array([label.get(sample, "") for sample in ids])
    labelled = names != ""

    arrays = csr_arrays("adj", undirected(edges, len(node))) | random_split(labelled.nonzero()[0])
    arrays["attr_matrix"] = np.array([row[1:] for row in rows], np.float32)
    arrays["labels"] = np.where(labelled, np.searchsorted(np.unique(names[labelled]), names), -1)
    arguments = [f"--{option}={path}" for option, path in paths.items()]
    arguments += [f"--label-column={named.label_column}", split_argument(folder, arrays, ids)]
    return Source(paths["samples"].parent.name, arrays, arguments)


def corpus(words: list[str]) -> Source:
    """A document per line, and beside it lines of a name, `train` or `test`, and a class."""
    named = named_files(words, "--corpus", "--labels")
    with gzip.open(located(named.corpus), "rt") as file:
        graph = text_graph([line.split() for line in file])
    _, parts, names = np.loadtxt(located(named.labels), str, delimiter="\t").T
    known = np.random.default_rng(0).permutation(np.flatnonzero(parts == "train"))
    arrays = csr_arrays("adj", graph) | {
        "labels": np.pad(numbered(names), (0, graph.shape[0] - len(names)), constant_values=-1),
        "idx_train": np.sort(known[len(known) // 10 :]),
        "idx_val": np.sort(known[: len(known) // 10]),
        "idx_test": np.flatnonzero(parts == "test"),
    }
    return Source(Path(named.labels).stem, arrays)


def read(gcn_bench: Path, task: str, relations: int, words: list[str], folder: Path) -> Source:
    if relations and task != "node":
        raise RunError("--relations is for nodes")
    if task == "graph":
        if len(words) != 1:
            raise RunError("--task graph takes one TU archive or OGB folder")
        path = located(words[0])
        return ogb_molecules(path) if path.is_dir() else tu_archive(path, folder)
    if task == "sample":
        return samples(words, folder)
    source = corpus(words) if "--corpus" in words else exported(gcn_bench, words, folder)
    if task == "link":
        return with_training_links(source)
    return with_relations(source, relations, folder) if relations else source
