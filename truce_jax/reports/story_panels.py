"""What the page shows of one period, and the pieces that its two kinds of figure share."""

import dataclasses
import datetime
import functools
import html
import tomllib
from collections.abc import Callable
from importlib import resources
from typing import Any

from narrative.realization import get_language

_HOUR, _DAY = datetime.timedelta(hours=1), datetime.timedelta(days=1)
_TICK_STEPS = [
    *(datetime.timedelta(seconds=n) for n in (1, 5, 15, 60, 300, 900, 1800)),
    *(n * _HOUR for n in (1, 2, 3, 6, 12, 24, 48, 96)),
    *(7 * n * _DAY for n in (1, 2, 4)),
]
_MOST_TICKS = 4.6


@dataclasses.dataclass(frozen=True, kw_only=True)
class Panel:
    title: str
    subject: str | None
    period: str  # "day", "week", "case" and so on
    start: datetime.datetime
    date: datetime.date
    surprise: float
    unusual: bool
    text: str  # HTML
    figure: Callable[[], str]  # gives HTML


@functools.cache
def words(lang: str) -> dict[str, Any]:
    text = resources.files(__package__).joinpath("story_page.toml").read_text("utf-8")
    return tomllib.loads(text)[lang]


def badge(number: int, style: str = "", *, unusual: bool = True) -> str:
    """A fact's number: in the text or the key, or with a `style` at its place on the figure."""
    classes = ("mark" if style else "key") + " plain" * (not unusual)
    style = style and f' style="{style}"'
    return f'<span class="{classes}"{style}>{number}</span>'


def legend(lang: str, *keys: str) -> str:
    items = (f'<span><i class="{key}"></i> {words(lang)["legend"][key]}</span>' for key in keys)
    return f'<p class="legend">{" ".join(items)}</p>'


class TimeAxis:
    """Places wall-clock times between 0 and 100."""

    def __init__(self, start: datetime.datetime, end: datetime.datetime) -> None:
        self.start, self.end = start.replace(tzinfo=None), end.replace(tzinfo=None)
        if self.end - self.start < datetime.timedelta(minutes=1):
            self.end = self.start + datetime.timedelta(minutes=1)
        self.length = self.end - self.start

    def __call__(self, moment: datetime.datetime) -> float:
        return min(max(100 * ((moment.replace(tzinfo=None) - self.start) / self.length), 0), 100)

    def ticks(self, lang: str) -> str:
        labels = "".join(
            f'<span style="left:{self(moment):.1f}%">{html.escape(label)}</span>'
            for moment, label in self._ticks(lang)
            if self(moment) < 90
        )
        return f'<div class="ticks">{labels}</div>'

    def _ticks(self, lang: str) -> list[tuple[datetime.datetime, str]]:
        language = get_language(lang)
        step = next((s for s in _TICK_STEPS if self.length / s <= _MOST_TICKS), None)
        if step is None:
            return self._monthly_ticks(lang)
        first = self.start.replace(hour=0, minute=0, second=0, microsecond=0)
        first -= (first - self.start) // min(step, _DAY) * min(step, _DAY)
        moments = [first + n * step for n in range(int((self.end - first) / step) + 1)]
        if step >= _DAY:
            return [(moment, _short_date(moment, lang)) for moment in moments]
        return [
            (moment, language.time(moment, seconds=moment.second > 0, short=True))
            if moment.hour or self.length < 1.5 * _DAY
            else (moment, _short_date(moment, lang))
            for moment in moments
        ]

    def _monthly_ticks(self, lang: str) -> list[tuple[datetime.datetime, str]]:
        first, last = (12 * moment.year + moment.month - 1 for moment in (self.start, self.end))
        sizes = (1, 2, 3, 6, 12, 24, 36, 60, 120, 1200)
        step = next((n for n in sizes if (last - first) / n <= _MOST_TICKS), 120_000)
        moments = [
            datetime.datetime(month // 12, month % 12 + 1, 1)
            for month in range(first, last + 1)
            if month % step == 0
        ]
        months = words(lang)["months"].split()
        return [
            (moment, months[moment.month - 1] if moment.month > 1 else str(moment.year))
            for moment in moments
            if moment >= self.start
        ]


def _short_date(moment: datetime.date, lang: str) -> str:
    return f"{moment.day} {words(lang)['months'].split()[moment.month - 1]}"
