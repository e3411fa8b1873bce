"""Reading and telling a long metric, against a bare pass of `csv.reader`."""

import tempfile
from pathlib import Path

import narrative
from launch.benchmarks.timing import Measurement, bare_pass, best_seconds, peak_gb
from narrative.reading import read_series
from tests.simulators.metrics import write_metric


def measure(quick: bool, matrix_rate: float) -> list[Measurement]:
    (year, many), repeats = ((30, 100), 1) if quick else ((365, 1000), 3)
    with tempfile.TemporaryDirectory() as folder:
        minutes, long, short = (Path(folder, f"{name}.csv") for name in ("year", "long", "short"))
        for path, days, step in ((minutes, year, 1), (long, many, 30), (short, many // 10, 30)):
            write_metric(path, days, step)
        bare = best_seconds(lambda: bare_pass(minutes), repeats)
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


def _tell(path: Path) -> list[str]:
    return [story.text for story in narrative.narrate(read_series(path))]
