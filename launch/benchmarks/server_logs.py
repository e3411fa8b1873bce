"""Reading and grouping a million raw lines, against Drain3 with its defaults."""

import tempfile
from pathlib import Path

import numpy as np

import narrative
from launch.benchmarks.measure import Measurement, best_seconds, peak_gb
from launch.experiments.server_logs import ordinary_lines, traffic


def _write(path: Path, lines: int) -> Path:
    random = np.random.default_rng(0)
    with path.open("w") as file:
        file.writelines(ordinary_lines(random, traffic(random, lines, days=14)))
    return path


def _drain(path: Path) -> None:
    """Drain3 is spared the times and levels: it is given each message, cut at a known place."""
    from drain3 import TemplateMiner
    from drain3.template_miner_config import TemplateMinerConfig

    miner = TemplateMiner(config=TemplateMinerConfig())
    with path.open() as file:
        for line in file:
            miner.add_log_message(line.partition(": ")[2])


def measure(quick: bool, matrix_rate: float) -> list[Measurement]:
    lines = 50_000 if quick else 1_000_000
    with tempfile.TemporaryDirectory() as folder:
        whole = _write(Path(folder, "whole.log"), lines)
        tenth = _write(Path(folder, "tenth.log"), lines // 10)
        small = best_seconds(lambda: narrative.read_log(tenth))
        ours = best_seconds(lambda: narrative.read_log(whole), repeats=2)
        peak = peak_gb()
        theirs = best_seconds(lambda: _drain(whole), repeats=1)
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
            work="Ten times the raw lines",
            value=ours / small,
            unit="× the time",
            at_most=12,
            detail=f"{ours:.2f} s against {small:.2f} s",
        ),
    ]
