"""Unusual levels, spikes and shifts: located by their scores, then confirmed on the raw points."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from narrative.noticing.tails import usual_range
from narrative.plan import Usual
from truce_jax.captioning.metrics import robust
from truce_jax.captioning.metrics.departures import SPIKE_SIDE, Departures
from truce_jax.captioning.metrics.findings import Finding, Reading
from truce_jax.captioning.metrics.grid import HIGH, LOW, Grid
from truce_jax.captioning.metrics.peers import FEWEST, Peers

_MOST_SPIKES = 3
_LEAST_SCORE = 1.5


class Levels:
    """The candidates of one period, however likely."""

    def __init__(self, grid: Grid, peers: Peers, departures: Departures) -> None:
        self.grid, self.peers, self.departures = grid, peers, departures
        self.period, self.size = departures.period, grid.calendar.slots
        self.opening = self.period * self.size

    def findings(self) -> list[Finding]:
        found = [find(sign) for sign in (1, -1) for find in (self._level, self._shift)]
        return [one for one in (*found, *self._spikes(1), *self._spikes(-1)) if one]

    def _level(self, sign: int) -> Finding | None:
        length, slot, score = self.departures.strongest("level", sign)
        if score < _LEAST_SCORE:
            return None
        margin = self.departures.margin
        residual = sign * self.departures.residual[margin : margin + self.size]
        height = float(robust.mean(residual[slot : slot + length]))
        first, stop = _widest(np.nan_to_num(residual - 0.4 * height), slot, slot + length)
        known = np.flatnonzero(~np.isnan(residual[first:stop])) + first + self.opening
        slots = range(int(known[0]), int(known[-1]) + 1)
        return self._level_over(slots, sign, self.departures.chance("level", score))

    def _level_over(self, slots: range, sign: int, probability: float) -> Finding | None:
        value, means = _mean(self.grid, slots), self._means(slots, self.departures.peers)
        if not _beyond(value, means, sign):
            return None
        # Before a lasting shift, the old level is not unusual for differing from the new one.
        earlier = sign * (value - self._means(slots, self.peers.earlier(self.period)))
        excess = sign * (value - np.median(means))
        if len(earlier) >= FEWEST and np.quantile(earlier, 5 / 6) < excess / 3:
            return None
        return self._finding(
            "high" if sign > 0 else "low",
            slots,
            probability=probability,
            reason=f"its mean is {value:.6g}; {self._sample(means)}",
            value=value,
            evidence=(self._extreme(slots, sign),),
            **self._usual(means),
        )

    def _spikes(self, sign: int) -> Iterator[Finding | None]:
        way = "spike" if sign > 0 else "dip"
        scores = self.departures.row(way).copy()
        for _ in range(_MOST_SPIKES):
            place = int(scores.argmax())
            score, slot = float(scores[place]), self.opening + place
            if score < _LEAST_SCORE:
                return
            scores[max(place - SPIKE_SIDE, 0) : place + SPIKE_SIDE + 1] = 0
            slots, chance = range(slot, slot + 1), self.departures.chance(way, score)
            yield self._spike(slots, sign, chance) or self._level_over(slots, sign, chance)

    def _spike(self, slots: range, sign: int, probability: float) -> Finding | None:
        """None where the curve itself shows no spike, as when a usual one fails to come."""
        point, place = self._extreme(slots, sign), slots.start - self.opening
        sides = [
            self.grid.values[self.grid.points(first, first + SPIKE_SIDE)]
            for first in (slots.start - SPIKE_SIDE, slots.stop)
        ]
        heights = [sign * (point.value - np.median(side)) for side in sides if len(side)]
        if not heights or min(heights) < self.departures.height(sign, place) / 2:
            return None
        around = float(np.median(np.concatenate(sides)))
        curves = self.peers.curves(self.period, self.departures.peers)
        tops = curves[HIGH if sign > 0 else LOW, :, place]
        tops = np.sort(tops[~np.isnan(tops)])
        # The usual range is quoted only if the point is well clear of it.
        usual = _beyond(point.value - (point.value - around) / 3, tops, sign)
        return Finding(
            label="spike" if sign > 0 else "drop",
            slots=slots,
            start=point.time,
            end=point.time,
            probability=probability,
            reason=f"it is {point.value:.6g}, and the median around it is {around:.6g}"
            + (f"; {self._sample(tops)}" if usual else ""),
            value=point.value,
            evidence=(point,),
            **(self._usual(tops) if usual else {"before": around}),
        )

    def _shift(self, sign: int) -> Finding | None:
        length, place, score = self.departures.strongest("shift", sign)
        if score < _LEAST_SCORE:
            return None
        margin, residual = self.departures.margin, self.departures.residual
        first = margin + place - length
        cut, step = _change_point(sign * residual[first : first + 2 * length])
        slot = self.opening + place - length + cut
        if step <= 0 or slot // self.size != self.period:
            return None  # It is the next period's, or the last one's.
        last = int(self.grid.slot[-1])
        last = min(last, self.opening + self.size - 1) if self.peers.earlier_only else last
        length = min(length, slot - int(self.grid.slot[0]), last + 1 - slot)
        slots = range(slot, slot + length)
        value, before = _mean(self.grid, slots), _mean(self.grid, range(slot - length, slot))
        sides = (self.grid.points(first, first + length) for first in (slot - length, slot))
        if length < 2 or any(side.stop - side.start < 2 for side in sides):
            return None
        against: dict[str, Any] = {"before": before}
        reason = f"its mean went from {before:.6g} to {value:.6g}"
        if not 0.7 < sign * (value - before) / step < 1.4:  # The cycle hides or inflates it.
            means = self._means(slots, self.peers.earlier(self.period))
            if not _beyond(value, means, sign):
                return None
            against, reason = self._usual(means), f"its mean is {value:.6g}; {self._sample(means)}"
        return self._finding(
            "shift up" if sign > 0 else "shift down",
            slots,
            probability=self.departures.chance("shift", score),
            reason=reason,
            value=value,
            **against,
        )

    def _finding(self, label: str, slots: range, **details: Any) -> Finding:
        start, end = self.grid.edge(slots.start), self.grid.edge(slots.stop)
        return Finding(label=label, slots=slots, start=start, end=end, **details)

    def _means(self, slots: range, peers: np.ndarray) -> np.ndarray:
        """The peers' means over the same stretch, sorted."""
        moved = [
            range(slots.start + by, slots.stop + by)
            for by in ((peers - self.period) * self.size).tolist()
        ]
        own = range(self.opening, self.opening + self.size)
        apart = [one for one in moved if one.stop <= own.start or one.start >= own.stop]
        means = np.array([_mean(self.peers.grid, one) for one in apart])
        return np.sort(means[~np.isnan(means)])

    def _usual(self, ordered: np.ndarray) -> dict[str, Any]:
        return {"usual": _usual_range(ordered), "weekdays": self.peers.weekdays(self.period)}

    def _sample(self, ordered: np.ndarray) -> str:
        return (
            f"{len(ordered)} other {self.grid.calendar.period}s have from {ordered[0]:.6g} to "
            f"{ordered[-1]:.6g} at that time"
        )

    def _extreme(self, slots: range, sign: int) -> Reading:
        points = self.grid.points(slots.start, slots.stop)
        point = points.start + int((sign * self.grid.values[points]).argmax())
        return Reading(self.grid.moment(point), float(self.grid.values[point]))


def _mean(grid: Grid, slots: range) -> float:
    values = grid.values[grid.points(slots.start, slots.stop)]
    # Clipped, since rounding can take the mean of equal values away from them.
    return float(np.clip(values.mean(), values.min(), values.max())) if len(values) else np.nan


def _usual_range(ordered: np.ndarray) -> Usual:
    """Peers that were themselves far out, by Tukey's fences, do not widen it."""
    low, high = np.quantile(ordered, [0.25, 0.75], method="nearest")
    reach = 3 * (high - low) or np.inf
    kept, usual = (
        ordered[(ordered >= low - reach) & (ordered <= high + reach)],
        usual_range(ordered),
    )
    return Usual(low=max(usual.low, float(kept[0])), high=min(usual.high, float(kept[-1])))


def _beyond(value: float, ordered: np.ndarray, sign: int) -> bool:
    if len(ordered) < FEWEST:
        return False
    usual = _usual_range(ordered)
    return sign * (value - (usual.high if sign > 0 else usual.low)) > 1e-12 * abs(value)


def _widest(gains: np.ndarray, first: int, stop: int) -> tuple[int, int]:
    """The stretch with the largest sum, among those that meet the one from `first` to `stop`."""
    sums = np.concatenate([[0], np.cumsum(gains)])
    totals = np.triu(sums[None, :] - sums[:, None], 1)[:stop, first + 1 :]
    start, end = np.unravel_index(totals.argmax(), totals.shape)
    return (int(start), int(end) + first + 1) if totals.max() > 0 else (first, stop)


def _change_point(values: np.ndarray) -> tuple[int, float]:
    """The place of the first value after the best-fitting step up, and the step's height."""
    known = np.flatnonzero(~np.isnan(values))
    sums, count = np.cumsum(values[known]), len(known)
    left = np.arange(1, count)
    steps = (sums[-1] - sums[:-1]) / (count - left) - sums[:-1] / left
    best = int((steps * np.sqrt(left * (count - left))).argmax())
    return int(known[best + 1]), float(steps[best])
