"""A log's period as a chart: a row of events for each label, over the times when it is usual."""

import collections
import datetime
import itertools
from collections.abc import Sequence

import numpy as np

from narrative.claims.events.amounts import Run
from narrative.claims.events.base import LogClaim
from narrative.claims.remarks import Gap
from narrative.data.calendar import PeriodKind
from narrative.data.times import HOUR
from narrative.noticing.events.setup import FEWEST_PERIODS
from narrative.planning.chapters import Chapter, Frame
from narrative.showing.charts import Row, Rows
from narrative.writing.events.lexicon import Lexicon
from narrative.writing.sentences import Sentence, Span

_MICROSECOND = datetime.timedelta(microseconds=1)
_QUARTER = datetime.timedelta(minutes=15)
_LONGEST_SHADED = datetime.timedelta(days=15)
_SHADES = 4
Usual = list[tuple[datetime.datetime, datetime.datetime, float]]


def story_chart(chapter: Chapter, frame: Frame, sentences: Sequence[Sentence]) -> list[Rows]:
    record, rows = chapter.record, chapter.rows
    stated = [c.worst if isinstance(c, Run) else c for one in sentences for c in one.claims]
    claims = [claim for claim in stated if isinstance(claim, LogClaim)]
    # A claim may lie in the night after its period, or reach back before it.
    told = [at.replace(tzinfo=None) for claim in claims for at in claim.moments]
    first = frame.start.replace(tzinfo=None)
    start, end = min([first, *told]), max([frame.end.replace(tzinfo=None), *told])
    if frame.period is not PeriodKind.CASE:
        rows = np.union1d(rows, _rows_between(chapter, start, end))
    if frame.dates_only and end - start <= datetime.timedelta(days=1):
        return []  # An axis of hours would put every event at midnight.
    events: dict[str, list[int]] = collections.defaultdict(list)
    for row in rows.tolist():
        events[record.row_name(record.log.label(row))].append(row)
    names = [*events, *(record.row_name(name) for claim in claims for name in claim.names)]
    shades: dict[str, Usual] = {}
    if frame.period is PeriodKind.CASE:
        shades = _stages(chapter, set(names), first)
    elif frame.period and end - start <= _LONGEST_SHADED and not frame.dates_only:
        usual = usual_timeline(chapter)
        for label in sorted(usual, key=lambda label: -usual[label].sum()):
            # A label that is usual at some time has its row even when it is absent.
            if (name := record.row_name(label)) in names or usual[label].max() >= 0.5:
                shades[name] = _hours(usual[label], start, end)
    starts, ends = record.log.starts, record.log.ends
    lexicon = Lexicon(record.domain, chapter.setup.options, None)
    worded = filter(lexicon.wording, record.log.label_names)
    said: dict[str, str] = collections.defaultdict(str)
    said.update({record.row_name(label): lexicon.heading(label) for label in worded})
    drawn = [
        Row(name, starts[events[name]], ends[events[name]], shades.get(name, ()), said[name])
        for name in dict.fromkeys([*names, *shades])
    ]
    gaps = [Span(gap.start, gap.end, "gap") for gap in stated if isinstance(gap, Gap)]
    resolution = "day" if frame.dates_only else "minute"
    return [Rows(start=start, end=end, rows=drawn, spans=gaps, resolution=resolution)]


def usual_timeline(chapter: Chapter) -> dict[str, np.ndarray]:
    """For each label, the share of the routine's days on which it goes on in each slot."""
    period = chapter.comparison.judged(chapter.indices[0], chapter.held)
    names, presence = period.known.timeline.labels, period.presence
    return {
        names[label]: period.habits.habit(label, ()).ongoing.without(period.held)
        / presence.recorded
        for label in np.flatnonzero(presence.anywhere).tolist()
    }


def _rows_between(chapter: Chapter, start: datetime.datetime, end: datetime.datetime) -> np.ndarray:
    """The subject's events, in whichever period."""
    timeline, own = chapter.record.timeline, chapter.comparison.positions
    starts, (low, high) = timeline.start[own], np.array([start, end], "M8[us]").view(np.int64)
    near = slice(*starts.searchsorted([low - HOUR, high + HOUR]))  # The clock may step back.
    return timeline.row[own][near][(low <= starts[near]) & (starts[near] <= high)]


def _stages(chapter: Chapter, names: set[str], start: datetime.datetime) -> dict[str, Usual]:
    """The middle 80% of the times from the start at which other cases first have each label."""
    comparison, stages = chapter.comparison, {}
    for code, name in enumerate(map(comparison.record.row_name, comparison.setup.known.labels)):
        waits = (
            comparison.habits.habit(code, ()).delays.without(chapter.held) if name in names else ()
        )
        if len(waits) >= FEWEST_PERIODS:
            low, high = (waits[round(share * (len(waits) - 1))] for share in (0.1, 0.9))
            stages[name] = [(start + low * _MICROSECOND, start + high * _MICROSECOND, 0.5)]
    return stages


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
