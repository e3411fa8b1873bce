"""A series taken as what it measures: counts, levels, a running counter or an angle."""

import dataclasses
import datetime
import functools
import re
import tomllib
from importlib import resources
from typing import Literal, NamedTuple

import numpy as np

from narrative.data.calendar import JITTER
from narrative.data.series import Series
from narrative.data.times import DAY, HOUR, SECOND, moment_of
from narrative.data.zones import zone_named
from narrative.errors import InputError

Measure = Literal["sum", "mean", "rate", "angle"]
LARGEST = 1e150
_EXACT_DIGITS = 13  # Beyond these, sums and differences hold only the noise of binary fractions.
_LONGEST_HOLD = 7 * DAY  # A longer pause is a gap, however often it comes; a judgement.
_STARK = 20  # times a counter's median rise; a judgement
_NAMES = tomllib.loads(resources.files(__package__).joinpath("names.toml").read_text("utf-8"))


class Reading(NamedTuple):
    time: int
    value: float


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Readings:
    """A series' known points, in the order of the wall clock."""

    series: Series
    measure: Measure
    rows: np.ndarray  # in the series
    times: np.ndarray  # microseconds
    # A counter's are its rise for each `per`. Angles are turned, so that few lie near the cut.
    values: np.ndarray
    step: int  # the usual time from one to the next
    # How long each value stands. None where readings are even, and so all weigh the same.
    holds: np.ndarray | None
    even: bool
    last: int  # the time of the series' last value, which for a counter ends its last rise
    per: int
    misread: int  # a counter's readings that were passed over

    @classmethod
    def of(cls, series: Series, measure: str | None) -> "Readings":
        assert series.times is not None and series.instants is not None
        clock = series.times.astype("datetime64[us]").astype(np.int64)
        rows = np.flatnonzero(~np.isnan(series.values))
        where = f"{series.source}: {series.name!r}"
        values = series.values[rows]
        if np.abs(values).max() > LARGEST:
            raise InputError(f"{where} has values beyond {LARGEST:g}. Give it a larger unit.")
        pauses = np.diff(series.instants[rows].astype("datetime64[us]").astype(np.int64))
        step, holds = _pace(pauses)
        even, last = holds is None, int(clock[rows].max())
        counted, misread = (
            _without_misreadings(values) if measure in (None, "rate") else (values, 0)
        )
        measure = measure or _measure(series, values, counted, step, even)
        per = HOUR if step < DAY else DAY
        if measure == "rate":
            # A counter that restarts has risen by its new value. A slight fall is a correction.
            rises = np.where(counted[1:] < counted[:-1] / 2, counted[1:], np.diff(counted))
            if not (timed := pauses > 0).any():
                raise InputError(f"{where} needs two readings to give a rate. Drop --aggregate.")
            rises = np.diff(np.cumsum(rises)[timed], prepend=0)
            rises = rises.round(_EXACT_DIGITS - int(np.log10(np.abs(values).max() + 1)))
            rows, holds, values = rows[:-1][timed], pauses[timed], rises * per / pauses[timed]
        elif measure == "angle":
            centre = mean_angle(values)
            values = values - 360 * np.round((values - centre) / 360)
        order = np.argsort(clock[rows], kind="stable")
        return cls(
            series=series,
            measure=measure,  # type: ignore[arg-type]
            rows=rows[order],
            times=clock[rows[order]],
            values=values[order],
            step=step,
            holds=None if holds is None or measure == "sum" else holds[order],
            even=even,
            last=last,
            per=per,
            misread=misread if measure == "rate" else 0,
        )

    @functools.cached_property
    def limits(self) -> tuple[float, float]:
        return float(self.values.min()), float(self.values.max())

    @functools.cached_property
    def grain(self) -> float:
        """1 for whole numbers, of which one more or less is no surprise, unless all are 0 or 1."""
        return float((self.values == self.values.round()).all() and np.ptp(self.limits) > 1)

    def points(self, start: int, end: int) -> slice:
        return slice(int(self.times.searchsorted(start)), int(self.times.searchsorted(end)))

    def row(self, reading: Reading) -> int:
        """Its place in the series."""
        points = self.points(reading.time, reading.time + 1)
        return int(self.rows[points][(self.values[points] == reading.value).argmax()])

    def extreme(self, start: int, end: int, sign: int) -> tuple[Reading, ...]:
        """The highest reading from `start` up to `end`, or the lowest, if there is any."""
        points = self.points(start, end)
        if points.start == points.stop:
            return ()
        at = points.start + int((sign * self.values[points]).argmax())
        return (Reading(int(self.times[at]), float(self.values[at])),)

    def percent(self, value: float, base: float) -> float | None:
        """How far a value lies above another; None where a ratio would mean nothing."""
        ratios = self.limits[0] >= 0 and not {*(self.series.unit or "")} & {"%", "°"}
        if ratios and self.measure != "angle" and base > 0 and value < 10 * base:
            return (value / base - 1) * 100
        return None

    @functools.cached_property
    def instants(self) -> np.ndarray:
        """Those of the series' known values, a counter's last one included."""
        assert self.series.instants is not None
        known = self.series.instants[~np.isnan(self.series.values)]
        return known.astype("datetime64[us]").astype(np.int64)

    def skipped(self, start: int, end: int) -> bool:
        """Whether the clocks went forward over this stretch, in a series with a zone."""
        around = self.rows[max(self.points(start, end).start - 1, 0) :][:2]
        offsets = self.series.offsets
        return offsets is not None and int(np.ptp(offsets[around])) * SECOND >= end - start

    def weighed(self, start: int, end: int) -> tuple[np.ndarray, np.ndarray]:
        """The values from `start` up to `end`, and for how long each stood in that time."""
        points = self.points(start, end)
        if self.holds is None:
            return self.values[points], np.ones(points.stop - points.start)
        points = slice(max(points.start - 1, 0), points.stop)
        times = self.times[points]
        stood = np.minimum(times + self.holds[points], end) - np.maximum(times, start)
        return self.values[points][stood > 0], stood[stood > 0].astype(float)

    def mean(self, start: int, end: int) -> float | None:
        values, weights = self.weighed(start, end)
        if not len(values):
            return None
        if self.measure == "angle":
            least = self.limits[0] - 1e-6  # The mean is turned as the values are.
            return least + (mean_angle(values, weights) - least) % 360
        return float(values @ weights / weights.sum() if np.ptp(values) else values[0])

    def figure(self, start: int, end: int) -> float | None:
        """What a period is known by: the total of counts or of a counter's rises, or the mean."""
        if (start, end) not in self._figures:
            self._figures[start, end] = self._figure(start, end)
        return self._figures[start, end]

    @functools.cached_property
    def _figures(self) -> dict[tuple[int, int], float | None]:
        """A period's figure is quoted again by the next period, and by that of a year later."""
        return {}

    def _figure(self, start: int, end: int) -> float | None:
        if self.measure in ("mean", "angle"):
            return self.mean(start, end)
        values, weights = self.weighed(start, end)
        total = float(values @ weights) / (self.per if self.measure == "rate" else 1)
        return float(f"{total:.{_EXACT_DIGITS}e}") if len(values) else None

    def shown(self, value: float) -> float:
        """A value as the file would have it."""
        if self.measure != "angle":
            return value
        return value % 360 if np.nanmin(self.series.values) >= 0 else (value + 180) % 360 - 180

    def moment(self, time: int) -> datetime.datetime:
        """A time of the wall clock, with the series' zone or offset."""
        naive = moment_of(time)
        if self.series.offsets is None:
            return naive
        point = min(int(self.times.searchsorted(time)), len(self.rows) - 1)
        if self.series.timezone and self.times[point] != time:
            return naive.replace(tzinfo=zone_named(self.series.timezone))
        offset = datetime.timedelta(seconds=int(self.series.offsets[self.rows[point]]))
        return naive.replace(tzinfo=datetime.timezone(offset))


def mean_angle(degrees: np.ndarray, weights: np.ndarray | float = 1.0) -> float:
    return float(np.angle((weights * np.exp(1j * np.radians(degrees))).sum(), deg=True) % 360)


def _pace(pauses: np.ndarray) -> tuple[int, np.ndarray | None]:
    """The usual step and, if readings come unevenly, how long each value stands."""
    ordered = np.sort(pauses[pauses > 0])
    if not len(ordered):
        return DAY, None
    # The step is the one in which most time passes, closing hours and outages apart.
    usual = ordered[ordered <= max(3 * HOUR, JITTER * ordered[len(ordered) // 2])]
    usual = usual[: len(usual) - min(len(usual) // 10, 5)]
    step = int(usual[np.cumsum(usual).searchsorted(usual.sum() // 2)])
    steps = ordered / step
    if step >= DAY or np.mean(np.abs(steps - np.maximum(steps.round(), 1)) > 0.1) < 0.02:
        return step, None
    longest = min(3 * max(step, int(ordered[-1 - min(len(ordered) // 10, 5)])), _LONGEST_HOLD)
    holds = np.append(np.where(pauses > longest, step, pauses), step)
    # Readings that share a time share its weight.
    group = np.cumsum(np.append(0, pauses > 0))
    return step, (np.bincount(group, holds) / np.bincount(group))[group]


def named_as(series: Series, ending: str = "") -> set[str]:
    """The lists of names.toml that hold a word of the series' name or unit, plus `ending`."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", f"{series.name} {series.unit or ''}")
    words = {word + ending for word in re.findall(r"[^\W_]+", name.lower())}
    return {kind for kind, known in _NAMES.items() if words & set(known.split())}


def _without_misreadings(values: np.ndarray) -> tuple[np.ndarray, int]:
    """As a counter's: a lone reading far from two neighbours that agree is replaced by a line."""
    moves = np.diff(values)
    away = np.minimum(abs(moves[:-1]), abs(moves[1:]))
    lone = (moves[:-1] * moves[1:] < 0) & (away > _STARK * abs(moves[:-1] + moves[1:]))
    if not (lone.any() and (moves > 0).any()):
        return values, 0
    good = np.pad(~(lone & (away > _STARK * np.median(moves[moves > 0]))), 1, constant_values=True)
    places = np.arange(len(values))
    line = np.interp(places, places[good], values[good])
    held = values[np.maximum.accumulate(places * good)]  # across a restart, which has no line
    return np.maximum(line, held), int((~good).sum())


def _measure(
    series: Series, values: np.ndarray, counted: np.ndarray, step: int, even: bool
) -> Measure:
    if series.itemised:
        return "sum"
    named, moves = named_as(series), np.diff(values)
    if values.min() >= -180 and values.max() <= 360:
        in_degrees = series.unit == "°" or "degrees" in named
        if ("angles" in named and np.ptp(values) > 180) or (
            in_degrees and (abs(moves) > 300).any()
        ):
            return "angle"
    if values.min() < 0 or series.unit == "%":
        return "mean"
    if _is_counter(counted, named, step):
        return "rate"
    if "levels" in named:
        return "mean"
    # Counts differ from one step to the next by about their root or more. A stock hardly does.
    lively = len(moves) and np.abs(moves).mean() > min(0.03 * values.mean(), values.mean() ** 0.5)
    whole = not series.unit and (values == values.round()).all()
    named_counts = "counts" in named or (whole and "counts" in named_as(series, ending="s"))
    return "sum" if named_counts or (whole and even and lively) else "mean"


def _is_counter(values: np.ndarray, named: set[str], step: int) -> bool:
    """Whether the values only rise, but for restarts near zero and slight corrections."""
    moves, said = np.diff(values), "counters" in named
    rises, restarts = moves[moves > 0], values[1:] < values[:-1] / 10
    corrections = -moves[(moves < 0) & ~restarts]
    beyond_a_digit = corrections > 1.01 * rises.min(initial=np.inf)
    falls = int(restarts.sum()) + (0 if said else int(beyond_a_digit.sum()))
    rising = len(rises) >= max(10, 20 * falls)
    seldom = (5 if said else 10) * corrections.sum() <= rises.sum()
    slight = corrections.max(initial=0) <= rises.max(initial=0)
    return bool(rising and seldom and slight and (said or (step < DAY and "levels" not in named)))
