"""Ranking and overviewing a large log of cases, against a bare pass of `csv.reader`."""

import tempfile
from pathlib import Path

import numpy as np

import narrative
from launch.benchmarks.timing import Measurement, bare_pass, best_seconds, peak_gb
from narrative import overview
from tests.simulators.seeded_logs import process

_ROWS_AT_ONCE = 50_000  # so that the peak memory is the telling's


def measure(quick: bool, matrix_rate: float) -> list[Measurement]:
    cases, repeats = (10_000, 1) if quick else (100_000, 2)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cases.csv")
        events = _write(path, cases)
        bare = best_seconds(lambda: bare_pass(path))
        whole = best_seconds(lambda: _rank_and_overview(path), repeats)
    return [
        Measurement(
            work=f"Reading {events:,} events in {cases:,} cases, telling the ten that matter "
            "most, and an overview",
            value=whole / bare,
            unit="csv.reader passes",
            at_most=20,
            detail=f"{whole:.2f} s against {bare:.2f} s",
            peak_gb=peak_gb(),
            most_gb=1,
        )
    ]


def _write(path: Path, cases: int) -> int:
    log = process(0, "a wait twice as long", cases).log
    with path.open("w") as file:
        file.write("case,time,activity\n")
        for at in range(0, len(log), _ROWS_AT_ONCE):
            part = log.take(slice(at, at + _ROWS_AT_ONCE))
            times = np.datetime_as_string(part.starts, "s")
            file.writelines(
                f"{part.subject(row)},{time},{part.label(row)}\n" for row, time in enumerate(times)
            )
    return len(log)


def _rank_and_overview(path: Path) -> None:
    log = narrative.read_log(path)
    narrative.narrate(log, most_unusual=10)
    overview(log)
