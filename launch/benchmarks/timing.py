"""A benchmark's unit of result, and the clocks behind it."""

import csv
import dataclasses
import gc
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path


@dataclasses.dataclass(frozen=True, kw_only=True)
class Measurement:
    work: str
    value: float  # a ratio of two things measured in the same run
    unit: str
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""  # the raw figures behind the ratio
    compile_seconds: float | None = None
    peak_gb: float | None = None
    most_gb: float | None = None

    @property
    def met(self) -> bool | None:
        """Whether the targets hold; None where there is none."""
        checks = []
        if self.at_least is not None:
            checks.append(self.value >= self.at_least)
        if self.at_most is not None:
            checks.append(self.value <= self.at_most)
        if self.most_gb is not None and self.peak_gb is not None:
            checks.append(self.peak_gb < self.most_gb)
        return all(checks) if checks else None


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest wall time of `repeats` calls."""
    times = []
    for _ in range(repeats):
        gc.collect()  # or the last round's garbage would count towards this one's memory
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_gb() -> float:
    """This process's largest memory so far: on the accelerator if it uses one, else resident."""
    if (jax := sys.modules.get("jax")) and (on_device := jax.local_devices()[0].memory_stats()):
        return on_device["peak_bytes_in_use"] / 1e9
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e9 if sys.platform == "darwin" else peak * 1024 / 1e9


def bare_pass(path: Path) -> None:
    with path.open(newline="") as file:
        for _ in csv.reader(file):
            pass
