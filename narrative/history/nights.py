"""Finding each night among a person's sleeps: from its first sleep to its last.

The paper's rule (§6.1) lets an evening nap take the night's place, and ends the night at a trip to
the bathroom. Here a broken sleep is one night, and among close ones the longer and the nearer to
the usual bedtime wins.
"""

import numpy as np

from narrative.data.times import DAY, HOUR, SECOND, SLOT, SLOTS
from narrative.history.timeline import Timeline

_LONGEST_WAKING = HOUR
_LONGEST_WAKING_AT_NIGHT = 5 * HOUR
_LONGEST_TRIP = HOUR // 4
_USUALLY_ASLEEP = 0.35  # of the share of days asleep, at the time of day when that is highest
_NEARLY_ALWAYS_ASLEEP = 0.8


def find_nights(
    timeline: Timeline, sleeps: np.ndarray, naps: np.ndarray, shortest: float, spacing: float
) -> list[tuple[int, int]]:
    """The positions of each night's first and last sleep, in order.

    A night holds more than `shortest` seconds of sleep, and starts `spacing` seconds or more from
    any other. The `naps` that adjoin its sleeps count towards it, and may join two of them.
    """
    if not len(sleeps):
        return []
    shares = _share_asleep(timeline, sleeps)
    deep = shares >= _NEARLY_ALWAYS_ASLEEP
    naps = _apart_from(timeline, sleeps, naps)
    pieces, nap_pieces = _pieces(timeline, sleeps, naps, shares)
    heads = np.flatnonzero(np.diff(pieces, prepend=-1))
    nights = [_without_doze(timeline, p, shortest, deep) for p in np.split(sleeps, heads[1:])]
    firsts = np.array([parts[0] for parts in nights])
    lasts = [parts[timeline.end[parts].argmax()] for parts in nights]
    asleep = np.add.reduceat(timeline.seconds[sleeps], heads)
    asleep += np.bincount(nap_pieces, timeline.seconds[naps], pieces[-1] + 1)[pieces[heads]]
    # A sleep with no known end may be the night, but yields to one that is known to be long.
    asleep = np.nan_to_num(asleep, nan=shortest + 1)
    starts = timeline.start[firsts]
    angles = (starts - usual_time(starts, asleep)) % DAY * (2 * np.pi / DAY)
    free = asleep > shortest
    reach = max(spacing * SECOND, 1)
    chosen = []
    for night in np.argsort(-asleep * (2 + np.cos(angles)), kind="stable"):
        if free[night]:
            chosen.append(night)
            near = np.searchsorted(starts, [starts[night] - reach + 1, starts[night] + reach])
            free[near[0] : near[1]] = False
    return [(int(firsts[night]), int(lasts[night])) for night in sorted(chosen)]


def adjoining(
    timeline: Timeline, sleeps: np.ndarray, naps: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The naps that adjoin some of the nights' `sleeps`, and one of those sleeps for each."""
    naps = _apart_from(timeline, sleeps, naps)
    pieces, nap_pieces = _pieces(timeline, sleeps, naps, _share_asleep(timeline, sleeps))
    kept = np.isin(nap_pieces, pieces)
    return naps[kept], sleeps[pieces.searchsorted(nap_pieces[kept])]


def waking_day(timeline: Timeline, first: int, last: int) -> int:
    """A night goes by the date on which it ends."""
    start = int(timeline.start[first])
    known = not np.isnan(timeline.seconds[last])
    return (min(int(timeline.end[last]), start + DAY // 2) if known else start + DAY // 3) // DAY


def usual_time(times: np.ndarray, weights: np.ndarray | float = 1.0) -> int:
    """The circular mean of the times of day."""
    mean = np.sum(weights * np.exp(2j * np.pi * (times % DAY) / DAY))
    return int(np.angle(mean) / (2 * np.pi) * DAY) % DAY


def hours_from(times: np.ndarray, centre: int) -> np.ndarray:
    """Times of day as seconds after midnight, within 12 hours of `centre` so that they compare.

    Around a bedtime of 11 PM, 1 AM is 25 hours.
    """
    return (centre + (times - centre + DAY // 2) % DAY - DAY // 2) / SECOND


def _apart_from(timeline: Timeline, sleeps: np.ndarray, naps: np.ndarray) -> np.ndarray:
    """The naps of known length, less those that a sleep overlaps, which would count twice."""
    over = np.maximum.accumulate(timeline.end[sleeps])
    latest = timeline.start[sleeps].searchsorted(timeline.end[naps] - _LONGEST_TRIP) - 1
    overlapped = (latest >= 0) & (over[latest] > timeline.start[naps] + _LONGEST_TRIP)
    return naps[~overlapped & (timeline.length[naps] > 0)]


def _pieces(
    timeline: Timeline, sleeps: np.ndarray, naps: np.ndarray, shares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A number for each sleep and each nap, which they share while no long waking divides them."""
    both, nightly = np.union1d(sleeps, naps), shares >= _USUALLY_ASLEEP
    woke, slept = np.maximum.accumulate(timeline.end[both])[:-1], timeline.start[both[1:]]
    at_night = nightly[woke % DAY // SLOT] & nightly[slept % DAY // SLOT]
    apart = slept - woke > np.where(at_night, _LONGEST_WAKING_AT_NIGHT, _LONGEST_WAKING)
    numbers = np.append(0, apart.cumsum())
    return numbers[both.searchsorted(sleeps)], numbers[both.searchsorted(naps)]


def _share_asleep(timeline: Timeline, sleeps: np.ndarray) -> np.ndarray:
    """For each slot of the day, how often the person is asleep, as a share of the highest."""
    first = timeline.start[sleeps] % DAY // SLOT
    stop = first + np.minimum(timeline.length[sleeps] // SLOT + 1, SLOTS)
    changes = np.bincount(first, minlength=2 * SLOTS) - np.bincount(stop, minlength=2 * SLOTS)
    asleep = changes.cumsum().reshape(2, SLOTS).sum(axis=0)
    shares = asleep / asleep.max()
    # Where sleep is scattered over most of the clock, no hour is the night's.
    return shares * (np.mean(shares >= _USUALLY_ASLEEP) < 0.6)


def _without_doze(
    timeline: Timeline, parts: np.ndarray, shortest: float, deep: np.ndarray
) -> np.ndarray:
    """A short evening sleep, after which the person is up for more than a trip, is no bedtime."""
    while len(parts) > 1 and timeline.seconds[parts[0]] <= shortest:
        back_soon = timeline.start[parts[1]] - timeline.end[parts[0]] < _LONGEST_TRIP
        if (back_soon and parts[1] - parts[0] <= 2) or deep[timeline.start[parts[0]] % DAY // SLOT]:
            break
        parts = parts[1:]
    return parts
