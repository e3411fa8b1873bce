"""Words what the data shows, in place of a sentence that it contradicts."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from narrative.claims import comparisons, courses
from narrative.claims.claim import Claim
from narrative.claims.cycles import Cycle, Turns
from narrative.claims.series import Excursion, Extreme, Movement, SeriesClaim, Stretch, Value
from narrative.claims.years import Growth, YearOnYear
from narrative.data.series import NAMELESS, Series, place_of
from narrative.language import Dates, Figures, Phrase, Phrasebook, Verbatim
from narrative.writing.cycles import part_of_cycle
from narrative.writing.sentences import Level, Mark, Sentence, Span
from narrative.writing.writer import Writer
from truce_jax.checking.terms.lines import NUMPY_UNITS


class CorrectionWriter(Writer):
    """`periods` says which series hold the "mean" or the "total" of each period of another."""

    book = "checks"

    def __init__(self, lang: str, periods: dict[Series, str], *, table: bool) -> None:
        super().__init__(lang)
        self._periods, self._table = periods, table
        self.last_subject: Series | None = None

    def corrected(self, claims: Sequence[Claim]) -> Sentence:
        """One sentence that states them all, with the marks that show them on a chart."""
        self.last_subject = None
        quoted = [(one.series, one.time) for one in claims if isinstance(one, Extreme | Excursion)]
        claims = [
            one for one in claims if type(one) is not Value or (one.series, one.time) not in quoted
        ]
        clauses = [self.clause(claim) for claim in claims]
        sentence = self.sentence(self.language.listed(clauses, self.say.text("and")))
        # Evidence is the user's own points, which the means and totals of periods are not.
        own = (one for one in claims if getattr(one, "series", None) not in [*self._periods])
        return dataclasses.replace(sentence, claims=tuple(own))

    def subject(self, series: Series) -> Phrase:
        same, self.last_subject = series is self.last_subject, series
        if same:
            return self.say("it")
        name = self.say("series")
        if self._table or not NAMELESS.fullmatch(series.name.strip()):
            name = self.say("named", quoted=self.language.quoted(series.name))
        if series not in self._periods:
            return name
        each = self.say(f"each.{series.resolution}")
        return self.say(f"of.{self._periods[series]}", name=name, each=each)

    def of(self, claim: SeriesClaim, key: str, **slots: Any) -> Phrase:
        return self.say(key, who=self.subject(claim.series), **slots)

    def figure(self, series: Series, value: float, *others: float) -> Verbatim:
        return Figures([value, *others], self.language.code, series.unit)(value)

    def point(self, claim: SeriesClaim, row: int, *others: float) -> Phrase:
        return self.value(claim, row, *others), self.on(claim.series, row)

    def value(self, claim: SeriesClaim, row: int, *others: float) -> Phrase:
        series, figure = claim.series, self.figure(claim.series, claim.at(row), *others)
        place = place_of(series, row)
        if series in self._periods:
            period = "hour" if series.resolution == "minute" else series.resolution
            after = place.astype(f"M8[{NUMPY_UNITS[period]}]") + 1
            end = after.astype(place.dtype) - np.timedelta64(1, "s")
            self.level(series, (place, end), claim.at(row), figure, self._periods[series])
        else:
            self.cite(Mark(place, claim.at(row), figure.text, self._line(series)))
        return figure

    def level(self, series: Series, ends: Any, value: float, figure: Verbatim, kind: str) -> None:
        """A total lies off the chart of its parts, so it is written above them."""
        if "total" in (kind, self._periods.get(series)):
            self.cite(Span(ends[0], ends[1], "total", self._line(series), figure.text))
        else:
            self.cite(Level(ends[0], ends[1], value, figure.text, self._line(series)))

    def on(self, series: Series, row: int) -> Phrase:
        if series.times is None:
            return self.say("at", place=self.time(series, row))
        return self._dates(series).on(series.times.item(row))

    def time(self, series: Series, row: int) -> Phrase:
        if series.times is None:
            return self.numbered(float(series.time_at(row)), series.time_column)
        return self._dates(series).after_preposition(series.times.item(row))

    def span(self, series: Series, start: int, end: int, key: str = "time.span") -> Phrase:
        if start == end:
            return self.on(series, start)
        return self.say(key, start=self.time(series, start), end=self.time(series, end))

    def shaded(self, series: Series, start: int, end: int, key: str = "time.span") -> Phrase:
        self.cite(Span(place_of(series, start), place_of(series, end), on=self._line(series)))
        return self.span(series, start, end, key)

    def some(self, count: int, of: int, did: str) -> Phrase:
        """As in "2 of the 3 series rose". The verb agrees with the count."""
        verb = self.say(f"did.{did}", n=max(count, 1))
        return self.say("table.some" if count else "table.none", count=count, of=of, did=verb)

    def _line(self, series: Series) -> str:
        return series.name if self._table else ""

    def _dates(self, series: Series) -> Dates:
        return Dates((), self.language.code, series.resolution)  # Each date is given in full.


@CorrectionWriter.words
def _points(claim: SeriesClaim, writer: CorrectionWriter) -> Iterator[Phrase]:
    """A value, or any claim that has no words of its own."""
    points = claim.evidence()
    values = [point.value for point in points]
    told = [writer.point(claim, point.row, *values) for point in points]
    if told:
        yield writer.of(claim, "value", point=writer.language.listed(told))
    else:
        yield writer.of(claim, "value_count", n=len(claim.known()))


@CorrectionWriter.words
def _move(claim: Movement | courses.Steepest, writer: CorrectionWriter) -> Iterator[Phrase]:
    before, after = claim.at(claim.start), claim.at(claim.end)
    way = "rise" if after > before else "fall"
    start, end = (writer.point(claim, row, before, after) for row in (claim.start, claim.end))
    if isinstance(claim, Movement):
        yield writer.of(claim, way, size=_size(claim, writer), start=start, end=end)
        return
    scope = None
    if claim.within != (0, len(claim.series) - 1):
        scope = writer.shaded(claim.series, *claim.within, "time.between")
    yield writer.of(claim, f"largest_{way}", scope=scope, start=start, end=end)


def _size(claim: Movement, writer: CorrectionWriter) -> Phrase:
    """In each form that the claim has."""
    say, language, sizes = writer.say, writer.language, list[Phrase]()
    if claim.change is not None:
        amount: Phrase = writer.figure(claim.series, claim.change)
        if claim.series.unit == "%":
            points = "points.many" if language.is_plural(claim.change) else "points.one"
            amount = say(points, number=Figures([claim.change], language.code)(claim.change))
        sizes.append(say("by", amount=amount))
    if claim.percent is not None:
        sizes.append(say("by", amount=language.percent(_rounded(claim.percent, 100), None)))
    if claim.factor is not None:
        sizes.append(say("by_factor", number=_rounded(claim.factor, 1)))
    return [language.listed(sizes, say.text("or")), ","] if sizes else None


def _rounded(size: float, misleading: float) -> float:
    """To three digits, or more where those would make it a fall of 100%, or a factor of 1."""
    roundings = (float(f"{size:.{digits}g}") for digits in range(3, 17))
    return next((one for one in roundings if one != misleading), size)


@CorrectionWriter.words
def _step(claim: courses.Step, writer: CorrectionWriter) -> Iterator[Phrase]:
    start, end = (writer.value(claim, row, claim.from_, claim.to) for row in claim.sides)
    when = writer.on(claim.series, claim.time)
    yield writer.of(claim, claim.kind, start=start, end=end, when=when)


@CorrectionWriter.words
def _extreme(claim: Extreme, writer: CorrectionWriter) -> Iterator[Phrase]:
    series, scope, last = claim.series, None, len(claim.series) - 1
    span = claim.start or 0, last if claim.end is None else claim.end
    if claim.since is not None:
        scope = writer.say("since", start=writer.time(series, claim.since))
    elif span != (0, last):
        scope = writer.shaded(series, *span, "time.between")
    yield writer.of(claim, claim.kind, scope=scope, point=writer.point(claim, claim.time))


@CorrectionWriter.words
def _excursion(claim: Excursion, writer: CorrectionWriter) -> Iterator[Phrase]:
    yield writer.of(claim, claim.kind, point=writer.point(claim, claim.time))


@CorrectionWriter.words
def _range(claim: courses.Range, writer: CorrectionWriter) -> Iterator[Phrase]:
    values = claim.series.values[claim.start : claim.end + 1]
    rows = [claim.start + int(end(values)) for end in (np.nanargmin, np.nanargmax)]
    low, high = (writer.value(claim, row, *map(claim.at, rows)) for row in rows)
    span = writer.shaded(claim.series, claim.start, claim.end)
    if rows[0] == rows[1]:
        yield writer.of(claim, "constant", value=low, span=span)
    else:
        yield writer.of(claim, "range", low=low, high=high, span=span)


@CorrectionWriter.words
def _stretch(claim: Stretch, writer: CorrectionWriter) -> Iterator[Phrase]:
    """A mean, a total, a level, a gap, or the lack of a trend."""
    series, kind, rows = claim.series, claim.kind, (claim.start, claim.end)
    if isinstance(claim, courses.Wave | comparisons.Unchanged):  # It may have moved in between.
        yield from _points(claim, writer)
    elif (value := getattr(claim, "value", None)) is None:
        key = "time.between" if kind == "gap" else "time.span"
        yield writer.of(
            claim, kind.replace("no_trend", "trendless"), span=writer.shaded(series, *rows, key)
        )
    else:
        figure = writer.figure(series, value, *(claim.values[[0, -1]] if kind == "mean" else ()))
        writer.level(series, [place_of(series, row) for row in rows], value, figure, kind)
        key = "mostly_constant" if isinstance(claim, courses.Constant) and claim.mostly else kind
        yield writer.of(claim, key, value=figure, span=writer.span(series, *rows))


@CorrectionWriter.words
def _two_means(claim: Growth | YearOnYear, writer: CorrectionWriter) -> Iterator[Phrase]:
    if isinstance(claim, Growth):
        series, means, spans = claim.series, (claim.from_, claim.to), list(claim.spans)
    else:
        own, periods = claim.readings, (claim.earlier, claim)
        series, means = own.series, (claim.earlier.value, claim.value)
        spans = [own.rows[own.points(one.start, one.end)][[0, -1]].tolist() for one in periods]
    told = []
    for rows, mean in zip(spans, means, strict=True):
        figure, span = writer.figure(series, mean, *means), writer.span(series, *rows)
        writer.level(series, [place_of(series, row) for row in rows], mean, figure, "mean")
        told.append(writer.say("mean", who=writer.subject(series), value=figure, span=span))
    yield writer.language.listed(told, writer.say.text("and"))


@CorrectionWriter.words
def _count(claim: courses.Count | courses.Zeros, writer: CorrectionWriter) -> Iterator[Phrase]:
    if isinstance(claim, courses.Zeros):
        yield writer.of(
            claim, "zeros" if claim.count else "no_zeros", count=claim.count, of=claim.of
        )
    else:
        yield writer.of(claim, "value_count" if claim.count else "empty", n=claim.count)


@CorrectionWriter.words
def _cycle(claim: Cycle, writer: CorrectionWriter) -> Iterator[Phrase]:
    yield writer.of(claim, f"cycle.{claim.period or 'other'}")


@CorrectionWriter.words
def _turns(claim: Turns, writer: CorrectionWriter) -> Iterator[Phrase]:
    times, say = claim.series.times, Phrasebook(writer.language.code, "stories")
    if claim.part is None or times is None:
        yield from _points(claim, writer)
        return
    told = [
        writer.of(claim, key, part=part_of_cycle(times.item(row), claim.part, say))
        for key, row in (("usually_highest", claim.peak), ("usually_lowest", claim.low))
        if row is not None
    ]
    yield writer.language.listed(told, writer.say.text("and"))


@CorrectionWriter.words
def _counted(claim: comparisons.Count, writer: CorrectionWriter) -> Iterator[Phrase]:
    """So many of a table's series did something over a span."""
    writer.last_subject, key = None, "table.counted"
    if isinstance(claim, comparisons.Crowd):
        counts = {"rise": claim.rose, "fall": claim.fell}
        key = "table.like_periods" if claim.periods else key
    elif isinstance(claim, comparisons.TrendlessCrowd):
        counts = {"trendless": claim.trendless}
    else:
        assert isinstance(claim, comparisons.Reversal | comparisons.Turn)
        counts = {f"{claim.kind}_{claim.pattern}".removeprefix("turn_"): claim.count}
    told = [writer.some(count, claim.of, did) for did, count in counts.items()]
    yield writer.say(key, span=_columns(claim, writer), told=writer.language.listed(told))


@CorrectionWriter.words
def _shared_span(claim: comparisons.SharedSpan, writer: CorrectionWriter) -> Iterator[Phrase]:
    writer.last_subject, kept = None, len(claim.table)
    yield [writer.some(kept, kept + claim.left_out, "cover"), _columns(claim, writer)]


def _columns(claim: comparisons.Count | comparisons.SharedSpan, writer: CorrectionWriter) -> Phrase:
    """The table's own times, which its first series may lack."""
    table, ends = claim.table, (claim.start, claim.end)
    first, places = table.series[0], [table.place(column) for column in ends]
    clock: dict[str, Any] = {"steps": np.array(places)}
    if first.times is not None:
        clock = {"times": np.array(places, "M8[us]")}
    writer.cite(Span(places[0], places[1]))
    series = dataclasses.replace(first, values=np.zeros(2), offsets=None, **clock)
    return writer.span(series, 0, int(claim.start < claim.end))


@CorrectionWriter.words
def _of_a_table(
    claim: comparisons.Sum | comparisons.Odd | comparisons.Units | comparisons.NoSharedSpan,
    writer: CorrectionWriter,
) -> Iterator[Phrase]:
    if isinstance(claim, comparisons.Sum):
        yield writer.say("table.sum", who=writer.subject(claim.series), count=claim.count)
        return
    writer.last_subject = None
    if isinstance(claim, comparisons.Odd):
        yield writer.some(claim.count, len(claim.table), "odd")
    else:
        yield writer.say(f"table.{claim.kind}")
