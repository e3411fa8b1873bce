"""Checks of a cycle, and of where and how high it usually peaks."""

from typing import Any

import numpy as np

from tests.oracles.story_judge.record import Record, require, slack
from tests.oracles.story_judge.tokens import WEEKDAYS, Figure, part_of

_DAY = 86_400
_LENGTHS = {
    "second seconde row ligne step pa": 1,
    "minute": 60,
    "hourly hour heure": 3600,
    "daily day jour": _DAY,
    "weekly week semaine": 7 * _DAY,
    "month moi": 30.44 * _DAY,
    "quarter trimestre": 91.31 * _DAY,
    "yearly year an": 365.25 * _DAY,
}


def length_of(word: str) -> float:
    """A unit's seconds. A row or a step counts as one."""
    found = [size for words, size in _LENGTHS.items() if word.removesuffix("s") in words.split()]
    require(found, f"{word} is no unit of time")
    return found[0]


class Cycle:
    """A cycle that the text has claimed, and that the series bears out."""

    def __init__(self, record: Record, slots: dict[str, Any]) -> None:
        self.record, time = record, record.elapsed
        self.length = length_of(slots["name"]) if "name" in slots else 0.0
        for count, unit in (("count", "unit"), ("rest", "finer")):
            self.length += slots[count].value * length_of(slots[unit]) if count in slots else 0
        covered = time[-1] + np.median(np.diff(time))  # Eight quarters are two years.
        require(covered >= 1.8 * self.length, "the series does not hold two such cycles")
        values = np.clip(record.values, *np.quantile(record.values, [0.005, 0.995]))
        starts = np.clip(time - self.length / 2, 0, time[-1] - self.length)
        first, stop = np.searchsorted(time, starts), np.searchsorted(time, starts + self.length)
        sums = np.append(0, np.cumsum(values))
        self.departures = values - (sums[stop] - sums[first]) / np.maximum(stop - first, 1)
        lags = self.length * np.linspace(0.94, 1.06, 25) if "count" in slots else [self.length]
        likeness = max(map(self._likeness, lags))
        require(
            likeness >= np.clip(3 / np.sqrt(len(time)), 0.15, 0.3),
            f"values one cycle apart correlate by only {likeness:.2f}",
        )

    def _likeness(self, lag: float) -> float:
        time = self.record.elapsed
        ranks = np.argsort(np.argsort(self.departures.round(12)))
        early = time + lag <= time[-1]
        return max(
            float(np.nan_to_num(np.corrcoef(y[early], np.interp(time[early] + lag, time, y))[0, 1]))
            for y in (self.departures, ranks)
        )

    def turn(self, slots: dict[str, Any]) -> None:
        """The named part of the cycle must be, on average, in the top quarter of its swing."""
        clock = self.record.clock
        if "weekend" in slots:
            keys, named = part_of(clock, "weekday") // 5, slots["weekend"]
        elif "weekday" in slots:
            names = next(days.split() for days in WEEKDAYS.values() if slots["weekday"] in days)
            keys, named = part_of(clock, "weekday"), names.index(slots["weekday"])
        elif "minute" in slots:
            keys, named = part_of(clock, "minute"), slots["minute"].value
        else:
            part = "month" if "month" in slots["part"].parts else "hour"
            keys, named = part_of(clock, part), slots["part"].parts[part]
            keys = (keys + 2) // 3 if slots["part"].quarter else keys
        require((keys == named).any(), "no point lies at that part of the cycle")
        signed = slots["way"] * self.departures
        seen = [key for key in np.unique(keys) if np.sum(keys == key) > 1 or key == named]
        usual = {key: np.median(signed[keys == key]) for key in seen}
        top, swing = max(usual.values()), np.ptp(list(usual.values()))
        require(usual[named] >= top - swing / 4, "the cycle turns elsewhere")
        if "end" in slots:
            _require_typical(slots["end"], self.record.values[keys == named])

    def peaks(self, slots: dict[str, Any]) -> None:
        turns = (self.record.elapsed // self.length).astype(int)
        cycles = [self.record.values[turns == turn] for turn in np.unique(turns)[:-1]]
        _require_typical(slots["peak"], np.array([cycle.max() for cycle in cycles]))
        _require_typical(slots["low"], np.array([cycle.min() for cycle in cycles]))


def _require_typical(figure: Figure, values: np.ndarray) -> None:
    low, high = np.quantile(values, 0.2, method="lower"), np.quantile(values, 0.8, method="higher")
    room = slack(figure, about=True)
    require(low - room <= figure.value <= high + room, f"{figure.text} is not usual there")
