"""A log's period as a chart: a row of events for each label, over the times when it is usual."""

import collections
import datetime
import functools
import itertools
from collections.abc import Mapping, Sequence

import numpy as np

from narrative.claims.events.amounts import Run
from narrative.claims.events.base import LogClaim
from narrative.claims.remarks import Gap
from narrative.data.calendar import PeriodKind
from narrative.noticing.events.setup import Setup
from narrative.planning.chapters import Frame
from narrative.showing.charts import Row, Rows
from narrative.writing.sentences import Sentence, Span

_HOUR = datetime.timedelta(hours=1)
_QUARTER = datetime.timedelta(minutes=15)
_LONGEST_SHADED = datetime.timedelta(days=15)
_SHADES = 4
_FEWEST_CASES = 5
Usual = list[tuple[datetime.datetime, datetime.datetime, float]]


class StoryCharts:
    """Draws the periods of one log. Labels that the domain takes for one type share a row."""

    def __init__(self, setup: Setup) -> None:
        self._log, self._routine = setup.record.log, setup.known
        self._type = functools.cache(setup.record.domain.canonical)
        self._case_numbers = setup.known_subjects

    def chart(
        self,
        frame: Frame,
        sentences: Sequence[Sentence],
        rows: np.ndarray,
        usual: Mapping[str, np.ndarray],
    ) -> list[Rows]:
        """`rows` and `usual` are as a `Chapter` gives them."""
        stated = [c.worst if isinstance(c, Run) else c for one in sentences for c in one.claims]
        claims = [claim for claim in stated if isinstance(claim, LogClaim)]
        # A claim may lie in the night after its period, or reach back before it.
        told = [at for claim in claims for at in claim.moments]
        first, last = frame.start.replace(tzinfo=None), frame.end.replace(tzinfo=None)
        start = min([first, *(at.replace(tzinfo=None) for at in told)])
        end = max([last, *(at.replace(tzinfo=None) for at in told)])
        if frame.period is not PeriodKind.CASE:
            rows = np.union1d(rows, self._events(frame.subject, start, end))
        if frame.dates_only and end - start <= datetime.timedelta(days=1):
            return []  # An axis of hours would put every event at midnight.
        events: dict[str, list[int]] = collections.defaultdict(list)
        for row in rows.tolist():
            events[self.row(self._log.label(row))].append(row)
        names = [*events, *(self.row(name) for claim in claims for name in claim.names)]
        shades: dict[str, Usual] = {}
        if frame.period is PeriodKind.CASE:
            shades = {name: self._stage(name, frame.subject, first) for name in names}
        elif end - start <= _LONGEST_SHADED and not frame.dates_only:
            for label in sorted(usual, key=lambda label: -usual[label].sum()):
                # A label that is usual at some time has its row even when it is absent.
                names += [self.row(label)] * bool(usual[label].max() >= 0.5)
                if self.row(label) in names:
                    shades.setdefault(self.row(label), _hours(usual[label], start, end))
        starts, ends = self._log.starts, self._log.ends
        drawn = [
            Row(name, starts[events[name]], ends[events[name]], shades.get(name, ()))
            for name in dict.fromkeys(names)
        ]
        gaps = [Span(gap.start, gap.end, "gap") for gap in stated if isinstance(gap, Gap)]
        resolution = "day" if frame.dates_only else "minute"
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

    def row(self, label: str) -> str:
        return self._spellings.get(self._type(label), label)

    @functools.cached_property
    def _spellings(self) -> dict[str, str]:
        """The name of each type's row: the log's labels of that type."""
        labels: dict[str, list[str]] = collections.defaultdict(list)
        for label in self._log.label_names:
            labels[self._type(label)].append(label)
        return {key: ", ".join(own[:2] + ["…"] * (len(own) > 2)) for key, own in labels.items()}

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
    def _first_times(self) -> dict[str, np.ndarray]:
        """For each row, [the cases that have it, the time from their start to its first event]."""
        timeline, case, found = self._routine, self._routine.owners, {}
        elapsed = timeline.instant - timeline.instant[timeline.bounds[case]]
        keys, codes = np.unique([self.row(name) for name in timeline.labels], return_inverse=True)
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
