"""A series as a chart would show it: its known points, placed in time and on an axis."""

import functools

import numpy as np

from narrative.reading import Series
from truce_jax.captioning.repertoire import Assessment, Repertoire, reduced
from truce_jax.captioning.results import Point
from truce_jax.claims import Claim
from truce_jax.series import scaling
from truce_jax.series.profile import Profile

FEWEST_POINTS = 3


class Chart:
    """Time runs from the first known point to the last. Indices count the known points only."""

    def __init__(self, series: Series, axis: scaling.Axis | None) -> None:
        self.series, self.axis = series, axis
        known = np.isfinite(series.values)
        self._rows = None if known.all() else np.flatnonzero(known)
        self.values = series.values if self._rows is None else series.values[self._rows]

    def __len__(self) -> int:
        return len(self.values)

    @functools.cached_property
    def rows(self) -> np.ndarray:
        """Each known point's row in the series."""
        return np.arange(len(self)) if self._rows is None else self._rows

    def index(self, point: Point) -> int:
        return int(np.searchsorted(self.rows, point.row))

    def point(self, index: int) -> Point:
        return Point.of(self.series, index if self._rows is None else int(self._rows[index]))

    def shows(self, claim: Claim) -> bool:
        """The check: whether the series' own values bear `claim` out."""
        return bool(claim.holds(self.profile)[0])

    @functools.cached_property
    def positions(self) -> np.ndarray | None:
        """Each point's place from 0 to 1, or None where they are evenly spaced."""
        clock = self.series.instants if self.series.times is not None else self.series.steps
        if self._rows is not None:
            clock = self._rows if clock is None else clock[self._rows]
        if clock is None:
            return None
        steps = np.diff(clock)
        if (steps == steps[0]).all():  # This includes points that all share one time.
            return None
        return (clock - clock[0]) / (clock[-1] - clock[0])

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


def assess_charts(repertoire: Repertoire, charts: list[Chart]) -> Assessment:
    """Nothing is believed of a chart with too few points."""
    truth = np.zeros((len(charts), len(repertoire.programs)), np.float32)
    salience = np.full_like(truth, -np.inf)
    if long := [n for n, chart in enumerate(charts) if len(chart) >= FEWEST_POINTS]:
        reductions = np.concatenate([charts[n].reductions for n in long], axis=1)
        truth[long], salience[long] = repertoire.assess(reductions)
    return Assessment(truth, salience)


def windows(series: Series, size: int) -> list[Series]:
    """Consecutive stretches of `size` points. A rest too short to caption joins the last."""
    starts = list(range(0, max(len(series) - FEWEST_POINTS + 1, 1), size))
    ends = [*starts[1:], len(series)]
    return [series.take(slice(*bounds)) for bounds in zip(starts, ends, strict=True)]
