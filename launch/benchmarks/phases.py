"""`Captioner.phases` beside ruptures' `KernelCPD`, and a comparison beside its phases."""

import functools
import time

import numpy as np
import ruptures

from launch.benchmarks.timing import Measurement, best_seconds, peak_gb
from truce_jax import Captioner, compare
from truce_jax.captioning.phases import MANY

_BY_RUPTURES = {500: 100, 10_000: 4}  # how many series of each length it is timed on


def measure(quick: bool, matrix_rate: float) -> list[Measurement]:
    captioner, shrink = Captioner.load(), 20 if quick else 1
    start = time.perf_counter()
    captioner.phases(_series(MANY, 500))  # Fewer would compile nothing.
    compile_seconds = time.perf_counter() - start
    short, long = _series(10_000 // shrink, 500), _series(1_000 // shrink, 10_000)
    results = []
    for table, target in ((short[:2_048], 2), (long, 100)):
        count, points = table.shape
        few = table[: _BY_RUPTURES[points] // shrink + 1]
        both = functools.partial(captioner.phases, table), functools.partial(_by_ruptures, few)
        # In turn, so that a machine whose speed drifts treats both alike.
        rounds = [[best_seconds(work, 1) for work in both] for _ in range(1 if quick else 5)]
        ours, theirs = (np.median(rounds, axis=0) / (count, len(few))).tolist()
        results.append(
            Measurement(
                work=f"Phases of {count:,} series of {points:,} points",
                value=theirs / ours,
                unit="times as fast as KernelCPD",
                at_least=target,
                detail=f"{ours * 1e3:.2f} ms a series against {theirs * 1e3:.2f} ms",
                compile_seconds=compile_seconds,
                peak_gb=peak_gb(),
                most_gb=2,
            )
        )
    alone = best_seconds(functools.partial(captioner.phases, short), repeats=2)
    compared = best_seconds(functools.partial(compare, short), repeats=2)
    comparison = Measurement(
        work=f"Comparing {len(short):,} series of 500 points",
        value=compared / alone,
        unit="times the time of their phases",
        at_most=2,
        detail=f"{compared:.1f} s against {alone:.1f} s",
        peak_gb=peak_gb(),
        most_gb=2,
    )
    return [*results, comparison, _one_long_series(captioner, 10_000_000 // shrink)]


def _one_long_series(captioner: Captioner, points: int) -> Measurement:
    one, many = _series(3, points // 3).reshape(1, -1), _series(points // 10_000, 10_000)
    one += np.sin(2 * np.pi * np.arange(one.size) / 1440)[None] * 4
    whole, parts = (best_seconds(functools.partial(captioner.phases, x), 1) for x in (one, many))
    return Measurement(
        work=f"Phases of one series of {points:,} points",
        value=whole / parts,
        unit="times the time of as many points in shorter series",
        detail=f"{whole:.1f} s against {parts:.1f} s",
        peak_gb=peak_gb(),
        most_gb=2,
    )


def _series(count: int, points: int) -> np.ndarray:
    """Four levels with noise, which suits `KernelCPD`. A third also rise, and a third cycle."""
    random, rows = np.random.default_rng(0), np.arange(points)
    table = random.normal(size=(count, points))
    for number, values in enumerate(table):
        cuts = np.sort(random.integers(points, size=3))
        values += random.normal(0, 4, 4)[np.searchsorted(cuts, rows)]
        values += (0, 4 * rows / points, 1.5 * np.sin(2 * np.pi * rows / 24))[number % 3]
    return table


def _by_ruptures(table: np.ndarray) -> None:
    for values in table:
        ruptures.KernelCPD("linear").fit(values).predict(pen=4 * np.log(len(values)))
