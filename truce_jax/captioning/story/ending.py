"""How the corners and the last value stand against the past, and an end that looks unfinished."""

from collections.abc import Iterator, Sequence

import numpy as np

from narrative.analysis.scalars import greatest, least, quantiles
from narrative.claims import standings
from narrative.claims.courses import Step
from narrative.claims.cycles import PERIODS, Cycle
from narrative.claims.series import FAINT, Extreme, Highest, Lowest, Movement, SeriesClaim, Stretch
from narrative.claims.standings import CLOSE, HISTORY, SHORT, USUAL
from narrative.claims.years import Growth
from narrative.noticing import years
from truce_jax.captioning.story import changes, rough
from truce_jax.captioning.story.course import Leg, ends_of, size_of
from truce_jax.captioning.story.stretches import is_restless
from truce_jax.captioning.story.trace import Trace

_LONG_AGO = 0.5  # of the whole time: "the highest since" is news only if it goes this far back
_AT_A_GLANCE = 20  # points. Over fewer, that date is one which VisText's writers do not name.
_CLOSE_WHILE_MOVING = 0.02  # of the chart's height


def unfinished(trace: Trace) -> standings.Unfinished | None:
    """The last period falls short as no other has, like a total that is still growing."""
    values = trace.values
    if trace.series.times is None or len(values) <= HISTORY or trace.scale != "ratio":
        return None
    usual = least(values[-HISTORY - 1 : -1])
    if values[-1] >= SHORT * usual:
        return None
    period = trace.period(trace.last - HISTORY, trace.last)
    if (earlier := before(trace, trace.cycle * trace.duration)) is not None:
        usual = min(usual, values[earlier])
    if period is None or not values[-1] < SHORT * usual:
        return None
    past = values[-13:-1]
    falls = 1 - past[1:] / np.maximum(past[:-1], np.finfo(float).tiny * 4)
    expected = 0 if earlier is not None else np.maximum(falls, -falls / 2).max()
    if 1 - values[-1] / usual < 2 * expected:
        return None
    fall = trace.claim(standings.Unfinished, period=period, **_to_the_end(trace, trace.last - 1))
    return changes.sized(fall, trace.scale, named=False)


def records(trace: Trace, legs: list[Leg], detail: str) -> Iterator[Extreme]:
    """The corners that are the series' extremes, and the last turn if it is a record for long."""
    for leg in legs:
        if isinstance(leg, Movement) and not leg.about and leg.end != trace.final:
            latest = leg in legs[-2:-1] and legs[-1].kind != leg.kind and detail != "brief"
            if found := _record(trace, trace.index(leg.end), leg.sign, for_long=latest):
                yield found


def standing(trace: Trace, legs: list[Leg], cycles: Sequence[SeriesClaim]) -> SeriesClaim:
    values, last, final = trace.values, trace.last, legs[-1]
    level = isinstance(final, Stretch)

    def among(standing: str, **span: int) -> SeriesClaim:
        own = {"time": trace.final, "value": trace.at(trace.final)}
        return trace.claim(standings.Standing, standing=standing, **own, **span)

    record = _record(trace, last, 1) or _record(trace, last, -1)
    # A count that is mostly 0 sets no record there.
    common = 2 * np.count_nonzero(values == values[last]) > len(values)
    if record and not common and (record.since is None or not (level or cycles)):
        return record
    for cycle in [one for one in cycles if isinstance(one, Cycle) and one.period][-1:]:
        if (earlier := before(trace, cycle.length)) is not None:
            ends = _to_the_end(trace, earlier)
            return trace.claim(standings.CycleEarlier, period=cycle.period, **ends)
    corners = [trace.index(ends_of(leg)[1]) for leg in legs]
    top = max([*corners, int(values.argmax())], key=lambda place: values[place])
    if not common and (not level or len(legs) > 1):
        close = (CLOSE if level else _CLOSE_WHILE_MOVING) * trace.span
        for key, extreme in (("near_highest", values[top]), ("near_lowest", trace.low)):
            if abs(values[last] - extreme) <= close:
                return among(key)
    # The peak of a stretch that swings is a matter of luck.
    if isinstance(final, Stretch) and len(legs) > 1 and trace.row(top) >= final.start:
        low, high = quantiles(values[trace.index(final.start) :], *USUAL)
        if low <= values[last] <= high and is_restless(final):
            return among("recent", start=final.start)
    spiked = values[top] - greatest(values[trace.calm]) > trace.span
    if (level and len(legs) == 1) or spiked or common:
        low, high = quantiles(values, *USUAL)
        side = "above_usual" if values[last] > high else "below_usual"
        return among("usual" if low <= values[last] <= high else side)
    fall = trace.claim(standings.BelowPeak, **_to_the_end(trace, top))
    return changes.sized(fall, trace.scale, named=False)


def last_year(trace: Trace, legs: list[Leg]) -> Iterator[Growth]:
    """The last year against the one before, if a story that passes over it would miss news."""
    assert trace.series.times is not None
    year = trace.series.times.astype("datetime64[Y]")
    first = int(year.searchsorted(year[trace.final] - 1))
    if not (found := years.growth(trace.series, first, trace.final, PERIODS["yearly"])):
        return
    told = any(
        isinstance(leg, Step | Movement | Growth) and ends_of(leg)[0] >= first for leg in legs
    )
    if not told and rough.is_of_means(found) and size_of(found) >= FAINT * trace.half_range:
        yield found


def before(trace: Trace, seconds: float) -> int | None:
    """The point so long before the last one by the wall clock, if there is one at that time."""
    assert trace.series.times is not None
    times = trace.series.times[trace.chart.rows]
    off = np.abs((times[-1] - times[:-1]) / np.timedelta64(1, "s") - seconds)
    near = seconds and off.min() <= trace.spacing * trace.duration / 2
    return int(off.argmin()) if near else None


def _record(trace: Trace, place: int, sign: int, *, for_long: bool = True) -> Extreme | None:
    """Whether a value is the highest, or the lowest, of all or `for_long` before it."""
    kind, value = Highest if sign > 0 else Lowest, trace.values.item(place)
    if value == (trace.high if sign > 0 else trace.low):
        return trace.claim(kind, time=trace.row(place))
    if not for_long:
        return None
    earlier = trace.values[:place]
    for since in (earlier >= value if sign > 0 else earlier <= value).nonzero()[0][-1:].tolist():
        if place - since > _AT_A_GLANCE and trace.time[place] - trace.time[since] >= _LONG_AGO:
            row = trace.row(since)
            return trace.claim(kind, time=trace.row(place), since=row, quotes=(row,))
    return None


def _to_the_end(trace: Trace, place: int) -> dict[str, object]:
    start, end = trace.row(place), trace.final
    values = {"from_": trace.at(start), "to": trace.at(end)}
    return {"start": start, "end": end, "quotes": (start, end), **values}
