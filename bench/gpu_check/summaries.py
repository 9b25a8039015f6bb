"""From a program's output to the text of its row."""

import re

BENCHMARK_KEYS = "step_ms|setup_ms|train_ms|test_accuracy|baseline_speedup|peak_device_mib|speedup"


def last_line(output: str) -> str:
    lines = output.strip().splitlines()
    return lines[-1].strip("= ")[:200] if lines else ""


def benchmark(output: str) -> str:
    figures = re.findall(rf'"({BENCHMARK_KEYS})": ?([0-9][0-9.e+-]*)', output)
    words = re.findall(r'"schedule": ?"(\w+)"', output)
    return ", ".join(words + [f"{key} {float(value):.4g}" for key, value in figures])


def tuning(output: str) -> str:
    steps = re.search(r'"untuned_step_ms": ?([^,]+),\s*"step_ms": ?([^,]+)', output)
    kept = re.findall(r'"choice": ?"(\w+)",\s*"value": ?(\d+),[^}]*"kept": ?true', output)
    times = [f"{float(steps[1]):.4g} to {float(steps[2]):.4g} ms"] if steps else []
    return ", ".join(times + [f"{choice} {value}" for choice, value in kept])


def peers(output: str) -> str:
    return f"{output.count(' ms,')} timed, {output.count(' failed: ')} failed"


def google_tests(output: str) -> str:
    """Counts the tests' own lines, since a run that crashes or hangs prints no totals."""
    started = re.findall(r"^\[ RUN      \] (\S+)", output, re.MULTILINE)
    endings = re.findall(r"^\[ *(OK|FAILED|SKIPPED) *\] ([^\s,]+).* \(\d+ ms\)$", output, re.M)
    verdicts = [verdict for verdict, _ in endings]
    parts = [f"{verdicts.count('OK')} passed"]
    if "SKIPPED" in verdicts:
        parts.append(f"{verdicts.count('SKIPPED')} skipped")
    if failed := [name for verdict, name in endings if verdict == "FAILED"]:
        parts.append(f"{len(failed)} failed, first {failed[0]}")
    if len(started) > len(endings):
        parts.append(f"stopped in {started[-1]}")
    return ", ".join(parts + re.findall(r"(?:ERROR|RACECHECK) SUMMARY.*", output))
