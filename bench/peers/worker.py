"""Trains one peer in this process, and prints its measurement as JSON."""

import contextlib
import json
import statistics
import sys
import time
from dataclasses import asdict
from pathlib import Path

import torch

from . import expert, spmm
from .problem import Problem, Step
from .records import Entrant, Job, Machine, Measurement, Witness

GROUPS = 5
FEWEST_GROUPS = 3
SLOW_STEP_MS = 1000


def median_step_ms(step: Step, steps: int, on_gpu: bool) -> float:
    """Raises if the loss never falls."""
    losses = []

    def mean_ms(count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            loss = step()
        if on_gpu:
            torch.cuda.synchronize()
        elapsed = time.perf_counter() - start
        losses.append(float(loss))
        return 1000 * elapsed / count

    mean_ms(1)  # Chooses kernels.
    count = max(1, steps // GROUPS)
    times = [mean_ms(count) for _ in range(FEWEST_GROUPS)]
    if min(times) < SLOW_STEP_MS:
        times += [mean_ms(count) for _ in range(GROUPS - FEWEST_GROUPS)]
    if not torch.tensor(losses[1:]).min() < losses[0]:
        raise FloatingPointError(f"the loss does not fall: {losses}")
    return statistics.median(times)


def wait_for_turn() -> None:
    """Other peers may be compiling. Nothing is timed until they are done."""
    torch.cuda.empty_cache()
    print("ready", file=sys.__stdout__, flush=True)
    input()
    spmm.forget_fastest_kernels()


def measure(
    arrays: Path, job: Job, entrant: Entrant, machine: Machine, ours: Witness | None
) -> Measurement:
    torch.manual_seed(0)
    torch.set_num_threads(machine.threads)
    problem = Problem(arrays, job, machine.device)
    if ours is None:
        peer = expert.build(problem, entrant.precision)
    else:
        from . import pyg  # noqa: PLC0415 - the expert needs no PyG

        peer = pyg.build(problem, entrant.name, ours)

    peer.step()  # Compiles.
    wait_for_turn()
    step = expert.captured(peer.step) if ours is None and problem.on_gpu else peer.step
    step_ms = median_step_ms(step, job.epochs, problem.on_gpu)
    peak_mib = torch.cuda.max_memory_allocated() / 2**20 if problem.on_gpu else None
    with torch.no_grad():
        accuracy = problem.test_accuracy(peer.infer()) if job.design.task == "node" else None
    return Measurement(step_ms, accuracy, peak_mib, parameters=ours.parameters if ours else None)


if __name__ == "__main__":
    arrays, job, entrant, machine, witness = json.loads(sys.argv[1])
    with contextlib.redirect_stdout(sys.stderr):
        result = measure(
            Path(arrays),
            Job.from_json(job),
            Entrant(**entrant),
            Machine(**machine),
            Witness(**witness) if witness else None,
        )
    print(json.dumps(asdict(result)))
