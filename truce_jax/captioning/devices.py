"""Runs a repertoire's `judge` over many series, in JAX and on all local devices."""

import functools
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, PartitionSpec

from truce_jax.model.compiling import COMPILER_OPTIONS, full_precision, single_precision

# Series are scored in blocks of one size, so that no other size is ever compiled.
_PER_CPU, _PER_ACCELERATOR = 4096, 32_768
_PIECE = 32  # A CPU takes so many at a time, which stay in its cache. An accelerator takes all.

Judge = Callable[[Any], tuple[Any, Any]]


@single_precision
def in_blocks(judge: Judge, reductions: np.ndarray) -> list[tuple[Any, Any]]:
    """The results for each block of [reductions, series, points]. The last block is padded."""
    share = _PER_CPU if jax.default_backend() == "cpu" else _PER_ACCELERATOR
    size, count = share * jax.local_device_count(), reductions.shape[1]
    padded = np.pad(reductions, ((0, 0), (0, -count % size), (0, 0)))
    # Every block is dispatched before the first is awaited.
    return [_compiled(judge)(padded[:, i : i + size]) for i in range(0, count, size)]


@functools.lru_cache(maxsize=8)
def _compiled(judge: Judge) -> Judge:
    platform = jax.default_backend()

    @full_precision
    def judge_share(reductions: jax.Array) -> tuple[jax.Array, ...]:
        kinds, count, points = reductions.shape
        pieces = reductions.reshape(kinds, -1, _PIECE if platform == "cpu" else count, points)
        return tuple(one.mT.reshape(count, -1) for one in jax.lax.map(judge, pieces.swapaxes(0, 1)))

    split = jax.shard_map(
        judge_share,
        mesh=Mesh(np.array(jax.local_devices()), ("series",)),
        in_specs=PartitionSpec(None, "series"),
        out_specs=PartitionSpec("series"),
    )
    return jax.jit(split, compiler_options=COMPILER_OPTIONS.get(platform))
