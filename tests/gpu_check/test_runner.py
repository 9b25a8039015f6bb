"""The GPU check's runner and report, on programs that pass, fail, crash and hang."""

import math
import sys
import tarfile
from xml.etree import ElementTree

import pytest

from bench.gpu_check import summaries
from bench.gpu_check.check import Check, Verdict
from bench.gpu_check.report import Report
from bench.gpu_check.runner import run_checks

PATIENT = 120
FOREVER = "import time; time.sleep(1000)"


def script(name, code, limit_s=PATIENT, **options):
    return Check(name, [sys.executable, "-uc", code], limit_s, summaries.last_line, **options)


def run(checks, logs, at_once=2, seconds=math.inf):
    return {row.name: row for row in run_checks(checks, logs, at_once, seconds)}


def test_a_hang_and_a_crash_cost_only_their_own_rows(tmp_path):
    checks = [
        script("hang", f"print('before the hang'); {FOREVER}", limit_s=2, alone=True),
        script("crash", "import os; print('before the crash'); os.abort()"),
        script("failure", "raise SystemExit(3)"),
        Check("absent", [tmp_path / "absent"], PATIENT, summaries.last_line),
        script("unable", FOREVER, obstacle="needs a GPU"),
        script("fine", "print('| a table |')"),
    ]
    results = tmp_path / "results"
    results.mkdir()
    report = Report([check.name for check in checks], tmp_path, results)
    for row in run_checks(checks, tmp_path, 2, math.inf):
        report.add(row)
        # A check that is killed at any moment has left what it knew.
        if row.name == "hang":
            assert "| hang | TIMED OUT | before the hang |" in (results / "table.md").read_text()

    assert [row.verdict.value for row in report.rows.values()] == [
        *("TIMED OUT", "CRASHED", "FAILED", "FAILED", "skipped", "ok")
    ]
    assert report.has_failures()
    assert "\n\n| a table |\n" in (results / "table.md").read_text()
    assert sorted(path.name for path in results.iterdir()) == ["logs.tar.gz", "table.md"]
    with tarfile.open(results / "logs.tar.gz") as archive:
        assert archive.extractfile("logs/crash.log").read() == b"before the crash\n"
        junit = ElementTree.parse(archive.extractfile("logs/junit-check.xml"))
    assert (len(junit.findall("*/failure")), len(junit.findall("*/skipped"))) == (4, 1)


def test_the_deadline_skips_what_is_running_and_what_is_left(tmp_path):
    rows = run([script("long", FOREVER, alone=True), script("late", "")], tmp_path, seconds=0.5)
    assert [row.verdict for row in rows.values()] == [Verdict.SKIPPED] * 2
    assert rows["late"].summary == "past the deadline"


def test_a_check_takes_its_children_with_it(tmp_path):
    """The child inherits a lock, which the next check gets only once the child is gone."""
    lock = f"import fcntl; file = open({str(tmp_path / 'lock')!r}, 'w'); fcntl.flock(file, 2)"
    leaves_a_child = f"{lock}\nimport os\nif os.fork() == 0: {FOREVER}"
    rows = run([script("parent", leaves_a_child, alone=True), script("next", lock)], tmp_path)
    assert rows["next"].verdict is Verdict.PASSED


def test_only_untimed_checks_run_side_by_side(tmp_path):
    """Opening a pipe blocks until its other end is opened, so the two must overlap to pass."""
    pipe = tmp_path / "pipe"
    meet = [
        script("pipe", f"import os; os.mkfifo({str(pipe)!r})", alone=True),
        *(script(mode, f"open({str(pipe)!r}, {mode!r})") for mode in "rw"),
    ]
    assert {row.verdict for row in run(meet, tmp_path).values()} == {Verdict.PASSED}
    apart = [
        script(mode, f"open({str(pipe)!r}, {mode!r})", 0.5, alone=mode == "w") for mode in "rw"
    ]
    for order in (apart, apart[::-1]):
        assert {row.verdict for row in run(order, tmp_path).values()} == {Verdict.TIMED_OUT}


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        ("", "1 passed, stopped in B.b/gpu"),
        ("[  SKIPPED ] B.b/gpu (0 ms)\n[  SKIPPED ] B.b/gpu\n", "1 passed, 1 skipped"),
        (
            "[  FAILED  ] B.b/gpu, where GetParam() = gpu (3 ms)\n[  FAILED  ] B.b/gpu\n",
            "1 passed, 1 failed, first B.b/gpu",
        ),
    ],
)
def test_a_row_names_the_test_that_failed_or_never_ended(ending, expected):
    output = f"[ RUN      ] A.a\n[       OK ] A.a (1 ms)\n[ RUN      ] B.b/gpu\n{ending}"
    assert summaries.google_tests(output) == expected
