"""Runs every detector over a server's log, and keeps one sign for each thing that happened."""

import dataclasses
import functools

import numpy as np

from narrative.claims.findings import Finding, Severity, gravest
from narrative.claims.servers.lines import Lines
from narrative.claims.servers.requests import Unserved
from narrative.claims.servers.signs import Burst, MissedRuns, RareLines, Silence
from narrative.data.log import Level
from narrative.data.times import SECOND
from narrative.history.feed import Feed
from narrative.noticing.servers.aftermaths import with_aftermaths
from narrative.noticing.servers.broken_rules import broken_rules
from narrative.noticing.servers.bursts import bursts
from narrative.noticing.servers.jobs import Job, find_jobs, missed_runs
from narrative.noticing.servers.logins import late_logins
from narrative.noticing.servers.origins import explains, silent_origins
from narrative.noticing.servers.rare_lines import rare_lines
from narrative.noticing.servers.requests import slow_spells, unserved
from narrative.noticing.servers.shares import as_share, daily_rises
from narrative.noticing.servers.silences import LEAST_EXPECTED, silences
from narrative.noticing.servers.weighing import lines_in, weighed

_COMMON = 0.05  # the share of the lines from which a template's silence is told


@dataclasses.dataclass(frozen=True, eq=False)
class Survey:
    feed: Feed
    found: list[Finding]  # what stood out in the log's own time, in order
    jobs: list[Job]
    unjudged: np.ndarray  # marks the errors whose share a saved routine leaves in doubt

    @functools.cached_property
    def doubted(self) -> np.ndarray:
        """The positions of the log's lines about which anything is in doubt."""
        own, messages = self.feed.own, self.feed.messages
        return own[(messages.unread_after > 0) | (messages.doubts > 0) | self.unjudged[own]]


def survey(feed: Feed) -> Survey:
    size = len(feed.times)
    single = [one for t, level, own in feed.streams for one in bursts(feed, own, level, t)]
    found = with_aftermaths(feed, _with_rare_lines(feed, single))
    told = lines_in(found, size)
    for burst in bursts(feed, feed.errors, Level.ERROR, None):
        # A share that only adds to what is told must not raise an alert of its own.
        repeats = _is_told(burst.claim, told)
        if repeats and feed.echoes[burst.claim.positions].any():
            continue  # Its share would count each failure twice.
        if share := as_share(burst.claim, repeats):
            severity = Severity.NOTE if repeats else burst.severity
            found.append(weighed(share, severity, burst.probability))
        elif not repeats:
            found.append(burst)
    rises = daily_rises(feed, found, feed.possible_errors)
    in_doubt = len(feed.possible_errors) > len(feed.errors)
    unjudged = lines_in(daily_rises(feed, found, feed.errors) if in_doubt else [], size)
    found += rises
    told = lines_in(found, size)
    unjudged &= ~told
    everything = bursts(feed, np.flatnonzero(feed.heeded), Level.INFO, None)
    found += [burst for burst in everything if not _is_told(burst.claim, told)]
    jobs = find_jobs(feed)
    logins = late_logins(feed)
    told = lines_in(logins, size)
    found = [one for one in found if not told[one.claim.positions].all()] + logins
    absences = _with_broken_rules(feed, _absences(feed, jobs))
    # Refused requests are told once. Bursts of errors stay, to be counted.
    failing = [one for one in absences if isinstance(one.claim, Unserved)]
    told = lines_in((one for one in failing if one.severity is Severity.ALERT), size)
    told[feed.errors] = False
    found = [one for one in found if not told[one.claim.positions].all()]
    found += absences + slow_spells(feed)
    own = (one for one in found if _is_due(one.claim))
    return Survey(feed, sorted(own, key=lambda one: one.claim.start), jobs, unjudged)


def _is_due(sign: Lines) -> bool:
    """Whether it lies in the log's own time, and could not be known before the time to judge."""
    feed, known = sign.feed, sign.end + getattr(sign, "wait", 0)
    return (
        sign.end >= feed.start and sign.start <= feed.end and (known >= feed.since or not sign.over)
    )


def _with_rare_lines(feed: Feed, found: list[Finding]) -> list[Finding]:
    """Rare lines that lie within a burst are told as part of it."""
    burst_at = np.full(len(feed.times), -1)
    for index, burst in enumerate(found):
        burst_at[burst.claim.positions] = index
    for lines in rare_lines(feed):
        sign = lines.claim
        inside = burst_at[sign.positions]
        for index in np.unique(inside[inside >= 0]).tolist():
            severity = gravest([found[index].severity, lines.severity])
            found[index] = dataclasses.replace(found[index], severity=severity)
        if inside[0] < 0:
            kept = {
                name: getattr(sign, name) for name in ("level", "template", "new", "other_days")
            }
            before = RareLines.of(feed, sign.positions[: (inside >= 0).argmax() or None], **kept)
            found.append(weighed(before, lines.severity, lines.probability, lines.bar))
    return found


def _is_told(burst: Burst, told: np.ndarray) -> bool:
    """Whether other signs hold half of the lines that a burst has above the usual."""
    usual = (burst.usual or 0) * (burst.end - burst.start) / SECOND
    return bool(told[burst.positions].sum() * 2 >= len(burst.positions) - usual)


def _absences(feed: Feed, jobs: list[Job]) -> list[Finding]:
    whole = silences(feed, np.arange(len(feed.times)), None)
    gaps = [one.claim for one in whole]
    origins, failing = silent_origins(feed, gaps), unserved(feed)
    found = [one for job in jobs for one in missed_runs(feed, job, gaps)]
    common = {
        template
        for template, level, positions in feed.streams
        if level < Level.WARNING and len(positions) >= _COMMON * len(feed.times)
    }
    for template in sorted(common - {job.template for job in jobs}):
        own = feed.by_template[template]
        found += [one for one in silences(feed, own, template) if _is_alone(one.claim, len(own))]
    alone = [
        one
        for one in found
        if not any(explains(origin.claim, one.claim) for origin in origins)
        and not any(_lacks_successes(one.claim, other.claim) for other in failing)
    ]
    return whole + origins + failing + alone


def _lacks_successes(absence: Lines, failing: Lines) -> bool:
    """Whether an absence is that of some requests, in a stretch in which none succeeded."""
    is_request = absence.feed.outcomes[absence.positions[0]] > 0
    return bool(is_request) and absence.start <= failing.end and failing.start <= absence.end


def _with_broken_rules(feed: Feed, absences: list[Finding]) -> list[Finding]:
    """A rule's record says more than that its sequel was due, so it takes that sign's place."""
    for rule in broken_rules(feed):
        sign = rule.claim
        near = [
            one
            for one in absences
            if one.claim.start <= sign.end + sign.wait and one.claim.end >= sign.start
        ]
        same = [
            one
            for one in near
            if one.claim.template == sign.sequel
            and (not isinstance(one.claim, MissedRuns) or one.claim.amount <= sign.amount)
        ]
        rule.severity = gravest(one.severity for one in (rule, *same))
        absences = [*(one for one in absences if one not in same), rule]
    return absences


def _is_alone(silence: Silence, lines: int) -> bool:
    """Whether other lines went on through the silence of a template with so many `lines`."""
    times = silence.feed.times
    first, stop = times.searchsorted([silence.start, silence.end]).tolist()
    gaps = np.diff(times[first:stop], append=silence.end)
    expected = (stop - first) * lines / len(times)
    return expected >= LEAST_EXPECTED and bool(gaps.max() * 2 < silence.end - silence.start)
