"""The page's calendar: a cell for each date, shaded by surprise and linked to its text."""

import calendar
import datetime
import html
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from narrative.realization import get_language
from truce_jax.reports.story_panels import Panel, words

_SHADES = 4
_LEAST_RANGE = math.log(4)  # Or surprises of 8.8 and 8.9 would get the palest and darkest shades.
_MOST_CALENDARS = 6  # More subjects than this share one.
_MOST_OPEN_MONTHS = 15
_BY_MONTH = ("day", "sleep", "case")
Key = TypeVar("Key", bound=Hashable)


class Calendar:
    """Periods are named by their place in `panels`."""

    def __init__(self, panels: Sequence[Panel], lang: str) -> None:
        self._panels, self._language, self._words = panels, get_language(lang), words(lang)
        sizes = [math.log1p(panel.surprise) for panel in panels if panel.unusual]
        self._most = max(sizes, default=0.0)
        self._range = max(self._most - min(sizes, default=0.0), _LEAST_RANGE)

    def rank(self, n: int) -> tuple[bool, float]:
        return self._panels[n].unusual, self._panels[n].surprise

    def shade(self, n: int) -> int:
        """0 for an ordinary period; else by its place in the page's range, on a log scale."""
        unusual, surprise = self.rank(n)
        below = (self._most - math.log1p(surprise)) / self._range
        return max(_SHADES - int(_SHADES * below), 1) if unusual else 0

    def verdict(self, n: int) -> str:
        unusual, surprise = self.rank(n)
        value = self._language.number(surprise, 1)
        return self._words["surprise"].format(value=value) if unusual else self._words["ordinary"]

    def html(self) -> str:
        every = range(len(self._panels))
        subjects = self._grouped(every, lambda panel: panel.subject)
        cases = any(panel.period == "case" for panel in self._panels)
        if cases or not 1 < len(subjects) <= _MOST_CALENDARS:
            subjects = {None: list(every)}
        swatches = "".join(f'<i class="s{shade}"></i>' for shade in range(_SHADES + 1))
        parts = [f'<p class="scale">{self._words["less"]} {swatches} {self._words["more"]}</p>']
        for subject, own in subjects.items():
            parts.append(f"<h3>{html.escape(subject)}</h3>" if subject else "")
            for period, alike in self._grouped(own, lambda panel: panel.period).items():
                parts.append(self._years(alike) if period in _BY_MONTH else self._strips(alike))
        return "\n".join(parts)

    def _years(self, chosen: list[int]) -> str:
        months = self._grouped(chosen, lambda panel: panel.date.replace(day=1))
        tables = {month: self._month(month, months[month]) for month in sorted(months)}
        if len(tables) <= _MOST_OPEN_MONTHS:
            return f'<div class="months">{"".join(tables.values())}</div>'
        years, folded = self._grouped(chosen, lambda panel: panel.date.year), []
        for year in sorted(years):
            top = max(years[year], key=self.rank)
            own = "".join(table for month, table in tables.items() if month.year == year)
            folded.append(
                f"<details{' open' * (top == max(chosen, key=self.rank))}><summary>{year} "
                f'<i class="s{self.shade(top)}"></i></summary><div class="months">{own}</div>'
                "</details>"
            )
        return "\n".join(folded)

    def _month(self, month: datetime.date, chosen: list[int]) -> str:
        days = self._grouped(chosen, lambda panel: panel.date.day)
        names = map(self._language.weekday, range(7))
        head = "".join(f'<th scope="col" abbr="{name}">{name[:2]}</th>' for name in names)

        def cell(day: int) -> str:
            return f"<td>{self._link(days[day], str(day)) if day in days else day or ''}</td>"

        weeks = calendar.Calendar().monthdayscalendar(month.year, month.month)
        rows = "".join(f"<tr>{''.join(map(cell, week))}</tr>" for week in weeks)
        caption = self._language.date(month, "month")
        return f"<table><caption>{caption}</caption><tr>{head}</tr>{rows}</table>"

    def _strips(self, chosen: list[int]) -> str:
        """Periods that are not days, in a row for each next larger unit."""
        period, rows = self._panels[chosen[0]].period, []
        ordered = sorted(chosen, key=lambda n: self._panels[n].start.replace(tzinfo=None))
        for name, own in self._grouped(ordered, lambda p: self._names(p, period)[0]).items():
            cells = self._grouped(own, lambda panel: self._names(panel, period)[1])
            links = "".join(self._link(alike, label) for label, alike in cells.items())
            rows.append(f'<div class="strip"><b>{name}</b><div>{links}</div></div>')
        return "\n".join(rows)

    def _names(self, panel: Panel, period: str) -> tuple[str, str]:
        """The names of a period's row and of its cell."""
        start, date, language = panel.start, panel.date, self._language
        if period in ("minute", "hour"):
            return language.date(date), language.time(start, short=True)
        if period == "week":
            return str(date.year), f"{date.day} {self._words['months'].split()[date.month - 1]}"
        if period == "quarter":
            return str(date.year), language.date(date, "quarter", year=False)
        size = 10 if period == "year" else 100
        first = date.year // size * size
        return f"{first}–{first + size - 1}", str(date.year)

    def _link(self, chosen: list[int], label: str) -> str:
        top = max(chosen, key=self.rank)
        name = f"{html.escape(self._panels[top].title)}, {self.verdict(top)}"
        if len(chosen) > 1:
            name += f" ({self._words['shared_cell'].format(count=len(chosen))})"
        shade = self.shade(top)
        return f'<a class="s{shade}" href="#p{top}" title="{name}" aria-label="{name}">{label}</a>'

    def _grouped(self, chosen: Iterable[int], key: Callable[[Panel], Key]) -> dict[Key, list[int]]:
        groups: dict[Key, list[int]] = {}
        for n in chosen:
            groups.setdefault(key(self._panels[n]), []).append(n)
        return groups
