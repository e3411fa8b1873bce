"""A log's period as a chart: a row of events for each label, over the times when it is usual."""

import collections
import dataclasses
import datetime
import functools
import itertools
import re
from collections.abc import Iterable, Mapping

import numpy as np

from narrative.claims.findings import Severity
from narrative.data.calendar import PeriodKind
from narrative.data.log import EventLog
from narrative.domains import Domain
from narrative.history.timeline import Timeline
from narrative.language import get_language
from narrative.plan import Fact, Kind, Plan
from narrative.showing.charts import Row, Rows
from narrative.writing.events.clock import minute_of
from narrative.writing.sentences import Citation, Mark, Named, Sentence, Span, SpanKind

_HOUR = datetime.timedelta(hours=1)
_QUARTER = datetime.timedelta(minutes=15)
_LONGEST_SHADED = datetime.timedelta(days=15)
_SHADES = 4
_GOES_ON = re.compile(r"\w|\xa0\d")  # "8 h" is only the start of "8 heures" and of "8 h 30"
_FEWEST_CASES = 5
_STRETCHES = (Kind.DURATION, Kind.WAIT, Kind.SILENCE)  # these tell how long something took
Usual = list[tuple[datetime.datetime, datetime.datetime, float]]


class StoryCharts:
    """Draws the periods of one log. Labels that the domain takes for one type share a row."""

    def __init__(self, log: EventLog, routine: Timeline, domain: Domain, lang: str) -> None:
        self._log, self._routine, self._language = log, routine, get_language(lang)
        self._type = functools.cache(domain.canonical)

    def sentence(self, text: str, facts: Iterable[Fact]) -> Sentence:
        """A sentence with its evidence. Only the times that it spells out get a mark."""
        evidence: list[Citation] = []
        for fact in facts:
            row = self._row(fact.label)
            if fact.start is None or fact.kind is Kind.INSTEAD:
                evidence += [Named((one,)) for one in self._rows_of(fact)]
            else:
                end = fact.last_start or fact.end or fact.start
                stretch = fact.kind in _STRETCHES and fact.last_start is None
                on = "" if stretch else row
                evidence.append(Span(fact.start, end, _span_kind(fact), on))
            first_row = self._row(fact.after) if fact.after and fact.kind is Kind.WAIT else row
            places = {fact.end: row, fact.last_start: row, fact.start: first_row}
            evidence += self._quoted(
                {at: on for at, on in places.items() if at}, text, not fact.night
            )
        return Sentence(text, tuple(evidence))

    def chart(self, plan: Plan, rows: np.ndarray, usual: Mapping[str, np.ndarray]) -> list[Rows]:
        """`rows` and `usual` are as `Story.rows` and `Story.usual_timeline` give them."""
        # A fact may lie in the night after its period, or reach back before it.
        told = [at for fact in plan.facts for at in (fact.start, fact.last_start, fact.end) if at]
        first, last = plan.start.replace(tzinfo=None), plan.end.replace(tzinfo=None)
        start = min([first, *(at.replace(tzinfo=None) for at in told)])
        end = max([last, *(at.replace(tzinfo=None) for at in told)])
        if plan.period is not PeriodKind.CASE:
            rows = np.union1d(rows, self._events(plan.subject, start, end))
        if plan.dates_only and end - start <= datetime.timedelta(days=1):
            return []  # An axis of hours would put every event at midnight.
        events: dict[str, list[int]] = collections.defaultdict(list)
        for row in rows.tolist():
            events[self._row(self._log.label(row))].append(row)
        names = [*events, *(row for fact in plan.facts for row in self._rows_of(fact))]
        shades: dict[str, Usual] = {}
        if plan.period is PeriodKind.CASE:
            shades = {name: self._stage(name, plan.subject, first) for name in names}
        elif end - start <= _LONGEST_SHADED and not plan.dates_only:
            for label in sorted(usual, key=lambda label: -usual[label].sum()):
                # A label that is usual at some time has its row even when it is absent.
                names += [self._row(label)] * bool(usual[label].max() >= 0.5)
                if self._row(label) in names:
                    shades.setdefault(self._row(label), _hours(usual[label], start, end))
        starts, ends = self._log.starts, self._log.ends
        drawn = [
            Row(name, starts[events[name]], ends[events[name]], shades.get(name, ()))
            for name in dict.fromkeys(names)
        ]
        gaps = [Span(gap.start, gap.end, "gap") for gap in plan.gaps]
        resolution = "day" if plan.dates_only else "minute"
        return [Rows(start=start, end=end, rows=drawn, spans=gaps, resolution=resolution)]

    def _events(
        self, subject: str | None, start: datetime.datetime, end: datetime.datetime
    ) -> np.ndarray:
        log = self._log
        # Wall-clock times step back by an hour at most.
        around = np.array([start - _HOUR, end + _HOUR], log.starts.dtype)
        rows = np.arange(*np.searchsorted(log.starts, around))
        own = log.subjects[rows] == self._subjects.get(subject or "", -1)
        return rows[own & (log.starts[rows] >= start) & (log.starts[rows] <= end)]

    @functools.cached_property
    def _subjects(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self._log.subject_names)}

    def _rows_of(self, fact: Fact) -> list[str]:
        return list(dict.fromkeys(map(self._row, (fact.label, *fact.labels))))

    def _row(self, label: str) -> str:
        return self._spellings.get(self._type(label), label)

    @functools.cached_property
    def _spellings(self) -> dict[str, str]:
        """The name of each type's row: the log's labels of that type."""
        labels: dict[str, list[str]] = collections.defaultdict(list)
        for label in self._log.label_names:
            labels[self._type(label)].append(label)
        return {key: ", ".join(own[:2] + ["…"] * (len(own) > 2)) for key, own in labels.items()}

    def _quoted(
        self, places: Mapping[datetime.datetime, str], text: str, by_date: bool
    ) -> list[Mark]:
        """Marks for the moments whose time is in the text, or failing that whose date is."""
        language, timed, dated = self._language, {}, {}
        for moment in sorted(places, reverse=True):
            minute = minute_of(moment)
            mark, time = Mark(max(moment, minute), on=places[moment]), language.time(minute)
            if _spells(text, time) or _spells(text, language.time(minute, short=True)):
                timed[time] = mark
            elif by_date and _spells(text, date := language.date(minute, year=False)):
                dated[date] = dataclasses.replace(mark, label=language.short_date(minute))
        return list((timed or dated).values())

    def _stage(self, name: str, subject: str | None, start: datetime.datetime) -> Usual:
        """The middle 80% of the times from the start at which other cases first have a label."""
        cases, elapsed = self._first_times.get(name, np.zeros((2, 0), int))
        others = elapsed[cases != self._case_numbers.get(subject or "", -1)]
        if len(others) < _FEWEST_CASES:
            return []
        # They are sorted, so that no case has to sort them again.
        low, high = (others[round(share * (len(others) - 1))].item() for share in (0.1, 0.9))
        first, last = (start + datetime.timedelta(microseconds=one) for one in (low, high))
        return [(first, last, 0.5)]

    @functools.cached_property
    def _case_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self._routine.subjects)}

    @functools.cached_property
    def _first_times(self) -> dict[str, np.ndarray]:
        """For each row, [the cases that have it, the time from their start to its first event]."""
        timeline, case, found = self._routine, self._routine.owners, {}
        elapsed = timeline.instant - timeline.instant[timeline.bounds[case]]
        keys, codes = np.unique([self._row(name) for name in timeline.labels], return_inverse=True)
        types = codes[timeline.label]
        _, firsts = np.unique(types * len(timeline.subjects) + case, return_index=True)
        for own in np.split(firsts, np.flatnonzero(np.diff(types[firsts])) + 1):
            ordered = own[np.argsort(elapsed[own])]
            found[str(keys[types[own[0]]])] = np.stack([case[ordered], elapsed[ordered]])
        return found


def _spells(text: str, time: str) -> bool:
    """Whether a time or date stands in a text on its own, unlike "1:05 AM" in "11:05 AM"."""
    pairs = itertools.pairwise(f" {text}".split(time))
    return any(
        before[-1:] not in "0123456789:" and not _GOES_ON.match(after) for before, after in pairs
    )


def _span_kind(fact: Fact) -> SpanKind:
    return "alert" if fact.severity is Severity.ALERT else "note" if fact.severity else "told"


def _hours(shares: np.ndarray, start: datetime.datetime, end: datetime.datetime) -> Usual:
    """Repeats the shares of a day's quarters of an hour over a period."""
    midnight = datetime.datetime.combine(start, datetime.time())
    quarters = range((start - midnight) // _QUARTER, (end - midnight) // _QUARTER + 1)
    # By the root, so that brief events, whose shares are all small, still show.
    shades = (np.rint(_SHADES * np.sqrt(np.minimum(shares, 1))) / _SHADES).tolist()
    found = []
    for shade, run in itertools.groupby(quarters, lambda quarter: shades[quarter % len(shades)]):
        own = list(run)
        found.append((midnight + own[0] * _QUARTER, midnight + (own[-1] + 1) * _QUARTER, shade))
    return found
