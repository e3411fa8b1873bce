"""From a series to events: the learned programs that hold in each window, on one scale."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from narrative import EventLog
from narrative.history.timeline import DAY, HOUR
from truce_jax.captioning.captioner import Captioner
from truce_jax.captioning.chart import FEWEST_POINTS
from truce_jax.captioning.metrics.grid import MEAN, Grid
from truce_jax.claims import THIRDS, WHOLE, Claim
from truce_jax.series import scaling
from truce_jax.series.profile import Profile

# A window's event is the first of these with a program that holds.
_PROGRAMS = {
    "rise": (Claim("increase", WHOLE), Claim("ends_higher", WHOLE)),
    "fall": (Claim("decrease", WHOLE), Claim("ends_lower", WHOLE)),
    "peak": tuple(Claim("peak", third) for third in THIRDS),
    "dip": tuple(Claim("dip", third) for third in THIRDS),
    "swing": (Claim("volatile", WHOLE),),
    "flat": (Claim("flat", WHOLE),),
}
OTHER = "other"
LABELS = (*_PROGRAMS, OTHER)
UNSEEN = -1
_LIKELY = 0.5


@dataclasses.dataclass(frozen=True, eq=False)
class Events:
    """Arrays [the grid's periods, windows]."""

    grid: Grid
    labels: np.ndarray  # into LABELS; UNSEEN where values are missing
    changes: np.ndarray  # from the window's first slot to its last

    @classmethod
    def of(cls, grid: Grid, captioner: Captioner, axis: scaling.Axis) -> "Events":
        size = grid.calendar.window
        means = grid.at(grid.slots_of(np.array(grid.periods)))[MEAN]
        windows = means.reshape(len(means), -1, size)
        labels, changes = np.full(windows.shape[:2], UNSEEN), np.full(windows.shape[:2], np.nan)
        for n in range(windows.shape[1]):
            known = ~np.isnan(windows[:, n])
            due = known.sum(0) >= len(grid.recorded) / 2  # not a weekend, or a closing hour
            whole = known[:, due].all(1)
            if due.sum() >= FEWEST_POINTS and whole.any():
                values = windows[whole, n][:, due]
                labels[whole, n] = _labels(values, captioner, axis)
                changes[whole, n] = values[:, -1] - values[:, 0]
        return cls(grid, labels, changes)

    def row(self, period: int) -> int:
        return period - self.grid.periods.start

    def starts(self, periods: np.ndarray) -> np.ndarray:
        """Each window's start on the miner's clock, which knows days and hours alone.

        A day keeps its own hours. Any other period stands as a day, with an hour for each window.
        """
        calendar, count = self.grid.calendar, self.labels.shape[1]
        hours = np.arange(count) * HOUR
        if calendar.period == "day":
            hours = np.arange(count) * (DAY // count) + calendar.origin
        return np.add.outer(periods * DAY, hours)

    def log(self, periods: np.ndarray) -> EventLog:
        labels = self.labels[periods - self.grid.periods.start]
        seen = labels != UNSEEN
        return event_log(self.starts(periods)[seen], labels[seen], LABELS)


def event_log(starts: np.ndarray, labels: np.ndarray, names: Sequence[str]) -> EventLog:
    return EventLog(
        starts=starts.astype("datetime64[us]"),
        ends=np.full(len(starts), "NaT", "datetime64[us]"),
        labels=labels.astype(np.int32),
        label_names=tuple(names),
        subjects=np.zeros(len(starts), np.int32),
    )


def holds_of_points(label: str, values: np.ndarray, axis: scaling.Axis) -> bool:
    """Whether a window's event is true of its raw points, and not just of its slots' means."""
    if label == OTHER or len(values) < FEWEST_POINTS:
        return False
    profile = Profile(scaling.to_axis(values[None], axis))
    return any(claim.holds(profile)[0] for claim in _PROGRAMS[label])


def _labels(values: np.ndarray, captioner: Captioner, axis: scaling.Axis) -> np.ndarray:
    truths = dict(zip(captioner.programs, captioner.truths(values, axis=axis).T, strict=True))
    profile = Profile(scaling.to_axis(values, axis))
    holding = np.zeros((len(LABELS), len(values)), bool)
    holding[-1] = True
    for n, programs in enumerate(_PROGRAMS.values()):
        for claim in set(programs) & set(truths):
            holding[n] |= (truths[claim] >= _LIKELY) & claim.holds(profile)
    return holding.argmax(0)
