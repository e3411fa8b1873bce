"""Mines rules such as "these errors follow a release", and judges such errors by their like."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from narrative.claims.findings import Finding, Severity
from narrative.claims.servers.rules import AFTERMATH, Aftermath
from narrative.claims.servers.signs import Burst
from narrative.data.log import Level
from narrative.data.times import DAY
from narrative.history.feed import Feed
from narrative.noticing.servers.weighing import HABIT, chance_of_count, is_significant, weighed

# These are judgements, checked on made-up logs and on the five Loghub samples.
CONFIDENCE = 0.7
_SPARSE = 0.2  # the most of the time that may lie in the wake of a message
_ABOVE_CHANCE = 0.95  # Errors follow only if they are more than this quantile of other times has.
TIMES_WORSE, _WORSE_BAR = 2, 1e-3
_MOST_OPENERS, _MOST_ERRORS = 300, 30  # These bound the work.


class Opener(NamedTuple):
    template: int
    starts: np.ndarray  # the moments when it came after a pause
    lines: int


def with_aftermaths(feed: Feed, found: list[Finding]) -> list[Finding]:
    """The findings, with errors that a rule expects told as that, in place of their bursts."""
    errors = [(t, own) for t, level, own in feed.streams if level is Level.ERROR]
    errors = sorted(errors, key=lambda one: -len(one[1]))[:_MOST_ERRORS]
    openers = openers_in(feed) if errors else []
    for template, own in errors if openers else []:
        if rule := _best_rule(feed, own, openers, len(openers) * len(errors)):
            bursts = [
                one
                for one in found
                if isinstance(one.claim, Burst)
                and (one.claim.template, one.claim.level) == (template, Level.ERROR)
                and not feed.watched[template]
            ]
            for aftermath, replaced in _aftermaths(feed, own, *rule, bursts):
                found = [*(one for one in found if one not in replaced), aftermath]
            _alert_on_the_unexpected(feed, bursts, rule[1])
    return found


def _alert_on_the_unexpected(feed: Feed, bursts: list[Finding], occasions: np.ndarray) -> None:
    """Bursts that a rule expects make no habit of those that it does not."""
    starts = np.array([one.claim.start for one in bursts], np.int64)
    alone = occasions.searchsorted(starts - AFTERMATH) == occasions.searchsorted(starts, "right")
    for one in itertools.compress(bursts, alone):
        lately = np.count_nonzero(
            alone & (starts < one.claim.start) & (starts > one.claim.start - DAY)
        )
        if max(feed.precedents(one.claim.start, starts[alone]), int(lately)) < HABIT:
            one.severity = Severity.ALERT


def openers_in(feed: Feed) -> list[Opener]:
    """The ordinary templates that come now and then."""
    most = _SPARSE * feed.recorded(int(feed.times[0]), int(feed.times[-1])) / AFTERMATH
    found = []
    for template, level, own in feed.streams:
        if level <= Level.INFO and len(own) > HABIT:
            times = feed.times[own]
            starts = times[np.append(True, np.diff(times) >= AFTERMATH)]
            if (
                len(starts) > HABIT
                and np.minimum(np.diff(times), AFTERMATH).sum() <= most * AFTERMATH
            ):
                found.append(Opener(template, starts, len(own)))
    return sorted(found, key=lambda one: -len(one.starts))[:_MOST_OPENERS]


def _best_rule(
    feed: Feed, errors: np.ndarray, openers: list[Opener], tests: int
) -> tuple[int, np.ndarray, int] | None:
    """The template that these errors follow most, its moments, and the errors that count."""
    times = feed.times[errors]
    slots = max(feed.recorded(int(feed.times[0]), int(feed.times[-1])) / AFTERMATH, 1)
    loads = np.sort(np.unique(times // AFTERMATH, return_counts=True)[1])[::-1]
    best, most = None, 0
    for opener, starts, own_lines in openers:
        before, at, after = times.searchsorted(starts + AFTERMATH * np.array([[-1], [0], [1]]))
        # Each occasion may fill two slots, which say nothing of the other times.
        rank = int((1 - _ABOVE_CHANCE) * slots) + 2 * len(starts)
        least = int(loads[rank]) + 1 if rank < len(loads) else 1
        followed = after - at >= least
        # What comes amid errors, such as a retry, did not come first.
        first = followed & (2 * (at - before) < after - at)
        count, lines = int(first.sum()), int((after - at)[first].sum())
        if 2 * own_lines > lines:  # It is written with each error, as part of the same trouble.
            continue
        if count > HABIT and count >= CONFIDENCE * len(starts) and lines > most:
            chance = min(np.count_nonzero(loads >= least) / slots, 1)
            if is_significant(count, len(starts), chance, tests):
                best, most = (opener, starts, least), lines
    return best


def _aftermaths(
    feed: Feed,
    errors: np.ndarray,
    opener: int,
    starts: np.ndarray,
    least: int,
    bursts: list[Finding],
) -> Iterator[tuple[Finding, list[Finding]]]:
    """Each occasion in the log's own time, with the bursts that began in it."""
    ends = starts + AFTERMATH
    followed = feed.lines(starts, ends, errors) >= least
    began = [
        [one for one in bursts if start <= one.claim.start < start + AFTERMATH]
        for start in starts.tolist()
    ]
    ends = np.maximum(ends, [max((one.claim.end + 1 for one in own), default=0) for own in began])
    sizes, times = feed.lines(starts, ends, errors), feed.times[errors]
    for index in np.flatnonzero(followed & (ends > feed.start)).tolist():
        known = slice(index + 1 if feed.earlier_only else None)
        others = np.delete(sizes[known], index)[np.delete(followed[known], index)]
        # Errors that were already under way are no aftermath.
        under_way = any(one.claim.start < starts[index] <= one.claim.end for one in bursts)
        if len(others) < HABIT or under_way:
            continue
        usual, size = float(np.median(others)), sizes[index]
        chance = float(chance_of_count(np.array(size), np.array(usual)))
        far = size >= TIMES_WORSE * usual and size > np.quantile(others, _ABOVE_CHANCE)
        worse = bool(far and chance < _WORSE_BAR)
        own = errors[slice(*times.searchsorted([starts[index], ends[index]]).tolist())]
        sign = Aftermath.of(
            feed,
            own,
            level=Level.ERROR,
            template=int(feed.templates.codes[own[0]]),
            over=all(one.claim.over for one in began[index]),
            times=len(others) + 1,
            out_of=len(starts[known]),
            usual_lines=usual,
            worse=worse,
            opener=opener,
            occasions=np.array([starts[known], ends[known]]),
            least=least,
        )
        severity = Severity.ALERT if worse else Severity.NOTE if began[index] else None
        yield weighed(sign, severity, chance, _WORSE_BAR), began[index]
