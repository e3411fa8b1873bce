"""Moving whole columns of times between UTC and a zone's wall clock."""

import datetime
import itertools

import numpy as np

from narrative.data.times import DAY, SECOND
from narrative.data.zones import zone_named
from narrative.reading.values.table import Table, Times
from narrative.reading.values.time_parts import NO_OFFSET

_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
_HOUR = 3600
_SAFE_DAYS = (-718_000, 2_932_000)  # within the years that `datetime` can hold


def from_instants(instants: np.ndarray, zone: datetime.tzinfo) -> Times:
    offsets = _Rules(zone, instants).at(instants.view(np.int64))
    return Times(instants + offsets.astype("timedelta64[s]"), offsets)


def on_one_clock(
    table: Table, times: Times, timezone: str | None, *, not_before: np.ndarray | None = None
) -> Times:
    """Times on the user's clock if they name one, or else on the file's own.

    `not_before` holds the instants at which events began, when `times` are their ends.
    """
    if times.period is not None:
        return times
    if timezone is not None:
        zone = zone_named(timezone)
        offsets = times.offsets
        if offsets is None or (offsets == NO_OFFSET).any():
            assumed = _wall_offsets(times.wall, zone, not_before)
            offsets = (
                assumed if offsets is None else np.where(offsets == NO_OFFSET, assumed, offsets)
            )
        return from_instants(Times(times.wall, offsets).instants, zone)
    if times.offsets is None:
        return times
    given = times.offsets != NO_OFFSET
    if not given.all():
        table.warn(
            np.flatnonzero(~given & ~np.isnat(times.wall)),
            "without a UTC offset, unlike the others: that of the row before is assumed. "
            "Pass --timezone to name the clock",
        )
        nearest = np.maximum.accumulate(np.where(given, np.arange(len(given)), given.argmax()))
        times = Times(times.wall, times.offsets[nearest] * given.any())
    assert times.offsets is not None
    if not_before is None and len(times) and np.ptp(times.offsets) > _HOUR:
        offsets, counts = np.unique(times.offsets, return_counts=True)
        zone = datetime.timezone(datetime.timedelta(seconds=int(offsets[counts.argmax()])))
        table.warnings.append(
            f"The times are in several zones, and are all shown in {zone}. Pass --timezone to "
            "choose another clock."
        )
        return from_instants(times.instants, zone)
    return times


class _Rules:
    """A zone's offsets around some times, as a step function of the instant."""

    def __init__(self, zone: datetime.tzinfo, near: np.ndarray) -> None:
        def offset(second: int) -> int:
            shift = (_EPOCH + datetime.timedelta(seconds=second)).astimezone(zone).utcoffset()
            return int(shift.total_seconds()) if shift else 0

        known = np.clip(near[~np.isnat(near)].view(np.int64) // DAY, *_SAFE_DAYS)
        first = int(known.min(initial=0))
        used = np.flatnonzero(np.bincount(known - first, minlength=1)) + first
        seconds = (np.unique(used[:, None] + np.arange(-2, 4)) * 86_400).tolist() or [0]
        changes, offsets = [], [offset(seconds[0])]
        for low, high in itertools.pairwise(seconds):
            after = offset(high)
            if after != offsets[-1]:
                while high - low > 1:
                    middle = (low + high) // 2
                    low, high = (low, middle) if offset(middle) == after else (middle, high)
                changes.append(high * SECOND)
                offsets.append(after)
        self._changes = np.array(changes, np.int64)
        self._offsets = np.array(offsets, np.int32)

    def at(self, micros: np.ndarray) -> np.ndarray:
        return self._offsets[np.searchsorted(self._changes, micros, side="right")]


def _wall_offsets(
    wall: np.ndarray, zone: datetime.tzinfo, not_before: np.ndarray | None
) -> np.ndarray:
    rules = _Rules(zone, wall)
    micros = np.where(np.isnat(wall), 0, wall.view(np.int64))
    offsets = rules.at(micros - DAY)
    near = np.flatnonzero(offsets != rules.at(micros + DAY))
    before, after = offsets[near].astype(np.int64), rules.at(micros[near] + DAY).astype(np.int64)
    fits_before = rules.at(micros[near] - before * SECOND) == before
    later = rules.at(micros[near] - after * SECOND) == after
    twice = np.flatnonzero(fits_before & later)
    rows = near[twice]
    if not_before is not None:
        later[twice] = micros[rows] - before[twice] * SECOND < not_before[rows].view(np.int64)
    elif len(rows):
        newest_first = (micros[1:] < micros[:-1]).sum() > (micros[1:] > micros[:-1]).sum()
        step = -1 if newest_first else 1
        runs = np.split(micros[rows], np.flatnonzero(np.diff(rows) > 1) + 1)
        later[twice] = np.concatenate([_second_pass(run[::step])[::step] for run in runs])
    offsets[near] = np.where(later, after, before)
    return offsets


def _second_pass(run: np.ndarray) -> np.ndarray:
    """Which of the consecutive rows in a repeated hour come after the clock went back."""
    steps = np.diff(run, prepend=run[0])
    if not steps.any() and len(run) % 2 == 0:  # Hourly rows: 02:00, then 02:00 again.
        return np.arange(len(run)) >= len(run) // 2
    return np.logical_or.accumulate(steps < 0)
