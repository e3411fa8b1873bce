"""Stretches in which some lines came far faster than usual."""

import math
from typing import NamedTuple

import numpy as np

from narrative.analysis.spans import joined
from narrative.claims.findings import Finding, alert_if
from narrative.claims.servers.requests import ABANDONED
from narrative.claims.servers.signs import Burst
from narrative.data.log import Level
from narrative.data.times import DAY, HOUR, MINUTE, SECOND
from narrative.history.feed import ENOUGH_HISTORY, Feed, quantile
from narrative.noticing.servers.rare_lines import is_new
from narrative.noticing.servers.weighing import BAR, HABIT, chance_of_count, weighed

LEAST_LINES = 10
_WIDTHS = (10 * SECOND, MINUTE, 10 * MINUTE, HOUR, 6 * HOUR)
_LEAST_BINS = 8  # in the whole log
_PARTS = 24  # For lack of other days, the median of this many parts of the log is usual.
_TIMES_USUAL = 3
_TIMES_MEDIAN = 5  # without other days, a morning's rush must not pass for a burst
_PAUSE_MARGIN = 6  # A steady burst is parted by chance once in e to this power.
_FRINGE = 5 * SECOND
BUSY_DAY = 0.75  # the quantile of the reference days that is still usual


class _Run(NamedTuple):
    first: int  # indices into the times that are searched
    last: int
    chance: float
    usual: float | None
    over: bool


def bursts(feed: Feed, positions: np.ndarray, level: Level, template: int | None) -> list[Finding]:
    """The bursts among some lines. Those that are a habit are left out, unless they are errors."""
    if len(positions) < LEAST_LINES:
        return []
    times = feed.times if len(positions) == len(feed.times) else feed.times[positions]
    length = feed.recorded(int(feed.times[0]), int(feed.times[-1]))
    widths = [width for width in _WIDTHS if width * _LEAST_BINS <= length][-4:]
    pause = 2 * MINUTE if length > HOUR else 10 * SECOND

    def busy(since: int) -> list[tuple[int, int, float, float]]:
        return [one for width in widths for one in _busy_bins(feed, times, since, width, level)]

    # Earlier bursts only show whether a later one is a habit, or which errors are accounted for.
    if level < Level.ERROR and feed.since > feed.times[0] and not busy(feed.since):
        return []
    bins = busy(int(times[0]))
    runs = [
        one for own in joined(bins, lambda one: one[:2], pause) for one in _runs(feed, times, own)
    ]
    groups = joined(runs, lambda run: (times[run.first], times[run.last]), pause)
    runs = [_merged(feed, times, own) for own in groups]
    starts = times[[run.first for run in runs]]
    counts = np.array([run.last - run.first + 1 for run in runs])
    found: list[Finding] = []
    for run, start, count in zip(runs, starts.tolist(), counts, strict=True):
        alike = starts[(counts * 2 >= count) & (starts != start)]
        lately = int(np.count_nonzero((alike < start) & (alike > start - DAY)))
        habit = max(feed.precedents(start, alike), lately) >= HABIT
        if level >= Level.ERROR or not habit:
            own = positions[run.first : run.last + 1]
            new = template is not None and is_new(feed, int(own[0]))
            sign = Burst.of(
                feed, own, level=level, template=template, usual=run.usual, over=run.over, new=new
            )
            grave = level >= Level.ERROR or (level is Level.WARNING and _is_abandoned(sign))
            found.append(weighed(sign, alert_if(grave and not habit), run.chance))
    return found


def _is_abandoned(burst: Burst) -> bool:
    """Whether its commonest status says that the clients gave up waiting."""
    return burst.quote is not None and burst.feed.messages.statuses[burst.quote.row] in ABANDONED


def _busy_bins(
    feed: Feed, times: np.ndarray, since: int, width: int, level: Level
) -> list[tuple[int, int, float, float]]:
    """The start, end, expected lines and probability of each bin that holds too many."""
    bins = times[times.searchsorted(since // width * width) :] // width
    if len(bins) < LEAST_LINES:
        return []
    edges = np.flatnonzero(np.diff(bins, prepend=bins[0] - 1, append=bins[-1] + 1))
    counts = np.diff(edges)
    starts, counts = bins[edges[:-1]][counts >= LEAST_LINES] * width, counts[counts >= LEAST_LINES]
    if not len(starts):
        return []
    reference = feed.reference(starts, starts + width)
    others = reference.counts(times, starts, starts + width)
    weekly = quantile(np.where(reference.same_weekday, others, np.nan), 0)
    by_day = reference.valid.sum(axis=1) >= 2
    # One bin of each other day is a noisy measure, so the hour around it counts too.
    wide = max(width, HOUR)
    around = reference.counts(times, starts - (wide - width) // 2, starts + (wide + width) // 2)
    expected = np.fmax(quantile(others, BUSY_DAY), quantile(around, BUSY_DAY) * width / wide)
    expected = np.fmax(expected, weekly)
    if not by_day.all():
        plain = _plain_rates(feed, times, starts[~by_day], level) * width
        expected[~by_day] = np.maximum(plain, np.nan_to_num(expected[~by_day]))
    factor = np.where(by_day | (level >= Level.ERROR), _TIMES_USUAL, _TIMES_MEDIAN)
    high = counts >= factor * expected
    starts, counts, expected = starts[high], counts[high], np.maximum(expected[high], 0.5)
    chances = chance_of_count(counts, expected)
    rare = chances < BAR
    columns = (starts, starts + width, expected, chances)
    return list(zip(*(column[rare].tolist() for column in columns), strict=True))


def _plain_rates(feed: Feed, times: np.ndarray, starts: np.ndarray, level: Level) -> np.ndarray:
    """The usual lines a microsecond, by the log's own course. NaN where it is too short to tell."""
    first = int(feed.times[0])
    if feed.earlier_only:
        before = feed.recorded(first, starts)
        return np.where(before > HOUR, times.searchsorted(starts) / np.maximum(before, 1), np.nan)
    edges = np.linspace(first, int(feed.times[-1]) + 1, _PARTS + 1).astype(np.int64)
    lengths = feed.recorded(edges[:-1], edges[1:])
    rates = np.diff(times.searchsorted(edges))[lengths > 0] / lengths[lengths > 0]
    usual = float(np.median(rates))
    # Errors that set in and never stop may fill most of a short log.
    opening = float(rates[: len(rates) // 3 + 1].mean())
    return np.full(len(starts), min(usual, opening) if level >= Level.ERROR else usual)


def _runs(feed: Feed, times: np.ndarray, bins: list[tuple[int, int, float, float]]) -> list[_Run]:
    """The bursts in a run of busy bins, each from its first line to its last."""
    width = max(end - start for start, end, *_ in bins)
    start, end = bins[0][0], max(one[1] for one in bins)
    slow = float(np.median([expected / (b - a) for a, b, expected, _ in bins if b - a == width]))
    found = []
    pending = [tuple(times.searchsorted([start - width // 2, end + width // 2]).tolist())]
    while pending:
        low, high = pending.pop()
        if high - low < LEAST_LINES:
            continue
        first, last = (low + index for index in _densest(times[low:high], slow))
        count, length = last - first + 1, max(int(times[last] - times[first]), SECOND)
        gaps = np.diff(times[first : last + 1])
        # A pause that the run's own rate cannot explain parts two bursts.
        longest = max(MINUTE, length * (math.log(count) + _PAUSE_MARGIN) / count)
        if len(gaps) and gaps.max() > longest:
            cut = first + int(gaps.argmax()) + 1
            pending += [(low, cut), (cut, high)]
            continue
        touched = times[last] >= start and times[first] < end
        expected = slow * length
        chance = chance_of_count(np.array([count]), np.array([max(expected, 0.5)]))[0]
        if not touched or count < max(LEAST_LINES, 2 * expected) or chance >= BAR:
            continue
        pending += [(low, first), (last + 1, high)]
        usual = _usual_rate(feed, times, first, last)
        if count * SECOND / length >= 2 * (usual or 0):
            over = feed.end - int(times[last]) > 5 * length / count
            found.append(_Run(first, last, float(chance), usual, over))
    return found


def _densest(times: np.ndarray, slow: float) -> tuple[int, int]:
    """The first and last of the run of lines that is likeliest to have a faster rate of its own.

    For two rates, that is a run with the largest sum. The faster rate is then measured on the run,
    starting from a few times the slower.
    """
    elapsed, order = (times - times[0]).astype(float), np.arange(len(times))
    fast, first, last = slow * _TIMES_USUAL, 0, len(times) - 1
    for _ in range(4):
        gains = order * math.log(fast / slow) - elapsed * (fast - slow)
        last = int((gains - np.minimum.accumulate(gains)).argmax())
        first = int(gains[: last + 1].argmin())
        fast = max((last - first + 1) / max(elapsed[last] - elapsed[first], SECOND), 2 * slow)
    if slow * _FRINGE < 0.1:  # where a line so near is no accident
        first, last = times.searchsorted([times[first] - _FRINGE, times[last] + _FRINGE]) - [0, 1]
    return int(first), int(last)


def _usual_rate(feed: Feed, times: np.ndarray, first: int, last: int) -> float | None:
    """Lines a second at that time of other days, on the median day, or in the rest of the log."""
    start, end = int(times[first]), int(times[last]) + 1
    margin = max(HOUR - (end - start), 0) // 2
    span = np.array([start - margin]), np.array([end + margin])
    reference = feed.reference(*span)
    counts = reference.counts(times, *span)[reference.valid]
    settled = feed.history(start) >= ENOUGH_HISTORY
    if settled and len(counts) >= 2 and (median := np.median(counts)) > 0:
        typical = np.minimum(counts, 2 * median + 2).mean()  # Another burst counts for little.
        return float(typical / (span[1] - span[0])[0] * SECOND)
    if settled and (days := feed.other_days(start)).size:
        return float(np.median(np.diff(times.searchsorted(days), axis=0)) / DAY * SECOND)
    low, high = feed.window(start)
    lines = first - times.searchsorted(low) + max(int(times.searchsorted(high)) - last - 1, 0)
    length = feed.recorded(low, start) + feed.recorded(end, max(high, end))
    return float(lines / length * SECOND) if length > 0 else None


def _merged(feed: Feed, times: np.ndarray, runs: list[_Run]) -> _Run:
    """Bursts with only a short pause between them, as one."""
    if len(runs) == 1:
        return runs[0]
    latest = max(runs, key=lambda run: times[run.last])
    first, stop = times.searchsorted([times[runs[0].first], times[latest.last] + 1]).tolist()
    usual = _usual_rate(feed, times, first, stop - 1)
    return _Run(first, stop - 1, min(run.chance for run in runs), usual, latest.over)
