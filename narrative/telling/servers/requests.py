"""An access log's rate, share of failures and latency, judged as metrics.

They show what no line does, such as traffic that fell by two thirds.
"""

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np

from narrative.claims import recounts
from narrative.data.log import Doubt
from narrative.data.series import Series
from narrative.data.times import HOUR, MINUTE, weekday_of
from narrative.history.feed import ENOUGH_HISTORY, Feed, quantile
from narrative.history.timeline import grouped
from narrative.noticing.servers.aftermaths import TIMES_WORSE
from narrative.noticing.servers.bursts import BUSY_DAY, LEAST_LINES
from narrative.options import Options
from narrative.planning.incidents import Episode
from narrative.planning.troubles import Trouble
from narrative.telling.metrics import Metrics
from narrative.telling.metrics.incidents import Troubles
from narrative.writing.servers.incidents import TOGETHER
from narrative.writing.servers.terms import ServerWriter

# These are judgements.
_STEPS = (5 * MINUTE, 15 * MINUTE, HOUR)
_ENOUGH = 20  # requests in a step, for their share or their median to mean something
_OPENING = 6 * HOUR  # the part of a trouble that is compared with other days

_SERVER_ERROR, _SATURDAY = 5, 5  # the first digit of its status, and its weekday


def departures(feed: Feed, told: Sequence[Episode], options: Options) -> Iterator[Troubles]:
    """Their harmful incidents, where the lines themselves have `told` nothing."""
    series = dict(_series(feed, options.lang))
    keys = {one.name: key for key, one in series.items()}
    own = Options(lang=options.lang, earlier_only=options.earlier_only, aggregate="mean")
    for one in Metrics([*series.values()], None, own).incidents() if series else ():
        if isinstance(one, Troubles):
            start, end = min(it.start for it in one.troubles), max(it.end for it in one.troubles)
            near = any(it.start - TOGETHER < end and start < it.end + TOGETHER for it in told)
            lead = one.troubles[0]
            if end >= feed.since and not near and _is_harmful(feed, lead, keys[lead.metric.name]):
                one.of_lines = True
                yield one


def _is_harmful(feed: Feed, trouble: Trouble, key: str) -> bool:
    """Whether it began far worse than a bad day of its kind. Days differ much in traffic."""
    start, end = trouble.start, min(trouble.end, trouble.start + _OPENING)
    reference = feed.reference(np.array([start]), np.array([end]))
    readings, sign = trouble.metric.readings, -1 if key == "rate" else 1
    value, *others = (
        recounts.mean(readings, start + shift, end + shift) for shift in (0, *reference.shifts[0])
    )
    weekends = weekday_of(feed.day(start + np.append(0, reference.shifts))) >= _SATURDAY
    alike = reference.valid & (weekends[1:] == weekends[0])
    days = np.where(alike, sign * np.array(others, float), np.nan)
    weekly = quantile(np.where(reference.same_weekday, days, np.nan), 1)[0]
    bad = sign * np.fmax(quantile(days, BUSY_DAY)[0], weekly)
    if key == "rate":
        return bool(value * TIMES_WORSE <= bad)
    enough = key == "latency" or feed.lines(start, end, feed.errors) >= LEAST_LINES
    return bool(enough and value >= TIMES_WORSE * bad)


def _series(feed: Feed, lang: str) -> Iterator[tuple[str, Series]]:
    """With a value for each whole step."""
    requests = np.flatnonzero((feed.outcomes > 0) & feed.heeded)
    times = feed.times[requests]
    length = feed.recorded(*times[[0, -1]]) if len(times) else 0
    step = next((one for one in _STEPS if len(times) * one >= 2 * _ENOUGH * length), None)
    if step is None or length < ENOUGH_HISTORY:
        return
    first = times[0] // step + 1
    edges = np.arange(first, feed.times[-1] // step + 1) * step
    spans = edges[:-1], edges[1:]
    counts = feed.lines(*spans, requests).astype(float)
    counts[feed.recorded(*spans) < step] = np.nan
    judged = np.where(counts >= _ENOUGH, counts, np.nan)
    failed = feed.lines(*spans, requests[feed.outcomes[requests] == _SERVER_ERROR])
    timed = requests[~np.isnan(feed.took[requests])]
    medians = np.full(len(counts), np.nan)
    for slot, own in grouped(feed.times[timed] // step - first + 1, _ENOUGH):
        if 0 < slot <= len(medians):
            took = np.sort(feed.took[timed[own]])
            medians[slot - 1] = took[[len(took) // 2, (len(took) - 1) // 2]].mean()
    seconds = not (feed.messages.doubts & Doubt.UNIT.value).any()
    offsets, say = feed.offset(spans[0]), ServerWriter(feed, (), None, lang).say
    rate = Series(
        name=say.text("requests.rate"),
        values=counts * MINUTE / step,
        times=(spans[0] + offsets).astype("datetime64[us]"),
        offsets=None if feed.log.start_offsets is None else (offsets // 10**6).astype(np.int32),
        resolution="minute",
        dates_shown=feed.log.dates_shown,
        source=feed.log.source,
    )
    yield "rate", rate
    others = {"failures": (100 * failed / judged, "%")}
    others["latency"] = (1000 * medians, "ms") if seconds else (medians, "")
    for key, (values, unit) in others.items():
        if np.nanmax(values, initial=0) > 0:
            name = say.text(f"requests.{key}")
            yield (
                key,
                dataclasses.replace(rate, name=name, values=values.round(2), unit=unit or None),
            )
