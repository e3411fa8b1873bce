"""Runs every detector over a server's log, and keeps one sign for each thing that happened."""

import dataclasses

import numpy as np

from narrative.analysis.spans import joined
from narrative.claims.findings import Severity, gravest
from narrative.data.log import Level
from narrative.data.times import DAY, HOUR, MINUTE
from narrative.noticing.servers import shares
from narrative.noticing.servers.bursts import bursts
from narrative.noticing.servers.feed import Feed
from narrative.noticing.servers.jobs import Job, find_jobs, missed_runs
from narrative.noticing.servers.rare_lines import is_new, rare_lines
from narrative.noticing.servers.signs import Sign, Weighed, What, lines_in
from narrative.noticing.servers.silences import LEAST_EXPECTED, silences

TOGETHER = 10 * MINUTE  # signs this close form one incident
_COMMON = 0.05  # the share of the lines from which a template's silence is told


def survey(feed: Feed) -> tuple[list[Weighed], list[Job]]:
    """What stood out in the log's own time, in order, and its regular jobs."""
    single = [one for t, level, own in feed.streams for one in bursts(feed, own, level, t)]
    found = _with_rare_lines(feed, single)
    told = lines_in(found, len(feed.times))
    for burst in bursts(feed, feed.errors, Level.ERROR, None):
        share = shares.as_share(feed, burst)
        if not _is_told(burst.fact, told):
            found.append(share or burst)
        elif share:  # It only adds to what is told, so it must not raise an alert of its own.
            sign = dataclasses.replace(share.fact, repeats_others=True)
            found.append(Weighed(fact=sign, severity=Severity.NOTE))
    found += shares.daily_rises(feed, found)
    told = lines_in(found, len(feed.times))
    everything = bursts(feed, np.flatnonzero(feed.heeded), Level.INFO, None)
    found += [burst for burst in everything if not _is_told(burst.fact, told)]
    found = [_with_every_repeat(feed, one) for one in found]
    jobs = find_jobs(feed)
    found += _absences(feed, jobs)
    own = (one for one in found if one.fact.end >= feed.start and one.fact.start <= feed.end)
    return sorted(own, key=lambda one: one.fact.start), jobs


def together(found: list[Weighed]) -> list[list[Weighed]]:
    """Signs as incidents, each in time order. One that drags on does not swallow all later ones."""

    def span(one: Weighed) -> tuple[int, int]:
        sign = one.fact
        if sign.what in (What.MISSED, What.SILENCE):
            return sign.start, sign.end if sign.template is None else sign.start
        return sign.start, min(sign.end, sign.start + 6 * HOUR)

    daily = [one for one in found if one.fact.daily]
    others = [one for one in found if not one.fact.daily]
    rises = joined(daily, lambda one: (one.fact.start, one.fact.end), DAY)
    return sorted(joined(others, span, TOGETHER) + rises, key=lambda own: own[0].fact.start)


def _with_rare_lines(feed: Feed, found: list[Weighed]) -> list[Weighed]:
    """Rare lines that lie within a burst are told as part of it."""
    burst_at = np.full(len(feed.times), -1)
    for index, burst in enumerate(found):
        burst_at[burst.fact.positions] = index
        if is_new(feed, int(burst.fact.positions[0])):
            found[index] = dataclasses.replace(
                burst, fact=dataclasses.replace(burst.fact, new=True)
            )
    for lines in rare_lines(feed):
        inside = burst_at[lines.fact.positions]
        for index in np.unique(inside[inside >= 0]).tolist():
            severity = gravest([found[index].severity, lines.severity])
            found[index] = dataclasses.replace(found[index], severity=severity)
        if inside[0] < 0:
            before = lines.fact.positions[: (inside >= 0).argmax() or None]
            end = int(feed.times[before[-1]])
            sign = dataclasses.replace(lines.fact, positions=before, count=len(before), end=end)
            found.append(dataclasses.replace(lines, fact=sign))
    return found


def _with_every_repeat(feed: Feed, found: Weighed) -> Weighed:
    sign = found.fact
    if (count := int(feed.counts[sign.positions].sum())) == sign.count:
        return found
    total = sign.total and int(feed.lines(sign.start, sign.end + 1))
    return dataclasses.replace(found, fact=dataclasses.replace(sign, count=count, total=total))


def _is_told(burst: Sign, told: np.ndarray) -> bool:
    """Whether other signs hold half of the lines that a burst has above the usual."""
    usual = (burst.usual or 0) * (burst.end - burst.start) / 1e6
    return bool(told[burst.positions].sum() * 2 >= burst.count - usual)


def _absences(feed: Feed, jobs: list[Job]) -> list[Weighed]:
    whole = silences(feed, np.arange(len(feed.times)), None)
    gaps = [one.fact for one in whole]
    found = whole + [one for job in jobs for one in missed_runs(feed, job, gaps)]
    regular = {job.template for job in jobs}
    for template, level, positions in feed.streams:
        common = len(positions) >= _COMMON * len(feed.times)
        if level < Level.WARNING and common and template not in regular:
            found += [
                one
                for one in silences(feed, positions, template)
                if _is_alone(feed, one.fact, len(positions))
            ]
    return found


def _is_alone(feed: Feed, silence: Sign, lines: int) -> bool:
    """Whether other lines went on through the silence of a template with so many `lines`."""
    first, stop = feed.times.searchsorted([silence.start, silence.end]).tolist()
    gaps = np.diff(feed.times[first:stop], append=silence.end)
    expected = (stop - first) * lines / len(feed.times)
    return expected >= LEAST_EXPECTED and bool(gaps.max() * 2 < silence.end - silence.start)
