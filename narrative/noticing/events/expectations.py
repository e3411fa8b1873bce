"""What mined rules make of a case: a broken rule is news, and what a rule expects is not."""

import collections
import dataclasses
import functools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from narrative.claims.events.amounts import Count, Missing
from narrative.claims.events.breaches import Breach
from narrative.claims.events.occurrences import Oddity, OddLabel
from narrative.claims.findings import Finding, Severity
from narrative.history.diary import Diary, Measure
from narrative.history.endings import closed
from narrative.mining.cases import FIRM, CaseRules
from narrative.noticing.events.amounts import ALERTING
from narrative.noticing.events.comparison import Comparison
from narrative.noticing.events.period import UNLIKELY, JudgedPeriod, finding
from narrative.noticing.events.setup import FEWEST_PERIODS

# Both are as for the labels that a log depends on, in `essentials`.
_FEWEST_TO_DEPEND_ON = 15  # other cases with a rule's given step
_MOST_ALERTING = 0.04  # the share of cases in which rules may raise an alert


class _Broken(NamedTuple):
    """A rule, and the cases that break it."""

    given: int
    other: int | None  # None where the given step is one that keeps no place
    cases: np.ndarray


class Expectations:
    """The rules of the routine's cases, set against the told ones."""

    def __init__(self, comparison: Comparison) -> None:
        self._told, self._known = comparison.told, comparison.known
        self._ends, self._watched = comparison.coverage.ends, comparison.watchlist.watched
        self._rules = CaseRules(self._known, comparison.watchlist.ignored)
        self._firsts = functools.cache(_first_times)

    def applied(self, period: JudgedPeriod, found: Sequence[Finding]) -> list[Finding]:
        """What the other detectors `found` in a case, as the rules leave it, and its breaches."""
        found = [self._regraded(period, one) for one in found]
        # An absence is told once: by its rule, unless it is an alert without one.
        missed = {one.claim.code for one in found if _is(one, Missing, Severity.ALERT)}
        breaches = [one for one in self._breaches(period) if one.claim.code not in missed]
        broken = {one.claim.code for one in breaches}
        found = [one for one in found if not (_is(one, Missing) and one.claim.code in broken)]
        if period.setup.options.threshold is not None:
            return [*found, *breaches]
        news: list[Finding] = []
        for one in sorted([*found, *breaches], key=_precedence):
            if one.claim.code in self._watched or not self._is_expected(period, one, news):
                news.append(one)
        return news

    @functools.cached_property
    def suspicion(self) -> np.ndarray:
        """For each told case, how many rules that can raise an alert it seems to break."""
        counts = np.zeros(len(self._told.periods))
        for given, other, cases in self._broken:
            counts[cases] += (given, other) in self._alerting
        return counts

    def _regraded(self, period: JudgedPeriod, one: Finding) -> Finding:
        claim = one.claim
        if _is_rare_step(one) and (claim.code, None) in self._alerting:
            reason = f"{one.reason}, at no set place"
            return dataclasses.replace(one, severity=Severity.ALERT, reason=reason)
        if _is(one, Count, Severity.ALERT) and claim.is_more and claim.code not in self._watched:
            # A burst that has a set size, such as a batch, is no worse than usual at that size.
            counts = period.habits.sample(Measure(claim.code, "count"), ()).without(period.held)
            bursts = counts[counts > (claim.usual.high + claim.amount) / 2]
            if np.sum(bursts == claim.amount) >= max(FEWEST_PERIODS, len(bursts) / 2):
                return dataclasses.replace(one, severity=Severity.NOTE)
        return one

    def _is_expected(self, period: JudgedPeriod, one: Finding, news: list[Finding]) -> bool:
        """Whether it follows by a rule from an ordinary step of the case, or from its `news`."""
        rules, label = self._rules, one.claim.code

        def vouched(given: int, other: int, rule: set[tuple[int, int]]) -> bool:
            if (given, other) not in rule:
                return False
            both, cases = rules.record(given, other, period.held)
            kept = both if rule is rules.together else cases - both
            return cases >= FEWEST_PERIODS and kept >= FIRM * cases

        rare = [told.claim.code for told in news if _is_rare_step(told)]
        if _is_rare_step(one):
            return any(vouched(given, label, rules.together) for given in rare)
        if not _is(one, (Missing, Breach)):
            return False
        # A rare step excuses nothing, since it may be the very failure that cut the case short.
        seen, recorded = period.presence.anywhere, period.presence.recorded
        ordinary = (given for given in period.by_label if seen[given] > UNLIKELY * recorded)
        lacked = (told.claim.code for told in news if _is(told, Breach))
        return any(vouched(given, label, rules.apart) for given in ordinary) or any(
            vouched(label, needed, rules.together) for needed in lacked
        )

    def _breaches(self, period: JudgedPeriod) -> list[Finding]:
        """For each step that the case lacks, the breach of the rule with the best record."""
        found = (self._breach(period, *rule) for rule in self._by_case.get(period.index, ()))
        by_gravity = sorted(
            filter(None, found), key=lambda one: (_is(one, Breach, Severity.ALERT), one.surprise)
        )
        return list({one.claim.code: one for one in by_gravity}.values())

    def _breach(self, period: JudgedPeriod, given: int, other: int) -> Finding | None:
        both, cases = self._rules.record(given, other, period.held)
        chance = (cases - both + 0.5) / (cases + 1)
        if cases < _FEWEST_TO_DEPEND_ON or chance > period.limit(1 - FIRM):
            return None
        first, delays = int(period.by_label[given][0]), period.habits.habit(other, ()).delays
        usual = delays.without(period.held)
        claim = Breach(
            period=period,
            positions=[first],
            code=other,
            near=period.start + int(usual[len(usual) // 2]),
            label=self._told.timeline.labels[other],
            given=period.record.label(first),
            seen=(both, cases),
        )
        alerts = (given, other) in self._alerting and cases - both <= ALERTING * cases
        reason = f"recorded in {both} of the {period.others(cases)} with {claim.given}"
        return finding(claim, chance, reason, 1 - FIRM, alerts=alerts)

    @functools.cached_property
    def _broken(self) -> list[_Broken]:
        return list(self._breaking(self._told, self._ends))

    @functools.cached_property
    def _by_case(self) -> dict[int, list[tuple[int, int]]]:
        rules = collections.defaultdict(list)
        for given, other, cases in self._broken:
            if other is not None:
                for case in cases.tolist():
                    rules[case].append((given, other))
        return rules

    @functools.cached_property
    def _alerting(self) -> set[tuple[int, int | None]]:
        """The least broken rules, for as long as few of the routine's cases break any of them."""
        known, admitted = self._known, set()
        own = self._broken
        if known is not self._told:
            own = list(self._breaking(known, int(known.periods.end.max())))
        breaks = np.zeros(len(known.periods), bool)
        for given, other, cases in sorted(own, key=lambda rule: len(rule.cases)):
            peers = len(breaks) if other is None else np.sum(self._firsts(known, given) < np.inf)
            reliable = len(cases) <= (UNLIKELY if other is None else ALERTING) * peers + 1
            total = breaks.sum() + np.sum(~breaks[cases])
            if reliable and total <= math.ceil(_MOST_ALERTING * len(breaks)):
                breaks[cases] = True
                admitted.add((given, other))
        return admitted

    def _breaking(self, diary: Diary, ends: int) -> Iterator[_Broken]:
        """Each rule, with the cases that break it in a log that `ends` then."""
        for label in self._rules.placeless:
            yield _Broken(label, None, np.flatnonzero(diary.has_any([label])))
        if not self._rules.together:
            return
        is_closed = closed(diary.timeline, self._known.timeline)
        for given, other in sorted(self._rules.together):
            since = self._firsts(diary, given)
            cases = np.flatnonzero((since < np.inf) & (self._firsts(diary, other) == np.inf))
            if len(cases):
                # An open case has time for as long as any other has taken.
                first, then = (self._firsts(self._known, label) for label in (given, other))
                both = np.maximum(first, then) < np.inf
                overdue = ends - since[cases] > np.max(then[both] - first[both])
                cases = cases[is_closed[cases] | overdue]
            yield _Broken(given, other, cases)


def _first_times(diary: Diary, label: int) -> np.ndarray:
    """When each case first takes a step: infinity if it never does."""
    positions, owners = diary.events(label)
    times, heads = np.full(len(diary.periods), np.inf), np.diff(owners, prepend=-1) > 0
    times[owners[heads]] = diary.timeline.start[positions[heads]]
    return times


def _is(one: Finding, kind: type | tuple[type, ...], severity: Severity | None = None) -> bool:
    return isinstance(one.claim, kind) and severity in (None, one.severity)


def _is_rare_step(one: Finding) -> bool:
    return isinstance(one.claim, OddLabel) and one.claim.oddity is not Oddity.WEEKDAY


def _precedence(one: Finding) -> tuple[bool, int]:
    """Of two findings that expect each other, an alert is kept, or else the earlier."""
    claim = one.claim
    time = claim.near if _is(one, (Missing, Breach)) else claim.positions[0]
    return one.severity is not Severity.ALERT, time
