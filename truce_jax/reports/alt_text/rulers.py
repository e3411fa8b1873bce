"""How positions on an axis read: as dates, years, categories or plain numbers."""

import datetime
import re
from collections.abc import Callable, Iterable
from typing import Any

import matplotlib.dates
import numpy as np
from matplotlib import ticker
from matplotlib.category import StrCategoryFormatter

from narrative.data.series import Resolution, Series
from narrative.language import Dates, Figures, Phrase, Phrasebook, Verbatim
from narrative.reading.tables.headers import unit_in
from truce_jax.reports.alt_text import ticks
from truce_jax.reports.alt_text.layers import tidied
from truce_jax.reports.alt_text.tex import as_drawn

_ISO_DATE = re.compile(r"\d{4}(-\d\d(-\d\d([ T]\d\d:\d\d(:\d\d)?)?)?)?")
_FIGURE = re.compile(r"\W*\d")
_NAMES_YEARS = re.compile(r"\b(years?|yr|ann[ée]es?|ans?|date|season|saison)\b", re.IGNORECASE)
_NAMES_NO_YEARS = re.compile(r"step|epoch|iter|index|row|sample|episode|[(\[]", re.IGNORECASE)
# Numbers in the first range are years if the axis' label says so, and in the second unless it
# says otherwise.
_POSSIBLE_YEARS, _LIKELY_YEARS = (1000, 2500), (1750, 2110)
_MOST_YEARS_APART = 10  # under a label that says neither, such as "Census" or "Engine speed"


def _label_of(axis: Any) -> str:
    """Subplots that share an axis often label it only once."""
    labels = {other.get_label_text() for other in ticks.shared_with(axis)} - {""}
    whole = getattr(axis.axes.figure, f"get_sup{axis.axis_name}label")()
    return as_drawn(axis.get_label_text() or (labels.pop() if len(labels) == 1 else whole))


class Ruler:
    """One axis, and the positions at which data lie along it."""

    def __init__(self, axis: Any, positions: Any = (), *, of_values: bool = False) -> None:
        self.axis, self.label, self._of_values = axis, _label_of(axis), of_values
        self.positions = np.unique(np.extract(np.isfinite(positions), positions))
        self._formatter = axis.get_major_formatter()
        converter = type(axis.get_converter()).__name__.lower()
        self._periods = getattr(self._formatter, "freq", None) or (
            getattr(axis.axes, "freq", None) if "period" in converter else None
        )
        self.dated = bool(self._periods) or "date" in converter
        self.dated |= type(self._formatter).__module__ == matplotlib.dates.__name__
        self.graduation = ticks.Graduation()
        self.categories = {} if self.dated else self._read_ticks()
        self.unit = self.graduation.unit or unit_in(self.label)
        self.timed = self.dated or (
            len(self.positions) > 0 and self._times(self.positions) is not None
        )

    @property
    def is_verbatim(self) -> bool:
        """Whether its values are figures such as "3:20", which can be quoted but not added up."""
        named = isinstance(self._formatter, StrCategoryFormatter)
        figures = bool(self.categories) and all(map(_FIGURE.match, self.categories.values()))
        return self._of_values and figures and not named

    def shown(self, positions: np.ndarray) -> np.ndarray:
        """The numbers that the axis shows there. A share of 0.25 may be labelled "25%"."""
        factor, offset, _, folded = self.graduation
        if self.graduation.is_plain:
            return positions
        scaled = factor * (np.abs(positions) if folded else positions)
        return tidied(scaled + offset, scaled)

    def scaled(self, positions: np.ndarray) -> np.ndarray:
        """In proportion to where they are drawn, as on a logarithmic axis."""
        return self.axis.get_transform().transform(positions).ravel()

    def samples(self) -> np.ndarray:
        """The numbers at evenly spaced places, from the left or from the bottom."""
        first, last = self.axis.get_view_interval()
        return self.shown(ticks.evenly_spaced(self.axis, first, last, 5))

    def snapped(self, centres: np.ndarray) -> np.ndarray:
        """Marks that stand beside a category's tick, moved onto it."""
        marked = np.array(sorted(self.categories))
        if not len(marked):
            return centres
        gaps = np.concatenate([np.diff(marked), np.diff(np.unique(centres))])
        nearest = marked[np.searchsorted((marked[1:] + marked[:-1]) / 2, centres)]
        return np.where(np.abs(centres - nearest) < gaps.min(initial=np.inf) / 2, nearest, centres)

    def in_view(self, positions: np.ndarray) -> np.ndarray:
        low, high = sorted(self.axis.get_view_interval())
        return (positions >= low) & (positions <= high)

    def series(self, name: str, at: np.ndarray, values: np.ndarray, unit: str | None) -> Series:
        """For a ruler that is `timed`, or has no categories."""
        times = self._times(at)
        if times is None:
            unit_of_steps = self.graduation.unit or ""
            of = "" if unit_of_steps in self.label else f" ({unit_of_steps})"
            step = self.label + of if self.label else f"{self.axis.axis_name}{of} ="
            steps = _short(self.shown(at))
            return Series(name=name, values=values, unit=unit, steps=steps, time_column=step)
        offsets, resolution = self._offsets(at), self._resolution(times)
        return Series(
            name=name, values=values, unit=unit, times=times, offsets=offsets, resolution=resolution
        )

    def name(self, position: float, say: Phrasebook) -> Phrase:
        """A position as a noun: "March 2024", "“Rome”" or "2.5"."""
        language = say.language
        times = self._times(np.array([position])) if self.timed else None
        if times is not None:
            moment = times[0].item()
            return Verbatim(Dates([moment], language.code, self._resolution(times)).name(moment))
        if not self.categories:
            value = float(self.shown(np.array(position)))
            return Figures([value], language.code, self.unit)(value)
        labels = ticks.labels_at(self.axis, np.array(position)) if self.is_verbatim else {}
        if label := self.categories.get(position) or labels.get(position):
            return language.quoted(label)
        before = [text for tick, text in self.categories.items() if tick < position][-1:]
        after = [text for tick, text in self.categories.items() if tick > position][:1]
        key = "between" if before and after else "after" if before else "before"
        first, last = (language.quoted((before + after)[end]) for end in (0, -1))
        return say(f"place.{key}", first=first, last=last)

    def names(self, positions: np.ndarray, say: Phrasebook) -> list[Phrase]:
        """Those of one sentence, so that numbers have no more digits than tell them apart."""
        if self.timed or self.categories:
            return [self.name(position, say) for position in positions]
        return list(map(self.figures(self.shown(positions), say), self.shown(positions)))

    def span(self, centre: float, width: float, say: Phrasebook) -> Phrase:
        """A bin, by its edges."""
        edges = tidied(centre + np.array([-0.5, 0.5]) * width, np.array(width))
        numbers = self.shown(edges)
        if self.dated or self.categories:
            start, end = self.names(edges, say)
        elif self._years(numbers) is not None and not (numbers % 1).any():
            start, end = (Verbatim(f"{year:.0f}") for year in numbers)
        else:
            # The first and last positions keep the digits as few as the whole axis needs.
            quote = self.figures([*numbers, *self.shown(self.positions[[0, -1]])], say)
            start, end = map(quote, numbers)
        return say("place.bin", start=start, end=end)

    def figures(self, values: Iterable[float], say: Phrasebook) -> Callable[[float], Phrase]:
        """What quotes the values of one sentence."""
        if self.is_verbatim:
            return lambda value: self.name(value, say)
        return Figures(values, say.language.code, self.unit)

    def _read_ticks(self) -> dict[float, str]:
        """The label of each position, unless the labels are numbers on one scale."""
        formatter, labels = self._formatter, ticks.labels_of(self.axis)
        named = isinstance(formatter, StrCategoryFormatter)
        fixed = isinstance(self.axis.get_major_locator(), ticker.FixedLocator)
        found = ticks.graduation_of(self.axis, labels) if labels and not named else None
        if found and not self._of_values:
            # Ticks set at 0, 1 and 2, or at each bar, and labelled 10, 20 and 30, are categories.
            at_each = len(self.positions) > 0 and np.isin(self.positions, list(labels)).all()
            listed = fixed and (at_each or np.allclose(np.diff(list(labels)), 1))
            rising = found.factor > 0 and not found.folded
            found = found if rising and (found.is_plain or not listed) else None
        if found:
            self.graduation = found
            return {}
        if named or not (fixed or isinstance(formatter, ticker.FixedFormatter)):
            labels |= ticks.labels_at(self.axis, self.positions[self.positions % 1 == 0])
        return dict(sorted(labels.items()))

    def _times(self, at: np.ndarray) -> np.ndarray | None:
        """Positions as datetime64[us] on the wall clock, if they are times."""
        if self._periods:
            return _period_times(np.round(at).astype(np.int64), self._periods).astype("M8[us]")
        if self.dated:
            # A float of days holds a date only to within microseconds, so they are rounded away.
            millis = np.round(at * 86_400e3).astype("m8[ms]")
            times = np.datetime64(matplotlib.dates.get_epoch(), "us") + millis
            offsets = self._offsets(at)
            return times if offsets is None else times + offsets.astype("m8[s]")
        if self.categories:
            return self._labelled_times(at)
        return self._years(self.shown(at))

    def _years(self, at: np.ndarray) -> np.ndarray | None:
        positions, named = self.shown(self.positions), _NAMES_YEARS.search(self.label)
        known, steps = np.append(positions, at), np.diff(positions)
        low, high = _POSSIBLE_YEARS if named else _LIKELY_YEARS
        unlike_years = (positions % 1).any() or (steps > _MOST_YEARS_APART).any()
        if (
            self.graduation.unit not in (None, "s")  # "1990s" are years.
            or not low <= known.min() <= known.max() <= high
            or (self.label and not named and (unlike_years or _NAMES_NO_YEARS.search(self.label)))
            or steps.min(initial=1) < 0.07  # less than a month
        ):
            return None
        return np.floor((at - 1970) * 12 + 0.02).astype("M8[M]").astype("M8[us]")

    def _labelled_times(self, at: np.ndarray) -> np.ndarray | None:
        """pandas draws the bars of years and dates as categories."""
        texts = list(self.categories.values())
        if not all(map(_ISO_DATE.fullmatch, texts)) or texts != sorted(set(texts)):
            return None
        if not (_LIKELY_YEARS[0] <= int(texts[0][:4]) <= int(texts[-1][:4]) <= _LIKELY_YEARS[1]):
            return None
        try:
            return np.array([self.categories[position] for position in at.tolist()], "M8[us]")
        except (KeyError, ValueError):
            return None

    def _offsets(self, at: np.ndarray) -> np.ndarray | None:
        zone = self.axis.get_units()
        if self._periods or not self.dated or not isinstance(zone, datetime.tzinfo):
            return None
        moments: Any = matplotlib.dates.num2date(at, zone)
        return np.array([moment.utcoffset().total_seconds() for moment in moments], np.int32)

    def _resolution(self, times: np.ndarray) -> Resolution:
        """The coarsest unit that tells these times, and all the others on the axis, exactly."""
        others = self._times(self.positions)
        times = np.unique(times if others is None else np.append(times, others))
        months = times.astype("M8[M]")
        if (times == months).all() and (len(times) > 1 or not self.dated):
            numbers = months.astype(np.int64)
            return "month" if (numbers % 3).any() else "quarter" if (numbers % 12).any() else "year"
        units: dict[str, Resolution] = {"D": "day", "m": "minute", "s": "second"}
        exact = (
            name for unit, name in units.items() if (times == times.astype(f"M8[{unit}]")).all()
        )
        return next(exact, "subsecond")


def _short(steps: np.ndarray) -> np.ndarray:
    """Computed positions, such as those of `linspace`, with no more decimals than they need."""
    distinct = np.unique(steps)
    if len(distinct) < 2:
        return steps
    finest = min(np.ptp(distinct) / 1e4, np.median(np.diff(distinct)) / 10)
    return np.round(steps, max(-int(np.floor(np.log10(finest))), 0))


def _period_times(ordinals: np.ndarray, frequency: Any) -> np.ndarray:
    """pandas plots regular times as numbered periods. Fiscal ones are told as it labels them."""
    name = str(getattr(frequency, "freqstr", frequency)).lstrip("0123456789")
    if name == "B":
        return np.busday_offset(np.datetime64("1970-01-01"), ordinals)
    if name[0] in "YAQM":
        return (ordinals * {"Q": 3, "M": 1}.get(name[0], 12)).astype("M8[M]")
    import pandas

    periods = pandas.PeriodIndex.from_ordinals(ordinals, freq=name)
    # A weekly index holds each week's last day.
    return (periods.asfreq("D", "end") if name[0] == "W" else periods).to_timestamp().to_numpy()
