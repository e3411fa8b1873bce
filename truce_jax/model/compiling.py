"""How the model is compiled, so that every device gives exact and repeatable results."""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import jax

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

COMPILER_OPTIONS: dict[str, dict[str, Any]] = {  # by platform
    "cpu": {"xla_cpu_prefer_vector_width": 512},  # where the processor has such vectors
    "gpu": {
        # Otherwise sums come in any order, and a resumed run drifts from an unbroken one.
        "xla_gpu_deterministic_ops": True,
        "xla_gpu_enable_triton_gemm": False,  # cuBLAS's products need no compiling
    },
}


@functools.cache
def quick_options() -> dict[str, Any]:
    """For a short run, in which compiling would take longer than computing."""
    if jax.default_backend() != "cpu":
        return COMPILER_OPTIONS.get(jax.default_backend(), {})
    options: dict[str, Any] = {"xla_backend_optimization_level": 0}
    older_emitters = options | {
        "xla_cpu_use_fusion_emitters": False,
        "xla_cpu_parallel_codegen_split_count": 1,
    }
    try:
        jax.jit(lambda: 0, compiler_options=older_emitters)()
    except jax.errors.JaxRuntimeError:  # Not every version of XLA has those options.
        return options
    return older_emitters


def full_precision(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Gives a function that will be jitted true float32 matrix products.

    A GPU otherwise rounds their inputs to TF32 and a TPU to bfloat16, which is enough to change
    a caption. `JAX_DEFAULT_MATMUL_PRECISION` overrides it.
    """

    @functools.wraps(function)
    def traced(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        chosen = jax.config.values["jax_default_matmul_precision"]
        with jax.default_matmul_precision(chosen or "highest"):
            return function(*arguments, **keywords)

    return traced


def single_precision(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Runs a function that calls jitted code with 32-bit types, even if the caller has x64 on."""

    @functools.wraps(function)
    def called(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        with jax.enable_x64(False):
            return function(*arguments, **keywords)

    return called
