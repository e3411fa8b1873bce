"""The training of the interval model, on planted series and on real ones, described or not."""

import functools
import hashlib
import math
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
import optax
from ml_collections import ConfigDict

from narrative.errors import InputError
from truce_jax.captioning import phases
from truce_jax.captioning.phases.inference import BUNDLED
from truce_jax.data import described, stories
from truce_jax.model import intervals
from truce_jax.model.compiling import COMPILER_OPTIONS, full_precision
from truce_jax.model.intervals import FALL, FLAT, RISE, STEP, VOLATILE
from truce_jax.series import bins
from truce_jax.series.chart import charts_of
from truce_jax.series.panel import Panel
from truce_jax.storage import configs, story_checkpoints, story_weights
from truce_jax.storage.arrays import Arrays, from_arrays, to_arrays
from truce_jax.storage.checkpoints import Checkpoint, Progress
from truce_jax.storage.runs import warn
from truce_jax.storage.workdir import WorkDirectory
from truce_jax.training.agreement import Examples, Teller, known, loss

_SERIES_A_CLOCK = 8  # Series that share their times are prepared together, which is quicker.
_LEAST = {"seed": 0, "data.seed": 0, "data.longest": 20, "optimizer.rate": 0}
_TEXTS = {"model.kind", "data.path", "train.init_from"}
_WAYS = {1: (RISE, STEP), -1: (FALL, STEP), 0: (FLAT, VOLATILE)}
# People name fewer moments than a story tells, and less predictably. These were chosen on the
# training parts of VisText and Our World in Data.
PLANTER = Teller(unnamed=6, opposed=6, sharpness=0.7, reticence=1.4)
PERSON = Teller(unnamed=3, off_by_one=1, opposed=1, sharpness=1 / 6, reticence=2.2, naming=1)
READER = Teller(redrawing=1, sharpness=0.7)
_WEIGHT_DECAY = 0.03

# A run that starts from trained weights pays this for each squared change to one, in place of the
# decay, and a source with fewer examples than this counts for less. So a few series teach a little.
_HOLD, _ENOUGH = 0.005, 100


class _Part(NamedTuple):
    share: float  # of a batch
    weight: float  # in the loss


_MIX = {"planted": _Part(0.5, 1), "described": _Part(0.25, 0.4), "redrawn": _Part(0.25, 3.5)}


def planted(random: np.random.Generator, count: int, longest: int) -> Iterator[Examples]:
    for _ in range(-(-count // _SERIES_A_CLOCK)):
        times, values, told = stories.plant(random, _SERIES_A_CLOCK, longest)
        panel = Panel(values, times)
        for number, own in enumerate(told):
            moments = [(first, first) for first, _, _ in own[1:]]
            moves = [(first, last, (pattern,)) for first, last, pattern in own]
            # Only between bins is a corner's chance spread so thin that it needs the bonus.
            planter = PLANTER if len(times) > bins.BINS else PLANTER._replace(reticence=0.5)
            yield _example(planter if own else READER, panel, number, moments, moves)


def real(found: Iterable[described.Described], *, as_written: bool) -> Iterator[Examples]:
    """All that a series' descriptions name counts as named.

    Each series is also redrawn, and comes upside down too. That gives more to learn from, but hides
    a habit such as naming only falls. So with `as_written`, a described one comes only as it is.
    """
    for series, descriptions, _ in found:
        (chart,) = charts_of([series])
        if chart.values.min() == chart.values.max():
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
                if as_written:
                    break
            yield _example(READER, panel, number, (), ())


def _example(teller: Teller, panel: Panel, number: int, moments: Any, moves: Any) -> Examples:
    own = bins.widened(bins.Bins(*(column[number] for column in panel.bins)), bins.BINS)
    return Examples(own, known(teller, panel.edges, own.spike, moments, moves), teller)


def check_settings(config: ConfigDict) -> None:
    counts = dict.fromkeys(configs.flatten(config).keys() - _TEXTS, 1)
    configs.check_least(config, counts | _LEAST)
    if config.data.series < config.train.batch_size:
        raise InputError("data.series must be at least train.batch_size.")
    if jax.process_count() > 1:
        raise InputError("The story model trains on one host. Leave out --coordinator.")


def prepare(
    config: ConfigDict, directory: WorkDirectory, progress: Progress
) -> tuple["StoryJob | None", Progress]:
    """Sets up a new run, or picks up the one in `directory`. No job is left in a finished one."""
    is_new, file = not directory.exists(), Path(config.data.path).expanduser()
    fingerprint = hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else ""
    if not is_new:
        directory.check_same_data(fingerprint, config.data.path)
    if progress.finished:
        print(f"{directory.path}: this run has already finished.", file=sys.stderr)
        return None, progress
    saved = None
    if progress.step:
        saved = story_checkpoints.migrated(directory.checkpoints.read(progress.step), progress)
        progress = saved.progress
    job = StoryJob(config, directory, saved)
    if is_new:  # Only now, so that a file or a config that is refused does not claim the directory.
        directory.create(config, None, fingerprint)
    return job, progress


def sources(config: ConfigDict) -> list[dict[str, Examples]]:
    """For training and then held out: the planted series, described ones and ones to redraw."""
    data, sides = config.data, []
    given = described.read(data.path) if data.path else []
    warm = bool(config.train.init_from)
    own = [
        list(real((one for one in given if one.held_out == side), as_written=warm))
        for side in (False, True)
    ]
    if given:
        _report(data.path, given, own[0])
    print(f"Planting phases in {data.series:,} series.", file=sys.stderr)
    for side, count in enumerate((data.series, data.validation_series)):
        found = {
            "planted": list(planted(np.random.default_rng([data.seed, side]), count, data.longest)),
            "described": [one for one in own[side] if one.teller is PERSON],
            "redrawn": [one for one in own[side] if one.teller is READER],
        }
        sides.append({name: jax.tree.map(_stacked, *some) for name, some in found.items() if some})
    return sides


def _report(path: str, given: list[described.Described], training: list[Examples]) -> None:
    """Says what was understood, and refuses a file that would teach nothing."""
    texts = [facts for one in given for facts in one.descriptions]
    counts = {
        "series": len(given),
        "held out": sum(one.held_out for one in given),
        "descriptions": len(texts),
        "with nothing understood": sum(not facts.moments for facts in texts),
        "moments": sum(len(facts.moments) for facts in texts),
        "moves": sum(len(facts.moves) for facts in texts),
    }
    print(f"{path}: {', '.join(f'{name} {n:,}' for name, n in counts.items())}.", file=sys.stderr)
    if not training:
        raise InputError(
            f"{path}: there is nothing to train on, since every series is constant or held out. "
            'Give some that vary, and whose split is "train".'
        )
    if not texts:
        warn(f'{path}: no row has a "description", so training only learns to redraw its series.')
    elif not any(one.teller is PERSON for one in training):
        raise InputError(
            f"{path}: no description of a training series names a moment between its two ends, so "
            'none would teach anything. Write "It fell from 3 March 2020 to 9 April 2020" and give '
            'the row its "times", or write "It fell from row 12 to row 30".'
        )


def _first_weights(config: ConfigDict) -> intervals.Weights:
    source, hidden = config.train.init_from, config.model.hidden_size
    if not source:
        return intervals.initial_weights(config.seed, hidden)
    weights = story_weights.read(BUNDLED) if source == "bundled" else phases.load(source)
    if weights is None:
        raise InputError(
            f"train.init_from: {source} holds no {story_weights.NAME}. Give the work directory of "
            'a run of --config=story, or "bundled", or nothing to start from random weights.'
        )
    if len(weights["interval"]) != hidden:
        raise InputError(
            f"model.hidden_size is {hidden}, but that of train.init_from={source} is "
            f"{len(weights['interval'])}. Give that size, or start from random weights with "
            "--config.train.init_from=''."
        )
    print(f"Starting from the weights of train.init_from={source}.", file=sys.stderr)
    return weights


class StoryJob:
    """The best weights so far are kept in the work directory's `story.npz`."""

    def __init__(
        self, config: ConfigDict, directory: WorkDirectory, saved: Checkpoint | None
    ) -> None:
        self._seed, self._size = config.seed, config.train.batch_size
        self._path = directory.path / story_weights.NAME
        best = saved.progress.best_value if saved else None
        self._best = math.inf if best is None else best
        template = intervals.initial_weights(config.seed, config.model.hidden_size)
        self._weights: intervals.Weights = (
            from_arrays(template, saved.model, directory.path) if saved else _first_weights(config)
        )
        self._training, self._held_out = sources(config)
        self.steps_per_epoch = config.data.series // self._size
        last = self.steps_per_epoch * config.train.epochs
        rate = optax.warmup_cosine_decay_schedule(0, config.optimizer.rate, last // 20, last)
        warm = bool(config.train.init_from)
        adam = optax.adamw(rate, b2=0.99, weight_decay=0 if warm else _WEIGHT_DECAY)
        optimizer = optax.chain(optax.clip_by_global_norm(5.0), adam)
        optimizer = optax.chain(_held_near_start(), optimizer) if warm else optimizer
        options = COMPILER_OPTIONS.get(jax.default_backend())
        self._update = jax.jit(functools.partial(_update, optimizer), compiler_options=options)
        self._state = optimizer.init(self._weights)
        if saved:
            self._state = from_arrays(self._state, saved.optimizer, directory.path)

    def batch(self, index: int) -> tuple[Examples, np.ndarray]:
        """Some examples of each source, and their weights in the loss."""
        random, parts, weights = np.random.default_rng([self._seed, index]), [], []
        for name, examples in self._training.items():
            count = math.ceil(self._size * _MIX[name].share)
            parts.append(_taken(examples, random.integers(len(examples.bins.level), size=count)))
            weights += [_weight(name, examples) / count] * count
        return jax.tree.map(lambda *own: np.concatenate(own), *parts), np.array(weights, np.float32)

    def step(self, batch: Any) -> dict[str, jax.Array]:
        self._weights, self._state, loss = self._update(self._weights, self._state, *batch)
        return {"loss": loss}

    def validate(self) -> dict[str, float]:
        found = {}
        for name, examples in self._held_out.items():
            count = len(examples.bins.level)
            batches = np.resize(np.arange(count), (-(-count // self._size), self._size))
            each = [jax.jit(losses)(self._weights, _taken(examples, rows)) for rows in batches]
            found[name] = float(np.concatenate(each)[:count].mean())
        sized = self._held_out | self._training  # A source counts as much as it does in training.
        total = sum(_weight(name, sized[name]) * own for name, own in found.items())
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


def _held_near_start() -> optax.GradientTransformation:
    """Its state is the first weights, so a run resumes even if their source has gone."""

    def pull(gradient: Any, start: Any, weights: Any) -> Any:
        return {n: gradient[n] + 2 * _HOLD * (weights[n] - start[n]) for n in gradient}, start

    return optax.GradientTransformation(lambda weights: weights, pull)


def _weight(name: str, examples: Examples) -> float:
    counted = 1 if name == "planted" else min(len(examples.bins.level) / _ENOUGH, 1)
    return _MIX[name].weight * counted


def _stacked(*parts: Any) -> np.ndarray:
    return np.array(parts, np.float32)


def _taken(examples: Examples, rows: np.ndarray) -> Examples:
    return jax.tree.map(lambda array: array[rows], examples)
