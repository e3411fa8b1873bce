"""Counts and durations far from the usual: a note if they are rare, and an alert if they are large.

Rare is not the same as worrying, so an alert goes by *size*: how many times the amount exceeds its
usual range, or falls short of it. The log's own history then sets the size that makes an alert, so
that alerts stay rare however irregular the log is.
"""

import dataclasses
import functools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from narrative.claims.claim import Usual
from narrative.claims.events.amounts import Amount, Count, Duration, PartlyElsewhere
from narrative.claims.findings import Finding
from narrative.data.calendar import PeriodKind
from narrative.data.times import HOUR
from narrative.history.diary import Diary, Measure
from narrative.history.record import LONGEST_TROUBLE
from narrative.history.timeline import NONE
from narrative.noticing.events.period import UNLIKELY, UNLIKELY_AMOUNT, JudgedPeriod, finding
from narrative.noticing.events.setup import FEWEST_PERIODS, Setup
from narrative.noticing.events.tails import Standing, usual_range

ALERTING = 0.03  # the share of periods that may start an alert about an amount, at most
_ALL_ALERTS = 0.06  # the share of periods that absences and amounts may alert in together
LEAST_SIZE = 2.0
LEAST_WATCHED_SIZE = 1.35  # 13 hours of sleep against 9, or one dose of two
_MOST_LABELS = 40  # that may raise an alert, where nothing says which matter
_NOTEWORTHY = 0.05  # the chance under which a large figure for the night is told
_FEWEST_VALUES = 4
_STEADY = 0.8  # the share of days with one count, which is as many as a usual range holds


class Check(NamedTuple):
    """The directions in which a measure may raise an alert, and the least size that does."""

    more: bool
    less: bool
    least: float
    each: bool = False  # one fewer than a steady count is an alert, whatever its size


_UNCHECKED = Check(more=False, less=False, least=math.inf)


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


class Amounts:
    """Judges periods against the `known` ones. The share `lapsing` of those lack an essential."""

    def __init__(self, setup: Setup, known: Diary, lapsing: float) -> None:
        self._known, self._share = known, np.clip(_ALL_ALERTS - lapsing, ALERTING / 3, ALERTING)
        seconds = known.timeline.seconds[known.periods.owned]
        self._usual_length = float(seconds[seconds > 0].mean()) if (seconds > 0).any() else 1.0
        self._checks, self._values = dict(_checks(setup, known)), functools.cache(known.values)

    def of_day(self, period: JudgedPeriod) -> Iterator[Finding]:
        """For each label, its count and its longest event or, failing those, its total time."""
        for label, positions in period.by_label.items():
            if not period.presence.anywhere[label]:
                continue
            seconds = period.told.timeline.seconds[positions]
            known = np.flatnonzero(seconds >= 0)
            found = [self._judge(period, Measure(label, "count"), positions)]
            if len(known):
                longest = positions[known[seconds[known].argmax()], None]
                found.append(self._judge(period, Measure(label, "longest"), longest))
            # One event's total can only be news for being short.
            adds_up = len(known) == len(positions) and (
                len(known) > 1 or _minds_less(period, label)
            )
            if adds_up and not any(found):
                found.append(self._judge(period, Measure(label, "total"), positions))
            yield from filter(None, found)

    def of_night(self, period: JudgedPeriod) -> Iterator[Finding]:
        """The sleep and the trips of the night that ends in a period."""
        bed, rise = period.told.bed[period.index], period.told.rise[period.index]
        night = np.arange(bed, rise + 1)
        for measure in (one for one in self._checks if one.at_night and bed != NONE):
            own = night[period.told.timeline.label[night] == measure.label]
            if not len(own):
                continue
            if found := self._judge(period, measure, own) or _partly_elsewhere(
                period, measure, own
            ):
                yield found

    def sizes(self, diary: Diary, trimmed: float) -> np.ndarray:
        """Each period's largest size over its check's least, with nothing held out.

        The usual range leaves out the `trimmed` share of the routine's values at each end.
        """
        largest = np.zeros(len(diary.periods))
        for measure, check in self._checks.items():
            known = self._known.values(measure)[self._known.complete(measure)]
            known = known[~np.isnan(known)]
            if len(known) < FEWEST_PERIODS:
                continue
            low = np.quantile(known, trimmed, method="nearest")
            high = np.quantile(_comparable(measure, known), 1 - trimmed, method="nearest")
            values = diary.values(measure)
            # None at all is an absence, and is judged as one.
            short = check.less & (values < low) & (values > 0) & diary.complete(measure)
            sizes = self._size(measure, values, low, high) / check.least
            np.fmax(largest, sizes, out=largest, where=short | (check.more & (values > high)))
        return largest

    @functools.cached_property
    def _alert_factor(self) -> float:
        """How many times its check's least size an alert needs. All share one allowance."""
        in_runs = not self._known.periods.are_cases
        return alert_size(self.sizes(self._known, 0.1), 1.0, self._share, in_runs=in_runs)

    def _size(self, measure: Measure, amount: Any, low: float, high: float) -> Any:
        """How many times `amount` lies outside a usual range.

        Both are padded, so that small things stay small: two minutes at the door against eight
        seconds are little in a log whose events take an hour.
        """
        above, below = (3, 1) if measure.statistic == "count" else (self._usual_length,) * 2
        return np.maximum((amount + above) / (high + above), (low + below) / (amount + below))

    def _judge(self, period: JudgedPeriod, measure: Measure, own: np.ndarray) -> Finding | None:
        """The figure of the events at the positions `own`."""
        counted, check = measure.statistic == "count", self._checks.get(measure, _UNCHECKED)
        amount = _figure(period, measure, own)
        by_weekday = not (measure.at_night or measure.statistic == "longest")
        weekdays = period.presence.weekdays_of(measure.label) if by_weekday else ()
        others = period.habits.sample(measure, weekdays).without(period.held)
        if check is not _UNCHECKED and len(others) and not period.is_case:
            others = self._apart(period, measure, weekdays, amount, others)
        if len(others) < _FEWEST_VALUES:
            return None
        usual = usual_range(others)
        more = amount > usual.high
        less = amount < usual.low and _can_be_low(period, measure)
        if not (less or (more and _can_be_high(period, measure, own, others))):
            return None
        standing = Standing(amount, _comparable(measure, others) if more else others, counted)
        size = self._size(measure, amount, standing.usual.low, standing.usual.high) / check.least
        large = size > 1 and (check.more if more else check.less)
        skipped = check.each and less and np.mean(others == usual.low) >= _STEADY
        alerts = skipped or (large and size > self._alert_factor * (1 + 1e-6))
        # One dose where there are always two is as low as a count can be, and has to pass.
        bar = UNLIKELY if counted and not more else UNLIKELY_AMOUNT
        limit = period.label_limit(bar)
        if alerts or (large and measure.at_night):
            limit = period.limit(1 if alerts else _NOTEWORTHY)
        elif counted and measure.at_night:
            return None
        if (chance := standing.chance()) > limit:
            return None
        if measure.statistic == "longest":
            usual = _usual_event(period, measure.label, amount, others)
        reason = standing.reason(period.others(len(standing.others), weekdays))
        weight = max(math.log2(self._size(measure, amount, usual.low, usual.high)), 0.01)
        claim = _claim(period, measure, own, amount=amount, usual=usual, weekdays=weekdays)
        return finding(claim, chance, reason, bar, weight, alerts=alerts)

    def _apart(
        self, period: JudgedPeriod, measure: Measure, days: tuple, amount: float, others: np.ndarray
    ) -> np.ndarray:
        """The `others`, less the neighbouring days that would hide a large trouble."""
        middle, least = others[len(others) // 2], self._checks[measure].least * self._alert_factor
        if not self._size(measure, amount, middle, middle) > least:
            return others
        alike = (self._values(measure) - middle) / (amount - middle) > 0.5
        if (held := period.held.widened(alike)) == period.held:
            return others
        apart = period.habits.sample(measure, days).without(held)
        usual = usual_range(apart if len(apart) else others)
        return apart if self._size(measure, amount, usual.low, usual.high) > least else others


def _checks(setup: Setup, known: Diary) -> Iterator[tuple[Measure, Check]]:
    """Those of the watched labels or, where the domain has no concern, of the commonest."""
    watchlist, checks = setup.watchlist, {}
    if not watchlist.has_concerns:
        commonest = np.argsort(-known.sizes, kind="stable")[:_MOST_LABELS].tolist()
        either = Check(True, not known.periods.are_cases, LEAST_SIZE)
        usual = (
            own for own in commonest if known.has_any([own])[known.whole].sum() > FEWEST_PERIODS
        )
        checks = {label: either for label in usual if label not in watchlist.ignored}
    for label, watched in watchlist.watched.items():
        checks[label] = Check(watched.more, watched.less, LEAST_WATCHED_SIZE)
    for label, check in checks.items():
        concern = watchlist.watched.get(label)
        if label == setup.scheme.sleep and (known.bed != NONE).any():
            yield Measure(label, "total", at_night=True), check
        elif concern and concern.at_night:
            yield Measure(label, "count", at_night=True), check
        else:
            yield Measure(label, "count"), check._replace(each=bool(concern and concern.each))
            yield Measure(label, "longest"), check._replace(less=False)


def _figure(period: JudgedPeriod, measure: Measure, own: np.ndarray) -> float:
    if measure.statistic == "count":
        return period.record.acts.count(own)
    rows = np.append(own, period.told.naps_of(measure, period.index))
    return float(period.told.timeline.seconds[rows].sum())


def _partly_elsewhere(period: JudgedPeriod, measure: Measure, own: np.ndarray) -> Finding | None:
    """A night with an hour or more out of bed, if few have as much. Its length may be usual."""
    told, known = period.told, period.known
    elsewhere = told.timeline.length[told.naps_of(measure, period.index)].sum()
    if elsewhere < HOUR or not told.complete(measure)[period.index]:
        return None
    others = period.habits.sample(measure, ()).without(period.held)
    amount = _figure(period, measure, own)
    naps, owners = known.night_naps
    as_much = np.bincount(owners, known.timeline.length[naps], len(known.periods)) >= HOUR
    alike = int(np.sum(as_much & period.peers()))
    chance = (alike + 0.5) / (len(others) + 1)
    if len(others) < _FEWEST_VALUES or math.isnan(amount) or chance > period.limit(_NOTEWORTHY):
        return None
    night = _claim(period, measure, own, amount=amount, usual=usual_range(others))
    reason = f"{alike} of {len(others)} other nights had an hour of it elsewhere"
    return finding(PartlyElsewhere(**vars(night)), chance, reason, _NOTEWORTHY)


def _comparable(measure: Measure, values: np.ndarray) -> np.ndarray:
    """A day's high count is set against the days that have any: mere presence is an event."""
    is_daily_count = measure.statistic == "count" and not measure.at_night
    return values[values > 0] if is_daily_count and values.any() else values


def _can_be_high(
    period: JudgedPeriod, measure: Measure, own: np.ndarray, others: np.ndarray
) -> bool:
    if measure.at_night or measure.statistic == "longest":
        return True
    if measure.statistic == "count":
        present = others[others > 0]
        if len(present) < _FEWEST_VALUES:  # With few precedents, it must be far beyond them.
            return period.record.acts.count(own) >= 3 * present.max(initial=1)
        return period.record.acts.count(own) > usual_range(present).high
    # A day that starts one night at 0:20 and the next at 23:50 does not hold two nights' sleep.
    timeline = period.told.timeline
    beyond = timeline.end[own] - period.told.periods.end[period.index]
    return len(own) > 1 and not (2 * beyond > timeline.length[own]).any()


def _can_be_low(period: JudgedPeriod, measure: Measure) -> bool:
    """Only a final figure can be too low, and a case may be unfinished."""
    if period.is_case or not period.told.complete(measure)[period.index]:
        return False
    if measure.statistic == "longest" or (
        not measure.at_night and period.carries_over(measure.label)
    ):
        return False
    if measure.statistic == "count":  # A night in fewer parts is no news.
        return measure.label != period.setup.scheme.sleep
    if measure.label == period.setup.scheme.sleep and not measure.at_night:
        # A day's total leaves out what the nights at its two ends had of sleep out of bed.
        nights = period.told.night_naps[1] - period.index
        if np.isin(nights, (0, period.told.periods.kind is PeriodKind.DAY)).any():
            return False
    return _minds_less(period, measure.label)


def _minds_less(period: JudgedPeriod, label: int) -> bool:
    """Where a domain has concerns, a short time at anything else is no news."""
    concern = period.setup.watchlist.watched.get(label)
    return not period.setup.watchlist.has_concerns or bool(concern and concern.less)


def _usual_event(period: JudgedPeriod, label: int, seconds: float, longest: np.ndarray) -> Usual:
    """For what happens about once a period, such as the night's sleep, naps are not usual."""
    every = period.habits.habit(label, ()).durations.without(period.held)
    several = len(every) >= 1.6 * len(longest) and seconds > usual_range(every).high
    return usual_range(every if several else longest)


def _claim(period: JudgedPeriod, measure: Measure, own: np.ndarray, **fields: Any) -> Amount:
    counted, told = measure.statistic == "count", period.told
    naps = told.naps_of(measure, period.index).tolist()
    # A long night in one piece is told as any long event is.
    single = len(own) == 1 and not naps and own[0] in period.positions
    single = single and fields["amount"] > fields["usual"].high
    if measure.at_night and (counted or not single):
        bed, rise = told.bed[period.index], told.rise[period.index]
        fields["night"] = period.record.moment(told.timeline.start[bed] - 12 * HOUR).date()
        period = dataclasses.replace(period, positions=range(bed, rise + 1))
    fields |= period.about(own)
    if not counted:
        fields |= {"naps": naps, "elsewhere": float(told.timeline.seconds[naps].sum()) or None}
        return Duration(**fields, repeats=len(own), total=len(own) > 1)
    fields["last_start"] = period.record.start(own[-1])
    fields["rows"] = len(own) if len(own) > fields["amount"] else None
    return Count(**fields, not_yet=not measure.at_night and period.stops_early)
