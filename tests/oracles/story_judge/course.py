"""Checks of moves, steps, level stretches and spikes, by the meanings in docs/captions.md."""

import contextlib
import itertools
import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from tests.oracles.story_judge.record import Record, Untrue, require, sampled, slack
from tests.oracles.story_judge.tokens import Figure

Slots = dict[str, Any]
# Nine in ten and three in four, less what a date given to the month or the day may shift.
_NEARLY_ALL, _MOST = 0.85, 0.7


class Course:
    """Follows the text along the series. `reached` has the points at which it may now stand."""

    def __init__(self, record: Record) -> None:
        self.record, self.values = record, record.values
        self.reached: np.ndarray | None = None
        self.level: Figure | None = None
        self.stepped_to: Figure | None = None
        self.pace: float | None = None
        self.sizes: list[float] = []
        self.level_since = 0  # where the latest level stretch began
        self.otherwise = False  # whether the text has set its spikes apart

    def move(self, slots: Slots) -> None:
        record, about = self.record, "about" in slots
        ends = record.find(slots["end"], slots.get("when"), about=about)
        level, self.stepped_to = self.stepped_to, None
        starts, self.reached, self.level = self.reached, ends, slots["end"]
        if "begin" in slots:
            starts = record.find(slots["begin"], slots.get("since"), about=about)
        require(starts is not None, "the move has no start")
        assert starts is not None
        if "begin" not in slots and level and about:  # It sets out from the level of a step.
            held = record.find(level, about=True)
            starts = np.union1d(starts, held[held >= starts[0]][:10])
        pairs = ((i, j) for j in sampled(ends, 30) for i in starts[starts < j][::-1])
        first, last = _any(pairs, lambda i, j: self._check_move(i, j, slots))
        size = abs(self.values[last] - self.values[first])
        self.pace = size / max(record.elapsed[last] - record.elapsed[first], 1e-9)
        self.sizes += [] if "overall" in slots else [size]

    def _check_move(self, first: int, last: int, slots: Slots) -> None:
        part, way = self.values[first : last + 1], slots.get("way")
        change = part[-1] - part[0]
        if way is None:
            return
        require(way * change > 0, "it went the other way")
        if "about" in slots:
            half = (len(part) + 1) // 2
            require(
                way * (np.median(part[half:]) - np.median(part[:half])) > 0, "only its ends did"
            )
        else:
            inner = np.ptp(np.quantile(part, [0.1, 0.9]))
            require(abs(change) >= inner / 3, "the move is lost among larger swings")
        if "extreme" in slots:
            extreme = slots["extreme"]
            require(extreme * part[-1] == (extreme * self.values).max(), "that is no extreme")
        check_size(part[0], part[-1], slots)
        if "manner" in slots:
            time = self.record.elapsed[first : last + 1]
            require(self._has_manner(slots["manner"], way * part, time), f"not {slots['manner']}")

    def _has_manner(self, manner: str, rising: np.ndarray, time: np.ndarray) -> bool:
        size, height = rising[-1] - rising[0], self.record.height
        duration = max(time[-1] - time[0], 1e-9)
        if manner == "compounding":
            return self._has_manner("steadily", np.sign(rising) * np.log(np.abs(rising)), time)
        setback = (np.maximum.accumulate(rising) - rising).max()
        thirds = np.diff(np.interp(time[0] + duration * np.arange(4) / 3, time, rising))
        line = rising[0] + size * ((time - time[0]) / duration)
        one_sign = (rising > 0).all() or (rising < 0).all()
        relative = size / abs(rising[0]) if one_sign else np.inf
        earlier = self.pace or np.nan
        return bool(
            {
                "sharply": size >= height * max(0.25, 4.8 * duration / self.record.elapsed[-1]),
                "slightly": size <= 0.15 * height * (1 + 1e-9) and relative <= 0.1,
                "steadily": max(setback, np.abs(rising - line).max()) <= 0.105 * size,
                "unevenly": setback >= 0.49 * size,
                "accelerating": (thirds[1:] >= 1.19 * thirds[:-1]).all(),
                "slowing": (thirds[:-1] >= 1.19 * thirds[1:]).all(),
                "faster": size / duration >= 1.4 * earlier,
                "slower": size / duration * 1.4 <= earlier,
                "further": self.pace is not None,
            }[manner]
        )

    def step(self, slots: Slots) -> None:
        before, after = slots.get("begin", self.level), slots["end"]
        if before is None and self.reached is not None:
            before = Figure("", float(self.values[self.reached[0]]), 0)
        if before is None:
            raise Untrue("the step has no level before it")
        size = slots["way"] * (after.value - before.value)
        require(size > 0, "the step goes the other way")

        if {"percent", "points"} & set(slots):
            _check_rough_size(before, after, slots)

        def check(at: int, width: int) -> None:
            sides = self.values[:at][-width:], self.values[at:][:width]
            for side, level in zip(sides, (before, after), strict=True):
                off = abs(np.median(side) - level.value)
                require(off <= size / 3 + slack(level, about=True), "the level did not shift there")
            if width > 5:  # Over many points, a ramp or a step at another time would pass too.
                both = np.concatenate(sides) - np.mean(np.concatenate(sides))
                rows, left = np.arange(len(both)), np.arange(1, len(both))
                ramp = np.corrcoef(rows, both)[0, 1] ** 2 * (both @ both)
                stairs = np.cumsum(both)[:-1] ** 2 * len(both) / (left * (len(both) - left))
                stair = stairs[len(sides[0]) - 1]
                require(stair >= 0.97 * ramp, "the change was gradual")
                require(stair >= 0.85 * stairs.max(), "the step came at another time")

        moments = self.record.at(slots["when"])
        if "about" not in slots:
            moments = self.record.find(after, slots["when"])
        widths = np.unique(np.geomspace(1, max(len(self.record) / 2, 1), 400).round().astype(int))
        self.reached, self.level, self.pace = moments, after, None
        self.stepped_to = after
        _any(itertools.product(sampled(moments[moments > 0], 30), widths), check)
        self.sizes.append(size)

    def stretch(self, slots: Slots, next_step: Slots | None) -> None:
        """Without an end of its own, a stretch lasts until the next step or the last point."""
        record = self.record
        if "part" in slots:  # It began and ended within the one time that the text gives.
            slots = slots | {"start": slots["part"], "stop": slots["part"]}
        starts = record.at(slots["start"]) if "start" in slots else self.reached
        stops = np.array([len(record) - 1])
        if "stop" in slots:
            stops = record.at(slots["stop"])
        elif next_step:
            stops = record.at(next_step["when"]) - 1
        require(starts is not None, "the stretch has no start")
        assert starts is not None
        whole = self.values[starts[0] : stops[-1] + 1]
        for name in {"near", "at", "around", "low", "high"} & set(slots):
            room = slack(slots[name], about=name in ("near", "around"))
            there = (np.abs(whole - slots[name].value) <= room + record.dust).any()
            require(there, f"no point of the stretch has the value {slots[name].text}")
        if "there" in slots:
            slots = slots | {slots["there"]: self.level}
        cuts = itertools.product(sampled(starts[::-1], 12), sampled(stops, 12))
        self.reached, self.pace, self.stepped_to = stops, None, None
        self.level_since = max(self.level_since, int(starts[0]))  # The text may have gone back.
        self.level = next((slots[name] for name in ("near", "at", "around") if name in slots), None)
        _any(((a, b) for a, b in cuts if a <= b), lambda a, b: self._check_stretch(a, b, slots))

    def _check_stretch(self, first: int, last: int, slots: Slots) -> None:
        part, height = self.values[first : last + 1], self.record.height
        if at := slots.get("at"):
            there = np.abs(part - at.value) <= slack(at)
            require(
                there.mean() >= (_MOST if self.otherwise or "mostly" in slots else 1),
                f"it left {at.text}",
            )
        if near := slots.get("near"):
            close = np.abs(part - near.value) <= 0.12 * height + slack(near, about=True)
            require(close.mean() >= _NEARLY_ALL, f"it strayed from {near.text}")
            third = max(len(part) // 3, 1)
            ends = np.median(part[:third]), np.median(part[-third:])
            require(part.min() <= 0 or max(ends) <= 1.3 * min(ends), "it drifted by a factor")
        if around := slots.get("around"):
            low, high = np.quantile(part, [0.25, 0.75])
            room = slack(around, about=True)
            require(low - room <= around.value <= high + room, f"{around.text} is not its middle")
        if "low" in slots:
            low, high = slots["low"], slots["high"]
            inside = (part >= low.value - slack(low)) & (part <= high.value + slack(high))
            require(inside.mean() >= (_MOST if "mostly" in slots else 1), "it left those bounds")
        if "flat" in slots:
            require(np.ptp(np.quantile(part, [0.1, 0.9])) <= 0.24 * height, "it is not flat")
        if "swings" in slots:
            ways = np.sign(np.diff(part))
            require(np.count_nonzero(np.diff(ways[ways != 0])) >= 2, "it did not turn twice")
        if "waves" in slots:
            count = _waves(part)
            require(count == slots["waves"].value, f"it made {count} waves")
        if "trendless" in slots:
            time = self.record.elapsed[first : last + 1]
            share = np.corrcoef(time, part)[0, 1]
            change = abs(share) * part.std() / time.std() * np.ptp(time)
            score = abs(share) * np.sqrt(len(part) / max(1 - share**2, 1e-12))
            require(change <= 0.105 * height or score <= 2.6, "it has a trend")

    def spike(self, slots: Slots) -> None:
        signed, reach = slots["way"] * self.values, max(len(self.record) // 10, 3)

        def extent(at: int) -> range:
            sides = signed[:at][-reach:][::-1], signed[at + 1 :][:reach]
            require(all(map(len, sides)), "a spike needs points on both sides")
            require(signed[at] == signed[at - 1 : at + 2].max(), "the next point goes further")
            height = signed[at] - max(map(np.median, sides))
            scatter = min(np.ptp(np.quantile(side, [0.25, 0.75])) for side in sides)
            require(height > scatter, "it does not stand out")
            before, after = (np.argmax(side < signed[at] - height / 2) for side in sides)
            require(before + after + 1 <= max(len(signed) / 20, 2), "it is not brief")
            require(np.mean(np.concatenate(sides) >= signed[at]) <= 0.2, "such values are common")
            return range(at - before, at + after + 1)

        def lasts(first: int, last: int) -> None:
            tops = np.intersect1d(self.record.find(slots["end"]), np.arange(first, last + 1))
            (at,) = _any(((at,) for at in tops), extent)
            require({first, last} <= set(extent(at)), "it was not there all that time")

        if "start" in slots:
            day = self.record.at(slots["when"]) if "when" in slots else np.arange(len(signed))
            ends = (np.intersect1d(day, self.record.at(slots[end])) for end in ("start", "stop"))
            _any(itertools.product(*ends), lasts)
            return
        _any(((at,) for at in self.record.find(slots["end"], slots.get("when"))), extent)
        found: list[range] = []
        crests = 1 + np.flatnonzero((signed[1:-1] > signed[:-2]) & (signed[1:-1] >= signed[2:]))
        for at in crests[np.argsort(-signed[crests])] if "several" in slots else ():
            if len(found) < 3 and not any(at in other for other in found):
                with contextlib.suppress(Untrue):
                    found.append(extent(at))
        require("several" not in slots or len(found) == 3, "there are not three")


def _waves(values: np.ndarray) -> int:
    """How often it goes from the bottom third of its range to the top third, and back."""
    shares = (values - values.min()) / np.ptp(values)
    thirds = "".join(np.where(shares <= 0.333333334, "L", np.where(shares >= 0.666666666, "H", "")))
    return len(re.findall("LH+(?=L)", thirds))


def _check_rough_size(before: Figure, after: Figure, slots: Slots) -> None:
    """A step's size must be one that its two figures allow, as they are rounded."""
    name = "percent" if "percent" in slots else "points"
    ends = [
        [one.value + way * slack(one, about=True) for way in (-1, 1)] for one in (before, after)
    ]
    sizes = [_SIZES[name](*pair) for pair in itertools.product(*ends)]
    stated, room = slots[name].value, slots[name].slack
    require(min(sizes) - room <= stated <= max(sizes) + room, f"it is {np.mean(sizes):.4g}")


def check_size(start: float, end: float, slots: Slots) -> None:
    """A percentage, a factor or a number of points, from `start` to `end`."""
    if {"percent", "factor", "ratio"} & set(slots):
        require(start > 0 and end >= 0, "a relative change needs a positive base")
    if "ratio" in slots:
        require(abs(end / start / slots["ratio"] - 1) <= 0.0401, f"the ratio is {end / start:.3g}")
    for name, measure in _SIZES.items():
        if name in slots:
            size = measure(start, end)
            require(
                abs(size - slots[name].value)
                <= slots[name].slack * 1.001 + size * 5e-3 * (name == "points"),
                f"it is {size:.4g}",
            )


_SIZES: dict[str, Callable[[float, float], float]] = {
    "percent": lambda start, end: 100 * abs(end / start - 1),
    "factor": lambda start, end: end / start,
    "points": lambda start, end: abs(end - start),
}


def _any(readings: Iterable[tuple[Any, ...]], check: Callable[..., object]) -> tuple[Any, ...]:
    """The first reading of a claim under which it is true: a month may hold several points."""
    failure = None
    for reading in itertools.islice(readings, 10_000):
        try:
            check(*reading)
        except Untrue as untrue:
            failure = failure or untrue
        else:
            return reading
    raise failure or Untrue("its times are out of order")
