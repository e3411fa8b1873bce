"""An episode as a fact: its figure, against the usual range for the same stretch."""

import dataclasses

import numpy as np

from narrative.analysis import robust
from narrative.claims.claim import Usual
from narrative.noticing.events import tails
from narrative.noticing.metrics.departures import AROUND, Departures
from narrative.noticing.metrics.episodes import SETTLED, Episode
from narrative.noticing.metrics.expectation import FEWEST
from narrative.noticing.metrics.facts import MetricFact, Point, as_note
from narrative.noticing.metrics.grid import Grid


def episode_fact(episode: Episode, departures: Departures) -> MetricFact | None:
    """None if the file's own points do not bear the episode out."""
    grid, best, up = departures.grid, episode.strongest, episode.sign > 0
    slots, period = range(*episode.opening(grid.size)), best.slots[-1] // grid.size
    start, end = grid.times(slots)
    start = max(start, int(grid.readings.times[0]))
    heart = min(max(best.slots[len(best.slots) // 2], slots[0]), slots[-1])
    fact = MetricFact(
        label="high" if up else "low",
        start=start,
        end=end,
        heart=int(grid.edges[heart]),
        over=episode.slots.stop < grid.recorded.stop,
        probability=10**-best.score,
        reason=f"the departure over {len(best.slots)} of a {grid.calendar.period}'s {grid.size} "
        f"slots is {best.times:.1f} times the median of the largest ones in "
        f"{departures.others[period]} other {grid.calendar.period}s",
        weekdays=departures.expected.model.weekdays(slots.start // grid.size)
        if slots[0] // grid.size == slots[-1] // grid.size
        else (),
    )
    if not episode.sign:
        return stretch_fact(dataclasses.replace(fact, label="erratic"), departures, start, end)
    if best.jump:
        return _shift(dataclasses.replace(fact, over=True), departures)
    if episode.shift:
        lasted = grid.times(episode.slots)[1] - start
        settled = len(episode.slots) >= SETTLED * grid.size
        return _shift(dataclasses.replace(fact, over=settled, lasted=lasted), departures)
    stretch = stretch_fact(fact, departures, start, end) if len(slots) > 2 else None
    return stretch or _spike(fact, departures, best.slots if len(best.slots) == 1 else slots)


def fringe(departures: Departures, start: int, end: int, threshold: float) -> MetricFact | None:
    """A period that is out of range, though less so than the episode that it leads up to."""
    slots = range(*departures.grid.slot_of(np.array([start, end])).tolist())
    if len(slots) != departures.grid.size or not 10 ** -departures.largest(slots) <= threshold:
        return None
    label = "high" if robust.mean(departures.left[slots]) > 0 else "low"
    reason = "it is out of the usual range, beside an episode that went further"
    fact = MetricFact(label=label, start=start, end=end, probability=as_note(0), reason=reason)
    return stretch_fact(fact, departures, start, end) if as_note(0) <= threshold else None


def stretch_fact(
    fact: MetricFact, departures: Departures, start: int, end: int
) -> MetricFact | None:
    """The part of an episode from `start` up to `end`, if that too is out of range."""
    grid, readings = departures.grid, departures.grid.readings
    start, end = max(start, fact.start), min(end, fact.end)
    slots = range(int(grid.slot_of(start)), int(grid.slot_of(end - 1)) + 1)
    if fact.label == "erratic":
        return _erratic(dataclasses.replace(fact, start=start, end=end), departures, slots)
    value, usual = readings.mean(start, end), usual_range(departures, slots)
    if value is None or usual is None or not _is_beyond(value, usual, fact.sign):
        return None
    model, periods = (
        departures.expected.model,
        {slot // grid.size for slot in (slots[0], slots[-1])},
    )
    return dataclasses.replace(
        fact,
        start=start,
        end=end,
        value=value,
        usual=usual,
        weekdays=model.weekdays(periods.pop()) if len(periods) == 1 else (),
        evidence=extreme(departures, start, end, fact.sign),
    )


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


def extreme(departures: Departures, start: int, end: int, sign: int) -> tuple[Point, ...]:
    readings = departures.grid.readings
    points = readings.points(start, end)
    if points.start == points.stop:
        return ()
    at = points.start + int((sign * readings.values[points]).argmax())
    return (Point(int(readings.times[at]), float(readings.values[at])),)


def _erratic(fact: MetricFact, departures: Departures, slots: range) -> MetricFact | None:
    """The mean move from one value to the next, against that of like periods in the same slots."""
    grid, model = departures.grid, departures.expected.model
    period = slots.start // grid.size

    def pace(of: Grid, by: int) -> float:
        start, end = of.edges.take([slots.start + by, slots.stop + by], mode="clip").tolist()
        return float(robust.mean(abs(np.diff(of.readings.values[of.readings.points(start, end)]))))

    theirs = [pace(model.grid, (n - period) * grid.size) for n in model.peers[period] if n >= 0]
    value, usual = pace(grid, 0), float(robust.median(np.array([*theirs, np.nan])))
    if not value > 1.5 * usual or grid.readings.measure == "angle":
        return None
    (low,), (high,) = (extreme(departures, fact.start, fact.end, sign) for sign in (-1, 1))
    return dataclasses.replace(fact, value=value, before=usual, evidence=(low, high))


def _spike(fact: MetricFact, departures: Departures, slots: range) -> MetricFact | None:
    grid, sign = departures.grid, fact.sign
    slot = slots.start + int(np.nan_to_num(sign * departures.left[slots], nan=-np.inf).argmax())
    if not (evidence := extreme(departures, *grid.times(range(slot, slot + 1)), sign)):
        return None
    ((time, value),) = evidence
    around = range(max(slot - AROUND, 0), min(slot + AROUND + 1, len(grid.mean)))
    nearby = float(np.median(grid.readings.values[grid.readings.points(*grid.times(around))]))
    usual = usual_range(departures, range(slot, slot + 1), sign)
    stands_out = sign * (value - nearby) > 0
    if usual is not None and not _is_beyond(value, usual, sign):
        usual = None
    if usual is None and not stands_out:
        return None
    if not stands_out:  # such as a nightly job that did not run
        return stretch_fact(fact, departures, fact.start, fact.end)
    return dataclasses.replace(
        fact,
        label="spike" if sign > 0 else "drop",
        start=time,
        end=max(grid.times(range(slot, slot + 1))[1], time + 1),
        value=value,
        usual=usual,
        before=nearby if usual is None else None,
        evidence=evidence,
    )


def _shift(fact: MetricFact, departures: Departures) -> MetricFact | None:
    """Against the time just before, unless that was another kind of day."""
    grid, model = departures.grid, departures.expected.model
    first = int(grid.slot_of(fact.start))
    value = grid.readings.mean(fact.start, fact.end)
    before = grid.readings.mean(2 * fact.start - fact.end, fact.start)
    count = int(grid.slot_of(fact.end - 1)) + 1 - first
    kinds = {model.weekdays((first + by) // grid.size) for by in (-count, 0, count - 1)}
    if value is None:
        return None
    if len(kinds) > 1 or before is None or fact.sign * (value - before) <= 0:
        expected, slots = departures.expected, slice(first, first + count)
        held = model.restored(expected.cycle[slots] + expected.level[first - 1])
        mean = float(robust.mean(np.where(np.isnan(grid.mean[slots]), np.nan, held)))
        before, usual = None, Usual(low=mean, high=mean)
        if not _is_beyond(value, usual, fact.sign):
            return None
    else:
        usual = None
    label = "shift up" if fact.sign > 0 else "shift down"
    return dataclasses.replace(
        fact, label=label, value=value, before=before, usual=usual, weekdays=()
    )


def _is_beyond(value: float, usual: Usual, sign: int) -> bool:
    return value > usual.high if sign > 0 else value < usual.low
