"""Reading and grouping a million raw lines, against Drain3 with its defaults."""

import re
import subprocess
import sys
import tempfile
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

import narrative
from launch.benchmarks.timing import Measurement, best_seconds, peak_gb
from tests.simulators.web_shop import ordinary_lines, traffic

_HEADER = re.compile(r"(\S+ \S+) (\w+) \[\S+\] (\S+): (.*)")


def _write(path: Path, lines: int) -> Path:
    random = np.random.default_rng(0)
    with path.open("w") as file:
        file.writelines(ordinary_lines(random, traffic(random, lines, days=14)))
    return path


def _drain(path: Path, *, with_headers: bool) -> list[tuple[Any, ...]]:
    """Each line's time, level, source and cluster; or else its cluster alone.

    Drain3 groups messages and reads no headers, so it is given this file's own pattern for them.
    """
    from drain3 import TemplateMiner
    from drain3.template_miner_config import TemplateMinerConfig

    add = TemplateMiner(config=TemplateMinerConfig()).add_log_message
    with path.open() as file:
        if not with_headers:
            return [(add(line.partition(": ")[2])["cluster_id"],) for line in file]
        return [
            (datetime.fromisoformat(line[1]), line[2], line[3], add(line[4])["cluster_id"])
            for line in filter(None, map(_HEADER.match, file))
        ]


def _watching(whole: Path) -> tuple[float, float]:
    """The seconds of a first run with a state, and of a second after a thousand more lines."""
    lines, path = whole.read_bytes().splitlines(keepends=True), whole.with_name("watched.log")
    command = [sys.executable, "-m", "truce_jax.cli.narrate", str(path), f"--state={path}-state"]

    def seconds(more: list[bytes]) -> float:
        with path.open("ab") as file:
            file.writelines(more)
        return best_seconds(lambda: subprocess.check_output(command), repeats=1)

    return seconds(lines[:-1000]), seconds(lines[-1000:])


def measure(quick: bool, matrix_rate: float) -> list[Measurement]:
    lines = 50_000 if quick else 1_000_000
    with tempfile.TemporaryDirectory() as folder:
        whole = _write(Path(folder, "whole.log"), lines)
        tenth = _write(Path(folder, "tenth.log"), lines // 10)
        small = best_seconds(lambda: narrative.read_log(tenth))
        ours = best_seconds(lambda: narrative.read_log(whole))
        peak = peak_gb()
        theirs = best_seconds(lambda: _drain(whole, with_headers=True), repeats=1)
        bare = best_seconds(lambda: _drain(whole, with_headers=False), repeats=1)
        first, second = _watching(whole)
    return [
        Measurement(
            work=f"Reading and grouping {lines:,} raw lines",
            value=theirs / ours,
            unit="× as fast as Drain3",
            at_least=5,
            detail=f"{ours:.2f} s against {theirs:.1f} s",
            peak_gb=peak,
            most_gb=1,
        ),
        Measurement(
            work="The same, with Drain3 spared the times, levels and sources",
            value=bare / ours,
            unit="× as fast as Drain3",
            detail=f"{ours:.2f} s against {bare:.1f} s",
        ),
        Measurement(
            work="Ten times the raw lines",
            value=ours / small,
            unit="× the time",
            at_most=12,
            detail=f"{ours:.2f} s against {small:.2f} s",
        ),
        Measurement(
            work="A run with --state after 1,000 more lines",
            value=second / first,
            unit="× the first run's time",
            at_most=1 / 3,
            detail=f"{second:.2f} s against {first:.2f} s",
        ),
    ]
