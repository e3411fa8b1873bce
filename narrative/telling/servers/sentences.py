"""Words for the facts of a server's log."""

import datetime
import itertools
from collections.abc import Iterable, Sequence

from narrative.claims.findings import Severity, gravity
from narrative.data.log import EventLog, Level
from narrative.data.times import SECOND, elapsed
from narrative.language import Dates, Phrase, Phrasebook
from narrative.language.quantities import SECONDS, Resolution, Unit
from narrative.noticing.servers.signs import HABIT, What
from narrative.telling.servers.facts import Quote, ServerFact, rate_of
from narrative.writing.sentences import Citation, Mark, Sentence, Span

_EVERY = {60: "minute", 3600: "hour", 86400: "day", 604800: "week"}


class Words:
    """Words one text, in reading order."""

    def __init__(
        self,
        log: EventLog,
        lang: str,
        moments: Iterable[datetime.datetime],
        titled: datetime.date | None,
    ) -> None:
        self.say = Phrasebook(lang, "servers")
        self.language = self.say.language
        self.dates = Dates(moments, lang, "minute", titled=titled, date=self.date)
        self._log = log
        self._names_files = log.messages is not None and len(log.messages.file_names) > 1

    def date(
        self,
        moment: datetime.datetime,
        unit: Resolution = "day",
        *,
        weekday: bool = False,
        year: bool = True,
    ) -> str:
        """No more of a date than the log shows. Without any, its days are counted."""
        if self._log.dates_shown != "none":
            whole = self._log.dates_shown == "whole"
            return self.language.date(moment, unit, weekday=weekday and whole, year=year and whole)
        days = max((moment.date() - self._log.starts[0].item().date()).days, 0)
        at = self.language.at(moment) if unit == "minute" else None
        return self.language.phrase(self.say("undated", n=str(days + 1)), at)

    def sentence(self, *parts: Phrase, evidence: Iterable[Citation] = ()) -> Sentence:
        return Sentence(self.language.sentence(*parts), tuple(evidence))

    def incident(self, facts: Sequence[ServerFact]) -> list[Sentence]:
        """Facts in time order. The words between them say what came first, and never why."""
        sentences: list[Sentence] = []
        gravest = max(facts, key=lambda fact: (gravity(fact.severity), fact.sign.level))
        if gravest.severity is Severity.ALERT and facts[0].severity is not Severity.ALERT:
            sentences.append(self._headline(gravest))
        for index, fact in enumerate(facts):
            marker = None
            if index:
                reach = max(earlier.end for earlier in facts[:index])
                tied = elapsed(facts[index - 1].start, fact.start) < 1
                marker = "same_time" if tied else "meanwhile" if fact.start < reach else "then"
            elif len(facts) > 1 and elapsed(fact.start, facts[1].start) >= 1:
                marker = "first"
            sentences += self.fact(fact, (self.say(f"order.{marker}"), ",") if marker else None)
        return sentences

    def fact(self, fact: ServerFact, opening: Phrase = None) -> list[Sentence]:
        tell = {
            What.BURST: self._burst,
            What.LINES: self._lines,
            What.SHARE: self._share,
            What.MISSED: self._missed,
            What.SILENCE: self._silence,
        }[fact.sign.what]
        first, *others = tell(fact)
        sentences = [self.sentence(opening, first, evidence=evidence_of(fact, self))]
        sentences += [self.sentence(other) for other in others if other]
        if fact.values:
            sentences.append(self.sentence(self._held(fact)))
        return sentences

    def counted(self, count: int, noun: str) -> Phrase:
        return self.numbered(count, f"nouns.{noun}")

    def numbered(self, count: int, key: str, **slots: Phrase) -> Phrase:
        form = "one" if count == 1 else "many"
        return self.say(f"{key}.{form}", n=self.language.number(count), **slots)

    def lines_like(self, count: int, quote: Quote | None) -> Phrase:
        """As in "60 errors like “…” (line 7)"."""
        if quote is None:
            return self.counted(count, "line")
        key = "lines.one" if count == 1 else "lines.like"
        return self.say(key, lines=self.counted(count, _noun(quote)), quote=self.quote(quote))

    def quote(self, quote: Quote) -> Phrase:
        return [self.language.quoted(quote.message), self._place(quote)]

    def percent(self, share: float) -> str:
        """With two figures that count, so never 0% or 100% for what is only nearly that."""
        decimals = next(
            d
            for d in range(9)
            if d == 8 or share in (0, 1) or min(share, 1 - share) * 10 ** (d + 2) >= 10
        )
        return self.language.percent(100 * share, decimals)

    def when(self, start: datetime.datetime, end: datetime.datetime) -> Phrase:
        first, last = (moment.replace(second=0, microsecond=0) for moment in (start, end))
        return self.dates.span(first, last)

    def every(self, seconds: float) -> Phrase:
        named = _EVERY.get(int(seconds), "other")
        return self.say(f"every.{named}", duration=self.language.duration(seconds))

    def _headline(self, fact: ServerFact) -> Sentence:
        """An alert in a few words, before the lesser things that came first."""
        what, noun = fact.sign.what, _noun(fact.quote) if fact.quote else "line"
        key = what.name.lower() if what in (What.MISSED, What.SILENCE) else "lines"
        lines = self.counted(fact.sign.count, "error" if fact.sign.template is None else noun)
        headline = self.say(f"headline.{key}", lines=lines, when=self.when(fact.start, fact.end))
        return self.sentence(headline, evidence=evidence_of(fact, self))

    def _rate(self, per_second: float, beside: float = 0) -> Phrase:
        """In the shortest unit that holds two, or that of the rate `beside` it if that will do."""
        like = beside if per_second * 20 >= beside else 0
        unit: Unit = next(
            (u for u in reversed(SECONDS) if max(per_second, like) * SECONDS[u] >= 2), "day"
        )
        count = per_second * SECONDS[unit]
        if count < 1 and unit == "day":
            return self.say("rate.under_one")
        return self.say(
            f"rate.{unit}", n=self.language.number(round(count, None if count >= 5 else 1))
        )

    def _burst(self, fact: ServerFact) -> list[Phrase]:
        sign, say = fact.sign, self.say
        seconds = (sign.end - sign.start) / SECOND
        if sign.template is None:
            lines = self.counted(sign.count, "error" if sign.level >= Level.ERROR else "line")
            if fact.quote:
                lines = say("lines.mixed", lines=lines, quote=self.quote(fact.quote))
        else:
            lines = self.lines_like(sign.count, fact.quote)
        pace = say("burst.rate", rate=self._rate(rate_of(sign)))
        if seconds < 60:
            pace = say("burst.within", duration=self.language.duration(int(seconds) + 1))
        usual: Phrase = None
        if sign.new or sign.usual == 0:
            usual = say("burst.new" if sign.new else f"burst.none.{fact.basis}")
        elif sign.usual:
            usual = say(f"burst.against.{fact.basis}", rate=self._rate(sign.usual, rate_of(sign)))
        when = self.when(fact.start, fact.end)
        return [
            say("burst.came", when=when, lines=lines),
            [pace, (",", usual) if usual else None],
            None if sign.over else say("burst.unfinished"),
        ]

    def _lines(self, fact: ServerFact) -> list[Phrase]:
        when, lines = self.when(fact.start, fact.end), self.lines_like(fact.sign.count, fact.quote)
        if not fact.sign.new:
            days = int(fact.sign.usual or 0)
            often = self.say("lines.often", n=self.language.number(days)) if days >= HABIT else None
            return [self.say("lines.came", when=when, lines=lines), often]
        if fact.quote and fact.sign.count == 1 and _noun(fact.quote) == "line":
            lines = self.quote(fact.quote)
        return [self.say("lines.new", when=when, lines=lines)]

    def _share(self, fact: ServerFact) -> list[Phrase]:
        sign, number = fact.sign, self.language.number
        rose = self.say(
            "share.rose",
            when=self.when(fact.start, fact.end),
            share=self.percent(sign.count / sign.total),
            errors=number(sign.count),
            lines=number(sign.total),
            usual=self.say(f"share.against.{fact.basis}", share=self.percent(sign.usual or 0)),
        )
        if fact.quote is None or sign.repeats_others:
            return [rose]
        return [rose, self.say("share.commonest", quote=self.quote(fact.quote))]

    def _missed(self, fact: ServerFact) -> list[Phrase]:
        sign, say = fact.sign, self.say
        missed = say(
            "missed.once" if sign.count == 1 else "missed.several",
            when=self.when(fact.start, fact.end),
            every=self.every(sign.usual or 0),
            times=self.language.times(sign.count),
            label=self.language.quoted(fact.label),
        )
        if fact.quote is None:
            return [missed]
        when = self.dates.on(fact.quote.time)
        return [missed, say("missed.last", when=when, place=self._place(fact.quote))]

    def _silence(self, fact: ServerFact) -> list[Phrase]:
        sign, say = fact.sign, self.say
        key = "silence." + ("whole" if sign.template is None else "one")
        if sign.over:
            since = self.when(fact.start, fact.end)
        else:
            key, since = f"{key}_still", self.dates.after_preposition(fact.start)
        silent = say(
            key,
            when=since,
            duration=self.language.duration((sign.end - sign.start) / SECOND),
            label=self.language.quoted(fact.label),
        )
        lines = self.counted(int(sign.usual or 0), "line")
        usual = (",", say("silence.usual", lines=lines)) if sign.usual else None
        last = say("silence.last", quote=self.quote(fact.quote)) if fact.quote else None
        return [[silent, usual], last]

    def _held(self, fact: ServerFact) -> Phrase:
        parts = []
        for count, pairs in itertools.groupby(fact.values, key=lambda pair: pair[1]):
            values = self.language.listed([self.language.quoted(value) for value, _ in pairs])
            key = "values.all" if count == fact.sign.count else "values.some"
            parts.append(self.say(key, n=self.language.number(count), value=values))
        return self.language.listed(parts)

    def _place(self, quote: Quote) -> Phrase:
        key = "place.in_file" if self._names_files else "place.line"
        return ["(", self.say(key, n=str(quote.line), file=self.language.quoted(quote.file)), ")"]


def evidence_of(fact: ServerFact, words: Words) -> list[Citation]:
    what = fact.sign.what
    marks: list[Citation] = []
    if fact.quote and what not in (What.MISSED, What.SILENCE, What.SHARE):
        line = words.language.phrase(words.say("place.line", n=str(fact.quote.line)))
        marks.append(Mark(fact.quote.time, label=line, on=fact.quote.level.name))
    if fact.start != fact.end or not marks:
        kind = "gap" if what is What.SILENCE else fact.severity.value if fact.severity else "told"
        marks.append(Span(fact.start, fact.end, kind))  # type: ignore[arg-type]
    return marks


def _noun(quote: Quote) -> str:
    """A level is named only where the line names it."""
    if quote.is_request:
        return "failed_request" if quote.level >= Level.ERROR else "request"
    if not quote.stated:
        return "failure" if quote.level >= Level.ERROR else "line"
    return "line" if quote.level < Level.WARNING else quote.level.name.lower()
