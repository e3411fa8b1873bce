"""Checks of a move from the mean of one span of time to that of a later one."""

import dataclasses
from typing import Any

import numpy as np

from tests.oracles.story_judge.course import Slots, check_size
from tests.oracles.story_judge.record import Record, require, slack
from tests.oracles.story_judge.tokens import Time

_LARGE_PARTS = "year", "month", "day"


class Means:
    """`reached` has the points of the span whose mean the text gave last."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.reached: np.ndarray | None = None
        self._known: dict[str, int] = {}  # of the latest date, which the next need not repeat

    def move(self, slots: Slots) -> None:
        values, earlier = self.record.values, self.reached
        if "mean" in slots:
            self._known = {}
            earlier = self._points(slots.get("earlier") or {"first": slots["part"]}, None)
        self.reached = later = self._points(slots.get("later") or {"first": slots["when"]}, earlier)
        assert earlier is not None
        require(earlier[-1] < later[0], "its spans overlap")
        means = [float((values[side] / len(side)).sum()) for side in (earlier, later)]
        for figure, mean in zip((slots.get("begin"), slots["end"]), means, strict=True):
            if figure:
                off = abs(figure.value - mean) - self.record.dust
                require(off <= slack(figure, about=True), f"the mean is {mean:g}")
        require(slots["way"] * (means[1] - means[0]) > 0, "it went the other way")
        check_size(*means, slots)
        lengths = sorted(np.ptp(self.record.elapsed[side]) for side in (earlier, later))
        step = np.diff(self.record.elapsed[[*earlier, later[0]]]).min()
        require(lengths[0] + 2 * step >= 0.8 * lengths[1], "its spans are not alike")

    def _points(self, span: Slots, earlier: np.ndarray | None) -> np.ndarray:
        clock, kind = self.record.clock, span.get("span")
        given = [span[end] for end in ("first", "last") if end in span]
        self._known = given[-1].parts | self._known
        found = [self.record.at(self._in_full(time)) for time in given if kind != "year"]
        if kind == "same":
            assert earlier is not None
            months = clock.astype("datetime64[M]").astype(int) % 12
            own = months[found[0]]
            return found[0][(months[earlier[0]] <= own) & (own <= months[earlier[-1]])]
        if kind not in ("year", "week"):
            return np.arange(found[0][0], found[-1][-1] + 1)
        units: Any
        if kind == "week":
            units, count = clock.astype("datetime64[D]").astype(int), 7
            edge = units[found[0][0]]
        else:  # A quarter is dated by its first month, so the span's last month may have no point.
            units = clock.astype("datetime64[M]").astype(int)
            count = span["count"].value if "count" in span else 12
            edge = 12 * (given[0].parts["year"] - 1970) + given[0].parts["month"] - 1
        inward = (units - edge) * (1 if "first" in span else -1)
        inside = np.flatnonzero((inward >= 0) & (inward < count))
        require(len(inside), "there is no point in that span")
        return inside

    def _in_full(self, time: Time) -> Time:
        if time.place is None:
            unsaid = {part: self._known[part] for part in _LARGE_PARTS if part in self._known}
            first = next((n for n, part in enumerate(_LARGE_PARTS) if part in time.parts), 3)
            above = {part: unsaid[part] for part in _LARGE_PARTS[:first] if part in unsaid}
            time = dataclasses.replace(time, parts=above | time.parts)
            self._known = time.parts
        return time
