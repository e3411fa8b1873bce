"""Which claims a report makes, the most important first."""

import dataclasses
import functools
from collections.abc import Iterator

import numpy as np

from narrative.analysis.drivers import BEFORE
from narrative.claims.claim import Claim
from narrative.claims.findings import Finding
from narrative.planning.planner import Message, Part
from truce_jax.transactions import claims
from truce_jax.transactions.claims import Against, MixAndRate, SegmentChange, SingleRow
from truce_jax.transactions.judgements import MOST
from truce_jax.transactions.review import Review, Segment

# These are judgements.
# A change of this share, among so many rows, is placed even if noise could explain it.
_LARGE, _MANY_ROWS = 0.25, 200
_BEYOND_ITS_SIZE = 1.5  # times a segment's share of the earlier total, or of a ratio's denominator
_ALL = 1.1  # A larger share of a change shows only that others cancelled it.
_NOTABLE = 0.05  # of the change, for a segment that moved the other way
_SLIGHT = 1.0  # percent, for the calendar
_MOST_PLACED, _MOST_PARTS = 3, 7


class Headline(Message):
    """The period's figure, and its changes."""


class Placed(Message):
    """Where a large change lies, though no segment stands out from the noise."""


class OtherWay(Message):
    """A segment that moved against the whole."""


@dataclasses.dataclass(frozen=True)
class Noticed:
    review: Review

    def parts(self) -> Iterator[Part | Claim | None]:
        review = self.review
        changes = (Against.of(review, one) for one in ("previous", "year_before"))
        yield Headline([Finding(one) for one in (claims.PeriodFigure.of(review), *changes) if one])
        yield claims.TargetGap.of(review)
        if review.change is not None:
            yield from self._explanations()
        yield claims.Standing.of(review)
        if review.periods.by_the_day:
            yield Against.of(review, "year_to_date")
        yield claims.Picked.of(review)

    def _explanations(self) -> Iterator[Part | Claim | None]:
        review, mix = self.review, self._mix
        calendar, change = claims.CalendarEffect.of(review), Against.of(review, "previous")
        if calendar and change and change.percent and abs(calendar.percent) >= _SLIGHT:
            yield calendar if abs(calendar.percent / change.percent - 1) <= MOST else None
        yield self._row
        yield mix if mix and mix.paradox else None
        along = [one for one in self.drivers if not self._opposes(one)]
        yield from along
        by_a_row = self._row is not None and self._row.percent >= 100 * MOST
        if not (self.drivers or by_a_row or (mix and mix.paradox)):
            placed = [*self._placed(), none] if (none := claims.NoDriver.of(review)) else []
            yield Placed(list(map(Finding, placed))) if len(placed) > 1 else none
        if against := self._other_way():
            yield OtherWay([Finding(against)])
        yield mix if mix and not mix.paradox else None

    @functools.cached_property
    def _row(self) -> SingleRow | None:
        return SingleRow.of(self.review)

    @functools.cached_property
    def drivers(self) -> list[SegmentChange]:
        """Those that moved with the whole come first. A huge row is no fault of its segment."""
        found, row = self._found(blamed=True), self._row
        if row:
            within = (one for one in found if one.segment.items() <= row.segment.items())
            excused = [one for one in within if 0 < MOST * (one.percent or 0) <= row.percent]
            found = [one for one in found if one not in excused]
        return sorted(found, key=self._opposes)

    def _found(self, *, blamed: bool) -> list[SegmentChange]:
        if not self.review.columns[0]:
            return []
        found = (one for one in self.review.search.found if one.blamed == blamed)
        return self._changes([self.review.named(one.segment) for one in found])

    def _changes(self, segments: list[Segment]) -> list[SegmentChange]:
        return [one for own in segments if (one := SegmentChange.of(self.review, own))]

    def _opposes(self, one: SegmentChange) -> bool:
        return one.change * (self.review.change or 0) < 0

    @functools.cached_property
    def _mix(self) -> MixAndRate | None:
        """Values that come and go would all count as mix, so their columns come last."""

        def merit(one: MixAndRate) -> tuple[bool, float]:
            weights = self.review.split(one.column)[1][1]
            return one.paradox, abs(one.mix) if weights.all() else -weights.size

        found = filter(None, (MixAndRate.of(self.review, one) for one in self.review.columns[0]))
        return max(found, key=merit, default=None)

    def _placed(self) -> list[SegmentChange]:
        """The values that each hold most of a large change, and far more than their size."""
        review, found = self.review, []
        if not (review.change and review.previous):
            return []
        rows = min(review.periods.total(one, "weight") for one in review.windows[:2])
        large = abs(review.change / review.previous) >= _LARGE and rows >= _MANY_ROWS
        for column in review.columns[0] * large:
            segments, sums = review.split(column)
            shares = review.parts(sums).change / review.change
            sizes = abs(sums[0 if review.measure.adds_up else 1, BEFORE])
            best = int(shares.argmax())
            if max(MOST, _BEYOND_ITS_SIZE * sizes[best] / sizes.sum()) <= shares[best] <= _ALL:
                found.append(segments[best])
        return sorted(self._changes(found), key=lambda one: -abs(one.change))[:_MOST_PLACED]

    def _other_way(self) -> SegmentChange | None:
        """One that stands out, or else the largest beside the first driver."""
        near = self.breakdown if self.drivers else self._found(blamed=False)
        least = _NOTABLE * abs(self.review.change or 0)
        against = (one for one in near if self._opposes(one) and abs(one.change) >= least)
        return max(against, key=lambda one: (one in self.drivers, abs(one.change)), default=None)

    @functools.cached_property
    def breakdown(self) -> list[SegmentChange]:
        """Segments that share no row: those that stand out, and then one column's largest."""
        review, parts = self.review, self.drivers + self._found(blamed=False)
        if not review.columns[0]:
            return []
        leads = [one.segment for one in (parts or self._placed())]
        segments, sums = review.split(next(iter(leads[0] if leads else review.columns[0])))
        taken = np.zeros(len(review.compared), bool)
        for one in parts:
            taken |= review.inside(one.segment, review.compared)
        order = np.argsort(-abs(review.parts(sums).change), kind="stable")[: 2 * _MOST_PARTS]
        apart = (segments[n] for n in order)
        free = [one for one in apart if not (taken & review.inside(one, review.compared)).any()]
        return parts + self._changes(free[: _MOST_PARTS - len(parts)])
