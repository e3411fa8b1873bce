"""A log's period as a chart: a row of events for each label, over the times when it is usual."""

import collections
import datetime
import functools
import itertools
import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from narrative.domains import Domain
from narrative.drawing import Evidence, Mark, Named, Row, Rows, Sentence, Span
from narrative.history.timeline import Timeline
from narrative.log import EventLog
from narrative.plan import Fact, Kind, PeriodKind, Plan
from narrative.realization import get_language
from narrative.realization.clock import minute_of

_QUARTER = datetime.timedelta(minutes=15)
_LONGEST_SHADED = datetime.timedelta(days=15)
_SHADES = 4
_FEWEST_CASES = 5
_STRETCHES = ("duration", "wait", "silence")  # the kinds of fact that tell how long something took
Usual = list[tuple[datetime.datetime, datetime.datetime, float]]


class StoryCharts:
    """Draws the periods of one log. Labels that the domain takes for one type share a row."""

    def __init__(self, log: EventLog, routine: Timeline, domain: Domain, lang: str) -> None:
        self._log, self._routine, self._language = log, routine, get_language(lang)
        self._type = functools.cache(domain.canonical)

    def sentence(self, text: str, facts: Iterable[Fact]) -> Sentence:
        """A sentence with its evidence. Only the times that it spells out get a mark."""
        evidence: list[Evidence] = []
        for fact in facts:
            row = self._row(fact.label)
            if fact.start is None or fact.kind is Kind.INSTEAD:
                evidence.append(Named((row,)))
                continue
            end = fact.last_start or fact.end or fact.start
            stretch = fact.kind in _STRETCHES and fact.last_start is None
            evidence.append(Span(fact.start, end, on="" if stretch else row))
            first_row = self._row(getattr(fact, "after", None) or fact.label)
            places = {fact.end: row, fact.last_start: row, fact.start: first_row}
            evidence += self._quoted({minute_of(at): on for at, on in places.items() if at}, text)
        return Sentence(text, tuple(evidence))

    def chart(self, plan: Plan, rows: np.ndarray, usual: Mapping[str, np.ndarray]) -> list[Rows]:
        """`rows` and `usual` are as `Story.rows` and `Story.usual_timeline` give them."""
        start, end = plan.start.replace(tzinfo=None), plan.end.replace(tzinfo=None)
        if plan.dates_only and end - start <= datetime.timedelta(days=1):
            return []  # An axis of hours would put every event at midnight.
        events: dict[str, list[int]] = collections.defaultdict(list)
        for row in rows.tolist():
            events[self._row(self._log.label(row))].append(row)
        names = [*events, *(self._row(fact.label) for fact in plan.facts)]
        shades: dict[str, Usual] = {}
        if plan.period is PeriodKind.CASE:
            shades = {name: self._stage(name, plan.subject, start) for name in names}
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

    def _row(self, label: str) -> str:
        return self._spellings.get(self._type(label), label)

    @functools.cached_property
    def _spellings(self) -> dict[str, str]:
        return {self._type(label): label for label in reversed(self._log.label_names)}

    def _quoted(self, places: Mapping[datetime.datetime, str], text: str) -> Sequence[Mark]:
        """Marks for the moments whose time is in the text, or failing that whose date is."""
        language = self._language

        def spelled(*forms: str) -> bool:
            return any(
                re.search(rf"(?<![\d:]){re.escape(one)}(?!\s?\d\d\b)", text) for one in forms
            )

        ordered = sorted(places)
        timed = {
            language.time(moment): moment
            for moment in reversed(ordered)
            if spelled(language.time(moment), language.time(moment, short=True))
        }
        dated = {
            moment.date(): moment
            for moment in reversed(ordered)
            if spelled(language.date(moment, year=False))
        }
        return [Mark(moment, on=places[moment]) for moment in (timed or dated).values()]

    def _stage(self, name: str, subject: str | None, start: datetime.datetime) -> Usual:
        """The middle 80% of the times from the start at which other cases first have a label."""
        cases, elapsed = self._first_times.get(self._type(name), np.zeros((2, 0), int))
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
        """For each type, [the cases that have it, the time from their start to its first event]."""
        timeline, found = self._routine, {}
        case = np.repeat(np.arange(len(timeline.subjects)), np.diff(timeline.bounds))
        elapsed = timeline.instant - timeline.instant[timeline.bounds[case]]
        keys, codes = np.unique([self._type(name) for name in timeline.labels], return_inverse=True)
        types = codes[timeline.label]
        _, firsts = np.unique(types * len(timeline.subjects) + case, return_index=True)
        for own in np.split(firsts, np.flatnonzero(np.diff(types[firsts])) + 1):
            ordered = own[np.argsort(elapsed[own])]
            found[str(keys[types[own[0]]])] = np.stack([case[ordered], elapsed[ordered]])
        return found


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
