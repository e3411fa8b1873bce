"""A period's findings as sentences, through `narrative`'s grammar."""

import dataclasses
import re

from narrative.history.timeline import HOUR, SECOND
from narrative.realization import Clause, Figures, Phrase, Subject, Verbatim, get_language
from narrative.realization.phrasebook import fill
from truce_jax.captioning.metrics.figures import Clock, words
from truce_jax.captioning.metrics.findings import Finding
from truce_jax.captioning.metrics.story import Account, MetricStory

_NAMELESS = re.compile(r"values?|column \d+|y", re.IGNORECASE)


def tell(account: Account, lang: str, name: str | None, heading: str | None) -> MetricStory:
    """`heading` stands in the title where the series has no name worth telling."""
    teller, language = _Teller(account, lang, name), get_language(lang)
    sentences = tuple(language.sentence(teller.sentence(one)) for one in account.findings)
    notes = tuple(language.sentence(note) for note in teller.notes())
    own = account.grid.series.name
    called = name or (heading if heading and _NAMELESS.fullmatch(own) else own)
    return MetricStory(
        title=language.phrase(Verbatim(called), ":", teller.clock.title()),
        sentences=sentences,
        notes=notes,
        account=account,
    )


class _Teller:
    def __init__(self, account: Account, lang: str, name: str | None) -> None:
        self.account, self.lang, self.clock = account, lang, Clock(account, lang)
        self.language, self.words = get_language(lang), words(lang)
        own = account.grid.series.name
        self._subject = self._series(name or own)
        if name is None and _NAMELESS.fullmatch(own):
            self._subject = self.language.subject(self.words["value"])
        elif name is not None and re.match("the " if lang == "en" else "l[ea] ", name):
            self._subject = dataclasses.replace(self.language.subject(name), words=Verbatim(name))
        self._named = False

    def sentence(self, finding: Finding) -> Phrase:
        if finding.label == "gap":
            self._named = False
            if finding.end is None:
                return self._say("open_gap", start=self.clock.name(finding.start))
            return self._say("gap", **self.clock.ends(finding.start, finding.end))
        usual = finding.usual
        values = [finding.value, finding.before, *(point.value for point in finding.evidence)]
        values += [usual.low, usual.high] if usual else []
        figure = Figures(values, self.lang, self.account.grid.series.unit)
        if finding.instead is not None:
            return self._broken_rule(finding, figure)
        assert finding.value is not None and finding.end is not None
        if finding.label == "stuck":
            when = self._say("span", **self.clock.ends(finding.start, finding.end))
            value = self._say("only", value=figure(finding.value))
            return [when, ",", self._clause("stuck", value)]
        if finding.label in ("high", "low"):
            return self._level(finding, figure(finding.value), figure)
        if finding.label in ("spike", "drop"):
            return self._spike(finding, figure(finding.value), figure)
        return self._shift(finding, figure(finding.value), figure)

    def notes(self) -> list[Phrase]:
        account, notes = self.account, list[Phrase]()
        partial = account.recorded_from or account.recorded_until
        if account.short_history is not None:
            notes.append(self.words["short_history"])
        elif not account.findings and account.points.start == account.points.stop:
            return [self.words["empty"]]
        elif not account.findings:
            period = self.words["periods"][account.grid.calendar.period]
            notes.append(self.words["ordinary_in_part"] if partial else period["ordinary"])
        if not account.findings:
            values = account.grid.values[account.points]
            notes.append(self._clause("stay", self._bounds(values.min(), values.max())))
        if names := [self.language.quoted(name) for name in account.alongside]:
            key = "alongside_one" if len(names) == 1 else "alongside"
            notes.append(self._say(key, names=self.language.listed(names)))
        if account.recorded_from:
            notes.append(self._say("recorded_from", when=self.clock.at(account.recorded_from)))
        if account.recorded_until:
            notes.append(self._say("recorded_until", when=self.clock.at(account.recorded_until)))
        if account.untold:
            key = "untold_one" if account.untold == 1 else "untold"
            notes.append(self._say(key, count=str(account.untold)))
        return notes

    def _level(self, finding: Finding, value: Phrase, figure: Figures) -> Phrase:
        opening = [self.clock.span(finding.slots), ",", self._clause(finding.label)]
        usual, (extreme,) = self._usual("usual", finding, figure), finding.evidence
        if extreme.value == finding.value:
            return [opening, ",", self._say("only", value=value), ",", usual]
        detail = self._say(
            f"extreme_{finding.label}",
            value=figure(extreme.value),
            when=self.clock.at(extreme.time),
        )
        mean = self._clause("average", self._say("mean", value=value))
        return [opening, ":", mean, ",", usual, ",", detail]

    def _spike(self, finding: Finding, value: Phrase, figure: Figures) -> Phrase:
        clause = self._clause(finding.label, self._say("to", value=value))
        if finding.before is not None:
            against = self._say("nearby", value=figure(finding.before))
        else:
            grid = self.account.routine.grid
            several = grid.calendar.slot_length > 1.2 * grid.step
            against = self._usual(f"usual_{finding.label}" if several else "usual", finding, figure)
        return [self.clock.at(finding.start), ",", clause, ",", against]

    def _shift(self, finding: Finding, value: Phrase, figure: Figures) -> Phrase:
        grid, slots = self.account.grid, finding.slots
        when = self._say("around", time=self.clock.name(finding.start))
        if grid.calendar.dated:
            when = self.clock.at(grid.moment(grid.points(slots.start, slots.stop).start))
        opening = [when, ",", self._clause(finding.label)]
        after = self._say("next", length=self._length(slots))
        mean = self._clause("average", [self._say("mean", value=value), after])
        if finding.before is None:
            return [opening, ":", mean, ",", self._usual("usual", finding, figure)]
        length = self._length(range(slots.start - len(slots), slots.start))
        before = self._say("previous", value=figure(finding.before), length=length)
        return [opening, ":", mean, ",", before]

    def _broken_rule(self, finding: Finding, figure: Figures) -> Phrase:
        assert finding.instead is not None
        first, last = finding.evidence
        if finding.label in ("rise", "fall"):
            values = self._say("from_to", first=figure(first.value), last=figure(last.value))
        elif finding.label in ("peak", "dip"):
            point = last if finding.label == "peak" else first
            value = self._say(
                "only" if finding.label == "peak" else "to", value=figure(point.value)
            )
            values = [value, "(", self.clock.at(point.time), ")"]
        else:
            values = self._bounds(first.value, last.value)
        clause = self._clause(
            "stay" if finding.label in ("flat", "other") else finding.label, values
        )
        expected = Clause(clause.subject, self.words["verbs"][finding.instead], form="gerund")
        told = [self.clock.span(finding.slots), ",", clause, self._say("instead", clause=expected)]
        if (link := finding.link) is None:
            return told
        self._named = False
        other = Clause(self._series(link.name), self.words["verbs"][link.label])
        together, windows = map(self.language.number, (link.together, link.windows))
        counts = self._say("together", together=together, windows=windows)
        return [told, ",", self._say("although", clause=other), ";", counts]

    def _bounds(self, least: float, most: float) -> Phrase:
        figure = Figures([least, most], self.lang, self.account.grid.series.unit)
        if least == most:
            return self._say("only", value=figure(least))
        low, high = figure(least, "down"), figure(most, "up")
        return self._say("between", low=low, high=high)

    def _length(self, slots: range) -> Phrase:
        grid = self.account.grid
        if grid.calendar.dated:
            points = grid.points(slots.start, slots.stop)
            return self._say("values", count=self.language.number(points.stop - points.start))
        length = len(slots) * grid.calendar.slot_length
        if length >= 2 * HOUR:
            return self.language.counted(length / HOUR, "hour")
        if length >= 120 * SECOND:
            return self.language.counted(length / (60 * SECOND), "minute")
        return self.language.counted(length / SECOND, "second")

    def _usual(self, key: str, finding: Finding, figure: Figures) -> Phrase:
        assert finding.usual is not None
        low, high = figure(finding.usual.low), figure(finding.usual.high)
        days: Phrase = None
        if len(finding.weekdays) == 1:
            days = self._say("one_weekday", weekday=self.language.weekday(finding.weekdays[0]))
        elif finding.weekdays:
            days = self.words["weekends" if 6 in finding.weekdays else "weekdays"]
        span = low if low == high else self._say("range", low=low, high=high)
        return self._say(key, range=span, weekdays=days)

    def _clause(self, verb: str, complements: Phrase = ()) -> Clause:
        """The metric is named once, and again after anything else was the subject."""
        subject = self.language.pronoun(self._subject) if self._named else self._subject
        self._named = True
        return Clause(subject, self.words["verbs"][verb], complements)

    def _series(self, name: str) -> Subject:
        gender = self.language.subject(self.words["value"]).gender
        return Subject(self._say("series", name=self.language.quoted(name)), gender)

    def _say(self, key: str, **slots: Phrase) -> Phrase:
        return fill(self.words[key], **slots)
