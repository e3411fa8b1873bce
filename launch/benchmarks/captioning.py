"""Captioning: short series in bulk, one very long series, many lengths, and start-up."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import jax
import numpy as np

from launch.benchmarks.timing import Measurement, best_seconds, peak_gb
from tests.simulators.walks import walks
from truce_jax import Captioner


def measure(quick: bool, matrix_rate: float) -> list[Measurement]:
    captioner = Captioner.load()
    return [
        _bulk(captioner, 20_000 if quick else 500_000, matrix_rate),
        _many_lengths(captioner),
        _one_long_series(captioner, 100_000 if quick else 1_000_000),
        _start_up(repeats=1 if quick else 5),
    ]


def _bulk(captioner: Captioner, count: int, matrix_rate: float) -> Measurement:
    series = walks(count, 12)
    start = time.perf_counter()
    captioner.best(series[:1000])
    compile_seconds = time.perf_counter() - start
    rate = count / best_seconds(lambda: captioner.best(series))
    return Measurement(
        work="Captioning 12-point series in bulk, with the check",
        value=rate / matrix_rate,
        unit="R series a second",
        at_least=1500,
        detail=f"{rate:,.0f} series a second on {jax.local_device_count()} device(s)",
        compile_seconds=compile_seconds,
        peak_gb=peak_gb(),
    )


def _many_lengths(captioner: Captioner) -> Measurement:
    lengths = range(3, 203)
    captioner.caption(walks(1000))
    compiles = []

    def note(event: str, duration_secs: float, **kwargs: str | int) -> None:
        if event == "/jax/core/compile/jaxpr_trace_duration":
            compiles.append(duration_secs)

    jax.monitoring.register_event_duration_secs_listener(note)
    seconds = best_seconds(lambda: [captioner.caption(walks(length)) for length in lengths], 1)
    jax.monitoring.unregister_event_duration_listener(note)
    return Measurement(
        work=f"Captioning series of {len(lengths)} different lengths, one by one",
        value=len(compiles),
        unit="compiles",
        at_most=0,
        detail=f"{1000 * seconds / len(lengths):.1f} ms a series, with evidence and summary",
    )


def _one_long_series(captioner: Captioner, points: int) -> Measurement:
    # The same shape at both lengths, so that the same claims are checked.
    shorter = walks(points)
    longer = np.interp(np.linspace(0, points - 1, 10 * points), np.arange(points), shorter)
    short_seconds = best_seconds(lambda: captioner.caption(shorter))
    long_seconds = best_seconds(lambda: captioner.caption(longer))
    return Measurement(
        work=f"One series of {10 * points:,} points against {points:,}",
        value=long_seconds / short_seconds,
        unit="times the time",
        at_most=12,
        detail=f"{long_seconds:.3f} s against {short_seconds:.3f} s",
        peak_gb=peak_gb(),
        most_gb=2,
    )


def _start_up(repeats: int) -> Measurement:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "small.csv")
        days = np.arange("2024-01-01", "2024-04-10", dtype="datetime64[D]")
        rows = (f"{day},{value:.2f}" for day, value in zip(days, walks(len(days)), strict=True))
        path.write_text("\n".join(["date,price", *rows]))
        environment = os.environ | {"TRUCE_CACHE_DIR": folder}

        def seconds(*arguments: str, repeats: int = repeats) -> float:
            command = [sys.executable, *arguments]
            return best_seconds(
                lambda: subprocess.run(command, env=environment, check=True, capture_output=True),
                repeats,
            )

        caption = ("-m", "truce_jax.cli.caption", str(path))
        cold, warm, bare = (
            seconds(*caption, repeats=1),
            seconds(*caption),
            seconds("-c", "import jax"),
        )
    return Measurement(
        work="truce-caption on a small file, against importing JAX",
        value=warm / bare,
        unit="times the time",
        at_most=2.5,
        detail=f"{warm:.2f} s against {bare:.2f} s",
        compile_seconds=max(cold - warm, 0.0),
    )
