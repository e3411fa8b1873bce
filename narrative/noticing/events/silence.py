"""Silences: the gaps in a recording, a day with no sign of life, and one that still goes on."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from narrative.claims.events.pauses import Silence
from narrative.claims.findings import Finding
from narrative.data.times import DAY, HOUR, SECOND, elapsed, weekday_of
from narrative.noticing.events.period import UNLIKELY, JudgedPeriod, finding
from narrative.noticing.events.setup import FEWEST_PERIODS
from narrative.noticing.events.tails import Standing

_JITTER = HOUR // 2  # another day's breakfast may come just after this one's
_LEAST_EXCESS, _MOST_EXCESS = 3600, 3 * 3600  # seconds
_WEIGHT = 10.0
# Of a day's usual events. The rows of a broken night are up to a third of them, and a night that
# went unrecorded must not pass.
_MUCH_OF_A_DAY = 0.4


def ongoing_silence(period: JudgedPeriod) -> Iterator[Finding]:
    """Told in each period that the silence reaches, as it stood at that period's end."""
    timeline, coverage = period.told.timeline, period.coverage
    last = int(period.told.periods.stop[-1]) - 1
    if not coverage.outlasts_the_subject or period.positions.stop <= last:
        return
    since = int(timeline.end[period.told.periods.first[0] : last + 1].max())
    until = min(coverage.ends, int(period.told.periods.end[period.index]))
    ongoing = until == coverage.ends
    if timeline.dates_only:  # Today's events may still come.
        until -= until % DAY
    waits, same_weekday = _waits_from_that_hour(period, since)
    if len(waits) < FEWEST_PERIODS:
        return
    weekly = np.median(waits[same_weekday]) if same_weekday.sum() > 1 else 0.0
    standing = Standing((until - since) / SECOND, np.sort(waits))
    longest = max(np.quantile(waits, 0.95, method="lower"), weekly, standing.usual.high)
    excess = max(np.clip(longest, _LEAST_EXCESS, _MOST_EXCESS), longest / 4)
    if standing.value > longest + excess:
        claim = _silence(period, last, since, until, usual=standing.usual, not_yet=ongoing)
        reason = standing.reason(f"from that hour, {period.others(len(waits))}")
        yield finding(claim, standing.chance(), reason, weight=_WEIGHT, alerts=True)


def silences_at_home(period: JudgedPeriod) -> Iterator[Finding]:
    """Gaps that no outing explains. Each is told once, when it has taken up much of a day."""
    coverage, closes = period.coverage, int(period.told.periods.end[period.index])
    if not period.record.domain.away.words or period.told.timeline.dates_only:
        return
    for start, end in coverage.gaps_in(period.index):
        earlier, now = (
            coverage.activity_between(start, min(end, t)) for t in (period.start, closes)
        )
        before = _event_before(period, start)
        if not (earlier < _MUCH_OF_A_DAY <= now and _stayed_at_home(period, before, start)):
            continue
        waits = np.sort(_waits_from_that_hour(period, start)[0])
        if len(waits) < FEWEST_PERIODS:
            continue
        standing = Standing((end - start) / SECOND, waits)
        if standing.value > standing.usual.high + _LEAST_EXCESS:
            claim = _silence(period, before, start, end, usual=standing.usual)
            reason = standing.reason(f"from that hour, {period.others(len(waits))}")
            yield finding(claim, standing.chance(), reason, weight=_WEIGHT, alerts=True)


def gaps_as_silences(period: JudgedPeriod) -> Iterator[Finding]:
    for start, end in period.coverage.gaps_in(period.index):
        claim = _silence(period, _event_before(period, start), start, end, usual=None)
        yield finding(claim, UNLIKELY, "far longer than the log's ordinary silences")


def _event_before(period: JudgedPeriod, gap_start: int) -> int:
    periods, own = period.told.periods, period.positions
    first = max(own.start - 1, int(periods.first[0]))
    starts = period.told.timeline.start[first : own.stop + periods.closes[period.index]]
    return first + max(int(starts.searchsorted(gap_start, "right")) - 1, 0)


def _stayed_at_home(period: JudgedPeriod, before: int, gap_start: int) -> bool:
    """Whether the subject was active in the day before, and neither went out nor came back."""
    timeline, domain, owned = period.told.timeline, period.record.domain, period.told.periods.owned
    if before + 1 >= owned.stop or timeline.start[before] > gap_start:
        return False  # It lies at an end of the record.
    others, away = domain.others.codes(timeline.labels), domain.away.codes(timeline.labels)
    own = np.flatnonzero(~np.isin(timeline.label[owned.start : before + 1], others))
    if not len(own):
        return False
    last = owned.start + int(own[-1])
    # After coming back, the subject is at home, and so is one who goes out when the gap ends.
    leading, following = timeline.label[last : before + 1], timeline.label[before + 1]
    went_out = np.isin(leading[leading != timeline.back], away).any()
    came_back = following in away and following != timeline.away
    return not (went_out or came_back or gap_start - timeline.end[last] > DAY)


def _silence(period: JudgedPeriod, before: int, since: int, until: int, **fields: Any) -> Silence:
    record = period.record
    start, end = record.moment(since), record.moment(until)
    return Silence(
        period=period,
        positions=[before],
        code=int(record.timeline.label[before]),
        near=since,
        label=record.label(before),
        start=start,
        end=end,
        amount=elapsed(start, end),
        **fields,
    )


def _waits_from_that_hour(period: JudgedPeriod, since: int) -> tuple[np.ndarray, np.ndarray]:
    """On each of the routine's days, the seconds from that time of day to the next event."""
    known = period.known
    starts = np.maximum.accumulate(known.timeline.start[known.periods.owned])
    moments = np.arange(starts[0] // DAY, starts[-1] // DAY + 1) * DAY + since % DAY
    moments = moments[(moments >= starts[0]) & (moments + _JITTER < starts[-1])]
    owners = np.minimum(known.periods.end.searchsorted(moments, "right"), len(known.periods) - 1)
    kept = known.whole[owners] & period.held.spares(owners)
    moments = moments[kept & (moments != since)]
    waits = (starts[starts.searchsorted(moments + _JITTER, "right")] - moments) / SECOND
    return waits, weekday_of(moments // DAY) == weekday_of(since // DAY)
