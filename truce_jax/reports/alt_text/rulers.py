"""How positions on an axis read: as dates, years, categories or plain numbers."""

import contextlib
import datetime
import decimal
import re
from typing import Any

import matplotlib.dates
import numpy as np
from matplotlib import ticker
from matplotlib.category import StrCategoryFormatter

from narrative.reading.tables.headers import unit_in
from narrative.realization import Dates, Figures, Phrase, Phrasebook, Verbatim
from narrative.series import Resolution, Series

_NUMERAL = re.compile(r"(?P<currency>[$€£¥]?)(?P<number>[-+]?\d[\d.,]*(e[-+]?\d+)?)(?P<suffix>\D*)")
_ISO_DATE = re.compile(r"\d{4}(-\d\d(-\d\d([ T]\d\d:\d\d(:\d\d)?)?)?)?")
_NAMES_YEARS = re.compile(r"\b(years?|yr|ann[ée]es?|ans?|date|season|saison)\b", re.IGNORECASE)
_NAMES_NO_YEARS = re.compile(r"step|epoch|iter|index|row|sample|episode|[(\[]", re.IGNORECASE)
# Numbers in the first range are years if the axis' label says so, and in the second unless it
# says otherwise.
_POSSIBLE_YEARS, _LIKELY_YEARS = (1000, 2500), (1750, 2110)
_MOST_YEARS_APART = 10  # under a label that says neither, such as "Census" or "Engine speed"


def label_of(axis: Any) -> str:
    """Subplots that share an axis often label it only once."""
    shared = getattr(axis.axes, f"get_shared_{axis.axis_name}_axes")().get_siblings(axis.axes)
    labels = {getattr(axes, f"{axis.axis_name}axis").get_label_text() for axes in shared} - {""}
    whole = getattr(axis.axes.figure, f"get_sup{axis.axis_name}label")()
    return axis.get_label_text() or (labels.pop() if len(labels) == 1 else whole)


class Ruler:
    """One axis, and the positions at which data lie along it."""

    def __init__(self, axis: Any, positions: np.ndarray) -> None:
        self.axis, self.label = axis, label_of(axis)
        self._positions = np.unique(positions[np.isfinite(positions)])
        self._formatter = axis.get_major_formatter()
        converter = type(axis.get_converter()).__name__.lower()
        self._periods = getattr(self._formatter, "freq", None) or (
            getattr(axis.axes, "freq", None) if "period" in converter else None
        )
        self.dated = bool(self._periods) or "date" in converter
        self.dated |= type(self._formatter).__module__ == matplotlib.dates.__name__
        self.unit = unit_in(self.label)  # unless a formatter may have scaled the ticks
        self.factor = 1.0  # A share of 0.25 may be labelled "25%".
        self.categories = {} if self.dated else self._read_ticks()
        self.timed = self.dated or (
            len(self._positions) > 0 and self._times(self._positions) is not None
        )

    def snapped(self, centres: np.ndarray) -> np.ndarray:
        """Marks that stand beside a category's tick, moved onto it."""
        ticks = np.array(sorted(self.categories))
        if not len(ticks):
            return centres
        gaps = np.concatenate([np.diff(ticks), np.diff(np.unique(centres))])
        nearest = ticks[np.searchsorted((ticks[1:] + ticks[:-1]) / 2, centres)]
        return np.where(np.abs(centres - nearest) < gaps.min(initial=np.inf) / 2, nearest, centres)

    def in_view(self, positions: np.ndarray) -> np.ndarray:
        low, high = sorted(self.axis.get_view_interval())
        return (positions >= low) & (positions <= high)

    def is_spanned(self, positions: np.ndarray) -> bool:
        """Whether there are positions on both sides of the middle of the view."""
        return bool(positions.min() < np.mean(self.axis.get_view_interval()) < positions.max())

    def series(self, name: str, at: np.ndarray, values: np.ndarray, unit: str | None) -> Series:
        """For a ruler that is `timed`, or has no categories."""
        times = self._times(at)
        if times is None:
            step = self.label or f"{self.axis.axis_name} ="
            return Series(name=name, values=values, unit=unit, steps=_short(at), time_column=step)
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
            value = position * self.factor
            return Figures([value], language.code, self.unit)(value)
        if position in self.categories:
            return language.quoted(self.categories[position])
        before = [text for tick, text in self.categories.items() if tick < position][-1:]
        after = [text for tick, text in self.categories.items() if tick > position][:1]
        key = "between" if before and after else "after" if before else "before"
        first, last = (language.quoted((before + after)[end]) for end in (0, -1))
        return say(f"place.{key}", first=first, last=last)

    def _read_ticks(self) -> dict[float, str]:
        """The label of each position, unless the labels only spell the positions."""
        formatter = self._formatter
        if isinstance(
            formatter, ticker.ScalarFormatter | ticker.LogFormatter | ticker.LogitFormatter
        ):
            return {}
        ticks = np.asarray(self.axis.get_majorticklocs(), float)
        texts = dict(zip(ticks.tolist(), formatter.format_ticks(ticks.tolist()), strict=True))
        texts = {tick: text for tick, text in sorted(texts.items()) if str(text).strip()}
        named = isinstance(formatter, StrCategoryFormatter)
        fixed = isinstance(self.axis.get_major_locator(), ticker.FixedLocator)
        if texts and not named and self._spell_numbers(texts, fixed=fixed):
            return {}
        if named or not (fixed or isinstance(formatter, ticker.FixedFormatter)):
            whole = self._positions[self._positions % 1 == 0].tolist()
            texts |= {at: text for at in whole if (text := formatter(at, None))}
        return {tick: str(text) for tick, text in sorted(texts.items())}

    def _spell_numbers(self, texts: dict[float, str], *, fixed: bool) -> bool:
        """Whether each label is its own position, as "$5k" is for 5,000. Takes their unit too."""
        matches = [_NUMERAL.fullmatch(_plain(text)) for text in texts.values()]
        read = [match for match in matches if match]
        if len(read) < len(matches):
            return False
        percent = read[-1]["suffix"] == "%"
        # Ticks at 0, 1 and 2 that were labelled 0, 10 and 20 are categories.
        scales = [1.0] if fixed and not read[-1]["suffix"] else (1e-3 ** np.arange(5)).tolist()
        for allowed in ([1.0], [100.0]) if percent else (scales,):
            pairs = zip(texts, read, strict=True)
            if all(any(_spells(m["number"], at * by) for by in allowed) for at, m in pairs):
                self.factor = allowed[0]
                self.unit = "%" if percent else read[-1]["currency"] or None
                return True
        return False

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
        low, high = _POSSIBLE_YEARS if _NAMES_YEARS.search(self.label) else _LIKELY_YEARS
        known = np.append(self._positions, at)
        if not low <= known.min() <= known.max() <= high:
            return None
        steps = np.diff(self._positions)
        if self.label and not _NAMES_YEARS.search(self.label):
            unlike_years = (self._positions % 1).any() or (steps > _MOST_YEARS_APART).any()
            if unlike_years or _NAMES_NO_YEARS.search(self.label):
                return None
        if steps.min(initial=1) < 0.07:  # Less than a month apart.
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
        others = self._times(self._positions)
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


def _plain(text: str) -> str:
    """Without spaces or escapes, and with any sign beside its digits."""
    text = re.sub(r"[\s\\]", "", str(text)).replace("−", "-")
    return re.sub(r"^-([$€£¥])", r"\1-", text)


def _spells(numeral: str, value: float) -> bool:
    """Whether `value` rounds to `numeral`, whose comma may mark thousands or decimals."""
    for text in (numeral.replace(",", ""), numeral.replace(".", "").replace(",", ".")):
        with contextlib.suppress(decimal.InvalidOperation):
            last_digit = 10.0 ** int(decimal.Decimal(text).as_tuple().exponent)
            if abs(float(text) - value) < 0.51 * last_digit:
                return True
    return False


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
