"""Each metric's own troubles, from which incidents are made."""

import dataclasses
import math
from collections.abc import Iterator, Sequence

import numpy as np

from narrative.analysis.spans import joined
from narrative.claims.claim import Claim
from narrative.claims.figures import Ending
from narrative.claims.findings import Finding
from narrative.claims.metrics import News, NoValues, Shift, Standing, StillShifted, Trend
from narrative.data.calendar import LENGTHS, Calendar
from narrative.noticing.metrics.metric import Metric, happenings
from narrative.noticing.metrics.spells import LAPSE, unbroken
from narrative.noticing.metrics.stretches import Stretch
from narrative.noticing.metrics.weights import chance, reweighed
from narrative.planning.incidents import Episode, episodes

_FLAPPING = 4  # spells, each within a quarter of a period of the next; a judgement


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class Trouble(Episode):
    """One metric's part in an incident."""

    metric: Metric
    over: bool
    asked: bool = True  # whether it touches the periods that are to be told
    remarks: Sequence[Claim] = ()

    @property
    def shifted(self) -> bool:
        return any(isinstance(claim, Shift) for claim in self.claims)

    @property
    def stretch(self) -> Stretch:
        return Stretch(self.metric, self.start, self.end, self.findings)

    def ending(self) -> Iterator[Ending]:
        """A stopped feed and an unsettled shift tell their own."""
        claims = [one.claim for one in self.findings]
        shifts = [one.lasted or 0 for one in claims if isinstance(one, Shift)]
        stopped = not self.over and len(claims) == 1 and isinstance(claims[0], NoValues)
        if not (stopped or (self.over and shifts and not any(shifts))):
            lasted = max(shifts, default=None)
            yield Ending(**self.stretch.about, over=self.over, lasted=lasted, found=self.findings)


def troubles_of(
    metric: Metric, calendar: Calendar, wanted: range | None, crowded: bool
) -> list[Trouble]:
    """Each spell is one trouble, and so is a whole slide."""
    ends = [-math.inf, math.inf]
    start, end = calendar.start_of(np.array([wanted.start, wanted.stop])) if wanted else ends
    length = LENGTHS[metric.grid.calendar.period]
    news = [f for f in metric.found if f.severity and not isinstance(f.claim, StillShifted)]
    gaps = [one for one in news if isinstance(one.claim, NoValues)]
    others = [one for one in happenings(news) if not isinstance(one.claim, NoValues)]
    groups = _spells(others, metric.grid.calendar, crowded)
    found = [_trouble(metric, group, group) for group in (*groups, *([gap] for gap in gaps))]
    for sign in (1, -1):
        slides = [f for f in metric.found if isinstance(f.claim, Trend) and f.claim.sign == sign]
        for slide in (one.findings for one in episodes(slides, _span, 3 * length)):
            if chances := [chance(f) for f in slide if f.severity and f.claim.end > start]:
                furthest = max(slide, key=lambda one: one.claim.sign * one.claim.value)
                found.append(_trouble(metric, slide, [reweighed(furthest, min(chances))]))
    # A record is no episode, but one that has just been set belongs in any list of them.
    if all(one.over for one in found):
        last = metric.readings.times[-1]
        fresh = [f for f in news if isinstance(f.claim, Standing) and f.claim.end > last]
        found += [_trouble(metric, [one], [one]) for one in fresh[:1]]
    return [
        dataclasses.replace(one, asked=one.start < end and one.end + (not one.over) > start)
        for one in found
    ]


def _spells(found: list[Finding[News]], calendar: Calendar, crowded: bool) -> list[list[Finding]]:
    """A lone metric that keeps coming and going has one trouble.

    Among many metrics, each of those spells may belong to another incident, and so may a rise and
    the fall beside it.
    """
    lapse, near = LAPSE * calendar.slot_length, LENGTHS[calendar.period] / 4
    if crowded:
        sides = ([one for one in found if one.claim.sign == sign] for sign in (1, 0, -1))
        return [spell for side in sides for spell in unbroken(side, _span, lapse, near)]
    groups = []
    for close in joined(found, _span, max(near, lapse)):
        spells = unbroken(close, _span, lapse, near)
        groups += spells if len(spells) < _FLAPPING else [close]
    return groups


def _span(finding: Finding[News]) -> tuple[int, int]:
    claim = finding.claim
    return claim.since if isinstance(claim, Trend) else claim.start, claim.end


def _trouble(metric: Metric, found: Sequence[Finding], told: Sequence[Finding]) -> Trouble:
    claims, last = [one.claim for one in found], metric.readings.last
    end = max(claim.end for claim in claims)
    over = end <= last if isinstance(claims[0], Standing) else all(one.over for one in claims)
    if not (over or isinstance(claims[-1], NoValues)):
        end = last
    return Trouble(told, min(_span(one)[0] for one in told), end, 1.0, metric=metric, over=over)
