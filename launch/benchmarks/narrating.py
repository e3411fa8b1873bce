"""Reading, mining and telling a large log, against a bare pass of `csv.reader`."""

import tempfile
from pathlib import Path

import numpy as np

import narrative
from launch.benchmarks.timing import Measurement, bare_pass, best_seconds, peak_gb

LABELS = 200
EVENTS_A_DAY = 1000
_FIRST_DAY = np.datetime64("2020-01-01", "s")
_DAY_TOLD = "2020-01-06"


def measure(quick: bool, matrix_rate: float) -> list[Measurement]:
    events, repeats = (100_000, 1) if quick else (1_000_000, 3)
    with tempfile.TemporaryDirectory() as folder:
        large, small = Path(folder, "large.csv"), Path(folder, "small.csv")
        _write_log(large, events)
        _write_log(small, events // 10)
        bare = best_seconds(lambda: bare_pass(large), repeats)
        tenth = best_seconds(lambda: _tell_a_day(small), repeats)
        whole = best_seconds(lambda: _tell_a_day(large), repeats)
    measurements = [
        Measurement(
            work=f"Reading and mining {events:,} events with {LABELS} labels, and telling one day",
            value=whole / bare,
            unit="csv.reader passes",
            at_most=10,
            detail=f"{whole:.2f} s against {bare:.2f} s",
            peak_gb=peak_gb(),
            most_gb=1,
        ),
        Measurement(
            work=f"The same for {events:,} events against {events // 10:,}",
            value=whole / tenth,
            unit="times",
            at_most=12,
            detail=f"{whole:.2f} s against {tenth:.2f} s",
        ),
    ]
    return measurements + [_busy_period(preset, repeats) for preset in (None, "paper")]


def _busy_period(preset: str | None, repeats: int) -> Measurement:
    """One day of a log of ten, with the routine mined beforehand."""
    seconds = []
    for events_a_day in (500, 5000):
        log = narrative.EventLog.from_events(*_events(10 * events_a_day, events_a_day))
        routine = narrative.mine(log)

        def tell(log: narrative.EventLog = log, routine: narrative.Routine = routine) -> None:
            narrative.narrate(log, routine, day=_DAY_TOLD, preset=preset)

        tell()
        seconds.append(best_seconds(tell, repeats))
    return Measurement(
        work="Telling a period of 5,000 events against 500" + (", paper preset" if preset else ""),
        value=seconds[1] / seconds[0],
        unit="times",
        at_most=20,
        detail=f"{seconds[1]:.3f} s against {seconds[0]:.3f} s",
    )


def _events(count: int, events_a_day: int) -> tuple[np.ndarray, np.ndarray]:
    """Random times, and labels of uneven frequency that often follow one another in pairs."""
    rng = np.random.default_rng(0)
    starts = _FIRST_DAY + np.sort(rng.integers(0, 86400 * count // events_a_day, count))
    weights = 1 / np.arange(5, LABELS + 5)
    codes = rng.choice(LABELS, count, p=weights / weights.sum())
    paired = np.flatnonzero(rng.random(count // 2) < 0.5) * 2
    codes[paired + 1] = (codes[paired] + 1) % LABELS
    return starts, np.array([f"step {code}" for code in range(LABELS)], object)[codes]


def _write_log(path: Path, count: int) -> None:
    starts, labels = _events(count, EVENTS_A_DAY)
    with path.open("w") as file:
        file.write("time,event\n")
        for at in range(0, count, 50_000):  # in parts, so that the peak memory is the telling's
            rows = zip(starts[at : at + 50_000].astype(str), labels[at : at + 50_000], strict=True)
            file.writelines(f"{start},{label}\n" for start, label in rows)


def _tell_a_day(path: Path) -> None:
    log = narrative.read_log(path)
    narrative.narrate(log, narrative.mine(log), day=_DAY_TOLD)
