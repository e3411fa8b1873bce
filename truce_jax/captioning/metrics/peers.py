"""Which periods a period is compared with, and the curve that they lead one to expect."""

import dataclasses
import functools

import numpy as np

from narrative.history.timeline import weekday_of
from truce_jax.captioning.metrics import robust
from truce_jax.captioning.metrics.grid import MEAN, Grid

FEWEST = 3  # With fewer peers, a period is not judged.
_PEERS, _PEERS_ON_ONE_SIDE, _FEWEST_ON_ONE_SIDE = 16, 7, 4
_NEIGHBOURS = 60
# A finer routine, or one side of a lasting shift, must leave at most this share of the error.
_FINER, _ONE_SIDED = 0.93, 0.75
_TRIALS = 120

Groups = tuple[tuple[int, ...], ...]
_ALIKE: Groups = (tuple(range(7)),)
_WEEKENDS: Groups = ((0, 1, 2, 3, 4), (5, 6))
_EACH_WEEKDAY: Groups = tuple((day,) for day in range(7))


@dataclasses.dataclass(frozen=True, eq=False)
class Peers:
    """The routine's periods. Nothing that it gives for a period holds any of that period."""

    grid: Grid
    earlier_only: bool
    groups: Groups = _ALIKE  # the weekdays that are alike
    cyclic: bool = True  # whether the place in a period matters

    @classmethod
    def of(cls, grid: Grid, earlier_only: bool) -> "Peers":
        """The simplest routine that predicts held-out periods about as well as any."""
        best = cls(grid, earlier_only=False)
        for groups in (_WEEKENDS, _EACH_WEEKDAY) if grid.calendar.period == "day" else ():
            finer = dataclasses.replace(best, groups=groups)
            enough = all(len(members) > FEWEST for members in finer._members.values())
            if enough and finer._error() < _FINER * best._error():
                best = finer
        level = dataclasses.replace(best, cyclic=False)
        if grid.calendar.slots > 1 and not best._error(True) < _FINER * level._error(True):
            best = level
        return dataclasses.replace(best, earlier_only=earlier_only)

    @functools.cached_property
    def _members(self) -> dict[tuple[int, ...], np.ndarray]:
        recorded = self.grid.recorded
        members = {group: recorded[np.isin(weekday_of(recorded), group)] for group in self.groups}
        return {group: periods for group, periods in members.items() if len(periods)}

    def group(self, period: int) -> tuple[int, ...]:
        return next(group for group in self.groups if weekday_of(period) in group)

    def weekdays(self, period: int) -> tuple[int, ...]:
        """The weekdays that a period is judged against; none if all are alike."""
        return () if self.groups == _ALIKE else self.group(period)

    def alike(self, period: int) -> np.ndarray:
        return self._members.get(self.group(period), self.grid.recorded[:0])

    def neighbours(self, period: int) -> np.ndarray:
        """The periods of any weekday that show how far a period usually strays."""
        return self._nearest(self.grid.recorded, period, _NEIGHBOURS)

    def earlier(self, period: int) -> np.ndarray:
        alike = self.alike(period)
        return alike[: np.searchsorted(alike, period)][-self._one_side(period) :]

    def choose(self, period: int, own: np.ndarray) -> np.ndarray:
        """The nearest like periods; beside a lasting shift, those on the side that `own` is on."""
        alike = self.alike(period)
        around = self._nearest(alike, period, _PEERS)
        later = alike[np.searchsorted(alike, period, "right") :][: self._one_side(period)]
        sides = [self.earlier(period)] + [later] * (not self.earlier_only)
        sides = [side for side in sides if len(side) >= _FEWEST_ON_ONE_SIDE]
        if not sides:
            return around

        def distance(peers: np.ndarray, share: float) -> float:
            each = robust.mean(np.abs(self.grid.at(self.grid.slots_of(peers))[MEAN] - own[None]))
            return float(np.nan_to_num(robust.quantile(each, share), nan=np.inf))

        # Nearly all of a side must be like the period, or a few odd days would excuse each other.
        distances = [_ONE_SIDED * distance(around, 0.5), *(distance(s, 5 / 6) for s in sides)]
        return [around, *sides][int(np.argmin(distances))]

    def _one_side(self, period: int) -> int:
        return _PEERS_ON_ONE_SIDE if len(self.group(period)) > 2 else _FEWEST_ON_ONE_SIDE

    def curves(self, period: int, peers: np.ndarray, margin: int = 0) -> np.ndarray:
        """[MEAN | HIGH | LOW, peers, slots]. Margins that reach into `period` are blanked."""
        slots = self.grid.slots_of(peers, margin)
        owner = slots // self.grid.calendar.slots
        hidden = owner >= period if self.earlier_only else owner == period
        return np.where(hidden[None], np.nan, self.grid.at(slots))

    def expected(self, curves: np.ndarray, margin: int = 0) -> np.ndarray:
        """The median of curves [..., peers, slots]: one level a period, if there is no cycle."""
        if self.cyclic:
            return robust.quantile(curves, axis=-2)
        size = self.grid.calendar.slots
        part = (np.arange(curves.shape[-1]) - margin) // size
        if self.groups == _ALIKE:
            part[:] = 0
        expected = np.empty((*curves.shape[:-2], curves.shape[-1]))
        for number in np.unique(part):
            pooled = curves[..., part == number].reshape(*curves.shape[:-2], -1)
            expected[..., part == number] = robust.quantile(pooled, axis=-1)[..., None]
        return expected

    def _expected_means(self, peers: np.ndarray) -> np.ndarray:
        return self.expected(self.grid.at(self.grid.slots_of(peers))[MEAN])

    def _nearest(self, periods: np.ndarray, period: int, count: int) -> np.ndarray:
        place = int(np.searchsorted(periods, period))
        near = periods[max(place - count, 0) : place + (0 if self.earlier_only else count + 1)]
        near = near[near != period]
        return np.sort(near[np.argsort(np.abs(near - period), kind="stable")[:count]])

    def _error(self, centred: bool = False) -> float:
        """The typical held-out error. Each weekday weighs the same, and outliers nothing."""
        recorded = self.grid.recorded
        tried = np.random.default_rng(0).permutation(recorded)[:_TRIALS]
        errors: dict[int, list[float]] = {}
        for period in tried.tolist():
            peers = self._nearest(self.alike(period), period, _PEERS)
            if len(peers):
                left = self.grid.at(self.grid.slots_of(period))[MEAN] - self._expected_means(peers)
                error = float(robust.mean(np.abs(left - centred * robust.quantile(left))))
                weekday = int(weekday_of(period)) if len(recorded) >= 21 else 0
                errors.setdefault(weekday, []).append(error)
        medians = [robust.quantile(np.array(own)) for own in errors.values()]
        return float(robust.mean(np.array(medians))) if medians else np.nan
