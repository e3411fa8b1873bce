"""From the programs that the model believes, most salient first, to those that are said.

The check can only refuse a claim. It never adds one, and never changes their order.
"""

import functools
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from narrative.claims.claim import unstated
from narrative.claims.series import SeriesClaim
from narrative.data.series import Series
from truce_jax.captioning.repertoire import Repertoire
from truce_jax.claims import Claim
from truce_jax.claims.checks import VISIBLE, extreme
from truce_jax.claims.places import PLACES
from truce_jax.series.chart import Chart, by_shape, charts_of
from truce_jax.series.profile import Profile
from truce_jax.series.scaling import Axis


class Shown(SeriesClaim):
    """What a caption claims: that a pattern occurs at a place."""

    kind = "pattern"
    pattern: str
    locate: str
    words: str = unstated()
    truth: float = unstated()

    def holds(self) -> bool:
        (chart,) = charts_of([self.series], self.axis)
        return bool(holds(Claim(self.pattern, self.locate), chart.profile)[0])


def holds(claim: Claim, profile: Profile) -> np.ndarray:
    """The check, for each series of `profile`.

    Beside a boom or a spike, a stretch may look flat and yet have a course of its own, such as a
    rise from 1 to 48. So on a chart that is not flat throughout, a flat stretch holds only noise.
    A third may hold both the highest point and the lowest, and is then known by the more marked.
    """
    if sign := {"highest": 1, "lowest": -1}.get(claim.pattern):
        own, other = (extreme(profile, claim.locate, 1.0, way) for way in (sign, -sign))
        return (own > 0) & (own >= other)
    true = claim.holds(profile)
    if claim.pattern != "flat" or not true.any():
        return true
    own = profile.heights[profile.rows(profile.across(*PLACES[claim.locate].stretch))].astype(float)
    # Von Neumann's ratio is 2 for noise, and under 1 where neighbours correlate by over a half.
    orderly = (np.diff(own, axis=0) ** 2).sum(0) < own.var(0) * len(own)
    return true & ~(orderly & (profile.span >= VISIBLE))


def choose(repertoire: Repertoire, chart: Chart, salience: np.ndarray, top: int) -> np.ndarray:
    """Up to `top` programs for each series, padded with -1. None repeats or contradicts another.

    Series that put the same program forward are checked together. `salience` is overwritten.
    """
    top = min(top, len(repertoire.programs))
    chosen, said = np.full((len(salience), top), -1), np.zeros(len(salience), int)
    # A program may be put forward in many rounds, and is then checked only once, on every series.
    verdicts = functools.cache(lambda n: holds(repertoire.programs[n].claim, chart.profile))
    waiting, offers = np.arange(len(salience)), salience.argmax(1)
    while (offered := salience[waiting, offers] > -np.inf).any():
        waiting, offers = waiting[offered], offers[offered]
        for index in np.flatnonzero(np.bincount(offers)).tolist():
            some = waiting[offers == index]
            claim = repertoire.programs[index].claim
            some = some[verdicts(index)[some] if top > 1 else holds(claim, chart.profile.of(some))]
            if not len(some):
                continue
            chosen[some, said[some]] = index
            said[some] += 1
            salience[some[said[some] < top, None], repertoire.overlapping[index]] = -np.inf
        has_room = said[waiting] < top
        waiting = waiting[has_room]
        salience[waiting, offers[has_room]] = -np.inf
        offers = salience[waiting].argmax(1)
    return chosen


def shown(
    repertoire: Repertoire, series: Sequence[Series], axis: Axis | None, top: int, lang: str
) -> dict[int, list[Shown]]:
    """The claims that are to be spoken of each series that is long enough, by its number."""
    claims = defaultdict(list)
    for chart, truth, salience in repertoire.assess_charts(by_shape(charts_of(series, axis))):
        for own, chosen in enumerate(choose(repertoire, chart, salience, top).tolist()):
            number, profile = int(chart.numbers[own]), chart.profile.of(slice(own, own + 1))
            for index in (index for index in chosen if index >= 0):
                program = repertoire.programs[index]
                places = program.claim.evidence(profile, chart.values[own])
                claim = Shown(
                    series=series[number],
                    axis=axis,
                    quotes=tuple(map(chart.rows.item, places)),
                    words=program.text(lang),
                    truth=float(truth[own, index]),
                    **program.claim._asdict(),
                )
                claims[number].append(claim)
    return claims
