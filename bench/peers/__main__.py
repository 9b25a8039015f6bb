"""Times a training step in gcn_bench and in its peers, on the same data, in one run.

A JOB is one argument: what gcn_bench takes as data, then any of --hidden, --input-dropout,
--dropout, --lr, --weight-decay, --epochs, --runs (for gcn_bench alone), --name, --generated,
--task, --filter, --degree, --activation, --normalization, --residual, --dense-first,
--dense-last, --readout and --relations. Sparse features default to hidden 16, input dropout 0.5
and 200 epochs; dense ones to hidden 256,256, none and 30.

In place of data, a JOB may start with the name of a recipe, or with "recipes" for each of them.

    python -m bench.peers planetoid/cora "arxiv-like --graph-scale 0.2" --out peers.json
    python -m bench.peers recipes --out recipes.json
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from datetime import date
from functools import partial
from importlib.metadata import version
from pathlib import Path

from ..process import RunError, run_for_json
from ..results import figure, markdown, refuse_to_replace
from . import chart, jobs
from .launch import PreparedPeer, time_ours, witness
from .records import OURS, Comparison, Contest, Entrant, Job, Machine, Measurement

PEERS = ["pyg", "pyg-csr", "pyg-compiled", "expert"]
PLAIN_PEERS = ["pyg", "pyg-csr", "expert"]
GENERAL_PEERS = ["pyg", "pyg-compiled"]  # Only these run every job.
PRECISIONS = ["fp32", "tf32", "bf16"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m bench.peers",
        description=__doc__,
        epilog="\n".join(["recipes:", *(f"  {n:<14}{job}" for n, job in jobs.RECIPES.items())]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("jobs", nargs="+", metavar="JOB")
    add("--out", type=Path, required=True, help="the JSON file to write")
    add("--chart", type=Path, help="also draw the results, as .svg or .png")
    add("--overwrite", action="store_true", help="replace files that are already there")
    add("--reuse", type=Path, metavar="JSON", help="take the peers' times from an earlier run")
    add("--gcn-bench", type=Path, default=Path("build/bin/gcn_bench"), help="default: %(default)s")
    add("--device", choices=["auto", "cpu", "cuda"], default="auto")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), help="default: every core")
    add("--peers", nargs="*", choices=PEERS, help="default: by the job")
    add("--precisions", nargs="+", choices=PRECISIONS, help="default: all on a GPU, else fp32")
    add("--together", type=int, default=1, metavar="N", help="compile N peers at once")
    arguments = parser.parse_args()

    if arguments.together < 1:
        parser.error("--together must be 1 or more")
    if not arguments.gcn_bench.is_file():
        parser.error(f"there is no {arguments.gcn_bench}: build it, or give --gcn-bench")
    arguments.gcn_bench = arguments.gcn_bench.resolve()
    for path in filter(None, [arguments.out, arguments.chart]):
        refuse_to_replace(parser, path, arguments.overwrite)
    return arguments


def start_comparison(arguments: argparse.Namespace) -> Comparison:
    options = [f"--device={arguments.device}", f"--threads={arguments.threads}"]
    device: str = run_for_json([arguments.gcn_bench, *options, "--json"])["device"]
    about = {"device": device, "date": date.today().isoformat()}
    about |= {package: version(package) for package in ("torch", "torch_geometric")}
    kind = "cuda" if device.startswith("cuda") else "cpu"
    return Comparison(Machine(kind, arguments.threads), about)


def earlier_peers(path: Path, comparison: Comparison) -> list[tuple[Job, Entrant, Measurement]]:
    earlier = Comparison.load(path)
    if earlier.about["device"] != comparison.about["device"]:
        raise RunError(f"{path} is of {earlier.about['device']}, not {comparison.about['device']}")
    comparison.about["peers_reused_from"] = earlier.about["date"]
    return [
        (contest.job, entrant, result)
        for contest in earlier.contests
        for entrant, result in contest.results
        if entrant.name != OURS and not result.error
    ]


def entrants(arguments: argparse.Namespace, machine: Machine, job: Job) -> list[Entrant]:
    """PyG runs as its examples do, which is in fp32."""
    usual, able = (PLAIN_PEERS, PEERS) if job.plain else (GENERAL_PEERS, GENERAL_PEERS)
    chosen = usual if arguments.peers is None else arguments.peers
    precisions = arguments.precisions or (PRECISIONS if machine.device == "cuda" else ["fp32"])
    return [
        Entrant(name, precision)
        for precision in precisions
        for name in [OURS, *(peer for peer in reversed(able) if peer in chosen)]
        if precision == "fp32" or not name.startswith("pyg")
    ]


def describe(contest: Contest, entrant: Entrant, result: Measurement) -> str:
    if result.error:
        return f"  {entrant.title:<18} failed: {result.error}"
    parts = [f"{result.step_ms:10.4g} ms"]
    if result.test_accuracy is not None:
        parts.append(f"test accuracy {result.test_accuracy:.3f}")
    if result.peak_device_mib is not None:
        parts.append(f"{result.peak_device_mib:.0f} MiB")
    if ratio := contest.ratio_to_ours(entrant):
        parts.append(f"{ratio:.2f} times our step")
    return f"  {entrant.title:<18}{', '.join(parts)}"


def table(comparison: Comparison) -> str:
    """Milliseconds a step, and in brackets how many times ours that is."""
    columns = {who: None for contest in comparison.contests for who, _ in contest.results}
    rows = []
    for contest in comparison.contests:
        cells = dict.fromkeys(columns, "")
        for entrant, result in contest.results:
            ratio = contest.ratio_to_ours(entrant)
            cells[entrant] = "failed" if result.error else figure(result.step_ms)
            cells[entrant] += f" ({ratio:.1f})" if ratio else ""
        rows.append([contest.job.title, *cells.values()])
    return markdown(["Job", *(f"{who.title}, ms" for who in columns)], rows, text_columns=1)


@dataclass(frozen=True)
class Turn:
    setting: jobs.Setting
    contest: Contest
    entrant: Entrant
    earlier: Measurement | None

    @property
    def needs_peer(self) -> bool:
        return self.entrant.name != OURS and self.earlier is None


def prepare(gcn_bench: Path, machine: Machine, turn: Turn) -> Callable[[], Measurement]:
    """Does all that is not timed, and returns what does the rest."""
    if (earlier := turn.earlier) is not None:
        return lambda: earlier
    if turn.entrant.name == OURS:
        return partial(time_ours, gcn_bench, turn.setting, turn.entrant, machine)
    checked = turn.entrant.name != "expert"
    ours = witness(gcn_bench.with_name("gcn"), turn.setting, machine) if checked else None
    return PreparedPeer(turn.setting, turn.entrant, machine, ours).time


def in_groups(turns: list[Turn], peers: int) -> Iterator[list[Turn]]:
    group: list[Turn] = []
    for turn in turns:
        group.append(turn)
        if sum(member.needs_peer for member in group) == peers:
            yield group
            group = []
    yield group


def take_turn(turn: Turn, prepared: Future[Callable[[], Measurement]]) -> None:
    if not turn.contest.results:
        print(turn.contest.job.title, flush=True)
    try:
        result = prepared.result()()
    except RunError as error:
        # PyG runs out of memory on large graphs, which is a result too.
        result = Measurement(error=str(error))
    turn.contest.results.append((turn.entrant, result))
    print(describe(turn.contest, turn.entrant, result), flush=True)


def compare(arguments: argparse.Namespace) -> Comparison:
    comparison = start_comparison(arguments)
    machine, gcn_bench = comparison.machine, arguments.gcn_bench
    earlier = earlier_peers(arguments.reuse, comparison) if arguments.reuse else []
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(arguments.together) as pool:
        turns = []
        for setting in pool.map(
            lambda job: jobs.prepare(gcn_bench, job, Path(tempfile.mkdtemp(dir=folder))),
            jobs.expand(arguments.jobs),
        ):
            comparison.contests.append(contest := Contest(setting.job))
            reused = {who: result for job, who, result in earlier if job == setting.job}
            for entrant in entrants(arguments, machine, setting.job):
                turns.append(Turn(setting, contest, entrant, reused.get(entrant)))
        for group in in_groups(turns, arguments.together):
            prepared = [pool.submit(prepare, gcn_bench, machine, turn) for turn in group]
            wait(prepared)
            for turn, timer in zip(group, prepared, strict=True):
                take_turn(turn, timer)
                comparison.save(arguments.out)
    return comparison


def main() -> None:
    arguments = parse_arguments()
    try:
        comparison = compare(arguments)
    except (RunError, OSError, ModuleNotFoundError) as error:
        sys.exit(f"error: {error}")
    print(f"\n{table(comparison)}")
    if arguments.chart:
        chart.draw(Comparison.load(arguments.out), arguments.chart)
    results = (pair for contest in comparison.contests for pair in contest.results)
    if any(result.error and entrant.name == OURS for entrant, result in results):
        sys.exit("error: gcn_bench failed")


if __name__ == "__main__":
    main()
