"""The plain figures of a period of a server's log, or of all of it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from narrative.claims import remarks
from narrative.claims.claim import unstated
from narrative.claims.findings import Finding, gravest
from narrative.claims.servers.lines import Lines, Quote, Stretch
from narrative.claims.servers.requests import Slow
from narrative.claims.servers.signs import MissedRuns, RareLines, Silence
from narrative.data.log import Level
from narrative.data.times import DAY, HOUR, SECOND
from narrative.history.feed import Feed


class Volume(Lines):
    kind, fact, derived = "volume", "count", ("usual_lines",)
    usual_lines: float | None  # the median of the same hours on other days

    @property
    def reason(self) -> str:
        return f"{self.amount} lines, where {self.usual_lines or 0:.0f} are usual"

    def holds(self) -> bool:
        return self.amount == self.feed.count(self.within)


class Errors(Lines):
    """A template's errors, apart from those `told`, and its `rank` among a `period`'s others."""

    kind, fact = "errors", "count"
    rank: int
    period: Stretch = unstated()
    told: Sequence[Finding] = unstated()

    @property
    def reason(self) -> str:
        return f"{self.amount} errors with this template"

    def holds(self) -> bool:
        feed = self.feed
        own = np.intersect1d(self.period.within, feed.errors)
        for one in self.told:
            own = np.setdiff1d(own, one.claim.positions) if one.claim.level >= Level.ERROR else own
        times = feed.times[own[feed.templates.codes[own] == self.template]]
        return _ranks(self, own, self.rank) and (times[0], times[-1]) == (self.start, self.end)


def _ranks(claim: Lines, among: np.ndarray, rank: int) -> bool:
    """Whether its template has that many of these lines, and that rank."""
    counts = np.bincount(claim.feed.templates.codes[among], claim.feed.counts[among])
    return bool(counts[claim.template] == claim.amount == np.sort(counts)[-rank:][0])


def by_level(feed: Feed, positions: np.ndarray, requests_apart: bool = False) -> dict[str, int]:
    """The grave lines of each sort. A `failure` is known only by its words, and an `echo` is an
    error that another file has beside a failed request."""
    levels, stated = feed.levels[positions], feed.messages.stated[feed.rows[positions]]
    echoes = feed.echoes[positions]
    requests = (feed.outcomes[positions] > 0) & (requests_apart or bool(echoes.any()))
    errors = stated & (levels == Level.ERROR)
    sorts = {
        "fatal": stated & (levels == Level.FATAL),
        "failed_request": errors & requests,
        "echo": echoes,
        "error": errors & ~requests & ~echoes,
        "failure": ~stated & (levels >= Level.ERROR),
        "warning": levels == Level.WARNING,
    }
    return {name: feed.count(positions[own]) for name, own in sorts.items() if own.any()}


class Levels(Stretch, remarks.Remark):
    """How many lines were of each grave level."""

    kind = "levels"
    counts: dict[str, int]  # as `by_level` gives them
    unnamed: int  # lines that name no level

    def holds(self) -> bool:
        feed, own = self.feed, self.within
        unnamed = feed.count(own[~feed.messages.stated[feed.rows[own]]])
        # The sorts must add up to these.
        grave = feed.count(own[feed.levels[own] >= Level.WARNING])
        stated = self.counts, self.unnamed, sum(self.counts.values())
        return stated == (by_level(feed, own), unnamed, grave)


class Toll(Stretch, remarks.Remark):
    """An incident as a whole: its span, the errors of its signs, and whether it is over."""

    kind = "toll"
    counts: dict[str, int]  # as `by_level` gives them, where each failure counts once
    over: bool
    signs: Sequence[Lines] = unstated()

    @classmethod
    def of(cls, signs: Sequence[Lines]) -> "Toll":
        feed = signs[0].feed
        present = [one for one in signs if not isinstance(one, MissedRuns | Silence | Slow)]
        own = np.unique(np.concatenate([np.arange(0), *(one.positions for one in present)]))
        own = own[(feed.rows[own] >= 0) & (feed.levels[own] >= Level.ERROR) & ~feed.echoes[own]]
        return cls(
            feed=feed,
            start=min(one.start for one in signs),
            end=max(one.end for one in signs),
            counts=by_level(feed, own, requests_apart=True),
            over=all(one.over for one in signs),
            signs=signs,
        )

    def holds(self) -> bool:
        return all(one.holds() for one in self.signs) and vars(self) == vars(self.of(self.signs))


class Unjudged(Stretch, remarks.Unjudged):
    """The times are those of the first and the last such line, or for "later", the present."""


class ShortHistory(remarks.ShortHistory):
    seconds: float  # how long the record is. `periods` counts its whole days.
    feed: Feed = unstated()
    time: int = unstated()
    whole: np.ndarray = unstated(default=None)

    def holds(self) -> bool:
        length = self.feed.history(self.time)
        return self.seconds == length / SECOND and self.periods == length // DAY < self.needed


class News(remarks.Remark):
    """So many messages were new, in a log that has some on most days."""

    kind = "news"
    count: int
    news: Sequence[RareLines] = unstated()

    def holds(self) -> bool:
        return self.count == sum(one.new and one.holds() for one in self.news)


class Raised(remarks.Remark):
    """The whole log has so many incidents of each severity."""

    kind = "incidents"
    counts: dict[str, int]
    incidents: Sequence[Sequence[Finding]] = unstated()

    def holds(self) -> bool:
        true = ([one.severity for one in own if one.claim.holds()] for own in self.incidents)
        found = list(map(gravest, true))
        return self.counts == {severity: found.count(severity) for severity in found}


class Size(Stretch):
    kind = "size"
    lines: int
    templates: int

    def holds(self) -> bool:
        templates = np.unique(self.feed.templates.codes[self.within])
        return (self.lines, self.templates) == (self.feed.count(self.within), len(templates))


class BusiestHour(Stretch):
    """The hour with the most lines on the median day, and its `share` of all the lines."""

    kind, fact = "busiest_hour", "habit"
    hour: int
    share: float

    def holds(self) -> bool:
        feed = self.feed
        hours = (feed.times + feed.offsets)[self.within] // HOUR % 24
        share = feed.count(self.within[hours == self.hour]) / feed.count(self.within)
        return bool(np.isclose(share, self.share))


class Common(Lines):
    """A template's `rank`, and its `share` of the lines."""

    kind, fact = "common", "habit"
    rank: int
    share: float

    def holds(self) -> bool:
        own = self.within
        is_share = self.share == self.amount / self.feed.count(own)
        return is_share and _ranks(self, own[self.feed.heeded[own]], self.rank)

    def as_fact(self) -> dict[str, Any]:
        return super().as_fact() | {"count": self.amount}


class Regular(Lines):
    """A message comes `every` so many seconds. Its positions are the first lines of its runs."""

    kind, fact = "regular", "habit"
    every: float

    @property
    def quote(self) -> Quote:
        """Its latest run in the log."""
        return Quote(self.feed, int(self.positions[self.feed.rows[self.positions].argmax()]))

    def holds(self) -> bool:
        gap = np.median(np.diff(self.feed.times[self.positions])) / SECOND
        is_own = (self.feed.templates.codes[self.positions] == self.template).all()
        return bool(is_own and np.isclose(gap, self.every, rtol=0.12, atol=1))


class Change(Stretch):
    """The median of the first so many `days` and of the last: a template's lines, or with no
    template, the share of errors. `since` is the start of the day that best parts the two."""

    kind, fact, derived = "daily_change", "change", ("label",)
    template: int | None = unstated()
    before: float
    after: float
    days: int
    since: int

    @property
    def label(self) -> str:
        return "" if self.template is None else self.feed.templates.names[self.template]

    def holds(self) -> bool:
        feed, own = self.feed, self.within
        days = np.unique(feed.day(feed.times[own]), return_inverse=True)[1]
        is_error = np.isin(own, feed.errors)
        chosen = is_error if self.template is None else feed.templates.codes[own] == self.template
        out_of = np.bincount(days, feed.counts[own]) if self.template is None else 1
        values = np.bincount(days, feed.counts[own] * chosen) / out_of
        medians = np.median([values[: self.days], values[-self.days :]], axis=1)
        dated = self.start < self.since < self.end
        return dated and np.allclose(medians, [self.before, self.after])
