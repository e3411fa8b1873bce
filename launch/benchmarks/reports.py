"""`truce-report` as a new process: on a small file, and on Parquet beside DuckDB's own GROUP BY."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import pandas

from launch.benchmarks.timing import Measurement
from tests.simulators.transactions import sales

_SIZES = {"region": 6, "channel": 4, "category": 12, "country": 30, "plan": 3}
_COMMAND = ("-m", "truce_jax.cli.report")


def measure(quick: bool, matrix_rate: float) -> list[Measurement]:
    rows, repeats = (3_000_000, 1) if quick else (100_000_000, 3)

    def best(*arguments: str) -> tuple[float, float]:
        return min(_run(*arguments) for _ in range(repeats))

    def grouped(*keys: str) -> float:
        query = f"SELECT {', '.join(keys)}, sum(sales) FROM '{large}' GROUP BY ALL"
        return best("-c", f"import duckdb; duckdb.sql({query!r}).to_arrow_table()")[0]

    with tempfile.TemporaryDirectory() as folder:
        small, large = str(Path(folder, "small.csv")), str(Path(folder, "large.parquet"))
        pandas.DataFrame(sales(0, planted="gone", rows=1200)[0]).to_csv(small, index=False)
        ours, bare = best(*_COMMAND, small)[0], best("-c", "import jax")[0]
        results = [
            Measurement(
                work="truce-report on 11,000 rows",
                value=ours / bare,
                unit="times the time of importing JAX",
                at_most=1.5,
                detail=f"{ours:.2f} s against {bare:.2f} s",
            )
        ]
        for order, shuffled in (("in time order", False), ("shuffled", True)):
            _write(large, rows, shuffled)
            ours, peak = best(*_COMMAND, large)
            peers = {
                "the month and the five columns": grouped("date_trunc('month', time)", *_SIZES),
                "the five columns alone": grouped(*_SIZES),
            }
            results += (
                Measurement(
                    work=f"truce-report on {rows:,} rows of Parquet, {order}",
                    value=ours / theirs,
                    unit=f"times DuckDB's GROUP BY of {keys}",
                    at_most=2,
                    peak_gb=peak,
                    most_gb=2,
                    detail=f"{ours:.2f} s against {theirs:.2f} s",
                )
                for keys, theirs in peers.items()
            )
    return results


def _write(path: str, rows: int, shuffled: bool) -> None:
    """Three years that end within a day, in the middle of a month."""
    seconds = 1080 * 86400 + 50_000
    offset = f"hash(i * 8) % {seconds}" if shuffled else f"i * {seconds} // {rows}"
    columns = [f"TIMESTAMP '2021-01-01' + to_seconds(({offset})::BIGINT) AS time"]
    for place, (name, size) in enumerate(_SIZES.items(), 2):
        columns.append(f"'{name} ' || hash(i * 8 + {place}) % {size} AS {name}")
    columns.append("(hash(i * 8 + 1) % 20000) / 100 AS sales")
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.execute(
            f"COPY (SELECT {', '.join(columns)} FROM range({rows}) t(i)) TO '{path}'"
        )


def _run(*arguments: str) -> tuple[float, float]:
    """The seconds and the peak gigabytes of a new Python."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - start, usage.ru_maxrss * unit / 1e9
