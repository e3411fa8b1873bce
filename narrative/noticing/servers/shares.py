"""Errors as a rising share of the lines, whether at once or over days."""

import numpy as np

from narrative.analysis.spans import joined
from narrative.claims.findings import Finding, alert_if
from narrative.claims.servers.signs import Burst, ErrorShare
from narrative.data.times import DAY
from narrative.history.feed import ENOUGH_HISTORY, REFERENCE_DAYS, Feed
from narrative.noticing.servers.weighing import HABIT, chance_of_share, lines_in, weighed

_TIMES_USUAL = 2
_TIMES_FOR_ALERT = 5
_LEAST_ERRORS = 5
_LEAST_OTHER_LINES = 20  # With fewer, a burst of errors is bound to be most of the lines.
_DAILY_BAR = 1e-4  # one test a day
_PAUSES_TO_END = 5  # mean pauses without an error, as for a burst


def as_share(burst: Burst, repeats_others: bool) -> ErrorShare | None:
    """A burst of errors of all kinds as a share of the lines, if that share rose too."""
    feed, stop = burst.feed, burst.end + 1
    low, high = feed.window(burst.start)
    around = np.array([low, stop]), np.array([burst.start, max(high, stop)])
    total, others = int(feed.lines(burst.start, stop)), feed.lines(*around).sum()
    if total - burst.amount < _LEAST_OTHER_LINES or not others:
        return None
    known, most = (feed.lines(*around, own).sum() for own in (feed.errors, feed.possible_errors))
    if burst.amount < _TIMES_USUAL * most / others * total:
        return None
    usual, days = most / others, feed.other_days(burst.start)
    if days.size and feed.history(burst.start) >= ENOUGH_HISTORY:
        errors = feed.lines(days[0], days[1], feed.possible_errors)
        usual = np.median(errors / feed.lines(*days).clip(1))
    if burst.amount <= usual * total:
        return None
    return ErrorShare.of(
        feed,
        burst.positions,
        over=burst.over,
        total=total,
        usual_share=float(usual),
        at_most=bool(most > known),
        repeats_others=repeats_others,
    )


def daily_rises(feed: Feed, told: list[Finding], usual_errors: np.ndarray) -> list[Finding]:
    """Days whose share of errors is far above that of a week or two before, bursts aside."""
    edges = feed.instant(np.append(feed.days, feed.days[-1] + 1) * DAY)
    days = edges[:-1], edges[1:]
    lines, errors = np.maximum(feed.lines(*days), 1), feed.lines(*days, usual_errors)
    unsure = errors > feed.lines(*days, feed.errors)
    left = feed.errors[~lines_in(told, len(feed.times))[feed.errors]]
    untold = feed.lines(*days, left)
    risen = []
    for day in np.flatnonzero(untold >= _LEAST_ERRORS).tolist():
        # The older half of the reference, so that a slow rise cannot drag the usual along.
        first = max(day - REFERENCE_DAYS, 0)
        older = slice(first, first + max((day - first) // 2, HABIT))
        if older.stop > day:
            continue
        usual = errors[older].sum() / lines[older].sum()
        typical = float(np.median(errors[older] / lines[older]))
        share, highest = untold[day] / lines[day], (errors[older] / lines[older]).max()
        if share >= _TIMES_USUAL * usual and share >= 1.5 * highest:
            expected = max(usual, 1 / lines[older].sum())
            chance = float(chance_of_share(untold[day], np.float64(lines[day]), expected))
            if chance < _DAILY_BAR:
                risen.append((day, chance, float(usual), typical, bool(unsure[older].any())))
    found: list[Finding] = []
    for run in joined(risen, lambda one: (one[0], one[0]), 1):
        usual, typical, at_most = run[0][2:]
        for day, chance, *_ in run:
            own = left[slice(*left.searchsorted(feed.times.searchsorted(edges[day : day + 2])))]
            start, end = feed.times[_spell(own, untold[day] / lines[day], usual)].tolist()
            first, stop = feed.times.searchsorted([start, end + 1])
            pause = (end - start) / len(own)
            sign = ErrorShare.of(
                feed,
                feed.errors[slice(*feed.errors.searchsorted([first, stop]))],
                over=day < len(lines) - 1 or bool(feed.end - end > _PAUSES_TO_END * pause),
                total=int(feed.lines(start, end + 1)),
                usual_share=typical,
                at_most=at_most,
                daily=True,
            )
            steep = untold[day] >= max(_TIMES_FOR_ALERT * usual * lines[day], 2 * _LEAST_ERRORS)
            found.append(weighed(sign, alert_if(steep), chance, _DAILY_BAR))
    return found


def _spell(errors: np.ndarray, share: float, usual: float) -> np.ndarray:
    """The first and last of the run of errors that is likeliest to have their raised `share`."""
    if not 0 < usual < share < 1:
        return errors[[0, -1]]
    order = np.arange(len(errors))
    gains = order * np.log(share / usual) + (errors - order) * np.log((1 - share) / (1 - usual))
    last = int((gains - np.minimum.accumulate(gains)).argmax())
    first = int(gains[: last + 1].argmin())
    # A run that leaves most of them out is not the day's trouble.
    return errors[[first, last] if 2 * (last - first + 1) > len(errors) else [0, -1]]
