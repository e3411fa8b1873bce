"""How the time and memory of training grow with the number of programs."""

from launch.benchmarks.measure import Measurement, peak_gb
from launch.benchmarks.steps import VOCABULARY, Timing, time_steps
from truce_jax.allocator import reuse_freed_memory
from truce_jax.model.build import build_model
from truce_jax.model.spec import ModelSpec


def measure(quick: bool, matrix_rate: float) -> list[Measurement]:
    reuse_freed_memory()  # as truce-train does
    small, large = 8, 12 if quick else 32
    few, many = _square(small, 1 if quick else 40), _square(large, 1 if quick else 7)
    return [
        Measurement(
            work=f"Training {large**2:,} programs against {small**2}",
            value=few.rate / many.rate,
            unit="times the time",
            at_most=large**2 / small**2,
            detail=f"{many.rate:,.1f} captions a second against {few.rate:,.0f}",
            compile_seconds=many.compile_seconds,
            peak_gb=peak_gb(),
            most_gb=4,
        )
    ]


def _square(modules: int, steps: int) -> Timing:
    names = tuple(map(str, range(modules)))
    spec = ModelSpec(patterns=names, module_types=("slope",) * modules, locates=names)
    return time_steps(build_model(spec, VOCABULARY), steps)
