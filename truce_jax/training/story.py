"""The training of the interval model, on planted series and on real ones, described or not."""

import functools
import math
import sys
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import jax
import numpy as np
import optax
from ml_collections import ConfigDict

from narrative.errors import InputError
from truce_jax.data import described, stories
from truce_jax.model import intervals
from truce_jax.model.compiling import COMPILER_OPTIONS, full_precision
from truce_jax.model.intervals import FALL, FLAT, RISE, STEP, VOLATILE
from truce_jax.series import bins
from truce_jax.series.chart import FEWEST_POINTS, charts_of
from truce_jax.series.panel import Panel
from truce_jax.storage import configs, story_weights
from truce_jax.storage.arrays import Arrays, from_arrays, to_arrays
from truce_jax.storage.checkpoints import Progress
from truce_jax.storage.workdir import WorkDirectory
from truce_jax.training.agreement import Examples, Teller, known, loss

_SERIES_A_CLOCK = 8  # Series that share their times are prepared together, which is quicker.
_LEAST = {"seed": 0, "data.seed": 0, "data.longest": 20, "optimizer.rate": 0}
_WAYS = {1: (RISE, STEP), -1: (FALL, STEP), 0: (FLAT, VOLATILE)}
# People name fewer moments than a story tells, and less predictably. These were chosen on the
# training parts of VisText and Our World in Data.
PLANTER = Teller(unnamed=6, opposed=6, sharpness=0.7, reticence=1)
PERSON = Teller(unnamed=3, off_by_one=1, opposed=1, sharpness=1 / 6, reticence=2, naming=1)
READER = Teller(redrawing=1, sharpness=0.7)
_WEIGHT_DECAY = 0.03


class _Part(NamedTuple):
    share: float  # of a batch
    weight: float  # in the loss


_MIX = {"planted": _Part(0.5, 1), "described": _Part(0.25, 0.4), "redrawn": _Part(0.25, 3.5)}


def planted(random: np.random.Generator, count: int, longest: int) -> Iterator[Examples]:
    for _ in range(-(-count // _SERIES_A_CLOCK)):
        times, values, phases = stories.plant(random, _SERIES_A_CLOCK, longest)
        panel = Panel(values, times)
        for number, own in enumerate(phases):
            moments = [(first, first) for first, _, _ in own[1:]]
            moves = [(first, last, (pattern,)) for first, last, pattern in own]
            yield _example(PLANTER if own else READER, panel, number, moments, moves)


def real(found: Iterable[described.Described]) -> Iterator[Examples]:
    """Each series also comes upside down. All that its descriptions name counts as named."""
    for series, descriptions, _ in found:
        (chart,) = charts_of([series])
        if len(chart) < FEWEST_POINTS:
            continue
        last, panel = len(chart) - 1, Panel(np.vstack([chart.values, -chart.values]), chart.times)
        moments = [
            chart.rows.searchsorted(one).clip(max=last)
            for facts in descriptions
            for one in facts.moments
        ]
        moves = [
            (*chart.rows.searchsorted(one[:2]).clip(max=last), one.direction)
            for facts in descriptions
            for one in facts.moves
        ]
        # A text that names only the two ends says nothing of which corners matter.
        names_a_corner = any(first > 1 and final < last - 1 for first, final in moments)
        for number, sign in enumerate((1, -1)):
            ways = [(first, final, _WAYS[sign * way]) for first, final, way in moves]
            if names_a_corner:
                yield _example(PERSON, panel, number, moments, ways)
            yield _example(READER, panel, number, (), ())


def _example(teller: Teller, panel: Panel, number: int, moments: Any, moves: Any) -> Examples:
    own = bins.widened(bins.Bins(*(column[number] for column in panel.bins)), bins.BINS)
    return Examples(own, known(teller, panel.edges, own.spike, moments, moves), teller)


def check_settings(config: ConfigDict) -> None:
    counts = dict.fromkeys(configs.flatten(config).keys() - {"model.kind", "data.path"}, 1)
    configs.check_least(config, counts | _LEAST)
    if config.data.series < config.train.batch_size:
        raise InputError("data.series must be at least train.batch_size.")
    if jax.process_count() > 1:
        raise InputError("The story model trains on one host. Leave out --coordinator.")


def sources(config: ConfigDict, *, held_out: bool) -> dict[str, Examples]:
    """The planted series, the described ones and the real ones to redraw, where there are any."""
    data = config.data
    random = np.random.default_rng([data.seed, held_out])
    count = data.validation_series if held_out else data.series
    given = described.read(data.path) if data.path else []
    own = list(real(one for one in given if one.held_out == held_out))
    found = {
        "planted": list(planted(random, count, data.longest)),
        "described": [one for one in own if one.teller is PERSON],
        "redrawn": [one for one in own if one.teller is READER],
    }
    return {name: jax.tree.map(_stacked, *some) for name, some in found.items() if some}


class StoryJob:
    """The best weights so far are kept in the work directory's `story.npz`."""

    def __init__(self, config: ConfigDict, directory: WorkDirectory, progress: Progress) -> None:
        self._seed, self._size = config.seed, config.train.batch_size
        self._path = directory.path / story_weights.NAME
        self._best = math.inf if progress.best_value is None else progress.best_value
        print(f"Planting phases in {config.data.series:,} series.", file=sys.stderr)
        self._training, self._held_out = (sources(config, held_out=side) for side in (False, True))
        self.steps_per_epoch = config.data.series // self._size
        last = self.steps_per_epoch * config.train.epochs
        rate = optax.warmup_cosine_decay_schedule(0, config.optimizer.rate, last // 20, last)
        adam = optax.adamw(rate, b2=0.99, weight_decay=_WEIGHT_DECAY)
        optimizer = optax.chain(optax.clip_by_global_norm(5.0), adam)
        options = COMPILER_OPTIONS.get(jax.default_backend())
        self._update = jax.jit(functools.partial(_update, optimizer), compiler_options=options)
        self._weights = intervals.initial_weights(config.seed, config.model.hidden_size)
        self._state = optimizer.init(self._weights)
        if progress.step:
            saved = directory.checkpoints.read(progress.step)
            self._weights = from_arrays(self._weights, saved.model, directory.path)
            self._state = from_arrays(self._state, saved.optimizer, directory.path)

    def batch(self, index: int) -> tuple[Examples, np.ndarray]:
        """Some examples of each source, and their weights in the loss."""
        random, parts, weights = np.random.default_rng([self._seed, index]), [], []
        for name, examples in self._training.items():
            count = math.ceil(self._size * _MIX[name].share)
            parts.append(_taken(examples, random.integers(len(examples.bins.level), size=count)))
            weights += [_MIX[name].weight / count] * count
        return jax.tree.map(lambda *own: np.concatenate(own), *parts), np.array(weights, np.float32)

    def step(self, batch: Any) -> dict[str, jax.Array]:
        self._weights, self._state, loss = self._update(self._weights, self._state, *batch)
        return {"loss": loss}

    def validate(self) -> dict[str, float]:
        found = {}
        for name, examples in self._held_out.items():
            count = len(examples.bins.level)
            batches = np.resize(
                np.arange(count), (-(-count // self._size), self._size)
            )  # one shape
            each = [jax.jit(losses)(self._weights, _taken(examples, rows)) for rows in batches]
            found[name] = float(np.concatenate(each)[:count].mean())
        total = sum(_MIX[name].weight * own for name, own in found.items())
        if total <= self._best:
            story_weights.write(self._path, self._weights)
            self._best = total
        return {"loss": total, **found}

    def arrays(self) -> tuple[Arrays, Arrays]:
        return to_arrays(self._weights), to_arrays(self._state)


@full_precision
def losses(weights: intervals.Weights, batch: Examples) -> jax.Array:
    return jax.vmap(loss, (None, 0))(weights, batch)


def _update(optimizer: Any, weights: Any, state: Any, batch: Examples, shares: np.ndarray) -> Any:
    total, gradient = jax.value_and_grad(lambda own: losses(own, batch) @ shares)(weights)
    change, state = optimizer.update(gradient, state, weights)
    return optax.apply_updates(weights, change), state, total


def _stacked(*parts: Any) -> np.ndarray:
    return np.array(parts, np.float32)


def _taken(examples: Examples, rows: np.ndarray) -> Examples:
    return jax.tree.map(lambda array: array[rows], examples)
