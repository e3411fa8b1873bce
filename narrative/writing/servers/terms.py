"""The writer of a text about a server's log, which names times, lines and rates."""

import datetime
from collections.abc import Iterable

from narrative.claims.servers.lines import Lines, Quote, Stretch, shortened
from narrative.claims.servers.requests import are_abandoned
from narrative.data.log import Level
from narrative.history.feed import Feed
from narrative.language import Dates, Phrase
from narrative.language.quantities import SECONDS, Unit
from narrative.reading.text_logs.lines import REQUEST_MARK
from narrative.writing.sentences import Mark
from narrative.writing.writer import Writer

_EVERY = {60: "minute", 3600: "hour", 86400: "day", 604800: "week"}
_MOST_WORDS_OF_LABEL = 16  # These two are judgements, which keep an incident's text short.
_TERSE_WORDS = 6


class ServerWriter(Writer):
    """`times` are those that the text will name, and `titled` is the date in its title."""

    book = "servers"
    after_incident = False
    terse = False  # whether quotations are cut short, as nothing else is left to cut

    def __init__(
        self, feed: Feed, times: Iterable[int], titled: datetime.date | None, lang: str
    ) -> None:
        super().__init__(lang)
        self.feed, self.dates = feed, Dates(map(feed.moment, times), lang, "minute", titled=titled)

    def when(self, claim: Stretch) -> Phrase:
        ends = map(self.feed.moment, (claim.start, claim.end))
        return self.dates.span(*(moment.replace(second=0, microsecond=0) for moment in ends))

    def counted(self, count: int, noun: str) -> Phrase:
        return self.say(f"nouns.{noun}", n=count)

    def noun(self, claim: Lines) -> str:
        """A level is named only where the quoted line names it, and no line is of a lower one."""
        if claim.quote is None:
            return "line"
        level = Level(self.feed.levels[claim.positions].min())
        if REQUEST_MARK in (self.feed.messages.wordings.name(claim.quote.row) or ""):
            if are_abandoned(claim):
                return "abandoned_request"
            return "failed_request" if level >= Level.ERROR else "request"
        if not self.feed.messages.stated[claim.quote.row]:
            return "failure" if level >= Level.ERROR else "line"
        return "line" if level < Level.WARNING else level.name.lower()

    def lines_like(self, claim: Lines) -> Phrase:
        """As in "60 errors like “…” (line 7)"."""
        lines = self.counted(claim.amount, self.noun(claim))
        key = "lines.one" if claim.amount == 1 else "lines.like"
        return self.say(key, lines=lines, quote=self.quote(claim.quote)) if claim.quote else lines

    def quote(self, quote: Quote) -> Phrase:
        return [self._quoted(quote.message), self.place(quote)]

    def place(self, quote: Quote) -> Phrase:
        key = "place.in_file" if len(self.feed.messages.file_names) > 1 else "place.line"
        file = self.language.quoted(quote.place["file"])
        place = self.say(key, n=str(quote.place["line"]), file=file)
        if exception := quote.exception:
            place = self.say("place.trace", place=place, exception=self._quoted(exception))
        return ["(", place, ")"]

    def label(self, template: str) -> Phrase:
        return self._quoted(shortened(template, _MOST_WORDS_OF_LABEL))

    def _quoted(self, text: str) -> Phrase:
        return self.language.quoted(shortened(text, _TERSE_WORDS) if self.terse else text)

    def counts(self, counts: dict[str, int]) -> Phrase:
        return self.language.listed([self.counted(n, noun) for noun, n in counts.items()])

    def mark(self, quote: Quote | None) -> None:
        """Shows a line on the chart."""
        if quote:
            line = self.language.phrase(self.say("place.line", n=str(quote.place["line"])))
            level = Level(self.feed.levels[quote.position])
            self.cite(Mark(self.time_of(quote), label=line, on=level.name))

    def time_of(self, quote: Quote) -> datetime.datetime:
        return self.feed.moment(int(self.feed.times[quote.position]))

    def percent(self, share: float) -> str:
        """With two figures that count, so never 0% or 100% for what is only nearly that."""
        nearest = min(share, 1 - share) or 1
        decimals = next((d for d in range(8) if nearest * 10 ** (d + 2) >= 10), 8)
        return self.language.percent(100 * share, decimals)

    def every(self, seconds: float) -> Phrase:
        named = _EVERY.get(int(seconds), "other")
        return self.say(f"every.{named}", duration=self.language.duration(seconds))

    def rate(self, per_second: float, beside: float = 0) -> Phrase:
        """In the shortest unit that holds two, or that of the rate `beside` it if that will do."""
        fastest = max(per_second, beside if per_second * 20 >= beside else 0)
        unit: Unit = next((u for u in reversed(SECONDS) if fastest * SECONDS[u] >= 2), "day")
        count = per_second * SECONDS[unit]
        if count < 1 and unit == "day":
            return self.say("rate.under_one")
        return self.say(f"rate.{unit}", n=round(count, None if count >= 5 else 1))
