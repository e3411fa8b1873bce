"""Words what the data shows, in place of a sentence that it contradicts."""

from collections.abc import Iterator, Sequence
from typing import Any, cast

from narrative.claims import comparisons
from narrative.claims.claim import Claim
from narrative.claims.courses import Constant, Count, Missing, Range, Steepest, Step, Zeros
from narrative.claims.cycles import Cycle, Turns
from narrative.claims.series import Excursion, Extreme, Movement, SeriesClaim, Stretch, Value
from narrative.data.series import NAMELESS, Series, place_of
from narrative.language import Dates, Figures, Phrase, Phrasebook, Verbatim
from narrative.writing.cycles import part_of_cycle
from narrative.writing.sentences import Level, Mark, Sentence, Span
from narrative.writing.writer import Writer


class CorrectionWriter(Writer):
    """`periods` says which series hold the "mean" or the "total" of each period of another."""

    book = "checks"

    def __init__(self, lang: str, periods: dict[Series, str], *, table: bool) -> None:
        super().__init__(lang)
        self._periods, self._table, self._subject = periods, table, cast(Series | None, None)

    def corrected(self, claims: Sequence[Claim]) -> Sentence:
        """One sentence that states them all, with the marks that show them on a chart."""
        self._subject = None
        clauses = [self.clause(claim) for claim in claims]
        return self.sentence(self.language.listed(clauses, self.say.text("and")))

    def subject(self, series: Series) -> Phrase:
        same, self._subject = series is self._subject, series
        if same:
            return self.say("it")
        name = (
            self.say("series")
            if NAMELESS.fullmatch(series.name.strip())
            else self.say("named", quoted=self.language.quoted(series.name))
        )
        return (
            self.say(f"of.{self._periods[series]}", name=name) if series in self._periods else name
        )

    def figure(self, series: Series, value: float, *others: float) -> Verbatim:
        return Figures([value, *others], self.language.code, series.unit)(value)

    def point(self, claim: SeriesClaim, row: int, *others: float) -> Phrase:
        return self.value(claim, row, *others), self.on(claim.series, row)

    def value(self, claim: SeriesClaim, row: int, *others: float) -> Phrase:
        series, figure = claim.series, self.figure(claim.series, claim.at(row), *others)
        if self._periods.get(series) != "total":  # A total lies off the chart of its parts.
            self.cite(
                Mark(place_of(series, row), claim.at(row), figure.text, series.name * self._table)
            )
        return figure

    def on(self, series: Series, row: int) -> Phrase:
        if series.times is None:
            return self.say("at", place=self.time(series, row))
        return self._dates(series).on(series.times.item(row))

    def time(self, series: Series, row: int) -> Phrase:
        if series.times is None:
            return self.numbered(float(series.time_at(row)), series.time_column)
        return self._dates(series).after_preposition(series.times.item(row))

    def span(self, series: Series, start: int, end: int, key: str = "time.span") -> Phrase:
        self.cite(
            Span(place_of(series, start), place_of(series, end), on=series.name * self._table)
        )
        if start == end:
            return self.on(series, start)
        return self.say(key, start=self.time(series, start), end=self.time(series, end))

    def _dates(self, series: Series) -> Dates:
        return Dates((), self.language.code, series.resolution)  # Each date is given in full.


@CorrectionWriter.words
def _value(claim: Value, writer: CorrectionWriter) -> Iterator[Phrase]:
    yield writer.say(
        "value", who=writer.subject(claim.series), point=writer.point(claim, claim.time)
    )


@CorrectionWriter.words
def _move(claim: Movement | Steepest, writer: CorrectionWriter) -> Iterator[Phrase]:
    say, ends = writer.say, (claim.at(claim.start), claim.at(claim.end))
    size = None
    if isinstance(claim, Steepest):
        pass
    elif claim.percent is not None:
        size = say("by", amount=writer.language.percent(float(f"{claim.percent:.3g}"), None))
    elif claim.factor is not None:
        size = say("by_factor", number=float(f"{claim.factor:.3g}"))
    elif claim.change is not None:
        size = say("by", amount=Figures([claim.change], writer.language.code)(claim.change))
    key = (
        f"largest_{'rise' if ends[1] > ends[0] else 'fall'}"
        if isinstance(claim, Steepest)
        else "rise"
        if claim.sign > 0
        else "fall"
    )
    who, (start, end) = (
        writer.subject(claim.series),
        (writer.point(claim, row, *ends) for row in (claim.start, claim.end)),
    )
    yield say(key, who=who, size=size, start=start, end=end)


@CorrectionWriter.words
def _step(claim: Step, writer: CorrectionWriter) -> Iterator[Phrase]:
    start, end = (writer.value(claim, row, claim.from_, claim.to) for row in claim.sides)
    yield writer.say(
        claim.kind,
        who=writer.subject(claim.series),
        start=start,
        end=end,
        when=writer.on(claim.series, claim.time),
    )


@CorrectionWriter.words
def _extreme(claim: Extreme, writer: CorrectionWriter) -> Iterator[Phrase]:
    series, scope = claim.series, None
    if claim.since is not None:
        scope = writer.say("since", start=writer.time(series, claim.since))
    elif claim.end is not None:
        scope = writer.span(series, claim.start or 0, claim.end)
    yield writer.say(
        claim.kind, who=writer.subject(series), scope=scope, point=writer.point(claim, claim.time)
    )


@CorrectionWriter.words
def _excursion(claim: Excursion, writer: CorrectionWriter) -> Iterator[Phrase]:
    yield writer.say(
        claim.kind, who=writer.subject(claim.series), point=writer.point(claim, claim.time)
    )


@CorrectionWriter.words
def _stretch(claim: Stretch, writer: CorrectionWriter) -> Iterator[Phrase]:
    """A mean, a total, a level, a range, a gap, or the lack of a trend or of a change."""
    series, key, slots = claim.series, claim.kind, dict[str, Any]()
    if isinstance(claim, Range):
        low, high = (writer.value(claim, row, *map(claim.at, claim.quotes)) for row in claim.quotes)
        key, slots = (
            ("range", {"low": low, "high": high})
            if claim.low != claim.high
            else ("constant", {"value": low})
        )
    elif (value := getattr(claim, "value", None)) is not None:
        slots["value"] = figure = writer.figure(
            series, value, *claim.values[[0, -1]] if key == "mean" else ()
        )
        key += "_mostly" * (isinstance(claim, Constant) and claim.mostly)
        if key != "total":
            writer.cite(
                Level(
                    place_of(series, claim.start),
                    place_of(series, claim.end),
                    value,
                    figure.text,
                    series.name * writer._table,
                )
            )
    span = writer.span(
        series,
        claim.start,
        claim.end,
        "time.between" if isinstance(claim, Missing) else "time.span",
    )
    yield writer.say(key, who=writer.subject(series), span=span, **slots)


@CorrectionWriter.words
def _count(claim: Count | Zeros, writer: CorrectionWriter) -> Iterator[Phrase]:
    yield writer.say(
        claim.kind, who=writer.subject(claim.series), count=claim.count, of=getattr(claim, "of", 0)
    )


@CorrectionWriter.words
def _cycle(claim: Cycle, writer: CorrectionWriter) -> Iterator[Phrase]:
    yield writer.say(f"cycle.{claim.period or 'other'}", who=writer.subject(claim.series))


@CorrectionWriter.words
def _turns(claim: Turns, writer: CorrectionWriter) -> Iterator[Phrase]:
    assert claim.series.times is not None
    key, row = ("lowest", claim.low) if claim.peak is None else ("highest", claim.peak)
    part = part_of_cycle(
        claim.series.times.item(row), str(claim.part), Phrasebook(writer.language.code, "stories")
    )
    yield writer.say(f"usually_{key}", who=writer.subject(claim.series), part=part)


@CorrectionWriter.words
def _of_a_table(
    claim: comparisons.TableClaim | comparisons.NoSharedSpan, writer: CorrectionWriter
) -> Iterator[Phrase]:
    slots = {name: one for name, one in vars(claim).items() if isinstance(one, int)}
    if isinstance(claim, comparisons.Count):
        series, rows = (
            claim.table.series[0],
            (claim.table.row(0, column) for column in (claim.start, claim.end)),
        )
        slots["span"] = writer.span(series, *rows)
    if isinstance(claim, comparisons.Sum):
        slots["who"] = writer.subject(claim.series)
    pattern = getattr(claim, "pattern", None)
    yield writer.say(f"table.{claim.kind}" + (f"_{pattern}" if pattern else ""), **slots)
