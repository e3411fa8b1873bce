"""Stretches with no value, or with one value over and over, where the routine has neither."""

from collections.abc import Iterator

import numpy as np

from narrative.analysis import robust
from narrative.claims.findings import Finding
from narrative.claims.metrics import ClockChange, NoValues, Stuck
from narrative.data.times import DAY, HOUR, weekday_of
from narrative.noticing.metrics.departures import NEIGHBOURS
from narrative.noticing.metrics.grid import Grid
from narrative.noticing.metrics.weights import ALERT, NOTE, as_note, weighed

# The month, and the first and last day, of the Sundays on which clocks change in North America,
# Europe and Australia.
_CLOCK_SUNDAYS = ((3, 8, 14), (3, 25, 31), (4, 1, 7), (10, 1, 7), (10, 25, 31), (11, 1, 7))
_FEWEST_REPEATS = 6


def clock_changes(grid: Grid) -> Iterator[Finding]:
    """Hours that the clocks seem to have skipped or repeated, in a file that names no zone.

    A skipped hour is empty, or counts nothing. A repeated one counts about double.
    """
    readings = grid.readings
    if readings.series.offsets is not None or grid.calendar.slot_length > HOUR:
        return
    days = np.arange(readings.times[0] // DAY, readings.times[-1] // DAY + 1)
    for day in days[weekday_of(days) == 6].tolist():
        date = readings.moment(day * DAY)
        if not any(date.month == month and a <= date.day <= b for month, a, b in _CLOCK_SUNDAYS):
            continue
        for start in (day * DAY + hour * HOUR for hour in (1, 2, 3)):
            before, own, after = (
                readings.mean(t, t + HOUR) for t in start + np.arange(-1, 2) * HOUR
            )
            if before is None or after is None:
                continue
            counted = readings.measure in ("sum", "rate") and min(before, after) > 0
            if own is None or (counted and (own == 0 or 1.6 < 2 * own / (before + after) < 2.5)):
                reason = "clocks change on this night; --timezone would tell whether these did"
                claim = ClockChange(readings=readings, start=start, end=start + HOUR)
                yield weighed(claim, 1, reason)
                break


def gaps(grid: Grid, until: int, cells: bool) -> Iterator[Finding]:
    """Closing hours, weekends and a metric's everyday dropouts are no gaps.

    Values were due up to `until`. A gap that lasts until then is a feed that has stopped. It is
    given time to resume, unless the file itself has empty `cells` there.
    """
    readings, size, recorded = grid.readings, grid.size, grid.recorded
    empty = np.isnan(grid.mean)
    empty[: recorded.start] = empty[max(int(grid.slot_of(until)), recorded.stop) :] = False
    if not (runs := robust.runs(empty)):
        return
    due = _due(grid)
    lost = np.array([due[run.start : run.stop].sum() for run in runs])
    longest = np.zeros(len(grid.periods))
    places = np.array([run.start for run in runs])
    np.maximum.at(longest, places // size, lost)
    whole = np.sort(longest[recorded.start // size : recorded[-1] // size + 1])[:-1]
    habitual = float(np.quantile(whole, 0.9, method="lower")) if len(whole) else 0.0
    for run, own in zip(runs, lost.tolist(), strict=True):
        after = int(readings.times.searchsorted(grid.edges[run.stop]))
        over = after < len(readings.times)
        if over:  # A feed that came back was an emergency only if it otherwise never fails.
            grave = readings.even and own >= size and (lost > own / 100).sum() == 1
        else:
            grave = own > 2 * habitual + 1.5
        told = own - habitual >= max(size / 48, 0.8) and (_is_pause(grid, after) if over else cells)
        if (told or (grave and not over)) and (over or until > readings.last):
            alike = (lost >= own / 2) & (abs(places - run.start) < NEIGHBOURS * size)
            common = over and alike.sum() > (2 if own < size / 4 else 4)
            weight = ALERT / (1 + own / size) if not over else ALERT
            claim = NoValues(
                readings=readings,
                start=int(readings.times[after - 1]) if over else readings.last,
                end=int(readings.times[after]) if over else until,
                over=over,
            )
            reason = (
                f"{own:.0f} slots that usually have a value are empty in a row; nine in ten "
                f"{grid.calendar.period}s have at most {habitual:.0f}"
            )
            mild = 1 if common else NOTE / (1 + min(own / size, 0.5))
            yield weighed(claim, weight if grave else mild, reason)


def stuck(grid: Grid) -> Iterator[Finding]:
    """Runs of equal values come by chance too, so one must be far longer than the others."""
    readings, size = grid.readings, grid.size
    runs = robust.runs((grid.high[:-1] == grid.low[1:]) & (grid.low[:-1] == grid.high[1:]))
    longest = np.zeros(len(grid.periods))
    for run in runs:
        periods = slice(run.start // size, run.stop // size + 1)
        longest[periods] = np.maximum(longest[periods], len(run))
    longest = longest[grid.filled]
    for run in runs:
        if len(run) < max(_FEWEST_REPEATS - 1, size / 24):
            continue
        others = np.sort(longest)[: max(len(longest) - len(run) // size - 2, 0)]
        points = readings.points(*grid.times(range(run.start, run.stop + 1)))
        if len(others) < 2 or points.stop - points.start < _FEWEST_REPEATS:
            continue
        habitual = float(np.quantile(others, 0.9, method="lower"))
        if (excess := (len(run) - 3 * habitual) / size) > 0:
            claim = Stuck(
                readings=readings,
                start=int(readings.times[points.start]),
                end=int(readings.times[points.stop - 1]),
                over=points.stop < len(readings.times),
                value=float(readings.values[points.start]),
            )
            reason = (
                f"{points.stop - points.start} values in a row are equal, over "
                f"{len(run) + 1} slots; nine in ten other {grid.calendar.period}s have at most "
                f"{habitual + 1:.0f}"
            )
            yield weighed(claim, min(NOTE / 25 ** min(excess, 1), as_note(0)), reason)


def _due(grid: Grid) -> np.ndarray:
    """For each slot, the share of other periods, or weeks, that have a value in it; or else 0."""
    present = np.full(len(grid.mean), np.nan)
    present[grid.recorded] = ~np.isnan(grid.mean[grid.recorded])
    due = np.ones(len(present))
    for length in (grid.size, 7 * grid.size)[: 1 + (grid.calendar.period == "day")]:
        table = np.pad(present, (0, -len(present) % length), constant_values=np.nan)
        table = table.reshape(-1, length)
        rows, known = np.arange(len(table)), np.flatnonzero(~np.isnan(table).all(1))
        theirs = robust.padded(table)[robust.nearest(rows, known, 16, earlier_only=False)]
        share = robust.mean(theirs.transpose(0, 2, 1)).ravel()[: len(due)]
        due = np.where(np.isnan(share), due, share)
    return np.where(due > 0.6, 1, due * (due > 0.25))


def _is_pause(grid: Grid, point: int) -> bool:
    """Whether a value is lacking before `point`. Jitter or a change of clocks can empty a slot."""
    readings, instants = grid.readings, grid.readings.series.instants
    assert instants is not None
    elapsed = np.diff(instants[readings.rows[point - 1 : point + 1]]) / np.timedelta64(1, "us")
    return bool(elapsed[0] > 1.5 * readings.step)
