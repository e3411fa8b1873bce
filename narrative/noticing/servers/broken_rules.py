"""Mines rules such as "this message is followed by that one", and finds where one broke."""

import dataclasses
from collections.abc import Iterator

import numpy as np

from narrative.claims.findings import Finding, alert_if
from narrative.claims.servers.rules import BrokenRule
from narrative.data.log import Level
from narrative.data.times import MINUTE, SECOND
from narrative.history.feed import Feed
from narrative.noticing.servers.weighing import HABIT, is_significant, weighed

# These are judgements, checked on made-up logs and on the five Loghub samples.
_LEAST_TIMES = 6  # that a rule was kept
_COUNTS = (0.6, 1.25)  # the sequel's lines for each of the opener's
_CANDIDATE = 0.7  # the confidence that is worth a test; two unrelated messages have about 0.5
_RELIABLE = 0.9  # the confidence, apart from the breach, that makes a breach news
_LEAST_FOR_ALERT = 10
_PATIENCE, _GRACE = 2, MINUTE  # A sequel is missed after twice its longest usual lag, and this.
_USUAL_LAG = 0.95  # the quantile
_MOST_TEMPLATES, _SAMPLE, _MOST_SEQUELS = 300, 32, 3  # These bound the work.


@dataclasses.dataclass(frozen=True, eq=False)
class _Pair:
    opener: int
    sequel: int
    openers: np.ndarray  # their positions
    sequels: np.ndarray


def broken_rules(feed: Feed) -> list[Finding]:
    """Of several rules that one mishap breaks, the one that spans most of it is told."""
    groups = [
        (template, own)
        for template, own in feed.timed.items()
        if len(own) >= _LEAST_TIMES and np.mean(feed.levels[own] >= Level.WARNING) <= 0.5
    ]
    groups = sorted(groups, key=lambda one: len(one[1]))[-_MOST_TEMPLATES:]
    tests = len(groups) * (len(groups) - 1)
    found = [one for pair in _pairs(feed, groups) for one in _breaches(feed, pair, tests)]
    told: list[Finding] = []
    for one in sorted(found, key=lambda one: (one.claim.start, -one.claim.wait)):
        if not told or one.claim.start > told[-1].claim.end + told[-1].claim.wait:
            told.append(one)
    return told


def _pairs(feed: Feed, groups: list[tuple[int, np.ndarray]]) -> Iterator[_Pair]:
    """The templates that take turns in a sample of their lines. `groups` has the rarest first."""
    stride, sizes = len(feed.times) + 1, np.array([len(own) for _, own in groups])
    keys = [index * stride + own for index, (_, own) in enumerate(groups)]
    lines = np.concatenate([*keys, [len(groups) * stride]])
    for index, (opener, own) in enumerate(groups):
        alike = np.flatnonzero((sizes >= _COUNTS[0] * len(own)) & (sizes <= _COUNTS[1] * len(own)))
        alike = alike[alike != index]
        sample = np.arange(0, len(own) - 1, len(own) // _SAMPLE + 1)
        bases = alike[:, None] * stride
        nexts = lines[lines.searchsorted(bases + own[sample])] - bases
        shares = (nexts < own[sample + 1]).mean(axis=1)
        for best in np.argsort(-shares, kind="stable")[:_MOST_SEQUELS].tolist():
            if shares[best] >= _CANDIDATE:
                sequel, sequels = groups[alike[best]]
                yield _Pair(opener, sequel, own, sequels)


def _breaches(feed: Feed, pair: _Pair, tests: int) -> Iterator[Finding]:
    own, last = pair.openers, len(feed.times)
    times, later = feed.times[own], feed.times[pair.sequels]
    index = pair.sequels.searchsorted(own)
    lags = np.append(later, np.inf)[index] - times
    in_turn = np.append(pair.sequels, last)[index] < np.append(own[1:], last)
    reach = float(np.quantile(lags[in_turn], _USUAL_LAG, method="higher")) + SECOND
    wait = int(_PATIENCE * reach) + _GRACE
    kept = in_turn | (lags <= wait)
    broken = ~kept & (times + wait < max(feed.end, feed.times[-1]))
    # The share of all moments that have a sequel so soon after them
    length = max(float(feed.recorded(int(feed.times[0]), int(feed.times[-1]))), reach)
    chance = min((np.minimum(np.diff(later), reach).sum() + reach) / length, 1)
    trials = int(np.count_nonzero(kept | broken))
    if not broken.any() or not is_significant(np.sum(lags <= reach), trials, chance, tests):
        return
    breaches = np.flatnonzero(broken)
    for run in np.split(breaches, np.flatnonzero(np.diff(breaches) > 1) + 1):
        stop = run[-1] + 1 if feed.earlier_only else len(own)
        count, out_of = int(kept[:stop].sum()), int((kept | broken)[:stop].sum())
        reliable = count >= max(_LEAST_TIMES, _RELIABLE * (out_of - len(run)))
        run = run[feed.rows[own[run]] >= 0]
        if not (reliable and len(run)) or _is_made_up(pair, run):
            continue
        days = feed.precedents(int(times[run[0]]), np.setdiff1d(times[breaches], times[run]))
        if days < HABIT:
            sign = BrokenRule.of(
                feed,
                own[run],
                template=pair.opener,
                over=bool(pair.sequels[-1] > own[run[-1]]),
                times=count,
                out_of=out_of,
                sequel=pair.sequel,
                wait=wait,
            )
            rate = (out_of - count - len(run) + 1) / (out_of + 1)
            yield weighed(sign, alert_if(count >= _LEAST_FOR_ALERT), rate, bar=1)


def _is_made_up(pair: _Pair, run: np.ndarray) -> bool:
    """Whether the turns on either side hold the missing sequels, which were only out of order."""
    first, stop = max(run[0] - 1, 0), min(run[-1] + 2, len(pair.openers))
    edges = np.append(pair.openers, np.iinfo(np.int64).max)[[first, stop]]
    return bool(np.diff(pair.sequels.searchsorted(edges))[0] >= stop - first)
