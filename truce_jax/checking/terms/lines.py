"""A series as the checker reads it: its known points, found by time and by value."""

import bisect
import dataclasses
import functools
import math
import re
import sys
from typing import Any, TypeVar

import numpy as np

from narrative.claims.series import SeriesClaim
from narrative.claims.years import wall_clock
from narrative.data.series import NAMELESS, Series
from truce_jax.checking.terms.figures import Figure
from truce_jax.checking.terms.times import SECONDS, When, moved

ClaimT = TypeVar("ClaimT", bound=SeriesClaim)
_SCALES = {3: r"thousands?|milliers?|1[, ]?000s?|000s", 6: "millions?|mn", 12: "trillions?"}
_SCALES[9] = "billions?|milliards?|bn"
_STATED_SCALE = re.compile(
    r"(?<!per )(?<!pour )(?<!par )(?<![\w,])(?:"
    + "|".join(f"(?P<p{power}>{words})" for power, words in _SCALES.items())
    + r")(?![\w,])|(?<=[$€£])(?:(?P<k3>k)|(?P<m6>m)|(?P<b9>b))\b"
)
_SHARE = re.compile(r"%|percent|pct|pour ?cent|\b(?:rate|taux|share|part)\b")
_CHANGE = re.compile(r"growth|change|inflation|croissance|variation")
_OUTSIDE = 0.5  # of its lowest or highest value: how far off a misquoted one is taken to be
NUMPY_UNITS = {"year": "Y", "quarter": "3M", "month": "M", "day": "D", "hour": "h"}
_CURRENCIES = {"$": "$", "usd": "$", "€": "€", "eur": "€", "£": "£", "gbp": "£", "¥": "¥"}


class Unchecked(Exception):
    """A statement cannot be run. Its argument is the reason: a key of the book's `reason`."""


class Line:
    """Its rows number the known points. `of` is "mean" or "total" if each stands for a period.

    `periods` gathers the series that `by_period` makes, each with its `of`.
    """

    def __init__(self, series: Series, periods: dict[Series, str] | None = None) -> None:
        known, self._periods = ~np.isnan(series.values), {} if periods is None else periods
        self.series = series if known.all() else series.take(known)
        self.of = self._periods.get(series)
        self.values, self.last = self.series.values, len(self.series.values) - 1
        # When clocks go back, an hour's points are all placed at its end.
        self.places = np.maximum.accumulate(wall_clock(self.series, np.arange(self.last + 1)))
        values = self.values if len(self.values) else np.zeros(1)
        self.low, self.high = values.item(values.argmin()), values.item(values.argmax())
        self.height = min(self.high - self.low, sys.float_info.max)
        self.dated = series.times is not None
        self._by_period: dict[str, list[Line]] = {}

    @functools.cached_property
    def step(self) -> float:
        """The usual time from one point to the next."""
        return float(np.median(np.diff(self.places))) if self.last > 0 else 0.0

    @functools.cached_property
    def power(self) -> int:
        """Of ten, if its name or its unit says that it is counted in thousands or more."""
        found = _STATED_SCALE.search(
            f"{self.series.name} {self.series.unit}".lower().replace("_", " ")
        )
        return int(str(found.lastgroup)[1:]) if found else 0

    @functools.cached_property
    def is_a_change(self) -> bool:
        return self.is_a_share and bool(_CHANGE.search(self.series.name.lower()))

    @functools.cached_property
    def _currencies(self) -> set[str]:
        words = re.findall(r"[a-z]+|\W", f"{self.series.name} {self.series.unit}".lower())
        return {_CURRENCIES[word] for word in words if word in _CURRENCIES}

    @property
    def is_nameless(self) -> bool:
        return bool(NAMELESS.fullmatch(self.series.name.strip()))

    @functools.cached_property
    def is_a_share(self) -> bool:
        words = f"{self.series.name} {self.series.unit}".lower()
        return not (self.power or self._currencies) and (
            max(self.high, -self.low) <= 1 or bool(_SHARE.search(words))
        )

    def claim(self, kind: type[ClaimT], **fields: Any) -> ClaimT:
        return kind(series=self.series, **fields)

    def at(self, row: int) -> float:
        return float(self.values.item(row))

    def when(self, first: int, last: int | None = None) -> When:
        """The time of a row, or from one to another."""
        start, end = self.places.item(first), self.places.item(first if last is None else last)
        if not self.dated:
            return When(start, math.nextafter(end, math.inf), "row")
        unit = self.series.resolution if self.series.resolution in SECONDS else "second"
        return When(start, moved(end, unit, 1), unit)

    def rows(self, when: When | None) -> range:
        """Those that lie in a time. There is at least one."""
        if when is None:
            return range(self.last + 1)
        finest = SECONDS.get(self.series.resolution, 0)
        too_fine = finest > SECONDS["minute"] and SECONDS.get(when.unit, 0) < finest
        if self.dated != (when.unit != "row") or too_fine:
            raise Unchecked("time")
        for slack in (0, when.slack):
            first = bisect.bisect_left(self.places.data, when.start - slack)
            if first < (stop := bisect.bisect_left(self.places.data, when.stop + slack)):
                return range(first, stop)
        raise Unchecked("time")

    def span(self, start: When | None, end: When | None, time: When | None = None) -> range:
        """From the first row of one time to the last of another. Without them, those of `time`."""
        if not (start or end):
            return self.rows(time)
        if start and end and start.start < end.start and self.covers(whole := start.through(end)):
            return self.rows(whole)  # Its very ends may lie in gaps.
        rows = range(self.rows(start).start, self.rows(end).stop)
        if not rows:
            raise Unchecked("time")
        return rows

    def is_sampled(self, period: str) -> bool:
        """Whether it has a point in each such period."""
        return 0.7 <= self.step / SECONDS.get(period, 1) <= 1.5

    def is_at_the_start(self, when: When) -> bool:
        """Whether a date is that of a point which stands for a month or more."""
        return self.series.resolution in ("year", "quarter", "month") and when.start in self.places

    def covers(self, when: When) -> bool:
        """Whether the record leaves out no part of a time at either end."""
        reach = 1.5 * self.step if self.last else math.inf
        return bool(
            self.places[0] - reach < when.start and when.stop <= self.places[-1] + reach + 1
        )

    def closest(self, figure: Figure, rows: range, most: int = 1) -> list[int]:
        """The rows whose values best fit a figure. Among equals, they are spread over the span."""
        if len(rows) == 1:
            return [rows[0]]
        off = self.values[rows.start : rows.stop] / 2 - figure.value / 2
        side = figure.bound or figure.side
        off = -side * off if figure.bound else np.abs(off) * (1 + 9 * (side * off < 0))
        best = np.flatnonzero(off == off.min())
        if len(best) < most:
            best = np.argsort(off, kind="stable")[:most]
        elif len(best) > most:
            best = best[np.linspace(0, len(best) - 1, most).astype(int)]
        return [rows.start + row for row in best.tolist()]

    def may_have(self, figure: Figure) -> bool:
        """Whether a figure has three digits or more, and is of the same size as its values."""
        is_long = not figure.hedge and abs(figure.value) >= 100 * figure.place
        top = (1 + _OUTSIDE) * abs(self.high)
        return is_long and self.low - _OUTSIDE * abs(self.low) <= figure.value <= top

    def has(self, figure: Figure) -> bool:
        """Whether a figure of four digits or more is one of its values."""
        is_long = not figure.hedge and abs(figure.value) >= 1000 * figure.place
        return is_long and bool((np.abs(self.values - figure.value) <= figure.digit / 2).any())

    def by_period(self, unit: str) -> list["Line"]:
        """The means and the totals of its periods, if those have several points."""
        is_finer = unit in NUMPY_UNITS and self.dated and unit != self.series.resolution
        if not is_finer or SECONDS[unit] < 1.5 * self.step:
            return []
        if unit not in self._by_period:
            assert self.series.times is not None
            periods, index = np.unique(
                self.series.times.astype(f"M8[{NUMPY_UNITS[unit]}]"), return_inverse=True
            )
            totals, times = np.bincount(index, self.values), periods.astype("M8[us]")
            resolution: Any = "minute" if unit == "hour" else unit
            made = {
                dataclasses.replace(
                    self.series, values=values, times=times, offsets=None, resolution=resolution
                ): of
                for of, values in (("mean", totals / np.bincount(index)), ("total", totals))
                if np.isfinite(values).all()
            }
            self._periods.update(made)
            self._by_period[unit] = [Line(one, self._periods) for one in made]
        return self._by_period[unit]

    def own(self, figure: Figure, *, size: float | None = None) -> Figure:
        """A figure in the series' own scale: the reading that is nearest to its values' `size`."""
        if not (figure.unit or figure.power or self.power):
            return figure.having(height=self.height or math.inf)
        stated, unit = _CURRENCIES.get(figure.unit or ""), (self.series.unit or "").lower()
        is_other = stated and self._currencies and stated not in self._currencies
        is_a_count = unit in _CURRENCIES or self.power or (self.high > 1000 and not self.is_a_share)
        if is_other or (figure.unit == "%" and is_a_count):
            raise Unchecked("unit")
        size = size or max(self.high, -self.low)
        factors = [10.0**-self.power, 1] if figure.power else [1, 10.0**-self.power]
        if figure.unit in ("%", "points") and "%" not in unit and max(self.high, -self.low) <= 1:
            factors = [0.01, 1]
        elif figure.power and not self.power:
            factors.append(10.0**-figure.power)
        factor = factors[0]
        if figure.value and size:
            wanted = math.log(size) - math.log(abs(figure.value))
            factor = min(factors, key=lambda one: abs(wanted - math.log(one)))
        if figure.power and not self.power and factor != 1 and size < abs(figure.value) / 300:
            raise Unchecked("scale")  # The data may well be in millions, but does not say so.
        factor = 1 if figure.power and not self.power else factor
        return figure.times(factor, height=self.height or math.inf)
