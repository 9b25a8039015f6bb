"""Counts the instructions in the kernels' hot loops, and fails if one is past its limit.

    python -m bench.counts build
    python -m bench.counts build --estimate arxiv-like reddit-like products-like

It needs cuobjdump and nvdisasm on PATH. The limits are for sm_90 and nvcc 13.0. A hot loop is an
innermost one that multiplies on tensor cores or gathers rows. Counts are static, so both sides of
a branch inside the loop are included.

--estimate plans those graphs for the tests' emulated H100, and estimates each stage's time.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path

from . import estimate
from .process import RunError
from .results import markdown
from .workloads import LARGE_GRAPHS

INSTRUCTION_BYTES = 16
LEAST_UNITS = 8
# A spin or a search inside a loop does not make that an outer loop.
LONGEST_MINOR_LOOP = 8 * INSTRUCTION_BYTES
UNITS = {"mma": r"HMMA", "near row": r"LDS\.128", "row load": r"LDG\..*(128|64)"}
LOCAL, GENERIC = r"LDL|STL", r"(LD|ST)\."


@dataclass(frozen=True)
class Limit:
    kernel: str  # A regular expression.
    kib: int
    unit: str
    per_unit: float
    local_accesses: int = 0


LIMITS = [
    Limit(r"streamed_kernel<split", 48, "mma", 5.6),
    Limit(r"streamed_kernel<\w+, 128", 48, "mma", 2.6),
    Limit(r"streamed_kernel<\w+, 64", 40, "mma", 3.6, 4),
    Limit(r"gradient_kernel<true, split", 24, "mma", 6, 32),
    Limit(r"gradient_kernel<true", 24, "mma", 6.5),
    Limit(r"gradient_kernel<false", 16, "mma", 14.5, 4),
    Limit(r"window_kernel<bf16, true", 56, "near row", 24),
    Limit(r"window_kernel<\w+, false", 56, "near row", 11),
    Limit(r"window_kernel", 56, "near row", 15),
    Limit(r"tile_kernel<\d+, false", 72, "row load", 30),
    Limit(r"tile_kernel<\d+, true", 96, "row load", 50),
    Limit(r"resident_kernel<false", 128, "row load", 30),
]


@dataclass(frozen=True)
class Instruction:
    address: int
    opcode: str
    operands: str


def readable(mangled: str) -> str:
    name = subprocess.check_output(["c++filt", "--no-params", mangled], text=True).strip()
    name = re.sub(r"(gcn|kernels|\(anonymous namespace\))::", "", name)
    enums = {"Math": ["split", "tf32", "bf16"], "SourceForm": ["floats", "bf16", "ragged"]}
    return re.sub(r"\((Math|SourceForm)\)(\d)", lambda found: enums[found[1]][int(found[2])], name)


def kernels_in(library: Path, architecture: str) -> Iterator[tuple[str, list[Instruction]]]:
    command = ["cuobjdump", "--dump-sass", "--gpu-architecture", architecture, str(library)]
    for text in subprocess.check_output(command, text=True).split("Function : ")[1:]:
        lines = re.findall(r"/\*([0-9a-f]{4,})\*/\s+(?:@!?\w+\s+)?([\w.]+)([^;]*);", text)
        code = [Instruction(int(address, 16), opcode, rest) for address, opcode, rest in lines]
        yield readable(text.split()[0]), code


def count(code: Sequence[Instruction], opcode: str) -> int:
    return sum(re.match(opcode, instruction.opcode) is not None for instruction in code)


def innermost_loops(code: Sequence[Instruction]) -> Iterator[Sequence[Instruction]]:
    spans = set()
    for jump in code:
        target = re.search(r"0x([0-9a-f]+)\s*$", jump.operands)
        if jump.opcode.startswith("BRA") and target and int(target[1], 16) < jump.address:
            spans.add((int(target[1], 16), jump.address))
    long_spans = {(first, last) for first, last in spans if last - first > LONGEST_MINOR_LOOP}
    for first, last in sorted(long_spans):
        if not any(first <= a and b <= last for a, b in long_spans - {(first, last)}):
            yield code[first // INSTRUCTION_BYTES : last // INSTRUCTION_BYTES + 1]


@dataclass(frozen=True)
class Kernel:
    name: str
    limit: Limit
    code: Sequence[Instruction]

    @property
    def kib(self) -> int:
        return len(self.code) * INSTRUCTION_BYTES // 1024

    @cached_property
    def loop(self) -> Sequence[Instruction]:
        """The one that has the most of the limit's unit."""
        return max(innermost_loops(self.code), key=self.units_in)

    def units_in(self, loop: Sequence[Instruction]) -> int:
        return count(loop, UNITS[self.limit.unit])

    @property
    def per_unit(self) -> float:
        return len(self.loop) / max(1, self.units_in(self.loop))

    @property
    def faults(self) -> list[str]:
        limit = self.limit
        problems = {
            f"over {limit.kib} KiB": self.kib > limit.kib,
            "no hot loop": self.units_in(self.loop) < LEAST_UNITS,
            f"over {limit.per_unit} per {limit.unit}": self.per_unit > limit.per_unit,
            "spills": count(self.loop, LOCAL) > limit.local_accesses,
            "generic accesses": count(self.loop, GENERIC) > 0,
        }
        return [problem for problem, holds in problems.items() if holds]

    @property
    def row(self) -> list[str]:
        figures = [self.kib, len(self.loop), f"{self.per_unit:.1f}", count(self.loop, LOCAL)]
        return [self.name, self.limit.unit, ", ".join(self.faults), *map(str, figures)]


def limited_kernels(library: Path, architecture: str) -> list[Kernel]:
    kernels = [
        Kernel(name, limit, code)
        for name, code in kernels_in(library, architecture)
        if (limit := next((some for some in LIMITS if re.match(some.kernel, name)), None))
    ]
    if unused := set(LIMITS) - {kernel.limit for kernel in kernels}:
        raise RunError(f"no {architecture} kernel of {library} matches {unused.pop().kernel}")
    return sorted(kernels, key=lambda kernel: kernel.name)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m bench.counts",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("build", type=Path, help="CMake's build folder")
    parser.add_argument("--architecture", default="sm_90", help="default: %(default)s")
    parser.add_argument("--estimate", nargs="+", default=[], choices=LARGE_GRAPHS)
    arguments = parser.parse_args()
    try:
        kernels = limited_kernels(
            arguments.build / "lib" / "libgcn_cuda.so", arguments.architecture
        )
        titles = ["Kernel", "Unit", "Faults", "KiB", "Hot loop", "Per unit", "Local accesses"]
        print(markdown(titles, [kernel.row for kernel in kernels], text_columns=3))
        per_unit = {kernel.name: kernel.per_unit for kernel in kernels}
        for graph, precision in product(arguments.estimate, estimate.MATH):
            print(f"\n{estimate.table(arguments.build, graph, precision, per_unit)}", flush=True)
    except (OSError, RunError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
    if any(kernel.faults for kernel in kernels):
        sys.exit("error: some kernels are past their limits")


if __name__ == "__main__":
    main()
