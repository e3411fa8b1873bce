"""Something that stood out in a server's log."""

import dataclasses
import enum
import math

import numpy as np

from narrative.claims.findings import gravity
from narrative.data.log import Level
from narrative.data.times import DAY
from narrative.mining.binomial import probability_between
from narrative.noticing.findings import Finding

BAR = 1e-7  # A week of minutes for 100 templates is a million tests.
HABIT = 3  # What happened on this many reference days is a habit, and no alert.
_SMALLEST = 1e-300
_MANY_TRIALS = 1e9


class What(enum.Enum):
    BURST = enum.auto()  # of one template, or of all lines or all errors
    LINES = enum.auto()  # a few lines that are new, fatal or watched
    SHARE = enum.auto()  # errors were a larger share of the lines
    MISSED = enum.auto()  # a regular message did not come
    SILENCE = enum.auto()  # of the whole log, or of one common template
    ERRORS = enum.auto()  # a period's errors of one template, where nothing else tells them
    VOLUME = enum.auto()  # a period had far more or fewer lines than usual


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Sign:
    """Times are instants in microseconds, and positions are in the feed."""

    what: What
    start: int
    end: int
    positions: np.ndarray  # its lines; for something absent, the last line before
    count: int  # lines, or for `MISSED`, the times that it was due
    level: Level = Level.INFO
    template: int | None = None  # None where it is about several
    new: bool = False
    over: bool = True
    probability: float = BAR
    # A burst's usual lines a second; the usual share of errors; a job's seconds between runs; the
    # lines that a silence or a period usually holds; the reference days that had such `LINES`.
    # None where the log cannot tell.
    usual: float | None = None
    total: int = 0  # for `SHARE`, the lines of all levels
    wait: int = 0  # how long after its end it came to be known
    daily: bool = False  # a `SHARE` of a whole day
    repeats_others: bool = False  # its lines are mostly those of other signs

    @property
    def told_span(self) -> tuple[int, int]:
        """When periods tell it. A message that has stopped is old news after a day."""
        stopped = self.what is What.SILENCE and self.template is not None
        return self.start, min(self.end, self.start + DAY) if stopped else self.end + self.wait


@dataclasses.dataclass(frozen=True, kw_only=True)
class Weighed(Finding[Sign]):
    bar: float = BAR

    @property
    def surprise(self) -> float:
        """Severity counts most, then the level, and only then how improbable it was."""
        if self.severity is None:
            return 0.0
        absent = self.fact.what in (What.MISSED, What.SILENCE)
        level = Level.ERROR if absent else max(self.fact.level, Level.INFO)
        within = min(math.log2(1 + super().surprise), 9.9)
        return 50 * (gravity(self.severity) - 1) + 10 * level + within


def lines_in(found: list[Weighed], lines: int) -> np.ndarray:
    """For each of so many lines, whether one of the findings holds it."""
    told = np.zeros(lines, bool)
    for one in found:
        told[one.fact.positions] = True
    return told


def chance_of_count(counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Poisson's upper tail, as the limit of the binomial's."""
    return chance_of_share(counts, np.float64(_MANY_TRIALS), expected / _MANY_TRIALS)


def chance_of_share(
    counts: np.ndarray, trials: np.ndarray | np.float64, share: np.ndarray
) -> np.ndarray:
    most = np.asarray(trials)
    return np.maximum(probability_between(counts, most, most, share), _SMALLEST)
