"""What one period of a metric holds: its findings, its figures, and what could not be judged."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from narrative.claims.claim import Claim
from narrative.claims.figures import Alongside, Bounds, Change, Figure, Unfinished
from narrative.claims.findings import Finding
from narrative.claims.metrics import (
    News,
    NoValues,
    OddTotal,
    OutOfRange,
    Record,
    Shift,
    Spell,
    Standing,
    StillShifted,
)
from narrative.claims.remarks import (
    Empty,
    Ordinary,
    RecordEnds,
    RecordStarts,
    ShortHistory,
    Unjudged,
)
from narrative.data.calendar import Calendar
from narrative.data.times import SECOND
from narrative.noticing.figures import change, figure_of
from narrative.noticing.metrics import levels
from narrative.noticing.metrics.expectation import FEWEST
from narrative.noticing.metrics.metric import Metric, happenings
from narrative.noticing.metrics.weights import ALERT, NOTE, chance, weighed
from narrative.noticing.years import year_on_year

_LONGEST_SILENCE = 7  # Further empty periods in a row get no text.
_CONTINUED = 0.1  # An episode is news in one period, and keeps this share of it in the others.
_STILL_GRAVE = ALERT / 20  # Once an episode is over, only parts as rare as this are alerts too.
_TIE_BREAK = 0.02  # Of periods that tell the same, the one that strayed further comes first.


@dataclasses.dataclass(frozen=True, eq=False)
class Stretch:
    """A period, or with no `calendar` an incident."""

    metric: Metric
    start: int
    end: int
    found: Sequence[Finding[News]]
    calendar: Calendar | None = None

    @property
    def periods(self) -> slice:
        """The metric's own periods that it touches."""
        slots, size = self.metric.grid.slots(self.start, self.end), self.metric.grid.size
        return slice(slots.start // size, -(-slots.stop // size))

    @property
    def judged(self) -> bool:
        return bool(self.metric.departures.judged[self.periods].any())

    @functools.cached_property
    def until(self) -> int:
        """The end of the part that has been recorded so far."""
        readings = self.metric.readings
        last = int(readings.times[-1])
        reach = last + (readings.step if readings.holds is None else int(readings.holds[-1]))
        return self.end if last + 1.2 * readings.step > self.end else min(reach, self.end)

    @property
    def starts_late(self) -> bool:
        """Whether the series starts well inside it."""
        readings = self.metric.readings
        return bool(
            readings.times[0] - self.start > max((self.end - self.start) / 12, readings.step - 1)
        )

    @functools.cached_property
    def unjudged(self) -> list[Unjudged]:
        """The rows that could not be read, and in the period that holds now, those after it."""
        metric = self.metric
        marked = {"unread": metric.unread.within(self.start, self.end)}
        if metric.now is not None and self.start <= metric.now < self.end:
            marked["later"] = metric.later
        return [
            Unjudged(reason=reason, count=count, rows=rows)
            for reason, rows in marked.items()
            if (count := int(np.count_nonzero(rows)))
        ]

    @property
    def about(self) -> dict[str, Any]:
        """The fields that a claim about it begins with."""
        return {"readings": self.metric.readings, "start": self.start, "end": self.end}

    @functools.cached_property
    def figure(self) -> Figure | None:
        return self.figure_before(0)

    def figure_before(self, back: int) -> Figure | None:
        assert self.calendar is not None
        return figure_of(self.metric.readings, self.calendar, self.start, self.until, back)

    def changes(self, own: Figure) -> Iterator[Change]:
        assert self.calendar is not None
        if earlier := self.figure_before(1):
            yield change(Change, own, earlier)
        yield from year_on_year(own, self.calendar)

    def doubts(self) -> Iterator[Claim]:
        """What could not be judged."""
        points = self.metric.readings.points(self.start, self.end)
        if points.start < points.stop and not self.judged:
            near, others = self.metric.departures.near, self.metric.departures.others
            peers = near[self.periods][others[self.periods].argmax()] >= 0
            if peers.sum() < FEWEST:  # Otherwise its values lie in a gap, which is told.
                yield ShortHistory(
                    periods=int(others[self.periods].max()), needed=FEWEST, whole=peers
                )
        yield from self.unjudged

    def remarks(self) -> Iterator[Claim]:
        """What is said of a period as a whole."""
        metric, readings = self.metric, self.metric.readings
        unjudged = {one.reason: one.count for one in self.unjudged}
        values = readings.weighed(self.start, self.end)[0]
        waiting = metric.unfinished
        waiting = waiting if waiting and self.start <= waiting.time < self.end else None
        doubted = sum(unjudged.values())
        if not (self.figure or self.found or waiting or doubted):
            yield Empty(positions=values)
        if len(values) and self.judged and not (self.found or doubted):
            yield Ordinary(found=self.found, unjudged=doubted)
        calm = not (self.found or "unread" in unjudged)
        if calm and len(values) > 1 and readings.measure != "angle":
            yield Bounds(**self.about, low=float(values.min()), high=float(values.max()))
        yield from self.doubts()
        if self.starts_late:
            yield RecordStarts(time=readings.moment(readings.times[0]), instants=readings.instants)
        stopped = any(isinstance(one.claim, NoValues) and not one.claim.over for one in self.found)
        if waiting and metric.now is not None:
            yield Unfinished(
                readings=readings, start=waiting.time, end=metric.now, value=waiting.value
            )
        elif len(values) and self.until < self.end and not (doubted or stopped):
            yield RecordEnds(time=readings.moment(readings.last), instants=readings.instants)

    def alongside(self, metrics: Sequence[Metric]) -> Iterator[Alongside]:
        """The other metrics that were unusual while this one was."""
        own = [one.claim for one in happenings(self.found) if one.severity]
        theirs = [
            other
            for metric in metrics
            if own and metric is not self.metric
            for other in happenings(metric.found)
            if other.severity and any(other.claim.overlap(one.start, one.end) for one in own)
        ]
        if names := tuple(dict.fromkeys(one.claim.readings.series.name for one in theirs)):
            start, end = min(one.start for one in own), max(one.end for one in own)
            yield Alongside(
                readings=self.metric.readings, start=start, end=end, names=names, found=theirs
            )


def numbers_of(metric: Metric, calendar: Calendar) -> range:
    first, last = calendar.slot_of(np.array([metric.start, metric.now or metric.last])).tolist()
    return range(first, last + 1)


def whole_of(metric: Metric, calendar: Calendar, wanted: range | None) -> Stretch:
    """All that was asked for, as far as the values go."""
    span = wanted or numbers_of(metric, calendar)
    start, end = calendar.start_of(np.array([span.start, span.stop])).tolist()
    return Stretch(
        metric, max(start, metric.start), min(end, (metric.now or metric.last) + SECOND), ()
    )


def periods_of(metric: Metric, calendar: Calendar, wanted: range | None) -> Iterator[Stretch]:
    """With nothing `wanted`, every period but the empty ones that have nothing to tell."""
    times, span = metric.readings.times, numbers_of(metric, calendar)
    if wanted is None:
        recorded = np.unique(calendar.slot_of(times[times >= metric.start]))
        near = np.append(np.add.outer(recorded, np.arange(_LONGEST_SILENCE + 1)), span[-1])
        numbers = np.unique(near[near < span.stop]).tolist()
    else:
        numbers = range(max(span.start, wanted.start), min(span.stop, wanted.stop))
    starts, ends = (
        np.array([(one.claim.start, one.claim.end) for one in metric.found]).reshape(-1, 2).T
    )
    for number in numbers:
        start, end = calendar.start_of(np.array([number, number + 1])).tolist()
        touching = np.flatnonzero((starts < end) & (ends > start)).tolist()
        found = _within(metric, [metric.found[n] for n in touching], start, end)
        points = metric.readings.points(start, end)
        asked = wanted is not None and not metric.readings.skipped(start, end)
        if found or points.start < points.stop or asked or number == span[-1]:
            yield Stretch(metric, start, end, found, calendar)


def _within(metric: Metric, found: list[Finding[News]], start: int, end: int) -> list[Finding]:
    """The findings as one period tells them. Of those that say where it stands, the last holds."""
    parts = filter(None, (_part(metric, one, start, end) for one in found))
    kept = {one.claim.label if isinstance(one.claim, Standing) else one: one for one in parts}
    told = [
        one for one in kept.values() if len(kept) == 1 or not isinstance(one.claim, StillShifted)
    ]
    if not told and (fringe := levels.fringe(metric.departures, start, end, metric.threshold)):
        told = [fringe]
    bar = NOTE * max(metric.chance_within(start, end), 1e-3) ** -_TIE_BREAK if told else NOTE
    return [dataclasses.replace(one, bar=bar) for one in told]


def _part(metric: Metric, finding: Finding[News], start: int, end: int) -> Finding | None:
    claim = finding.claim
    if isinstance(claim, Record):
        first, last = (claim.quoted[0].time,) * 2 if claim.quoted else (claim.start, claim.end - 1)
        return finding if start <= first and last < end else None
    if isinstance(claim, OddTotal):
        return finding if claim.end <= end else None
    if isinstance(claim, Shift):
        return finding if claim.start >= start else None
    whole = start <= claim.start and claim.end <= end
    if isinstance(claim, Standing) or not finding.severity or whole:
        return finding
    part: News | None = claim
    own, heart = chance(finding), claim.start if claim.over else claim.end - 1
    if isinstance(claim, Spell):
        opening = {"instead": claim.instead} if isinstance(claim, OutOfRange) else {}
        fields = opening if claim.start >= start else {"since": claim.start}
        ends = max(start, claim.start), min(end, claim.end)
        part = levels.spell(metric.departures, *ends, claim.sign, over=claim.over, **fields)
        own, heart = max(metric.chance_within(*ends), own), claim.heart or heart
    if part is None:
        return None
    if start <= heart < end:
        return dataclasses.replace(finding, claim=part)
    if own > metric.threshold and part.end - part.start < (end - start) / 8:
        return None
    grave = own <= _STILL_GRAVE or (chance(finding) <= ALERT and not claim.over)
    bar = ALERT if grave else max(NOTE, chance(finding))
    return weighed(
        part, max(bar * min(own / bar, 1) ** _CONTINUED, chance(finding)), finding.reason
    )
