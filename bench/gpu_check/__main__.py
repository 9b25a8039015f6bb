"""Runs the GPU check on what scripts/stage_gpu_check.sh staged.

It prints a row as each check ends, and keeps table.md and logs.tar.gz current. Checks that time
nothing run side by side. If GCN_COMPARE_WITH names an earlier log folder, a training benchmark that
got worse fails. The exit status is 1 if a check failed, crashed or timed out.
"""

import argparse
import contextlib
import math
import os
import re
import shlex
import signal
import sys
from dataclasses import replace
from pathlib import Path

from .check import Check
from .parts import PARTS, Setting
from .report import Report
from .runner import run_checks

STAGE = Path(__file__).resolve().parents[2]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="gpu_check.sh",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("logs", nargs="?", type=Path, metavar="LOG_FOLDER", help="default: stage/logs")
    add("parts", nargs="*", metavar="PART", help=f"in your order; default: {' '.join(PARTS)}")
    add("--only", type=re.compile, default="", metavar="REGEX", help="only checks with such a name")
    add("--results", type=Path, metavar="FOLDER", help="for the table and the archive")
    add(
        "--deadline", type=float, default=math.inf, metavar="SECONDS", help="skip what is left then"
    )
    add("--limit", type=float, metavar="SECONDS", help="for each check, in place of its own")
    add("--cores", type=int, default=len(os.sched_getaffinity(0)), help="default: all")
    add("--peers-with", type=shlex.split, default=(), metavar="WORDS", help="the peers part's jobs")
    add("--rehearse", action="store_true", help="on the CPU, with every job cut down")
    add("--list", action="store_true", help="print the checks' commands, and run none")
    add("--default-logs", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_intermixed_args()

    arguments.logs = (arguments.logs or arguments.default_logs).resolve()
    arguments.results = (arguments.results or arguments.logs).resolve()
    earlier = os.environ.get("GCN_COMPARE_WITH")
    arguments.earlier = Path(earlier).resolve() if earlier else None
    if arguments.earlier == arguments.logs:
        parser.error("the logs would overwrite the results to compare with")
    if arguments.cores < 1:
        parser.error("--cores must be 1 or more")
    for part in arguments.parts:
        if part not in PARTS:
            parser.error(f"there is no part '{part}'; the parts are {', '.join(PARTS)}")
    return arguments


def chosen_checks(arguments: argparse.Namespace) -> list[Check]:
    setting = Setting(
        stage=STAGE,
        logs=arguments.logs,
        cores=arguments.cores,
        earlier_logs=arguments.earlier,
        peer_arguments=arguments.peers_with,
        rehearsal=arguments.rehearse,
    )
    return [
        replace(check, limit_s=arguments.limit or check.limit_s)
        for part in dict.fromkeys(arguments.parts or PARTS)
        for check in PARTS[part](setting)
        if arguments.only.search(check.name)
    ]


def enter_stage(needs_gpu: bool) -> None:
    """The staged programs find their libraries by their own search paths, and not through
    LD_LIBRARY_PATH, which would also hand them to PyTorch."""
    os.chdir(STAGE)
    os.environ.update(
        GCN_DATA_DIR=str(STAGE / "data"),
        GCN_REQUIRE_DATA="1",
        GCN_REQUIRE_GPU="1" if needs_gpu else "0",
        PATH=os.pathsep.join([str(STAGE / "bin"), os.environ["PATH"]]),
        PYTHONUNBUFFERED="1",
    )


def interrupt(*_: object) -> None:
    # A second signal must not break off the saving of the table.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit("error: the check was interrupted")


def main() -> None:
    arguments = parse_arguments()
    checks = chosen_checks(arguments)
    if not checks:
        sys.exit("error: --only matches no check")
    if arguments.list:
        for check in checks:
            print(f"{check.name}: {shlex.join(map(str, check.command))}")
        return

    for folder in (arguments.logs, arguments.results):
        folder.mkdir(parents=True, exist_ok=True)
    enter_stage(needs_gpu=not arguments.rehearse)
    signal.signal(signal.SIGTERM, interrupt)
    report = Report([check.name for check in checks], arguments.logs, arguments.results)
    rows = run_checks(checks, arguments.logs, arguments.cores, arguments.deadline)
    try:
        with contextlib.closing(rows):
            for row in rows:
                report.add(row)
    finally:
        report.save()
        print(f"\n{report.table()}", end="")
    sys.exit(1 if report.has_failures() else 0)


if __name__ == "__main__":
    main()
