"""Counts the instructions in the kernels' hot loops, and fails if one is past its limit.

    python -m bench.counts build/lib/libgcn_cuda.so

It needs cuobjdump and nvdisasm on PATH. The limits are for sm_90 and nvcc 13.0. A hot loop is an
innermost one that multiplies on tensor cores or gathers rows. Counts are static, so both sides of
a branch inside the loop are included.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .results import markdown

INSTRUCTION_BYTES = 16
LEAST_UNITS = 8
# A spin or a search inside a loop does not make that an outer loop.
LONGEST_MINOR_LOOP = 8 * INSTRUCTION_BYTES
UNITS = {"mma": r"HMMA", "near row": r"LDS\.128", "row load": r"LDG\..*(128|64)"}


@dataclass(frozen=True)
class Limit:
    kernel: str  # A regular expression.
    kib: int
    unit: str | None = None
    per_unit: float = 0
    local_accesses: int = 0


LIMITS = [
    Limit(r"streamed_kernel<split", 48, "mma", 5.6),
    Limit(r"streamed_kernel<\w+, 128", 48, "mma", 2.6),
    Limit(r"streamed_kernel<\w+, 64", 40, "mma", 3.6, 4),
    Limit(r"gradient_kernel<true, split", 24, "mma", 6, 24),
    Limit(r"gradient_kernel<true", 24, "mma", 7.8),
    Limit(r"gradient_kernel<false", 16, "mma", 22, 4),
    Limit(r"window_kernel<bf16", 56, "near row", 25),
    Limit(r"window_kernel", 48, "near row", 15),
    Limit(r"tile_kernel<\d+, false", 72, "row load", 25),
    Limit(r"tile_kernel<\d+, true", 96),
    Limit(r"resident_kernel<false", 128, "row load", 25),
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


def judge(name: str, code: Sequence[Instruction], limit: Limit) -> list[str]:
    """A row of the table, for the loop that has the most of the limit's unit."""
    kib = len(code) * INSTRUCTION_BYTES // 1024
    faults = [f"over {limit.kib} KiB"] if kib > limit.kib else []
    if limit.unit is None:
        return [name, "", ", ".join(faults), str(kib), "", "", ""]
    opcode = UNITS[limit.unit]
    loop = max(innermost_loops(code), key=lambda some: count(some, opcode))
    units, local = count(loop, opcode), count(loop, "LDL|STL")
    per_unit = len(loop) / max(1, units)
    problems = {
        "no hot loop": units < LEAST_UNITS,
        f"over {limit.per_unit} per {limit.unit}": per_unit > limit.per_unit,
        "spills": local > limit.local_accesses,
        "generic accesses": count(loop, r"(LD|ST)\.") > 0,
    }
    faults += [problem for problem, holds in problems.items() if holds]
    figures = [str(kib), str(len(loop)), f"{per_unit:.1f}", str(local)]
    return [name, limit.unit, ", ".join(faults), *figures]


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m bench.counts",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("library", type=Path)
    parser.add_argument("--architecture", default="sm_90", help="default: %(default)s")
    arguments = parser.parse_args()
    try:
        kernels = sorted(kernels_in(arguments.library, arguments.architecture), key=lambda k: k[0])
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")

    rows, unused = [], set(LIMITS)
    for name, code in kernels:
        if limit := next((some for some in LIMITS if re.match(some.kernel, name)), None):
            rows.append(judge(name, code, limit))
            unused.discard(limit)
    titles = ["Kernel", "Unit", "Faults", "KiB", "Hot loop", "Per unit", "Local accesses"]
    print(markdown(titles, rows, text_columns=3))
    if unused:
        sys.exit(f"error: no {arguments.architecture} kernel matches {unused.pop().kernel}")
    if any(faults for _, _, faults, *_ in rows):
        sys.exit("error: some kernels are past their limits")


if __name__ == "__main__":
    main()
