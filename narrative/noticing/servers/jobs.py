"""Messages that come at regular times, and the times when they did not."""

import dataclasses

import numpy as np

from narrative.claims.findings import Finding, alert_if
from narrative.claims.servers.signs import MissedRuns, Silence
from narrative.data.log import Level
from narrative.data.times import DAY, HOUR, MINUTE, SECOND, weekday_of
from narrative.history.feed import ENOUGH_HISTORY, Feed
from narrative.history.timeline import grouped
from narrative.noticing.servers.weighing import HABIT, weighed

_PAUSES = (2 * SECOND, 5 * MINUTE)  # lines closer than this belong to one run
_SHORTEST = 10 * SECOND
_REGULAR_SHARE = 0.6  # A job that rests at weekends keeps its beat in four gaps of five.
_LEAST_BEATS, _LEAST_DAILY_BEATS = 6, 3
_GRACE = 10 * MINUTE
_TOLD_FOR = 7 * DAY  # After this, a job that stopped is taken to be retired.
_FREQUENT = 30 * MINUTE  # A more frequent job may skip a beat or two without an alert.


@dataclasses.dataclass(frozen=True, eq=False)
class Job:
    template: int
    positions: np.ndarray  # the first line of each run
    period: int
    beats: np.ndarray  # marks the gaps that last one period

    @property
    def slack(self) -> int:
        return _slack(self.period)


def find_jobs(feed: Feed) -> list[Job]:
    """The regular templates, or their wordings where several jobs share one. Trouble is no job."""
    often = (one for one in feed.timed.items() if len(one[1]) > _LEAST_DAILY_BEATS)
    return [job for template, lines in often for job in _jobs_of(feed, template, lines)]


def _jobs_of(feed: Feed, template: int, lines: np.ndarray) -> list[Job]:
    whole, own = _job(feed, lines, template), lines[~feed.saved[lines]]
    wordings = feed.wordings.codes[own]
    if len(own) == len(lines) and (wordings == wordings[0]).all():
        return [whole] if whole else []
    parts = (own[at] for _, at in grouped(wordings, _LEAST_DAILY_BEATS + 1))
    several = [job for part in parts if (job := _job(feed, part, template))]
    if whole is None or any(job.period != whole.period for job in several):
        return several
    # A job that says "GB" one night in place of "MB" has still run.
    runs = sum(len(job.positions) for job in several)
    return [whole] if runs <= len(whole.positions) else several


def missed_runs(feed: Feed, job: Job, silences: list[Silence]) -> list[Finding]:
    times = feed.times[job.positions]
    nexts = np.append(times[1:], max(feed.end, times[-1]))
    late = np.append(nexts[:-1] - times[:-1] > 1.5 * job.period, feed.end > times[-1] + job.period)
    if feed.earlier_only:
        late &= np.cumsum(np.append(0, job.beats)) >= _least_beats(job.period)
    # How late a run may be, by how much the others have wandered
    wander = int(np.abs(np.diff(times)[job.beats] - job.period).max())
    grace = min(2 * job.slack, 2 * wander + _GRACE)
    signs = []
    for run in np.flatnonzero(late).tolist():
        last = min(nexts[run] - grace, times[run] + max(_TOLD_FOR, 2 * job.period), feed.end)
        due = np.arange(times[run] + job.period, last + 1, job.period)
        due = due[_was_expected(feed, job, due, silences)]
        stopped = run == len(times) - 1
        # A loop that ran for a while and finished was never a standing job.
        fleeting = stopped and times[-1] - times[0] < min(DAY, (feed.end - feed.times[0]) / 2)
        if len(due) and not fleeting:
            sign = MissedRuns.of(
                feed,
                job.positions[run : run + 1],
                start=int(due[0]),
                end=int(due[-1]),
                amount=len(due),
                template=job.template,
                over=not stopped,
                wait=grace if stopped else 0,
                every=job.period / SECOND,
            )
            signs.append(sign)
    starts, chance = np.array([sign.start for sign in signs]), 1 / (int(job.beats.sum()) + 2)
    return [weighed(one, alert_if(_is_grave(feed, job, one, starts)), chance, 1) for one in signs]


def _is_grave(feed: Feed, job: Job, sign: MissedRuns, misses: np.ndarray) -> bool:
    # Until a log has shown another weekend, a job may simply rest on Saturday and Sunday.
    days = weekday_of(feed.day(np.array([sign.start, sign.end]))).tolist()
    rests = (
        days == [5, 6] and sign.end - sign.start < 2 * DAY and feed.history(sign.start) < 8 * DAY
    )
    return (
        (job.period >= _FREQUENT or sign.amount >= HABIT)
        and feed.history(sign.start) >= ENOUGH_HISTORY
        and feed.precedents(sign.start, misses) < HABIT
        and not rests
    )


def _slack(period: int) -> int:
    return min(period // 10, 3 * HOUR // 2) + SECOND


def _least_beats(period: int) -> int:
    """Gaps of whole days are less likely to be chance."""
    off = abs(period - round(period / DAY) * DAY)
    return _LEAST_DAILY_BEATS if period > DAY // 2 and off < HOUR // 2 else _LEAST_BEATS


def _job(feed: Feed, positions: np.ndarray, template: int) -> Job | None:
    # A run that is logged as a warning has still come.
    if np.mean(feed.levels[positions] < Level.WARNING) <= _REGULAR_SHARE:
        return None
    times = feed.times[positions]
    steps = np.diff(times)
    for pause in _PAUSES:
        opens = np.append(True, steps > pause)
        gaps = np.diff(times[opens])
        if len(gaps) < _LEAST_DAILY_BEATS:
            return None
        if 2 * np.count_nonzero(gaps >= max(_SHORTEST, 4 * pause)) <= len(gaps):
            continue  # Its median gap is too short for a period.
        period = int(np.partition(gaps, (len(gaps) - 1) // 2)[(len(gaps) - 1) // 2])
        beats = np.abs(gaps - period) <= _slack(period)
        if beats.sum() >= max(_least_beats(period), _REGULAR_SHARE * len(gaps)):
            return Job(template, positions[opens], _rounded(float(gaps[beats].mean())), beats)
    return None


def _rounded(period: float) -> int:
    """Schedules are set in round units, and the jitter of a few runs hides that."""
    for unit in (DAY, HOUR, MINUTE):
        if abs(round(period / unit) * unit - period) <= 0.02 * period:
            return round(period / unit) * unit
    return round(period / SECOND) * SECOND


def _was_expected(feed: Feed, job: Job, due: np.ndarray, silences: list[Silence]) -> np.ndarray:
    """Leaves out the times at which it does not run on other days, or nothing was recorded."""
    times = feed.times[job.positions]
    expected = due >= feed.start
    for silence in silences:
        if silence.end - silence.start > 2 * job.period:  # which already says as much
            expected &= (due < silence.start) | (due > silence.end)
    if job.period > DAY or not len(due):
        return expected
    reference = feed.reference(due, due)
    moments = due[:, None] + reference.shifts
    alive = reference.valid & (moments >= times[0] - job.slack) & (moments <= times[-1] + job.slack)
    ran = (reference.counts(times, due - job.period // 2, due + job.period // 2) > 0) & alive
    weekly = alive & reference.same_weekday
    expected &= ran.sum(axis=1) * 2 >= alive.sum(axis=1)
    return expected & ((ran & weekly).any(axis=1) | ~weekly.any(axis=1))
