"""A series as a chart would show it: its known points, placed in time and on an axis."""

import functools
import itertools
from collections.abc import Iterator

import numpy as np

from narrative.claims.claim import unstated
from narrative.claims.series import SeriesClaim
from narrative.data.series import Series
from narrative.errors import InputError
from truce_jax.captioning import choosing, inputs
from truce_jax.captioning.repertoire import Assessment, Repertoire, reduced
from truce_jax.patterns import Claim
from truce_jax.series import scaling
from truce_jax.series.points import FEWEST_POINTS, KnownPoints
from truce_jax.series.profile import Profile

# numpy's unit, how many of it make a period, and how far into one 1970 began: on a Thursday.
PERIODS = {
    "day": ("D", 1, 0),
    "week": ("D", 7, 3),
    "month": ("M", 1, 0),
    "quarter": ("M", 3, 0),
    "year": ("Y", 1, 0),
}


class Chart(KnownPoints):
    """What the paper's model reads of a series, and what its claims are checked against."""

    def shows(self, claim: Claim) -> bool:
        """The check: whether the series' own values bear `claim` out."""
        return bool(choosing.holds(claim, self.profile)[0])

    @functools.cached_property
    def heights(self) -> np.ndarray:
        """[1, T], from 0 to 100."""
        return scaling.to_axis(self.values, self.axis)[None]

    @functools.cached_property
    def profile(self) -> Profile:
        return Profile(self.heights, self.positions)

    @functools.cached_property
    def reductions(self) -> np.ndarray:
        """The model's input, [len(Reduction), 1, POINTS]."""
        shape = (len(scaling.Reduction), 1, scaling.POINTS)
        return np.broadcast_to(reduced(self.heights, self.positions), shape)


class Shown(SeriesClaim):
    """What a caption claims: that a pattern occurs at a place."""

    kind = "pattern"
    pattern: str
    locate: str
    words: str = unstated()
    truth: float = unstated()

    def holds(self) -> bool:
        return Chart(self.series, self.axis).shows(Claim(self.pattern, self.locate))


def shown(
    repertoire: Repertoire,
    chart: Chart,
    truth: np.ndarray,
    salience: np.ndarray,
    top: int,
    lang: str,
) -> Iterator[Shown]:
    """The claims of the programs that are to be spoken."""
    for index in choosing.choose(repertoire.programs, salience, top, chart.shows):
        program = repertoire.programs[index]
        places = program.claim.evidence(chart.profile, chart.values)
        yield Shown(
            series=chart.series,
            axis=chart.axis,
            quotes=tuple(chart.rows[list(places)].tolist()),
            words=program.text(lang),
            truth=float(truth[index]),
            **program.claim._asdict(),
        )


def assess_charts(repertoire: Repertoire, charts: list[Chart]) -> Assessment:
    """Nothing is believed of a chart with too few points."""
    truth = np.zeros((len(charts), len(repertoire.programs)), np.float32)
    salience = np.full_like(truth, -np.inf)
    if long := [n for n, chart in enumerate(charts) if len(chart) >= FEWEST_POINTS]:
        reductions = np.concatenate([charts[n].reductions for n in long], axis=1)
        truth[long], salience[long] = repertoire.assess(reductions)
    return Assessment(truth, salience)


def windows(series: Series, window: int | str) -> list[Series]:
    """Consecutive stretches of so many points, or the periods of the calendar that have a row.

    A rest of points that is too short to caption joins the last stretch.
    """
    if isinstance(window, str):
        starts = _period_starts(series, window)
    else:
        size = inputs.checked_count("window", window, FEWEST_POINTS)
        starts = list(range(0, max(len(series) - FEWEST_POINTS + 1, 1), size))
    return [series.take(slice(*ends)) for ends in itertools.pairwise([*starts, len(series)])]


def _period_starts(series: Series, period: str) -> list[int]:
    if period not in PERIODS:
        raise InputError(
            f"window is {period!r}: give a number of points, or one of {', '.join(PERIODS)}"
        )
    if series.times is None:
        raise InputError(
            f"{series.name!r} has no dates to cut into {period}s: give the window as a number of "
            "points, or name the column of times"
        )
    unit, length, shift = PERIODS[period]
    numbers = (series.times.astype(f"datetime64[{unit}]").astype(np.int64) + shift) // length
    starts = [0, *(np.flatnonzero(np.diff(numbers)) + 1).tolist()]
    if len(starts) == len(series) > 1:
        raise InputError(f"no {period} of {series.name!r} has two points: give a longer window")
    return starts
