"""The training of the interval model, on the likelihood of planted phases."""

import functools
import math
import sys
from typing import Any, NamedTuple

import jax
import numpy as np
import optax
from ml_collections import ConfigDict

from narrative.errors import InputError
from truce_jax.data import stories
from truce_jax.model import intervals, tiling
from truce_jax.model.compiling import COMPILER_OPTIONS, full_precision
from truce_jax.series import bins, panel
from truce_jax.storage import configs, story_weights
from truce_jax.storage.arrays import Arrays, from_arrays, to_arrays
from truce_jax.storage.checkpoints import Progress
from truce_jax.storage.workdir import WorkDirectory

_SERIES_A_CLOCK = 16  # Series that share their times are prepared together, which is quicker.
_LEAST = {"seed": 0, "data.seed": 0, "data.longest": 20, "optimizer.rate": 0}


class Examples(NamedTuple):
    bins: bins.Bins
    story: tiling.Story

    def take(self, rows: np.ndarray) -> "Examples":
        return jax.tree.map(lambda array: array[rows], self)


def examples(random: np.random.Generator, count: int, longest: int) -> Examples:
    """Planted series as the model sees them, each with its planted story over the bins' edges."""
    parts = []
    told: list[np.ndarray] = []
    while len(told) < count:
        planted = stories.plant(random, _SERIES_A_CLOCK, longest)
        prepared = panel.Panel(planted.values, planted.times)
        parts.append(prepared.bins)
        for starts, patterns in zip(planted.starts, planted.patterns, strict=True):
            told.append(_on_edges(starts, patterns, prepared.edges))
    return Examples(bins.stack(parts), tiling.Story(*np.stack(told, 1))).take(np.arange(count))


@full_precision
def losses(weights: intervals.Weights, batch: Examples) -> jax.Array:
    """-log p(planted story | series), for each series."""

    def of_one(series: bins.Bins, story: tiling.Story) -> jax.Array:
        scores = intervals.score(weights, series)
        return -tiling.log_probability(scores, (series.points > 0).sum(), story)

    return jax.vmap(of_one)(*batch)


def check_settings(config: ConfigDict) -> None:
    counts = dict.fromkeys(configs.flatten(config).keys() - {"model.kind"}, 1)
    configs.check_least(config, counts | _LEAST)
    if config.data.series < config.train.batch_size:
        raise InputError("data.series must be at least train.batch_size.")
    if jax.process_count() > 1:
        raise InputError("The story model trains on one host. Leave out --coordinator.")


class StoryJob:
    """The best weights so far are kept in the work directory's `story.npz`."""

    def __init__(self, config: ConfigDict, directory: WorkDirectory, progress: Progress) -> None:
        data, self._seed, self._size = config.data, config.seed, config.train.batch_size
        self._path = directory.path / story_weights.NAME
        self._best = math.inf if progress.best_value is None else progress.best_value
        print(f"Planting phases in {data.series:,} series.", file=sys.stderr)
        self._training, self._held_out = (
            examples(np.random.default_rng([data.seed, number]), count, data.longest)
            for number, count in enumerate((data.series, data.validation_series))
        )
        self.steps_per_epoch = data.series // self._size
        last = self.steps_per_epoch * config.train.epochs
        rate = optax.warmup_cosine_decay_schedule(0, config.optimizer.rate, last // 20, last)
        optimizer = optax.chain(optax.clip_by_global_norm(5.0), optax.adam(rate, b2=0.99))
        options = COMPILER_OPTIONS.get(jax.default_backend())
        self._update = jax.jit(functools.partial(_update, optimizer), compiler_options=options)
        self._weights = intervals.initial_weights(config.seed, config.model.hidden_size)
        self._state = optimizer.init(self._weights)
        if progress.step:
            saved = directory.checkpoints.read(progress.step)
            self._weights = from_arrays(self._weights, saved.model, directory.path)
            self._state = from_arrays(self._state, saved.optimizer, directory.path)

    def batch(self, index: int) -> Examples:
        epoch, within = divmod(index, self.steps_per_epoch)
        order = _order(self._seed, epoch, len(self._training.story.end))
        return self._training.take(order[within * self._size :][: self._size])

    def step(self, batch: Any) -> dict[str, jax.Array]:
        self._weights, self._state, loss = self._update(self._weights, self._state, batch)
        return {"loss": loss}

    def validate(self) -> dict[str, float]:
        count, size = len(self._held_out.story.end), self._size
        batches = np.resize(np.arange(count), (-(-count // size), size))  # all of one shape
        found = [jax.jit(losses)(self._weights, self._held_out.take(rows)) for rows in batches]
        loss = float(np.concatenate(found)[:count].mean())
        if loss <= self._best:
            story_weights.write(self._path, self._weights)
            self._best = loss
        return {"loss": loss}

    def arrays(self) -> tuple[Arrays, Arrays]:
        return to_arrays(self._weights), to_arrays(self._state)


@functools.lru_cache(maxsize=1)
def _order(seed: int, epoch: int, count: int) -> np.ndarray:
    return np.random.default_rng([seed, epoch]).permutation(count)


def _update(optimizer: Any, weights: Any, state: Any, batch: Examples) -> tuple[Any, ...]:
    loss, gradient = jax.value_and_grad(lambda own: losses(own, batch).mean())(weights)
    change, state = optimizer.update(gradient, state)
    return optax.apply_updates(weights, change), state, loss


def _on_edges(starts: np.ndarray, patterns: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """A story's two arrays. A phase that would be left with under two points joins a neighbour."""
    nearest = np.abs(starts[:, None] - edges).argmin(1)
    story = np.stack([np.full(bins.BINS + 1, -1), np.zeros(bins.BINS + 1, int)])
    end = len(edges) - 1
    for start, pattern in zip(nearest[::-1], patterns[::-1], strict=True):
        if edges[end] - edges[start] >= 2 and edges[start] != 1:
            story[:, start], end = (pattern, end), start
    return story
