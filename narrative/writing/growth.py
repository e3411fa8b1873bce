"""The two sides of a `Growth`, for any kind of text. The caller gives the verb and the size."""

import datetime
from collections.abc import Callable

from narrative.claims.years import Growth
from narrative.data.series import place_of
from narrative.data.shown import dates_shown
from narrative.language import Dates, Phrase, Phrasebook, Resolution, Verbatim
from narrative.writing.sentences import Level
from narrative.writing.writer import Writer

Quote = Callable[[float], Verbatim]  # words a mean, as `Figures` does


def sides(writer: Writer, claim: Growth, figure: Quote, on: str = "") -> tuple[Phrase, Phrase]:
    """As in "an average of 87 in 2019" and "134 in 2022".

    Both levels are cited for the chart, on the line named `on` if it has several.
    """
    figures = figure(claim.from_), figure(claim.to)
    for rows, mean, quoted in zip(claim.spans, (claim.from_, claim.to), figures, strict=True):
        first, last = (place_of(claim.series, row) for row in rows)
        writer.cite(Level(first, last, mean, quoted.text, on))
    earlier, later = spans(writer, claim)
    if claim.start == claim.earlier_end:  # One value is no average.
        return [figures[0], earlier], [figures[1], later]
    say = Phrasebook(writer.language.code, "growth")
    return [say("average", value=figures[0]), earlier], [figures[1], later]


def spans(writer: Writer, claim: Growth) -> tuple[Phrase, Phrase]:
    """When, as adverbials: "in January to September 2019" and "in the same months of 2022"."""
    say, series = Phrasebook(writer.language.code, "growth"), claim.series
    rows = [row for span in claim.spans for row in span]
    if series.times is None:
        places = [writer.numbered(float(series.time_at(row)), series.time_column) for row in rows]
        return _between(say, places)
    moments = series.times[rows].tolist()
    if claim.span in ("year", "months"):
        return _months(say, claim, moments)
    first, last = moments[0], moments[-1]
    if claim.span == "twelve_months":
        # A quarter is dated by its first month, and its span runs for two more.
        months = 12 * last.year + last.month - 1 + 2 * (series.resolution == "quarter")
        opening = say.language.date(first, "month")
        closing = say.language.date(datetime.date(months // 12, months % 12 + 1, 1), "month")
        return say("twelve_months.from", month=opening), say("twelve_months.to", month=closing)
    by_day = claim.span in ("week", "day")
    dates = Dates(moments, say.language.code, "day" if by_day else series.resolution)
    if claim.span == "day":
        return dates.on(first), dates.on(last)
    if claim.span == "week":
        return say("week.from", day=dates.name(first)), say("week.to", day=dates.name(last))
    return _between(say, list(map(dates.after_preposition, moments)))


def _between(say: Phrasebook, ends: list[Phrase]) -> tuple[Phrase, Phrase]:
    return say("between", start=ends[0], end=ends[1]), say("between", start=ends[2], end=ends[3])


def _months(
    say: Phrasebook, claim: Growth, moments: list[datetime.datetime]
) -> tuple[Phrase, Phrase]:
    language, (first, earlier_end, _, last) = say.language, moments
    if claim.span == "year" and dates_shown().year:
        return language.on(first, "year"), language.on(last, "year")
    unit: Resolution = "quarter" if claim.series.resolution == "quarter" else "month"
    later = say("later", year=str(last.year), n=last.year - first.year)
    if first.month == earlier_end.month:
        return language.on(first, unit), [language.on(last, unit, year=False), later]
    start, end = language.date(first, unit, year=False), language.date(earlier_end, unit)
    same = say(f"{unit}s.same", year=str(last.year), later=later)
    return say(f"{unit}s.span", start=start, end=end), same
