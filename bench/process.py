"""Running a program for its answer."""

import json
import subprocess
from collections.abc import Mapping, Sequence
from typing import Any


class RunError(Exception):
    pass


def as_arguments(options: Mapping[str, object]) -> list[str]:
    """Options by their Python names, as the commands take them."""
    arguments = []
    for name, value in options.items():
        option = f"--{name.replace('_', '-')}"
        if isinstance(value, list):
            arguments.append(f"{option}={','.join(map(str, value))}")
        elif value is not False:
            arguments.append(option if value is True else f"{option}={value}")
    return arguments


def run_for_json(command: Sequence[object]) -> dict[str, Any]:
    return answer_of(
        subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    )


def answer_of(finished: subprocess.CompletedProcess[str]) -> dict[str, Any]:
    if finished.returncode != 0:
        lines = finished.stderr.strip().splitlines() or ["no message"]
        cause = next((line for line in reversed(lines) if "error" in line.lower()), lines[-1])
        raise RunError(f"exit status {finished.returncode}: {cause[:400]}")
    result: dict[str, Any] = json.loads(finished.stdout)
    return result
