"""The last value: how it stands against the past, and whether its period looks unfinished."""

from typing import NamedTuple

import numpy as np

from truce_jax.captioning.story.cycle import Cycle
from truce_jax.captioning.story.moves import Move
from truce_jax.captioning.story.trace import Trace, quantiles

_HISTORY = 5  # the fewest whole periods that show what is usual
_SHORT = 0.75  # An unfinished period has at most this share of each of the last few.
_LONG_AGO = 0.25  # of the whole time: "the highest since" is news only if it goes this far back


class Standing(NamedTuple):
    """A key of the phrases under `standing`, and the point that the value is set against."""

    key: str
    against: int | None = None


def unfinished_period(trace: Trace) -> str | None:
    """The kind of period, if the last one falls short as no other has: a total still growing."""
    series, values = trace.chart.series, trace.values
    if series.times is None or len(values) <= _HISTORY or values.min() < 0:
        return None
    period = trace.period(trace.last - _HISTORY, trace.last)
    usual = values[-_HISTORY - 1 : -1].min()
    if (earlier := _before(trace, trace.cycle * trace.duration)) is not None:
        usual = min(usual, values[earlier])
    if period is None or not values[-1] < _SHORT * usual:
        return None
    past = values[-13:-1]
    falls = 1 - past[1:] / np.maximum(past[:-1], np.finfo(float).tiny * 4)
    expected = 0 if earlier is not None else np.maximum(falls, -falls / 2).max()
    return period if 1 - values[-1] / usual >= 2 * expected else None


def record(trace: Trace, place: int, up: bool) -> Standing | None:
    """Whether a value is the highest, or the lowest, up to its time or for long before it."""
    word, values = "highest" if up else "lowest", trace.values * (1 if up else -1)
    if values[place] >= values.max():
        return Standing(word)
    rivals = np.flatnonzero(values[:place] >= values[place])
    if len(rivals) and place - rivals[-1] > 3:
        since = int(rivals[-1])
        if trace.time[place] - trace.time[since] >= _LONG_AGO:
            return Standing(f"{word}_since", since)
    return None


def standing(trace: Trace, moves: list[Move], cycles: list[Cycle]) -> Standing | None:
    values, last, final = trace.values, len(trace.values) - 1, moves[-1]
    records = [found for up in (True, False) if (found := record(trace, last, up))]
    common = np.mean(values == values[last]) > 0.5  # A count that is mostly 0 sets no record there.
    if records and not common and (records[0].against is None or not final.is_level):
        return records[0]
    if cycles and cycles[-1].name and (earlier := _before(trace, cycles[-1].length)) is not None:
        return Standing(cycles[-1].name, earlier)
    low, high = quantiles(values, 0.05, 0.95)
    top = max([*(move.end for move in moves), int(values.argmax())], key=lambda i: values[i])
    if not common and (not final.is_level or len(moves) > 1):
        for key, extreme in (("near_highest", values[top]), ("near_lowest", values.min())):
            if abs(values[last] - extreme) <= (0.05 if final.is_level else 0.02) * trace.span:
                return Standing(key)
    if final.restless and len(moves) > 1 and top >= final.first:  # Its peak is a matter of luck.
        low_now, high_now = quantiles(values[final.first :], 0.05, 0.95)
        if low_now <= values[last] <= high_now:
            return Standing("recent")
    spiked = values[top] - values[trace.calm].max() > trace.span
    if (final.is_level and len(moves) == 1) or spiked or common:
        return Standing("usual" if low <= values[last] <= high else _side(values[last] > high))
    return Standing("below_peak", top)


def _side(above: bool) -> str:
    return "above_usual" if above else "below_usual"


def _before(trace: Trace, seconds: float) -> int | None:
    """The point so long before the last one by the wall clock, if there is one at that time."""
    assert trace.chart.series.times is not None
    times = trace.chart.series.times[trace.chart.rows]
    off = np.abs((times[-1] - times[:-1]) / np.timedelta64(1, "s") - seconds)
    near = seconds and off.min() <= trace.spacing * trace.duration / 2
    return int(off.argmin()) if near else None
