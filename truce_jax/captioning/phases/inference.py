"""Runs the interval model over the bins of many series."""

import functools
import os
from collections.abc import Callable
from pathlib import Path

import jax
import numpy as np

from truce_jax.model import intervals, tiling
from truce_jax.model.compiling import COMPILER_OPTIONS, full_precision, single_precision
from truce_jax.series.bins import Bins
from truce_jax.storage import story_weights

BUNDLED = Path(__file__).with_name(story_weights.NAME)
# Series are scored in blocks of one size, so that nothing is ever compiled twice.
_ON_A_CPU, _ON_AN_ACCELERATOR = 16, 256
# The chance of a boundary is shared among the edges near it, so the most probable story has too
# few. Each phase gets this much score back. Planted validation series favour 1, and the ten
# series of TCPD that docs/phases.md reports on favour 2.
_PHASE_BONUS = 1.5


def load(workdir: str | os.PathLike[str]) -> intervals.Weights | None:
    """The weights that `truce-train --config=story` left in `workdir`, if it did."""
    path = Path(workdir).expanduser() / story_weights.NAME
    return story_weights.read(path) if path.is_file() else None


@single_precision
def infer(bins: Bins, weights: intervals.Weights | None) -> list[np.ndarray]:
    """The best story and the chances, by `weights` or else by the bundled ones.

    The story [series, edges] has the pattern of the phase that starts at each edge, or -1. The
    chances [series, patterns, bins] are those that a bin is in a phase of that pattern.
    """
    count = len(bins.points)
    weights = _bundled() if weights is None else jax.device_put(dict(weights))
    size = _ON_A_CPU if jax.default_backend() == "cpu" else _ON_AN_ACCELERATOR
    padded = np.stack(bins)[:, np.arange(count + -count % size) % count]
    # Every block is dispatched before the first is awaited.
    blocks = [_compiled()(weights, padded[:, i : i + size]) for i in range(0, count, size)]
    return [np.concatenate(part)[:count] for part in zip(*blocks, strict=True)]


@functools.cache
def _bundled() -> intervals.Weights:
    return jax.device_put(story_weights.read(BUNDLED))


@functools.cache
def _compiled() -> Callable[[intervals.Weights, np.ndarray], tuple[jax.Array, jax.Array]]:
    @full_precision
    def of_one(weights: intervals.Weights, columns: jax.Array) -> tuple[jax.Array, jax.Array]:
        bins = Bins(*columns)
        scores, length = intervals.score(weights, bins), (bins.points > 0).sum()
        story = tiling.best_story(scores + _PHASE_BONUS, length)
        return story.pattern, tiling.pattern_chances(scores, length)

    options = COMPILER_OPTIONS.get(jax.default_backend())
    return jax.jit(jax.vmap(of_one, (None, 1)), compiler_options=options)
