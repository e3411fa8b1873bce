"""Captioning: short series in bulk, one very long series, many lengths, stories, start-up."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

import jax
import numpy as np

from launch.benchmarks.timing import Measurement, best_seconds, peak_gb
from tests.simulators.walks import walks
from truce_jax import Captioner

RELEASE = "1fb1855"  # `TRUCE_RELEASE_DIR` may name a checkout of it.
ROOT = Path(__file__).parents[2]


def measure(quick: bool, matrix_rate: float) -> list[Measurement]:
    captioner = Captioner.load()
    return [
        _bulk(captioner, 20_000 if quick else 500_000, matrix_rate),
        _many_lengths(captioner),
        _one_long_series(captioner, 100_000 if quick else 1_000_000),
        *_stories(100 if quick else 1000),
        *_start_up(repeats=1 if quick else 5),
    ]


def _bulk(captioner: Captioner, count: int, matrix_rate: float) -> Measurement:
    series = walks(count, 12)
    start = time.perf_counter()
    captioner.best(series[:5000])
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


def _stories(count: int) -> list[Measurement]:
    def seconds(checkout: str | Path) -> list[float]:
        command = [sys.executable, "-P", str(Path(__file__).with_name("stories.py")), str(count)]
        environment = os.environ | {"PYTHONPATH": str(checkout)}
        return json.loads(subprocess.check_output(command, env=environment))

    with tempfile.TemporaryDirectory() as folder:
        if not (release := os.environ.get("TRUCE_RELEASE_DIR")):
            archive = subprocess.check_output(["git", "-C", str(ROOT), "archive", RELEASE])
            with tarfile.open(fileobj=io.BytesIO(archive)) as files:
                files.extractall(folder, filter="data")
        before, now = seconds(release or folder), seconds(ROOT)
    return [
        Measurement(
            work=f"{what} of {count:,} series of 20 to 500 points, against release {RELEASE}",
            value=theirs / ours,
            unit="times as fast",
            at_least=3,
            detail=f"{ours:.2f} s of CPU time against {theirs:.2f} s",
        )
        for what, ours, theirs in zip(("Stories", "Stories and JSON"), now, before, strict=True)
    ]


def _start_up(repeats: int) -> list[Measurement]:
    def seconds(*arguments: str) -> float:
        def run() -> None:
            with tempfile.TemporaryDirectory() as cache:
                environment = os.environ | {"TRUCE_CACHE_DIR": cache}
                subprocess.check_output([sys.executable, *arguments], env=environment)

        return best_seconds(run, repeats)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "small.csv")
        days = np.arange("2024-01-01", "2024-04-10", dtype="datetime64[D]")
        rows = (f"{day},{value:.2f}" for day, value in zip(days, walks(len(days)), strict=True))
        path.write_text("\n".join(["date,price", *rows]))
        command = ("-m", "truce_jax.cli.caption", str(path))
        call = f"import truce_jax; truce_jax.caption({walks(len(days)).tolist()}).to_json()"
        times = {
            "truce-caption on a small file": seconds(*command),
            "The same, as JSON": seconds(*command, "--format=json"),
            "The same, as a page": seconds(*command, "--format=html"),
            "truce_jax.caption in a new Python": seconds("-c", call),
        }
    bare = seconds("-c", "import jax")
    return [
        Measurement(
            work=f"{work}, from an empty cache",
            value=taken / bare,
            unit="times the time of importing JAX",
            at_most=0.75,
            detail=f"{taken:.2f} s against {bare:.2f} s",
        )
        for work, taken in times.items()
    ]
