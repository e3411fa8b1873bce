"""Reading and telling a long metric, against a bare pass of `csv.reader`."""

import csv
import tempfile
from pathlib import Path

import numpy as np

from launch.benchmarks.measure import Measurement, best_seconds, peak_gb
from narrative.reading import read_series
from narrative.telling.metrics import narrate_metrics


def measure(quick: bool, matrix_rate: float) -> list[Measurement]:
    (year, many), repeats = ((30, 100), 1) if quick else ((365, 1000), 3)
    with tempfile.TemporaryDirectory() as folder:
        minutes, long, short = (Path(folder, f"{name}.csv") for name in ("year", "long", "short"))
        for path, days, step in ((minutes, year, 1), (long, many, 30), (short, many // 10, 30)):
            write_metric(path, days, step)
        bare = best_seconds(lambda: _bare_pass(minutes), repeats)
        whole, most, tenth = (
            best_seconds(lambda path=path: _tell(path), repeats)  # type: ignore[misc]
            for path in (minutes, long, short)
        )
    return [
        Measurement(
            work=f"Reading {year} days of a metric's minutes, and telling every day",
            value=whole / bare,
            unit="csv.reader passes",
            at_most=10,
            detail=f"{whole:.2f} s against {bare:.2f} s",
            peak_gb=peak_gb(),
            most_gb=1,
        ),
        Measurement(
            work=f"Reading and telling {many:,} days of half hours against {many // 10:,}",
            value=most / tenth,
            unit="times",
            at_most=12,
            detail=f"{most:.2f} s against {tenth:.2f} s",
        ),
    ]


def write_metric(path: Path, days: int, minutes: int) -> None:
    """Daily and weekly cycles, with one lasting shift and a few odd afternoons."""
    rng, count = np.random.default_rng(0), days * 1440 // minutes
    time = np.arange(count) * minutes / 1440
    values = 100 + 35 * np.sin(2 * np.pi * time) * np.where(time % 7 < 5, 1, 0.6)
    values += 2 * rng.standard_t(4, count) + 30 * (time > 0.6 * days) + 40 * (time % 50 > 49.7)
    times = np.datetime64("2022-01-03", "s") + np.arange(count) * np.timedelta64(minutes, "m")
    with path.open("w") as file:
        file.write("time,load\n")
        file.writelines(f"{t},{v:.2f}\n" for t, v in zip(times.astype(str), values, strict=True))


def _bare_pass(path: Path) -> None:
    with path.open(newline="") as file:
        for _ in csv.reader(file):
            pass


def _tell(path: Path) -> list[str]:
    return [story.text for story in narrate_metrics(read_series(path))]
