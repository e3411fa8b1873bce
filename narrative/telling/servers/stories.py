"""One period of a server's log: its incidents, the gravest first, and then its figures."""

import dataclasses
import datetime
import itertools

import numpy as np

from narrative.claims.findings import Severity
from narrative.data.calendar import PeriodKind
from narrative.data.log import Level
from narrative.data.times import DAY, SLOT, SLOTS
from narrative.language import Phrase
from narrative.noticing.servers.feed import ENOUGH_HISTORY, Feed
from narrative.noticing.servers.signs import Weighed, What
from narrative.noticing.servers.tallies import commonest_errors, volume
from narrative.plan import Gap, Mention, Plan
from narrative.planning.ranking import ranked
from narrative.telling.graphviz import digraph, quoted
from narrative.telling.servers.facts import ServerFact, moment
from narrative.telling.servers.periods import Calendar
from narrative.telling.servers.sentences import Words, evidence_of
from narrative.telling.servers.teller import Episode, Teller, episodes_of
from narrative.telling.story import Story
from narrative.writing.sentences import Sentence

_MOST_INCIDENTS, _MOST_IN_AN_INCIDENT = 4, 4


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class ServerStory(Story):
    """A `Story` whose labels are templates."""

    _feed: Feed = dataclasses.field(repr=False)
    _positions: slice = dataclasses.field(repr=False)

    @property
    def rows(self) -> np.ndarray:
        rows = self._feed.rows[self._positions]
        return rows[rows >= 0]

    def usual_timeline(self) -> dict[str, np.ndarray]:
        feed = self._feed
        others = np.ones(len(feed.times), bool)
        others[self._positions] = False
        slots = (feed.times + feed.offsets)[others] // SLOT
        days = len(np.unique(slots // SLOTS))
        codes, slots = np.unique([feed.templates.codes[others], slots], axis=1)
        shares = np.zeros((len(feed.templates.names), SLOTS))
        np.add.at(shares, (codes, slots % SLOTS), 1 / max(days, 1))
        return {feed.templates.names[code]: shares[code] for code in np.unique(codes).tolist()}

    def to_dot(self) -> str:
        """The facts, with an arrow from each to the next in its incident."""
        names = {fact: f"f{number}" for number, fact in enumerate(self.facts)}
        lines = []
        for fact, name in names.items():
            label = quoted(f"{fact.start:%H:%M} {fact.kind}\n{fact.label}".strip())
            lines.append(f"{name} [label={label}, penwidth={1 + fact.unusual}]")
        for paragraph in self.plan.paragraphs[:-1]:
            facts = [one.fact for one in paragraph if isinstance(one, Mention)]
            lines += [f"{names[a]} -> {names[b]}" for a, b in itertools.pairwise(facts)]
        return digraph(self.title, lines)


@dataclasses.dataclass(frozen=True, eq=False)
class Period:
    """What a period holds, which is enough to rank it."""

    kind: PeriodKind
    start: int
    end: int
    episodes: list[Episode]  # the gravest first
    plain_news: list[Weighed]  # new messages, in a log that has some most days
    errors: list[Weighed]
    volume: Weighed

    @classmethod
    def of(cls, teller: Teller, calendar: Calendar, number: int, spans: np.ndarray) -> "Period":
        """`spans` has the start and end of each of the teller's findings."""
        feed = teller.feed
        start, end = (int(feed.instant(calendar.start(n))) for n in (number, number + 1))
        within = np.flatnonzero((spans[:, 0] < end) & (spans[:, 1] >= start)).tolist()
        found = [teller.found[index] for index in within]
        episodes = ranked(episodes_of(found))
        joined = {id(one) for episode in episodes for one in episode.found}
        return cls(
            calendar.kind,
            start,
            end,
            episodes,
            [one for one in found if id(one) not in joined and one.fact.start >= start],
            commonest_errors(feed, start, end, found),
            volume(feed, start, end, found),
        )

    @property
    def _whole(self) -> Episode:
        told = [one for episode in self.episodes for one in episode.found]
        return Episode([*told, *self.errors, self.volume])

    @property
    def severity(self) -> Severity | None:
        return self._whole.severity

    @property
    def surprise(self) -> float:
        return self._whole.surprise if self.severity else 0.0


def story_of(teller: Teller, period: Period) -> ServerStory:
    feed = teller.feed
    start, end = moment(feed, period.start), moment(feed, period.end)
    shown = period.episodes[:_MOST_INCIDENTS]
    groups = [[teller.fact(one) for one in own.told(_MOST_IN_AN_INCIDENT)] for own in shown]
    errors = [ServerFact.of(feed, one) for one in period.errors]
    news = [teller.fact(one) for one in period.plain_news[:1]]
    count = [ServerFact.of(feed, period.volume)] * (period.volume.severity is not None)
    closing = [*count, *errors, *news]
    one_day = period.kind is PeriodKind.HOUR or (period.kind is PeriodKind.DAY and not start.hour)
    words = teller.words(itertools.chain(*groups, closing), start.date() if one_day else None)
    paragraphs = [
        words.incident(facts) + teller.untold(words, len(episode.found) - len(facts), "incident")
        for episode, facts in zip(shown, groups, strict=True)
    ]
    last = teller.untold(words, len(period.episodes) - len(shown), "period")
    short = teller.short_history(words, period.start)
    doubts = teller.doubts(period.start, period.end)
    calm = doubts.allow_calm and not (period.severity or short)
    last += short or [words.sentence(words.say("calm"))] * calm
    last += _figures(teller, words, period)
    last += doubts.told(words, feed)
    last += [
        words.sentence(
            _errors(words, fact, index, bool(shown)), evidence=evidence_of(fact, words)[:1]
        )
        for index, fact in enumerate(errors)
    ]
    if news and news[0].quote:
        told = words.numbered(len(period.plain_news), "news", quote=words.quote(news[0].quote))
        last.append(words.sentence(told, evidence=evidence_of(news[0], words)[:1]))
    positions = slice(*feed.times.searchsorted([period.start, period.end]).tolist())
    found = [one for episode in period.episodes for one in episode.found]
    plan = Plan(
        subject=None,
        period=period.kind,
        start=start,
        end=end,
        events=period.volume.fact.count,
        paragraphs=tuple(tuple(Mention(fact=fact) for fact in own) for own in (*groups, closing)),
        ordinary=calm,
        short_history=feed.history(period.start) // DAY if short else None,
        recorded_from=_cut(feed, period, feed.start),
        recorded_until=_cut(feed, period, feed.end),
        gaps=tuple(
            Gap(moment(feed, one.fact.start), moment(feed, one.fact.end))
            for one in found
            if one.fact.what is What.SILENCE and one.fact.template is None
        ),
        untold=len(found) - sum(map(len, groups)),
    )
    return ServerStory(
        title=teller.title(words, _name(words, period.kind, start, end)),
        subject=None,
        body=tuple(map(tuple, (*paragraphs, last))),
        facts=plan.facts,
        lang=teller.lang,
        charts=teller.chart(period.start, period.end),
        date=start.date(),
        severity=period.severity,
        surprise=period.surprise,
        plan=plan,
        _feed=feed,
        _positions=positions,
    )


def _cut(feed: Feed, period: Period, edge: int) -> datetime.datetime | None:
    """The log's start or end, if it lies well inside the period."""
    margin = (period.end - period.start) // 24
    low = period.start + margin * (edge != feed.end)
    high = period.end - margin * (edge != feed.start)
    return moment(feed, edge) if low <= edge < high else None


def _name(
    words: Words, kind: PeriodKind, start: datetime.datetime, end: datetime.datetime
) -> Phrase:
    language = words.language
    date = words.date(start, "month" if kind is PeriodKind.MONTH else "day", weekday=True)
    first, last = (language.time(time, short=True) for time in (start, end))
    shifted = kind is PeriodKind.DAY and start.time() != datetime.time()
    return words.say(
        "title.shifted" if shifted else f"title.{kind}", date=date, start=first, end=last
    )


def _figures(teller: Teller, words: Words, period: Period) -> list[Sentence]:
    feed, say, sign = teller.feed, words.say, period.volume.fact
    first, last = (_cut(feed, period, edge) for edge in (feed.start, feed.end))
    when: Phrase = say(f"whole.{period.kind}")
    if first and last:
        when = words.when(first, last)
    elif first:
        when = say("whole.from", time=words.dates.on(first))
    elif last:
        when = say("whole.until", time=words.dates.after_preposition(last))
    if not sign.count:
        return [words.sentence(say("volume.none", when=when))]
    usual = None
    if sign.usual is not None and feed.history(period.start) >= ENOUGH_HISTORY:
        usual = ",", say("volume.usual", n=words.language.number(round(sign.usual)))
    has = say("volume.has", when=when, lines=words.counted(sign.count, "line"))
    return [words.sentence(has, usual), *levels_of(teller, words, sign.start, sign.end + 1)]


def levels_of(teller: Teller, words: Words, start: int, end: int) -> list[Sentence]:
    """How many lines were fatal, errors or warnings. Those with no level are told as failures."""
    messages, rows = teller.feed.log.messages, teller.feed.rows_within(start, end)
    assert messages is not None
    levels, stated, lines = messages.levels[rows], messages.stated[rows], messages.counts[rows]
    counts = {
        "fatal": stated & (levels == Level.FATAL),
        "error": stated & (levels == Level.ERROR),
        "failure": ~stated & (levels >= Level.ERROR),
        "warning": levels == Level.WARNING,
    }
    named = [words.counted(int(lines @ own), noun) for noun, own in counts.items() if own.any()]
    if named:
        return [words.sentence(words.say("levels.some", levels=words.language.listed(named)))]
    unnamed = int(lines @ ~stated)
    none = words.numbered(unnamed, "levels.unnamed") if unnamed else words.say("levels.none")
    return [words.sentence(none)] * teller.doubts(start, end).allow_calm


def _errors(words: Words, fact: ServerFact, index: int, after_incidents: bool) -> Phrase:
    key = "errors.also" if index or after_incidents else "errors.first"
    lines = words.lines_like(fact.sign.count, fact.quote)
    return words.say(key, lines=lines, when=words.when(fact.start, fact.end))
