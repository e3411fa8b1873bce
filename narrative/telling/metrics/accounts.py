"""What the text of a metric's period covers, and what incidents share with it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from narrative.claims.claim import Claim, plain
from narrative.claims.figures import Alongside, Bounds
from narrative.claims.findings import Finding
from narrative.claims.metrics import Happening, NoValues, Standing
from narrative.claims.remarks import Empty, Ordinary, ShortHistory, Untold
from narrative.language import Verbatim
from narrative.noticing.metrics.metric import Metric
from narrative.noticing.metrics.moves import OTHER, UNSEEN
from narrative.noticing.metrics.stretches import Stretch
from narrative.noticing.metrics.weights import NOTE
from narrative.noticing.years import A_YEAR
from narrative.options import Options
from narrative.planning.planner import Part, Plan, Section, in_time_order
from narrative.planning.ranking import ranked
from narrative.showing.charts import Chart
from narrative.showing.results import Incident, Story
from narrative.telling.metrics.charts import curves
from narrative.telling.topic import Account
from narrative.writing.metrics.remarks import Compared
from narrative.writing.metrics.terms import NAMELESS, MetricWriter
from narrative.writing.sentences import Sentence

_MOST_DRAWN = 5  # metrics
OUTLINE = (
    Section(Compared),
    Section(Happening, most=3, arrange=lambda found: in_time_order(ranked(found))),
    Section(Standing),
    Section((Empty, ShortHistory, Ordinary)),
    Section(Bounds),
    Section(Alongside),
    Section(Untold),
    Section(Claim),
)


class OfMetrics(Account):
    overlap = 1.0

    def __init__(self, stretches: Sequence[Stretch], options: Options) -> None:
        self.stretches, self.options, lead = stretches, options, stretches[0].metric
        self.subject = lead.name
        self.start = lead.readings.moment(min(one.start for one in stretches))
        self.end = lead.readings.moment(max(one.end for one in stretches))

    def writer(self, planned: Plan) -> MetricWriter:
        first = min(self.stretches, key=lambda one: one.start)
        return MetricWriter(first, self.options.name, self.options.lang)

    def charts(self, sentences: Sequence[Sentence]) -> list[Chart]:
        marks = [mark for sentence in sentences for mark in sentence.marks]
        return [curves(one, marks) for one in self.stretches[:_MOST_DRAWN]]

    def facts(self, told: Iterable[Finding]) -> Iterator[dict[str, Any]]:
        """What was expected in a finding's place is an entry of its own."""
        for one in told:
            if (fact := plain(one.as_fact())) is None:
                continue
            if len(self.stretches) > 1:
                fact["subject"] = one.claim.readings.series.name
            yield fact
            if instead := getattr(one.claim, "instead", None):
                kept = ("unusual", "severity", "probability", "reason", "subject")
                expected = {"kind": "instead", "label": instead, "start": None, "end": None}
                yield expected | {key: fact[key] for key in kept if key in fact}

    def names(self) -> list[str]:
        """A lone series with no name worth telling goes by the heading."""
        name, heading = self.options.name, self.options.heading
        own = (one.metric.name for one in self.stretches)
        return list({name or (heading if heading and NAMELESS.fullmatch(n) else n): 0 for n in own})


class Period(OfMetrics):
    result, kind, outline = Story, "period", OUTLINE

    def __init__(self, stretch: Stretch, others: Sequence[Metric], options: Options) -> None:
        super().__init__([stretch], options)
        self.stretch, self.others = stretch, others
        self.date = stretch.metric.readings.moment(stretch.start).date()
        self.findings = stretch.found
        if not self.severity:  # The largest departure ranks ordinary periods.
            largest = stretch.metric.chance_within(stretch.start, stretch.end)
            ordinary = Ordinary(found=stretch.found, unjudged=0)
            self.findings = [Finding(ordinary, probability=largest, bar=NOTE)]

    def parts(self) -> Iterator[Part | Claim]:
        if own := self.stretch.figure:
            yield Compared([Finding(one) for one in (own, *self.stretch.changes(own))])
        yield from self.stretch.found
        yield from self.stretch.remarks()
        yield from self.stretch.alongside(self.others)

    def title(self, writer: MetricWriter) -> str:
        assert self.stretch.calendar is not None
        when = writer.period_at(self.stretch.calendar, self.stretch.start, "title")
        return writer.language.phrase(Verbatim(self.names()[0]), ":", when)

    def details(self) -> dict[str, Any]:
        stretch, metric, readings = self.stretch, self.stretch.metric, self.stretch.metric.readings
        assert stretch.calendar is not None
        points = readings.points(stretch.start, stretch.end)
        slots = metric.grid.slot_of(np.array([stretch.start, stretch.end])).clip(0)
        moves = metric.moves.labels.ravel()[slice(*(slots // metric.moves.size).tolist())]
        backs = {"value": 0, "previous": 1, "year_before": A_YEAR.get(stretch.calendar.period)}
        figures = {key: None if n is None else stretch.figure_before(n) for key, n in backs.items()}
        figure = {key: one and readings.shown(one.value) for key, one in figures.items()}
        gaps = (one.claim.as_fact() for one in stretch.found if isinstance(one.claim, NoValues))
        unjudged = {one.reason: one.count for one in stretch.unjudged}
        unfinished = stretch.start < stretch.until < stretch.end
        return {
            "period": stretch.calendar.period,
            "events": int(((moves != UNSEEN) & (moves != OTHER)).sum()),
            "points": points.stop - points.start,
            "figure": {"aggregate": readings.measure} | figure,
            "gaps": [{"start": gap["start"], "end": gap["end"]} for gap in gaps],
            "recorded_until": readings.moment(readings.last) if unfinished else None,
            "unread": unjudged.get("unread", 0),
            "after_now": unjudged.get("later", 0),
        }


class Doubts(OfMetrics):
    """What stands in for no incident at all, where that would be unearned calm."""

    result, kind, outline, findings = Incident, "incident", OUTLINE, ()

    def parts(self) -> Iterator[Claim]:
        return self.stretches[0].doubts()

    def title(self, writer: MetricWriter) -> str:
        return writer.language.phrase(Verbatim(self.names()[0]), ":", writer.say("unjudged_title"))

    def details(self) -> dict[str, Any]:
        return {"over": True}
