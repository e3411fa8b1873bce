"""How the time and memory of training grow with the number of programs."""

import numpy as np

from launch.benchmarks.steps import VOCABULARY, Steps
from launch.benchmarks.timing import Measurement, peak_gb
from truce_jax.allocator import reuse_freed_memory
from truce_jax.model.build import build_model
from truce_jax.model.spec import ModelSpec


def measure(quick: bool, matrix_rate: float) -> list[Measurement]:
    reuse_freed_memory()  # as truce-train does
    small, large = 8, 12 if quick else 32
    few, many = _square(small), _square(large)
    # In turn, so that a machine whose speed drifts treats both alike.
    rounds = [(few.rate(1 if quick else 15), many.rate(1)) for _ in range(1 if quick else 15)]
    few_rate, many_rate = np.median(rounds, axis=0).tolist()
    return [
        Measurement(
            work=f"Training {large**2:,} programs against {small**2}",
            value=few_rate / many_rate,
            unit="times the time",
            at_most=large**2 / small**2,
            detail=f"{many_rate:,.1f} captions a second against {few_rate:,.0f}",
            compile_seconds=many.compile_seconds,
            peak_gb=peak_gb(),
            most_gb=4,
        )
    ]


def _square(modules: int) -> Steps:
    names = tuple(map(str, range(modules)))
    spec = ModelSpec(patterns=names, module_types=("slope",) * modules, locates=names)
    return Steps(build_model(spec, VOCABULARY))
