"""Estimates a training step on an H100 from real plans and counted instructions.

These are estimates for choosing what to work on, and never a speed to report. A stage of ours takes
as long as the slowest of memory, the L2 cache, the tensor cores and issuing its instructions. The
`expert` peer does the same work with cuSPARSE, cuBLAS and a pass for each epilogue.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .process import run_for_json
from .results import markdown
from .workloads import LARGE_MODEL

EMULATED_H100 = "cuda:7"

# Assumed rates, per second.
SCHEDULER_CYCLES = 132 * 4 * 1.85e9
INSTRUCTIONS = 0.65 * SCHEDULER_CYCLES
MMAS = SCHEDULER_CYCLES / 6
MEMORY_BYTES = 2.7e12
CACHE_BYTES = 7e12
CUBLAS_OPERATIONS = {"fp32": 48e12, "tf32": 330e12, "bf16": 620e12}
CUSPARSE_BYTES = {"arxiv-like": 4.5e12, "reddit-like": 7e12, "products-like": 2.9e12}
LAUNCH_SECONDS = 3e-6
CACHE_SIZE = 25e6

MMA_OPERATIONS = {"fp32": 1024, "tf32": 2048, "bf16": 4096}
MATH = {"fp32": "split", "tf32": "tf32", "bf16": "bf16"}
SLICE_BYTES = 128
# Instructions outside the hot loops, read from the machine code, and how full units are.
QUAD_INSTRUCTIONS = {False: 25, True: 100}  # Without and with an epilogue.
BUNDLE_INSTRUCTIONS = 200
NEAR_FILL, FAR_FILL = 0.85, 0.65


@dataclass(frozen=True)
class Stage:
    text: str
    rows: int
    bytes: int
    entries: int
    gathered_bytes: int
    operations: int

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> "Stage":
        sizes = ("rows", "bytes", "entries", "gathered_bytes", "operations")
        return Stage(stored["stage"], *(stored[size] for size in sizes))

    @property
    def width(self) -> int:
        """Of its result."""
        widths = re.findall(r"(?:gather|x) (\d+)", self.text)
        return int(widths[-1]) if widths else 0

    @property
    def has_epilogue(self) -> bool:
        return "epilogue" in self.text


@dataclass(frozen=True)
class Job:
    graph: str
    nodes: int
    precision: str
    per_unit: Mapping[str, float]  # By kernel, from its hot loop.

    @property
    def element_bytes(self) -> int:
        return 2 if self.precision == "bf16" else 4

    def gather_instructions(self, stage: Stage) -> float:
        row_bytes = stage.width * self.element_bytes
        near = re.search(r"(\d+)% near", stage.text)
        if near is None:
            return stage.entries * stage.width / 128 * 2 * self.per_unit["tile_kernel<0, false>"]
        form = "bf16" if self.precision == "bf16" else "floats"
        share = int(near[1]) / 100
        slots = stage.entries * (share / NEAR_FILL + 1.5 * (1 - share) / FAR_FILL)
        loop = self.per_unit[f"window_kernel<{form}, false>"]
        slices = -(-row_bytes // SLICE_BYTES)
        return slices * (slots * loop + stage.rows * BUNDLE_INSTRUCTIONS) / 4

    def ours(self, stage: Stage) -> tuple[float, str]:
        """Seconds, and what bounds them."""
        mmas = stage.operations / MMA_OPERATIONS[self.precision]
        math, is_wide = MATH[self.precision], stage.width > 64
        if stage.text.startswith("gradient"):
            kernel, results = f"gradient_kernel<{str(is_wide).lower()}, {math}>", 0
        else:
            kernel, results = f"streamed_kernel<{math}, {128 if is_wide else 64}>", stage.rows
        instructions = mmas * self.per_unit[kernel] + self.gather_instructions(stage)
        instructions += results * stage.width / 128 * QUAD_INSTRUCTIONS[stage.has_epilogue]
        missed = stage.gathered_bytes * max(0, 1 - CACHE_SIZE / (self.nodes * SLICE_BYTES))
        seconds, bound = max(
            ((stage.bytes + missed) / MEMORY_BYTES, "memory"),
            ((stage.bytes + stage.gathered_bytes) / CACHE_BYTES, "L2"),
            (mmas / MMAS, "tensor cores"),
            (instructions / INSTRUCTIONS, "instructions"),
        )
        return seconds + LAUNCH_SECONDS, bound

    def expert(self, stage: Stage) -> float:
        row_bytes = stage.width * self.element_bytes
        seconds = max(
            stage.bytes / MEMORY_BYTES,
            stage.operations / CUBLAS_OPERATIONS[self.precision],
            stage.entries * row_bytes / CUSPARSE_BYTES[self.graph],
        )
        extra_pass = 2.25 * stage.rows * row_bytes / MEMORY_BYTES  # With a byte of mask.
        return seconds + stage.has_epilogue * extra_pass + LAUNCH_SECONDS


def planned(build: Path, graph: str, precision: str) -> dict[str, Any]:
    library = f"LD_LIBRARY_PATH={build / 'lib' / 'emulated'}"
    options = [f"--device={EMULATED_H100}", f"--precision={precision}", "--json", *LARGE_MODEL]
    return run_for_json(["env", library, build / "bin" / "gcn", "inspect", graph, *options])


def table(build: Path, graph: str, precision: str, per_unit: Mapping[str, float]) -> str:
    plan = planned(build, graph, precision)
    job = Job(graph, plan["nodes"], precision, per_unit)
    rows, our_total, expert_total = [], 0.0, 0.0
    for stage in map(Stage.from_json, plan["stages"]):
        (ours, bound), expert = job.ours(stage), job.expert(stage)
        our_total, expert_total = our_total + ours, expert_total + expert
        if stage.entries or stage.operations:
            loaded = f"{stage.gathered_bytes / stage.entries:.0f}" if stage.entries else ""
            rows.append([stage.text, bound, loaded, f"{1e3 * ours:.2f}", f"{1e3 * expert:.2f}"])
    total = f"All: an estimated {expert_total / our_total:.1f} times expert"
    rows.append([total, "", "", f"{1e3 * our_total:.2f}", f"{1e3 * expert_total:.2f}"])
    titles = [f"{graph}, {precision}", "Bound by", "Bytes per entry", "Ours, ms", "expert, ms"]
    return markdown(titles, rows, text_columns=2)
