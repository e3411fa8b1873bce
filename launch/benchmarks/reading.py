"""Reading a million rows, against a bare `csv.reader` pass over the same file."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from launch.benchmarks.timing import Measurement, bare_pass, best_seconds, peak_gb
from narrative.reading import read_log, read_series

_TIMES_BARE_PASS = 4.0


def _files(rows: int) -> dict[str, tuple[Callable[[Path], object], str, list[str], float | None]]:
    """For each kind of file: its reader, its header, its second column and its target."""
    random = np.random.default_rng(0)
    walk = random.normal(size=rows).cumsum().tolist()
    labels = [f"activity {code}" for code in random.integers(200, size=rows)]
    return {
        "ISO times and values": (
            read_series,
            "value",
            [f"{x:.3f}" for x in walk],
            _TIMES_BARE_PASS,
        ),
        "ISO times and 17-digit values": (
            read_series,
            "value",
            list(map(repr, walk)),
            _TIMES_BARE_PASS,
        ),
        "events with 200 labels": (read_log, "activity", labels, None),
    }


def _measure_file(
    work: str, path: Path, read: Callable[[Path], object], target: float | None
) -> Measurement:
    bare = best_seconds(lambda: bare_pass(path))
    ours = best_seconds(lambda: read(path))
    return Measurement(
        work=work,
        value=ours / bare,
        unit="× csv.reader",
        at_most=target,
        detail=f"{ours:.2f} s against {bare:.2f} s",
        peak_gb=peak_gb(),
    )


def measure(quick: bool, matrix_rate: float) -> list[Measurement]:
    rows = 200_000 if quick else 1_000_000
    times = (np.datetime64("2020-01-01T00:00:00") + np.arange(rows) * 61).astype(str).tolist()
    results = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.csv")
        for kind, (read, name, cells, target) in _files(rows).items():
            with path.open("w") as file:
                file.write(f"time,{name}\n")
                file.writelines(f"{time},{cell}\n" for time, cell in zip(times, cells, strict=True))
            results.append(_measure_file(f"Reading {rows:,} rows of {kind}", path, read, target))
    return results
