"""The checks of each part."""

import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from ..workloads import LARGE_GRAPHS, LARGE_MODEL
from . import summaries
from .check import Check, file_stem

PLANETOID = ["planetoid_cora", "planetoid_citeseer", "planetoid_pubmed"]

GPU_TESTS = "Instructions*:*Gpu*:*/gpu_*"
RACE_TESTS = "Instructions*:FusedLayerOn*/gpu_*:GradientsOn*/gpu_*:ModelsOn.Match*/gpu_*"
# The sanitizers are too slow for the large tests, and cuSPARSE's findings are not ours.
NOT_SANITIZED = "*baseline:*Accuracy*:*Reorder*:*Past*:*65535*:CudaStreamOn.Takes*"
REHEARSED_TESTS = "SpmmOn.Uses*/cpu:ReferenceOn.*LossCurve*/cpu"


def missing_modules(*modules: str) -> str:
    missing = [module for module in modules if find_spec(module) is None]
    return f"{sys.executable} lacks {', '.join(missing)}" if missing else ""


@dataclass(frozen=True)
class Setting:
    stage: Path
    logs: Path
    cores: int
    earlier_logs: Path | None = None  # A training benchmark fails if it is worse than there.
    peer_arguments: Sequence[str] = ()
    rehearsal: bool = False  # On the CPU, with every job cut down.

    @property
    def device(self) -> str:
        return "cpu" if self.rehearsal else "cuda"

    @property
    def needs_gpu(self) -> str:
        return "needs a GPU" if self.rehearsal else ""

    def program(self, name: str) -> Path:
        return self.stage / "bin" / name

    def data(self, name: str) -> Path:
        return self.stage / "data" / name

    def generated(self, name: str) -> list[str]:
        return [name, "--graph-scale=0.001"] if self.rehearsal else [name]


def benchmark(setting: Setting, name: str, *words: object, limit_s: float = 60) -> Check:
    if setting.rehearsal:
        words = (*(word for word in words if word != "--baseline"), "--epochs=2")
    command = [setting.program("gcn_bench"), f"--device={setting.device}", "--json", *words]
    if setting.earlier_logs:
        earlier = setting.earlier_logs / f"{file_stem(name)}.json"
        if earlier.is_file() and earlier.stat().st_size > 0:
            command.append(f"--compare={earlier}")
        else:
            print(f"{name}: there is no earlier result to compare with")
    return Check(name, command, limit_s, summaries.benchmark, alone=True, prints_json=True)


def test_shards(setting: Setting, name: str, pattern: str, limit_s: float) -> Iterator[Check]:
    for shard in range(setting.cores):
        title = f"{name} {shard + 1}/{setting.cores}"
        junit = setting.logs / f"junit-{file_stem(title)}.xml"
        yield Check(
            title,
            [
                setting.program("gcn_tests"),
                f"--gtest_filter={pattern}",
                f"--gtest_output=xml:{junit}",
            ],
            limit_s,
            summaries.google_tests,
            environment=sharing_cores()
            | {"GTEST_TOTAL_SHARDS": str(setting.cores), "GTEST_SHARD_INDEX": str(shard)},
        )


def sharing_cores() -> dict[str, str]:
    return {"OMP_WAIT_POLICY": "passive", "OMP_NUM_THREADS": "4"}


def thrust_tests(setting: Setting, name: str) -> Check:
    command = [setting.program("gcn_thrust_tests")]
    return Check(
        name,
        command,
        120,
        summaries.google_tests,
        environment=sharing_cores(),
        obstacle=setting.needs_gpu,
    )


def sanitized(setting: Setting, tool: str, check: Check) -> Check:
    program = shutil.which("compute-sanitizer") or shutil.which(
        "/usr/local/cuda/bin/compute-sanitizer"
    )
    # The library checks every call's status itself, and some tests make calls fail.
    options = [f"--tool={tool}", "--error-exitcode=1", "--report-api-errors=no", "--print-limit=20"]
    return replace(
        check,
        command=[program, *options, *check.command],
        environment={**check.environment, "GCN_SEPARATE_ALLOCATIONS": "1"},
        obstacle=setting.needs_gpu or ("" if program else "there is no compute-sanitizer"),
    )


def comparison(setting: Setting, name: str, words: Sequence[str], limit_s: float) -> Check:
    command = [sys.executable, "-m", "bench.peers", *words, "--overwrite"]
    command += [f"--out={setting.logs / file_stem(name)}.json", f"--device={setting.device}"]
    command += [f"--gcn-bench={setting.program('gcn_bench')}", f"--together={setting.cores}"]
    obstacle = missing_modules("torch", "torch_geometric", "scipy", "safetensors")
    return Check(name, command, limit_s, summaries.peers, alone=True, obstacle=obstacle)


def cora(setting: Setting) -> Iterator[Check]:
    yield benchmark(setting, "cora", "cora", "--baseline")
    on_graph = benchmark(setting, "cora, graph schedule", "cora", "--schedule=graph")
    yield replace(on_graph, obstacle=setting.needs_gpu)
    command = [setting.program("gcn_bench"), "--check"]
    yield Check("gcn_bench --check", command, 60, summaries.last_line, obstacle=setting.needs_gpu)


def tests(setting: Setting) -> Iterator[Check]:
    yield from test_shards(
        setting, "tests", REHEARSED_TESTS if setting.rehearsal else GPU_TESTS, 300
    )
    yield thrust_tests(setting, "tests, Thrust")


def peers(setting: Setting) -> Iterator[Check]:
    usual = [f"{setting.data('npz') / name}.npz" for name in PLANETOID]
    usual = usual[:1] if setting.rehearsal else [*usual, "arxiv-like"]
    yield comparison(setting, "peers", setting.peer_arguments or usual, 600)


def large(setting: Setting) -> Iterator[Check]:
    for name in LARGE_GRAPHS:
        job = [*setting.generated(name), *LARGE_MODEL, "--epochs=30", "--patience=0"]
        yield benchmark(setting, f"{name} fp32", *job, "--baseline", limit_s=300)
        yield benchmark(
            setting, f"{name} tf32", *job, "--precision=tf32", "--baseline", limit_s=300
        )
        yield benchmark(setting, f"{name} bf16", *job, "--precision=bf16", limit_s=300)


def tuning(setting: Setting) -> Iterator[Check]:
    setting = replace(setting, earlier_logs=None)
    jobs: dict[str, Sequence[object]] = {
        "cora": [setting.data(f"npz/{PLANETOID[0]}.npz"), "--preset=keras"]
    }
    jobs |= {name: [*setting.generated(name), *LARGE_MODEL] for name in LARGE_GRAPHS}
    for name, job in jobs.items():
        yield benchmark(setting, f"profile, {name}", *job, "--profile", limit_s=120)
    for name, job in jobs.items():
        tune = f"--tune={setting.logs / file_stem(name)}-tuning.json"
        check = benchmark(setting, f"tune, {name}", *job, tune, "--overwrite", limit_s=300)
        yield replace(check, summarise=summaries.tuning, obstacle=setting.needs_gpu)


def small(setting: Setting) -> Iterator[Check]:
    def job(name: str) -> list[object]:
        return [setting.data(f"npz/{name}.npz"), "--preset=keras"]

    for name in PLANETOID:
        yield benchmark(setting, name, *job(name), "--baseline")
    photo = job("amazon_photo")
    yield benchmark(setting, "amazon_photo, hidden 64", *photo, "--hidden=64", "--baseline")
    yield benchmark(setting, "cora, 100 seeds", *job(PLANETOID[0]), "--patience=0", "--runs=100")


def tasks(setting: Setting) -> Iterator[Check]:
    tumours = setting.data("tcga_brca")
    deep = [*setting.generated("arxiv-like"), "--hidden=128,128,128,128", "--residual"]
    jobs: dict[str, Sequence[object]] = {
        "graphs, NCI1": [setting.data("tu/NCI1.zip")],
        "samples, tcga_brca": [
            f"--edges={tumours / 'ppi_edges.csv'}",
            f"--samples={tumours / 'expression.csv.gz'}",
            f"--labels={tumours / 'labels.csv'}",
            "--label-column=pam50",
        ],
        "links, planetoid_pubmed": [setting.data("npz/planetoid_pubmed.npz"), "--task=link"],
        "deep, batch normalisation": [*deep, "--normalization=batch"],
        "deep, layer normalisation": [*deep, "--normalization=layer"],
    }
    for name, job in jobs.items():
        yield benchmark(setting, name, *job, "--epochs=100", "--patience=0", "--baseline")


def operations(setting: Setting) -> Iterator[Check]:
    job = [*setting.generated("arxiv-like"), "--ops", "--widths=16,64,256"]
    yield benchmark(replace(setting, earlier_logs=None), "operations, arxiv-like", *job)


def peers_large(setting: Setting) -> Iterator[Check]:
    jobs = [" ".join(setting.generated(name)) for name in LARGE_GRAPHS[1:]]
    yield comparison(setting, "peers, large graphs", jobs, 1800)


def recipes(setting: Setting) -> Iterator[Check]:
    yield comparison(setting, "peers, recipes", ["links" if setting.rehearsal else "recipes"], 1800)


def python(setting: Setting) -> Iterator[Check]:
    modules = ["pytest", "torch", "torch_geometric", "scipy", "pandas", "networkx", "safetensors"]
    chosen = "not cuda" if setting.rehearsal else "not cpu"
    for file in sorted((setting.stage / "tests/python").glob("test_*.py")):
        name = f"python, {file.stem.removeprefix('test_')}"
        junit = setting.logs / f"junit-{file_stem(name)}.xml"
        yield Check(
            name,
            [sys.executable, "-m", "pytest", file, "-v", "-k", chosen, f"--junitxml={junit}"],
            300,
            summaries.last_line,
            environment=sharing_cores(),
            obstacle=missing_modules(*modules),
        )


def memcheck(setting: Setting) -> Iterator[Check]:
    shards = test_shards(setting, "memcheck", f"{GPU_TESTS}-{NOT_SANITIZED}", 600)
    for check in [*shards, thrust_tests(setting, "memcheck, Thrust")]:
        yield sanitized(setting, "memcheck", check)


def racecheck(setting: Setting) -> Iterator[Check]:
    for check in test_shards(setting, "racecheck", f"{RACE_TESTS}-{NOT_SANITIZED}", 600):
        yield sanitized(setting, "racecheck", check)


# The most valuable come first.
PARTS: dict[str, Callable[[Setting], Iterator[Check]]] = {
    "cora": cora,
    "tests": tests,
    "peers": peers,
    "large": large,
    "small": small,
    "tasks": tasks,
    "operations": operations,
    "peers-large": peers_large,
    "tuning": tuning,
    "recipes": recipes,
    "python": python,
    "memcheck": memcheck,
    "racecheck": racecheck,
}
