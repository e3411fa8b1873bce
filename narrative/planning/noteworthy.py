"""Which of a person's days are worth their notes.

Each detector speaks of what is rare for one label. A home has dozens of labels, so something is
rare on most days. The person's own history therefore sets how surprising a day has to be.
"""

import copy
import dataclasses
import functools
import math

import numpy as np

from narrative.claims.findings import Finding, Severity
from narrative.data.log import EventLog
from narrative.history.record import Record
from narrative.history.timeline import NONE
from narrative.noticing.events.comparison import Comparison
from narrative.noticing.events.setup import FEWEST_PERIODS
from narrative.noticing.events.weighing import coming_night, notice

# The share of whole days that may have an alert or a note. Days with a gap come on top, and are
# nearly a tenth of the real home's, so this keeps them all under one day in four.
_TOLD = 0.15
_LEAST_NOTED = 0.05  # the share that is left for notes, however many alerts there are
_FEWEST_DAYS = 30  # at which that share is more than a handful of days
_MOST_DAYS = 150  # that are judged to set the bar; they give the share to within three points


class Noteworthy:
    """One subject's bar. It is worked out when a day first has a note."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison

    def kept(self, found: list[Finding]) -> list[Finding]:
        """A day's findings if it has an alert or one note that clears the bar, and else none."""
        setup = self._comparison.setup
        if not found or setup.scheme.sleep == NONE or setup.options.threshold is not None:
            return found
        height = math.inf if self._comparison.periods.are_cases else _height(found)
        return found if height == math.inf or height >= self._bar else []

    @functools.cached_property
    def _bar(self) -> float:
        history = _own_history(self._comparison)
        if len(days := np.flatnonzero(history.told.whole)) < _FEWEST_DAYS:
            return 0.0
        days = days[np.linspace(0, len(days) - 1, min(len(days), _MOST_DAYS)).astype(int)]
        heights = np.sort([_height(_found(history, day)) for day in days.tolist()])
        alerts = np.isinf(heights).sum()
        told = max(int(_TOLD * len(days)), alerts + math.ceil(_LEAST_NOTED * len(days)))
        return float(heights[-told]) if told <= len(days) else 0.0


def _height(found: list[Finding]) -> float:
    """How far a day stands out."""
    if any(one.severity is Severity.ALERT for one in found):
        return math.inf
    return max((one.surprise for one in found), default=0.0)


def _found(history: Comparison, index: int) -> list[Finding]:
    period = history.judged(index, history.held_out(range(index, index + 1)))
    if period.presence.whole < FEWEST_PERIODS:
        return []
    return [*notice(history, period), *coming_night(history, period)]


def _own_history(comparison: Comparison) -> Comparison:
    """The routine's own days, set up to be judged as a log's are."""
    setup, known = comparison.setup, comparison.setup.known
    if known is comparison.record.timeline:
        return comparison
    ends = np.where(np.isnan(known.seconds), np.datetime64("NaT", "us"), known.end.astype("M8[us]"))
    log = EventLog(
        starts=known.start.astype("M8[us]"),
        ends=ends,
        labels=known.label.astype(np.int32),
        label_names=known.labels,
        subjects=known.owners.astype(np.int32),
        subject_names=known.subjects,
    )
    setup = copy.copy(setup)
    setup.known, setup.now = dataclasses.replace(known, row=np.arange(len(known))), None
    setup.record = Record(log, setup.known, comparison.record.domain)
    subject = known.bounds.searchsorted(comparison.known.periods.owned.start, "right") - 1
    return Comparison(setup, int(subject), None)
