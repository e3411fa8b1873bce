"""The words for each kind of claim about a table."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, get_args

import numpy as np

from narrative.claims import comparisons as claims
from narrative.claims.series import SeriesClaim
from narrative.data.series import Resolution, Series, place_of
from narrative.data.units import OWN_CURRENCY
from narrative.language import Dates, Figures, Phrase, Verbatim
from narrative.writing.sentences import Mark, Named, Span
from narrative.writing.writer import Writer
from truce_jax.captioning.comparison.courses import MOST_NAMED
from truce_jax.captioning.story.changes import FACTOR, Scale, change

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

    def values(self, *cases: SeriesClaim) -> list[Verbatim]:
        """States claims about one series, and quotes their points with digits for its range."""
        self.state(*cases)
        series = cases[0].series
        points = list(dict.fromkeys(point for case in cases for point in case.evidence()))
        extremes = np.nanmin(series.values), np.nanmax(series.values)
        unit = None if OWN_CURRENCY.search(series.unit or "") else series.unit
        quote = Figures([*extremes, *(one.value for one in points)], self.language.code, unit)
        for _, value, row in points:
            self.cite(Mark(place_of(series, row), value, quote(value).text, series.name))
        return [quote(point.value) for point in points]

    def amount(self, start: float, end: float) -> Phrase:
        """As in "by 12%" or "by 2 points". None where a change has no such size."""
        found = change(start, end, self._scale, named=start > 0 and end / start >= FACTOR)
        return found.words(self.say) if found else None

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
        return self.say(key, start=self.time(start), end=self.time(end))


@ComparisonWriter.words
def _crowd(claim: claims.Crowd, writer: ComparisonWriter) -> Iterator[Phrase]:
    """A clause for each group that went one way, the largest first."""
    say, opening = writer.say, _opening(claim, writer)
    sizes = {"rise": claim.rose, "fall": claim.fell, "unchanged": claim.same, "no_trend": 0}
    named = {kind: [case.series for case in claim.cases if case.kind == kind] for kind in sizes}
    if len(claim.cases) == claim.of:
        sizes = {kind: len(named[kind]) for kind in named}
    first, *others = sorted((kind for kind in sizes if sizes[kind]), key=lambda kind: -sizes[kind])
    writer.state(*claim.cases)

    def clause(kind: str, count: Phrase) -> Phrase:
        return [writer.names(named[kind]) or count, writer.say(kind, n=sizes[kind])]

    words = [opening, clause(first, writer.share(sizes[first], claim.of))]
    if first in ("rise", "fall"):
        words.append(say("crowd.overall"))
    if claim.median is not None:
        amount = writer.amount(float(claim.by == "ratio"), claim.median)
        words += [",", say("crowd.median", amount=amount), ","]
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
    yield writer.say(f"turn.{claim.pattern}", who=writer.share(claim.count, claim.of), when=when)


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
    say, clauses = writer.say, []
    for case in claim.cases:
        amount, rank = writer.amount(*(point.value for point in case.evidence())), None
        if case.series in (claim.top, claim.bottom):
            key = "most" if (case.series is claim.top) == (case.kind == "rise") else "least"
            rank = [say(f"change.{key}{_of_two(claim)}"), "," if amount else None]
        name, (start, end) = writer.name(case.series), writer.values(case)
        clauses.append(
            say(f"change.{case.kind}", name=name, rank=rank, amount=amount, start=start, end=end)
        )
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
        return writer.say(f"course.{first.kind}", start=start, end=end)
    when = writer.on(np.asarray(place_of(first.series, cases[1].evidence()[0].row)).item())
    key = {"rise": "peaked", "fall": "dipped", "value": "bent"}[first.kind]
    return writer.say(f"course.{key}", start=start, middle=middle, when=when, end=end)


def _of_two(claim: claims.TableClaim) -> str:
    return "_of_two" if len(claim.table) == 2 else ""


def _joined(clauses: list[Phrase], writer: Writer) -> Phrase:
    return writer.language.listed(clauses, writer.say.text("and"))
