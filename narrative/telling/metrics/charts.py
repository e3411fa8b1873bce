"""The curves that a page draws for a period or an incident of a metric."""

from collections.abc import Iterable

import numpy as np

from narrative.analysis import robust
from narrative.data.times import SECOND
from narrative.noticing.metrics.stretches import Stretch
from narrative.showing.axes import numbers
from narrative.showing.charts import Band, Curves, Line
from narrative.writing.sentences import Citation, Level, Mark, Named, Span


def curves(stretch: Stretch, evidence: Iterable[Citation]) -> Curves:
    """The values over the expected curve and its usual range, as far as the text quotes them."""
    metric, readings, grid = stretch.metric, stretch.metric.readings, stretch.metric.grid
    start, end = stretch.start, stretch.end
    for one in evidence:
        # A gap may reach far beyond the period, and has nothing to draw.
        drawn = isinstance(one, Mark | Level) or (isinstance(one, Span) and one.kind == "total")
        if drawn and not isinstance(one, Named) and one.on == metric.name:
            ends = (one.x, one.x) if isinstance(one, Mark) else (one.start, one.end)
            first, last = (round(float(numbers(place)) * SECOND) for place in ends)
            start, end = min(start, first), max(end, last)
    if stretch.calendar is None:  # An incident is shown among the times around it.
        margin = max((end - start) // 2, grid.size * grid.calendar.slot_length // 2)
        start, end = max(start - margin, int(readings.times[0])), end + margin
        end = min(end, max(stretch.end, readings.last) + 1)
    points, shown = readings.points(start, end), np.vectorize(readings.shown, otypes=[float])
    lines = [
        Line(
            readings.times[points].astype("datetime64[us]"),
            shown(readings.values[points]),
            metric.name,
        )
    ]
    slots, departures, band = np.array(grid.slots(start, end)), metric.departures, None
    expected = departures.expected
    if stretch.judged and readings.measure != "angle":
        peers = expected.model.peers[slots // grid.size]
        theirs = robust.padded(grid.table(departures.usual_left))[
            peers, (slots % grid.size)[:, None]
        ]
        curve = np.where(slots < grid.recorded.stop, expected.curve[slots], np.nan)
        low, high = (
            np.clip(curve + expected.unit[slots] * left, *readings.limits)
            for left in robust.quantiles(theirs, 0.1, 0.9)
        )
        # A slot's mean stands where its points are: at its start, if it has just one.
        within = max(grid.calendar.slot_length - readings.step, 0) // 2
        times = (grid.edges[slots] + within).astype("datetime64[us]")
        lines.append(Line(times, curve, role="usual"))
        band = Band(times, low, high)
    return Curves(
        lines=lines,
        band=band,
        unit=readings.series.unit,
        y_name=metric.name if stretch.calendar is None else "",
        resolution=readings.series.resolution,
        extent=(readings.moment(start), readings.moment(end)),
    )
