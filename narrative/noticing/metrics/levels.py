"""An episode as a claim: its figure, against the usual range for the same stretch."""

import dataclasses
from typing import Any

import numpy as np

from narrative.analysis import robust
from narrative.claims.claim import Usual
from narrative.claims.findings import Finding
from narrative.claims.metrics import (
    Erratic,
    News,
    Outlier,
    OutOfRange,
    Shift,
    Spell,
)
from narrative.data.readings import Readings
from narrative.noticing.events import tails
from narrative.noticing.metrics.departures import AROUND, LOWEST_BAR, Departures
from narrative.noticing.metrics.episodes import SETTLED, Excursion
from narrative.noticing.metrics.expectation import FEWEST
from narrative.noticing.metrics.weights import (
    as_note,
    weighed,
)


def finding_of(episode: Excursion, departures: Departures) -> Finding | None:
    """None if the file's own points do not bear the episode out."""
    grid, best = departures.grid, episode.strongest
    period, others = grid.calendar.period, departures.others[best.slots[-1] // grid.size]
    reason = (
        f"the departure over {len(best.slots)} of a {period}'s {grid.size} slots is "
        f"{best.times:.1f} times the median of the largest ones in {others} other {period}s"
    )
    claim = _claim(episode, departures)
    return weighed(claim, 10**-best.score, reason) if claim else None


def _claim(episode: Excursion, departures: Departures) -> News | None:
    grid, best, sign = departures.grid, episode.strongest, episode.sign
    slots = range(*episode.opening(grid.size))
    start, end = grid.times(slots)
    start = max(start, int(grid.readings.times[0]))
    if sign and best.jump:
        return _shift(departures, start, end, sign)
    if sign and episode.shift:
        lasted = grid.times(episode.slots)[1] - start
        settled = len(episode.slots) >= SETTLED * grid.size
        return _shift(departures, start, end, sign, over=settled, lasted=lasted)
    heart = min(max(best.slots[len(best.slots) // 2], slots[0]), slots[-1])
    over = episode.slots.stop < grid.recorded.stop
    whole = spell(departures, start, end, sign, over=over, heart=int(grid.edges[heart]))
    if not sign or (whole and len(slots) > 2):
        return whole
    slots = best.slots if len(best.slots) == 1 else slots
    return _outlier(departures, slots, sign, over, _weekdays(departures, start, end), whole)


def fringe(departures: Departures, start: int, end: int, threshold: float) -> Finding | None:
    """A period that is out of range, though less so than the episode that it leads up to."""
    slots = range(*departures.grid.slot_of(np.array([start, end])).tolist())
    if len(slots) != departures.grid.size or not 10 ** -departures.largest(slots) <= threshold:
        return None
    claim = spell(departures, start, end, 1 if robust.mean(departures.left[slots]) > 0 else -1)
    reason = "it is out of the usual range, beside an episode that went further"
    return weighed(claim, as_note(0), reason) if claim and as_note(0) <= threshold else None


def spell(departures: Departures, start: int, end: int, sign: int, **fields: Any) -> Spell | None:
    """The stretch from `start` up to `end`, if it is out of range or, with no `sign`, erratic."""
    grid, readings = departures.grid, departures.grid.readings
    slots = range(int(grid.slot_of(start)), int(grid.slot_of(end - 1)) + 1)
    fields |= {"readings": readings, "start": start, "end": end, "sign": sign}
    fields["weekdays"] = _weekdays(departures, start, end)
    if not sign:
        return _erratic(departures, slots, fields)
    value, usual = readings.mean(start, end), usual_range(departures, slots)
    if value is None or usual is None:
        return None
    claim = OutOfRange(
        value=value, usual=usual, quoted=readings.extreme(start, end, sign), **fields
    )
    return claim if claim.is_beyond(value, usual) else None


def _weekdays(departures: Departures, start: int, end: int) -> tuple[int, ...]:
    grid = departures.grid
    first, last = (grid.slot_of(np.array([start, end - 1])) // grid.size).tolist()
    return departures.expected.model.weekdays(first) if first == last else ()


def usual_range(departures: Departures, slots: range, sign: int = 0) -> Usual | None:
    """What was expected of the slots' mean, give or take the remainders of like periods there.

    With a `sign`, it is for their highest or lowest values.
    """
    grid, expected = departures.grid, departures.expected
    own = np.array(slots)[~np.isnan(departures.left[slots])]
    if not len(own):
        return None
    period, usual = own[0] // grid.size, expected.model.grid
    peers = expected.model.peers[period]
    theirs = own[None] + (peers[peers >= 0] - period)[:, None] * grid.size
    theirs = theirs[(theirs[:, -1] < len(grid.mean)) & ~np.isin(theirs[:, 0], own)]
    values = {0: usual.mean, 1: usual.high, -1: usual.low}[sign]
    beyond = (values[theirs] - usual.mean[theirs]) / expected.unit[theirs]
    left = robust.mean(departures.usual_left[theirs] + beyond)
    left = np.sort(left[~np.isnan(left)])
    if len(left) < FEWEST - 1:
        return None
    # Another episode is no part of the usual.
    middle = np.median(left)
    spread = tails.usual_range(left[abs(left - middle) <= 5 * np.median(abs(left - middle))])
    # The level is held where it was, or it would follow a long episode and hide its size.
    level = expected.level[own if expected.model.sloped else own[:1]]
    middle = expected.model.restored(expected.cycle[own] + level).mean()
    ends = middle + expected.unit[own].mean() * np.array([spread.low, spread.high])
    low, high = np.clip(ends, *usual.readings.limits).tolist()
    return Usual(low=low, high=high)


def _erratic(departures: Departures, slots: range, fields: dict[str, Any]) -> Erratic | None:
    """The mean move from one value to the next, against that of like periods in the same slots."""
    grid, model = departures.grid, departures.expected.model
    period = slots.start // grid.size

    def pace(of: Readings, start: int, end: int) -> float:
        return float(robust.mean(abs(np.diff(of.values[of.points(start, end)]))))

    shifts = ((n - period) * grid.size for n in model.peers[period] if n >= 0)
    spans = (grid.edges.take([slots.start + by, slots.stop + by], mode="clip") for by in shifts)
    usual = float(
        robust.median(np.array([*(pace(model.grid.readings, *one) for one in spans), np.nan]))
    )
    value = pace(grid.readings, fields["start"], fields["end"])
    if not value > 1.5 * usual or grid.readings.measure == "angle":
        return None
    low, high = (grid.readings.extreme(fields["start"], fields["end"], sign) for sign in (-1, 1))
    return Erratic(value=value, before=usual, quoted=low + high, **fields)


def _outlier(
    departures: Departures,
    slots: range,
    sign: int,
    over: bool,
    weekdays: tuple[int, ...],
    whole: Spell | None,
) -> News | None:
    """The value that lies furthest out or, if it does not stand out, the `whole` stretch."""
    grid, readings = departures.grid, departures.grid.readings
    slot = slots.start + int(np.nan_to_num(sign * departures.left[slots], nan=-np.inf).argmax())
    start, end = grid.times(range(slot, slot + 1))
    if not (quoted := readings.extreme(start, end, sign)):
        return None
    ((time, value),) = quoted
    # A spike comes back. A value that mostly stays is the jump that ends an episode.
    sides = slice(max(slot - AROUND, 0), slot), slice(slot + 1, slot + 1 + AROUND)
    before, after = (robust.median(np.append(departures.left[side], np.nan)) for side in sides)
    own = (value - departures.expected.curve[slot]) / departures.expected.unit[slot]
    plain = LOWEST_BAR * departures.typical[1, slot // grid.size]
    if abs(after - before) > max(sign * own - max(sign * after, sign * before), plain):
        return None
    around = range(max(slot - AROUND, 0), min(slot + AROUND + 1, len(grid.mean)))
    nearby = float(np.median(readings.values[readings.points(*grid.times(around))]))
    claim = Outlier(
        readings=readings,
        start=time,
        end=max(end, time + 1),
        sign=sign,
        over=over,
        quoted=quoted,
        value=value,
        usual=usual_range(departures, range(slot, slot + 1), sign),
        weekdays=weekdays,
        before=None,
    )
    beyond = claim.usual is not None and claim.is_beyond(value, claim.usual)
    if sign * (value - nearby) <= 0:  # such as a nightly job that did not run
        return whole if beyond else None
    return claim if beyond else dataclasses.replace(claim, usual=None, before=nearby)


def _shift(departures: Departures, start: int, end: int, sign: int, **fields: Any) -> Shift | None:
    """Against the time just before, unless that was another kind of day."""
    grid, model, readings = departures.grid, departures.expected.model, departures.grid.readings
    value, before = readings.mean(start, end), readings.mean(2 * start - end, start)
    if value is None:
        return None
    first, usual = int(grid.slot_of(start)), None
    count = int(grid.slot_of(end - 1)) + 1 - first
    kinds = {model.weekdays((first + by) // grid.size) for by in (-count, 0, count - 1)}
    if len(kinds) > 1 or before is None or sign * (value - before) <= 0:
        expected, slots = departures.expected, slice(first, first + count)
        held = model.restored(expected.cycle[slots] + expected.level[first - 1])
        mean = float(robust.mean(np.where(np.isnan(grid.mean[slots]), np.nan, held)))
        before, usual = None, Usual(low=mean, high=mean)
        if not sign * (value - mean) > 0:
            return None
    fields |= {"value": value, "before": before, "usual": usual}
    return Shift(readings=readings, start=start, end=end, sign=sign, **fields)
