"""Runs checks in order, each in its own process and within its own time limit."""

import contextlib
import os
import signal
import subprocess
import time
from collections import deque
from collections.abc import Generator, Iterable
from pathlib import Path

from .check import Check, Row, Verdict, file_stem

POLL_S = 0.02


class RunningCheck:
    """Its output goes straight to files, so none is lost however it ends."""

    def __init__(self, check: Check, logs: Path) -> None:
        self.check = check
        self.started = time.monotonic()
        log = logs / f"{file_stem(check.name)}.log"
        self.outputs = [log, log.with_suffix(".json")] if check.prints_json else [log]
        with contextlib.ExitStack() as stack:
            files = [stack.enter_context(path.open("wb")) for path in self.outputs]
            self.process = subprocess.Popen(
                list(map(str, check.command)),
                stdin=subprocess.DEVNULL,
                stdout=files[-1],
                stderr=files[0],
                env={**os.environ, **check.environment},
                start_new_session=True,
            )

    def stop(self) -> None:
        """Also ends the processes that it started, which could still hold the GPU."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        # A process that is stuck in the driver may not die, and must not hold up the rest.
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(timeout=5)

    def finish(self, verdict: Verdict, cause: str = "") -> Row:
        seconds = time.monotonic() - self.started
        self.stop()
        output = "".join(path.read_text(errors="replace") for path in self.outputs)
        summary = "; ".join(filter(None, [cause, self.check.summarise(output)]))
        return Row(self.check.name, verdict, seconds, summary, output)

    def poll(self, deadline: float) -> Row | None:
        status = self.process.poll()
        if status == 0:
            return self.finish(Verdict.PASSED)
        if status is not None and status < 0:
            return self.finish(Verdict.CRASHED, signal.strsignal(-status) or "")
        if status is not None:
            return self.finish(Verdict.FAILED, f"exit status {status}")
        if time.monotonic() > self.started + self.check.limit_s:
            return self.finish(Verdict.TIMED_OUT)
        if time.monotonic() > deadline:
            return self.finish(Verdict.SKIPPED, "cut short by the deadline")
        return None


def has_room(check: Check, running: list[RunningCheck], most_at_once: int) -> bool:
    if check.alone or any(other.check.alone for other in running):
        return not running
    return len(running) < most_at_once


def run_checks(
    checks: Iterable[Check], logs: Path, most_at_once: int, seconds: float
) -> Generator[Row, None, None]:
    """Yields a row per check as it ends. Whatever has not ended after `seconds` is skipped."""
    deadline = time.monotonic() + seconds
    waiting = deque(checks)
    running: list[RunningCheck] = []
    try:
        while waiting or running:
            while waiting and has_room(waiting[0], running, most_at_once):
                check = waiting.popleft()
                if check.obstacle or time.monotonic() > deadline:
                    yield Row(check.name, Verdict.SKIPPED, 0, check.obstacle or "past the deadline")
                    continue
                try:
                    running.append(RunningCheck(check, logs))
                except OSError as error:
                    yield Row(check.name, Verdict.FAILED, 0, str(error))
            time.sleep(POLL_S)
            for one in list(running):
                if row := one.poll(deadline):
                    running.remove(one)
                    yield row
    finally:
        for one in running:
            one.stop()
