"""The time that a researcher waits for a model: `stock_fast` against `stock`, from a cold start."""

import os
import subprocess
import sys
import tempfile

from launch.benchmarks.timing import Measurement, best_seconds


def _seconds(config: str, *flags: str) -> float:
    """Of the whole command, with an empty cache: no compiled code and no prepared data."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "truce_jax.cli.train", f"--config={config}", *flags]
        command.append(f"--workdir={folder}/run")
        environment = os.environ | {"TRUCE_CACHE_DIR": f"{folder}/cache"}
        environment.pop("JAX_COMPILATION_CACHE_DIR", None)
        return best_seconds(
            lambda: subprocess.run(command, env=environment, check=True, capture_output=True), 1
        )


def measure(quick: bool, matrix_rate: float) -> list[Measurement]:
    flags = ["--config.data.sources=generated", "--config.train.epochs=1"] if quick else []
    fast, full = _seconds("stock_fast", *flags), _seconds("stock", *flags)
    return [
        Measurement(
            work="Training stock_fast from a cold start, against stock",
            value=full / fast,
            unit="times as fast",
            at_least=5,
            detail=f"{fast:.1f} s and {full:.1f} s",
        )
    ]
