"""Measures speed, each figure as a ratio within this run. Prints a table, then JSON.

R is the machine's float32 matrix rate in GFLOP/s. Each part runs in a process of its own, so
that its peak memory is its own. Leave the machine otherwise idle.
"""

import argparse
import dataclasses
import importlib
import json
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor

from launch.benchmarks.timing import Measurement, best_seconds
from truce_jax.cli import common
from truce_jax.evaluation.tables import markdown_table

PARTS = (
    "training",
    "scaling",
    "captioning",
    "phases",
    "checking",
    "reports",
    "reading",
    "narrating",
    "cases",
    "metrics",
    "server_logs",
    "time_to_model",
)
_MATRIX = 2048


def matrix_rate() -> tuple[float, str]:
    """R, and the device that it was measured on."""
    import jax

    matrix = jax.random.normal(jax.random.key(0), (_MATRIX, _MATRIX))
    square = jax.jit(lambda a: jax.numpy.matmul(a, a, precision="highest"))  # not a GPU's TF32
    seconds = best_seconds(lambda: square(matrix).block_until_ready(), repeats=12)
    return 2 * _MATRIX**3 / seconds / 1e9, jax.devices()[0].device_kind


def run_part(name: str, quick: bool, rate: float) -> list[Measurement]:
    return importlib.import_module(f"launch.benchmarks.{name}").measure(quick, rate)


def table(results: list[Measurement]) -> str:
    rows = []
    for result in results:
        limits = [("≥ {:g}", result.at_least), ("≤ {:g}", result.at_most)]
        limits.append(("< {:g} GB", result.most_gb))
        cells = [
            result.work,
            f"{result.value:,.{0 if result.value >= 100 else 2}f} {result.unit}",
            ", ".join(form.format(limit) for form, limit in limits if limit is not None),
            {True: "yes", False: "no", None: ""}[result.met],
            "" if result.compile_seconds is None else f"{result.compile_seconds:.1f} s",
            "" if result.peak_gb is None else f"{result.peak_gb:.2f} GB",
            result.detail,
        ]
        rows.append(cells)
    return markdown_table(["Work", "Result", "Target", "Met", "Compile", "Peak", "Detail"], rows)


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--quick", action="store_true", help="small sizes, whose times mean little")
    parser.add_argument("--only", default=",".join(PARTS), help="some of %(default)s")
    parser.add_argument("--json", metavar="PATH", help="write the JSON here, not after the table")
    options = parser.parse_args()
    parts = options.only.split(",")
    if not set(parts) <= set(PARTS):
        parser.error(f"--only={options.only}: the parts are {', '.join(PARTS)}.")
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # Parts start processes too.
    results: list[Measurement] = []
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as one:
        rate, device = one.submit(matrix_rate).result()
        for name in parts:
            print(f"Measuring {name}", file=sys.stderr)
            results += one.submit(run_part, name, options.quick, rate).result()
    common.emit(f"R = {rate:.0f} GFLOP/s on {device}\n\n{table(results)}\n")
    rows = [dataclasses.asdict(result) | {"met": result.met} for result in results]
    report = {"matrix_rate": rate, "device": device, "quick": options.quick, "results": rows}
    common.emit(json.dumps(report), options.json)
