"""What an overview must not miss: an emergency, a habit that stopped, and the end of activity."""

from collections.abc import Sequence

import numpy as np

from narrative.claims.findings import Finding
from narrative.claims.overviews.landmarks import ActivityEnds, Occurred, Stopped
from narrative.claims.overviews.scopes import WholeDays
from narrative.data.times import DAY, date_of
from narrative.history.coverage import Rhythm
from narrative.history.record import LONGEST_TROUBLE
from narrative.noticing.overviews.changes import FEWEST_DAYS_A_SIDE

_SHORTEST_END = 2 * DAY  # One day without a sign of life is an alert in that day's own text.
_EXAMPLES = slice(-3, None)


def occurred(scope: WholeDays, code: int) -> Finding:
    positions = scope.diary.events(code)[0]
    dates = tuple(map(date_of, np.unique(scope.diary.timeline.start[positions] // DAY)))
    labels = scope.names(code)
    return Finding(Occurred(scope=scope, labels=labels, examples=positions[_EXAMPLES], dates=dates))


def activity_ends(scope: WholeDays) -> ActivityEnds | None:
    """Where the log runs on without the subject for longer than any ordinary silence."""
    timeline, owned = scope.diary.timeline, scope.diary.periods.owned
    others = scope.record.domain.others.codes(timeline.labels)
    own = owned.start + np.flatnonzero(~np.isin(timeline.label[owned], others))
    if not len(own):
        return None
    last, until = int(own[-1]), int(timeline.start.max())
    if (silent := until - timeline.end[own].max()) < _SHORTEST_END:
        return None
    if silent <= Rhythm(timeline, slice(owned.start, last + 1)).longest_silence.max():
        return None
    later = dict.fromkeys(timeline.label[last + 1 : owned.stop].tolist())
    return ActivityEnds(
        scope=scope,
        labels=scope.names(*later),
        examples=sorted({last, owned.stop - 1}),
        time=scope.record.start(last),
        until=date_of(until // DAY),
    )


def stopped(
    scope: WholeDays, codes: Sequence[int], level: float, concern: str | None = None
) -> Finding | None:
    """Labels that have been absent for a week or more, and twice as long as ever before."""
    diary = scope.diary
    present = diary.has_any(codes)
    days = np.flatnonzero(present[diary.whole])
    if len(days) < FEWEST_DAYS_A_SIDE:
        return None
    first, last = np.flatnonzero(present)[[0, -1]]
    share = len(days) / int(diary.whole[first : last + 1].sum())
    since = int(diary.attended[last + 1 :].sum())  # Its absence may itself leave gaps in them.
    chance = (1 - share * len(days) / (len(days) + 1)) ** since
    if since < max(LONGEST_TROUBLE, 2 * (np.diff(days).max() - 1)) or chance > level:
        return None
    positions = np.sort(np.concatenate([diary.events(code)[0] for code in codes]))
    claim = Stopped(
        scope=scope,
        labels=scope.names(*codes),
        examples=positions[_EXAMPLES],
        concern=concern,
        first=scope.record.start(positions[0]).date(),
        last=scope.record.start(positions[-1]).date(),
        share=share,
        days_since=since,
    )
    reason = f"recorded on {len(days)} whole days, and on none of the last {since} days"
    return Finding(claim, probability=chance, reason=reason, weight=0, harm=share**0.25)
