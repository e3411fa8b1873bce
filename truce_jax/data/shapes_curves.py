"""Seeded curves that behave like prices, metrics and sensors. No real series goes into them."""

from collections.abc import Iterator

import numpy as np

from truce_jax.series import scaling

_LENGTHS = (12, 12, 12, 12, 16, 20, 30, 50, 100, 200, 500, 1200)
_ON_A_WIDER_AXIS = 0.3


def batches(count: int, seed: int) -> Iterator[np.ndarray]:
    """About `count` series as heights on a chart, in one array [B, T] for each of many lengths."""
    rng = np.random.default_rng(seed)
    size = -(-count // len(_LENGTHS))
    for length in _LENGTHS:
        heights = scaling.to_axis(curves(size, length, rng))
        # Most fill their chart, as by default. The others span part of a given axis.
        span = np.where(rng.random((size, 1)) < _ON_A_WIDER_AXIS, _spread(rng, size, 0.02, 0.9), 1)
        yield (heights * span + rng.random((size, 1)) * 100 * (1 - span)).astype(np.float32)


def curves(count: int, length: int, rng: np.random.Generator) -> np.ndarray:
    """Series [count, length]: one kind of curve, often a second, some noise, sometimes a spike."""
    time = np.linspace(0.0, 1.0, length)
    second = _sometimes(rng, count, 0.5) * rng.uniform(-0.8, 0.8, (count, 1))
    values = _any_kind(count, time, rng) + second * _any_kind(count, time, rng)
    quiet = _sometimes(rng, count, 0.15)  # Nothing but noise, and most often a spike.
    noise = _spread(rng, count, 0.002, 0.2)
    values = values * ~quiet + rng.normal(size=values.shape) * noise
    spiked = rng.random((count, 1)) < np.where(quiet, 0.7, 0.14)
    spikes = np.where(quiet, noise * _spread(rng, count, 5, 100), rng.uniform(0.5, 4, (count, 1)))
    spikes *= spiked * rng.choice([-1, 1], (count, 1))
    values[np.arange(count), rng.integers(length, size=count)] += spikes[:, 0]
    values *= rng.choice([-1.0, 1.0], (count, 1))
    return np.where(_sometimes(rng, count, 0.5), values, values[:, ::-1])


def _any_kind(count: int, time: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    kinds = (_walk, _walk, _walk, _drift, _bends, _bends, _step, _bump, _cycle, _growth, _burst)
    share = -(-count // len(kinds))
    drawn = np.concatenate([_unit(kind(share, time, rng)) for kind in kinds])
    return rng.permutation(drawn)[:count]


def _walk(count: int, time: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return rng.standard_t(4, (count, len(time))).cumsum(1)


def _drift(count: int, time: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return _unit(_walk(count, time, rng)) + time * _spread(rng, count, 0.5, 10)


def _bends(count: int, time: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    corners = np.sort(rng.random((count, 3, 1)), axis=1)
    edges = np.concatenate([np.zeros((count, 1, 1)), corners, np.ones((count, 1, 1))], axis=1)
    slopes = rng.normal(size=(count, 4, 1)) * (rng.random((count, 4, 1)) < 0.7)
    return (slopes * np.clip(time, edges[:, :-1], edges[:, 1:])).sum(1)


def _step(count: int, time: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.tanh((time - rng.random((count, 1))) / _spread(rng, count, 0.003, 0.2))


def _bump(count: int, time: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    distance = np.abs(time - rng.random((count, 1))) / _spread(rng, count, 0.03, 0.35)
    return np.exp(-(distance ** rng.uniform(1, 3, (count, 1))))


def _cycle(count: int, time: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    angle = 2 * np.pi * (time * _spread(rng, count, 0.5, len(time) / 4) + rng.random((count, 1)))
    return np.sin(angle) + rng.uniform(0, 0.6, (count, 1)) * np.sin(2 * angle + 1)


def _growth(count: int, time: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.exp(time * _spread(rng, count, 0.2, 6))


def _burst(count: int, time: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return _bump(count, time, rng) * rng.normal(size=(count, len(time)))


def _unit(values: np.ndarray) -> np.ndarray:
    return scaling.to_axis(values) / 100


def _sometimes(rng: np.random.Generator, count: int, share: float) -> np.ndarray:
    return rng.random((count, 1)) < share


def _spread(rng: np.random.Generator, count: int, low: float, high: float) -> np.ndarray:
    """Log-uniform draws [count, 1]."""
    return np.exp(rng.uniform(np.log(low), np.log(high), (count, 1)))
