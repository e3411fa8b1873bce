"""Made-up series with planted phases, on which the interval model is trained.

A signal is a chain of trends, curves and steps, or else a random walk. Noise, wandering, a cycle
and spikes are laid over it. A boundary that no reader could see is not counted as planted. A walk
has no planted phases, and nor has growth by factors.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from truce_jax.model.intervals import FALL, FLAT, RISE, STEP, VOLATILE
from truce_jax.series.bins import BINS
from truce_jax.series.clock import clock_of
from truce_jax.series.lines import Sums

# The chance that a series has 1, 2, 3... phases.
_PHASE_COUNTS = np.array([16, 16, 15, 13, 10, 8, 6, 5, 4, 3, 2, 2]) / 100
_ONLY_NOISE, _FEWEST_OF_NOISE = 0.15, 12  # the share of the series, and their fewest points
# What a reader can see, as shares of the range. `_VISIBLE` is a mean squared error.
_VISIBLE, _LEAST_CHANGE, _WIDE_SCATTER = 0.0008, 0.1, 0.11


class Planted(NamedTuple):
    """Series that share their times."""

    times: np.ndarray  # [points]
    values: np.ndarray  # [series, points]
    phases: list[
        list[tuple[int, int, int]]
    ]  # the first row, the last and the pattern; none in a walk


def plant(random: Generator, series: int, longest: int) -> Planted:
    """`series` series of one length, from 5 to `longest` points."""
    times = _times(random, round(_log_uniform(random, 5 if random.random() < 0.4 else 20, longest)))
    places = clock_of(times).places
    values, phases = zip(*(_one(random, times, places) for _ in range(series)), strict=True)
    return Planted(times, np.array(values), list(phases))


def _times(random: Generator, count: int) -> np.ndarray:
    gaps, kind = np.ones(count), random.random()
    if kind < 0.12:
        gaps[random.integers(count, size=3)] += random.integers(count // 8 + 2, size=3)
    elif kind < 0.24:
        gaps = random.exponential(size=count) * np.linspace(1, _log_uniform(random, 0.2, 5), count)
    return np.cumsum(gaps)


def _one(random: Generator, times: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, list]:
    count, kind = len(places), random.random()
    if count >= _FEWEST_OF_NOISE and random.random() < _ONLY_NOISE:
        return _only_noise(random, count)
    is_walk, grows = kind < 0.3, not 0.1 < kind < 0.95
    signal, starts = (
        (_walk(random, places), np.zeros(1, int)) if is_walk else _chain(random, places, grows)
    )
    signal = signal / (np.ptp(signal) or 1)
    loudest = min(0.004 * count, 0.035 * count**0.5, 0.7)
    loudest = max(0.03, loudest / 16) if is_walk or grows else max(0.03, loudest)
    size = np.full(count, _log_uniform(random, 0.002 if random.random() < 0.5 else 0.02, loudest))
    size *= random.random() > 0.03
    loud = []
    if len(starts) > 1 and count >= 40 and random.random() < 0.1:
        phase = random.integers(len(starts))
        first, stop = starts[phase], np.append(starts, count)[phase + 1]
        if stop - first >= 12:
            size, loud = size.clip(0, 0.05), [first, stop]
            size[first:stop] = random.uniform(0.25, 0.8)
    # Slow swings that are large show as phases, so noise may only be slow in a long series.
    noise = size * _noise(random, count, 0.85 if size.max() < 0.05 else min(count / 500, 0.85))
    if not is_walk and np.ptp(signal) and random.random() < 0.25:
        noise += _log_uniform(random, 0.02, 0.1) * _wander(random, places, starts)
    values = signal + noise
    span = np.ptp(values) or 1

    sums = Sums(np.stack([signal, values]) / span, places)
    least = max(count * _VISIBLE, 12 * (np.median(size) / span) ** 2)
    phases = _phases(sums, _visible(sums, starts, count, least, loud), signal / span, places)
    values += span * (_cycle(random, times) + _spikes(random, count))
    return np.exp(
        values * random.uniform(1.5, 6)
    ) if grows else values, [] if is_walk or grows else phases


def _only_noise(random: Generator, count: int) -> tuple[np.ndarray, list]:
    """In half of the longer ones, it is calm for a time."""
    noise = _noise(random, count, 0)
    if count < BINS or random.random() < 0.5:
        return noise, [(0, count - 1, VOLATILE)]
    row, calm_first = round(count * random.uniform(0.15, 0.85)), random.random() < 0.5
    noise[(np.arange(count) < row) == calm_first] *= _log_uniform(random, 0.03, 0.25)
    before, after = (FLAT, VOLATILE) if calm_first else (VOLATILE, FLAT)
    return noise, [(0, row - 1, before), (row - 1, count - 1, after)]


def _chain(random: Generator, places: np.ndarray, grows: bool) -> tuple[np.ndarray, np.ndarray]:
    count = len(places)
    shortest = max(2, round(1.2 * count / BINS))
    stepping, sloping = [(1, 0), (0, 0.8), (0.35, 0.65)][random.choice(3, p=[0.25, 0.35, 0.4])]
    phases = random.choice(len(_PHASE_COUNTS), p=_PHASE_COUNTS) + 1
    if not sloping and random.random() < 0.5:  # A level that is switched may change very often.
        phases *= 2
    phases = min(phases, count // (shortest + 1))
    shares = random.dirichlet(np.full(phases, _log_uniform(random, 0.7, 5)))
    stops = np.cumsum(shortest + shares * (count - phases * shortest)).round().astype(int)
    starts = np.append(0, stops[:-1])
    signal, level = np.zeros(count), 0.0
    for first, stop in zip(starts, stops, strict=True):
        if first and random.random() < stepping:
            level += _way(random, level) * random.uniform(0.15, 1)
        since = places[first:stop] - places[max(first - 1, 0)]
        change = _way(random, level) * random.uniform(0.15, 1) * (random.random() < sloping)
        if grows:
            change = change / 6 + 1.5 * since[-1]
        bend = _log_uniform(random, 0.55, 2.0) if random.random() < 0.3 else 1
        signal[first:stop] = level + change * (since / since[-1]) ** bend
        level += change
    return signal, starts


def _way(random: Generator, level: float) -> int:
    """Up or down, and more often back towards zero, as a level that returns does."""
    return 1 if random.normal(0, 1.5) > level else -1


def _walk(random: Generator, places: np.ndarray) -> np.ndarray:
    """A random walk, with calm and wild times, and perhaps a drift."""
    count = len(places)
    unrest = np.exp(random.uniform(0, 2) * np.cumsum(random.normal(size=count)) / count**0.5)
    moves = _noise(random, count, 0.85) * np.sqrt(np.gradient(places)) * unrest / unrest.mean()
    return np.cumsum(moves) + places * random.normal(0, 2) * (random.random() < 0.5)


def _noise(random: Generator, count: int, most_correlation: float) -> np.ndarray:
    """Of variance about 1: normal or heavy-tailed, and independent or correlated."""
    kind = random.random()
    noise = random.standard_t(3, count + 30) / 1.5 if kind < 0.2 else random.normal(size=count + 30)
    memory = (random.uniform(0.2, 1) * most_correlation) ** np.arange(
        31 if random.random() < 0.35 else 1
    )
    return np.convolve(noise, memory / np.linalg.norm(memory), "valid")[:count]


def _wander(random: Generator, places: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """A random walk that is back at zero at each boundary."""
    walk = np.cumsum(random.normal(size=len(places))) / len(places) ** 0.5
    pins = np.append(starts, len(places) - 1)
    return walk - np.interp(places, places[pins], walk[pins])


def _cycle(random: Generator, times: np.ndarray) -> np.ndarray | float:
    if len(times) < 24 or random.random() > 0.15:
        return 0.0
    angle = 2 * np.pi * (times / round(_log_uniform(random, 4, len(times) / 4)) + random.random())
    shape = np.sin(angle) + random.normal(0, 0.4) * np.sin(2 * angle + random.uniform(0, 6))
    return _log_uniform(random, 0.03, 0.6) * shape


def _spikes(random: Generator, count: int) -> np.ndarray:
    spikes = np.zeros(count)
    if count >= 12 and random.random() < 0.15:
        for row in random.integers(2, count - 2, size=random.integers(1, min(count // 8, 4) + 1)):
            width = random.integers(count // 150 + 1) + 1
            spikes[row : row + width] = random.choice([-1, 1]) * _log_uniform(random, 0.3, 5)
    return spikes


def _visible(sums: Sums, starts: np.ndarray, count: int, least: float, kept: list) -> np.ndarray:
    """Drops boundaries, the faintest first, until each lowers the signal's error by `least`."""
    while len(starts) > 1:
        stops, signal = np.append(starts[1:], count), np.array(0)
        apart = sums.lines(signal, starts, stops).error
        gain = sums.lines(signal, starts[:-1], stops[1:]).error - apart[:-1] - apart[1:]
        gain[[start in kept for start in starts[1:]]] = np.inf
        if gain.min() >= least:
            break
        starts = np.delete(starts, gain.argmin() + 1)
    return starts


def _phases(sums: Sums, starts: np.ndarray, signal: np.ndarray, places: np.ndarray) -> list:
    stops = np.append(starts[1:], len(places))
    lines = sums.lines(np.arange(2)[:, None], starts, stops)  # of the signal, and with its noise
    change = lines.slope[0] * (places[stops - 1] - places[starts])
    scatter = np.sqrt(lines.error[1] / lines.points)
    undirected = np.where(scatter > _WIDE_SCATTER, VOLATILE, FLAT)
    directed = np.abs(change) >= np.maximum(_LEAST_CHANGE, scatter)
    patterns = np.where(directed, np.where(change > 0, RISE, FALL), undirected)
    phases, changes = [], np.abs(np.diff(signal, prepend=signal[0]))
    for start, stop, pattern in zip(starts, stops, patterns, strict=True):
        steps = changes[start] > max(_LEAST_CHANGE, 3 * changes[start - 1], 3 * changes[start + 1])
        phases += [(start - 1, start, STEP)] if steps else []
        phases.append((start if steps else max(start - 1, 0), stop - 1, pattern))
    return phases


def _log_uniform(random: Generator, low: float, high: float) -> float:
    return low * (high / low) ** random.random()
