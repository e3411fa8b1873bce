"""What is returned for each period of a metric, and the curves that a page draws for it."""

import dataclasses
from collections.abc import Iterable
from typing import Any

import numpy as np

from narrative.analysis import robust
from narrative.data.times import SECOND
from narrative.noticing.metrics.moves import OTHER, UNSEEN
from narrative.planning.metric_accounts import Account
from narrative.showing.axes import numbers
from narrative.showing.charts import Band, Curves, Line
from narrative.showing.results import Story
from narrative.writing.sentences import Citation, Level, Mark, Named, Span


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class MetricStory(Story):
    """One period of one metric in words. Its `facts` are those of `--format=json`."""

    account: Account = dataclasses.field(repr=False)

    kind: Any = "period"

    def __post_init__(self) -> None:
        account = self.account
        start, end = map(account.metric.readings.moment, (account.start, account.end))
        vars(self).update(start=start, end=end, date=start.date())
        vars(self).update(surprise=account.surprise, severity=account.severity)
        vars(self).update(details=self._details())

    def _details(self) -> dict[str, Any]:
        account, metric, readings = self.account, self.account.metric, self.account.metric.readings
        assert account.calendar is not None

        def iso(time: int | None) -> str | None:
            return None if time is None else readings.moment(time).isoformat()

        points = readings.points(account.start, account.end)
        first, stop = metric.grid.slot_of(np.array([account.start, account.end])).clip(0).tolist()
        moves = metric.moves.labels.ravel()[first // metric.moves.size : stop // metric.moves.size]
        figures = {key: readings.shown(one.value) for key, one in account.figures.items()}
        unfinished = account.start < account.until < account.end
        return {
            "period": account.calendar.period,
            "date": self.date,
            "start": iso(account.start),
            "end": iso(account.end),
            "events": int(((moves != UNSEEN) & (moves != OTHER)).sum()),
            "points": points.stop - points.start,
            "figure": {
                "aggregate": readings.measure,
                "value": figures.get("own"),
                "previous": figures.get("previous"),
                "year_before": figures.get("year"),
            },
            "surprise": round(self.surprise, 3),
            "severity": self.severity,
            "unusual": self.unusual,
            "untold": len(account.found) - len(account.told),
            "gaps": [
                {"start": f["start"], "end": f["end"]} for f in self.facts if f["label"] == "gap"
            ],
            "recorded_from": iso(account.recorded_from),
            "recorded_until": iso(readings.last) if unfinished else None,
            "unread": account.unread,
            "after_now": account.later,
            "short_history": account.short_history,
        }


def curves(account: Account, evidence: Iterable[Citation]) -> Curves:
    """The values over the expected curve and its usual range, as far as the text quotes them."""
    metric, readings, grid = account.metric, account.metric.readings, account.metric.grid
    start, end = account.start, account.end
    for one in evidence:
        # A gap may reach far beyond the period, and has nothing to draw.
        drawn = isinstance(one, Mark | Level) or (isinstance(one, Span) and one.kind == "total")
        if drawn and not isinstance(one, Named) and one.on == metric.name:
            ends = (one.x, one.x) if isinstance(one, Mark) else (one.start, one.end)
            first, last = (round(float(numbers(place)) * SECOND) for place in ends)
            start, end = min(start, first), max(end, last)
    if account.calendar is None:  # An incident is shown among the times around it.
        margin = max((end - start) // 2, grid.size * grid.calendar.slot_length // 2)
        start, end = max(start - margin, int(readings.times[0])), end + margin
        end = min(end, max(account.end, readings.last) + 1)
    points, shown = readings.points(start, end), np.vectorize(readings.shown, otypes=[float])
    lines = [
        Line(
            readings.times[points].astype("datetime64[us]"),
            shown(readings.values[points]),
            metric.name,
        )
    ]
    first, last = grid.slot_of(np.array([start, end - 1])).clip(0, len(grid.mean) - 1).tolist()
    slots, departures, band = np.arange(first, last + 1), metric.departures, None
    expected = departures.expected
    if departures.judged[account.periods].any() and readings.measure != "angle":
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
        y_name=metric.name if account.calendar is None else "",
        resolution=readings.series.resolution,
        extent=(readings.moment(start), readings.moment(end)),
    )
