"""The rows of a series that a text names by a date, a year, a step or a row number."""

import re

import numpy as np

from narrative.data.series import Series
from narrative.reading.values.time_shapes import MONTHS, plain_word

Span = tuple[int, int]  # a first and a last row

_MONTH = "|".join(sorted(MONTHS, key=len, reverse=True))
_DAY = r"[0-3]?\d(?!\d)(?:st|nd|rd|th|er)?"
_YEAR = r"[12]\d{3}"
_DATE = re.compile(
    r"(?:(?<![\w$£€])|(?<=\bin))(?<!\d[.,])(?:"
    rf"(?P<iso>{_YEAR}-[01]\d(?:-[0-3]\d(?:[t ]\d\d:\d\d)?)?)"
    rf"|(?:(?P<day>{_DAY}) (?:of )?)?(?P<month>{_MONTH})\b(?:\.? (?P<late_day>{_DAY})\b)?"
    rf"(?:[.,]? (?:of )?(?P<its_year>{_YEAR}))?"
    r"(?:,? (?:at |a )?(?P<hour>\d\d?)(?::| ?h ?)(?P<minute>\d\d)(?! ?[ap]\.?m\b))?"
    rf"|(?:[qt](?P<quarter>[1-4]) |fy ?)?(?P<year>{_YEAR})"
    r")(?![.,]?\d|'?s\b|\w| ?(?:%|(?:thousand|million|billion|dollar|euro|tonne|unit)s?\b))"
)
_SHORT_YEAR = re.compile(r"\b([12]\d)(\d\d)( ?[-/] ?| (?:to|and) '?)(\d\d)\b(?![-/%]|[.,]\d)")
_BEFORE_A_TIME = re.compile(
    r"\b(?:in|since|until|till|during|year|before|after|early|mid|late|en|depuis|debut|fin)[ -]$"
)
_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?k?\b"


def marked(words: str, series: Series) -> tuple[str, list[Span]]:
    """Plain words with "@0", "@1"... for the moments, and "@" for a time that is not one."""
    moments: list[Span] = []

    def mark(span: Span | None) -> str:
        if span is None:
            return "@"
        moments.append(span)
        return f"@{len(moments) - 1}"

    def date(match: re.Match[str]) -> str:
        assert series.times is not None
        return mark(_dated_rows(match, series.times)) if _is_a_date(match, series) else match[0]

    def steps(match: re.Match[str]) -> str:
        lead, noun, plural, first, link, second = match.groups("")
        counted = None if noun in ("row", "ligne") else series.steps
        text = lead + mark(_numbered_row(first, counted, len(series)))
        if second and (lead or plural):  # Otherwise, as in "rose at row 3 to 20", it is a value.
            return text + link + mark(_numbered_row(second, counted, len(series)))
        return text + link + second

    nouns = "row|ligne"
    if series.times is None:
        nouns += f"|step|epoch|iteration|etape|{re.escape(plain_word(series.time_column or 'row'))}"
    else:
        words = re.sub(r"\bannees \d+", "", words)  # a decade
        if series.resolution == "year":
            words = _SHORT_YEAR.sub(_in_full, words)
        words = _DATE.sub(date, words)
    numbered = (
        rf"\b(from |between |entre l\w+ )?({nouns})(s)? ({_NUMBER})"
        rf"(?:( ?- ?| (?:to|and|a|et) )({_NUMBER}))?"
    )
    return re.sub(numbered, steps, words), moments


def _in_full(match: re.Match[str]) -> str:
    """As in "2008-09". A number that is not one of the next twenty years is left alone."""
    century, first, link, second = match.groups()
    is_year = 0 < int(second) - int(first) <= 20 and link != " to "
    return f"{century}{first}{link}{century}{second}" if is_year else match[0]


def _is_a_date(match: re.Match[str], series: Series) -> bool:
    """Tells the month from "it may rise", and the year from "sales reached 2000"."""
    before, after = match.string[: match.start()], match.string[match.end() :]
    if _BEFORE_A_TIME.search(before):
        return True
    if match[0] in MONTHS:
        return bool(re.search(r"\b(?:from|to|between|and|by|of|de|a|entre|et) $", before))
    if match[0] != match["year"]:
        return True
    if re.match(rf" (?:in|en) {_YEAR}", after):
        return False
    number, low, high = int(match[0]), np.nanmin(series.values), np.nanmax(series.values)
    could_be_a_value = number % 50 == 0 and low / 2 <= number <= 2 * high
    link, other = r" ?(?:-|to|and|until|a|et) ?", r"[12]\d\d(?<![05](?=0))\d\b"
    paired = re.match(link + other, after) or re.search(f"{other}{link}$", before)
    return not could_be_a_value or bool(paired)


def _dated_rows(match: re.Match[str], times: np.ndarray) -> Span | None:
    """A date without a year must fit only one of the series' years."""
    year, length = match["year"] or match["its_year"], 3 if match["quarter"] else 1
    rest = f"-{3 * int(match['quarter']) - 2:02}" if match["quarter"] else ""
    if match["month"]:
        day = re.sub(r"\D", "", match["day"] or match["late_day"] or "")
        rest = f"-{MONTHS[match['month']]:02}" + (day and f"-{int(day):02}")
        if day and match["hour"]:
            rest += f"T{int(match['hour']):02}:{match['minute']}"
    first, last = times[[0, -1]].astype("datetime64[Y]")
    years = [year] if year else np.arange(first, last + 1)
    dates = [match["iso"].upper()] if match["iso"] else [f"{year}{rest}" for year in years]
    spans = [span for date in dates if (span := _rows_within(date, length, times))]
    return spans[0] if len(spans) == 1 else None


def _rows_within(date: str, length: int, times: np.ndarray) -> Span | None:
    """A period that falls between two rows, as a day does in a weekly series, names the earlier."""
    try:
        start = np.datetime64(date)
    except ValueError:  # such as 30 February
        return None
    first, after = map(int, np.searchsorted(times, np.array([start, start + length], times.dtype)))
    return (min(first, after - 1), after - 1) if after and first < len(times) else None


def _numbered_row(text: str, steps: np.ndarray | None, length: int) -> Span | None:
    number = float(text.replace(",", "").replace("k", "e3"))
    along = np.arange(length) if steps is None else steps
    row = int(np.abs(along - number).argmin())
    return (row, row) if along[0] <= number <= along[-1] else None
