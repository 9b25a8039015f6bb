"""What is measured, and how far that is from where it should be."""

from dataclasses import dataclass

TIME_LIMIT = 12.0  # Of the growth for ten times the input.
MEMORY_LIMIT = 10.5
FLOOR_LIMIT = 10.0  # The floor is rough, so only a large multiple of it is a gap.


@dataclass(frozen=True)
class Timing:
    process_s: float  # From the start of the process to its end.
    cpu_s: float  # Of all its threads.
    peak_mib: float  # Resident on the host.
    work_s: float  # The part that the floor is about.
    floor_s: float


@dataclass(frozen=True)
class Row:
    """Has either both timings or an error."""

    case: str
    interface: str
    small: Timing | None = None
    large: Timing | None = None
    error: str | None = None

    def ratios(self) -> tuple[float, float, float]:
        """The growth of time and of memory, and the large input's multiple of its floor."""
        small, large = self.small, self.large
        if not small or not large:
            raise ValueError(f"{self.case} through {self.interface} has no timings")
        time = max(large.process_s / small.process_s, large.work_s / small.work_s)
        return time, large.peak_mib / small.peak_mib, large.work_s / large.floor_s

    def gap(self) -> float:
        """Over 1 where a limit is passed."""
        time, memory, floor = self.ratios()
        return max(time / TIME_LIMIT, memory / MEMORY_LIMIT, floor / FLOOR_LIMIT)
