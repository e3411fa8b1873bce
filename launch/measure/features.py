"""Times every feature as a command and in Python, cold and warm, on a small and a large file.

A cold command has an empty cache. A cold call is the first in a new process, with its imports.
No setting was tuned on these made-up files. Leave the machine otherwise idle.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from truce_jax.evaluation.tables import MISSING, markdown_table

_START, _DAY = np.datetime64("2023-02-06", "s"), 86_400
_SMALL = 2_000  # rows
_DRAFT = "gauge 1 rose in 2023. It peaked in February 2023. It never fell below 10."
_TWICE = """
import time
path, start = {path!r}, time.perf_counter()
for _ in range(2):
    import narrative, truce_jax
    from narrative.reading import read_log, read_series
    {call}
    print(time.perf_counter() - start)
    start = time.perf_counter()
"""
_PLOT = (
    "from matplotlib.figure import Figure; one = read_series(path)[0]; axes = Figure().subplots(); "
    "axes.plot(one.times, one.values); truce_jax.describe_axes(axes)"
)


def _moments(random: np.random.Generator, rows: int, days: int) -> np.ndarray:
    clock = random.normal(14 * 3600, 4 * 3600, rows).astype(int) % _DAY
    return _START + np.sort(random.integers(days, size=rows) * _DAY + clock)


def _gauges(random: np.random.Generator, rows: int, count: int = 4) -> pd.DataFrame:
    steps = np.arange(rows)
    values = 80 + 9 * np.sin(steps * np.pi / 48) + random.standard_t(3, (count, rows))
    values += random.normal(0, 0.05, values.shape).cumsum(1)
    columns = {f"gauge {n}": own.round(2) for n, own in enumerate(values, 1)}
    return pd.DataFrame({"time": _START + 900 * steps, **columns})


def _wide(random: np.random.Generator, cells: int) -> pd.DataFrame:
    return _gauges(random, 200, cells // 200)


def _sales(random: np.random.Generator, rows: int) -> pd.DataFrame:
    counts = {"shop": 30, "product": 200, "channel": 3}
    kinds = {
        name: [f"{name} {n}" for n in random.zipf(1.3, rows) % counts[name]] for name in counts
    }
    amounts = random.lognormal(3, 1, rows).round(2)
    return pd.DataFrame({"date": _moments(random, rows, 730), **kinds, "amount": amounts})


def _doings(random: np.random.Generator, rows: int) -> pd.DataFrame:
    times = _moments(random, rows, rows // 100)
    hours = times.astype("datetime64[h]").astype(int) % 24
    doings = [f"room {chr(97 + n)}" for n in (hours + random.poisson(1, rows)) % 24]
    return pd.DataFrame({"time": times, "activity": doings})


def _cases(random: np.random.Generator, rows: int) -> pd.DataFrame:
    steps = np.tile(["opened", "sorted", "worked on", "answered", "closed"], rows // 5)
    waits = random.lognormal(8, 1, (rows // 5, 5)).cumsum(1).astype(int)
    times = (_moments(random, rows // 5, 300)[:, None] + waits).ravel()
    cases = pd.DataFrame({"case": np.arange(rows) // 5, "activity": steps, "time": times})
    return cases[random.random(rows) > 0.005]


def _requests(random: np.random.Generator, rows: int) -> list[str]:
    times = pd.to_datetime(_moments(random, rows, 10)).strftime("%d/%b/%Y:%H:%M:%S")
    statuses = random.choice([200, 304, 404, 500], rows, p=[0.9, 0.07, 0.025, 0.005])
    return [
        f'10.1.{n % 251}.{n % 13} - - [{time} +0000] "GET /{"abcdefg"[n % 7]}/{n} HTTP/1.1" '
        f'{status} {n % 9000} "-" "Mozilla/5.0" rt={n % 997 / 2000:.3f}\n'
        for time, status, n in zip(times, statuses, random.integers(10**6, size=rows), strict=True)
    ]


class Feature(NamedTuple):
    made: Callable[[np.random.Generator, int], Any]
    large: int  # rows, or for a wide table, cells
    command: list[str]  # its module and flags
    call: str


FEATURES = {
    "Stories of four series": Feature(_gauges, 250_000, ["caption"], "truce_jax.caption(path)"),
    "A comparison": Feature(_wide, 1_000_000, ["caption", "--compare"], "truce_jax.compare(path)"),
    "A check": Feature(
        _gauges, 250_000, ["check", f"--text={_DRAFT}"], f"truce_jax.check(path, {_DRAFT!r})"
    ),
    "A report": Feature(_sales, 1_000_000, ["report"], "truce_jax.report(path)"),
    "Alt text": Feature(_gauges, 250_000, [], _PLOT),
    "Every day of a log": Feature(
        _doings, 100_000, ["narrate"], "narrative.narrate(read_log(path))"
    ),
    "Its page": Feature(_doings, 100_000, ["narrate", "--format=html"], ""),
    "An overview of cases": Feature(
        _cases, 1_000_000, ["narrate", "--overview"], "narrative.overview(read_log(path))"
    ),
    "Incidents of an access log": Feature(
        _requests, 1_000_000, ["narrate", "--incidents"], "narrative.incidents(read_log(path))"
    ),
    "Incidents of four metrics": Feature(
        _gauges,
        100_000,
        ["narrate", "--metric", "--incidents"],
        "narrative.incidents(read_series(path))",
    ),
}


def _run(arguments: list[str], cache: Path) -> tuple[float, str]:
    environment, start = os.environ | {"TRUCE_CACHE_DIR": str(cache)}, time.perf_counter()
    done = subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True, check=False
    )
    if done.returncode not in (0, 3):  # 3 says that a sentence is contradicted.
        raise RuntimeError(done.stderr)
    return time.perf_counter() - start, done.stdout


def seconds_of(feature: Feature, rows: int) -> list[float | None]:
    """The command cold and warm, and then the call."""
    with tempfile.TemporaryDirectory() as folder:
        content, path = feature.made(np.random.default_rng(2027), rows), Path(folder, "data")
        path.write_text(
            "".join(content) if isinstance(content, list) else content.to_csv(index=False)
        )
        found: list[float | None] = [None] * 4
        if feature.command:
            module, *flags = feature.command
            command = ["-m", f"truce_jax.cli.{module}", str(path), *flags]
            found[:2] = (_run(command, Path(folder, "cache"))[0] for _ in range(2))
        if feature.call:
            program = _TWICE.format(path=str(path), call=feature.call)
            found[2:] = map(float, _run(["-c", program], Path(folder, "other"))[1].split())
        return found


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", default="", help="the features whose name holds this")
    only, rows = parser.parse_args().only, []
    for name, feature in FEATURES.items():
        for size in (_SMALL, feature.large) if only in name else ():
            cells = (MISSING if one is None else f"{one:.2f}" for one in seconds_of(feature, size))
            rows.append([name, f"{size:,}", *cells])
    headings = ["Seconds", "Size", "Command, cold", "Warm", "Python, cold", "Warm"]
    print(markdown_table(headings, rows), end="")
    print(f"\nImporting JAX took {_run(['-c', 'import jax'], Path())[0]:.2f} s.")
