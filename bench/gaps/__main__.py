"""Times every feature through every interface, on a small input and on one ten times as large.

It checks each result, and ranks the gaps: growth of time past 12 times, growth of memory past 10.5
times, and time past 10 times an estimated floor for the job's size.

    python -m bench.gaps --out gaps.json
    python -m bench.gaps star links-grid --interfaces train step --out gaps.json --overwrite
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import asdict
from datetime import date
from importlib.util import find_spec
from pathlib import Path

from ..process import RunError, run_for_json
from ..results import figure, markdown, refuse_to_replace, save_json
from .cases import CASES, GROWTH
from .floor import Rates
from .interfaces import INTERFACES, Site, Trial, applies
from .records import Row

PACKAGES = {"estimator": ["gcn_cuda"], "layer": ["gcn_cuda", "torch"]}
HEADER = [
    *("Input", "Through", "Gap", "Process, s", "Work, ms", "Peak, MiB"),
    *("Time growth", "Memory growth", "Times the floor"),
]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m bench.gaps",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("inputs", nargs="*", metavar="INPUT", help=f"default: all of {', '.join(CASES)}")
    add("--out", type=Path, required=True, help="the JSON file to write")
    add("--overwrite", action="store_true", help="replace that file if it is already there")
    add("--interfaces", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    add("--programs", type=Path, default=Path("build/bin"), help="default: %(default)s")
    add("--device", choices=["cpu", "cuda"], default="cpu")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), help="default: every core")
    add("--timeout", type=int, default=60, help="seconds for one process; default: %(default)s")
    add("--rows", type=int, default=20, help="how many to print; default: %(default)s")
    add("--keep", type=Path, metavar="DIR", help="leave inputs and results in this new folder")
    arguments = parser.parse_args()

    for name in set(arguments.inputs) - set(CASES):
        parser.error(f"there is no input {name}; there are {', '.join(CASES)}")
    if not (arguments.programs / "gcn").is_file():
        parser.error(f"there is no gcn in {arguments.programs}: build it, or give --programs")
    if not shutil.which("time"):
        parser.error("peak memory comes from GNU time, which is not installed")
    for interface in arguments.interfaces:
        if missing := [name for name in PACKAGES.get(interface, []) if not find_spec(name)]:
            parser.error(f"the {interface} needs {missing[0]}: install it, or give --interfaces")
    if arguments.keep and arguments.keep.exists():
        parser.error(f"{arguments.keep} already exists")
    refuse_to_replace(parser, arguments.out, arguments.overwrite)
    return arguments


def survey(arguments: argparse.Namespace) -> Site:
    programs = arguments.programs.resolve()

    def start() -> None:
        subprocess.run([programs / "gcn", "--version"], check=True, capture_output=True)

    start_s = min(timeit.repeat(start, number=1, repeat=5))
    rates = Rates.measure()
    return Site(programs, arguments.device, arguments.threads, arguments.timeout, rates, start_s)


def measure(site: Site, name: str, interfaces: list[str], folder: Path) -> Iterator[Row]:
    case, trials = CASES[name], []
    for label, size in ("small", case.size), ("large", GROWTH * case.size):
        (folder / label).mkdir(parents=True)
        trials.append(Trial(site, case, size, folder / label))
    for interface in interfaces:
        try:
            small, large = map(INTERFACES[interface], trials)
            yield Row(name, interface, small, large)
        except (RunError, OSError, ValueError) as error:  # A result may be missing or malformed.
            yield Row(name, interface, error=str(error))


def cells(row: Row) -> list[str]:
    """Times and memory are the large input's."""
    own = [row.large.process_s, 1000 * row.large.work_s, row.large.peak_mib] if row.large else []
    gap, *ratios = (f"{ratio:.1f}" for ratio in (row.gap(), *row.ratios()))
    return [row.case, row.interface, gap, *map(figure, own), *ratios]


def report(rows: list[Row], count: int) -> None:
    ranked = sorted((row for row in rows if not row.error), key=Row.gap, reverse=True)
    print(markdown(HEADER, map(cells, ranked[:count]), text_columns=2))
    print(f"\n{sum(row.gap() > 1 for row in ranked)} of {len(ranked)} pass a limit.")
    for row in rows:
        if row.error:
            print(f"- {row.case} through {row.interface} failed: {row.error}")


def main() -> None:
    arguments = parse_arguments()
    site = survey(arguments)
    hardware = [f"--device={site.device}", f"--threads={site.threads}"]
    try:
        device = run_for_json([site.programs / "gcn_bench", *hardware, "--json"])["device"]
    except RunError as error:
        sys.exit(f"error: {error}")
    about = {"device": device, "date": date.today().isoformat(), "start_s": site.start_s}
    rows: list[Row] = []
    for name in dict.fromkeys(arguments.inputs or CASES):
        if interfaces := [one for one in arguments.interfaces if applies(one, CASES[name])]:
            print(name, file=sys.stderr, flush=True)
            with (
                nullcontext(arguments.keep)
                if arguments.keep
                else tempfile.TemporaryDirectory() as top
            ):
                rows += measure(site, name, interfaces, Path(top, name))
            save_json(arguments.out, about | asdict(site.rates) | {"rows": list(map(asdict, rows))})
    report(rows, arguments.rows)
    sys.exit(any(row.error for row in rows))


if __name__ == "__main__":
    main()
