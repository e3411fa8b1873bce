"""The periods that a spectrum and the calendar suggest. `seasons` tests whether they repeat."""

import itertools
from collections.abc import Iterator

import numpy as np

FEWEST_POINTS = 8  # two years of quarters
_FEWEST_CYCLES, _FEWEST_ALONE = 2.9, 12  # without the calendar's help
_FEW_CYCLES, _BROAD = 20, 0.03  # The spectrum may miss so few, or misjudge a period by this share.
# From simulations: a season has a peak this far above noise's, or this share of all the power.
_TALL, _LOUD = 4, 0.03
_SHORT = 256  # points
_LINES = 12  # how many of the spectrum's peaks are looked at
_MULTIPLES = np.arange(1, 13)  # The strongest peak may be any of these harmonics of the period.
# The share of the peaks' power that a period must explain before a multiple of it is preferred.
_ENOUGH, _ENOUGH_ON_THE_CALENDAR = 0.8, 0.55
# How many cycles a rounder period may drift from the measured one over the whole series.
_DRIFT, _DRIFT_ON_THE_CALENDAR = 0.2, 0.35
# From reading plots: how values correlate a loose cycle apart and in between, and over how much.
_LOOSELY_ALIKE, _UNLIKE, _FEWEST_LOOSE_CYCLES, _FEWEST_LOOSE_POINTS = 0.45, -0.33, 6, 80


def candidates(heights: np.ndarray, calendar: np.ndarray) -> Iterator[np.ndarray]:
    """Periods in points to try in turn on each evenly spaced series. NaN stands for none."""
    total, count = heights.shape
    calendar = np.where(np.abs(calendar.round() - calendar) < 0.1, calendar.round(), calendar)
    calendar = calendar[(calendar >= 2) & (2 * calendar.round() <= count)]
    own = _likeliest(heights, calendar) if count >= _FEWEST_ALONE else np.full(total, np.nan)
    for length in calendar:  # The peak of a cycle that swells and fades is broad, and may be off.
        yield np.where((own != length) & (np.abs(own / length - 1) < _BROAD), length, np.nan)
    yield own
    for length in calendar[calendar * _FEW_CYCLES > count]:
        yield np.where(own != length, length, np.nan)


def are_dated(periods: np.ndarray, calendar: np.ndarray) -> np.ndarray:
    return (np.abs(periods[:, None] - calendar) < 0.1).any(1)


def _likeliest(heights: np.ndarray, calendar: np.ndarray) -> np.ndarray:
    count, found = heights.shape[1], np.full(len(heights), np.nan)
    # About the tallest peak that noise makes. In a short series, harmonics crowd out the noise.
    least = min(np.log(count) + 1, count / 32)
    spectrum = _spectrum(heights)
    _, power, prominence = lines = _peaks(spectrum, count, least)
    rows = (prominence[:, 0] > least + _TALL) | (power.sum(1) > _LOUD * spectrum.sum(1))
    if not rows.any():
        return found
    frequency, power, prominence = lines[:, rows]
    # Slow wandering has great power, so the anchor is chosen among the more prominent peaks.
    clear = prominence >= np.sqrt(least * prominence.max(1, keepdims=True))
    anchor = np.take_along_axis(frequency, np.argmax(power * clear, axis=1)[:, None], axis=1)

    periods = _MULTIPLES / anchor
    periods, on_calendar = _rounded(periods, anchor * count, calendar)
    harmonic = periods[:, :, None] * frequency[:, None, :]
    drift = np.abs(harmonic - np.maximum(harmonic.round(), 1)) * count / periods[:, :, None]
    explained = ((drift < 0.5) * power[:, None, :]).sum(2)
    explained *= on_calendar | (periods * _FEWEST_CYCLES <= count)
    enough = np.where(on_calendar, _ENOUGH_ON_THE_CALENDAR, _ENOUGH)
    chosen = np.argmax(explained >= enough * explained.max(1, keepdims=True), axis=1)
    period = periods[np.arange(len(periods)), chosen]
    found[rows] = np.where(explained.any(1), np.maximum(period, 2), np.nan)
    return found


def loose(values: np.ndarray) -> float:
    """The length in points of a cycle that keeps no strict time, such as the sunspots', or 0.

    The values must turn unlike each other, and then alike again.
    """
    if (count := len(values)) < _FEWEST_LOOSE_POINTS or not np.ptp(values):
        return 0
    power = np.abs(np.fft.rfft(values - values.mean(), 4 * count)) ** 2
    sums = np.fft.irfft(power)
    likeness = sums[: count // _FEWEST_LOOSE_CYCLES] / sums[0]
    unlike = int(np.argmax(likeness < 0))
    lag = unlike + int(likeness[unlike : 6 * unlike + 1].argmax())
    if likeness[lag] < _LOOSELY_ALIKE or likeness[: lag + 1].min() > _UNLIKE:
        return 0
    # The lag favours the tallest cycles. The spectrum near it gives the pace that they all keep.
    lines = np.arange(int(3.6 * count / lag), min(int(4.4 * count / lag) + 1, len(power)))
    return 4 * count / float(lines[power[lines].argmax()])


def _spectrum(heights: np.ndarray) -> np.ndarray:
    """The power of each series less its trend, at about as many frequencies as it has points."""
    count = heights.shape[1]
    # The trend is a line through the means of the two ends. Noise sways those of a short series.
    ends = count // (4 if count < _SHORT else 50)
    first, last = (end.mean(1, keepdims=True) for end in (heights[:, :ends], heights[:, -ends:]))
    unit = 2 ** max(count.bit_length() - 3, 0)  # so that the padded length has small factors only
    # numpy transforms several rows at once only if they need no padding, and in float32 only if
    # the norm is not the default. Each makes it three times as fast.
    length = 2 * unit * int(np.ceil((1 if count < _SHORT else 0.75) * count / unit))
    padded = np.zeros((len(heights), length), np.float32)
    padded[:, :count] = (np.arange(count, dtype=np.float32) - (ends - 1) / 2) / (count - ends)
    padded[:, :count] *= first - last
    padded[:, :count] += heights - first
    return np.abs(np.fft.rfft(padded, norm="ortho")) ** 2 + np.float32(1e-14)


def _peaks(power: np.ndarray, count: int, least: float) -> np.ndarray:
    """The frequency, power and prominence of the most prominent peaks: [3, series, _LINES].

    Only those with a prominence above `least` count. The other places have no power.
    """
    last = power.shape[1] - 1
    # This is the spectrum of the differences, in which a random walk or a step is level.
    prominence = power * np.sin(np.linspace(0, np.pi / 2, last + 1, dtype=np.float32)) ** 2
    _divide_by_noise(prominence)
    prominence[:, : int(_FEWEST_CYCLES * 2 * last / count)] = 0
    series, at = np.divmod(np.flatnonzero(prominence > least), last + 1)
    beside = at - 1, at, last - np.abs(last - at - 1)  # The spectrum is mirrored at its end.
    left, top, right = (power[series, own] ** 0.5 for own in beside)
    offset = np.clip((right - left) / np.maximum(2 * (2 * top - left - right), 1e-12), -0.5, 0.5)
    lines = np.array([(at + offset.astype(float)) / (2 * last), top**2, prominence[series, at]])
    order = np.lexsort((-lines[2], series))
    order = order[((top > left) & (top >= right))[order]]
    rank = np.arange(len(order)) - np.searchsorted(series[order], series[order])
    kept, rank = order[rank < _LINES], rank[rank < _LINES]
    found = np.zeros((3, len(power), _LINES))
    found[0] = 0.5
    found[:, series[kept], rank] = lines[:, kept]
    return found


def _divide_by_noise(power: np.ndarray) -> None:
    """The mean that noise has at each frequency comes from the medians of bands that widen."""
    edges, width = [1], power.shape[1]
    while (following := max(edges[-1] * 3 // 2, edges[-1] + 24)) + 12 < width:
        edges.append(following)
    for start, stop in itertools.pairwise([*edges, width]):
        band = np.sort(power[:, start : stop : (stop - start) // 256 + 1], axis=1)
        power[:, start:stop] *= np.float32(np.log(2)) / band[:, band.shape[1] // 2, None]


def _rounded(
    periods: np.ndarray, cycles: np.ndarray, calendar: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Calendar or whole periods in place of those near one, and which are on the calendar."""
    whole = np.abs(periods.round() / periods - 1) * cycles < _DRIFT
    rounded, on_calendar = np.where(whole, periods.round(), periods), np.zeros_like(whole)
    for length in calendar:
        near = np.abs(length / periods - 1) * cycles < _DRIFT_ON_THE_CALENDAR
        rounded[near] = length
        on_calendar |= near
    return rounded, on_calendar
