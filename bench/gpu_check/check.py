"""A check, and what became of it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum


def file_stem(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "_", name)


@dataclass(frozen=True)
class Check:
    name: str
    command: Sequence[object]
    limit_s: float
    summarise: Callable[[str], str]  # From the output, which may be cut short, to the row's text.
    alone: bool = False  # It times something, so nothing may run beside it.
    prints_json: bool = False  # Its standard output goes to a file of its own.
    environment: Mapping[str, str] = field(default_factory=dict)
    obstacle: str = ""  # Why it cannot run here.


class Verdict(Enum):
    PASSED = "ok"
    FAILED = "FAILED"
    CRASHED = "CRASHED"
    TIMED_OUT = "TIMED OUT"
    SKIPPED = "skipped"

    @property
    def is_failure(self) -> bool:
        return self not in (Verdict.PASSED, Verdict.SKIPPED)


@dataclass(frozen=True)
class Row:
    name: str
    verdict: Verdict
    seconds: float
    summary: str
    output: str = ""
