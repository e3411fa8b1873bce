"""A page's calendar: a cell for each date, coloured by severity and linked to its text."""

import calendar
import datetime
from collections.abc import Iterable, Sequence

from narrative.claims.findings import Severity
from narrative.data.groups import by_key
from narrative.language import get_language
from narrative.showing.markup import attribute, text, words
from narrative.showing.results import Result
from truce_jax.reports.page_index import Entry, is_a_day

_FEWEST_DAYS = 14
_MOST_CALENDARS = 6  # More subjects than this share one.
_MOST_OPEN_MONTHS = 15  # Beyond this, each year is folded.
Dated = dict[datetime.date, Entry]


def calendars(entries: Sequence[Entry], lang: str) -> str:
    """Where several results share a date, its cell stands for the gravest."""
    dated = {entry: date for entry in entries if (date := _date(entry.result))}
    if len(set(dated.values())) < _FEWEST_DAYS:
        return ""
    subjects = by_key(dated, lambda entry: entry.result.subject)
    if not 1 < len(subjects) <= _MOST_CALENDARS:
        subjects = {None: list(dated)}
    parts = []
    for subject, own in subjects.items():
        mildest_first = sorted(own, key=lambda entry: -entry.rank)
        days = {dated[entry]: entry for entry in mildest_first}
        parts += [f"<h3>{text(subject)}</h3>" if subject else "", _years(days, lang)]
    say = words("pages", lang)
    key = "".join(
        f' <span class="badge {one}">{say(f"nouns.{one}.one")}</span>' for one in reversed(Severity)
    )
    heading = f"<h2>{say('headings.calendar')}</h2><p>{key}</p>"
    return f'<section id="page-calendar">{heading}{"".join(parts)}</section>\n'


def _date(result: Result) -> datetime.date | None:
    if not result.dates_shown.year:  # A calendar would show each date's day of the week.
        return None
    if result.kind == "case" and result.start:
        return result.start.date()
    return result.date if is_a_day(result) else None


def _years(days: Dated, lang: str) -> str:
    months = sorted({date.replace(day=1) for date in days})

    def tables(own: Iterable[datetime.date]) -> str:
        return f'<div class="months">{"".join(_month(month, days, lang) for month in own)}</div>'

    if len(months) <= _MOST_OPEN_MONTHS:
        return tables(months)
    return "".join(
        f"<details><summary>{year}</summary>{tables(own)}</details>"
        for year, own in by_key(months, lambda month: month.year).items()
    )


def _month(month: datetime.date, days: Dated, lang: str) -> str:
    language, say = get_language(lang), words("pages", lang)

    def cell(day: int) -> str:
        entry = days.get(month.replace(day=day)) if day else None
        if entry is None:
            return f"<td>{day or ''}</td>"
        severity = entry.result.severity
        name = attribute(entry.result.title) + (
            f", {say(f'nouns.{severity}.one')}" if severity else ""
        )
        return (
            f'<td><a class="{severity or ""}" href="#{entry.address}" title="{name}">{day}</a></td>'
        )

    names = map(language.weekday, range(7))
    head = "".join(f'<th scope="col" abbr="{name}">{name[:2]}</th>' for name in names)
    weeks = calendar.Calendar().monthdayscalendar(month.year, month.month)
    rows = "".join(f"<tr>{''.join(map(cell, week))}</tr>" for week in weeks)
    return f"<table><caption>{language.date(month, 'month')}</caption><tr>{head}</tr>{rows}</table>"
