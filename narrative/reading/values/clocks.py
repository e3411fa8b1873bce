"""Moving whole columns of times between UTC and a zone's wall clock."""

import datetime
from collections.abc import Callable
from typing import Any

import numpy as np

from narrative.data.log import TIME_DTYPE
from narrative.data.times import DAY, MINUTE, SECOND
from narrative.data.zones import zone_named
from narrative.reading.values.table import Table, Times
from narrative.reading.values.time_parts import NO_OFFSET

_HOUR = 3600
_SAFE_TIMES = (-718_000 * DAY, 2_932_000 * DAY)  # within the years that `datetime` can hold


def from_instants(instants: np.ndarray, zone: datetime.tzinfo) -> Times:
    offsets, _ = _offsets(instants, lambda time: zone.fromutc(time.replace(tzinfo=zone)))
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
        offsets = np.full(len(times), NO_OFFSET) if times.offsets is None else times.offsets
        if (lacking := offsets == NO_OFFSET).any():
            offsets = np.where(lacking, _wall_offsets(times.wall, zone, not_before), offsets)
        return from_instants(Times(times.wall, offsets).instants, zone)
    if times.offsets is None or not (given := times.offsets != NO_OFFSET).any():
        return Times(times.wall, None, None, times.date_order)
    if not given.all():
        table.warn(
            np.flatnonzero(~given & ~np.isnat(times.wall)),
            "without a UTC offset, unlike the others: that of the row before is assumed. "
            "Pass --timezone to name the clock",
        )
        times = Times(times.wall, times.offsets[latest_known(given)])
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


def latest_known(known: np.ndarray) -> np.ndarray:
    """For each row, the last `known` one up to it, or else the first of them."""
    return np.maximum.accumulate(np.where(known, np.arange(len(known)), known.argmax()))


def _offsets(times: np.ndarray, placed: Callable[[Any], Any]) -> tuple[np.ndarray, np.ndarray]:
    """Each time's offset once it is `placed` in a zone, and the rows on days when clocks change."""

    def asked(micros: np.ndarray) -> np.ndarray:
        moments = map(placed, micros.view(TIME_DTYPE).tolist())
        return np.array([moment.utcoffset().total_seconds() for moment in moments], np.int32)

    micros = np.clip(np.where(np.isnat(times), 0, times.view(np.int64)), *_SAFE_TIMES)
    days = micros // DAY - (first := micros.min(initial=0) // DAY)
    at_midnight = np.convolve(np.bincount(days, minlength=1), [1, 1]).astype(np.int32)
    used = np.flatnonzero(at_midnight)  # the midnights before and after each day with a time
    at_midnight[used] = asked((used + first) * DAY)
    offsets = at_midnight.take(days)
    rows = np.flatnonzero(offsets != at_midnight[1:].take(days))
    minutes, inverse = np.unique(micros[rows] // MINUTE, return_inverse=True)
    offsets[rows] = asked(minutes * MINUTE)[inverse]
    return offsets, rows


def _wall_offsets(
    wall: np.ndarray, zone: datetime.tzinfo, not_before: np.ndarray | None
) -> np.ndarray:
    offsets, rows = _offsets(wall, lambda time: time.replace(tzinfo=zone))
    second = offsets.copy()
    second[rows], _ = _offsets(wall[rows], lambda time: time.replace(tzinfo=zone, fold=1))
    micros, rows = wall.view(np.int64), np.flatnonzero(offsets > second)  # in a repeated hour
    if not_before is not None:
        instants = micros[rows] - offsets[rows] * np.int64(SECOND)
        rows = rows[instants < not_before[rows].view(np.int64)]
    elif len(rows):
        newest_first = (micros[1:] < micros[:-1]).sum() > (micros[1:] > micros[:-1]).sum()
        step = -1 if newest_first else 1
        runs = np.split(micros[rows], np.flatnonzero(np.diff(rows) > 1) + 1)
        rows = rows[np.concatenate([_second_pass(run[::step])[::step] for run in runs])]
    offsets[rows] = second[rows]
    return offsets


def _second_pass(run: np.ndarray) -> np.ndarray:
    """Which of the consecutive rows in a repeated hour come after the clock went back."""
    steps = np.diff(run, prepend=run[0])
    if not steps.any() and len(run) % 2 == 0:  # Hourly rows: 02:00, then 02:00 again.
        return np.arange(len(run)) >= len(run) // 2
    return np.logical_or.accumulate(steps < 0)
