"""Amounts that are far enough from the usual to act on.

Rare is not the same as worrying, so these are judged by their *size*: how many times the amount
exceeds its usual range, or falls short of it. The log's own history then sets the size that makes
an alert, so that alerts stay rare however irregular the log is.
"""

import dataclasses
import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from narrative.claims.claim import Usual
from narrative.claims.events.amounts import Amount
from narrative.claims.findings import Finding
from narrative.data.times import HOUR
from narrative.history.diary import Diary, Measure
from narrative.noticing.events.amounts import count_of, duration_of
from narrative.noticing.events.essentials import Essentials
from narrative.noticing.events.lapses import LONGEST_TROUBLE, run_around
from narrative.noticing.events.period import FEWEST_PERIODS, JudgedPeriod, grave
from narrative.noticing.events.tails import Standing, count_scale
from narrative.noticing.events.watchlist import Watchlist

ALERTING = 0.03  # the share of periods that may start an alert about an amount, at most
_ALL_ALERTS = 0.06  # the share of periods that lapses and amounts may alert in together
LEAST_SIZE = 2.0
LEAST_WATCHED_SIZE = 1.35  # 13 hours of sleep against 9, or one dose of two
_MOST_LABELS = 40
_NOTEWORTHY = 0.05


class Check(NamedTuple):
    measure: Measure
    more: bool
    less: bool
    least: float  # the smallest size that counts
    only_when_present: bool = False  # whether periods without the label are left out


def alert_size(sizes: np.ndarray, least: float, share: float, *, in_runs: bool) -> float:
    """The size beyond which a `share` of a history's periods lie, given the largest size in each.

    With `in_runs`, consecutive periods count once, so that a bad week does not hide itself.
    """

    def beyond(values: np.ndarray, allowed: int) -> float:
        return float(np.sort(values)[-1 - allowed]) if len(values) > allowed else 0.0

    allowed = math.ceil(share * len(sizes))
    large = sizes > least
    if not in_runs or not large.any():
        return max(beyond(sizes[large], allowed), least)
    peaks = np.maximum.reduceat(sizes, np.flatnonzero(large & ~np.append(False, large[:-1])))
    return max(beyond(peaks, allowed), beyond(sizes, max(allowed, LONGEST_TROUBLE)), least)


class Troubles:
    """Judges the amounts of the `told` periods against the `known` ones."""

    def __init__(
        self, told: Diary, known: Diary, watchlist: Watchlist, sleep: int, essentials: Essentials
    ) -> None:
        """Alerts about `essentials` leave less room for those about amounts."""
        self._told, self._known, self._essentials = told, known, essentials
        own = known.timeline.seconds[known.periods.owned]
        lengths = own[own > 0]
        self._usual_length = float(lengths.mean()) if len(lengths) else 0.0
        self._tables: dict[Measure, tuple[np.ndarray, np.ndarray]] = {}
        self._checks = list(self._checks_of(watchlist, sleep))

    def size(self, amount: np.ndarray | float, usual: Usual, *, counted: bool) -> np.ndarray:
        """How many times `amount` lies outside `usual`.

        Both are padded, so that small things stay small: two minutes at the door against eight
        seconds are little in a log whose events take an hour.
        """
        above, below = (3, 1) if counted else (self._usual_length or 1,) * 2
        more = (amount + above) / (usual.high + above)
        return np.maximum(np.maximum(more, (usual.low + below) / (amount + below)), 1)

    def of(self, period: JudgedPeriod, *, nights_only: bool = False) -> Iterator[Finding]:
        sizes = self.rough_sizes[:, period.index]
        for check, size in zip(self._checks, sizes.tolist(), strict=True):
            wanted = check.measure.at_night or not nights_only
            if wanted and size > check.least and (found := self._judge(period, check)):
                yield found

    @functools.cached_property
    def rough_sizes(self) -> np.ndarray:
        """For each check and told period, a size with nothing held out, that errs on the high side.

        The trouble itself may widen a short history's range, so only its median is used.
        """
        trimmed = 0.15 if len(self._known.periods) >= 200 else 0.5
        return self._sizes(self._told, trimmed)

    @functools.cached_property
    def _alert_factor(self) -> float:
        """How many times its check's least size an alert needs. All share one allowance."""
        floors = np.array([check.least for check in self._checks], np.float32)
        excess = (self._sizes(self._known, 0.1) / floors[:, None]).max(axis=0)
        share = np.clip(_ALL_ALERTS - self._essentials.share, ALERTING / 3, ALERTING)
        return alert_size(excess, 1.0, share, in_runs=not self._told.periods.are_cases)

    def _checks_of(self, watchlist: Watchlist, sleep: int) -> Iterator[Check]:
        has_nights = bool((self._known.bed >= 0).any())
        chosen = {
            label: (concern.more, concern.less, LEAST_WATCHED_SIZE)
            for label, concern in watchlist.watched.items()
        }
        if not watchlist.has_concerns:
            commonest = np.argsort(-self._known.sizes, kind="stable")[:_MOST_LABELS].tolist()
            either = True, not self._told.periods.are_cases, LEAST_SIZE
            chosen = {
                label: either for label in commonest if label not in watchlist.ignored
            } | chosen
        for label, (more, less, least) in chosen.items():
            concern = watchlist.watched.get(label)
            if label == sleep and has_nights:
                yield Check(Measure(label, "total", at_night=True), more, less, least)
            elif concern and concern.at_night:
                yield Check(Measure(label, "count", at_night=True), more, less, least)
            else:
                yield Check(Measure(label, "count"), more, less, least, concern is None)
                if more and self._usual_length:
                    yield Check(Measure(label, "longest"), True, False, least)

    def _reference(self, check: Check) -> np.ndarray:
        values = self._known.values(check.measure)
        counts = (values > 0) | (not check.only_when_present)
        return np.where(counts & self._known.complete(check.measure), values, np.nan)

    def _sizes(self, diary: Diary, trimmed: float) -> np.ndarray:
        sizes = np.ones((len(self._checks), len(diary.periods)), np.float32)
        for row, check in zip(sizes, self._checks, strict=True):
            measure, more, less = check[:3]
            reference = self._reference(check)
            reference = reference[~np.isnan(reference)]
            if len(reference) < FEWEST_PERIODS:
                continue
            low, high = np.quantile(reference, [trimmed, 1 - trimmed], method="nearest")
            values = diary.values(measure)
            # None at all is an absence, and is judged as one.
            short = less & (values < low) & (values > 0) & diary.complete(measure)
            size = self.size(
                values, Usual(low=low, high=high), counted=measure.statistic == "count"
            )
            row[:] = np.where(short | (more & (values > high)), size, 1)
        return sizes

    def _judge(self, period: JudgedPeriod, check: Check) -> Finding | None:
        measure, counted = check.measure, check.measure.statistic == "count"
        if measure not in self._tables:
            self._tables[measure] = self._told.values(measure), self._reference(check)
        values, reference = self._tables[measure]
        amount, middle = float(values[period.index]), float(np.nanmedian(reference))
        held = slice(*period.held)
        if not period.is_case:  # The days of one trouble must not vouch for each other.
            alike = (reference - middle) * (amount - middle) > (amount - middle) ** 2 / 2
            held = run_around(alike, *period.held)
        others = np.delete(reference, held)
        others = np.sort(others[~np.isnan(others)])
        if len(others) < FEWEST_PERIODS:
            return None
        standing = Standing(amount, others, counted=counted)
        size = float(self.size(amount, standing.usual, counted=counted))
        if size <= check.least or not (check.more if standing.is_more else check.less):
            return None
        chance = standing.chance(count_scale(max(standing.usual.high, 1)) if counted else None)
        alerts = size > check.least * self._alert_factor * (1 + 1e-6)
        if chance > period.limit(1 if alerts else _NOTEWORTHY * measure.at_night):
            return None
        reason = f"{'counted' if counted else 'took'} {standing.shown(amount)}; "
        reason += f"{period.others(len(others))} had {standing.extremes}"
        return grave(_claim(period, measure, standing.usual), chance, reason, alerts)


def _claim(period: JudgedPeriod, measure: Measure, usual: Usual) -> Amount:
    told, night = period.told, None
    if measure.at_night:
        bed, rise = told.bed[period.index], told.rise[period.index]
        night = period.record.moment(told.timeline.start[bed] - 12 * HOUR).date()
        period = dataclasses.replace(period, positions=range(bed, rise + 1))
    positions = period.by_label[measure.label]
    if measure.statistic == "count":
        not_yet = not night and period.stops_early
        return count_of(period, positions, usual=usual, night=night, not_yet=not_yet)
    if measure.statistic == "longest":
        positions = positions[[np.nanargmax(told.timeline.seconds[positions])]]
    return duration_of(period, positions, usual=usual, night=night)
