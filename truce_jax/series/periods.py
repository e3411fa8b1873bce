"""The period that a series' spectrum suggests. `seasons` then tests whether it repeats."""

import functools
import itertools

import numpy as np

FEWEST_CYCLES = 2.9
_SHORT = 256  # points
_LINES = 12  # how many of the spectrum's peaks are looked at
_MULTIPLES = np.arange(1, 13)  # The strongest peak may be any of these harmonics of the period.
# The share of the peaks' power that a period must explain before a multiple of it is preferred.
_ENOUGH, _ENOUGH_ON_THE_CALENDAR = 0.8, 0.55
# How many cycles a rounder period may drift from the measured one over the whole series.
_DRIFT, _DRIFT_ON_THE_CALENDAR = 0.2, 0.35


def likeliest(heights: np.ndarray, calendar: np.ndarray) -> np.ndarray:
    """A period in points for each evenly spaced series, or NaN where no peak stands out."""
    count = heights.shape[1]
    frequency, power, prominence = _peaks(heights)
    # About the tallest peak that noise makes. In a short series, harmonics crowd out the noise.
    least = min(np.log(count) + 1, count / 32)
    # Slow wandering has great power, so the anchor is chosen among the more prominent peaks.
    clear = prominence >= np.sqrt(least * prominence.max(1, keepdims=True))
    anchor = np.take_along_axis(frequency, np.argmax(power * clear, axis=1)[:, None], axis=1)

    periods = _MULTIPLES / anchor
    periods, on_calendar = _rounded(periods, anchor * count, calendar)
    harmonic = periods[:, :, None] * frequency[:, None, :]
    drift = np.abs(harmonic - np.maximum(harmonic.round(), 1)) * count / periods[:, :, None]
    explained = ((drift < 0.5) * (power * (prominence > least))[:, None, :]).sum(2)
    explained *= periods * FEWEST_CYCLES <= count
    enough = np.where(on_calendar, _ENOUGH_ON_THE_CALENDAR, _ENOUGH)
    chosen = np.argmax(explained >= enough * explained.max(1, keepdims=True), axis=1)
    period = periods[np.arange(len(periods)), chosen]
    return np.where(explained.any(1), np.maximum(period, 2), np.nan)


def _peaks(heights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The frequency, power and prominence of the most prominent peaks: [series, _LINES]."""
    count = heights.shape[1]
    # The trend is a line through the means of the two ends. Noise sways those of a short series.
    ends = count // (4 if count < _SHORT else 50)
    first, last = (end.mean(1, keepdims=True) for end in (heights[:, :ends], heights[:, -ends:]))
    along = (np.arange(count, dtype=np.float32) - (ends - 1) / 2) / (count - ends)
    joined = heights - first - (last - first) * along
    unit = 2 ** max(count.bit_length() - 3, 0)
    size = 2 * unit * -(-count // unit)  # about twice the length, with small factors only
    # With the default norm, numpy transforms float32 in float64, which takes three times as long.
    power = np.abs(np.fft.rfft(joined, size, norm="ortho")) ** 2 + np.float32(1e-14)
    # This is the spectrum of the differences, in which a random walk or a step is level.
    whitened = power * _differencing(size)
    prominence = whitened / _background(whitened)

    power = np.column_stack([power, power[:, -2]])  # The spectrum is mirrored at its end.
    prominence[:, 1:] *= (power[:, 1:-1] > power[:, :-2]) & (power[:, 1:-1] >= power[:, 2:])
    prominence[:, : int(FEWEST_CYCLES * size / count)] = 0
    kept = min(_LINES, size // 2 - 1)
    at = np.argpartition(prominence[:, 1:], -kept, axis=1)[:, -kept:] + 1
    left, top, right = (np.take_along_axis(power, at + shift, 1) ** 0.5 for shift in (-1, 0, 1))
    offset = np.clip((right - left) / np.maximum(2 * (2 * top - left - right), 1e-12), -0.5, 0.5)
    return (at + offset.astype(float)) / size, top**2, np.take_along_axis(prominence, at, 1)


@functools.lru_cache(maxsize=1)
def _differencing(size: int) -> np.ndarray:
    return np.sin(np.linspace(0, np.pi / 2, size // 2 + 1, dtype=np.float32)) ** 2


def _background(power: np.ndarray) -> np.ndarray:
    """The mean that noise has at each frequency, from the medians of bands that widen."""
    edges, width = [1], power.shape[1]
    while (following := max(edges[-1] * 3 // 2, edges[-1] + 24)) + 12 < width:
        edges.append(following)
    background = np.ones_like(power)
    for start, stop in itertools.pairwise([*edges, width]):
        band = np.sort(power[:, start : stop : (stop - start) // 256 + 1], axis=1)
        background[:, start:stop] = band[:, band.shape[1] // 2, None] / np.log(2)
    return background


def _rounded(
    periods: np.ndarray, cycles: np.ndarray, calendar: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Calendar or whole periods in place of those near one, and which are on the calendar."""
    whole = np.abs(periods.round() / periods - 1) * cycles < _DRIFT
    rounded, on_calendar = np.where(whole, periods.round(), periods), np.zeros_like(whole)
    for length in calendar:
        near = np.abs(length / periods - 1) * cycles < _DRIFT_ON_THE_CALENDAR
        rounded[near] = length.round() if abs(length.round() - length) < 0.1 else length
        on_calendar |= near
    return rounded, on_calendar
