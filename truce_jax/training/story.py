"""Trains the interval model on the likelihood of planted phases.

As in `loop`, a step depends only on the state and the step's number, so a run resumes exactly.
"""

import contextlib
import dataclasses
import math
import os
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import numpy as np
import optax
from ml_collections import ConfigDict
from tqdm import tqdm

from narrative.errors import InputError
from truce_jax.data import stories
from truce_jax.model import intervals, tiling
from truce_jax.model.compiling import COMPILER_OPTIONS, full_precision, single_precision
from truce_jax.series import bins, panel
from truce_jax.series.clock import clock_of
from truce_jax.storage import configs, story_weights
from truce_jax.storage.arrays import from_arrays, to_arrays
from truce_jax.storage.checkpoints import Checkpoint, Progress
from truce_jax.storage.workdir import WorkDirectory
from truce_jax.training.job import check_same_config, recover
from truce_jax.training.metric_log import MetricLog
from truce_jax.training.signals import Stopped, StopRequest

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
        prepared = panel.prepare(planted.values, clock_of(planted.times))
        parts.append(prepared.to_bins())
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
    for key, value in configs.flatten(config).items():
        if key != "model.kind" and not value >= (least := _LEAST.get(key, 1)):
            raise InputError(f"{key} must be at least {least}, not {value}.")
    if config.data.series < config.train.batch_size:
        raise InputError("data.series must be at least train.batch_size.")


@single_precision
def train(config: ConfigDict, workdir: str | os.PathLike[str]) -> Progress:
    """Trains in `workdir`, or resumes there. The best weights so far are kept in `story.npz`."""
    check_settings(config)
    if jax.process_count() > 1:
        raise InputError("The story model trains on one host. Leave out --coordinator.")
    directory = WorkDirectory(workdir)
    with directory.lock():
        if directory.exists():
            check_same_config(config, directory)
        else:
            directory.create(config)
        progress = recover(directory) or Progress()
        return progress if progress.finished else _run(config, directory, progress)


def _run(config: ConfigDict, directory: WorkDirectory, progress: Progress) -> Progress:
    origin, data, size = time.monotonic() - progress.seconds, config.data, config.train.batch_size
    print(f"Planting phases in {data.series:,} series.", file=sys.stderr)
    training = examples(np.random.default_rng([data.seed, 0]), data.series, data.longest)
    held_out = examples(np.random.default_rng([data.seed, 1]), data.validation_series, data.longest)
    per_epoch = data.series // size
    last = per_epoch * config.train.epochs
    rate = optax.warmup_cosine_decay_schedule(0, config.optimizer.rate, last // 20, last)
    optimizer = optax.chain(optax.clip_by_global_norm(5.0), optax.adam(rate, b2=0.99))
    update = _updater(optimizer)
    weights = intervals.initial_weights(config.seed, config.model.hidden_size)
    state = optimizer.init(weights)
    if progress.step:
        print(f"Resuming from step {progress.step}.", file=sys.stderr)
        saved = directory.checkpoints.read(progress.step)
        weights = from_arrays(weights, saved.model, directory.path)
        state = from_arrays(state, saved.optimizer, directory.path)

    total = progress.totals.get("loss", 0.0)
    steps = tqdm(range(progress.step, last), "Training", last, initial=progress.step, disable=None)
    with contextlib.closing(MetricLog(directory, progress.step)) as log, StopRequest() as stop:
        for index in steps:
            (epoch, within), step = divmod(index, per_epoch), index + 1
            if within == 0 or index == progress.step:
                order = np.random.default_rng([config.seed, epoch]).permutation(data.series)
            weights, state, loss = update(
                weights, state, training.take(order[within * size :][:size])
            )
            total += float(loss)
            if not math.isfinite(total):
                raise InputError(
                    f"{directory.path}: training diverged at step {step}. "
                    "Lower optimizer.rate, in a new --workdir."
                )
            if step % per_epoch and not stop:
                continue
            seconds = round(time.monotonic() - origin, 1)
            if step % per_epoch == 0:
                value = _mean_loss(weights, held_out, size)
                scores = {"train/loss": total / per_epoch, "validation/loss": value}
                log.write({"step": step, "epoch": epoch + 1, "seconds": seconds, **scores})
                steps.write(f"Epoch {epoch + 1}: validation loss {value:.3f}", file=sys.stderr)
                total = 0.0
                if value < (math.inf if progress.best_value is None else progress.best_value):
                    story_weights.write(directory.path / story_weights.NAME, weights)
                    progress = dataclasses.replace(progress, best_step=step, best_value=value)
            progress = dataclasses.replace(
                progress, step=step, finished=step == last, seconds=seconds, totals={"loss": total}
            )
            directory.checkpoints.write(
                Checkpoint(progress=progress, model=to_arrays(weights), optimizer=to_arrays(state))
            )
            if stop and step < last:
                raise Stopped(stop.signal_number, step)
    return progress


def _updater(optimizer: optax.GradientTransformation) -> Callable[..., Any]:
    def update(weights: Any, state: Any, batch: Examples) -> tuple[Any, Any, jax.Array]:
        loss, gradient = jax.value_and_grad(lambda own: losses(own, batch).mean())(weights)
        change, state = optimizer.update(gradient, state)
        return optax.apply_updates(weights, change), state, loss

    return jax.jit(update, compiler_options=COMPILER_OPTIONS.get(jax.default_backend()))


def _mean_loss(weights: intervals.Weights, held_out: Examples, size: int) -> float:
    count = len(held_out.story.end)
    batches = np.resize(np.arange(count), (-(-count // size), size))  # all of one shape
    found = [jax.jit(losses)(weights, held_out.take(rows)) for rows in batches]
    return float(np.concatenate(found)[:count].mean())


def _on_edges(starts: np.ndarray, patterns: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """A story's two arrays. A phase that would be left with under two points joins a neighbour."""
    nearest = np.abs(starts[:, None] - edges).argmin(1)
    story = np.stack([np.full(bins.BINS + 1, -1), np.zeros(bins.BINS + 1, int)])
    end = len(edges) - 1
    for start, pattern in zip(nearest[::-1], patterns[::-1], strict=True):
        if edges[end] - edges[start] >= 2 and edges[start] != 1:
            story[:, start], end = (pattern, end), start
    return story
