"""An episode as a claim: its figure, against the usual range for the same stretch."""

from typing import Any

import numpy as np

from narrative.analysis import robust
from narrative.claims.claim import Usual
from narrative.claims.findings import Finding
from narrative.claims.metrics import Erratic, News, Outlier, OutOfRange, Shift, Spell
from narrative.claims.recounts import Like
from narrative.data.readings import Readings
from narrative.noticing.events import tails
from narrative.noticing.metrics.departures import AROUND, LOWEST_BAR, Departures
from narrative.noticing.metrics.episodes import SETTLED, Excursion
from narrative.noticing.metrics.expectation import FEWEST
from narrative.noticing.metrics.weights import as_note, weighed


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


def fringe(departures: Departures, start: int, end: int, threshold: float) -> Finding | None:
    """A period that is out of range, though less so than the episode that it leads up to."""
    slots = departures.grid.slots(start, end)
    if len(slots) != departures.grid.size or departures.chance(slots) > threshold:
        return None
    claim = spell(departures, start, end, 1 if robust.mean(departures.left[slots]) > 0 else -1)
    reason = "it is out of the usual range, beside an episode that went further"
    return weighed(claim, as_note(0), reason) if claim and as_note(0) <= threshold else None


def spell(departures: Departures, start: int, end: int, sign: int, **fields: Any) -> Spell | None:
    """The stretch from `start` up to `end`, if it is out of range or, with no `sign`, erratic."""
    readings, slots = departures.grid.readings, departures.grid.slots(start, end)
    fields |= {"readings": readings, "start": start, "end": end, "sign": sign}
    fields["weekdays"] = _weekdays(departures, slots)
    if not sign:
        return _erratic(departures, slots, fields)
    value = readings.mean(start, end)
    if value is None or not (usual := _usual(departures, slots, value, sign, of_mean=True)):
        return None
    return OutOfRange(value=value, quoted=readings.extreme(start, end, sign), **usual, **fields)


def _claim(episode: Excursion, departures: Departures) -> News | None:
    grid, best, sign = departures.grid, episode.strongest, episode.sign
    slots = range(*episode.opening(grid.size))
    start, end = grid.times(slots)
    start = max(start, int(grid.readings.times[0]))
    if start >= end:  # It lies among the empty slots before the first value.
        return None
    if best.jump:
        return _shift(departures, start, end, sign)
    if episode.shift:
        lasted = grid.times(episode.slots)[1] - start
        settled = len(episode.slots) >= SETTLED * grid.size
        return _shift(departures, start, end, sign, over=settled, lasted=lasted)
    heart = min(max(best.slots[len(best.slots) // 2], slots[0]), slots[-1])
    over = episode.slots.stop < grid.recorded.stop
    whole = spell(departures, start, end, sign, over=over, heart=int(grid.edges[heart]))
    left = sign * departures.left[slots]
    pair = len(slots) == 2 and grid.read[slots].all() and left.min() > left.max() / 2
    if not sign or (whole and (len(slots) > 2 or pair)):
        return whole
    spike = len(best.slots) == 1 and best.slots.start in slots
    return _outlier(departures, best.slots if spike else slots, sign, over, whole)


def _weekdays(departures: Departures, slots: range) -> tuple[int, ...]:
    first, last = slots[0] // departures.grid.size, slots[-1] // departures.grid.size
    return departures.expected.model.weekdays(first) if first == last else ()


def _like(departures: Departures, slots: range) -> np.ndarray:
    """[peers, slots]: the same slots of like periods."""
    grid, period = departures.grid, slots.start // departures.grid.size
    peers = departures.expected.model.peers[period]
    theirs = np.add.outer(
        (peers[peers >= 0] - period) * grid.size, np.arange(slots.start, slots.stop)
    )
    apart = (theirs[:, 0] < slots.start) | (theirs[:, 0] >= slots.stop)
    return theirs[apart & (theirs[:, -1] < len(grid.mean))]


def _stretches(departures: Departures, theirs: np.ndarray) -> list[tuple[int, int]]:
    return [departures.grid.times(range(row[0], row[-1] + 1)) for row in theirs]


def _usual(
    departures: Departures, slots: range, value: float, sign: int, of_mean: bool
) -> dict[str, Any] | None:
    """The `usual` range that a mean, or else an extreme, lies beyond. None if it does not.

    It is what was expected, give or take the remainders of like periods. Where the file's own
    figures for those periods say the same, they are quoted instead, as the claim's `like`.
    """
    expected, usual = departures.expected, departures.expected.model.grid
    known = ~np.isnan(departures.left[slots])
    own, theirs = np.array(slots)[known], _like(departures, slots)
    values = usual.mean if of_mean else usual.high if sign > 0 else usual.low
    beyond = (values[theirs] - usual.mean[theirs]) / expected.unit[theirs]
    left = robust.mean((departures.usual_left[theirs] + beyond)[:, known])
    # Another episode is no part of the usual.
    off = abs(left - robust.median(np.append(left, np.nan)))
    kept = off <= 5 * robust.median(np.append(off, np.nan))
    if kept.sum() < FEWEST - 1:
        return None
    spread = tails.usual_range(np.sort(left[kept]))
    # The level is held where it was, or it would follow a long episode and hide its size.
    level = expected.level[own if expected.model.sloped else own[:1]]
    middle = expected.model.restored(expected.cycle[own] + level).mean()
    ends = middle + expected.unit[own].mean() * np.array([spread.low, spread.high])
    low, high = np.clip(ends, *usual.readings.limits).tolist()
    if low <= value <= high or (value > high) != (sign > 0):
        return None

    def figure(start: int, end: int) -> float | None:
        extreme = (one.value for one in usual.readings.extreme(start, end, sign))
        return usual.readings.mean(start, end) if of_mean else next(extreme, None)

    calm = kept & (np.isnan(departures.usual_left[theirs]) == np.isnan(usual.mean[theirs])).all(1)
    pairs = ((one, figure(*one)) for one in _stretches(departures, theirs[calm]))
    figures = {stretch: one for stretch, one in pairs if one is not None}
    if len(figures) >= FEWEST - 1:
        seen = tails.usual_range(np.sort([*figures.values()]))
        near = np.allclose([seen.low, seen.high], [low, high], rtol=1e-9, atol=high - low)
        if near and sign * (value - (seen.high if sign > 0 else seen.low)) > 0:
            return {"usual": seen, "like": Like(usual.readings, [*figures])}
    return {"usual": Usual(low=low, high=high)}


def _erratic(departures: Departures, slots: range, fields: dict[str, Any]) -> Erratic | None:
    """The mean move from one value to the next, against the median of like periods."""
    readings, usual = departures.grid.readings, departures.expected.model.grid.readings
    start, end = fields["start"], fields["end"]

    def pace(of: Readings, start: int, end: int) -> float:
        return float(robust.mean(abs(np.diff(of.values[of.points(start, end)]))))

    stretches = _stretches(departures, _like(departures, slots))
    paces = {one: it for one in stretches if not np.isnan(it := pace(usual, *one))}
    value, before = pace(readings, start, end), float(np.median([*paces.values()] or np.nan))
    if not value > 1.5 * before or readings.measure == "angle":
        return None
    quoted = readings.extreme(start, end, -1) + readings.extreme(start, end, 1)
    return Erratic(value=value, before=before, quoted=quoted, like=Like(usual, [*paces]), **fields)


def _outlier(
    departures: Departures, slots: range, sign: int, over: bool, whole: Spell | None
) -> News | None:
    """The value that lies furthest out or, if it does not stand out, the `whole` stretch."""
    grid, readings, expected = departures.grid, departures.grid.readings, departures.expected
    slot = slots.start + int(np.nan_to_num(sign * departures.left[slots], nan=-np.inf).argmax())
    slots = range(slot, slot + 1)
    start, end = grid.times(slots)
    if not (quoted := readings.extreme(start, end, sign)):
        return None
    ((time, value),) = quoted
    # A spike comes back. A value at a larger step is the start or the end of an episode.
    around = range(max(slot - AROUND, 0), min(slot + AROUND + 1, len(grid.mean)))
    sides = np.split(departures.left[around], [slot - around.start, slot + 1 - around.start])[::2]
    before, after = (sign * robust.median(np.append(side, np.nan)) for side in sides)
    height = sign * (value - expected.curve[slot]) / expected.unit[slot] - max(before, after)
    everyday, everyday_step = departures.typical[:2, slot // grid.size]
    if abs(after - before) > max(height, LOWEST_BAR * everyday_step):
        return None
    nearby = float(np.median(readings.values[readings.points(*grid.times(around))]))
    usual = _usual(departures, slots, value, sign, of_mean=False)
    if height < everyday or sign * (value - nearby) <= 0:  # as where a nightly job did not run
        return whole if usual else None
    return Outlier(
        readings=readings,
        start=time,
        end=max(end, time + 1),
        sign=sign,
        over=over,
        quoted=quoted,
        value=value,
        weekdays=_weekdays(departures, slots),
        **(usual or {"before": nearby}),
    )


def _shift(departures: Departures, start: int, end: int, sign: int, **fields: Any) -> Shift | None:
    """Against the time just before, unless that was another kind of day."""
    grid, expected, readings = departures.grid, departures.expected, departures.grid.readings
    value, before = readings.mean(start, end), readings.mean(2 * start - end, start)
    if value is None:
        return None
    fields |= {"readings": readings, "start": start, "end": end, "sign": sign, "value": value}
    slots = grid.slots(start, end)
    days = (slots[0] - len(slots), slots[0], slots[-1])
    alike = len({expected.model.weekdays(slot // grid.size) for slot in days}) == 1
    if alike and before is not None and sign * (value - before) > 0:
        return Shift(before=before, **fields)
    held = expected.model.restored(expected.cycle[slots] + expected.level[slots[0] - 1])
    mean = float(robust.mean(np.where(np.isnan(grid.mean[slots]), np.nan, held)))
    return Shift(usual=Usual(low=mean, high=mean), **fields) if sign * (value - mean) > 0 else None
