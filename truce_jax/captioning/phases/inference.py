"""Runs the interval model over the bins of series: numpy for a few, and JAX for many."""

import functools
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from truce_jax.model import intervals, tiling
from truce_jax.model.intervals import FLAT, VOLATILE, Weights
from truce_jax.series.bins import BINS, Bins
from truce_jax.storage import story_weights

BUNDLED = Path(__file__).with_name(story_weights.NAME)
MANY = 512  # series. Fewer take less time in numpy than JAX takes to start.
# Series are scored in blocks of one size, which fit a cache and need compiling only once.
_ON_A_CPU, _ON_AN_ACCELERATOR = 16, 256
_PAIRS_IN_NUMPY = 24_000  # of nodes, in a block. Narrow series were quickest in larger blocks.
_DISPATCHING = threading.Lock()  # or every thread would compile the kernel for itself


class Detail(NamedTuple):
    most: int  # programs
    most_if_short: int  # in a series that needs at most two thirds of the bins
    bonus: float  # for each, in nats. It is negative where less is to be told.


# A normal story's were chosen on the training part of VisText, and the rest by reading plots.
DETAILS = {"brief": Detail(3, 3, -4), "normal": Detail(10, 7, 0), "full": Detail(18, 12, 1.2)}


class Beliefs(NamedTuple):
    """Arrays with a row for each series."""

    pattern: Any  # of each program of the best story, padded with -1
    end: Any  # the node at which it ends
    probability: Any  # the mean chance of its direction, from node to node
    spikes: Any  # whether each node's spike is told


def load(workdir: str | os.PathLike[str]) -> Weights | None:
    """The weights that `truce-train --config=story` left in `workdir`, if it did."""
    path = Path(workdir).expanduser() / story_weights.NAME
    return story_weights.read(path) if path.is_file() else None


def infer(bins: Bins, weights: Weights | None, detail: str, *, many: bool) -> Beliefs:
    """By `weights`, or else by the bundled ones."""
    weights, table = _bundled() if weights is None else dict(weights), np.stack(bins)
    count = table.shape[1]
    if many:
        with _DISPATCHING:  # Every block is dispatched before the first is awaited.
            size, run = _compiled(DETAILS[detail])
            table = table[:, np.arange(count + -count % size) % count]
            blocks = [run(weights, table[:, i : i + size]) for i in range(0, count, size)]
    else:
        size = _PAIRS_IN_NUMPY // table.shape[-1] ** 2
        parts = (table[:, i : i + size] for i in range(0, count, size))
        blocks = [beliefs(DETAILS[detail], weights, part) for part in parts]
    return Beliefs(*(np.concatenate(part)[:count] for part in zip(*blocks, strict=True)))


def beliefs(detail: Detail, weights: Weights, table: Any) -> Beliefs:
    """The whole kernel. `table` holds the columns of `Bins`."""
    xp, bins = table.__array_namespace__(), Bins(*table)
    scores, last = intervals.score(weights, bins), (bins.points > 0).sum(-1) - 1
    most = detail.most if bins.level.shape[-1] == BINS else detail.most_if_short
    pattern, end = tiling.best_story(scores.programs + detail.bonus, last, most)
    chances = tiling.pattern_chances(scores.programs, last)
    # Each pattern is paired with those of its direction. Flat and volatile both have none.
    alike = np.eye(len(intervals.PATTERNS), dtype=np.float32)
    alike[FLAT, VOLATILE] = alike[VOLATILE, FLAT] = 1
    chances = xp.take_along_axis(alike @ chances, xp.maximum(pattern, 0)[..., None], axis=-2)
    start = xp.concat([0 * end[..., :1], end[..., :-1]], axis=-1)
    nodes = xp.broadcast_to(xp.arange(chances.shape[-1]), chances.shape)
    inside = (start[..., None] <= nodes) & (nodes < end[..., None])
    probability = xp.where(inside, chances, 0).sum(-1) / xp.maximum(end - start, 1)
    return Beliefs(
        pattern, end, xp.clip(probability, 0, 1), scores.spikes + max(detail.bonus, 0) > 0
    )


@functools.cache
def _bundled() -> Weights:
    return story_weights.read(BUNDLED)


@functools.cache
def _compiled(detail: Detail) -> tuple[int, Callable[..., Beliefs]]:
    import jax

    from truce_jax.model.compiling import COMPILER_OPTIONS, full_precision, single_precision

    platform, of_one = jax.default_backend(), full_precision(functools.partial(beliefs, detail))
    kernel = jax.jit(jax.vmap(of_one, (None, 1)), compiler_options=COMPILER_OPTIONS.get(platform))
    return _ON_A_CPU if platform == "cpu" else _ON_AN_ACCELERATOR, single_precision(kernel)
