"""The words for each kind of claim about a table."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, get_args

import numpy as np

from narrative.claims import comparisons as claims
from narrative.claims.series import SeriesClaim
from narrative.claims.years import Growth
from narrative.data.series import Resolution, Series, place_of
from narrative.data.units import OWN_CURRENCY
from narrative.language import Dates, Figures, Phrase, Verbatim
from narrative.writing import growth
from narrative.writing.sentences import Mark, Named, Span
from narrative.writing.writer import Writer
from truce_jax.captioning.comparison.courses import MOST_NAMED
from truce_jax.captioning.comparison.ends import size_of
from truce_jax.captioning.story.changes import Scale

_MONTHS = {"year": 12, "quarter": 3, "month": 1}
_MONTH = np.timedelta64(731, "h")  # on average


class ComparisonWriter(Writer):
    """The names, figures and times of one comparison. Places are as `Table.place` gives them."""

    book = "comparisons"

    def __init__(
        self, series: Sequence[Series], ends: Sequence[Any], scale: Scale | None, lang: str
    ) -> None:
        super().__init__(lang)
        self._scale, self._step = scale, series[0].time_column
        self.resolution = max({one.resolution for one in series}, key=get_args(Resolution).index)
        dated = series[0].times is not None
        self._dates = Dates(ends, lang, self.resolution) if dated else None

    def name(self, series: Series) -> Phrase:
        self.cite(Named((series.name,)))
        return Verbatim(series.name)

    def names(self, several: Sequence[Series]) -> Phrase:
        return self.language.listed(list(map(self.name, several)))

    def share(self, count: int, total: int, key: str = "share") -> Phrase:
        form = "some" if count < total else "both" if total == 2 else "all"
        return self.say(f"{key}.{form}", count=count, total=total)

    def values(self, *cases: SeriesClaim) -> Sequence[Phrase]:
        """States claims about one series, and quotes their points, or the means of a growth."""
        self.state(*cases)
        first, series = cases[0], cases[0].series
        if isinstance(first, Growth):
            means = self._figures(series, first.from_, first.to)
            return growth.sides(self, first, means, series.name)
        points = list(dict.fromkeys(point for case in cases for point in case.evidence()))
        quote = self._figures(series, *(one.value for one in points))
        for _, value, row in points:
            self.cite(Mark(place_of(series, row), value, quote(value).text, series.name))
        return [quote(point.value) for point in points]

    def _figures(self, series: Series, *values: float) -> Figures:
        """With digits for the series' range."""
        extremes = np.nanmin(series.values), np.nanmax(series.values)
        unit = None if OWN_CURRENCY.search(series.unit or "") else series.unit
        return Figures([*extremes, *values], self.language.code, unit)

    def median(self, claim: claims.Count) -> Phrase:
        """As in "by 12% at the median"."""
        if claim.median is None:
            return None
        size = size_of(claim.base, claim.median * (claim.base or 1), self._scale)
        return size and self.say("median", amount=size.words(self.say))

    def moved(self, case: Any, rank: str | None = None) -> Phrase:
        """As in "rose the most, by 12% (from 25 to 28)"."""
        way, (start, end) = claims.way_of(case), self.values(case)
        if way == "unchanged":
            return self.say("change.unchanged", start=start, end=end)
        size = size_of(case.from_, case.to, self._scale)
        key = f"{way}_{rank}" if rank else "factor" if size and size.form == "factor" else way
        amount = size and ["," if rank else None, size.words(self.say)]
        verb = self.say(f"change.{key}", amount=amount, number=size and size.number)
        return verb, self.say("change.values", start=start, end=end)

    def time(self, place: Any) -> Phrase:
        """As it follows "since"."""
        if self._dates:
            return self._dates.after_preposition(place)
        return self.numbered(place, self._step)

    def on(self, place: Any) -> Phrase:
        return self._dates.on(place) if self._dates else self.say("at", place=self.time(place))

    def span(self, start: Any, end: Any, key: str = "time.span") -> Phrase:
        if start == end:
            return self.on(start)
        # What is asked for first gets the year, as in "from 1 January to 9 February 2024".
        order = -1 if self.resolution in (*_MONTHS, "day") else 1
        first, last = [self.time(place) for place in (start, end)[::order]][::order]
        return self.say(key, start=first, end=last)


@ComparisonWriter.words
def _crowd(claim: claims.Crowd, writer: ComparisonWriter) -> Iterator[Phrase]:
    """A clause for each group that went one way, the largest first."""
    say, opening = writer.say, _opening(claim, writer)
    sizes = {"rise": claim.rose, "fall": claim.fell, "unchanged": claim.same, "no_trend": 0}
    named = {way: [c.series for c in claim.cases if claims.way_of(c) == way] for way in sizes}
    if len(claim.cases) == claim.of:
        sizes = {kind: len(named[kind]) for kind in named}
    first, *others = sorted((kind for kind in sizes if sizes[kind]), key=lambda kind: -sizes[kind])
    writer.state(*claim.cases)

    def clause(kind: str, count: Phrase, overall: Phrase = None) -> Phrase:
        key = "unchanged_mean" if claim.periods and kind == "unchanged" else kind
        return [writer.names(named[kind]) or count, say(key, n=sizes[kind], overall=overall)]

    like, overall = (say("crowd.like"), None) if claim.periods else (None, say("crowd.overall"))
    words = [opening, like, clause(first, writer.share(sizes[first], claim.of), overall)]
    if median := writer.median(claim):
        words += [",", median, ","]
    if rest := [clause(kind, writer.say("count", n=sizes[kind])) for kind in others]:
        words += [say("crowd.while"), writer.language.listed(rest)]
    yield words


@ComparisonWriter.words
def _trendless(claim: claims.TrendlessCrowd, writer: ComparisonWriter) -> Iterator[Phrase]:
    yield _opening(claim, writer), writer.share(claim.trendless, claim.of, "trendless")


@ComparisonWriter.words
def _reversal(claim: claims.Reversal, writer: ComparisonWriter) -> Iterator[Phrase]:
    who = writer.share(claim.count, claim.of)
    yield _opening(claim, writer), writer.say(f"crowd.{claim.pattern}", who=who)


@ComparisonWriter.words
def _turn(claim: claims.Turn, writer: ComparisonWriter) -> Iterator[Phrase]:
    start, end = map(claim.table.place, (claim.start, claim.end))
    writer.cite(Span(start, end))
    months = _MONTHS.get(writer.resolution) if claim.pattern in ("fall", "rise") else None
    one_period = months and round(np.timedelta64(end - start) / _MONTH) == months
    when = writer.on(end) if one_period else writer.span(start, end, "between")
    who = writer.share(claim.count, claim.of)
    words = [writer.say(f"turn.{claim.pattern}", who=who, when=when)]
    moved, median = claim.pattern in ("fall", "rise"), writer.median(claim)
    if not (moved and median):
        quoted = []
        for series, cases in itertools.groupby(claim.cases, lambda case: case.series):
            name, values = writer.name(series), writer.values(*cases)
            key = "turn.move" if moved else "turn.point"
            quoted.append(writer.say(key, name=name, start=values[0], end=values[-1]))
        key = "turn.all" if len(quoted) == claim.count else "turn.example"
        words.append(writer.say(key, items=writer.language.listed(quoted)))
    yield words, median and writer.say(f"turn.after_{claim.pattern}", by=median)


@ComparisonWriter.words
def _sum(claim: claims.Sum, writer: ComparisonWriter) -> Iterator[Phrase]:
    opening = writer.say("sum.is", name=writer.name(claim.series), count=claim.count)
    yield opening, [writer.say("sum.and", change=writer.moved(case)) for case in claim.cases]


@ComparisonWriter.words
def _odd(claim: claims.Odd, writer: ComparisonWriter) -> Iterator[Phrase]:
    groups = itertools.groupby(claim.cases, lambda case: case.series)
    told = [(writer.name(one), _course(list(cases), writer)) for one, cases in groups]
    if claim.count == 1:
        yield writer.say("odd.one", name=told[0][0], course=told[0][1])
    else:
        key = "odd.several" if claim.count == len(told) else "odd.many"
        courses = [told[0], *((";", one) for one in told[1:])]
        yield writer.say(key, count=claim.count, courses=courses)


@ComparisonWriter.words
def _changes(claim: claims.Changes, writer: ComparisonWriter) -> Iterator[Phrase]:
    clauses: list[Phrase] = []
    for case in claim.cases:
        most = (case.series is claim.top) == (claims.way_of(case) == "rise")
        rank = ("most" if most else "least") + _of_two(claim)
        ranked = case.series in (claim.top, claim.bottom)
        clauses.append([writer.name(case.series), writer.moved(case, rank if ranked else None)])
    yield _joined(clauses, writer)


@ComparisonWriter.words
def _leads(claim: claims.Leads, writer: ComparisonWriter) -> Iterator[Phrase]:
    place = claim.table.place
    clauses: list[Phrase] = []
    for series, start, end in claim.leads:
        if end == claim.table.last:
            key, when = "last", writer.time(place(start))
        else:
            key, when = "next" if clauses else "first", writer.span(place(start), place(end))
        clauses.append(writer.say(f"lead.{key}", name=writer.name(series), when=when))
    yield _joined(clauses, writer)


@ComparisonWriter.words
def _levels(claim: claims.Levels, writer: ComparisonWriter) -> Iterator[Phrase]:
    clauses = []
    for case in claim.cases:
        key = "highest" if case.series is claim.highest else "lowest"
        name, value = writer.name(case.series), writer.values(case)
        clauses.append(writer.say(f"level.{key}{_of_two(claim)}", name=name, value=value))
    yield _joined(clauses, writer)


@ComparisonWriter.words
def _span(claim: claims.SharedSpan, writer: ComparisonWriter) -> Iterator[Phrase]:
    shared = writer.say("span.most_share" if claim.left_out else "span.all_share")
    words = [writer.say(f"span.{'_and_'.join(claim.differ) or 'gaps'}"), shared]
    if claim.left_out > MOST_NAMED:
        words.append(writer.say("span.left_out_many", who=claim.left_out))
    elif claim.left_out:
        words.append(writer.say("span.left_out_few", who=writer.names(claim.table.left_out)))
    yield words


def _opening(claim: claims.Count, writer: ComparisonWriter) -> Phrase:
    return [writer.span(claim.table.place(claim.start), claim.table.place(claim.end)), ","]


def _course(cases: list[SeriesClaim], writer: ComparisonWriter) -> Phrase:
    first = cases[0]
    if isinstance(first, claims.NoTrend):
        writer.state(first)
        return writer.say("no_trend.one")
    start, *middle, end = writer.values(*cases)
    if not middle:
        return writer.say(f"course.{claims.way_of(first)}", start=start, end=end)
    when = writer.on(np.asarray(place_of(first.series, cases[1].evidence()[0].row)).item())
    key = {"rise": "peaked", "fall": "dipped", "value": "bent"}[first.kind]
    return writer.say(f"course.{key}", start=start, middle=middle, when=when, end=end)


def _of_two(claim: claims.TableClaim) -> str:
    return "_of_two" if len(claim.table) == 2 else ""


def _joined(clauses: list[Phrase], writer: Writer) -> Phrase:
    return writer.language.listed(clauses, writer.say.text("and"))
